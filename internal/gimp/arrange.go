package gimp

import (
	"cmp"
	"context"
	"slices"

	"github.com/easel/easel/internal/gimp/pdb"
)

// arrange makes these the image's layers, with these of them selected. A node whose item is not in the image is put
// in, one without an item becomes an empty layer or group, and every item that is left out is removed.
func (r *remote) arrange(ctx context.Context, layers []*node, selected []int) error {
	live := byItem(r.live.Layers)
	strays, err := r.prepare(ctx, layers, live)
	if err != nil {
		return err
	}
	q := newRounds()
	for n := range walk(layers) {
		was := live[n.item]
		if was == nil && n.Tattoo != 0 {
			q.Call("gimp-item-set-tattoo", n.item, n.Tattoo)
		}
		switch {
		case n.Group:
		case was == nil:
			// A copy has the locks of its original.
			locked := q.Call("gimp-item-get-lock-position", n.item)
			q.Call("gimp-item-set-lock-position", n.item, false)
			q.Call("gimp-layer-set-offsets", n.item, n.Bounds.Min.X, n.Bounds.Min.Y)
			q.Call("gimp-item-set-lock-position", n.item, locked)
		case was.Bounds.Min != n.Bounds.Min:
			q.Call("gimp-layer-set-offsets", n.item, n.Bounds.Min.X, n.Bounds.Min.Y)
		}
	}
	r.restack(q.Batch, layers, strays)
	restacked := q.Len() > 0
	names := map[pdb.ID]string{}
	for n := range walk(layers) {
		was := live[n.item]
		if was == nil || was.Name != n.Name {
			names[n.item] = n.Name
		}
		if was == nil && n.Masked && !n.MaskOn {
			// GIMP 3.0 shows a copy with its mask applied, until that is switched off again.
			q.Call("gimp-layer-set-apply-mask", n.item, true)
		}
		for _, p := range layerProperties {
			if p.ofMask && !n.Masked || was != nil && p.same(was, n) {
				continue
			}
			if p.write(q.Batch, n); !restacked {
				p.read(q, was)
			}
		}
	}
	if restacked || !slices.Equal(selected, r.live.Selected) {
		r.selectLayers(q, layers, selected)
	}
	first := true
	err = q.finish(ctx, func(ctx context.Context, b *pdb.Batch) error {
		if first {
			first = false
			return r.change(ctx, b)
		}
		return r.gimp.Run(ctx, b)
	})
	if err == nil && restacked {
		wanted := byItem(layers)
		err = r.survey(ctx, func(was *node) bool { return wanted[was.item] == nil || !sameProperties(was, wanted[was.item]) })
	}
	if err != nil {
		return err
	}
	return r.keepNames(ctx, names)
}

// blank makes an empty layer or group for a node.
func (r *remote) blank(b *pdb.Batch, n *node) pdb.Ref {
	if n.Group {
		return r.track(b.Call("gimp-group-layer-new", r.id, "Group"))
	}
	return r.track(b.Call("gimp-layer-new", r.id, "Layer", n.Bounds.Dx(), n.Bounds.Dy(), r.live.layerType(), 100, normalMode))
}

func (r *remote) track(item pdb.Ref) pdb.Ref {
	r.made = append(r.made, item)
	return item
}

// prepare gives each node an item, and returns the layers that came along inside copies of groups.
func (r *remote) prepare(ctx context.Context, layers []*node, live map[pdb.ID]*node) (map[pdb.ID][]pdb.ID, error) {
	q, strays := newRounds(), map[pdb.ID][]pdb.ID{}
	for n := range walk(layers) {
		switch {
		case n.item == 0:
			item := r.blank(q.Batch, n)
			q.then(func() { n.item = item.ID() })
		case n.Group && live[n.item] == nil:
			children := q.Call("gimp-item-get-children", n.item)
			q.then(func() { strays[n.item] = children.IDs() })
		}
	}
	return strays, q.finish(ctx, r.gimp.Run)
}

// restack removes last, because GIMP cuts a group's mask to whatever the group holds at each moment.
func (r *remote) restack(b *pdb.Batch, layers []*node, lists map[pdb.ID][]pdb.ID) {
	parents := map[pdb.ID]pdb.ID{}
	var note func(parent pdb.ID, children []*node)
	note = func(parent pdb.ID, children []*node) {
		for _, n := range children {
			parents[n.item], lists[parent] = parent, append(lists[parent], n.item)
			note(n.item, n.Layers)
		}
	}
	note(pdb.None, r.live.Layers)

	var leftovers []pdb.ID
	var fill func(parent pdb.ID, children []*node)
	wanted := byItem(layers)
	fill = func(parent pdb.ID, children []*node) {
		staying, position := map[pdb.ID]bool{}, 0
		for _, n := range children {
			staying[n.item] = true
		}
		for _, n := range children {
			for position < len(lists[parent]) && !staying[lists[parent][position]] {
				position++
			}
			if position >= len(lists[parent]) || lists[parent][position] != n.item {
				if from, present := parents[n.item]; present {
					lists[from] = slices.DeleteFunc(lists[from], func(item pdb.ID) bool { return item == n.item })
					b.Call("gimp-image-reorder-item", r.id, n.item, parent, position)
				} else {
					b.Call("gimp-image-insert-layer", r.id, n.item, parent, position)
				}
				lists[parent] = slices.Insert(lists[parent], position, n.item)
			}
			position++
		}
		for _, item := range lists[parent] {
			if wanted[item] == nil {
				leftovers = append(leftovers, item)
			}
		}
		for _, n := range children {
			fill(n.item, n.Layers)
		}
	}
	fill(pdb.None, layers)
	for _, item := range leftovers {
		b.Call("gimp-image-remove-layer", r.id, item)
	}
}

func (r *remote) selectLayers(q *rounds, layers []*node, tattoos []int) {
	var items []pdb.ID
	for n := range walk(layers) {
		if slices.Contains(tattoos, n.Tattoo) {
			items = append(items, n.item)
		}
	}
	if items == nil {
		return
	}
	q.Call("gimp-image-set-selected-layers", r.id, items)
	selected := q.Call("gimp-image-get-selected-layers", r.id)
	q.then(func() { r.live.Selected = tattoosOf(r.live.Layers, selected.IDs()) })
}

// keepNames notes the names that were asked for on the layers that GIMP has numbered.
func (r *remote) keepNames(ctx context.Context, names map[pdb.ID]string) error {
	var b pdb.Batch
	for n := range walk(r.live.Layers) {
		if name, ok := names[n.item]; ok && name != n.Name && stem(name) == stem(n.Name) {
			writeParasite(&b, n.item, nameParasite, name)
			n.Name = name
		}
	}
	return r.change(ctx, &b)
}

// unselected does some work while nothing is selected. With a selection, GIMP would confine the filters of each layer
// that is copied to it, and transform only part of a layer. The user's history sees nothing of this.
func (r *remote) unselected(ctx context.Context, needed bool, work func() error) error {
	if !needed || r.live.Selection.Bounds.Empty() {
		return work()
	}
	const add = 0
	var lift, drop pdb.Batch
	dirty, selection := lift.Call("gimp-image-is-dirty", r.id), lift.Call("gimp-image-get-selection", r.id)
	saved := lift.Call("gimp-channel-copy", selection)
	lift.Defer("gimp-channel-combine-masks", selection, saved, add, 0, 0)
	lift.Call("gimp-image-undo-freeze", r.id)
	lift.Try("gimp-selection-none", r.id)
	lift.Call("gimp-image-undo-thaw", r.id)
	firmly := context.WithoutCancel(ctx)
	if err := r.gimp.Run(firmly, &lift); err != nil {
		return err
	}
	wasDirty := r.dirty
	err := work()
	drop.Call("gimp-image-undo-freeze", r.id)
	drop.Try("gimp-channel-combine-masks", selection, saved, add, 0, 0)
	drop.Call("gimp-image-undo-thaw", r.id)
	drop.Call("gimp-item-delete", saved)
	if !dirty.Bool() && r.dirty == wasDirty {
		drop.Call("gimp-image-clean-all", r.id)
	}
	return cmp.Or(err, r.gimp.Run(firmly, &drop))
}

// copying finishes rounds that copy layers, of which some may have filters.
func (r *remote) copying(ctx context.Context, q *rounds, filtered bool) error {
	return r.unselected(ctx, filtered, func() error { return q.finish(ctx, r.gimp.Run) })
}

// scratch marks an image that is Easel's own business, so that no list shows it, and has it go if Easel dies.
func scratch(b *pdb.Batch, image pdb.Ref) pdb.Ref {
	b.Call("gimp-image-attach-parasite", image, pdb.Parasite{Name: scratchParasite, Data: "1"})
	b.Defer("gimp-image-delete", image)
	b.Call("gimp-image-undo-disable", image)
	return image
}

// discard deletes scratch images even after a cancellation. One that is left does no harm but to take memory.
func (r *remote) discard(ctx context.Context, images ...pdb.Ref) {
	var b pdb.Batch
	for _, image := range images {
		if image.OK() {
			b.Try("gimp-image-delete", image)
		}
	}
	_ = r.gimp.Run(context.WithoutCancel(ctx), &b)
}
