package filter_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/filter"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/shape"
)

// sigmas has values on both sides of each change of method.
var sigmas = []float64{0.1, 0.3, 0.5, 1, 2.99, 3, 4.7, 8, 33, 34.5, 68, 150, 1000}

var gray16 = pixel.MaskLayout(pixel.Depth16)

func blur(t testing.TB, src pixel.Source, sigma float64, dst image.Rectangle) *pixel.Image {
	t.Helper()
	got := pixeltest.Must(t)(filter.GaussianBlur(t.Context(), src, sigma, dst))
	if layout := got.Layout(); got.Bounds() != dst || layout.Depth != src.Layout().Depth || layout.Gray != src.Layout().Gray {
		t.Fatalf("sigma %g gave %v in %v, want %v in %v", sigma, layout, got.Bounds(), src.Layout(), dst)
	}
	return got
}

func gaussian(sigma float64) pixeltest.Weights {
	return pixeltest.Sampled(1, 0, 6*sigma+1, func(d float64) float64 { return math.Exp(-d * d / (2 * sigma * sigma)) })
}

// accuracy is how far a blur may be from the true Gaussian before it is rounded.
const accuracy = 0.25 / 255

func TestMatchesTheTrueGaussian(t *testing.T) {
	for i, sigma := range sigmas[:10] {
		for j, side := range []int{1, int(2*sigma) + 2} {
			layout := pixeltest.Layouts()[(3*i+4*j)%8]
			picture := pixeltest.Patchwork(t, image.Rect(-40, 9, 230, 120), layout, side)
			src, dst := []pixel.Source{picture.Transparent(), pixeltest.Extended(picture)}[i%2], image.Rect(-50, 0, 220, 70)
			if sigma > 10 {
				dst = image.Rect(0, 20, 40, 50)
			}
			want := pixeltest.Filtered(src, dst, gaussian(sigma), gaussian(sigma))
			if worst := pixeltest.Difference(blur(t, src, sigma, dst), want); worst > accuracy+pixeltest.Rounding(layout.Depth) {
				t.Errorf("sigma %g, %v: off by %.3f levels", sigma, layout, 255*worst)
			}
		}
	}
}

// A blurred square is known in closed form, which reaches sigmas that are too slow to sum.
func TestSquaresBlurAccuratelyAndSmoothly(t *testing.T) {
	for _, sigma := range sigmas[7:] {
		for _, side := range []int{int(2 * sigma), int(9 * sigma)} {
			profile := func(i int) float64 {
				x := float64(i) + 0.5
				return (math.Erf(x/sigma/math.Sqrt2) - math.Erf((x-float64(side))/sigma/math.Sqrt2)) / 2
			}
			dst := image.Rect(-filter.Reach(sigma), side/2, side, side/2+1)
			got := pixeltest.Read(blur(t, shape.Rectangle(image.Rect(0, 0, side, side), pixel.Depth16), sigma, dst), dst).Planes[0]
			errs := make([]float64, len(got))
			var worst, roughest float64
			for i, v := range got {
				errs[i] = float64(v) - profile(dst.Min.X+i)*profile(side/2)
				worst = max(worst, math.Abs(errs[i]))
				if i >= 2 {
					roughest = max(roughest, math.Abs(errs[i]-2*errs[i-1]+errs[i-2]))
				}
			}
			// Rounding alone bends the error by up to two levels.
			if worst > accuracy || roughest*65535 > 2.2+30/sigma {
				t.Errorf("sigma %g, side %d: off by %.3f of 255 levels, with a kink of %.1f of 65535", sigma, side, 255*worst, 65535*roughest)
			}
		}
	}
}

func TestPartsEqualTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 3))
	rect := image.Rect(-270, -30, 330, 290)
	for i, sigma := range sigmas {
		layout := pixel.Layout{Depth: pixel.Depth16, Gray: true, Alpha: i%2 == 0}
		for _, side := range []int{3, 256} {
			src := pixel.Extend(pixeltest.Patchwork(t, rect, layout, side), rect, pixel.Sides{Left: true, Top: i%3 == 0})
			whole := blur(t, src, sigma, rect.Inset(-40))
			for range 4 {
				part := image.Rect(0, 0, 1+random.IntN(300), 1+random.IntN(60)).Add(image.Pt(random.IntN(370)-300, random.IntN(330)-60))
				want := pixeltest.Must(t)(pixel.Render(t.Context(), whole, part))
				if !blur(t, src, sigma, part).Equal(want) {
					t.Errorf("sigma %g: %v differs", sigma, part)
				}
			}
		}
	}
}

func TestNothingBeyondTheReachMatters(t *testing.T) {
	// Huge values make the faintest weights visible, until a stage clamps them.
	for _, sigma := range sigmas[:len(sigmas)-1] {
		for x := range 5 {
			dst := image.Rect(0, 0, 1, 1).Add(image.Pt(37*x, -11*x))
			within := dst.Inset(-filter.Reach(sigma))
			hole := shape.Rectangle(within, pixel.Depth16)
			src := pixel.WithHints(pixel.Func(gray16, func(b *pixel.Block) {
				hole.Read(b)
				for i, v := range b.Planes[0] {
					b.Planes[0][i] = (1 - v) * 1e9
				}
			}), pixel.HintsOf(hole))
			if got := blur(t, src, sigma, dst).At(dst.Min.X, dst.Min.Y); got.R != 0 {
				t.Errorf("sigma %g: %v came from more than %d pixels away", sigma, got.R, filter.Reach(sigma))
			}
		}
	}
}

func TestFlatStaysFlatAndOpaqueStaysOpaque(t *testing.T) {
	rect := image.Rect(0, 0, 40, 30)
	for _, layout := range pixeltest.Layouts() {
		noise := pixeltest.Patchwork(t, rect, pixel.Layout{Depth: layout.Depth, Gray: layout.Gray}, 1)
		for _, sigma := range sigmas {
			for _, color := range []pixel.Color{{R: 1, G: 0.999, B: 0.001, A: 1}, {R: 0.7, G: 0.2, B: 1, A: 0.004}} {
				solid := pixel.Solid(rect, layout, color)
				if !blur(t, pixel.Extend(pixeltest.WithoutHints(solid.As(layout)), rect, pixel.AllSides), sigma, rect).Equal(solid) {
					t.Errorf("sigma %g, %v: %v did not stay flat", sigma, layout, color)
				}
			}
			if blur(t, pixel.Extend(noise.Transparent(), rect, pixel.AllSides), sigma, rect).Layout().Alpha {
				t.Errorf("sigma %g, %v: the result is not opaque", sigma, layout)
			}
		}
	}
}

func TestEdgesFadeWithoutDarkening(t *testing.T) {
	for _, depth := range []pixel.Depth{pixel.Depth8, pixel.Depth16} {
		solid := pixel.Solid(image.Rect(0, 0, 300, 300), pixel.Layout{Depth: depth}, pixel.Color{R: 0.6, G: 1, A: 1})
		for _, sigma := range sigmas {
			dst := image.Rect(-filter.Reach(sigma), 0, 150, 1)
			got := pixeltest.Read(blur(t, solid.Transparent(), sigma, dst), dst)
			for i, alpha := range got.Alpha {
				if alpha > 0 && got.Color[0][i] != solid.At(0, 0).R {
					t.Fatalf("sigma %g: red is %v where alpha is %v", sigma, got.Color[0][i], alpha)
				}
			}
		}
	}
}

func TestWorkDoesNotGrowWithSigma(t *testing.T) {
	rect := image.Rect(0, 0, 2000, 1500)
	for _, sigma := range []float64{2, 8, 33, 100, 1000} {
		var read atomic.Int64
		src := pixel.Func(gray16, func(b *pixel.Block) { read.Add(int64(len(b.Planes[0]))); b.Clear() })
		blur(t, pixel.Extend(src, rect, pixel.AllSides), sigma, rect)
		if times := float64(read.Load()) / (2000 * 1500); times > 1.3 {
			t.Errorf("sigma %g reads the picture %.2f times", sigma, times)
		}
	}
}

func TestAgreesWithImageMagick(t *testing.T) {
	photo := pixeltest.Magick(t)
	// The faster -blur averages its weights over each pixel, which shows at a small sigma.
	for sigma, option := range map[float64]string{1: "-gaussian-blur", 8: "-blur", 40: "-blur"} {
		want := pixeltest.Magick(t, option, fmt.Sprintf("%gx%g", 5*sigma, sigma))
		got := blur(t, pixeltest.Extended(photo), sigma, photo.Bounds())
		if worst := pixeltest.Difference(got, pixeltest.Read(want, photo.Bounds())); worst > 0.5/255 {
			t.Errorf("sigma %g: off by %.3f levels", sigma, 255*worst)
		}
	}
}

func TestRefusalsAndCancellation(t *testing.T) {
	rect := image.Rect(0, 0, 9, 9)
	src := shape.Ellipse(rect, pixel.Depth8)
	for _, sigma := range []float64{0, -1, 0.09, 1001, math.NaN(), math.Inf(1)} {
		if _, err := filter.GaussianBlur(t.Context(), src, sigma, rect); fault.CodeOf(err) != fault.OutOfRange {
			t.Errorf("sigma %g: got %v", sigma, err)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, sigma := range sigmas {
		blur(t, src, sigma, image.Rectangle{})
		if _, err := filter.GaussianBlur(ctx, src, sigma, rect); !errors.Is(err, context.Canceled) {
			t.Errorf("sigma %g: got %v", sigma, err)
		}
	}
}

func BenchmarkGaussianBlur(b *testing.B) {
	photo := pixeltest.Photograph(b, 6000, 4000)
	run := func(name string, src pixel.Source, sigma float64) {
		b.Run(fmt.Sprintf("%sSigma%g", name, sigma), func(b *testing.B) {
			for b.Loop() {
				blur(b, src, sigma, photo.Bounds())
			}
		})
	}
	for _, sigma := range []float64{1, 2.9, 3, 8, 100, 1000} {
		run("Photo", pixeltest.Extended(photo), sigma)
	}
	run("Alpha", photo.Transparent(), 8)
	for _, sigma := range []float64{2, 20, 200} {
		run("Ellipse", shape.Ellipse(photo.Bounds().Inset(500), pixel.Depth8), sigma)
	}
}
