package measure

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/filter"
)

// edge is a point where the colour changes fastest. It is measured from the picture's centre, along and across the
// axis that it is nearer to, and turned so that a clockwise lean is a positive angle for either axis.
type edge struct {
	along, across float64
	// angle is in radians.
	angle float64
}

// edges returns the points of the edges that are nearer to horizontal, and of those nearer to vertical.
func edges(ctx context.Context, m *pixel.Image) (found [2][]edge, err error) {
	// Near the border the blur sees repeated pixels, which bend edges towards square.
	const sigma, border, faintest, prominence = 1.2, 4, 0.6 / 255, 1.2
	blurred, err := filter.GaussianBlur(ctx, pixel.Extend(m.As(deep(m.Layout())), m.Bounds(), pixel.AllSides), sigma, m.Bounds())
	if err != nil {
		return found, err
	}
	block := pixel.NewBlock(m.Bounds(), blurred.Layout())
	defer block.Release()
	blurred.Read(block)
	width, height := block.Rect.Dx(), block.Rect.Dy()
	strength := make([]float32, width*height)
	for i := width; i < len(strength)-width; i++ {
		xx, yy, _ := tensor(block, i)
		strength[i] = float32(math.Sqrt(float64(xx + yy)))
	}
	for y := border; y < height-border; y++ {
		for x := border; x < width-border; x++ {
			// The rim of the transparent corners that a rotation leaves is no line in the scene.
			i := y*width + x
			if strength[i] < faintest || block.Alpha != nil && block.Alpha[i] < 0.999 {
				continue
			}
			xx, yy, xy := tensor(block, i)
			axis, step := Horizontal, width
			if xx > yy {
				axis, step, xy = Vertical, 1, -xy
			}
			before, own, after := strength[i-step], strength[i], strength[i+step]
			// An even gradient has peaks too, made by noise, but they do not stand out.
			if own <= before || own < after || own < prominence*min(strength[i-3*step], strength[i+3*step]) {
				continue
			}
			peak := float64((before - after) / (2 * (before - 2*own + after)))
			dx, dy := float64(x)+0.5-float64(width)/2, float64(y)+0.5-float64(height)/2
			e := edge{dx, dy + peak, math.Atan2(float64(-2*xy), math.Abs(float64(yy-xx))) / 2}
			if axis == Vertical {
				e.along, e.across = dy, -dx-peak
			}
			found[axis] = append(found[axis], e)
		}
	}
	return found, ctx.Err()
}

func deep(layout pixel.Layout) pixel.Layout {
	layout.Depth = pixel.Depth16
	return layout
}

// tensor averages the products of the slopes over the colours, so that an edge between two equally bright ones counts.
func tensor(b *pixel.Block, i int) (xx, yy, xy float32) {
	width, scale := b.Rect.Dx(), 0.25/float32(len(b.Color))
	for _, plane := range b.Color {
		dx, dy := plane[i+1]-plane[i-1], plane[i+width]-plane[i-width]
		xx, yy, xy = xx+dx*dx, yy+dy*dy, xy+dx*dy
	}
	return xx * scale, yy * scale, xy * scale
}

// span is a picture's length along an axis.
func span(size image.Point, axis Axis) float64 {
	if axis == Vertical {
		return float64(size.Y)
	}
	return float64(size.X)
}
