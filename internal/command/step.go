package command

import (
	"context"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace"
)

// deepest ends a workflow that runs itself by way of a batch.
const deepest = 8

// Step is a call that has been validated and permitted, but not run.
type Step struct {
	tool  *Tool
	args  reflect.Value
	paths []*Path
	later []string
}

// Label names the step for a person: its tool, and its kind if it has one.
func (s *Step) Label() string {
	if params := s.tool.args.params; len(params) > 0 && params[0].selects {
		return s.tool.Name + " " + s.args.FieldByIndex(params[0].index).String()
	}
	return s.tool.Name
}

// Paths returns what the step's arguments name to read and to write, as far as that is known before it runs.
func (s *Step) Paths() (read, written []workspace.Path) {
	for _, path := range s.paths {
		switch {
		case path.IsZero():
		case path.written:
			written = append(written, path.Path)
		default:
			read = append(read, path.Path)
		}
	}
	return read, written
}

// Overwrites reports whether the step was asked to replace what is in the way of its output.
func (s *Step) Overwrites() bool {
	p := s.tool.args.param("overwrite")
	return p != nil && reflect.Indirect(s.args.FieldByIndex(p.index)).Equal(reflect.ValueOf(true))
}

// Prepare checks a nested call. Defaults are given to the tool if it takes them and args leaves them out.
func (c *Call) Prepare(name string, args, defaults Arguments) (*Step, error) {
	tool, err := c.dispatcher.Find(name)
	switch {
	case err != nil:
		return nil, err
	case tool.Control || tool == c.tool:
		return nil, fault.New(fault.InvalidArgument, "%s cannot be a step of %s", name, c.tool.Name).WithHint("Call it on its own.")
	case c.depth >= deepest:
		return nil, fault.New(fault.LimitExceeded, "steps lie more than %d deep within steps", deepest).WithHint("Look for a workflow that runs itself.")
	}
	merged := Arguments{}
	for key, value := range defaults {
		if tool.Takes(key) {
			merged[key] = value
		}
	}
	for key, value := range args {
		if value != nil {
			merged[key] = value
		}
	}
	step, err := c.dispatcher.prepare(tool, merged, c.ceiling)
	if err != nil {
		return nil, err
	}
	// Any other fault in a path may be mended by an earlier step.
	for _, path := range step.paths {
		if err := path.confine(c.dispatcher.workspace); fault.CodeOf(err) == fault.OutsideWorkspace {
			return nil, err
		}
	}
	if tool.check == nil || slices.ContainsFunc(step.later, func(name string) bool { return tool.checked == nil || slices.Contains(tool.checked, name) }) {
		return step, nil
	}
	return step, tool.check(c.within(c, step), step.args.Interface())
}

func (c *Call) within(ctx context.Context, step *Step) *Call {
	return &Call{Context: ctx, dispatcher: c.dispatcher, tool: step.tool, unit: c.unit, depth: c.depth + 1, ceiling: c.ceiling}
}

// Run carries out a step within the call's unit of work. ctx is the call, or derived from it.
func (c *Call) Run(ctx context.Context, step *Step) (Result, error) {
	return step.run(c.within(ctx, step))
}

// Apart does some of the call's work as a unit of its own, which commits or rolls back whatever becomes of the rest.
// Several may run at once. The call itself must hold nothing, and work may be run more than once.
func (c *Call) Apart(ctx context.Context, label string, work func(*Call) error) error {
	return c.dispatcher.transact(ctx, label, false, func(u *unit) (err error) {
		defer fault.Recover(&err)
		return work(&Call{Context: ctx, dispatcher: c.dispatcher, tool: c.tool, unit: u, depth: c.depth, ceiling: c.ceiling})
	})
}

func (d *Dispatcher) prepare(tool *Tool, args Arguments, ceiling *Ceiling) (*Step, error) {
	var decoder decoder
	decoded := reflect.New(tool.args.goType).Elem()
	if err := decoder.decodeMembers(decoded, tool.args, args, ""); err != nil {
		return nil, err
	}
	if err := d.permitTool(tool, ceiling); err != nil {
		return nil, err
	}
	return &Step{tool: tool, args: decoded, paths: decoder.paths, later: decoder.later}, nil
}

func (s *Step) run(call *Call) (result Result, err error) {
	defer fault.Recover(&err)
	if err := call.Err(); err != nil {
		return Result{}, err
	}
	// Paths are confined for good only now, since an earlier step may have made the file that one of them means.
	for _, path := range s.paths {
		if err := path.confine(call.dispatcher.workspace); err != nil {
			return Result{}, err
		}
	}
	value, err := s.tool.run(call, s.args.Interface())
	return Result{value, call.images}, err
}
