package photoshop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf16"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/psd/setting"
)

// editor carries out the operations of one Apply.
//
// Photoshop's commands do more than they are asked to: they select, rename, clip, unclip, and use up the selection.
// So the editor keeps what all that should be, and puts it right afterwards.
type editor struct {
	*session
	outcome  host.Outcome
	expected map[host.LayerID]*expectation
	selected []host.LayerID
	deleted  map[host.LayerID]bool
	// parked is the selection while Photoshop does not have it.
	parked *pixel.Image
}

type expectation struct {
	host.Properties
	fill float64
}

func fillOf(l *host.Layer) float64 { return *cmp.Or(l.Fill, new(100.0)) }

func (s *session) Apply(ctx context.Context, ops ...host.Op) (host.Outcome, error) {
	return s.edit(ctx, func(e *editor) error {
		for _, op := range ops {
			if err := e.apply(ctx, op); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *session) edit(ctx context.Context, run func(*editor) error) (host.Outcome, error) {
	e := &editor{session: s, outcome: host.Outcome{Created: map[host.LayerID]host.LayerID{}}, deleted: map[host.LayerID]bool{}}
	e.expectPresent()
	queued, count := s.queued, len(s.order)
	if err := run(e); err != nil {
		return host.Outcome{}, err
	}
	if err := e.settle(ctx); err != nil {
		return host.Outcome{}, err
	}
	if err := e.unpark(ctx); err != nil {
		return host.Outcome{}, err
	}
	if most := s.host.limits.Layers; len(s.order) > max(most, count) {
		return host.Outcome{}, fault.New(fault.LimitExceeded, "the document would have %d layers, and the limit is %d", len(s.order), most).
			WithHint("Merge or delete some layers, or ask the user to raise limits.layers in the settings.")
	}
	if e.outcome.Changed = e.outcome.Changed || s.queued > queued; e.outcome.Changed {
		s.saved = false
	}
	return e.outcome, nil
}

func (e *editor) apply(ctx context.Context, op host.Op) error {
	if err := e.heedLocks(op); err != nil {
		return err
	}
	switch op := op.(type) {
	case host.AddPixels:
		return e.addPixels(ctx, op)
	case host.AddGroup:
		_, err := e.add(ctx, op.Added, "addGroup", nil)
		return err
	case host.AddAdjustment:
		return e.addAdjustment(ctx, op)
	case host.AddText:
		return e.addText(ctx, op)
	case host.Stamp:
		return e.stamp(ctx, op)
	case host.Duplicate:
		return e.on(ctx, op.Layer, func(n *node) error { return e.duplicate(ctx, n, op.Added) })
	case host.Merge:
		return e.merge(ctx, op)
	case host.Delete:
		return e.lazilyOn(op.Layer, e.remove)
	case host.Update:
		return e.lazilyOn(op.Layer, func(n *node) { e.expected[n.ID].update(op) })
	case host.SetFill:
		return e.lazilyOn(op.Layer, func(n *node) { e.expected[n.ID].fill = op.Fill })
	case host.Reorder:
		return e.on(ctx, op.Layer, func(n *node) error { return e.place(ctx, n.ID, op.Place) })
	case host.Transform:
		return e.on(ctx, op.Layer, func(n *node) error { return e.transform(ctx, n, op.Matrix) })
	case host.SetAdjustment:
		return e.on(ctx, op.Layer, func(n *node) error { return e.setAdjustment(ctx, n, op.Adjustment) })
	case host.SetText:
		return e.on(ctx, op.Layer, func(n *node) error { return e.setText(ctx, n, op.Text) })
	case host.Rasterize:
		return e.on(ctx, op.Layer, func(n *node) error { return e.convert(ctx, n, "rasterize", host.PixelLayer) })
	case host.Filter:
		return e.on(ctx, op.Layer, func(n *node) error {
			return e.filter(ctx, n, "filter", fields{"kind": op.Kind, "radius": op.Radius, "shape": op.Shape, "amount": op.Amount, "threshold": op.Threshold})
		})
	case host.AddMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.addMask(ctx, n, op.From) })
	case host.EnableMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.enableMask(ctx, n, op.Enabled) })
	case host.RemoveMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.removeMask(ctx, n, op.Apply) })
	case host.Paint:
		return e.paint(ctx, op)
	case host.PaintMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.paintMask(ctx, n, op.Image) })
	case host.InvertMask:
		return e.on(ctx, op.Layer, func(n *node) error { return e.invertMask(ctx, n) })
	case host.SaveChannel:
		return e.saveChannel(ctx, op.Name)
	case host.DeleteChannel:
		return e.deleteChannel(ctx, op.Name)
	case host.SelectLayers:
		e.selected = nil
		for _, id := range op.Layers {
			e.selected = append(e.selected, e.resolve(id))
		}
		return nil
	case host.SelectPixels:
		return e.selectPixels(ctx, op.Mask)
	case host.Crop:
		return e.crop(ctx, op)
	case host.Resize:
		return e.resize(ctx, op)
	case host.Rotate:
		return e.rotate(ctx, op)
	case host.Flip:
		return e.reshape(ctx, op.Geometry(e.state.size()), e.state.size(), func() error { return e.do(ctx, "mirror", fields{"vertical": op.Vertical}) })
	case host.Restore:
		return e.restore(ctx, op.Checkpoint)
	case host.SetStyle:
		return unsupported("change a layer's style")
	default:
		return unsupported("do %T", op)
	}
}

// with returns a step's arguments, with the layer among them.
func (n *node) with(args fields) fields {
	if args == nil {
		args = fields{}
	}
	args["layer"] = n.state.Path
	return args
}

func (e *editor) resolve(id host.LayerID) host.LayerID { return cmp.Or(e.outcome.Created[id], id) }

// on runs an operation on a layer as it is now.
func (e *editor) on(ctx context.Context, id host.LayerID, run func(*node) error) error {
	if err := e.sync(ctx); err != nil {
		return err
	}
	n, err := e.find(e.resolve(id))
	if err != nil {
		return err
	}
	return run(n)
}

// achieve runs a step, and fails unless the state that is read back shows it done.
func (e *editor) achieve(ctx context.Context, step string, args fields, done func() bool, what string, values ...any) error {
	if err := e.do(ctx, step, args); err != nil || done() {
		return err
	}
	return didNot(what, values...)
}

func didNot(what string, values ...any) *fault.Error {
	return fault.New(fault.HostRefused, "Photoshop did not "+what, values...)
}

// lazilyOn is for operations that need no round trip of their own, so that thousands of them share one.
func (e *editor) lazilyOn(id host.LayerID, run func(*node)) error {
	n, err := e.find(e.resolve(id))
	if err == nil {
		e.expect(n)
		run(n)
	}
	return err
}

// expectPresent takes the layers as they are now for what they should be.
func (e *editor) expectPresent() {
	e.expected, e.selected = map[host.LayerID]*expectation{}, nil
	for _, n := range e.order {
		if e.expect(n); n.Selected {
			e.selected = append(e.selected, n.ID)
		}
	}
}

func (e *editor) expect(n *node) *expectation {
	if e.expected[n.ID] == nil {
		e.expected[n.ID] = &expectation{n.Properties, fillOf(n.Layer)}
	}
	return e.expected[n.ID]
}

func (x *expectation) update(op host.Update) {
	x.Name, x.Visible = *cmp.Or(op.Name, &x.Name), *cmp.Or(op.Visible, &x.Visible)
	x.Opacity, x.Blend, x.Clipped = *cmp.Or(op.Opacity, &x.Opacity), *cmp.Or(op.Blend, &x.Blend), *cmp.Or(op.Clipped, &x.Clipped)
}

// unmet returns the properties that a layer has yet to be given.
func (x *expectation) unmet(n *node) fields {
	args := fields{}
	want := func(key string, differs bool, value any) {
		if differs {
			args[key] = value
		}
	}
	want("name", x.Name != n.Name, x.Name)
	want("visible", x.Visible != n.Visible, x.Visible)
	opacity, fill := setting.Byte(x.Opacity), setting.Byte(x.fill)
	want("opacity", opacity != setting.Byte(n.Opacity), float64(opacity)*100/255)
	want("fill", fill != setting.Byte(fillOf(n.Layer)), float64(fill)*100/255)
	want("blend", x.Blend != n.Blend, blendName(x.Blend))
	want("clipped", x.Clipped != n.Clipped, x.Clipped)
	return args
}

func checkName(name string) error {
	const longest = 255
	if len(utf16.Encode([]rune(name))) > longest {
		return unsupported("keep a name of more than %d characters", longest).WithHint("Use a shorter name. The hosts canvas and gimp keep long ones.")
	}
	return nil
}

// settle makes the layers what they are expected to be, or fails. It takes several rounds, because releasing one
// clipped layer releases those above it, and changing a layer can select it.
func (e *editor) settle(ctx context.Context) error {
	const rounds = 4
	for round := 1; ; round++ {
		if err := e.sync(ctx); err != nil {
			return err
		}
		if bottom := e.order[len(e.order)-1]; bottom.state.Background {
			// A background refuses all else, or ignores it.
			if unmet := e.expect(bottom).unmet(bottom); len(unmet) > 1 || len(unmet) == 1 && unmet["visible"] == nil {
				if err := e.unlockBackground(ctx); err != nil {
					return err
				}
			}
		}
		unmet, err := e.queueUnmet()
		if err != nil || unmet == "" {
			return err
		}
		if round == rounds {
			return didNot("%s", unmet).WithHint("The layer may be locked. Ask the user to unlock it.")
		}
	}
}

// queueUnmet says, for a message, one of the things that it has queued.
func (e *editor) queueUnmet() (what string, err error) {
	for _, n := range slices.Backward(e.order) {
		if e.deleted[n.ID] {
			return "", didNot("delete %s (%.80s)", n.ID, n.Name)
		}
		x := e.expect(n)
		unmet := x.unmet(n)
		if len(unmet) == 0 {
			continue
		}
		if siblings := e.siblings(n); x.Clipped && siblings[len(siblings)-1] == n.Layer {
			return "", fault.New(fault.InvalidState, "%s (%.80s) has no layer below it to be clipped to", n.ID, n.Name).
				WithHint("Move it above the layer that should confine it.")
		}
		if err := checkName(x.Name); err != nil {
			return "", err
		}
		what = fmt.Sprintf("give %s (%.80s) the properties %v", n.ID, n.Name, unmet)
		e.queue("update", n.with(unmet))
	}
	var paths [][]int
	wanted, differs := map[host.LayerID]bool{}, false
	for _, id := range e.selected {
		wanted[id] = true
	}
	for _, n := range e.order {
		if differs = differs || n.Selected != wanted[n.ID]; wanted[n.ID] {
			paths = append(paths, n.state.Path)
		}
	}
	if differs && paths != nil {
		what = cmp.Or(what, "select the layers")
		e.queue("selectLayers", fields{"layers": paths})
	}
	return what, nil
}
