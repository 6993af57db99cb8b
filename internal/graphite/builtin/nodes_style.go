package builtin

import (
	"slices"
	"strings"

	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// An appearance is how a path is painted. On a group, it is for the paths that have none.
type appearance struct {
	// A paint is nil if the path has none yet.
	fill, stroke *item
	strokeBelow  bool
	pen          vector.Stroke
	align        document.Choice
	// penSpace is the path's transform at the time that it got its stroke. Later ones distort the stroke.
	penSpace pixel.Matrix
}

// restyled returns an item with a changed copy of its appearance.
func (i item) restyled(change func(look *appearance)) *item {
	var look appearance
	if i.appearance != nil {
		look = *i.appearance
	}
	change(&look)
	i.appearance = &look
	return &i
}

// restyling is a node that changes one item's attributes.
func restyling(change func(c *call, i *item)) definition {
	return definition{run: func(c *call) value {
		content := c.item("content")
		change(c, &content)
		return content.value()
	}}
}

func styleNodes() map[string]definition {
	return map[string]definition{
		"Fill":         {run: fill},
		"Stroke":       {run: stroke},
		"AssignColors": {run: assignColors, lists: []string{"content"}},
		"BlendMode":    restyling(func(c *call, i *item) { i.blend = blendModes()[c.choice("blend_mode")] }),
		"ClippingMask": restyling(func(c *call, i *item) { i.clipped = c.flag("clip") }),
		"Opacity": restyling(func(c *call, i *item) {
			if c.flag("has_opacity") {
				i.opacity *= float32(c.percent("opacity"))
			}
			if c.flag("has_fill") {
				i.fillOpacity *= float32(c.percent("fill"))
			}
		}),
		"DashPattern": {lists: []string{"lengths"}, run: func(c *call) value {
			return single(c.numbers("lengths"))
		}},
	}
}

// paint returns a colour, a gradient, or content to be shown through the shape.
func (c *call) paint() item {
	paint := c.item("paint")
	children, isGroup := paint.element.(group)
	if !isGroup {
		return paint
	}
	if len(children) > 0 {
		switch children[0].element.(type) {
		case pixel.Color, *ramp.Ramp:
			if len(children) > 1 {
				c.refuse("a paint of several colours or gradients")
			}
			return *children[0]
		}
	}
	// The attributes of the group itself are lost.
	return *newItem(children)
}

// paths returns the item if it is a path, or else the paths that lie directly in it.
func (c *call) paths(content *item) []*item {
	children, isGroup := content.element.(group)
	if !isGroup {
		cast[*mesh.Mesh](c, "content", content.element)
		children = group{content}
	}
	c.spend(float64(len(children)))
	return slices.DeleteFunc(slices.Clone(children), func(child *item) bool { return !isPath(child) })
}

func isPath(i *item) bool {
	_, is := i.element.(*mesh.Mesh)
	return is
}

func fill(c *call) value {
	content, paint := c.item("content"), c.paint()
	paint.origin = c.step
	paths := c.paths(&content)
	if _, isGradient := paint.element.(*ramp.Ramp); isGradient {
		if paint.form == "" {
			paint.form = c.choice("gradient_form")
		}
		if !paint.placed && c.flag("has_transform") {
			paint.transform = c.matrix("transform")
		} else if !paint.placed {
			paint.transform = c.across(paths)
		}
	}
	return content.restyled(func(look *appearance) {
		look.strokeBelow = look.strokeBelow || look.fill == nil && look.stroke != nil
		look.fill = &paint
	}).value()
}

// across places a gradient from the middle of the paths' left side to that of their right.
func (c *call) across(paths []*item) pixel.Matrix {
	box := mesh.NoBox()
	for _, path := range paths {
		box = box.Union(c.path("content", path).Bounds(pixel.Identity))
	}
	if box.Empty() {
		box = square(1)
	}
	size := box.Size()
	if size.X < 1e-10 {
		size.X = 1
	}
	return pixel.Matrix{A: size.X, D: size.X, X: box.Low.X, Y: box.Low.Y + size.Y/2}
}

func stroke(c *call) value {
	content, paint := c.item("content"), c.paint()
	paint.origin = c.step
	c.paths(&content)
	pen := vector.Stroke{
		Width: c.number("weight"), MiterLimit: c.number("miter_limit"), Dashes: c.lengths("dash_pattern"), DashOffset: c.number("dash_offset"),
		Cap: vector.Cap(strings.ToLower(string(c.choice("cap")))), Join: vector.Join(strings.ToLower(string(c.choice("join")))),
	}
	for i, length := range pen.Dashes {
		pen.Dashes[i] = max(length, 0)
	}
	return content.restyled(func(look *appearance) {
		look.stroke, look.pen, look.align, look.penSpace = &paint, pen, c.choice("align"), linear(content.transform)
	}).value()
}

func assignColors(c *call) value {
	content, definition := c.whole("content").items, c.gradient().Definition
	if definition.Spread = ramp.Pad; c.flag("reverse") {
		definition = definition.Reversed()
	}
	count, index := 0, 0
	for _, i := range content {
		count += len(c.paths(i))
	}
	if every := c.count("repeat_every"); every > 0 {
		count = every
	}
	colors, dice := c.ramp(definition), c.dice("seed")
	fills, strokes, random := c.flag("fill"), c.flag("stroke"), c.flag("randomize")
	color := func(path *item) *item {
		at := float64(index%count) / float64(max(count-1, 1))
		if index++; random {
			at = dice.Roll()
		}
		paint := newItem(colors.At(at))
		if !fills && path.appearance == nil {
			return path
		}
		return path.restyled(func(look *appearance) {
			if fills {
				look.fill = paint
			}
			if strokes && look.stroke != nil {
				look.stroke = paint
			}
		})
	}
	items := slices.Clone(content)
	for n := 0; n < len(items) && c.err == nil; n++ {
		children, isGroup := items[n].element.(group)
		if !isGroup {
			items[n] = color(items[n])
			continue
		}
		children = slices.Clone(children)
		for k, child := range children {
			if isPath(child) {
				children[k] = color(child)
			}
		}
		items[n] = items[n].with(children)
	}
	return listOf(items)
}
