package matte

import (
	"context"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

// Snap moves a rough mask's outline onto the picture's own edges, and refines it. The mask may have any size, and is
// stretched over the picture. If soft is true, its partial values mean partial cover, and stay wherever they are more
// than a blurred outline. The result is nil if the mask nowhere reaches a half.
func Snap(ctx context.Context, p Picture, rough *pixel.Image, soft bool) (*Matte, error) {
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
	endless, reach := pixel.Extend(rough, from, pixel.AllSides), int16(slack*factor/g.factor)
	fitted, err := resample.TransformCutOut(ctx, endless, stretch.Then(g.toCells()), g.bounds())
	if err != nil {
		return nil, err
	}
	cover := make([]float32, len(g.cells))
	if err := g.read(ctx, fitted, func(i int, c color) { cover[i] = c.r / 255 }); err != nil {
		return nil, err
	}
	subject, err := g.snap(ctx, g.where(func(i int) bool { return cover[i] > 0.5 }), reach)
	if err != nil || subject.empty() {
		return nil, err
	}
	if !soft {
		return g.refine(ctx, subject, nil)
	}
	kept := &wisps{cells: g.wispy(cover, 2*reach)}
	if kept.mask, err = resample.TransformCutOut(ctx, endless, stretch, region); err != nil {
		return nil, err
	}
	return g.refine(ctx, subject, kept)
}

// wisps are the parts of a subject, such as hair or glass, whose alpha is taken from a model's mask as it is.
type wisps struct {
	cells set
	mask  *pixel.Image
}

// wispy returns the partly covered cells that do not lie on a short way from clear to solid, and those near them.
func (g *grid) wispy(cover []float32, short int16) set {
	const trace = 0.05
	fromClear := g.distances(g.where(func(i int) bool { return cover[i] < trace }))
	fromSolid := g.distances(g.where(func(i int) bool { return cover[i] > 1-trace }))
	partial := g.where(func(i int) bool { return fromClear[i] > 0 && fromSolid[i] > 0 })
	roots := g.distances(g.where(func(i int) bool { return partial[i] && int(fromClear[i])+int(fromSolid[i]) > int(short) }))
	// A cell to each side lets a strand keep its strength when the guesses are smoothed.
	beside := g.distances(g.where(func(i int) bool { return partial[i] && roots[i] <= short }))
	return g.where(func(i int) bool { return beside[i] <= 2 })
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
