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
		return text(tree, types)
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

// text is never a reference. Where text and a colour would both do, neither is guessed.
func text(written string, types []catalog.Type) (document.Input, error) {
	color, notColor := parseColor(written)
	isPaint := slices.Equal(types, drawable)
	switch members := catalog.Members(string(types[0].Element())); {
	case members != nil:
		member, ok := choose(written, members)
		if !ok {
			return document.Input{}, invalid("%w", mismatch(written, types)).Suggest(written, members)
		}
		return constant(string(types[0].Element()), document.Choice(member)), nil
	case isPaint && strings.EqualFold(written, "none"):
		return document.Input{Value: document.Empty(document.Item, document.GraphicType)}, nil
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
		err = expected("a value that depends on no node", tree)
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
	case fields["from"] != nil:
		return e.span(fields)
	}
	return document.Input{}, invalid("%w", mismatch(fields, types)).WithHint("An object here has one field, node, param, math, layers or value, or else it is a node with a type, a gradient with stops, or from and to.")
}

// span returns the matrix that lays a gradient from one point to another.
func (e *expander) span(fields object) (document.Input, error) {
	if _, err := objectWith(fields, "from", "to"); err != nil {
		return document.Input{}, err
	}
	ends, err := fixedList[document.Vec2](e, []any{fields["from"], fields["to"]}, "DVec2")
	if err != nil {
		return document.Input{}, err
	}
	dx, dy := ends[1][0]-ends[0][0], ends[1][1]-ends[0][1]
	if length := math.Hypot(dx, dy); length == 0 || math.IsInf(length, 0) {
		return document.Input{}, expected("two points some way apart", ends)
	}
	return constant("DAffine2", document.Affine{dx, dy, -dy, dx, ends[0][0], ends[0][1]}), nil
}

func (e *expander) gradient(fields object) (document.Input, error) {
	_, err := objectWith(fields, "stops", "positions", "midpoints", "space", "spread", "hue_direction", "interpolation", "cyclic")
	ramp := document.NewRamp()
	// Each step is skipped once one has failed.
	given := func(key string) bool { return err == nil && fields[key] != nil }
	if given("stops") {
		if ramp.Colors, err = fixedList[document.Color](e, fields["stops"], "Color"); err == nil && len(ramp.Colors) < 2 {
			err = expected("two or more colours", fields["stops"])
		}
	}
	fractions := func(key string, into *[]float64) {
		if !given(key) {
			return
		}
		if *into, err = e.numbers(fields[key]); err == nil && (len(*into) != len(ramp.Colors) || slices.Min(*into) < 0 || slices.Max(*into) > 1) {
			err = expected(key+" from 0 to 1, one for each stop", *into)
		}
	}
	choice := func(key string, into *document.Choice, kind catalog.Type) {
		if given(key) {
			*into, err = fixed[document.Choice](e, fields[key], kind)
		}
	}
	fractions("positions", &ramp.Positions)
	fractions("midpoints", &ramp.Midpoints)
	choice("space", &ramp.Space, "GradientSpace")
	choice("spread", &ramp.Spread, "GradientSpread")
	choice("hue_direction", &ramp.HueDirection, "GradientHueDirection")
	choice("interpolation", &ramp.Interpolation, "GradientInterpolation")
	if given("cyclic") {
		ramp.Cyclic, err = fixed[bool](e, fields["cyclic"], "Bool")
	}
	return constant("GradientRamp", ramp), err
}
