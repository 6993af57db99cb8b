package codec

import (
	"context"
	"image"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/pixel"
)

// orientation leads from an upright pixel to the stored one: swap x and y, then mirror the stored axes.
type orientation struct{ transpose, mirrorX, mirrorY bool }

func orientationOf(dir *ifd.Dir) orientation {
	return map[int]orientation{
		2: {mirrorX: true},
		3: {mirrorX: true, mirrorY: true},
		4: {mirrorY: true},
		5: {transpose: true},
		6: {transpose: true, mirrorY: true},
		7: {transpose: true, mirrorX: true, mirrorY: true},
		8: {transpose: true, mirrorX: true},
	}[dir.Int(ifd.Orientation, 1)]
}

func (o orientation) upright(size image.Point) image.Point {
	if o.transpose {
		return image.Pt(size.Y, size.X)
	}
	return size
}

// stored maps an upright pixel into a stored picture of the given size.
func (o orientation) stored(p, size image.Point) image.Point {
	p = o.upright(p)
	if o.mirrorX {
		p.X = size.X - 1 - p.X
	}
	if o.mirrorY {
		p.Y = size.Y - 1 - p.Y
	}
	return p
}

// upright tiles a raster.
func upright(ctx context.Context, pixels raster, size image.Point, layout pixel.Layout, o orientation) (*pixel.Image, error) {
	bounds, sample := image.Rectangle{Max: o.upright(size)}, layout.Depth.Bytes()
	if o == (orientation{}) {
		return pixel.FromCells(ctx, bounds, layout, pixels)
	}
	return pixel.FromCells(ctx, bounds, layout, func(cell image.Rectangle, planes [][]byte) {
		one := image.Pt(1, 1)
		rect := image.Rectangle{o.stored(cell.Min, size), o.stored(cell.Max.Sub(one), size)}.Canon()
		rect.Max = rect.Max.Add(one)
		stored := borrowPlanes(len(planes), len(planes[0]))
		defer stored.release()
		pixels(rect, stored.planes)
		index := func(x, y int) int {
			p := o.stored(cell.Min.Add(image.Pt(x, y)), size).Sub(rect.Min)
			return (p.Y*rect.Dx() + p.X) * sample
		}
		width := cell.Dx() * sample
		for c, plane := range planes {
			for y := range cell.Dy() {
				gather(plane[y*width:][:width], stored.planes[c], index(0, y), index(1, y)-index(0, y), layout.Depth)
			}
		}
	})
}
