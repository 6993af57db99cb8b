package graph

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/host"
)

// accepts reports whether an input with these types takes one of the elements.
func accepts(types []catalog.Type, elements ...catalog.Type) bool {
	return slices.ContainsFunc(types, func(t catalog.Type) bool { return slices.Contains(elements, t.Element()) })
}

// sole returns the value of an object that has only this key.
func sole(tree any, key string) (any, bool) {
	fields, _ := tree.(object)
	value, ok := fields[key]
	return value, ok && len(fields) == 1
}

// literal replaces a parameter with its value, and gives every number as a float64.
func (e *expander) literal(tree any) (any, error) {
	if digits, ok := tree.(json.Number); ok {
		number, err := digits.Float64()
		if err != nil {
			return nil, expected("a finite number", tree)
		}
		return number, nil
	}
	written, ok := sole(tree, "param")
	if !ok {
		return tree, nil
	}
	name, _ := written.(string)
	if e.params[name] == nil {
		return nil, missing("parameter", name, slices.Collect(maps.Keys(e.params)))
	}
	const bytesPerStop = 80
	switch value := e.params[name].(type) {
	case string:
		e.copied += len(value)
	case []any:
		e.copied += len(value) * bytesPerStop
	}
	return e.params[name], nil
}

// value expands anything that may be written for an input. What a literal means depends on the input's types.
func (e *expander) value(tree any, types []catalog.Type) (document.Input, error) {
	tree, err := e.literal(tree)
	if err != nil {
		return document.Input{}, err
	}
	if accepts(types, catalog.Any, "AttributeValueDyn") {
		types = []catalog.Type{"F64", "Bool", "String", "DVec2", "Gradient"}
	}
	switch tree := tree.(type) {
	case bool:
		if accepts(types, "Bool") {
			return constant("Bool", tree), nil
		}
	case float64:
		return number(tree, types)
	case string:
		return e.text(tree, types)
	case []any:
		return e.list(tree, types)
	case object:
		return e.compound(tree, types)
	}
	return document.Input{}, mismatch(tree, types)
}

// mismatch says how the input's types are written.
func mismatch(found any, types []catalog.Type) error {
	var forms []string
	for _, t := range types {
		form := `{"node": "name"}`
		switch element := t.Element(); {
		case t == "F64[]" || element == "DashPattern" || element == "BoxCorners":
			form = "a list of numbers"
		case element.IsNumber():
			form = "a number"
		case element == "Bool":
			form = "true or false"
		case element == "String":
			form = "text"
		case element == "DVec2":
			form = "[x, y]"
		case element == "DAffine2":
			form = `[a, b, c, d, x, y] or {"from": [x, y], "to": [x, y]}`
		case element == "VectorModification":
			form = `{"points": [[x, y], ...], "closed": true}`
		case element == "Color":
			form = "a colour"
		case element == "Gradient":
			form = "a list of colours"
		case element == "Graphic" && len(types) == 1:
			form = `a colour, a list of colours or {"node": "name"}`
		case catalog.Members(string(element)) != nil:
			form = "one of " + strings.Join(catalog.Members(string(element)), ", ")
		}
		if !slices.Contains(forms, form) {
			forms = append(forms, form)
		}
	}
	return expected(strings.Join(forms, " or "), found)
}

func number(n float64, types []catalog.Type) (document.Input, error) {
	switch {
	case accepts(types, "F64"):
		return constant("F64", n), nil
	case accepts(types, "F32") && math.Abs(n) <= math.MaxFloat32:
		return constant("F32", float64(float32(n))), nil
	case accepts(types, "U32", "U64"):
		// Above 2^53 a float64 no longer holds every whole number.
		tag, most := "U64", float64(1<<53)
		if accepts(types, "U32") {
			tag, most = "U32", math.MaxUint32
		}
		if n < 0 || n > most || n != math.Trunc(n) {
			return document.Input{}, expected(fmt.Sprintf("a whole number from 0 to %.0f", most), n)
		}
		return constant(tag, uint64(n)), nil
	case accepts(types, "DVec2"):
		return constant("DVec2", document.Vec2{n, n}), nil
	case accepts(types, "DashPattern", "BoxCorners"):
		return constant(string(types[0]), []float64{n}), nil
	}
	return document.Input{}, mismatch(n, types)
}

// chooseMember is choose for Graphite's enumerations, of which text's alone has a prefix, as in AlignCenter.
func chooseMember(written string, members []string) (string, bool) {
	if member, ok := choose(written, members); ok {
		return member, true
	}
	return choose("Align"+written, members)
}

// text is never a reference. Where text and a colour would both do, neither is guessed.
func (e *expander) text(written string, types []catalog.Type) (document.Input, error) {
	color, notColor := parseColor(written)
	isPaint := slices.Equal(types, drawable)
	switch members := catalog.Members(string(types[0].Element())); {
	case members != nil:
		member, ok := chooseMember(written, members)
		if !ok {
			return document.Input{}, invalid("%w", mismatch(written, types)).Suggest(written, members)
		}
		return constant(string(types[0].Element()), document.Choice(member)), nil
	case isPaint && strings.EqualFold(written, "none"):
		return document.Input{Value: document.Empty(document.Item, document.GraphicType)}, nil
	case notColor == nil && accepts(types, "Color") && !accepts(types, "Vector", "String") && e.named[written] == nil:
		return constant("Color", color), nil
	case accepts(types, "Vector", "Raster"):
	case accepts(types, "String"):
		return constant("String", written), nil
	case notColor == nil && (isPaint || accepts(types, "Color")):
		return constant("Color", color), nil
	case isPaint || accepts(types, "Color"):
		return document.Input{}, invalid("%w", notColor).WithHint(`Correct the colour, or to name a node write {"node": %s}.`, document.Quote(written))
	}
	return document.Input{}, invalid("%w", mismatch(written, slices.DeleteFunc(slices.Clone(types), func(t catalog.Type) bool {
		return accepts(types, "Vector", "Raster") && t.Element() != "Vector" && t.Element() != "Raster"
	}))).WithHint(`To name a node, write {"node": %s}. StringValue and ColorValue nodes hold text and colours.`, document.Quote(written))
}

const aColor = "a colour such as #ff8800, #ff880080, white or transparent"

func parseColor(tree any) (document.Color, error) {
	var c host.Color
	if written, _ := tree.(string); c.UnmarshalText([]byte(written)) != nil {
		return document.Color{}, expected(aColor, tree)
	}
	return document.FromSRGB(float64(c[0])/255, float64(c[1])/255, float64(c[2])/255, float64(c[3])/255), nil
}

func (e *expander) list(items []any, types []catalog.Type) (document.Input, error) {
	var first any
	if len(items) > 0 {
		first, _ = e.literal(items[0])
	}
	_, ofColors := first.(string)
	switch {
	case ofColors && accepts(types, "Gradient") && !accepts(types, "Vector"), ofColors && slices.Equal(types, drawable):
		return e.gradient(object{"stops": items})
	case ofColors:
	case slices.Contains(types, "F64[]"):
		numbers, err := e.numbers(items)
		return constant("F64Array", numbers), err
	case accepts(types, "DashPattern", "BoxCorners"):
		numbers, err := e.numbers(items)
		return constant(string(types[0]), numbers), err
	case len(items) == 2 && accepts(types, "DVec2"):
		return e.vec2(items)
	case len(items) == 6 && accepts(types, "DAffine2"):
		numbers, err := e.numbers(items)
		if err != nil {
			return document.Input{}, err
		}
		return constant("DAffine2", document.Affine(numbers)), nil
	}
	return document.Input{}, mismatch(items, types)
}

func (e *expander) vec2(items []any) (document.Input, error) {
	var axes [2]document.Input
	for i, item := range items {
		var err error
		if axes[i], err = e.value(item, []catalog.Type{"F64"}); err != nil {
			return document.Input{}, err
		}
	}
	x, xKnown := axes[0].Value.Number()
	y, yKnown := axes[1].Value.Number()
	if xKnown && yKnown {
		return constant("DVec2", document.Vec2{x, y}), nil
	}
	return e.helper("CombineVec2", constant("None", nil), axes[0], axes[1]), nil
}

// fixed expands a part of a constant, which cannot come from a node.
func fixed[T any](e *expander, tree any, kind catalog.Type) (T, error) {
	input, err := e.value(tree, []catalog.Type{kind})
	data, ok := input.Value.Data.(T)
	if err == nil && !ok {
		err = expected(fmt.Sprintf("a value of type %s that depends on no node", kind), tree)
	}
	return data, err
}

func fixedList[T any](e *expander, tree any, kind catalog.Type) ([]T, error) {
	tree, err := e.literal(tree)
	if err != nil {
		return nil, err
	}
	items, ok := tree.([]any)
	if !ok {
		return nil, expected("a list", tree)
	}
	values := make([]T, len(items))
	for i := 0; i < len(items) && err == nil; i++ {
		values[i], err = fixed[T](e, items[i], kind)
	}
	return values, err
}

func (e *expander) numbers(tree any) ([]float64, error) { return fixedList[float64](e, tree, "F64") }

// compound expands an object, which is known by its keys.
func (e *expander) compound(fields object, types []catalog.Type) (document.Input, error) {
	if written, ok := sole(fields, "node"); ok {
		name, _ := written.(string)
		if e.named[name] == nil {
			return document.Input{}, missing("node", name, slices.Collect(maps.Keys(e.named)))
		}
		return link(e.named[name].ID), nil
	}
	if formula, ok := sole(fields, "math"); ok {
		return e.formula(formula, types)
	}
	if layers, ok := sole(fields, "layers"); ok {
		return e.stack(layers)
	}
	if tagged, ok := sole(fields, "value"); ok {
		value, err := document.ValueFromJSON(tagged)
		return document.Input{Value: value}, err
	}
	switch {
	case fields["type"] != nil:
		node := e.add(&document.Node{Name: e.at.name()})
		e.define(node, fields)
		return link(node.ID), nil
	case fields["stops"] != nil:
		return e.gradient(fields)
	case fields["points"] != nil:
		return e.path(fields)
	case fields["from"] != nil:
		return e.span(fields)
	}
	return document.Input{}, invalid("%w", mismatch(fields, types)).WithHint("An object here has one field, node, param, math, layers or value, or else it is a node with a type, a gradient with stops, a path with points, or from and to.")
}
