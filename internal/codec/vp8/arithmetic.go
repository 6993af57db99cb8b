package vp8

import "math/bits"

// even is the probability of a bit that is as likely 0 as 1. A probability is that of a 0, in 256ths.
const even = 128

// arithmeticWriter is the format's boolean entropy encoder.
type arithmeticWriter struct {
	out []byte
	// The interval starts at low, which has 8+pending bits and a carry.
	low, span uint32
	pending   int
}

func newArithmeticWriter() *arithmeticWriter { return &arithmeticWriter{span: 255} }

func (w *arithmeticWriter) put(bit bool, probability uint8) {
	split := 1 + (w.span-1)*uint32(probability)>>8
	low, span := w.low, split
	if bit {
		low, span = low+split, w.span-split
	}
	shift := bits.LeadingZeros8(uint8(span))
	w.low, w.span, w.pending = low<<shift, span<<shift, w.pending+shift
	if w.pending < 8 {
		return
	}
	top := w.low >> w.pending
	for i := len(w.out) - 1; top > 255; i-- {
		if w.out[i]++; w.out[i] != 0 {
			break
		}
	}
	w.out = append(w.out, byte(top))
	w.low &= 1<<w.pending - 1
	w.pending -= 8
}

func (w *arithmeticWriter) number(value, width int) {
	for i := width - 1; i >= 0; i-- {
		w.put(value>>i&1 != 0, even)
	}
}

// finish pushes out the pending bits.
func (w *arithmeticWriter) finish() []byte {
	w.number(0, 32)
	return w.out
}
