package blend

// Mode says how a layer's colour combines with the colour beneath it.
type Mode string

// The modes, in the order of Photoshop's menu.
const (
	Normal       Mode = "normal"
	Dissolve     Mode = "dissolve"
	Darken       Mode = "darken"
	Multiply     Mode = "multiply"
	ColorBurn    Mode = "color_burn"
	LinearBurn   Mode = "linear_burn"
	DarkerColor  Mode = "darker_color"
	Lighten      Mode = "lighten"
	Screen       Mode = "screen"
	ColorDodge   Mode = "color_dodge"
	LinearDodge  Mode = "linear_dodge"
	LighterColor Mode = "lighter_color"
	Overlay      Mode = "overlay"
	SoftLight    Mode = "soft_light"
	HardLight    Mode = "hard_light"
	VividLight   Mode = "vivid_light"
	LinearLight  Mode = "linear_light"
	PinLight     Mode = "pin_light"
	HardMix      Mode = "hard_mix"
	Difference   Mode = "difference"
	Exclusion    Mode = "exclusion"
	Subtract     Mode = "subtract"
	Divide       Mode = "divide"
	Hue          Mode = "hue"
	Saturation   Mode = "saturation"
	Color        Mode = "color"
	Luminosity   Mode = "luminosity"
	// PassThrough is for a group whose layers blend straight onto what lies beneath the group. It has no
	// arithmetic of its own, so Over and Atop do not take it.
	PassThrough Mode = "pass_through"
)

// Modes lists every mode, with PassThrough last.
var Modes = []Mode{
	Normal, Dissolve,
	Darken, Multiply, ColorBurn, LinearBurn, DarkerColor,
	Lighten, Screen, ColorDodge, LinearDodge, LighterColor,
	Overlay, SoftLight, HardLight, VividLight, LinearLight, PinLight, HardMix,
	Difference, Exclusion, Subtract, Divide,
	Hue, Saturation, Color, Luminosity,
	PassThrough,
}
