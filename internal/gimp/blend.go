package gimp

import (
	"strconv"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/blend"
)

// blending is a GimpLayerMode, two GimpLayerColorSpaces and a GimpLayerCompositeMode.
type blending struct{ Mode, BlendSpace, CompositeSpace, CompositeMode int }

const (
	dissolveMode    = 1
	lastLegacyMode  = 22
	normalMode      = 28
	passThroughMode = 61

	nonLinearSpace = 2

	unionComposite = 1
	clipComposite  = 2
)

// layerMode is GIMP's counterpart of one of Easel's modes.
type layerMode struct {
	number int
	// overshoots is set where GIMP lets the result pass black or white until the picture is finished, which shows
	// under less than full opacity. Its legacy twin, if there is one, does not, but draws only where the backdrop does.
	overshoots bool
	legacy     int
}

// layerModes leaves out those for which GIMP has another formula.
var layerModes = map[blend.Mode]layerMode{
	blend.Normal: {number: normalMode}, blend.Dissolve: {number: dissolveMode}, blend.PassThrough: {number: passThroughMode},
	blend.Darken: {number: 35}, blend.Multiply: {number: 30}, blend.Lighten: {number: 36}, blend.Screen: {number: 31},
	blend.Overlay: {number: 23}, blend.HardLight: {number: 44}, blend.VividLight: {number: 48}, blend.PinLight: {number: 49},
	blend.HardMix: {number: 51}, blend.Difference: {number: 32}, blend.Exclusion: {number: 52},
	blend.ColorBurn: {43, true, 17}, blend.ColorDodge: {42, true, 16}, blend.LinearDodge: {33, true, 7},
	blend.Subtract: {34, true, 8}, blend.Divide: {41, true, 15}, blend.LinearBurn: {53, true, 0}, blend.LinearLight: {50, true, 0},
}

// otherModes are the rest of what a layer can have.
var otherModes = map[int]blend.Mode{
	0: blend.Normal, 3: blend.Multiply, 4: blend.Screen, 6: blend.Difference, 9: blend.Darken, 10: blend.Lighten, 18: blend.HardLight,
	5: "gimp_soft_light", 19: "gimp_soft_light", 45: "gimp_soft_light",
	11: "gimp_hsv_hue", 37: "gimp_hsv_hue", 12: "gimp_hsv_saturation", 38: "gimp_hsv_saturation",
	13: "gimp_hsl_color", 39: "gimp_hsl_color", 14: "gimp_hsv_value", 40: "gimp_hsv_value",
	20: "gimp_grain_extract", 46: "gimp_grain_extract", 21: "gimp_grain_merge", 47: "gimp_grain_merge",
	24: "gimp_lch_hue", 25: "gimp_lch_chroma", 26: "gimp_lch_color", 27: "gimp_lch_lightness",
	54: "gimp_luma_darken", 55: "gimp_luma_lighten", 56: "gimp_luminance",
	57: "gimp_color_erase", 58: "gimp_erase", 59: "gimp_merge", 60: "gimp_split",
}

func modeFor(name blend.Mode) (layerMode, error) {
	mode, ok := layerModes[name]
	if !ok {
		return mode, fault.New(fault.Unsupported, "GIMP has no blend mode with the formula of %s", name).
			WithHint("The host canvas has it. For GIMP's nearest mode, which looks different, call gimp_invoke with gimp-layer-set-mode.")
	}
	return mode, nil
}

// onTones mixes stored tones, as the canvas does, where GIMP's default is to mix light.
func onTones(mode int) blending {
	return blending{mode, nonLinearSpace, nonLinearSpace, unionComposite}
}

func (b blending) mixesTones() bool {
	return b.Mode <= lastLegacyMode || b.CompositeSpace == nonLinearSpace
}

func (b blending) name() blend.Mode {
	if name, ok := otherModes[b.Mode]; ok {
		return name
	}
	for name, mode := range layerModes {
		if b.Mode == mode.number || b.Mode == mode.legacy {
			return name
		}
	}
	return blend.Mode("gimp_mode_" + strconv.Itoa(b.Mode))
}
