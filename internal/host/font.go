package host

import (
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/typeset"
)

// FontStyle is a font's name taken apart. Weights other than bold stay in the family, as in Lato Light.
type FontStyle struct {
	Family       string
	Bold, Italic bool
}

// StyleOf takes a family and its style apart.
func StyleOf(name string) (s FontStyle) {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == ' ' || r == '-' })
	for ; len(words) > 1; words = words[:len(words)-1] {
		word := strings.ToLower(words[len(words)-1])
		if !slices.Contains([]string{"regular", "book", "roman", "normal", "bold", "italic", "oblique", "bolditalic", "boldoblique"}, word) ||
			word == "roman" && strings.EqualFold(words[len(words)-2], "new") {
			break
		}
		s.Bold = s.Bold || strings.HasPrefix(word, "bold")
		s.Italic = s.Italic || strings.HasSuffix(word, "italic") || strings.HasSuffix(word, "oblique")
	}
	s.Family = strings.Join(words, " ")
	return s
}

func foldedStyleOf(name string) FontStyle {
	s := StyleOf(name)
	s.Family = strings.ToLower(strings.ReplaceAll(s.Family, " ", ""))
	return s
}

// FindFont returns which of an app's fonts, each a family and its style, a text asks for.
func FindFont(app string, names []string, text typeset.Text) (int, error) {
	wanted := foldedStyleOf(text.Font)
	wanted.Bold, wanted.Italic = wanted.Bold || text.Bold, wanted.Italic || text.Italic
	var family []string
	for i, name := range names {
		switch style := foldedStyleOf(name); {
		case style == wanted:
			return i, nil
		case style.Family == wanted.Family:
			family = append(family, name)
		}
	}
	if family != nil {
		return 0, fault.New(fault.FontNotFound, "%s has the font %q, but not in that style", app, text.Font).
			WithHint("Use one of the candidates.").WithCandidates(family)
	}
	return 0, fault.New(fault.FontNotFound, "%s has no font %q", app, text.Font).
		WithHint("Use sans-serif, serif, monospace or an installed family. The font Go is only in the host canvas.").Suggest(text.Font, names)
}
