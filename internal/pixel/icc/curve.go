package icc

import (
	"math"
	"slices"
)

// A curve is a function on the range 0 to 1.
type curve func(float64) float64

// tableSteps keeps a tabulated curve within a 16-bit step of the true one, and gives each 8-bit tone its own entry.
const tableSteps = 255 * 32

// parameterCounts has the number of parameters in each type of parametric curve.
var parameterCounts = []int{1, 3, 4, 5, 7}

// srgbParameters are those of sRGB's curve, in the order of a parametric curve of type 3.
var srgbParameters = []float64{2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045}

// readCurve reads a sampled or parametric curve and the padding after it. It returns nil for a damaged one.
func readCurve(r *reader) curve {
	var f curve
	before := len(r.Rest)
	switch r.kind() {
	case "curv":
		switch count := r.uint32(); count {
		case 0:
			f = sampled([]float32{0, 1})
		case 1:
			f = parametric([]float64{float64(r.Uint(2)) / 0x100})
		default:
			f = sampled(r.samples(count, 2))
		}
	case "para":
		if kind := r.uint32() >> 16; kind < len(parameterCounts) {
			parameters := make([]float64, parameterCounts[kind])
			for i := range parameters {
				parameters[i] = r.fixed()
			}
			f = parametric(parameters)
		}
	}
	if r.Err != nil {
		return nil
	}
	r.Bytes(min((len(r.Rest)-before)&3, len(r.Rest)))
	return f
}

// sampled joins at least two evenly spaced samples with straight lines.
func sampled(samples []float32) curve {
	return func(x float64) float64 {
		x *= float64(len(samples) - 1)
		i := min(int(x), len(samples)-2)
		return float64(samples[i]) + (x-float64(i))*float64(samples[i+1]-samples[i])
	}
}

// parametric returns the standard's curve with this many parameters, or nil if its exponent is not positive.
// Each is a case of (ax+b)^g + e from d upwards, and cx + f below.
func parametric(parameters []float64) curve {
	all := [7]float64{1: 1}
	copy(all[:], parameters)
	g, a, b, c, d, e, f := all[0], all[1], all[2], all[3], all[4], all[5], all[6]
	if len(parameters) == 4 {
		c, e = 0, c
	}
	if g <= 0 {
		return nil
	}
	return func(x float64) float64 {
		if x < d {
			return clamp(c*x + f)
		}
		return clamp(math.Pow(max(a*x+b, 0), g) + e)
	}
}

func (f curve) table() []float32 {
	table := make([]float32, tableSteps+1)
	for i := range table {
		table[i] = float32(f(float64(i) / tableSteps))
	}
	return table
}

// steep reports whether the curve leaves zero too abruptly for a table to follow, as a pure root does.
func (f curve) steep() bool {
	return math.Abs(f(0.5/tableSteps)-(f(0)+f(1.0/tableSteps))/2) > 1.0/0xffff
}

// inverse undoes the curve. Measured curves wobble, so a stretch that runs the wrong way counts as level.
func (f curve) inverse() curve {
	if f(0) > f(1) {
		mirrored := curve(func(x float64) float64 { return f(1 - x) }).inverse()
		return func(y float64) float64 { return 1 - mirrored(y) }
	}
	table := f.table()
	for i := range tableSteps {
		table[i+1] = max(table[i+1], table[i])
	}
	return func(y float64) float64 {
		i, _ := slices.BinarySearch(table, float32(y))
		if i == 0 {
			return 0
		}
		if i > tableSteps || y >= 1 {
			return 1
		}
		return (float64(i) - float64(table[i]-float32(y))/float64(table[i]-table[i-1])) / tableSteps
	}
}

func clamp(v float64) float64 { return min(max(v, 0), 1) }
