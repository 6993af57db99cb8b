package gimp

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
)

// add ends a batch that makes an item, and puts a node for that item into the stack.
func (e *editor) add(ctx context.Context, added host.Added, n *node, b *pdb.Batch, item pdb.Ref) error {
	tattoo := b.Call("gimp-item-get-tattoo", item)
	if err := e.gimp.Run(ctx, b); err != nil {
		return err
	}
	n.item, n.Tattoo = item.ID(), tattoo.Int()
	e.outcome.Created[added.As] = host.LayerID(e.layerHandle(n.Tattoo))
	return e.insert(n, added.Place)
}

func (e *editor) addBlank(ctx context.Context, added host.Added, n *node) error {
	var b pdb.Batch
	return e.add(ctx, added, n, &b, e.blank(&b, n))
}

func (e *editor) insert(n *node, place host.Place) error {
	siblings, index := &e.layers, 0
	if place.Layer != "" {
		var err error
		if siblings, index, err = e.siblings(place.Layer); err != nil {
			return err
		}
		if place.Relation == host.Top || place.Relation == host.Bottom {
			siblings, index = &(*siblings)[index].Layers, 0
		}
	}
	switch place.Relation {
	case host.Bottom:
		index = len(*siblings)
	case host.Below:
		index++
	}
	*siblings = slices.Insert(*siblings, index, n)
	return nil
}

func (e *editor) allowColor(ctx context.Context) error {
	if e.live.Base != grayBase {
		return nil
	}
	e.note("The document was grey, and is now RGB so that it can hold colour.")
	if err := e.unbakeAll(ctx); err != nil {
		return err
	}
	return e.directly(ctx, func() error {
		if err := e.touch(ctx, everything); err != nil {
			return err
		}
		rgb := e.live.frame
		rgb.Base, rgb.Profile = rgbBase, ""
		if err := e.storeBefore(ctx, rgb.format); err != nil {
			return err
		}
		return e.reframe(ctx, rgb)
	})
}

// adopt converts an image from a profile to the document's colours and depth.
func (e *editor) adopt(ctx context.Context, m *pixel.Image, from *icc.Profile) (*pixel.Image, error) {
	if !m.Neutral() {
		if err := e.allowColor(ctx); err != nil {
			return nil, err
		}
	}
	to, err := e.profile(e.live.format)
	if err != nil {
		return nil, err
	}
	layout := e.live.layout()
	layout.Alpha = m.Layout().Alpha
	src, err := host.InOwnColors(m, from, to, layout, &e.outcome.Notes)
	if err != nil {
		return nil, err
	}
	converted, err := pixel.Render(ctx, src, m.Bounds())
	if err != nil || converted.Layout() == layout {
		return converted, err
	}
	return pixel.Render(ctx, converted.As(layout), m.Bounds())
}

func (e *editor) addPixels(ctx context.Context, op host.AddPixels) error {
	n := newNode(op.Name, false)
	if op.Image == nil {
		n.Bounds = e.live.bounds()
		return e.addBlank(ctx, op.Added, n)
	}
	m, err := e.adopt(ctx, op.Image, op.Profile)
	if err != nil {
		return err
	}
	var b pdb.Batch
	n.Bounds = m.Bounds()
	item := e.track(b.NewLayer(e.id, "Layer", m))
	b.Call("gimp-layer-add-alpha", item)
	return e.add(ctx, op.Added, n, &b, item)
}

func (e *editor) stamp(ctx context.Context, op host.Stamp) error {
	if err := e.bakeAll(ctx); err != nil {
		return err
	}
	n := newNode(op.Name, false)
	n.Bounds = e.live.bounds()
	flat, err := e.flatten(ctx, nil, n.Bounds)
	if err != nil {
		return err
	}
	return e.add(ctx, op.Added, n, new(pdb.Batch), flat)
}

func (e *editor) duplicate(ctx context.Context, op host.Duplicate) error {
	return e.on(ctx, op.Layer, func(original *node) error {
		twin, q := cloneTree([]*node{original})[0], newRounds()
		var item pdb.Ref
		for n := range walk([]*node{twin}) {
			copied := e.track(copyLayer(q, n))
			tattoo := q.Call("gimp-item-get-tattoo", copied)
			q.then(func() { n.item, n.Tattoo = copied.ID(), tattoo.Int() })
			if n.wrapper = nil; n.extent != nil {
				n.extent = newExtent(n.extent.Bounds)
			}
			if n == twin {
				item = copied
			}
		}
		if err := e.copying(ctx, q, hasFilters(twin)); err != nil {
			return err
		}
		// An opaque copy looks the same either way, and later fades as it would on the canvas.
		if twin.Name = op.Name; twin.opaque() && !twin.Blend.mixesTones() {
			twin.Blend = onTones(normalMode)
		}
		return e.add(ctx, op.Added, twin, new(pdb.Batch), item)
	})
}

func (n *node) opaque() bool {
	return !n.Group && !n.Alpha && !n.MaskOn && n.Opacity == 100 && n.Blend.name() == blend.Normal
}

func (e *editor) merge(ctx context.Context, op host.Merge) error {
	if err := e.bakeAll(ctx); err != nil {
		return err
	}
	var tattoos []int
	var lowest *node
	merged := newNode(op.Name, false)
	for _, id := range op.Layers {
		n, err := e.find(id)
		if err != nil {
			return err
		}
		tattoos, lowest, merged.Bounds = append(tattoos, n.Tattoo), n, merged.Bounds.Union(n.reach())
	}
	merged.Bounds = cmp.Or(merged.Bounds, e.live.bounds())
	if err := e.limits.CheckPicture(merged.Bounds.Size(), e.live.layout()); err != nil {
		return err
	}
	flat, err := e.flatten(ctx, func(layers []*node) (chosen []*node) {
		index := byTattoo(layers)
		for _, tattoo := range tattoos {
			chosen = append(chosen, index[tattoo])
		}
		// These share a base outside the merge, to which the result is clipped instead.
		for i := len(chosen) - 1; i >= 0 && chosen[i].clipped; i-- {
			chosen[i].clipped = false
		}
		return chosen
	}, merged.Bounds)
	if err != nil {
		return err
	}
	// Dissolve is in the merged pixels already.
	if merged.clipped = lowest.clipped; lowest.Blend.Mode != passThroughMode && lowest.Blend.Mode != dissolveMode {
		merged.Blend = lowest.Blend
	}
	below := host.Added{As: op.As, Place: host.Place{Relation: host.Below, Layer: op.Layers[len(op.Layers)-1]}}
	if err := e.add(ctx, below, merged, new(pdb.Batch), flat); err != nil {
		return err
	}
	siblings, _ := locate(&e.layers, merged.Tattoo)
	*siblings = slices.DeleteFunc(*siblings, only(tattoos...))
	return nil
}

func (e *editor) delete(id host.LayerID) error {
	siblings, index, err := e.siblings(id)
	if err != nil {
		return err
	}
	wasSelected := len(e.selected) == 1 && (*siblings)[index].among(e.selected)
	if *siblings = slices.Delete(*siblings, index, index+1); wasSelected && len(*siblings) > 0 {
		e.selected = []int{(*siblings)[min(index, len(*siblings)-1)].Tattoo}
	}
	return nil
}

func (e *editor) reorder(op host.Reorder) error {
	siblings, index, err := e.siblings(op.Layer)
	if err != nil {
		return err
	}
	n := (*siblings)[index]
	*siblings = slices.Delete(*siblings, index, index+1)
	return e.insert(n, op.Place)
}

func (e *editor) update(ctx context.Context, op host.Update) error {
	n, err := e.find(op.Layer)
	if err != nil {
		return err
	}
	n.Name, n.Visible, n.clipped = *cmp.Or(op.Name, &n.Name), *cmp.Or(op.Visible, &n.Visible), *cmp.Or(op.Clipped, &n.clipped)
	n.Opacity = tidy(*cmp.Or(op.Opacity, &n.Opacity))
	switch {
	case op.Blend == nil:
		if op.Opacity != nil {
			e.noteLinear(n)
		}
		return nil
	case n.kind() == host.AdjustmentLayer:
		return e.on(ctx, op.Layer, func(n *node) error { return e.setAdjustment(ctx, n, *n.tag().Adjustment, *op.Blend) })
	}
	mode, err := modeFor(*op.Blend)
	if err != nil || n.Blend.name() == *op.Blend && n.Blend.mixesTones() {
		return err
	}
	if n.Blend = onTones(mode.number); mode.legacy != 0 && e.onOpaque(n) {
		n.Blend = blending{Mode: mode.legacy}
	} else if mode.overshoots {
		e.noteOvershoot(*op.Blend)
	}
	return nil
}

func (e *editor) noteLinear(n *node) {
	if !n.Blend.mixesTones() {
		e.note("%q mixes in linear light, as GIMP's own layers do, so a fade looks lighter than on the canvas. Setting its blend changes that.", n.Name)
	}
}

func (e *editor) noteOvershoot(mode blend.Mode) {
	e.note("GIMP does not clip %s at black and white, so where the layer is not fully opaque it acts more strongly than on the canvas.", mode)
}

// onOpaque reports whether a layer is at the top level, above one that hides the whole canvas.
func (e *editor) onOpaque(n *node) bool {
	index := slices.Index(e.layers, n)
	return index >= 0 && !n.clipped && slices.ContainsFunc(e.layers[index+1:], func(below *node) bool {
		return below.Visible && !below.clipped && below.opaque() && e.live.bounds().In(below.Bounds)
	})
}

func (e *editor) selectLayers(ids []host.LayerID) error {
	e.selected = nil
	for _, id := range ids {
		n, err := e.find(id)
		if err != nil {
			return err
		}
		e.selected = append(e.selected, n.Tattoo)
	}
	slices.Sort(e.selected)
	return nil
}

// supplant puts another item behind a layer's handle. The item has the bounds given, and no mask.
func (e *editor) supplant(ctx context.Context, n *node, item pdb.Ref, bounds image.Rectangle) error {
	var b pdb.Batch
	locked := b.Call("gimp-item-get-lock-content", n.item)
	if err := e.gimp.Run(ctx, &b); err != nil {
		return err
	}
	if locked.Bool() {
		return fault.New(fault.HostRefused, "the user has locked %q in GIMP", n.Name).WithHint("Ask them to unlock it.")
	}
	n.item, n.Bounds, n.Masked = item.ID(), bounds, false
	return e.flush(ctx)
}

// repaint gives a layer new bounds, to which its mask is cut, and replaces some of its pixels.
func (e *editor) repaint(ctx context.Context, n *node, bounds image.Rectangle, m *pixel.Image) error {
	var b pdb.Batch
	if !n.Alpha && (m.Layout().Alpha || bounds != n.Bounds && bounds != m.Bounds()) {
		b.Call("gimp-layer-add-alpha", n.item)
	}
	resizeLayer(&b, n, bounds)
	b.WritePixels(n.item, m.Moved(bounds.Min.Mul(-1)))
	return e.rework(ctx, n.Tattoo, &b)
}

func resizeLayer(b *pdb.Batch, n *node, to image.Rectangle) {
	if shift := n.Bounds.Min.Sub(to.Min); to != n.Bounds {
		b.Call("gimp-layer-resize", n.item, to.Dx(), to.Dy(), shift.X, shift.Y)
	}
}
