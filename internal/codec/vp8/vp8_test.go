package vp8

import (
	"bytes"
	"image"
	"math"
	"math/rand/v2"
	"runtime"
	"testing"

	decoder "golang.org/x/image/vp8"
	"golang.org/x/image/vp8l"
)

func pictureOf(m *image.NRGBA) Picture {
	return Picture{Size: m.Rect.Max, Alpha: true, NewReader: func() func(int) [][]byte {
		planes := newRows(1, m.Rect.Dx())[0]
		return func(y int) [][]byte {
			for i, v := range m.Pix[y*m.Stride:][:m.Stride] {
				planes[i%4][i/4] = v
			}
			return planes[:]
		}
	}}
}

// patchwork mixes noise of any strength with runs and copies.
func patchwork(seed uint64, size image.Point) *image.NRGBA {
	random, m := rand.New(rand.NewPCG(seed, 0)), image.NewNRGBA(image.Rectangle{Max: size})
	for at := 0; at < len(m.Pix); {
		end := min(at+1+random.IntN(1<<random.IntN(16)), len(m.Pix))
		spread, back := 1<<random.IntN(9), []int{4, m.Stride, 4 + 4*random.IntN(9000)}[random.IntN(3)]
		for ; at < end; at++ {
			m.Pix[at] = m.Pix[max(at-back, 0)] + byte(random.IntN(spread))
		}
	}
	return m
}

func FuzzLossless(f *testing.F) {
	for seed := range uint64(60) {
		f.Add(seed, uint8(seed*seed), uint8(7*seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64, width, height uint8) {
		checkLossless(t, patchwork(seed, image.Pt(1+int(width), 1+int(height))))
	})
}

func TestLosslessAtTheGreatestSides(t *testing.T) {
	checkLossless(t, patchwork(1, image.Pt(16383, 40)))
	checkLossless(t, patchwork(2, image.Pt(40, 16383)))
}

func TestLosslessWithEveryValueEquallyCommon(t *testing.T) {
	m := image.NewNRGBA(image.Rect(0, 0, 256, 1))
	for x := range 256 {
		m.Pix[4*x] = byte(x * (x + 1) / 2)
	}
	checkLossless(t, m)
}

func checkLossless(t *testing.T, m *image.NRGBA) {
	t.Helper()
	data, err := Lossless(t.Context(), pictureOf(m))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := vp8l.Decode(bytes.NewReader(data)); err != nil || !bytes.Equal(got.(*image.NRGBA).Pix, m.Pix) {
		t.Errorf("%v came back changed: %v", m.Rect.Max, err)
	}
}

func TestCodesAreCompleteAndWithinTheLimit(t *testing.T) {
	// Fibonacci numbers make the deepest tree.
	counts := []int{1, 1}
	for len(counts) < 40 {
		counts = append(counts, counts[len(counts)-1]+counts[len(counts)-2])
	}
	for _, limit := range []int{7, 15} {
		total := 0.0
		for _, word := range newCode(counts, limit) {
			if total += math.Exp2(-float64(word.width)); word.width > limit {
				t.Errorf("a word of %d bits passes %d", word.width, limit)
			}
		}
		if total != 1 {
			t.Errorf("the words fill %v of the space", total)
		}
	}
}

// FuzzLossy checks for drift: a mistake in prediction or in coding grows far past what quantizing explains.
func FuzzLossy(f *testing.F) {
	for seed := range uint64(40) {
		f.Add(seed, uint8(seed*seed), uint8(7*seed), uint8(100-seed*seed%100))
	}
	f.Fuzz(func(t *testing.T, seed uint64, width, height, quality uint8) {
		m := patchwork(seed, image.Pt(1+int(width), 1+int(height)))
		for i := 3; i < len(m.Pix); i += 4 {
			m.Pix[i] = 255
		}
		var settings frame
		settings.setQuality(1 + int(quality)%100)
		data, err := Lossy(t.Context(), pictureOf(m), 1+int(quality)%100)
		if err != nil {
			t.Fatal(err)
		}
		d := decoder.NewDecoder()
		d.Init(bytes.NewReader(data), len(data))
		if header, err := d.DecodeFrameHeader(); err != nil || image.Pt(header.Width, header.Height) != m.Rect.Max {
			t.Fatalf("got %+v, %v", header, err)
		}
		got, err := d.DecodeFrame()
		if err != nil {
			t.Fatal(err)
		}
		var squares float64
		for y := range m.Rect.Dy() {
			for x := range m.Rect.Dx() {
				c := m.NRGBAAt(x, y)
				miss := float64(got.YCbCrAt(x, y).Y) - 16 - (0.299*float64(c.R)+0.587*float64(c.G)+0.114*float64(c.B))*219/255
				squares += miss * miss
			}
		}
		if miss := math.Sqrt(squares / float64(len(m.Pix)/4)); miss > float64(settings.luma[1].size)/2 {
			t.Errorf("luma is off by %.1f with a step of %d", miss, settings.luma[1].size)
		}
	})
}

func TestOutputDoesNotDependOnTheCores(t *testing.T) {
	p := pictureOf(patchwork(3, image.Pt(700, 800)))
	var outputs [2][]byte
	for i, cores := range []int{1, 5} {
		before := runtime.GOMAXPROCS(cores)
		lossy, lossyErr := Lossy(t.Context(), p, 80)
		lossless, losslessErr := Lossless(t.Context(), p)
		runtime.GOMAXPROCS(before)
		if lossyErr != nil || losslessErr != nil {
			t.Fatal(lossyErr, losslessErr)
		}
		outputs[i] = append(lossy, lossless...)
	}
	if !bytes.Equal(outputs[0], outputs[1]) {
		t.Error("the outputs differ")
	}
}
