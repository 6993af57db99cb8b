package render

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd/setting"
)

var wide = image.Rect(0, 0, 600, 40)

func randomLayer(t *testing.T, random *rand.Rand) *scene.Layer {
	l := layer(host.AdjustmentLayer, func(l *scene.Layer) { l.Adjustment = &tone.Adjustment{Kind: tone.Invert} })
	if seed := random.IntN(1000); seed%3 > 0 {
		rect := image.Rect(random.IntN(600), random.IntN(20), random.IntN(600), 20+random.IntN(20))
		layout := pixel.Layout{Depth: pixel.Depth8, Alpha: seed%2 == 0}
		if seed%11 == 0 {
			rect = wide
		}
		l = layer(host.PixelLayer)
		l.Pixels = scene.Place(pixeltest.Draw(t, rect, layout, func(c, x, y int) float64 { return pixeltest.Random(seed+c, x, y) }))
	}
	l.Blend = []blend.Mode{blend.Normal, blend.Normal, blend.Multiply, blend.Overlay}[random.IntN(4)]
	l.Opacity, l.Clipped, l.Visible = float64(50+50*random.IntN(2)), random.IntN(5) == 0, random.IntN(8) > 0
	if random.IntN(40) == 0 {
		l.Blending.Knockout = setting.Shallow
	}
	return l
}

func TestWhatAPreviewKeepsNeverChangesIt(t *testing.T) {
	random, cache, reused := rand.New(rand.NewPCG(1, 2)), &Cache{}, 0
	var layers []*scene.Layer
	for round := range 400 {
		switch at := min(random.IntN(len(layers)+1), random.IntN(len(layers)+1)); {
		case round%7 == 0:
		case len(layers) < 10 || at == len(layers):
			layers = slices.Insert(slices.Clone(layers), at, randomLayer(t, random))
		default:
			layers = slices.Delete(slices.Clone(layers), at, at+1)
		}
		frame := Frame{Scene: &scene.Scene{Size: wide.Size(), Depth: pixel.Depth8, Layers: layers}, Depth: pixel.Depth8, Area: wide, Level: round / 20 % 2, Approximate: true}
		preview := func(cache *Cache) *pixel.Image {
			frame.Cache = cache
			return pixeltest.Must(t)(frame.Preview(t.Context(), wide.Size().Div(1+2*frame.Level)))
		}
		if !preview(cache).Equal(preview(&Cache{})) {
			t.Fatalf("round %d differs", round)
		}
		reused += min(cache.backdrop.count, 1)
	}
	if reused < 100 {
		t.Errorf("only %d previews had a backdrop", reused)
	}
}

func TestAdjustingAtTheFinalSizeShowsTheSamePicture(t *testing.T) {
	waves := layer(host.PixelLayer)
	waves.Pixels = scene.Place(pixeltest.Draw(t, wide, pixel.Layout{Depth: pixel.Depth8}, func(c, x, y int) float64 { return 0.5 + math.Sin(float64(c+x+y)/20)/2 }))
	invert := layer(host.AdjustmentLayer, mode(blend.Overlay), func(l *scene.Layer) { l.Adjustment = &tone.Adjustment{Kind: tone.Invert} })
	frame := Frame{Scene: &scene.Scene{Size: wide.Size(), Depth: pixel.Depth8, Layers: []*scene.Layer{invert, waves}}, Depth: pixel.Depth8, Area: wide, Cache: &Cache{}}
	size := wide.Size().Div(3)
	want := pixeltest.Must(t)(frame.Preview(t.Context(), size))
	frame.Level = 1
	got := pixeltest.Must(t)(frame.Preview(t.Context(), size))
	for x := range size.X {
		if a, b := got.At(x, 5), want.At(x, 5); math.Abs(float64(a.R-b.R)) > 2.5/255 {
			t.Fatalf("column %d is %v, and %v from the full size", x, a, b)
		}
	}
}
