package graph

import (
	"strings"

	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// A wrapper is a network that the editor knows by name and shows as a layer.
type wrapper struct {
	reference string
	inputs    []string
	// nodes are numbered from 0, and the last is the export.
	nodes func() []*document.Node
}

var (
	merge = wrapper{"Merge", []string{"base", "content"}, func() []*document.Node {
		return append([]*document.Node{proto("AsGraphic", imported(0))}, appendLayer(1, proto("IntoGroup", imported(1)), link(0))...)
	}}
	artboard = wrapper{"Artboard", []string{"base", "content", "location", "dimensions", "background", "clip"}, func() []*document.Node {
		return appendLayer(0, proto("CreateArtboard", imported(1), imported(2), imported(3), imported(4), imported(5)), imported(0))
	}}
)

// appendLayer marks content, whose id is first, with its layer's path and puts it over base.
// The editor needs the mark to know what was clicked.
func appendLayer(first document.ID, content *document.Node, base document.Input) []*document.Node {
	return []*document.Node{
		content,
		proto("PathOfSubgraph"),
		proto("WriteAttribute", link(first), constant("String", "editor:layer_path"), link(first+1)),
		proto("Monitor", link(first+2)),
		proto("Extend", base, link(first+3)),
	}
}

func imported(index int) document.Input { return document.Input{Kind: document.Import, Index: index} }

func (e *expander) wrap(w wrapper, name string, inputs ...document.Input) document.Input {
	nodes := w.nodes()
	for i, node := range nodes {
		node.ID = document.ID(i)
	}
	network := &document.Network{Nodes: nodes, Exports: []document.Input{link(nodes[len(nodes)-1].ID)}}
	node := e.add(&document.Node{Name: name, Network: network, Inputs: inputs})
	e.wrappers[node] = w
	return link(node.ID)
}

// describe returns the editor's metadata for a network. The outermost has no reference.
func (e *expander) describe(network *document.Network, reference any) object {
	positions := layOut(network)
	entries := make([]any, len(network.Nodes))
	for i, node := range network.Nodes {
		kind, outputs := "Node", []string{}
		var names []string
		var nested any
		if w, ok := e.wrappers[node]; ok {
			kind, outputs, names, nested = "Layer", []string{"Out"}, w.inputs, e.describe(node.Network, w.reference)
		} else {
			for _, input := range catalog.Lookup(node.Proto).Inputs {
				names = append(names, input.Name)
			}
		}
		inputs := make([]any, len(names))
		for i, name := range names {
			label := strings.ToUpper(name[:1]) + strings.ReplaceAll(name[1:], "_", " ")
			inputs[i] = persistent(object{"input_data": object{}, "widget_override": nil, "input_name": label, "input_description": ""})
		}
		entries[i] = []any{node.ID, persistent(object{
			"display_name": node.Name, "input_metadata": inputs, "output_names": outputs, "locked": false, "pinned": false,
			"node_type_metadata": object{kind: object{"position": object{"Absolute": positions[node.ID]}}}, "network_metadata": nested,
		})}
	}
	return persistent(object{
		"reference": reference, "node_metadata": entries, "pinned_node_order": []any{}, "previewing": "No",
		"navigation_metadata": object{
			"node_graph_ptz":         object{"pan": document.Vec2{}, "tilt": 0, "zoom": 1, "flip": false},
			"node_graph_to_viewport": document.Affine{1, 0, 0, 1, 0, 0}, "node_graph_width": 0,
		},
	})
}

func persistent(fields object) object { return object{"persistent_metadata": fields} }

// layOut gives each node a row of the editor's grid to itself, to the left of the first node that reads it.
func layOut(network *document.Network) map[document.ID][2]int {
	const columnWidth, rowHeight = 10, 3
	nodes := map[document.ID]*document.Node{}
	for _, node := range network.Nodes {
		nodes[node.ID] = node
	}
	positions := map[document.ID][2]int{}
	var place func(input document.Input, column int)
	place = func(input document.Input, column int) {
		if _, placed := positions[input.Node]; placed || input.Kind != document.Link {
			return
		}
		positions[input.Node] = [2]int{-columnWidth * column, rowHeight * len(positions)}
		for _, upstream := range nodes[input.Node].Inputs {
			place(upstream, column+1)
		}
	}
	place(network.Exports[0], 1)
	for _, node := range network.Nodes {
		place(link(node.ID), 1)
	}
	return positions
}
