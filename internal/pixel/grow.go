package pixel

import (
	"context"
	"image"
)

// Grown returns the image within larger bounds, and with any colour or alpha that it lacked. It shares the tiles that
// keep their place, which they do if the top left corner moves by whole tiles.
func (m *Image) Grown(ctx context.Context, bounds image.Rectangle, layout Layout) (*Image, error) {
	grown, src := newImage(bounds, layout), m.As(layout)
	err := Parallel(ctx, grown.columns()*grown.rows(), func(cell int) error {
		rect := grown.cellRect(cell)
		for old, oldRect := range m.cells(rect) {
			if oldRect == rect && layout.Depth == m.layout.Depth {
				grown.share(cell, m, old)
				return nil
			}
		}
		grown.renderCell(src, cell)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return grown.withoutOpaqueAlpha(), nil
}

func (m *Image) share(cell int, from *Image, fromCell int) {
	for c := range m.layout.Colors() {
		m.planes[c][cell] = from.planes[c%from.layout.Colors()][fromCell]
	}
	switch alpha := m.planes[len(m.planes)-1]; {
	case from.layout.Alpha:
		alpha[cell] = from.planes[len(from.planes)-1][fromCell]
	case m.layout.Alpha:
		alpha[cell].Fill = m.layout.Depth.Max()
	}
}
