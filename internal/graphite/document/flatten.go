package document

import (
	"fmt"
	"slices"

	"github.com/easel/easel/internal/fault"
)

// Flat is what a document evaluates: the engine's nodes that its export depends on, with nested
// networks opened and hidden nodes bypassed.
type Flat struct {
	Output Wire
	// Steps come after the steps that they read.
	Steps []*Step
}

// A Step is a node that is not a network.
type Step struct {
	Place
	Inputs []Wire
}

// A Wire is the output of a step, or else an input that is neither a link nor an import.
type Wire struct {
	Step  *Step
	Input *Input
}

// A Place is a node and where it is.
type Place struct {
	Node *Node
	Path Path
	// Name is the node's own, or that of the nearest node around it that has one.
	Name string
}

// Inside returns the place of a node in this one's network. The zero Place holds the outermost network.
func (p Place) Inside(node *Node) Place {
	if node.Name != "" {
		p.Name = node.Name
	}
	return Place{node, append(slices.Clip(p.Path), node.ID), p.Name}
}

// String names the node for a message.
func (p Place) String() string {
	switch {
	case p.Node == nil:
		return "the document"
	case p.Name == "":
		return "node " + p.Path.String()
	}
	return fmt.Sprintf("node %.100q", p.Name)
}

// A WiringKind is a way in which the wires of a document lead nowhere.
type WiringKind string

// The kinds of WiringError.
const (
	ExportCount WiringKind = "export_count"
	Dangling    WiringKind = "dangling_reference"
	Cycle       WiringKind = "cycle"
)

// A WiringError is the cause of Flatten's fault.
type WiringError struct {
	Kind WiringKind
	Place
	message string
}

func (e *WiringError) Error() string { return e.message }

// Flatten resolves the wiring, in time proportional to the size of the document.
func (d *Document) Flatten() (*Flat, error) {
	var f flattener
	if count := len(d.Network.Exports); count != 1 {
		f.fail(ExportCount, Place{}, "The document has %d exports, and needs exactly one.", count)
		return nil, f.err
	}
	output := f.follow(newScope(d.Network, nil, Place{}), Place{}, &d.Network.Exports[0])
	if f.err != nil {
		return nil, f.err
	}
	return &Flat{output, f.steps}, nil
}

type flattener struct {
	steps []*Step
	err   error
}

type scope struct {
	outer *scope
	owner Place
	nodes map[ID]*Node
	inner map[ID]*scope
	// outputs holds a zero Wire for an output that is being resolved, which is how a cycle shows.
	outputs map[output]Wire
}

type output struct {
	node  ID
	index int
}

func newScope(network *Network, outer *scope, owner Place) *scope {
	s := &scope{outer, owner, make(map[ID]*Node, len(network.Nodes)), map[ID]*scope{}, map[output]Wire{}}
	for _, node := range network.Nodes {
		s.nodes[node.ID] = node
	}
	return s
}

func (f *flattener) fail(kind WiringKind, at Place, format string, args ...any) Wire {
	f.err = fault.New(fault.InvalidGraph, "%w", &WiringError{kind, at, fmt.Sprintf(format, args...)})
	return Wire{}
}

// follow resolves an input of reader, whose links are to the nodes of s.
func (f *flattener) follow(s *scope, reader Place, input *Input) Wire {
	switch {
	case f.err != nil:
		return Wire{}
	case input.Kind == Import:
		if s.outer == nil || input.Index >= len(s.owner.Node.Inputs) {
			return f.fail(Dangling, reader, "A wire into %s reads import %d, which %s does not have.", reader, input.Index, s.owner)
		}
		return f.follow(s.outer, s.owner, &s.owner.Node.Inputs[input.Index])
	case input.Kind != Link:
		return Wire{Input: input}
	}
	node := s.nodes[input.Node]
	if node == nil {
		return f.fail(Dangling, reader, "A wire into %s comes from node %d, which is not in the same network.", reader, input.Node)
	}
	key := output{input.Node, input.Index}
	wire, seen := s.outputs[key]
	if !seen {
		s.outputs[key] = Wire{}
		wire = f.resolve(s, s.owner.Inside(node), input.Index)
		s.outputs[key] = wire
	} else if wire == (Wire{}) {
		at := s.owner.Inside(node)
		return f.fail(Cycle, at, "The result of %s is fed back into it, through %s.", at, reader)
	}
	return wire
}

func (f *flattener) resolve(s *scope, at Place, index int) Wire {
	switch node := at.Node; {
	case node.Hidden && len(node.Inputs) == 0:
		return f.fail(Dangling, at, "A wire comes from %s, which is hidden and has no input to pass on.", at)
	case node.Hidden:
		return f.follow(s, at, &node.Inputs[0])
	case node.Network != nil && index < len(node.Network.Exports):
		if s.inner[node.ID] == nil {
			s.inner[node.ID] = newScope(node.Network, s, at)
		}
		return f.follow(s.inner[node.ID], at, &node.Network.Exports[index])
	case node.Network != nil || index > 0:
		return f.fail(Dangling, at, "A wire comes from output %d of %s, which has no such output.", index, at)
	}
	step := &Step{at, make([]Wire, len(at.Node.Inputs))}
	for i := range step.Inputs {
		step.Inputs[i] = f.follow(s, at, &at.Node.Inputs[i])
	}
	f.steps = append(f.steps, step)
	return Wire{Step: step}
}
