package vp8

// block is 4×4 samples or coefficients, row by row. The inverse transforms must match a decoder's to the bit.
// The forward ones only have to be close to their inverses.
type block [16]int32

// The cosine transform's factors in 16-bit fixed point: √2·cos(π/8) less 1, and √2·sin(π/8).
const (
	cosineExcess = 20091
	sine         = 35468
)

func timesCosine(v int32) int32 { return v + v*cosineExcess>>16 }

func timesSine(v int32) int32 { return v * sine >> 16 }

func (b *block) forwardCosine() {
	const precision = 3 // extra bits, kept until the end
	for i := 0; i < 16; i += 4 {
		outer, inner := (b[i]+b[i+3])<<precision, (b[i+1]+b[i+2])<<precision
		wide, narrow := (b[i]-b[i+3])<<precision, (b[i+1]-b[i+2])<<precision
		b[i], b[i+2] = outer+inner, outer-inner
		b[i+1], b[i+3] = timesCosine(wide)+timesSine(narrow), timesSine(wide)-timesCosine(narrow)
	}
	const shift, half = precision + 1, 1 << precision
	for i := range 4 {
		outer, inner, wide, narrow := b[i]+b[i+12], b[i+4]+b[i+8], b[i]-b[i+12], b[i+4]-b[i+8]
		b[i], b[i+8] = (outer+inner+half)>>shift, (outer-inner+half)>>shift
		b[i+4], b[i+12] = (timesCosine(wide)+timesSine(narrow)+half)>>shift, (timesSine(wide)-timesCosine(narrow)+half)>>shift
	}
}

func (b *block) inverseCosine() {
	for i := range 4 {
		sum, difference := b[i]+b[i+8], b[i]-b[i+8]
		narrow, wide := timesSine(b[i+4])-timesCosine(b[i+12]), timesCosine(b[i+4])+timesSine(b[i+12])
		b[i], b[i+4], b[i+8], b[i+12] = sum+wide, difference+narrow, difference-narrow, sum-wide
	}
	for i := 0; i < 16; i += 4 {
		sum, difference := b[i]+b[i+2]+4, b[i]-b[i+2]+4
		narrow, wide := timesSine(b[i+1])-timesCosine(b[i+3]), timesCosine(b[i+1])+timesSine(b[i+3])
		b[i], b[i+1], b[i+2], b[i+3] = (sum+wide)>>3, (difference+narrow)>>3, (difference-narrow)>>3, (sum-wide)>>3
	}
}

func (b *block) forwardHadamard() { b.hadamard(0, 1) }

func (b *block) inverseHadamard() { b.hadamard(3, 3) }

// hadamard is its own inverse, but for a factor of 16.
func (b *block) hadamard(bias int32, shift int) {
	pass := func(i, step int) {
		p, q, r, s := b[i], b[i+step], b[i+2*step], b[i+3*step]
		b[i], b[i+step], b[i+2*step], b[i+3*step] = p+q+r+s, p+q-r-s, p-q-r+s, p-q+r-s
	}
	for i := range 4 {
		pass(i, 4)
	}
	for i := range 4 {
		pass(4*i, 1)
	}
	for i, v := range b {
		b[i] = (v + bias) >> shift
	}
}

// steps holds a quantizer for the first coefficient and one for the rest.
type steps [2]struct{ size, reciprocal, rounding int32 }

const reciprocalBits = 17

func newSteps(first, rest int32) (s steps) {
	// Rounding up only from well past the half saves more in bits than it loses in accuracy.
	for i, percent := range [2]int32{45, 36} {
		s[i].size = [2]int32{first, rest}[i]
		s[i].reciprocal, s[i].rounding = 1<<reciprocalBits/s[i].size, 1<<reciprocalBits*percent/100
	}
	return s
}

// quantize rounds the coefficients from position first on, stores their levels and returns where those end.
func (s *steps) quantize(b *block, levels *[16]int16, first int) (end uint8) {
	const largest = 2047
	for position := first; position < 16; position++ {
		step, v := &s[min(position, 1)], &b[zigzag[position]&15]
		sign := *v >> 31
		level := min(((*v^sign-sign)*step.reciprocal+step.rounding)>>reciprocalBits, largest)
		if level != 0 {
			end = uint8(position + 1)
		}
		level = level ^ sign - sign
		levels[position], *v = int16(level), level*step.size
	}
	return end
}
