package pixel

import (
	"bytes"
	"image"
)

// Occupied returns the smallest rectangle outside which the last channel is zero: where a mask selects
// something, or where an image with alpha shows something.
func (m *Image) Occupied() image.Rectangle {
	var box image.Rectangle
	size := m.layout.Depth.Bytes()
	for cell, tile := range m.planes[len(m.planes)-1] {
		rect := m.cellRect(cell)
		if tile.Pix == nil && tile.Fill != 0 {
			box = box.Union(rect)
		}
		if tile.Pix == nil || rect.In(box) {
			continue
		}
		for y := range rect.Dy() {
			row := tile.Pix[y*rect.Dx()*size:][:rect.Dx()*size]
			from, to := len(row)-len(bytes.TrimLeft(row, "\x00")), len(bytes.TrimRight(row, "\x00"))
			if to > 0 {
				box = box.Union(image.Rect(from/size, y, (to+size-1)/size, y+1).Add(rect.Min))
			}
		}
	}
	return box
}

// Neutral reports whether every pixel is a shade of grey.
func (m *Image) Neutral() bool {
	for _, plane := range m.planes[1:m.layout.Colors()] {
		for cell, tile := range plane {
			if !sameTile(tile, m.planes[0][cell]) {
				return false
			}
		}
	}
	return true
}
