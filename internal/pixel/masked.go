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
