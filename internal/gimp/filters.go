package gimp

import (
	"cmp"
	"context"
	"image"
	"math"
	"os"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/fault"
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
	if err := os.WriteFile(path, xcf.Carrier(group, filters), privateFile); err != nil {
		return pdb.Ref{}, err
	}
	item, err := e.importLayer(ctx, path)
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

// onStoredTones puts curves around a filter that works in linear light, so that it sees the stored tones instead.
func (e *editor) onStoredTones(inner xcf.Filter) ([]xcf.Filter, error) {
	profile, err := e.profile(e.live.format)
	if err != nil {
		return nil, err
	}
	linear, err := icc.FromPrimaries(icc.SRGBPrimaries(), 1)
	if err != nil {
		return nil, err
	}
	if profile != nil {
		if profile, err = profile.AsRGB(); err != nil {
			return nil, err
		}
	}
	filters := []xcf.Filter{{}, inner, {}}
	for i, way := range map[int][2]*icc.Profile{0: {linear, profile}, 2: {profile, linear}} {
		conversion, err := icc.NewTransform(way[0], cmp.Or(way[1], icc.SRGB()))
		if err != nil {
			return nil, err
		}
		outputs := ramp()
		conversion.Convert(outputs, outputs)
		filters[i] = xcf.Curves([]string{"Tones as light", "", "Light as tones"}[i], [][]float32{outputs[1], outputs[1], outputs[1]})
	}
	return filters, nil
}

func (e *editor) compile(a tone.Adjustment) (tone.Func, error) {
	profile, err := e.profile(e.live.format)
	if err != nil {
		return nil, err
	}
	return a.Compile(tone.Encoding{Depth: e.live.layout().Depth, Profile: profile})
}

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
		if len(a.Bands) == 0 {
			return hueSaturationFilters(a, curves), nil
		}
	}
	return nil, fault.New(fault.Unsupported, "GIMP has no filters that make this %s adjustment", a.Kind).WithHint("The host canvas can make it.")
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

// adjuster makes the group for an adjustment.
func (e *editor) adjuster(ctx context.Context, a tone.Adjustment, name blend.Mode) (pdb.Ref, error) {
	if a.AddsColor() {
		if err := e.allowColor(ctx); err != nil {
			return pdb.Ref{}, err
		}
	}
	filters, err := e.adjustmentFilters(a)
	if err != nil {
		return pdb.Ref{}, err
	}
	if name != "" {
		mode, err := modeFor(name)
		if err != nil {
			return pdb.Ref{}, err
		}
		if len(filters) > 1 || name == blend.Dissolve {
			return pdb.Ref{}, fault.New(fault.Unsupported, "in GIMP, this adjustment cannot have the blend mode %s", name).
				WithHint("Leave it normal, or use the host canvas.")
		}
		if filters[0].Mode = mode.number; mode.overshoots {
			e.noteOvershoot(name)
		}
	}
	return e.carrier(ctx, true, filters)
}

func (e *editor) addAdjustment(ctx context.Context, op host.AddAdjustment) error {
	item, err := e.adjuster(ctx, op.Adjustment, "")
	if err != nil {
		return err
	}
	n := newNode(op.Name, true)
	// The filters are read once the group is in the image.
	n.extent, n.Filters = newExtent(e.live.bounds()), []host.LiveFilter{}
	n.retag(func(t *tag) { t.Adjustment = &op.Adjustment })
	return e.add(ctx, op.Added, n, new(pdb.Batch), item)
}

func (e *editor) setAdjustment(ctx context.Context, n *node, a tone.Adjustment, mode blend.Mode) error {
	if mode == blend.Normal {
		mode = ""
	}
	if t := n.tag(); reflect.DeepEqual(*t.Adjustment, a) && t.Blend == mode {
		return nil
	}
	item, err := e.adjuster(ctx, a, mode)
	if err != nil {
		return err
	}
	n = e.layer(n.Tattoo)
	n.retag(func(t *tag) { t.Adjustment, t.Blend = &a, mode })
	return e.keepingMask(ctx, n, nil, func(*mask) error { return e.supplant(ctx, n, item, n.Bounds) })
}

const blurOperation = "gegl:gaussian-blur"

// blurred reports whether a layer's filters are just those of Easel's own blur.
func (n *node) blurred() bool {
	return n.tag().Sigma > 0 && len(n.Filters) == 3 && n.Filters[1].Operation == blurOperation &&
		!slices.ContainsFunc(n.Filters, func(f host.LiveFilter) bool { return !f.Visible })
}

// filter keeps a blur live where that gives the canvas's picture. It does not within a selection, or after the user's
// own filters.
func (e *editor) filter(ctx context.Context, n *node, op host.Filter) error {
	repeat, area := op.Spread(n.Bounds, e.live.bounds())
	if err := e.room(area.Size(), e.live.layout()); err != nil {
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
	sigma := op.Radius
	if n.blurred() {
		sigma = math.Hypot(sigma, n.tag().Sigma)
	}
	stored, err := e.readLayer(ctx, n, n.Bounds)
	if err != nil {
		return err
	}
	grown, err := pixel.Render(ctx, stored.Transparent(), area)
	if err != nil {
		return err
	}
	return e.keepingMask(ctx, n, nil, func(*mask) error { return e.blurLive(ctx, n, grown, sigma) })
}

// blurLive gives a layer new pixels under a live blur.
func (e *editor) blurLive(ctx context.Context, n *node, m *pixel.Image, sigma float64) error {
	// GEGL's quick recursive filter is too rough for small blurs.
	const exact, quick, exactUpTo = 1, 2, 8
	method := quick
	if sigma <= exactUpTo {
		method = exact
	}
	filters, err := e.onStoredTones(xcf.NewFilter("Gaussian Blur", blurOperation).Number("std-dev-x", sigma).Number("std-dev-y", sigma).Enum("filter", method))
	if err != nil {
		return err
	}
	item, err := e.carrier(ctx, false, filters)
	if err != nil {
		return err
	}
	n.retag(func(t *tag) { t.Sigma, t.Baked = sigma, false })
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
	n.retag(func(t *tag) { t.Sigma, t.Baked = 0, true })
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

// mergeFilters bakes a layer's live filters, for a reason that completes "its filters ...".
func (e *editor) mergeFilters(ctx context.Context, n *node, reason string) (*node, error) {
	e.note("The live filters of %q %s, so they are now in its pixels. Undo brings them back.", n.Name, reason)
	var b pdb.Batch
	b.Call("gimp-drawable-merge-filters", n.item)
	n.retag(func(t *tag) { t.Sigma, t.Baked = 0, true })
	err := e.rework(ctx, n.Tattoo, &b)
	return e.layer(n.Tattoo), err
}
