package canvas

import (
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
)

func (e *editor) paint(ctx context.Context, op host.Paint) error {
	return e.change(op.Layer, func(l *scene.Layer) error {
		adopted, err := e.adopt(ctx, op.Image, op.Profile)
		if err != nil {
			return err
		}
		if l.Pixels.Raster == nil {
			if !op.Atop {
				l.Pixels = adopted
			}
			return nil
		}
		patch, err := adopted.Image(ctx)
		if err != nil {
			return err
		}
		layout, area, combine := l.Pixels.Raster.Layout, patch.Bounds(), blend.Over
		if op.Atop {
			area, combine = area.Intersect(l.Pixels.Bounds()), blend.Atop
		}
		layout.Gray, layout.Alpha = layout.Gray && patch.Layout().Gray, true
		l.Pixels, err = e.overlay(ctx, l.Pixels, layout, patch, area, func(dst, src *pixel.Block) { combine(dst, src, op.Blend) })
		return err
	})
}

func (e *editor) paintMask(ctx context.Context, op host.PaintMask) error {
	return e.change(op.Layer, func(l *scene.Layer) (err error) {
		l.Mask.Pixels, err = e.overlay(ctx, l.Mask.Pixels, pixel.MaskLayout(e.next.Depth), op.Image, op.Image.Bounds(), func(dst, src *pixel.Block) {
			if l.Mask.Inverted {
				kernel.MultiplyAdd(src.Color[0], -1, 1)
			}
			blend.Over(dst, src, blend.Normal)
		})
		return err
	})
}

// overlay combines an area of a patch with a raster, which takes the layout and grows to hold the area. All tiles
// that stay as they were are shared.
func (e *editor) overlay(ctx context.Context, p scene.Placed, layout pixel.Layout, patch *pixel.Image, area image.Rectangle, combine func(dst, src *pixel.Block)) (scene.Placed, error) {
	original, err := p.Image(ctx)
	if err != nil {
		return p, err
	}
	bounds := grownBounds(original, area)
	if err := e.room(bounds.Size(), layout); err != nil {
		return p, err
	}
	grown, err := original.Grown(ctx, bounds, layout)
	if err != nil {
		return p, err
	}
	own, added := pixel.HintsOf(grown), pixel.HintsOf(patch.Transparent())
	hints := pixel.Hints{Core: pixel.Everywhere, Flat: func(r image.Rectangle) bool { return own.Flat(r) && added.Flat(r) }}
	painted, err := grown.Patched(ctx, pixel.WithHints(host.Overlaid(grown, patch, grown.Layout(), combine), hints), area)
	if err != nil || painted.Equal(grown) {
		return p, err
	}
	return e.keep(painted), nil
}

// grownBounds holds an image and an area. A large image grows up and to the left by whole tiles, so that it need not
// be copied; a small one keeps its bounds tight.
func grownBounds(m *pixel.Image, area image.Rectangle) image.Rectangle {
	const large = 2 << 20
	bounds := m.Bounds().Union(area)
	if m.Bytes() > large {
		tiles := m.Bounds().Min.Sub(bounds.Min).Add(image.Pt(pixel.TileSize-1, pixel.TileSize-1)).Div(pixel.TileSize)
		bounds.Min = m.Bounds().Min.Sub(tiles.Mul(pixel.TileSize))
	}
	return bounds
}

func (e *editor) invertMask(op host.InvertMask) error {
	return e.change(op.Layer, func(l *scene.Layer) error { l.Mask.Inverted = !l.Mask.Inverted; return nil })
}

func (e *editor) removeMask(ctx context.Context, op host.RemoveMask) error {
	return e.change(op.Layer, func(l *scene.Layer) (err error) {
		if op.Apply && l.Pixels.Raster != nil {
			l.Pixels, err = e.masked(ctx, l.Pixels, l.Mask)
		}
		l.Mask = scene.Mask{}
		return err
	})
}

// masked makes a mask the transparency of some pixels.
func (e *editor) masked(ctx context.Context, p scene.Placed, mask scene.Mask) (scene.Placed, error) {
	if err := e.room(p.Raster.Size, e.next.Layout()); err != nil {
		return p, err
	}
	original, err := p.Image(ctx)
	if err != nil {
		return p, err
	}
	cover, err := render.Frame{Scene: e.next, Depth: e.next.Depth, Area: p.Bounds()}.Mask(ctx, mask)
	if err != nil {
		return p, err
	}
	result, err := pixel.Render(ctx, pixel.Masked(original, cover), p.Bounds())
	if err != nil {
		return p, err
	}
	return e.keepOccupied(ctx, result, image.Rectangle{})
}

func (e *editor) saveChannel(op host.SaveChannel) error {
	e.next.Channels = append(slices.Clip(e.next.Channels), scene.Channel{Name: op.Name, Pixels: e.next.Selection})
	return nil
}

func (e *editor) deleteChannel(op host.DeleteChannel) error {
	i, err := findChannel(e.next, op.Name)
	if err == nil {
		e.next.Channels = slices.Concat(e.next.Channels[:i], e.next.Channels[i+1:])
	}
	return err
}

func findChannel(s *scene.Scene, name string) (int, error) {
	if i := slices.IndexFunc(s.Channels, func(c scene.Channel) bool { return c.Name == name }); i >= 0 {
		return i, nil
	}
	return 0, fault.New(fault.InvalidArgument, "there is no channel %.200q", name)
}

func (s *session) channel(ctx context.Context, frame render.Frame, name string) (pixel.Source, error) {
	i, err := findChannel(s.scene, name)
	if err != nil {
		return nil, err
	}
	return frame.Mask(ctx, scene.Mask{Pixels: s.scene.Channels[i].Pixels})
}

// readPast is Read for a view of an earlier step.
func (s *session) readPast(ctx context.Context, view host.View) (*pixel.Image, error) {
	present, step := s.scene, s.journal.Current+s.travel
	if !present.Same(s.journal.Steps[step].Scene) {
		step++
	}
	if view.StepsBack > step {
		return nil, fault.New(fault.InvalidState, "cannot look %d steps back: the history has %d", view.StepsBack, step).
			WithHint("Call history to see the steps.")
	}
	defer func() { s.scene = present }()
	s.scene, view.StepsBack = s.journal.Steps[step-view.StepsBack].Scene, 0
	if size := s.scene.Size; size != present.Size {
		view.Region = s.scene.Bounds()
		if view.Size != (image.Point{}) {
			view.Size = host.Fit(size, view.Size)
		}
	}
	return s.Read(ctx, view)
}
