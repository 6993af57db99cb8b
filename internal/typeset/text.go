// Package typeset turns text into pictures: it finds fonts, shapes and wraps lines, and draws the glyphs.
//
// Nothing is substituted silently. A font that is not installed or a character that no font has is an error, and
// a layout names every font that drew part of it.
package typeset

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-text/typesetting/harfbuzz"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"github.com/easel/easel/internal/fault"
)

// Align says which point of each line lies at x = 0.
type Align string

// The alignments. The empty one means Left.
const (
	Left   Align = "left"
	Center Align = "center"
	Right  Align = "right"
)

// Text is what to set, and how. Journals store it, so its tags are part of their format.
type Text struct {
	Content string `json:"text"`
	// Font is a family, a family and style, a PostScript name, or sans-serif, serif or monospace.
	// Empty means the embedded font.
	Font string `json:"font,omitempty"`
	// Size is the em, in pixels.
	Size   float64 `json:"size,omitempty"`
	Bold   bool    `json:"bold,omitempty"`
	Italic bool    `json:"italic,omitempty"`
	Align  Align   `json:"align,omitempty"`
	// LineHeight is the distance between baselines as a multiple of Size. Zero leaves it to the fonts.
	LineHeight float64 `json:"line_height,omitempty"`
	// LetterSpacing is added between letters, in pixels.
	LetterSpacing float64 `json:"letter_spacing,omitempty"`
	// Width is where lines wrap, in pixels. With zero, only line breaks end a line.
	Width float64 `json:"width,omitempty"`
}

const (
	mostCharacters = 100_000
	mostPixels     = 65_535
)

func (t Text) validate() error {
	for _, number := range []struct {
		name             string
		value, low, high float64
	}{
		{"size", t.Size, 0.1, mostPixels},
		{"line_height", t.LineHeight, 0, 100},
		{"letter_spacing", t.LetterSpacing, -mostPixels, mostPixels},
		{"width", t.Width, 0, mostPixels},
	} {
		if inside := number.value >= number.low && number.value <= number.high; !inside {
			return fault.New(fault.OutOfRange, "%s is %g, outside %g to %g", number.name, number.value, number.low, number.high)
		}
	}
	if _, known := t.Align.share(); !known {
		return fault.New(fault.InvalidArgument, "align is %q", t.Align).WithHint("Use left, center or right.")
	}
	if count := utf8.RuneCountInString(t.Content); count > mostCharacters {
		return fault.New(fault.LimitExceeded, "the text has %d characters, and the limit is %d", count, mostCharacters).
			WithHint("Split it over several layers.")
	}
	if !utf8.ValidString(t.Content) {
		return fault.New(fault.InvalidArgument, "the text is not valid UTF-8")
	}
	if !strings.ContainsFunc(t.Content, visible) {
		return nothingToDraw()
	}
	return nil
}

func nothingToDraw() error {
	return fault.New(fault.InvalidArgument, "the text is empty or only white space").
		WithHint("Give text with at least one visible character.")
}

// share is how much of a line lies to the left of the origin.
func (a Align) share() (share float64, known bool) {
	switch a {
	case Center:
		return 0.5, true
	case Right:
		return 1, true
	default:
		return 0, a == Left || a == ""
	}
}

func visible(r rune) bool { return !unicode.IsSpace(r) && !harfbuzz.IsDefaultIgnorable(r) }

// paragraphs splits the content at line breaks of every kind, and composes it so that equal texts get equal fonts.
func (t Text) paragraphs() []string {
	// Soft hyphens go because a break at one would need a hyphen drawn.
	content := strings.NewReplacer(
		"\r\n", "\n", "\r", "\n", "\v", "\n", "\f", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n",
		"\ufeff", "", "\u00ad", "",
	).Replace(t.Content)
	// Composing would swap the compatibility ideographs in people's names for other forms.
	composable := runes.Predicate(func(r rune) bool { return !unicode.Is(unicode.Han, r) })
	content, _, _ = transform.String(runes.If(composable, norm.NFC, nil), content)
	return strings.Split(content, "\n")
}
