package host

import "github.com/easel/easel/internal/pixel/filter"

// Filter filters a pixel layer within the selection. The picture does not fade at the canvas's edge.
type Filter struct {
	Layer LayerID
	filter.Filter
}

func (Filter) op() {}
