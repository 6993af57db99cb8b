package matte_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/vision/matte"
	"github.com/easel/easel/internal/vision/visiontest"
)

var rgb8 = pixel.Layout{Depth: pixel.Depth8}

func whole(m *pixel.Image) matte.Picture { return matte.Picture{Source: m, Bounds: m.Bounds()} }

func found(t testing.TB) func(*matte.Matte, error) *matte.Matte {
	return func(m *matte.Matte, err error) *matte.Matte {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return m
	}
}

func iou(s visiontest.Scene, mask *pixel.Image) float64 {
	alpha := pixeltest.Read(mask, s.Truth.Rect)
	return s.IoU(func(x, y int) float64 { return float64(alpha.Row(0, y)[x]) })
}

func drawn(t testing.TB, size image.Point, color func(x, y int) [3]float64) *pixel.Image {
	return pixeltest.Draw(t, image.Rectangle{Max: size}, rgb8, func(channel, x, y int) float64 { return color(x, y)[channel] })
}

func from(x, y, centreX, centreY int) float64 {
	return math.Hypot(float64(x-centreX), float64(y-centreY))
}

// The 42 seeds pair every kind of background with every kind of subject.
func TestPlainBackgrounds(t *testing.T) {
	for seed := range uint64(42) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s := visiontest.Plain(t, 1000+seed, []image.Point{{560, 420}, {480, 520}}[seed%5/4])
			if got := iou(s, found(t)(matte.Backdrop(t.Context(), whole(s.Image(t, rgb8)), matte.Guide{})).Mask); got < 0.97 {
				t.Errorf("%s: IoU %.4f", s.Name, got)
			}
		})
	}
}

func TestBusyBackgroundsNeedABox(t *testing.T) {
	const scenes = 6
	var sum float64
	for seed := range uint64(scenes) {
		s := visiontest.Busy(t, 1000+seed, image.Pt(400, 300))
		picture := whole(s.Image(t, rgb8))
		if _, err := matte.Backdrop(t.Context(), picture, matte.Guide{}); fault.CodeOf(err) != fault.SubjectNotFound {
			t.Errorf("%s: without a box, the error is %v", s.Name, err)
		}
		sum += iou(s, found(t)(matte.Boxed(t.Context(), picture, matte.Guide{Box: s.Box.Inset(-6).Intersect(picture.Bounds)})).Mask)
	}
	if sum/scenes < 0.95 {
		t.Errorf("the mean IoU is %.4f", sum/scenes)
	}
}

func TestEdgesArePartialAndHaveNoFringe(t *testing.T) {
	for _, c := range []struct {
		side int
		blur float64
	}{{300, 1.5}, {300, 8}, {1300, 2}, {1300, 14}} {
		red, green := [3]float64{0.8, 0.1, 0.1}, [3]float64{0.1, 0.8, 0.3}
		alpha := func(x, y int) float64 {
			return min(max((float64(c.side)/3-from(x, y, c.side/2, c.side/2))/c.blur+0.5, 0), 1)
		}
		picture := pixeltest.Draw(t, image.Rect(0, 0, c.side, c.side), rgb8, func(channel, x, y int) float64 {
			return green[channel] + (red[channel]-green[channel])*alpha(x, y)
		})
		m := found(t)(matte.Backdrop(t.Context(), whole(picture), matte.Guide{}))
		rim := pixeltest.Must(t)(m.Rim(t.Context()))
		var wrongAlpha, fringe float64
		for x := range c.side {
			for y := x % 7; y < c.side; y += 7 {
				got, shown := float64(m.Mask.At(x, y).R), picture.At(x, y)
				if own := rim.At(x, y); own.A > 0 {
					shown = own
				}
				wrongAlpha, fringe = max(wrongAlpha, math.Abs(got-alpha(x, y))), max(fringe, got*math.Abs(float64(shown.G)-red[1]))
			}
		}
		if wrongAlpha > 0.12 || fringe > 0.06 {
			t.Errorf("%+v: alpha is up to %.3f wrong, and up to %.3f of green shows", c, wrongAlpha, fringe)
		}
	}
}

func TestASubjectOutOfFocus(t *testing.T) {
	picture := whole(drawn(t, image.Pt(400, 300), func(x, y int) [3]float64 {
		v := 0.75 + 0.2*math.Erf((from(x, y, 200, 150)-90)/8)
		return [3]float64{v, v, v}
	}))
	mask := found(t)(matte.Backdrop(t.Context(), picture, matte.Guide{})).Mask
	if inside, edge, outside := mask.At(200, 150).R, mask.At(290, 150).R, mask.At(310, 150).R; inside != 1 || edge < 0.35 || edge > 0.65 || outside != 0 {
		t.Errorf("alpha goes from %g through %g to %g", inside, edge, outside)
	}
}

func TestHolesAndHighlightsOnWhite(t *testing.T) {
	// A disc with a hard white spot deep inside, and a ring beside it.
	picture := whole(drawn(t, image.Pt(500, 300), func(x, y int) [3]float64 {
		if disc, ring := from(x, y, 150, 150), from(x, y, 380, 150); disc < 110 && disc > 18 || ring < 70 && ring > 50 {
			return [3]float64{0.1, 0.3, 0.7}
		}
		return [3]float64{1, 1, 1}
	}))
	spot, hole, ring := image.Pt(150, 150), image.Pt(380, 150), image.Pt(440, 150)
	for name, c := range map[string]struct {
		guide matte.Guide
		want  [3]float32
	}{
		"unguided":           {matte.Guide{}, [3]float32{1, 0, 1}},
		"the spot excluded":  {matte.Guide{Exclude: []image.Point{spot}}, [3]float32{0, 0, 1}},
		"the hole included":  {matte.Guide{Include: []image.Point{hole}}, [3]float32{0, 1, 1}},
		"a box on the disc":  {matte.Guide{Box: image.Rect(30, 30, 270, 270)}, [3]float32{1, 0, 0}},
		"a point on the rim": {matte.Guide{Include: []image.Point{ring}}, [3]float32{0, 0, 1}},
	} {
		mask := found(t)(matte.Backdrop(t.Context(), picture, c.guide)).Mask
		if got := [3]float32{mask.At(spot.X, spot.Y).R, mask.At(hole.X, hole.Y).R, mask.At(ring.X, ring.Y).R}; got != c.want {
			t.Errorf("%s: the spot, the hole and the ring have %v, not %v", name, got, c.want)
		}
	}
}

func TestWhatIsInsideASubjectOnWhite(t *testing.T) {
	for name, c := range map[string]struct {
		white func(x, y int) bool
		at    image.Point
		want  float32
	}{
		"a hard highlight":  {func(x, y int) bool { return from(x, y, 110, 105) < 24 }, image.Pt(110, 105), 1},
		"a doughnut's hole": {func(x, y int) bool { return from(x, y, 150, 150) < 42 }, image.Pt(150, 150), 0},
		"a printed label": {func(x, y int) bool {
			return from(x, y, 150, 150) < 100 && !image.Pt(x, y).In(image.Rect(110, 140, 190, 160))
		}, image.Pt(150, 100), 1},
	} {
		picture := whole(drawn(t, image.Pt(300, 300), func(x, y int) [3]float64 {
			if from(x, y, 150, 150) < 125 && !c.white(x, y) {
				return [3]float64{0.8, 0.2, 0.1}
			}
			return [3]float64{1, 1, 1}
		}))
		if got := found(t)(matte.Backdrop(t.Context(), picture, matte.Guide{})).Mask.At(c.at.X, c.at.Y).R; got != c.want {
			t.Errorf("%s has the alpha %g", name, got)
		}
	}
}

func TestBoldLettersHaveHoles(t *testing.T) {
	// Each is a square O, with sides thicker than its top, as type has them.
	letters := func(count int, shading float64) matte.Picture {
		return whole(drawn(t, image.Pt(400, 200), func(x, y int) [3]float64 {
			if at := image.Pt(x%100, y); x/100 < count && at.In(image.Rect(20, 60, 80, 140)) && !at.In(image.Rect(44, 78, 56, 122)) {
				return [3]float64{0.1, 0.1, 0.2 + shading*float64(y-60)/80}
			}
			return [3]float64{1, 1, 1}
		}))
	}
	for name, c := range map[string]struct {
		picture matte.Picture
		want    float32
	}{"a word": {letters(4, 0), 0}, "one thing with a glint": {letters(1, 0), 1}, "shaded things with glints": {letters(4, 0.5), 1}} {
		mask := found(t)(matte.Backdrop(t.Context(), c.picture, matte.Guide{})).Mask
		if hole, ink := mask.At(50, 100).R, mask.At(30, 100).R; hole != c.want || ink != 1 {
			t.Errorf("%s: the middle has the alpha %g, and the side %g", name, hole, ink)
		}
	}
}

func TestSmallPrintIsNotDust(t *testing.T) {
	for strokes, want := range map[int]float32{0: 0, 5: 1} {
		picture := whole(drawn(t, image.Pt(400, 300), func(x, y int) [3]float64 {
			if from(x, y, 200, 130) < 100 || from(x, y, 250, 272) < 3 || x >= 140 && x < 140+20*strokes && x%20 < 4 && y >= 255 && y < 275 {
				return [3]float64{0.1, 0.1, 0.2}
			}
			return [3]float64{1, 1, 1}
		}))
		mask := found(t)(matte.Backdrop(t.Context(), picture, matte.Guide{})).Mask
		if stroke, dot := mask.At(142, 265).R, mask.At(250, 272).R; stroke != want || dot != want {
			t.Errorf("with %d strokes, the first has the alpha %g, and the dot %g", strokes, stroke, dot)
		}
	}
}

func TestPointsCorrectAGraphCut(t *testing.T) {
	// Two patches in the box are unlike the checked background.
	picture := whole(drawn(t, image.Pt(300, 200), func(x, y int) [3]float64 {
		switch {
		case from(x, y, 120, 100) < 50:
			return [3]float64{0.9, 0.1, 0.1}
		case from(x, y, 185, 100) < 25:
			return [3]float64{0.9, 0.9, 0.1}
		}
		return [3]float64{0.2, 0.3 + 0.3*float64((x/9+y/9)%2), 0.6}
	}))
	guide := matte.Guide{Box: image.Rect(60, 40, 220, 160)}
	if got := found(t)(matte.Boxed(t.Context(), picture, guide)).Mask.At(195, 110).R; got != 1 {
		t.Errorf("the second patch has %g", got)
	}
	guide.Exclude = []image.Point{{185, 100}}
	if mask := found(t)(matte.Boxed(t.Context(), picture, guide)).Mask; mask.At(195, 110).R != 0 || mask.At(120, 100).R != 1 {
		t.Error("the excluded patch stayed, or the other went with it")
	}
}

func TestSnapSharpensARoughMask(t *testing.T) {
	for seed := range uint64(4) {
		s, must := visiontest.Busy(t, 2000+seed, image.Pt(640, 480)), pixeltest.Must(t)
		// The rough mask is a quarter of the size, and two pixels out of place.
		truth := pixeltest.Draw(t, s.Truth.Rect, pixel.MaskLayout(pixel.Depth8), func(_, x, y int) float64 { return float64(s.Truth.NRGBAAt(x+2, y-1).A) / 255 })
		rough := must(resample.Reduce(t.Context(), truth, 2, image.Rect(0, 0, 160, 120)))
		before := iou(s, must(resample.TransformCutOut(t.Context(), rough, pixel.Scaling(4, 4), s.Truth.Rect)))
		if after := iou(s, found(t)(matte.Snap(t.Context(), whole(s.Image(t, rgb8)), rough, false)).Mask); 1-after > (1-before)/2 {
			t.Errorf("%s: IoU went from %.4f to only %.4f", s.Name, before, after)
		}
	}
}

func TestSnapKeepsTheHairAndTheVeilOfAMatte(t *testing.T) {
	size, front, back := image.Pt(1200, 900), [3]float64{0.3, 0.15, 0.05}, [3]float64{0.5, 0.7, 1}
	alpha := func(x, y int) float64 {
		switch {
		case from(x, y, 600, 450) < 200:
			return 1
		case x > 600 && x < 1000 && y >= 450 && y < 452:
			return 0.4
		case x > 250 && x < 600 && y > 400 && y < 500:
			return 0.3
		}
		return 0
	}
	picture := whole(drawn(t, size, func(x, y int) (c [3]float64) {
		for i := range c {
			c[i] = back[i] + (front[i]-back[i])*alpha(x, y)
		}
		return c
	}))
	given := pixeltest.Draw(t, picture.Bounds, pixel.MaskLayout(pixel.Depth8), func(_, x, y int) float64 { return alpha(x, y) })
	m := found(t)(matte.Snap(t.Context(), picture, given, true))
	rim := pixeltest.Must(t)(m.Rim(t.Context()))
	for _, at := range []image.Point{{803, 450}, {810, 451}, {950, 450}, {950, 454}, {300, 450}, {395, 450}, {600, 450}, {600, 245}} {
		want := alpha(at.X, at.Y)
		if got := float64(m.Mask.At(at.X, at.Y).R); math.Abs(got-want) > 0.02 {
			t.Errorf("alpha at %v is %.2f, and not %.2f", at, got, want)
		}
		if got := float64(rim.At(at.X, at.Y).B); want > 0 && want < 1 && math.Abs(got-front[2]) > 0.05 {
			t.Errorf("blue at %v is %.2f, and not %.2f", at, got, front[2])
		}
	}
	if got := found(t)(matte.Snap(t.Context(), picture, given, false)).Mask.At(300, 450).R; got != 0 {
		t.Errorf("a doubtful part has an alpha of %.2f", got)
	}
}

func TestNothingIsFoundInAnEmptyPicture(t *testing.T) {
	for name, color := range map[string]func(x, y int) [3]float64{
		"flat":     func(_, _ int) [3]float64 { return [3]float64{1, 1, 1} },
		"gradient": func(x, y int) [3]float64 { return [3]float64{float64(x) / 400, 0.5, float64(y) / 300} },
		"grain":    func(x, y int) [3]float64 { v := 0.5 + 0.05*pixeltest.Random(0, x, y); return [3]float64{v, v, v} },
		"horizon":  func(_, y int) [3]float64 { return [3]float64{0.3, 0.6, 0.9 - 0.7*float64(y/240)} },
		"dust": func(x, y int) [3]float64 {
			v := min(0.7+from(x, y, 90, 70)/10, 0.9)
			return [3]float64{v, v, v}
		},
	} {
		if _, err := matte.Backdrop(t.Context(), whole(drawn(t, image.Pt(400, 300), color)), matte.Guide{}); fault.CodeOf(err) != fault.SubjectNotFound {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestOddShapesAndPlaces(t *testing.T) {
	for _, size := range []image.Point{{1, 1}, {2, 1}, {1, 40}, {3, 3}, {8, 8}, {9, 12}, {3000, 9}, {40, 40}} {
		for _, layout := range []pixel.Layout{rgb8, {Depth: pixel.Depth16, Gray: true}} {
			bounds := image.Rectangle{Max: size}.Add(image.Pt(-5, 301))
			inner := bounds.Inset(min(size.X, size.Y) / 3)
			picture := whole(pixeltest.Draw(t, bounds, layout, func(_, x, y int) float64 {
				if image.Pt(x, y).In(inner) {
					return 0
				}
				return 1
			}))
			for _, box := range []image.Rectangle{bounds, inner, {bounds.Min, bounds.Min.Add(image.Pt(1, 1))}} {
				for _, find := range []func(context.Context, matte.Picture, matte.Guide) (*matte.Matte, error){matte.Backdrop, matte.Boxed} {
					m, err := find(t.Context(), picture, matte.Guide{Box: box, Exclude: []image.Point{bounds.Max.Sub(image.Pt(1, 1))}})
					if err == nil && (m.Mask.Occupied().Empty() || !m.Mask.Bounds().In(bounds)) || err != nil && fault.CodeOf(err) != fault.SubjectNotFound {
						t.Errorf("%v in %v: an empty or stray mask, or the error %v", box, bounds, err)
					}
				}
			}
			full := pixel.Solid(image.Rect(0, 0, 2, 2), pixel.MaskLayout(pixel.Depth8), pixel.Color{R: 1})
			if got := found(t)(matte.Snap(t.Context(), picture, full, true)).Mask.Occupied(); got != bounds {
				t.Errorf("a full mask covers %v of %v", got, bounds)
			}
		}
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := matte.Backdrop(ctx, whole(visiontest.Plain(t, 0, image.Pt(99, 99)).Image(t, rgb8)), matte.Guide{}); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
