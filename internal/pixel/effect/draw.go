package effect

import (
	"image"
	"math"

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
	// Edge, unless it is nil, may change the colours within the shape before they are mixed with those beyond it.
	// The alpha of inner is the shape.
	Edge func(inner, outer *pixel.Block)
}

// Draw lays a layer and its effects on dst. The content has alpha, and no more of it than the subject's shape.
func (p *Prepared) Draw(dst, content *pixel.Block, how Blending) {
	// Cells this small stay in the processor's cache through all the passes, and most lie to one side of the edge.
	const width, height = 128, 32
	if how.Clipped {
		dst = &pixel.Block{Rect: dst.Rect, Planes: dst.Color, Color: dst.Color}
	}
	amount, area := &pixel.Block{Rect: dst.Rect, Planes: [][]float32{how.Amount}}, dst.Rect.Intersect(p.bounds)
	for y := area.Min.Y; y < area.Max.Y; y += height {
		for x := area.Min.X; x < area.Max.X; x += width {
			cell := dst.Part(image.Rect(x, y, x+width, y+height).Intersect(area))
			p.drawCell(cell, content, how)
			if how.Amount != nil {
				cell = faded(dst, cell, amount)
			}
			dst.Copy(cell)
			cell.Release()
		}
	}
}

// faded trades a cell for one that differs from the backdrop only by an amount.
func faded(backdrop, cell, amount *pixel.Block) *pixel.Block {
	result, share := backdrop.Part(cell.Rect), pixel.NewBlock(cell.Rect, pixel.Layout{Gray: true})
	defer cell.Release()
	defer share.Release()
	share.Copy(amount)
	blend.Fade(result, cell, share.Color[0])
	return result
}

// drawCell follows Photoshop in treating a pixel on the edge of the shape as two parts side by side, so that no
// seam shows between a layer and its stroke. Each part is drawn as if it were the whole pixel, and then they are mixed.
func (p *Prepared) drawCell(dst, content *pixel.Block, how Blending) {
	shape := read(p.shape, dst.Rect)
	defer shape.Release()
	covered := shape.Color[0]
	p.drawUnconcealed(dst)
	if all(covered, 0) {
		p.drawOuter(dst)
		return
	}
	content = content.Part(dst.Rect)
	defer content.Release()
	if all(covered, 1) {
		p.drawInner(dst, content, how)
		return
	}
	kernel.Unpremultiply(content.Alpha, covered)
	for i, alpha := range content.Alpha {
		if alpha > 1 {
			content.Alpha[i] = 1
		}
	}
	inner := dst.Part(dst.Rect)
	defer inner.Release()
	p.drawInner(inner, content, how)
	p.drawOuter(dst)
	if how.Edge != nil {
		how.Edge(&pixel.Block{Rect: dst.Rect, Color: inner.Color, Alpha: covered}, dst)
	}
	blend.Fade(dst, inner, covered)
}

func (p *Prepared) drawOuter(dst *pixel.Block) {
	base := dst.Part(dst.Rect)
	defer base.Release()
	for _, c := range p.coats {
		if c.outer != nil && !c.unconcealed() {
			c.lay(dst, base, c.outer)
		}
	}
}

func (p *Prepared) drawInner(dst, content *pixel.Block, how Blending) {
	base := dst.Part(dst.Rect)
	defer base.Release()
	grouped := func(c coat) bool { return p.interiorAsGroup && (c.overlay() || c.Kind == Satin || c.Kind == InnerGlow) }
	for _, c := range p.coats {
		if grouped(c) {
			c.lay(content, nil, c.inner)
		}
	}
	blend.OverFilled(dst, content, how.Mode, how.Fill)
	for _, c := range p.coats {
		if (c.inner != nil || c.overlay()) && !grouped(c) {
			c.lay(dst, base, c.inner)
		}
	}
}

func (p *Prepared) drawUnconcealed(dst *pixel.Block) {
	for _, c := range p.coats {
		if c.unconcealed() {
			c.lay(dst, nil, c.outer)
		}
	}
}

func (c coat) overlay() bool {
	return c.Kind == ColorOverlay || c.Kind == GradientOverlay || c.Kind == PatternOverlay
}

// unconcealed reports whether this is a shadow that neither the layer nor its strokes knock out.
func (c coat) unconcealed() bool { return c.Kind == DropShadow && c.ShowsThrough }

// lay paints the effect over dst, through a matte unless that is nil. A stroke takes the place of what the layer
// has drawn on base so far.
func (c coat) lay(dst, base *pixel.Block, matte *pixel.Image) {
	var amount []float32
	if matte != nil {
		block := read(matte, dst.Rect)
		defer block.Release()
		if amount = block.Color[0]; all(amount, 0) {
			return
		}
	}
	paint := read(c.paint, dst.Rect)
	defer paint.Release()
	kernel.MultiplyAdd(paint.Alpha, float32(c.Opacity/100), 0)
	if c.Kind == Stroke && !c.Overprint {
		stroked := base.Part(base.Rect)
		defer stroked.Release()
		blend.OverAsFill(stroked, paint, c.Blend)
		blend.Fade(dst, stroked, amount)
		return
	}
	if amount != nil {
		kernel.Multiply(paint.Alpha, amount)
	}
	blend.OverAsFill(dst, paint, c.Blend)
}

func all(samples []float32, value float32) bool {
	for _, v := range samples {
		if math.Float32bits(v) != math.Float32bits(value) {
			return false
		}
	}
	return true
}

func read(src pixel.Source, rect image.Rectangle) *pixel.Block {
	block := pixel.NewBlock(rect, src.Layout())
	src.Read(block)
	return block
}
