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
	X      float64 `json:"x" required:"true"`
	Y      float64 `json:"y" required:"true"`
	Radius float64 `json:"radius" range:"0.5,400"`
}

// healingGround is directly above the picture at the spots, and below the adjustments, shading and text that finish
// it. Healing that had those baked in would show as soon as one of them was changed. If one layer holds that picture,
// the healing is clipped to it, and so follows its opacity, its mask and the adjustments made for it alone.
func (t *target) healingGround(a paintArgs) (ground, error) {
	spots, err := t.spots(a)
	if err != nil {
		return ground{}, err
	}
	var pictures []int
	for i, l := range t.doc.Layers {
		under := slices.ContainsFunc(spots, func(s heal.Spot) bool { return s.Bounds().Overlaps(l.Bounds.Rectangle()) })
		if !l.Clipped && holdsPicture(l) && (under || isOwn(l, "heal")) {
			pictures = append(pictures, i)
		}
	}
	if len(pictures) == 0 {
		return ground{}, nil
	}
	top := t.doc.Layers[pictures[0]]
	if len(pictures) == 1 && top.Kind == host.PixelLayer && !isOwn(top, "heal") {
		gap := pictures[0]
		for gap > 0 && t.doc.Layers[gap-1].Clipped && t.doc.Layers[gap-1].Kind == host.PixelLayer {
			gap--
		}
		return ground{gap: gap, clipped: true}, nil
	}
	gap := aboveClipped(t.doc.Layers, pictures[0])
	for l := range host.Walk(t.doc.Layers[gap:]) {
		if l.Visible && l.Kind == host.AdjustmentLayer {
			t.note("The healing has %s baked in, so changing that later would make it show.", describe(l))
			break
		}
	}
	return ground{gap: gap}, nil
}

func holdsPicture(l *host.Layer) bool {
	switch {
	case !l.Visible, l.Blend != blend.Normal && l.Blend != blend.PassThrough:
		return false
	case l.Kind == host.GroupLayer:
		return slices.ContainsFunc(l.Layers, holdsPicture)
	}
	return l.Kind != host.AdjustmentLayer && l.Kind != host.TextLayer && l.Kind != host.PhotoshopTextLayer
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
	var own, covering []*host.Layer
	switch {
	case alone:
		own = []*host.Layer{on.layer}
	case on.clipped:
		own = clippedPixels(t.doc.Layers, on.gap)
	case on.named && on.layer.Clipped && t.baseOf(on.layer).Kind == host.PixelLayer:
		own = clippedPixels(t.spotOf(on.layer).siblings, t.spotOf(on.layer).index)
	default:
		covering = t.covering(on)
	}
	if err := t.setVisible(covering, false); err != nil {
		return nil, err
	}
	fill := heal.Spots
	if healer, ok := t.session.Session.(host.Healer); ok {
		fill = heal.By(healer.Heal)
	}
	patches, err := fill(t.call, spots, t.doc.Bounds(), func(region image.Rectangle) (*pixel.Image, error) {
		if err := t.Limits.CheckMemory(heal.Memory(region.Size())); err != nil {
			return nil, err
		}
		return t.underHealing(own, region)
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

// clippedPixels returns the base below a gap, and then the visible pixel layers between the two, upwards.
func clippedPixels(siblings []*host.Layer, gap int) []*host.Layer {
	base := gap + slices.IndexFunc(siblings[gap:], func(l *host.Layer) bool { return !l.Clipped })
	layers := slices.DeleteFunc(slices.Clone(siblings[gap:base]), func(l *host.Layer) bool { return !l.Visible || l.Kind != host.PixelLayer })
	layers = append(layers, siblings[base])
	slices.Reverse(layers)
	return layers
}

// underHealing returns a layer's own pixels with those of the layers after it laid on, or with none the composite.
func (t *target) underHealing(layers []*host.Layer, region image.Rectangle) (*pixel.Image, error) {
	if layers == nil {
		return t.read(host.View{Region: region})
	}
	contents := make([]*pixel.Image, len(layers))
	for i, layer := range layers {
		var err error
		if contents[i], err = t.read(host.View{Subject: host.LayerContent, Layer: layer.ID, Region: region}); err != nil {
			return nil, err
		}
	}
	layout := pixel.Layout{Depth: t.doc.Depth, Gray: t.doc.Gray, Alpha: true}
	return pixel.Render(t.call, pixel.Func(layout, func(dst *pixel.Block) {
		contents[0].Read(dst)
		upper := pixel.NewBlock(dst.Rect, layout)
		defer upper.Release()
		for _, content := range contents[1:] {
			content.Read(upper)
			blend.Atop(dst, upper, blend.Normal)
		}
	}), region)
}

// surrounds tells a layer with a picture around a spot from one that is empty there, or has only earlier patches.
func (t *target) surrounds(layer *host.Layer, spot heal.Spot) (bool, error) {
	const enough = 255.0 / 3
	region := spot.Bounds().Inset(-2*int(spot.Radius) - 32).Intersect(t.doc.Bounds())
	mean, err := t.meanAlpha(layer, region)
	return mean > enough, err
}

// meanAlpha runs from 0 to 255.
func (t *target) meanAlpha(layer *host.Layer, region image.Rectangle) (float64, error) {
	view := host.View{Subject: host.LayerAlpha, Layer: layer.ID, Region: region, Size: shrunk(region.Size(), previewSize), Draft: true}
	alpha, err := t.session.Read(t.call, view)
	if err != nil {
		return 0, err
	}
	channels, err := measure.Statistics(t.call, alpha, nil)
	if err != nil {
		return 0, err
	}
	mean, _ := channels[0].Spread()
	return mean, nil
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
