package render

import (
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/effect"
)

// drawable returns the part of a layer's style that can be drawn, or nil.
func drawable(layer *scene.Layer) *effect.Style {
	if layer.Style == nil || layer.Kind == host.AdjustmentLayer {
		return nil
	}
	style := *layer.Style
	style.Effects = slices.DeleteFunc(slices.Clone(style.Effects), func(e effect.Effect) bool {
		return effect.Style{Effects: []effect.Effect{e}}.Unsupported() != nil
	})
	if len(style.Effects) == 0 {
		return nil
	}
	return &style
}

func (f Frame) prepare(ctx context.Context, layer *scene.Layer, style *effect.Style) (*effect.Prepared, error) {
	if prepared := f.Cache.find(f, layer); prepared != nil {
		return prepared, nil
	}
	subject := effect.Subject{
		Box: shapeReach(layer, false), Canvas: f.Scene.Bounds(), Area: f.Area, Level: f.Level,
		Layout: pixel.Layout{Depth: f.Depth, Gray: f.Scene.Gray},
	}
	// Effects read the shape far from where they show.
	whole := f
	whole.Sparing = false
	whole.Area = subject.Box.Intersect(f.Area.Union(f.Scene.Bounds()).Inset(-effect.MaxDistance))
	n, err := whole.bareNode(ctx, layer)
	if err != nil {
		return nil, err
	}
	shape := n.alpha(f.Scene.Gray)
	if layer.Kind == host.ShapeLayer {
		if subject.Path, err = layer.Path(f.Scene.Size); err != nil {
			return nil, err
		}
	}
	if subject.Path != nil && layer.SeeThrough {
		scale := 1 / float64(int(1)<<f.Level)
		shape = subject.Path.Mapped(pixel.Scaling(scale, scale)).Mask(pixel.Depth16)
	}
	subject.Shape = pixel.Func(pixel.MaskLayout(f.Scene.Depth), func(dst *pixel.Block) {
		shape.Read(dst)
		multiply(dst.Color[0], n.masks, dst.Rect)
	})
	prepared, err := style.Prepare(ctx, subject)
	if err == nil {
		f.Cache.add(f, layer, prepared)
	}
	return prepared, err
}

// alpha is where the node's content is.
func (n *node) alpha(gray bool) pixel.Source {
	return host.AlphaOf(pixel.Func(pixel.Layout{Depth: pixel.Depth16, Gray: gray, Alpha: true}, n.content))
}

// Cache keeps the styles that were last prepared for one document, and parts of its last preview, so that a preview
// after an edit does only what the edit changed. Only the session that holds the document may use it.
type Cache struct {
	// styles are by layer number, newest first.
	styles map[int][]cachedStyle
	bytes  int64

	fitting  fitting
	backdrop backdrop
}

type cachedStyle struct {
	layer    *scene.Layer
	level    int
	layout   pixel.Layout
	size     image.Point
	area     image.Rectangle
	prepared *effect.Prepared
}

const (
	// A layer is looked at whole and in detail by turns.
	cachedViews    = 2
	maxCachedBytes = 256 << 20
)

func (c cachedStyle) follows(l *scene.Layer) bool {
	old := c.layer
	return old.Style == l.Style && old.Kind == l.Kind && old.Pixels == l.Pixels && old.Mask == l.Mask && old.Vector == l.Vector &&
		slices.Equal(old.Children, l.Children)
}

func (c *Cache) find(f Frame, layer *scene.Layer) *effect.Prepared {
	if c != nil {
		for _, s := range c.styles[layer.Number] {
			if s.follows(layer) && s.level == f.Level && s.layout == f.Scene.Layout() && s.size == f.Scene.Size && f.Area.In(s.area) {
				return s.prepared
			}
		}
	}
	return nil
}

func (c *Cache) add(f Frame, layer *scene.Layer, prepared *effect.Prepared) {
	if c == nil || c.bytes+prepared.Bytes() > maxCachedBytes {
		return
	}
	if c.styles == nil {
		c.styles = map[int][]cachedStyle{}
	}
	older := c.styles[layer.Number]
	fresh := cachedStyle{layer, f.Level, f.Scene.Layout(), f.Scene.Size, f.Area, prepared}
	c.styles[layer.Number], c.bytes = append([]cachedStyle{fresh}, older[:min(len(older), cachedViews-1)]...), c.bytes+prepared.Bytes()
}

// Trim forgets what a scene cannot use, and returns the bytes that stay in memory.
func (c *Cache) Trim(s *scene.Scene) int64 {
	old := c.styles
	if c.styles, c.bytes = map[int][]cachedStyle{}, 0; len(old) == 0 {
		return c.previewBytes()
	}
	for layer := range scene.Walk(s.Layers) {
		for _, style := range old[layer.Number] {
			if style.follows(layer) {
				c.styles[layer.Number], c.bytes = append(c.styles[layer.Number], style), c.bytes+style.prepared.Bytes()
			}
		}
	}
	return c.bytes + c.previewBytes()
}
