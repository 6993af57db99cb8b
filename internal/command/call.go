package command

import (
	"context"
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
	// depth counts the calls that this one is a step of.
	depth int
	// ceiling, if set, narrows the levels that are allowed.
	ceiling *Ceiling
	images  []Image
}

// Attach adds pictures to the call's result.
func (c *Call) Attach(images ...Image) { c.images = append(c.images, images...) }

// Nested reports whether the call is a step of another, whose unit of work it shares.
func (c *Call) Nested() bool { return c.depth > 0 }

// Tools returns the enabled tools.
func (c *Call) Tools() []*Tool { return c.dispatcher.Tools() }

// Offers says why a tool cannot be a step here whatever its arguments, if it cannot.
func (c *Call) Offers(name string) error {
	tool, err := c.dispatcher.Find(name)
	if err != nil {
		return err
	}
	return c.dispatcher.permitTool(tool, c.ceiling)
}

// Require checks a level that the call needs because of its arguments. action completes "... needs the level".
func (c *Call) Require(level config.Level, action string) error {
	if slices.Index(config.Levels, level) > slices.Index(config.Levels, c.tool.Worst) {
		panic(c.tool.Name + " requires more than its declaration admits")
	}
	return c.dispatcher.permit(level, c.ceiling, action)
}

// Ceiling is the most that an extension's steps may do, whatever the settings allow.
type Ceiling struct {
	Owner  string
	Levels []config.Level
}

// Under returns the call with a ceiling on it and on its steps. The pictures to return are attached to the original.
func (c *Call) Under(ceiling Ceiling) *Call {
	if c.ceiling != nil {
		ceiling.Levels = slices.DeleteFunc(slices.Clone(ceiling.Levels), func(l config.Level) bool { return !slices.Contains(c.ceiling.Levels, l) })
	}
	under := *c
	under.ceiling, under.images = &ceiling, nil
	return &under
}

func (d *Dispatcher) permitTool(tool *Tool, ceiling *Ceiling) error {
	for _, level := range tool.Needs() {
		if err := d.permit(level, ceiling, tool.Name); err != nil {
			return err
		}
	}
	return nil
}

func (d *Dispatcher) permit(level config.Level, ceiling *Ceiling, action string) error {
	if ceiling != nil && !slices.Contains(ceiling.Levels, level) {
		return fault.New(fault.PermissionDenied, "%s needs the level %q, which %s has not declared", action, level, ceiling.Owner).
			WithHint("Its author can add that to the permissions in its manifest.")
	}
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
