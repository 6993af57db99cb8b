package icc

import (
	"image"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

func near(a, b []float32, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float32) bool { return math.Abs(float64(x-y)) <= tolerance })
}

func channels(c pixel.Color) []float32 { return []float32{c.R, c.G, c.B, c.A} }

func TestRedInDisplayP3(t *testing.T) {
	// The value follows from the two standards' primaries, and is widely published.
	got, want := transform(t, nil, displayP3(t, 0)).Color(pixel.Color{R: 1, A: 0.5}), []float32{0.9175, 0.2003, 0.1386, 0.5}
	if !near(channels(got), want, 2e-4) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRoundTripKeeps16Bits(t *testing.T) {
	for _, gamma := range []float64{0, 1, 2.2} {
		wide, err := FromPrimaries(Primaries{Chromaticity{0.3457, 0.3585}, Chromaticity{0.73, 0.27}, Chromaticity{0.12, 0.83}, Chromaticity{0.1, 0.01}}, gamma)
		if err != nil {
			t.Fatal(err)
		}
		color := noise(RGB, 3*run+5)
		transform(t, nil, wide).Convert(color, color)
		transform(t, wide, nil).Convert(color, color)
		for c, want := range noise(RGB, len(color[0])) {
			if !near(color[c], want, 1.0/0xffff) {
				t.Errorf("gamma %g: channel %d moved by more than a 16-bit step", gamma, c)
			}
		}
	}
}

func TestGreysStayNeutral(t *testing.T) {
	conversion := transform(t, nil, displayP3(t, 2.2))
	for tone := range 256 {
		v := float32(tone) / 255
		got := conversion.Color(pixel.Color{R: v, G: v, B: v})
		if !got.Neutral() || (tone == 0 || tone == 255) && !near([]float32{got.R}, []float32{v}, 0.5/0xffff) {
			t.Errorf("the grey %d became %v", tone, got)
		}
	}
}

func TestFallingCurve(t *testing.T) {
	negative := grayGamma(t, 1, -1, 1)
	if got := negative.shaper.curves[0].inverse()(0.25); math.Abs(got-0.75) > 1e-6 {
		t.Errorf("the inverse of 1-x takes 0.25 to %g", got)
	}
}

func TestAsRGBLooksTheSame(t *testing.T) {
	for _, gray := range []*Profile{grayGamma(t, 1.8), grayGamma(t, srgbParameters...), parse(t, madeProfiles()["grey table"])} {
		rgb, err := gray.AsRGB()
		if err != nil || rgb.Space() != RGB || rgb.IsSRGB() != gray.IsSRGB() {
			t.Fatalf("AsRGB gives %+v, %v", rgb, err)
		}
		tones := noise(Gray, 500)[0]
		want, got := noise(RGB, len(tones)), noise(RGB, len(tones))
		transform(t, gray, SRGB()).Convert(want, [][]float32{tones})
		transform(t, parse(t, rgb.Bytes()), nil).Convert(got, [][]float32{tones, tones, tones})
		if !near(slices.Concat(got...), slices.Concat(want...), 0.1/255) {
			t.Errorf("%q looks different", rgb.Description())
		}
	}
}

func TestSource(t *testing.T) {
	wide, gray, srgbGray := displayP3(t, 1.8), grayGamma(t, 1.8), grayGamma(t, srgbParameters...)
	for name, test := range map[string]struct {
		from, to                  *Profile
		grayIn, grayOut, identity bool
	}{
		"untagged":               {identity: true},
		"the same profile":       {from: wide, to: parse(t, wide.Bytes()), identity: true},
		"sRGB grey to nothing":   {from: srgbGray, grayIn: true, grayOut: true, identity: true},
		"sRGB grey to sRGB":      {from: srgbGray, to: SRGB(), grayIn: true},
		"colour to sRGB grey":    {to: srgbGray, grayOut: true},
		"colour to colour":       {from: wide},
		"grey to nothing":        {from: gray, grayIn: true, grayOut: true},
		"grey to grey":           {to: gray, grayIn: true, grayOut: true},
		"grey to colour":         {to: wide, grayIn: true},
		"grey in an RGB profile": {from: wide, grayIn: true},
		"colour in a grey one":   {from: gray},
	} {
		t.Run(name, func(t *testing.T) {
			rect, color := image.Rect(-3, 2, 70, 40), pixel.Color{R: 0.2, G: 0.4, B: 0.8, A: 0.6}
			src := pixel.Solid(rect, pixel.Layout{Depth: pixel.Depth16, Gray: test.grayIn, Alpha: true}, color)
			conversion := transform(t, test.from, test.to)
			converted := conversion.Source(src)
			if _, itself := converted.(*pixel.Image); itself != test.identity {
				t.Errorf("Source returning its argument is %t", itself)
			}
			if want := (pixel.Layout{Depth: pixel.Depth16, Gray: test.grayOut, Alpha: true}); converted.Layout() != want {
				t.Errorf("the layout is %+v, want %+v", converted.Layout(), want)
			}
			rendered, err := pixel.Render(t.Context(), converted, rect)
			if err != nil {
				t.Fatal(err)
			}
			in, out := src.At(0, 2), noise(RGB, 1)
			conversion.Convert(out, [][]float32{{in.R}, {in.G}, {in.B}})
			if got, want := rendered.At(69, 39), append(slices.Concat(out...), in.A); !near(channels(got), want, 1.0/0xffff) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestGreyIsConvertedInPlace(t *testing.T) {
	conversion := transform(t, grayGamma(t, 1), SRGB())
	got, want := noise(RGB, 100), noise(RGB, 100)
	conversion.Convert(want, noise(RGB, 100)[:1])
	conversion.Convert(got, got[:1])
	if !reflect.DeepEqual(got, want) {
		t.Error("the source was overwritten before it was read")
	}
}

func TestUnusableTargets(t *testing.T) {
	for _, name := range []string{"version 4 CMYK", "8-bit Lab tables"} {
		if _, err := NewTransform(nil, parse(t, madeProfiles()[name])); fault.CodeOf(err) != fault.Unsupported {
			t.Errorf("to %s: %v", name, err)
		}
	}
}

func BenchmarkConvert(b *testing.B) {
	const pixels = 256 * 256
	for _, bench := range []struct {
		name     string
		from, to *Profile
	}{
		{"P3 to sRGB", displayP3(b, 0), nil},
		{"sRGB to gamma", SRGB(), displayP3(b, 2.2)},
		{"grey to sRGB", grayGamma(b, 1.8), SRGB()},
		{"RGB tables to sRGB", parse(b, madeProfiles()["8-bit Lab tables"]), nil},
		{"CMYK to sRGB", parse(b, madeProfiles()["version 4 CMYK"]), nil},
	} {
		b.Run(bench.name, func(b *testing.B) {
			conversion, src, dst := transform(b, bench.from, bench.to), noise(bench.from.Space(), pixels), noise(RGB, pixels)
			for b.Loop() {
				conversion.Convert(dst, src)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/pixels, "ns/pixel")
		})
	}
}

func BenchmarkParseAndPrepare(b *testing.B) {
	data := displayP3(b, 0).Bytes()
	for b.Loop() {
		transform(b, parse(b, data), nil)
	}
}
