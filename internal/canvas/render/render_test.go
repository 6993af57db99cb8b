package render

import (
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd/setting"
)

var canvas = image.Rect(0, 0, 8, 8)

type option func(*scene.Layer)

func layer(kind host.LayerKind, options ...option) *scene.Layer {
	l := scene.NewLayer(0, "", kind)
	for _, apply := range options {
		apply(l)
	}
	return l
}

func gray(value float32, options ...option) *scene.Layer {
	l := layer(host.PixelLayer, options...)
	l.Pixels = scene.Place(pixel.Solid(canvas, pixel.Layout{Depth: pixel.Depth16}, pixel.Color{R: value, G: value, B: value}))
	return l
}

func group(children ...*scene.Layer) *scene.Layer {
	return layer(host.GroupLayer, func(l *scene.Layer) { l.Children = children })
}

func with(l *scene.Layer, apply option) *scene.Layer {
	apply(l)
	return l
}

func mode(m blend.Mode) option             { return func(l *scene.Layer) { l.Blend = m } }
func fill(percent float64) option          { return func(l *scene.Layer) { l.SetFillOpacity(percent) } }
func blending(how setting.Blending) option { return func(l *scene.Layer) { l.Blending = how } }
func clipped(l *scene.Layer)               { l.Clipped = true }
func background(l *scene.Layer)            { l.Background = true }

func frameOf(layers ...*scene.Layer) Frame {
	number := 0
	for l := range scene.Walk(layers) {
		number++
		l.Number = number
	}
	return Frame{Scene: &scene.Scene{Size: canvas.Size(), Depth: pixel.Depth16, Layers: layers}, Depth: pixel.Depth16, Area: canvas}
}

func TestBlendingRules(t *testing.T) {
	shallow, deep := blending(setting.Blending{Knockout: setting.Shallow}), blending(setting.Blending{Knockout: setting.Deep})
	invert := layer(host.AdjustmentLayer, func(l *scene.Layer) { l.Adjustment = &tone.Adjustment{Kind: tone.Invert} })
	blendIf := func(own, below setting.Band) option {
		return blending(setting.Blending{Conditions: []setting.Condition{{Own: own, Below: below}}})
	}
	for name, c := range map[string]struct {
		layers     []*scene.Layer
		red, alpha float32
	}{
		"fill weakens linear dodge before it clips":  {[]*scene.Layer{gray(0.8, mode(blend.LinearDodge), fill(50)), gray(0.5)}, 0.9, 1},
		"a shallow knockout stops at its group":      {[]*scene.Layer{group(gray(1, shallow, fill(50)), gray(0)), gray(0.6), gray(0.2, background)}, 0.8, 1},
		"a deep knockout stops at the background":    {[]*scene.Layer{group(gray(1, deep, fill(50)), gray(0)), gray(0.6), gray(0.2, background)}, 0.6, 1},
		"without a background it leaves a hole":      {[]*scene.Layer{gray(1, deep, fill(50)), gray(0.2)}, 1, 0.5},
		"an isolated group stops any knockout":       {[]*scene.Layer{with(group(gray(1, deep, fill(0)), gray(0)), mode(blend.Normal)), gray(0.6), gray(0.2, background)}, 0.6, 1},
		"clipped layers take their base's mode":      {[]*scene.Layer{gray(0.5, clipped), gray(1, mode(blend.Multiply)), gray(0.4)}, 0.2, 1},
		"unless they are blended apart":              {[]*scene.Layer{gray(0.5, clipped), gray(1, mode(blend.Multiply), blending(setting.Blending{ClippedApart: true})), gray(0.4)}, 0.5, 1},
		"modes still pass through a clipping base":   {[]*scene.Layer{layer(host.PixelLayer, clipped), group(gray(0.5, mode(blend.Multiply))), gray(0.4)}, 0.2, 1},
		"adjustments do not":                         {[]*scene.Layer{layer(host.PixelLayer, clipped), group(invert), gray(0.4)}, 0.4, 1},
		"a spared colour stays":                      {[]*scene.Layer{gray(1, blending(setting.Blending{Spared: [3]bool{true}})), gray(0.4)}, 0.4, 1},
		"Blend If hides a layer over a dark one":     {[]*scene.Layer{gray(1, blendIf(setting.FullBand, setting.Band{128, 128, 255, 255})), gray(0.4)}, 0.4, 1},
		"and fades it between the handles of a pair": {[]*scene.Layer{gray(0.8, blendIf(setting.Band{0, 0, 154, 253}, setting.FullBand)), gray(0)}, 0.4, 1},
	} {
		src, err := frameOf(c.layers...).Picture(t.Context())
		if err != nil {
			t.Fatal(name, err)
		}
		got := pixeltest.Must(t)(pixel.Render(t.Context(), src, canvas)).At(3, 3)
		if math.Abs(float64(got.R-c.red)) > 1e-3 || math.Abs(float64(got.A-c.alpha)) > 1e-3 {
			t.Errorf("%s: got %v, not %v with alpha %v", name, got, c.red, c.alpha)
		}
	}
}

func TestAStyleIsPreparedAgainOnlyWhenItsShapeChanges(t *testing.T) {
	styled := gray(1, func(l *scene.Layer) {
		l.Style = &effect.Style{Effects: []effect.Effect{{Kind: effect.DropShadow, Blend: blend.Normal, Opacity: 50, Size: 2}}}
	})
	frame := frameOf(styled)
	frame.Cache = &Cache{}
	prepared := func(change option) *effect.Prepared {
		frame.Scene.Layers[0] = with(new(*styled), change)
		n, err := frame.node(t.Context(), frame.Scene.Layers[0])
		if err != nil {
			t.Fatal(err)
		}
		frame.Cache.Trim(frame.Scene)
		return n.style
	}
	first := prepared(fill(10))
	if prepared(mode(blend.Screen)) != first {
		t.Error("a new mode prepares the style again")
	}
	if prepared(func(l *scene.Layer) { l.Pixels.At.X++ }) == first {
		t.Error("a moved layer keeps its old shadow")
	}
}
