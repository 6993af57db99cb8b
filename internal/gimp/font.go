package gimp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/typeset"
)

// face is one of GIMP's fonts.
type face struct {
	id   pdb.ID
	name string
	style
}

// style is a font's name taken apart. Weights other than bold stay in the family, as in Lato Light.
type style struct {
	family       string
	bold, italic bool
}

func styleOf(name string) (s style) {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == ' ' || r == '-' })
	for ; len(words) > 1; words = words[:len(words)-1] {
		word := words[len(words)-1]
		if !slices.Contains([]string{"regular", "book", "roman", "normal", "bold", "italic", "oblique", "bolditalic", "boldoblique"}, word) {
			break
		}
		s.bold = s.bold || strings.HasPrefix(word, "bold")
		s.italic = s.italic || strings.HasSuffix(word, "italic") || strings.HasSuffix(word, "oblique")
	}
	s.family = strings.Join(words, "")
	return s
}

// findFace lists GIMP's fonts again before it gives up, since the user may have added some.
func (r *remote) findFace(ctx context.Context, text typeset.Text) (face, error) {
	name := cmp.Or(strings.TrimSpace(text.Font), "Sans-serif")
	wanted := styleOf(name)
	wanted.bold, wanted.italic = wanted.bold || text.Bold, wanted.italic || text.Italic
	matches := func(f face) bool { return f.style == wanted }
	remembered, _ := r.faces.Load(r.info.Run)
	faces, _ := remembered.([]face)
	if !slices.ContainsFunc(faces, matches) {
		var err error
		if faces, err = r.listFaces(ctx); err != nil {
			return face{}, err
		}
		r.faces.Store(r.info.Run, faces)
	}
	if i := slices.IndexFunc(faces, matches); i >= 0 {
		return faces[i], nil
	}
	var names, family []string
	for _, f := range faces {
		if names = append(names, f.name); f.family == wanted.family {
			family = append(family, f.name)
		}
	}
	if family != nil {
		return face{}, fault.New(fault.FontNotFound, "GIMP has the font %q, but not in that style", name).
			WithHint("Use one of the candidates.").WithCandidates(family)
	}
	return face{}, fault.New(fault.FontNotFound, "GIMP has no font %q", name).
		WithHint("Use sans-serif, serif, monospace or an installed family. The font Go is only in the host canvas.").Suggest(name, names)
}

func (r *remote) listFaces(ctx context.Context) (faces []face, err error) {
	q := newRounds()
	fonts := q.Call("gimp-fonts-get-list", "")
	q.then(func() {
		for _, id := range fonts.IDs() {
			name := q.Call("gimp-resource-get-name", id)
			q.then(func() { faces = append(faces, face{id, name.Text(), styleOf(name.Text())}) })
		}
	})
	return faces, q.finish(ctx, r.gimp.Run)
}
