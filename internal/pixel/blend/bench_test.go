package blend

import (
	"image"
	"math/rand/v2"
	"testing"

	"github.com/easel/easel/internal/pixel"
)

// benchmark includes copying fresh noise into both blocks, since blending overwrites them.
func benchmark(b *testing.B, name string, backAlpha bool, blend func(dst, src *pixel.Block)) {
	b.Run(name, func(b *testing.B) {
		rect, random := image.Rect(0, 0, 256, 64), rand.New(rand.NewPCG(1, 2))
		noise := func(alpha bool) *pixel.Block {
			return filled(rect, pixel.Layout{Alpha: alpha}, random.Float32)
		}
		back, top, dst, src := noise(backAlpha), noise(true), noise(backAlpha), noise(true)
		for b.Loop() {
			dst.Copy(back)
			src.Copy(top)
			blend(dst, src)
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(top.Alpha)), "ns/pixel")
	})
}

func BenchmarkOver(b *testing.B) {
	for _, mode := range Modes[:len(Modes)-1] {
		benchmark(b, string(mode), false, func(dst, src *pixel.Block) { Over(dst, src, mode) })
	}
	for _, mode := range []Mode{Normal, Multiply} {
		benchmark(b, string(mode)+"_on_translucent", true, func(dst, src *pixel.Block) { Over(dst, src, mode) })
	}
}

func BenchmarkFade(b *testing.B) {
	benchmark(b, "translucent", true, func(dst, src *pixel.Block) { Fade(dst, src, src.Color[0]) })
}

func filled(rect image.Rectangle, layout pixel.Layout, next func() float32) *pixel.Block {
	b := pixel.NewBlock(rect, layout)
	for _, plane := range b.Planes {
		for i := range plane {
			plane[i] = next()
		}
	}
	return b
}
