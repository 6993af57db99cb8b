package matte

import (
	"context"
	"slices"

	"github.com/easel/easel/internal/fault"
)

// Boxed finds the thing in the guide's box whose colours are unlike those around the box. As in GrabCut, it learns
// the two palettes and cuts between them in turn.
func Boxed(ctx context.Context, p Picture, guide Guide) (*Matte, error) {
	const coarseCells, rounds = 60_000, 5
	region := guide.surroundings(p.Bounds)
	coarse, err := reduce(ctx, p, region, factorFor(region, coarseCells))
	if err != nil {
		return nil, err
	}
	box := guide.cells(coarse)
	if !slices.Contains(box, false) {
		box.put(coarse.frame(), false)
	}
	subject, price := slices.Clone(box), outline{cost: 24, contrast: 2 + 0.6*coarse.contrast()}
	for round := 0; round < rounds && !subject.empty(); round++ {
		leaning, err := coarse.lean(ctx, subject, box, guide)
		if err != nil {
			return nil, err
		}
		if subject, err = coarse.cut(ctx, leaning, price); err != nil {
			return nil, err
		}
	}
	if guide.choose(coarse, subject, func(part []int) float32 { return float32(len(part)) }); subject.empty() {
		return nil, fault.New(fault.SubjectNotFound, "nothing in the box stands out from what is around it")
	}
	fine, err := reduce(ctx, p, region, factorFor(region, fineCells))
	if err != nil {
		return nil, err
	}
	enlarged := fine.where(func(i int) bool {
		at := fine.place(i).Mul(2 * fine.factor)
		return subject[coarse.nearest((at.X+fine.factor)/(2*coarse.factor), (at.Y+fine.factor)/(2*coarse.factor))]
	})
	if enlarged, err = fine.snap(ctx, enlarged, int16(1+coarse.factor/fine.factor)); err != nil {
		return nil, err
	}
	return fine.refine(ctx, enlarged)
}

// contrast is the usual difference between neighbours.
func (g *grid) contrast() float32 {
	var sum float32
	for i := 1; i < len(g.cells); i++ {
		change := g.cells[i].minus(g.cells[i-1])
		sum += change.dot(change)
	}
	return sqrt(sum / float32(len(g.cells)))
}

// lean says how much better each cell in the box fits the subject's palette than the background's.
func (g *grid) lean(ctx context.Context, subject, box set, guide Guide) ([]float32, error) {
	const most = 8
	front, back := g.palette(subject), g.palette(g.others(subject))
	leaning := make([]float32, len(g.cells))
	err := g.inStrips(ctx, func(top, bottom int) {
		for i := top * g.width; i < bottom*g.width; i++ {
			if leaning[i] = -certain; box[i] {
				leaning[i] = clamp(back.cost(g.cells[i])-front.cost(g.cells[i]), -most, most)
			}
		}
	})
	guide.insist(g, leaning)
	return leaning, err
}
