package resample_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/resample"
)

var gray16 = pixel.MaskLayout(pixel.Depth16)

func transform(t *testing.T, src pixel.Source, m pixel.Matrix, dst image.Rectangle) *pixel.Image {
	t.Helper()
	got := pixeltest.Must(t)(resample.Transform(t.Context(), src, m, dst))
	if layout := got.Layout(); got.Bounds() != dst || layout.Depth != src.Layout().Depth || layout.Gray != src.Layout().Gray {
		t.Fatalf("%v gave %v in %v, want %v in %v", m, layout, got.Bounds(), src.Layout(), dst)
	}
	return got
}

func lanczos(scale, offset float64) pixeltest.Weights {
	width := max(1/math.Abs(scale), 1)
	return pixeltest.Sampled(scale, offset, 3*width, func(distance float64) float64 {
		x := max(math.Pi*distance/width, 1e-12)
		return math.Sin(x) / x * math.Sin(x/3) / (x / 3)
	})
}

func TestExactMatricesOnlyRearrangePixels(t *testing.T) {
	for i, layout := range pixeltest.Layouts() {
		src := pixeltest.Patchwork(t, image.Rect(-20, 7, 281, 46), layout, 1)
		for turn := range 8 {
			m := pixel.Scaling(float64(1-turn/4*2), 1).Then(pixel.Rotation(float64(90 * turn))).Then(pixel.Translation(float64(i), -5))
			got := transform(t, src, m, m.Cover(src.Bounds()))
			for y := src.Bounds().Min.Y; y < src.Bounds().Max.Y; y += 2 {
				for x := src.Bounds().Min.X + y%3; x < src.Bounds().Max.X; x += 3 {
					u, v := m.Apply(float64(x)+0.5, float64(y)+0.5)
					if have := got.At(int(math.Floor(u)), int(math.Floor(v))); have != src.At(x, y) {
						t.Fatalf("%v, %v: (%d, %d) became %v, want %v", layout, m, x, y, have, src.At(x, y))
					}
				}
			}
			if back := transform(t, got, m.Inverse(), src.Bounds()); !back.Equal(src) {
				t.Errorf("%v, %v: the inverse does not restore the picture", layout, m)
			}
		}
	}
}

func TestMovingSharesTiles(t *testing.T) {
	src := pixeltest.Patchwork(t, image.Rect(0, 0, 30, 30), gray16, 1)
	got := transform(t, src, pixel.Translation(3, -4), image.Rect(3, -4, 33, 26))
	if &got.Tiles()[0][0].Pix[0] != &src.Tiles()[0][0].Pix[0] {
		t.Error("the samples were copied")
	}
}

func TestUprightMatricesAreLanczos(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	scale := func() float64 { return math.Pow(20, 1.7*random.Float64()-1) * float64(1-2*random.IntN(2)) }
	for i := range 48 {
		layout := pixeltest.Layouts()[i%8]
		picture := pixeltest.Patchwork(t, image.Rect(-30, 11, 1+random.IntN(300), 12+random.IntN(150)), layout, 1+random.IntN(9))
		src := []pixel.Source{picture.Transparent(), pixeltest.Extended(picture)}[i/8%2]
		m := pixel.Matrix{A: scale(), D: scale(), X: 9 * random.NormFloat64(), Y: 9 * random.NormFloat64()}
		dst := m.Cover(picture.Bounds()).Inset(-2).Intersect(image.Rect(-280, -280, 280, 280))
		want := pixeltest.Filtered(src, dst, lanczos(m.A, m.X), lanczos(m.D, m.Y))
		got := transform(t, src, m, dst)
		if worst := pixeltest.Difference(got, want); worst > pixeltest.Rounding(layout.Depth) {
			t.Errorf("%v, %v: off by %g", layout, m, worst)
		}
		turn := pixel.Rotation(90)
		if !transform(t, src, m.Then(turn), turn.Cover(dst)).Equal(transform(t, got, turn, turn.Cover(dst))) && m.A > 0 && m.D > 0 {
			t.Errorf("%v, %v: turning while scaling differs from turning afterwards", layout, m)
		}
	}
}

func TestExtremeRatios(t *testing.T) {
	for _, c := range []struct {
		from, to image.Point
		side     int
	}{
		{image.Pt(60000, 1), image.Pt(1, 1), 9000},
		{image.Pt(3, 20000), image.Pt(3, 7), 1400},
		{image.Pt(2000, 1), image.Pt(80, 1), 30},
		{image.Pt(30000, 2), image.Pt(50, 9), 700},
		{image.Pt(500, 350), image.Pt(20, 7), 60},
		{image.Pt(500, 300), image.Pt(19, 5), 1},
		{image.Pt(1, 1), image.Pt(5000, 40), 1},
		{image.Pt(2, 200), image.Pt(5000, 2), 1},
	} {
		src := pixeltest.Extended(pixeltest.Patchwork(t, image.Rectangle{Max: c.from}, gray16, c.side))
		m, dst := pixel.Scaling(float64(c.to.X)/float64(c.from.X), float64(c.to.Y)/float64(c.from.Y)), image.Rectangle{Max: c.to}
		want := pixeltest.Filtered(src, dst, lanczos(m.A, 0), lanczos(m.D, 0))
		if worst := pixeltest.Difference(transform(t, src, m, dst), want); worst > 1.0/255 {
			t.Errorf("%v to %v: off by %.2f levels", c.from, c.to, 255*worst)
		}
	}
}

// counted returns a picture without hints, with a count of the pixels read from it and of the most read at once.
func counted(m *pixel.Image) (src pixel.Source, total, largest *atomic.Int64) {
	total, largest = new(atomic.Int64), new(atomic.Int64)
	return pixel.Extend(pixel.Func(m.Layout(), func(dst *pixel.Block) {
		area := int64(len(dst.Planes[0]))
		total.Add(area)
		for old := largest.Load(); area > old && !largest.CompareAndSwap(old, area); {
			old = largest.Load()
		}
		m.Read(dst)
	}), m.Bounds(), pixel.AllSides), total, largest
}

func TestSourcesAreReadAboutOnceAndInSmallParts(t *testing.T) {
	picture := pixel.Solid(image.Rect(0, 0, 2400, 1600), gray16, pixel.Color{R: 0.5})
	for _, m := range []pixel.Matrix{
		pixel.Scaling(0.7, 0.7), pixel.Scaling(0.1, 0.1), pixel.Scaling(0.01, 0.01), pixel.Scaling(1.0/2400, 1.0/1600),
		pixel.Rotation(3), pixel.Rotation(45).Then(pixel.Scaling(0.001, 0.001)),
	} {
		src, total, largest := counted(picture)
		transform(t, src, m, m.Cover(picture.Bounds()))
		if times := float64(total.Load()) / (2400 * 1600); times > 1.5 || largest.Load() > 1<<16 {
			t.Errorf("%v: read %.2f times, and %d pixels at once", m, times, largest.Load())
		}
	}
}

var assorted = []pixel.Matrix{
	pixel.Translation(0.3, 0.5), pixel.Scaling(0.37, 2.9), pixel.Scaling(-0.043, 0.05), pixel.Scaling(0.004, 0.03),
	pixel.Rotation(3), pixel.Rotation(-130).Then(pixel.Scaling(0.4, 1.5)), pixel.Rotation(45).Then(pixel.Scaling(0.05, 0.1)),
}

func TestFlatStaysFlatAndOpaqueStaysOpaque(t *testing.T) {
	rect, dst := image.Rect(0, 0, 90, 70), image.Rect(-4, -3, 9, 6)
	for _, layout := range pixeltest.Layouts() {
		for _, m := range assorted {
			for _, color := range []pixel.Color{{R: 1, G: 0.999, B: 0.001, A: 1}, {R: 0.7, G: 0.2, B: 1, A: 0.004}} {
				solid := pixel.Solid(rect, layout, color)
				src := pixel.Extend(pixeltest.WithoutHints(solid.As(layout)), rect, pixel.AllSides)
				if !transform(t, src, m, dst).Equal(pixel.Solid(dst, layout, color)) {
					t.Errorf("%v, %v: %v did not stay flat", layout, m, color)
				}
			}
			noise := pixeltest.Patchwork(t, rect, pixel.Layout{Depth: layout.Depth, Gray: layout.Gray}, 1)
			if transform(t, pixel.Extend(noise.Transparent(), rect, pixel.AllSides), m, dst).Layout().Alpha {
				t.Errorf("%v, %v: the result is not opaque", layout, m)
			}
		}
	}
}

func TestTransparentPixelsLendNoColour(t *testing.T) {
	// Orange on the left; transparent blue on the right.
	src := pixeltest.Draw(t, image.Rect(0, 0, 600, 100), pixel.Layout{Depth: pixel.Depth8, Alpha: true}, func(c, x, _ int) float64 {
		return [2][4]float64{{1, 0.6, 0, 1}, {0, 0, 1, 0}}[x/300][c]
	})
	orange := src.At(0, 0)
	for _, m := range assorted {
		got := pixeltest.Read(transform(t, src, m, m.Cover(src.Bounds()).Inset(-3)), m.Cover(src.Bounds()).Inset(-3))
		for i, alpha := range got.Alpha {
			if color := (pixel.Color{R: got.Color[0][i], G: got.Color[1][i], B: got.Color[2][i], A: 1}); alpha > 0 && color != orange {
				t.Fatalf("%v: a pixel of alpha %v is %v", m, alpha, color)
			}
		}
	}
}

func TestHintsChangeNothing(t *testing.T) {
	picture := pixeltest.Patchwork(t, image.Rect(-100, 5, 900, 600), pixel.Layout{Depth: pixel.Depth16, Gray: true, Alpha: true}, 512)
	for _, m := range append(slices.Clone(assorted), pixel.Rotation(90)) {
		for _, src := range []pixel.Source{picture, pixel.Extend(picture, picture.Bounds(), pixel.Sides{Left: true, Bottom: true})} {
			dst := m.Cover(picture.Bounds()).Inset(-5)
			if !transform(t, src, m, dst).Equal(transform(t, pixeltest.WithoutHints(src), m, dst)) {
				t.Errorf("%v: the results differ", m)
			}
		}
	}
}

func wave(period, degrees float64) func(x, y float64) float64 {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return func(x, y float64) float64 { return 0.5 + 0.4*math.Sin(2*math.Pi*(x*cos+y*sin)/period) }
}

// endless is a picture without edges, whose pixels are f at their centres once m has mapped those.
func endless(f func(x, y float64) float64, m pixel.Matrix) pixel.Source {
	return pixel.Func(gray16, func(dst *pixel.Block) {
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			for i, row := 0, dst.Row(0, y); i < len(row); i++ {
				row[i] = float32(f(m.Apply(float64(dst.Rect.Min.X+i)+0.5, float64(y)+0.5)))
			}
		}
	})
}

func TestWarpsKeepCoarseDetailInPlace(t *testing.T) {
	dst := image.Rect(-20, 250, 270, 270)
	for _, m := range []pixel.Matrix{
		pixel.Rotation(3), pixel.Rotation(45), pixel.Rotation(200).Then(pixel.Scaling(-3, 2)), {A: 1, B: 0.8, D: 1, X: 0.3, Y: 7},
		pixel.Rotation(30).Then(pixel.Scaling(0.5, 0.5)), pixel.Scaling(0.1, 0.7).Then(pixel.Rotation(70)),
		pixel.Rotation(45).Then(pixel.Scaling(1, 0.1)), pixel.Rotation(-10).Then(pixel.Scaling(0.12, 0.12)),
	} {
		inverse := m.Inverse()
		f := wave(16*max(1, math.Hypot(inverse.A, inverse.C), math.Hypot(inverse.B, inverse.D)), 20)
		got := transform(t, endless(f, pixel.Identity), m, dst)
		if worst := pixeltest.Difference(got, pixeltest.Read(endless(f, inverse), dst)); worst > 1.0/255 {
			t.Errorf("%v: off by %.2f levels", m, 255*worst)
		}
	}
}

func TestShrinkingDoesNotAlias(t *testing.T) {
	dst := image.Rect(0, 0, 12, 12)
	gray := pixeltest.Read(pixel.Solid(dst, gray16, pixel.Color{R: 0.5}), dst)
	for _, m := range []pixel.Matrix{
		pixel.Scaling(0.2, 0.2), pixel.Scaling(0.03, 0.03), pixel.Rotation(3).Then(pixel.Scaling(0.26, 0.26)),
		pixel.Rotation(45).Then(pixel.Scaling(0.1, 0.1)), pixel.Rotation(30).Then(pixel.Scaling(0.1, 1)),
	} {
		// Stripes of about one period to a pixel are the ones that point sampling turns into broad bands.
		for _, period := range []float64{1.1, 0.95, 0.7} {
			got := transform(t, endless(wave(period, 0), m), m, dst)
			if worst := pixeltest.Difference(got, gray); worst > 2.0/255 {
				t.Errorf("%v: stripes of period %g leave %.2f levels", m, period, 255*worst)
			}
		}
	}
}

func TestShrinkingAlongADiagonalKeepsDetailAcrossIt(t *testing.T) {
	m, dst, stripes := pixel.Rotation(45).Then(pixel.Scaling(0.05, 1)), image.Rect(0, 0, 12, 40), wave(8, 90)
	got := transform(t, endless(stripes, m), m, dst)
	if worst := pixeltest.Difference(got, pixeltest.Read(endless(stripes, pixel.Identity), dst)); worst > 3.0/255 {
		t.Errorf("off by %.2f levels", 255*worst)
	}
}

func TestReduceIsTheMeanOfEachSquare(t *testing.T) {
	for level := 1; level <= 9; level++ {
		for _, layout := range pixeltest.Layouts()[level%2*4:][:4] {
			picture := pixeltest.Patchwork(t, image.Rect(-301, -43, 300, 130), layout, level)
			scale := math.Ldexp(1, -level)
			box := pixeltest.Sampled(scale, 0, 0.5/scale, func(float64) float64 { return 1 })
			src, dst := pixeltest.Extended(picture), pixel.Scaling(scale, scale).Cover(picture.Bounds())
			got := pixeltest.Must(t)(resample.Reduce(t.Context(), src, level, dst))
			tolerance := pixeltest.Rounding(layout.Depth)
			if level > 4 {
				tolerance += 4 * pixeltest.Rounding(pixel.Depth16)
			}
			if worst := pixeltest.Difference(got, pixeltest.Filtered(src, dst, box, box)); worst > tolerance || got.Bounds() != dst {
				t.Errorf("level %d, %v: off by %g in %v", level, layout, worst, got.Bounds())
			}
		}
	}
}

func TestDeepestReductionReadsOnlyThePicture(t *testing.T) {
	// The corners are repeated for ever, so each quarter of the plane has the value of its corner.
	picture := pixeltest.Draw(t, image.Rect(-50, -50, 50, 50), gray16, func(_, x, y int) float64 { return float64((x+50)/50+(y+50)/50*2) / 3 })
	src, total, _ := counted(picture)
	got := pixeltest.Must(t)(resample.Reduce(t.Context(), src, 16, image.Rect(-1, -1, 1, 1)))
	if pixeltest.Difference(got, pixeltest.Read(picture, got.Bounds())) != 0 || total.Load() > 2*100*100 {
		t.Errorf("got %v after reading %d pixels", got.Tiles(), total.Load())
	}
}

func TestAgreesWithImageMagick(t *testing.T) {
	src := pixeltest.Extended(pixeltest.Magick(t))
	about := func(m pixel.Matrix) pixel.Matrix {
		return pixel.Translation(-300, -200).Then(m).Then(pixel.Translation(300, 200))
	}
	for _, c := range []struct {
		m       pixel.Matrix
		options []string
	}{
		// Scaling one axis at a time keeps ImageMagick from clipping between its two passes.
		{pixel.Scaling(217.0/600, 1), []string{"-filter", "Lanczos", "-resize", "217x400!"}},
		{pixel.Scaling(1, 731.0/400), []string{"-filter", "Lanczos", "-resize", "600x731!"}},
		{about(pixel.Rotation(3)), []string{"-filter", "point", "-interpolate", "Catrom", "-distort", "SRT", "3"}},
	} {
		want := pixeltest.Magick(t, c.options...)
		got := transform(t, src, c.m, want.Bounds())
		if worst := pixeltest.Difference(got, pixeltest.Read(want, want.Bounds().Inset(6))); worst > 0.1/255 {
			t.Errorf("%v: off by %.3f levels", c.options, 255*worst)
		}
	}
}

func TestEmptyResults(t *testing.T) {
	src := pixeltest.Patchwork(t, image.Rect(0, 0, 9, 9), gray16, 1)
	for _, m := range append(slices.Clone(assorted), pixel.Translation(1, 2), pixel.Rotation(90)) {
		for _, dst := range []image.Rectangle{{}, image.Rect(5, 5, 5, 9), {Min: image.Pt(4, 4)}} {
			if got := pixeltest.Must(t)(resample.Transform(t.Context(), src, m, dst)); got.Bounds() != (image.Rectangle{}) {
				t.Errorf("%v, %v: got %v", m, dst, got.Bounds())
			}
		}
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	src, dst := endless(wave(5, 0), pixel.Identity), image.Rect(0, 0, 9, 9)
	for _, m := range []pixel.Matrix{
		{}, pixel.Scaling(0, 1), {A: 1, B: 2, C: 2, D: 4}, pixel.Scaling(math.NaN(), 1), pixel.Scaling(math.Inf(1), 1),
		pixel.Translation(math.Inf(1), 0), pixel.Translation(0, 1e300), pixel.Scaling(1e-200, 1),
	} {
		if _, err := resample.Transform(t.Context(), src, m, dst); fault.CodeOf(err) != fault.OutOfRange {
			t.Errorf("%v: got %v", m, err)
		}
	}
	if _, err := resample.Transform(t.Context(), src, pixel.Scaling(1e-6, 1e-6), dst); fault.CodeOf(err) != fault.LimitExceeded {
		t.Errorf("shrinking an endless picture a million times: got %v", err)
	}
	for _, level := range []int{-1, 0, 17} {
		if _, err := resample.Reduce(t.Context(), src, level, dst); fault.CodeOf(err) != fault.OutOfRange {
			t.Errorf("level %d: got %v", level, err)
		}
	}
}

func TestCancellingStopsTheWork(t *testing.T) {
	for _, m := range append(slices.Clone(assorted), pixel.Rotation(90)) {
		ctx, cancel := context.WithCancel(t.Context())
		src := pixel.Func(gray16, func(dst *pixel.Block) { cancel(); dst.Clear() })
		if _, err := resample.Transform(ctx, src, m, image.Rect(0, 0, 16, 256*(runtime.GOMAXPROCS(0)+1))); !errors.Is(err, context.Canceled) {
			t.Errorf("%v: got %v", m, err)
		}
	}
}

func BenchmarkTransform(b *testing.B) {
	large, small := pixeltest.Photograph(b, 6000, 4000), pixeltest.Photograph(b, 1500, 1000)
	run := func(name string, src pixel.Source, bounds image.Rectangle, m pixel.Matrix) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				pixeltest.Must(b)(resample.Transform(b.Context(), src, m, m.Cover(bounds)))
			}
		})
	}
	resize := func(m *pixel.Image, width int) {
		scale := float64(width) / float64(m.Bounds().Dx())
		run(fmt.Sprintf("%dTo%d", m.Bounds().Dx(), width), pixeltest.Extended(m), m.Bounds(), pixel.Scaling(scale, scale))
	}
	resize(large, 2048)
	resize(large, 300)
	resize(large, 16)
	resize(small, 1024)
	resize(small, 6000)
	run("Rotate3", pixeltest.Extended(large), large.Bounds(), pixel.Rotation(3))
	run("Rotate3WithAlpha", large.Transparent(), large.Bounds(), pixel.Rotation(3))
	run("Rotate45AndHalve", large.Transparent(), large.Bounds(), pixel.Rotation(45).Then(pixel.Scaling(0.5, 0.5)))
	run("Rotate90", large, large.Bounds(), pixel.Rotation(90))
}

func BenchmarkReduce(b *testing.B) {
	src := pixeltest.Extended(pixeltest.Photograph(b, 6000, 4000))
	for _, level := range []int{1, 2, 3, 6} {
		b.Run(fmt.Sprintf("Level%d", level), func(b *testing.B) {
			for b.Loop() {
				pixeltest.Must(b)(resample.Reduce(b.Context(), src, level, image.Rect(0, 0, 6000>>level, 4000>>level)))
			}
		})
	}
}
