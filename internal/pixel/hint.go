package pixel

import "image"

// Hints say where a source has no detail, so that work there can be skipped. They never change a result.
type Hints struct {
	// Core is a rectangle, never empty, outside which every pixel equals the nearest one inside.
	Core image.Rectangle
	// Flat reports whether all pixels of a rectangle are cheaply known to be the same.
	Flat func(rect image.Rectangle) bool
}

// Everywhere is the core of a source that may have detail anywhere.
var Everywhere = image.Rectangle{image.Point{-1 << 40, -1 << 40}, image.Point{1 << 40, 1 << 40}}

type hintedSource struct {
	Source
	hints Hints
}

// WithHints attaches hints to src.
func WithHints(src Source, hints Hints) Source { return hintedSource{src, hints} }

// HintsOf returns what is known of src. Images, their views and Extend have hints; a Func has none.
func HintsOf(src Source) Hints {
	switch src := src.(type) {
	case hintedSource:
		return src.hints
	case *Image:
		return src.hints(src.layout)
	default:
		return Hints{Core: Everywhere, Flat: func(image.Rectangle) bool { return false }}
	}
}

// hints describes the image as it reads into blocks of the given layout.
func (m *Image) hints(view Layout) Hints {
	return Hints{Core: m.rect.Inset(-1), Flat: func(rect image.Rectangle) bool {
		crossesEdge := rect.Overlaps(m.rect) && !rect.In(m.rect)
		if crossesEdge && view.Alpha && !m.layout.Alpha {
			return false
		}
		for c := range m.planes {
			if fill, flat := m.flat(c, rect); !flat || crossesEdge && fill != 0 {
				return false
			}
		}
		return true
	}}
}
