package heal

import (
	"context"
	"image"
	"math"
)

const (
	smallestPiece = 5
	// faintest is the roughness that rounding alone gives a picture.
	faintest = 1.0 / 255
	// seamAllowance is the strain along a seam, in units of the roughness beside it, that goes unnoticed.
	seamAllowance = 14
)

// mend fills the hole with one piece. If that does not fit well, it also grows the surroundings inwards in smaller
// pieces, and goes over the seams again. It keeps the result that looks most like the rest of the picture.
func (w *window) mend(ctx context.Context, box image.Rectangle, radius int) error {
	empty := w.save(box)
	w.fill(w.whole(box, radius))
	if strain, masking, _ := w.survey(box); radius < 2*smallestPiece || strain <= masking*seamAllowance/float64(radius) {
		return ctx.Err()
	}
	best, least := w.save(box), w.strangeness(box, radius)
	for _, piece := range []int{radius * 3 / 4, radius / 2, radius / 3} {
		if piece < smallestPiece {
			break
		}
		w.restore(empty)
		if err := w.grow(ctx, box, piece); err != nil {
			return err
		}
		if strangeness := w.strangeness(box, radius); strangeness < least {
			best, least = w.save(box), strangeness
		}
	}
	w.restore(best)
	if err := w.resew(ctx, box, radius/2); err != nil {
		return err
	}
	if w.strangeness(box, radius) > least {
		w.restore(best)
	}
	return nil
}

// strangeness is how unlike anything else in the picture the parts of the hole look.
func (w *window) strangeness(box image.Rectangle, radius int) (total float64) {
	const half = 2
	level := coarseLevel(radius)
	g, reach := w.level(level), searchDistance(radius)>>level
	offsets := offsetsWithin(reach)
	for cell := range g.cells(halved(box, level), hole) {
		if cell.X%half != 0 || cell.Y%half != 0 {
			continue
		}
		t := &template{grid: g, bounds: around(cell, half).Intersect(g.rect), reach: float32(reach), shiftWeight: 1}
		for p := range points(t.bounds) {
			if g.state(p).known() {
				t.ring = append(t.ring, probe{g.index(p), 1, g.at(p)})
			}
		}
		t.ring = scatter(t.ring, len(t.ring))
		for _, m := range t.best(offsets, 1) {
			total += float64(m.cost)
		}
	}
	return total
}

// survey returns the strain in a part of the hole, how much of it the texture there would hide, and its centre.
func (w *window) survey(rect image.Rectangle) (strain, masking float64, centre image.Point) {
	var x, y float64
	for p := range w.cells(rect, hole) {
		own, rough := float64(w.strain[w.index(p)]), float64(faintest+w.at(p).rough)
		strain, masking, x, y = strain+own, masking+rough*rough, x+own*float64(p.X), y+own*float64(p.Y)
	}
	if strain > 0 {
		centre = image.Pt(int(x/strain), int(y/strain))
	}
	return strain, masking, centre
}

// grow fills the blank pixels from the rim inwards.
func (w *window) grow(ctx context.Context, box image.Rectangle, radius int) error {
	level := coarseLevel(radius)
	for ctx.Err() == nil {
		cell, found := w.level(level).mostUrgent(halved(box, level), radius>>level)
		if !found {
			break
		}
		w.fill(w.disc(middle(cell, level), radius, blank))
	}
	return ctx.Err()
}

// mostUrgent returns the blank cell to fill next: one with much known around it, and edges among that. Edges have to
// go first, or the plain areas beside them would close over their path.
func (g *grid) mostUrgent(box image.Rectangle, radius int) (urgent image.Point, found bool) {
	highest := -1.0
	for cell := range g.cells(box, blank) {
		var sum sample
		var squares, count float32
		onRim := false
		for _, step := range neighbours {
			onRim = onRim || g.state(cell.Add(step)).known()
		}
		if onRim {
			for p := range points(around(cell, radius/2+1)) {
				if g.state(p).known() {
					sum, squares, count = sum.plus(g.at(p)), squares+g.at(p).energy(), count+1
				}
			}
		}
		spread := math.Sqrt(float64(max(count*squares-sum.energy(), 0)))
		if urgency := float64(count) * (spread + float64(count)*faintest); urgency > highest {
			highest, urgent, found = urgency, cell, true
		}
	}
	return urgent, found
}

// resew tries a piece on each square of the hole whose strain would show.
func (w *window) resew(ctx context.Context, box image.Rectangle, side int) error {
	for square := range points(image.Rectangle{Max: box.Size().Div(side).Add(image.Pt(1, 1))}) {
		if err := ctx.Err(); err != nil {
			return err
		}
		corner := box.Min.Add(square.Mul(side))
		strain, masking, centre := w.survey(image.Rectangle{corner, corner.Add(image.Pt(side, side))})
		if strain > masking*seamAllowance/float64(side) {
			w.graft(w.disc(centre, side, hole))
		}
	}
	return nil
}
