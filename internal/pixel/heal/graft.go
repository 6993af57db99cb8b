package heal

import "image"

// region is the part of the hole that one piece fills.
type region struct {
	// outline says where it is: its own pixels are hole, the known ones that border on them are sound, and all
	// others are void.
	outline *grid
	// radius is half its thickness.
	radius int
	// growing is true if it has blank pixels beyond it, so that only one side says what belongs there.
	growing bool
}

func (w *window) region(box image.Rectangle, radius int, within func(image.Point) bool) region {
	outline := newGrid(box.Inset(-1).Intersect(w.rect))
	for p := range points(box) {
		if w.state(p).healing() && within(p) {
			outline.set(p, sample{}, hole)
		}
	}
	for p := range outline.cells(box, hole) {
		for _, step := range neighbours {
			if q := p.Add(step); outline.state(q) == void && w.state(q).known() {
				outline.set(q, w.at(q), sound)
			}
		}
	}
	return region{outline: outline, radius: radius}
}

func (w *window) whole(box image.Rectangle, radius int) region {
	return w.region(box, radius, func(image.Point) bool { return true })
}

// disc returns the pixels near a centre that are in a state.
func (w *window) disc(centre image.Point, radius int, in state) region {
	r := w.region(around(centre, radius), radius, func(p image.Point) bool {
		d := p.Sub(centre)
		return d.X*d.X+d.Y*d.Y <= radius*radius && w.state(p) == in
	})
	r.growing = in == blank
	return r
}

// untextured is the strain of a pixel that no piece has covered. Any piece is better.
const untextured = 1

// guessSmoothly makes the first guess. It reports false if nothing borders on the hole.
func (w *window) guessSmoothly(box image.Rectangle) bool {
	fill := w.whole(box, 0).outline
	fill.relax()
	for p := range fill.cells(box, hole) {
		w.set(p, fill.at(p), blank)
		w.strain[w.index(p)] = untextured
	}
	for range fill.cells(fill.rect, sound) {
		return true
	}
	return false
}

// fill is graft for a blank region, which keeps its smooth guess if no piece can be had.
func (w *window) fill(r region) {
	w.graft(r, w.search(r, w.pyramid))
	for p := range r.outline.cells(r.outline.rect, hole) {
		w.set(p, w.at(p), hole)
	}
	w.refresh(r.outline.rect)
}

// graft covers a region with a piece, if that leaves clearly less strain than there is, and reports whether it did.
func (w *window) graft(r region, with piece) bool {
	const worthwhile = 0.7
	if with.from == nil {
		return false
	}
	membrane, box := r.outline, r.outline.rect
	for p := range membrane.cells(box, sound) {
		mismatch := w.at(p).minus(with.from.at(p.Add(with.offset)))
		mismatch.rough = max(w.at(p).rough, with.from.at(p.Add(with.offset)).rough)
		membrane.set(p, mismatch, sound)
	}
	membrane.span()
	var before, after float64
	for p := range membrane.cells(box, hole) {
		before, after = before+float64(w.strain[w.index(p)]), after+float64(membrane.stretch(p))
	}
	if after > worthwhile*before {
		return false
	}
	for p := range membrane.cells(box, hole) {
		w.set(p, with.from.at(p.Add(with.offset)).plus(membrane.at(p)), hole)
		w.strain[w.index(p)] = membrane.stretch(p)
	}
	w.refresh(box)
	return true
}
