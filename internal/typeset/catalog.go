package typeset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/easel/easel/internal/fault"
)

// face is one style of one font.
type face struct {
	*fontRecord
	*style
	file *fontFile

	familyKey string
}

func (f *face) fullName() string { return f.Family + " " + f.Name }

// catalog maps the key of each family's name to its faces, in the order in which a menu would show them.
type catalog map[string][]*face

// newCatalog gathers the files' faces. Of two with the same family and style, the first wins.
func newCatalog(files []*fontFile) catalog {
	c := catalog{}
	seen := map[[2]string]bool{}
	for _, file := range files {
		for i := range file.Fonts {
			record := &file.Fonts[i]
			key := nameKey(record.Family)
			// macOS starts its private fonts with a dot. The others claim every character, and draw a box or nothing.
			if strings.HasPrefix(record.Family, ".") || slices.Contains([]string{"", "lastresort", "adobeblank", "adobenotdef"}, key) {
				continue
			}
			for j := range record.Styles {
				if id := [2]string{key, nameKey(record.Styles[j].Name)}; !seen[id] {
					seen[id] = true
					c[key] = append(c[key], &face{record, &record.Styles[j], file, key})
				}
			}
		}
	}
	for _, faces := range c {
		slices.SortStableFunc(faces, func(a, b *face) int {
			return cmp.Or(
				trueFirst(a.Aspect.Stretch == 1, b.Aspect.Stretch == 1),
				cmp.Compare(a.Aspect.Stretch, b.Aspect.Stretch),
				cmp.Compare(a.Aspect.Weight, b.Aspect.Weight),
				trueFirst(!a.Aspect.Italic, !b.Aspect.Italic),
			)
		})
	}
	return c
}

// trueFirst orders true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// nameKey is a name without what people vary when they type it: case, spaces, hyphens and quotation marks.
func nameKey(name string) string {
	return strings.Map(func(r rune) rune {
		if !visible(r) || strings.ContainsRune(`-_,"'`, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

// styleKey gives the same result for the keys of styles that foundries spell differently.
func styleKey(key string) string {
	for _, synonym := range [][2]string{
		{"oblique", "italic"}, {"demi", "semi"}, {"ultra", "extra"},
		{"regular", ""}, {"normal", ""}, {"roman", ""}, {"book", ""},
	} {
		key = strings.ReplaceAll(key, synonym[0], synonym[1])
	}
	if before, after, italic := strings.Cut(key, "italic"); italic {
		return before + after + "italic"
	}
	return key
}

func styleNames(faces []*face) []string {
	names := make([]string, len(faces))
	for i, f := range faces {
		names[i] = f.Name
	}
	return names
}

// find returns the face with the name, or nil.
func (c catalog) find(name string) *face {
	key := nameKey(name)
	if faces := c[key]; faces != nil {
		return nearest(faces, aspect{Weight: regularWeight, Stretch: 1})
	}
	for _, spelling := range []func(string) string{func(key string) string { return key }, styleKey} {
		for end := len(key) - 1; end > 0; end-- {
			for _, f := range c[key[:end]] {
				if spelling(nameKey(f.Name)) == spelling(key[end:]) {
					return f
				}
			}
		}
	}
	var found *face
	for _, faces := range c {
		for _, f := range faces {
			matches := slices.ContainsFunc(f.Aliases, func(alias string) bool { return nameKey(alias) == key })
			if matches && (found == nil || f.familyKey < found.familyKey) {
				found = f
			}
		}
	}
	return found
}

// resolve is find for what a user typed, which may be a generic family or a mistake.
func (c catalog) resolve(name string) (*face, error) {
	if f := c.find(name); f != nil {
		return f, nil
	}
	for generic := range strings.FieldsSeq("sansserif sans serif monospace") {
		if rest, ok := strings.CutPrefix(nameKey(name), generic); ok {
			if f := c.find(c.generic(generic) + rest); f != nil {
				return f, nil
			}
		}
	}
	return nil, c.notFound(name)
}

func (c catalog) notFound(name string) error {
	err := fault.New(fault.FontNotFound, "no installed font is named %q", name).
		WithHint("Use sans-serif, serif or monospace, or a family that font_list shows.")
	var names []string
	for _, familyKey := range slices.Sorted(maps.Keys(c)) {
		names = append(names, c[familyKey][0].Family)
	}
	words := strings.Fields(strings.ReplaceAll(name, "-", " "))
	for end := len(words) - 1; end > 0; end-- {
		if faces := c[nameKey(strings.Join(words[:end], ""))]; faces != nil {
			err.Message += "; " + faces[0].Family + " has the styles " + strings.Join(styleNames(faces), ", ")
			for _, f := range faces {
				names = append(names, f.fullName())
			}
			break
		}
	}
	return err.Suggest(name, names)
}

// shortestName returns the plainest name by which find returns the face.
func (c catalog) shortestName(f *face) string {
	for _, name := range append([]string{f.Family, f.fullName()}, f.Aliases...) {
		if found := c.find(name); name != "" && found != nil && found.style == f.style {
			return name
		}
	}
	return f.fullName()
}

func nearest(faces []*face, want aspect) *face {
	return slices.MinFunc(faces, want.compare)
}

// compare orders faces by how near they are to the aspect.
func (want aspect) compare(a, b *face) int {
	nearer := func(target, a, b float32) int {
		return cmp.Compare(math.Abs(float64(a-target)), math.Abs(float64(b-target)))
	}
	return cmp.Or(
		nearer(want.Stretch, a.Aspect.Stretch, b.Aspect.Stretch),
		trueFirst(a.Aspect.Italic == want.Italic, b.Aspect.Italic == want.Italic),
		trueFirst(a.Aspect.bold() == want.bold(), b.Aspect.bold() == want.bold()),
		nearer(want.Weight, a.Aspect.Weight, b.Aspect.Weight),
		// Of "Bold" and "Display Bold", the plain one.
		cmp.Compare(len(styleKey(strings.ToLower(a.Name))), len(styleKey(strings.ToLower(b.Name)))),
	)
}
