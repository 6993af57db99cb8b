package photoshop

import (
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/kernel"
)

func (e *editor) allowColor(ctx context.Context) error {
	if err := e.sync(ctx); err != nil || !e.doc.Gray {
		return err
	}
	count := len(e.order)
	if err := e.do(ctx, "toColor", nil); err != nil {
		return err
	}
	if e.doc.Gray || len(e.order) != count {
		return fault.New(fault.HostRefused, "Photoshop cannot make this grey document RGB and keep its layers").
			WithHint("Ask the user to convert it with Image > Mode, or use shades of grey.")
	}
	e.outcome.Notes.Add("The document was grey, and is now RGB so that it can hold colour.")
	return nil
}

// inOwnColors converts an image from a profile to the document's colours and depth.
func (e *editor) inOwnColors(ctx context.Context, m *pixel.Image, from *icc.Profile) (*pixel.Image, error) {
	if e.doc.Gray && !m.Neutral() {
		if err := e.allowColor(ctx); err != nil {
			return nil, err
		}
	}
	layout := pixel.Layout{Depth: e.doc.Depth, Gray: e.doc.Gray, Alpha: m.Layout().Alpha}
	src, err := host.InOwnColors(m, from, e.profile, layout, &e.outcome.Notes)
	if err != nil {
		return nil, err
	}
	converted, err := pixel.Render(ctx, src, m.Bounds())
	if err != nil || converted.Layout() == layout {
		return converted, err
	}
	return pixel.Render(ctx, converted.As(layout), m.Bounds())
}

// overlaid combines a patch with an image, over the image's bounds.
func overlaid(ctx context.Context, m, patch *pixel.Image, layout pixel.Layout, combine func(dst, src *pixel.Block)) (*pixel.Image, error) {
	return pixel.Render(ctx, host.Overlaid(m, patch, layout, combine), m.Bounds())
}

func (e *editor) paint(ctx context.Context, op host.Paint) error {
	patch, err := e.inOwnColors(ctx, op.Image, op.Profile)
	if err != nil {
		return err
	}
	return e.on(ctx, op.Layer, func(n *node) error {
		if n.VectorMask != nil {
			return unsupported("paint on a layer that has a vector mask").WithHint("Leave layer out to paint on a new one.")
		}
		// Adobe does not say whether a layer's pixels come with its mask applied. Written back so, they would be lost.
		masked := n.Mask != nil && n.Mask.Enabled
		if masked {
			if err := e.enableMask(ctx, n, false); err != nil {
				return err
			}
		}
		if err := e.lay(ctx, e.nodes[n.ID], patch, op); err != nil || !masked {
			return err
		}
		return e.enableMask(ctx, e.nodes[n.ID], true)
	})
}

func (e *editor) lay(ctx context.Context, n *node, patch *pixel.Image, op host.Paint) error {
	combine := blend.Over
	if op.Atop {
		combine = blend.Atop
	}
	bounds := n.Bounds.Rectangle()
	under, err := e.fetch(ctx, n.pixels(), patch.Bounds(), bounds)
	// Where the layer is see-through, only replacing all of it has a documented outcome.
	whole := err == nil && under.Layout().Alpha
	if whole {
		under, err = e.fetch(ctx, n.pixels(), bounds.Union(patch.Bounds()), bounds)
	}
	if err != nil {
		return err
	}
	painted, err := overlaid(ctx, under, patch, under.Layout(), func(dst, src *pixel.Block) { combine(dst, src, op.Blend) })
	if err != nil || painted.Equal(under) {
		return err
	}
	if whole {
		if n, err = e.unlocked(ctx, n); err != nil {
			return err
		}
	}
	return e.put(ctx, n.pixels(), painted, whole)
}

// reveal shows a layer until the edit settles, since Photoshop refuses to work on what cannot be seen.
func (e *editor) reveal(n *node) {
	for at := n; at != nil; at = at.parent {
		if e.expect(at); !at.Visible {
			e.queue("update", at.with(fields{"visible": true}))
		}
	}
}

// filter runs a step that filters a layer within the selection.
func (e *editor) filter(ctx context.Context, n *node, step string, args fields) error {
	if err := e.unpark(ctx); err != nil {
		return err
	}
	if n.Bounds == nil {
		return nil
	}
	e.reveal(n)
	done := func() bool { return n.Kind != host.SmartObjectLayer || len(e.nodes[n.ID].Filters) > len(n.Filters) }
	return e.achieve(ctx, step, n.with(args), done, "add a smart filter to %.80q", n.Name)
}

func (e *editor) addMask(ctx context.Context, n *node, from host.MaskSource) (err error) {
	if n, err = e.unlocked(ctx, n); err != nil {
		return err
	}
	if err := e.park(ctx); err != nil {
		return err
	}
	if from == host.FromSelection {
		// The mask uses this copy up.
		if err := e.put(ctx, selection, e.parked, true); err != nil {
			return err
		}
	}
	return e.achieve(ctx, "addMask", n.with(fields{"from": from}), func() bool { return e.nodes[n.ID].Mask != nil }, "give %.80q a mask", n.Name)
}

func (e *editor) removeMask(ctx context.Context, n *node, apply bool) error {
	return e.achieve(ctx, "removeMask", n.with(fields{"apply": apply}), func() bool { return e.nodes[n.ID].Mask == nil }, "remove the mask of %.80q", n.Name)
}

func (e *editor) enableMask(ctx context.Context, n *node, enabled bool) error {
	if n.Mask.Enabled == enabled {
		return nil
	}
	done := func() bool { return e.nodes[n.ID].Mask.Enabled == enabled }
	return e.achieve(ctx, "enableMask", n.with(fields{"enabled": enabled}), done, "switch the mask of %.80q", n.Name)
}

// changeMask replaces an area of a mask with what a function makes of it.
func (e *editor) changeMask(ctx context.Context, n *node, area image.Rectangle, change func(*pixel.Image) (*pixel.Image, error)) error {
	mask, err := e.fetch(ctx, n.mask(), area, area)
	if err != nil {
		return err
	}
	changed, err := change(mask)
	if err != nil || changed.Equal(mask) {
		return err
	}
	return e.put(ctx, n.mask(), changed, false)
}

func (e *editor) paintMask(ctx context.Context, n *node, patch *pixel.Image) error {
	return e.changeMask(ctx, n, patch.Bounds(), func(mask *pixel.Image) (*pixel.Image, error) {
		return overlaid(ctx, mask, patch, mask.Layout(), func(dst, src *pixel.Block) { blend.Over(dst, src, blend.Normal) })
	})
}

func (e *editor) invertMask(ctx context.Context, n *node) error {
	return e.changeMask(ctx, n, e.doc.Bounds().Union(n.Bounds.Rectangle()), func(mask *pixel.Image) (*pixel.Image, error) {
		return pixel.Render(ctx, pixel.Func(mask.Layout(), func(dst *pixel.Block) {
			mask.Read(dst)
			kernel.MultiplyAdd(dst.Color[0], -1, 1)
		}), mask.Bounds())
	})
}

// asSelection returns the part of a mask that is on the canvas and selects something, in the 8 bits of Photoshop's
// selections, or nil.
func (s *session) asSelection(ctx context.Context, mask *pixel.Image) (*pixel.Image, error) {
	if mask == nil {
		return nil, nil
	}
	onCanvas, err := pixel.Render(ctx, mask.As(pixel.MaskLayout(pixel.Depth8)), mask.Bounds().Intersect(s.doc.Bounds()))
	if err != nil || onCanvas.Occupied().Empty() {
		return nil, err
	}
	return pixel.Render(ctx, onCanvas, onCanvas.Occupied())
}

func (s *session) fetchSelection(ctx context.Context) (*pixel.Image, error) {
	if s.doc.Selection == nil {
		return nil, nil
	}
	bounds := s.doc.Selection.Rectangle()
	mask, err := s.fetch(ctx, selection, bounds, bounds)
	if err != nil {
		return nil, err
	}
	return s.asSelection(ctx, mask)
}

// park takes the selection out of the way of a step that would use it up, or act only on what is selected.
func (e *editor) park(ctx context.Context) (err error) {
	if err := e.sync(ctx); err != nil || e.state.Selection == nil {
		return err
	}
	if e.parked == nil {
		if e.parked, err = e.fetchSelection(ctx); err != nil {
			return err
		}
	}
	return e.deselect(ctx)
}

func (e *editor) deselect(ctx context.Context) error {
	if err := e.sync(ctx); err != nil || e.state.Selection == nil {
		return err
	}
	return e.achieve(ctx, "deselect", nil, func() bool { return e.state.Selection == nil }, "drop the selection")
}

// putSelection checks only that there is one, since Adobe does not say how soft edges count in its bounds.
func (e *editor) putSelection(ctx context.Context, mask *pixel.Image) error {
	if err := e.put(ctx, selection, mask, true); err != nil || e.state.Selection != nil {
		return err
	}
	return didNot("take the selection")
}

func (e *editor) unpark(ctx context.Context) error {
	mask := e.parked
	if e.parked = nil; mask == nil {
		return e.sync(ctx)
	}
	return e.putSelection(ctx, mask)
}

func (e *editor) selectPixels(ctx context.Context, mask *pixel.Image) error {
	mask, err := e.asSelection(ctx, mask)
	if err != nil {
		return err
	}
	if e.parked = nil; mask == nil {
		return e.deselect(ctx)
	}
	if err := e.sync(ctx); err != nil {
		return err
	}
	if mask.Bounds() == e.doc.Selection.Rectangle() {
		if old, err := e.fetchSelection(ctx); err != nil || old != nil && old.Equal(mask) {
			return err
		}
	}
	return e.putSelection(ctx, mask)
}

func (e *editor) saveChannel(ctx context.Context, name string) error {
	if err := e.unpark(ctx); err != nil {
		return err
	}
	return e.achieve(ctx, "saveChannel", fields{"name": name}, func() bool { return slices.Contains(e.doc.Channels, name) }, "make the channel %q", name)
}

func (e *editor) deleteChannel(ctx context.Context, name string) error {
	count := len(e.doc.Channels)
	return e.achieve(ctx, "deleteChannel", fields{"name": name}, func() bool { return len(e.doc.Channels) < count }, "delete the channel %q", name)
}
