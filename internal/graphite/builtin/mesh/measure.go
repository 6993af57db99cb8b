package mesh

import (
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// A Box is an upright rectangle.
type Box struct{ Low, High vector.Point }

// NoBox holds nothing.
func NoBox() Box {
	far := vector.Point{X: math.Inf(1), Y: math.Inf(1)}
	return Box{far, far.Times(-1)}
}

// Empty reports whether the box holds no point at all.
func (b Box) Empty() bool { return !(b.Low.X <= b.High.X && b.Low.Y <= b.High.Y) }

// With returns the box grown to hold a point.
func (b Box) With(p vector.Point) Box { return b.Union(Box{p, p}) }

// Union holds both boxes.
func (b Box) Union(c Box) Box {
	return Box{vector.Point{X: min(b.Low.X, c.Low.X), Y: min(b.Low.Y, c.Low.Y)}, vector.Point{X: max(b.High.X, c.High.X), Y: max(b.High.Y, c.High.Y)}}
}

// Intersect is what both boxes hold.
func (b Box) Intersect(c Box) Box {
	return Box{vector.Point{X: max(b.Low.X, c.Low.X), Y: max(b.Low.Y, c.Low.Y)}, vector.Point{X: min(b.High.X, c.High.X), Y: min(b.High.Y, c.High.Y)}}
}

// Size is the width and height.
func (b Box) Size() vector.Point { return b.High.Minus(b.Low) }

// Outline runs clockwise from the top left corner.
func (b Box) Outline() vector.Subpath {
	return polyline(false, b.Low, vector.Point{X: b.High.X, Y: b.Low.Y}, b.High, vector.Point{X: b.Low.X, Y: b.High.Y})
}

// Mapped holds the box as a matrix maps it.
func (b Box) Mapped(by pixel.Matrix) Box { return bounds(by, b.Outline()) }

// Bounds holds the segments as a matrix maps them.
func (m *Mesh) Bounds(by pixel.Matrix) Box { return bounds(by, m.Subpaths()...) }

func bounds(by pixel.Matrix, subpaths ...vector.Subpath) Box {
	box := NoBox()
	for _, subpath := range subpaths {
		for from, to := range subpath.Curves() {
			c := curveBetween(from, to, by)
			box = box.With(c[0]).With(c[3])
			if !from.Straight(to) {
				for _, t := range append(turns(c[0].X, c[1].X, c[2].X, c[3].X), turns(c[0].Y, c[1].Y, c[2].Y, c[3].Y)...) {
					box = box.With(c.at(t))
				}
			}
		}
	}
	return box
}

// turns returns where one coordinate of a cubic curve stops rising or falling.
func turns(p0, p1, p2, p3 float64) []float64 {
	a, b, c := p3-p0+3*(p1-p2), 2*(p0-2*p1+p2), p1-p0
	// This form of the roots stays exact as a nears zero.
	q := -(b + math.Copysign(math.Sqrt(b*b-4*a*c), b)) / 2
	return slices.DeleteFunc([]float64{q / a, c / q}, func(t float64) bool { return !(t > 0 && t < 1) })
}

// A curve is the control points of a cubic Bézier curve.
type curve [4]vector.Point

func curveBetween(from, to vector.Knot, by pixel.Matrix) curve {
	return curve{from.At.Mapped(by), from.After.Mapped(by), to.Before.Mapped(by), to.At.Mapped(by)}
}

func (c curve) at(t float64) vector.Point {
	middle := c[1].Towards(c[2], t)
	return c[0].Towards(c[1], t).Towards(middle, t).Towards(middle.Towards(c[2].Towards(c[3], t), t), t)
}

// Tangents returns the direction of the outline at each point, or zero where it has none or branches.
func (m *Mesh) Tangents() []vector.Point {
	sums, firsts, counts := make([]vector.Point, len(m.Points)), make([]vector.Point, len(m.Points)), make([]int, len(m.Points))
	for _, s := range m.segments {
		for _, end := range [...]struct {
			point   int
			heading vector.Point
		}{{s.from, m.heading(s)}, {s.to, m.heading(s.reversed()).Times(-1)}} {
			if counts[end.point]++; counts[end.point] == 1 {
				firsts[end.point] = end.heading
			}
			sums[end.point] = sums[end.point].Plus(end.heading)
		}
	}
	for i, sum := range sums {
		switch {
		case counts[i] > 2:
			sums[i] = vector.Point{}
		case sum.Length() < 1e-12:
			sums[i] = firsts[i]
		default:
			sums[i] = sum.Unit()
		}
	}
	return sums
}

// heading is the direction in which a segment sets out.
func (m *Mesh) heading(s segment) vector.Point {
	start := m.Points[s.from].Point
	for _, handle := range s.handles {
		if handle != start {
			return handle.Minus(start).Unit()
		}
	}
	return m.Points[s.to].Minus(start).Unit()
}

// Centroid is the middle of the outlines' areas, holes included, or else of their lengths. With no outline that
// has any, it is the middle of the points. For areas, the work grows with the square of an outline's size.
func (m *Mesh) Centroid(ofArea bool) vector.Point {
	var sum vector.Point
	total := 0.0
	for _, subpath := range m.Subpaths() {
		subpath.Open = false
		weigh := lengthMoment
		if ofArea {
			weigh = areaMoment
		}
		moment, weight := weigh(roughly(subpath))
		sum, total = sum.Plus(moment.Times(math.Copysign(1, weight))), total+math.Abs(weight)
	}
	if total < 1e-9 {
		sum, total = vector.Point{}, float64(max(len(m.Points), 1))
		for _, p := range m.Points {
			sum = sum.Plus(p.Point)
		}
	}
	return sum.Times(1 / total)
}

func lengthMoment(polygon []vector.Point) (moment vector.Point, length float64) {
	for i, from := range polygon {
		to := polygon[(i+1)%len(polygon)]
		part := to.Minus(from).Length()
		moment, length = moment.Plus(from.Towards(to, 0.5).Times(part)), length+part
	}
	return moment, length
}

// areaMoment changes sign wherever the polygon crosses itself, so that both loops of a figure of eight count.
func areaMoment(polygon []vector.Point) (moment vector.Point, area float64) {
	sign := 1.0
	for i, from := range polygon {
		way, cuts := polygon[(i+1)%len(polygon)].Minus(from), []float64{0, 1}
		for j, start := range polygon {
			other, apart := polygon[(j+1)%len(polygon)].Minus(start), start.Minus(from)
			const near = 1e-9
			if t, u := apart.Cross(other)/way.Cross(other), apart.Cross(way)/way.Cross(other); min(t, u) > near && max(t, u) < 1-near && math.Abs(way.Cross(other)) > near {
				cuts = append(cuts, t)
			}
		}
		slices.Sort(cuts)
		for k, cut := range cuts[1:] {
			if k > 0 {
				sign = -sign
			}
			a, b := from.Plus(way.Times(cuts[k])), from.Plus(way.Times(cut))
			part := sign * a.Cross(b) / 2
			moment, area = moment.Plus(a.Plus(b).Times(part/3)), area+part
		}
	}
	return moment, area
}
