package vector

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// Mask returns the share of each pixel that the path covers. It is computed as it is read, and holds only the edges.
func (p Path) Mask(depth pixel.Depth) pixel.Source {
	edges := p.edges()
	return pixel.WithHints(pixel.Func(pixel.MaskLayout(depth), func(dst *pixel.Block) { fill(dst, p, edges) }), pixel.Hints{
		Core: boundsOf(edges).Inset(-1),
		Flat: func(rect image.Rectangle) bool {
			return !slices.ContainsFunc(edges, func(e edge) bool { return e.crosses(rect) })
		},
	})
}

// sweep fills one row at a time. It cuts the row into bands within which no edge ends or crosses another, so
// that what is inside lies between neighbouring edges and its area is exact, whatever the rule and operations.
type sweep struct {
	path Path
	left float64
	// waiting are the edges that start below the row.
	waiting []edge
	// active are the edges that reach the row.
	active    []*edge
	cuts      []float64
	crossings []crossing
	windings  []int
	// steps holds how much more each pixel is covered than the one to its left.
	steps []float64
	// All steps outside the columns from first up to last are zero.
	first, last int
}

// crossing is an edge within a band, in columns counted from the left of the block.
type crossing struct {
	*edge
	upper, lower float64
}

func fill(dst *pixel.Block, path Path, edges []edge) {
	s := newSweep(path, edges, dst.Rect)
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		s.advance(y)
		s.measure()
		s.sum(dst.Row(0, y), 0)
	}
}

func newSweep(path Path, edges []edge, rect image.Rectangle) *sweep {
	return &sweep{path: path, left: float64(rect.Min.X), waiting: edges, windings: make([]int, len(path.Figures)), steps: make([]float64, rect.Dx()+1)}
}

// advance moves down to a row, and finds the heights within it at which edges end.
func (s *sweep) advance(y int) {
	top, bottom, right := float64(y), float64(y+1), s.left+float64(len(s.steps)-1)
	s.active = slices.DeleteFunc(s.active, func(e *edge) bool { return e.bottom.Y <= top })
	for ; len(s.waiting) > 0 && s.waiting[0].top.Y < bottom; s.waiting = s.waiting[1:] {
		if e := &s.waiting[0]; e.bottom.Y > max(top, e.top.Y) && min(e.top.X, e.bottom.X) < right {
			s.active = append(s.active, e)
		}
	}
	s.first, s.last = len(s.steps), 0
	s.cuts = append(s.cuts[:0], top, bottom)
	for _, e := range s.active {
		if e.top.Y > top || e.bottom.Y < bottom {
			s.cuts = append(s.cuts, max(e.top.Y, top), min(e.bottom.Y, bottom))
		}
	}
	slices.Sort(s.cuts)
	s.cuts = slices.Compact(s.cuts)
}

// measure finds the steps of the row.
func (s *sweep) measure() {
	for i, cut := range s.cuts[1:] {
		s.band(s.cuts[i], cut)
	}
}

// sum turns the steps from a column on into coverage, and clears them. Those before that column are zero.
func (s *sweep) sum(row []float32, from int) {
	covered, share, steps := 0.0, float32(0), s.steps[from:][:len(row)]
	for x, step := range steps {
		if step != 0 {
			covered += step
			share = min(max(float32(covered), 0), 1)
		}
		row[x] = share
	}
	clear(s.steps[min(s.first, s.last):s.last])
}

func (s *sweep) band(top, bottom float64) {
	// In a band this thin, edges that cross misplace too little area to matter.
	const thinnest = 1.0 / 32
	s.cross(top, bottom)
	if bottom-top > thinnest && tangled(s.crossings) {
		s.band(top, (top+bottom)/2)
		s.band((top+bottom)/2, bottom)
		return
	}
	s.add(bottom - top)
}

// cross lists, from left to right, the edges that run all the way between two heights.
func (s *sweep) cross(top, bottom float64) {
	width := float64(len(s.steps) - 1)
	clear(s.windings)
	s.crossings = s.crossings[:0]
	for _, e := range s.active {
		if e.top.Y > top || e.bottom.Y < bottom || e.bottom.Y == top {
			continue
		}
		if c := (crossing{e, e.at(top) - s.left, e.at(bottom) - s.left}); max(c.upper, c.lower) <= 0 {
			s.windings[e.figure] += e.winding
		} else if min(c.upper, c.lower) < width {
			s.crossings = append(s.crossings, c)
		}
	}
	slices.SortFunc(s.crossings, func(a, b crossing) int { return cmp.Compare(a.upper+a.lower, b.upper+b.lower) })
}

// add covers what is inside between the crossings, for a band of the given height.
func (s *sweep) add(height float64) {
	inside := s.path.covers(s.windings)
	if inside {
		s.steps[0] += height
		s.first, s.last, height = 0, max(s.last, 1), -height
	}
	for _, c := range s.crossings {
		if s.windings[c.figure] += c.winding; s.path.covers(s.windings) != inside {
			s.cover(min(c.upper, c.lower), max(c.upper, c.lower), height)
			inside, height = !inside, -height
		}
	}
}

func tangled(sorted []crossing) bool {
	const slack = 1e-6
	for i := 1; i < len(sorted); i++ {
		if sorted[i-1].upper > sorted[i].upper+slack || sorted[i-1].lower > sorted[i].lower+slack {
			return true
		}
	}
	return false
}

// cover adds all that lies to the right of an edge which rises by height between two columns.
func (s *sweep) cover(from, to, height float64) {
	width := float64(len(s.steps) - 1)
	s.first, s.last = min(s.first, int(max(from, 0))), max(s.last, int(min(to+2, width+1)))
	for x := max(math.Floor(from), -1); x <= to && x < width; x++ {
		start, end, rise := max(x, from), min(x+1, to), height
		if x < 0 {
			start = from
		}
		if to > from {
			rise *= (end - start) / (to - from)
		}
		if x < 0 {
			s.steps[0] += rise
			continue
		}
		beyond := rise * ((start+end)/2 - x)
		s.steps[int(x)] += rise - beyond
		s.steps[int(x)+1] += beyond
	}
}
