package setting

import (
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/wire"
)

type modeCodes struct {
	mode blend.Mode
	// A mode has one code in a layer's record and another in descriptors, where new files may spell it out.
	record, described, spelled string
}

var modes = []modeCodes{
	{blend.Normal, "norm", "Nrml", "normal"},
	{blend.Dissolve, "diss", "Dslv", "dissolve"},
	{blend.Darken, "dark", "Drkn", "darken"},
	{blend.Multiply, "mul ", "Mltp", "multiply"},
	{blend.ColorBurn, "idiv", "CBrn", "colorBurn"},
	{blend.LinearBurn, "lbrn", "linearBurn", ""},
	{blend.DarkerColor, "dkCl", "darkerColor", ""},
	{blend.Lighten, "lite", "Lghn", "lighten"},
	{blend.Screen, "scrn", "Scrn", "screen"},
	{blend.ColorDodge, "div ", "CDdg", "colorDodge"},
	{blend.LinearDodge, "lddg", "linearDodge", ""},
	{blend.LighterColor, "lgCl", "lighterColor", ""},
	{blend.Overlay, "over", "Ovrl", "overlay"},
	{blend.SoftLight, "sLit", "SftL", "softLight"},
	{blend.HardLight, "hLit", "HrdL", "hardLight"},
	{blend.VividLight, "vLit", "vividLight", ""},
	{blend.LinearLight, "lLit", "linearLight", ""},
	{blend.PinLight, "pLit", "pinLight", ""},
	{blend.HardMix, "hMix", "hardMix", ""},
	{blend.Difference, "diff", "Dfrn", "difference"},
	{blend.Exclusion, "smud", "Xclu", "exclusion"},
	{blend.Subtract, "fsub", "blendSubtraction", ""},
	{blend.Divide, "fdiv", "blendDivide", ""},
	{blend.Hue, "hue ", "H   ", "hue"},
	{blend.Saturation, "sat ", "Strt", "saturation"},
	{blend.Color, "colr", "Clr ", "color"},
	{blend.Luminosity, "lum ", "Lmns", "luminosity"},
	{blend.PassThrough, "pass", "passThrough", ""},
}

// Mode reads any of a blend mode's codes. One that is not known is taken as normal.
func Mode(stored string) (mode blend.Mode, known bool) {
	i := slices.IndexFunc(modes, func(m modeCodes) bool {
		return stored != "" && (m.record == stored || m.described == stored || m.spelled == stored)
	})
	return modes[max(i, 0)].mode, i >= 0
}

func codesOf(mode blend.Mode) modeCodes {
	return modes[max(slices.IndexFunc(modes, func(m modeCodes) bool { return m.mode == mode }), 0)]
}

// ModeCode is a mode's code in a layer's record.
func ModeCode(mode blend.Mode) string { return codesOf(mode).record }

// Percent reads an opacity. Photoshop's dialogs take whole percents, and those come back whole.
func Percent(stored uint8) float64 {
	exact := float64(stored) * 100 / math.MaxUint8
	if whole := math.Round(exact); Byte(whole) == stored {
		return whole
	}
	return math.Round(exact*10) / 10
}

// Byte is the inverse of Percent.
func Byte(percent float64) uint8 { return uint8(math.Round(percent * math.MaxUint8 / 100)) }

// flag reads a block of one byte.
func flag(blocks psd.Blocks, key string, missing uint8) uint8 {
	if data := blocks.Find(key).Data; len(data) > 0 {
		return data[0]
	}
	return missing
}

func withFlag(blocks psd.Blocks, key string, missing, value uint8) psd.Blocks {
	if flag(blocks, key, missing) == value {
		return blocks
	}
	return blocks.With(key, []byte{value})
}

// FillOpacity is a percentage.
func FillOpacity(blocks psd.Blocks) float64 { return Percent(flag(blocks, "iOpa", math.MaxUint8)) }

// WithFillOpacity is the inverse of FillOpacity.
func WithFillOpacity(blocks psd.Blocks, percent float64) psd.Blocks {
	return withFlag(blocks, "iOpa", math.MaxUint8, Byte(percent))
}

// Knockout is how far down a layer cuts a hole for itself.
type Knockout uint8

// Shallow reaches the bottom of the layer's group, and Deep the background.
const (
	Shallow Knockout = 1
	Deep    Knockout = 2
)

// Band is one Blend If slider: the tones at which a layer starts to show, shows in full, starts to fade, and is gone.
type Band [4]uint8

// FullBand hides nothing.
var FullBand = Band{0, 0, 255, 255}

// Condition is the Blend If sliders for grey, red, green or blue.
type Condition struct {
	// Channel is 0 for grey, and counts the colours from 1.
	Channel int  `json:"channel"`
	Own     Band `json:"own"`
	Below   Band `json:"below"`
}

// Blending is a layer's advanced blending. The zero value is Photoshop's default.
type Blending struct {
	Knockout Knockout `json:"knockout,omitempty"`
	// ClippedApart makes the layers that are clipped to this one blend with the backdrop rather than with it alone.
	ClippedApart bool `json:"clipped_apart,omitempty"`
	// These make a mask hide the layer's effects rather than shape them.
	MaskHidesEffects   bool `json:"mask_hides_effects,omitempty"`
	VectorHidesEffects bool `json:"vector_hides_effects,omitempty"`
	// Spared are the colours that the layer leaves as they are.
	Spared     [3]bool     `json:"spared,omitzero"`
	Conditions []Condition `json:"conditions,omitempty"`
}

// Blending reads a layer's advanced blending.
func (r *Reader) Blending(l *psd.Layer) (b Blending, gaps Gaps) {
	b = Blending{
		Knockout: min(Knockout(flag(l.Blocks, "knko", 0)), Deep), ClippedApart: flag(l.Blocks, "clbl", 1) == 0,
		MaskHidesEffects: flag(l.Blocks, "lmgm", 0) != 0, VectorHidesEffects: flag(l.Blocks, "vmgm", 0) != 0,
	}
	for spared := (wire.Reader{Rest: l.Blocks.Find("brst").Data}); len(spared.Rest) >= 4; {
		if channel := spared.Uint(4); channel < len(b.Spared) {
			b.Spared[channel] = true
		}
	}
	colors := 3
	if r.gray {
		colors = 1
	}
	for channel := 0; channel <= colors && len(l.Ranges) >= 8*(channel+1); channel++ {
		if c := (Condition{channel, Band(l.Ranges[8*channel:]), Band(l.Ranges[8*channel+4:])}); c.Own != FullBand || c.Below != FullBand {
			b.Conditions = append(b.Conditions, c)
		}
	}
	if flag(l.Blocks, "tsly", 1) == 0 {
		gaps.add("Transparency Shapes Layer switched off")
	}
	return b, gaps
}

// Artboard confines a group to a rectangle, and may put a colour behind it.
type Artboard struct {
	Rect  image.Rectangle `json:"rect"`
	Color *[3]float32     `json:"color,omitempty"`
}

var artboardKeys = []string{"artb", "artd", "abdd"}

// Artboard returns nil for an ordinary group.
func (r *Reader) Artboard(blocks psd.Blocks) (board *Artboard, gaps Gaps) {
	d := describe(blocks, artboardKeys...)
	rect := d.Object.Object("artboardRect")
	if rect == nil {
		return nil, nil
	}
	side := func(key string) int {
		return int(math.Round(min(max(rect.Number(key, 0), math.MinInt32), math.MaxInt32)))
	}
	board = &Artboard{Rect: image.Rect(side("Left"), side("Top "), side("Rght"), side("Btom"))}
	const white, black, transparent = 1, 2, 3
	switch d.Number("artboardBackgroundType", transparent) {
	case white:
		board.Color = &[3]float32{1, 1, 1}
	case black:
		board.Color = &[3]float32{}
	case transparent:
	default:
		board.Color = new(r.color(d.Object.Object("Clr "), &gaps))
	}
	return board, gaps
}
