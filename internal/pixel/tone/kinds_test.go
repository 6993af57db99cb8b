package tone

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
)

// parse reads an adjustment in its stored form, with ' for ".
func parse(kind Kind, settings string) Adjustment {
	a := Adjustment{Kind: kind}
	decoder := json.NewDecoder(strings.NewReader("{" + strings.ReplaceAll(settings, "'", `"`) + "}"))
	decoder.DisallowUnknownFields()
	return must(a, decoder.Decode(&a))
}

// Each sample is an input and what Photoshop makes of it. Those for vibrance, colour balance and the last four kinds
// are published measurements; the others were read from the merged images of 8-bit files.
func TestOtherKindsAgreeWithPhotoshop(t *testing.T) {
	type samples = [][6]float64
	const defaultGrays = `'grays':{'reds':40,'yellows':60,'greens':40,'cyans':60,'blues':20,'magentas':80}`
	for _, test := range []struct {
		kind      Kind
		settings  string
		tolerance float64
		samples   samples
	}{
		{BrightnessContrast, `'brightness':20,'contrast':57,'legacy':true`, 1, samples{{105, 98, 116, 122, 106, 148}, {86, 62, 62, 78, 23, 23}}},
		{BrightnessContrast, `'contrast':-30,'legacy':true`, 1, samples{{0, 128, 255, 38, 128, 217}}},
		{Exposure, `'exposure':2.03,'offset':0.0775,'gamma':1.52`, 1, samples{{71, 66, 80, 182, 175, 193}}},
		{Exposure, `'exposure':-0.04,'offset':0.4144,'gamma':0.44`, 1, samples{{56, 101, 0, 111, 135, 103}, {255, 115, 161, 255, 146, 194}}},
		{HueSaturation, `'hue':122,'saturation':100,'lightness':-37`, 2.5, samples{{65, 65, 67, 83, 3, 0}, {158, 161, 160, 108, 0, 202}}},
		{HueSaturation, `'saturation':50`, 1, samples{{204, 159, 102, 254, 164, 51}}},
		{HueSaturation, `'saturation':-97,'bands':{'reds':{'edges':[207,239,351,37],'hue':32,'saturation':93}}`, 2, samples{{23, 75, 255, 114, 108, 169}}},
		{HueSaturation, `'hue':66,'lightness':28,'bands':{'reds':{'edges':[262,322,40,133],'hue':180}}`, 1, samples{{144, 161, 188, 198, 175, 207}}},
		{HueSaturation, `'bands':{'cyans':{'edges':[188,195,286,294],'saturation':89},'blues':{'edges':[188,195,286,294],'saturation':-92}}`, 2, samples{{94, 102, 120, 4, 66, 209}}},
		{HueSaturation, `'bands':{'blues':{'edges':[195,225,255,285],'lightness':-50}}`, 1, samples{{102, 128, 204, 102, 115, 154}}},
		{HueSaturation, `'bands':{'blues':{'edges':[195,225,255,285],'lightness':50}}`, 1.5, samples{{102, 128, 204, 152, 165, 204}}},
		{Posterize, `'steps':21`, 0.01, samples{{14, 29, 24, 12, 25, 12}, {46, 24, 0, 38, 12, 0}}},
		{Posterize, `'steps':7`, 0.01, samples{{241, 198, 109, 255, 212, 85}}},
		{Vibrance, `'saturation':-100`, 0.5, samples{{255, 0, 0, 146, 146, 146}, {0, 0, 255, 0, 0, 0}}},
		{Vibrance, `'saturation':100`, 0.5, samples{{224, 176, 144, 251.3, 158.5, 51.7}, {32, 96, 64, 0, 106.8, 32.8}}},
		{Vibrance, `'vibrance':-100`, 0.6, samples{{128, 0, 0, 128, 65.7, 65.7}, {224, 176, 144, 213.2, 197.4, 188.8}, {64, 128, 192, 124.4, 149, 185}}},
		{Vibrance, `'vibrance':-50`, 0.6, samples{{255, 128, 0, 255, 152, 99.1}, {32, 96, 64, 50.1, 91.7, 68.6}}},
		{Vibrance, `'vibrance':50`, 0.6, samples{{255, 128, 0, 255, 128, 0}, {64, 128, 192, 50.6, 125.1, 192.8}, {224, 176, 144, 224.9, 173.4, 138}}},
		{Vibrance, `'vibrance':100`, 1, samples{{144, 160, 176, 121.2, 152.6, 180.5}, {224, 176, 144, 226.6, 166.8, 122.4}}},
		{Vibrance, `'vibrance':50,'saturation':-50`, 0.6, samples{{64, 128, 192, 86.5, 117.8, 158.4}}},
		{ColorBalance, `'shadows':[-100,0,0]`, 1, samples{{128, 128, 128, 23, 128, 128}, {208, 0, 0, 154, 0, 0}}},
		{ColorBalance, `'highlights':[100,0,0]`, 1, samples{{16, 16, 16, 51, 16, 16}, {128, 0, 0, 223, 0, 0}}},
		{ColorBalance, `'midtones':[100,0,0],'preserve_luminosity':true`, 1, samples{{128, 128, 32, 156, 97, 14}}},
		{ColorBalance, `'shadows':[50,0,50],'preserve_luminosity':true`, 1, samples{{128, 128, 128, 128, 97, 128}}},
		{ColorBalance, `'highlights':[-50,50,0],'preserve_luminosity':true`, 1, samples{{128, 128, 128, 128, 211, 159}}},
		{BlackAndWhite, defaultGrays, 0.5, samples{{255, 0, 0, 102, 102, 102}, {255, 0, 255, 204, 204, 204}}},
		{BlackAndWhite, defaultGrays + `,'tint':[255,0,0]`, 2, samples{{24, 24, 24, 81, 1, 1}, {120, 120, 120, 255, 64, 64}}},
		{ChannelMixer, `'mixes':{'red':[20,0,0,0]}`, 1, samples{{153, 7, 9, 30, 7, 9}}},
		{SelectiveColor, `'inks':{'neutrals':[50,0,0,0]},'absolute':true`, 0.5, samples{{64, 64, 64, 32, 64, 64}}},
		{PhotoFilter, `'lab':[54.29,80.8,69.89],'density':100`, 1.5, samples{{255, 0, 0, 194, 0, 10}}},
	} {
		for _, sample := range test.samples {
			if got := adjustIn(Encoding{Depth: pixel.Depth8}, parse(test.kind, test.settings), sample[:3]...); !near(got, sample[3:], test.tolerance) {
				t.Errorf("%s %s makes %.1f of %v; Photoshop makes %v", test.kind, test.settings, got, sample[:3], sample[3:])
			}
		}
	}
}

func TestStepsFallWhereTheDepthPutsThem(t *testing.T) {
	for _, test := range []struct {
		adjustment Adjustment
		depth      pixel.Depth
		edge       float64
	}{
		{parse(Threshold, `'threshold':115`), pixel.Depth8, 114.5}, {parse(Threshold, `'threshold':115`), pixel.Depth16, 115},
		{parse(Posterize, `'steps':3`), pixel.Depth8, 85.5}, {parse(Posterize, `'steps':3`), pixel.Depth16, 85},
	} {
		encoding := Encoding{Depth: test.depth}
		below, above := adjustIn(encoding, test.adjustment, test.edge-0.004)[0], adjustIn(encoding, test.adjustment, test.edge+0.004)[0]
		if below != 0 || above < 126 {
			t.Errorf("%s in %d bits goes from %g to %g at %g", test.adjustment.Kind, test.depth, below, above, test.edge)
		}
	}
}

// selectPlainly sorts the channels, and takes each family's share from the gaps between them.
func selectPlainly(a Adjustment, in []float64) []float64 {
	sorted := slices.Sorted(slices.Values(in))
	low, middle, high := sorted[0], sorted[1], sorted[2]
	shares := map[Family]float64{
		[]Family{Reds, Greens, Blues}[slices.Index(in, high)]:     high - middle,
		[]Family{Cyans, Magentas, Yellows}[slices.Index(in, low)]: middle - low,
		Whites: max(2*low-255, 0), Blacks: max(255-2*high, 0), Neutrals: 255 - math.Abs(high-127.5) - math.Abs(low-127.5),
	}
	out := slices.Clone(in)
	for c := range out {
		ink := 1 - in[c]/255
		for family, share := range shares {
			more := a.Inks[family][c]/100 + a.Inks[family][3]/100*(1+a.Inks[family][c]/100)
			if !a.Absolute {
				more *= ink
			}
			out[c] -= share * (clamp(ink+more) - ink)
		}
		out[c] = 255 * clamp(out[c]/255)
	}
	return out
}

func TestSelectiveColorAgreesWithPlainArithmetic(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for i := range 300 {
		a := Adjustment{Kind: SelectiveColor, Absolute: i%2 == 0, Inks: map[Family]Inks{}}
		for _, family := range Families {
			a.Inks[family] = Inks{random.Float64()*200 - 100, random.Float64()*200 - 100, random.Float64()*200 - 100, random.Float64()*100 - 50}
		}
		in := []float64{random.Float64() * 255, random.Float64() * 255, random.Float64() * 255}
		if got, want := adjust(a, in...), selectPlainly(a, in); !near(got, want, 0.01) {
			t.Fatalf("%v makes %v of %v, want %v", a.Inks, got, in, want)
		}
	}
}

func TestLightIsThatOfTheProfile(t *testing.T) {
	linear := Encoding{Profile: must(icc.FromPrimaries(icc.SRGBPrimaries(), 1))}
	if got := adjustIn(linear, parse(Exposure, `'exposure':1`), 50, 100, 200); !near(got, []float64{100, 200, 255}, 0.05) {
		t.Errorf("a stop more of linear light is %v", got)
	}
	if got := adjustIn(linear, parse(Vibrance, `'saturation':-100`), 100, 0, 200); !near(got, []float64{28.8, 28.8, 28.8}, 0.05) {
		t.Errorf("the grey of linear light is %v", got)
	}
}

func TestVibranceLeavesGreysAlone(t *testing.T) {
	for _, profile := range []*icc.Profile{nil, must(icc.FromPrimaries(icc.SRGBPrimaries(), 2.2))} {
		plane := ramp()
		must(parse(Vibrance, `'vibrance':100,'saturation':100`).Compile(Encoding{Profile: profile}))([][]float32{plane})
		for i, want := range ramp() {
			if math.Abs(float64(plane[i]-want)) > 0.05/255 {
				t.Fatalf("%g became %g", want, plane[i])
			}
		}
	}
}

func TestEveryKindStaysInRange(t *testing.T) {
	untried := map[Kind]bool{}
	for kind := range kinds {
		untried[kind] = true
	}
	for _, bench := range benchmarks {
		delete(untried, bench.adjustment.Kind)
		color := noise(3, 2*run+5)
		for i := range 27 {
			color[0][i], color[1][i], color[2][i] = float32(i%3)/2, float32(i/3%3)/2, float32(i/9)/2
		}
		must(bench.adjustment.Compile(Encoding{}))(color)
		if all := slices.Concat(color...); !(slices.Min(all) > -1e-6 && slices.Max(all) < 1+1e-6) {
			t.Errorf("%s gives samples from %g to %g", bench.name, slices.Min(all), slices.Max(all))
		}
	}
	if len(untried) > 0 {
		t.Errorf("there is no example of %v", untried)
	}
}

func TestOtherKindsRefuseBadSettings(t *testing.T) {
	for mentions, a := range map[string]Adjustment{
		"brightness is 120":         parse(BrightnessContrast, `'brightness':120,'legacy':true`),
		"offset is 1":               parse(Exposure, `'offset':1`),
		`no band "whites"`:          parse(HueSaturation, `'bands':{'whites':{}}`),
		"band reds: an edge is 400": parse(HueSaturation, `'bands':{'reds':{'edges':[0,0,0,400]}}`),
		"vibrance is -101":          parse(Vibrance, `'vibrance':-101`),
		"midtones is 101":           parse(ColorBalance, `'midtones':[0,0,101]`),
		"threshold is 0":            parse(Threshold, ``),
		"steps is 1":                parse(Posterize, `'steps':1`),
		"without colour stops":      parse(GradientMap, ``),
		"place is 2":                parse(GradientMap, `'gradient':{'colors':[{'at':2}]}`),
		"tint is 256":               parse(BlackAndWhite, `'tint':[256,0,0]`),
		"percentage is 201":         parse(ChannelMixer, `'mixes':{'rgb':[201,0,0,0]}`),
		"ink is -101":               parse(SelectiveColor, `'inks':{'blacks':[0,0,0,-101]}`),
		"density is 101":            parse(PhotoFilter, `'density':101`),
	} {
		if err := a.Validate(); err == nil || fault.CodeOf(err) == fault.Internal || !strings.Contains(err.Error(), mentions) {
			t.Errorf("got %v, want a refusal that mentions %s", err, mentions)
		}
	}
}
