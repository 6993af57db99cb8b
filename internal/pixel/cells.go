package pixel

import (
	"context"
	"image"
)

// FromCells builds an image from stored samples, a tile at a time. fill is given the tile's bounds and its room
// in each channel, and writes all of them. It is called from several goroutines and in no fixed order.
func FromCells(ctx context.Context, rect image.Rectangle, layout Layout, fill func(cell image.Rectangle, planes [][]byte)) (*Image, error) {
	m := newImage(rect, layout)
	err := Parallel(ctx, m.columns()*m.rows(), func(cell int) error {
		m.allocate(cell, cell+1)
		planes := make([][]byte, len(m.planes))
		for c := range planes {
			planes[c] = m.planes[c][cell].Pix
		}
		fill(m.cellRect(cell), planes)
		m.compact(cell, cell+1)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m.withoutOpaqueAlpha(), nil
}
