package command

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

// Call is a running tool's context, and its way to everything that needs a check.
type Call struct {
	context.Context
	dispatcher *Dispatcher
	tool       *Tool
	unit       *unit
	nested     bool
	images     []Image
}

// Attach adds pictures to the call's result.
func (c *Call) Attach(images ...Image) { c.images = append(c.images, images...) }

// Nested reports whether the call is a step of another, whose unit of work it shares.
func (c *Call) Nested() bool { return c.nested }

// Tools returns the enabled tools.
func (c *Call) Tools() []*Tool { return c.dispatcher.tools }

// Require checks a level that the call needs because of its arguments. action completes "... needs the level".
func (c *Call) Require(level config.Level, action string) error {
	if slices.Index(config.Levels, level) > slices.Index(config.Levels, c.tool.Worst) {
		panic(c.tool.Name + " requires more than its declaration admits")
	}
	return c.dispatcher.permit(level, action)
}

func (d *Dispatcher) permit(level config.Level, action string) error {
	if slices.Contains(d.allow, level) {
		return nil
	}
	var enough []string
	for _, l := range config.Levels {
		if l == level || slices.Contains(d.allow, l) {
			enough = append(enough, string(l))
		}
	}
	return fault.New(fault.PermissionDenied, "%s needs the level %q, which is not allowed", action, level).
		WithHint("If the user wants this, they can start Easel with --allow %s.", strings.Join(enough, ","))
}

// Step is a call that has been validated and permitted, but not run.
type Step struct {
	tool  *Tool
	args  reflect.Value
	paths []*Path
	peek  bool
}

// Label names the step for a person: its tool, and its kind if it has one.
func (s *Step) Label() string {
	if params := s.tool.args.params; len(params) > 0 && params[0].selects {
		return s.tool.Name + " " + s.args.FieldByIndex(params[0].index).String()
	}
	return s.tool.Name
}

// Prepare checks a nested call. Defaults are given to the tool if it takes them and args leaves them out.
func (c *Call) Prepare(name string, args, defaults Arguments) (*Step, error) {
	tool, err := c.dispatcher.Find(name)
	if err != nil {
		return nil, err
	}
	if tool.Control || tool == c.tool {
		return nil, fault.New(fault.InvalidArgument, "%s cannot be a step of %s", name, c.tool.Name).WithHint("Call it on its own.")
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
	return c.dispatcher.prepare(tool, merged)
}

// Run carries out a step within the call's unit of work. ctx is the call, or derived from it.
func (c *Call) Run(ctx context.Context, step *Step) (Result, error) {
	return step.run(&Call{Context: ctx, dispatcher: c.dispatcher, tool: step.tool, unit: c.unit, nested: true})
}

func (d *Dispatcher) prepare(tool *Tool, args Arguments) (*Step, error) {
	var decoder decoder
	decoded := reflect.New(tool.args.goType).Elem()
	if err := decoder.decodeMembers(decoded, tool.args, args, ""); err != nil {
		return nil, err
	}
	if err := d.permit(tool.Level, tool.Name); err != nil {
		return nil, err
	}
	return &Step{tool: tool, args: decoded, paths: decoder.paths}, nil
}

func (s *Step) run(call *Call) (result Result, err error) {
	defer fault.Recover(&err)
	if err := call.Err(); err != nil {
		return Result{}, err
	}
	// Paths are confined only now, since an earlier step may have made the file that one of them means.
	for _, path := range s.paths {
		if err := path.confine(call.dispatcher.workspace); err != nil {
			return Result{}, err
		}
	}
	value, err := s.tool.run(call, s.args.Interface())
	return Result{value, call.images}, err
}
