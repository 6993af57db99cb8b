// Package blend lays one block of pixels on another, with Photoshop's blend modes.
//
// The two blocks of a call have the same rectangle and the same number of colours. Either may lack alpha,
// which makes it opaque.
package blend

import (
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/kernel"
)

// Over lays src on dst, and may overwrite src. The alpha of src includes the layer's opacity and mask.
// Where that is 0, dst stays exactly as it was; where dst is transparent, it takes exactly the colour of src.
func Over(dst, src *pixel.Block, mode Mode) {
	if dst.Alpha == nil {
		Atop(dst, src, mode)
		return
	}
	switch mode {
	case Normal:
	case Dissolve:
		dissolve(src)
	default:
		mixWhereCovered(src, dst, mode)
	}
	if src.Alpha == nil {
		kernel.Fill(dst.Alpha, 1)
	} else {
		formula.Unite(dst.Alpha, src.Alpha, src.Alpha, dst.Alpha)
	}
	lerp(dst, src, src.Alpha)
}

// Atop lays src on dst as if dst were opaque, and leaves the alpha of dst alone. It may overwrite src.
func Atop(dst, src *pixel.Block, mode Mode) {
	switch mode {
	case Normal:
	case Dissolve:
		dissolve(src)
	default:
		mix(src.Color, dst.Color, mode)
	}
	lerp(dst, src, src.Alpha)
}

// Fade moves the colour and alpha of dst towards those of to, by an amount for each pixel that is exact at 0
// and 1. Colours count by their alpha, so the hidden colour of a transparent pixel never shows.
func Fade(dst, to *pixel.Block, amount []float32) {
	if dst.Alpha == nil && to.Alpha == nil {
		lerp(dst, to, amount)
		return
	}
	scratch := pixel.NewBlock(dst.Rect, pixel.Layout{Gray: true, Alpha: true})
	defer scratch.Release()
	share, alpha, target := scratch.Color[0], dst.Alpha, to.Alpha
	if alpha == nil {
		alpha = scratch.Alpha
		kernel.Fill(alpha, 1)
	} else if target == nil {
		target = scratch.Alpha
		kernel.Fill(target, 1)
	}
	formula.Fade(alpha, share, alpha, target, amount)
	lerp(dst, to, share)
}

// mixWhereCovered applies the mode to src only as far as there is something in dst to blend with.
func mixWhereCovered(src, dst *pixel.Block, mode Mode) {
	mixed := pixel.NewBlock(src.Rect, pixel.Layout{Gray: len(src.Color) == 1})
	defer mixed.Release()
	lerp(mixed, src, nil)
	mix(mixed.Color, dst.Color, mode)
	lerp(src, mixed, dst.Alpha)
}

// lerp moves the colour of dst towards that of to. A nil amount moves it all the way.
func lerp(dst, to *pixel.Block, amount []float32) {
	for c, plane := range dst.Color {
		if amount == nil {
			copy(plane, to.Color[c])
		} else {
			kernel.Lerp(plane, to.Color[c], amount)
		}
	}
}

// dissolve turns each pixel's alpha into its chance of being opaque. The dice are a hash of the position, so
// the grain is the same however the picture is cut into blocks.
func dissolve(b *pixel.Block) {
	if b.Alpha == nil {
		return
	}
	for y := b.Rect.Min.Y; y < b.Rect.Max.Y; y++ {
		row := b.Row(len(b.Color), y)
		for i, alpha := range row {
			var shown int32
			if grain(b.Rect.Min.X+i, y) < alpha {
				shown = 1
			}
			row[i] = float32(shown)
		}
	}
}

// grain is evenly spread over [0, 1).
func grain(x, y int) float32 {
	const golden = 0x9e3779b97f4a7c15
	h := (uint64(uint32(x))<<32 | uint64(uint32(y)) + 1) * golden
	h = (h ^ h>>32) * golden
	h = (h ^ h>>32) * golden
	return float32(int32(h>>40)) / (1 << 24)
}
