package pixel_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

var (
	// bounds has whole tiles and cut ones, and does not start on a multiple of their size.
	bounds = image.Rect(-70, 13, 460, 280)
	rgba8  = pixel.Layout{Depth: pixel.Depth8, Alpha: true}
	gray8  = pixel.MaskLayout(pixel.Depth8)
)

// pattern is flat in the first tile and noise elsewhere.
func pattern(channel, x, y int) float64 {
	if image.Pt(x, y).Sub(bounds.Min).In(image.Rect(0, 0, pixel.TileSize, pixel.TileSize)) {
		return 0.2 * float64(channel+1)
	}
	return pixeltest.Random(channel, x, y)
}

func stored(layout pixel.Layout, channel, x, y int) float64 {
	return math.Round(pattern(channel, x, y) * float64(layout.Depth.Max()))
}

// randomRect returns a rectangle in, across or outside bounds.
func randomRect(random *rand.Rand) image.Rectangle {
	return image.Rect(0, 0, 1+random.IntN(90), 1+random.IntN(40)).Add(image.Pt(random.IntN(700)-180, random.IntN(380)-50))
}

func checkBlock(t *testing.T, got *pixel.Block, want func(channel, x, y int) float64) {
	t.Helper()
	for c := range got.Planes {
		for y := got.Rect.Min.Y; y < got.Rect.Max.Y; y++ {
			for i, v := range got.Row(c, y) {
				if x := got.Rect.Min.X + i; !(math.Abs(float64(v)-want(c, x, y)) < 2e-7) {
					t.Fatalf("in %v, channel %d of (%d, %d) is %v, want %v", got.Rect, c, x, y, v, want(c, x, y))
				}
			}
		}
	}
}

// read starts from a spoilt block, to notice samples that are not set.
func read(src pixel.Source, rect image.Rectangle) *pixel.Block {
	block := pixel.NewBlock(rect, src.Layout())
	for _, plane := range block.Planes {
		for i := range plane {
			plane[i] = float32(math.NaN())
		}
	}
	src.Read(block)
	return block
}

func TestReadGivesSamplesInsideAndZeroOutside(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, layout := range pixeltest.Layouts() {
		m := pixeltest.Draw(t, bounds, layout, pattern)
		for _, view := range []pixel.Layout{layout, m.Transparent().Layout(), rgba8} {
			for range 30 {
				checkBlock(t, read(m.As(view), randomRect(random)), func(c, x, y int) float64 {
					switch {
					case !image.Pt(x, y).In(bounds):
						return 0
					case c < view.Colors():
						c = min(c, layout.Colors()-1)
					case layout.Alpha:
						c = layout.Colors()
					default:
						return 1
					}
					return stored(layout, c, x, y) / float64(layout.Depth.Max())
				})
			}
		}
	}
}

func TestRowGivesStoredSamples(t *testing.T) {
	for _, layout := range pixeltest.Layouts() {
		m, c := pixeltest.Draw(t, bounds, layout, pattern), layout.Channels()-1
		for y := bounds.Min.Y; y < bounds.Max.Y; y += 19 {
			var want []byte
			for x := bounds.Min.X; x < bounds.Max.X; x++ {
				want = append(want, binary.LittleEndian.AppendUint16(nil, uint16(stored(layout, c, x, y)))[:layout.Depth.Bytes()]...)
			}
			got := make([]byte, len(want))
			if m.Row(got, c, y); !bytes.Equal(got, want) {
				t.Fatalf("%v: row %d differs", layout, y)
			}
		}
	}
}

func TestAllConstructorsAgree(t *testing.T) {
	must := pixeltest.Must(t)
	for _, layout := range pixeltest.Layouts() {
		m := pixeltest.Draw(t, bounds, layout, pattern)
		if want := layout.Bytes(bounds.Size()) - layout.Bytes(image.Pt(pixel.TileSize, pixel.TileSize)); m.Bytes() != want {
			t.Errorf("%v: takes %d bytes, want %d with the flat tile left out", layout, m.Bytes(), want)
		}
		hinted := pixel.Extend(m, bounds, pixel.AllSides)
		for name, other := range map[string]*pixel.Image{
			"Render":              must(pixel.Render(t.Context(), pixeltest.WithoutHints(m), bounds)),
			"Render with hints":   must(pixel.Render(t.Context(), hinted, bounds)),
			"Render with alpha":   must(pixel.Render(t.Context(), m.Transparent(), bounds)),
			"RenderPieces":        must(pixel.RenderPieces(t.Context(), pixeltest.WithoutHints(m), bounds, image.Pt(64, 128))),
			"RenderPieces hinted": must(pixel.RenderPieces(t.Context(), hinted, bounds, image.Pt(256, 32))),
			"FromTiles":           must(pixel.FromTiles(bounds, layout, m.Tiles())),
			"Moved and back":      m.Moved(image.Pt(5, -9)).Moved(image.Pt(-5, 9)),
		} {
			if !other.Equal(m) {
				t.Errorf("%v: %s differs", layout, name)
			}
		}
	}
}

func TestEqualNoticesEachDifference(t *testing.T) {
	m := pixel.Solid(bounds, gray8, pixel.Color{})
	for name, other := range map[string]*pixel.Image{
		"place":  m.Moved(image.Pt(1, 0)),
		"depth":  pixel.Solid(bounds, pixel.MaskLayout(pixel.Depth16), pixel.Color{}),
		"colour": pixel.Solid(bounds, gray8, pixel.Color{R: 1}),
		"pixel":  pixeltest.Draw(t, bounds, gray8, func(_, x, y int) float64 { return float64(max(1-x*x-(y-99)*(y-99), 0)) }),
	} {
		if m.Equal(other) {
			t.Errorf("another %s is equal", name)
		}
	}
}

func TestSolid(t *testing.T) {
	m := pixel.Solid(bounds, rgba8, pixel.Color{R: 2, G: 0.5, B: -1, A: 0.2})
	checkBlock(t, read(m, bounds), func(c, _, _ int) float64 { return []float64{1, 128.0 / 255, 0, 0.2}[c] })
	if m.Bytes() != 0 || m.At(0, 0) != (pixel.Color{}) || m.At(0, 20).Neutral() {
		t.Errorf("takes %d bytes, and is %v outside and %v inside", m.Bytes(), m.At(0, 0), m.At(0, 20))
	}
	opaque := pixel.Solid(bounds, pixel.Layout{Depth: pixel.Depth16, Gray: true, Alpha: true}, pixel.Color{R: 1, A: 1})
	if opaque.Layout().Alpha || opaque.At(0, 20) != (pixel.Color{R: 1, G: 1, B: 1, A: 1}) {
		t.Errorf("opaque white is %v in %v", opaque.At(0, 20), opaque.Layout())
	}
}

func TestEmptyImagesAreAllAlike(t *testing.T) {
	empty := pixel.Solid(image.Rectangle{}, rgba8, pixel.Color{A: 1})
	for _, m := range []*pixel.Image{
		empty.Moved(image.Pt(3, 3)),
		pixeltest.Draw(t, image.Rect(4, 4, 4, 9), rgba8, pattern),
		pixeltest.Must(t)(pixel.Render(t.Context(), empty, image.Rectangle{Min: image.Pt(600, 600)})),
	} {
		if !m.Equal(empty) {
			t.Errorf("got %v in %v", m.Layout(), m.Bounds())
		}
		checkBlock(t, read(pixel.Extend(m, m.Bounds(), pixel.AllSides), image.Rect(-2, -2, 9, 9)), func(_, _, _ int) float64 { return 0 })
	}
}

func TestPatchedChangesOnlyTheTilesThatDiffer(t *testing.T) {
	m, spot := pixeltest.Draw(t, bounds, gray8, pattern), image.Rect(180, 260, 190, 275)
	before := pixeltest.Draw(t, bounds, gray8, pattern)
	changed := pixeltest.Draw(t, bounds, gray8, func(c, x, y int) float64 {
		if image.Pt(x, y).In(spot) && x < 183 {
			return 1
		}
		return pattern(c, x, y)
	})
	got := pixeltest.Must(t)(m.Patched(t.Context(), changed, spot))
	if !got.Equal(changed) || !m.Equal(before) {
		t.Fatal("the patch is wrong, or the original changed")
	}
	for _, cell := range []int{1, 2, 4, 5} {
		if &got.Tiles()[0][cell].Pix[0] != &m.Tiles()[0][cell].Pix[0] {
			t.Errorf("tile %d is not shared", cell)
		}
	}
}

func TestFromTilesRefusesInconsistentInput(t *testing.T) {
	square := image.Rect(0, 0, 2, 2)
	for name, c := range map[string]struct {
		rect   image.Rectangle
		layout pixel.Layout
		tiles  []pixel.Tile
	}{
		"channels":        {square, rgba8, []pixel.Tile{{}}},
		"depth":           {square, pixel.MaskLayout(12), []pixel.Tile{{}}},
		"tile count":      {square, gray8, []pixel.Tile{{}, {}}},
		"tile size":       {square, gray8, []pixel.Tile{{Pix: make([]byte, 3)}}},
		"fill":            {square, gray8, []pixel.Tile{{Fill: 256}}},
		"inverted bounds": {image.Rectangle{Min: image.Pt(600, 600)}, gray8, []pixel.Tile{{}}},
		"overflow":        {image.Rect(0, 0, 1<<40, 1<<40), gray8, nil},
	} {
		if _, err := pixel.FromTiles(c.rect, c.layout, [][]pixel.Tile{c.tiles}); err == nil {
			t.Errorf("accepted the wrong %s", name)
		}
	}
}

func sides(bits int) pixel.Sides {
	return pixel.Sides{Left: bits&1 != 0, Top: bits&2 != 0, Right: bits&4 != 0, Bottom: bits&8 != 0}
}

func TestExtendRepeatsTheChosenSides(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	m, inner := pixeltest.Draw(t, bounds, rgba8, pattern), image.Rect(200, 100, 290, 140)
	for bits := range 16 {
		repeat := sides(bits)
		src := pixel.Extend(m, inner, repeat)
		read(src, image.Rect(0, 0, 0, 5))
		for _, rect := range []image.Rectangle{inner.Inset(-3), inner.Inset(3), randomRect(random), randomRect(random), randomRect(random)} {
			checkBlock(t, read(src, rect), func(c, x, y int) float64 {
				clamp := func(v, from, to int, low, high bool) int {
					if v < from && low || v >= to && high {
						return min(max(v, from), to-1)
					}
					return v
				}
				x, y = clamp(x, inner.Min.X, inner.Max.X, repeat.Left, repeat.Right), clamp(y, inner.Min.Y, inner.Max.Y, repeat.Top, repeat.Bottom)
				if !image.Pt(x, y).In(bounds) {
					return 0
				}
				return stored(rgba8, c, x, y) / 255
			})
		}
	}
	if got := pixel.SidesReaching(image.Rect(0, 1, 12, 9), image.Rect(0, 0, 10, 10)); got != (pixel.Sides{Left: true, Right: true}) {
		t.Errorf("the sides that reach the canvas are %+v", got)
	}
}

func TestHintsAreTrue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	flats := 0
	for _, m := range []*pixel.Image{
		pixeltest.Draw(t, bounds, gray8, pattern), pixeltest.Patchwork(t, bounds, rgba8, pixel.TileSize), pixel.Solid(bounds, gray8, pixel.Color{}),
	} {
		for range 400 {
			src := []pixel.Source{m, m.Transparent()}[random.IntN(2)]
			src = pixel.Extend(src, []image.Rectangle{{}, bounds, randomRect(random)}[random.IntN(3)], sides(random.IntN(16)))
			hints, rect := pixel.HintsOf(src), randomRect(random)
			got, want := read(src, rect), read(pixel.Extend(src, hints.Core, pixel.AllSides), rect)
			if hints.Core.Empty() || !slices.EqualFunc(got.Planes, want.Planes, slices.Equal) {
				t.Fatalf("%v has detail outside the core %v", rect, hints.Core)
			}
			if hints.Flat(rect) {
				flats++
				checkBlock(t, got, func(c, _, _ int) float64 { return float64(got.Planes[c][0]) })
			}
		}
	}
	if flats < 600 {
		t.Errorf("only %d rectangles were known to be flat", flats)
	}
}

func TestBlockCopyAndPremultiply(t *testing.T) {
	src := read(pixel.Solid(bounds, rgba8, pixel.Color{R: 1, G: 0.6, A: 0.2}), image.Rect(0, 20, 15, 25))
	dst := read(pixel.Solid(bounds, rgba8, pixel.Color{B: 1}), image.Rect(5, 18, 30, 22))
	dst.Copy(src)
	overlap := func(color ...float64) func(c, x, y int) float64 {
		return func(c, x, y int) float64 {
			if image.Pt(x, y).In(src.Rect) {
				return color[c]
			}
			return 0
		}
	}
	dst.Premultiply()
	checkBlock(t, dst, overlap(0.2, 0.12, 0, 0.2))
	dst.Unpremultiply()
	checkBlock(t, dst, overlap(1, 0.6, 0, 0.2))
}

func TestParallel(t *testing.T) {
	calls := make([]atomic.Int32, 1000)
	if err := pixel.Parallel(t.Context(), len(calls), func(i int) error { calls[i].Add(1); return nil }); err != nil {
		t.Fatal(err)
	}
	for i := range calls {
		if calls[i].Load() != 1 {
			t.Fatalf("index %d ran %d times", i, calls[i].Load())
		}
	}
	// With so much work to do, these return only if the first failure stops the rest.
	ctx, cancel := context.WithCancel(t.Context())
	failure := errors.New("failure")
	failOnce := func(fail func() error) error {
		return pixel.Parallel(ctx, math.MaxInt, func(i int) error {
			if i == 3 {
				return fail()
			}
			return nil
		})
	}
	if err := failOnce(func() error { return failure }); !errors.Is(err, failure) {
		t.Errorf("an error gave %v", err)
	}
	if err := failOnce(func() error { panic("on purpose") }); fault.CodeOf(err) != fault.Internal {
		t.Errorf("a panic gave %v", err)
	}
	if err := failOnce(func() error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func BenchmarkRender(b *testing.B) {
	photo := pixeltest.Photograph(b, 6000, 4000)
	for b.Loop() {
		pixeltest.Must(b)(pixel.Render(b.Context(), pixeltest.Extended(photo), photo.Bounds()))
	}
}
