package command

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/easel/easel/internal/fault"
)

var argumentsType = reflect.TypeFor[Arguments]()

// ParseArguments reads a JSON object. No text at all means no arguments.
func ParseArguments(text []byte) (Arguments, error) {
	var args Arguments
	if len(bytes.TrimSpace(text)) == 0 {
		return args, nil
	}
	if err := json.Unmarshal(text, &args); err != nil {
		return nil, fault.New(fault.InvalidArgument, "the arguments are not a JSON object: %w", err).
			WithHint(`Write them like {"path": "photo.jpg"}, with double quotes, and with / or \\ in paths.`)
	}
	return args, nil
}

// Later stands for an argument whose value is not known yet, so that the others can be checked. A step that has one
// is prepared again before it runs.
type Later struct{}

// decoder fills a tool's argument struct. It takes the slips that have one meaning, since clients and models make
// them often: a number in quotes, JSON inside a string, one item for a list, null for "left out", and any letter case
// in a choice.
type decoder struct {
	// paths are confined later, once the call is known to be permitted.
	paths []*Path
	// later names the arguments that were given as Later.
	later []string
}

func (d *decoder) decode(dst reflect.Value, s *shape, given any, name string) error {
	if is[Later](given) {
		d.later = append(d.later, name)
		return nil
	}
	if dst.Kind() == reflect.Pointer {
		dst.Set(reflect.New(s.goType))
		dst = dst.Elem()
	}
	if text, ok := given.(string); ok && s.json != stringType {
		var inner any
		if json.Unmarshal([]byte(text), &inner) == nil && (s.json != arrayType || is[[]any](inner)) {
			given = inner
		}
	}
	switch s.json {
	case stringType:
		return d.decodeString(dst, s, given, name)
	case integerType, numberType:
		return decodeNumber(dst, s, given, name)
	case arrayType:
		return d.decodeArray(dst, s, given, name)
	case objectType:
		return d.decodeObject(dst, s, given, name)
	default:
		value, ok := given.(bool)
		if !ok {
			return mismatch(name, "true or false", given)
		}
		dst.SetBool(value)
		return nil
	}
}

func is[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func (d *decoder) decodeString(dst reflect.Value, s *shape, given any, name string) error {
	if number, ok := given.(float64); ok {
		given = decimal(number)
	}
	text, ok := given.(string)
	if !ok {
		return mismatch(name, "a string", given)
	}
	switch target := dst.Addr().Interface().(type) {
	case *Path:
		target.given, target.written = text, s.written
		d.paths = append(d.paths, target)
		return nil
	case encoding.TextUnmarshaler:
		if err := target.UnmarshalText([]byte(text)); err != nil {
			return fault.New(fault.InvalidArgument, "%s: %w", name, err)
		}
		return nil
	}
	if s.choices != nil {
		i := slices.IndexFunc(s.choices, func(choice string) bool { return bare(choice) == bare(text) })
		if i < 0 {
			return fault.New(fault.InvalidArgument, "%s cannot be %s", name, quoted(text)).
				WithHint("Use one of: %s.", strings.Join(s.choices, ", ")).Suggest(text, s.choices)
		}
		text = s.choices[i]
	}
	if length := utf8.RuneCountInString(text); !s.holds(float64(length)) {
		return fault.New(fault.OutOfRange, "%s has %d characters", name, length).WithHint("Give %s.", s.span())
	}
	dst.SetString(text)
	return nil
}

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

var spellings = strings.NewReplacer("jpeg", "jpg", "tiff", "tif", "grey", "gray", "colour", "color", "centre", "center")

// bare makes "Soft Light", "soft-light" and "softLight" the same, and so too the two spellings of some words.
func bare(choice string) string {
	return spellings.Replace(strings.ToLower(separators.Replace(choice)))
}

func (s *shape) holds(v float64) bool {
	return (s.low == nil || v >= *s.low) && (s.high == nil || v <= *s.high)
}

func decodeNumber(dst reflect.Value, s *shape, given any, name string) error {
	number, ok := given.(float64)
	switch {
	case !ok:
		return mismatch(name, "a number", given)
	case !s.holds(number):
		return fault.New(fault.OutOfRange, "%s is %v, but must be %s", name, number, s.span())
	case s.json == numberType:
		dst.SetFloat(number)
	case number != math.Trunc(number):
		return mismatch(name, "a whole number", given)
	case math.Abs(number) > math.MaxInt32:
		return fault.New(fault.LimitExceeded, "%s is %v, which is past every limit", name, number)
	default:
		dst.SetInt(int64(number))
	}
	return nil
}

func (d *decoder) decodeArray(dst reflect.Value, s *shape, given any, name string) error {
	if point, ok := given.(map[string]any); ok && s.length == 2 && len(point) == 2 && point["x"] != nil && point["y"] != nil {
		given = []any{point["x"], point["y"]}
	}
	items, ok := given.([]any)
	switch {
	case s.length > 0 && len(items) != s.length:
		return mismatch(name, fmt.Sprintf("a list of %d %ss", s.length, s.items.json), given)
	case !ok && s.items.json != stringType:
		return mismatch(name, "a list", given)
	case !ok:
		items = []any{given}
	case len(items) == 0:
		// An empty list must not be taken for "left out", which often means "whatever is selected".
		return fault.New(fault.InvalidArgument, "%s is an empty list", name).WithHint("Give at least one item.")
	}
	if s.length == 0 {
		dst.Set(reflect.MakeSlice(s.goType, len(items), len(items)))
	}
	for i, item := range items {
		if err := d.decode(dst.Index(i), s.items, item, name+"["+strconv.Itoa(i)+"]"); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeObject(dst reflect.Value, s *shape, given any, name string) error {
	members, ok := given.(map[string]any)
	// A point or a rectangle may be written as a list of its numbers.
	if values, isList := given.([]any); isList && len(values) == len(s.params) && len(values) > 0 && is[float64](values[0]) {
		members, ok = map[string]any{}, true
		for i, p := range s.params {
			members[p.name] = values[i]
		}
	}
	switch {
	case !ok && s.goType == argumentsType:
		return mismatch(name, "an object", given)
	case !ok:
		return mismatch(name, "an object with "+strings.Join(s.names(), ", "), given)
	case s.goType == argumentsType:
		dst.Set(reflect.ValueOf(Arguments(members)))
		return nil
	}
	return d.decodeMembers(dst, s, members, name+".")
}

func (d *decoder) decodeMembers(dst reflect.Value, s *shape, members map[string]any, prefix string) error {
	selected, err := d.decodeSelector(dst, s, members, prefix)
	if err = cmp.Or(err, s.checkNames(members, prefix)); err != nil {
		return err
	}
	for _, p := range s.params {
		given, name := members[p.name], prefix+p.name
		applies := p.appliesTo == nil || slices.Contains(p.appliesTo, selected)
		switch {
		case p.selects && selected != "":
			continue
		case given != nil && !applies:
			return fault.New(fault.InvalidArgument, "%s means nothing for %s %q", name, s.params[0].name, selected).
				WithHint("Leave it out; it is for %s.", strings.Join(p.appliesTo, ", "))
		case given == nil && applies && p.required:
			return p.missing(name)
		case given == nil && applies && p.fallback != "":
			given = p.fallback
		case given == nil:
			continue
		}
		if err := d.decode(dst.FieldByIndex(p.index), p.shape, given, name); err != nil {
			return err
		}
	}
	return nil
}

// decodeSelector returns the value of the argument that says which others apply, or "" if there is none. Left out, an
// optional one is the only value that the given arguments allow, or else its default.
func (d *decoder) decodeSelector(dst reflect.Value, s *shape, members map[string]any, prefix string) (string, error) {
	if len(s.params) == 0 || !s.params[0].selects {
		return "", nil
	}
	selector := s.params[0]
	given := members[selector.name]
	if is[Later](given) {
		return "", fault.New(fault.InvalidArgument, "%s cannot come from an earlier result", prefix+selector.name).
			WithHint("Write it out, since it decides which other arguments apply.")
	}
	if given == nil && selector.required {
		return "", nil
	}
	if given == nil {
		given = selector.fallback
		allowed := slices.DeleteFunc(slices.Clone(selector.choices), func(choice string) bool {
			return slices.ContainsFunc(s.params, func(p *param) bool {
				return members[p.name] != nil && p.appliesTo != nil && !slices.Contains(p.appliesTo, choice)
			})
		})
		if len(allowed) == 1 {
			given = allowed[0]
		}
	}
	field := dst.FieldByIndex(selector.index)
	err := d.decode(field, selector.shape, given, prefix+selector.name)
	return field.String(), err
}

func (s *shape) checkNames(members map[string]any, prefix string) error {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if s.param(name) == nil {
			unknown := fault.New(fault.InvalidArgument, "there is no argument %s", quoted(prefix+name))
			if len(s.params) == 0 {
				return unknown.WithHint("This tool takes no arguments.")
			}
			return unknown.WithHint("The arguments are: %s.", strings.Join(s.names(), ", ")).Suggest(name, s.names())
		}
	}
	return nil
}

func (p *param) missing(name string) error {
	err := fault.New(fault.InvalidArgument, "%s is required", name)
	if p.choices != nil {
		return err.WithHint("Give one of: %s.", strings.Join(p.choices, ", "))
	}
	return err.WithHint("Give %s. %s", name, p.description())
}

func mismatch(name, wanted string, given any) error {
	return fault.New(fault.InvalidArgument, "%s must be %s, not %s", name, wanted, quoted(given))
}

// quoted shows a value as JSON, cut short so that a huge argument does not come back in the message.
func quoted(value any) string {
	return fmt.Sprintf("%.80s", JSON(value))
}
