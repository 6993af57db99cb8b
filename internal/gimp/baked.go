package gimp

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/pixel"
)

// An adjustment that no filters of GIMP's can make is baked: it is a layer with the adjusted picture of all that lies
// below it. Easel draws it again whenever it changes something there, but GIMP does not.

func (n *node) bakedAdjustment() bool { return !n.Group && n.Tag != "" && n.tag().Adjustment != nil }

// bakedAdjustments are the lowest first.
func bakedAdjustments(layers []*node) []*node {
	baked := slices.DeleteFunc(slices.Collect(walk(layers)), func(n *node) bool { return !n.bakedAdjustment() })
	slices.Reverse(baked)
	return baked
}

// beneath returns the folded layers that an adjustment acts on, and whether the layers further out do not count.
func beneath(layers []*node, tattoo int) (below []*node, isolated bool) {
	for i, n := range layers {
		rest := layers[i+1:]
		if base := slices.IndexFunc(rest, func(n *node) bool { return !n.clipped }); n.Tattoo == tattoo && n.clipped && base >= 0 {
			rest[base].Visible, rest[base].Opacity, rest[base].Blend = true, 100, onTones(normalMode)
			return rest[:base+1], true
		} else if n.Tattoo == tattoo {
			return rest, false
		}
		if siblings, _ := locate(&n.Layers, tattoo); siblings != nil {
			below, isolated = beneath(n.Layers, tattoo)
			if isolated || n.Blend.Mode != passThroughMode || n.wrapper != nil {
				return below, true
			}
			return slices.Concat(below, rest), false
		}
	}
	return nil, false
}

// rebake draws the baked adjustments again if what is below them has changed.
func (e *editor) rebake(ctx context.Context) error {
	for _, n := range bakedAdjustments(e.layers) {
		was, _ := beneath(fold(e.since.Layers), n.Tattoo)
		now, _ := beneath(fold(e.live.Layers), n.Tattoo)
		untouched := sameTree(was, now, func(a, b *node) bool {
			return a.Content == b.Content && b.Content != 0 && sameProperties(a, b) && a.clipped == b.clipped
		})
		if !untouched || n.tag().Digest == "" {
			if err := e.bakeAdjustment(ctx, e.layer(n.Tattoo)); err != nil {
				return err
			}
		}
	}
	return nil
}

// bakeAll is for edits that make the copies final. GIMP gives no sign of work by hand below them.
func (e *editor) bakeAll(ctx context.Context) error {
	if err := e.flush(ctx); err != nil {
		return err
	}
	for _, n := range bakedAdjustments(e.layers) {
		if err := e.bakeAdjustment(ctx, e.layer(n.Tattoo)); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) bakeAdjustment(ctx context.Context, n *node) error {
	if kept, err := e.stillBaked(ctx, n); !kept {
		return err
	}
	adjusted, digest, err := e.adjusted(ctx, n)
	if err != nil || digest == n.tag().Digest {
		return err
	}
	n.retag(func(t *tag) { t.Digest = digest })
	return e.repaint(ctx, n, n.Bounds, adjusted)
}

// upToDate does work on the image, or, if baked adjustments are behind the layers below them, on a scratch copy where
// they are not. Looking at a picture must not change it.
func (r *remote) upToDate(ctx context.Context, work func(*remote) error) error {
	current := r
	for _, n := range bakedAdjustments(r.live.Layers) {
		if intact, err := r.intact(ctx, n); err != nil {
			return err
		} else if !intact {
			continue
		}
		adjusted, digest, err := current.adjusted(ctx, n)
		if err != nil {
			return err
		}
		if digest == n.tag().Digest {
			continue
		}
		if current == r {
			var discard func()
			if current, discard, err = r.twin(ctx); err != nil {
				return err
			}
			defer discard()
		}
		var b pdb.Batch
		b.WritePixels(byTattoo(current.live.Layers)[n.Tattoo].item, adjusted.Moved(n.Bounds.Min.Mul(-1)))
		if err := r.gimp.Run(ctx, &b); err != nil {
			return err
		}
	}
	return work(current)
}

// adjusted returns the pixels that a baked adjustment should have, and their digest.
func (r *remote) adjusted(ctx context.Context, n *node) (*pixel.Image, string, error) {
	adjust, err := r.compile(*n.tag().Adjustment)
	if err != nil {
		return nil, "", err
	}
	below, err := r.composite(ctx, func(layers []*node) []*node {
		chosen, _ := beneath(layers, n.Tattoo)
		return chosen
	}, n.Bounds)
	if err != nil {
		return nil, "", err
	}
	adjusted, err := pixel.Render(ctx, pixel.Func(r.live.layout(), func(dst *pixel.Block) {
		below.Read(dst)
		adjust(dst.Color)
		// The layer takes its transparency from what is below it, but GIMP draws the lowest layer of a group whole.
		for i, alpha := range dst.Alpha {
			dst.Alpha[i] = float32(math.Ceil(float64(alpha)))
		}
	}), n.Bounds)
	if err != nil {
		return nil, "", err
	}
	return adjusted, digestPixels(adjusted), nil
}

// intact reports whether nobody has painted on a baked adjustment or moved it.
func (r *remote) intact(ctx context.Context, n *node) (bool, error) {
	digest := n.tag().Digest
	if digest == "" {
		return true, nil
	}
	stored, err := r.readLayer(ctx, n, n.Bounds)
	return err == nil && r.live.bounds().In(n.Bounds) && digestPixels(stored) == digest, err
}

// stillBaked makes an ordinary layer of a baked adjustment that is not intact.
func (e *editor) stillBaked(ctx context.Context, n *node) (bool, error) {
	if intact, err := e.intact(ctx, n); intact || err != nil {
		return intact, err
	}
	e.note("The adjustment %q has been changed in GIMP, so it is an ordinary layer now, and no longer follows the layers below it.", n.Name)
	n.retag(func(t *tag) { t.Adjustment, t.Blend, t.Digest = nil, "", "" })
	return false, e.flush(ctx)
}

func digestPixels(m *pixel.Image) string {
	sum, row := sha256.New(), make([]byte, m.Bounds().Dx()*m.Layout().Depth.Bytes())
	sum.Write([]byte(m.Bounds().String()))
	for channel := range m.Layout().Channels() {
		for y := m.Bounds().Min.Y; y < m.Bounds().Max.Y; y++ {
			m.Row(row, channel, y)
			sum.Write(row)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// unbakeAll has the baked adjustments drawn again, before a change of the canvas that would spoil their digests.
func (e *editor) unbakeAll(ctx context.Context) error {
	if err := e.flush(ctx); err != nil {
		return err
	}
	for _, n := range bakedAdjustments(e.layers) {
		if _, err := e.unbake(ctx, e.layer(n.Tattoo)); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) unbake(ctx context.Context, n *node) (*node, error) {
	kept, err := e.stillBaked(ctx, n)
	if n = e.layer(n.Tattoo); kept {
		n.retag(func(t *tag) { t.Digest = "" })
	}
	return n, err
}
