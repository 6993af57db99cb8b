package effect

import (
	"cmp"
	"context"
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/kernel"
)

// paint returns the colour and alpha of an overlay or a stroke, before its matte and opacity.
func (s Subject) paint(ctx context.Context, e Effect) (pixel.Source, error) {
	switch {
	case e.Pattern != nil:
		return e.Pattern.Mapped(s.reduction()).Source(s.Layout), nil
	case e.Gradient == nil:
		return solid(e.Color, s.Layout), nil
	}
	box, err := s.span(ctx, e)
	if e.Kind == Stroke {
		outer, _ := e.widths()
		box = box.Inset(-int(outer))
	}
	// Unlike a fill layer, an effect centres its gradient on a whole pixel.
	centring := pixel.Translation(-float64(box.Dx()%2)/2, -float64(box.Dy()%2)/2)
	return e.Gradient.Within(centring.Extent(box)).Mapped(s.reduction()).Source(s.Layout), err
}

// span returns what an effect's gradient fits itself to: the canvas, or the pixels that are more than half covered.
func (s Subject) span(ctx context.Context, e Effect) (image.Rectangle, error) {
	if e.Unaligned {
		return s.Canvas, nil
	}
	excess, err := pixel.Render(ctx, reshaped(s.Shape, func(samples []float32) { kernel.MultiplyAdd(samples, 1, -0.5) }), s.reduced(s.Box))
	if err != nil {
		return image.Rectangle{}, err
	}
	return cmp.Or(s.reduction().Inverse().Cover(excess.Occupied()), s.Box), nil
}

func solid(color [3]float32, layout pixel.Layout) pixel.Source {
	return pixel.Func(layout, func(dst *pixel.Block) {
		for c, plane := range dst.Color {
			kernel.Fill(plane, color[c])
		}
		kernel.Fill(dst.Alpha, 1)
	})
}

// halo returns the paint of a glow whose gradient runs from where it is strongest.
func halo(g gradient.Gradient, strength *pixel.Image, layout pixel.Layout) pixel.Source {
	ramp := g.Ramp()
	return pixel.Func(layout, func(dst *pixel.Block) {
		strength.Read(dst)
		invert(dst.Color[0])
		ramp.Apply(dst.Color, dst.Alpha)
	})
}
