package hosttest

import (
	"image"
	"maps"
	"math"

	"github.com/easel/easel/internal/fault"
)

// rectangle returns the arguments that select one.
func rectangle(r image.Rectangle, more args) args {
	all := args{"shape": "rectangle", "x": r.Min.X, "y": r.Min.Y, "width": r.Dx(), "height": r.Dy()}
	maps.Copy(all, more)
	return all
}

func selectionCases() []Case {
	after := func(given args, bounds image.Rectangle, want func(inPatch, inCorner float64) float64) func(*trial) {
		return func(t *trial) {
			t.open(waves(canvas, 0))
			t.edit("select", rectangle(patch, nil))
			t.equal("the selection's bounds", t.edit("select", given).Selection.rect(), bounds)
			t.selects(func(p image.Point) float64 { return want(inside(patch)(p), inside(corner)(p)) }, exact)
		}
	}
	mode := func(name string) args { return rectangle(corner, args{"mode": name}) }
	return []Case{
		check("select/all", after(args{"shape": "all"}, canvas, func(_, _ float64) float64 { return 1 })),
		check("select/none", after(args{"shape": "none"}, image.Rectangle{}, func(_, _ float64) float64 { return 0 })),
		check("select/invert", after(args{"shape": "invert"}, canvas, func(a, _ float64) float64 { return 1 - a })),
		check("select/replace", after(mode("replace"), corner.Intersect(canvas), func(_, b float64) float64 { return b })),
		check("select/add", after(mode("add"), patch.Union(corner).Intersect(canvas), math.Max)),
		check("select/subtract", after(mode("subtract"), patch, func(a, b float64) float64 { return a * (1 - b) })),
		check("select/intersect", after(mode("intersect"), patch.Intersect(corner), math.Min)),
		check("select/ellipse", selectEllipse),
		check("select/feather", feather),
		check("mask/soft values stay exact", softMask),
		check("mask/white and black", plainMasks),
		check("mask/switched, never replaced", switchMask),
	}
}

func (t *trial) selects(want coverage, tolerance float64) {
	t.alike(t.preview(args{"selection": true}), want.picture(canvas), tolerance)
}

func selectEllipse(t *trial) {
	t.open(waves(canvas, 0))
	t.equal("the selection's bounds", t.edit("select", rectangle(patch, args{"shape": "ellipse"})).Selection.rect(), patch)
	const samples, antialiased = 16, 16
	t.selects(func(p image.Point) (share float64) {
		for s := range points(image.Rect(0, 0, samples, samples)) {
			x, y := float64(p.X)+(float64(s.X)+0.5)/samples, float64(p.Y)+(float64(s.Y)+0.5)/samples
			share += pick(math.Hypot((x-25)/15, (y-18)/10) < 1, 1.0/(samples*samples), 0)
		}
		return share
	}, antialiased)
}

func feather(t *trial) {
	t.open(waves(canvas, 0))
	t.edit("select", rectangle(corner, args{"feather": 3}))
	soft := inside(corner).picture(canvas).blurred(3)
	t.selects(func(p image.Point) float64 { return soft.at(p)[0] }, softened)
}

func softMask(t *trial) {
	back := t.open(waves(canvas, 0))
	// Every alpha from 0 to 255 occurs, 128 among them.
	ramp := t.place("ramp", waves(patch, 1).masked(func(p image.Point) float64 { return float64((p.Y*patch.Dx()+p.X)%256) / 255 }))
	t.edit("select", args{"shape": "layer_alpha"})
	t.selects(ramp.alpha, exact)
	t.edit("layer_delete", nil)
	t.edit("mask", args{"action": "create", "from": "selection"})
	t.alike(t.preview(args{"mask": true}), coverage(ramp.alpha).picture(canvas), exact)
	t.shows(back.masked(ramp.alpha), exact)
}

func plainMasks(t *trial) {
	base, low, _ := t.three()
	t.edit("select", rectangle(corner, nil))
	t.edit("mask", args{"action": "create", "layer": "low", "from": "white"})
	t.edit("mask", args{"action": "create", "layer": "high", "from": "black"})
	t.shows(base.under(low), exact)
	t.selects(inside(corner), exact)
}

func switchMask(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", waves(corner, 1))
	t.edit("select", rectangle(patch, nil))
	t.edit("mask", args{"action": "create"})
	t.equal("enabled", t.edit("mask", args{"action": "disable"}).Mask.Enabled, false)
	t.shows(back.under(top), exact)
	t.refused(fault.MaskExists, "mask", args{"action": "create", "from": "black"})
	t.equal("enabled", t.edit("mask", args{"action": "enable"}).Mask.Enabled, true)
	t.shows(back.under(top.masked(inside(patch))), exact)
}
