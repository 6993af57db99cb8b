package pixel

import (
	"image"

	"github.com/easel/easel/internal/pixel/kernel"
)

// Masked views an Image, or another source that has alpha, with that alpha multiplied by a mask.
func Masked(src, mask Source) Source {
	if m, ok := src.(*Image); ok {
		src = m.Transparent()
	}
	own, covering := HintsOf(src), HintsOf(mask)
	return WithHints(Func(src.Layout(), func(dst *Block) {
		amount := NewBlock(dst.Rect, mask.Layout())
		defer amount.Release()
		src.Read(dst)
		mask.Read(amount)
		kernel.Multiply(dst.Alpha, amount.Color[0])
	}), Hints{Core: Everywhere, Flat: func(rect image.Rectangle) bool { return own.Flat(rect) && covering.Flat(rect) }})
}

// Joined returns a mask that depends on two others, pixel by pixel. It has the layout of the first.
func Joined(first, second Source, join func(a, b float32) float32) Source {
	a, b := HintsOf(first), HintsOf(second)
	return WithHints(Func(first.Layout(), func(dst *Block) {
		other := NewBlock(dst.Rect, second.Layout())
		defer other.Release()
		first.Read(dst)
		second.Read(other)
		for i, v := range other.Color[0] {
			dst.Color[0][i] = join(dst.Color[0][i], v)
		}
	}), Hints{Core: a.Core.Union(b.Core), Flat: func(rect image.Rectangle) bool { return a.Flat(rect) && b.Flat(rect) }})
}
