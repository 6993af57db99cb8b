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
	} else if ok && rect.In(m.rect) {
		return m.cropped(ctx, rect)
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
	block := readDetail(src, m.cellRect(cell), m.layout)
	defer block.Release()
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

// readDetail reads rect, or only its first pixel if the others are known to equal it.
func readDetail(src Source, rect image.Rectangle, layout Layout) *Block {
	if HintsOf(src).Flat(rect) {
		rect.Max = rect.Min.Add(image.Pt(1, 1))
	}
	block := NewBlock(rect, layout)
	src.Read(block)
	return block
}

// RenderPieces is Render for a source so slow that a whole tile is too much work for one core at a time. It
// reads pieces of the given size, whose sides divide TileSize.
func RenderPieces(ctx context.Context, src Source, rect image.Rectangle, piece image.Point) (*Image, error) {
	across, down := TileSize/piece.X, TileSize/piece.Y
	if across*down == 1 {
		return Render(ctx, src, rect)
	}
	m := newImage(rect, src.Layout())
	cells := m.columns() * m.rows()
	m.allocate(0, cells)
	err := Parallel(ctx, cells*across*down, func(i int) error {
		cell := i / (across * down)
		corner := m.cellRect(cell).Min.Add(image.Pt(i%across*piece.X, i/across%down*piece.Y))
		if corner.In(rect) {
			m.renderPiece(src, cell, image.Rectangle{corner, corner.Add(piece)}.Intersect(rect))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	m.compact(0, cells)
	return m.withoutOpaqueAlpha(), nil
}

func (m *Image) renderPiece(src Source, cell int, piece image.Rectangle) {
	block := readDetail(src, piece, m.layout)
	if block.Rect != piece {
		first := block
		block = NewBlock(piece, m.layout)
		repeatEdges(block, first)
		first.Release()
	}
	defer block.Release()
	tile := m.cellRect(cell)
	for c, plane := range m.planes {
		for y := piece.Min.Y; y < piece.Max.Y; y++ {
			index := (y-tile.Min.Y)*tile.Dx() + piece.Min.X - tile.Min.X
			store(plane[cell].Pix[index*m.layout.Depth.Bytes():], block.Row(c, y), m.layout.Depth)
		}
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
	}
	m.allocate(first, first+m.columns())
	for y := top; y < bottom; y++ {
		fill(y, rows)
		for c, row := range rows {
			tiles := m.planes[c][first:]
			for part := range slices.Chunk(row, TileSize*size) {
				copy(tiles[0].Pix[(y-top)*len(part):], part)
				tiles = tiles[1:]
			}
		}
	}
	m.compact(first, first+m.columns())
}

// largeImage is the bytes from which an image is worth huge pages.
const largeImage = 8 << 20

// allocate gives room for samples to a range of cells.
func (m *Image) allocate(from, to int) {
	for _, plane := range m.planes {
		for cell := from; cell < to; cell++ {
			size := m.cellRect(cell).Size()
			plane[cell].Pix = make([]byte, size.X*size.Y*m.layout.Depth.Bytes())
			if m.layout.Bytes(m.rect.Size()) >= largeImage {
				preferHugePages(plane[cell].Pix)
			}
		}
	}
}

// compact takes the room back from those tiles in a range of cells that hold one value.
func (m *Image) compact(from, to int) {
	for _, plane := range m.planes {
		for cell := from; cell < to; cell++ {
			if tile, uniform := uniformTile(plane[cell].Pix, m.layout.Depth); uniform {
				plane[cell] = tile
			}
		}
	}
}
