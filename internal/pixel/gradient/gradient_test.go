package gradient

import (
	"encoding/json"
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

var (
	red, white, black = [3]float32{1, 0, 0}, [3]float32{1, 1, 1}, [3]float32{}
	rgba              = pixel.Layout{Depth: pixel.Depth16, Alpha: true}
)

func plain(from, to [3]float32) Gradient {
	return Gradient{Colors: []ColorStop{{Color: from}, {At: 1, Color: to}}}
}

// The values are those that Photoshop stored for fill layers with these settings.
func TestFillMatchesPhotoshop(t *testing.T) {
	fading := Gradient{Colors: []ColorStop{{Color: red}}, Opacities: []OpacityStop{{Opacity: 100}, {At: 1}}, Smoothness: 100}
	brief := Gradient{Colors: fading.Colors, Opacities: []OpacityStop{{Opacity: 100}, {At: 1964.0 / 4096}}, Smoothness: 100}
	sunset := Gradient{Colors: []ColorStop{{Color: [3]float32{10.0 / 255, 0, 178.0 / 255}}, {At: 0.5, Color: red}, {At: 1, Color: [3]float32{1, 252.0 / 255, 0}}}, Smoothness: 100}
	lopsided := Gradient{Colors: []ColorStop{{Color: [3]float32{16.0 / 255, 107.0 / 255, 159.0 / 255}}, {At: 1, Midpoint: 0.13, Color: red}}, Smoothness: 40, Method: LinearLight}
	rainbow := Gradient{Smoothness: 100, Colors: []ColorStop{
		{Color: [3]float32{1, 0, 1}}, {At: 810.0 / 4096, Color: [3]float32{0, 0, 1}}, {At: 1646.0 / 4096, Color: [3]float32{0, 1, 1}},
		{At: 2461.0 / 4096, Color: [3]float32{0, 1, 0}}, {At: 3297.0 / 4096, Color: [3]float32{1, 1, 0}}, {At: 1, Color: red},
	}}
	for name, c := range map[string]struct {
		fill        Fill
		side        int
		channel     int
		first, step image.Point
		want        []float64
	}{
		"smooth opacity": {Fill{Gradient: fading, Angle: 90}, 32, 3, image.Pt(0, 0), image.Pt(0, 4), []float64{0, 21, 52, 88, 128, 167, 203, 234}},
		"whole pixels":   {Fill{Gradient: brief, Angle: 30}, 22, 3, image.Pt(4, 0), image.Pt(0, 1), []float64{2, 8, 16, 24, 34, 44, 55, 67}},
		"reflected":      {Fill{Gradient: sunset, Style: Reflected, Angle: 30}, 4, 0, image.Pt(0, 1), image.Pt(1, 0), []float64{133, 10, 133, 255}},
		"midpoint":       {Fill{Gradient: lopsided, Angle: -90, Scale: 100.136, OffsetX: -2.375, OffsetY: 0.068}, 200, 0, image.Pt(5, 0), image.Pt(0, 8), []float64{16, 105, 148, 181, 191, 195, 199}},
		"scaled":         {Fill{Gradient: lopsided, Angle: 90, Scale: 48, OffsetY: -0.312}, 200, 2, image.Pt(5, 52), image.Pt(0, 18), []float64{5, 52, 75, 93, 108, 145}},
		"many stops":     {Fill{Gradient: rainbow, Angle: 180}, 128, 1, image.Pt(0, 9), image.Pt(6, 0), []float64{0, 49, 121, 196, 250, 255}},
	} {
		src := c.fill.In(image.Rect(0, 0, c.side, c.side)).Source(rgba)
		for i, want := range c.want {
			at := c.first.Add(c.step.Mul(i))
			if got := 255 * float64(pixeltest.Read(src, image.Rectangle{at, at.Add(image.Pt(1, 1))}).Planes[c.channel][0]); math.Abs(got-want) > 1.5 {
				t.Errorf("%s: %v is %.1f, want %g", name, at, got, want)
			}
		}
	}
}

func TestStylesMatchImageMagick(t *testing.T) {
	for style, place := range map[Style]string{
		Linear:    "((i-20)*30+(j-15)*10)/1000",
		Radial:    "hypot(i-20,j-15)/sqrt(1000)",
		Reflected: "abs((i-20)*30+(j-15)*10)/1000",
		Diamond:   "(abs((i-20)*30+(j-15)*10)+abs((j-15)*30-(i-20)*10))/1000",
		Angle:     "i==20&&j==15 ? 0 : mod((atan2(j-15,i-20)-atan2(10,30))/(2*pi)+1.000001,1)",
	} {
		want := pixeltest.Magick(t, "-crop", "60x40+0+0", "+repage", "-fx", place)
		got := pixeltest.Read(plain(black, white).Between(style, 20.5, 15.5, 50.5, 25.5).Source(want.Layout()), want.Bounds())
		if difference := pixeltest.Difference(want, got); difference > 1e-4 {
			t.Errorf("%s differs by %g", style, difference)
		}
	}
}

// The middles are those of CSS's color-mix in srgb, srgb-linear and oklab.
func TestMethods(t *testing.T) {
	for method, want := range map[Method][3]float32{"": {127.5, 0, 127.5}, LinearLight: {188, 0, 188}, Perceptual: {140, 83, 162}} {
		g := plain(red, [3]float32{0, 0, 1})
		g.Method = method
		ramp := g.Ramp()
		for c := range want {
			if got := 255 * ramp[c][rampSteps/2]; math.Abs(float64(got-want[c])) > 0.6 || math.Abs(float64(ramp[c][0]-red[c])) > 1e-5 {
				t.Errorf("%q: channel %d starts at %g and is %g halfway, want %g", method, c, ramp[c][0], got, want[c])
			}
		}
	}
}

func TestOddStops(t *testing.T) {
	for name, c := range map[string]struct {
		g    Gradient
		want [3]float32
	}{
		"none":         {Gradient{}, [3]float32{0, 0, 0}},
		"one":          {Gradient{Colors: []ColorStop{{At: 0.5, Color: white}}}, [3]float32{1, 1, 1}},
		"out of order": {Gradient{Colors: []ColorStop{{At: 1, Color: white}, {}}}, [3]float32{0, 0.25, 1}},
		"hard step":    {Gradient{Colors: []ColorStop{{At: 0.2}, {At: 0.2, Color: white}}, Smoothness: 100}, [3]float32{0, 1, 1}},
		"reversed":     {Gradient{Colors: plain(black, white).Colors, Reverse: true}, [3]float32{1, 0.75, 0}},
		"last moment":  {Gradient{Colors: []ColorStop{{}, {At: 1, Midpoint: 1, Color: white}}}, [3]float32{0, 0.125, 1}},
	} {
		places, alpha := []float32{-1, 0.25, 2}, make([]float32, 3)
		if c.g.Ramp().Apply([][]float32{places}, alpha); [3]float32(places) != c.want || [3]float32(alpha) != white {
			t.Errorf("%s: got %v with alpha %v, want %v", name, places, alpha, c.want)
		}
	}
}

func TestMappedMovesThePicture(t *testing.T) {
	rect, g := image.Rect(-20, 0, 20, 30), plain(red, white)
	for _, style := range Styles {
		want := pixeltest.Must(t)(pixel.Render(t.Context(), g.Between(style, -4, 2.25, -10, 15).Source(rgba), rect))
		got := g.Between(style, 4.5, 8, 30, 20).Mapped(pixel.Rotation(90).Then(pixel.Scaling(0.5, 0.5)))
		if difference := pixeltest.Difference(want, pixeltest.Read(got.Source(rgba), rect)); difference > 1e-4 {
			t.Errorf("%s differs by %g", style, difference)
		}
	}
}

func TestNoLengthShowsTheLastColor(t *testing.T) {
	if got := pixeltest.Read(plain(black, white).Between(Radial, 1, 1, 1, 1).Source(rgba), image.Rect(0, 0, 1, 1)).Color[0][0]; got != 1 {
		t.Errorf("got %g", got)
	}
}

func TestUnsupported(t *testing.T) {
	good := plain(red, white)
	for _, fill := range []Fill{{}, {Gradient: good, Style: "burst"}, {Gradient: Gradient{Colors: good.Colors, Method: "stripes"}}} {
		if len(fill.Unsupported()) != 1 {
			t.Errorf("%+v has the faults %q", fill, fill.Unsupported())
		}
	}
	if names := (Fill{Gradient: good}).Unsupported(); names != nil {
		t.Errorf("a plain fill has the faults %q", names)
	}
}

func TestStoredFormIsStable(t *testing.T) {
	const stored = `{"gradient":{"colors":[{"at":1,"midpoint":0.25,"color":[1,0,0]}],"opacities":[{"at":0,"midpoint":0.5,"opacity":80}],` +
		`"smoothness":100,"method":"perceptual","reverse":true},"style":"radial","angle":30,"scale":50,"offset_x":1,"offset_y":2}`
	fill := Fill{Gradient{[]ColorStop{{1, 0.25, red}}, []OpacityStop{{0, 0.5, 80}}, 100, Perceptual, true}, Radial, 30, 50, 1, 2}
	if got, err := json.Marshal(fill); err != nil || string(got) != stored {
		t.Errorf("got %s, %v", got, err)
	}
}

func BenchmarkFill24MP(b *testing.B) {
	rect := image.Rect(0, 0, 6000, 4000)
	for _, style := range Styles {
		b.Run(string(style), func(b *testing.B) {
			for b.Loop() {
				src := Fill{Gradient: plain(red, white), Style: style, Angle: 30}.In(rect).Source(pixel.Layout{Depth: pixel.Depth8})
				pixeltest.Must(b)(pixel.Render(b.Context(), src, rect))
			}
		})
	}
}
