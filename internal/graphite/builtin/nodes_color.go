package builtin

import (
	"math"

	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/pixel"
)

func colorNodes() map[string]definition {
	positions, midpoints := regrading(func(c *call, d *ramp.Definition) { d.Positions = c.numbers("positions") }),
		regrading(func(c *call, d *ramp.Definition) { d.Midpoints = c.numbers("midpoints") })
	positions.lists, midpoints.lists = []string{"positions"}, []string{"midpoints"}
	return map[string]definition{
		"ColorValue": passing("color"),
		"RgbaToColor": giving(func(c *call) pixel.Color {
			return pixel.Color{R: float32(c.share("red")), G: float32(c.share("green")), B: float32(c.share("blue")), A: float32(c.share("alpha"))}
		}),
		"HslaToColor": giving(func(c *call) pixel.Color {
			return fromHSL(c.number("hue"), c.share("saturation"), c.share("lightness"), float32(c.share("alpha")))
		}),
		"HsvaToColor": giving(func(c *call) pixel.Color {
			high := c.share("value")
			return fromHue(c.number("hue"), high*(1-c.share("saturation")), high, float32(c.share("alpha")))
		}),
		"EvaluateGradient": giving(func(c *call) pixel.Color { return c.gradient().At(c.number("position")) }),

		"GradientValue":         passing("gradient"),
		"GradientPositions":     positions,
		"GradientMidpoints":     midpoints,
		"GradientShift":         regrading(func(c *call, d *ramp.Definition) { *d = d.Shifted(c.number("fraction")) }),
		"GradientReverse":       regrading(func(_ *call, d *ramp.Definition) { *d = d.Reversed() }),
		"GradientSpread":        regrading(func(c *call, d *ramp.Definition) { d.Spread = ramp.Spread(c.choice("gradient_spread")) }),
		"GradientSpace":         regrading(func(c *call, d *ramp.Definition) { d.Method = methods[c.choice("space")] }),
		"GradientCyclic":        regrading(func(c *call, d *ramp.Definition) { d.Cyclic = c.flag("cyclic") }),
		"GradientInterpolation": regrading(func(c *call, d *ramp.Definition) { d.Stepped = c.choice("interpolation") == "Stepped" }),
		"GradientForm": {run: func(c *call) value {
			gradient := c.item("gradient")
			gradient.form = c.choice("gradient_form")
			return gradient.value()
		}},
	}
}

// share is a number from 0 to 1.
func (c *call) share(name string) float64 { return clamp(c.number(name), 0, 1) }

// ramp pays for a gradient that will take time and memory to draw.
func (c *call) ramp(d ramp.Definition) *ramp.Ramp {
	c.spend(float64(ramp.TableSize + 4*len(d.Colors)))
	return ramp.New(d)
}

// regrading is a node that changes a gradient.
func regrading(change func(c *call, d *ramp.Definition)) definition {
	return definition{run: func(c *call) value {
		d := c.gradient().Definition
		change(c, &d)
		return c.item("gradient").with(c.ramp(d)).value()
	}}
}

// fromHue returns the colour of a hue, in turns, whose channels reach from low to high.
func fromHue(hue, low, high float64, alpha float32) pixel.Color {
	channel := func(peak float64) float32 {
		away := math.Abs(math.Remainder(hue-peak, 1))
		return float32(low + (high-low)*clamp(2-6*away, 0, 1))
	}
	return pixel.Color{R: channel(0), G: channel(1.0 / 3), B: channel(2.0 / 3), A: alpha}
}

func fromHSL(hue, saturation, lightness float64, alpha float32) pixel.Color {
	reach := saturation * min(lightness, 1-lightness)
	return fromHue(hue, lightness-reach, lightness+reach, alpha)
}

// toHSL gives a grey no hue.
func toHSL(c pixel.Color) (hue, saturation, lightness float64) {
	r, g, b := float64(c.R), float64(c.G), float64(c.B)
	low, high := min(r, g, b), max(r, g, b)
	switch high {
	case low:
		return math.NaN(), 0, low
	case r:
		hue = (g - b) / (high - low)
	case g:
		hue = 2 + (b-r)/(high-low)
	default:
		hue = 4 + (r-g)/(high-low)
	}
	lightness = (low + high) / 2
	return hue / 6, (high - lightness) / min(lightness, 1-lightness), lightness
}
