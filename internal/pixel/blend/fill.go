package blend

import (
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/kernel"
)

// neutrals has the eight modes in which fill opacity is not like opacity. It weakens the layer's colour before the
// mode clips, by fading it to the tone that changes nothing. Hard mix has no such tone, but a formula of its own.
var neutrals = map[Mode]float32{
	ColorBurn: 1, LinearBurn: 1, ColorDodge: 0, LinearDodge: 0, Difference: 0, VividLight: 0.5, LinearLight: 0.5, HardMix: 0.5,
}

// OverFilled is Over for a layer with a fill opacity, from 0 to 1, which the alpha of src does not include yet.
// src must have alpha.
func OverFilled(dst, src *pixel.Block, mode Mode, fill float32) {
	if _, special := neutrals[mode]; !special || fill == 1 {
		thin(src, fill)
		Over(dst, src, mode)
		return
	}
	overBy(dst, src, fill, func() { AtopFilled(dst, src, mode, fill) })
}

// OverAsFill is Over for a layer effect, whose alpha acts in each pixel as fill opacity does. src must have alpha.
func OverAsFill(dst, src *pixel.Block, mode Mode) {
	neutral, special := neutrals[mode]
	if !special || mode == HardMix {
		Over(dst, src, mode)
		return
	}
	overBy(dst, src, 1, func() {
		for c, plane := range src.Color {
			formula.Weaken(plane, plane, src.Alpha, neutral)
			channelFormulas[mode](dst.Color[c], plane, dst.Color[c])
		}
	})
}

// overBy lets atop blend src with what dst holds, and shows src plainly, as if from behind, where dst holds nothing.
func overBy(dst, src *pixel.Block, fill float32, atop func()) {
	if dst.Alpha == nil {
		atop()
		return
	}
	behind := pixel.NewBlock(src.Rect, pixel.Layout{Gray: len(src.Color) == 1, Alpha: true})
	defer behind.Release()
	behind.Copy(src)
	thin(behind, fill)
	atop()
	Over(behind, dst, Normal)
	dst.Copy(behind)
}

// AtopFilled is to Atop as OverFilled is to Over.
func AtopFilled(dst, src *pixel.Block, mode Mode, fill float32) {
	neutral, special := neutrals[mode]
	switch {
	case !special || fill == 1:
		thin(src, fill)
	case mode == HardMix:
		for c, plane := range src.Color {
			formula.SoftenedMix(plane, plane, dst.Color[c], fill)
		}
		mode = Normal
	default:
		for _, plane := range src.Color {
			kernel.MultiplyAdd(plane, fill, neutral*(1-fill))
		}
	}
	Atop(dst, src, mode)
}

func thin(b *pixel.Block, fill float32) {
	if fill < 1 {
		kernel.MultiplyAdd(b.Alpha, fill, 0)
	}
}
