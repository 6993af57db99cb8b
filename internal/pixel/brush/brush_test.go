package brush_test

import (
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/brush"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func draw(t *testing.T, dabs ...brush.Dab) *pixel.Image {
	mask, bounds := brush.Mask(dabs, pixel.Depth16)
	return pixeltest.Must(t)(pixel.Render(t.Context(), mask, bounds))
}

func TestAHardDabCoversTheAreaOfItsCircle(t *testing.T) {
	for _, radius := range []float64{2, 7.3, 150} {
		m, area := draw(t, brush.Dab{X: -3.2, Y: 10, Radius: radius, Strength: 1, Hardness: 1}), 0.0
		for _, v := range pixeltest.Read(m, m.Bounds()).Color[0] {
			area += float64(v)
		}
		if want := math.Pi * radius * radius; math.Abs(area-want) > 0.6+want/1000 {
			t.Errorf("a radius of %g covers %g, want %g", radius, area, want)
		}
	}
}

func TestProfileAndBuildUp(t *testing.T) {
	dab := brush.Dab{X: 0.5, Y: 0.5, Radius: 40, Strength: 0.6, Hardness: 0.5}
	once, twice := draw(t, dab), draw(t, dab, dab)
	for x, want := range map[int]float64{0: 0.6, 20: 0.6, 30: 0.3, 40: 0} {
		if got := float64(once.At(x, 0).R); math.Abs(got-want) > 1e-4 {
			t.Errorf("%d from the centre, one dab covers %g, want %g", x, got, want)
		}
		if got := float64(twice.At(0, -x).R); math.Abs(got-want*(2-want)) > 1e-4 {
			t.Errorf("%d from the centre, two dabs cover %g, want %g", x, got, want*(2-want))
		}
	}
}

func TestTheSpaceBetweenDabsTakesNoMemory(t *testing.T) {
	m := draw(t, brush.Dab{X: 10, Y: 10, Radius: 10, Strength: 1}, brush.Dab{X: 5990, Y: 3990, Radius: 10, Strength: 1})
	if m.Bounds() != image.Rect(0, 0, 6000, 4000) || m.Bytes() > 2*2*pixel.TileSize*pixel.TileSize || m.At(5990, 3990).R < 0.9 {
		t.Errorf("two dabs take %d bytes within %v", m.Bytes(), m.Bounds())
	}
}
