package heal

import (
	"context"
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

// bestTurned returns the piece that suits a region best when the picture may be turned, which is what continues a
// curve. Around a large hole that would take too long.
func (w *window) bestTurned(ctx context.Context, r region) (best piece, err error) {
	const largestRadius, step, furthest = 64, 4, 40
	if r.radius > largestRadius || max(r.outline.rect.Dx(), r.outline.rect.Dy()) > 4*r.radius {
		return best, nil
	}
	near := r.outline.rect.Inset(-3*r.radius - 2*ringWidth(r.radius)).Intersect(w.rect)
	picture, err := w.render(ctx, near, pixel.Layout{Depth: pixel.Depth16}, func(s state) bool { return s == sound })
	if err != nil {
		return best, err
	}
	x, y := float64(near.Min.X+near.Max.X)/2, float64(near.Min.Y+near.Max.Y)/2
	for degrees := -furthest; degrees <= furthest; degrees += step {
		if degrees == 0 {
			continue
		}
		turned, err := resample.Transform(ctx, picture.Transparent(), pixel.Translation(-x, -y).Then(pixel.Rotation(float64(degrees))).Then(pixel.Translation(x, y)), near)
		if err != nil {
			return best, err
		}
		if p := w.search(r, turnedWindow(turned, near)); p.from != nil && (best.from == nil || p.cost < best.cost) {
			best = p
		}
	}
	return best, nil
}

func turnedWindow(m *pixel.Image, rect image.Rectangle) *pyramid {
	g := newGrid(rect)
	g.load(m, 0.999)
	g.measureRoughness()
	return &pyramid{g, []*grid{g}}
}
