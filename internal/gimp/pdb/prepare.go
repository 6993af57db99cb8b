package pdb

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/easel/easel/internal/fault"
)

// crashing are the filters whose configuration ends GIMP 3.0 with a segmentation fault.
var crashing = []string{"gimp:curves", "gimp:levels", "gimp:hue-saturation", "gimp:brightness-contrast", "gimp:color-balance"}

// prepare checks a whole batch before any of it is sent, and brings its values into the forms that Step allows.
func prepare(entries []*entry, info Info) ([]Step, error) {
	earlier := make(positions, len(entries))
	steps := make([]Step, len(entries))
	for i, e := range entries {
		var err error
		if steps[i], err = earlier.step(e, info); err != nil {
			return nil, fault.About(e.label(), err)
		}
		earlier[e] = i
	}
	return steps, nil
}

type positions map[*entry]int

func (p positions) step(e *entry, info Info) (step Step, err error) {
	if err := available(e.Step, info); err != nil {
		return step, err
	}
	if err := checkName(e.label()); err != nil {
		return step, err
	}
	step = e.Step
	if step.Args, err = p.values(reflect.ValueOf(e.Args)); err != nil {
		return step, err
	}
	step.Named = make(Named, len(e.Named))
	for name, value := range e.Named {
		if err := checkName(name); err != nil {
			return step, err
		}
		if step.Named[name], err = p.value(value); err != nil {
			return step, err
		}
	}
	if e.Op == OpWrite || e.Op == OpNewLayer {
		step.Raster = rasterOf(e.picture)
	}
	if step.Raster != nil && step.Raster.Rect.Empty() {
		return step, fmt.Errorf("the rectangle %v is empty", step.Raster.Rect)
	}
	return step, nil
}

func available(step Step, info Info) error {
	switch op := step.Op; {
	case op == OpDescribe && !info.Metadata:
		return fault.New(fault.Unsupported, "types, defaults and ranges are unavailable through the Script-Fu server").
			WithHint("Ask the user to run easel install gimp and restart GIMP, or use the host gimp_headless.")
	case op == OpActive && !info.Actions:
		return fault.New(fault.Unsupported, "the active image is unavailable: it needs Easel's plug-in in a GIMP window with D-Bus")
	case (op == OpAppendFilter || op == OpMergeFilter) && slices.Contains(crashing, step.Name) && !info.AtLeast(3, 2):
		return fault.New(fault.Unsupported, "this filter would crash GIMP %s", info.Version).WithHint("Use the adjust tool.")
	}
	return nil
}

func checkName(name string) error {
	if name == "" || len(name) > 200 || strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_:", r)
	}) {
		return fault.New(fault.InvalidArgument, "%.200q is not a name that GIMP could have", name)
	}
	return nil
}

func checkText(text string) error {
	if strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return fault.New(fault.InvalidArgument, "GIMP cannot hold the text %.80q, which has a NUL character or is not UTF-8", text)
	}
	return nil
}

func (p positions) value(value any) (any, error) {
	switch value := value.(type) {
	case nil:
		return int64(None), nil
	case Color:
		return value, nil
	case Parasite:
		return value, checkText(value.Name + " " + value.Data)
	case []string:
		return append([]string{}, value...), checkText(strings.Join(value, " "))
	case Ref:
		if position, ok := p[value.entry]; ok {
			return Earlier{position, value.index}, nil
		}
		if !value.OK() {
			return nil, fmt.Errorf("an argument is the result of a call that has not succeeded")
		}
		return p.value(value.Value())
	}
	switch v := reflect.ValueOf(value); {
	case v.Kind() == reflect.Bool:
		return v.Bool(), nil
	case v.Kind() == reflect.String:
		return v.String(), checkText(v.String())
	case v.Kind() == reflect.Slice:
		return p.values(v)
	case v.CanInt():
		return v.Int(), nil
	case v.CanUint():
		return int64(v.Uint()), nil
	case v.CanFloat() && (math.IsNaN(v.Float()) || math.IsInf(v.Float(), 0)):
		return nil, fault.New(fault.OutOfRange, "%v is not a finite number", value)
	case v.CanFloat() && v.Float() == float64(int32(v.Float())):
		// Results are all floats, and Script-Fu takes a resource's ID only as an integer.
		return int64(v.Float()), nil
	case v.CanFloat():
		return v.Float(), nil
	}
	return nil, fmt.Errorf("a %T cannot be sent to GIMP", value)
}

func (p positions) values(slice reflect.Value) (values []any, err error) {
	values = make([]any, slice.Len())
	for i := range values {
		if values[i], err = p.value(slice.Index(i).Interface()); err != nil {
			return nil, err
		}
	}
	return values, nil
}
