// Package command declares tools and is the only way to call them. A call is validated, permitted, confined to the
// workspace and run as one unit of work, which either commits or leaves every document and file as it was.
package command

import (
	"bytes"
	"cmp"
	"encoding/json"
	"reflect"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

// Info is what is known of a tool besides its arguments.
type Info struct {
	Name        string
	Toolset     string
	Title       string
	Description string
	// Level is what every call needs.
	Level config.Level
	// Also is a second level that every call needs, if there is one.
	Also config.Level
	// Worst is the most that some arguments make a call need, if that is more than Level.
	Worst config.Level
	// Irreversible marks a tool below the destructive level that can, when asked, do what no undo takes back.
	Irreversible bool
	// Control marks a tool that steers other calls. It answers in its own time, never as a job, and not in a batch.
	Control bool
	// Lacks, if set, says which program is missing for every call that has these arguments among its own.
	Lacks func(fixed Arguments) error
}

// Needs lists the levels that every call needs.
func (i Info) Needs() []config.Level {
	if i.Also == "" {
		return []config.Level{i.Level}
	}
	return []config.Level{i.Level, i.Also}
}

// Tool is a declared tool.
type Tool struct {
	Info
	args *shape
	// declared is set if the arguments are a user's declarations.
	declared *Params
	run      func(call *Call, args any) (any, error)
	// check may be nil. It needs the arguments in checked, or all if that is nil.
	check   func(call *Call, args any) error
	checked []string
}

// Define declares a tool. Its result is marshalled as a JSON object. Its schema and reference page come from the
// fields of A, including those of embedded structs, which carry these tags:
//
//	json      the argument's name
//	doc       what it means
//	required  "true" if it must be given
//	default   the value when it is left out
//	range     "low,high" for a number, the numbers in a list, or a string's length; either end may be empty
//	enum      the values allowed, unless the type is a Chooser
//	selects   "true" on the one argument that says which others apply
//	writes    "true" on a Path that the tool writes to, unless it is called output
//	for       the values of that argument for which this one means something
//
// A pointer tells "left out" from zero. Mistakes in a declaration panic.
func Define[A any](info Info, run func(call *Call, args A) (any, error)) *Tool {
	info.Worst = cmp.Or(info.Worst, info.Level)
	return &Tool{
		Info: info,
		args: shapeOf(reflect.TypeFor[A](), ""),
		run:  func(call *Call, args any) (any, error) { return run(call, args.(A)) },
	}
}

// WithCheck gives a tool a check that a list of steps makes before its first one runs, for what tags cannot say. It
// is left out while one of the arguments that it needs, by default all, is still to come. It must change nothing.
func WithCheck[A any](tool *Tool, check func(call *Call, args A) error, needs ...string) *Tool {
	tool.checked, tool.check = needs, func(call *Call, args any) error { return check(call, tool.typed(args).(A)) }
	return tool
}

func (t *Tool) typed(args any) any {
	if t.declared != nil {
		return t.declared.values(reflect.ValueOf(args))
	}
	return args
}

// CheckNames refuses an argument that the tool does not have.
func (t *Tool) CheckNames(args Arguments) error { return t.args.checkNames(args, "") }

// Takes reports whether the tool has an argument.
func (t *Tool) Takes(argument string) bool { return t.args.param(argument) != nil }

// Chooser is a string type whose values are listed elsewhere.
type Chooser interface{ Choices() []string }

// Arguments are a call's arguments as decoded JSON. As a field's type, they are passed on unchecked.
type Arguments map[string]any

// Result is a call's answer.
type Result struct {
	Value  any
	Images []Image
}

// Image is an encoded picture for the caller to look at.
type Image struct {
	MediaType string
	Data      []byte
}

// JSON encodes a result's value or an error as compact JSON, without escaping what is special only in HTML.
func JSON(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return JSON(fault.From(err))
	}
	return bytes.TrimSpace(text.Bytes())
}
