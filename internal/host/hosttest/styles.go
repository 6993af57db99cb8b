package hosttest

import (
	"image"
	"math"
)

// Styles are live shadows, strokes and overlays on a layer.
const Styles Capability = "layer styles"

func styleCases() []Case {
	return []Case{
		check("style/drop shadow", styleShadow, Styles),
		check("style/stroke", styleStroke, Styles),
		check("style/color overlay", styleOverlay, Styles),
		check("style/fill and opacity", styleFill, Styles),
		check("style/follows the mask and a move", styleFollows, Styles),
		check("style/group", styleGroup, Styles),
		check("style/merge keeps the picture", styleMerge, Styles),
		check("style/remove and undo", styleRemove, Styles),
	}
}

var teal = rgba{0, 0.6, 0.6, 1}

// shadowOf is the shadow of a rectangle: blurred by a tent that reaches as far as its size.
func shadowOf(r image.Rectangle, size int, opacity float64) picture {
	along := func(at, from, to int) (share float64) {
		for i := from; i < to; i++ {
			share += max(float64(size)-math.Abs(float64(i-at)), 0) / float64(size*size)
		}
		return share
	}
	return solid(canvas, black).masked(func(p image.Point) float64 {
		return opacity * along(p.X, r.Min.X, r.Max.X) * along(p.Y, r.Min.Y, r.Max.Y)
	})
}

// rimOf is a stroke of one pixel around a rectangle. Its corners are √2 from the rectangle, and so partly covered.
func rimOf(r image.Rectangle) picture {
	return solid(r.Inset(-1), teal).masked(func(p image.Point) float64 {
		if besideX, besideY := p.X < r.Min.X || p.X >= r.Max.X, p.Y < r.Min.Y || p.Y >= r.Max.Y; besideX && besideY {
			return 2 - math.Sqrt2
		}
		return 1 - inside(r)(p)
	})
}

func (t *trial) rim(layer string) {
	t.edit("layer_style", args{"layer": layer, "kind": "stroke", "size": 1, "color": "#009999"})
}

func styleShadow(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", waves(patch, 1))
	t.edit("layer_style", args{"kind": "drop_shadow", "angle": 120, "distance": 8, "size": 5, "opacity": 80})
	t.shows(back.under(shadowOf(patch.Add(image.Pt(4, 7)), 5, 0.8), top), compounded)
	t.edit("layer_style", args{"kind": "drop_shadow", "angle": 0})
	t.shows(back.under(shadowOf(patch.Add(image.Pt(-8, 0)), 5, 0.8), top), compounded)
}

func styleStroke(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", waves(patch, 1))
	t.rim("top")
	t.shows(back.under(top, rimOf(patch)), rounded)
	t.edit("layer_style", args{"kind": "stroke", "position": "inside", "size": 4})
	t.shows(back.under(solid(patch, teal), top.within(patch.Inset(4))), rounded)
}

func styleOverlay(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", veil(patch, 1))
	t.edit("layer_style", args{"kind": "color_overlay", "color": "#009999"})
	t.shows(back.under(solid(patch, teal).masked(top.alpha)), rounded)
}

func styleFill(t *trial) {
	back := t.open(waves(canvas, 0))
	t.place("top", waves(patch, 1))
	t.rim("top")
	t.edit("layer_update", args{"fill": 0, "opacity": 60})
	t.shows(back.under(rimOf(patch).masked(evenly(0.6))), compounded)
}

func styleFollows(t *trial) {
	back, top, shown := t.open(waves(canvas, 0)), t.place("top", waves(patch, 1)), patch.Inset(5)
	t.rim("top")
	t.edit("select", rectangle(shown, nil))
	t.edit("mask", args{"action": "create", "from": "selection"})
	t.call("select", args{"shape": "none"})
	t.shows(back.under(top.within(shown), rimOf(shown)), rounded)
	t.edit("layer_transform", args{"move": args{"x": 7, "y": -3}})
	t.shows(back.under(top.within(shown).moved(7, -3), rimOf(shown).moved(7, -3)), rounded)
}

func styleGroup(t *trial) {
	beside := patch.Add(image.Pt(12, 0))
	back, left, right := t.open(waves(canvas, 0)), t.place("left", waves(patch, 1)), t.place("right", waves(beside, 2))
	t.edit("layer_add", args{"kind": "group", "name": "both", "layers": []string{"left", "right"}})
	t.rim("both")
	t.shows(back.under(left, right, rimOf(patch.Union(beside))), rounded)
}

func styleMerge(t *trial) {
	t.open(waves(canvas, 0))
	t.place("top", waves(patch, 1))
	t.edit("layer_style", args{"kind": "drop_shadow"})
	before := t.export(nil)
	t.edit("layer_merge", args{"layers": []string{"top", "base"}})
	t.shows(before, rounded)
}

func styleRemove(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", waves(patch, 1))
	t.rim("top")
	styled := t.export(nil)
	t.edit("layer_style", args{"kind": "stroke", "remove": true})
	t.shows(back.under(top), exact)
	t.call("history", args{"action": "undo"})
	t.shows(styled, exact)
}
