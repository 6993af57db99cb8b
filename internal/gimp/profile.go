package gimp

import (
	"context"
	"os"
	"path/filepath"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/pixel/icc"
)

func (a *Adapter) profilePath(digest string) string {
	return filepath.Join(a.root, "profiles", digest+".icc")
}

func (a *Adapter) storeProfile(data []byte) (string, error) {
	digest := digestOf(data)
	if _, err := os.Stat(a.profilePath(digest)); err == nil {
		return digest, nil
	}
	return digest, replaceFile(a.profilePath(digest), data)
}

// profile returns nil for sRGB.
func (a *Adapter) profile(f format) (*icc.Profile, error) {
	if f.Profile == "" {
		return nil, nil
	}
	if parsed, ok := a.profiles.Load(f.Profile); ok {
		return parsed.(*icc.Profile), nil
	}
	data, err := os.ReadFile(a.profilePath(f.Profile))
	if err != nil {
		return nil, err
	}
	parsed, err := icc.Parse(data)
	if err == nil {
		a.profiles.Store(f.Profile, parsed)
	}
	return parsed, err
}

// identifyProfile sets the format's profile. It asks once for each way of storing colour that a session meets.
func (r *remote) identifyProfile(ctx context.Context, f *format) (err error) {
	if was := r.profiled; was.Base == f.Base && was.Precision == f.Precision && was.Profile != "" {
		f.Profile = was.Profile
		return nil
	}
	var b pdb.Batch
	data := b.Profile(r.id)
	if err := r.gimp.Run(ctx, &b); err != nil {
		return err
	}
	f.Profile, err = r.storeProfile(data.Bytes())
	r.profiled = *f
	return err
}

// newImage adds the making of a scratch image to a batch.
func (a *Adapter) newImage(b *pdb.Batch, width, height int, f format) pdb.Ref {
	image := scratch(b, b.Call("gimp-image-new-with-precision", width, height, f.Base, f.Precision))
	if f.Profile != "" {
		b.Call("gimp-image-set-color-profile-from-file", image, a.profilePath(f.Profile))
	}
	return image
}

// reframe gives the image a size and a way of storing colour. Its layers stay where they are.
func (r *remote) reframe(ctx context.Context, to frame) error {
	var b pdb.Batch
	from := r.live.frame
	if from.Base != to.Base {
		r.convert(&b, to.Base)
	}
	if from.Precision != to.Precision {
		b.Call("gimp-image-convert-precision", r.id, to.Precision)
	}
	switch {
	case from.format == to.format:
	case to.Profile != "":
		b.Call("gimp-image-set-color-profile-from-file", r.id, r.profilePath(to.Profile))
	default:
		b.Try("gimp-image-detach-parasite", r.id, profileParasite)
	}
	if from.Size != to.Size {
		b.Call("gimp-image-resize", r.id, to.Size.X, to.Size.Y, 0, 0)
	}
	if from.Resolution != to.Resolution {
		b.Call("gimp-image-set-resolution", r.id, to.Resolution[0], to.Resolution[1])
	}
	if b.Len() == 0 {
		return nil
	}
	if err := r.change(ctx, &b); err != nil {
		return err
	}
	return r.survey(ctx, func(*node) bool { return from.format != to.format })
}

// convert makes the image grey or RGB. GIMP 3.0 crashes on an empty group, so each holds a layer meanwhile.
func (r *remote) convert(b *pdb.Batch, base int) {
	var fillers []pdb.Ref
	selected := b.Call("gimp-image-get-selected-layers", r.id)
	for n := range walk(r.live.Layers) {
		if n.Group && n.Layers == nil {
			filler := b.Call("gimp-layer-new", r.id, "Filler", 1, 1, r.live.layerType(), 100, normalMode)
			b.Call("gimp-image-insert-layer", r.id, filler, n.item, 0)
			fillers = append(fillers, filler)
		}
	}
	if base == grayBase {
		b.Call("gimp-image-convert-grayscale", r.id)
	} else {
		b.Call("gimp-image-convert-rgb", r.id)
	}
	for _, filler := range fillers {
		b.Call("gimp-image-remove-layer", r.id, filler)
	}
	if fillers != nil && r.live.Selected != nil {
		b.Call("gimp-image-set-selected-layers", r.id, selected)
	}
}
