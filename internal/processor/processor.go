// Package processor sends a layer through a program that the user has declared, and brings the result back.
package processor

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/edit"
	"github.com/easel/easel/internal/fault"
)

// Toolset holds the declared processors.
type Toolset struct {
	settings config.Settings
	editor   *edit.Editor
	declared []*processor
}

// New refuses a declaration that has a mistake. A program that is absent is found out when it is needed.
func New(settings config.Settings, editor *edit.Editor) (*Toolset, error) {
	declared, err := declare(settings.Processors)
	return &Toolset{settings, editor, declared}, err
}

type runArgs struct {
	Name     string            `json:"name" required:"true"`
	Params   command.Arguments `json:"params"`
	Layer    string            `json:"layer" doc:"Left out, the selected one; root is the whole picture."`
	Document string            `json:"document" doc:"Needed if you use several."`
	Preview  bool              `json:"preview" doc:"Also show it."`
}

// Tools declares the toolset.
func (t *Toolset) Tools() []*command.Tool {
	tool := command.Define(command.Info{
		Name: "processor_run", Toolset: "processors", Title: "Run a processor", Level: config.External, Also: config.Edit, Lacks: t.lacks,
		Description: "Send a layer through an external program that status lists, and add the result as a layer.",
	}, func(call *command.Call, a runArgs) (any, error) {
		p, params, err := t.bind(call, a)
		if err != nil {
			return nil, err
		}
		excursion, err := t.editor.Excursion(call, a.Document, a.Layer)
		if err != nil {
			return nil, err
		}
		results, err := t.run(call, p, params, excursion)
		if err != nil {
			return nil, err
		}
		return excursion.Place(results, a.Preview)
	})
	check := func(call *command.Call, a runArgs) error {
		_, _, err := t.bind(call, a)
		return err
	}
	return []*command.Tool{command.WithCheck(tool, check, "name", "params")}
}

func (t *Toolset) bind(call *command.Call, a runArgs) (*processor, command.Arguments, error) {
	p, err := t.find(a.Name)
	if err != nil {
		return nil, nil, err
	}
	params, err := call.Bind(p.params, a.Params)
	return p, params, err
}

func (t *Toolset) lacks(fixed command.Arguments) (err error) {
	if name, ok := fixed["name"].(string); ok {
		_, err = t.find(name)
	}
	return err
}

func (t *Toolset) find(given string) (*processor, error) {
	name := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(given)), "-", "_")
	var known []string
	for _, p := range t.declared {
		if known = append(known, p.name); p.name == name {
			return p, p.checkProgram()
		}
	}
	absent := fault.New(fault.NotFound, "no processor %q is declared", given).WithCandidates(known)
	if slices.Contains(families, family(name)) {
		return nil, absent.WithHint("The user can add [processors.%s] to the settings file, with program = its full path.", family(name)).Suggest(name, known)
	}
	return nil, absent.WithHint("Only the user can declare one, in the settings file.").Suggest(name, known)
}

func (p *processor) checkProgram() error {
	if _, err := exec.LookPath(p.program); err != nil {
		return fault.New(fault.ProgramNotFound, "the program of %s cannot be run: %w", p.name, err)
	}
	return nil
}

// Parts tells status of the processors, with their parameters, since no tool's schema has them.
func (t *Toolset) Parts(context.Context) (parts []command.Part) {
	for _, p := range t.declared {
		part := command.Part{Kind: "processor", Name: p.name, Available: true, Detail: strings.TrimSpace(fmt.Sprintf("%s. %s", p.program, p.description)), Params: p.params}
		if err := p.checkProgram(); err != nil {
			part.Available, part.Detail, part.Hint = false, err.Error(), fault.From(err).Hint
		}
		parts = append(parts, part)
	}
	return parts
}
