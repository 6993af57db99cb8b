package tone

import (
	"cmp"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/check"
)

// Point is an input and the output that a curve gives it, each from 0 to 255.
type Point [2]float64

// Photoshop's limits on the points of a curve.
const (
	fewestPoints = 2
	mostPoints   = 19
)

func validateCurves(a Adjustment) error { return validateChannels(a.Curves, validatePoints) }

func validatePoints(points []Point) error {
	if len(points) < fewestPoints || len(points) > mostPoints {
		return fault.New(fault.InvalidArgument, "a curve takes %d to %d points, not %d", fewestPoints, mostPoints, len(points)).
			WithHint("Give [input, output] pairs, such as [[0, 0], [128, 150], [255, 255]].")
	}
	for _, point := range points {
		if err := cmp.Or(check.Within("a point's input", point[0], 0, 255), check.Within("a point's output", point[1], 0, 255)); err != nil {
			return err
		}
	}
	sorted := byInput(points)
	for i, point := range sorted[1:] {
		// Any closer, and the spline's slopes could overflow.
		const closest = 1e-6
		if point[0]-sorted[i][0] < closest {
			return fault.New(fault.InvalidArgument, "two points have the input %g", point[0]).
				WithHint("Give each input one output.")
		}
	}
	return nil
}

func compileCurves(a Adjustment, encoding Encoding) (Func, error) {
	return byChannel(encoding, a.Curves, func(points []Point, _ Encoding) planeFunc {
		if straight(points) {
			return nil
		}
		return spline(points).compile()
	}), nil
}

func byInput(points []Point) []Point {
	return slices.SortedFunc(slices.Values(points), func(a, b Point) int { return cmp.Compare(a[0], b[0]) })
}

// straight reports whether the points, if there are any, lie on the diagonal from black to white.
func straight(points []Point) bool {
	return len(points) == 0 || slices.Contains(points, Point{0, 0}) && slices.Contains(points, Point{255, 255}) &&
		!slices.ContainsFunc(points, func(p Point) bool { return p[0] != p[1] })
}

// spline is the natural cubic spline through the points, level before the first and after the last.
func spline(points []Point) curve {
	points = byInput(points)
	last := len(points) - 1
	bends := secondDerivatives(points)
	return func(v float64) float64 {
		x, i := min(max(v*255, points[0][0]), points[last][0]), 1
		for points[i][0] < x {
			i++
		}
		width := points[i][0] - points[i-1][0]
		t := (x - points[i-1][0]) / width
		s := 1 - t
		sag := ((s*s*s-s)*bends[i-1] + (t*t*t-t)*bends[i]) * width * width / 6
		return (s*points[i-1][1] + t*points[i][1] + sag) / 255
	}
}

// secondDerivatives solves the tridiagonal system that makes the slopes meet at each inner point.
func secondDerivatives(points []Point) []float64 {
	bends, upper := make([]float64, len(points)), make([]float64, len(points))
	for i := 1; i < len(points)-1; i++ {
		before, after := points[i][0]-points[i-1][0], points[i+1][0]-points[i][0]
		turn := (points[i+1][1]-points[i][1])/after - (points[i][1]-points[i-1][1])/before
		pivot := 2*(before+after) - before*upper[i-1]
		upper[i], bends[i] = after/pivot, (6*turn-before*bends[i-1])/pivot
	}
	for i := len(points) - 2; i > 0; i-- {
		bends[i] -= upper[i] * bends[i+1]
	}
	return bends
}
