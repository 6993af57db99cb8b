package typeset

import (
	"math"
	"slices"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// outline is a shape in font units.
type outline struct {
	segments []font.Segment
	// growth is how far each edge is moved outwards.
	growth float64
}

type point struct{ x, y float64 }

func (p point) plus(q point) point { return point{p.x + q.x, p.y + q.y} }

func (p point) minus(q point) point { return point{p.x - q.x, p.y - q.y} }

func (p point) times(factor float64) point { return point{p.x * factor, p.y * factor} }

func (p point) length() float64 { return math.Hypot(p.x, p.y) }

func (p point) cross(q point) float64 { return p.x*q.y - p.y*q.x }

// polygons is a shape of closed contours with straight edges.
type polygons [][]point

// magnification is about the most that m stretches a length by.
func magnification(m pixel.Matrix) float64 { return max(math.Hypot(m.A, m.C), math.Hypot(m.B, m.D)) }

// flatten returns the outline as m maps it. All results wind the same way, so overlapping glyphs cannot cancel,
// though TrueType and PostScript fonts wind in opposite ways.
func (o outline) flatten(m pixel.Matrix) polygons {
	const tolerancePixels = 0.02
	tolerance := tolerancePixels / magnification(m)
	var shape polygons
	for _, segment := range o.segments {
		if segment.Op == ot.SegmentOpMoveTo || shape == nil {
			shape = append(shape, []point{{float64(segment.Args[0].X), float64(segment.Args[0].Y)}})
			continue
		}
		shape[len(shape)-1] = appendCurve(shape[len(shape)-1], segment.ArgsSlice(), tolerance)
	}
	for i, contour := range shape {
		if shape[i] = slices.Compact(contour); len(shape[i]) > 1 && shape[i][0] == shape[i][len(shape[i])-1] {
			shape[i] = shape[i][1:]
		}
	}
	// Lone points are anchors, not ink.
	shape = slices.DeleteFunc(shape, func(contour []point) bool { return len(contour) < 3 })
	backwards := shape.area() < 0
	for i, contour := range shape {
		if backwards {
			slices.Reverse(contour)
		}
		if o.growth > 0 {
			contour = grown(contour, o.growth)
		}
		for j, p := range contour {
			contour[j].x, contour[j].y = m.Apply(p.x, p.y)
		}
		shape[i] = contour
	}
	return shape
}

// appendCurve continues a contour along a Bézier curve of degree one to three, straying by at most tolerance.
func appendCurve(contour []point, args []font.SegmentPoint, tolerance float64) []point {
	start, controls := contour[len(contour)-1], make([]vector.Point, len(args))
	for i, arg := range args {
		controls[i] = vector.Point{X: float64(arg.X), Y: float64(arg.Y)}
	}
	for p := range vector.Curve(tolerance, vector.Point{X: start.x, Y: start.y}, controls...) {
		contour = append(contour, point{p.X, p.Y})
	}
	return contour
}

// area is positive when the ink lies to the left of the edges, with y upwards.
func (shape polygons) area() float64 {
	sum := 0.0
	for _, contour := range shape {
		for i, p := range contour {
			sum += p.cross(contour[(i+1)%len(contour)])
		}
	}
	return sum / 2
}

// grown moves the edges of a contour to their right, away from the ink.
func grown(contour []point, distance float64) []point {
	outward := func(from, to point) point {
		along := to.minus(from)
		return point{along.y, -along.x}.times(distance / along.length())
	}
	var result []point
	for i, p := range contour {
		before, after := outward(contour[(i+len(contour)-1)%len(contour)], p), outward(p, contour[(i+1)%len(contour)])
		cosine := (before.x*after.x + before.y*after.y) / (distance * distance)
		switch {
		case before.cross(after) < 0:
			// Going back through an inner corner keeps the winding positive where the moved edges cross.
			result = append(result, p.plus(before), p, p.plus(after))
		case cosine < -0.5:
			result = append(result, p.plus(before), p.plus(after))
		default:
			result = append(result, p.plus(before.plus(after).times(1/(1+cosine))))
		}
	}
	return result
}
