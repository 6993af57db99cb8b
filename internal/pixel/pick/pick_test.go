package pick_test

import (
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pick"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func TestRangesOnARamp(t *testing.T) {
	for _, layout := range pixeltest.Layouts() {
		ramp := pixeltest.Draw(t, image.Rect(0, 0, 256, 1), layout, func(c, x, _ int) float64 {
			if c == layout.Colors() {
				return 0.4
			}
			return float64(x) / 255
		})
		grey := pixel.Color{R: 100.0 / 255, G: 100.0 / 255, B: 100.0 / 255}
		for name, c := range map[string]struct {
			mask pixel.Source
			want map[int]float32
		}{
			"exact":      {pick.Color(ramp, grey, 0), map[int]float32{99: 0, 100: 1, 101: 0}},
			"fuzzy":      {pick.Color(ramp, grey, 40.0/255), map[int]float32{60: 0, 70: 0.5, 80: 1, 120: 1, 135: 0.25, 140: 0}},
			"other hue":  {pick.Color(ramp, pixel.Color{R: 1}, 0.4), map[int]float32{0: 0, 128: 0, 255: 0}},
			"shadows":    {pick.Tones(ramp, pick.Bands["shadows"], 40.0/255), map[int]float32{0: 1, 65: 1, 85: 0.5, 105: 0}},
			"midtones":   {pick.Tones(ramp, pick.Bands["midtones"], 0), map[int]float32{104: 0, 105: 1, 150: 1, 151: 0}},
			"highlights": {pick.Tones(ramp, pick.Bands["highlights"], 20.0/255), map[int]float32{170: 0, 180: 0.5, 255: 1}},
		} {
			got := pixeltest.Read(c.mask, ramp.Bounds()).Color[0]
			for x, want := range c.want {
				if want *= ramp.At(x, 0).A; math.Abs(float64(got[x]-want)) > 1e-4 {
					t.Errorf("%+v, %s: tone %d is picked by %g, want %g", layout, name, x, got[x], want)
				}
			}
		}
	}
}

func TestContiguousMatchesAPlainFlood(t *testing.T) {
	rect := image.Rect(-20, 5, 130, 90)
	for _, layout := range pixeltest.Layouts() {
		// Near the threshold of percolation, the area winds and branches most.
		m := pixeltest.Draw(t, rect, layout, func(c, x, y int) float64 {
			if c == layout.Colors()-1 && x != 40 && pixeltest.Random(0, x, y) > 0.62 {
				return 0.5
			}
			return 1 - 0.04*pixeltest.Random(c, x+1, y)
		})
		want := map[image.Point]bool{}
		var visit func(p image.Point)
		visit = func(p image.Point) {
			if !want[p] && m.At(p.X, p.Y).B > 0.7 {
				want[p] = true
				for _, step := range []image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}} {
					visit(p.Add(step))
				}
			}
		}
		visit(image.Pt(40, 40))
		got := pixeltest.Must(t)(pick.Contiguous(t.Context(), m, image.Pt(40, 40), 0.1))
		for y := rect.Min.Y; y < rect.Max.Y; y++ {
			for x := rect.Min.X; x < rect.Max.X; x++ {
				if picked := got.At(x, y).R == 1; picked != want[image.Pt(x, y)] {
					t.Fatalf("%+v: %d, %d picked: %t", layout, x, y, picked)
				}
			}
		}
	}
}

func TestTransparentPixelsAreAlikeWhateverColourTheyHide(t *testing.T) {
	m := pixeltest.Draw(t, image.Rect(0, 0, 20, 20), pixel.Layout{Depth: pixel.Depth8, Alpha: true}, func(c, x, y int) float64 {
		if c == 3 {
			return float64(x / 10)
		}
		return pixeltest.Random(c, x, y)
	})
	if got := pixeltest.Must(t)(pick.Contiguous(t.Context(), m, image.Pt(3, 3), 0)); got.Bounds() != image.Rect(0, 0, 10, 20) || got.Bytes() != 0 {
		t.Errorf("picked some of %v, want all of the left half", got.Bounds())
	}
}
