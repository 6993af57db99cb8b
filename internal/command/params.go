package command

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// Param is an argument that a user declares: for a workflow, an extension's tool or a processor.
type Param struct {
	Name string `json:"name"`
	// Type is one of paramTypes.
	Type        string   `json:"type"`
	List        bool     `json:"list,omitempty"`
	Description string   `json:"description,omitempty"`
	Default     any      `json:"default,omitempty"`
	Min         *float64 `json:"min,omitempty"`
	Max         *float64 `json:"max,omitempty"`
	Choices     []string `json:"choices,omitempty"`
	// Optional lets one that has no default be left out.
	Optional bool `json:"optional,omitempty"`
}

// paramTypes are the types that a Param may have.
var paramTypes = []string{"string", "integer", "number", "boolean", "path"}

var paramGoTypes = []reflect.Type{
	reflect.TypeFor[string](), reflect.TypeFor[int](), reflect.TypeFor[float64](), reflect.TypeFor[bool](), reflect.TypeFor[Path](),
}

var paramName = regexp.MustCompile(`^[a-z][a-z0-9_]{0,39}$`)

// Check finds mistakes in the declaration.
func (p Param) Check() error {
	numeric := p.Type == "integer" || p.Type == "number"
	switch {
	case !paramName.MatchString(p.Name):
		return fault.New(fault.InvalidArgument, "%s cannot name a parameter", quoted(p.Name)).WithHint("Use lower-case letters, digits and _, and start with a letter.")
	case !slices.Contains(paramTypes, p.Type):
		return fault.New(fault.InvalidArgument, "the type cannot be %s", quoted(p.Type)).
			WithHint("Use one of: %s.", strings.Join(paramTypes, ", ")).Suggest(p.Type, paramTypes)
	case !numeric && (p.Min != nil || p.Max != nil):
		return fault.New(fault.InvalidArgument, "min and max mean nothing for a %s", p.Type).WithHint("Leave them out.")
	case p.Min != nil && p.Max != nil && !(*p.Min <= *p.Max):
		return fault.New(fault.InvalidArgument, "min is above max").WithHint("Swap them.")
	case p.Type != "string" && p.Choices != nil:
		return fault.New(fault.InvalidArgument, "choices are only for a string").WithHint("Leave them out.")
	case p.Default == nil:
		return nil
	}
	s := p.shape()
	return new(decoder).decode(reflect.New(s.goType).Elem(), s, p.Default, "the default")
}

func (p Param) shape() *shape {
	s := shapeOf(paramGoTypes[slices.Index(paramTypes, p.Type)], "")
	s.low, s.high, s.choices = p.Min, p.Max, p.Choices
	if p.List {
		return &shape{goType: reflect.SliceOf(s.goType), json: arrayType, items: s}
	}
	return s
}

// Params are declarations that have passed Check, with names that differ.
type Params []Param

// shape makes the declarations a struct of pointers, so that they are decoded and described as any tool's are.
func (ps Params) shape() *shape {
	object := &shape{json: objectType}
	fields := make([]reflect.StructField, len(ps))
	for i, p := range ps {
		declared := &param{shape: p.shape(), name: p.Name, doc: p.Description, index: []int{i}, required: p.Default == nil && !p.Optional}
		if text, ok := p.Default.(string); ok {
			declared.fallback = text
		} else if p.Default != nil {
			declared.fallback = string(JSON(p.Default))
		}
		object.params = append(object.params, declared)
		fields[i] = reflect.StructField{Name: fmt.Sprint("P", i), Type: reflect.PointerTo(declared.goType)}
	}
	object.goType = reflect.StructOf(fields)
	return object
}

// values has every parameter, as JSON would give it: numbers are float64, paths absolute, and what was left out nil.
func (ps Params) values(decoded reflect.Value) Arguments {
	values := Arguments{}
	for i, p := range ps {
		if values[p.Name] = p.Default; !decoded.Field(i).IsNil() {
			values[p.Name] = plain(decoded.Field(i).Elem())
		}
	}
	return values
}

func plain(value reflect.Value) any {
	switch v := value.Interface().(type) {
	case int:
		return float64(v)
	case Path:
		return v.String()
	}
	if value.Kind() != reflect.Slice {
		return value.Interface()
	}
	items := make([]any, value.Len())
	for i := range items {
		items[i] = plain(value.Index(i))
	}
	return items
}

// Bind checks values against declarations, fills in defaults, and confines paths.
func (c *Call) Bind(ps Params, given Arguments) (Arguments, error) {
	var decoder decoder
	s := ps.shape()
	decoded := reflect.New(s.goType).Elem()
	err := decoder.decodeMembers(decoded, s, given, "params.")
	for _, path := range decoder.paths {
		err = cmp.Or(err, path.confine(c.dispatcher.workspace))
	}
	if err != nil {
		return nil, err
	}
	return ps.values(decoded), nil
}

// DefineWith declares a tool whose arguments are a user's declarations. run gets them as Bind returns them.
func DefineWith(info Info, ps Params, run func(call *Call, args Arguments) (any, error)) *Tool {
	info.Worst = cmp.Or(info.Worst, info.Level)
	tool := &Tool{Info: info, args: ps.shape(), declared: &ps}
	tool.run = func(call *Call, args any) (any, error) { return run(call, tool.typed(args).(Arguments)) }
	return tool
}
