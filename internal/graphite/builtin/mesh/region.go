package mesh

import (
	"iter"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// A slope is a part of a curve along which neither coordinate turns back, so an upright or level line meets it once at most.
type slope struct {
	curve    curve
	from, to float64
	// start and end are its ends, as x and y.
	start, end [2]float64
}

// A border is a closed outline. It is never flattened, since one point on the wrong side would change a whole scatter.
type border []slope

func coordinates(p vector.Point) [2]float64 { return [2]float64{p.X, p.Y} }

func newBorder(subpath vector.Subpath) (b border) {
	subpath.Open = false
	for from, to := range subpath.Curves() {
		c, cuts := curveBetween(from, to, pixel.Identity), []float64{1}
		if !from.Straight(to) {
			cuts = slices.Concat(cuts, turns(c[0].X, c[1].X, c[2].X, c[3].X), turns(c[0].Y, c[1].Y, c[2].Y, c[3].Y))
		}
		slices.Sort(cuts)
		s := slope{curve: c, end: coordinates(c[0])}
		for _, cut := range cuts {
			s.from, s.to, s.start, s.end = s.to, cut, s.end, coordinates(c.at(cut))
			if cut == 1 {
				s.end = coordinates(c[3])
			}
			b = append(b, s)
		}
	}
	return b
}

// across yields the slopes that reach a value on an axis, which is 0 for x and 1 for y.
func (b border) across(axis int, value float64) iter.Seq[*slope] {
	return func(yield func(*slope) bool) {
		for i := range b {
			s := &b[i]
			if start, end := s.start[axis], s.end[axis]; (start <= value && value <= end || end <= value && value <= start) && start != end && !yield(s) {
				return
			}
		}
	}
}

// meets reports whether the slope, where it has a value on an axis, lies from low to high on the other.
func (s *slope) meets(axis int, value, low, high float64) bool {
	from, to, start, end := s.from, s.to, s.start[1-axis], s.end[1-axis]
	for range 60 {
		if min(start, end) > high || max(start, end) < low {
			return false
		} else if min(start, end) >= low && max(start, end) <= high {
			break
		}
		middle := (from + to) / 2
		if at := coordinates(s.curve.at(middle)); (at[axis] < value) == (s.start[axis] < s.end[axis]) {
			from, start = middle, at[1-axis]
		} else {
			to, end = middle, at[1-axis]
		}
	}
	return true
}

// winding counts how often the border goes round a point.
func (b border) winding(p vector.Point) (turns int) {
	for s := range b.across(1, p.Y) {
		switch {
		case p.Y == max(s.start[1], s.end[1]) || !s.meets(1, p.Y, min(s.start[0], s.end[0], p.X), p.X):
		case s.start[1] < s.end[1]:
			turns++
		default:
			turns--
		}
	}
	return turns
}

// cuts reports whether the border touches a side of a square.
func (b border) cuts(corner vector.Point, side float64) bool {
	low := coordinates(corner)
	for axis := range low {
		for _, value := range [...]float64{low[axis], low[axis] + side} {
			for s := range b.across(axis, value) {
				if s.meets(axis, value, low[1-axis], low[1-axis]+side) {
					return true
				}
			}
		}
	}
	return false
}
