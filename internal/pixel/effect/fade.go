package effect

import (
	"cmp"
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/tone"
)

// fade returns the matte and the paint of a shadow or glow that spreads from a mask.
func (s Subject) fade(ctx context.Context, e Effect, from pixel.Source, rect image.Rectangle) (*pixel.Image, pixel.Source, error) {
	soft, err := s.soften(ctx, e, from, e.offset(), rect)
	if err != nil || !e.glow() && e.Contour == nil {
		return soft, solid(e.Color, s.Layout), err
	}
	strength, err := e.contoured(soft)
	if err != nil {
		return nil, nil, err
	}
	if e.Kind == InnerGlow && e.FromCenter {
		strength = reshaped(strength, invert)
	}
	matte, err := pixel.Render(ctx, strength, rect)
	if err != nil || e.Kind != OuterGlow || e.Gradient == nil {
		return matte, solid(e.Color, s.Layout), err
	}
	// The gradient sets the opacity, but over the faintest eight levels it fades out, so as to end without an edge.
	paint := halo(e.Gradient.Gradient, matte, s.Layout)
	matte, err = pixel.Render(ctx, reshaped(soft, func(samples []float32) { kernel.MultiplyAdd(samples, e.gain()*255/8, 0) }), rect)
	return matte, paint, err
}

// satin returns the difference between two blurred copies of the shape, moved in opposite directions.
func (s Subject) satin(ctx context.Context, e Effect) (*pixel.Image, error) {
	rect := s.around(0, image.Point{})
	var copies [2]pixel.Source
	for i, offset := range [...]image.Point{e.offset(), e.offset().Mul(-1)} {
		soft, err := s.soften(ctx, e, s.Shape, offset, rect)
		if err != nil {
			return nil, err
		}
		if copies[i], err = e.contoured(soft); err != nil {
			return nil, err
		}
	}
	difference := pixel.Joined(copies[0], copies[1], func(a, b float32) float32 { return max(a-b, b-a) })
	if e.Inverted {
		difference = reshaped(difference, invert)
	}
	return pixel.Render(ctx, difference, rect)
}

// soften spreads, moves and blurs a mask. The result has one more pixel around rect, for contoured.
func (s Subject) soften(ctx context.Context, e Effect, mask pixel.Source, offset image.Point, rect image.Rectangle) (*pixel.Image, error) {
	spread := min(math.Round(e.Size*e.Spread/100), e.Size)
	radius, move := (e.Size-spread)*s.scale(), pixel.Translation(float64(offset.X)*s.scale(), float64(offset.Y)*s.scale())
	if rect = rect.Inset(-1); spread > 0 {
		stored, err := pixel.Render(ctx, grown(mask, spread*s.scale()), move.Inverse().Cover(rect).Inset(-int(radius*1.25)-2))
		if err != nil {
			return nil, err
		}
		mask = stored
	}
	return blurred(ctx, mask, radius, move, rect)
}

func (e Effect) gain() float32 {
	if !e.glow() {
		return 1
	}
	return float32(100 / cmp.Or(e.Range, 50))
}

// contoured applies the range and the contour to a blurred mask.
func (e Effect) contoured(soft *pixel.Image) (pixel.Source, error) {
	contour, err := e.contour().Compile(tone.Encoding{})
	if err != nil {
		return nil, err
	}
	gain := e.gain()
	change := func(samples []float32) {
		kernel.MultiplyAdd(samples, gain, 0)
		contour([][]float32{samples})
	}
	if e.Antialiased && e.Contour != nil {
		return oversampled(soft, change), nil
	}
	return reshaped(soft, change), nil
}

// oversampled is reshaped, averaged over places between each pixel and its neighbours. Photoshop looks only to
// the right and downwards, which moves the result by a third of a pixel.
func oversampled(mask pixel.Source, change func(samples []float32)) pixel.Source {
	const places = 3
	return nearby(mask, 1, func(dst *pixel.Block) {
		around, samples := read(mask, dst.Rect.Inset(-1)), make([]float32, dst.Rect.Dx())
		defer around.Release()
		dst.Clear()
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			here, below, row := around.Row(0, y)[1:], around.Row(0, y+1)[1:], dst.Row(0, y)
			for place := range places * places {
				across, down := float32(place%places)/places, float32(place/places)/places
				kernel.SumRows(samples, [][]float32{here, here[1:], below, below[1:]},
					[]float32{(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down})
				change(samples)
				for x, v := range samples {
					row[x] += v / (places * places)
				}
			}
		}
	})
}
