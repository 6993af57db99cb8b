package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace"
)

type runArgs struct {
	Workflow string            `json:"workflow" required:"true" range:"1," doc:"A name from workflow_list, a path, or its JSON as text."`
	Params   command.Arguments `json:"params"`
	Files    []string          `json:"files" doc:"Files, folders, or patterns such as photos/**/*.jpg."`
	DryRun   bool              `json:"dry_run" doc:"Only check it, and say what it would do."`
	Again    bool              `json:"again" doc:"Redo finished files too."`
	Shard    shard             `json:"shard" doc:"Only this share of the files, such as 2/8."`
}

// State is what became of a file.
type State string

// The states.
const (
	Done State = "done"
	// Skipped means that an earlier run's outputs are there, unchanged.
	Skipped State = "skipped"
	Failed  State = "failed"
	// Planned is what a dry run would do.
	Planned State = "planned"
)

// Outcome is the result for one file, or of a run that has none.
type Outcome struct {
	File    string           `json:"file,omitempty"`
	State   State            `json:"state"`
	Outputs []workspace.File `json:"outputs,omitempty"`
	Result  any              `json:"result,omitempty"`
	// Plan has the calls of a dry run, each with the paths that it names.
	Plan  []string     `json:"plan,omitempty"`
	Notes []string     `json:"notes,omitempty"`
	Error *fault.Error `json:"error,omitempty"`
}

// Report is the answer of a run over files.
type Report struct {
	Workflow string `json:"workflow"`
	Total    int    `json:"total"`
	Done     int    `json:"done"`
	Skipped  int    `json:"skipped"`
	Failed   int    `json:"failed"`
	Planned  int    `json:"planned,omitempty"`
	// Files is as much of All as a client will pass on.
	Files []Outcome `json:"files"`
	All   []Outcome `json:"-"`
	Notes []string  `json:"notes,omitempty"`
}

func (t *Toolset) workflowRun() *command.Tool {
	return command.Define(command.Info{
		Name: "workflow_run", Title: "Run a workflow", Level: config.Read, Worst: config.Destructive,
		Description: "Run stored steps once, or on many files in parallel: web export, watermark, cut-out. A file that fails " +
			"changes nothing and stops no other. Run again, it skips finished files.",
	}, func(call *command.Call, a runArgs) (any, error) {
		name, d, err := t.find(call, a.Workflow)
		if err != nil {
			return nil, err
		}
		params, err := call.Bind(d.Params, splitLists(d.Params, a.Params))
		switch {
		case err != nil:
			return nil, fault.About(name, err)
		case a.Files == nil && (a.Again || a.Shard != shard{}):
			return nil, fault.New(fault.InvalidArgument, "again and shard mean nothing without files").WithHint("Give files, or leave them out.")
		case a.Files == nil:
			return t.runOnce(call, d, params, a.DryRun)
		case !d.PerFile:
			return nil, fault.New(fault.InvalidArgument, "%s takes no files, since no step refers to {{file.path}}", name).WithHint("Leave files out.")
		case call.Nested():
			return nil, fault.New(fault.InvalidArgument, "a run over files cannot be a step, since each file is a unit of its own").WithHint("Call it on its own.")
		}
		report, err := (&manyFiles{Toolset: t, definition: d, params: params, again: a.Again, records: t.records(d, params)}).run(call, a)
		report.Workflow = name
		return report, err
	})
}

// splitLists reads 400,800 as a list, as it is typed on a command line, unless an item could have a comma in it.
func splitLists(declared command.Params, given command.Arguments) command.Arguments {
	given = maps.Clone(given)
	for _, p := range declared {
		if !p.List || p.Type == "path" || p.Type == "string" && p.Choices == nil {
			continue
		}
		switch value := given[p.Name].(type) {
		case float64:
			given[p.Name] = []any{value}
		case string:
			var items []any
			for item := range strings.SplitSeq(strings.Trim(value, "[] "), ",") {
				items = append(items, strings.Trim(item, `" `))
			}
			given[p.Name] = items
		}
	}
	return given
}

func (t *Toolset) runOnce(call *command.Call, d *Definition, params command.Arguments, dry bool) (Outcome, error) {
	limit := t.Settings.Limits.BatchSteps
	if dry && !d.PerFile {
		plan, err := d.interpreter(params, nil, limit).plan(call)
		return Outcome{State: Planned, Plan: describe(plan)}, err
	}
	before := call.Written()
	result, err := d.Run(call, params, nil, limit)
	call.Attach(result.Images...)
	outputs := slices.DeleteFunc(call.Written(), func(file workspace.File) bool { return slices.Contains(before, file) })
	outcome := Outcome{State: Done, Result: result.Value}
	if outcome.Outputs, _ = command.Paginate(outputs, command.Page{}); len(outcome.Outputs) < len(outputs) {
		outcome.Notes = []string{fmt.Sprintf("Only the first %d of the %d outputs are listed.", len(outcome.Outputs), len(outputs))}
	}
	return outcome, err
}

func describe(plan []planned) (lines []string) {
	for _, p := range plan {
		for _, call := range p.calls {
			line := []string{call.Label()}
			read, written := call.Paths()
			for _, path := range append(read, written...) {
				line = append(line, path.String())
			}
			lines = append(lines, strings.Join(line, " "))
		}
	}
	return lines
}

// newReport lists the failures first if there is no room for every file.
func newReport(all []Outcome, notes []string) Report {
	report := Report{Total: len(all), All: all, Notes: notes}
	counts := map[State]*int{Done: &report.Done, Skipped: &report.Skipped, Failed: &report.Failed, Planned: &report.Planned}
	var failures, others []Outcome
	for _, outcome := range all {
		if *counts[outcome.State]++; outcome.State == Failed {
			failures = append(failures, outcome)
		} else {
			others = append(others, outcome)
		}
	}
	if report.Files, _ = command.Paginate(all, command.Page{}); len(report.Files) < len(all) {
		report.Files, _ = command.Paginate(append(failures, others...), command.Page{})
	}
	return report
}
