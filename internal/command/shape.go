package command

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// jsonType is a type as JSON Schema names it.
type jsonType string

const (
	stringType  jsonType = "string"
	integerType jsonType = "integer"
	numberType  jsonType = "number"
	booleanType jsonType = "boolean"
	arrayType   jsonType = "array"
	objectType  jsonType = "object"
)

// shape is what a value may be. The schema, the decoder and the reference page all read it, so they agree.
type shape struct {
	goType    reflect.Type
	json      jsonType
	choices   []string
	low, high *float64
	// items and length describe an array. A length of zero means any.
	items  *shape
	length int
	params []*param
	// written marks a path that the tool writes to.
	written bool
}

// param is a field of an object.
type param struct {
	*shape
	name, doc string
	index     []int
	required  bool
	fallback  string
	selects   bool
	// appliesTo and excluded share out the selecting argument's values, unless it applies to all.
	appliesTo, excluded []string
}

func shapeOf(t reflect.Type, tag reflect.StructTag) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	s := &shape{goType: t}
	switch reflect.New(t).Interface().(type) {
	case *Path, encoding.TextUnmarshaler:
		s.json, s.written = stringType, tag.Get("json") == "output" || tag.Get("writes") == "true"
		return s
	case *Arguments:
		s.json = objectType
		return s
	}
	switch t.Kind() {
	case reflect.String:
		s.json, s.choices = stringType, list(tag.Get("enum"))
		if chooser, ok := reflect.TypeAssert[Chooser](reflect.Zero(t)); ok {
			s.choices = chooser.Choices()
		}
	case reflect.Int:
		s.json = integerType
	case reflect.Float64:
		s.json = numberType
	case reflect.Bool:
		s.json = booleanType
	case reflect.Array:
		s.length = t.Len()
		fallthrough
	case reflect.Slice:
		s.json, s.items = arrayType, shapeOf(t.Elem(), tag)
		return s
	case reflect.Struct:
		s.json, s.params = objectType, paramsOf(t)
	default:
		panic(fmt.Sprintf("an argument cannot be a %v", t))
	}
	low, high, _ := strings.Cut(tag.Get("range"), ",")
	s.low, s.high = bound(low), bound(high)
	return s
}

func paramsOf(t reflect.Type) []*param {
	var params []*param
	for _, field := range reflect.VisibleFields(t) {
		if field.Anonymous {
			continue
		}
		if field.Tag.Get("json") == "" {
			panic(fmt.Sprintf("%v.%s has no json tag", t, field.Name))
		}
		params = append(params, &param{
			shape:     shapeOf(field.Type, field.Tag),
			name:      field.Tag.Get("json"),
			doc:       field.Tag.Get("doc"),
			index:     field.Index,
			required:  field.Tag.Get("required") == "true",
			fallback:  field.Tag.Get("default"),
			selects:   field.Tag.Get("selects") == "true",
			appliesTo: list(field.Tag.Get("for")),
		})
	}
	// The others can be checked only once the selecting argument is known.
	if i := slices.IndexFunc(params, func(p *param) bool { return p.selects }); i > 0 {
		params = slices.Concat(params[i:i+1], params[:i], params[i+1:])
	}
	for _, p := range params {
		if p.appliesTo != nil {
			p.excluded = slices.DeleteFunc(slices.Clone(params[0].choices), func(value string) bool { return slices.Contains(p.appliesTo, value) })
		}
	}
	return params
}

func list(tag string) []string {
	if tag == "" {
		return nil
	}
	return strings.Split(tag, ",")
}

func bound(text string) *float64 {
	if text == "" {
		return nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(err)
	}
	return &value
}

func (s *shape) param(name string) *param {
	if i := slices.IndexFunc(s.params, func(p *param) bool { return p.name == name }); i >= 0 {
		return s.params[i]
	}
	return nil
}

func (s *shape) names() []string {
	var names []string
	for _, p := range s.params {
		names = append(names, p.name)
	}
	return names
}

// span words the range, such as "0 to 100", or is "" if there is none.
func (s *shape) span() string {
	unit := ""
	if s.json == stringType {
		unit = " characters"
	}
	switch {
	case s.items != nil:
		return s.items.span()
	case s.low != nil && s.high != nil:
		return decimal(*s.low) + " to " + decimal(*s.high) + unit
	case s.low != nil:
		return decimal(*s.low) + " or more" + unit
	case s.high != nil:
		return "at most " + decimal(*s.high) + unit
	}
	return ""
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// obvious reports whether a range only rules out what nobody would mean, such as a negative width.
func (s *shape) obvious() bool {
	const far = 65535
	if s.items != nil {
		return s.items.obvious()
	}
	return s.json == stringType || s.low != nil && (*s.low <= -far || (s.high == nil || *s.high >= far) && (*s.low == 0 || *s.low == 1))
}

// description is read by a model in every conversation, so it says no more than it must.
func (p *param) description() string {
	var facts []string
	if span := p.span(); span != "" && !p.obvious() {
		facts = append(facts, span)
	}
	if p.fallback != "" {
		facts = append(facts, "default "+p.fallback)
	}
	if p.appliesTo != nil {
		use := "for "
		if p.required {
			use = "required for "
		}
		values := p.appliesTo
		if len(p.excluded) > 0 && len(p.excluded) < len(values)-1 && !p.required {
			use, values = "not for ", p.excluded
		}
		facts = append(facts, use+strings.Join(values, ", "))
	}
	if facts == nil {
		return p.doc
	}
	return strings.TrimSpace(p.doc + " (" + strings.Join(facts, "; ") + ")")
}
