package builtin

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// A definition is what a kind of node does.
type definition struct {
	// run is called with one item of each input. Given lists, it is called for each of their items in turn.
	run func(c *call) value
	// lists names the inputs that run takes whole instead.
	lists []string
	// lazy names the inputs that run evaluates itself, if at all, and in a setting of its choice.
	lazy []string
	// loops says that the lazy input is evaluated with one more loop index.
	loops bool
	reads needs
}

// definitions are by the catalogue's type names.
var definitions = sync.OnceValue(func() map[string]definition {
	all := map[string]definition{}
	for _, family := range []map[string]definition{
		structureNodes(), transformNodes(), repeatNodes(), shapeNodes(), pathNodes(), styleNodes(),
		mathNodes(), logicNodes(), colorNodes(), rasterNodes(), adjustmentNodes(), textNodes(),
	} {
		maps.Copy(all, family)
	}
	return all
})

// Supports reports whether the engine has the node with this identifier.
func Supports(identifier string) bool {
	node := catalog.Lookup(identifier)
	return node != nil && definitions()[node.Type].run != nil
}

// Unsupported names, in order, the nodes and options that a document needs and the engine lacks. A few limits
// depend on what flows along the wires, and show only as an UNSUPPORTED error from a render.
func Unsupported(doc *document.Document) []string {
	flat, err := doc.Flatten()
	if err != nil {
		return nil
	}
	return lacks(flat)
}

func lacks(flat *document.Flat) []string {
	lacking := map[string]bool{}
	check := func(wire document.Wire) {
		if wire.Step == nil {
			if _, lack := constant(wire.Input); lack != "" {
				lacking[lack] = true
			}
		}
	}
	check(flat.Output)
	for _, s := range flat.Steps {
		if !Supports(s.Node.Proto) {
			lacking[s.Node.Proto] = true
			continue
		}
		for i, input := range catalog.Lookup(s.Node.Proto).Inputs {
			if i < len(s.Inputs) && !input.EditorOnly() {
				check(s.Inputs[i])
			}
		}
	}
	return slices.Sorted(maps.Keys(lacking))
}

// needs are the parts of a setting on which a step's value depends.
type needs struct {
	time, footprint bool
	// loops counts the enclosing loops, from the innermost.
	loops int
}

const everyLoop = math.MaxInt32

// A step is a node that is linked to its inputs, or else a constant.
type step struct {
	definition
	place  document.Place
	node   *catalog.Node
	inputs []*step
	value  value

	needs needs
	depth int
	read  bool
	// kept is set if the step may be asked for the same value twice. It is shared by all frames, if the value can be.
	kept *memo
}

// mostDepth bounds the stack that an evaluation takes. Each layer of a stack adds two.
const mostDepth = 20_000

func link(flat *document.Flat) (*step, error) {
	linked := make(map[*document.Step]*step, len(flat.Steps))
	source := func(wire document.Wire) *step {
		if wire.Step != nil {
			return linked[wire.Step]
		}
		value, _ := constant(wire.Input)
		return &step{value: value}
	}
	for _, from := range flat.Steps {
		node := catalog.Lookup(from.Node.Proto)
		s := &step{definition: definitions()[node.Type], place: from.Place, node: node}
		for i, input := range node.Inputs {
			wire := document.Wire{Input: &document.Input{Value: input.Default}}
			if i < len(from.Inputs) && !input.EditorOnly() {
				wire = from.Inputs[i]
			}
			s.inputs = append(s.inputs, source(wire))
		}
		if s.connect(); s.depth > mostDepth {
			return nil, fault.New(fault.LimitExceeded, "%s ends a chain of more than %d nodes", s, mostDepth).WithHint("Gather layers into groups.")
		}
		linked[from] = s
	}
	output := source(flat.Output)
	output.kept = &memo{}
	return output, nil
}

// connect finds what the step depends on, and which of its inputs are worth keeping.
func (s *step) connect() {
	if s.needs = s.reads; s.reads.loops == 1 {
		s.needs.loops = s.levelsRead()
	}
	for i, input := range s.inputs {
		loops := input.needs.loops
		if s.loops && s.isLazy(i) {
			loops--
		}
		s.needs = needs{s.needs.time || input.needs.time, s.needs.footprint || input.needs.footprint, max(s.needs.loops, loops)}
		s.depth = max(s.depth, input.depth+1)
	}
	for _, input := range s.inputs {
		if input.run != nil && (input.read || s.loops || input.needs != s.needs) {
			input.kept = &memo{}
		}
		input.read = true
	}
}

// levelsRead counts the loops that a node which reads from one may look through.
func (s *step) levelsRead() int {
	if level := s.inputs[s.index("loop_level")].value; len(level.items) == 1 {
		if level, known := level.items[0].element.(uint64); known && level < mostDepth {
			return int(level) + 1
		}
	}
	return everyLoop
}

func (s *step) isLazy(input int) bool { return slices.Contains(s.lazy, s.node.Inputs[input].Name) }

func (s *step) index(name string) int {
	for i := range s.node.Inputs {
		if s.node.Inputs[i].Name == name {
			return i
		}
	}
	panic(fmt.Sprintf("%s has no input %s", s.node.ID, name))
}

func (s *step) String() string { return s.place.String() }
