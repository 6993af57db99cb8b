package measure_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/measure"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func statistics(t *testing.T, m, selection *pixel.Image) []measure.Channel {
	t.Helper()
	channels, err := measure.Statistics(t.Context(), m, selection)
	if err != nil {
		t.Fatal(err)
	}
	return channels
}

func TestHistogramsWeighEveryPixel(t *testing.T) {
	rect := image.Rect(-7, 3, 290, 60)
	for _, layout := range pixeltest.Layouts() {
		m, selection := pixeltest.Patchwork(t, rect, layout, 1), pixeltest.Patchwork(t, rect.Inset(9), pixel.MaskLayout(layout.Depth), 5)
		channels := statistics(t, m, selection)
		want := make([]measure.Histogram, layout.Colors())
		for c := range want {
			want[c] = make(measure.Histogram, int(layout.Depth.Max())+1)
		}
		var luminosity float64
		for y := rect.Min.Y; y < rect.Max.Y; y++ {
			for x := rect.Min.X; x < rect.Max.X; x++ {
				p := m.At(x, y)
				weight := float64(p.A * selection.At(x, y).R)
				for c := range want {
					want[c][int(math.Round(float64([]float32{p.R, p.G, p.B}[c])*float64(layout.Depth.Max())))] += weight
				}
				luminosity += weight * 255 * float64(0.3*p.R+0.59*p.G+0.11*p.B)
			}
		}
		for c := range want {
			if !slices.EqualFunc(channels[c].Histogram, want[c], func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
				t.Errorf("%+v: channel %d has another histogram", layout, c)
			}
		}
		if mean, _ := channels[len(channels)-1].Spread(); math.Abs(mean-luminosity/want[0].Total()) > 0.02 {
			t.Errorf("%+v: the mean luminosity is %g, want %g", layout, mean, luminosity/want[0].Total())
		}
	}
}

func TestFiguresOfASixteenBitRamp(t *testing.T) {
	ramp := pixeltest.Draw(t, image.Rect(0, 0, 256, 256), pixel.MaskLayout(pixel.Depth16), func(_, x, y int) float64 { return float64(256*y+x) / 65535 })
	h := statistics(t, ramp, nil)[0]
	mean, deviation := h.Spread()
	black, white := h.Clipped()
	for name, pair := range map[string][2]float64{
		"mean": {mean, 127.5}, "deviation": {deviation, math.Sqrt((65536*65536-1)/12.0) / 257},
		"minimum": {h.Percentile(0), 0}, "quartile": {h.Percentile(25), 16383.0 / 257}, "maximum": {h.Percentile(100), 255},
		"black": {black, 100.0 / 65536}, "white": {white, 100.0 / 65536}, "noise": {h.Noise(), 0}, "bin": {h.Binned(256)[7], 257},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-6 {
			t.Errorf("%s is %g, want %g", name, pair[0], pair[1])
		}
	}
}

func TestNoiseIsFoundPerChannelAmongEdgesAndGradients(t *testing.T) {
	sigmas := []float64{1.5, 4, 9}
	for _, depth := range []pixel.Depth{pixel.Depth8, pixel.Depth16} {
		m := pixeltest.Draw(t, image.Rect(0, 0, 300, 200), pixel.Layout{Depth: depth}, func(c, x, y int) float64 {
			noise := rand.New(rand.NewPCG(uint64(3*x+c), uint64(y))).NormFloat64()
			return 0.2 + float64(x)/1500 + 0.4*float64((x+2*y)/200%2) + noise*sigmas[c]/255
		})
		for c, channel := range statistics(t, m, nil)[:3] {
			if got := channel.Noise(); math.Abs(got/sigmas[c]-1) > 0.08 {
				t.Errorf("%d bits: noise of %g was measured as %g", depth, sigmas[c], got)
			}
		}
	}
}
