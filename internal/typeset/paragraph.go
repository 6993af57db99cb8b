package typeset

import (
	"context"
	"reflect"
	"slices"
	"unicode"

	"github.com/go-text/typesetting/bidi"
	"github.com/go-text/typesetting/harfbuzz"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/segmenter"
)

// paragraph is the text between two line breaks, with what is known of each character.
type paragraph struct {
	text       []rune
	characters []character
}

type character struct {
	setting
	startsCluster bool
	// startsWord says that a line may break before this character.
	startsWord bool
}

// setting is what the characters of a run share.
type setting struct {
	typeface *typeface
	script   language.Script
	// level is the depth of nesting in changes of direction. Odd levels run from right to left.
	level int
}

func newParagraph(ctx context.Context, content string, fonts *picker) (paragraph, error) {
	text := []rune(content)
	p := paragraph{text, make([]character, len(text))}
	if len(text) == 0 {
		return p, nil
	}
	var segments segmenter.Segmenter
	segments.Init(text)
	for words := segments.LineIterator(); words.Next(); {
		p.characters[words.Line().Offset].startsWord = true
	}
	// Digits, spaces and punctuation count as the script before them, or at the start as the first one.
	letter := ' '
	if i := slices.IndexFunc(text, hasScript); i >= 0 {
		letter = text[i]
	}
	for clusters := segments.GraphemeIterator(); clusters.Next(); {
		cluster := clusters.Grapheme()
		characters := p.characters[cluster.Offset:][:len(cluster.Text)]
		characters[0].startsCluster = true
		if i := slices.IndexFunc(cluster.Text, hasScript); i >= 0 {
			letter = cluster.Text[i]
		}
		for i := range characters {
			characters[i].script = language.LookupScript(letter)
		}
		switch {
		case cluster.Text[0] == '\t':
			characters[0].typeface = fonts.primary
		case cluster.Offset > 0 && !slices.ContainsFunc(cluster.Text, takesRoom):
			// A change of font here would part the letters on both sides.
			for i := range characters {
				characters[i].typeface = p.characters[cluster.Offset-1].typeface
			}
		default:
			if err := fonts.assign(ctx, cluster.Text, letter, characters); err != nil {
				return p, err
			}
		}
	}
	p.resolveLevels()
	return p, nil
}

func hasScript(r rune) bool {
	script := language.LookupScript(r)
	return script.Strong() && script != language.Unknown
}

func takesRoom(r rune) bool { return !harfbuzz.IsDefaultIgnorable(r) }

// hangs reports whether r is a space at which lines break.
func hangs(r rune) bool { return unicode.IsSpace(r) && r != '\u00a0' && r != '\u2007' && r != '\u202f' }

// resolveLevels runs the bidirectional algorithm, with the direction of the first letter as the paragraph's.
func (p paragraph) resolveLevels() {
	// The package's runs merge levels of one direction, which misplaces a number that ends a Hebrew phrase in
	// English. It offers the levels themselves in no other way.
	levels := reflect.ValueOf(new(bidi.Paragraph).Segment(p.text, bidi.Neutral)).FieldByName("levels")
	for i := range levels.Len() {
		p.characters[i].level = int(levels.Index(i).Int())
	}
}

// runEnd returns where the run that begins at start ends. A tab is a run of its own.
func (p paragraph) runEnd(start int) int {
	end := start + 1
	for end < len(p.text) && p.characters[end].setting == p.characters[start].setting && p.text[start] != '\t' && p.text[end] != '\t' {
		end++
	}
	return end
}

func (p paragraph) slice(start, end int) paragraph {
	return paragraph{p.text[start:end], p.characters[start:end]}
}

// trimmed drops the white space that hangs past the end of a line.
func (p paragraph) trimmed() paragraph {
	end := len(p.text)
	for end > 0 && hangs(p.text[end-1]) {
		end--
	}
	return p.slice(0, end)
}
