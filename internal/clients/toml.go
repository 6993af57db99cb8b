package clients

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlSyntax edits tables, dotted keys and inline tables where they stand.
type tomlSyntax struct{}

func (tomlSyntax) decode(text []byte) (table, error) {
	settings := table{}
	err := toml.Unmarshal(text, &settings)
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := at.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return settings, err
}

// statement is a table's header, or a key and its value.
type statement struct {
	// path starts with the depth keys of its table's header.
	path  []string
	depth int
	// start and end are those of its lines, and the other offsets lie between them.
	start, keyEnd, valueEnd, end int
}

func (s statement) isHeader() bool { return len(s.path) == s.depth }

func statements(text []byte) (all []statement) {
	var parser unstable.Parser
	var header []string
	for parser.Reset(text); parser.NextExpression(); {
		node, s := parser.Expression(), statement{}
		for keys := node.Key(); keys.Next(); {
			key := keys.Node()
			s.path, s.keyEnd = append(s.path, string(key.Data)), int(key.Raw.Offset+key.Raw.Length)
		}
		if node.Kind == unstable.KeyValue {
			s.path, s.valueEnd = slices.Concat(header, s.path), int(node.Raw.Offset+node.Raw.Length)
		} else {
			header, s.valueEnd = s.path, s.keyEnd
		}
		_, rest, _ := bytes.Cut(text[s.valueEnd:], []byte("\n"))
		s.depth, s.start, s.end = len(header), bytes.LastIndexByte(text[:s.keyEnd], '\n')+1, len(text)-len(rest)
		all = append(all, s)
	}
	return all
}

func startsWith(path, start []string) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}

func (tomlSyntax) set(text []byte, path []string, wanted table, newline string) ([]byte, error) {
	for _, s := range slices.Backward(statements(text)) {
		if value := valueAt(wanted, s.path); !s.isHeader() && startsWith(path, s.path) && value != nil {
			assigned, err := assignment(value)
			return slices.Concat(text[:s.keyEnd], []byte(assigned), text[s.valueEnd:]), err
		}
		if startsWith(s.path, path) {
			above := text[:s.start]
			if s.isHeader() && bytes.HasSuffix(above, []byte("\n"+newline)) {
				above = above[:len(above)-len(newline)]
			}
			text = slices.Concat(above, text[s.end:])
		}
	}
	if valueAt(wanted, path) == nil {
		return text, nil
	}
	return addTOML(text, path, wanted, newline)
}

// assignment returns what follows a key, on one line.
func assignment(value any) (string, error) {
	var line strings.Builder
	err := toml.NewEncoder(&line).SetTablesInline(true).Encode(table{"key": value})
	return strings.TrimSuffix(strings.TrimPrefix(line.String(), "key"), "\n"), err
}

// addTOML puts a key after the last of its siblings, and a whole entry at the end. Easel's own keys need no quotes.
func addTOML(text []byte, path []string, wanted table, newline string) ([]byte, error) {
	appended := func(tables string) []byte {
		if len(text) > 0 {
			tables = "\n" + tables
		}
		return []byte(endedLine(string(text), newline) + strings.ReplaceAll(tables, "\n", newline))
	}
	if servers := path[0]; len(path) <= 2 {
		tables, err := toml.Marshal(table{servers: table{serverName: valueAt(wanted, []string{servers, serverName})}})
		return appended(strings.TrimPrefix(string(tables), "["+servers+"]\n")), err
	}
	parent := path[:len(path)-1]
	assigned, err := assignment(valueAt(wanted, path))
	for _, s := range slices.Backward(statements(text)) {
		if startsWith(s.path, parent) && s.depth <= len(parent) {
			line := strings.Join(path[s.depth:], ".") + assigned + newline
			return []byte(endedLine(string(text[:s.end]), newline) + line + string(text[s.end:])), err
		}
	}
	return appended("[" + strings.Join(parent, ".") + "]\n" + path[len(parent)] + assigned + "\n"), err
}
