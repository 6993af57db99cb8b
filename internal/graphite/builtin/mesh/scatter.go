package mesh

import (
	"cmp"
	"image"
	"maps"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// A Scatter fills shapes with random points, no two of one outline nearer than Separation, until no more fit.
// It is the hierarchical dart throwing of White, Cline and Egbert (2007). The order of its squares and of its random
// numbers is Graphite's, so a seed gives the same points.
type Scatter struct {
	Separation float64
	Roll       func() float64
	// Spend is told of work before it is done, and stops the scatter by returning false.
	Spend func(work float64) bool
}

// Over returns the points in each outline of a mesh that are not in a hole.
func (s Scatter) Over(m *Mesh) *Mesh {
	var borders []border
	for _, subpath := range m.Subpaths() {
		borders = append(borders, newBorder(subpath))
	}
	scattered := &Mesh{}
	for i, subpath := range m.Subpaths() {
		box := bounds(pixel.Identity, subpath)
		b := &board{Scatter: s, origin: box.Low, own: borders[i], all: borders, cost: 1 + float64(m.Size())/32, darts: map[image.Point][]vector.Point{}}
		b.lay(box.Size())
		for more := true; more; {
			more = b.throw()
		}
		for _, cell := range slices.SortedFunc(maps.Keys(b.darts), func(p, q image.Point) int { return cmp.Or(p.Y-q.Y, p.X-q.X) }) {
			for _, dart := range b.darts[cell] {
				scattered.addPoint(dart.Plus(b.origin))
			}
		}
	}
	return scattered
}

// A board is one outline's box, from whose corner it measures.
type board struct {
	Scatter
	origin vector.Point
	own    border
	all    []border
	// cost is the work of trying one square.
	cost float64
	// darts are kept in cells as wide as the separation.
	darts map[image.Point][]vector.Point
	// open holds the squares that may have room. Those of the first size have this side, and each next size has half.
	open [9][]target
	side float64
}

type target struct {
	corner vector.Point
	// safe is set for a square that is known to lie within the shape.
	safe bool
}

func (b *board) sideAt(size int) float64 { return b.side / float64(int(1)<<size) }

func (b *board) inside(p vector.Point) bool {
	p = p.Plus(b.origin)
	total := 0
	for _, border := range b.all {
		total += border.winding(p)
	}
	return total != 0 && (len(b.all) == 1 || b.own.winding(p) != 0)
}

// survey returns a square as a target, and whether any of it may be in the shape.
func (b *board) survey(corner vector.Point, side float64) (t target, touches bool) {
	if b.own.cuts(corner.Plus(b.origin), side) {
		return target{corner: corner}, true
	}
	touches = b.inside(corner)
	return target{corner, touches && b.inside(corner.Plus(vector.Point{X: side, Y: side}))}, touches
}

// lay covers the shape with squares so small that a dart in one leaves no room in it.
func (b *board) lay(size vector.Point) {
	longest := max(size.X, size.Y)
	b.side = longest / math.Ceil(longest*math.Sqrt2/(b.Separation/2))
	columns, rows := math.Round(size.X/b.side), math.Round(size.Y/b.side)
	if !(columns*rows >= 1) || !b.Spend(columns*rows*b.cost) {
		return
	}
	for column := range int(columns) {
		for row := range int(rows) {
			if t, touches := b.survey(vector.Point{X: float64(column), Y: float64(row)}.Times(b.side), b.side); touches {
				b.open[0] = append(b.open[0], t)
			}
		}
	}
}

// pick takes an open square, with a chance that goes by its area.
func (b *board) pick() (t target, size int, found bool) {
	area := func(size, count int) float64 { return b.sideAt(size) * b.sideAt(size) * float64(count) }
	total, smallest := 0.0, -1
	for size, squares := range b.open {
		if len(squares) > 0 {
			total, smallest = total+area(size, len(squares)), size
		}
	}
	if smallest < 0 {
		return t, 0, false
	}
	share := b.Roll() * total
	for ; size < smallest && share >= area(size, len(b.open[size])); size++ {
		share -= area(size, len(b.open[size]))
	}
	squares := b.open[size]
	last := len(squares) - 1
	i := min(int(share/area(size, 1)), last)
	t, squares[i], b.open[size] = squares[i], squares[last], squares[:last]
	return t, size, true
}

func (b *board) cell(p vector.Point) image.Point {
	return image.Pt(int(p.X/b.Separation), int(p.Y/b.Separation))
}

// crowded reports whether one dart is too near to all of a square, which with no side is a point.
func (b *board) crowded(corner vector.Point, side float64) bool {
	home := b.cell(corner)
	for around := range 9 {
		for _, dart := range b.darts[home.Add(image.Pt(around%3-1, around/3-1))] {
			x, y := math.Abs(corner.X+side/2-dart.X)+side/2, math.Abs(corner.Y+side/2-dart.Y)+side/2
			if x*x+y*y <= b.Separation*b.Separation {
				return true
			}
		}
	}
	return false
}

// throw aims one dart, and reports whether to go on. A square in which it finds no room is tried again in quarters.
func (b *board) throw() bool {
	t, size, found := b.pick()
	if !found || !b.Spend(1) {
		return false
	}
	side := b.sideAt(size)
	if b.crowded(t.corner, side) {
		return true
	}
	if !t.safe && !b.Spend(4*b.cost) {
		return false
	}
	dart := t.corner.Plus(vector.Point{X: b.Roll(), Y: b.Roll()}.Times(side))
	if !b.crowded(dart, 0) {
		if t.safe || b.inside(dart) {
			b.darts[b.cell(dart)] = append(b.darts[b.cell(dart)], dart)
		}
		return true
	}
	for quarter := 0; quarter < 4 && size+1 < len(b.open); quarter++ {
		part := target{t.corner.Plus(vector.Point{X: float64(quarter % 2), Y: float64(quarter / 2)}.Times(side / 2)), t.safe}
		if b.crowded(part.corner, side/2) {
			continue
		}
		if !part.safe {
			part, _ = b.survey(part.corner, side/2)
		}
		b.open[size+1] = append(b.open[size+1], part)
	}
	return true
}
