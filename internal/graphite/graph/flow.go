package graph

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// wireTypes holds the outputs of the steps checked so far.
type wireTypes map[*document.Step]catalog.Type

func (types wireTypes) of(wire document.Wire) catalog.Type {
	switch {
	case wire.Step != nil:
		return types[wire.Step]
	case wire.Input.Kind == document.Constant && (wire.Input.Value.HasKnownTag() || catalog.Members(wire.Input.Value.Tag) != nil):
		return catalog.TypeOf(wire.Input.Value)
	case wire.Input.Kind == document.Reflection:
		return nodePath
	}
	return catalog.Any
}

// checkFlow follows the values from the constants to the export.
func (v *validator) checkFlow(flat *document.Flat) {
	types := wireTypes{}
	var shape *document.Step
	painted := false
	for _, step := range flat.Steps {
		// A step with a problem gives Any, so that one mistake is reported once.
		v.used[step.Node], types[step] = true, catalog.Any
		definition := catalog.Lookup(step.Node.Proto)
		if definition == nil || definition.Unusable {
			continue
		}
		// A document can supply a scope from a node of its own, which Flatten does not follow.
		v.unsure = v.unsure || slices.ContainsFunc(step.Inputs, func(w document.Wire) bool { return w.Input != nil && w.Input.Kind == document.Scope }) ||
			slices.ContainsFunc(definition.Inputs, func(in catalog.Input) bool { return in.Scope != "" })
		painted = painted || definition.Category == "Vector: Style"
		if definition.Category == "Vector: Shape" {
			shape = step
		}
		v.checkCount(step, definition)
		types[step] = v.checkTypes(step, definition, types)
	}
	if output := types.of(flat.Output); !output.IsDrawable() {
		var at document.Place
		if flat.Output.Step != nil {
			at = flat.Output.Step.Place
		}
		v.report(Error, WrongType, at, "", fmt.Sprintf("The export is %.100s, from %s, which cannot be drawn.", output, at), "Export artboards, shapes, images, colours, gradients or text.")
	}
	if shape != nil && !painted {
		v.report(Warning, Unpainted, shape.Place, "", subject(shape.Place, "")+" is never filled or stroked, so it is invisible.", "Pass it through Fill or Stroke.")
	}
}

func (v *validator) checkCount(step *document.Step, definition *catalog.Node) {
	have, want := len(step.Inputs), len(definition.Inputs)
	severity, outcome := Warning, "the rest are ignored, and the others may now mean something else"
	switch {
	case have == want:
		return
	case have < want && definition.Strict:
		severity, outcome = Error, "it needs them all"
	case have < want:
		outcome = "the rest take their defaults"
	}
	v.report(severity, InputCount, step.Place, "", fmt.Sprintf("%s has %d inputs, and takes %d in Graphite %s: %s.", subject(step.Place, ""), have, want, catalog.Revision, outcome),
		"If the document is from another revision, compare the node's inputs with those that graphite_nodes describes.")
}

func (v *validator) checkTypes(step *document.Step, definition *catalog.Node, types wireTypes) catalog.Type {
	given := make([]catalog.Type, min(len(step.Inputs), len(definition.Inputs)))
	for i := range given {
		wire, input := step.Inputs[i], &definition.Inputs[i]
		given[i] = types.of(wire)
		// Some defaults lie outside the range, on inputs that are switched off.
		if wire.Input == nil || reflect.DeepEqual(wire.Input.Value.Data, input.Default.Data) {
			continue
		}
		if number, ok := wire.Input.Value.Number(); ok && (number < input.Hard.Min || number > input.Hard.Max) {
			v.report(Warning, OutOfRange, step.Place, input.Name, fmt.Sprintf("%s is %v, and will be clamped to its range, %s.", subject(step.Place, input.Name), number, input.Hard), "Use a value within the range.")
		}
	}
	output, mismatch := definition.Infer(given)
	if mismatch == nil {
		return output
	}
	name, have, source := definition.Inputs[mismatch.Input].Name, given[mismatch.Input], ""
	if from := step.Inputs[mismatch.Input].Step; from != nil {
		source = " from " + from.String()
	}
	wanted := make([]string, len(mismatch.Wanted))
	for i, t := range mismatch.Wanted {
		wanted[i] = string(t)
	}
	v.report(Error, WrongType, step.Place, name, fmt.Sprintf("%s takes %s, but gets %.100s%s.", subject(step.Place, name), strings.Join(wanted, " or "), have, source), remedy(have, mismatch.Wanted))
	return output
}

// remedy names the node that bridges the commonest mismatches.
func remedy(have catalog.Type, wanted []catalog.Type) string {
	switch element := have.Element(); {
	case accepts(wanted, element):
		return "One is a list, marked [], and the other is not. ItemAtIndex picks an item from a list, and IntoGroup makes one item of shapes."
	case element == "String" && accepts(wanted, "Vector"):
		return "Pass text through TextToVector first."
	case element == "Graphic" && accepts(wanted, "Vector"):
		return "Pass a group through FlattenVector first."
	case element.IsNumber() && accepts(wanted, "F64"):
		return "Pass the number through AsF64 first."
	case element == "Vector" && accepts(wanted, "Raster"):
		return "Image nodes cannot work on shapes: render the shapes, then edit the picture."
	}
	return "Call graphite_nodes to see what each node takes and gives."
}
