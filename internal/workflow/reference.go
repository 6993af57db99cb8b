package workflow

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
)

var (
	anyReference = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)
	// A batch has nothing but results to refer to, so all other braces in it are text.
	resultReference = regexp.MustCompile(`\{\{\s*(steps\.[^{}]*?)\s*\}\}`)
)

// expand replaces the references in the strings of a JSON value. A string that is one reference becomes its value,
// of whatever type. What is put in is never expanded again, so it stays text.
func expand(value any, syntax *regexp.Regexp, lookup func(path []string) (any, error)) (_ any, err error) {
	switch v := value.(type) {
	case string:
		return expandText(v, syntax, lookup)
	case []any:
		items := make([]any, len(v))
		for i := 0; i < len(v) && err == nil; i++ {
			items[i], err = expand(v[i], syntax, lookup)
		}
		return items, err
	case map[string]any:
		members := make(map[string]any, len(v))
		for _, name := range sortedKeys(v) {
			if members[name], err = expand(v[name], syntax, lookup); err != nil {
				return nil, err
			}
		}
		return members, nil
	}
	return value, nil
}

func expandText(text string, syntax *regexp.Regexp, lookup func(path []string) (any, error)) (any, error) {
	var joined strings.Builder
	later, end := false, 0
	for _, at := range syntax.FindAllStringSubmatchIndex(text, -1) {
		reference := text[at[0]:at[1]]
		value, err := lookup(strings.Split(text[at[2]:at[3]], "."))
		if err != nil {
			return nil, fault.About(reference, err)
		}
		if reference == text {
			return value, nil
		}
		joined.WriteString(text[end:at[0]])
		switch end = at[1]; v := value.(type) {
		case command.Later:
			later = true
		case string:
			joined.WriteString(v)
		case float64, bool:
			joined.Write(command.JSON(v))
		default:
			return nil, fault.New(fault.InvalidArgument, "%s is %.60s, which cannot be part of a string", reference, command.JSON(v)).
				WithHint("Refer to a string or a number that is always there.")
		}
	}
	if later {
		return command.Later{}, nil
	}
	return joined.String() + text[end:], nil
}

// descend follows a path of members and indexes.
func descend(value any, path []string) (any, error) {
	for _, name := range path {
		switch v := value.(type) {
		case command.Later:
			return v, nil
		case map[string]any:
			var found bool
			if value, found = v[name]; !found {
				return nil, absent(name, sortedKeys(v))
			}
		case []any:
			i, err := strconv.Atoi(name)
			if err != nil || i < 0 || i >= len(v) {
				return nil, fault.New(fault.NotFound, "a list of %d has no item %q", len(v), name).WithHint("Give an index, counted from 0.")
			}
			value = v[i]
		default:
			return nil, fault.New(fault.NotFound, "%.60s has no member %q", command.JSON(v), name).WithHint("Shorten the reference.")
		}
	}
	return value, nil
}

// absent has a candidate only if the name looks like a slip for it. A result may well have layer and lack layers.
func absent(name string, known []string) *fault.Error {
	err := fault.New(fault.NotFound, "there is no %q here", name).
		WithHint("There is: %s.", cmp.Or(strings.Join(known, ", "), "nothing")).Suggest(name, known)
	if meant := fault.Closest(name, known); meant != "" && strings.TrimSuffix(meant, "s") != strings.TrimSuffix(name, "s") {
		return err.WithCandidates([]string{meant})
	}
	return err
}

// asJSON returns a result as a client would see it.
func asJSON(result any) (value any) {
	_ = json.Unmarshal(command.JSON(result), &value) // It was just encoded.
	return value
}

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }
