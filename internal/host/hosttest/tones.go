package hosttest

import (
	"image"
	"math"
)

// toneAdjustments are the adjustments beyond curves, levels and hue.
func toneAdjustments() []adjustment {
	return []adjustment{
		{"exposure", "exposure", args{"exposure": -1, "offset": 0.05, "gamma": 1.25}, func(c rgba) rgba {
			return c.each(func(v float64) float64 { return math.Pow(math.Pow(v, 2.2)/2+0.05, 1/2.2/1.25) })
		}, compounded, args{"exposure": 2}},
		{"invert", "invert", nil, func(c rgba) rgba { return c.each(func(v float64) float64 { return 1 - v }) }, rounded, nil},
		{"threshold", "threshold", args{"threshold": 100}, func(c rgba) rgba {
			return c.each(func(float64) float64 { return math.Floor(clamp(math.Round(luma(c)*255+1e-6) / 100)) })
		}, exact, args{"threshold": 200}},
		{"posterize", "posterize", args{"steps": 6}, func(c rgba) rgba {
			return c.each(func(v float64) float64 { return math.Floor(math.Round(v*255)*6/256) / 5 })
		}, rounded, args{"steps": 2}},
		{"gradient map", "gradient_map", args{"colors": []string{"blue", "red", "white"}}, func(c rgba) rgba {
			at := 2 * luma(c)
			return rgba{clamp(at), clamp(at - 1), math.Abs(at - 1), c[3]}
		}, compounded, args{"colors": []string{"white", "black"}}},
		{"color balance", "color_balance", args{"shadows": [3]int{-51, 0, 0}, "midtones": [3]float64{25.5, -100, -25.5}, "highlights": [3]int{0, 0, 51}, "preserve_luminosity": false},
			// The midtones take back the gamma that comes with shadows and highlights.
			func(c rgba) rgba { return rgba{clamp((c[0] - 0.2) / 0.8), c[1] * c[1], clamp(c[2] / 0.8), c[3]} }, compounded, args{"preserve_luminosity": true}},
		{"color balance that preserves luminosity", "color_balance", args{"shadows": [3]int{51, 0, 0}}, func(c rgba) rgba {
			return rgba{c[0], clamp((c[1] - 0.2) / 0.8), clamp((c[2] - 0.2) / 0.8), c[3]}
		}, compounded, args{"shadows": [3]int{0, 9, 9}}},
		{"saturation in linear light", "vibrance", args{"saturation": -50}, func(c rgba) rgba {
			light := c.each(toLight)
			return light.each(func(v float64) float64 { return fromLight((v + 0.288*light[0] + 0.712*light[1]) / 2) })
		}, compounded, args{"saturation": 20}},
	}
}

func toLight(v float64) float64 {
	if v < 0.04045 {
		return v / 12.92
	}
	return math.Pow((v+0.055)/1.055, 2.4)
}

func fromLight(v float64) float64 {
	if v < 0.0031308 {
		return v * 12.92
	}
	return 1.055*math.Pow(v, 1/2.4) - 0.055
}

// HueBands is the capability to shift only some hues, such as the reds.
const HueBands Capability = "hue bands"

func toneCases() []Case {
	return []Case{
		check("adjust/vibrance", vibranceFavoursDullColors, Adjustment("vibrance")),
		check("adjust/some hues", someHuesShift, Adjustment("hue_saturation"), HueBands),
	}
}

// adjustSwatches returns what an adjustment makes of some colours.
func (t *trial) adjustSwatches(settings args, colors ...rgba) []rgba {
	t.open(picture{image.Rect(0, 0, len(colors), 1), colors})
	t.edit("adjust", settings)
	return t.export(nil).pixels
}

func vibranceFavoursDullColors(t *trial) {
	before := []rgba{{0.4, 0.6, 0.6, 1}, {0.2, 0.6, 0.6, 1}, {0.6, 0.4, 0.4, 1}, gray(0.4), {0, 0, 1, 1}}
	gains := func(vibrance float64) (gain [3]float64) {
		after := t.adjustSwatches(args{"kind": "vibrance", "vibrance": vibrance}, before...)
		for i := range gain {
			low, high := extremes(before[i].each(toLight))
			newLow, newHigh := extremes(after[i].each(toLight))
			gain[i] = (1 - newLow/newHigh) / (1 - low/high)
		}
		t.require(distance(after[3], before[3]) <= rounded, "grey became %.1f", after[3].tones())
		t.require(vibrance < 0 || distance(after[4], before[4]) <= rounded, "pure blue became %.1f", after[4].tones())
		return gain
	}
	const dull, vivid, skin = 0, 1, 2
	up, down := gains(80), gains(-80)
	t.require(up[dull] > up[vivid] && up[dull] > up[skin] && min(up[vivid], up[skin]) > 1, "dull, vivid and skin colours gain %.2f", up)
	t.require(down[dull] < down[vivid] && down[vivid] < 1, "dull, vivid and skin colours keep %.2f", down)
}

func someHuesShift(t *trial) {
	got := t.adjustSwatches(args{"kind": "hue_saturation", "hues": "reds", "saturation": -100},
		rgba{0.8, 0.4, 0.4, 1}, rgba{0.8, 0.6, 0.4, 1}, rgba{0.4, 0.4, 0.8, 1})
	// Orange is halfway out of the reds.
	for i, want := range []rgba{gray(0.6), {0.7, 0.6, 0.5, 1}, {0.4, 0.4, 0.8, 1}} {
		t.require(distance(got[i], want) <= compounded, "swatch %d is %.1f, want %.1f", i, got[i].tones(), want.tones())
	}
}
