package gimp

import (
	"context"
	"image"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// GimpAddMaskType.
const (
	whiteMask     = 0
	blackMask     = 1
	alphaMask     = 2
	selectionMask = 4
)

// GimpMaskApplyMode.
const (
	applyMask   = 0
	discardMask = 1
)

// mask is a layer's mask on its way through Easel. In GIMP it ends where the layer does.
type mask struct {
	pixels      *pixel.Image
	reveals, on bool
}

func (r *remote) readMask(ctx context.Context, n *node, area image.Rectangle) (*mask, error) {
	var b pdb.Batch
	pixels, err := r.readPixels(ctx, &b, b.Call("gimp-layer-get-mask", n.item), n.Bounds.Min, area.Intersect(n.Bounds), r.maskLayout())
	return &mask{pixels, n.tag().Reveals, n.MaskOn}, err
}

func (m *mask) source() pixel.Source {
	if !m.reveals {
		return m.pixels
	}
	return pixel.Func(m.pixels.Layout(), func(dst *pixel.Block) {
		kernel.Fill(dst.Color[0], 1)
		if inside := dst.Rect.Intersect(m.pixels.Bounds()); !inside.Empty() {
			own := pixel.NewBlock(inside, m.pixels.Layout())
			defer own.Release()
			m.pixels.Read(own)
			dst.Copy(own)
		}
	})
}

// painted bounds what differs from the mask's value beyond its edges. That is nothing for a nil mask.
func (m *mask) painted(ctx context.Context) (image.Rectangle, error) {
	switch {
	case m == nil:
		return image.Rectangle{}, nil
	case !m.reveals:
		return m.pixels.Occupied(), nil
	}
	hidden, err := m.inverted(ctx)
	if err != nil {
		return image.Rectangle{}, err
	}
	return hidden.Occupied(), nil
}

func (m *mask) inverted(ctx context.Context) (*pixel.Image, error) {
	return pixel.Render(ctx, pixel.Func(m.pixels.Layout(), func(dst *pixel.Block) {
		m.pixels.Read(dst)
		kernel.MultiplyAdd(dst.Color[0], -1, 1)
	}), m.pixels.Bounds())
}

func (e *editor) addMask(ctx context.Context, n *node, from host.MaskSource) error {
	n.retag(func(t *tag) { t.Reveals = from == host.FromWhite })
	if n.Group && n.extent == nil {
		n.extent = newExtent(e.live.bounds())
	}
	e.noteLinear(n)
	kind := map[host.MaskSource]int{host.FromWhite: whiteMask, host.FromBlack: blackMask, host.FromSelection: selectionMask}[from]
	var b pdb.Batch
	b.Call("gimp-layer-add-mask", n.item, b.Call("gimp-layer-create-mask", n.item, kind))
	return e.rework(ctx, n.Tattoo, &b)
}

// keepingMask does work that changes a layer's bounds or its item, and then gives the layer the mask that it had. If
// there is a move, the mask makes it too.
func (e *editor) keepingMask(ctx context.Context, n *node, move *host.Move, work func(old *mask) error) error {
	if !n.Masked {
		return work(nil)
	}
	old, err := e.readMask(ctx, n, n.Bounds)
	if err != nil {
		return err
	}
	if err := e.touch(ctx, only(n.Tattoo)); err != nil {
		return err
	}
	if err := work(old); err != nil {
		return err
	}
	if err := e.flush(ctx); err != nil {
		return err
	}
	n = e.layer(n.Tattoo)
	if err := e.limits.CheckPicture(n.Bounds.Size(), e.maskLayout()); err != nil {
		return err
	}
	pixels, err := old.fitted(ctx, n, move)
	if err != nil {
		return err
	}
	return e.setMask(ctx, n, pixels, old.on)
}

func (m *mask) fitted(ctx context.Context, n *node, move *host.Move) (*pixel.Image, error) {
	if move == nil {
		return pixel.Render(ctx, m.source(), n.Bounds)
	}
	src := m.source()
	if !move.Matrix.Exact() && (!n.Group && !n.bakedAdjustment() || move.Whole) {
		// Here the mask's edge is that of the layer or the canvas, and must not fade either.
		src = pixel.Extend(m.pixels, m.pixels.Bounds(), pixel.AllSides)
	}
	return move.Resample(ctx, src, true, n.Bounds)
}

// setMask gives a layer a new mask, which covers it exactly.
func (e *editor) setMask(ctx context.Context, n *node, pixels *pixel.Image, on bool) error {
	var b pdb.Batch
	if n.Masked {
		dropMask(&b, n)
	}
	added := b.Call("gimp-layer-create-mask", n.item, blackMask)
	b.Call("gimp-layer-add-mask", n.item, added)
	if shown := pixels.Occupied(); !shown.Empty() {
		trimmed, err := pixel.Render(ctx, pixels, shown)
		if err != nil {
			return err
		}
		b.WritePixels(added, trimmed.Moved(n.Bounds.Min.Mul(-1)))
	}
	b.Call("gimp-layer-set-apply-mask", n.item, on)
	return e.rework(ctx, n.Tattoo, &b)
}

// dropMask enables the mask first: GIMP 3.0 may be applying a disabled one, and would then go on doing so.
func dropMask(b *pdb.Batch, n *node) {
	b.Call("gimp-layer-set-apply-mask", n.item, true)
	b.Call("gimp-layer-remove-mask", n.item, discardMask)
}
