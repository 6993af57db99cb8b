package codec

import (
	"context"
	"image"
	"sync"
	"sync/atomic"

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

// stripRows is few enough for a strip to stay in the cache while its columns become rows.
const stripRows = 32

// strip is the stored rectangle behind a run of upright rows. It lives from its first row's use to its last.
type strip struct {
	load   sync.Once
	used   atomic.Int32
	planes *[][]byte
}

// upright tiles a raster. Only one strip for each core is held beside the two pictures.
func upright(ctx context.Context, pixels raster, size image.Point, layout pixel.Layout, o orientation) (*pixel.Image, error) {
	bounds, sample := image.Rectangle{Max: o.upright(size)}, layout.Depth.Bytes()
	strips := make([]strip, ceilDiv(bounds.Dy(), stripRows))
	pool := sync.Pool{New: func() any {
		return new(newPlanes(layout.Channels(), bounds.Dx()*min(stripRows, bounds.Dy())*sample))
	}}
	return pixel.FromRows(ctx, bounds, layout, func(y int, rows [][]byte) {
		s, top := &strips[y/stripRows], y-y%stripRows
		height := min(stripRows, bounds.Dy()-top)
		rect := image.Rectangle{o.stored(image.Pt(0, top), size), o.stored(image.Pt(bounds.Dx()-1, top+height-1), size)}.Canon()
		rect.Max = rect.Max.Add(image.Pt(1, 1))
		s.load.Do(func() {
			s.planes = pool.Get().(*[][]byte)
			pixels(rect, cut(*s.planes, 0, area(rect)*sample))
		})
		index := func(x int) int {
			p := o.stored(image.Pt(x, y), size).Sub(rect.Min)
			return (p.Y*rect.Dx() + p.X) * sample
		}
		for c, row := range rows {
			gather(row, (*s.planes)[c], index(0), index(1)-index(0), layout.Depth)
		}
		if int(s.used.Add(1)) == height {
			pool.Put(s.planes)
			s.planes = nil
		}
	})
}
