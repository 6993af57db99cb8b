package render

import (
	"context"
	"image"
	"maps"
	"slices"
	"sync"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/resample"
)

// A seam is where layers meet edge to edge. Reduced apart, each covers part of a pixel there, and one over the other
// they leave some of it transparent. Only the full size tells that from translucent layers that overlap.

// patchLevel makes a patch 32 reduced pixels a side.
const patchLevel = 5

// Draft is Fit for a stack of layers, given top first.
func (f Frame) Draft(ctx context.Context, layers []*scene.Layer, size image.Point) (*pixel.Image, error) {
	nodes, layout, err := f.planStack(ctx, layers)
	if err != nil {
		return nil, err
	}
	return f.fitSeamless(ctx, layers, nodes, composite(nodes, layout), size)
}

// fitSeamless is Fit for the composite of the layers' nodes. It draws what may be a seam at full size.
func (f Frame) fitSeamless(ctx context.Context, layers []*scene.Layer, nodes []*node, src pixel.Source, size image.Point) (*pixel.Image, error) {
	layout := src.Layout()
	if f.Level == 0 || !layout.Alpha || len(nodes) == 1 && nodes[0].children == nil {
		return f.Fit(ctx, src, size)
	}
	var mu sync.Mutex
	patches := map[image.Rectangle]*pixel.Block{}
	m, err := f.Fit(ctx, pixel.Func(layout, func(dst *pixel.Block) {
		src.Read(dst)
		for _, rect := range f.patchesAt(dst.Rect) {
			if mayHaveSeam(dst, rect.Intersect(dst.Rect), nodes) {
				mu.Lock()
				patches[rect] = nil
				mu.Unlock()
			}
		}
	}), size)
	if err != nil || len(patches) == 0 {
		return m, err
	}
	if err := f.drawPatches(ctx, layers, layout, patches); err != nil {
		return nil, err
	}
	return f.Fit(ctx, pixel.Func(layout, func(dst *pixel.Block) {
		src.Read(dst)
		for _, rect := range f.patchesAt(dst.Rect) {
			if patch := patches[rect]; patch != nil {
				dst.Copy(patch)
			}
		}
	}), size)
}

// patchesAt returns the squares of a fixed grid that a rectangle touches, cut to the frame's area.
func (f Frame) patchesAt(rect image.Rectangle) (patches []image.Rectangle) {
	area := pixel.Halved(f.Area, f.Level)
	grid := pixel.Halved(rect.Intersect(area), patchLevel)
	for y := grid.Min.Y; y < grid.Max.Y; y++ {
		for x := grid.Min.X; x < grid.Max.X; x++ {
			patches = append(patches, image.Rect(x<<patchLevel, y<<patchLevel, (x+1)<<patchLevel, (y+1)<<patchLevel).Intersect(area))
		}
	}
	return patches
}

// drawPatches fills each patch with the layers composited first, and reduced afterwards.
func (f Frame) drawPatches(ctx context.Context, layers []*scene.Layer, layout pixel.Layout, patches map[image.Rectangle]*pixel.Block) error {
	full, rects := f, slices.Collect(maps.Keys(patches))
	var needed image.Rectangle
	for _, rect := range rects {
		patches[rect], needed = pixel.NewBlock(rect, layout), needed.Union(rect)
	}
	full.Level, full.Area = 0, image.Rectangle{needed.Min.Mul(1 << f.Level), needed.Max.Mul(1 << f.Level)}.Intersect(f.Area)
	exact, err := full.Stack(ctx, layers)
	if err != nil {
		return err
	}
	exact = pixel.Extend(exact, full.Area, pixel.AllSides)
	return pixel.Parallel(ctx, len(rects), func(i int) error {
		m, err := resample.Reduce(ctx, exact, f.Level, rects[i])
		if err == nil {
			m.As(layout).Read(patches[rects[i]])
		}
		return err
	})
}

// mayHaveSeam reports whether a part of the nodes' composite has a translucent pixel that they could fill side by side.
func mayHaveSeam(drawn *pixel.Block, part image.Rectangle, nodes []*node) bool {
	const (
		// However many layers share a pixel, they cover more than 1 - 1/e of it.
		faintest = 0.6
		// whole and noise allow for the rounding of each reduction.
		whole, noise = 0.98, 1e-5
	)
	var sum *pixel.Block
	for y := part.Min.Y; y < part.Max.Y; y++ {
		for x, alpha := range drawn.Span(len(drawn.Color), part.Min.X, part.Max.X, y) {
			if alpha < faintest || alpha > 1-noise {
				continue
			}
			if sum == nil {
				sum = sideBySide(nodes, part)
				defer sum.Release()
			}
			if sum.Row(0, y)[x] > max(whole, alpha+noise) {
				return true
			}
		}
	}
	return false
}

// sideBySide returns how much of each pixel the nodes would cover if none overlapped another.
func sideBySide(nodes []*node, rect image.Rectangle) *pixel.Block {
	sum := pixel.NewBlock(rect, pixel.Layout{Gray: true})
	sum.Clear()
	for _, n := range nodes {
		if n.adjust != nil || !n.bounds.Overlaps(rect) {
			continue
		}
		var own *pixel.Block
		if n.pixels == nil {
			own = sideBySide(n.children, rect)
		} else {
			own = pixel.NewBlock(rect, pixel.Layout{Gray: n.pixels.Layout().Gray, Alpha: true})
			n.pixels.Read(own)
		}
		cover := own.Planes[len(own.Planes)-1]
		multiply(cover, n.masks, rect)
		n.fade(cover, rect)
		kernel.MultiplyAdd(cover, n.fill, 0)
		for i, share := range cover {
			sum.Color[0][i] += share
		}
		own.Release()
	}
	return sum
}
