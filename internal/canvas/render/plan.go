// Package render composites a scene. The result is a pixel.Source, so it is computed block by block, on all cores,
// and only where somebody reads it.
package render

import (
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/tone"
)

// Frame is what to render for.
type Frame struct {
	Scene *scene.Scene
	Depth pixel.Depth
	// Profile is the document's, or nil for sRGB.
	Profile *icc.Profile
	// Level is how many times the canvas is halved. Sources are in the coordinates of the halved canvas.
	Level int
	// Area, at full size, is all that will be read. Layers outside it are not loaded.
	Area image.Rectangle
}

// node is a visible layer, ready to draw.
type node struct {
	// bounds holds all that the node can change.
	bounds  image.Rectangle
	mode    blend.Mode
	opacity float32
	mask    pixel.Source
	// One of pixels, adjust and children is the content.
	pixels *pixel.Image
	adjust func(color [][]float32)
	// children and clipped are bottom first.
	children, clipped []*node
}

var everywhere = image.Rect(math.MinInt32, math.MinInt32, math.MaxInt32, math.MaxInt32)

// Stack composites layers, given top first, over nothing.
func (f Frame) Stack(ctx context.Context, layers []*scene.Layer) (pixel.Source, error) {
	layout := pixel.Layout{Depth: f.Depth, Gray: f.Scene.Gray, Alpha: true}
	if i := slices.IndexFunc(layers, f.hidesAllBelow); i >= 0 {
		layers, layout.Alpha = layers[:i+1], false
	}
	nodes, err := f.plan(ctx, layers)
	if err != nil {
		return nil, err
	}
	if len(nodes) == 1 && nodes[0].pixels != nil && nodes[0].plain() {
		return nodes[0].pixels.As(layout), nil
	}
	return pixel.Func(layout, func(dst *pixel.Block) { drawIsolated(dst, nodes) }), nil
}

func (f Frame) hidesAllBelow(l *scene.Layer) bool {
	return l.Visible && !l.Clipped && l.Opacity == 100 && l.Blend == blend.Normal && !l.Mask.Enabled &&
		l.Pixels.Raster != nil && !l.Pixels.Raster.Layout.Alpha && f.Area.Union(f.Scene.Bounds()).In(l.Pixels.Bounds())
}

// Mask returns a mask as it acts: 1 where the layer shows.
func (f Frame) Mask(ctx context.Context, mask scene.Mask) (pixel.Source, error) {
	m, err := mask.Pixels.Reduced(ctx, f.Level, f.Scene.Bounds(), true)
	if err != nil {
		return nil, err
	}
	if !mask.Inverted {
		return m.As(pixel.MaskLayout(f.Depth)), nil
	}
	return pixel.Func(pixel.MaskLayout(f.Depth), func(dst *pixel.Block) {
		m.Read(dst)
		kernel.MultiplyAdd(dst.Color[0], -1, 1)
	}), nil
}

func (f Frame) plan(ctx context.Context, layers []*scene.Layer) ([]*node, error) {
	var nodes []*node
	var base *node
	for i, layer := range slices.Backward(layers) {
		clipped := layer.Clipped && i < len(layers)-1
		if clipped && base == nil {
			continue
		}
		n, err := f.node(ctx, layer)
		switch {
		case err != nil:
			return nil, err
		case !clipped:
			if base = n; n != nil {
				nodes = append(nodes, n)
			}
		case n != nil:
			base.clipped = append(base.clipped, n)
		}
	}
	return nodes, nil
}

// node returns nil for a layer that changes nothing in the frame's area.
func (f Frame) node(ctx context.Context, layer *scene.Layer) (*node, error) {
	reach := Reach(layer, true)
	// The margin is for a filter that reads a little past the area.
	if !layer.Visible || layer.Opacity == 0 || !reach.Overlaps(f.Area.Inset(-16<<f.Level)) {
		return nil, nil
	}
	n := &node{bounds: scene.Shrink(reach, f.Level), mode: layer.Blend, opacity: float32(layer.Opacity / 100)}
	var err error
	switch layer.Kind {
	case host.GroupLayer:
		n.children, err = f.plan(ctx, layer.Children)
	case host.AdjustmentLayer:
		n.adjust, err = layer.Adjustment.Compile(tone.Encoding{Depth: f.Scene.Depth, Profile: f.Profile})
	default:
		n.pixels, err = layer.Pixels.Reduced(ctx, f.Level, f.Scene.Bounds(), false)
	}
	if err == nil && layer.Mask.Enabled {
		n.mask, err = f.Mask(ctx, layer.Mask)
	}
	return n, err
}

// Reach bounds what a layer shows. With adjustments, it also bounds what the layer changes below itself.
func Reach(layer *scene.Layer, adjustments bool) image.Rectangle {
	reach := layer.Pixels.Bounds()
	if layer.Kind == host.AdjustmentLayer && adjustments {
		reach = everywhere
	}
	for _, child := range layer.Children {
		if child.Visible && !child.Clipped {
			reach = reach.Union(Reach(child, adjustments))
		}
	}
	if layer.Mask.Enabled && !layer.Mask.Inverted {
		reach = reach.Intersect(layer.Mask.Pixels.Bounds())
	}
	return reach
}
