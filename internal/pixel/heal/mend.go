package heal

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/pixel"
)

const (
	smallestPiece = 5
	// faintest is the roughness that rounding alone gives a picture.
	faintest = 1.0 / 255
	// seamAllowance is the strain along a seam, in units of the roughness beside it, that goes unnoticed.
	seamAllowance = 18
)

// mend fills the hole with one piece, turned if that helps. If none fits well, it goes on to smaller ones.
func (w *window) mend(ctx context.Context, box image.Rectangle, radius int) error {
	empty := w.save(box)
	w.fill(w.whole(box, radius))
	if _, shows := w.flaw(box, radius); !shows {
		return ctx.Err()
	}
	straight := w.save(box)
	w.restore(empty)
	turned, err := w.bestTurned(ctx, w.whole(box, radius))
	if err != nil {
		return err
	}
	w.restore(straight)
	// A turned piece is found nowhere in the picture, so it seems stranger than it is.
	handicap := 1.0
	if w.graft(w.whole(box, radius), turned) {
		handicap = 0.35
	}
	if _, shows := w.flaw(box, radius); !shows || radius < 2*smallestPiece {
		return ctx.Err()
	}
	return w.piecemeal(ctx, empty, radius, handicap)
}

// piecemeal grows the surroundings into the empty hole in pieces of several sizes, and goes over the seams again. It
// keeps the result that looks most like the rest of the picture, which may be the one that it started with.
func (w *window) piecemeal(ctx context.Context, empty attempt, radius int, handicap float64) error {
	box := empty.rect
	best, least := w.save(box), handicap*w.strangeness(box, radius)
	for _, size := range []int{radius * 3 / 4, radius / 2, radius / 3} {
		if size < smallestPiece {
			break
		}
		w.restore(empty)
		if err := w.grow(ctx, box, size); err != nil {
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
	for cell := range g.cells(pixel.Halved(box, level), hole) {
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

// flaw returns the centre of the strain in a part of the hole, and whether the texture there fails to hide it.
func (w *window) flaw(rect image.Rectangle, radius int) (centre image.Point, shows bool) {
	var strain, x, y, roots, count float64
	for p := range w.cells(rect, hole) {
		own := float64(w.strain[w.index(p)])
		strain, x, y = strain+own, x+own*float64(p.X), y+own*float64(p.Y)
		roots, count = roots+math.Sqrt(float64(faintest+w.at(p).rough)), count+1
	}
	if strain == 0 {
		return centre, false
	}
	// In a mean of roots one sharp edge counts for little, as it hides nothing in the smooth areas beside it.
	rough := roots * roots / (count * count)
	return image.Pt(int(x/strain), int(y/strain)), strain > seamAllowance*rough*rough*count/float64(radius)
}

// grow fills the blank pixels from the rim inwards.
func (w *window) grow(ctx context.Context, box image.Rectangle, radius int) error {
	level := coarseLevel(radius)
	for ctx.Err() == nil {
		cell, found := w.level(level).mostUrgent(pixel.Halved(box, level), radius>>level)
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
		if centre, shows := w.flaw(image.Rectangle{corner, corner.Add(image.Pt(side, side))}, side); shows {
			r := w.disc(centre, side, hole)
			w.graft(r, w.search(r, w.pyramid))
		}
	}
	return nil
}
