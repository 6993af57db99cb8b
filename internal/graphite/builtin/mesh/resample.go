package mesh

import (
	"math"
	"sort"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// Sampling places points at equal distances along outlines.
type Sampling struct {
	// Quantity is the number of points on each outline. With zero, Separation decides.
	Quantity   int
	Separation float64
	// Adaptive stretches the separation so that the points reach the end.
	Adaptive bool
	// Start and Stop are the lengths left out at the two ends.
	Start, Stop float64
}

// mostGaps is Graphite's own limit for one outline.
const mostGaps = 9999

// Along joins the points on one outline with lines. Distances are measured after a matrix has mapped it.
func (s Sampling) Along(subpath vector.Subpath, by pixel.Matrix) vector.Subpath {
	marks := survey(subpath, by)
	length := marks[len(marks)-1].distance - s.Start - s.Stop
	gaps := float64(s.Quantity - 1)
	if separation := min(s.Separation, length); s.Quantity == 0 && s.Adaptive {
		gaps = math.Round(length / separation)
	} else if s.Quantity == 0 {
		if gaps = math.Floor(length/separation + 1e-12); gaps < mostGaps {
			length = gaps * separation
		}
	}
	result := vector.Subpath{Open: subpath.Open}
	if gaps = min(gaps, mostGaps); !(length > 0 && gaps >= 1) {
		return result
	}
	for i := 0.0; i < gaps || i == gaps && subpath.Open; i++ {
		distance := s.Start + length*i/gaps
		next := 1 + sort.Search(len(marks)-2, func(i int) bool { return marks[i+1].distance >= distance })
		from, to := marks[next-1], marks[next]
		result.Extend(from.at.Towards(to.at, (distance-from.distance)/max(to.distance-from.distance, 1e-300)))
	}
	return result
}

// A mark is a point on an outline, and how far along it is.
type mark struct {
	at       vector.Point
	distance float64
}

// SurveySteps is the number of lines that stand for a curve when it is measured.
const SurveySteps = 256

func survey(subpath vector.Subpath, by pixel.Matrix) []mark {
	marks := []mark{{at: subpath.Knots[0].At}}
	for from, to := range subpath.Curves() {
		c, steps := curveBetween(from, to, pixel.Identity), SurveySteps
		if from.Straight(to) {
			steps = 1
		}
		for step := range steps {
			last, at := marks[len(marks)-1], c.at(float64(step+1)/float64(steps))
			marks = append(marks, mark{at, last.distance + at.Mapped(by).Minus(last.at.Mapped(by)).Length()})
		}
	}
	return marks
}

// Splined replaces each outline by the smoothest curve through its points.
func (m *Mesh) Splined() *Mesh {
	m.once.Do(m.trace)
	result := &Mesh{Points: m.Points}
	for _, r := range m.routes {
		indexes := []int{r[0].from}
		for _, s := range r {
			indexes = append(indexes, s.to)
		}
		if r.closed() {
			indexes = indexes[:len(r)]
		}
		count, closed := len(indexes), r.closed() && len(r) > 2
		points := make([]vector.Point, count)
		for i, index := range indexes {
			points[i] = m.Points[index].Point
		}
		handles := splineHandles(points, closed)
		for i := 0; i < count-1 || closed && i < count; i++ {
			next := (i + 1) % count
			result.addSegment(indexes[i], indexes[next], points[i].Plus(handles[i]), points[next].Minus(handles[next]))
		}
	}
	return result
}

// splineHandles solves h[i-1] + 4h[i] + h[i+1] = p[i+1] - p[i-1], which makes curvature continuous, with none at
// loose ends. Each pass at least halves the error, and works alike for open and closed outlines.
func splineHandles(points []vector.Point, closed bool) []vector.Point {
	const passes = 32
	count := len(points)
	handles := make([]vector.Point, count)
	for range passes {
		for i := range points {
			before, after := (i+count-1)%count, (i+1)%count
			switch {
			case !closed && i == 0:
				handles[i] = points[after].Minus(points[i]).Minus(handles[after]).Times(0.5)
			case !closed && after == 0:
				handles[i] = points[i].Minus(points[before]).Minus(handles[before]).Times(0.5)
			default:
				handles[i] = points[after].Minus(points[before]).Minus(handles[before]).Minus(handles[after]).Times(0.25)
			}
		}
	}
	return handles
}
