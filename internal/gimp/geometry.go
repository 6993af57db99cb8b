package gimp

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
)

// GIMP resamples in linear light and with other filters, so pixels are resampled in Easel wherever they can make the
// journey without loss.

func (e *editor) transform(ctx context.Context, n *node, matrix pixel.Matrix) error {
	if matrix == pixel.Identity {
		return nil
	}
	return e.moveLayers(ctx, []*node{n}, host.Move{Matrix: matrix, Before: e.live.bounds(), After: e.live.bounds()})
}

// reshape maps the whole document onto a canvas of a new size.
func (e *editor) reshape(ctx context.Context, matrix pixel.Matrix, size image.Point) error {
	if matrix == pixel.Identity && size == e.live.Size {
		return nil
	}
	if err := e.limits.CheckSize(size); err != nil {
		return err
	}
	if err := e.unbakeAll(ctx); err != nil {
		return err
	}
	move := host.Move{Matrix: matrix, Before: e.live.bounds(), After: image.Rectangle{Max: size}, Whole: true}
	err := e.changeExtras(ctx, func(to *extras) error {
		if err := e.begin(ctx); err != nil {
			return err
		}
		if err := e.moveExtras(ctx, to, move); err != nil {
			return err
		}
		resized := e.live.frame
		resized.Size = size
		if err := e.reframe(ctx, resized); err != nil {
			return err
		}
		e.ownsExtras = true
		err := e.movePaths(ctx, matrix)
		to.Paths = slices.Clone(e.live.Paths)
		return err
	})
	if err != nil {
		return err
	}
	return e.moveLayers(ctx, e.layers, move)
}

func (e *editor) moveExtras(ctx context.Context, to *extras, move host.Move) error {
	moved := func(blob string, at image.Point, area image.Rectangle) (*pixel.Image, error) {
		m, err := e.loadMask(ctx, blob)
		if err != nil {
			return nil, err
		}
		m = m.Moved(at)
		var repeat pixel.Sides
		if move.Matrix.Upright() && !move.Matrix.Exact() {
			repeat = pixel.SidesReaching(m.Bounds(), move.Before)
		}
		return move.Resample(ctx, host.Surround(m, repeat, true), true, area)
	}
	if old := to.Selection; !old.Bounds.Empty() {
		m, err := moved(old.Blob, old.Bounds.Min, move.Matrix.Cover(old.Bounds).Intersect(move.After))
		if err != nil {
			return err
		}
		if to.Selection, err = e.selectionOf(ctx, m, move.After); err != nil {
			return err
		}
	}
	for i, channel := range to.Channels {
		m, err := moved(channel.Blob, image.Point{}, move.After)
		if err != nil {
			return err
		}
		if to.Channels[i].Blob, err = e.storeMask(ctx, m); err != nil {
			return err
		}
	}
	to.Guides = movedGuides(to.Guides, move)
	return nil
}

// movedGuides drops those that leave the canvas. Under a free rotation, which no guide can follow, they keep their place.
func movedGuides(guides []guide, move host.Move) (moved []guide) {
	for _, g := range guides {
		if move.Matrix.Upright() {
			x, y := move.Matrix.Apply(float64(g.Position), float64(g.Position))
			if g.Vertical = g.Vertical != (move.Matrix.A == 0); !g.Vertical {
				x = y
			}
			g.Position = int(math.Round(x))
		}
		if g.Position >= 0 && (g.Vertical && g.Position <= move.After.Dx() || !g.Vertical && g.Position <= move.After.Dy()) {
			moved = append(moved, g)
		}
	}
	return moved
}

func (e *editor) movePaths(ctx context.Context, matrix pixel.Matrix) error {
	var b pdb.Batch
	for i, path := range e.live.Paths {
		e.live.Paths[i].Blob = ""
		transformItem(&b, b.Call("gimp-image-get-path-by-tattoo", e.id, path.Tattoo), matrix)
	}
	return e.change(ctx, &b)
}

// transformItem has GIMP do the work. A layer needs there to be no selection.
func transformItem(b *pdb.Batch, item any, m pixel.Matrix) {
	const nearest, cubic, forward, grow = 0, 2, 0, 0
	// GIMP's cubic softens even a picture whose pixels only change places.
	interpolation := cubic
	if m.Exact() {
		interpolation = nearest
	}
	b.Call("gimp-context-set-interpolation", interpolation)
	b.Call("gimp-context-set-transform-direction", forward)
	b.Call("gimp-context-set-transform-resize", grow)
	b.Call("gimp-item-transform-matrix", item, m.A, m.B, m.X, m.C, m.D, m.Y, 0, 0, 1)
}

func (e *editor) transformInGIMP(ctx context.Context, n *node, matrix pixel.Matrix) error {
	if err := e.limits.CheckPicture(matrix.Cover(n.Bounds).Size(), e.live.layout()); err != nil {
		return err
	}
	if err := e.flush(ctx); err != nil {
		return err
	}
	if err := e.touch(ctx, only(n.Tattoo)); err != nil {
		return err
	}
	var b pdb.Batch
	transformItem(&b, n.item, matrix)
	if err := e.unselected(ctx, true, func() error { return e.change(ctx, &b) }); err != nil {
		return err
	}
	defer e.refold()
	return e.survey(ctx, only(n.Tattoo))
}

func (e *editor) moveLayers(ctx context.Context, layers []*node, move host.Move) error {
	for i, n := range slices.Clone(layers) {
		if err := e.moveLayer(job.Part(ctx, i, len(layers), "Transforming layers"), e.layer(n.Tattoo), move); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) moveLayer(ctx context.Context, n *node, move host.Move) (err error) {
	m := move.Matrix
	if n.bakedAdjustment() {
		if n, err = e.unbake(ctx, n); err != nil {
			return err
		}
	}
	shifts := m.Exact() && m.A == 1 && m.D == 1
	if n.Filters != nil && !shifts {
		if n, err = e.readyFilters(ctx, n, m); err != nil {
			return err
		}
	}
	switch {
	case n.Group, n.bakedAdjustment():
		return e.keepingMask(ctx, n, &move, func(old *mask) error {
			painted, err := old.painted(ctx)
			if err != nil {
				return err
			}
			area := move.After
			if !painted.Empty() {
				area = area.Union(move.Affordable(painted, m.Cover(painted), e.note))
			}
			if err := e.cover(ctx, n, area); err != nil {
				return err
			}
			return e.moveLayers(ctx, n.Layers, move)
		})
	case shifts:
		n.Bounds = n.Bounds.Add(image.Pt(int(m.X), int(m.Y)))
		return nil
	case n.kind() == host.TextLayer:
		return e.moveText(ctx, n, move)
	case !e.live.portable():
		e.note("This image is linear or has more than 16 bits, so GIMP resampled it in its own way, in linear light.")
		return e.transformInGIMP(ctx, n, m)
	}
	return e.keepingMask(ctx, n, &move, func(*mask) error { return e.movePixels(ctx, n, move) })
}

// cover makes a group or an unbaked adjustment, and so its mask, reach over an area.
func (e *editor) cover(ctx context.Context, n *node, area image.Rectangle) error {
	if n.Group {
		if n.extent != nil && n.extent.Bounds != area {
			n.extent = newExtent(area)
		}
		return nil
	}
	if err := e.limits.CheckPicture(area.Size(), e.live.layout()); err != nil {
		return err
	}
	var b pdb.Batch
	resizeLayer(&b, n, area)
	return e.rework(ctx, n.Tattoo, &b)
}

// readyFilters bakes the filters that a transform would leave behind. Any but Easel's own may have a direction, a size
// or a region, and the PDB does not tell the region.
func (e *editor) readyFilters(ctx context.Context, n *node, m pixel.Matrix) (*node, error) {
	// A resize rounds each side on its own.
	const uneven = 0.02
	even := math.Abs(math.Hypot(m.A, m.C)/math.Hypot(m.B, m.D)-1) < uneven
	switch kind := n.kind(); {
	case kind == host.AdjustmentLayer, kind == host.PixelLayer && n.blurred() && even && e.live.portable():
		return n, nil
	case kind == host.GroupLayer:
		return nil, fault.New(fault.Unsupported, "the live filters of the group %q cannot follow the transform", n.Name).
			WithHint("Collapse the group with layer_merge first, or ask the user to remove its filters.")
	case kind == host.TextLayer:
		e.note("The text %q is pixels now, so that its filters keep their look.", n.Name)
		n.retag(func(t *tag) { t.Text = nil })
	}
	err := e.keepingMask(ctx, n, nil, func(old *mask) error {
		// GIMP's mask hides whatever a filter draws past the layer's edges.
		if old != nil {
			old.reveals = false
		}
		_, err := e.mergeFilters(ctx, n, "cannot follow the transform")
		return err
	})
	return e.layer(n.Tattoo), err
}

func (e *editor) movePixels(ctx context.Context, n *node, move host.Move) error {
	m := move.Matrix
	stored, err := e.readLayer(ctx, n, n.Bounds)
	if err != nil {
		return err
	}
	original, err := pixel.Render(ctx, stored, n.Bounds)
	if err != nil {
		return err
	}
	repeat, area := move.Edges(n.Bounds, original.Layout().Alpha)
	area = move.Affordable(n.Bounds, area, e.note)
	if area.Empty() {
		return e.empty(ctx, n)
	}
	if err := e.limits.CheckPicture(area.Size(), e.live.layout()); err != nil {
		return err
	}
	moved, err := move.Resample(ctx, host.Surround(original, repeat, false), original.Layout().Alpha, area)
	if err != nil {
		return err
	}
	if n.blurred() && !m.Exact() {
		radii := n.tag().Blurs
		for i := range radii {
			radii[i] *= math.Hypot(m.A, m.C)
		}
		return e.blurLive(ctx, n, moved, radii)
	}
	return e.repaint(ctx, n, area, moved)
}

// empty leaves one transparent pixel, which is as near as GIMP comes to a layer without any.
func (e *editor) empty(ctx context.Context, n *node) error {
	speck := image.Rect(0, 0, 1, 1)
	return e.repaint(ctx, n, speck, pixel.Solid(speck, e.live.layout(), pixel.Color{}))
}

func (e *editor) crop(ctx context.Context, op host.Crop) error {
	if err := e.reshape(ctx, pixel.Translation(float64(-op.Rect.Min.X), float64(-op.Rect.Min.Y)), op.Rect.Size()); err != nil || !op.Trim {
		return err
	}
	for _, n := range slices.Collect(walk(e.layers)) {
		if err := e.trim(ctx, e.layer(n.Tattoo)); err != nil {
			return err
		}
	}
	return nil
}

// trim cuts off what a layer has past the canvas.
func (e *editor) trim(ctx context.Context, n *node) error {
	canvas := e.live.bounds()
	kept := n.Bounds.Intersect(canvas)
	switch {
	case kept == n.Bounds, n.kind() == host.TextLayer:
		return nil
	case n.Group, n.bakedAdjustment():
		return e.keepingMask(ctx, n, nil, func(*mask) error { return e.cover(ctx, n, canvas) })
	case kept.Empty():
		return e.empty(ctx, n)
	}
	var b pdb.Batch
	resizeLayer(&b, n, kept)
	return e.rework(ctx, n.Tattoo, &b)
}
