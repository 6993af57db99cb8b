package document

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/easel/easel/internal/pixel"
)

// A Value is a constant. To change one, replace it whole: one that was read is written as it was stored.
type Value struct {
	// Tag is the current name of its kind, such as "F64", "StrokeCap" or "None".
	Tag string
	// Data is, by tag:
	//
	//	None                               nil
	//	F32, F64                           float64
	//	U32, U64, Resource                 uint64
	//	Bool, String                       bool, string
	//	DVec2, DAffine2                    Vec2, Affine
	//	F64Array, DashPattern, BoxCorners  []float64
	//	Color, GradientRamp                Color, *Ramp
	//	VectorModification                 *Modification
	//	TypeDefault                        Type
	//	an enumeration                     Choice
	//	anything else                      Opaque
	Data any

	stored any
}

// Number returns the value of any of the four kinds of number.
func (v Value) Number() (float64, bool) {
	if whole, ok := v.Data.(uint64); ok && v.Tag != "Resource" {
		return float64(whole), true
	}
	number, ok := v.Data.(float64)
	return number, ok
}

// HasKnownTag reports whether Graphite has this kind of value. It is false for enumerations,
// which the catalogue lists.
func (v Value) HasKnownTag() bool {
	switch v.Data.(type) {
	case Choice:
		return false
	case Opaque:
		return slices.Contains([]string{"BrushStrokes", "Font", "Footprint", "ImageData", "VectorModification", "LegacyFill", "LegacyGradient", "LegacyOptionalDAffine2"}, v.Tag)
	}
	return true
}

// A Choice is a member of an enumeration.
type Choice string

// Opaque stands for contents that Easel carries but does not read.
type Opaque struct{}

// Vec2 is x and y.
type Vec2 [2]float64

// Affine is a, b, c, d, tx and ty, as in SVG's matrix().
type Affine [6]float64

// A Color is linear light with straight alpha.
type Color struct{ R, G, B, A float32 }

// FromSRGB returns the colour with these gamma-encoded channels.
func FromSRGB(r, g, b, a float64) Color {
	return Color{float32(pixel.DecodeSRGB(r)), float32(pixel.DecodeSRGB(g)), float32(pixel.DecodeSRGB(b)), float32(a)}
}

// A Rank says how many things a wire carries.
type Rank string

// The ranks. A bare type has neither.
const (
	Item Rank = "Item"
	List Rank = "List"
)

// A Type stands for its own empty value.
type Type struct {
	Rank Rank
	// Name is the element's full name in Rust.
	Name string
}

// The names of the types whose empty values files hold.
const (
	GraphicType  = "graphic_types::graphic::Graphic"
	ArtboardType = "graphic_types::artboard::Artboard"
	VectorType   = "vector_types::vector::vector_types::Vector"
	RasterType   = "raster_types::raster_types::Raster<raster_types::raster_types::cpu::CPU>"
)

// Empty returns a type's empty value. An Item of GraphicType means no paint.
func Empty(rank Rank, name string) Value {
	return Value{Tag: "TypeDefault", Data: Type{rank, name}}
}

// A Ramp is a gradient's colours and how they blend.
type Ramp struct {
	Colors []Color
	// Positions and Midpoints run from 0 to 1. Nil means even spacing, and halfway.
	Positions, Midpoints []float64
	// Space, Spread, HueDirection and Interpolation are members of Graphite's
	// GradientSpace, GradientSpread and so on, and are never empty.
	Space, Spread, HueDirection, Interpolation Choice
	Cyclic                                     bool
}

// NewRamp spaces colours evenly, with the settings of a file that names none.
func NewRamp(colors ...Color) *Ramp {
	return &Ramp{Colors: append([]Color{}, colors...), Space: "RgbGamma", Spread: "Pad", HueDirection: "Shorter", Interpolation: "Linear"}
}

// ValueFromJSON reads a tagged value from a tree that ReadJSON made.
func ValueFromJSON(tree any) (Value, error) {
	c := start(tree)
	value := readValue(c)
	return value, *c.err
}

// MarshalJSON writes the value as files store it.
func (v Value) MarshalJSON() ([]byte, error) { return json.Marshal(v.tree()) }

func readValue(c *cursor) Value {
	if c.value == "None" {
		return Value{Tag: "None"}
	}
	value := readTagged(c.variant())
	value.stored = c.value
	return value
}

func readTagged(tag string, c *cursor) Value {
	if value, ok := upgrade(tag, c); ok {
		return value
	}
	value := Value{Tag: currentTag(tag), Data: Opaque{}}
	switch value.Tag {
	case "None":
		value.Data = nil
	case "F32":
		value.Data = float64(c.single())
	case "F64":
		value.Data = c.number()
	case "U32":
		value.Data = c.whole(math.MaxUint32)
	case "U64", "Resource":
		value.Data = c.whole(math.MaxUint64)
	case "Bool":
		value.Data = c.flag()
	case "String":
		value.Data = c.text()
	case "DVec2":
		value.Data = readVec2(c)
	case "DAffine2":
		var matrix Affine
		copy(matrix[:], numbers(c.sized(len(matrix))))
		value.Data = matrix
	case "F64Array", "DashPattern", "BoxCorners":
		value.Data = numbers(rows(c))
	case "Color":
		value.Data = readColor(firstRow(c))
	case "GradientRamp":
		value.Data = readRamp(firstRow(c))
	case "VectorModification":
		value.Data = readModification(c)
	case "TypeDefault":
		value.Data = readType(c)
	default:
		if member, ok := c.value.(string); ok {
			value.Data = Choice(member)
		}
	}
	return value
}

func (c *cursor) single() float32 {
	number := c.number()
	if math.Abs(number) > math.MaxFloat32 {
		c.expected("a number that fits in 32 bits")
	}
	return float32(number)
}

func numbers(c *cursor) []float64 { return list(c, (*cursor).number) }
func readChoice(c *cursor) Choice { return Choice(c.text()) }
func readVec2(c *cursor) Vec2     { return Vec2{c.sized(2).item(0).number(), c.item(1).number()} }

func readColor(c *cursor) Color {
	color := Color{c.field("red").single(), c.field("green").single(), c.field("blue").single(), c.field("alpha").single()}
	if optional(c, "linear", (*cursor).flag, false) {
		return color
	}
	return FromSRGB(float64(color.R), float64(color.G), float64(color.B), float64(color.A))
}

func readRamp(c *cursor) *Ramp {
	ramp := NewRamp()
	if _, old := c.value.([]any); old {
		ramp.Positions = list(c, func(stop *cursor) float64 { return stop.sized(2).item(0).number() })
		ramp.Colors = list(c, func(stop *cursor) Color { return readColor(stop.item(1)) })
		return ramp
	}
	stops := c
	if c.has("stops") {
		stops = c.field("stops")
	}
	ramp.Colors = list(stops.field("color"), readColor)
	ramp.Positions = optional(stops, "position", numbers, nil)
	ramp.Midpoints = optional(stops, "midpoint", numbers, nil)
	ramp.Space = optional(c, "gradient_space", readChoice, ramp.Space)
	ramp.Spread = optional(c, "gradient_spread", readChoice, ramp.Spread)
	ramp.HueDirection = optional(c, "gradient_hue_direction", readChoice, ramp.HueDirection)
	ramp.Interpolation = optional(c, "gradient_interpolation", readChoice, ramp.Interpolation)
	ramp.Cyclic = optional(c, "gradient_cyclic", (*cursor).flag, false)
	return ramp
}

func readType(c *cursor) Type {
	if c.has("name") {
		name := c.field("name").text()
		// Older files spell the rank into the name.
		for _, rank := range []Rank{Item, List} {
			if element, ok := strings.CutPrefix(name, "core_types::list::"+string(rank)+"<"); ok {
				return Type{rank, strings.TrimSuffix(element, ">")}
			}
		}
		return Type{Name: name}
	}
	switch kind, contents := c.variant(); kind {
	case "Concrete":
		return readType(contents)
	case string(Item), string(List):
		return Type{Rank(kind), readType(contents).Name}
	case "Generic", "Fn", "Future":
	default:
		c.expected("a type")
	}
	return Type{}
}

func (v Value) tree() any {
	if v.stored != nil {
		return v.stored
	}
	switch data := v.Data.(type) {
	case nil:
		return "None"
	case []float64:
		return object{v.Tag: append([]float64{}, data...)}
	case interface{ tree() object }:
		return object{v.Tag: data.tree()}
	}
	return object{v.Tag: v.Data}
}

func (c Color) tree() object {
	return object{"red": c.R, "green": c.G, "blue": c.B, "alpha": c.A, "linear": true}
}

func (t Type) tree() object {
	element := object{"Concrete": object{"name": t.Name}}
	if t.Rank == "" {
		return element
	}
	return object{string(t.Rank): element}
}

func (r *Ramp) tree() object {
	stops := object{"color": each(r.Colors, func(c Color) any { return c.tree() })}
	if r.Positions != nil {
		stops["position"] = r.Positions
	}
	if r.Midpoints != nil {
		stops["midpoint"] = r.Midpoints
	}
	return object{
		"stops": stops, "gradient_space": r.Space, "gradient_spread": r.Spread, "gradient_cyclic": r.Cyclic,
		"gradient_hue_direction": r.HueDirection, "gradient_interpolation": r.Interpolation,
	}
}
