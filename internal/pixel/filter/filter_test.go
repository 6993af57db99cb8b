package filter_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/filter"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func apply(t testing.TB, f filter.Filter, src pixel.Source, dst image.Rectangle) *pixel.Image {
	t.Helper()
	return pixeltest.Must(t)(f.Apply(t.Context(), src, dst))
}

func inWindow(shape filter.Shape, radius int, p image.Point) bool {
	if shape == filter.Round {
		return math.Hypot(float64(p.X), float64(p.Y)) <= float64(radius)+0.5
	}
	return max(p.X, -p.X, p.Y, -p.Y) <= radius
}

// plainExtreme looks at every neighbour of every pixel.
func plainExtreme(f filter.Filter, src pixel.Source, rect image.Rectangle) *pixel.Block {
	r := f.Reach()
	around, want := pixeltest.Read(src, rect.Inset(-r)), pixeltest.Read(src, rect)
	width := around.Rect.Dx()
	var offsets []int
	for i := range (2*r + 1) * (2*r + 1) {
		if p := image.Pt(i%(2*r+1), i/(2*r+1)); inWindow(f.Shape, r, p.Sub(image.Pt(r, r))) {
			offsets = append(offsets, p.Y*width+p.X)
		}
	}
	for c, plane := range want.Planes {
		isColor := c < len(want.Color)
		for i := range plane {
			low, high := float32(1), float32(0)
			for _, offset := range offsets {
				if at := i/rect.Dx()*width + i%rect.Dx() + offset; !isColor || around.Alpha == nil || around.Alpha[at] > 0 {
					low, high = min(low, around.Planes[c][at]), max(high, around.Planes[c][at])
				}
			}
			if plane[i] = high; isColor == (f.Kind == filter.Minimum) {
				plane[i] = low
			}
		}
	}
	return want
}

func TestExtremesMatchASearchOfEveryNeighbour(t *testing.T) {
	// Each strip spans two pieces, and overhangs the picture.
	strips := map[filter.Kind]image.Rectangle{filter.Minimum: image.Rect(-9, 3, 255, 23), filter.Maximum: image.Rect(9, 3, 29, 266)}
	for i, layout := range pixeltest.Layouts() {
		src := pixeltest.Patchwork(t, image.Rect(-5, -5, 270, 262), layout, 3).As(layout)
		for kind, rect := range strips {
			f := filter.Filter{Kind: kind, Radius: 1.6 + float64(i%3), Shape: []filter.Shape{filter.Round, filter.Square}[i/2%2^i%2]}
			if worst := pixeltest.Difference(apply(t, f, src, rect), plainExtreme(f, src, rect)); worst > 1e-6 {
				t.Errorf("%+v of %+v is off by %g", f, layout, worst)
			}
		}
	}
}

func TestADotGrowsIntoTheWindow(t *testing.T) {
	dot := pixel.Solid(image.Rect(0, 0, 1, 1), pixel.MaskLayout(pixel.Depth8), pixel.Color{R: 1})
	for _, radius := range []int{1, 2, 3, 4, 5, 7, 12, 23, 37, 90, 300} {
		for _, shape := range []filter.Shape{filter.Square, filter.Round} {
			rect := dot.Bounds().Inset(-radius - 2)
			grown := pixeltest.Read(apply(t, filter.Filter{Kind: filter.Maximum, Radius: float64(radius), Shape: shape}, dot, rect), rect)
			for i, v := range grown.Color[0] {
				p, sure := rect.Min.Add(image.Pt(i%rect.Dx(), i/rect.Dx())), radius
				if shape == filter.Round && radius > 30 {
					sure--
				}
				if v != 1 && inWindow(shape, sure, p) || v != 0 && !inWindow(shape, radius, p) {
					t.Errorf("%s of radius %d has %g at %v", shape, radius, v, p)
					break
				}
			}
			grown.Release()
		}
	}
}

func TestOnlyGrowthLeavesALayersBounds(t *testing.T) {
	layer := pixel.Solid(image.Rect(0, 0, 20, 20), pixel.Layout{Depth: pixel.Depth8}, pixel.Color{R: 1, G: 0.4, A: 1})
	for kind, grown := range map[filter.Kind]int{filter.Minimum: 3, filter.Maximum: -3, filter.HighPass: 0, filter.Sharpen: 0} {
		f := filter.Filter{Kind: kind, Radius: 3, Amount: 300}
		got := apply(t, f, layer.Transparent(), layer.Bounds().Inset(-30))
		if got.Occupied() != layer.Bounds().Inset(-grown) || f.Growth() != max(grown, 0) {
			t.Errorf("%s covers %v, and says that it grows by %d", kind, got.Occupied(), f.Growth())
		}
		want := layer.At(0, 0)
		if kind == filter.HighPass {
			want = pixel.Solid(layer.Bounds(), layer.Layout(), pixel.Color{R: 0.502, G: 0.502, B: 0.502}).At(0, 0)
		}
		if corner := got.Occupied().Min; got.At(corner.X, corner.Y) != want {
			t.Errorf("%s gives the corner the colour %v, want %v", kind, got.At(corner.X, corner.Y), want)
		}
	}
}

func TestDetailFiltersMatchPlainArithmetic(t *testing.T) {
	rect := image.Rect(0, 0, 70, 50)
	for _, layout := range pixeltest.Layouts() {
		src := pixeltest.Extended(pixeltest.Patchwork(t, rect, layout, 4))
		for _, f := range []filter.Filter{
			{Kind: filter.HighPass, Radius: 6}, {Kind: filter.Sharpen, Radius: 1.2, Amount: 150}, {Kind: filter.Sharpen, Radius: 2, Amount: 500, Threshold: 40},
		} {
			want, soft := pixeltest.Read(src, rect), pixeltest.Filtered(src, rect, gaussian(f.Radius), gaussian(f.Radius))
			for c, plane := range want.Color {
				for i, v := range plane {
					detail := float64(v - soft.Color[c][i])
					result := 0.5 + detail
					if f.Kind == filter.Sharpen {
						result = float64(v) + math.Copysign(max(math.Abs(detail)*f.Amount/100-f.Threshold/255, 0), detail)
					}
					plane[i] = float32(min(max(result, 0), 1))
				}
			}
			if worst := pixeltest.Difference(apply(t, f, src, rect), want); worst > 2*pixeltest.Rounding(layout.Depth)+0.001 {
				t.Errorf("%+v of %+v is off by %g", f, layout, worst)
			}
		}
	}
}

func TestFiltersAgreeWithImageMagick(t *testing.T) {
	photo := pixeltest.Magick(t)
	for options, f := range map[string]filter.Filter{
		"-morphology Erode Square:4":   {Kind: filter.Minimum, Radius: 4},
		"-morphology Dilate Disk:7.49": {Kind: filter.Maximum, Radius: 7, Shape: filter.Round},
		"-unsharp 12x2+1.5+0":          {Kind: filter.Sharpen, Radius: 2, Amount: 150},
	} {
		want := pixeltest.Read(pixeltest.Magick(t, strings.Fields(options)...), photo.Bounds())
		if worst := pixeltest.Difference(apply(t, f, pixeltest.Extended(photo), photo.Bounds()), want); worst > 1.5/255 {
			t.Errorf("%+v is off by %.2f levels", f, worst*255)
		}
	}
}

func TestBadSettingsAndCancellation(t *testing.T) {
	src := pixeltest.Photograph(t, 300, 300)
	for mentions, f := range map[string]filter.Filter{
		`kind "median"`: {Kind: "median", Radius: 1}, "radius is 0.5": {Kind: filter.Minimum, Radius: 0.5}, "radius is NaN": {Kind: filter.HighPass, Radius: math.NaN()},
		`shape "star"`: {Kind: filter.Maximum, Radius: 1, Shape: "star"}, "amount is 0": {Kind: filter.Sharpen, Radius: 1},
		"threshold is 256": {Kind: filter.Sharpen, Radius: 1, Amount: 1, Threshold: 256},
	} {
		if _, err := f.Apply(t.Context(), src, src.Bounds()); err == nil || fault.CodeOf(err) == fault.Internal || !strings.Contains(err.Error(), mentions) {
			t.Errorf("%+v: got %v, want a refusal that mentions %s", f, err, mentions)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, kind := range []filter.Kind{filter.Blur, filter.HighPass, filter.Minimum} {
		if _, err := (filter.Filter{Kind: kind, Radius: 2}).Apply(ctx, src, src.Bounds()); !errors.Is(err, context.Canceled) {
			t.Errorf("%s went on after cancellation: %v", kind, err)
		}
	}
}

func BenchmarkFilters(b *testing.B) {
	photo := pixeltest.Photograph(b, 6000, 4000)
	filters := []filter.Filter{{Kind: filter.HighPass, Radius: 10}, {Kind: filter.Sharpen, Radius: 1, Amount: 100}}
	for _, radius := range []float64{1, 10, 100, 500} {
		filters = append(filters, filter.Filter{Kind: filter.Maximum, Radius: radius, Shape: filter.Square}, filter.Filter{Kind: filter.Maximum, Radius: radius, Shape: filter.Round})
	}
	for _, f := range filters {
		b.Run(fmt.Sprint(f.Kind, f.Shape, f.Radius), func(b *testing.B) {
			for b.Loop() {
				apply(b, f, pixeltest.Extended(photo), photo.Bounds())
			}
		})
	}
}
