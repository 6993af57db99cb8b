package builtin

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// A call gives a running node its inputs by name, cast as Graphite casts them. An input that will not do fails the
// frame and gives a harmless value, so a node only has to check where it loops or allocates, by spend.
type call struct {
	*frame
	step      *step
	setting   setting
	arguments []value
	// turn is the item of each list that the node is run for.
	turn int
}

func (c *call) spend(work float64) bool { return c.frame.spend(c.step, work) }

func (c *call) invalid(format string, args ...any) {
	c.blame(c.step, fault.New(fault.InvalidGraph, format, args...).WithHint("Correct that input, or the nodes that feed it."))
}

func (c *call) refuse(what string) { c.blame(c.step, unsupported(what)) }

// gather adds to a list that the node is making.
func (c *call) gather(items []*item, more ...*item) []*item {
	if len(items)+len(more) > mostItems {
		c.exceed(c.step, "it makes more than %d items", mostItems)
		return nil
	}
	return append(items, more...)
}

// demand evaluates a lazy input.
func (c *call) demand(name string, in setting) value {
	return c.evaluate(c.step.inputs[c.step.index(name)], in)
}

func (c *call) whole(name string) value { return c.arguments[c.step.index(name)] }

func (c *call) item(name string) item {
	items := c.whole(name).items
	return *items[min(c.turn, len(items)-1)]
}

// input names an input by its place, for nodes that share their code but not their inputs' names.
func (c *call) input(index int) string { return c.step.node.Inputs[index].Name }

func cast[T any](c *call, name string, element any) T {
	typed, fits := element.(T)
	if !fits {
		c.invalid("%s is %s, and must be %s", name, kind(element), kind(typed))
	}
	return typed
}

func get[T any](c *call, name string) T { return cast[T](c, name, c.item(name).element) }

func (c *call) flag(name string) bool { return get[bool](c, name) }

func (c *call) choice(name string) document.Choice { return get[document.Choice](c, name) }

func (c *call) color(name string) pixel.Color { return get[pixel.Color](c, name) }

func (c *call) matrix(name string) pixel.Matrix { return get[pixel.Matrix](c, name) }

func (c *call) gradient() *ramp.Ramp {
	if r := get[*ramp.Ramp](c, "gradient"); r != nil {
		return r
	}
	return ramp.New(ramp.Definition{})
}

// widened turns a whole number into a real one, and leaves all else as it is.
func widened(element any) any {
	if whole, is := element.(uint64); is {
		return float64(whole)
	}
	return element
}

// operand is a number for arithmetic, through which infinities and NaN may pass.
func (c *call) operand(name string) float64 {
	return cast[float64](c, name, widened(c.item(name).element))
}

// number is finite, and clamped to the input's range.
func (c *call) number(name string) float64 {
	hard := c.step.node.Inputs[c.step.index(name)].Hard
	return min(max(c.checked(name, c.operand(name)), hard.Min), hard.Max)
}

func (c *call) checked(name string, number float64) float64 {
	if !finite(number) {
		c.invalid("%s is %v, and must be a finite number", name, number)
		return 0
	}
	return number
}

func (c *call) percent(name string) float64 { return c.number(name) / 100 }

func (c *call) radians(name string) float64 { return c.number(name) * (math.Pi / 180) }

// count is a whole number of 32 bits.
func (c *call) count(name string) int { return int(min(max(c.number(name), 0), math.MaxUint32)) }

// pair is a point for arithmetic. A number stands for both of its coordinates.
func (c *call) pair(name string) vector.Point {
	element := widened(c.item(name).element)
	if number, is := element.(float64); is {
		return vector.Point{X: number, Y: number}
	}
	return cast[vector.Point](c, name, element)
}

// point is a pair that is finite.
func (c *call) point(name string) vector.Point {
	p := c.pair(name)
	return vector.Point{X: c.checked(name, p.X), Y: c.checked(name, p.Y)}
}

func (c *call) text(name string) string {
	switch element := widened(c.item(name).element).(type) {
	case float64:
		return strconv.FormatFloat(element, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(element)
	case vector.Point, pixel.Matrix:
		c.refuse(kind(element) + " as text")
	}
	return get[string](c, name)
}

// lengths are dashes or corner radii, which may also be given as one number or as text.
func (c *call) lengths(name string) (lengths []float64) {
	switch element := widened(c.item(name).element).(type) {
	case float64:
		return []float64{c.checked(name, element)}
	case string:
		for field := range strings.FieldsSeq(strings.ReplaceAll(element, ",", " ")) {
			if length, err := strconv.ParseFloat(field, 64); err == nil {
				lengths = append(lengths, c.checked(name, length))
			}
		}
	default:
		lengths = slices.Clone(cast[[]float64](c, name, element))
	}
	c.spend(float64(len(lengths)))
	return lengths
}

// numbers is an input that is taken whole.
func (c *call) numbers(name string) []float64 {
	items := c.whole(name).items
	numbers := make([]float64, len(items))
	for i, item := range items {
		numbers[i] = c.checked(name, cast[float64](c, name, widened(item.element)))
	}
	c.spend(float64(len(items)))
	return numbers
}

// path returns an item's mesh, whose size the node is taken to work through. A point stands for a mesh of one.
func (c *call) path(name string, of *item) *mesh.Mesh {
	if at, is := of.element.(vector.Point); is {
		return mesh.New(vector.Subpath{Knots: []vector.Knot{{At: at}}, Open: true})
	}
	if m := cast[*mesh.Mesh](c, name, of.element); m != nil && c.spend(float64(m.Size())) {
		return m
	}
	return mesh.New()
}

// moved returns an item with another transform.
func (c *call) moved(i item, to pixel.Matrix) *item {
	if !finiteMatrix(to) {
		c.invalid("its transform overflows")
	}
	i.transform, i.placed = to, true
	return &i
}

// made returns a new mesh, once it is known to lie somewhere.
func (c *call) made(m *mesh.Mesh) *mesh.Mesh {
	if !m.Finite() {
		c.invalid("its inputs give a path with points that are infinite or not numbers")
	}
	return m
}
