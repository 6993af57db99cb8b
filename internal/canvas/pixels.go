package canvas

import (
	"context"
	"image"
	"strings"

	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
)

func (e *editor) allowColor() {
	if e.next.Gray {
		e.next.Gray = false
		e.note("The document was grey, and is now RGB so that it can hold colour.")
	}
}

// adopt converts an image from a profile to the document's colours and depth.
func (e *editor) adopt(ctx context.Context, m *pixel.Image, from *icc.Profile) (scene.Placed, error) {
	if !m.Neutral() {
		e.allowColor()
	}
	to, err := e.journal.Profile(e.next.Gray)
	if err != nil {
		return scene.Placed{}, err
	}
	src, err := host.InOwnColors(m, from, to, e.next.Layout(), &e.outcome.Notes)
	if err != nil {
		return scene.Placed{}, err
	}
	if err := e.room(m.Bounds().Size(), src.Layout()); err != nil {
		return scene.Placed{}, err
	}
	converted, err := pixel.Render(ctx, src, m.Bounds())
	if err != nil {
		return scene.Placed{}, err
	}
	return e.keep(converted), nil
}

func (e *editor) addPixels(ctx context.Context, op host.AddPixels) error {
	return e.add(op.Added, host.PixelLayer, func(l *scene.Layer) (err error) {
		if op.Image != nil {
			l.Pixels, err = e.adopt(ctx, op.Image, op.Profile)
		}
		return err
	})
}

// setText stores the drawn text with the layer, so that the document looks the same wherever its fonts are missing.
func (e *editor) setText(ctx context.Context, layer *scene.Layer, text host.Text) error {
	if layer.Text != nil && *layer.Text == text {
		return nil
	}
	layout, err := e.canvas.fonts.Shape(ctx, text.Text)
	if err != nil {
		return err
	}
	if err := e.room(layout.Bounds(text.Matrix()).Size(), e.next.Layout()); err != nil {
		return err
	}
	drawn, err := layout.Render(ctx, text.Matrix(), text.Color.Pixel(), e.next.Depth)
	if err != nil {
		return err
	}
	if layer.Text == nil || layer.Text.Content != text.Content || layer.Text.Face != layout.Font {
		if layout.Fallbacks != nil {
			e.note("%s lacks some of the characters, which were drawn with %s.", layout.Font, strings.Join(layout.Fallbacks, ", "))
		}
		if layout.Synthetic != nil {
			e.note("Bold or italic was imitated in %s, for want of such a style.", strings.Join(layout.Synthetic, ", "))
		}
	}
	text.Face = layout.Font
	layer.Text = &text
	layer.Pixels, err = e.adopt(ctx, drawn, nil)
	return err
}

// flatten composites layers over nothing, within an area.
func (e *editor) flatten(ctx context.Context, layers []*scene.Layer, area image.Rectangle) (scene.Placed, error) {
	frame, err := e.frame(e.next, area)
	if err != nil {
		return scene.Placed{}, err
	}
	if err := e.room(area.Size(), e.next.Layout()); err != nil {
		return scene.Placed{}, err
	}
	src, err := frame.Stack(ctx, layers)
	if err != nil {
		return scene.Placed{}, err
	}
	m, err := pixel.Render(ctx, src, area)
	if err != nil {
		return scene.Placed{}, err
	}
	return e.keepOccupied(ctx, m, image.Rectangle{})
}

// keepOccupied is keep without a transparent margin, except within least, so that a layer's bounds are what it shows.
func (e *editor) keepOccupied(ctx context.Context, m *pixel.Image, least image.Rectangle) (_ scene.Placed, err error) {
	if !m.Layout().Alpha {
		return e.keep(m), nil
	}
	if occupied := m.Occupied().Union(least); occupied != m.Bounds() {
		if err := e.room(occupied.Size(), m.Layout()); err != nil {
			return scene.Placed{}, err
		}
		if m, err = pixel.Render(ctx, m, occupied); err != nil {
			return scene.Placed{}, err
		}
	}
	return e.keep(m), nil
}

func (e *editor) stamp(ctx context.Context, op host.Stamp) error {
	return e.add(op.Added, host.PixelLayer, func(l *scene.Layer) (err error) {
		if e.settle(); e.next.Stored.Raster != nil {
			l.Pixels = e.next.Stored
			return nil
		}
		l.Pixels, err = e.flatten(ctx, e.next.Layers, e.next.Bounds())
		return err
	})
}

func (e *editor) merge(ctx context.Context, op host.Merge) error {
	var layers []*scene.Layer
	var area image.Rectangle
	for _, id := range op.Layers {
		layer, err := e.find(id)
		if err != nil {
			return err
		}
		layers, area = append(layers, layer), area.Union(render.Reach(layer, false))
	}
	lowest := layers[len(layers)-1]
	for i := len(layers) - 1; i >= 0 && layers[i].Clipped; i-- {
		// These share a base outside the merge, to which the result is clipped instead.
		layers[i] = new(*layers[i])
		layers[i].Clipped = false
	}
	added := host.Added{As: op.As, Name: op.Name, Place: host.Place{Relation: host.Below, Layer: e.handle(lowest.Number)}}
	err := e.add(added, host.PixelLayer, func(l *scene.Layer) (err error) {
		// Dissolve is in the merged pixels already.
		if l.Clipped = lowest.Clipped; lowest.Blend != blend.PassThrough && lowest.Blend != blend.Dissolve {
			l.Blend = lowest.Blend
		}
		l.Pixels, err = e.flatten(ctx, layers, area)
		return err
	})
	for _, layer := range layers {
		e.tree.Remove(layer.Number)
	}
	return err
}

// selectPixels stores only the part of the mask that is on the canvas and selects something.
func (e *editor) selectPixels(ctx context.Context, mask *pixel.Image) error {
	old := e.next.Selection
	if e.next.Selection = (scene.Placed{}); mask == nil {
		return nil
	}
	onCanvas, err := pixel.Render(ctx, mask, mask.Bounds().Intersect(e.next.Bounds()))
	if err != nil {
		return err
	}
	trimmed, err := pixel.Render(ctx, onCanvas, onCanvas.Occupied())
	if err != nil {
		return err
	}
	e.next.Selection = e.keep(trimmed)
	if old.Raster != nil && old.Bounds() == trimmed.Bounds() {
		// A selection that cannot be read is simply replaced.
		if before, err := old.Image(ctx); err == nil && before.Equal(trimmed) {
			e.next.Selection = old
		}
	}
	return nil
}
