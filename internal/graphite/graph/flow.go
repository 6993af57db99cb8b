package graph

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/easel/easel/internal/graphite/builtin/expression"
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
	paints := paintwork{}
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
		paints.follow(step, definition)
		v.checkMeaning(step, definition)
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
	if shape := paints[flat.Output.Step].bare; shape != nil {
		v.report(Warning, Unpainted, shape.Place, "", subject(shape.Place, "")+" is never filled or stroked, so it is invisible.", "Pass it through Fill or Stroke.")
	}
}

// paintwork says of each step whether any paint lies upstream, and names a shape that it passes on with none.
type paintwork map[*document.Step]struct {
	painted bool
	bare    *document.Step
}

func (p paintwork) follow(step *document.Step, definition *catalog.Node) {
	own := p[step]
	for i, wire := range step.Inputs[:min(len(step.Inputs), len(definition.Inputs))] {
		own.painted = own.painted || p[wire.Step].painted
		// Other inputs only guide a node, or are measured by it.
		if among("content base new value vector source if_true if_false", definition.Inputs[i].Name) {
			own.bare = cmp.Or(own.bare, p[wire.Step].bare)
		}
	}
	switch {
	case definition.Category == "Vector: Style":
		own.painted, own.bare = true, nil
	case definition.Category == "Vector: Shape", own.bare == nil && !own.painted && among("PathModify TextToVector TextToVectorGlyphs", definition.Type):
		own.bare = step
	// A modifier may merge shapes, and give the result the paint of one.
	case definition.Category == "Vector: Modifier" && own.painted, !accepts(definition.Outputs(), "Vector", "Graphic", "Artboard", catalog.Any):
		own.bare = nil
	}
	p[step] = own
}

// checkMeaning finds constants of the right type that the real engine would crash on, or quietly take for zero.
func (v *validator) checkMeaning(step *document.Step, definition *catalog.Node) {
	if len(step.Inputs) < 2 || step.Inputs[1].Input == nil || !among("Math BlendMode", definition.Type) {
		return
	}
	name := definition.Inputs[1].Name
	switch given := step.Inputs[1].Input.Value.Data.(type) {
	case string:
		if _, err := expression.Parse(given); err != nil && !errors.Is(err, expression.ErrComplex) {
			v.report(Error, BadValue, step.Place, name, fmt.Sprintf("%s cannot be read: %v.", subject(step.Place, name), err),
				`Correct it. In a graph, {"math": "formula"} also has min and max, and any number of nodes.`)
		}
	case document.Choice:
		if drawn := catalog.DrawnBlendModes(); catalog.IsMember("BlendMode", string(given)) && !slices.Contains(drawn, given) {
			v.report(Error, BadValue, step.Place, name, fmt.Sprintf("%s is %s, which Graphite lists but cannot draw.", subject(step.Place, name), given),
				fmt.Sprintf("Choose from %q.", drawn))
		}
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
