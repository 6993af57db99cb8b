package vector

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/easel/easel/internal/pixel"
)

func TestSpansAgreeWithTheMask(t *testing.T) {
	random, rect := rand.New(rand.NewPCG(3, 4)), image.Rect(5, -3, 45, 30)
	for _, count := range []int{3, 4, 5, 9, 30, 700} {
		for range 10 {
			corners := make([]Point, count)
			for i := range corners {
				corners[i] = Point{random.Float64()*80 - 15, random.Float64()*50 - 10}
			}
			path := Polygon(corners, NonZero)
			want, got := pixel.NewBlock(rect, pixel.MaskLayout(pixel.Depth8)), pixel.NewBlock(rect, pixel.MaskLayout(pixel.Depth8))
			path.Mask(pixel.Depth8).Read(want)
			got.Clear()
			for at, shares := range path.Coverage().Spans(rect) {
				copy(got.Span(0, at.X, at.X+len(shares), at.Y), shares)
			}
			// Only crowded rows are sampled.
			slack := 1e-5
			if count > 9 {
				slack = 0.2
			}
			for i, share := range got.Planes[0] {
				if math.Abs(float64(share-want.Planes[0][i])) > slack {
					t.Fatalf("with %d corners, pixel %d is covered by %g, want %g", count, i, share, want.Planes[0][i])
				}
			}
			if count > 30 {
				break
			}
		}
	}
}

func TestOnlyWholeUprightRectanglesAreRectangular(t *testing.T) {
	for _, test := range []struct {
		corners []Point
		want    bool
	}{
		{[]Point{{1, 1}, {9, 1}, {9, 5}, {1, 5}}, true},
		{[]Point{{1, 1}, {9.5, 1}, {9.5, 5}, {1, 5}}, false},
		{[]Point{{1, 1}, {9, 5}, {9, 1}, {1, 5}}, false},
		{[]Point{{1, 1}, {9, 1}, {9, 5}}, false},
	} {
		if got := Polygon(test.corners, NonZero).Coverage().Rectangular(); got != test.want {
			t.Errorf("%v: got %v", test.corners, got)
		}
	}
}
