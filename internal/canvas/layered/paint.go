package layered

import (
	"context"
	"image"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/vector"
	"github.com/easel/easel/internal/psd/setting"
)

// painter draws fills and paths for one canvas.
type painter struct {
	Work
	*setting.Reader
	canvas image.Rectangle
	layout pixel.Layout
}

// drawn is the part of a path that is worth drawing. Past the canvas, it leaves room for effects and feathers.
func (p painter) drawn(path vector.Path) image.Rectangle {
	const margin = 256
	return path.Bounds().Intersect(p.canvas.Inset(-margin))
}

func (p painter) drawVector(ctx context.Context, l *scene.Layer, path vector.Path) (err error) {
	mask := path.Mask(p.layout.Depth)
	if l.Vector.Inverted = path.Unbounded(); l.Vector.Inverted {
		mask = inverted(mask)
	}
	l.Vector.Pixels, err = p.place(ctx, mask, p.drawn(path))
	return err
}

// drawFill paints the whole canvas, or what a path covers.
func (p painter) drawFill(ctx context.Context, l *scene.Layer, paint setting.Paint, path *setting.VectorMask) (err error) {
	confined := path != nil && !path.Disabled
	area, bounded := p.canvas, confined && !path.Unbounded()
	if bounded {
		area = p.drawn(path.Path)
	}
	var src pixel.Source
	switch {
	case paint.Pattern != nil:
		src = paint.Pattern.Source(p.layout)
	case paint.Gradient == nil:
		src = pixel.Solid(area, p.layout, pixel.Color{R: paint.Color[0], G: paint.Color[1], B: paint.Color[2], A: 1}).Transparent()
	case paint.Gradient.Unsupported() != nil:
		return nil
	case bounded && !paint.Unaligned:
		src = paint.Gradient.Within(path.Extent()).Source(p.layout)
	case l.Mask.Enabled && !l.Mask.Inverted && l.Mask.Pixels.Raster != nil && !paint.Unaligned:
		src = paint.Gradient.In(l.Mask.Pixels.Bounds()).Source(p.layout)
	default:
		src = paint.Gradient.In(p.canvas).Source(p.layout)
	}
	if confined {
		src = through(src, path.Mask(p.layout.Depth))
	}
	l.Pixels, err = p.place(ctx, src, area)
	return err
}

// through multiplies a source's last channel, which is a picture's alpha or all of a mask, by a mask.
func through(src, mask pixel.Source) pixel.Source {
	return pixel.Func(src.Layout(), func(dst *pixel.Block) {
		amount := pixel.NewBlock(dst.Rect, mask.Layout())
		defer amount.Release()
		src.Read(dst)
		mask.Read(amount)
		kernel.Multiply(dst.Planes[len(dst.Planes)-1], amount.Color[0])
	})
}
