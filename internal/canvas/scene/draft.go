package scene

import (
	"container/list"
	"slices"

	"github.com/easel/easel/internal/host"
)

// Draft is a tree of layers that is being edited. It finds and moves a layer in constant time, so that an edit of
// thousands of layers does not copy the stack thousands of times.
type Draft struct {
	// nodes are by layer number. Number 0 holds the top level.
	nodes map[int]*node
}

type node struct {
	// layer's own Children may be out of date.
	layer    *Layer
	children list.List
	parent   *node
	place    *list.Element
}

// NewDraft leaves the given layers as they are.
func NewDraft(layers []*Layer) *Draft {
	d := &Draft{nodes: make(map[int]*node, len(layers)+1)}
	d.adopt(&Layer{Children: layers})
	return d
}

func (d *Draft) adopt(layer *Layer) *node {
	n := &node{layer: layer}
	d.nodes[layer.Number] = n
	for _, child := range layer.Children {
		c := d.adopt(child)
		c.parent, c.place = n, n.children.PushBack(c)
	}
	return n
}

// Layers returns the tree as it is now. It shares every layer that has not changed.
func (d *Draft) Layers() []*Layer { return d.Layer(0).Children }

// Has reports whether the numbered layer is in the tree. The other methods take only such numbers.
func (d *Draft) Has(number int) bool { return number != 0 && d.nodes[number] != nil }

// Layer returns a layer with its present contents.
func (d *Draft) Layer(number int) *Layer { return d.nodes[number].current() }

func (n *node) current() *Layer {
	children := make([]*Layer, 0, n.children.Len())
	for e := n.children.Front(); e != nil; e = e.Next() {
		children = append(children, e.Value.(*node).current())
	}
	if !slices.Equal(children, n.layer.Children) {
		n.layer = new(*n.layer)
		n.layer.Children = children
	}
	return n.layer
}

// Insert adds a layer and its contents, in relation to the numbered layer, or to the top level if that is 0.
func (d *Draft) Insert(layer *Layer, relation host.Relation, number int) {
	anchor, n := d.nodes[number], d.adopt(layer)
	switch relation {
	case host.Top:
		n.parent, n.place = anchor, anchor.children.PushFront(n)
	case host.Bottom:
		n.parent, n.place = anchor, anchor.children.PushBack(n)
	case host.Above:
		n.parent, n.place = anchor.parent, anchor.parent.children.InsertBefore(n, anchor.place)
	case host.Below:
		n.parent, n.place = anchor.parent, anchor.parent.children.InsertAfter(n, anchor.place)
	}
}

// Replace puts a layer and its contents in place of the one with its number.
func (d *Draft) Replace(layer *Layer) {
	old := d.nodes[layer.Number]
	d.forget(old)
	n := d.adopt(layer)
	n.parent, n.place, old.place.Value = old.parent, old.place, n
}

// Remove takes out a layer and its contents.
func (d *Draft) Remove(number int) {
	n := d.nodes[number]
	d.forget(n)
	n.parent.children.Remove(n.place)
}

func (d *Draft) forget(n *node) {
	for layer := range Walk([]*Layer{n.current()}) {
		delete(d.nodes, layer.Number)
	}
}

// Neighbour returns the number of the layer below, or else above, or else of the group around, which may be 0.
func (d *Draft) Neighbour(number int) int {
	n := d.nodes[number]
	for _, e := range []*list.Element{n.place.Next(), n.place.Prev()} {
		if e != nil {
			return e.Value.(*node).layer.Number
		}
	}
	return n.parent.layer.Number
}
