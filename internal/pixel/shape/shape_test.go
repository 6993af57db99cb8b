package shape_test

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/shape"
)

func randomRect(random *rand.Rand, longest int) image.Rectangle {
	corner := image.Pt(random.IntN(longest)-longest/2, random.IntN(longest)-longest/2)
	return image.Rect(0, 0, 1+random.IntN(longest), 1+random.IntN(longest)).Add(corner)
}

// ellipseCoverage adds up thin upright slices of a pixel.
func ellipseCoverage(rect image.Rectangle, x, y int) float64 {
	const count = 400
	radiusX, radiusY := float64(rect.Dx())/2, float64(rect.Dy())/2
	top, sum := float64(y-rect.Min.Y)-radiusY, 0.0
	for i := range count {
		u := (float64(x-rect.Min.X)+(float64(i)+0.5)/count)/radiusX - 1
		half := radiusY * math.Sqrt(max(1-u*u, 0))
		sum += max(min(half, top+1)-max(-half, top), 0)
	}
	return sum / count
}

func TestEllipsePixelsAreTheirCoveredShare(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 40 {
		rect := randomRect(random, 2+i)
		part := rect.Inset(-2)
		if i%4 == 3 {
			rect = image.Rect(0, 0, 60000, 50001)
			part = image.Rect(0, 0, 20, 20).Add([]image.Point{{29990, -5}, {-5, 24990}, {8777, 7312}}[i%3])
		}
		got := pixeltest.Read(shape.Ellipse(rect, pixel.Depth16), part)
		for y := part.Min.Y; y < part.Max.Y; y++ {
			for x, v := range got.Row(0, y) {
				if want := ellipseCoverage(rect, part.Min.X+x, y); math.Abs(float64(v)-want) > 1e-3 {
					t.Fatalf("%v: (%d, %d) is %v, want %v", rect, part.Min.X+x, y, v, want)
				}
			}
		}
	}
}

func TestEllipseHasTheRightAreaAndIsSymmetric(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {2, 1}, {1, 900}, {3000, 3}, {701, 500}} {
		rect := image.Rectangle{Max: size}.Sub(image.Pt(7, 300))
		samples, area := pixeltest.Read(shape.Ellipse(rect, pixel.Depth8), rect.Inset(-1)).Planes[0], 0.0
		for i, v := range samples {
			area += float64(v)
			if opposite := samples[len(samples)-1-i]; math.Abs(float64(v-opposite)) > 1e-6 {
				t.Fatalf("%v: sample %d is %v, and its opposite %v", size, i, v, opposite)
			}
		}
		if want := math.Pi / 4 * float64(size.X*size.Y); math.Abs(area-want) > 1e-4 {
			t.Errorf("%v: the area is %v, want %v", size, area, want)
		}
	}
}

func TestRectangleIsOneInsideAndZeroOutside(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		rect, part := randomRect(random, 12), randomRect(random, 20)
		got := pixeltest.Read(shape.Rectangle(rect, pixel.Depth8), part)
		for y := part.Min.Y; y < part.Max.Y; y++ {
			for x, v := range got.Row(0, y) {
				if inside := image.Pt(part.Min.X+x, y).In(rect); inside && v != 1 || !inside && v != 0 {
					t.Fatalf("%v: (%d, %d) is %v", rect, part.Min.X+x, y, v)
				}
			}
		}
	}
}

var shapes = map[string]func(image.Rectangle, pixel.Depth) pixel.Source{"rectangle": shape.Rectangle, "ellipse": shape.Ellipse}

func TestShapesKnowExactlyWhereTheyAreFlat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for name, draw := range shapes {
		for range 3000 {
			rect, part := randomRect(random, 30), randomRect(random, 6).Add(image.Pt(random.IntN(30)-10, random.IntN(30)-10))
			src := draw(rect, pixel.Depth8)
			samples := pixeltest.Read(src, part).Planes[0]
			flat := slices.Max(samples) == 0 || slices.Min(samples) == 1
			if hints := pixel.HintsOf(src); hints.Flat(part) != flat || !rect.Inset(-1).In(hints.Core) {
				t.Fatalf("%s %v: flat is %v for %v, which holds %v; the core is %v", name, rect, !flat, part, samples, hints.Core)
			}
		}
	}
}

func TestEmptyShapesAreEmptyMasks(t *testing.T) {
	for name, draw := range shapes {
		for _, rect := range []image.Rectangle{{}, image.Rect(2, 2, 2, 8), {Min: image.Pt(5, 5)}} {
			src := draw(rect, pixel.Depth16)
			if src.Layout() != pixel.MaskLayout(pixel.Depth16) || slices.Max(pixeltest.Read(src, image.Rect(-9, -9, 9, 9)).Planes[0]) != 0 {
				t.Errorf("%s %v covers something, or has the layout %v", name, rect, src.Layout())
			}
		}
	}
}

func BenchmarkEllipse(b *testing.B) {
	rect := image.Rect(0, 0, 6000, 4000)
	for b.Loop() {
		pixeltest.Must(b)(pixel.Render(b.Context(), shape.Ellipse(rect, pixel.Depth8), rect))
	}
}
