package workflow

import (
	"embed"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace"
)

//go:embed bundled/*.json
var bundled embed.FS

// Toolset holds batch and the workflow tools, which are always enabled.
type Toolset struct {
	Settings  config.Settings
	Workspace *workspace.Workspace
}

// Tools declares them.
func (t *Toolset) Tools() []*command.Tool {
	tools := []*command.Tool{t.batch(), t.workflowList(), t.workflowRun()}
	for _, tool := range tools {
		tool.Toolset = command.CoreToolset
	}
	return tools
}

// entry is a workflow that has a name.
type entry struct {
	Name string `json:"name"`
	// Path is left out for one that comes with Easel.
	Path string `json:"path,omitempty"`
	*Definition
	Error *fault.Error `json:"error,omitempty"`
}

// entries puts the user's own first, so that no later Easel can take one's name.
func (t *Toolset) entries(call *command.Call) (entries []entry) {
	add := func(file, path string) {
		name := strings.TrimSuffix(file, filepath.Ext(file))
		if !slices.ContainsFunc(entries, func(e entry) bool { return sameName(e.Name, name) }) {
			entries = append(entries, entry{Name: name, Path: path})
		}
	}
	for _, dir := range t.Workspace.Dirs() {
		// Most workspaces have no such folder.
		if folder, err := t.Workspace.Resolve(filepath.Join(dir, "workflows")); err == nil {
			files, _ := t.Workspace.List(call, folder, workspace.ListOptions{Pattern: "*.{json,jsonc}", MaxScanned: t.Settings.Limits.ScannedFiles})
			for _, file := range files {
				add(filepath.Base(file.Path), file.Path)
			}
		}
	}
	files, _ := fs.ReadDir(bundled, "bundled")
	for _, file := range files {
		add(file.Name(), "")
	}
	return entries
}

func sameName(a, b string) bool {
	separators := strings.NewReplacer("_", "-", " ", "-")
	return strings.EqualFold(separators.Replace(a), separators.Replace(b))
}

func (t *Toolset) load(e entry) (*Definition, error) {
	if e.Path == "" {
		text, _ := bundled.ReadFile("bundled/" + e.Name + ".json")
		return parse(e.Name, strings.NewReader(string(text)))
	}
	path, err := t.Workspace.Resolve(e.Path)
	if err != nil {
		return nil, err
	}
	file, err := t.Workspace.Read(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return parse(path.String(), file)
}

func parse(file string, r io.Reader) (*Definition, error) {
	root, err := Parse(file, r)
	if err != nil {
		return nil, err
	}
	return Read(root)
}

// find takes a name, a path, or the JSON itself.
func (t *Toolset) find(call *command.Call, given string) (name string, _ *Definition, err error) {
	if given = strings.TrimSpace(given); strings.HasPrefix(given, "{") {
		d, err := parse("the workflow", strings.NewReader(given))
		return "inline", d, err
	}
	var names []string
	for _, e := range t.entries(call) {
		if names = append(names, e.Name); sameName(e.Name, given) {
			d, err := t.load(e)
			return e.Name, d, err
		}
	}
	d, err := t.load(entry{Path: given})
	if fault.CodeOf(err) == fault.FileNotFound && !strings.ContainsAny(given, `./\`) {
		err = fault.New(fault.NotFound, "there is no workflow %q", given).
			WithHint("Call workflow_list, or give a file's path.").Suggest(given, names).WithCandidates(names)
	}
	return given, d, err
}

// list also finds the tools that a workflow needs and this server lacks.
func (t *Toolset) list(call *command.Call) []entry {
	entries := t.entries(call)
	for i, e := range entries {
		d, err := t.load(e)
		if entries[i].Definition = d; err == nil {
			err = d.EachStep(func(tool string, _ command.Arguments) error { return call.Offers(tool) })
		}
		if err != nil {
			entries[i].Error = fault.From(err)
		}
	}
	return entries
}

// Parts tells status of the workflows.
func (t *Toolset) Parts(call *command.Call) (parts []command.Part) {
	var ready []string
	for _, e := range t.list(call) {
		if e.Error == nil {
			ready = append(ready, e.Name)
		} else {
			parts = append(parts, command.Part{Kind: "workflow", Name: e.Name, Detail: e.Error.Message, Hint: e.Error.Hint})
		}
	}
	if ready != nil {
		parts = append(parts, command.Part{Kind: "workflow", Name: "library", Available: true, Detail: strings.Join(ready, ", ")})
	}
	return parts
}

const syntax = `A workflow is JSON: {"params": {"size": {"type": "integer", "default": 800}}, "steps": [` +
	`{"id": "doc", "tool": "document_open", "args": {"path": "{{file.path}}"}}, ` +
	`{"tool": "document_export", "args": {"path": "easel-out/{{file.stem}}.jpg", "max_size": "{{params.size}}"}}]}. ` +
	`Refer to a result as {{steps.doc.result.width}}. A step may have if, unless, or each (a list, whose members are {{item}}). ` +
	`workflow_run takes such text as workflow; a file in the workspace's workflows folder is listed here.`

func (t *Toolset) workflowList() *command.Tool {
	type args struct{ command.Page }
	type result struct {
		Workflows []entry `json:"workflows"`
		command.Paging
		Syntax string `json:"syntax"`
	}
	return command.Define(command.Info{
		Name: "workflow_list", Title: "List workflows", Level: config.Read,
		Description: "List the workflows with their parameters, and say how to write one.",
	}, func(call *command.Call, a args) (any, error) {
		page, paging := command.Paginate(t.list(call), a.Page)
		return result{page, paging, syntax}, nil
	})
}
