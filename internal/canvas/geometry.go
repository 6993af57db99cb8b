package canvas

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/psd/setting"
)

// mover maps layers and masks through a matrix.
type mover struct {
	*editor
	matrix pixel.Matrix
	// canvas is the document's bounds after the move.
	canvas image.Rectangle
	// whole is true when the canvas moves too, so that what touched its edge must still touch it.
	whole bool
	// moved lets layers that share a raster go on sharing one.
	moved map[scene.Placed]scene.Placed
}

func (e *editor) transform(ctx context.Context, op host.Transform) error {
	layer, err := e.find(op.Layer)
	if err != nil {
		return err
	}
	m := mover{editor: e, matrix: op.Matrix, canvas: e.next.Bounds()}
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
	m := mover{editor: e, matrix: matrix, canvas: image.Rectangle{Max: size}, whole: true}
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
	if selection.Raster == nil || matrix.Exact() && selection.Bounds().In(m.canvas) {
		return nil
	}
	mask, err := selection.Image(ctx)
	if err != nil {
		return err
	}
	return e.selectPixels(ctx, mask)
}

func (e *editor) flip(ctx context.Context, op host.Flip) error {
	size := e.next.Size
	if op.Vertical {
		return e.reshape(ctx, pixel.Scaling(1, -1).Then(pixel.Translation(0, float64(size.Y))), size)
	}
	return e.reshape(ctx, pixel.Scaling(-1, 1).Then(pixel.Translation(float64(size.X), 0)), size)
}

func (e *editor) crop(ctx context.Context, op host.Crop) error {
	if err := e.reshape(ctx, pixel.Translation(float64(-op.Rect.Min.X), float64(-op.Rect.Min.Y)), op.Rect.Size()); err != nil || !op.Trim {
		return err
	}
	trimmed, err := scene.Map(e.tree.Layers(), func(l *scene.Layer) error {
		if l.Kind != host.PixelLayer || l.Pixels.Bounds().In(e.next.Bounds()) {
			return nil
		}
		kept := l.Pixels.Bounds().Intersect(e.next.Bounds())
		if err := e.room(kept.Size(), l.Pixels.Raster.Layout); err != nil {
			return err
		}
		m, err := l.Pixels.Image(ctx)
		if err == nil {
			m, err = pixel.Render(ctx, m, kept)
		}
		if err == nil {
			l.Pixels = e.keep(m)
		}
		return err
	})
	e.tree = scene.NewDraft(trimmed)
	return err
}

func (m *mover) layers(ctx context.Context, layers []*scene.Layer) ([]*scene.Layer, error) {
	m.moved = map[scene.Placed]scene.Placed{}
	count, _ := measure(layers)
	done := 0
	return scene.Map(layers, func(l *scene.Layer) (err error) {
		ctx := job.Part(ctx, done, count, "Transforming layers")
		done++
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
	})
}

func (m *mover) move() setting.Move {
	return setting.Move{Matrix: m.matrix, From: m.next.Size, To: m.canvas.Size()}
}

func (m *mover) content(ctx context.Context, l *scene.Layer) (err error) {
	if l.Text != nil {
		text := l.Text.Transformed(m.matrix)
		if !m.matrix.Exact() {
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
	if m.matrix.Exact() && m.matrix.A == 1 && m.matrix.D == 1 {
		return scene.Placed{Raster: p.Raster, At: p.At.Add(image.Pt(int(m.matrix.X), int(m.matrix.Y)))}, nil
	}
	if moved, ok := m.moved[p]; ok {
		return moved, nil
	}
	repeat, area := m.edges(p)
	area = m.affordable(p.Bounds(), area)
	if err := m.room(area.Size(), m.next.Layout()); err != nil {
		return p, err
	}
	original, err := p.Image(ctx)
	if err != nil {
		return p, err
	}
	transform := resample.Transform
	if mask || original.Layout().Alpha || !m.matrix.Upright() {
		transform = resample.TransformCutOut
	}
	result, err := transform(ctx, scene.Surround(original, repeat, mask), m.matrix, area)
	if err != nil {
		return p, err
	}
	m.moved[p] = m.keep(result)
	return m.moved[p], nil
}

// edges decides which of a raster's edges stay crisp, and the area that it comes to cover. Without this, scaling
// would give every photo a half-transparent border.
func (m *mover) edges(p scene.Placed) (pixel.Sides, image.Rectangle) {
	covered := m.matrix.Cover(p.Bounds())
	var repeat pixel.Sides
	switch {
	case !m.matrix.Upright():
		return repeat, covered
	case !p.Raster.Layout.Alpha || m.matrix.Exact():
		repeat = pixel.AllSides
	case m.whole:
		// Only a resize gets here, and it leaves each side where it was.
		repeat = pixel.SidesReaching(p.Bounds(), m.next.Bounds())
	}
	left, top, right, bottom := m.matrix.Extent(p.Bounds())
	rounded := image.Rect(int(math.Round(left)), int(math.Round(top)), int(math.Round(right)), int(math.Round(bottom)))
	if area := pickSides(repeat, rounded, covered); !area.Empty() {
		return repeat, area
	}
	return pixel.Sides{}, covered
}

// affordable cuts an area down to the canvas when enlarging a small crop would blow up all that was cropped away.
func (m *mover) affordable(before, area image.Rectangle) image.Rectangle {
	const tolerated = 64e6
	size := func(r image.Rectangle) float64 { return float64(r.Dx()) * float64(r.Dy()) }
	if !m.whole || size(area) <= max(tolerated, 4*size(m.canvas), 2*size(before)) {
		return area
	}
	m.note("Pixels outside the canvas were dropped rather than enlarged. Undo brings them back.")
	return area.Intersect(m.canvas)
}
