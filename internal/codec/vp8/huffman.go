package vp8

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/easel/easel/internal/codec/huffman"
)

// bitWriter fills bytes from their lowest bit.
type bitWriter struct {
	out     []byte
	pending uint64
	count   int
}

// word is up to 32 bits.
type word struct {
	value uint32
	width int
}

func (w *bitWriter) put(value uint32, width int) {
	w.pending |= uint64(value) << (w.count & 63)
	if w.count += width; w.count >= 32 {
		w.out = binary.LittleEndian.AppendUint32(w.out, uint32(w.pending))
		w.pending, w.count = w.pending>>32, w.count-32
	}
}

func (w *bitWriter) putWord(a word) { w.put(a.value, a.width) }

func (w *bitWriter) putPair(a, b word) { w.put(a.value|b.value<<(a.width&31), a.width+b.width) }

// join appends what other writers hold.
func (w *bitWriter) join(parts []bitWriter) {
	total := 0
	for _, part := range parts {
		total += len(part.out) + 4
	}
	w.out = slices.Grow(w.out, total+4)
	for _, part := range parts {
		for i := 0; i < len(part.out); i += 4 {
			w.put(binary.LittleEndian.Uint32(part.out[i:]), 32)
		}
		w.put(uint32(part.pending), part.count)
	}
}

func (w *bitWriter) finish() []byte {
	return binary.LittleEndian.AppendUint32(w.out, uint32(w.pending))[:len(w.out)+(w.count+7)/8]
}

// code has a word for each symbol. An unused symbol's is empty.
type code []word

// newCode returns a canonical Huffman code with no word longer than limit. At least two symbols have a count.
func newCode(counts []int, limit int) code {
	widths := huffman.Lengths(counts, limit)
	c, next := make(code, len(counts)), uint32(0)
	for width := 1; width <= limit; width++ {
		next <<= 1
		for symbol := range c {
			if widths[symbol] == width {
				c[symbol] = word{bits.Reverse32(next) >> (32 - width), width}
				next++
			}
		}
	}
	return c
}

// onlySymbol returns the one symbol that has a count, or 0 if none has.
func onlySymbol(counts []int) (symbol int, only bool) {
	used := func(count int) bool { return count > 0 }
	symbol = max(slices.IndexFunc(counts, used), 0)
	return symbol, !slices.ContainsFunc(counts[symbol+1:], used)
}

// writeCode makes a code for the counts and writes its description.
func writeCode(w *bitWriter, counts []int) code {
	// A lone symbol takes no bits. It is below 256, since the first pixel is never a repeat.
	if symbol, only := onlySymbol(counts); only {
		const simple, eightBits = 1, 1 << 2
		w.put(simple|eightBits|uint32(symbol)<<3, 11)
		return make(code, len(counts))
	}
	c := newCode(counts, 15)

	// The words' widths are coded in turn, with a symbol of its own for a long run of zeros.
	const zeroRun, shortestRun, runBits = 18, 11, 7
	type entry struct {
		symbol int
		extra  word
	}
	var entries []entry
	uses := make([]int, zeroRun+1)
	for rest := c; len(rest) > 0; {
		run := 0
		for run < min(len(rest), shortestRun+1<<runBits-1) && rest[run].width == 0 {
			run++
		}
		e := entry{zeroRun, word{uint32(run - shortestRun), runBits}}
		if run < shortestRun {
			e, run = entry{symbol: rest[0].width}, 1
		}
		entries, rest = append(entries, e), rest[run:]
		uses[e.symbol]++
	}
	if _, only := onlySymbol(uses); only {
		uses[zeroRun]++
	}
	widthCode := newCode(uses, 7)
	order := [...]int{17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}
	w.put(uint32(len(order)-4)<<1, 5)
	for _, symbol := range order {
		w.put(uint32(widthCode[symbol].width), 3)
	}
	w.put(0, 1) // every symbol's width follows
	for _, e := range entries {
		w.putPair(widthCode[e.symbol], e.extra)
	}
	return c
}
