package tone

import (
	"math/rand/v2"
	"testing"
)

var benchmarks = []struct {
	name       string
	adjustment Adjustment
}{
	{"curves", Adjustment{Kind: Curves, Curves: map[Channel][]Point{Composite: {{0, 0}, {64, 50}, {190, 210}, {255, 255}}}}},
	{"levels", Adjustment{Kind: Levels, Levels: map[Channel]Range{
		Composite: {10, 240, 1.2, 0, 255}, Red: {5, 250, 0.9, 0, 255}, Green: {0, 250, 1.1, 0, 255}, Blue: {9, 255, 1.3, 0, 255},
	}}},
	{"brightness_contrast", Adjustment{Kind: BrightnessContrast, Brightness: -120, Contrast: 30}},
	{"saturation", Adjustment{Kind: HueSaturation, Saturation: 30}},
	{"hue_saturation", Adjustment{Kind: HueSaturation, Hue: 75, Saturation: 30, Lightness: 10}},
	{"colorize", Adjustment{Kind: HueSaturation, Hue: 30, Saturation: 25, Colorize: true}},
	{"desaturate", Adjustment{Kind: Desaturate}},
	{"bands", parse(HueSaturation, `'bands':{'reds':{'edges':[315,345,15,45],'hue':20,'saturation':100,'lightness':-20}}`)},
	{"legacy", parse(BrightnessContrast, `'brightness':9,'contrast':100,'legacy':true`)},
	{"exposure", parse(Exposure, `'exposure':1,'offset':-0.1`)},
	{"vibrance", parse(Vibrance, `'vibrance':100,'saturation':10`)},
	{"color_balance", parse(ColorBalance, `'shadows':[-100,0,100],'highlights':[100,0,-100],'preserve_luminosity':true`)},
	{"invert", parse(Invert, ``)},
	{"threshold", parse(Threshold, `'threshold':128`)},
	{"posterize", parse(Posterize, `'steps':5`)},
	{"gradient_map", parse(GradientMap, `'gradient':{'colors':[{'at':0,'color':[0,0,0.5]},{'at':1,'color':[1,0.9,0.5]}]}`)},
	{"black_and_white", parse(BlackAndWhite, `'grays':{'reds':300,'blues':-200},'tint':[225,211,179]`)},
	{"channel_mixer", parse(ChannelMixer, `'mixes':{'rgb':[200,-90,20,5]}`)},
	{"selective_color", parse(SelectiveColor, `'inks':{'reds':[-100,0,0,0],'neutrals':[-100,100,0,50]},'absolute':true`)},
	{"photo_filter", parse(PhotoFilter, `'lab':[67,32,120],'density':25,'preserve_luminosity':true`)},
}

func noise(planes, count int) [][]float32 {
	random := rand.New(rand.NewPCG(1, 2))
	color := make([][]float32, planes)
	for c := range color {
		for range count {
			color[c] = append(color[c], random.Float32())
		}
	}
	return color
}

func BenchmarkCompile(b *testing.B) {
	for _, bench := range benchmarks {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				must(bench.adjustment.Compile(Encoding{}))
			}
		})
	}
}

// BenchmarkApply includes copying fresh noise into place, since an adjustment repeated ends in flat colour.
func BenchmarkApply(b *testing.B) {
	const pixels = 256 * 256
	for _, bench := range benchmarks {
		b.Run(bench.name, func(b *testing.B) {
			apply, fresh, color := must(bench.adjustment.Compile(Encoding{})), noise(3, pixels), noise(3, pixels)
			for b.Loop() {
				for c := range color {
					copy(color[c], fresh[c])
				}
				apply(color)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/pixels, "ns/pixel")
		})
	}
}
