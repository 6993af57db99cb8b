package pixel_test

import (
	"image"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func TestGrownEqualsACopyAndSharesTiles(t *testing.T) {
	rect := image.Rect(5, -9, 305, 291)
	for _, layout := range pixeltest.Layouts() {
		m, wider := pixeltest.Patchwork(t, rect, layout, 3), pixel.Layout{Depth: layout.Depth, Alpha: true}
		for bounds, cell := range map[image.Rectangle]int{rect: 0, image.Rect(5-pixel.TileSize, -9, 400, 291): 1, rect.Inset(-7): -1} {
			grown := pixeltest.Must(t)(m.Grown(t.Context(), bounds, wider))
			if !grown.Equal(pixeltest.Must(t)(pixel.Render(t.Context(), pixeltest.WithoutHints(m.As(wider)), bounds))) {
				t.Errorf("%+v grown to %v differs from a copy", layout, bounds)
			}
			if cell >= 0 && &grown.Tiles()[0][cell].Pix[0] != &m.Tiles()[0][0].Pix[0] {
				t.Errorf("%+v grown to %v has copied its first tile", layout, bounds)
			}
		}
	}
}
