package effect

import (
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
)

// Blending is how a styled layer meets what lies below it.
type Blending struct {
	// Mode and Fill, from 0 to 1, apply to the content and not to the effects.
	Mode blend.Mode
	Fill float32
	// Amount is each pixel's opacity, which fades the content and the effects together. Nil is opaque.
	Amount []float32
	// Clipped draws as if the backdrop were opaque, and leaves its alpha alone.
	Clipped bool
}

// Draw lays a layer and its effects on dst. The content has alpha, no more of it than the subject's shape, and is
// overwritten.
//
// Photoshop treats a pixel on the edge of the shape as two parts that lie side by side, so that no seam shows
// between a layer and its stroke. Each part is drawn as if it were the whole pixel, and the two are then mixed.
func (p *Prepared) Draw(dst, content *pixel.Block, how Blending) {
	backdrop := dst
	if how.Clipped {
		backdrop = &pixel.Block{Rect: dst.Rect, Planes: dst.Color, Color: dst.Color}
	}
	result := backdrop
	if how.Amount != nil {
		result = clone(backdrop)
		defer result.Release()
	}
	shape := read(p.shape, dst.Rect)
	defer shape.Release()
	switch flat := pixel.HintsOf(p.shape).Flat(dst.Rect); {
	case flat && shape.Color[0][0] == 0:
		p.drawOuter(result)
	case flat && shape.Color[0][0] == 1:
		p.drawInner(result, content, how)
	default:
		inner := clone(backdrop)
		defer inner.Release()
		kernel.Unpremultiply(content.Alpha, shape.Color[0])
		for i, alpha := range content.Alpha {
			if alpha > 1 {
				content.Alpha[i] = 1
			}
		}
		p.drawInner(inner, content, how)
		p.drawOuter(result)
		blend.Fade(result, inner, shape.Color[0])
	}
	if how.Amount != nil {
		blend.Fade(backdrop, result, how.Amount)
	}
}

func (p *Prepared) drawOuter(dst *pixel.Block) {
	p.drawUnconcealed(dst)
	base := clone(dst)
	defer base.Release()
	for _, c := range p.coats {
		switch {
		case c.outer == nil || c.Kind == DropShadow && c.ShowsThrough:
		case c.Kind == Stroke:
			c.replace(dst, base, c.outer)
		default:
			c.lay(dst, c.outer)
		}
	}
}

func (p *Prepared) drawInner(dst, content *pixel.Block, how Blending) {
	p.drawUnconcealed(dst)
	base := clone(dst)
	defer base.Release()
	grouped := func(c coat) bool {
		return p.interiorAsGroup && c.Kind != InnerShadow && c.Kind != Stroke && c.Kind != Bevel
	}
	for _, c := range p.coats {
		if grouped(c) && !c.below() {
			c.lay(content, c.inner)
		}
	}
	blend.OverFilled(dst, content, how.Mode, how.Fill)
	for _, c := range p.coats {
		switch {
		case c.below() || grouped(c):
		case c.Kind != Stroke:
			c.lay(dst, c.inner)
		case c.inner != nil:
			c.replace(dst, base, c.inner)
		}
	}
}

// drawUnconcealed draws the shadows that neither the layer nor its strokes knock out.
func (p *Prepared) drawUnconcealed(dst *pixel.Block) {
	for _, c := range p.coats {
		if c.Kind == DropShadow && c.ShowsThrough {
			c.lay(dst, c.outer)
		}
	}
}

// lay paints the effect over dst, through a matte unless that is nil.
func (c coat) lay(dst *pixel.Block, matte *pixel.Image) {
	if matte != nil && blank(matte, dst.Rect) {
		return
	}
	paint := read(c.paint, dst.Rect)
	defer paint.Release()
	kernel.MultiplyAdd(paint.Alpha, float32(c.Opacity/100), 0)
	if matte != nil {
		amount := read(matte, dst.Rect)
		defer amount.Release()
		kernel.Multiply(paint.Alpha, amount.Color[0])
	}
	blend.OverAsFill(dst, paint, c.Blend)
}

// replace puts a stroke in the place of what the layer has drawn on base so far.
func (c coat) replace(dst, base *pixel.Block, matte *pixel.Image) {
	if c.Overprint || blank(matte, dst.Rect) {
		c.lay(dst, matte)
		return
	}
	stroked, amount := clone(base), read(matte, dst.Rect)
	defer stroked.Release()
	defer amount.Release()
	c.lay(stroked, nil)
	blend.Fade(dst, stroked, amount.Color[0])
}

func blank(matte *pixel.Image, rect image.Rectangle) bool {
	return pixel.HintsOf(matte).Flat(rect) && matte.At(rect.Min.X, rect.Min.Y).R == 0
}

func read(src pixel.Source, rect image.Rectangle) *pixel.Block {
	block := pixel.NewBlock(rect, src.Layout())
	src.Read(block)
	return block
}

func clone(block *pixel.Block) *pixel.Block {
	twin := pixel.NewBlock(block.Rect, pixel.Layout{Gray: len(block.Color) == 1, Alpha: block.Alpha != nil})
	twin.Copy(block)
	return twin
}
