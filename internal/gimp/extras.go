package gimp

import (
	"bytes"
	"context"
	"image"
	"os"
	"slices"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/pixel"
)

// extras are what an image holds besides its layers. They are small, so history keeps them in files.
type extras struct {
	Selection       selection
	Channels, Paths []extra `json:",omitempty"`
	Guides          []guide `json:",omitempty"`
}

type selection struct {
	Bounds image.Rectangle
	// Blob is the digest of a PNG of the bounds. Like an extra's, it is empty until the content has been stored.
	Blob string `json:",omitempty"`
}

// extra is a channel, stored as PNG, or a path, stored as SVG.
type extra struct {
	Tattoo  int
	Name    string
	Visible bool
	Blob    string
}

type guide struct {
	Vertical bool
	Position int
}

func (e extras) sameSaved(other extras) bool {
	return slices.Equal(e.Channels, other.Channels) && slices.Equal(e.Paths, other.Paths) && slices.Equal(e.Guides, other.Guides)
}

func (e extras) same(other extras) bool { return e.Selection == other.Selection && e.sameSaved(other) }

// inherit takes the stored content of whatever shows no sign of change.
func (e *extras) inherit(old extras) {
	if e.Selection.Bounds == old.Selection.Bounds {
		e.Selection = old.Selection
	}
	for _, lists := range [][2][]extra{{e.Channels, old.Channels}, {e.Paths, old.Paths}} {
		for i, now := range lists[0] {
			if j := slices.IndexFunc(lists[1], func(was extra) bool { return was.Tattoo == now.Tattoo }); j >= 0 {
				lists[0][i].Blob = lists[1][j].Blob
			}
		}
	}
}

func (e *extras) forget() {
	e.Selection.Blob = ""
	for _, list := range [][]extra{e.Channels, e.Paths} {
		for i := range list {
			list[i].Blob = ""
		}
	}
}

func (r *remote) readExtras(q *rounds, into *extras) {
	bounds := q.Call("gimp-selection-bounds", r.id)
	q.then(func() {
		if bounds.Bool() {
			into.Selection.Bounds = image.Rect(bounds.At(1).Int(), bounds.At(2).Int(), bounds.At(3).Int(), bounds.At(4).Int())
		}
	})
	for procedure, list := range map[string]*[]extra{"gimp-image-get-channels": &into.Channels, "gimp-image-get-paths": &into.Paths} {
		items := q.Call(procedure, r.id)
		q.then(func() {
			for _, item := range items.IDs() {
				tattoo, name, visible := q.Call("gimp-item-get-tattoo", item), q.Call("gimp-item-get-name", item), q.Call("gimp-item-get-visible", item)
				q.then(func() { *list = append(*list, extra{Tattoo: tattoo.Int(), Name: name.Text(), Visible: visible.Bool()}) })
			}
		})
	}
	r.eachGuide(q, 0, func(id int) {
		orientation, position := q.Call("gimp-image-get-guide-orientation", r.id, id), q.Call("gimp-image-get-guide-position", r.id, id)
		q.then(func() { into.Guides = append(into.Guides, guide{orientation.Int() == 1, position.Int()}) })
	})
}

func (r *remote) eachGuide(q *rounds, after int, found func(id int)) {
	next := q.Call("gimp-image-find-next-guide", r.id, after)
	q.then(func() {
		if next.Int() != 0 {
			found(next.Int())
			r.eachGuide(q, next.Int(), found)
		}
	})
}

func (r *remote) maskLayout() pixel.Layout { return pixel.MaskLayout(r.live.layout().Depth) }

// readChannel reads an area of the saved selection with the tattoo, or with zero of the selection itself.
func (r *remote) readChannel(ctx context.Context, tattoo int, area image.Rectangle) (*pixel.Image, error) {
	if area.Empty() {
		return pixel.Solid(area, r.maskLayout(), pixel.Color{}), nil
	}
	var b pdb.Batch
	channel := b.Call("gimp-image-get-selection", r.id)
	if tattoo != 0 {
		channel = b.Call("gimp-image-get-channel-by-tattoo", r.id, tattoo)
	}
	read := b.ReadPixels(channel, area, r.maskLayout())
	err := r.gimp.Run(ctx, &b)
	return read.Pixels(), err
}

func (s *session) storeBlob(data []byte) (string, error) {
	digest := digestOf(data)
	return digest, replaceFile(s.dir.blobPath(digest), data)
}

func (s *session) storeMask(ctx context.Context, mask *pixel.Image) (string, error) {
	var encoded bytes.Buffer
	if _, err := codec.Encode(ctx, &encoded, mask, codec.Options{Format: codec.PNG}); err != nil {
		return "", err
	}
	return s.storeBlob(encoded.Bytes())
}

func (s *session) loadMask(ctx context.Context, digest string) (*pixel.Image, error) {
	data, err := os.ReadFile(s.dir.blobPath(digest))
	if err != nil {
		return nil, err
	}
	picture, err := codec.Decode(ctx, bytes.NewReader(data), int64(len(data)), func(codec.Header) error { return nil })
	if err != nil {
		return nil, err
	}
	return picture.Image, nil
}

// storeExtras stores the content of the extras that have none stored.
func (s *session) storeExtras(ctx context.Context) error {
	store := func(blob *string, tattoo int, area image.Rectangle) error {
		if *blob != "" || area.Empty() {
			return nil
		}
		mask, err := s.readChannel(ctx, tattoo, area)
		if err == nil {
			*blob, err = s.storeMask(ctx, mask)
		}
		return err
	}
	if err := store(&s.live.Selection.Blob, 0, s.live.Selection.Bounds); err != nil {
		return err
	}
	for i, channel := range s.live.Channels {
		if err := store(&s.live.Channels[i].Blob, channel.Tattoo, s.live.bounds()); err != nil {
			return err
		}
	}
	for i, path := range s.live.Paths {
		if path.Blob != "" {
			continue
		}
		var b pdb.Batch
		svg := b.Call("gimp-image-export-path-to-string", s.id, b.Call("gimp-image-get-path-by-tattoo", s.id, path.Tattoo))
		err := s.gimp.Run(ctx, &b)
		if err == nil {
			s.live.Paths[i].Blob, err = s.storeBlob([]byte(svg.Text()))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setExtras makes the image's extras these, whose content is stored.
func (s *session) setExtras(ctx context.Context, to extras) error {
	if s.live.extras.same(to) {
		return nil
	}
	if err := s.begin(ctx); err != nil {
		return err
	}
	var b pdb.Batch
	if err := s.writeChannels(ctx, &b, to.Channels); err != nil {
		return err
	}
	if err := s.writePaths(&b, to.Paths); err != nil {
		return err
	}
	if err := s.writeGuides(ctx, &b, to.Guides); err != nil {
		return err
	}
	if err := s.writeSelection(ctx, &b, to.Selection); err != nil {
		return err
	}
	if items := byTattoo(s.live.Layers); !slices.Equal(s.live.Channels, to.Channels) && s.live.Selected != nil {
		// Adding a channel selects it in place of the layers.
		var selected []pdb.ID
		for _, tattoo := range s.live.Selected {
			selected = append(selected, items[tattoo].item)
		}
		b.Call("gimp-image-set-selected-layers", s.id, selected)
	}
	s.live.forget()
	s.ownsExtras = true
	if err := s.change(ctx, &b); err != nil {
		return err
	}
	if err := s.survey(ctx, only()); err != nil {
		return err
	}
	s.live.inherit(to)
	return nil
}

// writeList makes a list of channels or paths what it should be. fill is given an item that exists, or nil, and
// returns the item that has the content wanted.
func (s *session) writeList(b *pdb.Batch, kind string, from, to []extra, fill func(existing *pdb.Ref, wanted extra) (pdb.Ref, error)) error {
	if slices.Equal(from, to) {
		return nil
	}
	find := func(e extra) pdb.Ref { return b.Call("gimp-image-get-"+kind+"-by-tattoo", s.id, e.Tattoo) }
	index := func(list []extra, e extra) int {
		return slices.IndexFunc(list, func(other extra) bool { return other.Tattoo == e.Tattoo })
	}
	for _, was := range from {
		if index(to, was) < 0 {
			b.Call("gimp-image-remove-"+kind, s.id, find(was))
		}
	}
	for position, wanted := range to {
		var item *pdb.Ref
		i := index(from, wanted)
		if i >= 0 {
			item = new(find(wanted))
		}
		if i < 0 || from[i].Blob != wanted.Blob {
			filled, err := fill(item, wanted)
			if err != nil {
				return err
			}
			item = &filled
		}
		if wanted.Tattoo != 0 {
			b.Call("gimp-item-set-tattoo", *item, wanted.Tattoo)
		}
		b.Call("gimp-item-set-name", *item, wanted.Name)
		b.Call("gimp-item-set-visible", *item, wanted.Visible)
		b.Call("gimp-image-reorder-item", s.id, *item, pdb.None, position)
	}
	return nil
}

func (s *session) writeChannels(ctx context.Context, b *pdb.Batch, to []extra) error {
	return s.writeList(b, "channel", s.live.Channels, to, func(channel *pdb.Ref, wanted extra) (pdb.Ref, error) {
		mask, err := s.loadMask(ctx, wanted.Blob)
		if err != nil {
			return pdb.Ref{}, err
		}
		if channel == nil {
			const overlayOpacity = 50
			channel = new(b.Call("gimp-channel-new", s.id, wanted.Name, s.live.Size.X, s.live.Size.Y, overlayOpacity, pdb.Color{A: 255}))
			b.Call("gimp-image-insert-channel", s.id, *channel, pdb.None, 0)
		}
		b.WritePixels(*channel, mask)
		return *channel, nil
	})
}

func (s *session) writePaths(b *pdb.Batch, to []extra) error {
	return s.writeList(b, "path", s.live.Paths, to, func(old *pdb.Ref, wanted extra) (pdb.Ref, error) {
		svg, err := os.ReadFile(s.dir.blobPath(wanted.Blob))
		if err != nil {
			return pdb.Ref{}, err
		}
		if old != nil {
			b.Call("gimp-image-remove-path", s.id, *old)
		}
		// An imported path takes the name in its id, which is the only way to a path within the same batch. One
		// without a stroke is not imported at all.
		name := token()
		if before, rest, _ := bytes.Cut(svg, []byte(`<path id="`)); bytes.Contains(rest, []byte(` d="M`)) {
			_, rest, _ = bytes.Cut(rest, []byte(`"`))
			b.Call("gimp-image-import-paths-from-string", s.id, string(before)+`<path id="`+name+`"`+string(rest), -1, false, false)
		} else {
			b.Call("gimp-image-insert-path", s.id, b.Call("gimp-path-new", s.id, name), pdb.None, 0)
		}
		return b.Call("gimp-image-get-path-by-name", s.id, name), nil
	})
}

func (s *session) writeGuides(ctx context.Context, b *pdb.Batch, to []guide) error {
	if slices.Equal(s.live.Guides, to) {
		return nil
	}
	q := newRounds()
	s.eachGuide(q, 0, func(id int) { b.Call("gimp-image-delete-guide", s.id, id) })
	if err := q.finish(ctx, s.gimp.Run); err != nil {
		return err
	}
	// GIMP lists the newest first.
	for _, g := range slices.Backward(to) {
		if g.Vertical {
			b.Call("gimp-image-add-vguide", s.id, g.Position)
		} else {
			b.Call("gimp-image-add-hguide", s.id, g.Position)
		}
	}
	return nil
}

// writeSelection carries the mask as a layer's alpha, which GIMP converts without bending any value.
func (s *session) writeSelection(ctx context.Context, b *pdb.Batch, to selection) error {
	if s.live.Selection == to {
		return nil
	}
	if b.Call("gimp-selection-none", s.id); to.Bounds.Empty() {
		return nil
	}
	mask, err := s.loadMask(ctx, to.Blob)
	if err != nil {
		return err
	}
	veil, err := pixel.Render(ctx, pixel.Func(s.live.layout(), func(dst *pixel.Block) {
		values := pixel.NewBlock(dst.Rect, mask.Layout())
		defer values.Release()
		mask.Read(values)
		dst.Clear()
		copy(dst.Alpha, values.Color[0])
	}), mask.Bounds())
	if err != nil {
		return err
	}
	const add = 0
	layer := b.NewLayer(s.id, "Selection", veil)
	b.Call("gimp-layer-add-alpha", layer)
	alpha := b.Call("gimp-layer-create-mask", layer, alphaMask)
	b.Call("gimp-channel-combine-masks", b.Call("gimp-image-get-selection", s.id), alpha, add, to.Bounds.Min.X, to.Bounds.Min.Y)
	b.Call("gimp-item-delete", alpha)
	b.Call("gimp-item-delete", layer)
	return nil
}

// selectionOf stores the part of a mask that is on a canvas and selects something.
func (s *session) selectionOf(ctx context.Context, mask *pixel.Image, canvas image.Rectangle) (selection, error) {
	onCanvas, err := pixel.Render(ctx, mask.As(s.maskLayout()), mask.Bounds().Intersect(canvas))
	if err != nil || onCanvas.Occupied().Empty() {
		return selection{}, err
	}
	trimmed, err := pixel.Render(ctx, onCanvas, onCanvas.Occupied())
	if err != nil {
		return selection{}, err
	}
	blob, err := s.storeMask(ctx, trimmed)
	return selection{trimmed.Bounds(), blob}, err
}
