package edit

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
)

type paintArgs struct {
	Kind    string       `json:"kind" selects:"true" required:"true" enum:"fill,gradient,dab,dodge,burn,heal" doc:"dodge lightens and burn darkens. heal removes spots, and fills them from their surroundings."`
	Color   *host.Color  `json:"color" for:"fill,dab" required:"true"`
	Colors  []host.Color `json:"colors" for:"gradient" required:"true" doc:"Evenly spaced; transparent is one."`
	Opacity float64      `json:"opacity" for:"fill,gradient" range:"0,100" default:"100"`
	course
	X        *float64  `json:"x" for:"dab,dodge,burn,heal" doc:"The centre of one dab or spot."`
	Y        *float64  `json:"y" for:"dab,dodge,burn,heal"`
	Radius   float64   `json:"radius" for:"dab,dodge,burn,heal" range:"0.5,10000" doc:"To heal, cover the whole spot; at most 400."`
	Strength *float64  `json:"strength" for:"dab,dodge,burn" range:"0,100" doc:"Left out, 100 for dab, else 40."`
	Hardness *float64  `json:"hardness" for:"dab,dodge,burn" range:"0,100" doc:"Percent of the radius at full strength. Left out, 50 for dab, else 0."`
	Dabs     []dab     `json:"dabs" for:"dab,dodge,burn" doc:"What one leaves out is taken from above."`
	Spots    []blemish `json:"spots" for:"heal" doc:"Overlap them to follow a scratch."`
	Layer    string    `json:"layer" doc:"Paint on this pixel layer. Left out, on a layer of its own."`
	naming
	editing
}

func (a paintArgs) layerRefs() []string { return []string{a.Layer} }

// ownLayer describes the layer that a kind of paint gets.
type ownLayer struct {
	stem  string
	blend blend.Mode
	// shared is true if a run of calls goes on one layer.
	shared bool
}

var ownLayers = map[string]ownLayer{
	"fill":     {"Fill", blend.Normal, false},
	"gradient": {"Gradient", blend.Normal, false},
	"dab":      {"Paint", blend.Normal, true},
	"dodge":    {"Dodge and burn", blend.Overlay, true},
	"burn":     {"Dodge and burn", blend.Overlay, true},
	"heal":     {"Healing", blend.Normal, true},
}

// Dodging and burning use overlay, which every host draws alike. With these greys rather than white and black, no
// number of dabs clips a tone.
var (
	light  = host.Color{192, 192, 192, 255}.Pixel()
	shadow = host.Color{63, 63, 63, 255}.Pixel()
)

// ground is where paint goes: on a layer, or if that is nil on a new one in a gap of the top level.
type ground struct {
	layer *host.Layer
	gap   int
	named bool
	// clipped confines it to the layer below the gap.
	clipped bool
}

// isOwn reports whether a layer has the name that a kind of paint gives its own.
func isOwn(l *host.Layer, kind string) bool {
	return strings.TrimRight(l.Name, " 0123456789") == ownLayers[kind].stem
}

func (e *Editor) paint() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "paint", Title: "Paint and retouch",
		Description: "Fill, draw a gradient, dab colour, dodge, burn or heal spots, within the selection if there is one. The " +
			"picture stays untouched below a new layer, unless you name a layer to paint on. A run of dabs, of dodges and " +
			"burns, or of heals shares one layer.",
	}, func(t *target, a paintArgs) ([]host.LayerID, error) {
		on, err := t.ground(a)
		if err != nil {
			return nil, err
		}
		var strokes []host.Paint
		if a.Kind == "heal" {
			strokes, err = t.heal(a, on)
		} else {
			strokes, err = t.stroke(a, on)
		}
		if err != nil {
			return nil, err
		}
		return t.lay(a, on, strokes)
	})
}

func (t *target) ground(a paintArgs) (ground, error) {
	if a.Layer != "" {
		return t.namedGround(a)
	}
	own, on := ownLayers[a.Kind], ground{}
	if a.Kind == "heal" {
		var err error
		if on, err = t.healingGround(a); err != nil {
			return on, err
		}
	}
	if on.gap == len(t.doc.Layers) {
		return on, nil
	}
	below := t.doc.Layers[on.gap]
	same := sameName(below.Name, a.Name)
	if a.Name == "" {
		same = own.shared && isOwn(below, a.Kind)
	}
	if same && below.Kind == host.PixelLayer && below.Blend == own.blend && below.Clipped == on.clipped && plainlyShown(below) {
		on.layer = below
	}
	return on, nil
}

func plainlyShown(l *host.Layer) bool {
	return l.Visible && l.Opacity == 100 && l.Fill == nil && l.Mask == nil && l.VectorMask == nil && l.Style == nil
}

func (t *target) namedGround(a paintArgs) (ground, error) {
	layer, err := t.layer(a.Layer)
	switch {
	case err != nil:
		return ground{}, err
	case a.Name != "":
		return ground{}, fault.New(fault.InvalidArgument, "name is for a new layer, and cannot go with layer").WithHint("Leave one of them out.")
	case layer.Kind != host.PixelLayer:
		return ground{}, fault.New(fault.InvalidArgument, "%s is a %s layer, and only plain pixels can be painted on", describe(layer), layer.Kind).
			WithHint("Leave layer out to paint on a new layer. To paint the layer's mask, call mask. Text, shapes and smart objects " +
				"become plain pixels with layer_update rasterize: true.")
	case !layer.Visible:
		t.note("%s is hidden, so the paint does not show.", describe(layer))
	}
	return ground{layer: layer, named: true}, nil
}

// stroke computes all kinds of paint but healing.
func (t *target) stroke(a paintArgs, on ground) ([]host.Paint, error) {
	src, bounds, err := t.strokeSource(a)
	if err != nil {
		return nil, err
	}
	op := host.Paint{Blend: blend.Normal}
	if shades(a.Kind) {
		op.Profile = t.doc.Profile
	}
	// A layer in one of these modes holds light and shade for what is below it. Any other takes them on its own pixels.
	if l := on.layer; shades(a.Kind) && l != nil && l.Bounds != nil && l.Blend != blend.SoftLight && l.Blend != blend.Overlay {
		op.Blend, op.Atop = blend.Overlay, true
	}
	op.Image, err = t.patch(src, bounds)
	return []host.Paint{op}, err
}

func shades(kind string) bool { return kind == "dodge" || kind == "burn" }

func (t *target) strokeSource(a paintArgs) (pixel.Source, image.Rectangle, error) {
	thinned := func(c host.Color) pixel.Color {
		color := c.Pixel()
		color.A *= float32(a.Opacity / 100)
		return color
	}
	dabs := func(strength, hardness float64) dabbing {
		return dabbing{a.X, a.Y, a.Radius, *cmp.Or(a.Strength, &strength), *cmp.Or(a.Hardness, &hardness), a.Dabs}
	}
	switch a.Kind {
	case "fill":
		return t.plain(thinned(*a.Color)), t.doc.Bounds(), nil
	case "dab":
		return t.dabbed(dabs(100, 50), a.Color.Pixel())
	case "dodge":
		return t.dabbed(dabs(40, 0), light)
	case "burn":
		return t.dabbed(dabs(40, 0), shadow)
	}
	if len(a.Colors) < 2 {
		return nil, image.Rectangle{}, fault.New(fault.InvalidArgument, "a gradient needs two colours").WithHint(`Add one, such as "transparent".`)
	}
	colors := make([]pixel.Color, len(a.Colors))
	for i, c := range a.Colors {
		colors[i] = thinned(c)
	}
	src, err := t.graded(a.course, colors...)
	return src, t.doc.Bounds(), err
}

// lay puts the strokes on their layer, which it makes if need be.
func (t *target) lay(a paintArgs, on ground, strokes []host.Paint) ([]host.LayerID, error) {
	strokes = slices.DeleteFunc(strokes, func(op host.Paint) bool { return !shows(op.Image) })
	if err := t.checkSelected(len(strokes) > 0); err != nil {
		return nil, err
	}
	own, id := ownLayers[a.Kind], fresh
	var ops []host.Op
	switch {
	case len(strokes) == 0:
		return nil, nil
	case on.layer == nil:
		place := spot{siblings: t.doc.Layers, index: on.gap}.exactPlace()
		ops = append(ops, host.AddPixels{Added: host.Added{As: fresh, Name: t.name(a.Name, own.stem), Place: place}}, host.Update{Layer: fresh, Blend: &own.blend, Clipped: &on.clipped})
	case shades(a.Kind) && on.layer.Bounds == nil && on.layer.Blend == blend.Normal:
		t.note("The empty layer was set to overlay, so that it lightens and darkens what is below it.")
		ops = append(ops, host.Update{Layer: on.layer.ID, Blend: &own.blend})
	}
	if on.layer != nil {
		id = on.layer.ID
	}
	for _, op := range strokes {
		op.Layer = id
		ops = append(ops, op)
	}
	if on.layer == nil {
		return t.create(justFresh, ops...)
	}
	return t.applyTo(handles(on.layer), ops...)
}
