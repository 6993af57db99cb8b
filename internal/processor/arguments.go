package processor

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/command"
)

const inputFile = "input.tif"

var placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)

// placeholders returns the text for each name that an argument may hold in braces.
func (p *processor) placeholders(folder string, params command.Arguments) map[string]string {
	texts := map[string]string{"input": filepath.Join(folder, inputFile), "output": filepath.Join(folder, p.outputs[0].file), "folder": folder}
	for _, out := range p.outputs {
		texts["outputs."+out.name] = filepath.Join(folder, out.file)
	}
	for _, param := range p.params {
		text := fmt.Sprint(params[param.Name])
		if number, ok := params[param.Name].(float64); ok {
			// Adding zero takes the sign off -0.
			text = strconv.FormatFloat(number+0, 'f', -1, 64)
		}
		texts["params."+param.Name] = text
	}
	return texts
}

// key spells a placeholder as the settings' keys are read.
func key(placeholderText string) string {
	return strings.ReplaceAll(strings.ToLower(placeholder.FindStringSubmatch(placeholderText)[1]), "-", "_")
}

// arguments has as many as the declaration has, whatever the parameters are.
func (p *processor) arguments(folder string, params command.Arguments) []string {
	texts, args := p.placeholders(folder, params), make([]string, len(p.args))
	for i, arg := range p.args {
		args[i] = placeholder.ReplaceAllStringFunc(arg, func(found string) string { return texts[key(found)] })
	}
	return args
}

func (p *processor) checkArgs() error {
	known := slices.Sorted(maps.Keys(p.placeholders("", nil)))
	var used []string
	for i, arg := range p.args {
		for _, found := range placeholder.FindAllString(arg, -1) {
			if used = append(used, key(found)); !slices.Contains(known, key(found)) {
				return mistake("%s stands for nothing", found).WithHint("Use one of: %s.", strings.Join(known, ", ")).Suggest(key(found), known)
			}
			followsOption := i > 0 && strings.HasPrefix(p.args[i-1], "-") && !strings.ContainsAny(p.args[i-1], "={")
			if strings.HasPrefix(arg, found) && !followsOption && p.mayBeNegative(key(found)) {
				return mistake("a negative %s would be taken for a flag", found).WithHint("Put it right after its option, or join them as in --shift=%s.", found)
			}
		}
	}
	for _, name := range known {
		if !slices.Contains(used, name) && (strings.HasPrefix(name, "params.") || name == "input" && !slices.Contains(used, "folder")) {
			return mistake("no argument has {{%s}}", name).WithHint("Put it where the program expects it.")
		}
	}
	return nil
}

func (p *processor) mayBeNegative(name string) bool {
	return slices.ContainsFunc(p.params, func(param command.Param) bool {
		return "params."+param.Name == name && param.Min != nil && *param.Min < 0
	})
}
