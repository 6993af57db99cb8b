package typeset

import (
	"context"
	"slices"
)

// Layout is shaped text. Its origin is at the top of the first line, and at the left edge, centre or right edge of
// every line, as Text.Align says. It never changes, and is safe for concurrent use.
type Layout struct {
	// Font is the face that the text is set in, as a value for Text.Font.
	Font string
	// Fallbacks are the other families that drew some of the text.
	Fallbacks []string
	// Synthetic are the families that lack the bold or italic asked for, and were thickened or slanted instead.
	Synthetic []string
	// Lines counts the lines after wrapping, blank ones included.
	Lines int
	// Width is that of the longest line. Height is the ascent and descent of the first, without any gap.
	Width, Height float64

	size   float64
	glyphs []placed
}

// placed is a glyph with its origin in the layout.
type placed struct {
	*glyph
	x, y float64
}

func (l *Library) shape(ctx context.Context, t Text) (*Layout, error) {
	fonts, err := newPicker(ctx, l, t)
	if err != nil {
		return nil, err
	}
	var paragraphs []paragraph
	for _, content := range t.paragraphs() {
		p, err := newParagraph(ctx, content, fonts)
		if err != nil {
			return nil, err
		}
		paragraphs = append(paragraphs, p)
	}
	if len(fonts.missing) > 0 {
		return nil, fonts.missingError()
	}
	setter := newLineSetter(t, fonts.primary)
	page := page{Layout: &Layout{Font: fonts.primaryName, size: t.Size}, text: t, primary: fonts.primary}
	for _, p := range paragraphs {
		lines, err := setter.wrap(ctx, p)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			runs, err := setter.shape(ctx, line.trimmed())
			if err != nil {
				return nil, err
			}
			reorder(runs)
			page.add(runs)
		}
	}
	if len(page.glyphs) == 0 {
		return nil, nothingToDraw()
	}
	return page.Layout, nil
}

// page stacks lines into a layout.
type page struct {
	*Layout
	text    Text
	primary *typeface
	// baseline and bottom belong to the last line.
	baseline, bottom float64
}

func (p *page) add(runs []run) {
	line, width, trailing := p.primary.metrics, 0.0, 0.0
	for _, r := range runs {
		own := r.typeface.metrics
		line.ascent, line.descent = max(line.ascent, own.ascent), max(line.descent, own.descent)
		if width += r.width; len(r.glyphs) > 0 {
			trailing = r.trailing
		}
	}
	if p.Lines > 0 && p.text.LineHeight > 0 {
		p.baseline += p.text.LineHeight * p.text.Size
	} else {
		p.baseline = p.bottom + line.ascent
	}
	p.bottom = p.baseline + line.descent + line.gap
	if p.Lines++; p.Lines == 1 {
		p.Height = line.ascent + line.descent
	}
	p.Width = max(p.Width, width-trailing)

	share, _ := p.text.Align.share()
	x := -share * (width - trailing)
	for _, r := range runs {
		for _, g := range r.glyphs {
			if !g.blank() {
				p.glyphs = append(p.glyphs, placed{g.glyph, x + g.x, p.baseline + g.y})
				p.credit(r.typeface, g.glyph)
			}
			x += g.advance
		}
	}
}

func (p *page) credit(t *typeface, g *glyph) {
	if t.familyKey != p.primary.familyKey && !slices.Contains(p.Fallbacks, t.Family) {
		p.Fallbacks = append(p.Fallbacks, t.Family)
	}
	if g.synthetic && !slices.Contains(p.Synthetic, t.Family) {
		p.Synthetic = append(p.Synthetic, t.Family)
	}
}
