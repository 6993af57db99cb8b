package measure_test

import (
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/measure"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/resample"
)

var rgb = pixel.Layout{Depth: pixel.Depth8}

func tilts(t testing.TB, m *pixel.Image) [2]measure.Tilt {
	t.Helper()
	found, err := measure.Tilts(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// scene draws a picture of 600 by 400, turned clockwise, from a function of the upright scene's centred coordinates.
func scene(t *testing.T, degrees, noise float64, shade func(c int, x, y float64) float64) *pixel.Image {
	back := pixel.Translation(-300, -200).Then(pixel.Rotation(-degrees))
	return pixeltest.Draw(t, image.Rect(0, 0, 600, 400), rgb, func(c, x, y int) float64 {
		u, v := back.Apply(float64(x)+0.5, float64(y)+0.5)
		return min(max(shade(c, u, v)+noise*(pixeltest.Random(c, x, y)-0.5), 0), 1)
	})
}

func step(distance, width float64) float64 { return min(max(distance/width+0.5, 0), 1) }

func TestHorizonIsMeasuredWithinATenthOfADegree(t *testing.T) {
	t.Parallel()
	for name, horizon := range map[string]struct {
		noise float64
		shade func(c int, x, y float64) float64
	}{
		"jagged":      {0, func(_ int, _, y float64) float64 { return 0.8 - 0.5*step(y+40, 1e-9) }},
		"faint":       {0.08, func(_ int, _, y float64) float64 { return 0.55 - 0.06*step(y, 1) }},
		"hazy":        {0.03, func(_ int, _, y float64) float64 { return 0.7 - 0.3*step(y-30, 16) }},
		"only colour": {0.02, func(c int, _, y float64) float64 { return 0.5 + [3]float64{0.2, -0.1, 0}[c]*step(y, 1) }},
		"rippled":     {0.02, func(_ int, x, y float64) float64 { return 0.8 - 0.4*step(y+1.5*math.Sin(x/3), 1) }},
		"behind a tent": {0.04, func(_ int, x, y float64) float64 {
			return (0.8 - 0.3*step(y, 1)) * (1 - 0.9*step(y+60-1.2*math.Abs(x-50), 1))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, degrees := range []float64{0, 0.35, -2.6, 14} {
				found := tilts(t, scene(t, degrees, horizon.noise, horizon.shade))
				got := found[measure.Likelier(found)]
				if !got.Clear() || math.Abs(got.Degrees-degrees) > 0.1 {
					t.Errorf("turned by %g, measured %+v", degrees, got)
				}
			}
		})
	}
}

func TestLineEndsAreWhereTheLineIs(t *testing.T) {
	got := tilts(t, scene(t, 5, 0, func(_ int, _, y float64) float64 { return step(y-50, 1) }))[measure.Horizontal]
	for _, end := range [][2]float64{got.From, got.To} {
		x, y := pixel.Translation(-300, -200).Then(pixel.Rotation(-5)).Apply(end[0], end[1])
		if math.Abs(y-50) > 1 || math.Abs(x) < 270 {
			t.Errorf("the end %v is at %.1f, %.1f of the scene, want an end of y = 50", end, x, y)
		}
	}
}

func TestVerticalsAreMeasuredAtTheCentre(t *testing.T) {
	t.Parallel()
	for _, convergence := range []float64{0, 1.0 / 2000} {
		found := tilts(t, scene(t, 1.7, 0.03, func(_ int, x, y float64) float64 {
			return 0.3 + 0.4*step(math.Abs(math.Remainder(x/(1+convergence*y)-20, 150))-37, 1)
		}))
		got := found[measure.Vertical]
		if measure.Likelier(found) != measure.Vertical || math.Abs(got.Degrees-1.7) > 0.1 || got.Converging != (convergence != 0) {
			t.Errorf("convergence %g: measured %+v, want verticals at 1.7", convergence, found)
		}
	}
}

func TestNoLineIsClaimedWhereThereIsNone(t *testing.T) {
	t.Parallel()
	for name, m := range map[string]*pixel.Image{
		"flat":   scene(t, 0, 0, func(int, float64, float64) float64 { return 0.5 }),
		"noise":  scene(t, 0, 1, func(int, float64, float64) float64 { return 0.5 }),
		"ramp":   scene(t, 3, 0.01, func(_ int, _, y float64) float64 { return step(y, 500) }),
		"circle": scene(t, 0, 0.02, func(_ int, x, y float64) float64 { return step(math.Hypot(x, y)-170, 1) }),
		"hills":  scene(t, 0, 0.02, func(_ int, x, y float64) float64 { return step(y-25*math.Sin(x/40)-12*math.Sin(x/17), 1) }),
		"pixel":  pixel.Solid(image.Rect(0, 0, 1, 1), rgb, pixel.Color{}),
		"transparent corners": pixeltest.Must(t)(resample.Transform(t.Context(),
			pixel.Solid(image.Rect(0, 0, 500, 300), rgb, pixel.Color{R: 1}).Transparent(), pixel.Rotation(4), image.Rect(-30, -9, 520, 350))),
	} {
		if found := tilts(t, m); found[0].Clear() || found[1].Clear() {
			t.Errorf("%s: measured %+v", name, found)
		}
	}
}

// turned returns a photograph at half its size, turned about its centre.
func turned(t testing.TB, m *pixel.Image, degrees float64) *pixel.Image {
	matrix := pixel.Scaling(0.5, 0.5).Then(pixel.Rotation(degrees))
	return pixeltest.Must(t)(resample.Transform(t.Context(), m.Transparent(), matrix, matrix.Cover(m.Bounds())))
}

func TestTurningAPhotographChangesItsTiltByAsMuch(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"beach-hut", "bridge", "jetty", "van"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			photo := pixeltest.Photo(t, name)
			own := tilts(t, turned(t, photo, 0))[measure.Horizontal].Degrees
			for _, degrees := range []float64{-1.3, 6} {
				found := tilts(t, turned(t, photo, degrees))
				if got := found[measure.Likelier(found)]; !got.Clear() || math.Abs(got.Degrees-own-degrees) > 0.1 {
					t.Errorf("at %.3f and turned by %g, measured %+v", own, degrees, got)
				}
			}
		})
	}
}

func TestPhotographsWithoutLinesHaveNoTilt(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"pepper", "tulips"} {
		if found := tilts(t, turned(t, pixeltest.Photo(t, name), 0)); found[measure.Likelier(found)].Clear() {
			t.Errorf("%s: measured %+v", name, found)
		}
	}
}
