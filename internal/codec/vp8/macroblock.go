package vp8

import (
	"encoding/binary"
	"image"
	"math"
)

// mode is a way to predict a macroblock from the samples above it and to its left.
type mode uint8

const (
	fromMean mode = iota
	fromAbove
	fromLeft
	fromGradient
	modeCount
)

// A macroblock's blocks: 16 of luma, 4 of each chroma, and one that holds the means of the luma blocks.
const (
	firstU     = 16
	firstV     = 20
	meansBlock = 24
	blockCount = 25
)

type macroblock struct {
	// levels are quantized coefficients in zigzag order. ends is the position after each block's last that is not 0.
	levels               [blockCount][16]int16
	ends                 [blockCount]uint8
	lumaMode, chromaMode mode
	// visible is false where all pixels are transparent. Nothing is then coded but the prediction.
	visible bool
}

func (m *macroblock) empty() bool { return m.ends == [blockCount]uint8{} }

// code chooses a macroblock's modes and levels.
func (f *frame) code(at image.Point) {
	m := &f.macroblocks[at.Y*f.grid.X+at.X]
	if m.visible {
		m.lumaMode, m.chromaMode = bestMode(at, f.y), bestMode(at, f.u, f.v)
	}
	var (
		blocks [16]block
		means  block
	)
	f.y.replaceByPrediction(blocks[:], at, m.lumaMode)
	if m.visible {
		for i := range blocks {
			means[i] = blocks[i][0]
		}
		means.forwardHadamard()
		m.ends[meansBlock] = f.lumaMeans.quantize(&means, &m.levels[meansBlock], 0)
		means.inverseHadamard()
		for i := range blocks {
			m.ends[i] = f.luma.quantize(&blocks[i], &m.levels[i], 1)
			blocks[i][0] = means[i]
		}
		f.y.add(blocks[:], at)
	}
	for c, p := range [...]plane{f.u, f.v} {
		p.replaceByPrediction(blocks[:4], at, m.chromaMode)
		if m.visible {
			for i := range 4 {
				m.ends[firstU+4*c+i] = f.chroma.quantize(&blocks[i], &m.levels[firstU+4*c+i], 0)
			}
			p.add(blocks[:4], at)
		}
	}
}

// bestMode returns the mode whose errors vary least within each block, counting their means for little:
// those are cheap to code.
func bestMode(at image.Point, planes ...plane) mode {
	best, least := fromMean, math.MaxInt
	for m := range modeCount {
		cost := 0
		for _, p := range planes {
			var predicted [256]byte
			p.predict(&predicted, at, m)
			cost += p.mismatch(&predicted, at)
		}
		if cost < least {
			best, least = m, cost
		}
	}
	return best
}

func (p plane) mismatch(predicted *[256]byte, at image.Point) (cost int) {
	origin := p.offset(at.X*p.side, at.Y*p.side)
	for top := 0; top < p.side; top += 4 {
		for left := 0; left < p.side; left += 4 {
			var sum, squares int32
			for y := top; y < top+4; y++ {
				have, guess := p.pix[origin+y*p.stride+left:][:4], predicted[y*16+left:][:4]
				a, b := int32(have[0])-int32(guess[0]), int32(have[1])-int32(guess[1])
				c, d := int32(have[2])-int32(guess[2]), int32(have[3])-int32(guess[3])
				sum, squares = sum+a+b+c+d, squares+a*a+b*b+c*c+d*d
			}
			// The root makes this follow the bits that a block costs, rather than its energy.
			cost += int(math.Sqrt(float64(16*squares - sum*sum*15/16)))
		}
	}
	return cost
}

// predict fills rows of dst that are 16 apart.
func (p plane) predict(dst *[256]byte, at image.Point, m mode) {
	origin := p.offset(at.X*p.side, at.Y*p.side)
	above, corner := p.pix[origin-p.stride:][:p.side], int32(p.pix[origin-p.stride-1])
	var flat byte
	if m == fromMean {
		flat = p.edgeMean(at)
	}
	for y := range p.side {
		row, left := dst[y*16:][:16], p.pix[origin+y*p.stride-1]
		switch m {
		case fromAbove:
			copy(row, above)
		case fromGradient:
			for x, v := range above {
				row[x] = clampByte(int32(v) + int32(left) - corner)
			}
		case fromLeft:
			flat = left
			fallthrough
		default:
			binary.LittleEndian.PutUint64(row, uint64(flat)*0x0101010101010101)
			copy(row[8:], row[:8])
		}
	}
}

// edgeMean, unlike the other modes, leaves out an edge that lies outside the picture.
func (p plane) edgeMean(at image.Point) byte {
	origin, sum, count := p.offset(at.X*p.side, at.Y*p.side), 0, 0
	for i := range p.side {
		if at.Y > 0 {
			sum, count = sum+int(p.pix[origin-p.stride+i]), count+1
		}
		if at.X > 0 {
			sum, count = sum+int(p.pix[origin+i*p.stride-1]), count+1
		}
	}
	if count == 0 {
		return 128
	}
	return byte((sum + count/2) / count)
}

// replaceByPrediction leaves in blocks the transform of what the prediction misses.
func (p plane) replaceByPrediction(blocks []block, at image.Point, m mode) {
	var predicted [256]byte
	p.predict(&predicted, at, m)
	origin := p.offset(at.X*p.side, at.Y*p.side)
	for y := range p.side {
		row, guess := p.pix[origin+y*p.stride:][:p.side], predicted[y*16:][:p.side]
		across := blocks[y/4*p.side/4:]
		for x, v := range row {
			across[x>>2][y&3*4+x&3] = int32(v) - int32(guess[x])
		}
		copy(row, guess)
	}
	for i := range blocks {
		blocks[i].forwardCosine()
	}
}

// add adds the inverse transform of blocks to a macroblock.
func (p plane) add(blocks []block, at image.Point) {
	across := p.side / 4
	for i := range blocks {
		b, origin := &blocks[i], p.offset(at.X*p.side+i%across*4, at.Y*p.side+i/across*4)
		b.inverseCosine()
		for y := range 4 {
			row := p.pix[origin+y*p.stride:][:4]
			for x, v := range row {
				row[x] = clampByte(int32(v) + b[4*y+x])
			}
		}
	}
}
