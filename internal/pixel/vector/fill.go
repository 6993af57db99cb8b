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
	// active are the edges that reach the row.
	active    []*edge
	crossings []crossing
	windings  []int
	// steps holds how much more each pixel is covered than the one to its left.
	steps []float64
}

// crossing is an edge within a band, in columns counted from the left of the block.
type crossing struct {
	*edge
	upper, lower float64
}

func fill(dst *pixel.Block, path Path, edges []edge) {
	s := sweep{path: path, left: float64(dst.Rect.Min.X), windings: make([]int, len(path.Figures)), steps: make([]float64, dst.Rect.Dx()+1)}
	var cuts []float64
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		top, bottom := float64(y), float64(y+1)
		for ; len(edges) > 0 && edges[0].top.Y < bottom; edges = edges[1:] {
			if e := &edges[0]; e.bottom.Y > max(top, e.top.Y) && min(e.top.X, e.bottom.X) < float64(dst.Rect.Max.X) {
				s.active = append(s.active, e)
			}
		}
		cuts = append(cuts[:0], top, bottom)
		for _, e := range s.active {
			if e.top.Y > top || e.bottom.Y < bottom {
				cuts = append(cuts, max(e.top.Y, top), min(e.bottom.Y, bottom))
			}
		}
		slices.Sort(cuts)
		cuts = slices.Compact(cuts)
		clear(s.steps)
		for i, cut := range cuts[1:] {
			s.band(cuts[i], cut)
		}
		row, covered := dst.Row(0, y), 0.0
		for x := range row {
			covered += s.steps[x]
			row[x] = min(max(float32(covered), 0), 1)
		}
		s.active = slices.DeleteFunc(s.active, func(e *edge) bool { return e.bottom.Y <= bottom })
	}
}

func (s *sweep) band(top, bottom float64) {
	// In a band this thin, edges that cross misplace too little area to matter.
	const thinnest = 1.0 / 32
	width := float64(len(s.steps) - 1)
	clear(s.windings)
	s.crossings = s.crossings[:0]
	for _, e := range s.active {
		if e.top.Y > top || e.bottom.Y < bottom {
			continue
		}
		if c := (crossing{e, e.at(top) - s.left, e.at(bottom) - s.left}); max(c.upper, c.lower) <= 0 {
			s.windings[e.figure] += e.winding
		} else if min(c.upper, c.lower) < width {
			s.crossings = append(s.crossings, c)
		}
	}
	slices.SortFunc(s.crossings, func(a, b crossing) int { return cmp.Compare(a.upper+a.lower, b.upper+b.lower) })
	if bottom-top > thinnest && tangled(s.crossings) {
		s.band(top, (top+bottom)/2)
		s.band((top+bottom)/2, bottom)
		return
	}
	inside, height := s.path.covers(s.windings), bottom-top
	if inside {
		s.steps[0] += height
		height = -height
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
