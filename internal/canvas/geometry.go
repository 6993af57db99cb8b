package canvas

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/easel/easel/internal/canvas/layered"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/psd/setting"
)

// mover maps layers and masks through a matrix.
type mover struct {
	*editor
	host.Move
	// moved lets layers that share a raster go on sharing one.
	moved map[scene.Placed]scene.Placed
}

func (e *editor) transform(ctx context.Context, op host.Transform) error {
	layer, err := e.find(op.Layer)
	if err != nil {
		return err
	}
	m := mover{editor: e, Move: host.Move{Matrix: op.Matrix, Before: e.next.Bounds(), After: e.next.Bounds()}}
	moved, err := m.layers(ctx, []*scene.Layer{layer})
	if err == nil {
		e.tree.Replace(moved[0])
	}
	return err
}

// reshape maps the whole document onto a canvas of a new size.
func (e *editor) reshape(ctx context.Context, matrix pixel.Matrix, size image.Point) error {
	if err := e.canvas.limits.CheckSize(size); err != nil {
		return err
	}
	m := mover{editor: e, Move: host.Move{Matrix: matrix, Before: e.next.Bounds(), After: image.Rectangle{Max: size}, Whole: true}}
	layers, err := m.layers(ctx, e.tree.Layers())
	if err != nil {
		return err
	}
	selection, err := m.pixels(ctx, e.next.Selection, true)
	if err != nil {
		return err
	}
	if e.next.Kept, err = e.work().MovedCanvas(e.next.Kept, m.move()); err != nil {
		return err
	}
	e.next.Channels = slices.Clone(e.next.Channels)
	for i := range e.next.Channels {
		if e.next.Channels[i].Pixels, err = m.pixels(ctx, e.next.Channels[i].Pixels, true); err != nil {
			return err
		}
	}
	e.next.Size, e.tree, e.next.Selection = size, scene.NewDraft(layers), selection
	if selection.Raster == nil || matrix.Exact() && selection.Bounds().In(m.After) {
		return nil
	}
	mask, err := selection.Image(ctx)
	if err != nil {
		return err
	}
	return e.selectPixels(ctx, mask)
}

func (e *editor) crop(ctx context.Context, op host.Crop) error {
	if err := e.reshape(ctx, pixel.Translation(float64(-op.Rect.Min.X), float64(-op.Rect.Min.Y)), op.Rect.Size()); err != nil || !op.Trim {
		return err
	}
	var uncut []string
	trimmed, err := scene.Map(e.tree.Layers(), func(l *scene.Layer) error {
		mask := l.Mask.Pixels
		if err := e.trim(ctx, &l.Mask.Pixels); err != nil {
			return err
		}
		if l.Kind == host.FillLayer && l.Mask.Pixels != mask {
			e.remasked = append(e.remasked, l.Number)
		}
		if l.Kind == host.PixelLayer {
			if err := e.trim(ctx, &l.Pixels); err != nil {
				return err
			}
		}
		if !l.Vector.Pixels.Bounds().In(e.next.Bounds()) || l.Kind != host.FillLayer && !l.Pixels.Bounds().In(e.next.Bounds()) {
			uncut = append(uncut, fmt.Sprintf("%.100q", l.Name))
		}
		return nil
	})
	for i := range e.next.Channels {
		err = cmp.Or(err, e.trim(ctx, &e.next.Channels[i].Pixels))
	}
	if e.tree = scene.NewDraft(trimmed); uncut != nil {
		e.note("Text, shapes, smart objects and vector masks cannot be trimmed, so these layers still reach past the canvas: %s. "+
			"To cut them, merge or rasterize them and trim again.", fault.Few(uncut, 10, ", "))
	}
	return err
}

// trim cuts off the pixels that lie past the canvas.
func (e *editor) trim(ctx context.Context, p *scene.Placed) error {
	if p.Bounds().In(e.next.Bounds()) {
		return nil
	}
	kept := p.Bounds().Intersect(e.next.Bounds())
	if err := e.room(kept.Size(), p.Raster.Layout); err != nil {
		return err
	}
	m, err := p.Image(ctx)
	if err == nil {
		m, err = pixel.Render(ctx, m, kept)
	}
	if err == nil {
		*p = e.keep(m)
	}
	return err
}

func (m *mover) layers(ctx context.Context, layers []*scene.Layer) ([]*scene.Layer, error) {
	m.moved = map[scene.Placed]scene.Placed{}
	count, _ := measure(layers)
	done := 0
	present := sync.OnceValues(m.present)
	return scene.Map(layers, func(l *scene.Layer) error {
		ctx := job.Part(ctx, done, count, "Transforming layers")
		done++
		before := *l
		if err := m.layer(ctx, l); err != nil || l.Kind == before.Kind {
			return err
		}
		frame, err := present()
		if err != nil || !layered.NeedsPath(frame, &before) {
			return err
		}
		// The move has cost the shape its path, so its look has to be settled where it was.
		*l = before
		if err := m.work().Rasterize(ctx, frame, l); err != nil {
			return err
		}
		return m.layer(ctx, l)
	})
}

func (m *mover) layer(ctx context.Context, l *scene.Layer) (err error) {
	if l.Mask.Pixels, err = m.pixels(ctx, l.Mask.Pixels, true); err != nil {
		return err
	}
	if l.Vector.Pixels, err = m.pixels(ctx, l.Vector.Pixels, true); err != nil {
		return err
	}
	if err := m.content(ctx, l); err != nil {
		return err
	}
	return m.work().Moved(ctx, l, m.move(), m.next.Layout())
}

func (m *mover) move() setting.Move {
	return setting.Move{Matrix: m.Matrix, From: m.next.Size, To: m.After.Size()}
}

func (m *mover) content(ctx context.Context, l *scene.Layer) (err error) {
	if l.Text != nil {
		text := l.Text.Transformed(m.Matrix)
		if !m.Matrix.Exact() {
			if err := m.setText(ctx, l, text); fault.CodeOf(err) != fault.FontNotFound && fault.CodeOf(err) != fault.OutOfRange {
				return err
			}
			m.note("Text whose font is no longer installed, or cannot be drawn at the new size, was resampled rather than drawn again.")
		}
		l.Text = &text
	}
	l.Pixels, err = m.pixels(ctx, l.Pixels, false)
	return err
}

func (m *mover) pixels(ctx context.Context, p scene.Placed, mask bool) (scene.Placed, error) {
	if p.Raster == nil {
		return p, nil
	}
	if m.Matrix.Exact() && m.Matrix.A == 1 && m.Matrix.D == 1 {
		return scene.Placed{Raster: p.Raster, At: p.At.Add(image.Pt(int(m.Matrix.X), int(m.Matrix.Y)))}, nil
	}
	if moved, ok := m.moved[p]; ok {
		return moved, nil
	}
	repeat, area := m.Edges(p.Bounds(), p.Raster.Layout.Alpha)
	area = m.Affordable(p.Bounds(), area, m.note)
	if err := m.room(area.Size(), m.next.Layout()); err != nil {
		return p, err
	}
	original, err := p.Image(ctx)
	if err != nil {
		return p, err
	}
	result, err := m.Resample(ctx, host.Surround(original, repeat, mask), mask || original.Layout().Alpha, area)
	if err != nil {
		return p, err
	}
	m.moved[p] = m.keep(result)
	return m.moved[p], nil
}
