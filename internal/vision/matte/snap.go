package matte

import (
	"context"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

// Snap moves a rough mask's outline onto the picture's own edges, and refines it. The mask may have any size, and is
// stretched over the picture. The result is nil if the mask nowhere reaches a half.
func Snap(ctx context.Context, p Picture, rough *pixel.Image) (*Matte, error) {
	// A model's outline is good to about a 256th of the picture's side, which is this many of its cells.
	const slack, margin = 3, 16
	if rough.Occupied().Empty() {
		return nil, nil
	}
	from, factor := rough.Bounds(), factorFor(p.Bounds, fineCells)
	stretch := pixel.Stretching(from, p.Bounds)
	region := stretch.Cover(rough.Occupied()).Inset(-margin * factor).Intersect(p.Bounds)
	g, err := reduce(ctx, p, region, max(finerFactor(p, region), (factor+1)/2))
	if err != nil {
		return nil, err
	}
	fitted, err := resample.TransformCutOut(ctx, pixel.Extend(rough, from, pixel.AllSides), stretch.Then(g.toCells()), g.bounds())
	if err != nil {
		return nil, err
	}
	subject := make(set, len(g.cells))
	if err := g.read(ctx, fitted, func(i int, c color) { subject[i] = c.r > 127 }); err != nil {
		return nil, err
	}
	if subject, err = g.snap(ctx, subject, int16(slack*factor/g.factor)); err != nil || subject.empty() {
		return nil, err
	}
	return g.refine(ctx, subject)
}

// snap decides again on the cells near an outline, by the colours on each side of it there.
func (g *grid) snap(ctx context.Context, subject set, slack int16) (set, error) {
	outside, inside := g.distances(subject), g.distances(g.others(subject))
	// The middle of a thin part is all that is known of it.
	core := func(depth []int16) set {
		return g.where(func(i int) bool {
			deepest := depth[i]
			if deepest > 0 && deepest <= slack {
				g.around(i, 2, func(j int) { deepest = max(deepest, depth[j]) })
			}
			return deepest > 0 && deepest == depth[i]
		})
	}
	front, back := g.field(core(inside)), g.field(core(outside))
	leaning := make([]float32, len(subject))
	if err := g.inStrips(ctx, func(top, bottom int) {
		for i := top * g.width; i < bottom*g.width; i++ {
			if depth := float32(inside[i] - outside[i]); front.known[i] || back.known[i] {
				leaning[i] = certain * clamp(depth, -1, 1)
			} else {
				leaning[i] = clamp(back.surprise(i)-front.surprise(i), -2, 2) + 2*depth/float32(slack)
			}
		}
	}); err != nil {
		return nil, err
	}
	return g.cut(ctx, leaning, outline{cost: 2, contrast: 10})
}
