package processor

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/blend"
)

// presets are declarations that lack only a program. Those named graxpert_… are enabled by [processors.graxpert].
//
//go:embed presets.toml
var presets []byte

const defaultTimeout = 30 * time.Minute

// processor is a program with a command line, as the user declared it.
type processor struct {
	name, description, program string
	timeout                    time.Duration
	args                       []string
	params                     command.Params
	outputs                    []output

	// keys has the first key for each path of one or two names below the processor's, and under "" the first of all.
	keys map[string]config.ProcessorKey
}

// output is a file that the program writes in its folder.
type output struct {
	name, file string
	blend      blend.Mode
	topDown    bool
}

// declare checks the settings' declarations, and puts the presets in place of those that name one.
func declare(keys []config.ProcessorKey) (all []*processor, err error) {
	declared, err := group(keys)
	if err != nil {
		return nil, err
	}
	for _, p := range declared {
		if p.program == "" {
			return nil, p.keys[""].Mistake(mistake("%s has no program", p.name).WithHint("Give its full path as program."))
		}
		members := []*processor{p}
		if p.args == nil {
			if members, err = p.expandPreset(); err != nil {
				return nil, err
			}
		}
		for _, member := range members {
			if slices.ContainsFunc(all, func(other *processor) bool { return other.name == member.name }) {
				return nil, p.keys[""].Mistake(mistake("%s is declared twice", member.name).WithHint("Rename your own."))
			}
			if err := member.check(); err != nil {
				return nil, err
			}
			all = append(all, member)
		}
	}
	return all, nil
}

func mistake(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidSettings, format, args...)
}

func group(keys []config.ProcessorKey) (all []*processor, _ error) {
	for _, key := range keys {
		i := slices.IndexFunc(all, func(p *processor) bool { return p.name == key.Path[0] })
		if i < 0 {
			i, all = len(all), append(all, &processor{name: key.Path[0], keys: map[string]config.ProcessorKey{}})
		}
		if err := all[i].set(key); err != nil {
			return nil, key.Mistake(err)
		}
		for depth := 1; depth <= min(len(key.Path), 3); depth++ {
			if path := strings.Join(key.Path[1:depth], "."); all[i].keys[path].Source == "" {
				all[i].keys[path] = key
			}
		}
	}
	return all, nil
}

func (p *processor) set(key config.ProcessorKey) (err error) {
	switch path := key.Path[1:]; {
	case slices.Equal(path, []string{"program"}):
		p.program, err = key.Program()
		return err
	case slices.Equal(path, []string{"timeout"}):
		p.timeout, err = key.Duration()
		return err
	case len(path) == 3 && path[0] == "params":
		if !slices.ContainsFunc(p.params, func(known command.Param) bool { return known.Name == path[1] }) {
			p.params = append(p.params, command.Param{Name: path[1]})
		}
		param := &p.params[slices.IndexFunc(p.params, func(known command.Param) bool { return known.Name == path[1] })]
		return assign(path[2], key.Value, map[string]any{
			"type": &param.Type, "description": &param.Description, "default": &param.Default, "min": &param.Min, "max": &param.Max, "choices": &param.Choices,
		})
	case len(path) == 3 && path[0] == "outputs":
		if !slices.ContainsFunc(p.outputs, func(known output) bool { return known.name == path[1] }) {
			p.outputs = append(p.outputs, output{name: path[1]})
		}
		out := &p.outputs[slices.IndexFunc(p.outputs, func(known output) bool { return known.name == path[1] })]
		return assign(path[2], key.Value, map[string]any{"file": &out.file, "blend": &out.blend, "top_down": &out.topDown})
	}
	return assign(strings.Join(key.Path[1:], "."), key.Value, map[string]any{
		"args": &p.args, "description": &p.description, "program": nil, "timeout": nil, "params.NAME.type": nil, "outputs.NAME.file": nil,
	})
}

// assign stores a value in the field of that name. A nil field is listed only for the hint.
func assign(name string, value any, fields map[string]any) error {
	if fields[name] == nil {
		known := slices.Sorted(maps.Keys(fields))
		return mistake("there is no such key").WithHint("The keys here are: %s.", strings.Join(known, ", ")).Suggest(name, known)
	}
	if value == nil || json.Unmarshal(command.JSON(value), fields[name]) != nil {
		return mistake("%s is not a value for %s", command.JSON(value), name).WithHint("args and choices are lists of text in quotes; min and max are numbers.")
	}
	return nil
}

func (p *processor) expandPreset() (members []*processor, _ error) {
	keys, err := config.ParseProcessors("presets", presets)
	all, groupErr := group(keys)
	for _, preset := range all {
		if family(preset.name) == p.name && p.params == nil && p.outputs == nil {
			preset.program, preset.timeout = p.program, p.timeout
			members = append(members, preset)
		}
	}
	if members == nil {
		return nil, p.keys[""].Mistake(mistake("%s has no args", p.name).
			WithHint("Give its arguments. Only %s come with their own, and take just a program and a timeout.", strings.Join(families, ", ")).Suggest(p.name, families))
	}
	return members, cmp.Or(err, groupErr)
}

var families = []string{"graxpert", "rcastro", "starnet"}

func family(name string) string {
	prefix, _, _ := strings.Cut(name, "_")
	return prefix
}

func (p *processor) check() error {
	if p.timeout = cmp.Or(p.timeout, defaultTimeout); p.outputs == nil {
		p.outputs = []output{{name: "result", file: "result.tif"}}
	}
	// Windows passes the arguments of these through its shell.
	if extension := strings.ToLower(filepath.Ext(p.program)); extension == ".bat" || extension == ".cmd" {
		return p.keys["program"].Mistake(mistake("a %s file cannot be a processor", extension).WithHint("Name the program that it starts."))
	}
	for _, param := range p.params {
		if err := cmp.Or(param.Check(), checkHarmless(param)); err != nil {
			return p.keys["params."+param.Name].Mistake(err)
		}
	}
	for i, out := range p.outputs {
		var err error
		switch {
		case !filepath.IsLocal(out.file) || strings.ContainsAny(out.file, `/\`) || out.file == inputFile ||
			slices.ContainsFunc(p.outputs[:i], func(earlier output) bool { return earlier.file == out.file }):
			err = mistake("%q cannot be the file of %s", out.file, out.name).WithHint("Give it a plain name of its own, such as %s.tif.", out.name)
		case out.blend != "" && !slices.Contains(blend.Modes, out.blend):
			err = mistake("%q is not a blend mode", out.blend).WithHint("Use one that layer_update takes, such as screen.")
		}
		if err != nil {
			return p.keys["outputs."+out.name].Mistake(err)
		}
	}
	if err := p.checkArgs(); err != nil {
		return p.keys["args"].Mistake(err)
	}
	return nil
}

// checkHarmless admits only values that the user has spelled out or bounded, so no caller's text reaches a program.
func checkHarmless(param command.Param) error {
	switch {
	case param.Type == "path", param.Type == "string" && len(param.Choices) == 0:
		return mistake("free text could be taken for a flag, a path or a command").WithHint("Make it a string with choices, or a number.")
	case (param.Type == "integer" || param.Type == "number") && (param.Min == nil || param.Max == nil):
		return mistake("a number needs min and max").WithHint("Give the range that the program accepts.")
	}
	return nil
}
