package codec

import (
	"encoding/binary"
	"math"
)

// pngFilter is a way to predict a byte from its neighbours. The values are the format's.
type pngFilter byte

const (
	filterNone pngFilter = iota
	filterSub
	filterUp
	filterAverage
	filterPaeth
)

// bestFilter returns the filter that leaves the least entropy in a row. It writes over scratch.
func bestFilter(scratch, row, above []byte, step int) pngFilter {
	best, least := filterNone, math.Inf(1)
	for _, filter := range []pngFilter{filterUp, filterSub, filterAverage, filterNone, filterPaeth} {
		filter.apply(scratch, row, above, step)
		bits := entropy(scratch)
		if filter == filterPaeth {
			bits *= 1.02 // It takes ten times as long as the others, so it must be clearly better.
		}
		if bits < least {
			best, least = filter, bits
		}
	}
	return best
}

func entropy(data []byte) float64 {
	var counts [256]int
	for _, v := range data {
		counts[v]++
	}
	var bits float64
	for _, count := range counts {
		if count > 0 {
			bits += float64(count) * math.Log2(float64(len(data))/float64(count))
		}
	}
	return bits
}

// apply writes the differences between a row and its prediction. step is the bytes in a pixel.
func (f pngFilter) apply(dst, row, above []byte, step int) {
	var outside [8]byte
	f.subtract(dst[:step], row, outside[:], above, outside[:])
	f.subtract(dst[step:len(row)], row[step:], row, above[step:], above)
}

func (f pngFilter) subtract(dst, row, left, above, corner []byte) {
	switch f {
	case filterNone:
		copy(dst, row)
	case filterSub:
		subtractMean(dst, row, left, left)
	case filterUp:
		subtractMean(dst, row, above, above)
	case filterAverage:
		subtractMean(dst, row, left, above)
	case filterPaeth:
		row, left, above, corner = row[:len(dst)], left[:len(dst)], above[:len(dst)], corner[:len(dst)]
		for i := range dst {
			dst[i] = row[i] - paeth(int32(left[i]), int32(above[i]), int32(corner[i]))
		}
	}
}

// subtractMean sets dst to row - (a+b)/2. It works on eight bytes at once, masking the bits that would carry
// from one into the next.
func subtractMean(dst, row, a, b []byte) {
	const top = 0x8080808080808080
	i, word := 0, binary.LittleEndian
	for ; i+8 <= len(dst); i += 8 {
		v, x, y := word.Uint64(row[i:]), word.Uint64(a[i:]), word.Uint64(b[i:])
		mean := x&y + (x^y)>>1&^top
		word.PutUint64(dst[i:], ((v|top)-mean&^top)^(v^^mean)&top)
	}
	for ; i < len(dst); i++ {
		dst[i] = row[i] - byte((int(a[i])+int(b[i]))/2)
	}
}

// paeth returns the neighbour nearest to left+above-corner. Masks replace branches, which noise would defeat.
func paeth(left, above, corner int32) byte {
	abs := func(v int32) int32 { return v ^ v>>31 - v>>31 }
	fromLeft, fromAbove, fromCorner := abs(above-corner), abs(left-corner), abs(left+above-2*corner)
	closer := (fromAbove - fromLeft) >> 31
	best, least := left^(left^above)&closer, fromLeft^(fromLeft^fromAbove)&closer
	return byte(best ^ (best^corner)&((fromCorner-least)>>31))
}
