package matte

import (
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
)

// Boxed finds the thing in the guide's box whose colours are unlike those around the box. As in GrabCut, it learns
// the two palettes and cuts between them in turn.
func Boxed(ctx context.Context, p Picture, guide Guide) (*Matte, error) {
	const coarseCells = 70_000
	region := guide.surroundings(p.Bounds, 12)
	coarse, err := reduce(ctx, p, region, factorFor(region, coarseCells))
	if err != nil {
		return nil, err
	}
	box := guide.cells(coarse)
	if !slices.Contains(box, false) {
		box.put(coarse.frame(), false)
	}
	var subject set
	// With less caution, more of the background is kept, so that is only for a subject that would be lost.
	for _, caution := range [...]float32{1.6, 0.8, 0} {
		if subject, err = coarse.grab(ctx, box, guide, caution); err != nil {
			return nil, err
		}
		if 2*coarse.extent(subject) > coarse.extent(box) {
			break
		}
	}
	if guide.choose(coarse, subject, func(part []int) float32 { return float32(len(part)) * sqrt(float32(len(part))) }); subject.empty() {
		return nil, fault.New(fault.SubjectNotFound, "nothing in the box stands out from what is around it")
	}
	coarse.fillStrangeHoles(subject, guide)
	near := guide.surroundings(p.Bounds, 32)
	fine, err := reduce(ctx, p, near, factorFor(near, fineCells))
	if err != nil {
		return nil, err
	}
	enlarged := fine.where(func(i int) bool {
		at := fine.place(i).Mul(fine.factor).Add(near.Min.Sub(region.Min)).Add(image.Pt(fine.factor/2, fine.factor/2)).Div(coarse.factor)
		return subject[coarse.nearest(at.X, at.Y)]
	})
	if enlarged, err = fine.snap(ctx, enlarged, int16(2+coarse.factor/fine.factor)); err != nil {
		return nil, err
	}
	return fine.refine(ctx, enlarged, nil)
}

func (g *grid) grab(ctx context.Context, box set, guide Guide, caution float32) (set, error) {
	const rounds = 5
	subject, price := box, outline{cost: 16, contrast: 2 + 0.6*g.contrast()}
	for round := 0; round < rounds && !subject.empty(); round++ {
		leaning, err := g.lean(ctx, subject, box, guide, caution)
		if err != nil {
			return nil, err
		}
		if subject, err = g.cut(ctx, leaning, price); err != nil {
			return nil, err
		}
	}
	return subject, nil
}

// extent is the area of the rectangle around a set.
func (g *grid) extent(s set) int {
	var r image.Rectangle
	for i, belongs := range s {
		if belongs {
			r = r.Union(g.square(i))
		}
	}
	return r.Dx() * r.Dy()
}

// fillStrangeHoles fills those that lie deep in the subject, or have colours that the background near them lacks.
func (g *grid) fillStrangeHoles(subject set, guide Guide) {
	outside := make(set, len(subject))
	outside.put(g.flood(nil, g.others(subject), append(g.frame(), g.under(guide.Exclude)...), len(subject)), true)
	behind, away, room := g.field(outside), g.distances(outside), g.distances(subject)
	for _, hole := range g.parts(g.where(func(i int) bool { return !subject[i] && !outside[i] })) {
		wall, radius := int16(far), int16(0)
		for _, i := range hole {
			wall, radius = min(wall, away[i]), max(radius, room[i])
		}
		subject.put(hole, wall > 4+radius || average(hole, func(i int) float32 {
			expected, deviation := behind.at(i)
			return ramp(g.cells[i].minus(expected).length()/(15+min(deviation, 30)), 1.5, 2.5)
		}) > 0.5)
	}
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
func (g *grid) lean(ctx context.Context, subject, box set, guide Guide, caution float32) ([]float32, error) {
	const most, stride = 8, 11
	front, back := g.palette(subject), g.palette(g.others(subject))
	var usual []float32
	for i := 0; i < len(g.cells); i += stride {
		if !subject[i] || usual == nil {
			usual = append(usual, back.cost(g.cells[i]))
		}
	}
	// A colour that the background could well have must be much commoner in the subject, whose palette would otherwise
	// hold on to whatever it started with.
	strange := quantile(usual, 0.98) + 1
	leaning := make([]float32, len(g.cells))
	err := g.inStrips(ctx, func(top, bottom int) {
		for i := top * g.width; i < bottom*g.width; i++ {
			if leaning[i] = -certain; box[i] {
				cost := back.cost(g.cells[i])
				leaning[i] = clamp(cost-front.cost(g.cells[i])-caution*ramp(cost, strange+2, strange), -most, most)
			}
		}
	})
	guide.insist(g, leaning)
	return leaning, err
}
