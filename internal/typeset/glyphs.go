package typeset

import (
	"iter"

	ot "github.com/go-text/typesetting/font/opentype"

	"github.com/easel/easel/internal/pixel/vector"
)

// Glyph is a letter as curves, for a caller that fills or strokes it itself.
type Glyph struct {
	// Origin is on the baseline.
	Origin vector.Point
	// Outline is relative to Origin, and is filled by the non-zero rule. A colour glyph has none, and synthetic
	// bold is left out.
	Outline []vector.Subpath
}

// Glyphs yields the glyphs that draw something.
func (l *Layout) Glyphs() iter.Seq[Glyph] {
	return func(yield func(Glyph) bool) {
		for _, g := range l.glyphs {
			if !yield(Glyph{vector.Point{X: g.x, Y: g.y}, g.subpaths()}) {
				return
			}
		}
	}
}

func (g *glyph) subpaths() []vector.Subpath {
	var subpaths []vector.Subpath
	for _, segment := range g.outline.segments {
		if segment.Op == ot.SegmentOpMoveTo || subpaths == nil {
			subpaths = append(subpaths, vector.Subpath{})
		}
		var points []vector.Point
		for _, arg := range segment.ArgsSlice() {
			points = append(points, vector.Point{X: float64(arg.X), Y: float64(arg.Y)}.Mapped(g.toLayout))
		}
		subpaths[len(subpaths)-1].Extend(points...)
	}
	return subpaths
}
