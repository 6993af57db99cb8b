package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/easel/easel/internal/command"
)

// jsonSyntax allows comments and trailing commas.
type jsonSyntax struct{}

// parseJSON adds a line break, since the parser wants one after a last comment. A file with no value gets an empty object.
func parseJSON(text []byte, newline string) (hujson.Value, error) {
	root, err := hujson.Parse(slices.Concat(text, []byte("\n")))
	if err != nil {
		if empty, stillWrong := hujson.Parse([]byte(endedLine(string(text), newline) + "{}" + newline + "\n")); stillWrong == nil {
			return empty, nil
		}
		return root, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return root, errors.New("it is not a JSON object")
	}
	return root, nil
}

// endedLine makes sure that what is added to a text starts a line.
func endedLine(text, newline string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + newline
}

func (jsonSyntax) decode(text []byte) (settings table, err error) {
	root, err := parseJSON(text, "\n")
	if err != nil {
		return nil, err
	}
	root.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(root.Pack()))
	decoder.UseNumber()
	return settings, decoder.Decode(&settings)
}

func (jsonSyntax) set(text []byte, path []string, wanted table, newline string) ([]byte, error) {
	root, err := parseJSON(text, newline)
	if err != nil {
		return nil, err
	}
	parent := root.Find(pointerTo(path[:len(path)-1]))
	if parent == nil || parent.Value.Kind() != '{' {
		return nil, errors.New("it has a key twice")
	}
	object, indent := parent.Value.(*hujson.Object), indentOf(text)
	margin, count := strings.Repeat(indent, len(path)-1), len(object.Members)
	trailingComma := count > 0 && object.Members[count-1].Value.AfterExtra != nil

	operation := `"op": "remove"`
	if value := valueAt(wanted, path); value != nil {
		var pretty bytes.Buffer
		_ = json.Indent(&pretty, command.JSON(value), margin+indent, indent) // It has just been encoded.
		operation = `"op": "add", "value": ` + strings.ReplaceAll(pretty.String(), "\n", newline)
	}
	if err := root.Patch([]byte(`[{"path": ` + string(command.JSON(pointerTo(path))) + ", " + operation + "}]")); err != nil {
		return nil, err
	}

	if len(object.Members) > count {
		added := &object.Members[count]
		added.Name.BeforeExtra, added.Value.BeforeExtra = reindented(added.Name.BeforeExtra, newline+margin+indent), hujson.Extra(" ")
	}
	if len(object.Members) > count || bytes.Contains(object.AfterExtra, []byte("\n")) {
		object.AfterExtra = reindented(object.AfterExtra, newline+margin)
	}
	setTrailingComma(object, trailingComma)
	return bytes.TrimSuffix(root.Pack(), []byte("\n")), nil
}

func pointerTo(path []string) (pointer string) {
	for _, key := range path {
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
	}
	return pointer
}

// reindented keeps the comments in a gap, and replaces the space after them.
func reindented(gap hujson.Extra, space string) hujson.Extra {
	return slices.Concat(bytes.TrimRight(gap, " \t\r\n"), []byte(space))
}

// setTrailingComma goes by the library's rule: there is one if the last member has a gap after it, even an empty one.
func setTrailingComma(object *hujson.Object, wanted bool) {
	if len(object.Members) == 0 {
		return
	}
	switch last := &object.Members[len(object.Members)-1].Value; {
	case !wanted:
		object.AfterExtra, last.AfterExtra = slices.Concat(last.AfterExtra, object.AfterExtra), nil
	case last.AfterExtra == nil:
		last.AfterExtra = hujson.Extra{}
	}
}

// indentOf returns the indentation of the first line that has some.
func indentOf(text []byte) string {
	for line := range strings.Lines(string(text)) {
		if rest := strings.TrimLeft(line, " \t"); rest != line && strings.HasPrefix(rest, `"`) {
			return strings.TrimSuffix(line, rest)
		}
	}
	return "  "
}
