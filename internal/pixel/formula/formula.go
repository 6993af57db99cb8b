// Package formula holds the arithmetic of blend modes, adjustments and filters, one pixel at a time.
//
// Each formula is written once, in plain Go. From a function marked //formula:rows, the generator in package kernel
// makes an exported one that runs it along rows, and translates its body to AVX2 and NEON.
//
// In the row function the results come first, and may be the very slices of the arguments. A float32 becomes a
// slice, a color becomes three, and a uniform stays one number. All slices have at least the first one's length.
//
// The translator knows :=, =, a final return, arithmetic, comparisons, package sample, and calls to other formulas.
// There are no branches: sample.Pick chooses between two values that are both computed.
package formula

//go:generate go run -C ../kernel/generate . -formulas ../../formula -out ../../formula/rows_amd64.s -stubs ../../formula/rows_amd64.go -pkg formula
//go:generate go run -C ../kernel/generate ./neon -formulas ../../formula -out ../../formula/rows_arm64

import "github.com/easel/easel/internal/pixel/sample"

type color struct{ r, g, b float32 }

// uniform is a number that is the same for every pixel.
type uniform = float32

const (
	// tie is more than the rounding error in a sum of samples, and less than a 16-bit step.
	tie = 1.0 / (1 << 20)
	// tiny changes no sample but zero, and so settles a division by zero without a branch.
	tiny = 1e-20
)

// clamp limits a sample to the range 0 to 1.
//
//formula:rows
func clamp(v float32) float32 { return sample.Clamp(v, 0, 1) }

func extremes(c color) (low, high float32) { return sample.Extremes(c.r, c.g, c.b) }

// spread scales the distances of a colour's channels from one tone, and measures them from another.
func spread(c color, from, to, scale float32) color {
	return color{to + (c.r-from)*scale, to + (c.g-from)*scale, to + (c.b-from)*scale}
}

// least is the lower of two samples.
//
//formula:rows
func least(a, b float32) float32 { return sample.Min(a, b) }

// greatest is the higher of two samples.
//
//formula:rows
func greatest(a, b float32) float32 { return sample.Max(a, b) }

// luminosity weighs the channels as the eye does.
//
//formula:rows
func luminosity(c color) float32 { return sample.Luminosity(c.r, c.g, c.b) }
