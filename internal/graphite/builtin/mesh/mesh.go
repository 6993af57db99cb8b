// Package mesh is Graphite's vector geometry: points, and segments that may join any two of them.
package mesh

import (
	"slices"
	"sync"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// A Mesh does not change once it is built, and is then safe for concurrent use.
type Mesh struct {
	Points   []Point
	segments []segment

	once      sync.Once
	routes    []route
	subpaths  []vector.Subpath
	branching bool
}

// A Point has an id, by which a drawn path's changes find it.
type Point struct {
	id uint64
	vector.Point
}

type segment struct {
	id       uint64
	from, to int
	// handles are none for a line, one for a quadratic curve and two for a cubic one.
	handles []vector.Point
}

func (s segment) reversed() segment {
	s.from, s.to, s.handles = s.to, s.from, slices.Clone(s.handles)
	slices.Reverse(s.handles)
	return s
}

// A route is a run of segments, each turned to start where the one before it ends.
type route []segment

func (r route) closed() bool { return r[0].from == r[len(r)-1].to }

// Size counts the points and segments.
func (m *Mesh) Size() int { return len(m.Points) + len(m.segments) }

// Ids count from 1, as those of Graphite's shapes do.
func (m *Mesh) addPoint(at vector.Point) {
	m.Points = append(m.Points, Point{uint64(len(m.Points) + 1), at})
}

func (m *Mesh) addSegment(from, to int, handles ...vector.Point) {
	m.segments = append(m.segments, segment{uint64(len(m.segments) + 1), from, to, handles})
}

// New returns the mesh of some outlines.
func New(subpaths ...vector.Subpath) *Mesh {
	m := &Mesh{}
	for _, subpath := range subpaths {
		first, i := len(m.Points), 0
		for _, knot := range subpath.Knots {
			m.addPoint(knot.At)
		}
		for from, to := range subpath.Curves() {
			var handles []vector.Point
			if !from.Straight(to) {
				handles = []vector.Point{from.After, to.Before}
			}
			m.addSegment(first+i, first+(i+1)%len(subpath.Knots), handles...)
			i++
		}
	}
	return m
}

// Subpaths returns the outlines that a pen would draw. The caller must not change them.
func (m *Mesh) Subpaths() []vector.Subpath {
	m.once.Do(m.trace)
	return m.subpaths
}

// Branching reports whether more than two segments meet at some point.
func (m *Mesh) Branching() bool {
	m.once.Do(m.trace)
	return m.branching
}

// trace joins the segments up in Graphite's order, which decides where dashes and samples start: from loose ends
// first, and at each point along the earliest segment that is left.
func (m *Mesh) trace() {
	waiting, left, used := make([][]int, len(m.Points)), make([]int, len(m.Points)), make([]bool, len(m.segments))
	for i, s := range m.segments {
		for _, end := range [...]int{s.from, s.to} {
			waiting[end] = append(waiting[end], i)
			left[end]++
			m.branching = m.branching || left[end] > 2
		}
	}
	follow := func(start int) {
		var r route
		for at := start; left[at] > 0 && (at != start || r == nil); at = r[len(r)-1].to {
			for used[waiting[at][0]] {
				waiting[at] = waiting[at][1:]
			}
			s := m.segments[waiting[at][0]]
			if used[waiting[at][0]] = true; s.from != at {
				s = s.reversed()
			}
			left[s.from]--
			left[s.to]--
			r = append(r, s)
		}
		m.routes, m.subpaths = append(m.routes, r), append(m.subpaths, m.subpath(r))
	}
	for i := range m.Points {
		if left[i] == 1 {
			follow(i)
		}
	}
	for i := range m.Points {
		for left[i] > 0 {
			follow(i)
		}
	}
}

func (m *Mesh) subpath(r route) vector.Subpath {
	s := vector.Subpath{Open: !r.closed(), Knots: make([]vector.Knot, 0, len(r)+1)}
	s.Extend(m.Points[r[0].from].Point)
	for _, segment := range r {
		s.Extend(append(slices.Clip(segment.handles), m.Points[segment.to].Point)...)
	}
	if !s.Open {
		s.Knots[0].Before, s.Knots = s.Knots[len(r)].Before, s.Knots[:len(r)]
	}
	return s
}

// clone returns a copy that may be changed.
func (m *Mesh) clone() *Mesh {
	c := &Mesh{Points: slices.Clone(m.Points), segments: slices.Clone(m.segments)}
	for i, s := range c.segments {
		c.segments[i].handles = slices.Clone(s.handles)
	}
	return c
}

// Mapped returns the mesh as a matrix maps it.
func (m *Mesh) Mapped(by pixel.Matrix) *Mesh {
	m = m.clone()
	for i, p := range m.Points {
		m.Points[i].Point = p.Mapped(by)
	}
	for _, s := range m.segments {
		for i, handle := range s.handles {
			s.handles[i] = handle.Mapped(by)
		}
	}
	return m
}

// Moved returns the mesh with each point moved by its own amount. Handles go with their points, and a segment's
// only handle goes with its start.
func (m *Mesh) Moved(by []vector.Point) *Mesh {
	m = m.clone()
	for i, p := range m.Points {
		m.Points[i].Point = p.Plus(by[i])
	}
	for _, s := range m.segments {
		for i, handle := range s.handles {
			s.handles[i] = handle.Plus(by[[...]int{s.from, s.to}[i]])
		}
	}
	return m
}

// Finite reports whether every point and handle lies somewhere.
func (m *Mesh) Finite() bool {
	// Zero times anything is zero, unless that is infinite or not a number.
	var sum vector.Point
	for _, p := range m.Points {
		sum = sum.Plus(p.Times(0))
	}
	for _, s := range m.segments {
		for _, handle := range s.handles {
			sum = sum.Plus(handle.Times(0))
		}
	}
	return sum == vector.Point{}
}

// Quadratic reports whether some segment has just one handle.
func (m *Mesh) Quadratic() bool {
	return slices.ContainsFunc(m.segments, func(s segment) bool { return len(s.handles) == 1 })
}
