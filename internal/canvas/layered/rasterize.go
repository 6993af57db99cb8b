package layered

import (
	"context"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
)

// lostPath is the gap of a pixel layer whose effects no longer look as they did when it was a shape.
const lostPath = "effects that were drawn from its path until it became pixels"

// NeedsPath reports whether a shape's pixels alone would not give the look that it has.
func NeedsPath(frame render.Frame, l *scene.Layer) bool {
	return l.Kind == host.ShapeLayer && (effectsNeedPath(l) || l.Outlined && render.IsBase(frame.Scene.Layers, l.Number))
}

func effectsNeedPath(l *scene.Layer) bool {
	return l.Style != nil && (l.SeeThrough || l.Outlined && slices.ContainsFunc(l.Style.Effects, func(e effect.Effect) bool {
		return e.Gradient != nil || render.IsOverlay(e)
	}))
}

// Rasterize makes a layer of the frame's scene its pixels and no more. Effects that need a shape's path go into the
// pixels, or else become a gap.
func (w Work) Rasterize(ctx context.Context, frame render.Frame, l *scene.Layer) error {
	base := l.Kind == host.ShapeLayer && render.IsBase(frame.Scene.Layers, l.Number)
	switch {
	case l.Kind != host.ShapeLayer || !effectsNeedPath(l):
	case !base && bakeable(l):
		if err := w.bake(ctx, frame, l); err != nil {
			return err
		}
	default:
		l.Gaps.Style = append(slices.Clip(l.Gaps.Style), lostPath)
	}
	if base && l.Outlined {
		l.Gaps.Other = append(slices.Clip(l.Gaps.Other), "an outline that lay above the layers clipped to it until it became pixels")
	}
	err := rewrite(l, func(record *psd.Layer) error {
		rasterize(l, record)
		return nil
	})
	l.Kind, l.Text = host.PixelLayer, nil
	return err
}

// bakeable reports whether a layer and its effects look the same on any backdrop once they are one image.
func bakeable(l *scene.Layer) bool {
	mixes := func(e effect.Effect) bool {
		blackens := e.Blend == blend.Multiply && e.Color == [3]float32{} && e.Gradient == nil && e.Pattern == nil
		return e.Blend != blend.Normal && !blackens || e.Relief != nil
	}
	return l.Blend == blend.Normal && !l.Mask.Present && !l.Vector.Present && reflect.ValueOf(l.Blending).IsZero() &&
		len(render.Gaps([]*scene.Layer{l}, 0)) == 0 && !slices.ContainsFunc(l.Style.Effects, mixes)
}

func (w Work) bake(ctx context.Context, frame render.Frame, l *scene.Layer) error {
	alone := *l
	alone.Visible, alone.Opacity, alone.Clipped = true, 100, false
	frame.Area, frame.Cache = render.Reach(&alone, false), nil
	src, err := frame.Stack(ctx, []*scene.Layer{&alone})
	if err != nil {
		return err
	}
	if l.Pixels, err = w.place(ctx, src, frame.Area); err != nil {
		return err
	}
	w.Note("Effects that were drawn from a shape's path are now part of its pixels. Undo brings them back.")
	l.Fill = nil
	return SetStyle(l, nil)
}

func rasterize(l *scene.Layer, record *psd.Layer) {
	record.Blocks, record.Flags = setting.Rasterized(record.Blocks), record.Flags&^psd.Derived
	if l.Kind == host.ShapeLayer && !l.Vector.Present {
		record.Blocks, record.Rendered, record.VectorEdges = setting.WithoutPath(record.Blocks), nil, psd.Edges{}
	}
	l.Kind, l.SeeThrough, l.Outlined, l.TextGamma = host.PixelLayer, false, false, false
}

func (w Work) noteRasterized(kind host.LayerKind) {
	what := map[host.LayerKind]string{
		host.FillLayer: "Gradient and pattern fills", host.ShapeLayer: "Shapes with an outline, a gradient or a pattern",
		host.SmartObjectLayer: "Smart objects with filters or frames", host.PhotoshopTextLayer: "Text layers of an old Photoshop",
	}[kind]
	w.Note("%s became pixel layers, since Photoshop would have drawn them differently after this. Undo brings them back.", what)
}
