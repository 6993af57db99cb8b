package mesh

import (
	"math"

	"github.com/easel/easel/internal/pixel/vector"
)

// roundness is the length of the handles with which Graphite draws a quarter of a circle, in radii.
const roundness = 0.551784777779014

func polyline(open bool, corners ...vector.Point) vector.Subpath {
	s := vector.Subpath{Open: open}
	for _, corner := range corners {
		s.Extend(corner)
	}
	return s
}

// smooth is a knot whose handles lie in one line.
func smooth(at, handle vector.Point) vector.Knot {
	return vector.Knot{Before: at.Minus(handle), At: at, After: at.Plus(handle)}
}

// Line runs from the origin.
func Line(to vector.Point) *Mesh { return New(polyline(true, vector.Point{}, to)) }

// Ellipse starts at its top.
func Ellipse(radius vector.Point) *Mesh {
	across, down := vector.Point{X: math.Abs(radius.X) * roundness}, vector.Point{Y: math.Abs(radius.Y) * roundness}
	return New(vector.Subpath{Knots: []vector.Knot{
		smooth(vector.Point{Y: -radius.Y}, across), smooth(vector.Point{X: radius.X}, down),
		smooth(vector.Point{Y: radius.Y}, across.Times(-1)), smooth(vector.Point{X: -radius.X}, down.Times(-1)),
	}})
}

// Rectangle is centred on the origin. Its radii go clockwise from the top left.
func Rectangle(size vector.Point, radii [4]float64) *Mesh {
	sharp := Box{size.Times(-0.5), size.Times(0.5)}.Outline()
	if radii == [4]float64{} {
		return New(sharp)
	}
	var s vector.Subpath
	leaving := vector.Point{X: 1}
	for i, corner := range sharp.Knots {
		start, end := corner.At.Plus(leaving.Turned().Times(radii[i])), corner.At.Plus(leaving.Times(radii[i]))
		reach := math.Copysign(roundness, radii[i])
		s.Extend(start)
		s.Extend(start.Towards(corner.At, reach), end.Towards(corner.At, reach), end)
		leaving = leaving.Turned()
	}
	return New(s)
}

// Star has corners at equal angles, starting at the top, that take the radii in turn.
func Star(corners int, radii ...float64) *Mesh {
	var s vector.Subpath
	for i := range corners {
		s.Extend(vector.Heading(2*math.Pi*float64(i)/float64(corners) - math.Pi/2).Times(radii[i%len(radii)]))
	}
	return New(s)
}

// Arrow points from the origin to its tip.
func Arrow(tip vector.Point, shaftWidth, headWidth, headLength float64) *Mesh {
	along := tip.Unit()
	neck := along.Times(max(tip.Length()-headLength, 0))
	shaft, head := along.Turned().Times(shaftWidth/2), along.Turned().Times(headWidth/2)
	return New(polyline(false, vector.Point{}, shaft, neck.Plus(shaft), neck.Plus(head), tip, neck.Minus(head), neck.Minus(shaft), shaft.Times(-1)))
}

// Arc is part of a circle, with angles in radians. A slice is closed through the centre.
func Arc(radius, start, sweep float64, open, slice bool) *Mesh {
	const turn = 2 * math.Pi
	// In its second turn, the start of an arc catches up with the end.
	if sweep = math.Mod(sweep, 2*turn); math.Abs(sweep) >= turn {
		start += math.Mod(sweep, turn)
		sweep = math.Copysign(2*turn, sweep) - sweep
	}
	steps := max(math.Ceil(math.Abs(sweep)/(math.Pi/4)), 1)
	s := vector.Subpath{Open: open}
	for step := 0.0; step <= steps; step++ {
		at := vector.Heading(start + sweep*step/steps).Times(radius)
		s.Knots = append(s.Knots, smooth(at, at.Turned().Times(4.0/3*math.Tan(sweep/steps/4))))
	}
	first, last := &s.Knots[0], &s.Knots[len(s.Knots)-1]
	if first.Before, last.After = first.At, last.At; slice {
		s.Extend(vector.Point{})
	}
	return New(s)
}

// A Spiral winds anticlockwise, with angles in radians.
type Spiral struct {
	Logarithmic        bool
	Inner, Outer       float64
	Start, Sweep, Step float64
}

// at returns the radius at an angle, how fast that grows, and the length of the spiral up to there.
func (s Spiral) at(angle float64) (radius, growth, length float64) {
	if s.Logarithmic {
		inner := max(s.Inner, 1e-10)
		rate := math.Log(math.Abs(s.Outer)/inner) / s.Sweep
		radius = inner * math.Exp(rate*angle)
		return radius, radius * rate, radius * math.Hypot(1, rate) / rate
	}
	growth = (s.Outer - s.Inner) / s.Sweep
	radius = s.Inner + growth*angle
	speed := math.Hypot(radius, growth)
	return radius, growth, (radius*speed + growth*growth*math.Log(radius+speed)) / (2 * growth)
}

// Mesh draws the spiral.
func (s Spiral) Mesh() *Mesh {
	path := vector.Subpath{Open: true}
	var lastAt, lastTangent vector.Point
	var lastLength float64
	for step, steps := 0.0, math.Ceil(s.Sweep/s.Step-1e-12); step <= steps && steps > 0; step++ {
		angle := s.Start + min(step*s.Step, s.Sweep)
		radius, growth, length := s.at(angle)
		out := vector.Heading(-angle)
		at, tangent := out.Times(radius), out.Times(growth).Minus(out.Turned().Times(radius)).Unit()
		reach := (length - lastLength) / 3
		path.Extend(lastAt.Plus(lastTangent.Times(reach)), at.Minus(tangent.Times(reach)), at)
		lastAt, lastTangent, lastLength = at, tangent, length
	}
	return New(path)
}

// A Grid is rows and columns of points.
type Grid struct {
	Columns, Rows int
	Spacing       vector.Point
	// Isometric grids zigzag up and down at the two Slopes.
	Isometric bool
	Slopes    vector.Point
}

func (g Grid) at(column, row int) vector.Point {
	if !g.Isometric {
		return vector.Point{X: g.Spacing.X * float64(column), Y: g.Spacing.Y * float64(row)}
	}
	width := g.Spacing.Y / (g.Slopes.X + g.Slopes.Y)
	drop := float64(column/2)*g.Slopes.Y - float64((column+1)/2)*g.Slopes.X
	return vector.Point{X: width * float64(column), Y: g.Spacing.Y*float64(row) + width*drop}
}

// Net joins each point to its neighbours.
func (g Grid) Net() *Mesh {
	m := &Mesh{}
	for i := range g.Rows * g.Columns {
		column, row := i%g.Columns, i/g.Columns
		m.addPoint(g.at(column, row))
		slanted := g.Isometric && column%2 == 1 && row > 0
		for _, link := range [...]struct {
			exists bool
			back   int
		}{{column > 0, 1}, {row > 0, g.Columns}, {slanted && column+1 < g.Columns, g.Columns - 1}, {slanted, g.Columns + 1}} {
			if link.exists {
				m.addSegment(i-link.back, i)
			}
		}
	}
	return m
}

// Cells outlines each cell on its own.
func (g Grid) Cells() *Mesh {
	var cells []vector.Subpath
	for i := range max(g.Rows-1, 0) * max(g.Columns-1, 0) {
		x, y := i%(g.Columns-1), i/(g.Columns-1)
		cells = append(cells, polyline(false, g.at(x, y), g.at(x+1, y), g.at(x+1, y+1), g.at(x, y+1)))
	}
	return New(cells...)
}
