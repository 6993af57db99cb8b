package hosttest

import (
	"image"
	"math"
)

// resampled is the tolerance for smooth pictures, away from their edges.
const resampled = 3.0

func geometryCases() []Case {
	whole := func(tool string, given args, change func(picture) picture) func(*trial) {
		return func(t *trial) {
			before := t.layered()
			t.edit(tool, given)
			t.shows(change(before), rounded)
			t.alike(t.preview(args{"selection": true}), change(inside(patch).picture(canvas)).over(black), exact)
		}
	}
	crop := func(r image.Rectangle) func(picture) picture { return func(p picture) picture { return p.within(r) } }
	upsideDown := func(p picture) picture { return p.turned().turned() }
	return []Case{
		check("crop/inside", whole("document_crop", args{"x": 15, "y": 5, "width": 33, "height": 30}, crop(image.Rect(15, 5, 48, 35)))),
		check("crop/aspect", whole("document_crop", args{"aspect": "1:1"}, crop(image.Rect(9, 0, 52, 43)))),
		check("crop/extend", whole("document_crop", args{"x": -5, "y": -3, "width": 80, "height": 60}, crop(image.Rect(-5, -3, 75, 57)))),
		check("crop/keep and trim", cropKeepsUnlessTrimmed),
		check("rotate/90", whole("document_rotate", args{"degrees": 90}, picture.turned)),
		check("rotate/180", whole("document_rotate", args{"degrees": 180}, upsideDown)),
		check("rotate/-90", whole("document_rotate", args{"degrees": -90}, func(p picture) picture { return upsideDown(p).turned() })),
		check("rotate/30", rotateFreely),
		check("flip/horizontal", whole("document_rotate", args{"flip": "horizontal"}, picture.mirrored)),
		check("flip/vertical", whole("document_rotate", args{"flip": "vertical"}, func(p picture) picture { return upsideDown(p).mirrored() })),
		check("resize/down", resize(args{"width": 40}, image.Rect(0, 0, 40, 28))),
		check("resize/stretch", resize(args{"width": 100, "height": 50}, image.Rect(0, 0, 100, 50))),
		check("resize/layers and masks", resizeLayers),
		check("transform/lossless", transformLosslessly),
		check("transform/scale", scaleLayer),
		check("transform/group and mask", transformGroup),
	}
}

func (p picture) over(c rgba) picture { return solid(p.Rectangle, c).under(p) }

// layered starts a document with an offset layer in a group, a mask and a selection, and returns its picture.
func (t *trial) layered() picture {
	back := t.open(waves(canvas, 0))
	top := t.place("top", veil(image.Rect(20, 3, 55, 36), 1))
	t.edit("select", rectangle(patch, nil))
	t.edit("mask", args{"action": "create"})
	t.edit("layer_add", args{"kind": "group", "layers": []string{"top"}})
	return back.under(top.masked(inside(patch)))
}

func cropKeepsUnlessTrimmed(t *trial) {
	back := t.open(waves(canvas, 0))
	for _, trim := range []bool{false, true} {
		t.edit("document_crop", args{"x": 10, "y": 8, "width": 30, "height": 20, "trim": trim})
		t.shows(back.within(patch), exact)
		t.edit("document_crop", args{"x": -10, "y": -8, "width": canvas.Dx(), "height": canvas.Dy()})
		if trim {
			back = back.masked(inside(patch))
		}
		t.shows(back, exact)
	}
}

// stretchedWaves is what waves in one rectangle become when that is mapped onto another.
func stretchedWaves(from, to image.Rectangle, seed float64) picture {
	source := func(at, fromMin, fromSize, toMin, toSize int) float64 {
		return float64(fromMin) + (float64(at-toMin)+0.5)*float64(fromSize)/float64(toSize) - 0.5
	}
	return paint(to, func(p image.Point) rgba {
		return wave(source(p.X, from.Min.X, from.Dx(), to.Min.X, to.Dx()), source(p.Y, from.Min.Y, from.Dy(), to.Min.Y, to.Dy()), seed)
	})
}

// resembles allows more at the edges, where filters differ most, but a picture must not fade there.
func (t *trial) resembles(got, want picture, tolerance float64) {
	tolerance += t.host.Resampling
	t.alike(got, want, 3*tolerance)
	inner := inside(got.Inset(3))
	t.alike(got.masked(inner), want.masked(inner), tolerance)
}

func resize(given args, to image.Rectangle) func(*trial) {
	return func(t *trial) {
		t.open(waves(canvas, 0))
		t.edit("document_resize", given)
		t.resembles(t.export(nil), stretchedWaves(canvas, to, 0), resampled)
	}
}

// awayFrom leaves out the pixels near a rectangle's outline.
func awayFrom(r image.Rectangle, by int) coverage {
	return func(p image.Point) float64 { return 1 - inside(r.Inset(-by))(p) + inside(r.Inset(by))(p) }
}

func doubled(r image.Rectangle) image.Rectangle { return image.Rectangle{r.Min.Mul(2), r.Max.Mul(2)} }

func resizeLayers(t *trial) {
	t.open(waves(canvas, 0))
	t.place("top", waves(corner, 1))
	t.edit("select", rectangle(patch, nil))
	t.edit("mask", args{"action": "create"})
	t.edit("document_resize", args{"width": 2 * canvas.Dx()})
	shown := doubled(patch.Intersect(corner))
	want := stretchedWaves(canvas, doubled(canvas), 0).under(stretchedWaves(corner, doubled(corner), 1).within(shown))
	t.resembles(t.export(nil).masked(awayFrom(shown, 6)), want.masked(awayFrom(shown, 6)), resampled)
	sure := awayFrom(doubled(patch), 6)
	t.resembles(t.preview(args{"selection": true}).masked(sure), inside(doubled(patch)).picture(doubled(canvas)).masked(sure), resampled)
}

func rotateFreely(t *trial) {
	t.open(waves(canvas, 0))
	t.edit("document_rotate", args{"degrees": 30})
	got := t.export(nil)
	t.equal("the size", got.Size(), image.Pt(75, 68))
	sin, cos := math.Sincos(math.Pi / 6)
	source := func(p image.Point) (x, y, outside float64) {
		dx, dy := float64(p.X)-37, float64(p.Y)-33.5
		x, y = dx*cos+dy*sin, dy*cos-dx*sin
		return x + 30, y + 21, max(math.Abs(x)-30.5, math.Abs(y)-21.5)
	}
	t.alike(got, paint(got.Rectangle, func(p image.Point) rgba {
		switch x, y, outside := source(p); {
		case outside < -3:
			return wave(x, y, 0)
		case outside > 3:
			return rgba{}
		}
		return got.at(p)
	}), resampled+t.host.Resampling)
}

func transformLosslessly(t *trial) {
	back := t.open(waves(canvas, 0))
	top := t.place("top", waves(patch, 1))
	for _, step := range []struct {
		given args
		want  picture
	}{
		{args{"move": args{"x": 40, "y": -12}}, top.moved(40, -12)},
		{args{"x": 10, "y": 8}, top},
		{args{"flip": "horizontal"}, top.mirrored()},
		{args{"rotate": 90}, top.mirrored().turned().moved(5, -5)},
		{args{"align": "bottom_right", "margin": 2}, top.mirrored().turned().moved(29, 3)},
	} {
		t.equal("the bounds", t.edit("layer_transform", step.given).Bounds.rect(), step.want.Rectangle)
		t.shows(back.under(step.want), exact)
	}
}

func scaleLayer(t *trial) {
	back := t.open(waves(canvas, 0))
	t.place("top", waves(patch, 1))
	to := image.Rect(5, 4, 50, 34)
	t.equal("the bounds", t.edit("layer_transform", args{"scale": 1.5, "x": 5, "y": 4}).Bounds.rect(), to)
	t.resembles(t.export(nil).masked(awayFrom(to, 3)), back.under(stretchedWaves(patch, to, 1)).masked(awayFrom(to, 3)), resampled)
}

func transformGroup(t *trial) {
	back := t.open(waves(canvas, 0))
	low, high := t.place("low", waves(patch, 1)), t.place("high", waves(corner, 2))
	t.edit("select", rectangle(patch, nil))
	t.edit("mask", args{"action": "create"})
	t.edit("select", args{"shape": "none"})
	t.edit("layer_add", args{"kind": "group", "layers": []string{"low", "high"}})
	t.edit("layer_transform", args{"move": args{"x": -7, "y": 9}})
	t.shows(back.under(low.moved(-7, 9), high.masked(inside(patch)).moved(-7, 9)), exact)
}
