package photoshop

import (
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// lock is one of the padlocks in the Layers panel. Easel heeds them itself, since some of Photoshop's commands pass
// them by, and others do nothing without a word.
type lock string

const (
	everything   lock = "protectAll"
	content      lock = "protectComposite"
	position     lock = "protectPosition"
	transparency lock = "protectTransparency"
)

// heedLocks refuses an operation on a layer that the user has locked against it.
func (e *editor) heedLocks(op host.Op) error {
	switch op := op.(type) {
	case host.Paint:
		if op.Atop {
			return e.heed(op.Layer, content)
		}
		return e.heed(op.Layer, content, transparency)
	case host.Filter:
		return e.heed(op.Layer, content)
	case host.RemoveMask:
		if op.Apply {
			return e.heed(op.Layer, content, transparency)
		}
		return e.heed(op.Layer)
	case host.AddMask:
		return e.heed(op.Layer)
	case host.PaintMask:
		return e.heed(op.Layer)
	case host.InvertMask:
		return e.heed(op.Layer)
	case host.SetAdjustment:
		return e.heed(op.Layer)
	case host.SetText:
		return e.heed(op.Layer)
	case host.Rasterize:
		return e.heed(op.Layer)
	case host.Transform:
		return e.heedWithin([]host.LayerID{op.Layer}, position)
	case host.Delete:
		return e.heedWithin([]host.LayerID{op.Layer})
	case host.Merge:
		return e.heedWithin(op.Layers)
	}
	return nil
}

// heed fails if a layer, or a group around it, is locked entirely or has one of these locks.
func (e *editor) heed(id host.LayerID, locks ...lock) error {
	stops := func(l lock) bool { return l == everything || slices.Contains(locks, l) }
	// A background's locks are not the user's choice.
	for n := e.nodes[e.resolve(id)]; n != nil && !n.state.Background; n = n.parent {
		if slices.ContainsFunc(n.state.Locks, stops) {
			return fault.New(fault.HostRefused, "the user has locked %s (%.80s) in Photoshop", n.ID, n.Name).WithHint("Ask them to unlock it.")
		}
	}
	return nil
}

func (e *editor) heedWithin(ids []host.LayerID, locks ...lock) error {
	for _, id := range ids {
		for _, n := range e.within(e.resolve(id)) {
			if err := e.heed(n.ID, locks...); err != nil {
				return err
			}
		}
	}
	return nil
}

// heedLinks fails if Photoshop would transform other layers along with one.
func (e *editor) heedLinks(n *node) error {
	moved := e.within(n.ID)
	for _, linked := range moved {
		for _, id := range linked.state.Links {
			if !slices.ContainsFunc(moved, func(other *node) bool { return other.state.id() == id }) {
				return fault.New(fault.HostRefused, "%s (%.80s) is linked to other layers, which Photoshop would move too", linked.ID, linked.Name).
					WithHint("Ask the user to unlink it, or transform a group that holds them all.")
			}
		}
	}
	return nil
}
