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

// Two pictures match if, over white, all but this share of their pixels are within this much in every colour.
const (
	toleratedShare = 0.01
	toleratedError = 3.5 / 255
)

// mismatch is the gap of a layer that is suspected of drawing wrongly.
const mismatch = "a look that differs from the picture that Photoshop stored"

// Verify composites a scene that was just imported and compares it with its Stored picture, which catches whatever
// nobody thought to list as a gap. If Photoshop stored the picture, it marks the layers that may be at fault.
func (w Work) Verify(ctx context.Context, frame render.Frame, origin psd.Origin) error {
	s := frame.Scene
	if s.Stored.Raster == nil || origin.Writer == Writer {
		return nil
	}
	frame.Area, frame.Approximate = s.Bounds(), true
	var excused []image.Rectangle
	for _, l := range frame.Unrendered(s.Layers) {
		excused = append(excused, render.Reach(l, true))
	}
	wrong, err := Compare(ctx, frame, excused)
	switch {
	case err != nil || wrong == nil:
		return err
	case origin.Writer == psd.Photoshop:
		blame(frame.Shown(s.Layers), wrong)
	case s.Stored.Raster.Bytes == 0:
		// Some libraries store one colour in place of a picture, and do not say so.
		s.Stored = scene.Placed{}
	default:
		w.Note("The picture that the file stores is not quite what Photoshop makes of its layers. After an edit, Photoshop's is shown.")
	}
	return nil
}

// Compare returns nil if a scene's composite matches its Stored picture, outside some rectangles. Otherwise it
// returns rectangles around the pixels that differ.
func Compare(ctx context.Context, frame render.Frame, excused []image.Rectangle) ([]image.Rectangle, error) {
	s := frame.Scene
	ours, err := frame.Stack(ctx, s.Layers)
	if err != nil {
		return nil, err
	}
	stored, err := s.Stored.Image(ctx)
	if err != nil {
		return nil, err
	}
	const side = pixel.TileSize
	across := (s.Size.X + side - 1) / side
	wrong := make([]image.Rectangle, across*((s.Size.Y+side-1)/side))
	counts := make([]int, len(wrong))
	err = pixel.Parallel(ctx, len(wrong), func(i int) error {
		cell := image.Rect(0, 0, side, side).Add(image.Pt(i%across, i/across).Mul(side)).Intersect(s.Bounds())
		near := slices.DeleteFunc(slices.Clone(excused), func(r image.Rectangle) bool { return !r.Overlaps(cell) })
		wrong[i], counts[i] = differences(psd.Matted(ours), psd.Matted(stored), cell, near)
		return nil
	})
	total := 0
	for _, count := range counts {
		total += count
	}
	if err != nil || float64(total) <= toleratedShare*float64(s.Size.X)*float64(s.Size.Y) {
		return nil, err
	}
	return slices.DeleteFunc(wrong, image.Rectangle.Empty), nil
}

func differences(a, b pixel.Source, cell image.Rectangle, excused []image.Rectangle) (box image.Rectangle, count int) {
	first, second := pixel.NewBlock(cell, a.Layout()), pixel.NewBlock(cell, b.Layout())
	defer first.Release()
	defer second.Release()
	a.Read(first)
	b.Read(second)
	for i := range first.Color[0] {
		for c, plane := range first.Color {
			if d := plane[i] - second.Color[c][i]; d <= toleratedError && d >= -toleratedError {
				continue
			}
			at := cell.Min.Add(image.Pt(i%cell.Dx(), i/cell.Dx()))
			if !slices.ContainsFunc(excused, at.In) {
				box, count = box.Union(image.Rectangle{at, at.Add(image.Pt(1, 1))}), count+1
			}
			break
		}
	}
	return box, count
}

// blame marks, of the layers that reach the differences, those that do more than lay pixels on others. If there are
// none, it marks them all.
func blame(layers []*scene.Layer, wrong []image.Rectangle) {
	layers = slices.DeleteFunc(layers, func(l *scene.Layer) bool { return !slices.ContainsFunc(wrong, render.Reach(l, true).Overlaps) })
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
		l.Gaps = withMismatches(l.Gaps, marks)
	}
	for _, l := range layers {
		if !blamed && l.Kind != host.GroupLayer {
			l.Gaps.Other = append(l.Gaps.Other, mismatch)
		}
	}
}

// withMismatches adds those gaps of another set that are mismatches.
func withMismatches(gaps, from scene.Gaps) scene.Gaps {
	add := func(to, from []string) []string {
		if slices.Contains(from, mismatch) {
			return append(to, mismatch)
		}
		return to
	}
	return scene.Gaps{Style: add(gaps.Style, from.Style), Content: add(gaps.Content, from.Content), Mode: add(gaps.Mode, from.Mode), Other: add(gaps.Other, from.Other)}
}
