package pdb

import (
	"context"
	"fmt"

	"github.com/easel/easel/internal/pixel"
)

// PixelBytes is the size of one pixel.
func (r *Raster) PixelBytes() int { return r.Layout.Channels() * r.Layout.Depth.Bytes() }

// Size is the length that Data has.
func (r *Raster) Size() int { return int(r.Layout.Bytes(r.Rect.Size())) }

// plane returns the samples of one channel in row y, and whatever lies between them.
func (r *Raster) plane(data []byte, channel, y int) []byte {
	return data[(y-r.Rect.Min.Y)*r.Rect.Dx()*r.PixelBytes()+channel*r.Layout.Depth.Bytes():]
}

func rasterOf(picture *pixel.Image) *Raster {
	r := &Raster{Rect: picture.Bounds(), Layout: picture.Layout()}
	r.Data = make([]byte, r.Size())
	size := r.Layout.Depth.Bytes()
	row := make([]byte, r.Rect.Dx()*size)
	for y := r.Rect.Min.Y; y < r.Rect.Max.Y; y++ {
		for channel := range r.Layout.Channels() {
			picture.Row(row, channel, y)
			copySamples(r.plane(r.Data, channel, y), r.PixelBytes(), row, size, size, r.Rect.Dx())
		}
	}
	return r
}

func (r *Raster) picture(ctx context.Context, data []byte) (*pixel.Image, error) {
	if len(data) != r.Size() {
		return nil, fmt.Errorf("GIMP sent %d bytes of pixels instead of %d", len(data), r.Size())
	}
	size := r.Layout.Depth.Bytes()
	return pixel.FromRows(ctx, r.Rect, r.Layout, func(y int, rows [][]byte) {
		for channel, row := range rows {
			copySamples(row, size, r.plane(data, channel, y), r.PixelBytes(), size, r.Rect.Dx())
		}
	})
}

func copySamples(dst []byte, dstStep int, src []byte, srcStep, size, count int) {
	for part := range size {
		for i := range count {
			dst[i*dstStep+part] = src[i*srcStep+part]
		}
	}
}
