package vector

import (
	"cmp"
	"image"
	"iter"
	"math"
	"slices"
)

// Coverage is a path made ready to be painted among many others, where skipping what it leaves alone and a
// bounded cost count for more than the last bit of exactness.
type Coverage struct {
	path  Path
	edges []edge
	// Bounds holds all the outlines.
	Bounds image.Rectangle
}

// Coverage prepares the path.
func (p Path) Coverage() *Coverage {
	edges := p.edges()
	// Only the rules are needed from here on.
	figures := make([]Figure, len(p.Figures))
	for i, figure := range p.Figures {
		figures[i] = Figure{Operation: figure.Operation, Rule: figure.Rule}
	}
	p.Figures = figures
	return &Coverage{p, edges, boundsOf(edges)}
}

// Cost counts the edges, and the times that one of them meets a row of rect.
func (c *Coverage) Cost(rect image.Rectangle) (edges, meetings int) {
	for _, e := range c.edges {
		meetings += int(max(0, min(e.bottom.Y, float64(rect.Max.Y))-max(e.top.Y, float64(rect.Min.Y))+1))
	}
	return len(c.edges), meetings
}

// Spans yields, for each row of rect that the path reaches, the first pixel that may be covered and the covered
// shares from there on. The caller may change the shares, which last until the next row.
func (c *Coverage) Spans(rect image.Rectangle) iter.Seq2[image.Point, []float32] {
	return func(yield func(image.Point, []float32) bool) {
		s, row := newSweep(c.path, c.edges, rect), make([]float32, rect.Dx())
		for y := rect.Min.Y; y < rect.Max.Y; y++ {
			s.advance(y)
			s.estimate()
			if from, to := s.reach(); from < to {
				s.sum(row[from:to], from)
				if !yield(image.Pt(rect.Min.X+from, y), row[from:to]) {
					return
				}
			}
		}
	}
}

// estimate is measure, except that a crowded row is sampled along a fixed number of lines.
func (s *sweep) estimate() {
	const lines, crowd = 16, 256
	if len(s.cuts) <= lines && len(s.active) <= crowd {
		s.measure()
		return
	}
	for line := range lines {
		height := s.cuts[0] + (float64(line)+0.5)/lines
		s.cross(height, height)
		s.add(1.0 / lines)
	}
}

// reach returns the columns of the row outside which nothing is covered.
func (s *sweep) reach() (from, to int) {
	const nothing = 1e-7
	width, covered := len(s.steps)-1, 0.0
	for _, step := range s.steps[min(s.first, s.last):s.last] {
		covered += step
	}
	if math.Abs(covered) > nothing {
		return s.first, width
	}
	return s.first, min(s.last, width)
}

// Rectangular reports whether the path is one upright rectangle of whole pixels, and so covers just its Bounds.
func (c *Coverage) Rectangular() bool {
	if len(c.edges) != 4 || len(c.path.Figures) != 1 || c.path.Unbounded() {
		return false
	}
	left, top, right, bottom := float64(c.Bounds.Min.X), float64(c.Bounds.Min.Y), float64(c.Bounds.Max.X), float64(c.Bounds.Max.Y)
	side := func(x float64) bool {
		return slices.ContainsFunc(c.edges, func(e edge) bool { return e.top == Point{x, top} && e.bottom == Point{x, bottom} })
	}
	return side(left) && side(right) && !slices.ContainsFunc(c.edges, func(e edge) bool { return e.top.X != e.bottom.X && e.top.Y != e.bottom.Y })
}

// Corners counts the corners of the outlines when they are made straight, but stops soon after most. It takes
// little memory, so it can refuse a path that would take too much.
func (p Path) Corners(most int) (count int) {
	for _, figure := range p.Figures {
		for _, subpath := range figure.Subpaths {
			for from, to := range subpath.Curves() {
				if from.Straight(to) {
					count++
				} else {
					count += int(curveSteps(cmp.Or(p.Tolerance, tolerancePixels), from.At, from.After, to.Before, to.At))
				}
				if count > most {
					return count
				}
			}
		}
	}
	return count
}
