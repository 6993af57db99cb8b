package clients

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/easel/easel/internal/command"
)

// editJSON replaces Easel's entry with what change makes of it, or removes it if that is nil. Comments stay.
func editJSON(text []byte, servers, newline string, change func(old map[string]any) map[string]any) ([]byte, error) {
	source := text
	if len(bytes.TrimSpace(text)) == 0 {
		source = []byte("{}" + newline)
	}
	// The parser wants a last comment to end in a line break.
	root, err := hujson.Parse(append(bytes.Clone(source), '\n'))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	list, place := "/"+servers, "/"+servers+"/"+serverName
	if found := root.Find(list); root.Value.Kind() != '{' || found != nil && found.Value.Kind() != '{' {
		return nil, fmt.Errorf("it has no object %s", servers)
	}
	// A client reads the last of two, and this would edit the first.
	if repeats(&root, servers) || repeats(root.Find(list), serverName) {
		return nil, fmt.Errorf("it has %s, or %s within that, more than once", servers, serverName)
	}
	var old map[string]any
	if found := root.Find(place); found != nil {
		plain := found.Clone()
		plain.Standardize()
		_ = json.Unmarshal(plain.Pack(), &old) // What is not an object has nothing to keep.
	}
	indent := indentOf(source)
	switch entry := change(old); {
	case entry == nil && root.Find(place) == nil, entry != nil && reflect.DeepEqual(entry, old):
		return text, nil
	case entry == nil:
		err = root.Patch(fmt.Appendf(nil, `[{"op": "remove", "path": %q}]`, place))
		if object := root.Find(list).Value.(*hujson.Object); bytes.Contains(object.AfterExtra, []byte("\n")) {
			object.AfterExtra = append(bytes.TrimRight(object.AfterExtra, " \t\r\n"), newline+indent...)
		}
	default:
		if root.Find(list) == nil {
			err = put(&root, "", servers, "{}", newline, indent)
		}
		var pretty bytes.Buffer
		err = errors.Join(err, json.Indent(&pretty, command.JSON(entry), indent+indent, indent))
		err = errors.Join(err, put(&root, list, serverName, strings.ReplaceAll(pretty.String(), "\n", newline), newline+indent, indent))
	}
	return bytes.TrimSuffix(root.Pack(), []byte("\n")), err
}

// repeats is whether an object, if there is one, has several members of a name.
func repeats(object *hujson.Value, name string) bool {
	count := 0
	if object != nil {
		for _, member := range object.Value.(*hujson.Object).Members {
			if member.Name.Value.(hujson.Literal).String() == name {
				count++
			}
		}
	}
	return count > 1
}

// put sets a member of the object at a pointer. margin is what comes before that object's closing brace.
func put(root *hujson.Value, pointer, name, value, margin, indent string) error {
	isNew := root.Find(pointer+"/"+name) == nil
	if err := root.Patch(fmt.Appendf(nil, `[{"op": "add", "path": %q, "value": %s}]`, pointer+"/"+name, value)); err != nil || !isNew {
		return err
	}
	object := root.Find(pointer).Value.(*hujson.Object)
	member := &object.Members[len(object.Members)-1]
	member.Name.BeforeExtra = append(bytes.TrimRight(member.Name.BeforeExtra, " \t\r\n"), margin+indent...)
	member.Value.BeforeExtra = hujson.Extra(" ")
	object.AfterExtra = append(bytes.TrimRight(object.AfterExtra, " \t\r\n"), margin...)
	return nil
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
