package gimp

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// An adjustment that no filters of GIMP's can make is baked: it is a layer with the adjusted picture of all that lies
// below it. Easel draws it again whenever it changes something there, but GIMP does not.

func (n *node) bakedAdjustment() bool { return !n.Group && n.Tag != "" && n.tag().Adjustment != nil }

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

// rebake draws the baked adjustments again, the lowest first, if what is below them has changed.
func (e *editor) rebake(ctx context.Context) error {
	for _, n := range slices.Backward(slices.Collect(walk(e.layers))) {
		if !n.bakedAdjustment() {
			continue
		}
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

func (e *editor) bakeAdjustment(ctx context.Context, n *node) error {
	if kept, err := e.stillBaked(ctx, n); !kept {
		return err
	}
	adjust, err := e.compile(*n.tag().Adjustment)
	if err != nil {
		return err
	}
	below, err := e.composite(ctx, func(layers []*node) []*node {
		chosen, _ := beneath(layers, n.Tattoo)
		return chosen
	}, e.live.bounds())
	if err != nil {
		return err
	}
	adjusted, err := pixel.Render(ctx, pixel.Func(e.live.layout(), func(dst *pixel.Block) {
		below.Read(dst)
		adjust(dst.Color)
		// The layer takes its transparency from what is below it, but GIMP draws the lowest layer of a group whole.
		for i, alpha := range dst.Alpha {
			dst.Alpha[i] = float32(math.Ceil(float64(alpha)))
		}
	}), e.live.bounds())
	if err != nil {
		return err
	}
	n.retag(func(t *tag) { t.Digest = digestPixels(adjusted) })
	return e.repaint(ctx, n, n.Bounds, adjusted)
}

// stillBaked makes an ordinary layer of a baked adjustment that someone has painted on or moved.
func (e *editor) stillBaked(ctx context.Context, n *node) (bool, error) {
	digest := n.tag().Digest
	if digest == "" {
		return true, nil
	}
	stored, err := e.readLayer(ctx, n, n.Bounds)
	if err != nil || n.Bounds == e.live.bounds() && digestPixels(stored) == digest {
		return err == nil, err
	}
	e.note("The adjustment %q has been changed in GIMP, so it is an ordinary layer now, and no longer follows the layers below it.", n.Name)
	n.retag(func(t *tag) { t.Adjustment, t.Blend, t.Digest = nil, "", "" })
	return false, e.flush(ctx)
}

func digestPixels(m *pixel.Image) string {
	sum, row := sha256.New(), make([]byte, m.Bounds().Dx()*m.Layout().Depth.Bytes())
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
	for _, n := range slices.Collect(walk(e.layers)) {
		if !n.bakedAdjustment() {
			continue
		}
		if kept, err := e.stillBaked(ctx, e.layer(n.Tattoo)); err != nil {
			return err
		} else if kept {
			e.layer(n.Tattoo).retag(func(t *tag) { t.Digest = "" })
		}
	}
	return nil
}
