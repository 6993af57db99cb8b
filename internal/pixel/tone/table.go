package tone

import (
	"slices"

	"github.com/easel/easel/internal/pixel/kernel"
)

// A curve maps a tone to a tone, both from 0 to 1.
type curve func(float64) float64

// tableSteps is a multiple of 255, so that every 8-bit tone, and with it every point of a curve that is given
// in whole numbers, has an entry of its own.
const tableSteps = 255 * 16

func (f curve) table() []float32 {
	table := make([]float32, tableSteps+1)
	for i := range table {
		table[i] = float32(clamp(f(float64(i) / tableSteps)))
	}
	return table
}

func grayRamp() []float32 { return curve(func(v float64) float64 { return v }).table() }

func (f curve) compile() planeFunc {
	table := f.table()
	return func(plane []float32) { kernel.Lookup(plane, table) }
}

// inverse undoes a table that rises from black to white.
func inverse(table []float32) curve {
	return func(v float64) float64 {
		i, _ := slices.BinarySearch(table[1:tableSteps], float32(v))
		if table[i+1] <= table[i] {
			return float64(i) / tableSteps
		}
		return (float64(i) + (v-float64(table[i]))/float64(table[i+1]-table[i])) / tableSteps
	}
}

func clamp(v float64) float64 { return min(max(v, 0), 1) }

type knot struct{ x, y, slope float64 }

// hermite is the cubic that passes through two knots at their slopes.
func hermite(x float64, from, to knot) float64 {
	width := to.x - from.x
	t := (x - from.x) / width
	s := 1 - t
	return s*s*(from.y*(1+2*t)+from.slope*width*t) + t*t*(to.y*(1+2*s)-to.slope*width*s)
}
