package typeset

import (
	"cmp"
	"context"
	"math"
	"slices"
	"unicode"

	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"
)

// The shaping package's line wrapper is not used: it orders runs by direction alone, does not shape again at a
// break, and rounds the size to whole pixels.

// lineSetter shapes and wraps the paragraphs of one text.
type lineSetter struct {
	spacing, width, tabWidth float64
	features                 []harfbuzz.Feature
}

func newLineSetter(t Text, primary *typeface) lineSetter {
	const spacesInTab = 8
	s := lineSetter{spacing: t.LetterSpacing, width: t.Width, tabWidth: spacesInTab * primary.metrics.space}
	if s.spacing != 0 {
		// A ligature would keep its letters tight in a spaced word.
		for _, tag := range []string{"liga", "clig"} {
			s.features = append(s.features, harfbuzz.Feature{Tag: ot.MustNewTag(tag), End: harfbuzz.FeatureGlobalEnd})
		}
	}
	return s
}

// run is a stretch of a line in one setting. Its glyphs go from left to right.
type run struct {
	setting
	glyphs []shaped
	width  float64
	// trailing is the part of width that is letter spacing after the rightmost glyph.
	trailing float64
}

// shape returns the runs of a line in the order of the text.
func (s lineSetter) shape(ctx context.Context, line paragraph) ([]run, error) {
	var runs []run
	x := 0.0
	for start := 0; start < len(line.text); {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		end := line.runEnd(start)
		r := run{setting: line.characters[start].setting}
		if line.text[start] == '\t' {
			r.width = s.nextTab(x) - x
			r.glyphs = []shaped{{glyph: &glyph{}, cluster: start, advance: r.width}}
		} else {
			var err error
			if r.glyphs, err = r.typeface.shape(line.text, start, end, r.script, r.level%2 == 1, s.features); err != nil {
				return nil, r.typeface.damaged(err)
			}
			s.space(&r, line.text)
		}
		x += r.width
		runs, start = append(runs, r), end
	}
	return runs, nil
}

func (s lineSetter) nextTab(x float64) float64 {
	const rounding = 1e-9
	return (math.Floor(x/s.tabWidth+rounding) + 1) * s.tabWidth
}

// space adds the letter spacing after each cluster, except within words whose letters join, and measures the run.
func (s lineSetter) space(r *run, text []rune) {
	joined := slices.Contains([]language.Script{
		language.Arabic, language.Syriac, language.Nko, language.Mongolian, language.Mandaic, language.Adlam,
	}, r.script)
	for i := range r.glyphs {
		g := &r.glyphs[i]
		endsCluster := i+1 == len(r.glyphs) || r.glyphs[i+1].cluster != g.cluster
		r.trailing = 0
		if endsCluster && (!joined || !unicode.IsLetter(text[g.cluster])) {
			r.trailing = s.spacing
		}
		g.advance += r.trailing
		r.width += g.advance
	}
}

// wrap breaks a paragraph into lines that are filled in turn. A word wider than a line breaks between clusters.
func (s lineSetter) wrap(ctx context.Context, p paragraph) ([]paragraph, error) {
	if s.width == 0 {
		return []paragraph{p}, nil
	}
	runs, err := s.shape(ctx, p)
	if err != nil {
		return nil, err
	}
	advances := make([]float64, len(p.text))
	for _, r := range runs {
		for _, g := range r.glyphs {
			advances[g.cluster] += g.advance
		}
	}
	var lines []paragraph
	for {
		end := s.lineEnd(p, advances)
		lines = append(lines, p.slice(0, end))
		if end == len(p.text) {
			return lines, nil
		}
		p, advances = p.slice(end, len(p.text)), advances[end:]
	}
}

// lineEnd returns how many characters of p go on its first line.
func (s lineSetter) lineEnd(p paragraph, advances []float64) int {
	const rounding = 1e-6
	x, word, cluster, begun := 0.0, 0, 0, false
	for i, r := range p.text {
		if begun && p.characters[i].startsWord {
			word = i
		}
		if begun && p.characters[i].startsCluster && advances[i] != 0 {
			cluster = i
		}
		if r == '\t' {
			x = s.nextTab(x)
		} else {
			x += advances[i]
		}
		if hangs(r) || !takesRoom(r) {
			continue
		}
		begun = true
		if end := cmp.Or(word, cluster); end > 0 && x-s.spacing > s.width+rounding {
			return end
		}
	}
	return len(p.text)
}

// reorder puts runs in the order in which they are seen, by rule L2 of the bidirectional algorithm.
func reorder(runs []run) {
	deepest := 0
	for _, r := range runs {
		deepest = max(deepest, r.level)
	}
	for level := deepest; level > 0; level-- {
		for start := 0; start < len(runs); start++ {
			end := start
			for end < len(runs) && runs[end].level >= level {
				end++
			}
			slices.Reverse(runs[start:end])
			start = end
		}
	}
}
