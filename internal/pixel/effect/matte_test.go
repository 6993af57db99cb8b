package effect

import (
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func TestGrownMatchesEveryPairOfPixels(t *testing.T) {
	specks := pixeltest.Draw(t, image.Rect(230, 230, 290, 280), pixel.MaskLayout(pixel.Depth16), func(_, x, y int) float64 {
		if pixeltest.Random(0, x, y) < 0.99 {
			return 0
		}
		return max(pixeltest.Random(1, x, y), 3.0/255)
	})
	source, rect := pixeltest.Read(specks, specks.Bounds()), image.Rect(0, 0, 320, 300)
	for _, by := range []float64{0.25, 1, 2.5, 17} {
		want := pixel.NewBlock(rect, specks.Layout())
		want.Clear()
		for i, covered := range source.Color[0] {
			at := source.Rect.Min.Add(image.Pt(i%source.Rect.Dx(), i/source.Rect.Dx()))
			for j := 0; covered > 0 && j < len(want.Color[0]); j++ {
				dx, dy := math.Abs(float64(j%rect.Dx()-at.X)), math.Abs(float64(j/rect.Dx()-at.Y))
				long, short := max(dx, dy), min(dx, dy)
				knights := min(short, long-short)
				distance := knights*math.Sqrt(5) + (short-knights)*math.Sqrt2 + long - short - knights
				want.Color[0][j] = max(want.Color[0][j], min(float32(by-distance)+covered, 1))
			}
		}
		got := pixeltest.Must(t)(pixel.Render(t.Context(), grown(specks, by), rect))
		if difference := pixeltest.Difference(got, want); difference > 2e-4 {
			t.Errorf("growing by %g differs by %g", by, difference)
		}
	}
}

func TestBlurredMatchesAPlainTent(t *testing.T) {
	mask, rect := pixeltest.Patchwork(t, image.Rect(20, 0, 200, 120), pixel.MaskLayout(pixel.Depth16), 37), image.Rect(-10, 0, 290, 140)
	for _, radius := range []float64{1, 2.5, 31, 32, 90, MaxSize} {
		curve := func(distance float64) float64 { return radius - distance }
		want := pixeltest.Filtered(mask, rect, pixeltest.Sampled(1, 7, radius, curve), pixeltest.Sampled(1, -2.5, radius, curve))
		got := pixeltest.Must(t)(blurred(t.Context(), mask, radius, pixel.Translation(7, -2.5), rect))
		if difference := pixeltest.Difference(got, want); difference > 0.3/255 {
			t.Errorf("a radius of %g differs by %.2f levels", radius, 255*difference)
		}
	}
}

func TestBlurredMatchesImageMagick(t *testing.T) {
	photo := pixeltest.Magick(t)
	want := pixeltest.Magick(t, "-virtual-pixel", "black", "-define", "convolve:scale=!",
		"-morphology", "convolve", "7x1:1,2,3,4,3,2,1", "-morphology", "convolve", "1x7:1,2,3,4,3,2,1")
	got := pixeltest.Must(t)(blurred(t.Context(), photo, 4, pixel.Identity, photo.Bounds()))
	if difference := pixeltest.Difference(got, pixeltest.Read(want, want.Bounds())); difference > 1e-4 {
		t.Errorf("the largest difference is %g", difference)
	}
}
