package host

import (
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/filter"
)

// Operations on how a layer looks.
type (
	// Filter filters a pixel layer within the selection. The picture does not fade at the canvas's edge.
	Filter struct {
		Layer LayerID
		filter.Filter
	}
	// SetFill sets how much of a layer's own content shows, from 0 to 100. Unlike opacity, it spares the style.
	SetFill struct {
		Layer LayerID
		Fill  float64
	}
	// SetStyle replaces a layer's effects, whose colours are in the document's colour space. Nil removes them.
	SetStyle struct {
		Layer LayerID
		Style *effect.Style
	}
)

func (Filter) op()   {}
func (SetFill) op()  {}
func (SetStyle) op() {}
