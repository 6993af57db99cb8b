package gimp

import (
	"cmp"
	"context"
	"image"
	"os"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/xcf"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/filter"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/sample"
	"github.com/easel/easel/internal/pixel/tone"
)

// An adjustment is a pass-through group with no contents, whose live filters therefore act on all that lies below it.

// carrier makes an empty layer or group, not yet in the image, that has the filters.
func (e *editor) carrier(ctx context.Context, group bool, filters []xcf.Filter) (pdb.Ref, error) {
	path, remove, err := e.temporary(xcfExtension)
	if err != nil {
		return pdb.Ref{}, err
	}
	defer remove()
	if err := os.WriteFile(path, xcf.Carrier(e.live.Precision, group, filters), privateFile); err != nil {
		return pdb.Ref{}, err
	}
	item, err := e.importLayer(ctx, path, layerCopy{Filtered: true})
	if err == nil {
		e.track(item)
	}
	return item, err
}

// ramp returns red, green and blue planes of the tones that a curve has outputs for.
func ramp() [][]float32 {
	plane := make([]float32, xcf.CurveSamples)
	for i := range plane {
		plane[i] = float32(i) / (xcf.CurveSamples - 1)
	}
	return [][]float32{plane, slices.Clone(plane), slices.Clone(plane)}
}

// curvesOf returns what an adjustment does to greys. That is all it does if it treats each channel on its own.
func curvesOf(name string, adjust tone.Func) xcf.Filter {
	outputs := ramp()
	adjust(outputs)
	return xcf.Curves(name, outputs)
}

// onStoredTones puts curves around filters that work in linear light, so that they see the stored tones instead.
func (e *editor) onStoredTones(inner ...xcf.Filter) ([]xcf.Filter, error) {
	profile, err := e.profile(e.live.format)
	if err != nil {
		return nil, err
	}
	stored, errStored := cmp.Or(profile, icc.SRGB()).AsRGB()
	linear, errLinear := icc.FromPrimaries(icc.SRGBPrimaries(), 1)
	if err := cmp.Or(errStored, errLinear); err != nil {
		return nil, err
	}
	before, errBefore := conversionCurves("Tones as light", linear, stored)
	after, errAfter := conversionCurves("Light as tones", stored, linear)
	return slices.Concat([]xcf.Filter{before}, inner, []xcf.Filter{after}), cmp.Or(errBefore, errAfter)
}

func conversionCurves(name string, from, to *icc.Profile) (xcf.Filter, error) {
	conversion, err := icc.NewTransform(from, to)
	if err != nil {
		return xcf.Filter{}, err
	}
	return curvesOf(name, func(greys [][]float32) {
		conversion.Convert(greys, greys)
		greys[0], greys[2] = greys[1], greys[1]
	}), nil
}

func (r *remote) compile(a tone.Adjustment) (tone.Func, error) {
	profile, err := r.profile(r.live.format)
	if err != nil {
		return nil, err
	}
	return a.Compile(tone.Encoding{Depth: r.live.layout().Depth, Profile: profile})
}

// adjustmentFilters returns nil if GIMP has none that make the adjustment.
func (e *editor) adjustmentFilters(a tone.Adjustment) ([]xcf.Filter, error) {
	adjust, err := e.compile(a)
	if err != nil {
		return nil, err
	}
	const byLightness = 0
	desaturate, curves := xcf.NewFilter("Desaturate", "gimp:desaturate").Enum("mode", byLightness), curvesOf(a.Kind.Title(), adjust)
	switch a.Kind {
	case tone.Curves, tone.Levels, tone.BrightnessContrast, tone.Exposure, tone.ColorBalance, tone.Invert, tone.Posterize:
		return []xcf.Filter{curves}, nil
	case tone.GradientMap:
		filters, err := e.luminosityFilters()
		return append(filters, curves), err
	case tone.Desaturate:
		if a.Method == tone.Luminosity {
			return e.luminosityFilters()
		}
		return []xcf.Filter{desaturate}, nil
	case tone.HueSaturation:
		if a.Colorize {
			return []xcf.Filter{desaturate, curves}, nil
		}
		// GIMP's filter works in sRGB, whatever the image's profile.
		if profile, err := e.profile(e.live.format); err == nil && len(a.Bands) == 0 && (profile == nil || profile.IsSRGB()) {
			return hueSaturationFilters(a, curves), nil
		}
	}
	return nil, nil
}

func (e *editor) luminosityFilters() ([]xcf.Filter, error) {
	mixer := xcf.NewFilter("Desaturate", "gegl:mono-mixer").Number("red", float64(sample.Luminosity(1, 0, 0))).
		Number("green", float64(sample.Luminosity(0, 1, 0))).Number("blue", float64(sample.Luminosity(0, 0, 1)))
	return e.onStoredTones(mixer)
}

// hueSaturationFilters takes the curves for the lightness, which is all that happens to a grey.
func hueSaturationFilters(a tone.Adjustment, lightness xcf.Filter) (filters []xcf.Filter) {
	if a.Lightness != 0 {
		lightness.Name = "Lightness"
		filters = append(filters, lightness)
	}
	// GIMP's filter at most doubles the saturation, so a greater gain takes several.
	gain := tone.SaturationGain(a.Saturation)
	filters = append(filters, xcf.HueSaturation("Hue-Saturation", a.Hue, min(gain, 2)))
	for gain /= 2; gain > 1; gain /= 2 {
		filters = append(filters, xcf.HueSaturation("More saturation", 0, min(gain, 2)))
	}
	return filters
}

// adjuster makes the item for an adjustment that covers an area, and returns it with a node that describes it.
func (e *editor) adjuster(ctx context.Context, a tone.Adjustment, name blend.Mode, area image.Rectangle) (*node, pdb.Ref, error) {
	if a.AddsColor() {
		if err := e.allowColor(ctx); err != nil {
			return nil, pdb.Ref{}, err
		}
	}
	filters, errFilters := e.adjustmentFilters(a)
	mode, errMode := modeFor(cmp.Or(name, blend.Normal))
	if err := cmp.Or(errFilters, errMode); err != nil {
		return nil, pdb.Ref{}, err
	}
	if mode.overshoots {
		e.noteOvershoot(name)
	}
	// A filter can have a blend mode, but it acts too weakly where the picture is not opaque.
	live := filters != nil && name == ""
	n := newNode("", live)
	if n.Bounds = area; !live {
		e.note("GIMP has no live filter for this adjustment, so its layer holds an adjusted copy of the picture below. " +
			"After edits made by hand, GIMP shows the old copy until Easel next changes something below it.")
		n.Blend = confined(onTones(mode.number))
		var b pdb.Batch
		item := e.blank(&b, n)
		return n, item, e.gimp.Run(ctx, &b)
	}
	// The filters are read once the group is in the image.
	n.extent, n.Filters = newExtent(n.Bounds), []host.LiveFilter{}
	item, err := e.carrier(ctx, true, filters)
	return n, item, err
}

func (e *editor) addAdjustment(ctx context.Context, op host.AddAdjustment) error {
	n, item, err := e.adjuster(ctx, op.Adjustment, "", e.live.bounds())
	if err != nil {
		return err
	}
	n.Name = op.Name
	n.retag(func(t *tag) { t.Adjustment, t.Baked = &op.Adjustment, !n.Group })
	return e.add(ctx, op.Added, n, new(pdb.Batch), item)
}

func (e *editor) setAdjustment(ctx context.Context, n *node, a tone.Adjustment, mode blend.Mode) error {
	if mode == blend.Normal {
		mode = ""
	}
	if t := n.tag(); reflect.DeepEqual(*t.Adjustment, a) && t.Blend == mode {
		return nil
	}
	made, item, err := e.adjuster(ctx, a, mode, n.Bounds.Union(e.live.bounds()))
	if err != nil {
		return err
	}
	n = e.layer(n.Tattoo)
	return e.keepingMask(ctx, n, nil, func(*mask) error {
		if n.Group != made.Group {
			n.Group, n.extent = made.Group, made.extent
		}
		n.Blend, n.Filters = made.Blend, made.Filters
		n.retag(func(t *tag) { t.Adjustment, t.Blend, t.Baked, t.Digest = &a, mode, !n.Group, "" })
		return e.supplant(ctx, n, item, made.Bounds)
	})
}

const blurOperation = "gegl:gaussian-blur"

// blurred reports whether a layer's filters are just those of Easel's own blurs.
func (n *node) blurred() bool {
	return len(n.Filters) > 2 && len(n.Filters) == len(n.tag().Blurs)+2 && n.Filters[1].Operation == blurOperation &&
		!slices.ContainsFunc(n.Filters, func(f host.LiveFilter) bool { return !f.Visible })
}

// filter keeps a blur live where that gives the canvas's picture. It does not within a selection, or after the user's
// own filters.
func (e *editor) filter(ctx context.Context, n *node, op host.Filter) error {
	repeat, area := op.Spread(n.Bounds, e.live.bounds())
	if err := e.limits.CheckPicture(area.Size(), e.live.layout()); err != nil {
		return err
	}
	switch {
	case op.Kind == filter.Blur && !e.live.portable():
		e.note("This image is linear or has more than 16 bits, so GIMP blurs it in its own way, in linear light.")
		var b pdb.Batch
		b.AppendFilter(n.item, blurOperation, "Gaussian Blur", pdb.Named{"std-dev-x": op.Radius, "std-dev-y": op.Radius})
		return e.rework(ctx, n.Tattoo, &b)
	case op.Kind != filter.Blur, !e.live.Selection.Bounds.Empty(), n.Filters != nil && !n.blurred():
		return e.bake(ctx, n, op.Filter, repeat, area)
	}
	radii := []float64{op.Radius}
	if n.blurred() {
		radii = slices.Concat(n.tag().Blurs, radii)
	}
	stored, err := e.readLayer(ctx, n, n.Bounds)
	if err != nil {
		return err
	}
	grown, err := pixel.Render(ctx, stored.Transparent(), area)
	if err != nil {
		return err
	}
	return e.keepingMask(ctx, n, nil, func(*mask) error { return e.blurLive(ctx, n, grown, radii) })
}

// blurLive gives a layer new pixels under live blurs.
func (e *editor) blurLive(ctx context.Context, n *node, m *pixel.Image, radii []float64) error {
	var blurs []xcf.Filter
	for _, sigma := range radii {
		// GEGL's quick recursive filter is too rough for small blurs.
		const exact, quick, exactUpTo = 1, 2, 8
		method := quick
		if sigma <= exactUpTo {
			method = exact
		}
		blurs = append(blurs, xcf.NewFilter("Gaussian Blur", blurOperation).Number("std-dev-x", sigma).Number("std-dev-y", sigma).Enum("filter", method))
	}
	filters, err := e.onStoredTones(blurs...)
	if err != nil {
		return err
	}
	item, err := e.carrier(ctx, false, filters)
	if err != nil {
		return err
	}
	n.retag(func(t *tag) { t.Blurs, t.Baked = radii, false })
	if err := e.supplant(ctx, n, item, m.Bounds()); err != nil {
		return err
	}
	return e.repaint(ctx, e.layer(n.Tattoo), m.Bounds(), m)
}

func (e *editor) bake(ctx context.Context, n *node, f filter.Filter, repeat pixel.Sides, area image.Rectangle) error {
	selected := e.live.Selection.Bounds
	if !selected.Empty() {
		area = area.Intersect(selected)
	}
	if area.Empty() {
		return nil
	}
	e.noteDepth()
	original, err := e.content(ctx, n, n.Bounds)
	if err != nil {
		return err
	}
	src := host.Surround(original, repeat, false)
	filtered, err := f.Apply(ctx, src, area)
	if err == nil && !selected.Empty() {
		var amount *pixel.Image
		if amount, err = e.readChannel(ctx, 0, selected); err == nil {
			filtered, err = host.WithinSelection(ctx, original, filtered, src.Layout(), amount)
		}
	}
	if err != nil || filtered.Equal(original) {
		return err
	}
	if !n.tag().Baked || n.Filters != nil {
		if err := e.keepSource(ctx, n); err != nil {
			return err
		}
	}
	n = e.layer(n.Tattoo)
	n.retag(func(t *tag) { t.Blurs, t.Baked = nil, true })
	return e.keepingMask(ctx, n, nil, func(*mask) error { return e.replacePixels(ctx, n, filtered) })
}

// keepSource puts a hidden copy of a layer below it.
func (e *editor) keepSource(ctx context.Context, n *node) error {
	const source = "source"
	handle := host.LayerID(e.layerHandle(n.Tattoo))
	added := host.Added{As: source, Name: n.Name + " (unfiltered)", Place: host.Place{Relation: host.Below, Layer: handle}}
	if err := e.duplicate(ctx, host.Duplicate{Added: added, Layer: handle}); err != nil {
		return err
	}
	kept, err := e.find(source)
	if err != nil {
		return err
	}
	kept.Visible = false
	e.note("GIMP has no live filter that does this, so the result is in the layer's pixels. The hidden layer %q keeps them as they were.", added.Name)
	return e.flush(ctx)
}

// replacePixels is repaint that also leaves behind the layer's filters and text.
func (e *editor) replacePixels(ctx context.Context, n *node, m *pixel.Image) error {
	var b pdb.Batch
	item := e.track(b.NewLayer(e.id, "Layer", m))
	if err := e.gimp.Run(ctx, &b); err != nil {
		return err
	}
	return e.supplant(ctx, n, item, m.Bounds())
}

func (e *editor) rasterize(ctx context.Context, n *node) error {
	m, err := e.content(ctx, n, n.Bounds)
	if err != nil {
		return err
	}
	n.retag(func(t *tag) { t.Text = nil })
	return e.keepingMask(ctx, n, nil, func(*mask) error { return e.replacePixels(ctx, n, m) })
}

// renewFilters replaces the filtered layers that have changed size with copies. GIMP 3.0 can go on cutting a filter to
// the old size until the layer is copied or loaded, and a headless document must look as it will after that. And if it
// merges the filters, it leaves the mask at the old size, and drops that when it loads the image.
func (e *editor) renewFilters(ctx context.Context) error {
	q, before := newRounds(), byItem(e.since.Layers)
	for n := range walk(e.layers) {
		was := before[n.item]
		if was == nil || n.Group || was.Bounds.Size() == n.Bounds.Size() {
			continue
		}
		if merged := was.Filters != nil && n.Filters == nil; e.headless && n.Filters != nil || merged && n.Masked {
			copied := e.track(copyLayer(q, n))
			q.then(func() { n.item = copied.ID() })
		}
	}
	if q.Len() == 0 {
		return nil
	}
	if err := e.copying(ctx, q, true); err != nil {
		return err
	}
	return e.flush(ctx)
}

// redraw has GIMP draw the changed layers anew. By itself it draws only the pixels that changed, though a filter may
// carry the change further.
func (e *editor) redraw(ctx context.Context) error {
	var b pdb.Batch
	spreads := !visit(e.layers, func(n *node) bool { return n.Filters == nil || n.kind() == host.AdjustmentLayer })
	for n := range walk(e.layers) {
		if area := n.Bounds.Union(e.live.bounds()).Sub(n.Bounds.Min); spreads && n.Content == 0 && !n.Group {
			b.Call("gimp-drawable-update", n.item, area.Min.X, area.Min.Y, area.Dx(), area.Dy())
		}
	}
	return e.gimp.Run(ctx, &b)
}

// mergeFilters bakes a layer's live filters, for a reason that completes "its filters ...".
func (e *editor) mergeFilters(ctx context.Context, n *node, reason string) (*node, error) {
	e.note("The live filters of %q %s, so they are now in its pixels. Undo brings them back.", n.Name, reason)
	var b pdb.Batch
	b.Call("gimp-drawable-merge-filters", n.item)
	n.retag(func(t *tag) { t.Blurs, t.Baked = nil, true })
	err := e.rework(ctx, n.Tattoo, &b)
	return e.layer(n.Tattoo), err
}
