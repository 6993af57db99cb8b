package pixel

import (
	"context"
	"image"
)

// cropped is Render for a rectangle within the image. It copies the stored samples, and shares the tiles that stay whole.
func (m *Image) cropped(ctx context.Context, rect image.Rectangle) (*Image, error) {
	cropped, size := newImage(rect, m.layout), m.layout.Depth.Bytes()
	err := Parallel(ctx, cropped.columns()*cropped.rows(), func(to int) error {
		target := cropped.cellRect(to)
		for c, plane := range m.planes {
			tile := &cropped.planes[c][to]
			if fill, flat := m.flat(c, target); flat {
				tile.Fill = fill
				continue
			}
			for from, source := range m.cells(target) {
				if source == target {
					*tile = plane[from]
					break
				}
				if tile.Pix == nil {
					tile.Pix = make([]byte, target.Dx()*target.Dy()*size)
				}
				part := source.Intersect(target)
				for y := part.Min.Y; y < part.Max.Y; y++ {
					index := func(within image.Rectangle) int { return (y-within.Min.Y)*within.Dx() + part.Min.X - within.Min.X }
					plane[from].copyTo(tile.Pix[index(target)*size:][:part.Dx()*size], index(source), m.layout.Depth)
				}
			}
			if flat, uniform := uniformTile(tile.Pix, m.layout.Depth); uniform {
				*tile = flat
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return cropped.withoutOpaqueAlpha(), nil
}

// flat returns the one value of the tiles that overlap a rectangle of a channel, if they have no other.
func (m *Image) flat(channel int, rect image.Rectangle) (fill uint16, ok bool) {
	known := false
	for cell := range m.cells(rect) {
		tile := m.planes[channel][cell]
		if tile.Pix != nil || known && tile.Fill != fill {
			return 0, false
		}
		fill, known = tile.Fill, true
	}
	return fill, true
}
