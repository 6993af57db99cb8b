package jfif

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/easel/easel/internal/codec/huffman"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// token has a symbol in its lowest byte, then the number of its code, and in its upper half the bits of its level.
// Luma and chroma each have a code for means, and then one for the other levels.
type token uint32

const (
	codeSymbols = 256
	allSymbols  = 4 * codeSymbols
	// No level, and no difference of means, has more bits than this.
	levelBits = 11
)

// lookups are made when the first picture is encoded.
type lookups struct {
	// tokens is indexed by the lowest bits of a level.
	tokens [2 << levelBits]token
	// inZigzag moves each byte of a set of levels to their places in the order of the file.
	inZigzag [side][256]uint64
}

var sharedLookups = sync.OnceValue(func() *lookups {
	l := new(lookups)
	for level := 1 - 1<<levelBits; level < 1<<levelBits; level++ {
		size := bits.Len(uint(max(level, -level)))
		l.tokens[level&(len(l.tokens)-1)] = token((level+min(max(level, -1), 0))&(1<<size-1)<<16 | size)
	}
	for k, place := range zigzag {
		for set := range 256 {
			l.inZigzag[place/side][set] |= uint64(set>>(place%side)&1) << k
		}
	}
	return l
})

// appendTokens needs room for a token for each level. Class is 0 for luma and 1 for chroma.
func (l *lookups) appendTokens(tokens []token, block *kernel.Spectrum, used uint64, meanBefore int16, class int) []token {
	of := func(level int16) token { return l.tokens[uint16(level)%uint16(len(l.tokens))] }
	z := &l.inZigzag
	used = z[0][byte(used)] | z[1][byte(used>>8)] | z[2][byte(used>>16)] | z[3][byte(used>>24)] |
		z[4][byte(used>>32)] | z[5][byte(used>>40)] | z[6][byte(used>>48)] | z[7][byte(used>>56)]
	out, code := (*[levels]token)(tokens[len(tokens):][:levels]), token(2*class+1)*codeSymbols
	out[0] = code - codeSymbols + of(block[0]-meanBefore)
	count, next := uint(1), uint(1)
	for used &^= 1; used != 0; used &= used - 1 {
		k := uint(bits.TrailingZeros64(used))
		zeros := k - next
		for ; zeros >= 16; zeros -= 16 {
			out[count%levels] = code + sixteenZeros
			count++
		}
		out[count%levels] = code + token(zeros<<4) + of(block[zigzag[k%levels]%levels])
		count, next = count+1, k+1
	}
	if next < levels {
		out[count%levels] = code + endOfBlock
		count++
	}
	return tokens[:len(tokens)+int(count)]
}

// vocabulary has each symbol's word, with room below it for its level, and in the lowest byte the width of the two.
type vocabulary [allSymbols]uint64

// fitCodes counts symbols in some rows of units, evenly spread, or in all rows of a small picture.
func (e *Encoder) fitCodes(ctx context.Context) error {
	const fewUnits, widestGap = 1024, 8
	gap := min(1+e.units.X*e.units.Y/fewUnits, widestGap, e.units.Y)
	var counts [allSymbols]int
	var adding sync.Mutex
	// The means of a row follow from those of the row before, so rows are counted in whole bands if none is left out.
	rows := 1
	if gap == 1 {
		rows = bandRows / e.unit
	}
	err := pixel.Parallel(ctx, (e.units.Y/gap+rows-1)/rows, func(i int) error {
		w := e.workers.Get().(*worker)
		defer e.workers.Put(w)
		var seen [allSymbols]int
		w.readRows(i*rows*gap+gap/2, rows, func(tokens []token) {
			for _, t := range tokens {
				seen[t%allSymbols]++
			}
		})
		adding.Lock()
		defer adding.Unlock()
		for symbol, count := range seen {
			counts[symbol] += count
		}
		return nil
	})
	if err != nil {
		return err
	}
	e.words = new(vocabulary)
	for number := range 2 * len(e.quantizers) {
		counts := counts[number*codeSymbols:][:codeSymbols]
		if gap > 1 {
			allowForUnseen(counts, number%2 == 0)
		}
		c := newCode(counts)
		e.codes = append(append(e.codes, byte(number%2<<4|number/2)), c...)
		for w := range c.words() {
			size := int(w.symbol & 15)
			e.words[number*codeSymbols+int(w.symbol)] = uint64(w.bits<<size<<8 | (w.length + size))
		}
	}
	return nil
}

// allowForUnseen gives every symbol a count. Those that are common in most pictures get more, so that detail which
// lies wholly in rows that were not counted still has short words.
func allowForUnseen(counts []int, means bool) {
	total := 0
	for _, count := range counts {
		total += count
	}
	for symbol := range counts {
		zeros, size := symbol>>4, symbol&15
		if means && symbol <= levelBits || !means && (size > 0 && size < levelBits || symbol == endOfBlock || symbol == sixteenZeros) {
			counts[symbol] += 1 + total>>(8+size+zeros*(size+1)/2)
		}
	}
}

func newCode(counts []int) code {
	// A word that is never used keeps any other from being all ones, which the format forbids.
	lengths := huffman.Lengths(append([]int{1}, counts...), longestWord)[1:]
	c := make(code, longestWord)
	for i := range longestWord {
		for symbol, length := range lengths {
			if length == i+1 {
				c[i]++
				c = append(c, byte(symbol))
			}
		}
	}
	return c
}

// bitWriter fills bytes from their highest bit.
type bitWriter struct {
	out []byte
	// The lowest count bits of pending are not yet in out.
	pending uint64
	count   uint
}

func (w *bitWriter) write(tokens []token, words *vocabulary) {
	out := slices.Grow(w.out, 4*len(tokens)+8)
	length, pending, count := uint(len(out)), w.pending, w.count
	for _, t := range tokens {
		word := words[t%allSymbols]
		pending, count = pending<<(word&63)|word>>8|uint64(t>>16), count+uint(word&63)
		// Storing more than is ready, every time, is quicker than asking whether anything is.
		binary.BigEndian.PutUint64(out[length:length+8], pending<<(-count&63))
		length, count = length+count/8, count%8
	}
	*w = bitWriter{out[:length], pending, count}
}

// finish fills up the last byte with ones.
func (w *bitWriter) finish() []byte {
	if w.count > 0 {
		w.out = append(w.out, byte(w.pending<<(8-w.count))|0xff>>w.count)
	}
	return w.out
}

// appendStuffed puts a zero after each byte that would look like the start of a marker.
func appendStuffed(out, data []byte) []byte {
	out = slices.Grow(out, len(data)+bytes.Count(data, []byte{0xff}))
	for i := bytes.IndexByte(data, 0xff); i >= 0; i = bytes.IndexByte(data, 0xff) {
		out, data = append(append(out, data[:i+1]...), 0), data[i+1:]
	}
	return append(out, data...)
}
