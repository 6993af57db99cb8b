package edit

import (
	"cmp"
	"maps"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/tone"
)

type adjustArgs struct {
	Kind    tone.Kind    `json:"kind" selects:"true" required:"true" enum:"curves,levels,brightness_contrast,hue_saturation,desaturate" doc:"Each has Photoshop's arithmetic."`
	Points  []tone.Point `json:"points" for:"curves" required:"true" range:"0,255" doc:"[input, output] pairs on a smooth curve, which is flat beyond the first and last: [[0,0],[64,54],[192,202],[255,255]] adds contrast."`
	Channel tone.Channel `json:"channel" for:"curves,levels" enum:"rgb,red,green,blue" default:"rgb" doc:"One layer holds a setting for each."`
	toneSettings
	Layer string `json:"layer" doc:"An adjustment of this kind: change the settings given. A layer or group: adjust only that one. Left out: a new layer on top adjusts the whole picture."`
	naming
	editing
}

// toneSettings is comparable, so that "nothing given" is its zero value.
type toneSettings struct {
	InputBlack  *float64    `json:"input_black" for:"levels" range:"0,253" doc:"This tone becomes black."`
	InputWhite  *float64    `json:"input_white" for:"levels" range:"2,255" doc:"This tone becomes white."`
	Gamma       *float64    `json:"gamma" for:"levels" range:"0.1,9.99" doc:"Above 1 lightens the midtones."`
	OutputBlack *float64    `json:"output_black" for:"levels" range:"0,255" doc:"The darkest result."`
	OutputWhite *float64    `json:"output_white" for:"levels" range:"0,255" doc:"The lightest result."`
	Brightness  *float64    `json:"brightness" for:"brightness_contrast" range:"-150,150"`
	Contrast    *float64    `json:"contrast" for:"brightness_contrast" range:"-50,100"`
	Hue         *float64    `json:"hue" for:"hue_saturation" range:"-180,180" doc:"Degrees."`
	Saturation  *float64    `json:"saturation" for:"hue_saturation" range:"-100,100"`
	Lightness   *float64    `json:"lightness" for:"hue_saturation" range:"-100,100"`
	Colorize    *bool       `json:"colorize" for:"hue_saturation" doc:"Tint with this hue and saturation, rather than shift by them."`
	Method      tone.Method `json:"method" for:"desaturate" enum:"lightness,luminosity" doc:"Left out, lightness; luminosity weighs colours as the eye does."`
}

func (a adjustArgs) layerRefs() []string { return []string{a.Layer} }

var adjustmentNames = map[tone.Kind]string{
	tone.Curves: "Curves", tone.Levels: "Levels", tone.BrightnessContrast: "Brightness/Contrast",
	tone.HueSaturation: "Hue/Saturation", tone.Desaturate: "Desaturate",
}

func (e *Editor) adjust() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "adjust", Title: "Adjust tone or colour",
		Description: "Add a live adjustment layer, or change one by passing it as layer. No pixels are altered. If there is " +
			"a selection, it becomes the new layer's mask.",
	}, func(t *target, a adjustArgs) ([]host.LayerID, error) {
		if a.toneSettings == (toneSettings{}) && a.Kind != tone.Curves && a.Kind != tone.Desaturate {
			return nil, fault.New(fault.InvalidArgument, "%s without any setting would change nothing", a.Kind).WithHint("Give at least one of its settings.")
		}
		if a.Layer == "" {
			return t.addAdjustment(a, host.Place{})
		}
		layer, err := t.layer(a.Layer)
		if err != nil {
			return nil, err
		}
		if layer.Adjustment == nil {
			if layer.Clipped {
				t.note("%s is clipped, so the adjustment also acts on its base.", describe(layer))
			}
			above := host.Place{Relation: host.Above, Layer: t.topOf(layer).ID}
			return t.addAdjustment(a, above, host.Update{Layer: fresh, Clipped: new(true)})
		}
		if layer.Adjustment.Kind != a.Kind {
			return nil, fault.New(fault.InvalidArgument, "%s is %s, and cannot become %s", describe(layer), layer.Adjustment.Kind, a.Kind).
				WithHint("Leave layer out to add another adjustment.")
		}
		adjustment, err := a.onto(*layer.Adjustment)
		if err != nil {
			return nil, err
		}
		return t.applyTo(handles(layer), host.SetAdjustment{Layer: layer.ID, Adjustment: adjustment}, rename(layer, a.Name))
	})
}

func rename(layer *host.Layer, name string) host.Op {
	return host.Update{Layer: layer.ID, Name: new(cmp.Or(name, layer.Name))}
}

func (t *target) addAdjustment(a adjustArgs, place host.Place, more ...host.Op) ([]host.LayerID, error) {
	adjustment, err := a.onto(tone.Adjustment{Kind: a.Kind})
	if err != nil {
		return nil, err
	}
	added := host.Added{As: fresh, Name: t.name(a.Name, adjustmentNames[a.Kind]), Place: place}
	ops := append([]host.Op{host.AddAdjustment{Added: added, Adjustment: adjustment}}, more...)
	if t.doc.Selection != nil {
		ops = append(ops, host.AddMask{Layer: fresh, From: host.FromSelection})
		t.note("The selection became its mask, so it acts only there.")
	}
	return t.create(justFresh, ops...)
}

// onto returns an adjustment with the given settings in place of its own.
func (a adjustArgs) onto(adj tone.Adjustment) (tone.Adjustment, error) {
	switch a.Kind {
	case tone.Curves:
		adj.Curves = with(adj.Curves, a.Channel, a.Points)
	case tone.Levels:
		r := cmp.Or(adj.Levels[a.Channel], tone.FullRange)
		set(&r.InputBlack, a.InputBlack)
		set(&r.InputWhite, a.InputWhite)
		set(&r.Gamma, a.Gamma)
		set(&r.OutputBlack, a.OutputBlack)
		set(&r.OutputWhite, a.OutputWhite)
		adj.Levels = with(adj.Levels, a.Channel, r)
	}
	set(&adj.Brightness, a.Brightness)
	set(&adj.Contrast, a.Contrast)
	set(&adj.Hue, a.Hue)
	set(&adj.Saturation, a.Saturation)
	set(&adj.Lightness, a.Lightness)
	set(&adj.Colorize, a.Colorize)
	adj.Method = cmp.Or(a.Method, adj.Method)
	return adj, adj.Validate()
}

// set stores a value if one is given.
func set[T any](dst, given *T) {
	if given != nil {
		*dst = *given
	}
}

// with copies the map, which the document's history shares.
func with[V any](settings map[tone.Channel]V, channel tone.Channel, value V) map[tone.Channel]V {
	changed := map[tone.Channel]V{}
	maps.Copy(changed, settings)
	changed[channel] = value
	return changed
}
