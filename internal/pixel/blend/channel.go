package blend

import "math"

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
		each(top, back, lesser)
	case Multiply:
		each(top, back, func(t, b float32) float32 { return t * b })
	case ColorBurn:
		each(top, back, colorBurn)
	case LinearBurn:
		each(top, back, func(t, b float32) float32 { return greater(t+b-1, 0) })
	case Lighten:
		each(top, back, greater)
	case Screen:
		each(top, back, func(t, b float32) float32 { return t + b*(1-t) })
	case ColorDodge:
		each(top, back, colorDodge)
	case LinearDodge:
		each(top, back, func(t, b float32) float32 { return lesser(t+b, 1) })
	case Overlay:
		each(top, back, func(t, b float32) float32 { return hardLight(b, t) })
	case SoftLight:
		each(top, back, softLight)
	case HardLight:
		each(top, back, hardLight)
	case VividLight:
		each(top, back, vividLight)
	case LinearLight:
		each(top, back, func(t, b float32) float32 { return lesser(greater(b+2*t-1, 0), 1) })
	case PinLight:
		each(top, back, func(t, b float32) float32 { return lesser(greater(b, 2*t-1), 2*t) })
	case HardMix:
		each(top, back, hardMix)
	case Difference:
		each(top, back, func(t, b float32) float32 { return greater(t-b, b-t) })
	case Exclusion:
		each(top, back, func(t, b float32) float32 { return t*(1-b) + b*(1-t) })
	case Subtract:
		each(top, back, func(t, b float32) float32 { return greater(b-t, 0) })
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

func colorBurn(t, b float32) float32 { return 1 - quotient(1-b, t) }

func colorDodge(t, b float32) float32 { return quotient(b, 1-t) }

func hardLight(t, b float32) float32 {
	return pick(t > 0.5, 1-2*(1-t)*(1-b), 2*t*b)
}

func softLight(t, b float32) float32 {
	return b + (2*t-1)*pick(t > 0.5, float32(math.Sqrt(float64(b)))-b, b*(1-b))
}

func vividLight(t, b float32) float32 {
	if t > 0.5 {
		return colorDodge(2*t-1, b)
	}
	return colorBurn(2*t, b)
}

func hardMix(t, b float32) float32 { return pick(t+b > 1-tie, 1, 0) }

// tie is more than the rounding error in a sum of samples, and less than a 16-bit step.
const tie = 1.0 / (1 << 20)

// quotient is a/b, at most 1. Zero divided by zero is zero.
func quotient(a, b float32) float32 { return lesser(a/(b+1e-20), 1) }

func pick(condition bool, yes, no float32) float32 {
	bits, other := math.Float32bits(no), math.Float32bits(yes)
	if condition {
		bits = other
	}
	return math.Float32frombits(bits)
}

func lesser(a, b float32) float32 { return pick(a < b, a, b) }

func greater(a, b float32) float32 { return pick(a > b, a, b) }
