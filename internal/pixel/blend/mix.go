package blend

import "github.com/easel/easel/internal/pixel/formula"

// channelFormulas are for the modes that treat each channel on its own. The others have an entry for grey, which
// has no hue or saturation.
var channelFormulas = map[Mode]func(dst, top, back []float32){
	Darken: formula.Least, Multiply: formula.Multiply, ColorBurn: formula.ColorBurn, LinearBurn: formula.LinearBurn,
	Lighten: formula.Greatest, Screen: formula.Screen, ColorDodge: formula.ColorDodge, LinearDodge: formula.LinearDodge,
	Overlay: formula.Overlay, SoftLight: formula.SoftLight, HardLight: formula.HardLight, VividLight: formula.VividLight,
	LinearLight: formula.LinearLight, PinLight: formula.PinLight, HardMix: formula.HardMix,
	Difference: formula.Difference, Exclusion: formula.Exclusion, Subtract: formula.Subtract, Divide: formula.Divide,

	DarkerColor: formula.Least, LighterColor: formula.Greatest,
	Hue: takeBack, Saturation: takeBack, Color: takeBack, Luminosity: takeTop,
}

func takeTop(dst, top, _ []float32) { copy(dst, top) }

func takeBack(dst, _, back []float32) { copy(dst, back) }

// mix replaces the colour of top with what the mode makes of it and back, as if both were opaque.
func mix(top, back [][]float32, mode Mode) {
	if len(top) > 1 && mixColors(top, back, mode) {
		return
	}
	for c, plane := range top {
		channelFormulas[mode](plane, plane, back[c])
	}
}

// mixColors handles the modes that treat a colour as a whole, and reports whether the mode is one.
func mixColors(top, back [][]float32, mode Mode) bool {
	switch mode {
	case DarkerColor:
		formula.Choose(top, top, back, -1)
	case LighterColor:
		formula.Choose(top, top, back, 1)
	case Hue:
		formula.Combine(top, top, back, back)
	case Saturation:
		formula.Combine(top, back, top, back)
	case Color:
		formula.Combine(top, top, top, back)
	case Luminosity:
		formula.Combine(top, back, back, top)
	default:
		return false
	}
	return true
}
