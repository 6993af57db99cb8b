package tone

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/kernel"
)

func curves(points ...Point) Adjustment {
	return Adjustment{Kind: Curves, Curves: map[Channel][]Point{Composite: points}}
}

func levels(r Range) Adjustment {
	return Adjustment{Kind: Levels, Levels: map[Channel]Range{Composite: r}}
}

func light(brightness, contrast float64) Adjustment {
	return Adjustment{Kind: BrightnessContrast, Brightness: brightness, Contrast: contrast}
}

func shift(hue, saturation, lightness float64) Adjustment {
	return Adjustment{Kind: HueSaturation, Hue: hue, Saturation: saturation, Lightness: lightness}
}

func tint(hue, saturation, lightness float64) Adjustment {
	a := shift(hue, saturation, lightness)
	a.Colorize = true
	return a
}

// adjust runs one pixel of tones from 0 to 255 through the adjustment.
func adjust(a Adjustment, tones ...float64) []float64 { return adjustIn(Encoding{}, a, tones...) }

func adjustIn(encoding Encoding, a Adjustment, tones ...float64) []float64 {
	color := make([][]float32, len(tones))
	for c, v := range tones {
		color[c] = []float32{float32(v / 255)}
	}
	must(a.Compile(encoding))(color)
	adjusted := make([]float64, len(tones))
	for c, plane := range color {
		adjusted[c] = float64(plane[0]) * 255
	}
	return adjusted
}

func near(a, b []float64, tolerance float64) bool {
	return slices.EqualFunc(a, b, func(x, y float64) bool { return math.Abs(x-y) <= tolerance })
}

// ramp is every 16-bit tone.
func ramp() []float32 {
	plane := make([]float32, 0x10000)
	for i := range plane {
		plane[i] = float32(i) / 0xffff
	}
	return plane
}

// The outputs were read from the merged images of files that Photoshop saved. It rounds to 8 bits between its
// steps, so the tolerance grows with their number.
func TestAgreesWithPhotoshop(t *testing.T) {
	type tones = []float64
	for _, test := range []struct {
		adjustment Adjustment
		in, want   tones
		tolerance  float64
	}{
		{curves(Point{0, 0}, Point{92, 146}, Point{179, 120}, Point{255, 234}), tones{13, 15, 63}, tones{29, 33, 122}, 0.5},
		{curves(Point{159, 255}, Point{0, 0}), tones{25, 70, 238}, tones{40, 112, 255}, 0.5},
		{Adjustment{Kind: Curves, Curves: map[Channel][]Point{
			Composite: {{26, 3}, {55, 84}, {171, 170}, {255, 255}}, Blue: {{0, 0}, {167, 110}, {255, 166}},
		}}, tones{115, 164, 255}, tones{154, 167, 168}, 1},
		{levels(Range{38, 255, 0.67, 0, 255}), tones{15, 26, 108}, tones{0, 0, 47}, 1},
		{levels(Range{44, 214, 1.78, 0, 255}), tones{46, 48, 52}, tones{10, 20, 37}, 1},
		{levels(Range{39, 217, 1.52, 25, 255}), tones{41, 74, 185}, tones{32, 103, 227}, 1},
		{Adjustment{Kind: Levels, Levels: map[Channel]Range{
			Composite: {0, 213, 1.22, 48, 255}, Red: {0, 255, 0.47, 0, 194}, Blue: {61, 255, 0.47, 0, 213},
		}}, tones{121, 136, 162}, tones{101, 192, 114}, 1.5},
		{light(-95, -50), tones{62, 156, 252}, tones{44, 98, 222}, 0.5},
		{light(-31, 47), tones{114, 172, 239}, tones{85, 148, 229}, 0.5},
		{light(23, 70), tones{22, 153, 236}, tones{15, 192, 251}, 0.5},
		{light(150, -21), tones{25, 81, 133}, tones{69, 190, 239}, 0.5},
		{shift(0, -97, 0), tones{12, 186, 198}, tones{102, 108, 108}, 1},
		{shift(66, 0, 28), tones{82, 96, 139}, tones{165, 130, 171}, 1},
		{shift(122, 100, -37), tones{90, 52, 34}, tones{0, 78, 29}, 1.5},
		{shift(0, 0, -64), tones{97, 255, 216}, tones{35, 92, 78}, 1},
		{tint(31, 100, -47), tones{78, 255, 169}, tones{178, 92, 0}, 2},
		{tint(-106, 25, 46), tones{253, 67, 63}, tones{197, 191, 216}, 2},
	} {
		if got := adjust(test.adjustment, test.in...); !near(got, test.want, test.tolerance) {
			t.Errorf("%+v makes %.1f of %v; Photoshop makes %v", test.adjustment, got, test.in, test.want)
		}
	}
}

func TestDesaturate(t *testing.T) {
	for method, want := range map[Method]float64{"": 125, Lightness: 125, Luminosity: 0.3*200 + 0.59*100 + 0.11*50} {
		a := Adjustment{Kind: Desaturate, Method: method}
		if got := adjust(a, 200, 100, 50); !near(got, []float64{want, want, want}, 1e-3) {
			t.Errorf("method %q gives %v, want %g", method, got, want)
		}
	}
}

// shiftByHSL is the textbook way to shift a colour, through hue, saturation and lightness.
func shiftByHSL(a Adjustment, color [3]float64) [3]float64 {
	for c, v := range color {
		color[c] = v*(1-math.Abs(a.Lightness)/100) + max(a.Lightness, 0)/100
	}
	low, high := slices.Min(color[:]), slices.Max(color[:])
	if low == high {
		return color
	}
	top, l := slices.Index(color[:], high), (low+high)/2
	h := 120*float64(top) + 60*(color[(top+1)%3]-color[(top+2)%3])/(high-low) + a.Hue
	s := (high - l) / min(l, 1-l)
	if a.Saturation > 0 {
		s = min(s*255/(255-math.Floor(a.Saturation*2.54)), 1)
	} else {
		s *= 1 + a.Saturation/100
	}
	for c, n := range []float64{0, 8, 4} {
		k := math.Mod(n+h/30+24, 12)
		color[c] = l - s*min(l, 1-l)*max(-1, min(k-3, 9-k, 1))
	}
	return color
}

func TestHueSaturationAgreesWithHSL(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for hue := -180.0; hue <= 180; hue += 7.5 {
		a := shift(hue, random.Float64()*190-100, float64(random.IntN(5)*20-40))
		color := noise(3, 500)
		// The corners of the colour cube and their halves are where channels tie.
		for i := range 27 {
			color[0][i], color[1][i], color[2][i] = float32(i%3)/2, float32(i/3%3)/2, float32(i/9)/2
		}
		at := func(i int) [3]float64 {
			return [3]float64{float64(color[0][i]), float64(color[1][i]), float64(color[2][i])}
		}
		var want [][3]float64
		for i := range color[0] {
			want = append(want, shiftByHSL(a, at(i)))
		}
		must(a.Compile(Encoding{}))(color)
		for i := range want {
			if got := at(i); !near(got[:], want[i][:], 0.5/0xffff) {
				t.Fatalf("%+v: pixel %d is %v, want %v", a, i, got, want[i])
			}
		}
	}
}

func TestFullSaturationDoesNotColourRoundingErrors(t *testing.T) {
	if got := adjust(shift(0, 100, 0), 128, 128.0001, 128); !near(got, []float64{128, 128, 128}, 0.1) {
		t.Errorf("grey became %v", got)
	}
}

func TestIdentitiesKeepEverySample(t *testing.T) {
	for _, a := range []Adjustment{
		{Kind: Curves}, {Kind: Levels}, curves(Point{255, 255}, Point{77, 77}, Point{0, 0}), levels(FullRange), light(0, 0), shift(0, 0, 0),
	} {
		color := append(noise(2, 0x10000), ramp())
		must(a.Compile(Encoding{}))(color)
		if !reflect.DeepEqual(color, append(noise(2, 0x10000), ramp())) || a.AddsColor() {
			t.Errorf("%+v is not an identity", a)
		}
	}
}

func TestTablesAreFineEnoughFor16Bits(t *testing.T) {
	sCurve := []Point{{0, 0}, {64, 40}, {190, 215}, {255, 255}}
	for _, test := range []struct {
		adjustment Adjustment
		want       curve
	}{
		{curves(Point{0, 255}, Point{255, 0}), func(v float64) float64 { return 1 - v }},
		{curves(sCurve...), spline(sCurve)},
		{levels(Range{10.3, 20.7, 0.5, 0, 255}), func(v float64) float64 { return math.Pow(clamp((v*255-10.3)/10.4), 2) }},
		{levels(Range{0, 255, 4, 0, 255}), gammaCurve(4)},
		{light(-100, 100), brightnessContrast(-100, 100)},
		{light(150, -50), brightnessContrast(150, -50)},
	} {
		plane := ramp()
		must(test.adjustment.Compile(Encoding{}))([][]float32{plane})
		for i, got := range plane {
			if want := test.want(float64(i) / 0xffff); math.Abs(float64(got)-want) > 1.0/0xffff {
				t.Errorf("%+v makes %g of %d, want %g", test.adjustment, got, i, want)
				break
			}
		}
	}
}

func TestTonesKeepTheirOrderAndEnds(t *testing.T) {
	var adjustments []Adjustment
	for _, gamma := range []float64{0.01, 0.5, 1.0001, 1.2, 3, 10} {
		adjustments = append(adjustments, levels(Range{0, 255, gamma, 0, 255}))
	}
	for brightness := -150.0; brightness <= 150; brightness += 25 {
		adjustments = append(adjustments, light(brightness, -50), light(brightness, 100))
	}
	for _, a := range adjustments {
		plane := ramp()
		must(a.Compile(Encoding{}))([][]float32{plane})
		if plane[0] != 0 || plane[0xffff] != 1 {
			t.Errorf("%+v moves black to %g and white to %g", a, plane[0], plane[0xffff])
		}
		for i, v := range plane[1:] {
			if !(v > plane[i]-1e-6) {
				t.Errorf("%+v falls from %g to %g at %d", a, plane[i], v, i)
				break
			}
		}
	}
}

func TestGreyStaysGreyUnlessColorIsAdded(t *testing.T) {
	adjustments := []Adjustment{tint(40, 0, 10), {Kind: Levels, Levels: map[Channel]Range{Red: FullRange}}}
	for _, bench := range benchmarks {
		adjustments = append(adjustments, bench.adjustment)
	}
	stored := func(plane []float32) []byte {
		samples := make([]byte, len(plane))
		kernel.Store8(samples, plane)
		return samples
	}
	for _, a := range adjustments {
		gray, color := ramp(), [][]float32{ramp(), ramp(), ramp()}
		must(a.Compile(Encoding{}))([][]float32{gray})
		must(a.Compile(Encoding{}))(color)
		differs := slices.ContainsFunc(color, func(plane []float32) bool { return !bytes.Equal(stored(plane), stored(gray)) })
		if differs != a.AddsColor() {
			t.Errorf("%+v: AddsColor is %t, but three planes differing from one is %t", a, a.AddsColor(), differs)
		}
	}
}

func TestValidate(t *testing.T) {
	for _, bench := range benchmarks {
		if err := bench.adjustment.Validate(); err != nil {
			t.Errorf("%s: %v", bench.name, err)
		}
	}
	for _, test := range []struct {
		adjustment Adjustment
		code       fault.Code
		mentions   string
	}{
		{Adjustment{Kind: "curve"}, fault.InvalidArgument, `Did you mean "curves"`},
		{Adjustment{Kind: Desaturate, Method: "average"}, fault.InvalidArgument, `method "average"`},
		{Adjustment{Kind: Levels, Levels: map[Channel]Range{"alpha": FullRange}}, fault.InvalidArgument, `channel "alpha"`},
		{curves(Point{1, 1}), fault.InvalidArgument, "not 1"},
		{curves(make([]Point, 20)...), fault.InvalidArgument, "not 20"},
		{curves(Point{9, 0}, Point{255, 255}, Point{9, 4}), fault.InvalidArgument, "channel rgb: two points have the input 9"},
		{curves(Point{0, 0}, Point{255, 256}), fault.OutOfRange, "output is 256"},
		{levels(Range{200, 200, 1, 0, 255}), fault.InvalidArgument, "input_black (200)"},
		{levels(Range{0, 255, 0, 0, 255}), fault.OutOfRange, "gamma is 0"},
		{light(0, -51), fault.OutOfRange, "contrast is -51"},
		{shift(math.NaN(), 0, 0), fault.OutOfRange, "hue is NaN"},
		{tint(0, -5, 0), fault.OutOfRange, "colorize"},
	} {
		err := test.adjustment.Validate()
		if fault.CodeOf(err) != test.code || !strings.Contains(err.Error()+fault.From(err).Hint, test.mentions) {
			t.Errorf("%+v: got %v, want %s that mentions %s", test.adjustment, err, test.code, test.mentions)
		}
	}
}

// Journals hold this form, so a change to it would orphan open documents.
func TestStoredForm(t *testing.T) {
	for want, a := range map[string]Adjustment{
		`{"kind":"curves","curves":{"rgb":[[0,5],[255,250]]}}`:                                curves(Point{0, 5}, Point{255, 250}),
		`{"kind":"levels","levels":{"rgb":{"input_white":255,"gamma":1,"output_black":255}}}`: levels(Range{0, 255, 1, 255, 0}),
		`{"kind":"brightness_contrast","brightness":1,"contrast":2}`:                          light(1, 2),
		`{"kind":"hue_saturation","hue":1,"saturation":2,"lightness":3,"colorize":true}`:      tint(1, 2, 3),
		`{"kind":"desaturate","method":"luminosity"}`:                                         {Kind: Desaturate, Method: Luminosity},
	} {
		if got, err := json.Marshal(a); err != nil || string(got) != want {
			t.Errorf("got %s (%v), want %s", got, err, want)
		}
	}
}
