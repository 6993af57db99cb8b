// Package sample is arithmetic on single samples, for the inner loops of adjustments and blend modes.
//
// A branch on a photograph's noise is often mispredicted, and the built-in min and max spend several
// instructions on NaN. So these functions choose between the bits of floats, which takes one conditional move.
package sample

import "math"

// Pick returns yes if the condition holds, and otherwise no.
func Pick(condition bool, yes, no float32) float32 {
	chosen, other := bits(no), bits(yes)
	if condition {
		chosen = other
	}
	return value(chosen)
}

// Min is the lesser of two numbers that are not both negative.
func Min(a, b float32) float32 { return value(min(bits(a), bits(b))) }

// Max is the greater of two numbers that are not both negative.
func Max(a, b float32) float32 { return value(max(bits(a), bits(b))) }

// Clamp limits v to a range that does not start below zero.
func Clamp(v, low, high float32) float32 { return value(min(max(bits(v), bits(low)), bits(high))) }

// Abs is the distance from zero.
func Abs(v float32) float32 { return value(bits(v) & math.MaxInt32) }

// Floor is the greatest whole number that is not above v.
func Floor(v float32) float32 { return float32(math.Floor(float64(v))) }

// Root is the square root.
func Root(v float32) float32 { return float32(math.Sqrt(float64(v))) }

// Extremes returns the lowest and highest channel of a colour.
func Extremes(r, g, b float32) (low, high float32) {
	x, y, z := bits(r), bits(g), bits(b)
	return value(min(x, y, z)), value(max(x, y, z))
}

// Luminosity is Photoshop's 0.3 R + 0.59 G + 0.11 B, arranged to be exact for grey.
func Luminosity(r, g, b float32) float32 { return g + 0.3*(r-g) + 0.11*(b-g) }

// bits are in the order of the numbers, except among negative ones.
func bits(v float32) int32 { return int32(math.Float32bits(v)) }

func value(bits int32) float32 { return math.Float32frombits(uint32(bits)) }
