package vector

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// edge is a straight piece of an outline, from its upper end to its lower.
type edge struct {
	top, bottom Point
	figure      int
	// winding is 1 if the outline runs downwards here, and -1 if upwards.
	winding int
}

// edges returns the edges of all outlines, the highest first.
func (p Path) edges() []edge {
	var edges []edge
	for f, figure := range p.Figures {
		for _, subpath := range figure.Subpaths {
			corners := subpath.corners(p.Tolerance)
			for i, corner := range corners {
				from, to := corner.snapped(), corners[(i+1)%len(corners)].snapped()
				if from.Y > to.Y {
					edges = append(edges, edge{to, from, f, -1})
				} else if from != to {
					edges = append(edges, edge{from, to, f, 1})
				}
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.top.Y, b.top.Y) })
	return edges
}

// snapped puts a point within reach and on a fine grid. That bounds the number of heights at which edges end
// within a row, and makes a whole coordinate of one that a file stored as a fraction of the canvas.
func (p Point) snapped() Point {
	const grid, far = 256, 1 << 30
	snap := func(v float64) float64 {
		if math.IsNaN(v) {
			return 0
		}
		return math.Round(min(max(v, -far), far)*grid) / grid
	}
	return Point{snap(p.X), snap(p.Y)}
}

// at returns where an edge that is not level reaches a height.
func (e *edge) at(y float64) float64 {
	return e.top.X + (e.bottom.X-e.top.X)*(y-e.top.Y)/(e.bottom.Y-e.top.Y)
}

// span returns the columns that the edge passes between two heights, and whether it gets there at all.
func (e *edge) span(top, bottom float64) (left, right float64, reaches bool) {
	if e.top.Y >= bottom || e.bottom.Y <= top {
		return 0, 0, false
	}
	left, right = e.top.X, e.bottom.X
	if e.top.Y < e.bottom.Y {
		left, right = e.at(max(top, e.top.Y)), e.at(min(bottom, e.bottom.Y))
	}
	return min(left, right), max(left, right), true
}

func (e *edge) crosses(rect image.Rectangle) bool {
	left, right, reaches := e.span(float64(rect.Min.Y), float64(rect.Max.Y))
	return reaches && left < float64(rect.Max.X) && right > float64(rect.Min.X)
}

func extentOf(edges []edge) (left, top, right, bottom float64) {
	if len(edges) > 0 {
		left, top, right, bottom = edges[0].top.X, edges[0].top.Y, edges[0].top.X, edges[0].top.Y
	}
	for _, e := range edges {
		left, right, bottom = min(left, e.top.X, e.bottom.X), max(right, e.top.X, e.bottom.X), max(bottom, e.bottom.Y)
	}
	return left, top, right, bottom
}

func boundsOf(edges []edge) image.Rectangle { return pixel.Touched(extentOf(edges)) }
