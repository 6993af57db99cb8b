package typeset

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype/tables"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"

	"github.com/easel/easel/internal/pixel"
)

// typeface is a face made ready for one text. It is not safe for concurrent use.
type typeface struct {
	*face
	parsed *parsedFont
	sized  *font.Face
	shaper *harfbuzz.Font
	buffer *harfbuzz.Buffer
	glyphs map[font.GID]*glyph

	// scale is the pixels in a font unit.
	scale   float64
	metrics metrics
	// embolden and slant stand in for a style that the family lacks.
	embolden, slant bool
}

const (
	// syntheticSlant is the tangent of 12 degrees.
	syntheticSlant = 0.2126
	// syntheticGrowth is how far synthetic bold moves each edge outwards, in ems.
	syntheticGrowth = 0.018
)

// metrics are in pixels.
type metrics struct{ ascent, descent, gap, space float64 }

func (l *Library) newTypeface(f *face, size float64, want aspect) (_ *typeface, err error) {
	defer func() {
		if err != nil {
			err = f.damaged(err)
		}
	}()
	defer recoverDamage(&err)
	parsed, err := l.fonts.load(f)
	if err != nil {
		return nil, err
	}
	sized := font.NewFace(parsed.Font)
	sized.SetVariations(f.Variations)
	t := &typeface{
		face: f, parsed: parsed, sized: sized, shaper: harfbuzz.NewFont(sized), buffer: harfbuzz.NewBuffer(),
		glyphs:   map[font.GID]*glyph{},
		scale:    size / float64(parsed.Upem()),
		embolden: want.bold() && !f.Aspect.bold(),
		slant:    want.Italic && !f.Aspect.Italic,
	}
	pixels := func(units float32) float64 { return float64(units) * t.scale }
	extents := t.shaper.ExtentsForDirection(harfbuzz.LeftToRight)
	t.metrics = metrics{pixels(extents.Ascender), -pixels(extents.Descender), pixels(extents.LineGap), size / 4}
	if space, found := sized.NominalGlyph(' '); found && sized.HorizontalAdvance(space) > 0 {
		t.metrics.space = pixels(sized.HorizontalAdvance(space))
	}
	return t, nil
}

// shaped is a glyph in a run. Distances are in pixels, and y grows downwards.
type shaped struct {
	*glyph
	// cluster is the index of the first character that the glyph stands for.
	cluster       int
	advance, x, y float64
}

var errUndrawable = errors.New("it lacks a glyph, or holds it in a form that cannot be drawn")

// shape returns the glyphs of text[start:end] from left to right. The rest of text is context for joining.
func (t *typeface) shape(text []rune, start, end int, script language.Script, rightToLeft bool, features []harfbuzz.Feature) (_ []shaped, err error) {
	defer recoverDamage(&err)
	t.buffer.Clear()
	t.buffer.Flags = harfbuzz.RemoveDefaultIgnorables
	t.buffer.Props = harfbuzz.SegmentProperties{Script: script, Direction: harfbuzz.LeftToRight}
	if rightToLeft {
		t.buffer.Props.Direction = harfbuzz.RightToLeft
	}
	t.buffer.AddRunes(text, start, end-start)
	t.buffer.Shape(t.shaper, features)
	glyphs := make([]shaped, len(t.buffer.Info))
	for i, info := range t.buffer.Info {
		g, known := t.glyphs[info.Glyph]
		if !known {
			g = t.load(info.Glyph)
			t.glyphs[info.Glyph] = g
		}
		if g == nil {
			return nil, errUndrawable
		}
		position := t.buffer.Pos[i]
		x, y := t.toLayout(g.synthetic).Apply(float64(position.XOffset), float64(position.YOffset))
		glyphs[i] = shaped{g, info.Cluster, float64(position.XAdvance) * t.scale, x, y}
	}
	return glyphs, nil
}

// toLayout maps font units to pixels from a glyph's origin.
func (t *typeface) toLayout(synthetic bool) pixel.Matrix {
	m := pixel.Scaling(t.scale, -t.scale)
	if synthetic && t.slant {
		m.B = syntheticSlant * t.scale
	}
	return m
}

// glyph is a drawing: an outline in the text's colour, outlines in colours of their own, a bitmap, or nothing.
type glyph struct {
	// toLayout maps the drawing's own coordinates to pixels from the glyph's origin.
	toLayout pixel.Matrix
	outline  outline
	layers   []colorLayer
	bitmap   *image.RGBA
	// synthetic says that the outline is emboldened or slanted.
	synthetic bool
}

type colorLayer struct {
	outline outline
	// color is nil for the text's own.
	color color.Color
}

func (g *glyph) blank() bool {
	return len(g.outline.segments) == 0 && g.layers == nil && g.bitmap == nil
}

// load returns nil for a glyph that is missing or cannot be drawn.
func (t *typeface) load(id font.GID) *glyph {
	if id == 0 {
		return nil
	}
	if space, _ := t.sized.NominalGlyph(' '); id == space {
		return &glyph{}
	}
	if paint, found := t.parsed.flatColor.Search(tables.GlyphID(id)); found {
		return t.loadLayers(paint.(tables.PaintColrLayersResolved))
	}
	if bitmap, found := t.sized.GlyphDataBitmap(id); found && bitmap.Format == font.PNG {
		return t.loadBitmap(id, bitmap)
	}
	data, readable := t.sized.GlyphDataOutline(id)
	if !readable {
		return nil
	}
	if !slices.ContainsFunc(data.Segments, func(s font.Segment) bool { return s.Args[0] != data.Segments[0].Args[0] }) {
		// An empty outline is a space, unless the real drawing is of another kind.
		if _, plain := t.sized.GlyphData(id).(font.GlyphOutline); !plain && t.hasInk(id) {
			return nil
		}
		return &glyph{}
	}
	g := &glyph{toLayout: t.toLayout(true), outline: outline{segments: data.Segments}, synthetic: t.embolden || t.slant}
	if t.embolden {
		g.outline.growth = syntheticGrowth * float64(t.parsed.Upem())
	}
	return g
}

// hasInk is false for the blank one-bit bitmaps that go with the spaces of fonts tuned for small sizes.
func (t *typeface) hasInk(id font.GID) bool {
	bitmap, found := t.sized.GlyphDataBitmap(id)
	return !found || slices.ContainsFunc(bitmap.Data, func(bits byte) bool { return bits != 0 })
}

func (t *typeface) loadLayers(layers []tables.Layer) *glyph {
	g := &glyph{toLayout: t.toLayout(false)}
	for _, layer := range layers {
		data, readable := t.sized.GlyphDataOutline(font.GID(layer.GlyphID))
		if !readable {
			return nil
		}
		loaded := colorLayer{outline: outline{segments: data.Segments}}
		if palette := t.parsed.CPAL[0]; int(layer.PaletteIndex) < len(palette) {
			entry := palette[layer.PaletteIndex]
			loaded.color = color.NRGBA{entry.Red, entry.Green, entry.Blue, entry.Alpha}
		}
		g.layers = append(g.layers, loaded)
	}
	return g
}

func (t *typeface) loadBitmap(id font.GID, bitmap font.GlyphBitmap) *glyph {
	const longestSide = 4096
	if header, err := png.DecodeConfig(bytes.NewReader(bitmap.Data)); err != nil || max(header.Width, header.Height) > longestSide {
		return nil
	}
	decoded, err := png.Decode(bytes.NewReader(bitmap.Data))
	box, found := t.sized.GlyphExtents(id)
	if err != nil || !found || box.Width == 0 || box.Height == 0 {
		return nil
	}
	bounds := decoded.Bounds()
	toFont := pixel.Matrix{
		A: float64(box.Width) / float64(bounds.Dx()), D: float64(box.Height) / float64(bounds.Dy()),
		X: float64(box.XBearing), Y: float64(box.YBearing),
	}
	g := &glyph{toLayout: toFont.Then(t.toLayout(false)), bitmap: image.NewRGBA(bounds)}
	draw.Draw(g.bitmap, bounds, decoded, bounds.Min, draw.Src)
	return g
}
