package builtin

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
	"github.com/easel/easel/internal/typeset"
)

// graphiteFont is the one that Graphite carries, and sets all text in that names no stored font.
const graphiteFont = "Source Sans Pro"

// lettering is how a string is set.
type lettering struct {
	typeset.Text
	// slant is how far letters lean to the right for their height.
	slant float64
	// bottom is the lowest that a baseline may lie.
	bottom float64
	// words are what a path spells.
	words string
}

func textNodes() map[string]definition {
	return map[string]definition{
		"StringValue": giving(func(c *call) string { return c.text("string") }),
		"AsString":    giving(func(c *call) string { return c.text("value") }),
		"StringConcatenate": {run: func(c *call) value {
			first, second := c.text("first"), c.text("second")
			if !c.spend(float64(len(first) + len(second))) {
				return value{}
			}
			return c.item("first").with(first + second).value()
		}},
		// No bytes, as a font, mean Graphite's own. They are the one way to say so that its command line accepts.
		"StringToBytes": giving(func(c *call) any {
			if c.text("string") != "" {
				c.refuse("bytes other than the empty font")
			}
			return nil
		}),
		"Text": {run: text},
		"TextToVector": {run: func(c *call) value {
			source, words := c.item("string"), c.text("string")
			source.element = mesh.New(joined(c.outline(c.step, words, source.lettering))...)
			source.lettering = &lettering{words: words}
			return source.value()
		}},
		"TextToVectorGlyphs": {run: func(c *call) value {
			var items []*item
			source := c.item("string")
			glyphs := c.outline(c.step, c.text("string"), source.lettering)
			source.lettering = nil
			for _, g := range glyphs {
				items = c.gather(items, c.moved(*source.with(mesh.New(g.Outline...)), translation(g.Origin).Then(source.transform)))
			}
			return listOf(items)
		}},
	}
}

func text(c *call) value {
	l := &lettering{slant: tangent(c.number("letter_tilt")), bottom: math.Inf(1), Text: typeset.Text{
		Size: c.number("size"), LineHeight: max(c.number("line_height"), 1e-9), LetterSpacing: c.number("letter_spacing"),
		Align: typeset.Align(strings.ToLower(strings.TrimPrefix(string(c.choice("align")), "Align"))),
	}}
	if c.flag("has_max_width") {
		l.Width = c.number("max_width")
	}
	if c.flag("has_max_height") {
		l.bottom = c.number("max_height")
	}
	result := newItem(c.text("text"))
	result.lettering = l
	return result.value()
}

// outline sets text as Graphite does: in a box whose top left corner is the origin, with each line's letters in the
// middle of its height. s is the step to blame, if there is one.
func (f *frame) outline(s *step, words string, l *lettering) (glyphs []typeset.Glyph) {
	if l == nil {
		l = &lettering{bottom: math.Inf(1), Text: typeset.Text{Size: 24, LineHeight: 1.2}}
	}
	const workPerText, workPerByte = 200, 50
	if strings.TrimSpace(words) == "" || !f.spend(s, float64(workPerText+workPerByte*len(words))) {
		return nil
	}
	layout, err := f.shape(words, l.Text)
	if err != nil {
		f.blame(s, err)
		return nil
	}
	// Graphite counts the spacing after a line's last letter as part of the line.
	width := layout.Width
	if l.Width > 0 {
		width = l.Width - l.LetterSpacing
	}
	shift := vector.Point{X: width * map[typeset.Align]float64{typeset.Center: 0.5, typeset.Right: 1}[l.Align], Y: (l.LineHeight*l.Size - layout.Height) / 2}
	for g := range layout.Glyphs() {
		if g.Outline == nil {
			f.blame(s, fault.New(fault.FontNotFound, "the text has colour emoji, which have no outlines and which neither engine draws").
				WithHint("Take them out, and add them to the render in a document, with layer_add and text."))
		}
		if g.Origin = g.Origin.Plus(shift); g.Origin.Y <= l.bottom {
			g.Outline = mapped(g.Outline, pixel.Matrix{A: 1, B: -l.slant, D: 1})
			glyphs = append(glyphs, g)
		}
	}
	return glyphs
}

func (f *frame) shape(words string, t typeset.Text) (*typeset.Layout, error) {
	families, err := f.program.fonts.Families(f.ctx, graphiteFont)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(families, func(family typeset.Family) bool { return family.Name == graphiteFont }) {
		t.Font = graphiteFont
	}
	t.Content = words
	layout, err := f.program.fonts.Shape(f.ctx, t)
	if err != nil {
		return nil, err
	}
	if t.Font == "" {
		f.program.note(fmt.Sprintf("Text is set in %s, because Graphite's font, %s, is not installed.", layout.Font, graphiteFont))
	}
	for _, family := range layout.Fallbacks {
		f.program.note(fmt.Sprintf("Some characters are set in %s, because %s lacks them.", family, layout.Font))
	}
	return layout, nil
}

func joined(glyphs []typeset.Glyph) (subpaths []vector.Subpath) {
	for _, g := range glyphs {
		subpaths = append(subpaths, mapped(g.Outline, translation(g.Origin))...)
	}
	return subpaths
}
