package pixel_test

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/easel/easel/internal/pixel"
)

func TestMatricesComposeAndInvert(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	v := random.NormFloat64
	for range 200 {
		first, second := pixel.Matrix{A: v(), B: v(), C: v(), D: v(), X: v(), Y: v()}, pixel.Rotation(99*v()).Then(pixel.Translation(v(), v()))
		x, y := v(), v()
		wantX, wantY := second.Apply(first.Apply(x, y))
		both := first.Then(second)
		if gotX, gotY := both.Apply(x, y); math.Hypot(gotX-wantX, gotY-wantY) > 1e-9 {
			t.Fatalf("%v then %v is not %v", first, second, both)
		}
		if backX, backY := both.Inverse().Apply(wantX, wantY); math.Hypot(backX-x, backY-y) > 1e-9 {
			t.Fatalf("%v is not the inverse of %v", both.Inverse(), both)
		}
		if math.Abs(both.Determinant()-first.Determinant()) > 1e-9 {
			t.Fatalf("turning changed the area of %v", first)
		}
	}
}

func TestMatrixKindsAndCovers(t *testing.T) {
	for _, c := range []struct {
		m              pixel.Matrix
		upright, exact bool
		cover          image.Rectangle
	}{
		{pixel.Identity, true, true, image.Rect(0, 0, 49, 10)},
		{pixel.Rotation(90), true, true, image.Rect(-10, 0, 0, 49)},
		{pixel.Rotation(-540), true, true, image.Rect(-49, -10, 0, 0)},
		{pixel.Scaling(-1, 1).Then(pixel.Translation(49, 2)), true, true, image.Rect(0, 2, 49, 12)},
		{pixel.Translation(0.5, 0), true, false, image.Rect(0, 0, 50, 10)},
		{pixel.Scaling(29.0/49, 0.1*3), true, false, image.Rect(0, 0, 29, 3)},
		{pixel.Rotation(30), false, false, image.Rect(-5, 0, 43, 34)},
	} {
		if cover := c.m.Cover(image.Rect(0, 0, 49, 10)); c.m.Upright() != c.upright || c.m.Exact() != c.exact || cover != c.cover {
			t.Errorf("%v: upright %v, exact %v, covers %v", c.m, c.m.Upright(), c.m.Exact(), cover)
		}
	}
}
