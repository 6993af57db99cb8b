package pixel_test

import (
	"bytes"
	"image"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func TestRowsAndCropsAreWhatRenderStores(t *testing.T) {
	for _, layout := range pixeltest.Layouts() {
		m := pixeltest.Patchwork(t, image.Rect(-100, 7, 2300, 290), layout, 300)
		for _, rect := range []image.Rectangle{m.Bounds(), image.Rect(156, 7, 700, 280), image.Rect(-99, 250, 2200, 271), image.Rect(5, 9, 6, 10)} {
			want := pixeltest.Must(t)(pixel.Render(t.Context(), pixeltest.WithoutHints(m), rect))
			if !pixeltest.Must(t)(pixel.Render(t.Context(), m, rect)).Equal(want) {
				t.Errorf("%+v: the crop to %v differs", layout, rect)
			}
			reader, length := pixel.NewRowReader(m, rect), rect.Dx()*layout.Depth.Bytes()
			got, row := make([]byte, length), make([]byte, length)
			for y := rect.Min.Y; y < rect.Max.Y; y++ {
				for c := range want.Layout().Channels() {
					reader.Row(got, c, y)
					if want.Row(row, c, y); !bytes.Equal(got, row) {
						t.Fatalf("%+v: row %d of channel %d in %v differs", layout, y, c, rect)
					}
				}
			}
		}
	}
}
