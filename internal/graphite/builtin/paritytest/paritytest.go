// Package paritytest compares the built-in engine's pictures with Graphite's own, which tests keep as references.
package paritytest

import (
	"bytes"
	"flag"
	"image"
	"math"
	"os"
	"testing"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/graphite/cli"
	"github.com/easel/easel/internal/graphite/cli/clitest"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
)

// Limit is the mean error, in 255ths, up to which two pictures match.
const Limit = 2

var update = flag.Bool("update", false, "rewrite the references with the real engine's pictures")

// MeanError compares a part of two pictures, in 255ths. Colours count by their alpha.
func MeanError(a, b *pixel.Image, rect image.Rectangle) float64 {
	var blocks [2]*pixel.Block
	for i, m := range [...]*pixel.Image{a, b} {
		blocks[i] = pixel.NewBlock(rect, pixel.Layout{Alpha: true})
		defer blocks[i].Release()
		m.Read(blocks[i])
		blocks[i].Premultiply()
	}
	// Alpha is judged apart, or an opaque picture's error would seem a quarter smaller.
	var sums [4]float64
	for c, plane := range blocks[0].Planes {
		for i, v := range plane {
			sums[c] += math.Abs(float64(v - blocks[1].Planes[c][i]))
		}
	}
	return 255 * max((sums[0]+sums[1]+sums[2])/3, sums[3]) / float64(rect.Dx()*rect.Dy())
}

// Decode reads a picture file's contents.
func Decode(t testing.TB, file []byte) *pixel.Image {
	t.Helper()
	picture, err := codec.Decode(t.Context(), bytes.NewReader(file), int64(len(file)), func(codec.Header) error { return nil })
	if err != nil {
		t.Fatal(err)
	}
	return picture.Image
}

// Reference reads a picture that the real engine made.
func Reference(t testing.TB, path string) *pixel.Image {
	t.Helper()
	file, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return Decode(t, file)
}

// Real renders with the real engine, or skips the test if none is named.
func Real(t testing.TB, doc *document.Document, view cli.View, seconds float64) *pixel.Image {
	t.Helper()
	program, err := cli.New(clitest.Real(t), t.TempDir()).Open(t.Context(), doc)
	if err != nil {
		t.Fatal(err)
	}
	picture, err := program.Render(t.Context(), view, seconds)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// Confirm checks that a reference is still the real engine's picture. With -update, it makes it so.
func Confirm(t testing.TB, path string, picture *pixel.Image) {
	t.Helper()
	if *update {
		Save(t, path, picture)
	}
	// Drivers differ a little in how they round.
	if mean := MeanError(Reference(t, path), picture, picture.Bounds()); mean > 0.25 {
		t.Errorf("%s is %.2f/255 from the real engine's picture; run the test with -update", path, mean)
	}
}

// Save writes a PNG.
func Save(t testing.TB, path string, picture *pixel.Image) {
	t.Helper()
	var file bytes.Buffer
	if _, err := codec.Encode(t.Context(), &file, picture, codec.Options{Format: codec.PNG}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, file.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}
