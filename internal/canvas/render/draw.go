package render

import (
	"image"
	"slices"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/psd/setting"
)

// stage is how a list of nodes meets what is already drawn.
type stage struct {
	// clipped leaves its alpha alone.
	clipped bool
	// shallow and deep are what knockouts uncover. Nil is nothing.
	shallow, deep *pixel.Block
	// under is the backdrop of a pass-through group that has to be drawn apart. Blend modes see it, adjustments do not.
	under *pixel.Block
}

// full reports whether nothing fades or hides the node's content.
func (n *node) full() bool {
	return n.masks == nil && n.veils == nil && n.opacity == 1 && n.fill == 1 && n.style == nil && n.Conditions == nil && n.Spared == [3]bool{}
}

// itself reports whether the node over nothing is just its content.
func (n *node) itself() bool { return n.full() && n.mode != blend.Dissolve && !n.ClippedApart }

// through reports whether the node is a group whose contents are drawn straight onto what lies below it.
func (n *node) through() bool {
	return n.mode == blend.PassThrough && !n.base && n.fill == 1 && n.style == nil && n.Conditions == nil && n.Knockout == 0
}

func knocksOut(n *node) bool {
	return n.Knockout != 0 || n.through() && slices.ContainsFunc(n.children, knocksOut)
}

// drawIsolated sets dst to the nodes over nothing. dst lacks alpha only if the first node is opaque.
func drawIsolated(dst *pixel.Block, nodes []*node) {
	// A picture over nothing is itself, whatever its mode. Reading it in place saves a pass over the block, and
	// keeps the colour under transparent pixels.
	if len(nodes) == 0 || nodes[0].pixels == nil || !nodes[0].itself() {
		dst.Clear()
		stage{}.draw(dst, nodes)
		return
	}
	nodes[0].content(dst)
	var s stage
	if nodes[0].background && slices.ContainsFunc(nodes, knocksOut) {
		s.deep = clone(dst)
		s.shallow = s.deep
		defer s.deep.Release()
	}
	s.draw(dst, nodes[1:])
}

func (s stage) draw(dst *pixel.Block, nodes []*node) {
	for _, n := range nodes {
		switch part := n.bounds.Intersect(dst.Rect); {
		case part.Empty():
		case 2*part.Dx()*part.Dy() < len(dst.Color[0]) && s == stage{clipped: s.clipped}:
			// A small layer then costs what it covers.
			covered := pixel.NewBlock(part, pixel.Layout{Gray: len(dst.Color) == 1, Alpha: dst.Alpha != nil})
			covered.Copy(dst)
			s.draw(covered, []*node{n})
			dst.Copy(covered)
			covered.Release()
		case n.Spared == [3]bool{}:
			s.drawNode(dst, n)
		default:
			before := clone(dst)
			s.drawNode(dst, n)
			for c, plane := range dst.Color {
				if n.Spared[c] {
					copy(plane, before.Color[c])
				}
			}
			before.Release()
		}
	}
}

func (s stage) drawNode(dst *pixel.Block, n *node) {
	switch {
	case n.adjust != nil:
		n.drawAdjustment(dst)
	case n.through() && !s.clipped:
		s.drawThrough(dst, n)
	default:
		s.drawContent(dst, n)
	}
}

// content sets dst to a pixel layer or an isolated group, with the layers clipped to it.
func (n *node) content(dst *pixel.Block) {
	if n.pixels != nil {
		n.pixels.Read(dst)
	} else {
		drawIsolated(dst, n.children)
	}
	n.addClipped(dst)
}

func (n *node) addClipped(content *pixel.Block) {
	if !n.ClippedApart {
		stage{clipped: true}.draw(content, n.clipped)
	}
}

// backdrop returns all that a blend mode would meet if it were drawn on dst.
func (s stage) backdrop(dst *pixel.Block) *pixel.Block {
	top := clone(dst)
	if s.under == nil {
		return top
	}
	defer top.Release()
	all := clone(s.under)
	blend.Over(all, top, blend.Normal)
	return all
}

func (s stage) drawContent(dst *pixel.Block, n *node) {
	src := like(dst, true)
	defer src.Release()
	if n.mode == blend.PassThrough {
		under := s.backdrop(dst)
		src.Clear()
		stage{under: under}.draw(src, n.children)
		under.Release()
		n.addClipped(src)
	} else {
		n.content(src)
	}
	multiply(src.Alpha, n.masks, dst.Rect)
	n.applyConditions(src, dst)
	apart := n.ClippedApart && n.clipped != nil
	if !apart && n.Knockout == 0 {
		s.combine(dst, src, n)
		return
	}
	shape := n.amount(dst.Rect)
	defer shape.Release()
	kernel.Multiply(shape.Color[0], src.Alpha)
	if n.Knockout == 0 || s.clipped || n.style != nil {
		s.combine(dst, src, n)
	} else {
		s.knockOut(dst, src, shape.Color[0], n)
	}
	if apart {
		drawn := clone(dst)
		defer drawn.Release()
		s.draw(drawn, n.clipped)
		blend.Fade(dst, drawn, shape.Color[0])
	}
}

func (n *node) contentMode() blend.Mode {
	if n.mode == blend.PassThrough {
		return blend.Normal
	}
	return n.mode
}

// combine lays content, whose alpha holds the node's masks, on dst.
func (s stage) combine(dst, src *pixel.Block, n *node) {
	if n.style != nil {
		how := effect.Blending{Mode: n.contentMode(), Fill: n.fill, Clipped: s.clipped}
		if n.opacity < 1 || n.veils != nil {
			amount := n.amount(dst.Rect)
			defer amount.Release()
			how.Amount = amount.Color[0]
		}
		if n.text {
			how.Edge = func(inner, outer *pixel.Block) { mixAsText(inner, outer, 1, s.clipped) }
		}
		n.style.Draw(dst, src, how)
		return
	}
	n.fade(src.Alpha, dst.Rect)
	mode := n.contentMode()
	switch {
	case mode == blend.Normal && n.text:
		mixAsText(src, dst, n.fill, s.clipped)
	case mode != blend.Normal && mode != blend.Dissolve && s.under != nil:
		s.mixWithBackdrop(src, dst, mode)
		mode = blend.Normal
	}
	if s.clipped {
		blend.AtopFilled(dst, src, mode, n.fill)
	} else {
		blend.OverFilled(dst, src, mode, n.fill)
	}
}

// mixWithBackdrop gives src the colours that its mode makes.
func (s stage) mixWithBackdrop(src, dst *pixel.Block, mode blend.Mode) {
	mixed := s.backdrop(dst)
	defer mixed.Release()
	blend.Over(mixed, &pixel.Block{Rect: src.Rect, Planes: src.Color, Color: src.Color}, mode)
	for c, plane := range src.Color {
		copy(plane, mixed.Color[c])
	}
}

// knockOut lays content on what the node uncovers, and puts that in the place of dst as far as shape says.
func (s stage) knockOut(dst, src *pixel.Block, shape []float32, n *node) {
	uncovered, floor := like(dst, true), s.shallow
	defer uncovered.Release()
	if n.Knockout == setting.Deep {
		floor = s.deep
	}
	if uncovered.Clear(); floor != nil {
		uncovered.Copy(floor)
	}
	kernel.Fill(src.Alpha, 1)
	blend.OverFilled(uncovered, src, n.contentMode(), n.fill)
	blend.Fade(dst, uncovered, shape)
}

func (n *node) drawAdjustment(dst *pixel.Block) {
	if n.full() && n.clipped == nil && n.mode == blend.Normal {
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
	stage{clipped: true}.draw(adjusted, n.clipped)
	multiply(adjusted.Alpha, n.masks, dst.Rect)
	n.applyConditions(adjusted, dst)
	stage{clipped: true}.combine(dst, adjusted, n)
}

func (s stage) drawThrough(dst *pixel.Block, n *node) {
	if slices.ContainsFunc(n.children, knocksOut) {
		s.shallow = clone(dst)
		defer s.shallow.Release()
	}
	if n.full() {
		s.draw(dst, n.children)
		return
	}
	drawn, amount := clone(dst), n.amount(dst.Rect)
	defer drawn.Release()
	defer amount.Release()
	s.draw(drawn, n.children)
	multiply(amount.Color[0], n.masks, dst.Rect)
	blend.Fade(dst, drawn, amount.Color[0])
}

// applyConditions multiplies the alpha of src by what the Blend If sliders let through.
func (n *node) applyConditions(src, below *pixel.Block) {
	for _, c := range n.Conditions {
		for i := range src.Alpha {
			hidden := 1 - passes(c.Below, toneOf(below, c.Channel, i))
			if below.Alpha != nil {
				hidden *= below.Alpha[i]
			}
			src.Alpha[i] *= passes(c.Own, toneOf(src, c.Channel, i)) * (1 - hidden)
		}
	}
}

// toneOf is a pixel's grey, or a colour counted from 1, from 0 to 255.
func toneOf(b *pixel.Block, channel, i int) float32 {
	if channel == 0 && len(b.Color) == 3 {
		return 255 * (0.3*b.Color[0][i] + 0.59*b.Color[1][i] + 0.11*b.Color[2][i])
	}
	return 255 * b.Color[min(max(channel-1, 0), len(b.Color)-1)][i]
}

// passes is 1 between a band's inner handles, and falls to 0 one tone past its outer ones.
func passes(band setting.Band, tone float32) float32 {
	tone = float32(int32(tone + 0.5))
	ramp := func(distance float32, from, to uint8) float32 {
		return (distance + 1) / (float32(max(from, to)-min(from, to)) + 1)
	}
	return max(min(ramp(tone-float32(band[0]), band[0], band[1]), ramp(float32(band[3])-tone, band[2], band[3]), 1), 0)
}

// fade multiplies a plane of alpha by the node's opacity and veils.
func (n *node) fade(alpha []float32, rect image.Rectangle) {
	if n.opacity < 1 {
		kernel.MultiplyAdd(alpha, n.opacity, 0)
	}
	multiply(alpha, n.veils, rect)
}

// amount returns what fade multiplies by.
func (n *node) amount(rect image.Rectangle) *pixel.Block {
	amount := pixel.NewBlock(rect, pixel.Layout{Gray: true})
	kernel.Fill(amount.Color[0], 1)
	n.fade(amount.Color[0], rect)
	return amount
}

func multiply(alpha []float32, masks []pixel.Source, rect image.Rectangle) {
	for _, source := range masks {
		mask := pixel.NewBlock(rect, source.Layout())
		source.Read(mask)
		kernel.Multiply(alpha, mask.Color[0])
		mask.Release()
	}
}

// like returns a block with the rectangle and colours of another.
func like(block *pixel.Block, alpha bool) *pixel.Block {
	return pixel.NewBlock(block.Rect, pixel.Layout{Gray: len(block.Color) == 1, Alpha: alpha})
}

func clone(block *pixel.Block) *pixel.Block { return block.Part(block.Rect) }
