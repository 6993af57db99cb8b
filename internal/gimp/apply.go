package gimp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// editor carries out the operations of one Apply. It changes a folded stack, which GIMP is made to match before
// anything is done to a layer's content, and at the end.
type editor struct {
	*session
	layers   []*node
	selected []int
	// since is the last state whose baked adjustments were true.
	since   *state
	outcome host.Outcome
}

func (s *session) Apply(ctx context.Context, ops ...host.Op) (host.Outcome, error) {
	if err := s.connect(ctx); err != nil {
		return host.Outcome{}, err
	}
	e, edits := s.newEditor(), s.edits
	for _, op := range ops {
		if err := cmp.Or(ctx.Err(), e.apply(ctx, op)); err != nil {
			return host.Outcome{}, err
		}
	}
	if err := cmp.Or(e.checkTree(e.layers), checkBases(e.layers)); err != nil {
		return host.Outcome{}, err
	}
	err := e.flush(ctx)
	if e.outcome.Changed = s.edits > edits; e.outcome.Changed && err == nil {
		err = e.settle(ctx)
	}
	return e.outcome, err
}

// settle follows the changes that have been flushed.
func (e *editor) settle(ctx context.Context) error {
	if err := e.renewFilters(ctx); err != nil {
		return err
	}
	if err := e.redraw(ctx); err != nil {
		return err
	}
	return e.rebake(ctx)
}

func (s *session) newEditor() *editor {
	e := &editor{session: s, since: s.live.clone(), outcome: host.Outcome{Created: map[host.LayerID]host.LayerID{}}}
	e.refold()
	return e
}

func (e *editor) apply(ctx context.Context, op host.Op) error {
	switch op := op.(type) {
	case host.AddPixels:
		return e.addPixels(ctx, op)
	case host.AddGroup:
		return e.addBlank(ctx, op.Added, newNode(op.Name, true))
	case host.AddAdjustment:
		return e.addAdjustment(ctx, op)
	case host.AddText:
		return e.addText(ctx, op)
	case host.Stamp:
		return e.stamp(ctx, op)
	case host.Duplicate:
		return e.duplicate(ctx, op)
	case host.Merge:
		return e.merge(ctx, op)
	case host.Delete:
		return e.delete(op.Layer)
	case host.Update:
		return e.update(ctx, op)
	case host.Reorder:
		return e.reorder(op)
	case host.Transform:
		return e.on(ctx, op.Layer, func(n *node) error { return e.transform(ctx, n, op.Matrix) })
	case host.SetAdjustment:
		return e.on(ctx, op.Layer, func(n *node) error { return e.setAdjustment(ctx, n, op.Adjustment, n.tag().Blend) })
	case host.SetText:
		return e.on(ctx, op.Layer, func(n *node) error { return e.changeText(ctx, n, op.Text) })
	case host.Rasterize:
		return e.on(ctx, op.Layer, func(n *node) error { return e.rasterize(ctx, n) })
	case host.Filter:
		return e.on(ctx, op.Layer, func(n *node) error { return e.filter(ctx, n, op) })
	case host.AddMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.addMask(ctx, n, op.From) })
	case host.EnableMask:
		return e.on(ctx, op.Layer, func(n *node) error { n.MaskOn = op.Enabled; return nil })
	case host.Paint:
		return e.on(ctx, op.Layer, func(n *node) error { return e.paint(ctx, n, op) })
	case host.PaintMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.paintMask(ctx, n, op.Image) })
	case host.InvertMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.invertMask(ctx, n) })
	case host.RemoveMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.removeMask(ctx, n, op.Apply) })
	case host.SaveChannel:
		return e.saveChannel(ctx, op.Name)
	case host.DeleteChannel:
		return e.deleteChannel(ctx, op.Name)
	case host.SetFill:
		return fault.New(fault.Unsupported, "GIMP has no fill opacity").WithHint("Set opacity instead, or use the host canvas.")
	case host.SetStyle:
		return fault.New(fault.Unsupported, "GIMP has no layer styles").
			WithHint("Use the host canvas, or add a filter such as gegl:dropshadow with gimp_invoke.")
	case host.SelectLayers:
		return e.selectLayers(op.Layers)
	case host.SelectPixels:
		return e.selectPixels(ctx, op.Mask)
	case host.Crop:
		return e.crop(ctx, op)
	case host.Resize:
		return e.reshape(ctx, host.Scaling(e.live.Size, op.Size), op.Size)
	case host.Rotate:
		m, size := op.Geometry(e.live.Size)
		return e.reshape(ctx, m, size)
	case host.Flip:
		return e.reshape(ctx, op.Geometry(e.live.Size), e.live.Size)
	case host.Restore:
		defer func() { e.since = e.live.clone() }()
		return e.directly(ctx, func() error { return e.restore(ctx, op.Checkpoint) })
	}
	_, name, _ := strings.Cut(fmt.Sprintf("%T", op), ".")
	return fault.New(fault.Unsupported, "Easel cannot do the operation %s in GIMP", name).WithHint("The host canvas can.")
}

func (e *editor) note(format string, args ...any) { e.outcome.Notes.Add(format, args...) }

// refold starts again from what GIMP has. Nodes from before are out of date; layer finds their successors.
func (e *editor) refold() { e.layers, e.selected = fold(e.live.Layers), e.live.Selected }

func (e *editor) layer(tattoo int) *node {
	siblings, index := locate(&e.layers, tattoo)
	return (*siblings)[index]
}

// flush makes GIMP match the stack.
func (e *editor) flush(ctx context.Context) error {
	layers := unfold(e.layers)
	present := byTattoo(layers)
	selected := slices.DeleteFunc(slices.Clone(e.selected), func(tattoo int) bool { return present[tattoo] == nil })
	if len(selected) == 0 && len(e.selected) > 0 && len(e.layers) > 0 {
		selected = []int{e.layers[0].Tattoo}
	}
	err := e.rearrange(ctx, layers, selected)
	e.refold()
	return err
}

// directly does work on the image itself rather than on the stack.
func (e *editor) directly(ctx context.Context, work func() error) error {
	if err := e.flush(ctx); err != nil {
		return err
	}
	defer e.refold()
	return work()
}

// on does work on a layer that is in the image.
func (e *editor) on(ctx context.Context, id host.LayerID, work func(*node) error) error {
	if err := e.flush(ctx); err != nil {
		return err
	}
	n, err := e.find(id)
	if err != nil {
		return err
	}
	return work(n)
}

// rework runs a batch that changes a layer's content. The layer must be in the image.
func (e *editor) rework(ctx context.Context, tattoo int, b *pdb.Batch) error {
	return e.directly(ctx, func() error {
		if err := e.touch(ctx, only(tattoo)); err != nil {
			return err
		}
		if err := e.change(ctx, b); err != nil {
			return err
		}
		return e.survey(ctx, only(tattoo))
	})
}

func (e *editor) siblings(id host.LayerID) (*[]*node, int, error) {
	return e.locateIn(&e.layers, cmp.Or(e.outcome.Created[id], id))
}

func (e *editor) find(id host.LayerID) (*node, error) {
	return e.findIn(e.layers, cmp.Or(e.outcome.Created[id], id))
}

func (a *Adapter) checkTree(layers []*node) error { return a.checkBranch(layers, new(0), 1) }

func (a *Adapter) checkBranch(layers []*node, count *int, depth int) error {
	for _, n := range layers {
		if *count++; *count > a.limits.Layers {
			return fault.New(fault.LimitExceeded, "the document would have more than %d layers", a.limits.Layers).
				WithHint("Merge or delete some layers, or ask the user to raise limits.layers in the settings.")
		}
		if n.kind() == host.GroupLayer && depth > a.limits.Nesting {
			return fault.New(fault.LimitExceeded, "groups would nest more than %d deep", a.limits.Nesting).
				WithHint("Use a group nearer the top, or ask the user to raise limits.nesting in the settings.")
		}
		if err := a.checkBranch(n.Layers, count, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// checkBases refuses an adjustment as a base: inside its wrapper it would have nothing to adjust.
func checkBases(layers []*node) error {
	for i, n := range layers {
		if i > 0 && layers[i-1].clipped && !n.clipped && n.kind() == host.AdjustmentLayer {
			return fault.New(fault.Unsupported, "in GIMP, %q cannot be clipped to an adjustment", layers[i-1].Name).
				WithHint("Give it a mask instead, or use the host canvas.")
		}
		if err := checkBases(n.Layers); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) selectPixels(ctx context.Context, mask *pixel.Image) error {
	return e.changeExtras(ctx, func(to *extras) (err error) {
		if to.Selection = (selection{}); mask != nil {
			to.Selection, err = e.selectionOf(ctx, mask, e.live.bounds())
		}
		return err
	})
}

func (e *editor) changeExtras(ctx context.Context, change func(*extras) error) error {
	return e.directly(ctx, func() error {
		if err := e.verifyExtras(ctx); err != nil {
			return err
		}
		to := e.live.clone().extras
		if err := change(&to); err != nil {
			return err
		}
		return e.setExtras(ctx, to)
	})
}
