package window

import (
	"image"
	"image/color"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestAnUntouchedBitmapIsNoPicture(t *testing.T) {
	if _, err := fromBGRX(make([]byte, 8), image.Pt(2, 1)); fault.CodeOf(err) != fault.HostRefused {
		t.Errorf("got %v", err)
	}
	picture, err := fromBGRX([]byte{0, 0, 0, 0, 1, 2, 3, 0}, image.Pt(2, 1))
	if err != nil || picture.At(1, 0) != (color.RGBA{3, 2, 1, 0xff}) {
		t.Errorf("got %v, %v", picture, err)
	}
}
