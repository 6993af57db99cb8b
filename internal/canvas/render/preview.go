package render

import (
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

// Fit stores the frame's area of a source, at the origin and at a size.
func (f Frame) Fit(ctx context.Context, src pixel.Source, size image.Point) (*pixel.Image, error) {
	if size == f.Area.Size() {
		m, err := pixel.Render(ctx, src, f.Area)
		if err != nil {
			return nil, err
		}
		return m.Moved(f.Area.Min.Mul(-1)), nil
	}
	cell := float64(int(1) << f.Level)
	toView := pixel.Scaling(cell, cell).Then(pixel.Translation(float64(-f.Area.Min.X), float64(-f.Area.Min.Y))).Then(host.Scaling(f.Area.Size(), size))
	return resample.Transform(ctx, pixel.Extend(src, pixel.Halved(f.Area, f.Level), pixel.AllSides), toView, image.Rectangle{Max: size})
}

// Preview is the scene's layers as Fit stores them. It keeps what lies below an edit in the frame's Cache, which it
// needs. What the cache holds never changes the result.
func (f Frame) Preview(ctx context.Context, size image.Point) (*pixel.Image, error) {
	// A reduced picture is adjusted after it has been averaged anyway, so the adjustments on top may wait until it has its final size.
	layers, top := f.Scene.Layers, 0
	for f.Level > 0 && top < len(layers) && adjustsEvenly(layers[top]) {
		top++
	}
	lower := f
	if top > 0 {
		lower.Depth = f.Scene.Depth
	}
	below, err := lower.fitted(ctx, layers[top:], size)
	if err != nil || top == 0 {
		return below, err
	}
	nodes, err := f.plan(ctx, layers[:top])
	if err != nil {
		return nil, err
	}
	layout := below.Layout()
	layout.Depth = f.Depth
	return pixel.Render(ctx, pixel.Func(layout, func(dst *pixel.Block) {
		below.Read(dst)
		stage{}.draw(dst, nodes)
	}), below.Bounds())
}

// adjustsEvenly reports whether a layer does the same to a colour wherever that lies.
func adjustsEvenly(l *scene.Layer) bool {
	return l.Kind == host.AdjustmentLayer && !l.Clipped && !l.Mask.Enabled && !l.Vector.Enabled && plain(l) && l.Blending.Knockout == 0
}

// view is all that a composite depends on, besides its layers.
type view struct {
	canvas image.Point
	area   image.Rectangle
	level  int
	layout pixel.Layout
}

func (f Frame) view(alpha bool) view {
	return view{f.Scene.Size, f.Area, f.Level, pixel.Layout{Depth: f.Depth, Gray: f.Scene.Gray, Alpha: alpha}}
}

// fitting is the last stack that was fitted.
type fitting struct {
	view
	layers []*scene.Layer
	image  *pixel.Image
}

func (f Frame) fitted(ctx context.Context, layers []*scene.Layer, size image.Point) (*pixel.Image, error) {
	last := &f.Cache.fitting
	if last.image != nil && last.view == f.view(true) && last.image.Bounds().Size() == size && slices.Equal(last.layers, layers) {
		return last.image, nil
	}
	nodes, layout, err := f.planStack(ctx, layers)
	if err != nil {
		return nil, err
	}
	src, err := f.Cache.backdrop.under(ctx, f.view(layout.Alpha), nodes)
	if err != nil {
		return nil, err
	}
	m, err := f.fitSeamless(ctx, layers, nodes, src, size)
	*last = fitting{f.view(true), layers, m}
	return m, err
}

// backdrop is the composite of the lowest nodes. It stays in working samples, so that drawing the others on it gives
// exactly what drawing them all does.
type backdrop struct {
	view
	// last are the nodes that were drawn last time, and block holds the lowest count of them.
	last  []identity
	count int
	block *pixel.Block
}

// identity is what a node was made from.
type identity struct {
	layers []*scene.Layer
	base   bool
}

func (n *node) identity() identity {
	id := identity{[]*scene.Layer{n.layer}, n.base}
	for _, clipped := range n.clipped {
		id.layers = append(id.layers, clipped.layer)
	}
	return id
}

const (
	// Fewer nodes are drawn about as quickly as a backdrop is copied.
	fewestInBackdrop = 3
	largestBackdrop  = 2048 * 2048
)

// under returns the nodes' composite, and takes those that have not changed since last time for the backdrop. The
// source lasts until the next call.
func (b *backdrop) under(ctx context.Context, v view, nodes []*node) (pixel.Source, error) {
	rect := pixel.Halved(v.area, v.level)
	if b.view != v {
		*b = backdrop{view: v}
	}
	now, same := make([]identity, len(nodes)), 0
	for i, n := range nodes {
		now[i] = n.identity()
		if same == i && i < len(b.last) && now[i].base == b.last[i].base && slices.Equal(now[i].layers, b.last[i].layers) {
			same++
		}
	}
	held := b.count
	if b.last, b.count = now, 0; same < fewestInBackdrop || rect.Dx()*rect.Dy() > largestBackdrop || slices.ContainsFunc(nodes, knocksOut) {
		b.block = nil
		return composite(nodes, v.layout), nil
	}
	if b.block == nil {
		b.block = pixel.NewBlock(rect, v.layout)
	}
	if held > same {
		held = 0
	}
	if held < same {
		if err := b.fill(ctx, b.beneath(held, nodes[:same])); err != nil {
			return nil, err
		}
	}
	b.count = same
	return b.beneath(same, nodes), nil
}

// beneath is the nodes' composite, given that the block holds so many of them.
func (b *backdrop) beneath(held int, nodes []*node) pixel.Source {
	if held == 0 {
		return composite(nodes, b.layout)
	}
	return pixel.Func(b.layout, func(dst *pixel.Block) {
		dst.Copy(b.block)
		stage{}.draw(dst, nodes[held:])
	})
}

func (b *backdrop) fill(ctx context.Context, src pixel.Source) error {
	const side = pixel.TileSize
	rect := b.block.Rect
	across, down := (rect.Dx()+side-1)/side, (rect.Dy()+side-1)/side
	return pixel.Parallel(ctx, across*down, func(i int) error {
		piece := pixel.NewBlock(image.Rect(0, 0, side, side).Add(image.Pt(i%across, i/across).Mul(side).Add(rect.Min)).Intersect(rect), b.layout)
		defer piece.Release()
		src.Read(piece)
		b.block.Copy(piece)
		return nil
	})
}

// previewBytes is the memory that Preview keeps.
func (c *Cache) previewBytes() (bytes int64) {
	if c.fitting.image != nil {
		bytes = c.fitting.image.Bytes()
	}
	if block := c.backdrop.block; block != nil {
		bytes += int64(4 * len(block.Planes) * len(block.Planes[0]))
	}
	return bytes
}
