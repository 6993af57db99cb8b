package pixeltest

import (
	"bytes"
	"image"
	"image/png"
	"os/exec"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
)

// Magick returns a part of a photograph from the corpus, in 16 bits, after ImageMagick has applied the options.
func Magick(t testing.TB, options ...string) *pixel.Image {
	t.Helper()
	args := []string{testenv.Corpus(t, "photos/tulips.jpg"), "-strip", "-crop", "600x400+500+300", "+repage", "-depth", "16"}
	args = append(append(args, options...), "-quality", "10", "png48:-")
	output, err := exec.CommandContext(t.Context(), testenv.Program(t, "convert"), args...).Output()
	if err != nil {
		t.Fatalf("convert %v: %v", args, err)
	}
	decoded, err := png.Decode(bytes.NewReader(output))
	if err != nil {
		t.Fatal(err)
	}
	return Draw(t, decoded.Bounds(), pixel.Layout{Depth: pixel.Depth16}, func(c, x, y int) float64 {
		color := decoded.(image.RGBA64Image).RGBA64At(x, y)
		return float64([...]uint16{color.R, color.G, color.B}[c]) / 65535
	})
}
