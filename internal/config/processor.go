package config

import (
	"strconv"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/easel/easel/internal/fault"
)

const processorsTable = "processors."

// ProcessorKey is one line of a processor's declaration. Only the settings file can hold one, and package processor
// gives it its meaning.
type ProcessorKey struct {
	// Path is the key below processors, in lower case and with _ for -: the processor's name comes first.
	Path []string
	// Value is a string, a float64, a bool, or a list of them.
	Value any
	// Source names the file, the line and the key.
	Source string
	base   string
}

// Mistake returns an error that says where the key stands.
func (k ProcessorKey) Mistake(err error) *fault.Error {
	mistake := fault.About(k.Source, err)
	mistake.Code = fault.InvalidSettings
	return mistake
}

// Program returns the value as an absolute path. A bare name is refused, since PATH differs from client to client.
func (k ProcessorKey) Program() (string, error) {
	text, _ := k.Value.(string)
	if !strings.ContainsAny(text, `/\`) {
		return "", invalid("%q is not a program's full path", text).WithHint("Give one, such as /usr/bin/gmic.")
	}
	return absolute(text, k.base)
}

// Duration returns the value as a length of time.
func (k ProcessorKey) Duration() (time.Duration, error) {
	text, _ := k.Value.(string)
	if seconds, ok := k.Value.(float64); ok {
		text = strconv.FormatFloat(seconds, 'f', -1, 64)
	}
	return lengthOfTime(text)
}

// ParseProcessors returns the declarations in a TOML text.
func ParseProcessors(name string, text []byte) ([]ProcessorKey, error) {
	var s Settings
	values, err := parse(name, text)
	if err == nil {
		err = s.apply(values)
	}
	return s.Processors, err
}

func (r *fileReader) addProcessorKey(key, source, base string, node *unstable.Node) {
	k := ProcessorKey{strings.Split(strings.TrimPrefix(key, processorsTable), "."), plain(node), source + ", " + key, base}
	r.values = append(r.values, value{setting: setting{key: key, shape: words, set: func(s *Settings, _ []string) error {
		s.Processors = append(s.Processors, k)
		return nil
	}}})
}

// plain returns nil for what no declaration has a use for, such as a date.
func plain(node *unstable.Node) any {
	switch text := string(node.Data); node.Kind {
	case unstable.String:
		return text
	case unstable.Bool:
		return text == "true"
	case unstable.Integer, unstable.Float:
		if number, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64); err == nil && number-number == 0 {
			return number
		}
	case unstable.Array:
		items := []any{}
		for it := node.Children(); it.Next(); {
			items = append(items, plain(it.Node()))
		}
		return items
	}
	return nil
}
