package blend

import (
	"math"
	"slices"
)

// The slow reference follows the formulas of the W3C's Compositing and Blending, extended by Photoshop's own modes.

type referencePixel struct {
	color [3]float64
	alpha float64
}

func referenceOver(back, top referencePixel, mode Mode) referencePixel {
	out := referencePixel{alpha: top.alpha + back.alpha - top.alpha*back.alpha}
	if out.alpha == 0 {
		return back
	}
	for c, mixed := range referenceMix(back.color, top.color, mode) {
		out.color[c] = (top.alpha*(1-back.alpha)*top.color[c] + top.alpha*back.alpha*mixed + (1-top.alpha)*back.alpha*back.color[c]) / out.alpha
	}
	return out
}

func referenceMix(b, t [3]float64, mode Mode) [3]float64 {
	switch mode {
	case Hue:
		return setLum(setSat(t, sat(b)), lum(b))
	case Saturation:
		return setLum(setSat(b, sat(t)), lum(b))
	case Color:
		return setLum(t, lum(b))
	case Luminosity:
		return setLum(b, lum(t))
	case DarkerColor, LighterColor:
		if (lum(t) < lum(b)) == (mode == DarkerColor) {
			return t
		}
		return b
	}
	for c := range b {
		b[c] = min(max(referenceChannel(b[c], t[c], mode), 0), 1)
	}
	return b
}

func referenceChannel(b, t float64, mode Mode) float64 {
	halves := func(dark, light Mode) float64 {
		if t <= 0.5 {
			return referenceChannel(b, 2*t, dark)
		}
		return referenceChannel(b, 2*t-1, light)
	}
	switch mode {
	case Darken:
		return min(b, t)
	case Multiply:
		return b * t
	case ColorBurn:
		return 1 - referenceChannel(1-b, t, Divide)
	case LinearBurn:
		return b + t - 1
	case Lighten:
		return max(b, t)
	case Screen:
		return b + t - b*t
	case ColorDodge:
		return referenceChannel(b, 1-t, Divide)
	case LinearDodge:
		return b + t
	case Overlay:
		return referenceChannel(t, b, HardLight)
	case SoftLight:
		switch {
		case t <= 0.5:
			return b - (1-2*t)*b*(1-b)
		case b <= 0.25:
			return b + (2*t-1)*(((16*b-12)*b+4)*b-b)
		}
		return b + (2*t-1)*(math.Sqrt(b)-b)
	case HardLight:
		return halves(Multiply, Screen)
	case VividLight:
		if t == 0 || t == 1 {
			return t
		}
		return halves(ColorBurn, ColorDodge)
	case LinearLight:
		return halves(LinearBurn, LinearDodge)
	case PinLight:
		return halves(Darken, Lighten)
	case HardMix:
		if sum := math.Round((b + t) * 0xffff); sum != 0xffff {
			return sum - 0xffff
		}
		return math.Round(b)
	case Difference:
		return math.Abs(b - t)
	case Exclusion:
		return b + t - 2*b*t
	case Subtract:
		return b - t
	case Divide:
		if b == 0 {
			return 0
		}
		return b / t
	}
	return t
}

func lum(c [3]float64) float64 { return 0.3*c[0] + 0.59*c[1] + 0.11*c[2] }

func sat(c [3]float64) float64 { return slices.Max(c[:]) - slices.Min(c[:]) }

func setSat(c [3]float64, s float64) (out [3]float64) {
	if sat(c) > 0 {
		for i, v := range c {
			out[i] = (v - slices.Min(c[:])) * s / sat(c)
		}
	}
	return out
}

func setLum(c [3]float64, l float64) [3]float64 {
	d := l - lum(c)
	c = [3]float64{c[0] + d, c[1] + d, c[2] + d}
	low, high := slices.Min(c[:]), slices.Max(c[:])
	for i, v := range c {
		if low < -1e-12 {
			c[i] = l + (v-l)*l/(l-low)
		} else if high > 1+1e-12 {
			c[i] = l + (v-l)*(1-l)/(high-l)
		}
	}
	return c
}
