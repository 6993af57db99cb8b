package hosttest

import (
	"image"
	"maps"
	"math"

	"github.com/easel/easel/internal/fault"
)

// The capabilities that retouching needs.
const (
	// Painting lays pixels on a layer.
	Painting Capability = "painting"
	// MaskEditing paints, inverts, applies and deletes masks.
	MaskEditing Capability = "mask editing"
)

func paintCases() []Case {
	return []Case{
		check("paint/fill on its own layer", fillOwnLayer, Painting),
		check("paint/a named layer grows", paintGrows, Painting),
		check("paint/gradient", paintGradient, Painting),
		check("paint/dabs share a layer", dabsShare, Painting),
		check("paint/dodge and burn on their own layer", shadeOwnLayer, Painting, Blend("overlay")),
		check("paint/dodge keeps a layer's transparency", shadeInPlace, Painting, Blend("overlay")),
		check("paint/heal below an adjustment", healBelow, Painting, LiveAdjustments),
		check("paint/heal a masked layer in place", healInPlace, Painting),
	}
}

func maskEditCases() []Case {
	return []Case{
		check("mask/gradient", maskGradient, MaskEditing),
		check("mask/dab", maskDab, MaskEditing),
		check("mask/invert and delete", invertAndDelete, MaskEditing),
		check("mask/apply", applyMask, MaskEditing),
	}
}

func with(given, more args) args {
	all := maps.Clone(given)
	maps.Copy(all, more)
	return all
}

func fromCentre(p image.Point, x, y float64) float64 {
	return math.Hypot(float64(p.X)+0.5-x, float64(p.Y)+0.5-y)
}

// softDab returns the arguments of a dab without hardness, and what it covers.
func softDab(x, y, radius, strength float64) (args, coverage) {
	return args{"x": x, "y": y, "radius": radius, "strength": strength, "hardness": 0}, func(p image.Point) float64 {
		t := clamp(1 - fromCentre(p, x, y)/radius)
		return strength / 100 * t * t * (3 - 2*t)
	}
}

// across goes from 0 at one column's left edge to 1 at another's.
func across(from, to float64) coverage {
	return func(p image.Point) float64 { return clamp((float64(p.X) + 0.5 - from) / (to - from)) }
}

var pureRed, pureBlue = rgba{1, 0, 0, 1}, rgba{0, 0, 1, 1}

func fillOwnLayer(t *trial) {
	back := t.open(waves(canvas, 0))
	t.edit("select", rectangle(patch, nil))
	t.edit("paint", args{"kind": "fill", "color": "red", "opacity": 40})
	t.hasStack("Fill base")
	t.shows(back.under(solid(patch, rgba{1, 0, 0, 0.4})), rounded)
	t.alike(t.export(args{"layer": "base"}), back, exact)
	t.selects(inside(patch), exact)
	t.refused(fault.InvalidState, "paint", args{"kind": "dab", "color": "red", "x": 55, "y": 38, "radius": 3})
}

func paintGrows(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", veil(corner, 1))
	before := t.state()
	dab, cover := softDab(28, 18, 14, 80)
	t.edit("paint", with(dab, args{"kind": "dab", "color": "blue", "layer": "top"}))
	t.hasStack("top base")
	t.shows(back.under(top, solid(canvas, pureBlue).masked(cover)), compounded)
	t.edit("history", args{"action": "undo"})
	t.isIn(before)
}

func paintGradient(t *trial) {
	back := t.open(waves(canvas, 0))
	t.edit("paint", args{"kind": "gradient", "colors": []string{"red", "blue"}, "start": []int{10, 0}, "end": []int{50, 0}, "layer": "base"})
	back = solid(back.Rectangle, pureRed).fadedTo(solid(canvas, pureBlue), across(10, 50))
	t.shows(back, rounded)
	t.edit("paint", args{"kind": "gradient", "colors": []string{"white", "transparent"}, "style": "radial", "start": []int{20, 20}, "end": []int{20, 35}})
	t.shows(back.under(solid(canvas, white).masked(func(p image.Point) float64 { return clamp(1 - fromCentre(p, 20, 20)/15) })), compounded)
}

func dabsShare(t *trial) {
	back := t.open(waves(canvas, 0))
	first, low := softDab(40, 30, 16, 100)
	second, high := softDab(25.5, 15, 20, 50)
	t.edit("paint", with(first, args{"kind": "dab", "color": "red"}))
	t.edit("paint", args{"kind": "dab", "color": "blue", "dabs": []args{second, second}})
	t.hasStack("Paint base")
	blue := solid(canvas, pureBlue).masked(high)
	t.shows(back.under(solid(canvas, pureRed).masked(low), blue, blue), compounded)
}

func overlay(top, back rgba) rgba { return blendModes()["overlay"](top, back) }

func shadeOwnLayer(t *trial) {
	back := t.open(waves(canvas, 0))
	dodge, light := softDab(15, 15, 14, 70)
	burn, dark := softDab(35, 25, 18, 60)
	t.edit("paint", with(dodge, args{"kind": "dodge"}))
	t.edit("paint", with(burn, args{"kind": "burn"}))
	t.edit("paint", with(dodge, args{"kind": "dodge", "layer": "Dodge and burn"}))
	t.hasStack("Dodge and burn base")
	lit := solid(canvas, gray(192.0/255)).masked(light)
	t.shows(back.blended(lit.under(solid(canvas, gray(63.0/255)).masked(dark), lit), overlay), compounded)
}

func shadeInPlace(t *trial) {
	t.open(waves(canvas, 0))
	top := t.place("top", veil(patch, 1))
	dodge, light := softDab(35, 20, 18, 90)
	t.edit("paint", with(dodge, args{"kind": "dodge", "layer": "top"}))
	lit := waves(patch, 1).blended(solid(canvas, gray(192.0/255)).masked(light), overlay)
	t.alike(t.export(args{"layer": "top"}), lit.masked(top.alpha).within(canvas), compounded)
}

// blemished returns stripes, whose healing has one right answer, and opens them with a spot.
func (t *trial) blemished() (picture, args) {
	clean := paint(canvas, func(p image.Point) rgba { return wave(0, float64(3*p.Y), 0).each(toEightBits) })
	t.open(clean.fadedTo(solid(canvas, black), func(p image.Point) float64 { return pick(fromCentre(p, 30, 20) < 4, 1.0, 0) }))
	return clean, args{"kind": "heal", "x": 30, "y": 20, "radius": 4}
}

func healBelow(t *trial) {
	clean, spot := t.blemished()
	t.edit("adjust", args{"kind": "curves", "points": [][]int{{0, 255}, {255, 0}}, "name": "negative"})
	t.edit("paint", spot)
	t.edit("paint", with(spot, args{"x": 45}))
	t.hasStack("negative Healing base")
	t.shows(clean.mapped(func(c rgba) rgba { return c.each(func(v float64) float64 { return 1 - v }) }), rounded)
	t.edit("layer_delete", args{"layer": "negative"})
	t.shows(clean, rounded)
}

func healInPlace(t *trial) {
	clean, spot := t.blemished()
	t.edit("mask", args{"action": "create", "from": "black"})
	t.edit("paint", with(spot, args{"layer": "base"}))
	t.edit("mask", args{"action": "disable"})
	t.hasStack("base")
	t.shows(clean, rounded)
}

func (t *trial) hasMask(want coverage, tolerance float64) {
	t.alike(t.export(args{"mask": true}), want.picture(canvas), tolerance)
}

func maskGradient(t *trial) {
	back := t.open(waves(canvas, 0))
	gradient := args{"action": "gradient", "start": []int{50, 0}, "end": []int{10, 0}}
	t.edit("select", rectangle(patch, nil))
	t.edit("mask", args{"action": "create"})
	t.edit("select", args{"shape": "none"})
	t.edit("mask", gradient)
	both := func(p image.Point) float64 { return inside(patch)(p) * across(10, 50)(p) }
	t.hasMask(both, rounded)
	t.shows(back.masked(both), rounded)
	t.edit("mask", with(gradient, args{"mode": "replace", "reverse": true}))
	t.hasMask(across(50, 10), rounded)
}

func maskDab(t *trial) {
	t.open(waves(canvas, 0))
	hide, hidden := softDab(20, 20, 18, 100)
	reveal, revealed := softDab(28, 22, 12, 60)
	t.edit("mask", with(hide, args{"action": "dab", "mode": "hide"}))
	t.edit("select", rectangle(corner, nil))
	t.edit("mask", with(reveal, args{"action": "dab"}))
	t.hasMask(func(p image.Point) float64 { return 1 - hidden(p)*(1-revealed(p)*inside(corner)(p)) }, compounded)
}

func invertAndDelete(t *trial) {
	back := t.open(waves(canvas, 0))
	t.edit("select", rectangle(patch, nil))
	t.edit("mask", args{"action": "create"})
	t.edit("select", rectangle(corner, nil))
	t.edit("mask", args{"action": "invert"})
	t.shows(back.masked(func(p image.Point) float64 { return 1 - inside(patch)(p) }), exact)
	inverted := t.state()
	t.require(t.edit("mask", args{"action": "delete"}).Mask == nil, "the mask is still there")
	t.shows(back, exact)
	t.edit("history", args{"action": "undo"})
	t.isIn(inverted)
}

func applyMask(t *trial) {
	back, top := t.open(waves(canvas, 0)), t.place("top", veil(patch, 1))
	t.edit("mask", args{"action": "gradient", "start": []int{0, 0}, "end": []int{35, 0}})
	before := t.state()
	t.require(t.edit("mask", args{"action": "apply"}).Mask == nil, "the mask is still there")
	t.shows(back.under(top.masked(across(35, 0))), compounded)
	t.edit("history", args{"action": "undo"})
	t.isIn(before)
}
