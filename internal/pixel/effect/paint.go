package effect

import (
	"cmp"
	"context"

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
	left, top, right, bottom, err := s.span(ctx, e)
	var outer float64
	if e.Kind == Stroke {
		outer, _ = e.widths()
	}
	return e.Gradient.Within(left-outer, top-outer, right+outer, bottom+outer).Mapped(s.reduction()).Source(s.Layout), err
}

// span returns what an effect's gradient fits itself to.
func (s Subject) span(ctx context.Context, e Effect) (left, top, right, bottom float64, err error) {
	box := s.Canvas
	switch {
	case e.Unaligned:
	case s.Path != nil && !s.Path.Unbounded():
		left, top, right, bottom = s.Path.Extent()
		return left, top, right, bottom, nil
	default:
		excess, err := pixel.Render(ctx, reshaped(s.Shape, func(samples []float32) { kernel.MultiplyAdd(samples, 1, -0.5) }), s.reduced(s.Box))
		if err != nil {
			return 0, 0, 0, 0, err
		}
		box = cmp.Or(s.reduction().Inverse().Cover(excess.Occupied()), s.Box)
	}
	left, top, right, bottom = pixel.Identity.Extent(box)
	return left, top, right, bottom, nil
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
