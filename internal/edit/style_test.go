package edit_test

import (
	"image/color"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
)

// withCard starts with a red layer of 36 × 36 at (20, 10), on white.
func withCard(t *testing.T) studio {
	s := blank(t)
	s.putPNG("card.png", filled(36, 36, red))
	s.do("layer_add", `{"kind":"file","path":"card.png","name":"card","x":20,"y":10}`)
	return s
}

func TestEffectsStartToSuitTheLayerAndChangeOnlyAsTold(t *testing.T) {
	s := withCard(t)
	shadow := effect.Effect{Kind: effect.DropShadow, Blend: blend.Multiply, Opacity: 50, Angle: 120, Distance: 3, Size: 6}
	stroke := effect.Effect{Kind: effect.Stroke, Blend: blend.Normal, Opacity: 100, Size: 2, Position: effect.Outside}
	s.do("layer_style", `{"kind":"drop_shadow"}`)
	equal(t, "the effects", s.do("layer_style", `{"kind":"stroke"}`).Style.Effects, []effect.Effect{shadow, stroke})
	equal(t, "a repeat changes", s.do("layer_style", `{"kind":"stroke"}`).Changed, false)

	shadow.Size, shadow.Spread = 0, 20
	equal(t, "the changed effects", s.do("layer_style", `{"kind":"drop_shadow","size":0,"spread":20}`).Style.Effects, []effect.Effect{shadow, stroke})
	equal(t, "the effects left", s.do("layer_style", `{"kind":"drop_shadow","remove":true}`).Style.Effects, []effect.Effect{stroke})
	equal(t, "removing again changes", s.do("layer_style", `{"kind":"drop_shadow","remove":true}`).Changed, false)
	equal(t, "the style at last", s.do("layer_style", `{"kind":"stroke","remove":true}`).Style, nil)
}

func TestAColorsAlphaSetsTheEffectsOpacity(t *testing.T) {
	s := withCard(t)
	for _, c := range []struct {
		settings string
		want     float64
	}{{`"color":"#00000033"`, 20}, {`"color":"#00000033"`, 20}, {`"color":"navy"`, 20}, {`"color":"#00000033","opacity":50`, 10}} {
		equal(t, c.settings, s.do("layer_style", `{"kind":"drop_shadow",%s}`, c.settings).Style.Effects[0].Opacity, c.want)
	}
}

func TestAStyleOutlivesItsProcess(t *testing.T) {
	s := withCard(t)
	document := s.do("layer_style", `{"kind":"stroke","color":"blue","size":3}`).Document
	later := studio{s.Another(), t}
	hasColor(t, "the stroke", later.exported(`{"document":"`+document+`"}`), 17, 20, color.NRGBA{0, 0, 255, 255})
}

func TestAnEffectsColorIsSRGB(t *testing.T) {
	s := newStudio(t)
	s.putTagged("linear.png", filled(8, 8, red), linearProfile(t, false))
	s.do("document_open", `{"path":"linear.png"}`)
	s.do("layer_style", `{"kind":"color_overlay","color":"#808080"}`)
	hasColor(t, "the preview", s.previewed(`{}`), 4, 4, sRGBGray)
}

func TestOnlyAColoredEffectPromotesGray(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":4,"height":4,"mode":"gray"}`)
	s.do("layer_style", `{"kind":"color_overlay","color":"#808080"}`)
	equal(t, "the mode", s.do("document_info", `{}`).Mode, "gray")
	hasColor(t, "the grey picture", s.exported(`{}`), 0, 0, sRGBGray)
	equal(t, "a note", s.do("layer_style", `{"kind":"color_overlay","color":"red"}`).noted("now RGB"), true)
	hasColor(t, "the picture", s.exported(`{}`), 0, 0, red)
}

func TestAnEffectThatFallsOffTheCanvasIsNoted(t *testing.T) {
	s := blank(t)
	equal(t, "a note for a shadow", s.do("layer_style", `{"kind":"drop_shadow"}`).noted("spans the canvas"), true)
	equal(t, "a note for a border", s.do("layer_style", `{"kind":"stroke","position":"inside"}`).noted("spans the canvas"), false)
	hasColor(t, "the border", s.exported(`{}`), 0, 30, color.NRGBA{A: 255})
}

func TestBadStylesAreRefused(t *testing.T) {
	s := withCard(t)
	s.do("adjust", `{"kind":"invert"}`)
	for args, code := range map[string]fault.Code{
		`{"layer":"card","kind":"color_overlay"}`:                        fault.InvalidArgument,
		`{"layer":"card","kind":"stroke","remove":true,"size":3}`:        fault.InvalidArgument,
		`{"layer":"card","kind":"stroke","distance":3}`:                  fault.InvalidArgument,
		`{"layer":"card","kind":"stroke","blend":"pass_through"}`:        fault.InvalidArgument,
		`{"layer":"card","kind":"stroke","size":0}`:                      fault.OutOfRange,
		`{"layer":"card","kind":"drop_shadow","size":251}`:               fault.OutOfRange,
		`{"layer":"Invert","kind":"color_overlay","color":"papayawhip"}`: fault.InvalidArgument,
	} {
		s.refuse(code, "layer_style", args)
	}
}
