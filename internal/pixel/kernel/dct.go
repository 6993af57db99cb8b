package kernel

import "math"

// The cosine transforms are Arai, Agui and Nakajima's. The conversions to float32 keep a product from being fused
// with a sum, so that every processor gives the same bits.

// Spectrum holds the 64 levels of a block of 8×8 samples, at 8*(frequency across) + frequency down.
type Spectrum = [64]int16

// Gain is what the transforms leave to their factors. For the level at index, in steps of q, InverseDCT needs
// q*Gain/8, and ForwardDCT 1/(q*Gain*8).
func Gain(index int) float64 {
	gains := [...]float64{1, 1.387039845, 1.306562965, 1.175875602, 1, 0.785694958, 0.541196100, 0.275899379}
	return gains[index/8] * gains[index%8]
}

// InverseDCT writes the samples of blocks to eight rows of dst, each block step further right than the last.
func InverseDCT(dst []byte, stride, step int, blocks []Spectrum, factors *[64]float32) {
	checkBlocks(len(dst), stride, step, len(blocks))
	if useVectors {
		inverseDCTVector(dst, stride, step, blocks, factors)
	} else {
		inverseDCT(dst, stride, step, blocks, factors)
	}
}

// ForwardDCT fills blocks from eight rows of src. In used it sets a bit for each level that is not zero. No step
// may be less than 1.
func ForwardDCT(blocks []Spectrum, used []uint64, src []byte, stride int, factors *[64]float32) {
	checkBlocks(len(src), stride, 8, len(blocks))
	if used = used[:len(blocks)]; useVectors {
		forwardDCTVector(blocks, used, src, stride, factors)
	} else {
		forwardDCT(blocks, used, src, stride, factors)
	}
}

func checkBlocks(samples, stride, step, count int) {
	if width := step*(count-1) + 8; step < 0 || step > 8 || stride < width || stride > samples || 7*stride+width > samples {
		panic("kernel: blocks leave their rows")
	}
}

func inverseDCT(dst []byte, stride, step int, blocks []Spectrum, factors *[64]float32) {
	var rows [8][8]float32
	for i := range blocks {
		b := &blocks[i]
		for v := range 8 {
			level := func(u int) float32 { return float32(float32(b[8*u+v]) * factors[8*u+v]) }
			x0 := level(0)
			x1, x2, x3, x4, x5, x6, x7 := x0, x0, x0, x0, x0, x0, x0
			if b[8+v]|b[16+v]|b[24+v]|b[32+v]|b[40+v]|b[48+v]|b[56+v] != 0 {
				x0, x1, x2, x3, x4, x5, x6, x7 = inversePass(x0, level(1), level(2), level(3), level(4), level(5), level(6), level(7))
			}
			rows[v] = [8]float32{x0, x1, x2, x3, x4, x5, x6, x7}
		}
		for x := range 8 {
			y0, y1, y2, y3, y4, y5, y6, y7 := inversePass(rows[0][x]+128.5, rows[1][x], rows[2][x], rows[3][x], rows[4][x], rows[5][x], rows[6][x], rows[7][x])
			column := dst[i*step+x:]
			column[0], column[stride], column[2*stride], column[3*stride] = toByte(y0), toByte(y1), toByte(y2), toByte(y3)
			column[4*stride], column[5*stride], column[6*stride], column[7*stride] = toByte(y4), toByte(y5), toByte(y6), toByte(y7)
		}
	}
}

func toByte(v float32) byte { return clampByte(int64(v)) }

func inversePass(v0, v1, v2, v3, v4, v5, v6, v7 float32) (_, _, _, _, _, _, _, _ float32) {
	sum04, difference04, sum26 := v0+v4, v0-v4, v2+v6
	turned := float32((v2-v6)*math.Sqrt2) - sum26
	even0, even1, even2, even3 := sum04+sum26, difference04+turned, difference04-turned, sum04-sum26
	sum53, difference53, sum17, difference17 := v5+v3, v5-v3, v1+v7, v1-v7
	shared := float32((difference53 + difference17) * 1.847759065)
	odd0 := sum17 + sum53
	odd1 := shared - float32(difference53*2.613125930) - odd0
	odd2 := float32((sum17-sum53)*math.Sqrt2) - odd1
	odd3 := shared - float32(difference17*1.082392200) - odd2
	return even0 + odd0, even1 + odd1, even2 + odd2, even3 + odd3, even3 - odd3, even2 - odd2, even1 - odd1, even0 - odd0
}

func forwardDCT(blocks []Spectrum, used []uint64, src []byte, stride int, factors *[64]float32) {
	// Adding this leaves the nearest integer in the lowest bits.
	const rounder = 3 << 22
	var columns, spectrum [8][8]float32
	for i := range blocks {
		for x := range columns {
			sample := func(y int) float32 { return float32(src[y*stride+8*i+x]) }
			c := &columns[x]
			c[0], c[1], c[2], c[3], c[4], c[5], c[6], c[7] = forwardPass(sample(0), sample(1), sample(2), sample(3), sample(4), sample(5), sample(6), sample(7))
			c[0] -= 8 * 128
		}
		for v := range 8 {
			c, s := &columns, &spectrum
			s[0][v], s[1][v], s[2][v], s[3][v], s[4][v], s[5][v], s[6][v], s[7][v] = forwardPass(c[0][v], c[1][v], c[2][v], c[3][v], c[4][v], c[5][v], c[6][v], c[7][v])
		}
		var mask uint64
		for k := range uint(64) {
			level := uint16(math.Float32bits(float32(spectrum[k/8][k%8]*factors[k]) + rounder))
			blocks[i][k], mask = int16(level), mask>>1|-uint64(level)&(1<<63)
		}
		used[i] = mask
	}
}

func forwardPass(v0, v1, v2, v3, v4, v5, v6, v7 float32) (_, _, _, _, _, _, _, _ float32) {
	even0, even1, even2, even3, odd0, odd1, odd2, odd3 := v0+v7, v1+v6, v2+v5, v3+v4, v0-v7, v1-v6, v2-v5, v3-v4
	sum03, difference03, sum12 := even0+even3, even0-even3, even1+even2
	turned := float32((even1 - even2 + difference03) * (math.Sqrt2 / 2))
	inner, middle, outer := odd3+odd2, float32((odd2+odd1)*(math.Sqrt2/2)), odd1+odd0
	shared := float32((inner - outer) * 0.382683433)
	high, low := odd0+middle, odd0-middle
	inner, outer = float32(inner*0.541196100)+shared, float32(outer*1.306562965)+shared
	return sum03 + sum12, high + outer, difference03 + turned, low - inner, sum03 - sum12, low + inner, difference03 - turned, high - outer
}
