package codec

import (
	"context"
	"encoding/binary"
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
		start, width := index(0, 0), cell.Dx()*sample
		across, down := index(1, 0)-start, index(0, 1)-start
		for c, plane := range planes {
			y := 0
			for ; o.transpose && sample == 1 && width%8 == 0 && y+8 <= cell.Dy(); y += 8 {
				gatherEight(plane[y*width:][:8*width], stored.planes[c], start+y*down, across, down)
			}
			for ; y < cell.Dy(); y++ {
				gather(plane[y*width:][:width], stored.planes[c], start+y*down, across, layout.Depth)
			}
		}
	})
}

// gatherEight is gather for eight rows of bytes that are columns of src, so that down is 1 or -1. It transposes
// squares of 8×8 within integers.
func gatherEight(dst, src []byte, start, across, down int) {
	width := len(dst) / 8
	first, stride := 0, width
	if down < 0 {
		start, first, stride = start-7, 7*width, -width
	}
	swap := func(a, b uint64, bits int, mask uint64) (uint64, uint64) {
		differing := (a>>bits ^ b) & mask
		return a ^ differing<<bits, b ^ differing
	}
	for x := 0; x < width; x += 8 {
		// Each of these is a half of the square, with its four rows transposed in groups of four bytes.
		half := func(at int) (a, b, c, d uint64) {
			load := func(at int) uint64 { return binary.LittleEndian.Uint64(src[at : at+8]) }
			a, b = swap(load(at), load(at+across), 8, 0x00ff00ff00ff00ff)
			c, d = swap(load(at+2*across), load(at+3*across), 8, 0x00ff00ff00ff00ff)
			a, c = swap(a, c, 16, 0x0000ffff0000ffff)
			b, d = swap(b, d, 16, 0x0000ffff0000ffff)
			return a, b, c, d
		}
		store := func(at int, left, right uint64) {
			upper, lower := swap(left, right, 32, 0x00000000ffffffff)
			binary.LittleEndian.PutUint64(dst[at:at+8], upper)
			binary.LittleEndian.PutUint64(dst[at+4*stride:at+4*stride+8], lower)
		}
		a, b, c, d := half(start + x*across)
		e, f, g, h := half(start + (x+4)*across)
		store(first+x, a, e)
		store(first+x+stride, b, f)
		store(first+x+2*stride, c, g)
		store(first+x+3*stride, d, h)
	}
}
