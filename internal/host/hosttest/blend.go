package hosttest

import (
	"image"
	"maps"
	"math"
	"slices"
)

func blendCases() []Case {
	cases := []Case{check("blend/dissolve", dissolve, Blend("dissolve"))}
	modes := blendModes()
	for _, name := range slices.Sorted(maps.Keys(modes)) {
		cases = append(cases, check("blend/"+name, func(t *trial) {
			// Even tones below and even ones above never add up to 255, where hard_mix is a matter of taste.
			even := func(c rgba) rgba { return c.each(func(v float64) float64 { return 2 * toEightBits(v/2) }) }
			back := t.open(waves(canvas, 0).mapped(even).masked(inside(image.Rect(0, 0, 61, 35))))
			top := t.place("top", waves(image.Rect(5, 4, 57, 40), 2).mapped(even))
			t.equal("the blend", t.call("layer_update", args{"blend": name}).Blend, name)
			t.shows(back.blended(top, modes[name]), compounded)
			t.edit("layer_update", args{"opacity": 60})
			t.shows(back.blended(top.masked(evenly(0.6)), modes[name]), compounded)
		}, Blend(name)))
	}
	return cases
}

func dissolve(t *trial) {
	t.open(solid(canvas, black))
	t.edit("layer_add", args{"color": "white"})
	t.edit("layer_update", args{"blend": "dissolve", "opacity": 30})
	got, share := t.export(nil), 0.0
	t.alike(got, got.mapped(func(c rgba) rgba { return gray(math.Round(c[0])) }), exact)
	for _, c := range got.pixels {
		share += c[0] / float64(len(got.pixels))
	}
	t.require(math.Abs(share-0.3) < 0.05, "%.2f of the pixels show, want 0.3", share)
}

// blendModes are the formulas of the W3C's Compositing and Blending, and Photoshop's for the modes that it lacks.
func blendModes() map[string]func(top, back rgba) rgba {
	burn := func(t, b float64) float64 { return 1 - ratio(1-b, t) }
	dodge := func(t, b float64) float64 { return ratio(b, 1-t) }
	multiply := func(t, b float64) float64 { return t * b }
	screen := func(t, b float64) float64 { return t + b - t*b }
	// split uses one formula for dark tops and another for light ones.
	split := func(dark, light func(t, b float64) float64) func(t, b float64) float64 {
		return func(t, b float64) float64 { return pick(t <= 0.5, dark(2*t, b), light(2*t-1, b)) }
	}
	modes := map[string]func(top, back rgba) rgba{
		"darker_color":  func(t, b rgba) rgba { return pick(luma(t) < luma(b), t, b) },
		"lighter_color": func(t, b rgba) rgba { return pick(luma(t) > luma(b), t, b) },
		"hue":           func(t, b rgba) rgba { return withLuma(withChroma(t, b), b) },
		"saturation":    func(t, b rgba) rgba { return withLuma(withChroma(b, t), b) },
		"color":         withLuma,
		"luminosity":    func(t, b rgba) rgba { return withLuma(b, t) },
	}
	for name, formula := range map[string]func(t, b float64) float64{
		"normal": func(t, _ float64) float64 { return t },
		"darken": math.Min, "multiply": multiply, "color_burn": burn,
		"lighten": math.Max, "screen": screen, "color_dodge": dodge,
		"hard_light": split(multiply, screen), "vivid_light": split(burn, dodge), "pin_light": split(math.Min, math.Max),
		"linear_burn":  func(t, b float64) float64 { return t + b - 1 },
		"linear_dodge": func(t, b float64) float64 { return t + b },
		"linear_light": func(t, b float64) float64 { return 2*t + b - 1 },
		"overlay":      func(t, b float64) float64 { return split(multiply, screen)(b, t) },
		"hard_mix":     func(t, b float64) float64 { return math.Floor(t + b) },
		"difference":   func(t, b float64) float64 { return math.Abs(t - b) },
		"exclusion":    func(t, b float64) float64 { return t + b - 2*t*b },
		"subtract":     func(t, b float64) float64 { return b - t },
		"divide":       func(t, b float64) float64 { return ratio(b, t) },
		"soft_light": split(
			func(t, b float64) float64 { return b - (1-t)*b*(1-b) },
			func(t, b float64) float64 { return b + t*(pick(b <= 0.25, ((16*b-12)*b+4)*b, math.Sqrt(b))-b) }),
	} {
		modes[name] = func(t, b rgba) rgba {
			return rgba{formula(t[0], b[0]), formula(t[1], b[1]), formula(t[2], b[2])}.each(clamp)
		}
	}
	return modes
}

func pick[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

func clamp(v float64) float64 { return min(max(v, 0), 1) }

func ratio(a, b float64) float64 { return pick(a >= b, 1, a/b) }

func luma(c rgba) float64 { return 0.3*c[0] + 0.59*c[1] + 0.11*c[2] }

func extremes(c rgba) (low, high float64) { return slices.Min(c[:3]), slices.Max(c[:3]) }

func withChroma(c, of rgba) rgba {
	low, high := extremes(c)
	ofLow, ofHigh := extremes(of)
	return c.each(func(v float64) float64 { return ratio(v-low, high-low) * (ofHigh - ofLow) })
}

func withLuma(c, of rgba) rgba {
	own, wanted := luma(c), luma(of)
	low, high := extremes(c)
	scale := min(ratio(wanted, own-low), ratio(1-wanted, high-own))
	return c.each(func(v float64) float64 { return wanted + (v-own)*scale })
}
