package graph

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// A Param is a value that the caller of a graph may choose.
type Param struct {
	Name string `json:"name"`
	// Type is number, integer, boolean, string, choice, color or gradient, which is a list of colours.
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
	// Default is nil if the caller must give a value.
	Default any `json:"default,omitempty"`
	// Min and Max bound a number, or the length of a string or gradient.
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
	// Values are those of a choice.
	Values []string `json:"values,omitempty"`
}

var paramTypes = []string{"number", "integer", "boolean", "string", "choice", "color", "gradient"}

func parseParam(name string, tree any) (Param, error) {
	param := Param{Name: name}
	fields, err := objectWith(tree, "type", "description", "default", "min", "max", "values")
	if err != nil {
		return param, err
	}
	if err := recode(fields, &param); err != nil {
		if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return param, invalid("%s cannot be %s.", mistyped.Field, document.Quote(fields[mistyped.Field]))
		}
		return param, invalid("%w.", err)
	}
	switch {
	case !slices.Contains(paramTypes, param.Type):
		return param, invalid("there is no type %s.", document.Quote(param.Type)).WithHint("The types are %q.", paramTypes).Suggest(param.Type, paramTypes)
	case (param.Type == "choice") != (len(param.Values) > 0):
		return param, invalid("a choice needs values, and no other type has them.")
	case param.Default != nil:
		param.Default, err = param.accept(param.Default)
	}
	return param, err
}

func recode(from, to any) error {
	text, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, to)
}

// bind returns the value of every parameter.
func (g *Graph) bind(args map[string]any) (object, error) {
	values := object{}
	for _, param := range g.Params {
		values[param.Name] = param.Default
	}
	for _, name := range slices.Sorted(maps.Keys(args)) {
		if _, known := values[name]; !known {
			names := slices.Sorted(maps.Keys(values))
			return nil, fault.New(fault.InvalidArgument, "There is no parameter %s.", document.Quote(name)).WithHint("The parameters are %q.", names).Suggest(name, names)
		}
	}
	for _, param := range g.Params {
		if args[param.Name] == nil && param.Default != nil {
			continue
		}
		value, err := param.accept(args[param.Name])
		if err != nil {
			return nil, fault.About("Parameter "+document.Quote(param.Name), err)
		}
		values[param.Name] = value
	}
	return values, nil
}

// accept returns a float64, a bool, a string or a list of strings, none of which can be taken for a reference.
func (p Param) accept(given any) (any, error) {
	wrong := func(what string) error {
		return fault.New(fault.InvalidArgument, "expected %s, but found %s.", what, document.Quote(given))
	}
	var value any
	if recode(given, &value) != nil {
		return nil, wrong("a " + p.Type)
	}
	text, isText := value.(string)
	switch p.Type {
	case "boolean":
		if _, ok := value.(bool); !ok {
			return nil, wrong("true or false")
		}
	case "string":
		if !isText {
			return nil, wrong("text")
		}
		return value, p.within("its length of", float64(utf8.RuneCountInString(text)))
	case "choice":
		member, ok := choose(text, p.Values)
		if !ok {
			return nil, fault.From(wrong("one of its values")).WithHint("Choose from %q.", p.Values).Suggest(text, p.Values)
		}
		return member, nil
	case "color":
		if _, err := parseColor(value); err != nil {
			return nil, wrong(aColor)
		}
	case "gradient":
		stops, _ := value.([]any)
		if len(stops) < 2 || slices.ContainsFunc(stops, func(stop any) bool { _, err := parseColor(stop); return err != nil }) {
			return nil, wrong("a list of two or more colours")
		}
		return value, p.within("its length of", float64(len(stops)))
	default:
		number, ok := value.(float64)
		if !ok {
			return nil, wrong("a number")
		} else if p.Type == "integer" && number != math.Trunc(number) {
			return nil, wrong("a whole number")
		}
		return value, p.within("the value", number)
	}
	return value, nil
}

func (p Param) within(what string, amount float64) error {
	bounds := catalog.Range{Min: math.Inf(-1), Max: math.Inf(1)}
	if p.Min != nil {
		bounds.Min = *p.Min
	}
	if p.Max != nil {
		bounds.Max = *p.Max
	}
	if amount < bounds.Min || amount > bounds.Max {
		return fault.New(fault.OutOfRange, "%s %s is outside the range %s.", what, document.Quote(amount), bounds)
	}
	return nil
}

// choose finds a member however it is spaced or capitalised.
func choose(given string, members []string) (string, bool) {
	if slices.Contains(members, given) {
		return given, true
	}
	folded := catalog.Fold(given)
	for _, member := range members {
		if folded != "" && catalog.Fold(member) == folded {
			return member, true
		}
	}
	return "", false
}
