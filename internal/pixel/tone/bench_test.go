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
