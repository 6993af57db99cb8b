package typeset

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// exactCoverage samples the union of the glyphs on 64 lines to a pixel, by the non-zero rule.
func exactCoverage(layout *Layout, m pixel.Matrix) []float64 {
	const lines = 64
	marks, bounds := layout.project(m)
	coverage := make([]float64, bounds.Dx()*bounds.Dy())
	for line := range bounds.Dy() * lines {
		y := float64(bounds.Min.Y) + (float64(line)+0.5)/lines
		var crossings []point
		for _, mark := range marks {
			for _, contour := range mark.shape {
				for i := range contour {
					a, b := contour[i].plus(mark.at), contour[(i+1)%len(contour)].plus(mark.at)
					if a.y <= y != (b.y <= y) {
						crossings = append(crossings, point{a.x + (y-a.y)/(b.y-a.y)*(b.x-a.x) - float64(bounds.Min.X), math.Copysign(1, b.y-a.y)})
					}
				}
			}
		}
		slices.SortFunc(crossings, func(a, b point) int { return int(math.Copysign(1, a.x-b.x)) })
		winding := 0.0
		for i, crossing := range crossings {
			if winding += crossing.y; winding != 0 {
				for x := max(math.Floor(crossing.x), 0); x < min(crossings[i+1].x, float64(bounds.Dx())); x++ {
					coverage[line/lines*bounds.Dx()+int(x)] += (min(x+1, crossings[i+1].x) - max(x, crossing.x)) / lines
				}
			}
		}
	}
	return coverage
}

func TestCoverageIsExact(t *testing.T) {
	for name, c := range map[string]struct {
		text      Text
		m         pixel.Matrix
		tolerance float64
	}{
		"small":        {Text{Content: "Quick, 8 & @", Size: 11.3}, pixel.Translation(0.3, -7.6), 0.02},
		"across tiles": {Text{Content: "W/", Size: 500}, pixel.Rotation(31).Then(pixel.Translation(-40000, 9)), 0.02},
		"mirrored":     {Text{Content: "Rg", Size: 40}, pixel.Matrix{A: -3, B: 0.5, D: 1}, 0.02},
		"overlapping":  {Text{Content: "HOHE", Size: 40, LetterSpacing: -14}, pixel.Translation(0, 0.4), 0.13},
		"coincident":   {Text{Content: "O\nO", Size: 40, LineHeight: 1e-9}, pixel.Identity, 0.15},
	} {
		layout := shapeText(t, libraryIn(""), c.text)
		got := samples(render(t, layout, c.m, black), layout.Bounds(c.m)).Alpha
		worst := 0.0
		for i, want := range exactCoverage(layout, c.m) {
			worst = max(worst, math.Abs(float64(got[i])-want))
		}
		if worst > c.tolerance {
			t.Errorf("%s: a pixel is off by %.3f", name, worst)
		}
	}
}

func TestBoundsAreTight(t *testing.T) {
	layout := shapeText(t, libraryIn(""), Text{Content: "Jig\nsaw", Align: Center, Italic: true})
	for _, m := range []pixel.Matrix{pixel.Identity, pixel.Rotation(40), pixel.Scaling(-0.3, 2)} {
		bounds, picture := layout.Bounds(m), render(t, layout, m, black)
		if picture.Bounds() != bounds {
			t.Errorf("the picture covers %v, want %v", picture.Bounds(), bounds)
		}
		var inked image.Rectangle
		for i, alpha := range samples(picture, bounds).Alpha {
			if alpha > 0 {
				inked = inked.Union(image.Rect(0, 0, 1, 1).Add(bounds.Min).Add(image.Pt(i%bounds.Dx(), i/bounds.Dx())))
			}
		}
		if !bounds.Inset(1).In(inked) {
			t.Errorf("the bounds are %v, and the ink only %v", bounds, inked)
		}
		if got, want := inkOf(t, layout, m), inkOf(t, layout, pixel.Identity)*math.Abs(m.Determinant()); !near(got, want, want/300) {
			t.Errorf("under %v the ink is %.1f, want %.1f", m, got, want)
		}
	}
}

func TestExtremeTransforms(t *testing.T) {
	layout := shapeText(t, libraryIn(""), Text{Content: "so"})
	for _, m := range []pixel.Matrix{{}, pixel.Scaling(1, 0), pixel.Translation(math.NaN(), 0), pixel.Translation(1e30, 0)} {
		if _, err := layout.Render(t.Context(), m, black, pixel.Depth8); fault.CodeOf(err) != fault.OutOfRange {
			t.Errorf("under %v: got %v", m, err)
		}
	}
	if size := layout.Bounds(pixel.Scaling(1e6, 1e6)).Size(); size.X < 1e7 || size.Y < 1e7 {
		t.Errorf("a huge text measures %v", size)
	}
}

func TestTranslucentInkIsStraightAndNotDoubled(t *testing.T) {
	layout := shapeText(t, libraryIn(""), Text{Content: "MMM", LetterSpacing: -70})
	ink := pixel.Color{R: 1, G: 0.4, B: 0.2, A: 0.6}
	for _, depth := range []pixel.Depth{pixel.Depth8, pixel.Depth16} {
		picture := must(layout.Render(t.Context(), pixel.Identity, ink, depth))
		if want := (pixel.Layout{Depth: depth, Alpha: true}); picture.Layout() != want {
			t.Errorf("the layout is %v, want %v", picture.Layout(), want)
		}
		block := samples(picture, picture.Bounds())
		if darkest := slices.Max(block.Alpha); !near(float64(darkest), 0.6, 1e-4) {
			t.Errorf("the highest alpha is %g", darkest)
		}
		if low, high := slices.Min(block.Color[1]), slices.Max(block.Color[1]); low != high || !near(float64(low), 0.4, 1e-4) {
			t.Errorf("green runs from %g to %g", low, high)
		}
	}
}

func square(corners ...font.SegmentPoint) *glyph {
	g := &glyph{toLayout: pixel.Identity}
	for _, corner := range corners {
		g.outline.segments = append(g.outline.segments, font.Segment{Op: ot.SegmentOpLineTo, Args: [3]font.SegmentPoint{corner}})
	}
	return g
}

func TestWindingDoesNotMatter(t *testing.T) {
	a, b, c, d := font.SegmentPoint{}, font.SegmentPoint{X: 10}, font.SegmentPoint{X: 10, Y: 10}, font.SegmentPoint{Y: 10}
	one, other := square(a, b, c, d), square(d, c, b, a)
	layout := &Layout{glyphs: []placed{{one, 0, 0}, {other, 5, 0}}}
	if ink := inkOf(t, layout, pixel.Identity); !near(ink, 150, 0.01) {
		t.Errorf("opposite squares cover %g, want 150", ink)
	}
	one.outline.growth, other.outline.growth = 1, 1
	if ink := inkOf(t, layout, pixel.Identity); !near(ink, 17*12, 0.01) {
		t.Errorf("emboldened, they cover %g, want %d", ink, 17*12)
	}
}

func TestLargeTextNeedsLittleMoreThanItsPixels(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	layout := shapeText(t, libraryIn(""), Text{Content: "L\nT", Size: 2000, LineHeight: 4})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	size := must(layout.Render(t.Context(), pixel.Rotation(45), black, pixel.Depth8)).Bounds().Size()
	runtime.ReadMemStats(&after)
	// The race detector empties pools at random, which needs the room left here.
	if allocated, floats := after.TotalAlloc-before.TotalAlloc, uint64(16*size.X*size.Y); allocated > floats/2 {
		t.Errorf("allocated %d bytes for %v pixels", allocated, size)
	}
}

func TestSyntheticStyles(t *testing.T) {
	l := libraryWith(t, testFont("Plain", nil))
	plain := shapeText(t, l, Text{Content: "H", Font: "Plain"})
	bold := shapeText(t, l, Text{Content: "H", Font: "Plain", Bold: true})
	italic := shapeText(t, l, Text{Content: "H", Font: "Plain", Italic: true})
	if plain.Synthetic != nil || !slices.Equal(bold.Synthetic, []string{"Plain"}) || !slices.Equal(italic.Synthetic, []string{"Plain"}) {
		t.Errorf("synthetic: %v, %v and %v", plain.Synthetic, bold.Synthetic, italic.Synthetic)
	}
	if ratio := inkOf(t, bold, pixel.Identity) / inkOf(t, plain, pixel.Identity); ratio < 1.3 || ratio > 1.6 {
		t.Errorf("bold has %.2f times the ink", ratio)
	}
	upright, slanted := plain.Bounds(pixel.Identity), italic.Bounds(pixel.Identity)
	if lean := float64(slanted.Max.X - upright.Max.X); slanted.Min != upright.Min || !near(lean, float64(upright.Dy())*math.Tan(12*math.Pi/180), 1) {
		t.Errorf("italic covers %v, and upright %v", slanted, upright)
	}
}

var palette = pack(0, 1, 1, 1, uint32(14), 0, []byte{0, 0, 255, 255})

func TestLayeredColorGlyphs(t *testing.T) {
	base, red, own := referenceGlyph('A'), referenceGlyph('█'), referenceGlyph('▄')
	layers := pack(base, 0, 2, red, 0, own, 0xffff)
	for name, colors := range map[string][]byte{
		"flat": pack(0, 1, uint32(14), uint32(20), 2, layers),
		"flat beside a newer drawing": pack(1, 1, uint32(34), uint32(40), 2, []uint32{48, 0, 0, 0, 0}, layers,
			uint32(1), base, uint32(10), []byte{2}, 0, 0x4000),
	} {
		l := libraryWith(t, testFont("Layered", map[string][]byte{"COLR": colors, "CPAL": palette}))
		picture := render(t, shapeText(t, l, Text{Content: "A", Font: "Layered"}), pixel.Identity, pixel.Color{B: 1, A: 1})
		if top, bottom := picture.At(20, 20), picture.At(20, 100); top != (pixel.Color{R: 1, A: 1}) || bottom != (pixel.Color{B: 1, A: 1}) {
			t.Errorf("%s: the layers are %v and %v, want red and the text's blue", name, top, bottom)
		}
	}
}

// bitmapTable gives the glyph of 'A' a picture, at 20 pixels to the em.
func bitmapTable(picture []byte) []byte {
	offsets := make([]uint32, reference().NumGlyphs()+1)
	for i := range offsets {
		offsets[i] = uint32(4 + 4*len(offsets))
		if i > int(referenceGlyph('A')) {
			offsets[i] += uint32(8 + len(picture))
		}
	}
	return pack(1, 1, uint32(1), uint32(12), 20, 72, offsets, 2, 0, "png ", picture)
}

func TestBitmapGlyphs(t *testing.T) {
	source := image.NewNRGBA(image.Rect(0, 0, 10, 10))
	draw.Draw(source, source.Rect, image.NewUniform(color.NRGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	draw.Draw(source, image.Rect(0, 5, 10, 10), image.NewUniform(color.NRGBA{G: 255, A: 128}), image.Point{}, draw.Src)
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, source); err != nil {
		t.Fatal(err)
	}
	l := libraryWith(t, testFont("Pictures", map[string][]byte{"sbix": bitmapTable(encoded.Bytes()), "cmap": characterTable('😀', 'A')}))
	layout := shapeText(t, l, Text{Content: "😀", Bold: true})
	if bounds := layout.Bounds(pixel.Identity); bounds != image.Rect(10, 44, 60, 95) {
		t.Errorf("the picture covers %v", bounds)
	}
	if !slices.Equal(layout.Fallbacks, []string{"Pictures"}) || layout.Synthetic != nil {
		t.Errorf("fallbacks %v, synthetic %v", layout.Fallbacks, layout.Synthetic)
	}
	picture := render(t, layout, pixel.Identity, pixel.Color{B: 1, A: 0.5})
	top, bottom := picture.At(30, 50), picture.At(30, 90)
	if top.R != 1 || top.B != 0 || !near(float64(top.A), 0.5, 0.01) || bottom.G != 1 || !near(float64(bottom.A), 0.25, 0.01) {
		t.Errorf("the halves are %v and %v", top, bottom)
	}
}

func TestGlyphsThatCannotBeDrawnNeverVanish(t *testing.T) {
	blank, drawing := referenceGlyph('\u00a0'), `<svg xmlns="http://www.w3.org/2000/svg"/>`
	for name, changes := range map[string]map[string][]byte{
		"SVG": {"cmap": characterTable('語', '\u00a0'), "SVG\x20": pack(0, uint32(10), uint32(0), 1, blank, blank, uint32(14), uint32(len(drawing)), drawing)},
		"gradient": {"cmap": characterTable('語', '\u00a0'), "CPAL": palette, "COLR": pack(1, 0, []uint32{0, 0}, 0, []uint32{34, 0, 0, 0, 0},
			uint32(1), blank, uint32(10), []byte{2}, 0, 0x4000)},
	} {
		t.Run(name, func(t *testing.T) {
			exotic, text := testFont("Exotic", changes), Text{Content: "a語", Size: 9, Font: "Exotic"}
			wantFault(t, libraryWith(t, exotic), text, fault.FontNotFound, "語")
			l := libraryWith(t, exotic, testFont("Plain", map[string][]byte{"cmap": characterTable('語', 'A')}))
			if got := shapeText(t, l, text).Fallbacks; !slices.Equal(got, []string{"Go", "Plain"}) {
				t.Errorf("the fallbacks are %v", got)
			}
		})
	}
}
