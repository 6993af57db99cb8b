package builtin

import (
	"math"

	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/graphite/builtin/scene"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
)

// An adjustment changes a colour. Graphite's have the names of Photoshop's, but not the arithmetic of package tone.
type adjustment = func(pixel.Color) pixel.Color

// adjusting is a node that changes the colours of a raster, a gradient or a colour.
func adjusting(prepare func(c *call) adjustment) definition {
	return definition{run: func(c *call) value {
		content, adjust := c.item(c.input(0)), prepare(c)
		switch element := content.element.(type) {
		case pixel.Color:
			content.element = adjust(element)
		case *ramp.Ramp:
			d := element.Definition
			d.Colors = scene.Recolored(d.Colors, adjust)
			content.element = c.ramp(d)
		default:
			switch picture := cast[*scene.Picture](c, c.input(0), element); {
			case picture == nil || !c.spend(float64(picture.Colors())):
			case picture.Tabled():
				content.element = picture.Adjusted(adjust)
			case c.affords(picture):
				content.element = c.develop(picture.Source(adjust), picture.Size)
			}
		}
		return content.value()
	}}
}

// curve applies a function to each channel as it is stored.
func curve(change func(v float64) float64) adjustment {
	return func(color pixel.Color) pixel.Color { return eachChannel(color, change) }
}

// lightCurve applies a function to each channel's light.
func lightCurve(change func(light float64) float64) adjustment {
	return curve(func(v float64) float64 { return pixel.EncodeSRGB(change(pixel.DecodeSRGB(v))) })
}

func adjustmentNodes() map[string]definition {
	return map[string]definition{
		"Levels":        adjusting(levels),
		"GradientMap":   adjusting(gradientMap),
		"HueSaturation": adjusting(hueSaturation),
		"Threshold":     adjusting(threshold),
		"Invert": adjusting(func(*call) adjustment {
			return func(c pixel.Color) pixel.Color { return pixel.Color{R: c.A - c.R, G: c.A - c.G, B: c.A - c.B, A: c.A} }
		}),
		"Posterize": adjusting(func(c *call) adjustment {
			steps := float64(c.count("levels"))
			return curve(func(v float64) float64 { return math.Floor(v*steps) / (steps - 1) })
		}),
		"Luminance": adjusting(func(c *call) adjustment {
			method := c.choice("luminance_calc")
			return func(color pixel.Color) pixel.Color { return grey(pixel.EncodeSRGB(luminance(color, method)), color.A) }
		}),
		"GammaCorrection": adjusting(func(c *call) adjustment {
			exponent := c.number("gamma")
			if !c.flag("inverse") {
				exponent = 1 / exponent
			}
			return lightCurve(func(light float64) float64 { return math.Pow(light, exponent) })
		}),
		"Exposure": adjusting(func(c *call) adjustment {
			gain, offset, gamma := math.Exp2(c.number("exposure")), c.number("offset"), c.number("gamma_correction")
			return lightCurve(func(light float64) float64 { return math.Pow(clamp(light*gain+offset, 0, 1), 1/gamma) })
		}),
	}
}

func grey(v float64, alpha float32) pixel.Color {
	return pixel.Color{R: float32(v), G: float32(v), B: float32(v), A: alpha}
}

func luminance(color pixel.Color, method document.Choice) float64 {
	light := eachChannel(color, pixel.DecodeSRGB)
	r, g, b := float64(light.R), float64(light.G), float64(light.B)
	y := 0.2126*r + 0.7152*g + 0.0722*b
	switch method {
	case "AverageChannels":
		return (r + g + b) / 3
	case "MinimumChannels":
		return min(r, g, b)
	case "MaximumChannels":
		return max(r, g, b)
	case "Perceptual":
		if y <= 0.008856 {
			return 9.033 * y
		}
		return 1.16*math.Cbrt(y) - 0.16
	}
	return y
}

func levels(c *call) adjustment {
	shadows, low, high := c.percent("shadows"), c.percent("output_minimums"), c.percent("output_maximums")
	span, middle := clamp(c.percent("highlights")-shadows, 1e-7, 1), low+(high-low)*c.percent("midtones")
	gamma := max(2*(1-middle), 0.01)
	if middle < 0.5 {
		gamma = 10 - 18*middle
	}
	return curve(func(v float64) float64 { return low + (high-low)*math.Pow(clamp((v-shadows)/span, 0, 1), 1/gamma) })
}

func gradientMap(c *call) adjustment {
	colors, reverse := c.gradient(), c.flag("reverse")
	return func(color pixel.Color) pixel.Color {
		if reverse {
			return colors.At(1 - luminance(color, "SRGB"))
		}
		return colors.At(luminance(color, "SRGB"))
	}
}

func hueSaturation(c *call) adjustment {
	turn, richer, lighter := c.number("hue_shift")/360, c.percent("saturation_shift"), c.percent("lightness_shift")
	return func(color pixel.Color) pixel.Color {
		hue, saturation, lightness := toHSL(color)
		saturation, lightness = clamp(saturation+richer, 0, 1), clamp(lightness+lighter, 0, 1)
		if math.IsNaN(hue) {
			// Saturating a grey darkens it in Graphite: every channel takes the low value.
			return grey(lightness-saturation*min(lightness, 1-lightness), color.A)
		}
		return fromHSL(hue+turn, saturation, lightness, color.A)
	}
}

func threshold(c *call) adjustment {
	low, high, method := pixel.DecodeSRGB(c.percent("min_luminance")), pixel.DecodeSRGB(c.percent("max_luminance")), c.choice("luminance_calc")
	return func(color pixel.Color) pixel.Color {
		// Graphite compares in single precision, in which white is not above 100%.
		if y := float32(luminance(color, method)); y >= float32(low) && y <= float32(high) {
			return grey(1, 1)
		}
		return grey(0, 1)
	}
}
