package graph

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// Validate returns a document's problems, errors first, in time proportional to its size.
//
// Types are checked for what the export depends on, as the engine checks them. Nodes that reach
// outside the document are errors wherever they are, even hidden or unconnected, so that the
// refusal does not rest on Easel and the engine agreeing about what runs.
func Validate(doc *document.Document) []Problem {
	v := &validator{used: map[*document.Node]bool{}}
	flat, err := doc.Flatten()
	if wiring, ok := errors.AsType[*document.WiringError](err); ok {
		v.unsure = true
		v.report(Error, Code(wiring.Kind), wiring.Place, "", wiring.Error(), wiringHints[wiring.Kind])
	} else {
		v.checkFlow(flat)
	}
	v.checkNetwork(doc.Network, document.Place{})
	return append(v.errors, v.warnings...)
}

var wiringHints = map[document.WiringKind]string{
	document.ExportCount: "Connect exactly one node to the export.",
	document.Dangling:    "Connect the input to something that exists, or give it a value.",
	document.Cycle:       "Break the loop; to build something up in steps, use Repeat with ReadIndex.",
}

type validator struct {
	problems
	used map[*document.Node]bool
	// unsure is set if nodes outside used may run.
	unsure bool
}

func (v *validator) report(severity Severity, code Code, at document.Place, input, message, hint string) {
	v.add(Problem{severity, code, at.Name, at.Path.String(), input, message, hint})
}

// subject starts a sentence about a node, or about its input if one is named.
func subject(at document.Place, input string) string {
	text := at.String()
	if at.Node != nil && catalog.Lookup(at.Node.Proto) != nil {
		text += " (" + catalog.Lookup(at.Node.Proto).Type + ")"
	}
	if input != "" {
		text = "input " + input + " of " + text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func (v *validator) checkNetwork(network *document.Network, owner document.Place) {
	nodes, read := map[document.ID]*document.Node{}, map[document.ID]bool{}
	for _, node := range network.Nodes {
		nodes[node.ID] = node
	}
	check := func(at document.Place, name string, input document.Input) {
		if input.Kind == document.Link {
			read[input.Node] = true
		}
		if !v.room(Error) {
			return
		}
		if err := checkWire(input, nodes, owner); err != nil {
			v.danglingAt(at, name, err)
		}
		v.checkInput(at, name, input)
	}
	for i, export := range network.Exports {
		check(owner, "export "+strconv.Itoa(i), export)
	}
	for _, node := range network.Nodes {
		at, definition := owner.Inside(node), catalog.Lookup(node.Proto)
		for i, input := range node.Inputs {
			name := strconv.Itoa(i)
			if definition != nil && i < len(definition.Inputs) {
				name = definition.Inputs[i].Name
			}
			check(at, name, input)
		}
		if node.Network != nil {
			v.checkNetwork(node.Network, at)
		} else {
			v.checkIdentity(at, definition)
		}
	}
	for _, node := range network.Nodes {
		if at := owner.Inside(node); owner.Node == nil && !read[node.ID] && !v.unsure && v.room(Warning) {
			v.report(Warning, UnusedNode, at, "", subject(at, "")+" is connected to nothing, so it is not drawn.", "Add it to the layers, feed it to another node, or remove it.")
		}
	}
}

// danglingAt replaces Flatten's report of the same node, which cannot name the input.
func (v *validator) danglingAt(at document.Place, input string, err error) {
	code := Code(document.Dangling)
	v.errors = slices.DeleteFunc(v.errors, func(p Problem) bool { return p.Code == code && p.Input == "" })
	v.report(Error, code, at, input, fmt.Sprintf("%s reads %v.", subject(at, input), err), wiringHints[document.Dangling])
}

// checkWire covers unused nodes too, because the engine crashes on a loose wire anywhere.
func checkWire(input document.Input, nodes map[document.ID]*document.Node, owner document.Place) error {
	switch source := nodes[input.Node]; {
	case input.Kind == document.Import && (owner.Node == nil || input.Index >= len(owner.Node.Inputs)):
		return fmt.Errorf("import %d, which %s does not have", input.Index, owner)
	case input.Kind != document.Link:
	case source == nil:
		return fmt.Errorf("node %d, which is not in the same network", input.Node)
	case source.Network == nil && input.Index > 0, source.Network != nil && input.Index >= len(source.Network.Exports):
		return fmt.Errorf("output %d of node %d, which has no such output", input.Index, input.Node)
	}
	return nil
}

func (v *validator) checkIdentity(at document.Place, definition *catalog.Node) {
	severity := Warning
	if v.used[at.Node] || v.unsure {
		severity = Error
	}
	switch {
	case definition != nil && definition.Reaches != "":
		v.report(Error, ForbiddenNode, at, "", fmt.Sprintf("%s reaches the %s, which Easel refuses.", subject(at, ""), definition.Reaches),
			"Remove the node, even if it is hidden or unconnected. For motion, use AnimationTime.")
	case definition != nil && definition.Unusable:
		v.report(severity, UnknownNode, at, "", subject(at, "")+" is internal to the engine, and a document cannot use it.", "Remove it; the engine converts types by itself.")
	case definition != nil || !v.room(severity):
	case at.Node.Proto == "":
		v.report(severity, UnknownNode, at, "", subject(at, "")+" is an Extract node, which draws nothing.", "Remove it.")
	default:
		var hint string
		if likely, err := catalog.Resolve(at.Node.Proto); err != nil {
			hint = fault.From(err).Hint
		} else {
			hint = fmt.Sprintf("A .graphite document needs the full identifier, %s.", likely.ID)
		}
		v.report(severity, UnknownNode, at, "", fmt.Sprintf("%s is %.200q, which Graphite %s does not have.", subject(at, ""), at.Node.Proto, catalog.Revision), hint)
	}
}

// checkInput finds what stops the engine from loading a document, wherever in it that is.
func (v *validator) checkInput(at document.Place, name string, input document.Input) {
	fail := func(code Code, complaint, hint string) {
		v.report(Error, code, at, name, subject(at, name)+" "+complaint, hint)
	}
	member := func(enumeration string, choice document.Choice) {
		if members := catalog.Members(enumeration); !catalog.IsMember(enumeration, string(choice)) {
			fail(BadValue, fmt.Sprintf("is %.100q, which is not a %.100s.", choice, enumeration), fmt.Sprintf("Choose from %q.", members))
		}
	}
	switch value := input.Value; {
	case input.Kind == document.Inline:
		fail(ForbiddenNode, "is Rust code, which Easel refuses.", "Give it a value or a node.")
	case input.Kind == document.Scope && !catalog.IsScope(input.Key):
		fail(Code(document.Dangling), fmt.Sprintf("reads the scope %.200q, which the engine does not supply.", input.Key), wiringHints[document.Dangling])
	case input.Kind != document.Constant:
	case value.Tag == "Resource":
		fail(UnresolvedResource, "is a stored font or image, which no renderer can load from a .graphite file.", "Leave the font at its default, and add images as layers afterwards.")
	case catalog.Members(value.Tag) != nil:
		choice, _ := value.Data.(document.Choice)
		member(value.Tag, choice)
	case !value.HasKnownTag():
		fail(BadValue, fmt.Sprintf("has the tag %.100q, which Graphite %s does not have.", value.Tag, catalog.Revision), "Call graphite_nodes to see the input's type.")
	}
	if ramp, ok := input.Value.Data.(*document.Ramp); ok {
		member("GradientSpace", ramp.Space)
		member("GradientSpread", ramp.Spread)
		member("GradientHueDirection", ramp.HueDirection)
		member("GradientInterpolation", ramp.Interpolation)
	}
}
