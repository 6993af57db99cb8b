package tone

import (
	"math"

	"github.com/easel/easel/internal/pixel/kernel"
)

// compile stretches the input range first, so that the whole table serves a range however narrow it is.
func (r Range) compile() func(plane []float32) {
	width := r.InputWhite - r.InputBlack
	scale, offset := float32(255/width), float32(-r.InputBlack/width)
	bend := gammaCurve(r.Gamma)
	table := curve(func(v float64) float64 { return (r.OutputBlack + bend(v)*(r.OutputWhite-r.OutputBlack)) / 255 }).table()
	return func(plane []float32) {
		kernel.MultiplyAdd(plane, scale, offset)
		kernel.Lookup(plane, table)
	}
}

// gammaCurve is a power curve. One that lightens would leave black vertically and turn the noise there into
// speckle, so Photoshop starts it at the slope 2^gamma, and joins the power curve at twice the tone where a
// line of that slope would cross it.
func gammaCurve(gamma float64) curve {
	if gamma == 1 {
		return func(v float64) float64 { return v }
	}
	// Twice as fast as math.Pow.
	power := func(v float64) float64 { return math.Exp(math.Log(v) / gamma) }
	if gamma < 1 {
		return power
	}
	x := 2 * math.Exp2(-gamma*gamma/(gamma-1))
	black, join := knot{0, 0, math.Exp2(gamma)}, knot{x, power(x), power(x) / x / gamma}
	return func(v float64) float64 {
		if v < join.x {
			return hermite(v, black, join)
		}
		return power(v)
	}
}
