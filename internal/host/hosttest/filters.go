package hosttest

import (
	"image"
	"math"
)

// Filter is the capability of a kind of filter other than the blur.
func Filter(kind string) Capability { return Capability("filter " + kind) }

// filtering is a call of filter, and what it does to a picture that reaches the canvas's edges.
type filtering struct {
	name     string
	settings args
	apply    func(picture) picture
	// blurs is how many times the error of a blur shows in the result.
	blurs float64
}

func filterCases() []Case {
	cases := []Case{check("filter/minimum and maximum move a layer's edge", extremesMoveEdges, Filter("minimum"), Filter("maximum"))}
	for _, f := range []filtering{
		{"high pass", args{"kind": "high_pass", "radius": 4}, detail(4, func(_, d float64) float64 { return 128.0/255 + d }), 1},
		{"sharpen", args{"kind": "sharpen", "radius": 1.5, "amount": 200}, detail(1.5, func(v, d float64) float64 { return v + 2*d }), 2},
		{"sharpen above a threshold", args{"kind": "sharpen", "radius": 2, "threshold": 25.5},
			detail(2, func(v, d float64) float64 { return v + math.Copysign(max(math.Abs(d)-0.1, 0), d) }), 1},
		{"minimum", args{"kind": "minimum", "radius": 3}, extreme(3, 5, math.Min), 0},
		{"maximum", args{"kind": "maximum", "radius": 2}, extreme(2, 3, math.Max), 0},
		{"round maximum", args{"kind": "maximum", "radius": 5, "shape": "round"}, extreme(5, 5.5, math.Max), 0},
	} {
		kind := Filter(f.settings["kind"].(string))
		cases = append(cases, check("filter/"+f.name+"/to the edges", f.whole, kind), check("filter/"+f.name+"/selection", f.inSelection, kind))
	}
	return cases
}

// detail makes each sample from itself and from what a blur takes off it.
func detail(sigma float64, combine func(v, detail float64) float64) func(picture) picture {
	return func(p picture) picture {
		soft := p.blurred(sigma)
		return paint(p.Rectangle, func(point image.Point) rgba {
			c := p.at(point)
			for i, v := range c[:3] {
				c[i] = clamp(combine(v, v-soft.at(point)[i]))
			}
			return c
		})
	}
}

// extreme picks among the samples of a square, without the corners that lie beyond a distance.
func extreme(reach int, distance float64, pick func(a, b float64) float64) func(picture) picture {
	return func(p picture) picture {
		return paint(p.Rectangle, func(point image.Point) rgba {
			c := p.at(point)
			for near := range points(image.Rect(0, 0, 1, 1).Add(point).Inset(-reach).Intersect(p.Rectangle)) {
				if math.Hypot(float64(near.X-point.X), float64(near.Y-point.Y)) <= distance {
					other := p.at(near)
					c = rgba{pick(c[0], other[0]), pick(c[1], other[1]), pick(c[2], other[2]), 1}
				}
			}
			return c
		})
	}
}

func (f filtering) tolerance(t *trial) float64 { return exact + f.blurs*(rounded+t.host.Blur) }

func (f filtering) whole(t *trial) {
	back := t.open(tiles())
	t.edit("filter", f.settings)
	t.shows(f.apply(back), f.tolerance(t))
	t.edit("history", args{"action": "undo"})
	t.shows(back, exact)
}

func (f filtering) inSelection(t *trial) {
	back := t.open(tiles())
	t.edit("select", rectangle(patch, nil))
	t.edit("filter", f.settings)
	t.shows(back.fadedTo(f.apply(back), inside(patch)), f.tolerance(t))
}

func extremesMoveEdges(t *trial) {
	color := rgba{0.8, 0.4, 0.2, 1}
	back := t.open(waves(canvas, 0))
	t.place("top", solid(patch, color))
	t.edit("filter", args{"kind": "minimum", "radius": 3})
	t.shows(back.under(solid(patch.Inset(-3), color)), exact)
	t.edit("filter", args{"kind": "maximum", "radius": 5})
	t.shows(back.under(solid(patch.Inset(2), color)), exact)
}
