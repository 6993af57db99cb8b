package edit

import "github.com/easel/easel/internal/host"

// spot is a place in the stack: where a layer is, or the gap above that. Its parent is nil at the top level.
type spot struct {
	parent   *host.Layer
	siblings []*host.Layer
	index    int
}

// index answers questions about one state of a document without a search, since a call may ask them of every layer.
type index struct {
	spots map[*host.Layer]spot
	// bases has the base of each clipped layer.
	bases    map[*host.Layer]*host.Layer
	byHandle map[host.LayerID]*host.Layer
	byName   map[string][]*host.Layer
	// byFoldedName is made when a name is first not found as it is written.
	byFoldedName map[string][]*host.Layer
	// numbered is the last number that name gave to each stem, and coined the names that it made.
	numbered map[string]int
	coined   map[string]bool
}

func (t *target) index() *index {
	if t.indexed == nil {
		count := len(t.doc.Layers)
		t.indexed = &index{
			spots: make(map[*host.Layer]spot, count), bases: map[*host.Layer]*host.Layer{},
			byHandle: make(map[host.LayerID]*host.Layer, count), byName: make(map[string][]*host.Layer, count),
			numbered: map[string]int{}, coined: map[string]bool{},
		}
		t.indexed.add(nil, t.doc.Layers)
	}
	return t.indexed
}

func (x *index) add(parent *host.Layer, siblings []*host.Layer) {
	top := 0
	for i, layer := range siblings {
		x.spots[layer], x.byHandle[layer.ID] = spot{parent, siblings, i}, layer
		x.byName[layer.Name] = append(x.byName[layer.Name], layer)
		if !layer.Clipped {
			for _, clipped := range siblings[top:i] {
				x.bases[clipped] = layer
			}
			top = i + 1
		}
		x.add(layer, layer.Layers)
	}
}

func (t *target) spotOf(layer *host.Layer) spot { return t.index().spots[layer] }

// baseOf returns the layer that a clipped one is confined to, or else the layer itself.
func (t *target) baseOf(layer *host.Layer) *host.Layer {
	if base := t.index().bases[layer]; base != nil {
		return base
	}
	return layer
}

// called returns the layers with exactly this name, or failing that, with the same name.
func (t *target) called(name string) []*host.Layer {
	x := t.index()
	if exact := x.byName[name]; exact != nil {
		return exact
	}
	if x.byFoldedName == nil {
		x.byFoldedName = map[string][]*host.Layer{}
		for layer := range t.doc.All() {
			key := folded(layer.Name)
			x.byFoldedName[key] = append(x.byFoldedName[key], layer)
		}
	}
	return x.byFoldedName[folded(name)]
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
