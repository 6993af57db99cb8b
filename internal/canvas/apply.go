package canvas

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/easel/easel/internal/canvas/layered"
	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// editor carries out the operations of one Apply, on a scene of its own.
type editor struct {
	*session
	// next takes its layers from tree when the operations are done.
	next    *scene.Scene
	tree    *scene.Draft
	outcome host.Outcome
	// remasked are the numbers of the fill layers whose masks the last operation changed.
	remasked []int
	// made is the memory of the rasters made so far.
	made int64
}

func (s *session) Apply(ctx context.Context, ops ...host.Op) (host.Outcome, error) {
	e := &editor{session: s, next: new(*s.scene), tree: scene.NewDraft(s.scene.Layers)}
	e.outcome.Created = map[host.LayerID]host.LayerID{}
	for _, op := range ops {
		if err := cmp.Or(ctx.Err(), e.apply(ctx, op), e.refit(ctx)); err != nil {
			return host.Outcome{}, err
		}
	}
	e.settle()
	if err := e.checkLimits(); err != nil {
		return host.Outcome{}, err
	}
	e.next.Selected = slices.DeleteFunc(slices.Clone(e.next.Selected), func(number int) bool { return !e.tree.Has(number) })
	if len(e.next.Selected) == 0 && len(e.next.Layers) > 0 {
		e.next.Selected = []int{e.next.Layers[0].Number}
	}
	if e.outcome.Changed = !e.next.Same(s.scene); e.outcome.Changed {
		e.noteNewGaps()
		s.scene = e.next
	}
	return e.outcome, nil
}

// settle brings next up to date with the tree. It has the file's own picture whenever it looks as the file did.
func (e *editor) settle() {
	e.next.Layers, e.next.Stored = e.tree.Layers(), scene.Placed{}
	if opened := e.journal.Checkpoints[host.Opened]; opened.Stored.Raster != nil && e.next.SameLook(opened) {
		e.next.Stored = opened.Stored
	}
}

// noteNewGaps warns when the edit itself is why an export will be refused.
func (e *editor) noteNewGaps() {
	now := render.Frame{Scene: e.next}.Unrendered(e.next.Layers)
	if len(now) == 0 || e.next.Stored.Raster != nil {
		return
	}
	known := map[int][]string{}
	for _, l := range (render.Frame{Scene: e.scene}).Unrendered(e.scene.Layers) {
		known[l.Number] = l.Unrendered
	}
	var causes []string
	for _, l := range slices.Backward(now) {
		if i := slices.IndexFunc(l.Unrendered, func(gap string) bool { return !slices.Contains(known[l.Number], gap) }); i >= 0 {
			causes = append(causes, fmt.Sprintf("%.100q has %s", l.Name, l.Unrendered[i]))
		}
	}
	if causes != nil {
		e.note("The canvas cannot draw all of this, so an export will be refused: %s. Undo (document_export takes a width of "+
			"its own), hide those layers, or remove their effects with layer_style kind: all, remove: true.", fault.Few(causes, 10, ", "))
	}
}

func (e *editor) apply(ctx context.Context, op host.Op) error {
	switch op := op.(type) {
	case host.AddPixels:
		return e.addPixels(ctx, op)
	case host.AddGroup:
		return e.add(op.Added, host.GroupLayer, func(*scene.Layer) error { return nil })
	case host.AddAdjustment:
		return e.add(op.Added, host.AdjustmentLayer, func(l *scene.Layer) error { return e.setAdjustment(l, op.Adjustment) })
	case host.AddText:
		return e.add(op.Added, host.TextLayer, func(l *scene.Layer) error { return e.setText(ctx, l, op.Text) })
	case host.Stamp:
		return e.stamp(ctx, op)
	case host.Duplicate:
		return e.duplicate(op)
	case host.Merge:
		return e.merge(ctx, op)
	case host.Delete:
		return e.delete(op.Layer)
	case host.Update:
		return e.update(op)
	case host.Reorder:
		return e.reorder(op)
	case host.Transform:
		return e.transform(ctx, op)
	case host.SetAdjustment:
		return e.change(op.Layer, func(l *scene.Layer) error { return e.setAdjustment(l, op.Adjustment) })
	case host.SetText:
		return e.change(op.Layer, func(l *scene.Layer) error { return e.setText(ctx, l, op.Text) })
	case host.Rasterize:
		return e.rasterize(ctx, op.Layer)
	case host.SetFill:
		return e.change(op.Layer, func(l *scene.Layer) error { l.SetFillOpacity(op.Fill); return nil })
	case host.SetStyle:
		return e.setStyle(op)
	case host.Filter:
		return e.change(op.Layer, func(l *scene.Layer) error { return e.filter(ctx, l, op.Filter) })
	case host.AddMask:
		return e.addMask(op)
	case host.EnableMask:
		return e.change(op.Layer, func(l *scene.Layer) error { l.Mask.Enabled = op.Enabled; return nil })
	case host.Paint:
		return e.paint(ctx, op)
	case host.PaintMask:
		return e.paintMask(ctx, op)
	case host.InvertMask:
		return e.invertMask(op)
	case host.RemoveMask:
		return e.removeMask(ctx, op)
	case host.SaveChannel:
		return e.saveChannel(op)
	case host.DeleteChannel:
		return e.deleteChannel(op)
	case host.SelectLayers:
		return e.selectLayers(op.Layers)
	case host.SelectPixels:
		return e.selectPixels(ctx, op.Mask)
	case host.Crop:
		return e.crop(ctx, op)
	case host.Resize:
		return e.reshape(ctx, host.Scaling(e.next.Size, op.Size), op.Size)
	case host.Rotate:
		m, size := op.Geometry(e.next.Size)
		return e.reshape(ctx, m, size)
	case host.Flip:
		return e.reshape(ctx, op.Geometry(e.next.Size), e.next.Size)
	case host.Restore:
		*e.next = *e.journal.Checkpoints[op.Checkpoint]
		e.tree = scene.NewDraft(e.next.Layers)
		return nil
	default:
		return fault.New(fault.Unsupported, "the canvas cannot do %T", op)
	}
}

func (e *editor) note(format string, args ...any) { e.outcome.Notes.Add(format, args...) }

// work lets package layered make images for this edit.
func (e *editor) work() layered.Work { return layered.Work{Room: e.room, Keep: e.keep, Note: e.note} }

// room is makeRoom with the rasters that the operations so far have made.
func (e *editor) room(size image.Point, layout pixel.Layout) error {
	return e.makeRoom(e.made, size, layout)
}

// keep makes a raster of a new image, and counts its memory.
func (e *editor) keep(m *pixel.Image) scene.Placed {
	e.made += m.Bytes()
	return scene.Place(m)
}

// checkLimits lets a document that was made under higher limits be worked on, as long as it does not grow.
func (e *editor) checkLimits() error {
	limits := e.canvas.limits
	hadCount, hadNesting := measure(e.scene.Layers)
	switch count, nesting := measure(e.next.Layers); {
	case count > max(limits.Layers, hadCount):
		return fault.New(fault.LimitExceeded, "the document would have %d layers, and the limit is %d", count, limits.Layers).
			WithHint("Merge or delete some layers, or ask the user to raise limits.layers in the settings.")
	case nesting > max(limits.Nesting, hadNesting):
		return fault.New(fault.LimitExceeded, "groups would nest %d deep, and the limit is %d", nesting, limits.Nesting).
			WithHint("Use a group nearer the top, or ask the user to raise limits.nesting in the settings.")
	}
	return nil
}

func measure(layers []*scene.Layer) (count, nesting int) {
	for layer, depth := range scene.Walk(layers) {
		if count++; layer.Kind == host.GroupLayer {
			nesting = max(nesting, depth)
		}
	}
	return count, nesting
}
