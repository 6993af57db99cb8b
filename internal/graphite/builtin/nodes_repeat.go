package builtin

import (
	"math"
	"slices"

	"github.com/easel/easel/internal/graphite/builtin/noise"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

func repeatNodes() map[string]definition {
	content := []string{"content"}
	return map[string]definition{
		"Repeat":         {run: repeat, lazy: content, loops: true},
		"RepeatArray":    {run: repeatArray, lazy: content, loops: true},
		"RepeatRadial":   {run: repeatRadial, lazy: content, loops: true},
		"RepeatOnPoints": {run: repeatOnPoints, lazy: content, loops: true, lists: []string{"points"}},
		"CopyToPoints":   {run: copyToPoints, lists: []string{"points", "content"}},
		"ReadIndex": {reads: needs{loops: 1}, run: func(c *call) value {
			return single(float64(c.enclosing(func(*loop) bool { return true }).index))
		}},
		// Loops that do not go over points are not counted, so any loop may be the one that is read.
		"ReadPosition": {reads: needs{loops: everyLoop}, run: func(c *call) value {
			return single(*c.enclosing(func(l *loop) bool { return l.position != nil }).position)
		}},
	}
}

// enclosing returns the loop that a node's level picks among those that count, or zeros if there is none.
func (c *call) enclosing(counts func(*loop) bool) *loop {
	level := c.count("loop_level")
	for l := c.setting.loop; l != nil; l = l.outer {
		if counts(l) {
			if level--; level < 0 {
				return l
			}
		}
	}
	return &loop{position: &vector.Point{}}
}

// content evaluates what a node repeats, for one turn.
func (c *call) content(index int, position *vector.Point) []*item {
	in := c.setting
	in.loop = &loop{in.loop, index, position}
	return c.demand("content", in).items
}

func (c *call) turns() int {
	count := c.count("count")
	if count > mostItems {
		c.exceed(c.step, "count is %d, and the limit is %d", count, mostItems)
	}
	return count
}

func repeat(c *call) value {
	var items []*item
	count, reverse := c.turns(), c.flag("reverse")
	for turn := 0; turn < count && c.spend(1); turn++ {
		index := turn
		if reverse {
			index = count - 1 - turn
		}
		content := c.content(index, nil)
		c.spend(float64(len(content)) / 64)
		items = c.gather(items, content...)
	}
	return listOf(items)
}

// spread moves and then turns each copy, about the place where the content is.
func (c *call) spread(count int, pose func(index float64) (move vector.Point, degrees float64)) value {
	var items []*item
	for index := 0; index < count && c.spend(1); index++ {
		move, degrees := pose(float64(index))
		m := translation(move).Then(pixel.Rotation(degrees))
		items = c.place(items, c.content(index, nil), func(own pixel.Matrix) pixel.Matrix {
			return linear(own).Then(m).Then(pixel.Translation(own.X, own.Y))
		})
	}
	return listOf(items)
}

func repeatArray(c *call) value {
	count, direction, angle := c.turns(), c.point("direction"), c.number("angle")
	gaps := float64(max(count-1, 1))
	return c.spread(count, func(index float64) (vector.Point, float64) {
		return direction.Times(index / gaps), angle * index / gaps
	})
}

func repeatRadial(c *call) value {
	count, start, radius := c.turns(), c.number("start_angle"), c.number("radius")
	return c.spread(count, func(index float64) (vector.Point, float64) {
		return vector.Point{Y: radius}, start + 360*index/float64(count)
	})
}

func repeatOnPoints(c *call) value {
	var items []*item
	for _, guide := range c.whole("points").items {
		points := c.path("points", guide).Points
		order := slices.All(points)
		if c.flag("reverse") {
			order = slices.Backward(points)
		}
		for index, point := range order {
			at := point.Mapped(guide.transform)
			items = c.place(items, c.content(index, &at), func(own pixel.Matrix) pixel.Matrix { return linear(own).Then(translation(at)) })
			if c.err != nil {
				return value{}
			}
		}
	}
	return listOf(items)
}

func (c *call) dice(seed string) *noise.Dice { return noise.NewDice(uint64(c.count(seed))) }

func copyToPoints(c *call) value {
	var items []*item
	least, most, bias := c.number("random_scale_min"), c.number("random_scale_max"), c.number("random_scale_bias")
	spin := c.number("random_rotation")
	for _, guide := range c.whole("points").items {
		scales, angles := c.dice("random_scale_seed"), c.dice("random_rotation_seed")
		for _, point := range c.path("points", guide).Points {
			share := scales.Roll()
			if math.Abs(bias) >= 1e-6 {
				share = math.Log2(1-share*(1-math.Exp2(bias))) / bias
			}
			scale := least + share*(most-least)
			m := pixel.Scaling(scale, scale).Then(pixel.Rotation((angles.Roll() - 0.5) * spin)).Then(translation(point.Mapped(guide.transform)))
			items = c.place(items, c.whole("content").items, func(own pixel.Matrix) pixel.Matrix { return own.Then(m) })
		}
	}
	return listOf(items)
}
