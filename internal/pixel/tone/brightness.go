package tone

import (
	"cmp"
	"math"

	"github.com/easel/easel/internal/pixel/check"
)

func validateBrightness(a Adjustment) error {
	if a.Legacy {
		return cmp.Or(check.Within("brightness", a.Brightness, -100, 100), check.Within("contrast", a.Contrast, -100, 100))
	}
	return cmp.Or(check.Within("brightness", a.Brightness, -150, 150), check.Within("contrast", a.Contrast, -50, 100))
}

func compileBrightness(a Adjustment, _ Encoding) (Func, error) {
	switch {
	case a.Brightness == 0 && a.Contrast == 0:
		return planeFunc(keep).everyPlane(), nil
	case a.Legacy:
		return legacyLine(a.Brightness, a.Contrast).compile().everyPlane(), nil
	}
	return brightnessContrast(a.Brightness, a.Contrast).compile().everyPlane(), nil
}

// legacyLine tilts about middle grey. Brightness is added before a contrast that rises, and after one that falls.
func legacyLine(brightness, contrast float64) curve {
	const middle = 127
	return func(v float64) float64 {
		if contrast <= 0 {
			return (middle + (v*255-middle)*(1+contrast/100) + brightness) / 255
		}
		// At 100 the line is a step, with the middle on its white side.
		const hair = 1e-3
		return (middle + (v*255+brightness-middle+hair)/max(1-contrast/100, hair/255)) / 255
	}
}

// brightnessContrast is Photoshop's curve since CS3, which clips nothing. Brightness comes first.
func brightnessContrast(brightness, contrast float64) curve {
	// One curve reaches 100. Beyond that, a second follows it.
	first, second := brighten(min(math.Abs(brightness), 100)), brighten(max(math.Abs(brightness)-100, 0))
	light := curve(func(v float64) float64 { return second(first(v)) })
	if brightness < 0 {
		light = inverse(light.table())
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
