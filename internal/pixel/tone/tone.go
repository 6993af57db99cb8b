// Package tone holds the adjustments: functions from a pixel's colour to a new colour, with Photoshop's
// arithmetic. Settings are in the units of Photoshop's dialogs.
package tone

import (
	"cmp"
	"maps"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/check"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/icc"
)

// Kind names an adjustment.
type Kind string

// The kinds.
const (
	Curves             Kind = "curves"
	Levels             Kind = "levels"
	BrightnessContrast Kind = "brightness_contrast"
	Exposure           Kind = "exposure"
	HueSaturation      Kind = "hue_saturation"
	Vibrance           Kind = "vibrance"
	ColorBalance       Kind = "color_balance"
	Desaturate         Kind = "desaturate"
	Invert             Kind = "invert"
	Threshold          Kind = "threshold"
	Posterize          Kind = "posterize"
	GradientMap        Kind = "gradient_map"
	BlackAndWhite      Kind = "black_and_white"
	ChannelMixer       Kind = "channel_mixer"
	SelectiveColor     Kind = "selective_color"
	PhotoFilter        Kind = "photo_filter"
)

// Channel is what a setting applies to.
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

// Family is a group of like colours.
type Family string

// The families.
const (
	Reds     Family = "reds"
	Yellows  Family = "yellows"
	Greens   Family = "greens"
	Cyans    Family = "cyans"
	Blues    Family = "blues"
	Magentas Family = "magentas"
	Whites   Family = "whites"
	Neutrals Family = "neutrals"
	Blacks   Family = "blacks"
)

// Families are in Photoshop's order, and Hues are those of them that lie around the colour circle.
var (
	Families = []Family{Reds, Yellows, Greens, Cyans, Blues, Magentas, Whites, Neutrals, Blacks}
	Hues     = Families[:6:6]
)

// Adjustment is a kind and its settings. Settings of other kinds are ignored.
type Adjustment struct {
	Kind   Kind                `json:"kind,omitempty"`
	Curves map[Channel][]Point `json:"curves,omitempty"`
	Levels map[Channel]Range   `json:"levels,omitempty"`

	// Brightness runs from -150 to 150 and Contrast from -50 to 100. Neither moves black or white, except in
	// their Legacy form: a straight line, for which both run from -100 to 100.
	Brightness float64 `json:"brightness,omitempty"`
	Contrast   float64 `json:"contrast,omitempty"`
	Legacy     bool    `json:"legacy,omitempty"`

	// Exposure is from -20 to 20 stops. Offset, from -0.5 to 0.5, is added in linear light. A Gamma above 1
	// lightens, and zero means 1.
	Exposure float64 `json:"exposure,omitempty"`
	Offset   float64 `json:"offset,omitempty"`
	Gamma    float64 `json:"gamma,omitempty"`

	// Hue runs from -180 to 180 degrees, Saturation and Lightness from -100 to 100.
	Hue        float64 `json:"hue,omitempty"`
	Saturation float64 `json:"saturation,omitempty"`
	Lightness  float64 `json:"lightness,omitempty"`
	// Colorize gives every pixel the Hue and Saturation, instead of shifting its own by them, and ignores Bands.
	Colorize bool            `json:"colorize,omitempty"`
	Bands    map[Family]Band `json:"bands,omitempty"`

	// Vibrance runs from -100 to 100. Its kind has a Saturation too.
	Vibrance float64 `json:"vibrance,omitempty"`

	Shadows    Balance `json:"shadows,omitzero"`
	Midtones   Balance `json:"midtones,omitzero"`
	Highlights Balance `json:"highlights,omitzero"`
	// PreserveLuminosity belongs to ColorBalance and to PhotoFilter.
	PreserveLuminosity bool `json:"preserve_luminosity,omitempty"`

	Method Method `json:"method,omitempty"`
	// Threshold, from 1 to 255, is the lowest luminosity that turns white.
	Threshold float64 `json:"threshold,omitempty"`
	// Steps, from 2 to 255, is how many tones Posterize leaves in each channel.
	Steps int `json:"steps,omitempty"`
	// Gradient runs from the colour for black to the one for white. Its opacities are ignored.
	Gradient gradient.Gradient `json:"gradient,omitzero"`

	// Grays says how light BlackAndWhite makes each of the Hues, from -200 to 300 percent. Tint, if there is one,
	// colours the result: red, green and blue from 0 to 255.
	Grays map[Family]float64 `json:"grays,omitempty"`
	Tint  *[3]float64        `json:"tint,omitempty"`
	// Mixes are those of ChannelMixer. One for Composite makes grey, in place of the others.
	Mixes map[Channel]Mix `json:"mixes,omitempty"`
	// Inks are those of SelectiveColor. They are shares of the ink that is there, unless Absolute.
	Inks     map[Family]Inks `json:"inks,omitempty"`
	Absolute bool            `json:"absolute,omitempty"`
	// Lab is the colour of a PhotoFilter, with L from 0 to 100, and Density its strength from 0 to 100.
	Lab     [3]float64 `json:"lab,omitzero"`
	Density float64    `json:"density,omitempty"`
}

// Encoding is how a document stores colour. Some adjustments work in linear light, and some on whole 8-bit tones.
type Encoding struct {
	Depth pixel.Depth
	// Profile is nil for sRGB.
	Profile *icc.Profile
}

// Func adjusts one or three planes in place. Many goroutines may call it at once. A single plane stays grey, which
// is the whole result unless the adjustment AddsColor.
type Func func(color [][]float32)

type rules struct {
	title    string
	validate func(Adjustment) error
	compile  func(Adjustment, Encoding) (Func, error)
}

var kinds = map[Kind]rules{
	Curves:             {"Curves", validateCurves, compileCurves},
	Levels:             {"Levels", validateLevels, compileLevels},
	BrightnessContrast: {"Brightness/Contrast", validateBrightness, compileBrightness},
	Exposure:           {"Exposure", validateExposure, compileExposure},
	HueSaturation:      {"Hue/Saturation", validateHueSaturation, compileHueSaturation},
	Vibrance:           {"Vibrance", validateVibrance, compileVibrance},
	ColorBalance:       {"Color Balance", validateBalance, compileBalance},
	Desaturate:         {"Desaturate", validateDesaturate, compileDesaturate},
	Invert:             {"Invert", func(Adjustment) error { return nil }, compileInvert},
	Threshold:          {"Threshold", validateThreshold, compileThreshold},
	Posterize:          {"Posterize", validatePosterize, compilePosterize},
	GradientMap:        {"Gradient Map", validateGradientMap, compileGradientMap},
	BlackAndWhite:      {"Black & White", validateBlackAndWhite, compileBlackAndWhite},
	ChannelMixer:       {"Channel Mixer", validateMixer, compileMixer},
	SelectiveColor:     {"Selective Color", validateSelective, compileSelective},
	PhotoFilter:        {"Photo Filter", validatePhotoFilter, compilePhotoFilter},
}

// Title is what Photoshop calls the kind.
func (k Kind) Title() string { return kinds[k].title }

// Validate returns a fault.Error if the settings of the adjustment's kind are out of range or contradict each
// other, or with fault.Unsupported if they cannot be rendered rightly.
func (a Adjustment) Validate() error {
	if rules, ok := kinds[a.Kind]; ok {
		return rules.validate(a)
	}
	return check.OneOf("kind", a.Kind, slices.Sorted(maps.Keys(kinds))...)
}

// Compile prepares a valid adjustment. It fails only for a profile that colours cannot be converted to.
func (a Adjustment) Compile(encoding Encoding) (Func, error) {
	encoding.Profile = cmp.Or(encoding.Profile, icc.SRGB())
	return kinds[a.Kind].compile(a, encoding)
}

// AddsColor reports whether a valid adjustment can turn grey into colour.
func (a Adjustment) AddsColor() bool {
	color := [][]float32{grayRamp(), grayRamp(), grayRamp()}
	must(a.Compile(Encoding{}))(color)
	same := func(a, b float32) bool { return max(a-b, b-a) < 0.5/255 }
	return !slices.EqualFunc(color[0], color[1], same) || !slices.EqualFunc(color[0], color[2], same)
}
