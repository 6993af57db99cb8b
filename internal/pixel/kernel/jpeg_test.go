package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func sameByte(a, b byte) bool { return a == b }

func factorsOf(factor func(gain float64) float64) *[64]float32 {
	var factors [64]float32
	for i := range factors {
		factors[i] = float32(factor(Gain(i)))
	}
	return &factors
}

// basis is the weight that the standard gives a sample in a level.
func basis(level, x, y int) float64 {
	wave := func(frequency, at int) float64 {
		if frequency == 0 {
			return math.Sqrt(0.125)
		}
		return math.Cos(float64((2*at+1)*frequency)*math.Pi/16) / 2
	}
	return wave(level/8, x) * wave(level%8, y)
}

func TestCosineTransformsFollowTheirDefinition(t *testing.T) {
	random := seeded()
	for range 50 {
		samples, back := randomBytes(random, 64), make([]byte, 64)
		var blocks [1]Spectrum
		ForwardDCT(blocks[:], make([]uint64, 1), samples, 8, factorsOf(func(gain float64) float64 { return 1 / (8 * gain) }))
		InverseDCT(back, 8, 8, blocks[:], factorsOf(func(gain float64) float64 { return gain / 8 }))
		for i := range 64 {
			level, sample := 0.0, 128.0
			for k := range 64 {
				level += (float64(samples[k]) - 128) * basis(i, k%8, k/8)
				sample += float64(blocks[0][k]) * basis(k, i%8, i/8)
			}
			if math.Abs(level-float64(blocks[0][i])) > 0.501 || math.Abs(min(max(sample, 0), 255)-float64(back[i])) > 0.501 {
				t.Fatalf("at %d the level is %d and the sample %d, want %.3f and %.3f", i, blocks[0][i], back[i], level, sample)
			}
		}
	}
}

func TestCosineTransformsMatchTheirReferences(t *testing.T) {
	random := seeded()
	for trial := range 2000 {
		count, step := 1+trial%5, 1<<(trial%4)
		stride := 8*count + random.IntN(9)
		// Damaged files have levels and steps of any size.
		blocks, quantizer := make([]Spectrum, count), float64(int(1)<<random.IntN(17))
		for range random.IntN(100) {
			blocks[random.IntN(count)][random.IntN(64)] = int16(random.Uint32()) >> random.IntN(16)
		}
		inverse := factorsOf(func(gain float64) float64 { return quantizer * gain / 8 })
		length := 7*stride + step*(count-1) + 8
		compare(t, randomBytes(random, length+64), trial%lanes, length, sameByte,
			func(dst []byte) { InverseDCT(dst, stride, step, blocks, inverse) },
			func(dst []byte) { inverseDCT(dst, stride, step, blocks, inverse) })

		src, forward := randomBytes(random, 7*stride+8*count), factorsOf(func(gain float64) float64 { return 1 / (quantizer * gain * 8) })
		used, wantUsed := make([]uint64, count+1), make([]uint64, count+1)
		compare(t, make([]Spectrum, count+2), 1, count, func(a, b Spectrum) bool { return a == b },
			func(dst []Spectrum) { ForwardDCT(dst, used, src, stride, forward) },
			func(dst []Spectrum) { forwardDCT(dst, wantUsed, src, stride, forward) })
		if !slices.Equal(used, wantUsed) {
			t.Fatalf("the used levels are %x, want %x", used, wantUsed)
		}
	}
}

func TestBlocksMayNotLeaveTheirRows(t *testing.T) {
	for _, test := range []struct{ length, stride, step int }{{127, 16, 8}, {128, 15, 8}, {128, -16, 8}, {128, 16, -8}, {128, math.MaxInt / 3, 8}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%+v was accepted", test)
				}
			}()
			InverseDCT(make([]byte, test.length), test.stride, test.step, make([]Spectrum, 2), new([64]float32))
		}()
	}
}

func randomPlanes(random *rand.Rand, count int) [][]byte {
	return [][]byte{randomBytes(random, count), randomBytes(random, count), randomBytes(random, count)}
}

func TestColorKernelsMatchTheirReferences(t *testing.T) {
	random := seeded()
	video := YCbCr{16, 76309, 104597, 25675, 53279, 132201}
	eachLengthAndAlignment(func(count, offset int) {
		check := func(length int, fast, plain func(dst []byte)) {
			compare(t, randomBytes(random, length+64), offset, length, sameByte, fast, plain)
		}
		near, far, bias := randomBytes(random, count+2), randomBytes(random, count+2), uint16(offset)
		check(count, func(dst []byte) { InterpolateDown(dst, near, far, bias/2) }, func(dst []byte) { interpolateDown(dst, near, far, bias/2) })
		check(2*count, func(dst []byte) { InterpolateBoth(dst, near, far, 8, bias) }, func(dst []byte) { interpolateBoth(dst, near, far, 8, bias) })

		top, bottom, half := randomPlanes(random, count), randomPlanes(random, count), (count+1)/2
		check(count, func(dst []byte) { ToLuma(dst, top) }, func(dst []byte) { toLuma(dst, top, 0) })
		check(2*half,
			func(dst []byte) { ToChroma(dst[half:], dst[:half], top, bottom) },
			func(dst []byte) { toChroma(dst[half:], dst[:half], top, bottom, 0) })
		check(3*count,
			func(dst []byte) { video.ToRGB([][]byte{dst[2*count:], dst[count:], dst}) },
			func(dst []byte) { video.toRGB(dst[2*count:], dst[count:], dst) })
	})
}
