// Package pattern repeats a small picture over the plane, as in Photoshop's pattern fills and overlays.
package pattern

import (
	"cmp"
	"fmt"
	"math"

	"github.com/easel/easel/internal/pixel"
)

// Fill is a picture and where its copies lie.
type Fill struct {
	Width  int `json:"width"`
	Height int `json:"height"`
	// Pix is 8-bit red, green, blue and straight alpha, row by row. Copies of a Fill share it, so it never changes.
	// It is too large for JSON, so a journal stores it apart.
	Pix []byte `json:"-"`
	// X and Y are the top left corner of one copy.
	X float64 `json:"x,omitempty"`
	Y float64 `json:"y,omitempty"`
	// Scale is a percentage. Zero means 100.
	Scale float64 `json:"scale,omitempty"`
}

func (f Fill) factor() float64 { return cmp.Or(f.Scale, 100) / 100 }

func (f Fill) whole() bool {
	return f.Width > 0 && f.Height > 0 && len(f.Pix)/4/f.Width == f.Height && f.factor() > 0
}

// Unsupported names the settings that cannot be drawn as Photoshop does.
func (f Fill) Unsupported() []string {
	switch {
	case !f.whole():
		return []string{"a pattern whose picture is missing"}
	case f.factor() < 1:
		return []string{fmt.Sprintf("a pattern shrunk to %.3g%%", f.Scale)}
	}
	return nil
}

// Mapped moves and scales the pattern with m. It stays upright, as it does when Photoshop turns a layer.
func (f Fill) Mapped(m pixel.Matrix) Fill {
	f.X, f.Y = m.Apply(f.X, f.Y)
	f.Scale = 100 * f.factor() * math.Sqrt(math.Abs(m.Determinant()))
	return f
}

// Source draws the pattern, or nothing if its picture is missing. A grey layout uses the red values.
func (f Fill) Source(layout pixel.Layout) pixel.Source {
	if !f.whole() {
		return pixel.Func(layout, (*pixel.Block).Clear)
	}
	across, down := newAxis(f.Width, f.X, f.factor()), newAxis(f.Height, f.Y, f.factor())
	cells := f.average(across.cells, down.cells)
	return pixel.Func(layout, func(dst *pixel.Block) {
		columns := make([]between, dst.Rect.Dx())
		for i := range columns {
			columns[i] = across.locate(dst.Rect.Min.X + i)
		}
		for y := range dst.Rect.Dy() {
			row := down.locate(dst.Rect.Min.Y + y)
			upper, lower := cells[row.first*across.cells:], cells[row.second*across.cells:]
			for c, plane := range dst.Planes {
				if c == len(dst.Color) {
					c = 3
				}
				for x, column := range columns {
					plane[y*len(columns)+x] = row.mix(
						column.mix(upper[column.first][c], upper[column.second][c]),
						column.mix(lower[column.first][c], lower[column.second][c]))
				}
			}
		}
		dst.Unpremultiply()
	})
}

// average returns the picture premultiplied, in at most as many cells as it has pixels.
func (f Fill) average(columns, rows int) [][4]float32 {
	cells, counts := make([][4]float32, columns*rows), make([]float32, columns*rows)
	for i := range f.Width * f.Height {
		cell, pix := i/f.Width*rows/f.Height*columns+i%f.Width*columns/f.Width, f.Pix[4*i:]
		alpha := float32(pix[3]) / 255
		counts[cell]++
		for c, v := range [...]byte{pix[0], pix[1], pix[2], 255} {
			cells[cell][c] += (float32(v)/255*alpha - cells[cell][c]) / counts[cell]
		}
	}
	return cells
}

// axis finds the cells behind a pixel. No cell is smaller than a pixel, so that a shrunk pattern does not shimmer.
type axis struct {
	cells           int
	start, cellSize float64
}

func newAxis(size int, start, factor float64) axis {
	cells := max(int(float64(size)*min(factor, 1)), 1)
	return axis{cells, start, float64(size) * factor / float64(cells)}
}

// between is a place some share of the way from one cell to the next.
type between struct {
	first, second int
	share         float32
}

// locate lines up the corners of pixels and cells, not their centres, as Photoshop does.
func (a axis) locate(coordinate int) between {
	place := (float64(coordinate) - a.start) / a.cellSize
	whole := math.Floor(place)
	first := (int(whole)%a.cells + a.cells) % a.cells
	return between{first, (first + 1) % a.cells, float32(place - whole)}
}

func (b between) mix(first, second float32) float32 { return first + (second-first)*b.share }
