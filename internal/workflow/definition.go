package workflow

import (
	"cmp"
	"crypto/sha256"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
)

// Format is the version of workflows and manifests that this Easel reads.
const Format = 1

// Definition is a workflow, or a tool of an extension.
type Definition struct {
	Description string         `json:"description,omitempty"`
	Params      command.Params `json:"params,omitempty"`
	// PerFile is set if the steps refer to a file, so that they run once for each of many.
	PerFile bool `json:"per_file"`

	// accepts is the pattern for the files that a folder stands for.
	accepts string
	steps   []step
	// result is nil if the last step's will do.
	result any
	at     Node
	digest [sha256.Size]byte
}

const pictures = "*.{jpg,jpeg,jpe,jfif,png,tif,tiff,webp,gif,bmp,psd,psb}"

var stepID = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// CheckFormat refuses a file from a later Easel, before its fields are taken for mistakes.
func CheckFormat(root Node) error {
	if at, format := root.member("format"), Format; at.value != root.value {
		if err := at.Decode(&format); err != nil || format == Format {
			return err
		}
		return at.Mistake("this Easel reads format %d, not %d", Format, format).WithHint("Update Easel.")
	}
	return nil
}

// Read finds every mistake that does not depend on the tools or on the values of parameters.
func Read(root Node) (*Definition, error) {
	d := &Definition{accepts: pictures, at: root}
	var params, steps, result Node
	err := cmp.Or(CheckFormat(root), root.Read(Fields{
		"format": new(int), "description": &d.Description, "accepts": &d.accepts, "params": &params, "steps": &steps, "result": &result,
	}, "steps"))
	if err = cmp.Or(err, d.readParams(params)); err != nil {
		return nil, err
	}
	if _, err := path.Match(d.accepts, ""); err != nil || strings.Contains(d.accepts, "/") {
		return nil, root.member("accepts").Mistake("this is not a pattern for a file's name").WithHint("Write it like *.{jpg,png}.")
	}
	items, err := steps.items()
	if err != nil {
		return nil, err
	} else if len(items) == 0 {
		return nil, steps.Mistake("there are no steps").WithHint("Add one.")
	}
	for _, item := range items {
		if err := d.readStep(item); err != nil {
			return nil, err
		}
	}
	if d.result, err = d.template(result, nil); err != nil {
		return nil, err
	}
	minimal := root.value.Clone()
	minimal.Minimize()
	d.digest = sha256.Sum256(minimal.Pack())
	return d, nil
}

func (d *Definition) readParams(params Node) error {
	members, err := params.Members()
	for _, member := range members {
		p := command.Param{Name: member.Name}
		if err := member.Read(Fields{
			"type": &p.Type, "list": &p.List, "description": &p.Description, "default": &p.Default,
			"min": &p.Min, "max": &p.Max, "choices": &p.Choices, "optional": &p.Optional,
		}, "type"); err != nil {
			return err
		}
		if err := p.Check(); err != nil {
			return member.blame(err)
		}
		d.Params = append(d.Params, p)
	}
	return err
}

func (d *Definition) readStep(at Node) (err error) {
	st := step{at: at, args: map[string]any{}}
	var args, each, when, unless Node
	if err := at.Read(Fields{"id": &st.id, "tool": &st.tool, "args": &args, "each": &each, "if": &when, "unless": &unless}, "tool"); err != nil {
		return err
	}
	switch {
	case st.tool == "batch":
		return at.member("tool").Mistake("a batch cannot be a step here").WithHint("List its steps directly; they are one unit already.")
	case st.id != "" && !stepID.MatchString(st.id):
		return at.member("id").Mistake("%q cannot be an id", st.id).WithHint("Use lower-case letters, digits and _, and start with a letter.")
	case st.id != "" && slices.ContainsFunc(d.steps, func(earlier step) bool { return earlier.id == st.id }):
		return at.member("id").Mistake("an earlier step has the id %q too", st.id).WithHint("Rename one of them.")
	}
	for _, field := range []struct {
		Node
		value *any
	}{{each, &st.each}, {when, &st.when}, {unless, &st.unless}} {
		if *field.value, err = d.template(field.Node, nil); err != nil {
			return err
		}
		if text, isText := (*field.value).(string); isText && (text == "" || anyReference.FindString(text) != text) {
			return field.Mistake("this is not one reference").WithHint("Write it like {{params.name}}. There are no expressions.")
		}
	}
	var item any
	if st.each != nil {
		item = command.Later{}
	}
	members, err := args.Members()
	for _, member := range members {
		if st.args[member.Name], err = d.template(member.Node, item); err != nil {
			return err
		}
	}
	d.steps = append(d.steps, st)
	return err
}

// template returns a value whose references make sense after the steps that have been read so far.
func (d *Definition) template(at Node, item any) (value any, err error) {
	if at.absent() {
		return nil, nil
	}
	if err := at.Decode(&value); err != nil {
		return nil, err
	}
	params := command.Arguments{}
	for _, p := range d.Params {
		params[p.Name] = command.Later{}
	}
	s := scope{interpreter: d.interpreter(params, &input{}, 0), index: len(d.steps), item: item}
	if _, err = expand(value, anyReference, func(names []string) (any, error) {
		d.PerFile = d.PerFile || names[0] == "file"
		return s.lookup(names)
	}); err != nil {
		return nil, at.blame(err)
	}
	return value, nil
}

func (d *Definition) interpreter(params command.Arguments, file *input, limit int) *interpreter {
	names := map[string]any{"params": map[string]any(params)}
	if file != nil {
		names["file"] = file.names()
	}
	return &interpreter{steps: d.steps, syntax: anyReference, names: names, limit: limit}
}

// answer is the definition's result, after its steps have run.
func (d *Definition) answer(in *interpreter) (any, error) {
	if d.result != nil {
		value, err := (&scope{interpreter: in, index: len(d.steps)}).expand(d.result)
		if err != nil {
			return nil, d.at.member("result").locate(err)
		}
		return value, nil
	}
	for _, result := range slices.Backward(in.results) {
		if result.Value != nil {
			return result.Value, nil
		}
	}
	return nil, nil
}

// EachStep calls check with each step as it is written, and says where the step stands if it fails.
func (d *Definition) EachStep(check func(tool string, args command.Arguments) error) error {
	for _, st := range d.steps {
		if err := check(st.tool, st.args); err != nil {
			return st.culprit(fault.From(err), st.at.member("tool")).locate(err)
		}
	}
	return nil
}

// Check finds what Run would before its first step.
func (d *Definition) Check(call *command.Call, params command.Arguments, limit int) error {
	_, err := d.interpreter(params, nil, limit).plan(call)
	return err
}

// Run carries out the steps within the call's unit of work, with parameters that have been bound. The result is an
// object, and has as many of the steps' pictures as a client will pass on.
func (d *Definition) Run(call *command.Call, params, defaults command.Arguments, limit int) (command.Result, error) {
	if d.PerFile {
		return command.Result{}, fault.New(fault.InvalidArgument, "these steps work on files, and none was given").
			WithHint("Give files: names, folders or patterns such as photos/*.jpg.")
	}
	in := d.interpreter(params, nil, limit)
	in.defaults = defaults
	if err := in.run(call); err != nil {
		return command.Result{}, err
	}
	value, err := d.answer(in)
	if _, isObject := asJSON(value).(map[string]any); !isObject {
		value = map[string]any{"result": value}
	}
	images, _ := lastImages(in.results)
	return command.Result{Value: value, Images: images}, err
}
