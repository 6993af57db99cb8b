package tone

import (
	"math"
	"slices"
)

// brightnessContrast is Photoshop's curve since CS3, which clips nothing. Brightness comes first.
func brightnessContrast(brightness, contrast float64) curve {
	// One curve reaches 100. Beyond that, a second follows it.
	first, second := brighten(min(math.Abs(brightness), 100)), brighten(max(math.Abs(brightness)-100, 0))
	light := curve(func(v float64) float64 { return second(first(v)) })
	if brightness < 0 {
		light = light.inverse()
	}
	// Contrast is two parabolas that meet at middle grey.
	const slopePerUnit = 0.0076
	return func(v float64) float64 {
		v = light(v)
		fromMiddle := v - 0.5
		return v + contrast*slopePerUnit*fromMiddle*(1-2*math.Abs(fromMiddle))
	}
}

// brighten multiplies tones until they reach middle grey, and from there eases into white.
func brighten(amount float64) curve {
	const unitsPerDoubling = 110
	gain := math.Exp2(amount / unitsPerDoubling)
	middle, white := knot{0.5 / gain, 0.5, gain}, knot{1, 1, max(1/(1+12*(gain-1)), 0.1)}
	return func(v float64) float64 {
		if v < middle.x {
			return v * gain
		}
		return hermite(v, middle, white)
	}
}

// inverse undoes a curve that rises from black to white.
func (f curve) inverse() curve {
	outputs := make([]float64, tableSteps+1)
	for i := range outputs {
		outputs[i] = f(float64(i) / tableSteps)
	}
	return func(v float64) float64 {
		i, _ := slices.BinarySearch(outputs[1:tableSteps], v)
		return (float64(i) + (v-outputs[i])/(outputs[i+1]-outputs[i])) / tableSteps
	}
}

type knot struct{ x, y, slope float64 }

// hermite is the cubic that passes through two knots at their slopes.
func hermite(x float64, from, to knot) float64 {
	width := to.x - from.x
	t := (x - from.x) / width
	s := 1 - t
	return s*s*(from.y*(1+2*t)+from.slope*width*t) + t*t*(to.y*(1+2*s)-to.slope*width*s)
}
