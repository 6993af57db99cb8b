package pixel

import (
	"bytes"
	"fmt"
	"image"
	"iter"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel/kernel"
)

// Image is an immutable picture. Its bounds need not start at the origin, and may be empty.
type Image struct {
	rect   image.Rectangle
	layout Layout
	// planes[channel][cell] is a tile; cells run left to right, then top to bottom.
	planes [][]Tile
}

func newImage(rect image.Rectangle, layout Layout) *Image {
	if rect.Empty() {
		rect = image.Rectangle{}
	}
	m := &Image{rect: rect, layout: layout, planes: make([][]Tile, layout.Channels())}
	for c := range m.planes {
		m.planes[c] = make([]Tile, m.columns()*m.rows())
	}
	return m
}

// Solid returns an image of one colour, which takes almost no memory. A grey layout uses the red value.
func Solid(rect image.Rectangle, layout Layout, color Color) *Image {
	m := newImage(rect, layout)
	values := [...]float32{color.R, color.G, color.B, 0}
	values[layout.Colors()] = color.A
	for c, plane := range m.planes {
		for cell := range plane {
			plane[cell].Fill = uint16(min(max(values[c], 0), 1)*float32(layout.Depth.Max()) + 0.5)
		}
	}
	return m.withoutOpaqueAlpha()
}

// FromTiles is the inverse of Tiles, for images read back from storage.
func FromTiles(rect image.Rectangle, layout Layout, planes [][]Tile) (*Image, error) {
	m := &Image{rect: rect, layout: layout, planes: planes}
	if layout.Depth != Depth8 && layout.Depth != Depth16 {
		return nil, fmt.Errorf("samples of %d bits", layout.Depth)
	}
	if rect != rect.Canon() || !rect.In(Everywhere) || max(rect.Dx(), rect.Dy()) > math.MaxInt32 {
		return nil, fmt.Errorf("the bounds %v", rect)
	}
	if len(planes) != layout.Channels() {
		return nil, fmt.Errorf("%d channels where %d belong", len(planes), layout.Channels())
	}
	for _, plane := range planes {
		if len(plane) != m.columns()*m.rows() {
			return nil, fmt.Errorf("%d tiles do not cover %v", len(plane), rect.Size())
		}
		for cell, tile := range plane {
			size := m.cellRect(cell).Size()
			if tile.Pix != nil && len(tile.Pix) != size.X*size.Y*layout.Depth.Bytes() {
				return nil, fmt.Errorf("a tile of %v has %d bytes", size, len(tile.Pix))
			}
			if tile.Fill > layout.Depth.Max() {
				return nil, fmt.Errorf("a tile of %d bits is filled with %d", layout.Depth, tile.Fill)
			}
		}
	}
	return m, nil
}

// Bounds is the rectangle that the image covers.
func (m *Image) Bounds() image.Rectangle { return m.rect }

// Layout is the image's channels and depth.
func (m *Image) Layout() Layout { return m.layout }

// Tiles returns each channel's tiles in reading order. The caller must not change them.
func (m *Image) Tiles() [][]Tile { return m.planes }

// Bytes is the memory that the samples take, counting shared tiles in full.
func (m *Image) Bytes() int64 {
	var total int64
	for _, plane := range m.planes {
		for _, tile := range plane {
			total += int64(len(tile.Pix))
		}
	}
	return total
}

// Moved returns the same samples at another place.
func (m *Image) Moved(by image.Point) *Image {
	if m.rect.Empty() {
		return m
	}
	return &Image{rect: m.rect.Add(by), layout: m.layout, planes: m.planes}
}

// Equal reports whether two images have the same bounds, layout and samples.
func (m *Image) Equal(other *Image) bool {
	return m.rect == other.rect && m.layout == other.layout &&
		slices.EqualFunc(m.planes, other.planes, func(a, b []Tile) bool { return slices.EqualFunc(a, b, sameTile) })
}

func sameTile(a, b Tile) bool { return a.Fill == b.Fill && bytes.Equal(a.Pix, b.Pix) }

// Read fills dst, which may lie anywhere: samples outside the image are zero. It may also have channels that
// the image lacks: grey is repeated into colour, and a missing alpha is opaque inside the bounds.
func (m *Image) Read(dst *Block) {
	inside := dst.Rect.Intersect(m.rect)
	if inside != dst.Rect {
		dst.Clear()
	}
	for c := range m.layout.Colors() {
		m.readPlane(dst, c, c, inside)
	}
	for _, plane := range dst.Color[m.layout.Colors():] {
		copy(plane, dst.Color[0])
	}
	switch {
	case dst.Alpha == nil:
	case m.layout.Alpha:
		m.readPlane(dst, len(dst.Color), m.layout.Colors(), inside)
	default:
		for y := inside.Min.Y; y < inside.Max.Y; y++ {
			kernel.Fill(dst.Span(len(dst.Color), inside.Min.X, inside.Max.X, y), 1)
		}
	}
}

func (m *Image) readPlane(dst *Block, dstChannel, channel int, rect image.Rectangle) {
	for cell, cellRect := range m.cells(rect) {
		tile, part := m.planes[channel][cell], cellRect.Intersect(rect)
		for y := part.Min.Y; y < part.Max.Y; y++ {
			index := (y-cellRect.Min.Y)*cellRect.Dx() + part.Min.X - cellRect.Min.X
			tile.load(dst.Span(dstChannel, part.Min.X, part.Max.X, y), index, m.layout.Depth)
		}
	}
}

// Row copies the stored samples of one channel's row y to dst, which has room for the image's width.
func (m *Image) Row(dst []byte, channel, y int) {
	size := m.layout.Depth.Bytes()
	for cell, rect := range m.cells(image.Rect(m.rect.Min.X, y, m.rect.Max.X, y+1)) {
		part := dst[(rect.Min.X-m.rect.Min.X)*size : (rect.Max.X-m.rect.Min.X)*size]
		m.planes[channel][cell].copyTo(part, (y-rect.Min.Y)*rect.Dx(), m.layout.Depth)
	}
}

// At returns one pixel. It is for spot checks; loops use Read or Row.
func (m *Image) At(x, y int) Color {
	b := NewBlock(image.Rect(x, y, x+1, y+1), Layout{Alpha: true})
	defer b.Release()
	m.Read(b)
	return Color{b.Color[0][0], b.Color[1][0], b.Color[2][0], b.Alpha[0]}
}

func (m *Image) columns() int { return (m.rect.Dx() + TileSize - 1) / TileSize }

func (m *Image) rows() int { return (m.rect.Dy() + TileSize - 1) / TileSize }

func (m *Image) cellRect(cell int) image.Rectangle {
	corner := m.rect.Min.Add(image.Pt(cell%m.columns(), cell/m.columns()).Mul(TileSize))
	return image.Rectangle{corner, corner.Add(image.Pt(TileSize, TileSize))}.Intersect(m.rect)
}

// cells yields the index and bounds of each cell that overlaps rect.
func (m *Image) cells(rect image.Rectangle) iter.Seq2[int, image.Rectangle] {
	return func(yield func(int, image.Rectangle) bool) {
		local := rect.Intersect(m.rect)
		if local.Empty() {
			return
		}
		local = local.Sub(m.rect.Min)
		for row := local.Min.Y / TileSize; row*TileSize < local.Max.Y; row++ {
			for column := local.Min.X / TileSize; column*TileSize < local.Max.X; column++ {
				cell := row*m.columns() + column
				if !yield(cell, m.cellRect(cell)) {
					return
				}
			}
		}
	}
}

// withoutOpaqueAlpha drops an alpha channel that hides nothing, so that later work can skip it.
func (m *Image) withoutOpaqueAlpha() *Image {
	seeThrough := func(t Tile) bool { return t.Pix != nil || t.Fill != m.layout.Depth.Max() }
	if m.layout.Alpha && !m.rect.Empty() && !slices.ContainsFunc(m.planes[m.layout.Colors()], seeThrough) {
		m.layout.Alpha, m.planes = false, m.planes[:m.layout.Colors()]
	}
	return m
}
