package builtin

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// passing is a node that gives back one of its inputs.
func passing(input string) definition {
	return definition{lists: []string{input}, run: func(c *call) value { return c.whole(input) }}
}

func structureNodes() map[string]definition {
	return map[string]definition{
		"Passthrough":    passing("content"),
		"Monitor":        passing("content"),
		"Memoize":        passing("content"),
		"PathOfSubgraph": passing("node_path"),
		"WriteAttribute": {run: writeAttribute, lists: []string{"content"}, lazy: []string{"value"}},
		"AsGraphic":      {run: asGraphic, lists: []string{"value"}},
		"CreateArtboard": {run: createArtboard, lazy: []string{"content"}},
		"IntoGroup": {lists: []string{"content"}, run: func(c *call) value {
			made := newItem(group(c.whole("content").items))
			made.origin = c.step
			return made.value()
		}},
		"Extend": {lists: []string{"base", "new"}, run: func(c *call) value {
			base, added := c.whole("base").items, c.whole("new").items
			c.spend(float64(len(base)+len(added)) / 64)
			return listOf(c.gather(slices.Clip(base), added...))
		}},
		"ListLength": {lists: []string{"content"}, run: func(c *call) value {
			return single(float64(len(c.whole("content").items)))
		}},
		"Reverse": {lists: []string{"list"}, run: func(c *call) value {
			items := slices.Clone(c.whole("list").items)
			c.spend(float64(len(items)) / 64)
			slices.Reverse(items)
			return listOf(items)
		}},
		"ItemAtIndex":    {run: itemAtIndex, lists: []string{"list"}},
		"NumberSequence": {run: numberSequence},
		"AnimationTime": {reads: needs{time: true}, run: func(c *call) value {
			return single(c.setting.time * c.operand("rate"))
		}},
		"QuantizeAnimationTime": {run: quantizeTime, lazy: []string{"value"}},
	}
}

// writeAttribute is here for layers, which record in an attribute where the editor shows them.
func writeAttribute(c *call) value {
	if name := c.text("name"); !strings.HasPrefix(name, "editor:") {
		c.refuse("the attribute " + strconv.Quote(name))
	}
	return listOf(c.whole("content").items)
}

func asGraphic(c *call) value {
	given := c.whole("value")
	if len(given.items) == 0 {
		return given
	}
	if _, already := given.items[0].element.(group); already {
		return given
	}
	result := value{list: given.list}
	for _, i := range given.items {
		result.items = append(result.items, newItem(group{i}))
	}
	c.spend(float64(len(given.items)))
	return result
}

func createArtboard(c *call) value {
	location, size, in := c.point("location"), c.point("dimensions"), c.setting
	in.footprint.toView = pixel.Translation(location.X, location.Y).Then(in.footprint.toView)
	box := mesh.NoBox().With(location).With(location.Plus(size))
	box = box.With(box.Low.Plus(vector.Point{X: 1, Y: 1}))
	return single(&artboard{c.demand("content", in).items, box, c.color("background"), c.flag("clip")})
}

// itemAtIndex counts from the end if the index is negative.
func itemAtIndex(c *call) value {
	items, index := c.whole("list").items, math.Trunc(c.number("index"))
	if index < 0 {
		index += float64(len(items))
	}
	if index < 0 || index >= float64(len(items)) {
		c.refuse("an index that lies outside its list")
		return value{}
	}
	return items[int(index)].value()
}

func numberSequence(c *call) value {
	var items []*item
	count, start, step := c.turns(), c.operand("start"), c.operand("step")
	for index := 0; index < count && c.spend(1); index++ {
		items = append(items, newItem(start+step*float64(index)))
	}
	return listOf(items)
}

func quantizeTime(c *call) value {
	in, rate := c.setting, 1/c.operand("quantum")
	if stepped := math.Round(in.time*rate) / rate; finite(stepped) {
		in.time = stepped
	}
	return c.demand("value", in)
}
