// Package document reads and writes Graphite's .graphite files. It models what rendering needs
// and carries the rest through untouched, so that reading and then writing loses nothing.
package document

import (
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// An ID names a node within its network, or a point or segment within its path.
type ID uint64

// A Path leads to a node: the ids of the nodes whose networks hold it, then its own.
type Path []ID

// String joins the ids with slashes.
func (p Path) String() string {
	ids := make([]string, len(p))
	for i, id := range p {
		ids[i] = strconv.FormatUint(uint64(id), 10)
	}
	return strings.Join(ids, "/")
}

// A Document is a whole file.
type Document struct {
	Network *Network
	// Metadata is the JSON tree from which the editor lays out and labels the network.
	// Renderers ignore it, and it may be nil.
	Metadata any

	stored object
}

// A Network is a graph of nodes.
type Network struct {
	// Exports are its results. The outermost network needs exactly one.
	Exports []Input
	Nodes   []*Node

	stored object
}

// A Node is one of the engine's own nodes or a nested network. One that is neither is
// Graphite's Extract, which quotes another node's definition.
type Node struct {
	ID ID
	// Name is the label that the editor's metadata gives the node, if any.
	Name string
	// Proto is the identifier of the engine's node.
	Proto   string
	Network *Network
	Inputs  []Input
	// Hidden nodes pass their first input through.
	Hidden bool
	// Unshared keeps the engine from merging the node with an equal one.
	Unshared bool
	// Extract and Inject name the parts of the context that the node reads and supplies,
	// such as "FOOTPRINT | INDEX".
	Extract, Inject string

	stored object
}

// An InputKind says where an input gets its value.
type InputKind uint8

// The kinds of input.
const (
	// Constant is a value in the file.
	Constant InputKind = iota
	// Link is an output of a node in the same network.
	Link
	// Import is an input of the node that holds this network.
	Import
	// Scope is something that the engine supplies by name.
	Scope
	// Reflection is the path of the node itself.
	Reflection
	// Inline is Rust source, which no renderer runs.
	Inline
)

// An Input is an argument of a node or an export of a network.
type Input struct {
	Kind  InputKind
	Value Value
	// Exposed constants get a socket in the editor.
	Exposed bool
	// Node is the node of a link.
	Node ID
	// Index is the output of a link, or the input of an import.
	Index int
	// Key is the name of a scope.
	Key string

	stored any
}

// Parse reads a file. It checks the form alone, not whether the graph can be evaluated.
func Parse(text []byte) (*Document, error) {
	tree, err := ReadJSON(text)
	if err != nil {
		return nil, err
	}
	return FromJSON(tree)
}

// FromJSON is Parse for a tree from ReadJSON, which the document keeps.
func FromJSON(tree any) (*Document, error) {
	root := start(tree)
	networks := root.field("network_interface")
	document := &Document{Metadata: dig(networks.value, "network_metadata"), stored: root.object()}
	document.Network = new(reader).network(networks.field("network"), document.Metadata)
	if *root.err != nil {
		return nil, *root.err
	}
	return document, nil
}

type reader struct{ nodes int }

func (r *reader) network(c *cursor, metadata any) *Network {
	described := map[json.Number]any{}
	entries, _ := dig(metadata, "persistent_metadata", "node_metadata").([]any)
	for _, entry := range entries {
		if pair, _ := entry.([]any); len(pair) == 2 {
			id, _ := pair[0].(json.Number)
			described[id] = dig(pair[1], "persistent_metadata")
		}
	}
	taken := map[ID]bool{}
	return &Network{
		stored:  c.object(),
		Exports: list(c.field("exports"), readInput),
		Nodes: list(c.field("nodes"), func(pair *cursor) *Node {
			key := pair.sized(2).item(0)
			digits, _ := key.value.(json.Number)
			id := key.id()
			if taken[id] {
				key.expected("an id that no other node of the network has")
			}
			taken[id] = true
			return r.node(id, pair.item(1), described[digits])
		}),
	}
}

func (r *reader) node(id ID, c *cursor, metadata any) *Node {
	if r.nodes++; r.nodes > MaxNodes && *c.err == nil {
		*c.err = fault.New(fault.LimitExceeded, "The document has more than %d nodes.", MaxNodes).WithHint("Use a smaller document.")
	}
	node := &Node{
		ID:       id,
		Inputs:   list(c.field("inputs"), readInput),
		Hidden:   !optional(c, "visible", (*cursor).flag, true),
		Unshared: optional(c, "skip_deduplication", (*cursor).flag, false),
		stored:   c.object(),
	}
	node.Name, _ = dig(metadata, "display_name").(string)
	if c.has("context_features") {
		features := c.field("context_features")
		node.Extract, node.Inject = features.field("extract").text(), features.field("inject").text()
	}
	implementation := c.field("implementation")
	if implementation.value == "Extract" {
		return node
	}
	switch kind, contents := implementation.variant(); kind {
	case "ProtoNode", "Unresolved":
		name := contents.field("name")
		if node.Proto = name.text(); node.Proto == "" {
			name.expected("a node identifier")
		}
	case "Network":
		node.Network = r.network(contents, dig(metadata, "network_metadata"))
	default:
		implementation.expected("a ProtoNode or a Network")
	}
	return node
}

func readInput(c *cursor) Input {
	kind, contents := c.variant()
	input := Input{stored: contents.value}
	switch kind {
	case "Value":
		input.Value, input.Exposed = readValue(contents.field("tagged_value")), contents.field("exposed").flag()
	case "Node":
		input.Kind, input.Node, input.Index = Link, contents.field("node_id").id(), contents.field("output_index").position()
	case "Import", "Network":
		input.Kind, input.Index = Import, contents.field("import_index").position()
	case "Scope":
		input.Kind, input.Key = Scope, contents.text()
	case "Reflection":
		if input.Kind = Reflection; contents.value != nodePath {
			contents.expected(nodePath)
		}
	case "Inline":
		input.Kind = Inline
	default:
		c.expected("a Node, Value, Import, Scope or Reflection input")
	}
	return input
}

const (
	nodePath    = "DocumentNodePath"
	contextType = "core::option::Option<alloc::sync::Arc<core_types::context::OwnedContextImpl>>"
)

// Marshal writes the file. Equal documents give equal bytes.
func (d *Document) Marshal() ([]byte, error) {
	networks := with(d.stored["network_interface"], object{"network": d.Network.tree()})
	if d.Metadata != nil {
		networks["network_metadata"] = d.Metadata
	}
	return json.Marshal(with(d.stored, object{"network_interface": networks}))
}

// with adds to fields whatever else a stored object holds.
func with(stored any, fields object) object {
	merged := object{}
	if stored, ok := stored.(object); ok {
		maps.Copy(merged, stored)
	}
	maps.Copy(merged, fields)
	return merged
}

func each[T any](items []T, write func(T) any) []any {
	trees := make([]any, len(items))
	for i, item := range items {
		trees[i] = write(item)
	}
	return trees
}

func (n *Network) tree() object {
	stored := n.stored
	if stored == nil {
		stored = object{"scope_injections": []any{}}
	}
	return with(stored, object{
		"exports": each(n.Exports, Input.tree),
		"nodes":   each(n.Nodes, func(node *Node) any { return []any{node.ID, node.tree()} }),
	})
}

func (n *Node) tree() object {
	fields := with(n.stored, object{"inputs": each(n.Inputs, Input.tree), "implementation": "Extract"})
	call := object{"Generic": "T"}
	if n.Network != nil {
		fields["implementation"] = object{"Network": n.Network.tree()}
	} else if n.Proto != "" {
		fields["implementation"] = object{"ProtoNode": with(dig(n.stored, "implementation", "ProtoNode"), object{"name": n.Proto})}
		call = Type{Name: contextType}.tree()
	}
	if n.stored == nil {
		fields["call_argument"] = call
	}
	// A field that the file left at its default stays out.
	set := func(key string, value any, needed bool) {
		if needed || n.stored == nil || n.stored[key] != nil {
			fields[key] = value
		}
	}
	set("visible", !n.Hidden, n.Hidden)
	set("skip_deduplication", n.Unshared, n.Unshared)
	set("context_features", with(n.stored["context_features"], object{"extract": n.Extract, "inject": n.Inject}), n.Extract+n.Inject != "")
	return fields
}

func (in Input) tree() any {
	switch in.Kind {
	case Constant:
		return object{"Value": with(in.stored, object{"tagged_value": in.Value.tree(), "exposed": in.Exposed})}
	case Link:
		return object{"Node": with(in.stored, object{"node_id": in.Node, "output_index": in.Index})}
	case Import:
		fields := with(in.stored, object{"import_index": in.Index})
		if in.stored == nil {
			fields["import_type"] = object{"Generic": "T"}
		}
		return object{"Import": fields}
	case Scope:
		return object{"Scope": in.Key}
	case Reflection:
		return object{"Reflection": nodePath}
	}
	return object{"Inline": in.stored}
}
