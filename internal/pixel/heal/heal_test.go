package heal

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func patchesFor(ctx context.Context, m *pixel.Image, spots ...Spot) ([]*pixel.Image, error) {
	return Spots(ctx, spots, m.Bounds(), func(r image.Rectangle) (*pixel.Image, error) { return pixel.Render(ctx, m, r) })
}

func inside(s Spot, x, y int, beyond float64) bool {
	return math.Hypot(float64(x)+0.5-s.X, float64(y)+0.5-s.Y) <= s.Radius+beyond
}

func overlaid(t testing.TB, m, patch *pixel.Image) *pixel.Image {
	return pixeltest.Must(t)(m.Patched(t.Context(), pixel.Func(m.Layout(), func(dst *pixel.Block) {
		m.Read(dst)
		blend.Over(dst, pixeltest.Read(patch.Transparent(), dst.Rect), blend.Normal)
	}), patch.Bounds()))
}

// healed blots the spots out in black, and then heals them.
func healed(t testing.TB, m *pixel.Image, spots ...Spot) *pixel.Image {
	t.Helper()
	layout := m.Layout()
	layout.Alpha = true
	for _, spot := range spots {
		m = overlaid(t, m, pixeltest.Draw(t, spot.Bounds(), layout, func(c, x, y int) float64 {
			if c == layout.Colors() && inside(spot, x, y, 0) {
				return 1
			}
			return 0
		}))
	}
	found, err := patchesFor(t.Context(), m, spots...)
	if err != nil {
		t.Fatal(err)
	}
	for _, patch := range found {
		m = overlaid(t, m, patch)
	}
	return m
}

// look is what the eye goes by in a spot, in tones from 0 to 255.
type look struct {
	// mean is the brightness, grain the difference between neighbours, and seam that difference across the rim.
	mean, grain, seam float64
}

func tone(m *pixel.Image, x, y int) float64 {
	p := m.At(x, y)
	return 85 * float64(p.R+p.G+p.B)
}

func lookOf(m *pixel.Image, s Spot) (l look) {
	var pixels, rim float64
	box := s.Bounds().Inset(-1).Intersect(m.Bounds().Inset(1))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			for _, next := range []image.Point{{x + 1, y}, {x, y + 1}} {
				step := math.Abs(tone(m, x, y) - tone(m, next.X, next.Y))
				if in := inside(s, x, y, margin); in != inside(s, next.X, next.Y, margin) {
					l.seam, rim = l.seam+step, rim+1
				} else if in {
					l.mean, l.grain, pixels = l.mean+tone(m, x, y), l.grain+step, pixels+1
				}
			}
		}
	}
	return look{l.mean / pixels, l.grain / pixels, l.seam / rim}
}

func checkNoTrace(t *testing.T, original, result *pixel.Image, spot Spot) {
	t.Helper()
	got, want := lookOf(result, spot), lookOf(original, spot)
	const unseen = 0.3
	if math.Abs(got.mean-want.mean) > 1.5+want.grain || math.Abs(got.grain-want.grain) > unseen+want.grain/4 || got.seam > unseen+want.seam+want.grain/2 {
		t.Errorf("%v healed looks like %.2f, and the original like %.2f", spot, got, want)
	}
}

func TestSpotsOnPhotographsLeaveNoTrace(t *testing.T) {
	t.Parallel()
	for name, spots := range map[string]map[string]Spot{
		"beach-hut": {"horizon": {1400, 1315, 25}, "sand": {1300, 1900, 9}, "boards": {500, 1650, 30}, "corner": {1636, 3, 30}},
		"jetty":     {"planks": {1000, 1150, 18}, "water": {400, 700, 35}},
		"pepper":    {"skin": {850, 1100, 30}, "backdrop": {200, 300, 100}},
		"toy":       {"wool": {650, 750, 14}},
		"tulips":    {"grass": {400, 150, 22}},
		"van":       {"ribs": {1100, 850, 25}, "wall": {1800, 510, 25}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			photo := pixeltest.Photo(t, name)
			for subject, spot := range spots {
				t.Run(subject, func(t *testing.T) { checkNoTrace(t, photo, healed(t, photo, spot), spot) })
			}
		})
	}
}

// slope is a slanting edge between two grainy gradients.
func slope(t testing.TB, layout pixel.Layout, width int) *pixel.Image {
	return pixeltest.Draw(t, image.Rect(0, 0, width, 160), layout, func(c, x, y int) float64 {
		if c == layout.Colors() {
			return 1
		}
		edge := min(max(float64(y)-60-float64(x)/7, 0), 1)
		return 0.2 + 0.4*edge + 0.1*float64(x)/float64(width) + 0.05*float64(c) + 0.02*pixeltest.Random(c, x, y)
	})
}

func TestAnEdgeGoesOnAndNothingElseChanges(t *testing.T) {
	t.Parallel()
	scratch := []Spot{{150, 60, 4}, {153, 65, 4}, {156, 70, 4}, {159, 75, 4}, {162, 80, 4}, {165, 85, 4}, {168, 90, 4}}
	spots := append([]Spot{{70, 70, 16}, {104, 75, 8}, {0, 159, 12}}, scratch...)
	for _, layout := range pixeltest.Layouts() {
		original := slope(t, layout, 240)
		result := healed(t, original, spots...)
		for y := range 160 {
			for x := range 240 {
				allowed := 0.0
				for _, spot := range spots {
					if inside(spot, x, y, margin) {
						allowed = 8
					}
				}
				if difference := math.Abs(tone(result, x, y) - tone(original, x, y)); difference > allowed {
					t.Fatalf("%+v: %d, %d is off by %.1f", layout, x, y, difference)
				}
			}
		}
		checkNoTrace(t, original, result, spots[0])
		if layout == pixeltest.Layouts()[0] && !result.Equal(healed(t, original, spots...)) {
			t.Errorf("%+v: a second run gave another picture", layout)
		}
	}
}

func TestACurveGoesOn(t *testing.T) {
	t.Parallel()
	disc := pixeltest.Draw(t, image.Rect(0, 0, 200, 120), pixel.Layout{Depth: pixel.Depth8}, func(c, x, y int) float64 {
		return 0.2 + 0.6*min(max((math.Hypot(float64(x-100), float64(y-150))-110)/2, 0), 1) + 0.01*pixeltest.Random(c, x, y)
	})
	if worst := 255 * pixeltest.Difference(healed(t, disc, Spot{100, 40, 16}), pixeltest.Read(disc, disc.Bounds())); worst > 40 {
		t.Errorf("a pixel is off by %.0f, where half a pixel's shift of the edge makes 38", worst)
	}
}

func TestRipplesAroundASpotGoWithIt(t *testing.T) {
	spot := Spot{60, 60, 10}
	rippled := pixeltest.Draw(t, image.Rect(0, 0, 120, 120), pixel.Layout{Depth: pixel.Depth8}, func(c, x, y int) float64 {
		if inside(spot, x, y, 7) {
			return 0.48 + 0.04*pixeltest.Random(c, x, y)
		}
		return 0.5
	})
	if result := healed(t, rippled, spot); result.Bytes() != 0 {
		t.Error("the picture is not one plain colour again")
	}
}

func TestALongScratchIsHealedInParts(t *testing.T) {
	t.Parallel()
	original := slope(t, pixel.Layout{Depth: pixel.Depth8}, 1500)
	var scratch []Spot
	for x := 0.0; x < 1500; x += 5 {
		scratch = append(scratch, Spot{X: x, Y: 30, Radius: 4})
	}
	result := healed(t, original, scratch...)
	for x := range 1500 {
		if difference := math.Abs(tone(result, x, 30) - tone(original, x, 30)); difference > 8 {
			t.Fatalf("%d, 30 is off by %.1f", x, difference)
		}
	}
}

func TestTransparencyIsNeitherCopiedNorCovered(t *testing.T) {
	cutout := pixeltest.Draw(t, image.Rect(0, 0, 90, 90), pixel.Layout{Depth: pixel.Depth8, Alpha: true}, func(_, x, _ int) float64 { return float64(x / 45) })
	found, err := patchesFor(t.Context(), cutout, Spot{X: 45, Y: 45, Radius: 12})
	if err != nil {
		t.Fatal(err)
	}
	if outside, within := found[0].At(44, 45), found[0].At(45, 45); outside.A != 0 || within != (pixel.Color{R: 1, G: 1, B: 1, A: 1}) {
		t.Errorf("the patch has %v outside the cutout and %v within", outside, within)
	}
	for _, spot := range []Spot{{20, 45, 10}, {45, 45, 80}} {
		if _, err := patchesFor(t.Context(), cutout, spot); fault.CodeOf(err) != fault.InvalidArgument {
			t.Errorf("%v has nothing to heal from, and gave %v", spot, err)
		}
	}
}

func TestCancelling(t *testing.T) {
	m := slope(t, pixel.Layout{Depth: pixel.Depth8}, 240)
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Spots(ctx, []Spot{{120, 80, 60}}, m.Bounds(), func(image.Rectangle) (*pixel.Image, error) { cancel(); return m, nil })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkSpots(b *testing.B) {
	m := pixeltest.Photograph(b, 6000, 4000)
	for _, radius := range []float64{8, 40, 400} {
		b.Run(fmt.Sprint(radius), func(b *testing.B) {
			for b.Loop() {
				if _, err := patchesFor(b.Context(), m, Spot{X: 3000, Y: 2000, Radius: radius}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
