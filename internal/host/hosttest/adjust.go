package hosttest

import (
	"maps"
	"math"
)

// adjustment is a call of adjust, and what it does to a colour.
type adjustment struct {
	name, kind string
	settings   args
	apply      func(rgba) rgba
	tolerance  float64
	// other are settings that replace all of the first, to start from when the layer is edited.
	other args
}

func (a adjustment) with(more ...args) args {
	all := args{"kind": a.kind}
	maps.Copy(all, a.settings)
	for _, given := range more {
		maps.Copy(all, given)
	}
	return all
}

func adjustments() []adjustment {
	tones := func(curve func(float64) float64) func(rgba) rgba { return func(c rgba) rgba { return c.each(curve) } }
	straight := args{"points": [][2]int{{0, 0}, {255, 100}}}
	// The natural spline through three evenly spaced points is a cubic on each side of the middle one.
	arch := func(v float64) float64 { u := 2 * min(v, 1-v); return v + 0.2*(3*u-u*u*u)/2 }
	return []adjustment{
		{"curves", "curves", args{"points": [][2]float64{{0, 0}, {127.5, 178.5}, {255, 255}}}, tones(arch), compounded, straight},
		{"curves of red", "curves", args{"points": [][2]int{{0, 255}, {255, 0}}, "channel": "red"},
			func(c rgba) rgba { c[0] = 1 - c[0]; return c }, rounded, straight},
		{"levels", "levels", args{"input_black": 51, "input_white": 204, "gamma": 0.5, "output_black": 25.5, "output_white": 229.5},
			tones(func(v float64) float64 { return 0.1 + 0.8*math.Pow(clamp((v-0.2)/0.6), 2) }), compounded, args{"gamma": 2}},
		{"contrast", "brightness_contrast", args{"contrast": 80},
			tones(func(v float64) float64 { return v + 80*0.0076*(v-0.5)*(1-2*math.Abs(v-0.5)) }), compounded, args{"contrast": -20}},
		{"hue", "hue_saturation", args{"hue": 120}, func(c rgba) rgba { return rgba{c[2], c[0], c[1], c[3]} }, compounded, args{"hue": -30}},
		{"saturation", "hue_saturation", args{"saturation": -50},
			func(c rgba) rgba { return c.each(func(v float64) float64 { return (v + lightness(c)[0]) / 2 }) }, compounded, args{"saturation": 30}},
		{"lightness", "hue_saturation", args{"lightness": 40}, tones(func(v float64) float64 { return 0.4 + 0.6*v }), compounded, args{"lightness": -9}},
		{"colorize", "hue_saturation", args{"colorize": true, "hue": 120, "saturation": 100}, func(c rgba) rgba {
			l := lightness(c)[0]
			return rgba{2*l - 1, 2 * l, 2*l - 1, c[3]}.each(clamp)
		}, compounded, args{"colorize": false}},
		{"desaturate", "desaturate", args{"method": "lightness"}, lightness, rounded, args{"method": "luminosity"}},
		{"desaturate by luminosity", "desaturate", args{"method": "luminosity"},
			func(c rgba) rgba { return c.each(func(float64) float64 { return luma(c) }) }, compounded, args{"method": "lightness"}},
	}
}

func lightness(c rgba) rgba {
	low, high := extremes(c)
	return c.each(func(float64) float64 { return (low + high) / 2 })
}

func adjustCases() []Case {
	cases := []Case{
		check("adjust/brightness", brighten, Adjustment("brightness_contrast")),
		check("adjust/live", adjustmentsAreLive, Adjustment("desaturate"), LiveAdjustments),
	}
	for _, a := range append(adjustments(), toneAdjustments()...) {
		name, kind := "adjust/"+a.name, Adjustment(a.kind)
		cases = append(cases,
			check(name+"/whole picture", a.wholePicture, kind),
			check(name+"/one layer", a.oneLayer, kind),
			check(name+"/selection", a.inSelection, kind))
		if a.other != nil {
			cases = append(cases, check(name+"/edited", a.edited, kind, LiveAdjustments))
		}
	}
	return cases
}

func (a adjustment) wholePicture(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", waves(patch, 1))
	t.edit("adjust", a.with())
	t.shows(back.under(top).mapped(a.apply), a.tolerance)
	t.edit("history", args{"action": "undo"})
	t.shows(back.under(top), exact)
}

func (a adjustment) oneLayer(t *trial) {
	base, low, high := t.open(waves(canvas, 0)), t.place("low", veil(patch, 1)), t.place("high", waves(corner, 2))
	t.edit("adjust", a.with(args{"layer": "low"}))
	t.shows(base.under(low.mapped(a.apply), high), a.tolerance+rounded)
}

func (a adjustment) inSelection(t *trial) {
	back := t.open(waves(canvas, 0))
	t.edit("select", rectangle(patch, nil))
	t.edit("adjust", a.with())
	t.edit("select", args{"shape": "none"})
	t.shows(back.fadedTo(back.mapped(a.apply), inside(patch)), a.tolerance)
}

func (a adjustment) edited(t *trial) {
	back := t.open(waves(canvas, 0))
	layer := t.edit("adjust", a.with(a.other)).Layer
	t.equal("the layer", t.edit("adjust", a.with(args{"layer": layer})).Layer, layer)
	t.shows(back.mapped(a.apply), a.tolerance)
}

// brighten uses dark tones, which brightness only multiplies: 110 units double them.
func brighten(t *trial) {
	back := t.open(waves(canvas, 0).mapped(func(c rgba) rgba { return c.each(func(v float64) float64 { return toEightBits(v / 3) }) }))
	t.edit("adjust", args{"kind": "brightness_contrast", "brightness": 55})
	t.shows(back.mapped(func(c rgba) rgba { return c.each(func(v float64) float64 { return v * math.Sqrt2 }) }), compounded)
}

func adjustmentsAreLive(t *trial) {
	base, low, high := t.three()
	added := t.edit("adjust", args{"kind": "desaturate"})
	t.equal("the kind", added.Kind, "adjustment")
	t.edit("layer_transform", args{"layer": "low", "move": args{"x": 9}})
	low = low.moved(9, 0)
	t.edit("layer_update", args{"layer": added.Layer, "below": "high", "opacity": 50})
	t.shows(base.under(low).fadedTo(base.under(low).mapped(lightness), evenly(0.5)).under(high), compounded)
	t.edit("layer_add", args{"kind": "group", "layers": []string{added.Layer, "low"}})
	t.edit("layer_update", args{"blend": "normal"})
	t.shows(base.under(low.fadedTo(low.mapped(lightness), evenly(0.5)), high), compounded)
}
