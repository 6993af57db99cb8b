package setting

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/descriptor"
)

// styleKeys hold the same descriptor: with several effects of a kind, with one of each, and on a group.
var styleKeys = []string{"lmfx", "lfx2", "lfxs"}

// oldStyleKey repeats a style for Photoshop 5.
const oldStyleKey = "lrFX"

// slot is where a style keeps the effects of one kind.
type slot struct {
	kind effect.Kind
	// one is the key and the class of a lone effect. Several are in a list under the other key.
	one, several string
}

var slots = []slot{
	{effect.DropShadow, "DrSh", "dropShadowMulti"},
	{effect.InnerShadow, "IrSh", "innerShadowMulti"},
	{effect.OuterGlow, "OrGl", ""},
	{effect.ColorOverlay, "SoFi", "solidFillMulti"},
	{effect.GradientOverlay, "GrFl", "gradientFillMulti"},
	{effect.PatternOverlay, "patternFill", ""},
	{effect.Stroke, "FrFX", "frameFXMulti"},
	{effect.InnerGlow, "IrGl", ""},
	{effect.Bevel, "ebbl", ""},
	{effect.Satin, "ChFX", ""},
}

func (s slot) objects(style *descriptor.Object) []*descriptor.Object {
	if several := style.Objects(s.several); several != nil || style.Object(s.one) == nil {
		return several
	}
	return []*descriptor.Object{style.Object(s.one)}
}

// shown returns the effects that are switched on.
func (s slot) shown(style *descriptor.Object) []*descriptor.Object {
	return slices.DeleteFunc(s.objects(style), func(o *descriptor.Object) bool {
		return !o.Bool("enab", false) || !style.Bool("masterFXSwitch", true)
	})
}

func (s slot) effects(style *effect.Style) (effects []effect.Effect) {
	if style != nil {
		effects = slices.DeleteFunc(slices.Clone(style.Effects), func(e effect.Effect) bool { return e.Kind != s.kind })
	}
	return effects
}

var strokePositions = codes[effect.Position]{{effect.Outside, "OutF"}, {effect.Inside, "InsF"}, {effect.Center, "CtrF"}}

// Style returns a layer's effects that are switched on, or nil. The gaps leave out those that the style itself reports.
func (r *Reader) Style(blocks psd.Blocks) (*effect.Style, Gaps) {
	d := describe(blocks, styleKeys...)
	if d.Object == nil && blocks.Has(append([]string{oldStyleKey}, styleKeys...)...) {
		return nil, Gaps{"effects in a form that cannot be read"}
	}
	style, gaps := &effect.Style{InteriorAsGroup: flag(blocks, "infx", 0) != 0}, Gaps(nil)
	for _, s := range slots {
		for _, o := range s.shown(d.Object) {
			style.Effects = append(style.Effects, r.effect(s.kind, o, blocks, &gaps))
		}
	}
	if style.Effects == nil {
		return nil, nil
	}
	return style, slices.DeleteFunc(gaps, func(gap string) bool { return slices.Contains(style.Unsupported(), gap) })
}

func (r *Reader) effect(kind effect.Kind, o *descriptor.Object, blocks psd.Blocks, gaps *Gaps) effect.Effect {
	e := effect.Effect{Kind: kind}
	if kind == effect.Bevel {
		return r.bevel(o, gaps)
	}
	within := func(key string, missing, most float64) float64 { return bounded(o, key, missing, most) }
	e.Blend, e.Opacity = effectMode(o, "Md  ", gaps), within("Opct", 100, 100)
	paintKind := "SoCo"
	switch kind {
	case effect.GradientOverlay:
		paintKind = "GdFl"
	case effect.PatternOverlay:
		paintKind = "PtFl"
	case effect.Stroke:
		paintKind = map[string]string{"GrFl": "GdFl", "Ptrn": "PtFl"}[o.Choice("PntT")]
		e.Size, e.Position, e.Overprint = within("Sz  ", 0, effect.MaxSize), orRaw(strokePositions, o.Choice("Styl")), o.Bool("overprint", false)
	case effect.DropShadow, effect.InnerShadow:
		e.Angle, e.Distance = o.Number("lagl", r.light), within("Dstn", 0, effect.MaxDistance)
		if e.ShowsThrough = !o.Bool("layerConceals", true); o.Bool("uglg", true) {
			e.Angle = r.light
		}
	case effect.Satin:
		e.Angle, e.Distance, e.Inverted = o.Number("lagl", 0), within("Dstn", 0, effect.MaxDistance), o.Bool("Invr", false)
	case effect.OuterGlow, effect.InnerGlow:
		if e.Range, e.FromCenter = within("Inpr", 50, 100), o.Choice("glwS") == "SrcC"; o.Get("Clr ") == nil {
			paintKind = "GdFl"
		}
	}
	if o.Get("blur") != nil {
		e.Size, e.Spread, e.Contour = within("blur", 0, effect.MaxSize), within("Ckmt", 0, 100), contour(cmp.Or(o.Object("TrnS"), o.Object("MpgS")), gaps)
		e.Antialiased = o.Bool("AntA", false)
	}
	if o.Number("Nose", 0) > 0 {
		gaps.add("noise in an effect")
	}
	if o.Choice("GlwT") == "PrBL" {
		gaps.add("a precise glow")
	}
	paint := r.paint(paintKind, o, blocks, gaps)
	e.Color, e.Gradient, e.Pattern, e.Unaligned = paint.Color, paint.Gradient, paint.Pattern, paint.Unaligned
	return e
}

func bounded(o *descriptor.Object, key string, missing, most float64) float64 {
	return min(max(o.Number(key, missing), 0), most)
}

func effectMode(o *descriptor.Object, key string, gaps *Gaps) blend.Mode {
	mode, known := Mode(o.Choice(key))
	if !known || mode == blend.PassThrough {
		gaps.add("an effect's blend mode")
		return blend.Normal
	}
	return mode
}

var bevelForms = codes[effect.Form]{{effect.InnerBevel, "InrB"}, {effect.Emboss, "Embs"}, {effect.PillowEmboss, "PlEb"}}

func (r *Reader) bevel(o *descriptor.Object, gaps *Gaps) effect.Effect {
	e := effect.Effect{
		Kind: effect.Bevel, Blend: effectMode(o, "hglM", gaps), Color: r.color(o.Object("hglC"), gaps), Opacity: bounded(o, "hglO", 75, 100),
		Size: bounded(o, "blur", 0, effect.MaxSize), Angle: o.Number("lagl", r.light),
		Relief: &effect.Relief{
			Form: orRaw(bevelForms, o.Choice("bvlS")), Down: o.Choice("bvlD") == "Out ", Altitude: bounded(o, "Lald", r.altitude, 90),
			ShadeBlend: effectMode(o, "sdwM", gaps), ShadeColor: r.color(o.Object("sdwC"), gaps), ShadeOpacity: bounded(o, "sdwO", 75, 100),
		},
	}
	if o.Bool("uglg", true) {
		e.Angle, e.Relief.Altitude = r.light, r.altitude
	}
	if o.Choice("bvlT") != "SfBL" || o.Number("srgR", 100) != 100 || o.Number("Sftn", 0) != 0 || contour(o.Object("TrnS"), gaps) != nil ||
		o.Bool("useShape", false) || o.Bool("useTexture", false) {
		gaps.add("a bevel that is chiselled, softened, contoured, textured or of another depth")
	}
	return e
}

var linearContour = []tone.Point{{0, 0}, {255, 255}}

func contour(o *descriptor.Object, gaps *Gaps) (points []tone.Point) {
	corners := false
	all := o.Objects("Crv ")
	for i, point := range all {
		points = append(points, tone.Point{point.Number("Hrzn", 0), point.Number("Vrtc", 0)})
		corners = corners || !point.Bool("Cnty", true) && i > 0 && i < len(all)-1
	}
	if points == nil || slices.Equal(points, linearContour) {
		return nil
	}
	if curve := (tone.Adjustment{Kind: tone.Curves, Curves: map[tone.Channel][]tone.Point{tone.Composite: points}}); corners || curve.Validate() != nil {
		gaps.add("a contour with corners")
		return nil
	}
	return points
}

// WithStyle changes blocks that hold one style to hold another. Either may be nil. Effects that are the same in
// both, and those that are switched off, stay as they are.
func WithStyle(blocks psd.Blocks, old, style *effect.Style) psd.Blocks {
	d := describe(blocks, styleKeys...)
	if d.Object == nil {
		d = described{"lfx2", make([]byte, 4), descriptor.New("null", "Scl ", percent(100), "masterFXSwitch", true)}
	}
	count := 0
	for _, s := range slots {
		objects := s.restyled(d.Object, s.effects(old), s.effects(style))
		d.Delete(s.one)
		d.Delete(s.several)
		if count += len(objects); len(objects) == 1 {
			d.Set(s.one, objects[0])
		} else if len(objects) > 1 {
			d.key = "lmfx"
			d.Set(s.several, objects)
		}
	}
	d.Set("masterFXSwitch", true)
	d.Delete("numModifyingFX")
	if blocks = blocks.Without(append([]string{oldStyleKey}, styleKeys...)...); count == 0 {
		return blocks
	}
	if style != nil && style.InteriorAsGroup {
		blocks = withFlag(blocks, "infx", 0, 1)
	} else if style != nil {
		blocks = withFlag(blocks, "infx", 0, 0)
	}
	return d.into(blocks)
}

func (s slot) restyled(style *descriptor.Object, old, wanted []effect.Effect) (objects descriptor.List) {
	shown := s.shown(style)
	for i, e := range wanted {
		if same := slices.IndexFunc(old, func(o effect.Effect) bool { return reflect.DeepEqual(o, e) }); same >= 0 && same < len(shown) {
			objects = append(objects, shown[same])
			continue
		}
		if s.kind == effect.Bevel || s.kind == effect.Satin {
			// These only ever come from the file, and no tool changes them.
			if i < len(shown) {
				objects = append(objects, shown[i])
			}
			continue
		}
		o := s.describe(e)
		if e.Pattern != nil && i < len(shown) {
			// A pattern only ever comes from the file.
			for _, key := range []string{"Ptrn", "Scl ", "Algn", "Lnkd", "phase"} {
				if value := shown[i].Get(key); value != nil {
					o.Set(key, value)
				}
			}
		}
		objects = append(objects, o)
	}
	for _, o := range s.objects(style) {
		if !slices.Contains(shown, o) && o.Bool("present", true) && (s.several != "" || len(objects) == 0) {
			o.Set("enab", false)
			objects = append(objects, o)
		}
	}
	return objects
}

// describe is the inverse of Reader.effect.
func (s slot) describe(e effect.Effect) *descriptor.Object {
	o := descriptor.New(s.one, "enab", true, "present", true, "showInDialog", true,
		"Md  ", choice("BlnM", codesOf(e.Blend).described), "Opct", percent(e.Opacity))
	add := func(pairs ...any) { o.Items = append(o.Items, descriptor.New("", pairs...).Items...) }
	paintKind := "Ptrn"
	if e.Gradient != nil {
		paintKind = "GrFl"
		describeGradient(o, *e.Gradient, !e.Unaligned)
	} else if e.Pattern == nil {
		paintKind = "SClr"
		add("Clr ", describeColor(e.Color))
	}
	switch e.Kind {
	case effect.Stroke:
		add("Styl", choice("FStl", strokePositions.stored(e.Position)), "PntT", choice("FrFl", paintKind), "Sz  ", pixels(e.Size), "overprint", e.Overprint)
		return o
	case effect.DropShadow, effect.InnerShadow:
		if add("uglg", false, "lagl", degrees(e.Angle), "Dstn", pixels(e.Distance)); e.Kind == effect.DropShadow {
			add("layerConceals", !e.ShowsThrough)
		}
	case effect.OuterGlow, effect.InnerGlow:
		add("GlwT", choice("BETE", "SfBL"), "ShdN", percent(0), "Inpr", percent(cmp.Or(e.Range, 50)))
		if e.Kind == effect.InnerGlow {
			add("glwS", choice("IGSr", map[bool]string{true: "SrcC", false: "SrcE"}[e.FromCenter]))
		}
	default:
		return o
	}
	name, points := "Custom", e.Contour
	if points == nil {
		name, points = "Linear", linearContour
	}
	var curve descriptor.List
	for _, point := range points {
		curve = append(curve, descriptor.New("CrPt", "Hrzn", point[0], "Vrtc", point[1]))
	}
	add("Ckmt", pixels(e.Spread), "blur", pixels(e.Size), "Nose", percent(0), "AntA", e.Antialiased, "TrnS", descriptor.New("ShpC", "Nm  ", name, "Crv ", curve))
	return o
}
