package edit

import (
	"cmp"
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/heal"
	"github.com/easel/easel/internal/pixel/measure"
)

const largestSpot = 400

type blemish struct {
	X      float64 `json:"x" required:"true" doc:"Its centre."`
	Y      float64 `json:"y" required:"true" doc:"Its centre."`
	Radius float64 `json:"radius" range:"0.5,400"`
}

// healingGap is directly above the picture, and below the adjustments, shading and text that finish it. Healing that
// had those baked in would show as soon as one of them was changed.
func healingGap(layers []*host.Layer) int {
	i := slices.IndexFunc(layers, func(l *host.Layer) bool { return !l.Clipped && holdsPicture(l) })
	return aboveClipped(layers, max(i, 0))
}

func holdsPicture(l *host.Layer) bool {
	switch {
	case !l.Visible, l.Blend != blend.Normal && l.Blend != blend.PassThrough:
		return false
	case l.Kind == host.GroupLayer:
		return slices.ContainsFunc(l.Layers, holdsPicture)
	}
	return l.Kind != host.AdjustmentLayer && l.Kind != host.TextLayer
}

func (t *target) spots(a paintArgs) ([]heal.Spot, error) {
	if a.Radius > largestSpot {
		return nil, fault.New(fault.OutOfRange, "radius is %g, but must be at most %d to heal", a.Radius, largestSpot).
			WithHint("Cover a larger area with several spots.")
	}
	places := dabbing{x: a.X, y: a.Y, radius: a.Radius}
	for _, b := range a.Spots {
		places.list = append(places.list, dab{X: b.X, Y: b.Y, Radius: b.Radius})
	}
	dabs, err := t.dabs(places)
	spots := make([]heal.Spot, len(dabs))
	for i, d := range dabs {
		spots[i] = heal.Spot{X: d.X, Y: d.Y, Radius: d.Radius}
	}
	return spots, err
}

// heal draws on a layer's own pixels if it holds a picture, and otherwise on all that lies under the paint.
func (t *target) heal(a paintArgs, on ground) (strokes []host.Paint, err error) {
	spots, err := t.spots(a)
	if err != nil {
		return nil, err
	}
	alone := false
	if on.named {
		if alone, err = t.surrounds(on.layer, spots[0]); err != nil {
			return nil, err
		}
	}
	view, covering := host.View{}, t.covering(on)
	if alone {
		view, covering = host.View{Subject: host.LayerContent, Layer: on.layer.ID}, nil
	}
	if err := t.setVisible(covering, false); err != nil {
		return nil, err
	}
	patches, err := heal.Spots(t.call, spots, t.doc.Bounds(), func(region image.Rectangle) (*pixel.Image, error) {
		if err := host.CheckMemory(heal.Memory(region.Size()), t.Limits.MemoryMB<<20); err != nil {
			return nil, err
		}
		view.Region = region
		return t.read(view)
	})
	if err = cmp.Or(err, t.setVisible(covering, true)); err != nil {
		return nil, err
	}
	for _, patch := range patches {
		if patch, err = t.patch(patch, patch.Bounds()); err != nil {
			return nil, err
		}
		strokes = append(strokes, host.Paint{Image: patch, Profile: t.doc.Profile, Blend: blend.Normal, Atop: alone})
	}
	return strokes, nil
}

// surrounds tells a layer with a picture around a spot from one that is empty there, or has only earlier patches.
func (t *target) surrounds(layer *host.Layer, spot heal.Spot) (bool, error) {
	const enough = 255.0 / 3
	region := spot.Bounds().Inset(-2*int(spot.Radius) - 32).Intersect(t.doc.Bounds())
	alpha, err := t.read(host.View{Subject: host.LayerAlpha, Layer: layer.ID, Region: region})
	if err != nil {
		return false, err
	}
	channels, err := measure.Statistics(t.call, alpha, nil)
	if err != nil {
		return false, err
	}
	mean, _ := channels[0].Spread()
	return mean > enough, nil
}

// covering returns the visible layers that will lie over the paint.
func (t *target) covering(on ground) []*host.Layer {
	above := slices.Clone(t.doc.Layers[:on.gap])
	for layer := on.layer; on.named && layer != nil; layer = t.spotOf(layer).parent {
		s := t.spotOf(layer)
		above = append(above, s.siblings[:s.index]...)
	}
	return slices.DeleteFunc(above, func(l *host.Layer) bool { return !l.Visible })
}

// setVisible is for a look under some layers, and is always taken back within the call.
func (t *target) setVisible(layers []*host.Layer, visible bool) error {
	if len(layers) == 0 {
		return nil
	}
	ops := make([]host.Op, len(layers))
	for i, layer := range layers {
		ops[i] = host.Update{Layer: layer.ID, Visible: &visible}
	}
	_, err := t.session.Apply(t.call, ops...)
	return err
}
