package blend

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/testenv"
)

var (
	testRect = image.Rect(-7, 3, 54, 36)
	layouts  = []pixel.Layout{{}, {Alpha: true}, {Gray: true}, {Gray: true, Alpha: true}}
)

// tones returns 8-bit noise, half of it at the ends and the middle, where the formulas have their special cases.
func tones(seed uint64, layout pixel.Layout) *pixel.Block {
	random := rand.New(rand.NewPCG(seed, 0))
	return filled(testRect, layout, func() float32 {
		special := []int{0, 0, 1, 127, 128, 254, 255, 255}
		if i := random.IntN(2 * len(special)); i < len(special) {
			return float32(special[i]) / 255
		}
		return float32(random.IntN(256)) / 255
	})
}

func pixelAt(b *pixel.Block, i int) referencePixel {
	p := referencePixel{alpha: 1}
	for c := range p.color {
		p.color[c] = float64(b.Color[c%len(b.Color)][i])
	}
	if b.Alpha != nil {
		p.alpha = float64(b.Alpha[i])
	}
	return p
}

func (p referencePixel) near(q referencePixel, tolerance float64) bool {
	return slices.EqualFunc(append(p.color[:], p.alpha), append(q.color[:], q.alpha),
		func(a, b float64) bool { return math.Abs(a-b) <= tolerance })
}

// checkPixels blends noise in every pair of layouts. want returns the right pixel, and whether it must be exact.
func checkPixels(t *testing.T, blend func(dst, src *pixel.Block), want func(back, top referencePixel, i int) (referencePixel, bool)) {
	t.Helper()
	for _, below := range layouts {
		for _, above := range layouts {
			if below.Gray != above.Gray {
				continue
			}
			back, top, dst := tones(1, below), tones(2, above), tones(1, below)
			blend(dst, tones(2, above))
			for i := range dst.Color[0] {
				right, exact := want(pixelAt(back, i), pixelAt(top, i), i)
				if !below.Alpha {
					right.alpha = 1
				}
				if got := pixelAt(dst, i); !got.near(right, 0.5/0xffff) || exact && got != right {
					t.Fatalf("%v on %v gives %v, want %v", pixelAt(top, i), pixelAt(back, i), got, right)
				}
			}
		}
	}
}

func TestModesAgreeWithReference(t *testing.T) {
	for _, mode := range Modes {
		if mode == Dissolve || mode == PassThrough {
			continue
		}
		over := func(back, top referencePixel, _ int) (referencePixel, bool) {
			switch {
			case top.alpha == 0:
				return back, true
			case back.alpha == 0 || top.alpha == 1 && mode == Normal:
				return top, true
			}
			return referenceOver(back, top, mode), false
		}
		t.Run(string(mode), func(t *testing.T) {
			checkPixels(t, func(dst, src *pixel.Block) { Over(dst, src, mode) }, over)
			checkPixels(t, func(dst, src *pixel.Block) { Atop(dst, src, mode) }, func(back, top referencePixel, i int) (referencePixel, bool) {
				p, exact := over(referencePixel{back.color, 1}, top, i)
				return referencePixel{p.color, back.alpha}, exact
			})
		})
	}
}

func TestFade(t *testing.T) {
	amount := tones(3, pixel.Layout{Gray: true}).Color[0]
	checkPixels(t, func(dst, to *pixel.Block) { Fade(dst, to, amount) }, func(from, to referencePixel, i int) (referencePixel, bool) {
		switch amount[i] {
		case 0:
			return from, true
		case 1:
			return to, true
		}
		f := float64(amount[i])
		kept, gained := from.alpha*(1-f), to.alpha*f
		p := referencePixel{alpha: kept + gained}
		if p.alpha > 0 {
			f = gained / p.alpha
		}
		for c := range p.color {
			p.color[c] = from.color[c]*(1-f) + to.color[c]*f
		}
		return p, false
	})
}

// The results were read from the merged images of files that Photoshop saved, where descriptions of the modes disagree.
func TestAgreesWithPhotoshop(t *testing.T) {
	for _, test := range []struct {
		mode            Mode
		back, top, want float32
	}{
		{SoftLight, 2, 255, 8}, {SoftLight, 7, 255, 26},
		{VividLight, 0, 255, 255}, {VividLight, 255, 0, 0},
		{HardMix, 0, 255, 0}, {HardMix, 255, 0, 255}, {HardMix, 71, 184, 0}, {HardMix, 19, 236, 0},
		{ColorDodge, 0, 255, 0}, {ColorBurn, 255, 0, 255},
	} {
		gray := func(tone float32) *pixel.Block {
			return filled(image.Rect(0, 0, 1, 1), pixel.Layout{Gray: true}, func() float32 { return tone / 255 })
		}
		dst := gray(test.back)
		Over(dst, gray(test.top), test.mode)
		if got := dst.Color[0][0] * 255; math.Abs(float64(got-test.want)) > 0.5 {
			t.Errorf("%s of %g on %g is %g; Photoshop makes %g", test.mode, test.top, test.back, got, test.want)
		}
	}
}

func TestAgreesWithImageMagick(t *testing.T) {
	convert, dir := testenv.Program(t, "convert"), t.TempDir()
	stored := func(b *pixel.Block) []byte {
		var samples []byte
		for _, plane := range b.Planes {
			samples = append(samples, make([]byte, 2*len(plane))...)
			kernel.Store16(samples[len(samples)-2*len(plane):], plane)
		}
		return samples
	}
	layout := pixel.Layout{Alpha: true}
	for seed, name := range []string{"back", "top"} {
		if err := os.WriteFile(filepath.Join(dir, name), stored(tones(uint64(seed), layout)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for mode, operator := range map[Mode]string{
		Normal: "Over", Darken: "Darken", Multiply: "Multiply", Lighten: "Lighten", Screen: "Screen", Overlay: "Overlay",
		HardLight: "HardLight", SoftLight: "SoftLight", PinLight: "PinLight", Difference: "Difference", Exclusion: "Exclusion",
	} {
		command := exec.Command(convert, "-size", fmt.Sprintf("%dx%d", testRect.Dx(), testRect.Dy()), "-depth", "16", "-endian", "LSB",
			"-interlace", "plane", "rgba:back", "rgba:top", "-compose", operator, "-composite", "rgba:-")
		command.Dir = dir
		samples, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v", command, err)
		}
		got, want := tones(0, layout), pixel.NewBlock(testRect, layout)
		Over(got, tones(1, layout), mode)
		for c, plane := range want.Planes {
			kernel.Load16(plane, samples[2*c*len(plane):])
		}
		for i, alpha := range want.Alpha {
			if alpha > 0 && !pixelAt(got, i).near(pixelAt(want, i), 2.0/0xffff) {
				t.Errorf("%s: pixel %d is %v; ImageMagick makes %v", mode, i, pixelAt(got, i), pixelAt(want, i))
				break
			}
		}
	}
}

func TestDissolve(t *testing.T) {
	layout := pixel.Layout{Gray: true, Alpha: true}
	dissolved := func(rect image.Rectangle, alpha float32) *pixel.Block {
		dst := filled(rect, layout, func() float32 { return 0 })
		Over(dst, filled(rect, layout, func() float32 { return alpha }), Dissolve)
		return dst
	}
	for _, alpha := range []float32{0, 0.1, 0.5, 1} {
		whole, part := dissolved(image.Rect(-100, -100, 200, 200), alpha), dissolved(testRect, alpha)
		var shown, pairs float64
		for i, a := range whole.Alpha {
			if a != 0 && a != 1 {
				t.Fatalf("a pixel has the alpha %g", a)
			}
			shown += float64(a)
			pairs += float64(a * whole.Alpha[(i+whole.Rect.Dx())%len(whole.Alpha)])
		}
		if n, want := float64(len(whole.Alpha)), float64(alpha); math.Abs(shown/n-want) > 0.01 || math.Abs(pairs/n-want*want) > 0.01 {
			t.Errorf("at alpha %g, %g of the pixels show, and %g together with the one below", alpha, shown/n, pairs/n)
		}
		cut := pixel.NewBlock(testRect, layout)
		cut.Copy(whole)
		if !slices.Equal(cut.Alpha, part.Alpha) {
			t.Errorf("at alpha %g, the grain depends on the block", alpha)
		}
	}
}
