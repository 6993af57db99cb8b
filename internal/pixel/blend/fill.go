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
	if dst.Alpha == nil {
		AtopFilled(dst, src, mode, fill)
		return
	}
	// The layer blends with what is there, and shows plainly, as if from behind, where there is nothing.
	behind := pixel.NewBlock(src.Rect, pixel.Layout{Gray: len(src.Color) == 1, Alpha: true})
	defer behind.Release()
	behind.Copy(src)
	thin(behind, fill)
	AtopFilled(dst, src, mode, fill)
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
