package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"math"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/easel/easel/internal/fault"
)

// The limits of a document. That on its bytes is the caller's.
const (
	MaxNodes = 200_000
	// maxDepth is the deepest JSON that Graphite's own reader accepts.
	maxDepth = 127
)

type object = map[string]any

// ReadJSON returns JSON text as maps, slices and json.Numbers, which keep all 64 bits of an id.
// Structs would not do: encoding/json matches their fields in any letter case and Graphite does
// not, so a file could show Easel one graph and Graphite another.
func ReadJSON(text []byte) (any, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, notJSON("%w", err)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	var tree any
	if err := decoder.Decode(&tree); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			before := text[:syntax.Offset]
			return nil, notJSON("%w, at line %d, column %d", err, 1+bytes.Count(before, []byte("\n")), len(before)-1-bytes.LastIndexByte(before, '\n'))
		}
		return nil, notJSON("it is empty or cut short")
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, notJSON("more text follows its end")
	}
	if deeperThan(tree, maxDepth) {
		return nil, fault.New(fault.LimitExceeded, "The document is nested more than %d levels deep, which Graphite cannot read.", maxDepth).WithHint("Nest fewer networks in one another.")
	}
	return tree, nil
}

func notJSON(format string, args ...any) error {
	return fault.New(fault.InvalidGraph, "The document is not JSON: "+format+".", args...).WithHint("Give a .graphite file or a graph; a .gdd archive must first be saved as .graphite.")
}

func deeperThan(tree any, levels int) bool {
	switch tree := tree.(type) {
	case object:
		for _, child := range tree {
			if deeperThan(child, levels-1) {
				return true
			}
		}
	case []any:
		for _, child := range tree {
			if deeperThan(child, levels-1) {
				return true
			}
		}
	default:
		return false
	}
	return levels < 1
}

// A cursor is a place in a JSON tree. Reading the wrong kind of thing gives a zero value and
// records the first such mistake, with its place, so that readers need not check every step.
type cursor struct {
	value  any
	parent *cursor
	key    string
	index  int
	err    *error
}

func start(tree any) *cursor { return &cursor{value: tree, err: new(error)} }

func (c *cursor) place() string {
	switch {
	case c.parent == nil:
		return "$"
	case c.key == "":
		return c.parent.place() + "[" + strconv.Itoa(c.index) + "]"
	}
	return c.parent.place() + "." + c.key
}

func (c *cursor) expected(what string) {
	if *c.err == nil {
		*c.err = fault.New(fault.InvalidGraph, "Expected %s at %s, but found %s.", what, c.place(), Quote(c.value)).WithHint("Correct the document there, or save it again from Graphite.")
	}
}

// Quote returns the start of a JSON value, for a message.
func Quote(value any) string {
	const longest = 60
	if value == nil {
		return "nothing"
	}
	text, err := json.Marshal(value)
	if err != nil {
		return "a value that JSON cannot hold"
	}
	if len(text) > longest {
		return string(bytes.ToValidUTF8(text[:longest], nil)) + "…"
	}
	return string(text)
}

func as[T any](c *cursor, what string) T {
	value, ok := c.value.(T)
	if !ok {
		c.expected(what)
	}
	return value
}

func (c *cursor) object() object { return as[object](c, "an object") }
func (c *cursor) text() string   { return as[string](c, "a string") }
func (c *cursor) flag() bool     { return as[bool](c, "true or false") }

func (c *cursor) number() float64 {
	number, err := as[json.Number](c, "a number").Float64()
	if err != nil {
		c.expected("a finite number")
	}
	return number
}

func (c *cursor) whole(most uint64) uint64 {
	digits, _ := c.value.(json.Number)
	number, err := strconv.ParseUint(string(digits), 10, 64)
	if err != nil || number > most {
		c.expected("a whole number from 0 to " + strconv.FormatUint(most, 10))
		return 0
	}
	return number
}

func (c *cursor) id() ID        { return ID(c.whole(math.MaxUint64)) }
func (c *cursor) position() int { return int(c.whole(math.MaxInt32)) }

func (c *cursor) field(key string) *cursor {
	return &cursor{value: c.object()[key], parent: c, key: key, err: c.err}
}

func (c *cursor) has(key string) bool { return dig(c.value, key) != nil }

// variant reads an object of one field, the form that Graphite gives to a choice with contents.
func (c *cursor) variant() (string, *cursor) {
	if fields, _ := c.value.(object); len(fields) == 1 {
		for key := range fields {
			return key, c.field(key)
		}
	}
	c.expected("an object with one field")
	return "", c
}

func (c *cursor) item(index int) *cursor {
	item := &cursor{parent: c, index: index, err: c.err}
	if items := as[[]any](c, "a list"); index < len(items) {
		item.value = items[index]
	}
	return item
}

func (c *cursor) sized(length int) *cursor {
	if len(as[[]any](c, "a list")) != length {
		c.expected("a list of " + strconv.Itoa(length))
	}
	return c
}

func list[T any](c *cursor, read func(*cursor) T) []T {
	items := make([]T, len(as[[]any](c, "a list")))
	for i := 0; i < len(items) && *c.err == nil; i++ {
		items[i] = read(c.item(i))
	}
	return items
}

// pairs reads a map, which Graphite stores as a list of ids with their values.
func pairs[T any](c *cursor, read func(*cursor) T) map[ID]T {
	entries := map[ID]T{}
	list(c, func(pair *cursor) (none struct{}) {
		entries[pair.sized(2).item(0).id()] = read(pair.item(1))
		return none
	})
	return entries
}

// optional reads a field that may be absent or null.
func optional[T any](c *cursor, key string, read func(*cursor) T, otherwise T) T {
	if !c.has(key) {
		return otherwise
	}
	return read(c.field(key))
}

// dig follows keys through objects, and gives nil where one is missing.
func dig(tree any, keys ...string) any {
	for _, key := range keys {
		fields, _ := tree.(object)
		tree = fields[key]
	}
	return tree
}
