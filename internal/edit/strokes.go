package edit

import (
	"cmp"
	"image"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/brush"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/kernel"
)

// What paint and mask have in common: dabs and gradients, limited by the selection.

const mostDabs = 1000

type dab struct {
	X        float64  `json:"x" required:"true"`
	Y        float64  `json:"y" required:"true"`
	Radius   float64  `json:"radius" range:"0.5,10000"`
	Strength *float64 `json:"strength" range:"0,100"`
	Hardness *float64 `json:"hardness" range:"0,100"`
}

// dabbing is one dab, or a list of them with the values for what they leave out.
type dabbing struct {
	x, y                       *float64
	radius, strength, hardness float64
	list                       []dab
}

func (t *target) dabs(a dabbing) ([]brush.Dab, error) {
	switch single := a.x != nil && a.y != nil; {
	case single && a.list == nil:
		a.list = []dab{{X: *a.x, Y: *a.y}}
	case a.list == nil, a.x != nil, a.y != nil:
		return nil, fault.New(fault.InvalidArgument, "the place must be given once").WithHint("Give x and y, or else a list of places.")
	case len(a.list) > mostDabs:
		return nil, fault.New(fault.LimitExceeded, "the list has %d places, and the limit is %d", len(a.list), mostDabs).
			WithHint("Split it over several calls.")
	}
	dabs := make([]brush.Dab, len(a.list))
	for i, d := range a.list {
		dabs[i] = brush.Dab{
			X: d.X, Y: d.Y, Radius: cmp.Or(d.Radius, a.radius),
			Strength: *cmp.Or(d.Strength, &a.strength) / 100, Hardness: *cmp.Or(d.Hardness, &a.hardness) / 100,
		}
		if dabs[i].Radius == 0 {
			return nil, fault.New(fault.InvalidArgument, "there is no radius for %g, %g", d.X, d.Y).WithHint("Give radius, in pixels.")
		}
		if near := dabs[i].Radius; d.X <= -near || d.Y <= -near || d.X >= float64(t.doc.Width)+near || d.Y >= float64(t.doc.Height)+near {
			return nil, t.offCanvas("the circle", d.X, d.Y)
		}
	}
	return dabs, nil
}

// dabbed returns the dabs in a colour, and their bounds.
func (t *target) dabbed(a dabbing, color pixel.Color) (pixel.Source, image.Rectangle, error) {
	dabs, err := t.dabs(a)
	if err != nil {
		return nil, image.Rectangle{}, err
	}
	cover, bounds := brush.Mask(dabs, t.doc.Depth)
	return pixel.Masked(t.plain(color), cover), bounds, nil
}

// plain returns one colour everywhere.
func (t *target) plain(color pixel.Color) pixel.Source {
	layout := pixel.Layout{Depth: t.doc.Depth, Gray: color.Neutral(), Alpha: true}
	return pixel.WithHints(pixel.Func(layout, func(dst *pixel.Block) {
		for c, plane := range dst.Color {
			kernel.Fill(plane, [...]float32{color.R, color.G, color.B}[c])
		}
		kernel.Fill(dst.Alpha, color.A)
	}), pixel.Hints{Core: pixel.Everywhere, Flat: func(image.Rectangle) bool { return true }})
}

// course is the arguments that lay a gradient out.
type course struct {
	Start   *[2]float64    `json:"start" for:"gradient" range:"-1000000,1000000" doc:"[x, y]. Left out, the top, or the centre if not linear."`
	End     *[2]float64    `json:"end" for:"gradient" range:"-1000000,1000000" doc:"[x, y]. Left out, the bottom."`
	Style   gradient.Style `json:"style" for:"gradient" enum:"linear,radial,reflected,angle,diamond" default:"linear"`
	Reverse bool           `json:"reverse" for:"gradient" doc:"Swap the ends."`
}

// reachable is the part of the canvas that the selection lets a tool work on.
func (t *target) reachable() image.Rectangle {
	if t.doc.Selection == nil {
		return t.doc.Bounds()
	}
	return t.doc.Selection.Rectangle()
}

// graded returns evenly spaced colours along a course.
func (t *target) graded(a course, colors ...pixel.Color) (pixel.Source, error) {
	box := t.reachable()
	middle := [2]float64{float64(box.Min.X+box.Max.X) / 2, float64(box.Min.Y+box.Max.Y) / 2}
	start := middle
	if a.Style == gradient.Linear {
		start = [2]float64{cmp.Or(a.End, &middle)[0], float64(box.Min.Y)}
	}
	start = *cmp.Or(a.Start, &start)
	end := *cmp.Or(a.End, &[2]float64{start[0], float64(box.Max.Y)})
	if start == end {
		return nil, fault.New(fault.InvalidArgument, "the gradient starts and ends at %g, %g", end[0], end[1]).WithHint("Give two different points.")
	}
	g, layout := gradient.Gradient{Reverse: a.Reverse}, pixel.Layout{Depth: t.doc.Depth, Gray: true, Alpha: true}
	for i, c := range colors {
		at := float64(i) / float64(len(colors)-1)
		g.Opacities = append(g.Opacities, gradient.OpacityStop{At: at, Opacity: 100 * float64(c.A)})
		// Fading to transparent must not also fade to the black that it is written as.
		if c.A > 0 {
			g.Colors, layout.Gray = append(g.Colors, gradient.ColorStop{At: at, Color: [3]float32{c.R, c.G, c.B}}), layout.Gray && c.Neutral()
		}
	}
	return g.Between(a.Style, start[0], start[1], end[0], end[1]).Source(layout), nil
}

// patch returns as much of a source as lies within the bounds, on the canvas and in the selection.
func (t *target) patch(src pixel.Source, bounds image.Rectangle) (*pixel.Image, error) {
	bounds = bounds.Intersect(t.reachable())
	if err := t.Limits.CheckMemory(src.Layout().Bytes(bounds.Size())); err != nil {
		return nil, err
	}
	if t.doc.Selection != nil {
		selection, err := t.selection(bounds)
		if err != nil {
			return nil, err
		}
		src = pixel.Masked(src, selection)
	}
	return pixel.Render(t.call, src, bounds)
}

// checkSelected refuses paint of which the selection has left nothing, and otherwise says that it was limited.
func (t *target) checkSelected(anyLeft bool) error {
	if t.doc.Selection == nil {
		return nil
	}
	if !anyLeft {
		return fault.New(fault.InvalidState, "nothing would be painted within the selection").
			WithHint("Paint inside the selection, or call select with shape none first.")
	}
	t.note("Only the selection was painted.")
	return nil
}

// shows reports whether a patch is anything but transparent.
func shows(patch *pixel.Image) bool {
	return !patch.Bounds().Empty() && (!patch.Layout().Alpha || !patch.Occupied().Empty())
}
