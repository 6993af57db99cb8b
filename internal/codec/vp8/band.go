package vp8

import (
	"context"
	"math/bits"

	"github.com/easel/easel/internal/pixel"
)

// Besides a code for each channel, there is one for distances. Lengths are further symbols of the green code.
const (
	distances   = 4
	firstLength = 256
)

var alphabetSizes = [5]int{green: firstLength + 24, red: 256, blue: 256, alpha: 256, distances: 40}

// band is a run of packed pixels, with the stretches of it that repeat earlier ones.
type band struct {
	pixels  []uint32
	repeats []repeat
}

// repeat has its distance as the format numbers it.
type repeat struct{ start, length, distance int32 }

// newBand looks for repeats of the pixel before, of the row above, and of the last place that began alike.
func newBand(pixels []uint32, width int) *band {
	const (
		aboveCode, leftCode, otherCodes = 1, 2, 120
		shortest, longest               = 4, 4096
		// farPenalty is about the pixels that a far distance costs to code.
		farPenalty = 6
		hashBits   = 15
	)
	b, seen := &band{pixels: pixels}, make([]int32, 1<<hashBits)
	for at := 1; at+shortest <= len(pixels); {
		ahead := pixels[at:min(at+longest, len(pixels))]
		hash := (((ahead[0]*0x9e3779b1+ahead[1])*0x9e3779b1+ahead[2])*0x9e3779b1 + ahead[3]) * 0x9e3779b1 >> (32 - hashBits)
		far := at - int(seen[hash])
		seen[hash] = int32(at)
		best, worth := repeat{}, shortest-1
		for _, c := range [...]struct{ distance, code, penalty int }{{1, leftCode, 0}, {width, aboveCode, 0}, {far, far + otherCodes, farPenalty}} {
			if c.distance > at {
				continue
			}
			length, earlier := 0, pixels[at-c.distance:]
			for length < len(ahead) && ahead[length] == earlier[length] {
				length++
			}
			if length-c.penalty > worth {
				best, worth = repeat{int32(at), int32(length), int32(c.code)}, length-c.penalty
			}
		}
		if best.length > 0 {
			b.repeats = append(b.repeats, best)
		}
		at += max(int(best.length), 1)
	}
	return b
}

// each goes through the band in order.
func (b *band) each(plain func([]uint32), repeated func(repeat)) {
	var at int32
	for _, r := range b.repeats {
		plain(b.pixels[at:r.start])
		repeated(r)
		at = r.start + r.length
	}
	plain(b.pixels[at:])
}

// splitNumber divides a length or distance into a symbol and bits that follow it as they are.
func splitNumber(number int32) (symbol int, extra uint32, width int) {
	v := uint32(number - 1)
	width = max(bits.Len32(v)-2, 0)
	return 2*width + int(v>>width), v & (1<<width - 1), width
}

type histogram [len(alphabetSizes)][firstLength + 24]int

func (b *band) count(h *histogram) {
	b.each(func(pixels []uint32) {
		for _, p := range pixels {
			h[green][byte(p)]++
			h[red][byte(p>>8)]++
			h[blue][byte(p>>16)]++
			h[alpha][p>>24]++
		}
	}, func(r repeat) {
		length, _, _ := splitNumber(r.length)
		distance, _, _ := splitNumber(r.distance)
		h[green][firstLength+length]++
		h[distances][distance]++
	})
}

func (b *band) write(w *bitWriter, codes *[len(alphabetSizes)]code) {
	b.each(func(pixels []uint32) {
		for _, p := range pixels {
			w.putPair(codes[green][byte(p)], codes[red][byte(p>>8)])
			w.putPair(codes[blue][byte(p>>16)], codes[alpha][p>>24])
		}
	}, func(r repeat) {
		symbol, extra, width := splitNumber(r.length)
		w.putPair(codes[green][firstLength+symbol], word{extra, width})
		symbol, extra, width = splitNumber(r.distance)
		w.putWord(codes[distances][symbol])
		w.put(extra, width)
	})
}

// writeBands writes one set of codes and then the bands in them.
func writeBands(ctx context.Context, w *bitWriter, bands []*band) error {
	counts := make([]histogram, len(bands))
	if err := pixel.Parallel(ctx, len(bands), func(i int) error { bands[i].count(&counts[i]); return nil }); err != nil {
		return err
	}
	var codes [len(alphabetSizes)]code
	for c, size := range alphabetSizes {
		total := make([]int, size)
		for i := range counts {
			for symbol := range total {
				total[symbol] += counts[i][c][symbol]
			}
		}
		codes[c] = writeCode(w, total)
	}
	parts := make([]bitWriter, len(bands))
	if err := pixel.Parallel(ctx, len(bands), func(i int) error { bands[i].write(&parts[i], &codes); return nil }); err != nil {
		return err
	}
	w.join(parts)
	return nil
}
