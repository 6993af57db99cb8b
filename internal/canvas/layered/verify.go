package layered

import (
	"context"
	"image"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/psd"
)

// tally counts the pixels in which two pictures differ over white: by more than rounding, and glaringly.
type tally struct{ slight, glaring int }

const (
	slightError  = 3.5 / 255
	glaringError = 32.5 / 255
)

// tolerable allows for edges. A wrong hairline is few pixels, so glaring differences have a lower limit of their own.
func (t tally) tolerable(size image.Point) bool {
	const slightShare, glaringShare, strays = 0.01, 0.002, 16
	pixels := float64(size.X) * float64(size.Y)
	return float64(t.slight) <= slightShare*pixels && float64(t.glaring) <= max(glaringShare*pixels, strays)
}

// mismatch is the gap of a layer that is suspected of drawing wrongly.
const mismatch = "a look that differs from the picture that Photoshop stored"

// Verify composites a scene that was just imported and compares it with its Stored picture, which catches whatever
// nobody thought to list as a gap. If Photoshop stored the picture, it marks the layers that may be at fault.
func (w Work) Verify(ctx context.Context, frame render.Frame, origin psd.Origin) error {
	s := frame.Scene
	if s.Stored.Raster == nil || s.Stored == s.Layers[0].Pixels {
		return nil
	}
	frame.Area, frame.Approximate = s.Bounds(), true
	if err := chooseTextGamma(ctx, frame); err != nil {
		return err
	}
	var excused []image.Rectangle
	for _, l := range frame.Unrendered(s.Layers) {
		excused = append(excused, render.Reach(l.Layer, true))
	}
	wrong, count, err := compare(ctx, frame, excused)
	switch {
	case err != nil || count.tolerable(s.Size):
		return err
	case origin.Writer == psd.Photoshop:
		blame(frame.Parts(s.Layers), wrong)
	case s.Stored.Raster.Bytes == 0:
		// Some libraries store one colour in place of a picture, and do not say so.
		s.Stored = scene.Placed{}
	default:
		w.Note("The picture that the file stores is not quite what Photoshop makes of its layers. After an edit, Photoshop's is shown.")
	}
	return nil
}

// chooseTextGamma learns from the stored picture how its text was mixed, which is a preference that no file records.
func chooseTextGamma(ctx context.Context, frame render.Frame) error {
	var area image.Rectangle
	for _, l := range frame.Parts(frame.Scene.Layers) {
		if l.TextGamma {
			area = area.Union(l.Pixels.Bounds())
		}
	}
	if frame.Area = area.Intersect(frame.Area); frame.Area.Empty() {
		return nil
	}
	set := func(gamma bool) {
		for l := range scene.Walk(frame.Scene.Layers) {
			l.TextGamma = gamma && l.Kind == host.PhotoshopTextLayer
		}
	}
	_, with, err := compare(ctx, frame, nil)
	if err != nil || with.slight == 0 {
		return err
	}
	set(false)
	_, without, err := compare(ctx, frame, nil)
	set(with.slight <= without.slight)
	return err
}

// compare counts the pixels of the frame's area, outside some rectangles, in which the composite differs from the
// Stored picture. It also returns rectangles around them.
func compare(ctx context.Context, frame render.Frame, excused []image.Rectangle) (wrong []image.Rectangle, count tally, err error) {
	ours, err := frame.Stack(ctx, frame.Scene.Layers)
	if err != nil {
		return nil, count, err
	}
	stored, err := frame.Scene.Stored.Image(ctx)
	if err != nil {
		return nil, count, err
	}
	const side = pixel.TileSize
	across, down := (frame.Area.Dx()+side-1)/side, (frame.Area.Dy()+side-1)/side
	wrong = make([]image.Rectangle, across*down)
	counts := make([]tally, len(wrong))
	err = pixel.Parallel(ctx, len(wrong), func(i int) error {
		cell := image.Rect(0, 0, side, side).Add(image.Pt(i%across, i/across).Mul(side).Add(frame.Area.Min)).Intersect(frame.Area)
		near := slices.DeleteFunc(slices.Clone(excused), func(r image.Rectangle) bool { return !r.Overlaps(cell) })
		wrong[i], counts[i] = differences(psd.Matted(ours), psd.Matted(stored), cell, near)
		return nil
	})
	for _, c := range counts {
		count = tally{count.slight + c.slight, count.glaring + c.glaring}
	}
	return slices.DeleteFunc(wrong, image.Rectangle.Empty), count, err
}

func differences(a, b pixel.Source, cell image.Rectangle, excused []image.Rectangle) (box image.Rectangle, count tally) {
	first, second := pixel.NewBlock(cell, a.Layout()), pixel.NewBlock(cell, b.Layout())
	defer first.Release()
	defer second.Release()
	a.Read(first)
	b.Read(second)
	for i := range first.Color[0] {
		var worst float32
		for c, plane := range first.Color {
			if d := plane[i] - second.Color[c][i]; d > slightError || d < -slightError {
				worst = max(worst, d, -d)
			}
		}
		if worst == 0 {
			continue
		}
		if at := cell.Min.Add(image.Pt(i%cell.Dx(), i/cell.Dx())); !slices.ContainsFunc(excused, at.In) {
			box = box.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))})
			if count.slight++; worst > glaringError {
				count.glaring++
			}
		}
	}
	return box, count
}

// blame marks, of the layers that reach the differences, those that do more than lay pixels on others. If there are
// none, it marks them all.
func blame(layers []render.Part, wrong []image.Rectangle) {
	layers = slices.DeleteFunc(layers, func(l render.Part) bool { return !slices.ContainsFunc(wrong, render.Reach(l.Layer, true).Overlaps) })
	blamed := false
	for _, l := range layers {
		var marks scene.Gaps
		mark := func(gaps *[]string, suspect bool) {
			if suspect {
				*gaps, blamed = []string{mismatch}, true
			}
		}
		mark(&marks.Style, l.Style != nil)
		mark(&marks.Content, l.Kind == host.AdjustmentLayer || l.Kind == host.PhotoshopTextLayer)
		mark(&marks.Mode, l.Blend != blend.Normal && l.Blend != blend.PassThrough)
		mark(&marks.Other, l.Mask.Feather > 0 || l.Vector.Present || !reflect.ValueOf(l.Blending).IsZero())
		l.Gaps = withGaps(l.Gaps, marks, func(string) bool { return true })
	}
	for _, l := range layers {
		if !blamed && l.Kind != host.GroupLayer {
			l.Gaps.Other = append(l.Gaps.Other, mismatch)
		}
	}
}

// withGaps adds the wanted gaps of another set, each once.
func withGaps(gaps, from scene.Gaps, wanted func(string) bool) scene.Gaps {
	add := func(to, from []string) []string {
		for _, gap := range from {
			if wanted(gap) && !slices.Contains(to, gap) {
				to = append(to, gap)
			}
		}
		return to
	}
	return scene.Gaps{Style: add(gaps.Style, from.Style), Content: add(gaps.Content, from.Content), Mode: add(gaps.Mode, from.Mode), Other: add(gaps.Other, from.Other)}
}
