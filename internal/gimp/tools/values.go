package tools

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
)

const (
	runMode = "run-mode"
	// farthest is the side of GIMP's largest image. It bounds the numbers that GIMP leaves unbounded, since a stroke
	// to 1e300 would never end.
	farthest = 524_288.0
	// unbounded is where the limits of C's types begin.
	unbounded = math.MaxInt32
	// mostNumbers is the most that a curve can have.
	mostNumbers = 2048
)

// amend corrects the descriptions by which a call would succeed and do nothing.
func amend(d *pdb.Description) {
	for i, p := range d.Arguments {
		switch {
		case p.Type == "numbers" && strings.HasPrefix(d.Name, "gimp-drawable-curves-"):
			d.Arguments[i].Minimum, d.Arguments[i].Maximum = new(0.0), new(1.0)
		case isGridColor(d, p):
			d.Arguments[i].Default = "black"
		}
	}
}

// isGridColor is true of the colours that GIMP leaves transparent unless it is given them.
func isGridColor(d *pdb.Description, p pdb.Parameter) bool {
	return d.Name == "plug-in-grid" && p.Type == "color"
}

// forCallers is a parameter in Easel's terms: handles for objects, and names for an enum's values.
func forCallers(p pdb.Parameter) pdb.Parameter {
	switch p.Type {
	case "GimpImage":
		p.Type = "document"
	case "GimpItem", "GimpDrawable", "GimpLayer", "GimpTextLayer":
		p.Type = "layer"
	case "[]GimpDrawable", "[]GimpLayer", "[]GimpItem":
		p.Type = "layers"
	case "enum":
		p.Type, p.Numbers = "choice", nil
	case "number", "numbers", "integer":
		if p.Minimum == nil || *p.Minimum <= -unbounded {
			p.Minimum = new(-farthest)
		}
		// A seed has all the range of its type.
		if (p.Maximum == nil || *p.Maximum >= unbounded) && p.Name != "seed" {
			p.Maximum = new(farthest)
		}
	}
	return p
}

// isRequired distrusts the defaults of GIMP's own procedures, which are just the low end of the range.
func isRequired(d *pdb.Description, p pdb.Parameter) bool {
	return d.Kind == "internal" && !slices.Contains([]string{"document", "layer", "layers", "boolean", "choice"}, forCallers(p).Type)
}

// arguments checks what the caller gave against a description, and returns it as GIMP takes it.
func (v *invocation) arguments(d *pdb.Description, given command.Arguments) (pdb.Named, error) {
	var names []string
	for _, p := range d.Arguments {
		if p.Name != runMode {
			names = append(names, p.Name)
		}
	}
	values := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, spelled(name)) {
			return nil, fault.New(fault.InvalidArgument, "%s has no argument %.80q", d.Name, name).
				WithHint("Its arguments are: %s.", strings.Join(names, ", ")).Suggest(spelled(name), names)
		}
		if _, twice := values[spelled(name)]; twice {
			return nil, fault.New(fault.InvalidArgument, "%s is given twice", spelled(name))
		}
		values[spelled(name)] = given[name]
	}
	checked := pdb.Named{}
	for _, p := range d.Arguments {
		value, shown := values[p.Name], forCallers(p)
		if value == nil && isGridColor(d, p) {
			value = p.Default
		}
		if value == nil && isRequired(d, p) {
			return nil, fault.New(fault.InvalidArgument, "%s needs %s: %s", d.Name, p.Name, p.Summary).WithHint("Call gimp_describe to see its arguments.")
		}
		if value == nil && !slices.Contains([]string{"document", "layer", "layers"}, shown.Type) {
			continue
		}
		var err error
		if checked[p.Name], err = v.argument(shown, value); err != nil {
			return nil, fault.About(p.Name, err)
		}
	}
	return checked, nil
}

func (v *invocation) argument(p pdb.Parameter, value any) (any, error) {
	text, isText := value.(string)
	switch p.Type {
	case "document":
		if value != nil && text != v.Document().ID {
			return nil, fault.New(fault.InvalidArgument, "%s is not the call's document, %s", show(value), v.Document().ID).
				WithHint("Leave it out, and choose the document with the argument document.")
		}
		return v.session.Image(), nil
	case "layer":
		if value != nil && !isText {
			return nil, wrongType(value, "a layer's handle or name")
		}
		return v.item(text)
	case "layers":
		p.Type = "layer"
		return v.each(p, value)
	case "numbers":
		p.Type = "number"
		return v.each(p, value)
	case "number", "integer":
		return number(p, value)
	case "boolean":
		if truth, ok := map[any]bool{"true": true, "false": false}[strings.Trim(show(value), `"`)]; ok {
			return truth, nil
		}
		return nil, wrongType(value, "true or false")
	case "choice":
		if i := slices.IndexFunc(p.Choices, func(choice string) bool { return spelled(choice) == spelled(text) }); i >= 0 {
			return p.Choices[i], nil
		}
		return nil, fault.New(fault.InvalidArgument, "%s is not a choice", show(value)).
			WithHint("Choose from %s.", strings.Join(p.Choices, ", ")).Suggest(spelled(text), p.Choices)
	case "color":
		var color host.Color
		if !isText || color.UnmarshalText([]byte(text)) != nil {
			return nil, wrongType(value, "a colour such as #ff8800 or white")
		}
		return pdb.Color{R: color[0], G: color[1], B: color[2], A: color[3]}, nil
	}
	if !isText {
		return nil, wrongType(value, "text")
	}
	return text, nil
}

func (v *invocation) each(p pdb.Parameter, value any) (checked []any, err error) {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	// GIMP checks no list's length. Numbers are x, y pairs or a curve's table, and only a stroke can be one point.
	step, least := 2, 4
	if p.Type == "layer" {
		step, least = 1, 1
	} else if p.Name == "strokes" {
		least = 2
	}
	if len(items) < least || len(items) > mostNumbers || len(items)%step != 0 {
		return nil, fault.New(fault.OutOfRange, "the list has %d items", len(items)).
			WithHint("Give from %d to %d, in steps of %d.", least, mostNumbers, step)
	}
	checked = make([]any, len(items))
	for i, item := range items {
		if checked[i], err = v.argument(p, item); err != nil {
			return nil, err
		}
	}
	return checked, nil
}

func number(p pdb.Parameter, value any) (any, error) {
	n, err := strconv.ParseFloat(strings.Trim(show(value), `" `), 64)
	switch {
	case err != nil:
		return nil, wrongType(value, "a number")
	case p.Type == "integer" && n != math.Trunc(n):
		return nil, wrongType(value, "a whole number")
	case !(n >= *p.Minimum) || p.Maximum != nil && n > *p.Maximum:
		return nil, fault.New(fault.OutOfRange, "%v is outside %s to %s", n, show(p.Minimum), show(p.Maximum))
	}
	return n, nil
}

func show(value any) string {
	text := command.JSON(value)
	return strings.ToValidUTF8(string(text[:min(len(text), 80)]), "")
}

func wrongType(value any, want string) error {
	return fault.New(fault.InvalidArgument, "%s is not %s", show(value), want)
}

// result is one of a call's results as callers see it.
func (v *invocation) result(p pdb.Parameter, ref pdb.Ref) any {
	switch forCallers(p).Type {
	case "layer":
		if handle := v.session.Handle(ref.ID()); handle != "" {
			return handle
		}
		return nil
	case "layers":
		handles := []host.LayerID{}
		for _, id := range ref.IDs() {
			if handle := v.session.Handle(id); handle != "" {
				handles = append(handles, handle)
			}
		}
		return handles
	case "color":
		color := ref.Color()
		return host.Color{color.R, color.G, color.B, color.A}
	}
	if p.Type == "enum" && slices.Contains(p.Numbers, ref.Int()) {
		return p.Choices[slices.Index(p.Numbers, ref.Int())]
	}
	return ref.Value()
}
