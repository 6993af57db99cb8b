package pixel

import (
	"image"

	"github.com/easel/easel/internal/pixel/kernel"
)

// Source is a picture that yields any rectangle on demand, from many goroutines at once. It has no bounds:
// what lies past a picture's edge is decided once, by Extend, and not by each operation.
type Source interface {
	Layout() Layout
	// Read sets every sample of dst, which has the channels of Layout.
	Read(dst *Block)
}

// Func makes a source of a function.
func Func(layout Layout, read func(dst *Block)) Source { return funcSource{layout, read} }

type funcSource struct {
	layout Layout
	read   func(*Block)
}

func (s funcSource) Layout() Layout { return s.layout }

func (s funcSource) Read(dst *Block) { s.read(dst) }

// As views the image with another depth, or with colour or alpha that it lacks.
func (m *Image) As(layout Layout) Source {
	if layout == m.layout {
		return m
	}
	return WithHints(Func(layout, m.Read), m.hints(layout))
}

// Transparent views the image with alpha, so that it is see-through outside its bounds rather than black.
func (m *Image) Transparent() Source {
	layout := m.layout
	layout.Alpha = true
	return m.As(layout)
}

// Sides picks edges of a rectangle.
type Sides struct{ Left, Top, Right, Bottom bool }

// AllSides picks every edge.
var AllSides = Sides{true, true, true, true}

// SidesReaching picks the edges of rect that lie on or beyond those of canvas.
func SidesReaching(rect, canvas image.Rectangle) Sides {
	return Sides{rect.Min.X <= canvas.Min.X, rect.Min.Y <= canvas.Min.Y, rect.Max.X >= canvas.Max.X, rect.Max.Y >= canvas.Max.Y}
}

// Extend repeats the outermost pixels of bounds past the chosen sides, so that a filter does not fade a picture
// at the edge of the canvas. Past the other sides, src answers as it would.
func Extend(src Source, bounds image.Rectangle, repeat Sides) Source {
	if bounds.Empty() {
		return src
	}
	read := func(dst *Block) {
		inner := Nearest(dst.Rect, bounds, repeat)
		if inner == dst.Rect {
			src.Read(dst)
		} else if !dst.Rect.Empty() {
			core := NewBlock(inner, src.Layout())
			defer core.Release()
			src.Read(core)
			repeatEdges(dst, core)
		}
	}
	hints := HintsOf(src)
	return WithHints(Func(src.Layout(), read), Hints{
		Core: Nearest(hints.Core, bounds, repeat),
		Flat: func(rect image.Rectangle) bool { return hints.Flat(Nearest(rect, bounds, repeat)) },
	})
}

// Nearest returns the pixels that rect shows when those of bounds are repeated past the chosen sides.
func Nearest(rect, bounds image.Rectangle, repeat Sides) image.Rectangle {
	rect.Min.X, rect.Max.X = clampSpan(rect.Min.X, rect.Max.X, bounds.Min.X, bounds.Max.X, repeat.Left, repeat.Right)
	rect.Min.Y, rect.Max.Y = clampSpan(rect.Min.Y, rect.Max.Y, bounds.Min.Y, bounds.Max.Y, repeat.Top, repeat.Bottom)
	return rect
}

// clampSpan returns the part of [low, high) that the span [from, to) reads; it is never empty.
func clampSpan(from, to, low, high int, repeatLow, repeatHigh bool) (int, int) {
	if repeatLow {
		from, to = max(from, low), max(to, low+1)
	}
	if repeatHigh {
		from, to = min(from, high-1), min(to, high)
	}
	return from, to
}

// repeatEdges gives each pixel of dst the nearest pixel of core.
func repeatEdges(dst, core *Block) {
	width := dst.Rect.Dx()
	before := min(max(core.Rect.Min.X-dst.Rect.Min.X, 0), width)
	after := min(max(dst.Rect.Max.X-core.Rect.Max.X, 0), width)
	for c := range dst.Planes {
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			row, from := dst.Row(c, y), core.Row(c, min(max(y, core.Rect.Min.Y), core.Rect.Max.Y-1))
			kernel.Fill(row[:before], from[0])
			copy(row[before:width-after], from)
			kernel.Fill(row[width-after:], from[len(from)-1])
		}
	}
}
