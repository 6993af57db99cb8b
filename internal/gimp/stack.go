package gimp

import (
	"image"
	"slices"

	"github.com/easel/easel/internal/host"
)

// GIMP has neither clipping nor adjustment layers, so Easel builds them from groups, and hides the scaffolding from
// callers. If the user takes it apart, what is left is shown as the plain groups and layers that it is.

// role marks scaffolding.
type role string

const (
	// A wrapper is an isolated group around a base and the layers clipped to it. It has the base's visibility,
	// opacity and mode.
	wrapperRole role = "clipping"
	// An extent is a hidden, empty layer that makes its group, and so the group's mask, cover the canvas.
	extentRole role = "extent"
)

func newNode(name string, group bool) *node {
	n := &node{properties: properties{Name: name, Visible: true, Opacity: 100, Blend: onTones(normalMode)}, body: body{Group: group, Alpha: true}}
	if group {
		n.Blend = onTones(passThroughMode)
	}
	return n
}

func newExtent(area image.Rectangle) *node {
	n := newNode("Extent (leave empty)", false)
	n.Bounds, n.Visible = area, false
	n.retag(func(t *tag) { t.Role = extentRole })
	return n
}

// kind is for a node that has been folded.
func (n *node) kind() host.LayerKind {
	switch t := n.tag(); {
	case n.Group && t.Adjustment != nil && n.Layers == nil && n.Filters != nil && n.Blend.Mode == passThroughMode, n.bakedAdjustment():
		return host.AdjustmentLayer
	case n.Group:
		return host.GroupLayer
	case n.Typed != typed{}, t.Text != nil && t.Text.Transform != [4]float64{}:
		return host.TextLayer
	}
	return host.PixelLayer
}

// fold returns a copy of the layers as callers see them.
func fold(layers []*node) (folded []*node) {
	for _, physical := range layers {
		n := new(*physical)
		n.Layers = physical.Layers
		if i := slices.IndexFunc(n.Layers, isExtent); i >= 0 {
			n.extent, n.Layers = new(*n.Layers[i]), slices.Delete(slices.Clone(n.Layers), i, i+1)
		}
		if n.Layers = fold(n.Layers); n.tag().Unbased {
			n.foldClipping()
		}
		if !isWrapper(n, physical) {
			folded = append(folded, n)
			continue
		}
		base := n.Layers[len(n.Layers)-1]
		for _, above := range n.Layers[:len(n.Layers)-1] {
			above.foldClipping()
		}
		if base.Blend.Mode != passThroughMode {
			base.Blend = n.Blend
		}
		base.Visible, base.Opacity, base.wrapper = n.Visible, n.Opacity, n
		folded, n.Layers = append(folded, n.Layers...), nil
	}
	return folded
}

// foldClipping marks a layer as clipped, and gives it the composite mode that it will have once it is not.
func (n *node) foldClipping() {
	if n.clipped = true; n.kind() != host.AdjustmentLayer {
		n.Blend.CompositeMode = unionComposite
	}
}

func isExtent(n *node) bool { return !n.Visible && n.tag().Role == extentRole }

func isWrapper(n, physical *node) bool {
	last := len(n.Layers) - 1
	if n.tag().Role != wrapperRole || n.Masked || n.Filters != nil || n.Blend.Mode == passThroughMode || last < 1 || len(physical.Layers) != last+1 {
		return false
	}
	return n.Layers[last].Visible && n.Layers[last].Opacity == 100 && !slices.ContainsFunc(n.Layers[:last], func(above *node) bool {
		return above.Blend.CompositeMode != clipComposite && above.kind() != host.AdjustmentLayer
	})
}

// unfold is the inverse of fold.
func unfold(layers []*node) (unfolded []*node) {
	var above []*node
	for _, logical := range layers {
		n := new(*logical)
		n.Layers, n.clipped, n.wrapper, n.extent = unfold(logical.Layers), false, nil, nil
		if logical.extent != nil {
			n.Layers = append(n.Layers, new(*logical.extent))
		}
		if n.tag().Unbased {
			n.retag(func(t *tag) { t.Unbased = false })
		}
		switch {
		case logical.clipped:
			if logical.kind() != host.AdjustmentLayer {
				n.Blend = confined(n.Blend)
			}
			above = append(above, n)
		case above == nil:
			unfolded = append(unfolded, n)
		default:
			unfolded, above = append(unfolded, wrap(logical.wrapper, above, n)), nil
		}
	}
	for _, n := range above {
		n.retag(func(t *tag) { t.Unbased = true })
	}
	return append(unfolded, above...)
}

func confined(b blending) blending {
	if mode, known := layerModes[b.name()]; b.Mode == passThroughMode {
		b = onTones(normalMode)
	} else if known && b.Mode != mode.number {
		b = onTones(mode.number)
	}
	b.CompositeMode = clipComposite
	return b
}

func wrap(existing *node, above []*node, base *node) *node {
	wrapper := newNode(base.Name+" (clipping)", true)
	wrapper.retag(func(t *tag) { t.Role = wrapperRole })
	if existing != nil {
		*wrapper = *existing
	}
	switch {
	case base.Blend.Mode != passThroughMode:
		if wrapper.Blend = base.Blend; base.Blend.Mode != normalMode {
			base.Blend = onTones(normalMode)
		}
	case wrapper.Blend.Mode != normalMode:
		wrapper.Blend = onTones(normalMode)
	}
	wrapper.Visible, wrapper.Opacity, base.Visible, base.Opacity = base.Visible, base.Opacity, true, 100
	wrapper.Layers = slices.Concat(above, []*node{base})
	return wrapper
}

// reach bounds the pixels that a folded layer has.
func (n *node) reach() (bounds image.Rectangle) {
	if !n.Group && !n.bakedAdjustment() {
		return n.Bounds
	}
	for _, child := range n.Layers {
		if child.Visible && !child.clipped {
			bounds = bounds.Union(child.reach())
		}
	}
	return bounds
}
