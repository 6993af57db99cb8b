package pdb

import (
	"encoding/json"
	"fmt"

	"github.com/easel/easel/internal/pixel"
)

// Ref is a call's first result. It can be an argument of later calls, in the same batch or, once that has run, in
// another. Script-Fu's replies have no types, so the caller chooses the accessor that the procedure's signature
// calls for. A call that has not succeeded reads as zero, or None; an accessor of the wrong kind panics.
type Ref struct {
	entry *entry
	index int
}

// At is another result of the same call, counted from 0.
func (r Ref) At(index int) Ref { return Ref{r.entry, index} }

// OK reports whether the call was made and succeeded. After a batch has failed, it tells what there is to take back.
func (r Ref) OK() bool { return r.entry != nil && r.entry.outcome != nil && !r.entry.outcome.Failed }

// Value is the result as encoding/json would decode it.
func (r Ref) Value() any {
	if !r.OK() || r.index >= len(r.entry.outcome.Values) {
		return nil
	}
	return r.entry.outcome.Values[r.index]
}

func as[T any](r Ref, value any) T {
	typed, ok := value.(T)
	if !ok && value != nil {
		panic(fmt.Sprintf("result %d of %s is %T, not %T", r.index, r.entry.label(), value, typed))
	}
	return typed
}

func list[From, To any](r Ref, convert func(From) To) []To {
	var items []To
	for _, item := range as[[]any](r, r.Value()) {
		items = append(items, convert(as[From](r, item)))
	}
	return items
}

func number[T ~int | ~uint8 | ~float64](value float64) T { return T(value) }

// Float reads a number. Script-Fu keeps ten digits.
func (r Ref) Float() float64 { return as[float64](r, r.Value()) }

// Int reads an integer or an enum.
func (r Ref) Int() int { return int(r.Float()) }

// Bool reads a boolean.
func (r Ref) Bool() bool {
	if value, ok := r.Value().(bool); ok {
		return value
	}
	return r.Float() != 0
}

// Text reads a string, or a file's path. No string and no file are "".
func (r Ref) Text() string { return as[string](r, r.Value()) }

// ID reads an object.
func (r Ref) ID() ID {
	if r.Value() == nil {
		return None
	}
	return ID(r.Float())
}

// IDs reads an array of objects.
func (r Ref) IDs() []ID { return list(r, number[ID]) }

// Floats reads an array of numbers.
func (r Ref) Floats() []float64 { return list(r, number[float64]) }

// Bytes reads an array of bytes.
func (r Ref) Bytes() []byte { return list(r, number[byte]) }

// Texts reads an array of strings.
func (r Ref) Texts() []string { return list(r, func(text string) string { return text }) }

// Color reads a colour.
func (r Ref) Color() Color {
	switch c := r.Bytes(); len(c) {
	case 1:
		return Color{c[0], c[0], c[0], 255}
	case 2:
		return Color{c[0], c[0], c[0], c[1]}
	case 3:
		return Color{c[0], c[1], c[2], 255}
	case 4:
		return Color{c[0], c[1], c[2], c[3]}
	}
	return Color{}
}

// Parasite reads a parasite.
func (r Ref) Parasite() Parasite {
	parts := as[[]any](r, r.Value())
	if len(parts) != 3 {
		return Parasite{}
	}
	return Parasite{as[string](r, parts[0]), int(as[float64](r, parts[1])), as[string](r, parts[2])}
}

// Pixels is what ReadPixels gave. Its bounds are the rectangle asked for.
func (r Ref) Pixels() *pixel.Image { return r.entry.picture }

// Description is what Describe gave, or nil if GIMP has nothing of that name.
func (r Ref) Description() (description *Description) {
	text, err := json.Marshal(r.Value())
	if err == nil {
		err = json.Unmarshal(text, &description)
	}
	if err != nil {
		panic(err)
	}
	return description
}

// Description is GIMP's own account of a procedure or a GEGL operation.
type Description struct {
	Name string `json:"name"`
	// Kind is internal, plugin, persistent or temporary for a procedure, and filter for a GEGL operation.
	Kind    string `json:"kind"`
	Summary string `json:"summary"`
	Help    string `json:"help,omitempty"`
	// Categories are a GEGL operation's.
	Categories []string    `json:"categories,omitempty"`
	Arguments  []Parameter `json:"arguments"`
	Results    []Parameter `json:"results,omitempty"`
}

// Parameter is an argument, a result or a property.
type Parameter struct {
	Name string `json:"name"`
	// Type is boolean, integer, number, string, enum, choice, color, file, integers, numbers, strings or bytes; or
	// GIMP's name for a class, such as GimpLayer, with [] in front for an array of them.
	Type    string   `json:"type"`
	Summary string   `json:"summary,omitempty"`
	Default any      `json:"default,omitempty"`
	Minimum *float64 `json:"minimum,omitempty"`
	Maximum *float64 `json:"maximum,omitempty"`
	// Choices are the names of an enum's or a choice's values. Through the plug-in an enum also takes its name.
	Choices []string `json:"choices,omitempty"`
	// Numbers are an enum's values, in the order of Choices.
	Numbers []int `json:"numbers,omitempty"`
}
