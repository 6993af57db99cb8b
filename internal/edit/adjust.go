package edit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/tone"
)

type adjustArgs struct {
	Kind    tone.Kind    `json:"kind" selects:"true" required:"true" enum:"curves,levels,brightness_contrast,exposure,hue_saturation,vibrance,color_balance,desaturate,invert,threshold,posterize,gradient_map" doc:"As in Photoshop."`
	Points  []tone.Point `json:"points" for:"curves" required:"true" range:"0,255" doc:"[input, output] pairs: [[0,0],[64,54],[192,202],[255,255]] adds contrast."`
	Channel tone.Channel `json:"channel" for:"curves,levels" enum:"rgb,red,green,blue" default:"rgb" doc:"A layer holds each."`
	Hues    tone.Family  `json:"hues" for:"hue_saturation" enum:"reds,yellows,greens,cyans,blues,magentas" doc:"Shift only these."`
	Colors  []host.Color `json:"colors" for:"gradient_map" required:"true" doc:"Evenly spaced, from shadows to highlights. Two make a duotone."`
	toneSettings
	Layer string `json:"layer" doc:"An adjustment: change the settings given. Another layer: adjust only it. root: the whole picture."`
	naming
	editing
}

// toneSettings is comparable, so that "nothing given" is its zero value.
type toneSettings struct {
	InputBlack         *float64      `json:"input_black" for:"levels" range:"0,253"`
	InputWhite         *float64      `json:"input_white" for:"levels" range:"2,255"`
	Gamma              *float64      `json:"gamma" for:"levels,exposure" range:"0.1,9.99" doc:"Above 1 lightens."`
	OutputBlack        *float64      `json:"output_black" for:"levels" range:"0,255"`
	OutputWhite        *float64      `json:"output_white" for:"levels" range:"0,255"`
	Brightness         *float64      `json:"brightness" for:"brightness_contrast" range:"-150,150"`
	Contrast           *float64      `json:"contrast" for:"brightness_contrast" range:"-50,100"`
	Exposure           *float64      `json:"exposure" for:"exposure" range:"-20,20" doc:"Stops."`
	Offset             *float64      `json:"offset" for:"exposure" range:"-0.5,0.5"`
	Hue                *float64      `json:"hue" for:"hue_saturation" range:"-180,180"`
	Saturation         *float64      `json:"saturation" for:"hue_saturation,vibrance" range:"-100,100"`
	Lightness          *float64      `json:"lightness" for:"hue_saturation" range:"-100,100"`
	Colorize           *bool         `json:"colorize" for:"hue_saturation" doc:"Tint, rather than shift."`
	Vibrance           *float64      `json:"vibrance" for:"vibrance" range:"-100,100"`
	Shadows            *tone.Balance `json:"shadows" for:"color_balance" doc:"Towards [red, green, blue], each -100 to 100."`
	Midtones           *tone.Balance `json:"midtones" for:"color_balance" doc:"Like shadows."`
	Highlights         *tone.Balance `json:"highlights" for:"color_balance" doc:"Like shadows."`
	PreserveLuminosity *bool         `json:"preserve_luminosity" for:"color_balance" doc:"At first true."`
	Method             *tone.Method  `json:"method" for:"desaturate" enum:"lightness,luminosity" doc:"At first lightness."`
	Threshold          *float64      `json:"threshold" for:"threshold" range:"1,255" doc:"At first 128."`
	Steps              *int          `json:"steps" for:"posterize" range:"2,255" doc:"At first 4."`
}

func (a adjustArgs) layerRefs() []string { return []string{a.Layer} }

// starts are the kinds that do something with none of the toneSettings, as their new layers begin.
var starts = map[tone.Kind]tone.Adjustment{
	tone.Curves: {}, tone.Desaturate: {}, tone.Invert: {}, tone.GradientMap: {}, tone.Threshold: {Threshold: 128}, tone.Posterize: {Steps: 4},
}

func (e *Editor) adjust() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "adjust", Title: "Adjust tone or colour",
		Description: "Add and select a live adjustment layer, or change one by passing it as layer. If there is " +
			"a selection, it becomes the new layer's mask. With layer left out, it adjusts the whole picture, unless the selected " +
			"layer is opaque, covers the canvas and lies over others, as a duplicate does: then only that. Curves are flat beyond their " +
			"first and last points. vibrance " +
			"favours dull colours and spares skin. Negative color_balance values go towards cyan, magenta and yellow.",
	}, func(t *target, a adjustArgs) ([]host.LayerID, error) {
		if _, acts := starts[a.Kind]; !acts && a.toneSettings == (toneSettings{}) {
			return nil, fault.New(fault.InvalidArgument, "%s without any setting would change nothing", a.Kind).WithHint("Give at least one of its settings.")
		}
		if len(a.Points) > 1 && !slices.ContainsFunc(a.Points, func(p tone.Point) bool { return max(p[0], p[1]) > 1 }) {
			return nil, fault.New(fault.OutOfRange, "all points lie within 0 to 1, but tones run from 0 to 255").WithHint("Multiply them by 255.")
		}
		layer, err := t.toAdjust(a.Layer)
		switch {
		case err != nil:
			return nil, err
		case layer == nil:
			return t.addAdjustment(a, host.Place{})
		case layer.Kind != host.AdjustmentLayer:
			if layer.Clipped {
				t.note("%s is clipped, so the adjustment also acts on its base.", describe(layer))
			}
			above := host.Place{Relation: host.Above, Layer: t.topOf(layer).ID}
			return t.addAdjustment(a, above, host.Update{Layer: fresh, Clipped: new(true)})
		case layer.Adjustment == nil:
			return nil, fault.New(fault.Unsupported, "%s is an adjustment that only its own app can edit", describe(layer)).
				WithHint("Leave layer out to add another adjustment.")
		case layer.Adjustment.Kind != a.Kind:
			return nil, fault.New(fault.InvalidArgument, "%s is %s, and cannot become %s", describe(layer), layer.Adjustment.Kind, a.Kind).
				WithHint("Leave layer out to add another adjustment.")
		}
		adjustment, err := a.onto(*layer.Adjustment, t.doc.Profile)
		if err != nil {
			return nil, err
		}
		return t.applyTo(handles(layer), host.SetAdjustment{Layer: layer.ID, Adjustment: adjustment}, rename(layer, a.Name))
	})
}

// toAdjust finds the layer that a call means, or nil for the whole picture. Who has just made a duplicate or a stamp
// means that copy, to fade or mask it afterwards.
func (t *target) toAdjust(ref string) (*host.Layer, error) {
	if ref != "" {
		layer, err := t.layer(ref)
		if fault.CodeOf(err) == fault.LayerNotFound && sameName(ref, "root") {
			return nil, nil
		}
		return layer, err
	}
	selected, all := t.selected(), slices.Collect(t.doc.All())
	if len(selected) != 1 || selected[0] == all[len(all)-1] {
		return nil, nil
	}
	layer := selected[0]
	if layer.Kind != host.PixelLayer || !layer.Visible || layer.Bounds == nil || !t.doc.Bounds().In(layer.Bounds.Rectangle()) {
		return nil, nil
	}
	// A see-through layer, such as a gradient that darkens the sky, is no copy of the picture.
	if alpha, err := t.meanAlpha(layer, t.doc.Bounds()); err != nil || alpha < 254 {
		return nil, err
	}
	t.note("It adjusts only %s; pass layer: root for the whole picture.", describe(layer))
	return layer, nil
}

func rename(layer *host.Layer, name string) host.Op {
	return host.Update{Layer: layer.ID, Name: new(cmp.Or(name, layer.Name))}
}

func (t *target) addAdjustment(a adjustArgs, place host.Place, more ...host.Op) ([]host.LayerID, error) {
	start := starts[a.Kind]
	start.Kind, start.PreserveLuminosity = a.Kind, a.Kind == tone.ColorBalance
	adjustment, err := a.onto(start, t.doc.Profile)
	if err != nil {
		return nil, err
	}
	added := host.Added{As: fresh, Name: t.name(a.Name, a.Kind.Title()), Place: place}
	ops := append([]host.Op{host.AddAdjustment{Added: added, Adjustment: adjustment}}, more...)
	if t.doc.Selection != nil {
		ops = append(ops, host.AddMask{Layer: fresh, From: host.FromSelection})
		t.note("The selection became its mask, so it acts only there.")
	}
	return t.create(justFresh, ops...)
}

// onto returns an adjustment with the given settings in place of its own.
func (a adjustArgs) onto(adj tone.Adjustment, profile *icc.Profile) (_ tone.Adjustment, err error) {
	switch {
	case a.Kind == tone.Curves:
		adj.Curves = with(adj.Curves, a.Channel, a.Points)
	case a.Kind == tone.Levels:
		r := cmp.Or(adj.Levels[a.Channel], tone.FullRange)
		set(&r.InputBlack, a.InputBlack)
		set(&r.InputWhite, a.InputWhite)
		set(&r.Gamma, a.Gamma)
		set(&r.OutputBlack, a.OutputBlack)
		set(&r.OutputWhite, a.OutputWhite)
		adj.Levels = with(adj.Levels, a.Channel, r)
	case a.Kind == tone.GradientMap:
		adj.Gradient, err = evenGradient(a.Colors, profile)
	case a.Hues != "":
		if set(&adj.Colorize, a.Colorize); adj.Colorize {
			return adj, fault.New(fault.InvalidArgument, "colorize tints every colour, not only the %s", a.Hues).
				WithHint("Leave hues out, or give colorize: false.")
		}
		band := cmp.Or(adj.Bands[a.Hues], tone.UsualBand(a.Hues))
		set(&band.Hue, a.Hue)
		set(&band.Saturation, a.Saturation)
		set(&band.Lightness, a.Lightness)
		adj.Bands = with(adj.Bands, a.Hues, band)
	default:
		a.plainly(&adj)
	}
	return adj, cmp.Or(err, adj.Validate())
}

// plainly stores the settings of which an adjustment has just one.
func (s toneSettings) plainly(adj *tone.Adjustment) {
	set(&adj.Brightness, s.Brightness)
	set(&adj.Contrast, s.Contrast)
	set(&adj.Exposure, s.Exposure)
	set(&adj.Offset, s.Offset)
	set(&adj.Gamma, s.Gamma)
	set(&adj.Hue, s.Hue)
	set(&adj.Saturation, s.Saturation)
	set(&adj.Lightness, s.Lightness)
	set(&adj.Colorize, s.Colorize)
	set(&adj.Vibrance, s.Vibrance)
	set(&adj.Shadows, s.Shadows)
	set(&adj.Midtones, s.Midtones)
	set(&adj.Highlights, s.Highlights)
	set(&adj.PreserveLuminosity, s.PreserveLuminosity)
	set(&adj.Method, s.Method)
	set(&adj.Threshold, s.Threshold)
	set(&adj.Steps, s.Steps)
}

// evenGradient spaces colours evenly, and converts them to the document's profile.
func evenGradient(colors []host.Color, profile *icc.Profile) (g gradient.Gradient, err error) {
	const most = 256
	if len(colors) < 2 || len(colors) > most {
		return g, fault.New(fault.InvalidArgument, "a gradient map takes 2 to %d colors, not %d", most, len(colors)).
			WithHint(`Give them from shadows to highlights, such as ["navy", "orange", "white"].`)
	}
	for i, color := range colors {
		c, err := inProfile(color, profile)
		if err != nil {
			return g, err
		}
		if c.A < 1 {
			return g, fault.New(fault.InvalidArgument, "colors[%d] is not opaque", i).WithHint("Use opaque colours, and lower the layer's opacity.")
		}
		g.Colors = append(g.Colors, gradient.ColorStop{At: float64(i) / float64(len(colors)-1), Color: [3]float32{c.R, c.G, c.B}})
	}
	return g, nil
}

// set stores a value if one is given.
func set[T any](dst, given *T) {
	if given != nil {
		*dst = *given
	}
}

// with copies the map, which the document's history shares.
func with[K comparable, V any](settings map[K]V, key K, value V) map[K]V {
	changed := map[K]V{}
	maps.Copy(changed, settings)
	changed[key] = value
	return changed
}
