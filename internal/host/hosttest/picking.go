package hosttest

import (
	"image"

	"github.com/easel/easel/internal/fault"
)

// Channels are selections that are kept under a name.
const Channels Capability = "channels"

func pickingCases() []Case {
	return []Case{
		check("select/polygon", selectPolygon),
		check("select/by colour", selectByColor),
		check("select/expand and contract", expandAndContract),
		check("select/smooth and feather", smoothAndFeather),
		check("select/channels", channels, Channels),
		check("select/channels follow the canvas", channelsFollow, Channels),
	}
}

func selectPolygon(t *trial) {
	t.open(waves(canvas, 0))
	t.edit("select", args{"shape": "polygon", "points": [][]int{{5, 5}, {35, 35}, {5, 35}}})
	triangle := coverage(func(p image.Point) float64 { return inside(image.Rect(5, 5, 35, 35))(p) * clamp(float64(p.Y-p.X)+0.5) })
	t.alike(t.export(args{"selection": true}), triangle.picture(canvas), rounded)
}

func selectByColor(t *trial) {
	apart := image.Rect(45, 2, 55, 12)
	t.open(solid(canvas, gray(0.2)).under(solid(patch, pureRed), solid(apart, pureRed)))
	t.place("top", solid(corner, white))
	red := func(p image.Point) float64 { return inside(patch)(p) * (1 - inside(corner)(p)) }
	t.edit("select", args{"shape": "contiguous", "x": 12, "y": 10})
	t.selects(red, exact)
	t.edit("select", args{"shape": "color_range", "color": "#f80000"})
	t.selects(func(p image.Point) float64 { return red(p) + inside(apart)(p) }, exact)
	t.edit("select", args{"shape": "contiguous", "x": 12, "y": 10, "layer": "base"})
	t.edit("select", args{"shape": "color_range", "tones": "highlights", "mode": "intersect"})
	t.selects(inside(patch.Intersect(corner)), exact)
	t.refused(fault.InvalidState, "select", args{"shape": "color_range", "color": "blue"})
}

func expandAndContract(t *trial) {
	t.open(waves(canvas, 0))
	t.edit("select", rectangle(corner, nil))
	t.edit("select", args{"shape": "contract", "radius": 4})
	// The sides at the canvas's edge stay there.
	t.selects(inside(image.Rect(34, 24, 61, 43)), exact)
	t.edit("select", args{"shape": "expand", "radius": 9})
	t.selects(func(p image.Point) float64 {
		x, y := max(34-p.X, 0), max(24-p.Y, 0)
		return pick(float64(x*x+y*y) <= 9.5*9.5, 1.0, 0)
	}, exact)
}

func smoothAndFeather(t *trial) {
	t.open(waves(canvas, 0))
	half := image.Rect(0, 0, 30, 43)
	t.edit("select", rectangle(half, nil))
	t.edit("select", rectangle(image.Rect(45, 10, 47, 12), args{"mode": "add"}))
	t.edit("select", rectangle(image.Rect(10, 30, 12, 32), args{"mode": "subtract"}))
	t.edit("select", args{"shape": "smooth", "radius": 4})
	t.selects(inside(half), exact)
	t.edit("select", args{"shape": "feather", "radius": 2})
	soft := inside(half).picture(canvas).blurred(2)
	t.selects(func(p image.Point) float64 { return soft.at(p)[0] }, softened)
}

func channels(t *trial) {
	back := t.open(waves(canvas, 0))
	t.edit("select", rectangle(patch, args{"feather": 2}))
	soft := t.preview(args{"selection": true})
	t.equal("the channels", t.edit("select", args{"shape": "save", "name": "空 sky"}).Channels, []string{"空 sky"})
	t.refused(fault.InvalidState, "select", args{"shape": "save", "name": "空 Sky"})
	t.shows(back, exact)
	t.edit("select", rectangle(corner, nil))
	t.edit("select", args{"shape": "load", "name": "空 sky", "mode": "add"})
	t.selects(func(p image.Point) float64 { return max(soft.at(p)[0], inside(corner)(p)) }, exact)
	t.edit("select", args{"shape": "forget", "name": "空 sky"})
	t.refused(fault.InvalidArgument, "select", args{"shape": "load", "name": "空 sky"})
	t.edit("history", args{"action": "undo"})
	t.equal("the channels", t.info().Channels, []string{"空 sky"})
	t.edit("select", args{"shape": "load", "name": "空 sky"})
	t.alike(t.preview(args{"selection": true}), soft, exact)
}

func channelsFollow(t *trial) {
	t.open(waves(canvas, 0))
	t.edit("select", rectangle(patch, nil))
	t.edit("select", args{"shape": "save", "name": "kept"})
	t.edit("select", args{"shape": "none"})
	t.edit("document_rotate", args{"degrees": 90})
	t.edit("select", args{"shape": "load", "name": "kept"})
	t.alike(t.preview(args{"selection": true}), inside(patch).picture(canvas).turned(), exact)
}
