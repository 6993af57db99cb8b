package pattern

import (
	"encoding/json"
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func TestSource(t *testing.T) {
	// The third pixel is transparent, so its white must never show.
	stripes := []byte{0, 0, 0, 255, 102, 0, 0, 255, 255, 255, 255, 0, 204, 0, 0, 255}
	for name, c := range map[string]struct {
		fill       Fill
		red, alpha [6]float32
	}{
		"repeats both ways": {Fill{Width: 4, Height: 1, Pix: stripes, X: 3, Y: -7}, [6]float32{0.4, 0, 0.8, 0, 0.4, 0}, [6]float32{1, 0, 1, 1, 1, 0}},
		"enlarged":          {Fill{Width: 4, Height: 1, Pix: stripes, Scale: 200}, [6]float32{0, 0.2, 0.4, 0.4, 0, 0.8}, [6]float32{1, 1, 1, 0.5, 0, 0.5}},
		"halved":            {Fill{Width: 4, Height: 1, Pix: stripes, X: 2}.Mapped(pixel.Scaling(0.5, 0.5)), [6]float32{0.8, 0.2, 0.8, 0.2, 0.8, 0.2}, [6]float32{0.5, 1, 0.5, 1, 0.5, 1}},
		"a column":          {Fill{Width: 1, Height: 4, Pix: stripes, Y: -1}, [6]float32{0.4, 0.4, 0.4, 0.4, 0.4, 0.4}, [6]float32{1, 1, 1, 1, 1, 1}},
		"cut short":         {Fill{Width: 4, Height: 2, Pix: stripes}, [6]float32{}, [6]float32{}},
	} {
		for _, gray := range []bool{false, true} {
			got := pixeltest.Read(c.fill.Source(pixel.Layout{Depth: pixel.Depth8, Gray: gray, Alpha: true}), image.Rect(0, 0, 6, 1))
			for x := range 6 {
				if math.Abs(float64(got.Color[0][x]-c.red[x])) > 1e-5 || math.Abs(float64(got.Alpha[x]-c.alpha[x])) > 1e-5 {
					t.Fatalf("%s: got %v and alpha %v", name, got.Color[0], got.Alpha)
				}
			}
		}
	}
}

func TestUnsupported(t *testing.T) {
	pix := make([]byte, 8)
	for want, fills := range [][]Fill{
		{{Width: 2, Height: 1, Pix: pix}, {Width: 1, Height: 2, Pix: pix, Scale: 250}},
		{{}, {Width: 2, Height: 2, Pix: pix}, {Width: 2, Height: 1, Pix: pix, Scale: 50}, {Width: 2, Height: 1, Pix: pix, Scale: math.NaN()}},
	} {
		for _, fill := range fills {
			if names := fill.Unsupported(); len(names) != want {
				t.Errorf("%+v has the faults %q", fill, names)
			}
		}
	}
}

func TestStoredFormIsStable(t *testing.T) {
	const stored = `{"width":1,"height":1,"x":5,"y":6,"scale":200}`
	if got, err := json.Marshal(Fill{1, 1, []byte{1, 2, 3, 4}, 5, 6, 200}); err != nil || string(got) != stored {
		t.Errorf("got %s, %v", got, err)
	}
}
