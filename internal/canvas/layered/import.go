// Package layered turns a PSD into a scene and back, and keeps what the scene does not model true in between.
package layered

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
	"github.com/easel/easel/internal/wire"
)

// Background names the only layer of a flat picture.
const Background = "Background"

// Work is what this package needs from the call that it works for.
type Work struct {
	// Room is called before an image is made.
	Room func(size image.Point, layout pixel.Layout) error
	// Keep makes a raster of a new image.
	Keep func(*pixel.Image) scene.Placed
	Note func(format string, args ...any)
}

func (w Work) render(ctx context.Context, src pixel.Source, area image.Rectangle) (*pixel.Image, error) {
	if err := w.Room(area.Size(), src.Layout()); err != nil {
		return nil, err
	}
	return pixel.Render(ctx, src, area)
}

func (w Work) place(ctx context.Context, src pixel.Source, area image.Rectangle) (scene.Placed, error) {
	m, err := w.render(ctx, src, area)
	if err != nil {
		return scene.Placed{}, err
	}
	return w.Keep(m), nil
}

type importer struct {
	painter
	scene    *scene.Scene
	own      map[int]ownLayer
	selected []int
	last     int
	// foreign is true of a file that Easel did not write last.
	foreign bool
}

// Import makes a scene of a file. Its Stored picture is the file's, unless that is a placeholder.
func (w Work) Import(ctx context.Context, d *psd.Document) (*scene.Scene, error) {
	s := &scene.Scene{Size: d.Size, Depth: pixel.Depth(d.Depth), Gray: d.Mode == psd.Gray}
	in := importer{painter: painter{w, setting.NewReader(s.Gray, d.Resources, d.Blocks), s.Bounds(), s.Layout()}, scene: s}
	in.foreign = d.Resources.Origin().Writer != Writer
	var resources psd.Resources
	in.own, resources = takeOwn(d.Resources)
	s.Kept = scene.Kept{Resources: scene.NewBlob(resources.Pack()), Blocks: scene.NewBlob(d.Blocks.Pack()), MaskTint: scene.NewBlob(d.MaskTint)}
	ids := wire.Reader{Rest: d.Resources.Data(psd.SelectedIDs)}
	for ids.Uint(2); len(ids.Rest) >= 4; {
		in.selected = append(in.selected, ids.Uint(4))
	}
	in.channels(d.Channels)
	var err error
	if s.Layers, err = in.layers(ctx, d.Layers); err != nil {
		return nil, err
	}
	if s.Layers == nil {
		s.Layers = []*scene.Layer{scene.NewLayer(1, Background, host.PixelLayer)}
		s.Layers[0].Pixels, s.Layers[0].Background = scene.Place(d.Merged), true
		s.Stored = s.Layers[0].Pixels
	} else if !d.Resources.Origin().Placeholder {
		s.Stored = scene.Place(d.Merged)
	}
	if slices.Sort(s.Selected); s.Selected == nil {
		s.Selected = []int{s.Layers[0].Number}
	}
	return s, nil
}

// channels gives each one a name of its own, which a PSD need not.
func (in *importer) channels(channels []psd.Channel) {
	for i, c := range channels {
		name := cmp.Or(c.Name, fmt.Sprintf("Alpha %d", i+1))
		for slices.ContainsFunc(in.scene.Channels, func(other scene.Channel) bool { return other.Name == name }) {
			name += " copy"
		}
		in.scene.Channels = append(in.scene.Channels, scene.Channel{Name: name, Pixels: scene.Place(c.Pixels), ID: c.ID, Display: string(c.Display)})
	}
}

// layers numbers them from the bottom up.
func (in *importer) layers(ctx context.Context, stored []*psd.Layer) ([]*scene.Layer, error) {
	var layers []*scene.Layer
	for _, record := range slices.Backward(stored) {
		children, err := in.layers(ctx, record.Children)
		if err != nil {
			return nil, err
		}
		layer, err := in.layer(ctx, record)
		if err != nil {
			return nil, err
		}
		// Photoshop ignores the clipping of a layer that has nothing below it.
		layer.Children, layer.Clipped = children, layer.Clipped && layers != nil
		if in.foreign && layer.Blend == blend.PassThrough && layer.Fill != nil && slices.ContainsFunc(children, blends) {
			layer.Gaps.Mode = append(layer.Gaps.Mode, "fill opacity on a pass-through group of blended layers")
		}
		layers = append(layers, layer)
	}
	slices.Reverse(layers)
	return layers, ctx.Err()
}

// blends reports whether a layer's mode, or one that passes through it, is other than normal.
func blends(l *scene.Layer) bool {
	if l.Blend == blend.PassThrough {
		return l.Visible && slices.ContainsFunc(l.Children, blends)
	}
	return l.Visible && l.Blend != blend.Normal
}

func kindOf(record *psd.Layer, path *setting.VectorMask) host.LayerKind {
	switch content := setting.ContentOf(record.Blocks); {
	case record.End != nil:
		return host.GroupLayer
	case content == setting.Adjusting:
		return host.AdjustmentLayer
	case content == setting.Text:
		return host.PhotoshopTextLayer
	case content == setting.SmartObject:
		return host.SmartObjectLayer
	case content == setting.Fill && path != nil:
		return host.ShapeLayer
	case content == setting.Fill:
		return host.FillLayer
	}
	return host.PixelLayer
}

func (in *importer) layer(ctx context.Context, record *psd.Layer) (l *scene.Layer, err error) {
	if in.last++; record.Surplus {
		in.Note("Some layers have a spare channel that is no part of the picture. A save leaves it out.")
	}
	blocks, path := record.Blocks, setting.VectorMaskOf(record.Blocks, in.scene.Size)
	l = scene.NewLayer(in.last, record.Name, kindOf(record, path))
	l.Record, l.Background = scene.NewBlob(record.Pack()), record.Background && l.Kind == host.PixelLayer
	l.Visible, l.Opacity, l.Clipped = record.Flags&psd.Hidden == 0, setting.Percent(record.Opacity), record.Clipped
	l.TextGamma, l.Words = l.Kind == host.PhotoshopTextLayer, setting.Words(blocks)
	l.SetFillOpacity(setting.FillOpacity(blocks))
	l.Blend, l.Gaps.Mode = modeOf(record)
	l.Blending, l.Gaps.Other = in.Blending(record)
	l.Style, l.Gaps.Style = in.Style(blocks)
	if slices.Contains(in.selected, idOf(record)) {
		in.scene.Selected = append(in.scene.Selected, l.Number)
	}
	switch {
	case l.Kind == host.GroupLayer:
		l.Artboard, l.Gaps.Content = in.Artboard(blocks)
	case l.Kind == host.AdjustmentLayer:
		l.Adjustment, l.Gaps.Content = in.Adjustment(blocks)
	case record.Pixels != nil:
		l.Pixels = scene.Place(record.Pixels)
	}
	if l.Mask, err = in.mask(ctx, record.Mask, record.MaskEdges); err != nil {
		return nil, err
	}
	switch {
	case l.Kind == host.FillLayer, l.Kind == host.ShapeLayer:
		err = in.fill(ctx, l, record, path)
	case path != nil:
		err = in.vectorMask(ctx, l, record, path)
	case record.Flags&psd.Derived != 0 && l.Kind == host.PixelLayer && record.Flags&psd.Modern != 0:
		l.Gaps.Content = []string{"content of a kind that Easel does not know"}
	}
	in.own[idOf(record)].restore(l, record, in)
	return l, err
}

func modeOf(record *psd.Layer) (blend.Mode, []string) {
	switch mode, known := setting.Mode(record.Blend); {
	case !known:
		return mode, []string{fmt.Sprintf("the blend mode %q", record.Blend)}
	case mode == blend.PassThrough && record.End == nil:
		return blend.Normal, nil
	default:
		return mode, nil
	}
}

func idOf(record *psd.Layer) int {
	id := wire.Reader{Rest: record.Blocks.Find(idKey).Data}
	return id.Uint(4)
}

const idKey = "lyid"

func inverted(src pixel.Source) pixel.Source {
	return pixel.Func(src.Layout(), func(dst *pixel.Block) {
		src.Read(dst)
		kernel.MultiplyAdd(dst.Color[0], -1, 1)
	})
}

func (in *importer) mask(ctx context.Context, stored *psd.Mask, edges psd.Edges) (mask scene.Mask, err error) {
	if stored == nil {
		return mask, nil
	}
	mask = scene.Mask{Present: true, Enabled: !stored.Disabled, Inverted: stored.White, Lift: edges.Lift, Feather: edges.Feather}
	switch {
	case stored.Pixels == nil:
	case stored.White:
		mask.Pixels, err = in.place(ctx, inverted(stored.Pixels), stored.Pixels.Bounds())
	default:
		mask.Pixels = scene.Place(stored.Pixels)
	}
	return mask, err
}

// vectorMask uses Photoshop's own drawing of the path, unless more has gone into that.
func (in *importer) vectorMask(ctx context.Context, l *scene.Layer, record *psd.Layer, path *setting.VectorMask) (err error) {
	edges := record.VectorEdges
	if alone := !l.Mask.Present || l.Mask.Inverted && l.Mask.Pixels.Raster == nil; record.Rendered != nil && alone && edges.Feather == 0 && !path.Disabled {
		l.Vector, err = in.mask(ctx, record.Rendered, edges)
		l.Vector.Enabled = true
		return err
	}
	l.Vector = scene.Mask{Present: true, Enabled: !path.Disabled, Lift: edges.Lift, Feather: edges.Feather}
	return in.drawVector(ctx, l, path.Path)
}

// fill uses Photoshop's own drawing of a fill or a shape, where the file has one and it is the whole story.
func (in *importer) fill(ctx context.Context, l *scene.Layer, record *psd.Layer, path *setting.VectorMask) (err error) {
	paint, gaps := in.Paint(record.Blocks)
	l.Outlined = path != nil && setting.Outlined(record.Blocks)
	softened := path != nil && !path.Disabled && record.VectorEdges != psd.Edges{}
	switch l.SeeThrough = path != nil && !setting.Opaque(record.Blocks, paint); {
	case softened && (gaps != nil || !paint.Solid()):
		l.Gaps.Content = []string{"a path with density or feather"}
	case softened:
		l.Vector = scene.Mask{Present: true, Enabled: true, Lift: record.VectorEdges.Lift, Feather: record.VectorEdges.Feather}
		if record.Pixels == nil || path.Unbounded() {
			err = in.drawVector(ctx, l, path.Path)
		} else {
			l.Vector.Pixels, err = in.place(ctx, host.AlphaOf(record.Pixels), record.Pixels.Bounds())
		}
		return cmp.Or(err, in.drawFill(ctx, l, paint, nil))
	case record.Pixels == nil:
		l.Gaps.Content = gaps
		return in.drawFill(ctx, l, paint, path)
	}
	return nil
}
