package resample

import (
	"math"
	"sync"

	"github.com/easel/easel/internal/pixel/kernel"
)

// axis is a filter at work in one direction, where the coordinate c maps to c*scale + offset.
type axis struct {
	filter        Filter
	scale, offset float64
	afterTent     bool
}

// window returns the source pixels behind pixel i of the result, and where among them its centre falls.
func (a axis) window(i int) (from, to int, centre float64) {
	centre = (float64(i)+0.5-a.offset)/a.scale - 0.5
	radius := a.filter.Radius / min(a.scale, 1)
	return int(math.Floor(centre-radius)) + 1, int(math.Ceil(centre + radius)), centre
}

// reads returns the source pixels behind a span of the result.
func (a axis) reads(s span) span {
	from, _, _ := a.window(s.from)
	_, to, _ := a.window(s.to - 1)
	return span{from, to}
}

// windows returns the weights for each pixel of a span, counting source pixels from the first that it reads.
func (a axis) windows(s span) []kernel.Window {
	origin := a.reads(s).from
	windows := make([]kernel.Window, s.to-s.from)
	var exact []float64
	for i := range windows {
		from, to, centre := a.window(s.from + i)
		exact = exact[:0]
		total := 0.0
		for at := from; at < to; at++ {
			weight := a.weight(float64(at) - centre)
			exact, total = append(exact, weight), total+weight
		}
		weights := make([]float32, len(exact))
		for t, weight := range exact {
			weights[t] = float32(weight / total)
		}
		windows[i] = kernel.Window{Start: from - origin, Weights: weights}
	}
	return windows
}

// weight returns that of a source pixel at a signed distance from the centre of its window.
func (a axis) weight(distance float64) float64 {
	curve := func(distance float64) float64 {
		if distance = math.Abs(distance) * min(a.scale, 1); distance < a.filter.Radius {
			return a.filter.Weight(distance)
		}
		return 0
	}
	weight := curve(distance)
	if a.afterTent {
		// A tent has a variance of 1/6, which this much of the second difference takes away again.
		weight -= (curve(distance-1) - 2*weight + curve(distance+1)) / 12
	}
	return weight
}

// span is the coordinates from one up to, but not including, another.
type span struct{ from, to int }

// remember makes compute run once for each span, since a whole row or column of pieces shares its weights.
func remember[T any](compute func(span) T) func(span) T {
	var known sync.Map
	return func(s span) T {
		result, _ := known.LoadOrStore(s, sync.OnceValue(func() T { return compute(s) }))
		return result.(func() T)()
	}
}
