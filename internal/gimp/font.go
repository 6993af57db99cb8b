package gimp

import (
	"cmp"
	"context"
	"strings"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/typeset"
)

// face is one of GIMP's fonts.
type face struct {
	id   pdb.ID
	name string
}

// findFace lists GIMP's fonts again before it gives up, since the user may have added some.
func (r *remote) findFace(ctx context.Context, text typeset.Text) (face, error) {
	remembered, _ := r.faces.Load(r.info.Run)
	faces, _ := remembered.([]face)
	if found, err := chooseFace(faces, text); err == nil {
		return found, nil
	}
	faces, err := r.listFaces(ctx)
	if err != nil {
		return face{}, err
	}
	r.faces.Store(r.info.Run, faces)
	return chooseFace(faces, text)
}

func chooseFace(faces []face, text typeset.Text) (face, error) {
	text.Font = cmp.Or(strings.TrimSpace(text.Font), "Sans-serif")
	names := make([]string, len(faces))
	for i, f := range faces {
		names[i] = f.name
	}
	i, err := host.FindFont("GIMP", names, text)
	if err != nil {
		return face{}, err
	}
	return faces[i], nil
}

func (r *remote) listFaces(ctx context.Context) (faces []face, err error) {
	q := newRounds()
	fonts := q.Call("gimp-fonts-get-list", "")
	q.then(func() {
		for _, id := range fonts.IDs() {
			name := q.Call("gimp-resource-get-name", id)
			q.then(func() { faces = append(faces, face{id, name.Text()}) })
		}
	})
	return faces, q.finish(ctx, r.gimp.Run)
}
