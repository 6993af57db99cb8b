package catalog

import (
	"slices"
	"strings"

	"github.com/easel/easel/internal/graphite/document"
)

// A Type is what a wire carries, named as the tags of values are: "F64", "Color", "Vector".
// A list's name ends in "[]".
type Type string

// Any is the type of an input that takes everything, and of a wire whose type is not known.
const Any Type = "Any"

// Element returns the type without its "[]".
func (t Type) Element() Type { return Type(strings.TrimSuffix(string(t), "[]")) }

func (t Type) isList() bool { return t != t.Element() }

// IsNumber reports whether the element is one of the kinds of number.
func (t Type) IsNumber() bool { return t.oneOf("F64", "F32", "U32", "U64", "I32", "I64") }

// IsDrawable reports whether a document may export the type.
func (t Type) IsDrawable() bool {
	return t.oneOf(Any, "Artboard", "Graphic", "Vector", "Raster", "Color", "Gradient", "String")
}

func (t Type) oneOf(elements ...Type) bool { return slices.Contains(elements, t.Element()) }

// convertsTo lists the casts that the engine puts before an input that takes a single type.
func (t Type) convertsTo(wanted Type) bool {
	switch wanted.Element() {
	case "Vector":
		return t.oneOf("DVec2")
	case "DashPattern", "BoxCorners":
		return t.oneOf("String", "F64")
	case "Graphic":
		return t.oneOf("Color", "Gradient", "String", "Vector", "Raster", "GPURaster")
	case "DVec2":
		return t.IsNumber()
	case "String":
		return t.IsNumber() || t.oneOf("Bool", "DVec2", "DAffine2")
	case "AttributeValueDyn":
		if t.isList() {
			return t.oneOf("String", "Color", "Gradient", "Vector", "Raster", "GPURaster", "Graphic")
		}
		return t.oneOf("F64", "U32", "U64", "Bool", "String", "DVec2", "DAffine2", "Color", "NodeIdPath", "BlendMode",
			"GradientForm", "GradientSpread", "GradientSpace", "GradientHueDirection", "GradientInterpolation")
	}
	return wanted.IsNumber() && t.IsNumber()
}

// TypeOf returns the type of a constant.
func TypeOf(value document.Value) Type {
	switch value.Tag {
	case "F64Array":
		return "F64[]"
	case "GradientRamp":
		return "Gradient"
	case "BrushStrokes":
		return "BrushTrace"
	}
	empty, ok := value.Data.(document.Type)
	if !ok {
		return Type(value.Tag)
	}
	name, _, _ := strings.Cut(empty.Name, "<")
	if name = name[strings.LastIndex(name, ":")+1:]; name == "f64" {
		name = "F64"
	}
	if empty.Rank == document.List {
		name += "[]"
	}
	return Type(name)
}

// A column holds a type for each of a node's variants, or one type for them all.
type column []string

func (c column) at(variant int) Type { return Type(c[min(variant, len(c)-1)]) }

func (c column) distinct() []Type {
	var types []Type
	for _, name := range c {
		if !slices.Contains(types, Type(name)) {
			types = append(types, Type(name))
		}
	}
	return types
}

// Types returns the types that the input takes without a cast.
func (in *Input) Types() []Type { return in.types.distinct() }

// Outputs returns the types that the node can give.
func (n *Node) Outputs() []Type { return n.outputs.distinct() }

func (in *Input) takes(given Type, variant int) bool {
	wanted := in.types.at(variant)
	if given == Any || wanted.Element() == Any {
		return true
	}
	if given.isList() && slices.Contains(in.single, string(wanted)) {
		return false
	}
	return given.Element() == wanted.Element() || len(in.types) == 1 && given.convertsTo(wanted)
}

// A Mismatch is the first input whose type fits no variant that the inputs before it allow.
type Mismatch struct {
	Input  int
	Wanted []Type
}

// Infer returns the node's output for the types of its inputs, which may stop short of the last.
func (n *Node) Infer(given []Type) (Type, *Mismatch) {
	count := len(n.outputs)
	for _, input := range n.Inputs {
		count = max(count, len(input.types))
	}
	variants := make([]int, count)
	for i := range variants {
		variants[i] = i
	}
	mapped := false
	for i, have := range given[:min(len(given), len(n.Inputs))] {
		input := &n.Inputs[i]
		var wanted column
		variants = slices.DeleteFunc(variants, func(variant int) bool {
			wanted = append(wanted, string(input.types.at(variant)))
			return !input.takes(have, variant)
		})
		if len(variants) == 0 {
			return Any, &Mismatch{i, wanted.distinct()}
		}
		if input.paired && have != Any && given[i-1] != Any && have != given[i-1] {
			return Any, &Mismatch{i, given[i-1 : i]}
		}
		mapped = mapped || have.isList() && !input.types.at(variants[0]).isList()
	}
	output := n.outputs.at(variants[0])
	switch {
	case output == Any && len(given) > 0:
		return given[0], nil
	case slices.ContainsFunc(variants, func(variant int) bool { return n.outputs.at(variant).Element() != output.Element() }):
		return Any, nil
	case mapped:
		return output.Element() + "[]", nil
	}
	return output, nil
}

// DrawnBlendModes are those that Graphite can lay a layer on with, which are CSS's. It crashes on the others.
func DrawnBlendModes() []document.Choice {
	return []document.Choice{
		"Normal", "Darken", "Multiply", "ColorBurn", "Lighten", "Screen", "ColorDodge", "Overlay",
		"SoftLight", "HardLight", "Difference", "Exclusion", "Hue", "Saturation", "Color", "Luminosity",
	}
}
