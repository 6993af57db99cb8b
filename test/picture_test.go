package test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	_ "golang.org/x/image/webp"

	"github.com/easel/easel/internal/testenv"
)

func readPicture(t testing.TB, path string) *image.NRGBA {
	t.Helper()
	m, _, err := image.Decode(bytes.NewReader(readFile(t, path)))
	check(t, err)
	return copyOf(m)
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return data
}

func copyOf(m image.Image) *image.NRGBA {
	duplicate := image.NewNRGBA(m.Bounds())
	draw.Draw(duplicate, m.Bounds(), m, m.Bounds().Min, draw.Src)
	return duplicate
}

func writePNG(t testing.TB, path string, m image.Image) {
	t.Helper()
	var data bytes.Buffer
	check(t, png.Encode(&data, m))
	check(t, os.WriteFile(path, data.Bytes(), 0o600))
}

// noise is opaque, and has no tile that could be stored as one colour.
func noise(width, height int, seed byte) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(m.Pix)
	for i := 3; i < len(m.Pix); i += 4 {
		m.Pix[i] = 255
	}
	return m
}

func filled(width, height int, c color.Color) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(m, m.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	return m
}

// difference compares the colour samples of two pictures within an area.
func difference(a, b *image.NRGBA, area image.Rectangle) (mean float64, worst int) {
	sum := 0
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			for c := range 3 {
				d := int(a.Pix[a.PixOffset(x, y)+c]) - int(b.Pix[b.PixOffset(x, y)+c])
				sum, worst = sum+max(d, -d), max(worst, d, -d)
			}
		}
	}
	return float64(sum) / float64(3*area.Dx()*area.Dy()), worst
}

// mosaic has libvips make a JPEG of the corpus's photos. Its cells have an odd size, so that a photo's repeats fall
// differently on JPEG's blocks and no encoder finds them equal.
func (u *user) mosaic(name string, size image.Point) {
	u.t.Helper()
	const side = 1001
	vips := testenv.Program(u.t, "vips")
	photos, err := filepath.Glob(filepath.Join(testenv.Corpus(u.t, "photos"), "*.jpg"))
	check(u.t, err)
	// A list of files for vips is separated by spaces, so their names must be relative.
	scratch := &user{u.t, u.t.TempDir(), u.env}
	// arrayjoin needs at least two.
	across, down := max(size.X/side+1, 2), size.Y/side+1
	var cells []string
	for i := range across * down {
		if cells = append(cells, fmt.Sprintf("%d.v", i%len(photos))); i < len(photos) {
			scratch.run(vips, "thumbnail", photos[i], cells[i], strconv.Itoa(side), "--crop=centre")
		}
	}
	scratch.run(vips, "arrayjoin", strings.Join(cells, " "), "all.v", "--across", strconv.Itoa(across))
	scratch.run(vips, "crop", "all.v", u.path(name)+"[Q=90,subsample_mode=on,strip]", "0", "0", strconv.Itoa(size.X), strconv.Itoa(size.Y))
	check(u.t, os.RemoveAll(scratch.dir))
}
