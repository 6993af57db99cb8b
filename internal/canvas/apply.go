package canvas

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// editor carries out the operations of one Apply, on a scene of its own.
type editor struct {
	*session
	next    *scene.Scene
	outcome host.Outcome
}

func (s *session) Apply(ctx context.Context, ops ...host.Op) (host.Outcome, error) {
	e := &editor{session: s, next: new(*s.scene), outcome: host.Outcome{Created: map[host.LayerID]host.LayerID{}}}
	for _, op := range ops {
		if err := cmp.Or(ctx.Err(), e.apply(ctx, op)); err != nil {
			return host.Outcome{}, err
		}
	}
	if err := e.checkTree(); err != nil {
		return host.Outcome{}, err
	}
	if e.outcome.Changed = !e.next.Same(s.scene); e.outcome.Changed {
		s.scene = e.next
	}
	return e.outcome, nil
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
		return e.change(op.Layer, func(l *scene.Layer) error { l.Kind, l.Text = host.PixelLayer, nil; return nil })
	case host.GaussianBlur:
		return e.change(op.Layer, func(l *scene.Layer) error { return e.blur(ctx, l, op.Sigma) })
	case host.AddMask:
		return e.addMask(op)
	case host.EnableMask:
		return e.change(op.Layer, func(l *scene.Layer) error { l.Mask.Enabled = op.Enabled; return nil })
	case host.SelectLayers:
		return e.selectLayers(op.Layers)
	case host.SelectPixels:
		return e.selectPixels(ctx, op.Mask)
	case host.Crop:
		return e.crop(ctx, op)
	case host.Resize:
		return e.reshape(ctx, scaling(e.next.Size, op.Size), op.Size)
	case host.Rotate:
		m, size := op.Geometry(e.next.Size)
		return e.reshape(ctx, m, size)
	case host.Flip:
		return e.flip(ctx, op)
	case host.Restore:
		*e.next = *e.journal.Checkpoints[op.Checkpoint]
		return nil
	default:
		return fault.New(fault.Unsupported, "the canvas cannot do %T", op)
	}
}

func (e *editor) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(e.outcome.Notes, note) {
		e.outcome.Notes = append(e.outcome.Notes, note)
	}
}

// room is makeRoom for the scene as the operations so far have left it.
func (e *editor) room(size image.Point, layout pixel.Layout) error {
	return e.makeRoom(e.next, size, layout)
}

// checkTree holds the tree to the limits, and leaves only existing layers selected, at least one.
func (e *editor) checkTree() error {
	limits, count := e.canvas.limits, 0
	var selected []int
	for layer, depth := range scene.Walk(e.next.Layers) {
		if count++; count > limits.Layers {
			return fault.New(fault.LimitExceeded, "the document would have more than %d layers", limits.Layers).
				WithHint("Merge or delete some layers, or ask the user to raise limits.layers in the settings.")
		}
		if layer.Kind == host.GroupLayer && depth > limits.Nesting {
			return fault.New(fault.LimitExceeded, "groups would nest more than %d deep", limits.Nesting).
				WithHint("Use a group nearer the top, or ask the user to raise limits.nesting in the settings.")
		}
		if _, ok := slices.BinarySearch(e.next.Selected, layer.Number); ok {
			selected = append(selected, layer.Number)
		}
	}
	if selected == nil && count > 0 {
		selected = []int{e.next.Layers[0].Number}
	}
	slices.Sort(selected)
	e.next.Selected = selected
	return nil
}
