package photoshop

import (
	"context"
	"maps"
	"math"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/tone"
)

// newcomer runs a step, and returns the topmost layer that has appeared, if any. What a command answers with, and
// what it leaves selected, are less reliable.
func (e *editor) newcomer(ctx context.Context, step string, args fields) (*node, error) {
	known := e.nodes
	if err := e.do(ctx, step, args); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(e.order, func(n *node) bool { return known[n.ID] == nil }); i >= 0 {
		return e.order[i], nil
	}
	return nil, nil
}

// add runs a step that makes a layer, wherever Photoshop puts that, and moves it to its place.
func (e *editor) add(ctx context.Context, added host.Added, step string, args fields) (*node, error) {
	if err := checkName(added.Name); err != nil {
		return nil, err
	}
	all := fields{"name": added.Name}
	maps.Copy(all, args)
	n, err := e.newcomer(ctx, step, all)
	if err != nil {
		return nil, err
	}
	if n == nil {
		return nil, fault.New(fault.HostRefused, "Photoshop made no layer %.80q", added.Name)
	}
	x := &expectation{host.Properties{Name: added.Name, Visible: true, Opacity: 100, Blend: blend.Normal}, 100}
	if n.Kind == host.GroupLayer {
		x.Blend = blend.PassThrough
	}
	e.expected[n.ID], e.outcome.Created[added.As] = x, n.ID
	if err := e.place(ctx, n.ID, added.Place); err != nil {
		return nil, err
	}
	return e.nodes[n.ID], nil
}

// passOn gives a layer's handle to the one that has taken its place.
func (e *editor) passOn(from, to *node) {
	e.record.Numbers[to.state.id()] = e.record.Numbers[from.state.id()]
	e.build()
}

// replace runs a step for which Photoshop may put a new layer in the place of the old one.
func (e *editor) replace(ctx context.Context, n *node, step string) error {
	e.expect(n)
	made, err := e.newcomer(ctx, step, n.with(nil))
	if made != nil {
		e.passOn(n, made)
	}
	return err
}

// unlockBackground makes a background an ordinary layer, before Photoshop does so unasked or refuses the edit.
func (e *editor) unlockBackground(ctx context.Context) error {
	if err := e.sync(ctx); err != nil {
		return err
	}
	if bottom := e.order[len(e.order)-1]; bottom.state.Background {
		if !e.record.Own {
			e.outcome.Notes.Add("The background is now an ordinary layer, as this edit needs.")
		}
		if err := e.replace(ctx, bottom, "unlockBackground"); err != nil || !e.order[len(e.order)-1].state.Background {
			return err
		}
		return didNot("make the background an ordinary layer")
	}
	return nil
}

// unlocked returns a layer that is no background.
func (e *editor) unlocked(ctx context.Context, n *node) (*node, error) {
	if n.state.Background {
		if err := e.unlockBackground(ctx); err != nil {
			return nil, err
		}
	}
	return e.find(n.ID)
}

// convert runs a step that makes a layer one of another kind.
func (e *editor) convert(ctx context.Context, n *node, step string, to host.LayerKind) error {
	if n.Kind == to {
		return nil
	}
	if err := e.replace(ctx, n, step); err != nil {
		return err
	}
	if now := e.nodes[n.ID]; now == nil || now.Kind != to {
		return didNot("make %.80q a %s layer", n.Name, to)
	}
	return nil
}

// gap is a place in the stack: in a group or the document, directly above a layer or at the bottom.
type gap struct{ parent, below host.LayerID }

// gapAt finds a place, as if one layer were not in the stack.
func (e *editor) gapAt(place host.Place, without host.LayerID) (g gap, err error) {
	siblings := e.doc.Layers
	var anchor *node
	if place.Layer != "" {
		if anchor, err = e.find(e.resolve(place.Layer)); err != nil {
			return g, err
		}
		g.parent, siblings = anchor.ID, anchor.Layers
	}
	switch place.Relation {
	case host.Bottom:
		siblings = nil
	case host.Above, host.Below:
		if g.parent, siblings = "", e.siblings(anchor); anchor.parent != nil {
			g.parent = anchor.parent.ID
		}
		if siblings = siblings[slices.Index(siblings, anchor.Layer):]; place.Relation == host.Below {
			siblings = siblings[1:]
		}
	}
	if i := slices.IndexFunc(siblings, func(l *host.Layer) bool { return l.ID != without }); i >= 0 {
		g.below = siblings[i].ID
	}
	return g, nil
}

// place moves a layer, and checks where it has landed.
func (e *editor) place(ctx context.Context, id host.LayerID, place host.Place) error {
	target, err := e.gapAt(place, id)
	arrived := func() bool {
		now, err := e.gapAt(host.Place{Relation: host.Below, Layer: id}, id)
		return err == nil && now == target
	}
	if err != nil || arrived() {
		return err
	}
	if target == (gap{}) || e.nodes[id].state.Background {
		if err := e.unlockBackground(ctx); err != nil {
			return err
		}
	}
	if target.below != "" {
		if err := e.do(ctx, "move", e.nodes[id].with(fields{"to": e.nodes[target.below].state.Path})); err != nil || arrived() {
			return err
		}
	}
	if err := e.restack(ctx, e.nodes[id], target); err != nil || arrived() {
		return err
	}
	return fault.New(fault.HostRefused, "Photoshop put the layer %s somewhere else than was asked", id)
}

// restack sends a layer to the back, and then those that belong below it. That also reaches the gap between two
// groups, where a plain move can land inside one.
func (e *editor) restack(ctx context.Context, n *node, target gap) error {
	if parent := e.nodes[target.parent]; parent != n.parent {
		args := fields{"to": e.order[0].state.Path}
		if parent != nil {
			args = fields{"to": parent.state.Path, "inside": true}
		}
		if err := e.do(ctx, "move", n.with(args)); err != nil {
			return err
		}
		n = e.nodes[n.ID]
	}
	movable := slices.DeleteFunc(slices.Clone(e.siblings(n)), func(l *host.Layer) bool { return e.nodes[l.ID].state.Background })
	if movable[len(movable)-1] != n.Layer {
		e.queue("toBack", n.with(nil))
	}
	reached := false
	for _, l := range movable {
		if reached = reached || l.ID == target.below; reached && l != n.Layer {
			e.queue("toBack", e.nodes[l.ID].with(nil))
		}
	}
	return e.sync(ctx)
}

// remove deletes a group's contents first, which Photoshop would leave behind.
func (e *editor) remove(n *node) {
	for _, inner := range slices.Backward(e.within(n.ID)) {
		if !e.deleted[inner.ID] {
			e.deleted[inner.ID] = true
			e.queue("delete", inner.with(nil))
		}
	}
}

func (e *editor) addPixels(ctx context.Context, op host.AddPixels) error {
	n, err := e.add(ctx, op.Added, "addPixels", nil)
	if err != nil || op.Image == nil {
		return err
	}
	m, err := e.inOwnColors(ctx, op.Image, op.Profile)
	if err != nil {
		return err
	}
	return e.put(ctx, n.pixels(), m, true)
}

// stamp goes by way of Easel, because Photoshop's own refuses a document with one visible layer.
func (e *editor) stamp(ctx context.Context, op host.Stamp) error {
	if err := e.settle(ctx); err != nil {
		return err
	}
	m, err := e.fetch(ctx, composite, e.doc.Bounds(), e.doc.Bounds())
	if err != nil {
		return err
	}
	return e.addPixels(ctx, host.AddPixels{Added: op.Added, Image: m, Profile: e.profile})
}

func (e *editor) duplicate(ctx context.Context, n *node, added host.Added) error {
	x := *e.expect(n)
	copied, err := e.add(ctx, added, "duplicate", n.with(nil))
	if err != nil {
		return err
	}
	x.Name, e.expected[copied.ID] = added.Name, &x
	if n.Adjustment != nil {
		e.markDesaturation(copied, *n.Adjustment)
	}
	return nil
}

// merge adds an empty layer below the others first, so that Photoshop never merges one down into a stranger.
func (e *editor) merge(ctx context.Context, op host.Merge) error {
	var lowest host.Properties
	for i, id := range slices.Backward(op.Layers) {
		x := e.expected[id]
		if i == len(op.Layers)-1 {
			lowest = x.Properties
		}
		// These share a base outside the merge, to which the result is clipped instead.
		if !x.Clipped {
			break
		}
		x.Clipped = false
	}
	below := host.Place{Relation: host.Below, Layer: op.Layers[len(op.Layers)-1]}
	floor, err := e.add(ctx, host.Added{As: op.As, Name: op.Name, Place: below}, "addPixels", nil)
	if err != nil {
		return err
	}
	if err := e.settle(ctx); err != nil {
		return err
	}
	var paths [][]int
	ids, known := append(slices.Clone(op.Layers), floor.ID), e.nodes
	for _, id := range ids {
		paths = append(paths, e.nodes[id].state.Path)
	}
	if err := e.do(ctx, "merge", fields{"layers": paths}); err != nil {
		return err
	}
	left := slices.DeleteFunc(slices.Clone(e.order), func(n *node) bool { return known[n.ID] != nil && !slices.Contains(ids, n.ID) })
	if len(left) != 1 || left[0].Kind != host.PixelLayer {
		return didNot("merge the layers into one")
	}
	e.passOn(floor, left[0])
	x := e.expected[floor.ID]
	// Dissolve is in the merged pixels already.
	if x.Clipped = lowest.Clipped; lowest.Blend != blend.PassThrough && lowest.Blend != blend.Dissolve {
		x.Blend = lowest.Blend
	}
	return nil
}

// desaturation is the layer that desaturates by lightness. The plug-in makes a channel mixer for luminosity.
var desaturation = tone.Adjustment{Kind: tone.HueSaturation, Saturation: -100}

func native(a tone.Adjustment) tone.Adjustment {
	if a.Kind == tone.Desaturate && a.Method != tone.Luminosity {
		return desaturation
	}
	return a
}

func (e *editor) markDesaturation(n *node, a tone.Adjustment) {
	if a.Kind == tone.Desaturate {
		e.record.Desaturations = append(e.record.Desaturations, e.record.Numbers[n.state.id()])
		e.build()
	}
}

// grayKinds are the adjustments that Photoshop has for a grey document.
var grayKinds = []tone.Kind{tone.Curves, tone.Levels, tone.BrightnessContrast, tone.Exposure, tone.Invert, tone.Threshold, tone.Posterize, tone.GradientMap}

func (e *editor) allowAdjustment(ctx context.Context, a tone.Adjustment) error {
	const mostPoints = 16
	for _, points := range a.Curves {
		inputs := map[float64]bool{}
		for _, point := range points {
			inputs[math.Round(point[0])] = true
		}
		if len(points) > mostPoints || len(inputs) < len(points) {
			return unsupported("take a curve of more than %d points, or with two on one whole tone", mostPoints).WithHint("Use fewer points.")
		}
	}
	if e.doc.Gray && (a.AddsColor() || !slices.Contains(grayKinds, a.Kind)) {
		return e.allowColor(ctx)
	}
	return nil
}

func (e *editor) addAdjustment(ctx context.Context, op host.AddAdjustment) error {
	if err := e.allowAdjustment(ctx, op.Adjustment); err != nil {
		return err
	}
	if err := e.park(ctx); err != nil {
		return err
	}
	n, err := e.add(ctx, op.Added, "addAdjustment", fields{"adjustment": native(op.Adjustment)})
	if err != nil {
		return err
	}
	// A new layer is reported to ignore its threshold.
	if op.Adjustment.Kind == tone.Threshold {
		e.queue("setAdjustment", n.with(fields{"adjustment": op.Adjustment}))
	}
	// The white mask that Photoshop adds would stand in the way of a real one.
	if e.markDesaturation(n, op.Adjustment); n.Mask != nil {
		e.queue("removeMask", n.with(fields{"apply": false}))
	}
	return nil
}

func (e *editor) setAdjustment(ctx context.Context, n *node, a tone.Adjustment) error {
	switch was := native(*n.Adjustment); {
	case reflect.DeepEqual(was, native(a)):
		return nil
	case was.Kind != native(a).Kind:
		return e.remakeAdjustment(ctx, n, a)
	}
	if err := e.allowAdjustment(ctx, a); err != nil {
		return err
	}
	return e.do(ctx, "setAdjustment", n.with(fields{"adjustment": native(a)}))
}

// remakeAdjustment is for a change of desaturate's method, since a layer cannot change its type.
func (e *editor) remakeAdjustment(ctx context.Context, old *node, a tone.Adjustment) error {
	if old.Mask != nil || old.VectorMask != nil || old.state.Styled {
		return unsupported("change the method of a desaturate layer that has a mask or a style").WithHint("Add another with the method, and delete this one.")
	}
	const as = "$remade"
	added := host.Added{As: as, Name: old.Name, Place: host.Place{Relation: host.Above, Layer: old.ID}}
	if err := e.addAdjustment(ctx, host.AddAdjustment{Added: added, Adjustment: a}); err != nil {
		return err
	}
	if err := e.do(ctx, "delete", old.with(nil)); err != nil {
		return err
	}
	e.passOn(old, e.nodes[e.resolve(as)])
	e.markDesaturation(e.nodes[old.ID], a)
	return nil
}
