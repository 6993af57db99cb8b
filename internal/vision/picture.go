package vision

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/vision/matte"
	"github.com/easel/easel/internal/vision/worker"
)

// Picture is what things are sought in. It keeps what several requests share, and is for one goroutine.
type Picture struct {
	image   *pixel.Image
	profile *icc.Profile
	// shown bounds the pixels that are not transparent.
	shown image.Rectangle
	// cutOut is true if transparency gives the picture a shape of its own.
	cutOut bool
	seen   *pixel.Image
}

// NewPicture takes pixels at their place on the canvas.
func NewPicture(m *pixel.Image, profile *icc.Profile) *Picture {
	p := &Picture{image: m, profile: profile, shown: m.Bounds()}
	if !m.Layout().Alpha {
		return p
	}
	p.shown = m.Occupied()
	// A photograph on a larger canvas fills its frame; a cut-out leaves much of it clear.
	const samples, clearShare = 64, 0.08
	frame, bare := p.shown.Inset(1), 0
	for n := range samples {
		x, y := frame.Min.X+frame.Dx()*n/samples, frame.Min.Y+frame.Dy()*n/samples
		for _, at := range [...]image.Point{{x, frame.Min.Y}, {x, frame.Max.Y - 1}, {frame.Min.X, y}, {frame.Max.X - 1, y}} {
			if m.At(at.X, at.Y).A < 0.02 {
				bare++
			}
		}
	}
	p.cutOut = float64(bare) > clearShare*4*samples
	return p
}

// opaque lays the picture on grey, against which both white and black things stand out.
func (p *Picture) opaque() matte.Picture {
	layout := p.image.Layout()
	if !layout.Alpha {
		return matte.Picture{Source: p.image, Bounds: p.shown}
	}
	layout.Alpha = false
	return matte.Picture{Bounds: p.shown, Source: pixel.Func(layout, func(dst *pixel.Block) {
		src := pixel.NewBlock(dst.Rect, p.image.Layout())
		defer src.Release()
		p.image.Read(src)
		for channel, plane := range dst.Color {
			kernel.Fill(plane, 0.5)
			kernel.Lerp(plane, src.Color[channel], src.Alpha)
		}
	})}
}

// reduced returns the picture in sRGB at the origin, within a longest side.
func (p *Picture) reduced(ctx context.Context, longest int) (*pixel.Image, error) {
	bounds := p.image.Bounds()
	to := image.Rectangle{Max: host.Fit(bounds.Size(), image.Pt(longest, longest))}
	small, err := resample.Transform(ctx, pixel.Extend(p.image, bounds, pixel.AllSides), pixel.Stretching(bounds, to), to)
	if err != nil {
		return nil, err
	}
	toSRGB, err := icc.NewTransform(p.profile, nil)
	if err != nil {
		return nil, err
	}
	return pixel.Render(ctx, toSRGB.Source(small), to)
}

func (p *Picture) forModel(ctx context.Context) (_ *pixel.Image, _ pixel.Matrix, err error) {
	if p.seen == nil {
		if p.seen, err = p.reduced(ctx, worker.MaxSide); err != nil {
			return nil, pixel.Matrix{}, err
		}
	}
	return p.seen, pixel.Stretching(p.image.Bounds(), p.seen.Bounds()), nil
}

// withAlpha returns a mask of some function of the picture's alpha.
func (p *Picture) withAlpha(ctx context.Context, area image.Rectangle, set func(dst *pixel.Block, alpha []float32)) (*pixel.Image, error) {
	return pixel.Render(ctx, pixel.Func(pixel.MaskLayout(p.image.Layout().Depth), func(dst *pixel.Block) {
		src := pixel.NewBlock(dst.Rect, p.image.Layout())
		defer src.Release()
		p.image.Read(src)
		set(dst, src.Alpha)
	}), area)
}

func (p *Picture) byTransparency(ctx context.Context) (Finding, error) {
	mask, err := p.withAlpha(ctx, p.shown, func(dst *pixel.Block, alpha []float32) {
		for i, a := range alpha {
			dst.Color[0][i] = float32(math.Ceil(float64(a)))
		}
	})
	return Finding{Strategy: Transparency, Things: []Thing{{&matte.Matte{Mask: mask, Distinct: 1}, 1}}, Notes: []string{
		"The picture was taken as already cut out, so all that it shows is the subject. If it is a tilted or shaped photograph, give a box around the subject.",
	}}, err
}

// Coverage returns how much of each pixel a mask leaves showing, the picture's own transparency included.
func (p *Picture) Coverage(ctx context.Context, mask *pixel.Image) (*pixel.Image, error) {
	if !p.image.Layout().Alpha {
		return mask, nil
	}
	return p.withAlpha(ctx, mask.Bounds(), func(dst *pixel.Block, alpha []float32) {
		mask.Read(dst)
		kernel.Multiply(dst.Color[0], alpha)
	})
}
