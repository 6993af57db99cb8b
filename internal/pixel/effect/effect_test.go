package effect

import (
	"context"
	"encoding/json"
	"errors"
	"image"
	"math"
	"reflect"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/pattern"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/pixel/shape"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/pixel/vector"
)

var (
	small    = image.Rect(0, 0, 40, 40)
	greyRamp = &gradient.Fill{Gradient: gradient.Gradient{Colors: []gradient.ColorStop{{}, {At: 1, Color: white}}}}
)

func bevel(form Form, size float64) Effect {
	return Effect{Kind: Bevel, Blend: blend.Screen, Opacity: 75, Color: white, Size: size, Angle: 120,
		Relief: &Relief{Form: form, Altitude: 30, ShadeBlend: blend.Multiply, ShadeOpacity: 75}}
}

// everyKind has each way of making a matte or a paint.
func everyKind() []Effect {
	glow := Effect{Kind: OuterGlow, Blend: blend.Screen, Opacity: 80, Color: white, Size: 40, Spread: 20}
	return []Effect{
		shadow(120, 30, 20, 0), shadow(-30, 70, 60, 30), glow,
		with(glow, func(e *Effect) { e.Gradient = greyRamp }),
		with(glow, func(e *Effect) { e.Kind = InnerGlow }),
		with(glow, func(e *Effect) { e.Kind, e.FromCenter = InnerGlow, true }),
		with(shadow(45, 30, 20, 40), func(e *Effect) { e.Kind, e.Contour = InnerShadow, []tone.Point{{0, 0}, {100, 160}, {255, 255}} }),
		with(glow, func(e *Effect) { e.Contour, e.Antialiased = []tone.Point{{0, 0}, {164, 104}, {255, 255}}, true }),
		with(shadow(-60, 40, 35, 0), func(e *Effect) { e.Kind, e.Inverted = Satin, true }),
		overlay(green, 50), {Kind: GradientOverlay, Blend: blend.Normal, Opacity: 100, Gradient: greyRamp},
		{Kind: PatternOverlay, Blend: blend.Normal, Opacity: 100, Pattern: &pattern.Fill{Width: 2, Height: 1, Pix: []byte{0, 0, 0, 255, 255, 255, 255, 255}, Scale: 4000}},
		stroke(12, Outside), stroke(12, Inside), stroke(13, Center), bevel(InnerBevel, 40), bevel(Emboss, 40), bevel(PillowEmboss, 24),
	}
}

// The values in the next five tests are those of Photoshop's own composites of such layers.
func TestStrokeCornersMatchPhotoshop(t *testing.T) {
	for position, rows := range map[Position][3][4]float64{
		Outside: {{0, 90, 195, 255}, {90, 255, 255, 255}, {195, 255, 255, 255}},
		Center:  {{0, 0, 0, 0}, {0, 0, 68, 128}, {0, 68, 255, 255}},
	} {
		got := redOn(small, square(10, 10, 22)).draw(t, styleOf(stroke(3, position)))
		for y, row := range rows {
			for x, alpha := range row {
				expect(t, string(position), got, 7+x, 7+y, [4]float64{0, 255, 0, alpha})
			}
		}
	}
}

func TestStrokesOfASeeThroughLayerMatchPhotoshop(t *testing.T) {
	faint := redOn(small, pixel.Solid(image.Rect(10, 10, 30, 30), pixel.MaskLayout(pixel.Depth8), pixel.Color{R: 178.0 / 255}))
	outside := faint.draw(t, styleOf(stroke(3, Outside)))
	expect(t, "the stroke fills what the layer leaves", outside, 20, 20, [4]float64{178, 77, 0, 255})
	for x, alpha := range []float64{0, 13, 118, 178} {
		expect(t, "the stroke's edge is as faint as the layer's", outside, 7+x, 7, [4]float64{0, 255, 0, alpha})
	}
	expect(t, "an inner stroke takes the whole layer", faint.draw(t, styleOf(stroke(3, Inside))), 20, 20, [4]float64{0, 255, 0, 178})
}

func TestAThinCentredStrokeMatchesPhotoshop(t *testing.T) {
	// A white layer with a black stroke keeps, as blue, the share of an edge pixel that the stroke leaves.
	for alpha, blue := range map[float64]float64{51: 15, 102: 10, 153: 15, 204: 61} {
		s := redOn(small, pixeltest.Draw(t, image.Rect(5, 5, 35, 21), pixel.MaskLayout(pixel.Depth8), func(_, _, y int) float64 {
			return min(float64(20-y)+alpha/255, 1)
		}))
		s.color, s.backdrop = white, pixel.Color{A: 1}
		got := s.draw(t, styleOf(with(stroke(1, Center), func(e *Effect) { e.Color = black })))
		expect(t, "the edge", got, 20, 20, [4]float64{blue, blue, blue, 255})
	}
}

func TestBevelMatchesPhotoshop(t *testing.T) {
	stem := redOn(small, pixeltest.Draw(t, image.Rect(10, 0, 17, 40), pixel.MaskLayout(pixel.Depth8), func(_, x, _ int) float64 {
		return min(float64(x-10)+68.0/255, 1)
	}))
	stem.color = black
	got := stem.draw(t, styleOf(with(bevel(PillowEmboss, 5), func(e *Effect) { e.Angle, e.Relief.Altitude = -170, 40 })))
	for i, want := range []float64{175, 129, 47, 0} {
		if lit := 255 * float64(got.At(11+i, 20).R); math.Abs(lit-want) > 2.5 {
			t.Errorf("pixel %d of the lit side is %.1f, want %g", i, lit, want)
		}
	}
}

func TestShadowAndStrokeMatchPhotoshop(t *testing.T) {
	header := redOn(image.Rect(0, 0, 640, 220), shape.Rectangle(image.Rect(-106, -30, 703, 100), pixel.Depth8))
	header.backdrop = pixel.Color{R: 247.0 / 255, G: 247.0 / 255, B: 247.0 / 255, A: 1}
	got := header.draw(t, styleOf(
		with(stroke(2, Outside), func(e *Effect) { e.Color, e.Opacity = black, 10 }),
		with(shadow(90, 2, 100, 0), func(e *Effect) { e.Opacity = 18 }),
	))
	for y, want := range map[int]float64{100: 222, 101: 222, 102: 225, 110: 228, 130: 235, 150: 241, 170: 245, 200: 247} {
		expect(t, "below the layer", got, 320, y, [4]float64{want, want, want, 255})
	}
}

func TestEdgeChangesOnlyThePartWithinTheShape(t *testing.T) {
	s := redOn(small, pixel.Solid(image.Rect(10, 10, 30, 30), pixel.MaskLayout(pixel.Depth8), pixel.Color{R: 0.2}))
	s.how.Edge = func(inner, _ *pixel.Block) { copy(inner.Color[2], inner.Alpha) }
	expect(t, "the layer and its stroke", s.draw(t, styleOf(stroke(3, Outside))), 20, 20, [4]float64{51, 204, 10, 255})
}

func TestEffectsMeetTheLayersBlending(t *testing.T) {
	hard := shadow(180, 5, 0, 0)
	halfStroke := with(stroke(3, Inside), func(e *Effect) { e.Opacity = 50 })
	hollow := func(s *scene) { s.how.Fill = 0 }
	for name, c := range map[string]struct {
		style  Style
		change func(*scene)
		x      int
		want   [4]float64
	}{
		"a shadow falls away from the light":   {styleOf(hard), nil, 34, [4]float64{0, 0, 0, 255}},
		"and ends at its distance":             {styleOf(hard), nil, 35, [4]float64{0, 0, 255, 255}},
		"spread widens it":                     {styleOf(shadow(180, 5, 3, 100)), nil, 37, [4]float64{0, 0, 0, 255}},
		"fill leaves the shadow":               {styleOf(hard), hollow, 32, [4]float64{0, 0, 0, 255}},
		"the layer knocks its shadow out":      {styleOf(hard), hollow, 20, [4]float64{0, 0, 255, 255}},
		"unless it shows through":              {styleOf(with(hard, func(e *Effect) { e.ShowsThrough = true })), hollow, 20, [4]float64{0, 0, 0, 255}},
		"opacity fades all as one":             {styleOf(hard, overlay(green, 100)), func(s *scene) { s.opacity = 0.4 }, 20, [4]float64{0, 102, 153, 255}},
		"fill leaves an overlay":               {styleOf(overlay(green, 40)), hollow, 20, [4]float64{0, 102, 153, 255}},
		"the mode leaves an overlay":           {styleOf(overlay(green, 40)), func(s *scene) { s.how.Mode = blend.Multiply }, 20, [4]float64{0, 102, 0, 255}},
		"a grouped overlay takes the fill":     {Style{[]Effect{overlay(green, 100)}, true}, func(s *scene) { s.how.Fill = 0.2 }, 20, [4]float64{0, 51, 204, 255}},
		"the first of a kind is on top":        {styleOf(overlay(green, 100), overlay(white, 100)), nil, 20, [4]float64{0, 255, 0, 255}},
		"a stroke is above an overlay":         {styleOf(overlay(white, 100), stroke(3, Inside)), nil, 29, [4]float64{0, 255, 0, 255}},
		"a stroke replaces the layer":          {styleOf(halfStroke), nil, 29, [4]float64{0, 127.5, 127.5, 255}},
		"unless it overprints":                 {styleOf(with(halfStroke, func(e *Effect) { e.Overprint = true })), nil, 29, [4]float64{127.5, 127.5, 0, 255}},
		"clipping keeps the backdrop's alpha":  {styleOf(stroke(3, Outside)), func(s *scene) { s.how.Clipped, s.backdrop.A = true, 0.2 }, 31, [4]float64{0, 255, 0, 51}},
		"a gradient spans the layer":           {styleOf(with(overlay(black, 100), func(e *Effect) { e.Gradient = greyRamp })), nil, 14, [4]float64{51, 51, 51, 255}},
		"or a shape's path":                    {styleOf(with(overlay(black, 100), func(e *Effect) { e.Gradient = greyRamp })), func(s *scene) { s.Path = new(vector.Polygon([]vector.Point{{X: 9.9, Y: 10}, {X: 29.9, Y: 30}}, "")) }, 13, [4]float64{51, 51, 51, 255}},
		"or the canvas":                        {styleOf(with(overlay(black, 100), func(e *Effect) { e.Gradient, e.Unaligned = greyRamp, true })), nil, 16, [4]float64{102, 102, 102, 255}},
		"a glow is full at the edge":           {styleOf(Effect{Kind: InnerGlow, Blend: blend.Normal, Opacity: 100, Color: white, Size: 5}), nil, 29, [4]float64{255, 204, 204, 255}},
		"opacity in linear burn acts as fill":  {styleOf(with(overlay([3]float32{0.2, 0, 0}, 50), func(e *Effect) { e.Blend = blend.LinearBurn })), func(s *scene) { s.color = [3]float32{0.6, 0.2, 1} }, 20, [4]float64{51, 0, 127.5, 255}},
		"satin shows where its copies differ":  {styleOf(with(shadow(0, 4, 0, 0), func(e *Effect) { e.Kind = Satin })), nil, 27, [4]float64{0, 0, 0, 255}},
		"or, inverted, where they agree":       {styleOf(with(shadow(0, 4, 0, 0), func(e *Effect) { e.Kind, e.Inverted = Satin, true })), nil, 27, [4]float64{255, 0, 0, 255}},
		"a bevel leaves level ground as it is": {styleOf(bevel(InnerBevel, 5)), nil, 20, [4]float64{255, 0, 0, 255}},
		"and shades the far side":              {styleOf(with(bevel(InnerBevel, 5), func(e *Effect) { e.Angle = 180 })), nil, 29, [4]float64{64, 0, 0, 255}},
	} {
		s := redOn(small, square(10, 10, 20))
		s.backdrop = pixel.Color{B: 1, A: 1}
		if c.change != nil {
			c.change(&s)
		}
		expect(t, name, s.draw(t, c.style), c.x, 20, c.want)
	}
}

func TestNoEffectsIsAPlainLayer(t *testing.T) {
	mask := pixeltest.Patchwork(t, small, pixel.MaskLayout(pixel.Depth16), 3)
	for _, layout := range pixeltest.Layouts() {
		s := redOn(small, mask)
		s.Layout, s.backdrop, s.how = layout, pixel.Color{R: 0.4, G: 0.2, B: 0.8, A: 0.6}, Blending{Mode: blend.Overlay, Fill: 0.5}
		want := pixeltest.Read(pixel.Solid(small, layout, s.backdrop), small)
		content := read(solid(s.color, pixel.Layout{Gray: layout.Gray, Alpha: true}), small)
		copy(content.Alpha, read(mask, small).Color[0])
		blend.OverFilled(want, content, blend.Overlay, 0.5)
		if difference := pixeltest.Difference(s.draw(t, Style{}), want); difference > pixeltest.Rounding(layout.Depth) {
			t.Errorf("%+v differs by %g", layout, difference)
		}
	}
}

func TestAPartAPreviewAndTheReachAgreeWithTheWhole(t *testing.T) {
	canvas, disc := image.Rect(0, 0, 520, 480), image.Rect(150, 140, 370, 340)
	for _, e := range everyKind() {
		whole, style := redOn(canvas, shape.Ellipse(disc, pixel.Depth16)), styleOf(e)
		want := whole.draw(t, style)
		if shown := want.Occupied(); !shown.In(disc.Inset(-style.Reach() - 2)) {
			t.Errorf("%s shows in %v, past its reach of %d", e.Kind, shown, style.Reach())
		}

		part := whole
		part.Area = image.Rect(300, 250, 420, 290)
		if difference := pixeltest.Difference(part.draw(t, style), pixeltest.Read(want, part.Area)); difference > 0.3/255 {
			t.Errorf("a part of %s differs by %.2f levels", e.Kind, 255*difference)
		}

		preview := whole
		preview.Level = 2
		rect := preview.reduced(canvas)
		preview.Shape = pixeltest.Must(t)(resample.Reduce(t.Context(), whole.Shape, 2, rect))
		got, reduced := pixeltest.Read(preview.draw(t, style), rect), pixeltest.Read(pixeltest.Must(t)(resample.Reduce(t.Context(), want, 2, rect)), rect)
		got.Premultiply()
		reduced.Premultiply()
		for c, plane := range got.Planes {
			total := 0.0
			for i, v := range plane {
				total += math.Abs(float64(v - reduced.Planes[c][i]))
			}
			if mean := 255 * total / float64(len(plane)); mean > 1.5 {
				t.Errorf("channel %d of a preview of %s differs by %.2f levels on average", c, e.Kind, mean)
			}
		}
	}
}

func TestAnEmptyLayerShowsNothing(t *testing.T) {
	s := redOn(small, square(0, 0, 0))
	s.Box = image.Rectangle{}
	if shown := s.draw(t, styleOf(everyKind()...)).Occupied(); !shown.Empty() {
		t.Errorf("something shows in %v", shown)
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, e := range []Effect{
		{Kind: "sparkle", Blend: blend.Normal}, {Kind: Stroke}, {Kind: Stroke, Blend: blend.PassThrough}, {Kind: Bevel, Blend: blend.Normal},
		stroke(MaxSize+1, Outside), stroke(-1, Outside), shadow(0, math.Inf(1), 1, 0), shadow(math.NaN(), 1, 1, 0), shadow(0, 1, 1, 101),
		bevel("outer_bevel", 5), with(shadow(0, 1, 1, 0), func(e *Effect) { e.Contour = []tone.Point{{1, 1}} }),
	} {
		_, err := styleOf(e).Prepare(t.Context(), redOn(small, square(5, 5, 5)).Subject)
		if names := styleOf(e).Unsupported(); fault.CodeOf(err) != fault.Unsupported || len(names) != 1 {
			t.Errorf("%+v: got %v and %q", e, err, names)
		}
	}
	if names := styleOf(everyKind()...).Unsupported(); names != nil {
		t.Errorf("good settings have the faults %q", names)
	}
}

func TestPrepareStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := styleOf(stroke(3, Outside)).Prepare(ctx, redOn(small, square(5, 5, 5)).Subject); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMappedScalesLengthsOfACopy(t *testing.T) {
	tile := func() *pattern.Fill { return &pattern.Fill{X: 1, Y: 2} }
	style := styleOf(shadow(30, 10, 200, 5), Effect{Pattern: tile()}, Effect{Pattern: tile(), Unaligned: true})
	want := styleOf(shadow(30, 20, MaxSize, 5), Effect{Pattern: &pattern.Fill{X: -2, Y: 4, Scale: 200}}, style.Effects[2])
	if got := style.Mapped(pixel.Scaling(-2, 2)); !reflect.DeepEqual(got, want) || style.Effects[0].Size != 200 || style.Effects[1].Pattern.X != 1 {
		t.Errorf("got %+v from %+v", got, style)
	}
}

func TestStoredFormIsStable(t *testing.T) {
	const stored = `{"effects":[{"kind":"bevel","blend":"screen","opacity":1,"color":[0,1,0],"unaligned":true,"size":2,"spread":3,"angle":4,` +
		`"distance":5,"contour":[[6,7]],"antialiased":true,"range":8,"shows_through":true,"from_center":true,"inverted":true,"position":"inside","overprint":true,"relief":{"form":"emboss",` +
		`"down":true,"altitude":9,"shade_color":[1,1,1],"shade_blend":"multiply","shade_opacity":10}}],"interior_as_group":true}`
	style := Style{[]Effect{{Bevel, blend.Screen, 1, green, nil, nil, true, 2, 3, 4, 5, []tone.Point{{6, 7}}, true, 8, true, true, true, Inside, true,
		&Relief{Emboss, true, 9, white, blend.Multiply, 10}}}, true}
	if got, err := json.Marshal(style); err != nil || string(got) != stored {
		t.Errorf("got %s, %v", got, err)
	}
}
