package gimp

import (
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
)

// overlay combines a patch with the pixels under it. It returns nil if that changes nothing.
func overlay(ctx context.Context, under pixel.Source, patch *pixel.Image, area image.Rectangle, combine func(dst, src *pixel.Block)) (*pixel.Image, error) {
	before, err := pixel.Render(ctx, under, area)
	if err != nil {
		return nil, err
	}
	after, err := pixel.Render(ctx, host.Overlaid(under, patch, under.Layout(), combine), area)
	if err != nil || after.Equal(before) {
		return nil, err
	}
	return after, nil
}

func (e *editor) paint(ctx context.Context, n *node, op host.Paint) error {
	patch, err := e.adopt(ctx, op.Image, op.Profile)
	if err != nil {
		return err
	}
	if n = e.layer(n.Tattoo); n.blurred() {
		if n, err = e.mergeFilters(ctx, n, "would blur the paint too"); err != nil {
			return err
		}
	}
	e.noteDepth()
	area, combine := patch.Bounds(), blend.Over
	if op.Atop {
		area, combine = area.Intersect(n.Bounds), blend.Atop
	}
	under, err := e.readLayer(ctx, n, area)
	if err != nil {
		return err
	}
	painted, err := overlay(ctx, under.Transparent(), patch, area, func(dst, src *pixel.Block) { combine(dst, src, op.Blend) })
	if painted == nil {
		return err
	}
	if area.In(n.Bounds) {
		return e.repaint(ctx, n, n.Bounds, painted)
	}
	if err := e.limits.CheckPicture(area.Union(n.Bounds).Size(), e.live.layout()); err != nil {
		return err
	}
	return e.keepingMask(ctx, n, nil, func(*mask) error { return e.repaint(ctx, n, area.Union(n.Bounds), painted) })
}

func (e *editor) noteDepth() {
	if !e.live.portable() {
		e.note("This image is linear or has more than 16 bits, and the pixels that were changed went through %d bits.", e.live.layout().Depth)
	}
}

func (e *editor) paintMask(ctx context.Context, n *node, patch *pixel.Image) error {
	area := patch.Bounds().Intersect(n.Bounds)
	old, err := e.readMask(ctx, n, area)
	if err != nil {
		return err
	}
	painted, err := overlay(ctx, old.pixels, patch, area, func(dst, src *pixel.Block) { blend.Over(dst, src, blend.Normal) })
	if painted == nil {
		return err
	}
	var b pdb.Batch
	b.WritePixels(b.Call("gimp-layer-get-mask", n.item), painted.Moved(n.Bounds.Min.Mul(-1)))
	return e.rework(ctx, n.Tattoo, &b)
}

func (e *editor) invertMask(ctx context.Context, n *node) error {
	old, err := e.readMask(ctx, n, n.Bounds)
	if err != nil {
		return err
	}
	inverted, err := old.inverted(ctx)
	if err != nil {
		return err
	}
	n.retag(func(t *tag) { t.Reveals = !t.Reveals })
	return e.setMask(ctx, n, inverted, old.on)
}

func (e *editor) removeMask(ctx context.Context, n *node, apply bool) (err error) {
	if apply && n.Filters != nil {
		if n, err = e.mergeFilters(ctx, n, "would act on the masked pixels"); err != nil {
			return err
		}
	}
	var b pdb.Batch
	if n.retag(func(t *tag) { t.Reveals = false }); apply {
		b.Call("gimp-layer-add-alpha", n.item)
		b.Call("gimp-layer-remove-mask", n.item, applyMask)
	} else {
		dropMask(&b, n)
	}
	return e.rework(ctx, n.Tattoo, &b)
}

func (e *editor) saveChannel(ctx context.Context, name string) error {
	return e.changeExtras(ctx, func(to *extras) error {
		selected, err := e.readChannel(ctx, 0, e.live.bounds())
		if err != nil {
			return err
		}
		blob, err := e.storeMask(ctx, selected)
		to.Channels = append(to.Channels, extra{Name: name, Blob: blob})
		return err
	})
}

func (e *editor) deleteChannel(ctx context.Context, name string) error {
	return e.changeExtras(ctx, func(to *extras) error {
		i, err := e.findChannel(name)
		if err == nil {
			to.Channels = slices.Delete(to.Channels, i, i+1)
		}
		return err
	})
}
