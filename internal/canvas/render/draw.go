package render

import (
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
)

// combiner is blend.Over, or blend.Atop for a clipped layer.
type combiner func(dst, src *pixel.Block, mode blend.Mode)

// plain reports whether the node over nothing is just its content.
func (n *node) plain() bool { return n.full() && n.clipped == nil && n.mode != blend.Dissolve }

func (n *node) full() bool { return n.mask == nil && n.opacity == 1 }

// drawIsolated sets dst to the nodes over nothing. dst lacks alpha only if the first node is opaque.
func drawIsolated(dst *pixel.Block, nodes []*node) {
	// A picture over nothing is itself, whatever its mode. Reading it in place saves a pass over the block, and
	// keeps the colour under transparent pixels.
	if len(nodes) > 0 && nodes[0].pixels != nil && nodes[0].full() && nodes[0].mode != blend.Dissolve {
		nodes[0].content(dst)
		nodes = nodes[1:]
	} else {
		dst.Clear()
	}
	drawAll(dst, nodes, false)
}

func drawAll(dst *pixel.Block, nodes []*node, clipped bool) {
	for _, n := range nodes {
		switch {
		case !n.bounds.Overlaps(dst.Rect):
		case n.adjust != nil:
			n.drawAdjustment(dst)
		case clipped:
			n.drawContent(dst, blend.Atop)
		case n.mode == blend.PassThrough && n.clipped == nil:
			n.drawThrough(dst)
		default:
			n.drawContent(dst, blend.Over)
		}
	}
}

// content sets dst to a pixel layer or an isolated group, with the layers clipped to it.
func (n *node) content(dst *pixel.Block) {
	if n.pixels != nil {
		n.pixels.Read(dst)
	} else {
		drawIsolated(dst, n.children)
	}
	drawAll(dst, n.clipped, true)
}

func (n *node) drawContent(dst *pixel.Block, combine combiner) {
	src := like(dst, true)
	defer src.Release()
	n.content(src)
	n.cover(src.Alpha, dst.Rect)
	mode := n.mode
	if mode == blend.PassThrough {
		mode = blend.Normal
	}
	combine(dst, src, mode)
}

func (n *node) drawAdjustment(dst *pixel.Block) {
	if n.plain() && n.mode == blend.Normal {
		n.adjust(dst.Color)
		return
	}
	adjusted := like(dst, true)
	defer adjusted.Release()
	for c, plane := range dst.Color {
		copy(adjusted.Color[c], plane)
	}
	n.adjust(adjusted.Color)
	kernel.Fill(adjusted.Alpha, 1)
	drawAll(adjusted, n.clipped, true)
	n.cover(adjusted.Alpha, dst.Rect)
	blend.Atop(dst, adjusted, n.mode)
}

// drawThrough draws a group's contents straight onto what lies below the group.
func (n *node) drawThrough(dst *pixel.Block) {
	if n.full() {
		drawAll(dst, n.children, false)
		return
	}
	drawn, amount := like(dst, dst.Alpha != nil), pixel.NewBlock(dst.Rect, pixel.Layout{Gray: true})
	defer drawn.Release()
	defer amount.Release()
	drawn.Copy(dst)
	drawAll(drawn, n.children, false)
	kernel.Fill(amount.Color[0], 1)
	n.cover(amount.Color[0], dst.Rect)
	blend.Fade(dst, drawn, amount.Color[0])
}

// cover multiplies a plane of alpha by the node's opacity and mask.
func (n *node) cover(alpha []float32, rect image.Rectangle) {
	if n.opacity < 1 {
		kernel.MultiplyAdd(alpha, n.opacity, 0)
	}
	if n.mask != nil {
		mask := pixel.NewBlock(rect, n.mask.Layout())
		defer mask.Release()
		n.mask.Read(mask)
		kernel.Multiply(alpha, mask.Color[0])
	}
}

// like returns a block with the rectangle and colours of another.
func like(block *pixel.Block, alpha bool) *pixel.Block {
	return pixel.NewBlock(block.Rect, pixel.Layout{Gray: len(block.Color) == 1, Alpha: alpha})
}
