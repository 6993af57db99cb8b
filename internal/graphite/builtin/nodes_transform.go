package builtin

import (
	"math"
	"strings"

	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/graphite/builtin/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

func transformNodes() map[string]definition {
	return map[string]definition{
		"Transform":     {run: transform, lazy: []string{"content"}},
		"Mirror":        {run: mirror},
		"BakeTransform": {run: bakeTransform},
		"ExtractTransform": {run: func(c *call) value {
			return single(c.item("content").transform)
		}},
		"ReplaceTransform": {run: func(c *call) value {
			return c.moved(c.item("content"), c.matrix("transform")).value()
		}},
	}
}

func translation(by vector.Point) pixel.Matrix { return pixel.Translation(by.X, by.Y) }

// linear is a transform without its move.
func linear(m pixel.Matrix) pixel.Matrix {
	m.X, m.Y = 0, 0
	return m
}

func tangent(degrees float64) float64 { return math.Tan(degrees * (math.Pi / 180)) }

func transform(c *call) value {
	skew, scale := c.point("skew"), c.point("scale")
	m := pixel.Matrix{A: 1, B: tangent(skew.X), C: tangent(skew.Y), D: 1}.
		Then(pixel.Scaling(scale.X, scale.Y)).Then(pixel.Rotation(c.number("rotation"))).Then(translation(c.point("translation")))
	in := c.setting
	in.footprint.toView = m.Then(in.footprint.toView)
	content := c.demand("content", in)
	content.items = c.place(nil, content.items, func(own pixel.Matrix) pixel.Matrix { return own.Then(m) })
	return content
}

// place adds copies of items to a list, each with its transform changed.
func (c *call) place(list, items []*item, change func(own pixel.Matrix) pixel.Matrix) []*item {
	if !c.spend(float64(len(items))) {
		return nil
	}
	for _, i := range items {
		list = c.gather(list, c.moved(*i, change(i.transform)))
	}
	return list
}

func bakeTransform(c *call) value {
	content := c.item("content")
	switch element := content.element.(type) {
	case vector.Point:
		content.element = element.Mapped(content.transform)
	case pixel.Matrix:
		content.element = element.Then(content.transform)
	default:
		content.element = c.made(c.path("content", &content).Mapped(content.transform))
	}
	content.transform, content.placed = pixel.Identity, false
	return content.value()
}

func mirror(c *call) value {
	content := c.item("content")
	box := c.bounds(&content, pixel.Identity, 0)
	if box.Empty() {
		return listOf([]*item{&content})
	}
	normal, reference := vector.Heading(c.radians("angle")), string(c.choice("relative_to_bounds"))
	flip := pixel.Matrix{A: 1 - 2*normal.X*normal.X, B: -2 * normal.X * normal.Y, C: -2 * normal.X * normal.Y, D: 1 - 2*normal.Y*normal.Y}
	pivot := normal.Times(c.number("offset"))
	if reference == "None" {
		pivot = pivot.Times(0.5)
	} else {
		between := func(low, high float64, lowName, highName string) float64 {
			if strings.Contains(reference, lowName) {
				return low
			} else if strings.Contains(reference, highName) {
				return high
			}
			return (low + high) / 2
		}
		pivot = pivot.Plus(vector.Point{X: between(box.Low.X, box.High.X, "Left", "Right"), Y: between(box.Low.Y, box.High.Y, "Top", "Bottom")})
	}
	mirrored := c.moved(content, content.transform.Then(translation(pivot.Times(-1))).Then(flip).Then(translation(pivot)))
	if c.flag("keep_original") {
		return listOf([]*item{&content, mirrored})
	}
	return listOf([]*item{mirrored})
}

// bounds holds an item without its strokes.
func (c *call) bounds(i *item, outer pixel.Matrix, depth int) mesh.Box {
	m, box := i.transform.Then(outer), mesh.NoBox()
	switch element := i.element.(type) {
	case *mesh.Mesh:
		return c.path("content", i).Bounds(m)
	case *scene.Picture:
		if element.Size.X*element.Size.Y > 0 {
			return square(1).Mapped(m)
		}
	case group:
		for _, child := range element {
			if c.descend(depth) {
				box = box.Union(c.bounds(child, m, depth+1))
			}
		}
	default:
		c.refuse("the bounds of " + kind(element))
	}
	return box
}

// descend reports whether a node may go on to one more child of a group.
func (c *call) descend(depth int) bool {
	if depth >= mostNesting {
		c.exceed(c.step, "groups are nested more than %d deep", mostNesting)
	}
	return c.spend(1)
}
