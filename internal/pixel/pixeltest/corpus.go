package pixeltest

import (
	"image"
	"image/jpeg"
	"os"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
)

// Photo returns a photograph from the corpus, by its name without the extension.
func Photo(t testing.TB, name string) *pixel.Image {
	t.Helper()
	file, err := os.Open(testenv.Corpus(t, "photos/"+name+".jpg"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	decoded, err := jpeg.Decode(file)
	if err != nil {
		t.Fatal(err)
	}
	return Must(t)(pixel.FromRows(t.Context(), decoded.Bounds(), pixel.Layout{Depth: pixel.Depth8}, func(y int, rows [][]byte) {
		for x := range rows[0] {
			color := decoded.(image.RGBA64Image).RGBA64At(x, y)
			rows[0][x], rows[1][x], rows[2][x] = byte(color.R>>8), byte(color.G>>8), byte(color.B>>8)
		}
	}))
}
