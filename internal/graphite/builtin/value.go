package builtin

import (
	"cmp"
	"fmt"
	"image"
	"strings"
	"sync"

	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/graphite/builtin/scene"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/vector"
)

// A value is what a wire carries: one item, or a list of any number. It never changes.
type value struct {
	items []*item
	list  bool
}

// An item is an element and its attributes. Nodes change copies of it.
type item struct {
	// element is one of: nil, bool, float64, uint64, string, document.Choice, []float64, vector.Point, pixel.Matrix,
	// pixel.Color, *ramp.Ramp, *mesh.Mesh, *document.Modification, *scene.Picture, group, *artboard.
	element any
	// A gradient that is not placed fits itself to the shape that it fills.
	transform pixel.Matrix
	placed    bool
	// clipped shows the item only on the one beneath it.
	clipped bool
	// fillOpacity is like opacity, but does not fade what is clipped to the item.
	opacity, fillOpacity float32
	blend                blend.Mode
	appearance           *appearance
	// form is a gradient's, if it has been given one.
	form document.Choice
	// lettering is how a string is set, or what a path was outlined from.
	lettering *lettering
	// origin is the node that made a group or applied a paint, which is blamed if drawing it takes too much.
	origin *step
}

// A group is what Graphite calls a graphic.
type group []*item

type artboard struct {
	content    []*item
	box        mesh.Box
	background pixel.Color
	clip       bool
}

func newItem(element any) *item {
	return &item{element: element, transform: pixel.Identity, opacity: 1, fillOpacity: 1, blend: blend.Normal}
}

func single(element any) value { return newItem(element).value() }

func listOf(items []*item) value { return value{items, true} }

func (i item) value() value { return value{items: []*item{&i}} }

// with returns an item with the same attributes and another element.
func (i item) with(element any) *item {
	i.element = element
	return &i
}

var methods = map[document.Choice]gradient.Method{"RgbGamma": gradient.Classic, "RgbLinear": gradient.LinearLight, "OkLab": gradient.Perceptual}

// blendModes are those that Graphite itself can draw. Its names for them differ from ours only in form.
var blendModes = sync.OnceValue(func() map[document.Choice]blend.Mode {
	modes := map[document.Choice]blend.Mode{}
	for _, choice := range catalog.DrawnBlendModes() {
		for _, mode := range blend.Modes {
			if catalog.Fold(string(mode)) == catalog.Fold(string(choice)) {
				modes[choice] = mode
			}
		}
	}
	return modes
})

// constant returns the value of an input that no node supplies, or else names what the engine lacks for it.
func constant(input *document.Input) (v value, lack string) {
	switch input.Kind {
	case document.Constant:
	case document.Reflection:
		return single(nil), ""
	default:
		return v, "inputs that the editor supplies"
	}
	tag := input.Value.Tag
	switch data := input.Value.Data.(type) {
	case document.Opaque:
		return v, tag + " values"
	case document.Vec2:
		return single(vector.Point{X: data[0], Y: data[1]}), ""
	case document.Affine:
		return single(pixel.Matrix{A: data[0], C: data[1], B: data[2], D: data[3], X: data[4], Y: data[5]}), ""
	case document.Color:
		return single(encoded(data)), ""
	case document.Choice:
		return single(data), lackFor(tag, data)
	case document.Type:
		return emptyValue(data)
	case *document.Ramp:
		d := ramp.Definition{
			Positions: data.Positions, Midpoints: data.Midpoints, Method: methods[data.Space],
			Spread: ramp.Spread(data.Spread), Cyclic: data.Cyclic, Stepped: data.Interpolation == "Stepped",
		}
		for _, color := range data.Colors {
			d.Colors = append(d.Colors, encoded(color))
		}
		return single(ramp.New(d)), cmp.Or(lackFor("GradientSpace", data.Space), lackFor("GradientInterpolation", data.Interpolation))
	case []float64:
		if tag == "F64Array" {
			for _, number := range data {
				v.items = append(v.items, newItem(number))
			}
			return listOf(v.items), ""
		}
	}
	if tag == "Resource" {
		return v, "stored fonts and images"
	}
	return single(input.Value.Data), ""
}

func lackFor(enumeration string, choice document.Choice) string {
	switch {
	case enumeration == "BlendMode" && blendModes()[choice] == "",
		enumeration == "GradientSpace" && methods[choice] == "",
		enumeration == "GradientInterpolation" && choice == "Smooth",
		enumeration == "TextAlign" && strings.HasPrefix(string(choice), "Justify"):
		return fmt.Sprintf("%s %s", enumeration, choice)
	}
	return ""
}

func emptyValue(t document.Type) (v value, lack string) {
	switch name := t.Name[strings.LastIndex(t.Name, ":")+1:]; {
	case t.Rank == document.List:
		return listOf(nil), ""
	case t.Name == document.GraphicType:
		return single(group{}), ""
	case t.Name == document.VectorType:
		return single(mesh.New()), ""
	case t.Name == document.RasterType:
		return single(scene.Flat(image.Point{}, pixel.Color{})), ""
	case name == "Resource", name == "NodeIdPath":
		return single(nil), ""
	default:
		return v, "the empty value of " + t.Name
	}
}

func encoded(light document.Color) pixel.Color {
	return eachChannel(pixel.Color(light), pixel.EncodeSRGB)
}

// eachChannel changes red, green and blue.
func eachChannel(c pixel.Color, change func(float64) float64) pixel.Color {
	return pixel.Color{R: float32(change(float64(c.R))), G: float32(change(float64(c.G))), B: float32(change(float64(c.B))), A: c.A}
}

// kind names an element's type for a message.
func kind(element any) string {
	switch element.(type) {
	case nil:
		return "nothing"
	case bool:
		return "true or false"
	case float64, uint64:
		return "a number"
	case string:
		return "text"
	case document.Choice:
		return "a choice"
	case vector.Point:
		return "a pair of numbers"
	case pixel.Matrix:
		return "a transform"
	case pixel.Color:
		return "a colour"
	case *ramp.Ramp:
		return "a gradient"
	case *mesh.Mesh:
		return "a path"
	case *scene.Picture:
		return "a raster"
	case group:
		return "a group"
	case *artboard:
		return "an artboard"
	}
	return "a setting"
}
