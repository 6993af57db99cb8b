package gimp

import (
	"encoding/json"
	"image"
	"iter"
	"slices"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/tone"
)

// state is an image at one moment, as GIMP arranges it. It names pixels, but holds none.
type state struct {
	frame
	Layers []*node
	// Selected are tattoos, in rising order.
	Selected []int
	extras
}

type frame struct {
	format
	Size       image.Point
	Resolution [2]float64
}

// format is how an image stores colour.
type format struct {
	Base, Precision int
	// Profile is the digest of a stored ICC profile, or "" for sRGB.
	Profile string `json:",omitempty"`
}

// GimpImageBaseType.
const (
	rgbBase = iota
	grayBase
	indexedBase
)

// GimpPrecision, for the two depths that Easel has.
const (
	precision8  = 150
	precision16 = 250
)

func (f format) layout() pixel.Layout {
	layout := pixel.Layout{Depth: pixel.Depth16, Gray: f.Base == grayBase, Alpha: true}
	if f.Precision/100 == precision8/100 {
		layout.Depth = pixel.Depth8
	}
	return layout
}

// portable reports whether pixels lose nothing on their way to Easel and back, as linear and floating-point ones do.
func (f format) portable() bool { return f.Precision == precision8 || f.Precision == precision16 }

// layerType is the GimpImageType of a layer with alpha.
func (f format) layerType() int { return 2*f.Base + 1 }

func (f frame) bounds() image.Rectangle { return image.Rectangle{Max: f.Size} }

// node is a layer or a group. Its tattoo is what lasts: the item behind it is replaced when a step is undone.
type node struct {
	Tattoo int
	properties
	Bounds image.Rectangle
	body
	Filters []host.LiveFilter `json:",omitempty"`
	// Content numbers the copy that holds all that the properties do not say. It is zero while there is none.
	Content int
	Layers  []*node `json:",omitempty"`

	item pdb.ID
	// These are set only in the stack as callers see it; see fold.
	clipped         bool
	wrapper, extent *node
}

// properties can be set without touching a layer's content.
type properties struct {
	Name    string
	Visible bool
	Opacity float64
	Blend   blending
	MaskOn  bool `json:",omitempty"`
	// Tag is a tag as JSON.
	Tag string `json:",omitempty"`
}

// body is what can be known of a layer's content without its pixels.
type body struct {
	Group, Alpha, Masked bool  `json:",omitempty"`
	Typed                typed `json:",omitzero"`
}

// tag is what Easel notes on a layer, in a parasite that is saved with it.
type tag struct {
	Role role `json:"role,omitempty"`
	// Adjustment is what a group's filters do or a layer's pixels show, and Blend the mode in which it acts.
	Adjustment *tone.Adjustment `json:"adjustment,omitempty"`
	Blend      blend.Mode       `json:"blend,omitempty"`
	// Digest is that of the pixels that a baked adjustment was given.
	Digest string `json:"digest,omitempty"`
	// Text has its X and Y measured from the layer's corner.
	Text *host.Text `json:"text,omitempty"`
	// Blurs are the radii of the live blurs that Easel gave the layer, and Baked marks a filter that is in its pixels.
	Blurs []float64 `json:"blurs,omitempty"`
	Baked bool      `json:"baked,omitempty"`
	// Reveals is true if the mask is white beyond its edges.
	Reveals bool `json:"reveals,omitempty"`
	// Unbased marks a layer that is clipped, but has nothing below it.
	Unbased bool `json:"unbased,omitempty"`
}

// Parasites' names and flags.
const (
	tagParasite      = "easel"
	nameParasite     = "easel-name"
	markerParasite   = "easel-state"
	scratchParasite  = "easel-scratch"
	metadataParasite = "easel-metadata"
	profileParasite  = "icc-profile"

	persistent = 1
	undoable   = 2
)

// tag reads a file's own words with suspicion: what is not valid counts as absent.
func (n *node) tag() (t tag) {
	if n.Tag == "" || json.Unmarshal([]byte(n.Tag), &t) != nil || t.Adjustment != nil && t.Adjustment.Validate() != nil {
		return tag{}
	}
	return t
}

func (n *node) retag(change func(*tag)) {
	t := n.tag()
	change(&t)
	encoded, _ := json.Marshal(t) // A tag has only finite numbers and text.
	if n.Tag = string(encoded); n.Tag == "{}" {
		n.Tag = ""
	}
}

// walk yields each group before its contents.
func walk(layers []*node) iter.Seq[*node] {
	return func(yield func(*node) bool) { visit(layers, yield) }
}

func visit(layers []*node, yield func(*node) bool) bool {
	return !slices.ContainsFunc(layers, func(n *node) bool { return !yield(n) || !visit(n.Layers, yield) })
}

func byTattoo(layers []*node) map[int]*node {
	index := map[int]*node{}
	for n := range walk(layers) {
		index[n.Tattoo] = n
	}
	return index
}

func byItem(layers []*node) map[pdb.ID]*node {
	index := map[pdb.ID]*node{}
	for n := range walk(layers) {
		index[n.item] = n
	}
	return index
}

// locate returns the list that holds a layer and its index there, or nil.
func locate(layers *[]*node, tattoo int) (*[]*node, int) {
	for i, n := range *layers {
		if n.Tattoo == tattoo {
			return layers, i
		}
		if siblings, index := locate(&n.Layers, tattoo); siblings != nil {
			return siblings, index
		}
	}
	return nil, 0
}

func cloneTree(layers []*node) (clones []*node) {
	for _, n := range layers {
		clone := *n
		clone.Layers = cloneTree(n.Layers)
		clones = append(clones, &clone)
	}
	return clones
}

func (s *state) clone() *state {
	clone := *s
	clone.Layers, clone.Channels, clone.Paths = cloneTree(s.Layers), slices.Clone(s.Channels), slices.Clone(s.Paths)
	return &clone
}

func hasFilters(layers ...*node) bool {
	return !visit(layers, func(n *node) bool { return n.Filters == nil })
}

// sameBody reports whether nothing shows that two layers have different content. A group's bounds follow its
// layers, and count only because GIMP cuts its mask to them.
func sameBody(a, b *node) bool {
	switch {
	case a.body != b.body || !slices.Equal(a.Filters, b.Filters):
		return false
	case a.Group:
		return !a.Masked || a.Bounds == b.Bounds
	}
	return a.Bounds.Size() == b.Bounds.Size()
}

func sameProperties(a, b *node) bool {
	return a.properties == b.properties && (a.Group || a.Bounds.Min == b.Bounds.Min)
}

func sameTree(a, b []*node, same func(a, b *node) bool) bool {
	return slices.EqualFunc(a, b, func(a, b *node) bool { return a.Tattoo == b.Tattoo && same(a, b) && sameTree(a.Layers, b.Layers, same) })
}

func sameOutline(a, b []*node) bool { return sameTree(a, b, func(_, _ *node) bool { return true }) }

// samePicture compares all but what is selected.
func (s *state) samePicture(other *state) bool {
	return s.frame == other.frame && s.sameSaved(other.extras) &&
		sameTree(s.Layers, other.Layers, func(a, b *node) bool { return a.Content == b.Content && sameProperties(a, b) })
}

func (s *state) same(other *state) bool {
	return s.samePicture(other) && s.Selection == other.Selection && slices.Equal(s.Selected, other.Selected)
}
