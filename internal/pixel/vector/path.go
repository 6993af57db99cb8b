// Package vector turns outlines of lines and Bézier curves into masks.
package vector

import (
	"cmp"
	"image"
	"iter"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// Knot is a point on an outline, with the control points of the curves that arrive there and leave.
type Knot struct {
	Before Point `json:"before"`
	At     Point `json:"at"`
	After  Point `json:"after"`
}

// Subpath is one outline. An open one is filled as if a straight line joined its ends.
type Subpath struct {
	Knots []Knot `json:"knots"`
	Open  bool   `json:"open,omitempty"`
}

// Extend continues the outline to the last of the points, along a Bézier curve if one or two control points come
// before it. The first call starts the outline.
func (s *Subpath) Extend(points ...Point) {
	end := points[len(points)-1]
	knot := Knot{end, end, end}
	if len(s.Knots) > 0 {
		switch last := &s.Knots[len(s.Knots)-1]; len(points) {
		case 2:
			last.After, knot.Before = last.At.Towards(points[0], 2.0/3), end.Towards(points[0], 2.0/3)
		case 3:
			last.After, knot.Before = points[0], points[1]
		}
	}
	s.Knots = append(s.Knots, knot)
}

// Curves yields the knots at the start and the end of each of the outline's curves.
func (s Subpath) Curves() iter.Seq2[Knot, Knot] {
	return func(yield func(Knot, Knot) bool) {
		for i, knot := range s.Knots {
			if s.Open && i == len(s.Knots)-1 || !yield(knot, s.Knots[(i+1)%len(s.Knots)]) {
				return
			}
		}
	}
}

// Straight reports whether no control point bends the way from k to the next knot.
func (k Knot) Straight(next Knot) bool { return k.After == k.At && next.Before == next.At }

// Rule says what is inside where outlines cross or nest. The zero value acts as EvenOdd.
type Rule string

// The rules.
const (
	EvenOdd Rule = "even_odd"
	NonZero Rule = "non_zero"
)

// Operation says how a figure changes what the figures before it cover. The zero value acts as Combine.
type Operation string

// The operations.
const (
	Combine   Operation = "combine"
	Subtract  Operation = "subtract"
	Intersect Operation = "intersect"
	Exclude   Operation = "exclude"
)

// Figure is outlines that are filled together, such as the two of a letter O.
type Figure struct {
	Operation Operation `json:"operation,omitempty"`
	Rule      Rule      `json:"rule,omitempty"`
	Subpaths  []Subpath `json:"subpaths"`
}

// Path is an area built from figures in order. As in Photoshop, a first figure that subtracts or intersects does
// so with the whole plane.
type Path struct {
	Figures []Figure `json:"figures,omitempty"`
	// Filled makes a path without figures cover everything. With figures it has no effect.
	Filled   bool `json:"filled,omitempty"`
	Inverted bool `json:"inverted,omitempty"`
	// Tolerance is how far, in pixels, the lines that stand for a curve may stray from it. Zero means as in Photoshop.
	Tolerance float64 `json:"-"`
}

// Polygon returns the path with straight edges through the corners.
func Polygon(corners []Point, rule Rule) Path {
	knots := make([]Knot, len(corners))
	for i, corner := range corners {
		knots[i] = Knot{corner, corner, corner}
	}
	return Path{Figures: []Figure{{Rule: rule, Subpaths: []Subpath{{Knots: knots}}}}}
}

// Mapped returns a copy of the path as m maps it.
func (p Path) Mapped(m pixel.Matrix) Path {
	p.Figures = slices.Clone(p.Figures)
	for f := range p.Figures {
		subpaths := slices.Clone(p.Figures[f].Subpaths)
		for s := range subpaths {
			knots := slices.Clone(subpaths[s].Knots)
			for k, knot := range knots {
				knots[k] = Knot{knot.Before.Mapped(m), knot.At.Mapped(m), knot.After.Mapped(m)}
			}
			subpaths[s].Knots = knots
		}
		p.Figures[f].Subpaths = subpaths
	}
	return p
}

// Bounds holds all the outlines. Beyond it the path covers everything if it is Unbounded, and otherwise nothing.
func (p Path) Bounds() image.Rectangle { return boundsOf(p.edges()) }

// Extent is Bounds before it is rounded to whole pixels.
func (p Path) Extent() (left, top, right, bottom float64) { return extentOf(p.edges()) }

// Unbounded reports whether the path covers what lies far outside its outlines.
func (p Path) Unbounded() bool { return p.covers(make([]int, len(p.Figures))) }

// covers reports whether a point is inside, given how often each figure winds around it.
func (p Path) covers(windings []int) bool {
	inside := p.Filled
	if len(p.Figures) > 0 {
		inside = p.Figures[0].Operation == Subtract || p.Figures[0].Operation == Intersect
	}
	for i, winding := range windings {
		figure := &p.Figures[i]
		within := winding&1 != 0 || winding != 0 && figure.Rule == NonZero
		switch figure.Operation {
		case Subtract:
			inside = inside && !within
		case Intersect:
			inside = inside && within
		case Exclude:
			inside = inside != within
		default:
			inside = inside || within
		}
	}
	return inside != p.Inverted
}

// Photoshop cuts the corners of a curve by about this much, so a finer line would be less like its own.
const tolerancePixels = 0.025

// corners returns the outline as straight lines.
func (s Subpath) corners(tolerance float64) []Point {
	var corners []Point
	for i, knot := range s.Knots {
		corners = append(corners, knot.At)
		next := s.Knots[(i+1)%len(s.Knots)]
		if !knot.Straight(next) && (!s.Open || i < len(s.Knots)-1) {
			corners = slices.AppendSeq(corners, Curve(cmp.Or(tolerance, tolerancePixels), knot.At, knot.After, next.Before, next.At))
		}
	}
	return corners
}

// Curve yields the corners after start of a line that strays by at most tolerance from a Bézier curve. The curve
// has one to three more control points.
func Curve(tolerance float64, start Point, rest ...Point) iter.Seq[Point] {
	controls, degree := [4]Point{start}, len(rest)
	copy(controls[1:], rest)
	steps := curveSteps(tolerance, controls[:degree+1]...)
	return func(yield func(Point) bool) {
		for step := 1.0; step < steps; step++ {
			between := controls
			for n := degree; n > 0; n-- {
				for i := range n {
					between[i] = between[i].Towards(between[i+1], step/steps)
				}
			}
			if !yield(between[0]) {
				return
			}
		}
		yield(controls[degree])
	}
}

func curveSteps(tolerance float64, controls ...Point) float64 {
	const mostSteps = 512
	bend, degree := 0.0, len(controls)-1
	for i := 2; i <= degree; i++ {
		middle := controls[i].Towards(controls[i-2], 0.5)
		bend = max(bend, 2*math.Hypot(middle.X-controls[i-1].X, middle.Y-controls[i-1].Y))
	}
	if math.IsNaN(bend) {
		return 1
	}
	return math.Ceil(min(math.Sqrt(float64(degree*(degree-1))*bend/(8*tolerance)), mostSteps))
}
