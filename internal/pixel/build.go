package pixel

import (
	"bytes"
	"context"
	"image"
	"slices"
	"sync"
)

// Every constructor here stores a tile of one value without samples, and drops an alpha channel that turns out
// to be opaque. So the result may have no alpha even when the layout asked for it.

// Render stores a rectangle of src, on all cores.
func Render(ctx context.Context, src Source, rect image.Rectangle) (*Image, error) {
	if m, ok := src.(*Image); ok && m.rect == rect {
		return m, nil
	}
	m := newImage(rect, src.Layout())
	err := Parallel(ctx, m.columns()*m.rows(), func(cell int) error {
		m.renderCell(src, cell)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return m.withoutOpaqueAlpha(), nil
}

// Patched returns the image with the tiles that overlap rect read again from src, which has the image's
// channels. All other tiles are shared.
func (m *Image) Patched(ctx context.Context, src Source, rect image.Rectangle) (*Image, error) {
	patched := &Image{rect: m.rect, layout: m.layout}
	for _, plane := range m.planes {
		patched.planes = append(patched.planes, slices.Clone(plane))
	}
	var dirty []int
	for cell := range m.cells(rect) {
		dirty = append(dirty, cell)
	}
	err := Parallel(ctx, len(dirty), func(i int) error {
		patched.renderCell(src, dirty[i])
		for c, plane := range patched.planes {
			if old := m.planes[c][dirty[i]]; sameTile(plane[dirty[i]], old) {
				plane[dirty[i]] = old
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return patched.withoutOpaqueAlpha(), nil
}

var tileScratch = sync.Pool{New: func() any { return new([TileSize * TileSize * 2]byte) }}

func (m *Image) renderCell(src Source, cell int) {
	block := NewBlock(m.cellRect(cell), m.layout)
	defer block.Release()
	src.Read(block)
	scratch := tileScratch.Get().(*[TileSize * TileSize * 2]byte)
	defer tileScratch.Put(scratch)
	for c, plane := range block.Planes {
		pix := scratch[:len(plane)*m.layout.Depth.Bytes()]
		store(pix, plane, m.layout.Depth)
		tile, uniform := uniformTile(pix, m.layout.Depth)
		if !uniform {
			tile.Pix = bytes.Clone(pix)
		}
		m.planes[c][cell] = tile
	}
}

// FromRows builds an image from stored samples. fill is given one row for each channel and writes all of
// them. It is called once for each y, from several goroutines and in no fixed order.
func FromRows(ctx context.Context, rect image.Rectangle, layout Layout, fill func(y int, rows [][]byte)) (*Image, error) {
	m := newImage(rect, layout)
	if err := Parallel(ctx, m.rows(), func(band int) error { m.fillBand(band, fill); return nil }); err != nil {
		return nil, err
	}
	return m.withoutOpaqueAlpha(), nil
}

func (m *Image) fillBand(band int, fill func(y int, rows [][]byte)) {
	size, first := m.layout.Depth.Bytes(), band*m.columns()
	top, bottom := m.cellRect(first).Min.Y, m.cellRect(first).Max.Y
	rows := make([][]byte, len(m.planes))
	for c := range rows {
		rows[c] = make([]byte, m.rect.Dx()*size)
		for cell := first; cell < first+m.columns(); cell++ {
			m.planes[c][cell].Pix = make([]byte, 0, m.cellRect(cell).Dx()*(bottom-top)*size)
		}
	}
	for y := top; y < bottom; y++ {
		fill(y, rows)
		for c, row := range rows {
			tiles := m.planes[c][first:]
			for part := range slices.Chunk(row, TileSize*size) {
				tiles[0].Pix = append(tiles[0].Pix, part...)
				tiles = tiles[1:]
			}
		}
	}
	for _, plane := range m.planes {
		for cell := first; cell < first+m.columns(); cell++ {
			if tile, uniform := uniformTile(plane[cell].Pix, m.layout.Depth); uniform {
				plane[cell] = tile
			}
		}
	}
}
