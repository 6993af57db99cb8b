package look

import (
	"image"
	"slices"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

func TestAThumbnailOfAnyPictureIsSmallAndOpaque(t *testing.T) {
	for _, layout := range pixeltest.Layouts() {
		m := pixel.Solid(image.Rect(-300, 50, 700, 550), layout, pixel.Color{R: 0.2, G: 0.2, B: 0.2, A: 1})
		got := pixeltest.Must(t)(Thumbnail(t.Context(), m, image.Pt(100, 100)))
		if got.Bounds() != image.Rect(0, 0, 100, 50) || got.Layout().Alpha || got.Layout().Depth != pixel.Depth8 || int(got.At(99, 49).B*255+0.5) != 51 {
			t.Errorf("%+v gives %+v of %v, with %v in its corner", layout, got.Layout(), got.Bounds(), got.At(99, 49))
		}
	}
}

func TestAContactSheetFitsWhateverItHolds(t *testing.T) {
	for _, count := range []int{1, 2, 12, 200, 1000} {
		for _, size := range []image.Point{{1, 1}, {1920, 1080}, {60000, 10}, {10, 60000}} {
			c := NewContact(count, size)
			rows := (count + c.columns - 1) / c.columns
			if width, height := c.columns*(c.cell.X+gutter), rows*(c.cell.Y+gutter+LabelHeight); max(width, height) > contactSide {
				t.Errorf("%d pictures of %v take %d × %d", count, size, width, height)
			}
		}
	}
}

func TestSpread(t *testing.T) {
	if got := slices.Concat(Spread(10, 4), Spread(2, 4), Spread(5, 0)); !slices.Equal(got, []int{0, 3, 6, 9, 0, 1}) {
		t.Errorf("got %v", got)
	}
}
