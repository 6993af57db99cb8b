// Package render composites a scene. The result is a pixel.Source, so it is computed block by block, on all cores,
// and only where somebody reads it.
package render

import (
	"context"
	"image"
	"iter"
	"math"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/formula"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd/setting"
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
	// Sparing loads only those tiles of a large layer or mask that are near the area.
	Sparing bool
	// Approximate leaves out what cannot be drawn. Otherwise that is an error.
	Approximate bool
	// Cache may be nil.
	Cache *Cache
}

// node is a visible layer, ready to draw.
type node struct {
	layer *scene.Layer
	// bounds holds all that the node can change.
	bounds        image.Rectangle
	mode          blend.Mode
	opacity, fill float32
	// masks shape the content, and veils hide it together with its style.
	masks, veils []pixel.Source
	style        *effect.Prepared
	setting.Blending
	// One of pixels, adjust and children is the content.
	pixels *pixel.Image
	adjust tone.Func
	// children and clipped are bottom first.
	children, clipped []*node
	// base is true if layers are clipped to the node, even ones with nothing to draw here.
	base bool
	// text is true if the node mixes with the backdrop as Photoshop's text does.
	text bool
	// background is true of the layer that a deep knockout stops at.
	background bool
}

var everywhere = image.Rect(math.MinInt32, math.MinInt32, math.MaxInt32, math.MaxInt32)

// Picture is the scene's composite, or the one that its file stores.
func (f Frame) Picture(ctx context.Context) (pixel.Source, error) {
	if f.Scene.Stored.Raster == nil {
		return f.Stack(ctx, f.Scene.Layers)
	}
	stored := scene.NewLayer(0, "", host.PixelLayer)
	stored.Pixels = f.Scene.Stored
	return f.Stack(ctx, []*scene.Layer{stored})
}

// Stack composites layers, given top first, over nothing.
func (f Frame) Stack(ctx context.Context, layers []*scene.Layer) (pixel.Source, error) {
	nodes, layout, err := f.planStack(ctx, layers)
	if err != nil {
		return nil, err
	}
	return composite(nodes, layout), nil
}

func (f Frame) planStack(ctx context.Context, layers []*scene.Layer) ([]*node, pixel.Layout, error) {
	if err := f.check(layers); err != nil {
		return nil, pixel.Layout{}, err
	}
	layers, opaque := f.exposed(layers)
	nodes, err := f.plan(ctx, layers)
	if len(nodes) > 0 {
		lowest := layers[len(layers)-1]
		nodes[0].background = lowest.Visible && f.Scene.IsBackground(lowest)
	}
	return nodes, pixel.Layout{Depth: f.Depth, Gray: f.Scene.Gray, Alpha: !opaque}, err
}

func composite(nodes []*node, layout pixel.Layout) pixel.Source {
	if len(nodes) == 1 && nodes[0].pixels != nil && nodes[0].itself() && nodes[0].clipped == nil {
		return nodes[0].pixels.As(layout)
	}
	return pixel.Func(layout, func(dst *pixel.Block) { drawIsolated(dst, nodes) })
}

// exposed leaves out the layers under one that covers everything, and reports whether there is such a layer.
func (f Frame) exposed(layers []*scene.Layer) ([]*scene.Layer, bool) {
	for i, l := range layers {
		for inner := range scene.Walk(layers[i : i+1]) {
			if inner.Blending.Knockout != 0 {
				return layers, false
			}
		}
		if l.Visible && !l.Clipped && l.Opacity == 100 && l.Blend == blend.Normal && plain(l) && !l.Mask.Enabled && !l.Vector.Enabled &&
			l.Pixels.Raster != nil && !l.Pixels.Raster.Layout.Alpha && f.Area.Union(f.Scene.Bounds()).In(l.Pixels.Bounds()) {
			return layers[:i+1], true
		}
	}
	return layers, false
}

// plain reports whether a layer has no style, fill or advanced blending that could let the backdrop through.
func plain(l *scene.Layer) bool {
	return l.Style == nil && l.Fill == nil && l.Blending.Conditions == nil && l.Blending.Spared == [3]bool{}
}

// Mask returns a mask as it acts: 1 where the layer shows.
func (f Frame) Mask(ctx context.Context, mask scene.Mask) (pixel.Source, error) {
	m, err := mask.Pixels.Feathered(ctx, f.sight(), mask.Feather)
	if err != nil {
		return nil, err
	}
	if !mask.Inverted && mask.Lift == 0 {
		return m.As(pixel.MaskLayout(f.Depth)), nil
	}
	offset := float32(mask.Lift) / math.MaxUint8
	scale := 1 - offset
	if mask.Inverted {
		scale, offset = -scale, 1
	}
	return pixel.Func(pixel.MaskLayout(f.Depth), func(dst *pixel.Block) {
		m.Read(dst)
		kernel.MultiplyAdd(dst.Color[0], scale, offset)
	}), nil
}

// shown yields the indexes of the layers that can be seen, bottom first, each with whether it is clipped to the last that was not.
func shown(layers []*scene.Layer) iter.Seq2[int, bool] {
	return func(yield func(int, bool) bool) {
		baseShown := false
		for i, layer := range slices.Backward(layers) {
			clipped, visible := layer.Clipped && i < len(layers)-1, layer.Visible && layer.Opacity > 0
			if !clipped {
				baseShown = visible
			}
			if visible && baseShown && !yield(i, clipped) {
				return
			}
		}
	}
}

func (f Frame) plan(ctx context.Context, layers []*scene.Layer) ([]*node, error) {
	var nodes []*node
	var base *node
	for i, clipped := range shown(layers) {
		if clipped && base == nil {
			continue
		}
		n, err := f.node(ctx, layers[i])
		switch {
		case err != nil:
			return nil, err
		case !clipped:
			if base = n; n != nil {
				nodes = append(nodes, n)
			}
		case n != nil:
			base.base, base.clipped = true, append(base.clipped, n)
		default:
			base.base = true
		}
	}
	return nodes, nil
}

// seen is the area with a margin, for a filter that reads a little past it.
func (f Frame) seen() image.Rectangle { return f.Area.Inset(-16 << f.Level) }

func (f Frame) sight() scene.Sight {
	sight := scene.Sight{Level: f.Level, Canvas: f.Scene.Bounds(), Area: everywhere}
	if f.Sparing {
		sight.Area = f.seen()
	}
	return sight
}

// node returns nil for a layer that changes nothing in the frame's area.
func (f Frame) node(ctx context.Context, layer *scene.Layer) (*node, error) {
	reach := Reach(layer, true)
	if !reach.Overlaps(f.seen()) {
		return nil, nil
	}
	n, err := f.bareNode(ctx, layer)
	if err != nil {
		return nil, err
	}
	n.bounds, n.mode, n.Blending = pixel.Halved(reach, f.Level), layer.Blend, layer.Blending
	n.opacity, n.fill = float32(layer.Opacity/100), float32(layer.FillOpacity()/100)
	// A reduced pixel is mostly of whole ones, which no gamma changes.
	n.text = layer.TextGamma && f.Level == 0
	if style := drawable(layer); style != nil {
		n.style, err = f.prepare(ctx, layer, style)
	}
	return n, err
}

// bareNode has a layer's content and masks.
func (f Frame) bareNode(ctx context.Context, layer *scene.Layer) (n *node, err error) {
	n = &node{layer: layer}
	switch {
	case layer.Kind == host.GroupLayer:
		n.children, err = f.plan(ctx, f.withArtboard(layer))
	case layer.Adjustment != nil:
		n.adjust, err = f.compile(*layer.Adjustment)
	case layer.Kind == host.AdjustmentLayer:
		n.adjust = func([][]float32) {}
	default:
		n.pixels, err = layer.Pixels.Reduced(ctx, f.sight())
	}
	for _, m := range f.masksOf(layer) {
		if err != nil {
			break
		}
		var mask pixel.Source
		if mask, err = f.Mask(ctx, m.Mask); m.veil {
			n.veils = append(n.veils, mask)
		} else {
			n.masks = append(n.masks, mask)
		}
	}
	return n, err
}

// compile gives an adjustment whole tones in an 8-bit picture, as Photoshop does. A steep one would magnify the rest.
func (f Frame) compile(adjustment tone.Adjustment) (tone.Func, error) {
	adjust, err := adjustment.Compile(tone.Encoding{Depth: f.Scene.Depth, Profile: f.Profile})
	if f.Depth != pixel.Depth8 || f.Scene.Depth != pixel.Depth8 || f.Level > 0 {
		return adjust, err
	}
	return func(color [][]float32) {
		for _, plane := range color {
			formula.Staircase(plane, plane, math.MaxUint8, 0.5, 1.0/math.MaxUint8)
		}
		adjust(color)
	}, err
}

type activeMask struct {
	scene.Mask
	veil bool
}

func ownMasks(layer *scene.Layer) [2]activeMask {
	return [...]activeMask{{layer.Mask, layer.Blending.MaskHidesEffects}, {layer.Vector, layer.Blending.VectorHidesEffects}}
}

// masksOf lists the masks that hide something.
func (f Frame) masksOf(layer *scene.Layer) (masks []activeMask) {
	for _, m := range ownMasks(layer) {
		if m.Enabled && (!m.Inverted || m.Pixels.Raster != nil) {
			masks = append(masks, m)
		}
	}
	if layer.Artboard != nil {
		inside := pixel.Solid(f.board(layer), pixel.MaskLayout(pixel.Depth8), pixel.Color{R: 1})
		masks = append(masks, activeMask{scene.Mask{Pixels: scene.Place(inside)}, true})
	}
	return masks
}

// board is the part of a group's artboard that will be read. A file may declare any size.
func (f Frame) board(group *scene.Layer) image.Rectangle {
	return group.Artboard.Rect.Intersect(f.seen())
}

// withArtboard returns a group's contents, above the colour of its artboard if it has one.
func (f Frame) withArtboard(group *scene.Layer) []*scene.Layer {
	if group.Artboard == nil || group.Artboard.Color == nil {
		return group.Children
	}
	board, c := scene.NewLayer(0, "", host.PixelLayer), group.Artboard.Color
	layout := pixel.Layout{Depth: pixel.Depth16, Gray: c[0] == c[1] && c[1] == c[2]}
	board.Pixels = scene.Place(pixel.Solid(f.board(group), layout, pixel.Color{R: c[0], G: c[1], B: c[2], A: 1}))
	return append(slices.Clip(group.Children), board)
}

// Reach bounds what a layer shows. With adjustments, it also bounds what the layer changes below itself.
func Reach(layer *scene.Layer, adjustments bool) image.Rectangle {
	reach := shapeReach(layer, adjustments)
	if layer.Style != nil && !reach.Empty() && reach != everywhere {
		reach = reach.Inset(-layer.Style.Reach())
	}
	return reach
}

// shapeReach is Reach without the layer's own style.
func shapeReach(layer *scene.Layer, adjustments bool) image.Rectangle {
	reach := layer.Pixels.Bounds()
	if layer.Kind == host.AdjustmentLayer && adjustments {
		reach = everywhere
	}
	for _, child := range layer.Children {
		if child.Visible && !child.Clipped {
			reach = reach.Union(Reach(child, adjustments))
		}
	}
	if layer.Artboard != nil {
		reach = layer.Artboard.Rect
	}
	for _, m := range ownMasks(layer) {
		if m.Enabled && !m.Inverted && m.Lift == 0 && (!m.veil || layer.Style == nil) {
			reach = reach.Intersect(m.Pixels.Bounds().Inset(-scene.FeatherReach(m.Feather)))
		}
	}
	return reach
}
