package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/easel/easel/internal/fault"
)

const largestFile = 64 << 10

func readSmall(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(data) > largestFile {
		return nil, fmt.Errorf("%s is larger than %d KB", name, largestFile>>10)
	}
	return data, err
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// checkMisnamed notices the extension that Notepad and TextEdit add and then hide.
func checkMisnamed(name string) error {
	if _, err := os.Stat(name + ".txt"); name != "" && err == nil {
		return invalid("the settings file is named %s.txt", name).WithHint("Rename it to %s.", filepath.Base(name))
	}
	return nil
}

// parse returns the values in a settings file.
func parse(name string, data []byte) ([]value, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, invalid("%s: %w", name, err)
	}
	// The decoder checks all of TOML's rules. Only the parser below knows the line of each value.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return nil, syntaxError(name, text, err)
	}
	r := fileReader{name: name}
	r.parser.Reset(text)
	table := ""
	for r.parser.NextExpression() {
		if node := r.parser.Expression(); node.Kind != unstable.KeyValue {
			table, _ = r.key("", node)
			table += "."
		} else if err := r.add(table, node); err != nil {
			return nil, err
		}
	}
	return r.values, nil
}

func syntaxError(name string, text []byte, err error) error {
	source, line := name, ""
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		number, _ := at.Position()
		source, line = lineOf(name, number), string(bytes.Split(text, []byte("\n"))[number-1])
	}
	e := invalid("%s: %s", source, strings.TrimPrefix(err.Error(), "toml: "))
	switch {
	case strings.Contains(line, `\`):
		return e.WithHint(`Between double quotes a backslash starts an escape. Put a Windows path in single quotes, as in 'C:\Art'.`)
	case strings.ContainsAny(line, "“”‘’"):
		return e.WithHint(`Replace the curly quotes with straight ones (").`)
	case strings.ContainsAny(line, "\u00a0\u3000"):
		return e.WithHint("The line has a no-break or wide space, as pasted text often does. Type its spaces again.")
	}
	return e.WithHint(`The file is TOML, saved as UTF-8: each key once, with text in quotes, as in allow = ["read", "edit"].`)
}

func lineOf(name string, line int) string { return fmt.Sprintf("%s, line %d", name, line) }

type fileReader struct {
	name   string
	parser unstable.Parser
	values []value
}

// key returns a node's whole key, spelled as the settings are, and where it stands.
func (r *fileReader) key(table string, node *unstable.Node) (key, source string) {
	var parts []string
	var last unstable.Range
	for it := node.Key(); it.Next(); {
		parts, last = append(parts, string(it.Node().Data)), it.Node().Raw
	}
	key = strings.ReplaceAll(strings.ToLower(strings.Join(parts, ".")), "-", "_")
	return table + key, lineOf(r.name, r.parser.Shape(last).Start.Line)
}

func (r *fileReader) add(table string, pair *unstable.Node) error {
	key, source := r.key(table, pair)
	node := pair.Value()
	if node.Kind == unstable.InlineTable {
		for it := node.Children(); it.Next(); {
			if err := r.add(key+".", it.Node()); err != nil {
				return err
			}
		}
		return nil
	}
	if strings.HasPrefix(key, processorsTable) {
		r.addProcessorKey(key, source, filepath.Dir(r.name), node)
		return nil
	}
	index := slices.IndexFunc(settings, func(s setting) bool { return s.key == key })
	if index < 0 {
		return fault.About(source, unknownKey(key))
	}
	if slices.ContainsFunc(r.values, func(v value) bool { return v.setting.key == key }) {
		return invalid("%s: %s is set twice", source, key).WithHint("Remove one of them.")
	}
	v := value{setting: settings[index], source: source + ", " + key, base: filepath.Dir(r.name)}
	nodes := []*unstable.Node{node}
	if node.Kind == unstable.Array {
		nodes = nil
		for it := node.Children(); it.Next(); {
			nodes = append(nodes, it.Node())
		}
	}
	for _, item := range nodes {
		isNumber := item.Kind == unstable.Integer || item.Kind == unstable.Float
		isSwitch := item.Kind == unstable.Bool && v.setting.isSwitch
		if item.Kind != unstable.String && !isSwitch && (!isNumber || v.setting.isPath || v.setting.isProgram || v.setting.shape != single) {
			return invalid("%s: a value of the type %s means nothing here", v.source, item.Kind).
				WithHint("It takes: %s.", strings.ReplaceAll(v.setting.usage, "`", ""))
		}
		v.items = append(v.items, string(item.Data))
	}
	r.values = append(r.values, v)
	return nil
}

func unknownKey(key string) error {
	lastPart := func(key string) string { return path.Ext("." + key)[1:] }
	e := invalid("%q is not a setting", key)
	var keys, names []string
	for _, s := range settings {
		keys, names = append(keys, s.key), append(names, lastPart(s.key))
	}
	index := slices.Index(names, fault.Closest(lastPart(key), names))
	switch {
	case index < 0:
		return e.WithHint("The settings are %s.", strings.Join(keys, ", "))
	case keys[index] == names[index] && key != lastPart(key):
		return e.WithHint("Did you mean %q? Put it above the first [table] line.", keys[index])
	}
	return e.WithHint("Did you mean %q?", keys[index])
}
