package fits_test

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/codec/fits"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/testenv"
)

func decode(t *testing.T, data []byte, topDown bool) (*codec.Picture, error) {
	return fits.Decode(t.Context(), bytes.NewReader(data), int64(len(data)), topDown, func(h codec.Header) error {
		if max(h.Size.X, h.Size.Y) > 1000 {
			return fault.New(fault.LimitExceeded, "too large")
		}
		return nil
	})
}

func TestWhatImageMagickWrites(t *testing.T) {
	want := pixeltest.Magick(t)
	for depth, tolerance := range map[string]float64{"8": 1.01 / 255, "16": 1e-4, "32": 1e-4} {
		photo := testenv.Corpus(t, "photos/tulips.jpg")
		data, err := exec.Command(testenv.Program(t, "convert"), photo, "-crop", "600x400+500+300", "-depth", depth, "fits:-").Output()
		if !fits.Is(bytes.NewReader(data)) {
			t.Fatal(err)
		}
		picture, err := decode(t, data, false)
		if err != nil {
			t.Fatal(depth, err)
		}
		if off := pixeltest.Difference(picture.Image, pixeltest.Read(want, want.Bounds())); off > tolerance {
			t.Errorf("%s bits are off by %v", depth, off)
		}
	}
}

// column is a picture one pixel wide, of two floats.
func column(samples string, cards ...string) []byte {
	var header strings.Builder
	for _, card := range append(append([]string{"SIMPLE  = T", "BITPIX  = -32 / floats", "NAXIS   = 2", "NAXIS1  = 1", "NAXIS2  = 2"}, cards...), "END") {
		fmt.Fprintf(&header, "%-80s", card)
	}
	return fmt.Appendf(nil, "%-2880s%s", header.String(), samples)
}

const quarter, one, hundred, notANumber = "\x3e\x80\x00\x00", "\x3f\x80\x00\x00", "\x42\xc8\x00\x00", "\x7f\xc0\x00\x00"

func TestRowOrderAndRange(t *testing.T) {
	for _, c := range []struct {
		data    []byte
		topDown bool
		want    string
	}{
		{column(quarter + one), false, "1.00 0.25 0"},
		{column(quarter + one), true, "0.25 1.00 0"},
		{column(quarter+one, "ROWORDER= 'TOP-DOWN'"), false, "0.25 1.00 0"},
		{column(quarter+one, "ROWORDER= 'BOTTOM-UP'"), true, "1.00 0.25 0"},
		{column(quarter+quarter, "DATAMAX = 0.25"), true, "0.25 0.25 0"},
		{column(hundred+hundred, "DATAMAX = 2.0D2"), true, "0.50 0.50 0"},
		{column(notANumber + quarter), true, "0.00 0.25 1"},
		{column(hundred + hundred), true, "UNSUPPORTED"},
		{column(quarter), true, "FILE_DAMAGED"},
	} {
		picture, err := decode(t, c.data, c.topDown)
		got := string(fault.CodeOf(err))
		if err == nil {
			tones := pixeltest.Read(picture.Image, image.Rect(0, 0, 1, 2)).Planes[0]
			got = fmt.Sprintf("%.2f %.2f %d", tones[0], tones[1], len(picture.Notes))
		}
		if got != c.want {
			t.Errorf("%q: got %s, want %s", bytes.Join(bytes.Fields(c.data), []byte(" ")), got, c.want)
		}
	}
}

func checkDecode(t *testing.T, data []byte) {
	if picture, err := decode(t, data, false); fault.CodeOf(err) == fault.Internal || err == nil && picture.Image.Bounds().Empty() {
		t.Fatalf("%q: %v", data, err)
	}
}

func TestDamagedHeaders(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		data := column(quarter+one, "BSCALE  = 1", "BZERO   = 0")
		for range 3 {
			data[80*random.IntN(8)+8+random.IntN(6)] = "0123456789-E. "[random.IntN(14)]
		}
		checkDecode(t, data)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(column(quarter + one))
	f.Fuzz(checkDecode)
}
