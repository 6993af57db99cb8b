package graph

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// Expand returns the whole document, with the editor's metadata, and the value of every parameter.
// Equal arguments give equal documents. Types and cycles are left to Validate.
func (g *Graph) Expand(args map[string]any) (*document.Document, map[string]any, error) {
	if g.finished != nil {
		if len(args) > 0 {
			return nil, nil, fault.New(fault.InvalidArgument, "A .graphite document takes no params.").WithHint("Leave them out, or use a template or a graph.")
		}
		return g.finished, nil, nil
	}
	params, err := g.bind(args)
	if err != nil {
		return nil, nil, err
	}
	e := &expander{params: params, named: map[string]*document.Node{}, wrappers: map[*document.Node]wrapper{}}
	definitions, err := optional[object](g.fields, "nodes", "an object of nodes by name")
	if err != nil {
		return nil, nil, fault.About("The graph", err)
	}
	names := slices.Sorted(maps.Keys(definitions))
	for _, name := range names {
		e.named[name] = e.add(&document.Node{Name: name})
	}
	for _, name := range names {
		e.define(e.named[name], definitions[name])
	}
	network := &document.Network{Exports: []document.Input{e.export(g.fields)}}
	if e.tooLarge() {
		return nil, nil, fault.New(fault.LimitExceeded, "The graph expands to more than %d nodes or %d bytes.", mostNodes, mostCopied).WithHint("Make copies with Repeat.")
	}
	if err := Refusal(e.errors); err != nil {
		return nil, nil, err
	}
	network.Nodes = e.nodes
	return &document.Document{Network: network, Metadata: e.describe(network, nil)}, params, nil
}

// These bound what a short graph can grow into. A layer counts as seven nodes.
const (
	mostNodes  = 10_000
	mostCopied = 32 << 20
)

type expander struct {
	problems
	params   object
	named    map[string]*document.Node
	wrappers map[*document.Node]wrapper
	nodes    []*document.Node
	// size counts nested nodes too.
	size int
	// copied estimates the bytes that uses of parameters have added.
	copied int
	// at is the input being expanded, after which the nodes that it needs are named.
	at site
}

type site struct{ node, input string }

func (s site) name() string {
	if s.node == "" {
		return s.input
	}
	// Nodes written inside one another would otherwise copy a long name many times.
	return fmt.Sprintf("%.200s.%s", s.node, s.input)
}

func (e *expander) add(node *document.Node) *document.Node {
	node.ID = document.ID(len(e.nodes) + 1)
	if e.size++; node.Network != nil {
		e.size += len(node.Network.Nodes)
	}
	e.nodes = append(e.nodes, node)
	return node
}

func (e *expander) tooLarge() bool { return e.size > mostNodes || e.copied > mostCopied }

// stopped ends the work on a graph that will be refused anyway.
func (e *expander) stopped() bool { return e.tooLarge() || !e.room(Error) }

// unknownName is the cause of a fault about a reference.
type unknownName struct{ kind, name string }

func (u unknownName) Error() string {
	return fmt.Sprintf("there is no %s named %s.", u.kind, document.Quote(u.name))
}

func missing(kind, name string, known []string) error {
	// Comparing a name with megabytes of others would take minutes.
	const mostText = 1 << 14
	if slices.Sort(known); len(strings.Join(known, "")) > mostText {
		known = nil
	}
	return invalid("%w", unknownName{kind, name}).WithHint("Define it, or correct the name. A formula can use only names of letters, digits and _.").Suggest(name, known)
}

func (e *expander) report(code Code, at site, err error) {
	if _, ok := errors.AsType[unknownName](err); ok {
		code = Code(document.Dangling)
	}
	subject := "Node " + document.Quote(at.node)
	if at.node == "" {
		subject = "The graph's " + at.input
	} else if at.input != "" {
		subject += ", input " + at.input
	}
	cause := fault.About(subject, err)
	e.problems.add(Problem{Severity: Error, Code: code, Node: at.node, Input: at.input, Message: cause.Message, Hint: cause.Hint})
}

// define makes node what its definition says.
func (e *expander) define(node *document.Node, tree any) {
	if e.stopped() {
		return
	}
	fields, _ := tree.(object)
	kind, ok := fields["type"].(string)
	if !ok {
		e.report(Malformed, site{node: node.Name}, expected(`an object with a type, such as {"type":"Circle"}`, tree))
		return
	}
	definition, err := catalog.Resolve(kind)
	if err != nil {
		e.report(UnknownNode, site{node: node.Name}, err)
		return
	}
	instantiate(node, definition)
	given := e.arguments(node.Name, definition, fields)
	for i, input := range definition.Inputs {
		at := site{node.Name, input.Name}
		switch {
		case given[input.Name] != nil:
			node.Inputs[i] = e.input(at, given[input.Name], input.Types())
			node.Inputs[i].Exposed = input.Exposed
		case i == 0 && needsContent(definition):
			e.report(InputCount, at, invalid("it is missing.").WithHint(`Give it another node, as in "%s": {"node": "name"}.`, input.Name))
		}
	}
}

// arguments returns a definition's fields under the names of the inputs that they are for.
func (e *expander) arguments(name string, definition *catalog.Node, fields object) object {
	var known []string
	for _, input := range definition.Inputs {
		if !slices.Contains(input.Types(), "None") && !input.EditorOnly() {
			known = append(known, input.Name)
		}
	}
	given := object{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		input, ok := choose(key, known)
		switch _, repeated := given[input]; {
		case key == "type" || e.stopped():
		case !ok:
			e.report(UnknownInput, site{name, fmt.Sprintf("%.100s", key)}, invalid("%s has no such input.", definition.Type).WithHint("Its inputs are %q.", known).Suggest(key, known))
		case repeated:
			e.report(Malformed, site{name, input}, invalid("it is given twice."))
		default:
			given[input] = fields[key]
		}
	}
	// The engine ignores an input such as max_width unless has_max_width is set.
	for _, input := range known {
		if given[input] != nil && given["has_"+input] == nil {
			given["has_"+input] = true
		}
	}
	// The editor adds this node switched off, which nobody who writes it means.
	if definition.Type == "ClippingMask" && given["clip"] == nil {
		given["clip"] = true
	}
	// The real engine crashes on every constant form of its default font, but uses it for a node's empty bytes.
	if definition.Type == "Text" && given["font"] == nil {
		given["font"] = object{"type": "StringToBytes"}
	}
	return given
}

// needsContent reports whether a node would show nothing without its first input.
func needsContent(definition *catalog.Node) bool {
	return accepts(definition.Inputs[0].Types(), "Vector", "Raster", "Graphic") && !slices.Contains([]string{"PathModify", "Extend", "Brush"}, definition.Type)
}

// instantiate gives node a definition, with its defaults.
func instantiate(node *document.Node, definition *catalog.Node) {
	node.Proto, node.Extract, node.Inject = definition.ID, definition.Extract, definition.Inject
	node.Unshared = definition.Type == "Monitor"
	node.Inputs = make([]document.Input, len(definition.Inputs))
	for i, input := range definition.Inputs {
		switch {
		case input.Scope != "":
			node.Inputs[i] = document.Input{Kind: document.Scope, Key: input.Scope}
		case input.Types()[0] == nodePath:
			node.Inputs[i] = document.Input{Kind: document.Reflection}
		default:
			node.Inputs[i] = document.Input{Value: input.Default, Exposed: input.Exposed}
		}
	}
}

const nodePath catalog.Type = "NodeIdPath"

// proto returns a node of a type that the catalogue is known to have, with its first inputs.
func proto(kind string, inputs ...document.Input) *document.Node {
	definition, _ := catalog.Resolve(kind)
	node := new(document.Node)
	instantiate(node, definition)
	copy(node.Inputs, inputs)
	return node
}

// helper adds a node that the current input needs.
func (e *expander) helper(kind string, inputs ...document.Input) document.Input {
	node := e.add(proto(kind, inputs...))
	node.Name = e.at.name()
	return link(node.ID)
}

func link(id document.ID) document.Input { return document.Input{Kind: document.Link, Node: id} }

func constant(tag string, data any) document.Input {
	return document.Input{Value: document.Value{Tag: tag, Data: data}}
}

// input expands what was written for an input, and reports any mistake in it.
func (e *expander) input(at site, tree any, types []catalog.Type) document.Input {
	if e.stopped() {
		return document.Input{}
	}
	outer := e.at
	e.at = at
	input, err := e.value(tree, types)
	if err != nil {
		e.report(BadValue, at, err)
	}
	e.at = outer
	return input
}

// export expands the layers or the output, on the artboard if there is one.
func (e *expander) export(fields object) document.Input {
	var content document.Input
	switch layers, output := fields["layers"], fields["output"]; {
	case layers != nil && output != nil, layers == nil && output == nil && fields["artboard"] == nil:
		e.report(Code(document.ExportCount), site{input: "result"}, invalid("it needs either layers or output.").WithHint(`List the nodes to draw, bottom first, as in "layers": ["sky", "sun"].`))
	case output != nil:
		content = e.input(site{input: "output"}, reference(output), drawable)
	case layers != nil:
		content = e.input(site{input: "layers"}, object{"layers": layers}, drawable)
	default:
		content = emptyList(document.GraphicType)
	}
	if fields["artboard"] == nil {
		return content
	}
	board, err := objectWith(fields["artboard"], "width", "height", "background", "clip")
	if err != nil {
		e.report(Malformed, site{input: "artboard"}, err)
		return content
	}
	setting := func(name string, tree, otherwise any, kind catalog.Type) document.Input {
		if tree == nil {
			tree = otherwise
		}
		return e.input(site{input: "artboard " + name}, tree, []catalog.Type{kind})
	}
	size := setting("width and height", []any{board["width"], board["height"]}, nil, "DVec2")
	if pair, ok := size.Value.Data.(document.Vec2); ok && min(pair[0], pair[1]) < 1 {
		e.report(BadValue, site{input: "artboard"}, expected("a width and height of at least 1", pair))
	}
	return e.wrap(artboard, "Artboard", emptyList(document.ArtboardType), content, constant("DVec2", document.Vec2{}), size,
		setting("background", board["background"], "transparent", "Color"), setting("clip", board["clip"], true, "Bool"))
}

var drawable = []catalog.Type{"Graphic"}

// reference reads a bare name as a node's, in the places where nothing else could be meant.
func reference(tree any) any {
	if name, ok := tree.(string); ok {
		return object{"node": name}
	}
	return tree
}

// stack makes a layer of each entry, bottom first.
func (e *expander) stack(tree any) (document.Input, error) {
	entries, ok := tree.([]any)
	if !ok {
		return document.Input{}, expected("a list of nodes", tree)
	}
	below := emptyList(document.GraphicType)
	for i := 0; i < len(entries) && !e.stopped(); i++ {
		at := site{e.at.node, fmt.Sprintf("%s[%d]", e.at.input, i)}
		content, name := e.input(at, reference(entries[i]), drawable), at.name()
		if content.Kind == document.Link && e.nodes[content.Node-1].Network == nil {
			name = e.nodes[content.Node-1].Name
		}
		below = e.wrap(merge, name, below, content)
	}
	return below, nil
}

func emptyList(element string) document.Input {
	return document.Input{Value: document.Empty(document.List, element), Exposed: true}
}
