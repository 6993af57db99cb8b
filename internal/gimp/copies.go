package gimp

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"image"
	"io"
	"os"
	"path/filepath"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
)

// layerCopy is a layer's content at one moment. It is a layer that belongs to the image but is not in it, so the user
// never sees it, and it shares its tiles with the original until one of them changes.
type layerCopy struct {
	// Item is zero while the copy is only on disk.
	Item pdb.ID
	// Stored is true once the copy has a file, and FileBytes is the length of that, if it is known.
	Stored    bool  `json:",omitempty"`
	FileBytes int64 `json:",omitempty"`
	Format    format
	Bytes     int64
	// Group and Filtered say how to copy it, and Mask is the bounds of a group that has one.
	Group, Filtered bool            `json:",omitempty"`
	Mask            image.Rectangle `json:",omitzero"`
	Fingerprint     string          `json:",omitempty"`
}

func (s *session) describeCopy(n *node, item pdb.ID) *layerCopy {
	c := &layerCopy{Item: item, Format: s.live.format, Group: n.Group, Filtered: hasFilters(n)}
	if !n.Group {
		c.Bytes = s.live.layout().Bytes(n.Bounds.Size())
	} else if n.Masked {
		c.Mask, c.Bytes = n.Bounds, s.maskLayout().Bytes(n.Bounds.Size())
	}
	return c
}

// copyLayer copies a layer within its image.
func copyLayer(q *rounds, n *node) pdb.Ref {
	copied := q.Call("gimp-layer-copy", n.item)
	n.keepMask(q, copied)
	return copied
}

// copyFor makes a layer of the copy, for an image.
func (c *layerCopy) copyFor(q *rounds, image any) pdb.Ref {
	copied := q.Call("gimp-layer-new-from-drawable", c.Item, image)
	if !c.Mask.Empty() {
		restoreMask(q, c.Item, copied)
	}
	return copied
}

// keepMask follows each copying of a layer.
func (n *node) keepMask(q *rounds, copied any) {
	if n.Masked {
		restoreMask(q, n.item, copied)
	}
}

// restoreMask mends a copy, which GIMP 3.0 makes without the mask if filters draw past a group's bounds, or if merging
// them has made a layer larger.
func restoreMask(q *rounds, original pdb.ID, copied any) {
	const add = 0
	kept, on := q.Call("gimp-layer-get-mask", copied), q.Call("gimp-layer-get-apply-mask", original)
	q.then(func() {
		if kept.ID() == pdb.None {
			mask := q.Call("gimp-layer-create-mask", copied, blackMask)
			q.Call("gimp-channel-combine-masks", mask, q.Call("gimp-layer-get-mask", original), add, 0, 0)
			q.Call("gimp-layer-add-mask", copied, mask)
			q.Call("gimp-layer-set-apply-mask", copied, on)
		}
	})
}

// secure makes sure that all of the image's content has a copy.
func (s *session) secure(ctx context.Context) error {
	q := newRounds()
	var bare []*node
	var copies []pdb.Ref
	for n := range walk(s.live.Layers) {
		if n.Content == 0 {
			bare, copies = append(bare, n), append(copies, copyLayer(q, n))
		}
	}
	s.unrecorded = append(s.unrecorded, copies...)
	if err := s.copying(ctx, q, hasFilters(bare...)); err != nil {
		return err
	}
	for i, n := range bare {
		s.rec.Last++
		n.Content, s.rec.Copies[s.rec.Last], s.verified[n.Tattoo] = s.rec.Last, s.describeCopy(n, copies[i].ID()), true
	}
	return s.storeExtras(ctx)
}

// verify finds out whether the user has worked on layers, of which GIMP gives no sign, and if so copies them again.
func (s *session) verify(ctx context.Context, which func(*node) bool) error {
	if s.headless {
		return nil
	}
	var reworked []*node
	for n := range walk(s.live.Layers) {
		if n.Content == 0 || s.verified[n.Tattoo] || !which(n) {
			continue
		}
		same, err := s.matchesCopy(ctx, n, n.Content)
		if err != nil {
			return err
		}
		if s.verified[n.Tattoo] = true; !same {
			n.Content, reworked = 0, append(reworked, n)
		}
	}
	if reworked == nil {
		return nil
	}
	s.rec.HandEdits++
	if err := s.secure(ctx); err != nil || s.before == nil {
		return err
	}
	before := byTattoo(s.before.Layers)
	for _, n := range reworked {
		before[n.Tattoo].Content = n.Content
	}
	return nil
}

// verifyExtras is verify for the selection, channels and paths.
func (s *session) verifyExtras(ctx context.Context) error {
	if !s.headless && !s.extrasVerified {
		s.extrasVerified = true
		believed := s.live.clone().extras
		s.live.forget()
		if err := s.storeExtras(ctx); err != nil {
			return err
		}
		if s.rec.Present != 0 && !s.live.extras.same(believed) {
			s.rec.HandEdits++
		}
		if s.before != nil {
			s.before.extras = s.live.clone().extras
		}
	}
	return s.storeExtras(ctx)
}

func (s *session) matchesCopy(ctx context.Context, n *node, content int) (same bool, err error) {
	kept := s.rec.Copies[content]
	if kept.Fingerprint == "" {
		if err := s.load(ctx, content); err != nil {
			return false, err
		}
		if kept.Fingerprint, err = s.fingerprint(ctx, kept); err != nil {
			return false, err
		}
	}
	present, err := s.fingerprint(ctx, s.describeCopy(n, n.item))
	return present == kept.Fingerprint, err
}

// fingerprint digests a layer as GIMP saves it, which covers its pixels, mask and text, and its filters' settings.
func (s *session) fingerprint(ctx context.Context, c *layerCopy) (string, error) {
	path, remove, err := s.temporary(".xcf")
	if err != nil {
		return "", err
	}
	defer remove()
	if err := s.saveCopy(ctx, c, path, false); err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}

// saveCopy writes a copy as the one layer of a file. If it is to be loaded, it keeps its locks, and its place, by which
// GIMP aligns the masks of its filters. If not, the file depends on the layer's content alone.
func (s *session) saveCopy(ctx context.Context, c *layerCopy, path string, toLoad bool) error {
	q := newRounds()
	bench := s.newImage(q.Batch, 1, 1, c.Format)
	defer s.discard(ctx, bench)
	layer := c.copyFor(q, bench)
	q.Call("gimp-image-insert-layer", bench, layer, pdb.None, 0)
	mask := q.Call("gimp-layer-get-mask", layer)
	var children pdb.Ref
	if c.Group {
		children = q.Call("gimp-item-get-children", layer)
	}
	if err := s.copying(ctx, q, c.Filtered); err != nil {
		return err
	}
	if c.Group {
		// One empty layer stands in for the contents, so that the mask keeps its size.
		filler := q.Call("gimp-layer-new", bench, "Filler", max(c.Mask.Dx(), 1), max(c.Mask.Dy(), 1), c.Format.layerType(), 100, normalMode)
		q.Call("gimp-layer-set-offsets", filler, c.Mask.Min.X, c.Mask.Min.Y)
		q.Call("gimp-image-insert-layer", bench, filler, layer, 0)
		for _, child := range children.IDs() {
			q.Call("gimp-image-remove-layer", bench, child)
		}
		q.Call("gimp-item-set-name", filler, "Filler")
	}
	if toLoad {
		writeXCF(q.Batch, bench, path)
		return q.finish(ctx, s.gimp.Run)
	}
	strip(q.Batch, layer.ID(), c.Group, mask.ID() != pdb.None || !c.Mask.Empty())
	// A second image numbers the tattoos afresh.
	final, stripped := s.newImage(q.Batch, 1, 1, c.Format), *c
	defer s.discard(ctx, final)
	stripped.Item = layer.ID()
	q.Call("gimp-image-insert-layer", final, stripped.copyFor(q, final), pdb.None, 0)
	q.then(func() { writeXCF(q.Batch, final, path) })
	return q.finish(ctx, s.gimp.Run)
}

// strip resets all of a layer that is not its content.
func strip(b *pdb.Batch, layer pdb.ID, group, masked bool) {
	for _, lock := range []string{"content", "position", "visibility"} {
		b.Call("gimp-item-set-lock-"+lock, layer, false)
	}
	plain := newNode("Copy", false)
	plain.item, plain.MaskOn = layer, true
	for _, p := range layerProperties {
		if !p.ofMask || masked {
			p.write(b, plain)
		}
	}
	writeParasite(b, layer, nameParasite, "")
	if group {
		b.Call("gimp-item-set-expanded", layer, false)
	} else {
		b.Call("gimp-layer-set-offsets", layer, 0, 0)
	}
	if masked {
		b.Call("gimp-layer-set-edit-mask", layer, false)
		b.Call("gimp-layer-set-show-mask", layer, false)
	}
}

// load brings a copy back from disk, if that is where it is.
func (s *session) load(ctx context.Context, content int) error {
	c := s.rec.Copies[content]
	if c.Item != 0 {
		return nil
	}
	// GIMP loads what it can of a file that a power cut has shortened, and calls that success.
	path := s.dir.copyPath(content)
	if file, err := os.Stat(path); err != nil || file.Size() < c.FileBytes {
		return fault.New(fault.JournalDamaged, "the document's history is damaged: %s is missing or cut short", filepath.Base(path))
	}
	item, err := s.importLayer(ctx, path, *c)
	if err == nil {
		c.Item, s.unrecorded = item.ID(), append(s.unrecorded, item)
	}
	return err
}

// importLayer copies the one layer of an XCF file, for the image.
func (r *remote) importLayer(ctx context.Context, path string, stored layerCopy) (pdb.Ref, error) {
	var b pdb.Batch
	source := scratch(&b, readXCF(&b, path))
	defer r.discard(ctx, source)
	layers := b.Call("gimp-image-get-layers", source)
	if err := r.gimp.Run(ctx, &b); err != nil {
		return pdb.Ref{}, err
	}
	q := newRounds()
	stored.Item = layers.IDs()[0]
	item := stored.copyFor(q, r.id)
	return item, r.copying(ctx, q, stored.Filtered)
}

// touch comes before each change to the content of layers.
func (s *session) touch(ctx context.Context, which func(*node) bool) error {
	if err := s.begin(ctx); err != nil {
		return err
	}
	// GIMP cuts a group's mask whenever the layers in the group shrink or leave.
	if err := s.verify(ctx, func(n *node) bool { return which(n) || n.Group && n.Masked }); err != nil {
		return err
	}
	for n := range walk(s.live.Layers) {
		if which(n) {
			n.Content, s.owned[n.Tattoo] = 0, true
		}
	}
	return nil
}

// rearrange is arrange, after making sure that whatever goes can be brought back.
func (s *session) rearrange(ctx context.Context, layers []*node, selected []int) error {
	if !sameTree(s.live.Layers, layers, func(a, b *node) bool { return a.item == b.item && a.Bounds == b.Bounds }) {
		staying := byItem(layers)
		if err := s.touch(ctx, func(n *node) bool { return staying[n.item] == nil }); err != nil {
			return err
		}
	}
	live := byItem(s.live.Layers)
	for n := range walk(layers) {
		if was := live[n.item]; was == nil || !sameProperties(was, n) {
			s.owned[n.Tattoo] = true
		}
	}
	return s.arrange(ctx, layers, selected)
}

// become returns the image to a state whose content is all in copies.
func (s *session) become(ctx context.Context, target *state) error {
	target = target.clone()
	if s.live.format != target.format {
		if err := s.touch(ctx, everything); err != nil {
			return err
		}
	}
	if err := s.reframe(ctx, target.frame); err != nil {
		return err
	}
	live := byTattoo(s.live.Layers)
	var copied []*node
	for n := range walk(target.Layers) {
		if was := live[n.Tattoo]; was != nil && was.Content == n.Content {
			n.item = was.item
		} else {
			copied = append(copied, n)
		}
	}
	if err := s.instantiate(ctx, copied, s.id); err != nil {
		return err
	}
	if err := s.rearrange(ctx, target.Layers, target.Selected); err != nil {
		return err
	}
	live = byTattoo(s.live.Layers)
	for _, n := range copied {
		// What has been on disk can differ, as a text does whose font is gone, but that is nobody's work.
		if now := live[n.Tattoo]; s.headless || sameBody(now, n) {
			now.Content, s.verified[n.Tattoo] = n.Content, true
		}
	}
	return s.setExtras(ctx, target.extras)
}

// instantiate gives each node a new item for an image, made from the node's copy.
func (s *session) instantiate(ctx context.Context, nodes []*node, image pdb.ID) error {
	q, filtered := newRounds(), false
	for _, n := range nodes {
		if err := s.load(ctx, n.Content); err != nil {
			return err
		}
		kept := s.rec.Copies[n.Content]
		item := s.track(kept.copyFor(q, image))
		q.then(func() { n.item = item.ID() })
		filtered = filtered || kept.Filtered
	}
	return s.copying(ctx, q, filtered)
}
