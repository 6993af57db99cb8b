package extension

import (
	"bytes"
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workflow"
)

// longestName leaves room for the prefixes that clients add.
const longestName = 32

var (
	namespaceForm = regexp.MustCompile(`^[a-z][a-z0-9]*$`)
	toolNameForm  = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// extension is a manifest that has no mistake.
type extension struct {
	namespace, description string
	ceiling                command.Ceiling
	tools                  []*command.Tool
	// withheld says why each of the other tools cannot be offered with these settings.
	withheld map[string]error
}

// read checks a manifest. taken has the namespaces that are in use.
func (l *Loader) read(m manifest, taken []string) (*extension, error) {
	if m.err != nil {
		return nil, m.err
	}
	root, err := workflow.Parse(m.file, bytes.NewReader(m.text))
	if err != nil {
		return nil, err
	}
	e := extension{withheld: map[string]error{}}
	var namespace, permissions, tools workflow.Node
	fields := workflow.Fields{"format": new(int), "description": &e.description, "namespace": &namespace, "permissions": &permissions, "tools": &tools}
	if err := cmp.Or(workflow.CheckFormat(root), root.Read(fields, "namespace", "permissions", "tools")); err != nil {
		return nil, err
	}
	if err := cmp.Or(e.readNamespace(namespace, taken), e.readPermissions(permissions)); err != nil {
		return nil, err
	}
	members, err := tools.Members()
	if err == nil && len(members) == 0 {
		return nil, tools.Mistake("there are no tools").WithHint("Add one.")
	}
	for _, member := range members {
		if err := l.readTool(&e, member); err != nil {
			return nil, err
		}
	}
	return &e, err
}

func (e *extension) readNamespace(at workflow.Node, taken []string) error {
	switch err := at.Decode(&e.namespace); {
	case err != nil:
		return err
	case !namespaceForm.MatchString(e.namespace):
		return at.Mistake("%q cannot be a namespace", e.namespace).WithHint("Use lower-case letters and digits, and start with a letter.")
	case slices.Contains(taken, e.namespace):
		return at.Mistake("Easel or another extension already uses %q", e.namespace).WithHint("Choose another namespace.")
	}
	e.ceiling.Owner = "the extension " + e.namespace
	return nil
}

func (e *extension) readPermissions(at workflow.Node) error {
	var names []string
	if err := at.Decode(&names); err != nil {
		return err
	}
	for _, level := range config.Levels {
		if slices.Contains(names, string(level)) {
			e.ceiling.Levels = append(e.ceiling.Levels, level)
		}
	}
	if len(names) == 0 || len(e.ceiling.Levels) < len(names) {
		return at.Mistake("%q is not a list of levels", names).WithHint("Give each that the steps need, once: read, edit, external or destructive.")
	}
	return nil
}

func (l *Loader) readTool(e *extension, member workflow.Member) error {
	name := e.namespace + "_" + member.Name
	if !toolNameForm.MatchString(member.Name) || len(name) > longestName {
		return member.Mistake("%q cannot name a tool", name).WithHint("Use at most %d lower-case letters, digits and _.", longestName)
	}
	d, err := workflow.Read(member.Node)
	switch {
	case err != nil:
		return err
	case d.PerFile:
		return member.Mistake("a tool cannot refer to {{file}}").WithHint("Give it a parameter of the type path.")
	case strings.TrimSpace(d.Description) == "":
		return member.Mistake("description is missing").WithHint("Say what the tool does, so that a model can choose it.")
	}
	info := command.Info{
		Name: name, Toolset: e.namespace, Title: strings.ReplaceAll(name, "_", " "), Description: d.Description,
		Level: e.ceiling.Levels[0], Worst: e.ceiling.Levels[len(e.ceiling.Levels)-1],
	}
	switch err := d.EachStep(func(tool string, args command.Arguments) error { return l.checkStep(e, &info, tool, args) }); fault.CodeOf(err) {
	case "":
		e.tools = append(e.tools, l.define(info, d, e.ceiling))
	case fault.ProgramNotFound:
		e.withheld[name] = fault.About(name, err)
	default:
		return err
	}
	return nil
}

func (l *Loader) checkStep(e *extension, info *command.Info, name string, args command.Arguments) error {
	tool, err := l.dispatcher.Find(name)
	switch {
	case err != nil && fault.CodeOf(err) == fault.UnknownTool:
		return err
	case !slices.Contains(l.builtIn, tool):
		return fault.New(fault.InvalidWorkflow, "%s is an extension's tool, and a step must be one of Easel's own", name).WithHint("Copy its steps.")
	}
	for _, level := range tool.Needs() {
		if !slices.Contains(e.ceiling.Levels, level) {
			return fault.New(fault.InvalidWorkflow, "%s needs the level %q, which is not among the permissions", name, level).WithHint("Add it to them.")
		}
	}
	if err := tool.CheckNames(args); err != nil {
		return err
	}
	info.Irreversible = info.Irreversible || tool.Irreversible
	if tool.Lacks == nil {
		return nil
	}
	fixed := maps.Clone(args)
	maps.DeleteFunc(fixed, func(_ string, value any) bool { return bytes.Contains(command.JSON(value), []byte("{{")) })
	if err := tool.Lacks(fixed); err != nil {
		missing := *fault.From(err)
		missing.Code = fault.ProgramNotFound
		return &missing
	}
	return nil
}

// define gives every tool the argument document, which its steps get as those of a batch do.
func (l *Loader) define(info command.Info, d *workflow.Definition, ceiling command.Ceiling) *command.Tool {
	params := d.Params
	if !slices.ContainsFunc(params, func(p command.Param) bool { return p.Name == "document" }) {
		params = append(slices.Clip(params), command.Param{Name: "document", Type: "string", Optional: true, Description: "Needed if you use several."})
	}
	limit := l.Settings.Limits.BatchSteps
	tool := command.DefineWith(info, params, func(call *command.Call, args command.Arguments) (any, error) {
		result, err := d.Run(call.Under(ceiling), args, command.Arguments{"document": args["document"]}, limit)
		call.Attach(result.Images...)
		return result.Value, err
	})
	return command.WithCheck(tool, func(call *command.Call, args command.Arguments) error {
		return d.Check(call.Under(ceiling), args, limit)
	})
}
