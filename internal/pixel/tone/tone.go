// Package tone holds the adjustments: functions from a pixel's colour to a new colour, with Photoshop's
// arithmetic. Settings are in the units of Photoshop's dialogs.
package tone

import "slices"

// Kind names an adjustment.
type Kind string

// The kinds.
const (
	Curves             Kind = "curves"
	Levels             Kind = "levels"
	BrightnessContrast Kind = "brightness_contrast"
	HueSaturation      Kind = "hue_saturation"
	Desaturate         Kind = "desaturate"
)

// Channel is what a curve or a range applies to.
type Channel string

// The channels. Composite applies to every colour, after that colour's own setting. It is the only one that
// applies to grey.
const (
	Composite Channel = "rgb"
	Red       Channel = "red"
	Green     Channel = "green"
	Blue      Channel = "blue"
)

// colorChannels are in the order of the planes.
var colorChannels = []Channel{Red, Green, Blue}

// Point is an input and the output that a curve gives it, each from 0 to 255.
type Point [2]float64

// Range is one channel's levels. Tones run from 0 to 255, and a gamma above 1 lightens.
type Range struct {
	InputBlack  float64 `json:"input_black,omitempty"`
	InputWhite  float64 `json:"input_white,omitempty"`
	Gamma       float64 `json:"gamma,omitempty"`
	OutputBlack float64 `json:"output_black,omitempty"`
	OutputWhite float64 `json:"output_white,omitempty"`
}

// FullRange changes nothing.
var FullRange = Range{InputWhite: 255, Gamma: 1, OutputWhite: 255}

// Method says which grey stands for a colour.
type Method string

// The methods.
const (
	// Lightness is halfway between the highest and lowest channel, as in Photoshop's Desaturate. It is the default.
	Lightness Method = "lightness"
	// Luminosity weighs the channels as the eye does, so that yellow stays lighter than blue.
	Luminosity Method = "luminosity"
)

// Adjustment is a kind and its settings. Settings of other kinds are ignored.
type Adjustment struct {
	Kind   Kind                `json:"kind,omitempty"`
	Curves map[Channel][]Point `json:"curves,omitempty"`
	Levels map[Channel]Range   `json:"levels,omitempty"`
	// Brightness runs from -150 to 150 and Contrast from -50 to 100. Neither moves black or white.
	Brightness float64 `json:"brightness,omitempty"`
	Contrast   float64 `json:"contrast,omitempty"`
	// Hue runs from -180 to 180 degrees, Saturation and Lightness from -100 to 100.
	Hue        float64 `json:"hue,omitempty"`
	Saturation float64 `json:"saturation,omitempty"`
	Lightness  float64 `json:"lightness,omitempty"`
	// Colorize gives every pixel the Hue and Saturation, instead of shifting its own by them.
	Colorize bool   `json:"colorize,omitempty"`
	Method   Method `json:"method,omitempty"`
}

// AddsColor reports whether the adjustment can turn grey into colour.
func (a Adjustment) AddsColor() bool {
	if a.Kind == HueSaturation {
		return a.Colorize && a.Saturation > 0
	}
	return slices.ContainsFunc(colorChannels, a.changes)
}

// Compile returns a function that adjusts one or three planes in place, and that many goroutines may call at
// once. The adjustment must be valid. A single plane stays grey, so it gets only the part that adds no colour.
func (a Adjustment) Compile() func(color [][]float32) {
	switch a.Kind {
	case HueSaturation:
		return a.compileHueSaturation()
	case Desaturate:
		return func(color [][]float32) { desaturate(color, a.Method) }
	default:
		return a.compileChannels()
	}
}
