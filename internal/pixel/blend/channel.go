package blend

import (
	"math"

	"github.com/easel/easel/internal/pixel/sample"
)

// mix replaces the colour of top with what the mode makes of it and back, as if both were opaque.
func mix(top, back [][]float32, mode Mode) {
	switch mode {
	case DarkerColor, LighterColor, Hue, Saturation, Color, Luminosity:
		mixColors(top, back, mode)
	default:
		for c := range top {
			mixChannel(top[c], back[c], mode)
		}
	}
}

// mixChannel is a switch rather than a table so that the compiler inlines each formula into its own loop.
func mixChannel(top, back []float32, mode Mode) {
	switch mode {
	case Darken:
		each(top, back, sample.Min)
	case Multiply:
		each(top, back, func(t, b float32) float32 { return t * b })
	case ColorBurn:
		each(top, back, func(t, b float32) float32 { return 1 - quotient(1-b, t) })
	case LinearBurn:
		each(top, back, func(t, b float32) float32 { return sample.Max(t+b-1, 0) })
	case Lighten:
		each(top, back, sample.Max)
	case Screen:
		each(top, back, func(t, b float32) float32 { return t + b*(1-t) })
	case ColorDodge:
		each(top, back, func(t, b float32) float32 { return quotient(b, 1-t) })
	case LinearDodge:
		each(top, back, func(t, b float32) float32 { return sample.Min(t+b, 1) })
	case Overlay:
		each(top, back, func(t, b float32) float32 { return hardLight(b, t) })
	case SoftLight:
		softLight(top, back)
	case HardLight:
		each(top, back, hardLight)
	case VividLight:
		vividLight(top, back)
	case LinearLight:
		each(top, back, func(t, b float32) float32 { return sample.Clamp(b+2*t-1, 0, 1) })
	case PinLight:
		each(top, back, func(t, b float32) float32 { return sample.Min(sample.Max(b, 2*t-1), 2*t) })
	case HardMix:
		hardMix(top, back)
	case Difference:
		each(top, back, func(t, b float32) float32 { return sample.Max(t-b, b-t) })
	case Exclusion:
		each(top, back, func(t, b float32) float32 { return t*(1-b) + b*(1-t) })
	case Subtract:
		each(top, back, func(t, b float32) float32 { return sample.Max(b-t, 0) })
	case Divide:
		each(top, back, func(t, b float32) float32 { return quotient(b, t) })
	default:
		panic("blend: no formula for the mode " + string(mode))
	}
}

func each(top, back []float32, formula func(t, b float32) float32) {
	for i, b := range back[:len(top)] {
		top[i] = formula(top[i], b)
	}
}

func hardLight(t, b float32) float32 { return sample.Pick(t > 0.5, 1-2*(1-t)*(1-b), 2*t*b) }

// softLight leans towards the square of b or towards its root. Below a quarter, a cubic stands in for the root.
func softLight(top, back []float32) {
	for i, b := range back[:len(top)] {
		t := top[i]
		root := sample.Pick(b > 0.25, float32(math.Sqrt(float64(sample.Max(b, 0.25)))), ((16*b-12)*b+4)*b)
		top[i] = b + (2*t-1)*sample.Pick(t > 0.5, root-b, b*(1-b))
	}
}

// vividLight burns below middle grey and dodges above it. Unlike in those modes, a black or white top always wins.
func vividLight(top, back []float32) {
	for i, b := range back[:len(top)] {
		t := top[i]
		dodges := t > 0.5
		q := sample.Min((sample.Pick(dodges, b, 1-b)+tiny)/(2*sample.Min(t, 1-t)+tiny), 1)
		top[i] = sample.Pick(dodges, q, 1-q)
	}
}

// hardMix is white where the samples add up to more than 1. Where they make exactly 1, the back decides.
func hardMix(top, back []float32) {
	for i, b := range back[:len(top)] {
		top[i] = sample.Pick(top[i]+b > sample.Pick(b > 0.5, 1-tie, 1+tie), 1, 0)
	}
}

const (
	// tie is more than the rounding error in a sum of samples, and less than a 16-bit step.
	tie = 1.0 / (1 << 20)
	// tiny changes no sample but zero, and so settles a division by zero without a branch.
	tiny = 1e-20
)

// quotient is a/b, from 0 to 1. Zero divided by zero is zero.
func quotient(a, b float32) float32 { return sample.Clamp(a/(b+tiny), 0, 1) }
