package edit

import (
	"cmp"
	"math"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/icc"
)

type styleArgs struct {
	Kind effect.Kind `json:"kind" selects:"true" required:"true" enum:"drop_shadow,stroke,color_overlay,all" doc:"As in Photoshop. A layer can have each. all is for remove, and includes effects from a PSD."`
	effectSettings
	Remove bool `json:"remove" doc:"Take the effect off."`
	oneLayer
	editing
}

const allEffects effect.Kind = "all"

// effectSettings is comparable, so that "nothing given" is its zero value.
type effectSettings struct {
	Color    *host.Color      `json:"color" doc:"At first black; a new overlay needs one. Its alpha, if any, sets the opacity."`
	Opacity  *float64         `json:"opacity" range:"0,100" doc:"At first 50 for a shadow, else 100."`
	Blend    *blendMode       `json:"blend" doc:"At first multiply for a shadow, else normal."`
	Size     *float64         `json:"size" for:"drop_shadow,stroke" range:"0,250" doc:"Pixels of blur, or of width. At first to suit the layer."`
	Spread   *float64         `json:"spread" for:"drop_shadow" range:"0,100" doc:"Percent of size that is solid. At first 0."`
	Distance *float64         `json:"distance" for:"drop_shadow" range:"0,30000" doc:"Pixels. At first to suit the layer."`
	Angle    *float64         `json:"angle" for:"drop_shadow" range:"-360,360" doc:"Where the light is: 0 right, 90 above, 180 left. At first 120."`
	Position *effect.Position `json:"position" for:"stroke" enum:"outside,inside,center" doc:"At first outside."`
}

func (e *Editor) layerStyle() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "layer_style", Title: "Style a layer",
		Description: "Give a layer, text or group a live shadow, outline or colour that follows its shape and mask. If it " +
			"has that effect, only the settings given change.",
	}, func(t *target, a styleArgs) ([]host.LayerID, error) {
		if a.Remove && a.effectSettings != (effectSettings{}) {
			return nil, fault.New(fault.InvalidArgument, "remove takes no settings").WithHint("Leave out remove to change the %s.", a.Kind)
		}
		if a.Kind == allEffects && !a.Remove {
			return nil, fault.New(fault.InvalidArgument, "kind all is only for removing effects").WithHint("Give remove: true, or name one effect.")
		}
		layer, err := t.drawnLayer(a.Layer)
		if err != nil {
			return nil, err
		}
		// The document's history shares the layer's own.
		style := *cmp.Or(layer.Style, &effect.Style{})
		style.Effects = slices.Clone(style.Effects)
		ofKind := func(e effect.Effect) bool { return e.Kind == a.Kind || a.Kind == allEffects }
		if a.Remove {
			style.Effects = slices.DeleteFunc(style.Effects, ofKind)
			if len(style.Effects) == 0 {
				return t.applyTo(handles(layer), host.SetStyle{Layer: layer.ID})
			}
			return t.applyTo(handles(layer), host.SetStyle{Layer: layer.ID, Style: &style})
		}
		i := slices.IndexFunc(style.Effects, ofKind)
		switch {
		case i >= 0 && slices.ContainsFunc(style.Effects[i+1:], ofKind):
			t.note("It has more than one %s, and the settings are for the top one.", a.Kind)
		case i < 0 && a.Kind == effect.ColorOverlay && a.Color == nil:
			return nil, fault.New(fault.InvalidArgument, "a new color_overlay needs a color").WithHint(`Give one, such as "#ff8800".`)
		case i < 0:
			i, style.Effects = len(style.Effects), append(style.Effects, t.usualEffect(a.Kind, layer))
		}
		if err := a.onto(&style.Effects[i], t.doc.Profile); err != nil {
			return nil, err
		}
		beyond := effect.Style{Effects: style.Effects[i : i+1]}.Reach() > 0
		if beyond && layer.Mask == nil && t.doc.Bounds().In(layer.Bounds.Rectangle()) {
			t.note("%s spans the canvas, so the %s shows only where the layer is transparent.", describe(layer), a.Kind)
		}
		return t.applyTo(handles(layer), host.SetStyle{Layer: layer.ID, Style: &style})
	})
}

// usualEffect returns a new effect. Its lengths grow with the layer, but slowly, so that it can be seen on a
// caption and does not swamp a full-size cut-out.
func (t *target) usualEffect(kind effect.Kind, layer *host.Layer) effect.Effect {
	size := cmp.Or(layer.Bounds.Rectangle(), t.doc.Bounds()).Size()
	length := math.Ceil(math.Sqrt(float64(min(size.X, size.Y))) / 2)
	switch kind {
	case effect.DropShadow:
		return effect.Effect{Kind: kind, Blend: blend.Multiply, Opacity: 50, Angle: 120, Distance: length, Size: min(2*length, effect.MaxSize)}
	case effect.Stroke:
		return effect.Effect{Kind: kind, Blend: blend.Normal, Opacity: 100, Size: math.Ceil(length / 2), Position: effect.Outside}
	default:
		return effect.Effect{Kind: kind, Blend: blend.Normal, Opacity: 100}
	}
}

// onto puts the given settings in place of the effect's own.
func (s effectSettings) onto(e *effect.Effect, profile *icc.Profile) error {
	set(&e.Opacity, s.Opacity)
	set(&e.Blend, (*blend.Mode)(s.Blend))
	set(&e.Size, s.Size)
	set(&e.Spread, s.Spread)
	set(&e.Distance, s.Distance)
	set(&e.Angle, s.Angle)
	set(&e.Position, s.Position)
	switch {
	case e.Blend == blend.PassThrough:
		return fault.New(fault.InvalidArgument, "pass_through is for groups, not effects").WithHint("Use another blend mode.")
	case e.Kind == effect.Stroke && e.Size < 1 && s.Size != nil:
		return fault.New(fault.OutOfRange, "a stroke's size is 1 to %d pixels, not %g", effect.MaxSize, e.Size).
			WithHint("To take the stroke off, give remove: true.")
	case s.Color == nil:
		return nil
	}
	c, err := inProfile(*s.Color, profile)
	e.Color, e.Gradient, e.Pattern = [3]float32{c.R, c.G, c.B}, nil, nil
	if c.A < 1 {
		e.Opacity = math.Round(*cmp.Or(s.Opacity, new(100.0)) * float64(c.A))
	}
	return err
}

// inProfile converts a colour for a document with the profile. A grey stays exactly grey, so that it does not
// turn a grey document into RGB.
func inProfile(color host.Color, profile *icc.Profile) (pixel.Color, error) {
	rgb, err := cmp.Or(profile, icc.SRGB()).AsRGB()
	if err != nil {
		return pixel.Color{}, err
	}
	conversion, err := icc.NewTransform(nil, rgb)
	if err != nil {
		return pixel.Color{}, err
	}
	c := conversion.Color(color.Pixel())
	if rgb != profile && color.Pixel().Neutral() {
		c.R, c.B = c.G, c.G
	}
	return c, nil
}
