package photoshop

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// reshape runs steps that map the document onto a canvas of a size. Photoshop may drop the selection meanwhile, so
// Easel maps that itself.
func (e *editor) reshape(ctx context.Context, matrix pixel.Matrix, size image.Point, run func() error) error {
	move := host.Move{Matrix: matrix, Before: e.doc.Bounds(), After: image.Rectangle{Max: size}, Whole: true}
	if err := e.host.limits.CheckSize(size); err != nil {
		return err
	}
	if err := e.park(ctx); err != nil {
		return err
	}
	if err := run(); err != nil {
		return err
	}
	if e.state.size() != size {
		return fault.New(fault.HostRefused, "Photoshop made the canvas %v rather than %v", e.state.size(), size)
	}
	if e.parked == nil {
		return nil
	}
	repeat, area := move.Edges(e.parked.Bounds(), false)
	moved, err := move.Resample(ctx, host.Surround(e.parked, repeat, true), true, area)
	if err == nil {
		e.parked, err = e.asSelection(ctx, moved)
	}
	return err
}

func (e *editor) resizeCanvas(size image.Point, anchor string) {
	e.queue("resizeCanvas", fields{"width": size.X, "height": size.Y, "anchor": anchor})
}

func (e *editor) crop(ctx context.Context, op host.Crop) error {
	canvas := e.doc.Bounds()
	reachesOut := false
	for _, l := range e.doc.Layers {
		reachesOut = reachesOut || !l.Bounds.Rectangle().In(canvas)
	}
	if op.Rect == canvas && (!op.Trim || !reachesOut) {
		return nil
	}
	return e.reshape(ctx, pixel.Translation(float64(-op.Rect.Min.X), float64(-op.Rect.Min.Y)), op.Rect.Size(), func() error {
		// A background can neither reach past the canvas nor be transparent.
		if !op.Trim || !op.Rect.In(canvas) {
			if err := e.unlockBackground(ctx); err != nil {
				return err
			}
		}
		both := canvas.Union(op.Rect)
		if both.Max != canvas.Max {
			e.resizeCanvas(both.Max, "TOPLEFT")
		}
		if both.Min != canvas.Min {
			e.resizeCanvas(both.Size(), "BOTTOMRIGHT")
		}
		if op.Rect != both || op.Trim {
			args := sidesOf(op.Rect.Sub(both.Min))
			args["trim"] = op.Trim
			e.queue("crop", args)
		}
		return e.sync(ctx)
	})
}

func (e *editor) resize(ctx context.Context, op host.Resize) error {
	if op.Size == e.state.size() {
		return nil
	}
	return e.reshape(ctx, host.Scaling(e.state.size(), op.Size), op.Size, func() error {
		return e.do(ctx, "resize", fields{"width": op.Size.X, "height": op.Size.Y})
	})
}

func (e *editor) rotate(ctx context.Context, op host.Rotate) error {
	degrees := math.Remainder(op.Degrees, 360)
	if degrees == 0 {
		return nil
	}
	matrix, size := op.Geometry(e.state.size())
	return e.reshape(ctx, matrix, size, func() error {
		// A background's new corners would be filled with the user's background colour.
		if !matrix.Upright() {
			if err := e.unlockBackground(ctx); err != nil {
				return err
			}
		}
		if err := e.do(ctx, "rotate", fields{"degrees": degrees}); err != nil {
			return err
		}
		// Photoshop may round the canvas otherwise than the safe crop assumes.
		if e.state.size() != size && nearly(e.state.size(), size) {
			e.resizeCanvas(size, "MIDDLECENTER")
		}
		return e.sync(ctx)
	})
}

// nearly reports whether rounding explains the difference between two sizes.
func nearly(a, b image.Point) bool {
	const rounding = 2
	return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) <= rounding
}

// transform has Photoshop mirror, scale and turn the layer in place, so that text, shapes and smart objects stay what
// they are, and then shifts it to where the matrix puts it.
func (e *editor) transform(ctx context.Context, n *node, m pixel.Matrix) (err error) {
	if m == pixel.Identity {
		return nil
	}
	if n.Bounds == nil {
		return e.transformMasks(ctx, n, m)
	}
	if err := e.heedLinks(n); err != nil {
		return err
	}
	if n, err = e.unlocked(ctx, n); err != nil {
		return err
	}
	if err := e.park(ctx); err != nil {
		return err
	}
	bounds := n.Bounds.Rectangle()
	if err := e.host.limits.CheckSize(m.Cover(bounds).Size()); err != nil {
		return err
	}
	e.reveal(n)
	// Turning about a corner keeps whole pixels whole.
	anchor := "MIDDLECENTER"
	if m.Upright() {
		anchor = "TOPLEFT"
	}
	a, c := m.A, m.C
	if m.Determinant() < 0 {
		if e.queue("mirrorLayer", n.with(fields{"vertical": a > 0})); a <= 0 {
			a, c = -a, -c
		}
	}
	tidy := func(v float64) float64 { return pixel.Rounded(v, 9) }
	if x, y := tidy(math.Hypot(a, c)), tidy(math.Hypot(m.B, m.D)); x != 1 || y != 1 {
		e.queue("scaleLayer", n.with(fields{"x": x, "y": y, "anchor": anchor}))
	}
	if degrees := tidy(math.Atan2(c, a) * 180 / math.Pi); degrees != 0 {
		e.queue("rotateLayer", n.with(fields{"degrees": degrees, "anchor": anchor}))
	}
	if err := e.sync(ctx); err != nil {
		return err
	}
	fromX, fromY := float64(bounds.Min.X+bounds.Max.X)/2, float64(bounds.Min.Y+bounds.Max.Y)/2
	toX, toY := m.Apply(fromX, fromY)
	if now := e.nodes[n.ID].Bounds.Rectangle(); m.Upright() {
		if now == bounds && !nearly(m.Cover(bounds).Size(), bounds.Size()) {
			return didNot("transform %.80q", n.Name)
		}
		fromX, fromY = float64(now.Min.X+now.Max.X)/2, float64(now.Min.Y+now.Max.Y)/2
	}
	return e.shift(ctx, e.nodes[n.ID], image.Pt(int(math.Round(toX-fromX)), int(math.Round(toY-fromY))))
}

func (e *editor) shift(ctx context.Context, n *node, by image.Point) error {
	if by == (image.Point{}) {
		return nil
	}
	// A fill covers the canvas wherever it is, and so does a group that holds one.
	endless := n.Kind == host.FillLayer || n.Kind == host.GroupLayer
	done := func() bool { return endless || e.nodes[n.ID].Bounds.Rectangle() != n.Bounds.Rectangle() }
	return e.achieve(ctx, "shiftLayer", n.with(fields{"x": by.X, "y": by.Y}), done, "move %.80q", n.Name)
}

// transformMasks is for layers without pixels, which Photoshop has no bounds to turn about.
func (e *editor) transformMasks(ctx context.Context, n *node, m pixel.Matrix) (err error) {
	canvas := e.doc.Bounds()
	for _, l := range e.within(n.ID) {
		if l.Mask == nil || err != nil {
			continue
		}
		err = e.changeMask(ctx, l, canvas.Union(m.Inverse().Cover(canvas)).Union(m.Cover(canvas)), func(mask *pixel.Image) (*pixel.Image, error) {
			return host.Move{Matrix: m}.Resample(ctx, host.Surround(mask, pixel.AllSides, true), true, mask.Bounds())
		})
	}
	return err
}
