package gimp

import (
	"context"
	"image"
	"regexp"
	"slices"
	"sync"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// remote is an image in GIMP, and what was last read of it.
type remote struct {
	*Adapter
	gimp pdb.Runner
	info pdb.Info
	id   pdb.ID
	live *state
	// These are read with the state, but no step restores them.
	dirty, floating bool
	file, marker    string
	parasites       []string
	// profiled is the format whose profile has been fetched.
	profiled format
	// willChange, if set, runs before each batch that changes the image.
	willChange func(context.Context) error
	// made are the layers that were made for the image. Those that are still loose, GIMP would keep for ever.
	made []pdb.Ref
	// placed are the layers that have been in the image, or deleted, and so are GIMP's to free.
	placed map[pdb.ID]bool
}

func (r *remote) change(ctx context.Context, b *pdb.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	if r.willChange != nil {
		if err := r.willChange(ctx); err != nil {
			return err
		}
	}
	r.dirty = true
	return r.gimp.Run(ctx, b)
}

// rounds runs batches whose answers decide what the next one asks.
type rounds struct {
	*pdb.Batch
	readers []func()
}

func newRounds() *rounds { return &rounds{Batch: new(pdb.Batch)} }

// then has read called once the calls so far have been answered. It may ask for more.
func (q *rounds) then(read func()) { q.readers = append(q.readers, read) }

func (q *rounds) finish(ctx context.Context, run func(context.Context, *pdb.Batch) error) error {
	for q.Len() > 0 || q.readers != nil {
		batch, readers := q.Batch, q.readers
		*q = *newRounds()
		if err := run(ctx, batch); err != nil {
			return err
		}
		for _, read := range readers {
			read()
		}
	}
	return nil
}

func everything(*node) bool { return true }

func only(tattoos ...int) func(*node) bool {
	return func(n *node) bool { return slices.Contains(tattoos, n.Tattoo) }
}

// survey reads the image again. Of the layers that it knows, it reads only groups and those that may have changed.
func (r *remote) survey(ctx context.Context, changed func(*node) bool) error {
	old, next, q := r.live, &state{}, newRounds()
	known := byItem(old.Layers)
	var readLayers func(pdb.Ref, *[]*node)
	readLayers = func(list pdb.Ref, into *[]*node) {
		q.then(func() {
			for _, item := range list.IDs() {
				n := &node{item: item}
				if was := known[item]; was != nil && !was.Group && !changed(was) {
					*n = *was
				} else {
					readNode(q, n, func() { readLayers(q.Call("gimp-item-get-children", item), &n.Layers) })
				}
				*into = append(*into, n)
			}
		})
	}
	readLayers(q.Call("gimp-image-get-layers", r.id), &next.Layers)
	selected := q.Call("gimp-image-get-selected-layers", r.id)
	r.readFrame(q, next)
	r.readExtras(q, &next.extras)
	if err := q.finish(ctx, r.gimp.Run); err != nil {
		return err
	}
	if slices.Contains(r.parasites, profileParasite) {
		if err := r.identifyProfile(ctx, &next.format); err != nil {
			return err
		}
	}
	for n := range walk(next.Layers) {
		r.placed[n.item] = true
	}
	next.Selected = tattoosOf(next.Layers, selected.IDs())
	next.presume(old)
	r.live = next
	return nil
}

// presume takes from an earlier state the content of whatever shows no sign of change.
func (s *state) presume(old *state) {
	before := byTattoo(old.Layers)
	for n := range walk(s.Layers) {
		if was := before[n.Tattoo]; was != nil && (was.item == n.item || was.item == 0) && sameBody(was, n) {
			n.Content = was.Content
		}
	}
	if s.Size == old.Size {
		s.inherit(old.extras)
	}
}

func tattoosOf(layers []*node, items []pdb.ID) (tattoos []int) {
	for n := range walk(layers) {
		if slices.Contains(items, n.item) {
			tattoos = append(tattoos, n.Tattoo)
		}
	}
	slices.Sort(tattoos)
	return tattoos
}

func (r *remote) readFrame(q *rounds, into *state) {
	ask := func(what string) pdb.Ref { return q.Call("gimp-image-"+what, r.id) }
	width, height, base, precision := ask("get-width"), ask("get-height"), ask("get-base-type"), ask("get-precision")
	resolution, dirty, file, parasites := ask("get-resolution"), ask("is-dirty"), ask("get-file"), ask("get-parasite-list")
	floating := ask("get-floating-sel")
	q.then(func() {
		r.floating = floating.ID() != pdb.None
		into.Size, into.Base, into.Precision = image.Pt(width.Int(), height.Int()), base.Int(), precision.Int()
		into.Resolution = [2]float64{tidy(resolution.Float()), tidy(resolution.At(1).Float())}
		r.dirty, r.file, r.parasites, r.marker = dirty.Bool(), file.Text(), parasites.Texts(), ""
		if slices.Contains(r.parasites, markerParasite) {
			marker := q.Call("gimp-image-get-parasite", r.id, markerParasite)
			q.then(func() { r.marker = marker.Parasite().Data })
		}
	})
}

// tidy rounds away what GIMP's own arithmetic, and an XCF file's single precision, add to a number.
func tidy(v float64) float64 { return pixel.Rounded(v, 3) }

func readNode(q *rounds, n *node, readChildren func()) {
	ask := func(procedure string) pdb.Ref { return q.Call(procedure, n.item) }
	tattoo, group, text := ask("gimp-item-get-tattoo"), ask("gimp-item-is-group"), ask("gimp-item-id-is-text-layer")
	offsets, width, height := ask("gimp-drawable-get-offsets"), ask("gimp-drawable-get-width"), ask("gimp-drawable-get-height")
	alpha, mask, filters := ask("gimp-drawable-has-alpha"), ask("gimp-layer-get-mask"), ask("gimp-drawable-get-filters")
	for _, p := range layerProperties {
		if !p.ofMask {
			p.read(q, n)
		}
	}
	q.then(func() {
		n.Tattoo, n.Group, n.Alpha, n.Masked = tattoo.Int(), group.Bool(), alpha.Bool(), mask.ID() != pdb.None
		n.Bounds = image.Rect(0, 0, width.Int(), height.Int()).Add(image.Pt(offsets.Int(), offsets.At(1).Int()))
		if n.Group {
			readChildren()
		}
		if n.Masked {
			maskProperty.read(q, n)
		}
		if text.Bool() {
			readTyped(q, n)
		}
		for _, filter := range slices.Backward(filters.IDs()) {
			get := func(what string) pdb.Ref { return q.Call("gimp-drawable-filter-get-"+what, filter) }
			name, operation, visible := get("name"), get("operation-name"), get("visible")
			q.then(func() {
				n.Filters = append(n.Filters, host.LiveFilter{Name: name.Text(), Operation: operation.Text(), Visible: visible.Bool()})
			})
		}
	})
}

// property is how one of a layer's properties is compared, set and read.
type property struct {
	same   func(a, b *node) bool
	write  func(b *pdb.Batch, n *node)
	read   func(q *rounds, n *node)
	ofMask bool
}

func simpleProperty[T comparable](get, set string, field func(*node) *T, value func(pdb.Ref) T) property {
	return property{
		same:  func(a, b *node) bool { return *field(a) == *field(b) },
		write: func(b *pdb.Batch, n *node) { b.Call(set, n.item, *field(n)) },
		read: func(q *rounds, n *node) {
			answer := q.Call(get, n.item)
			q.then(func() { *field(n) = value(answer) })
		},
	}
}

var maskProperty = func() property {
	p := simpleProperty("gimp-layer-get-apply-mask", "gimp-layer-set-apply-mask", func(n *node) *bool { return &n.MaskOn }, pdb.Ref.Bool)
	p.ofMask = true
	return p
}()

var layerProperties = []property{
	simpleProperty("gimp-item-get-visible", "gimp-item-set-visible", func(n *node) *bool { return &n.Visible }, pdb.Ref.Bool),
	simpleProperty("gimp-layer-get-opacity", "gimp-layer-set-opacity", func(n *node) *float64 { return &n.Opacity },
		func(answer pdb.Ref) float64 { return tidy(answer.Float()) }),
	maskProperty,
	{same: func(a, b *node) bool { return a.Name == b.Name }, write: writeName, read: readName},
	{same: func(a, b *node) bool { return a.Blend == b.Blend }, write: writeBlend, read: readBlend},
	{
		same:  func(a, b *node) bool { return a.Tag == b.Tag },
		write: func(b *pdb.Batch, n *node) { writeParasite(b, n.item, tagParasite, n.Tag) },
		read: func(q *rounds, n *node) {
			q.then(func() { n.Tag = "" })
			readParasite(q, n.item, tagParasite, func(data string) { n.Tag = data })
		},
	},
}

// readParasite asks for the list first, since Script-Fu shows the user an error for each call that fails.
func readParasite(q *rounds, item pdb.ID, name string, found func(data string)) {
	names := q.Call("gimp-item-get-parasite-list", item)
	q.then(func() {
		if slices.Contains(names.Texts(), name) {
			parasite := q.Call("gimp-item-get-parasite", item, name)
			q.then(func() { found(parasite.Parasite().Data) })
		}
	})
}

func writeParasite(b *pdb.Batch, item any, name, data string) {
	if data == "" {
		b.Call("gimp-item-detach-parasite", item, name)
	} else {
		b.Call("gimp-item-attach-parasite", item, pdb.Parasite{Name: name, Flags: persistent | undoable, Data: data})
	}
}

func writeBlend(b *pdb.Batch, n *node) {
	b.Call("gimp-layer-set-mode", n.item, n.Blend.Mode)
	b.Call("gimp-layer-set-blend-space", n.item, n.Blend.BlendSpace)
	b.Call("gimp-layer-set-composite-space", n.item, n.Blend.CompositeSpace)
	b.Call("gimp-layer-set-composite-mode", n.item, n.Blend.CompositeMode)
}

func readBlend(q *rounds, n *node) {
	get := func(what string) pdb.Ref { return q.Call("gimp-layer-get-"+what, n.item) }
	mode, blendSpace, compositeSpace, compositeMode := get("mode"), get("blend-space"), get("composite-space"), get("composite-mode")
	q.then(func() { n.Blend = blending{mode.Int(), blendSpace.Int(), compositeSpace.Int(), compositeMode.Int()} })
}

// GIMP numbers a name that another layer has, as in "Sky #1". The name that was asked for is then kept in a parasite.
func stem(name string) string { return numbering().ReplaceAllString(name, "") }

var numbering = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ?#[0-9]+$`) })

func writeName(b *pdb.Batch, n *node) { b.Call("gimp-item-set-name", n.item, n.Name) }

func readName(q *rounds, n *node) {
	shown := q.Call("gimp-item-get-name", n.item)
	q.then(func() {
		if n.Name = shown.Text(); stem(n.Name) == n.Name {
			return
		}
		readParasite(q, n.item, nameParasite, func(asked string) {
			if stem(asked) == stem(n.Name) {
				n.Name = asked
			}
		})
	})
}
