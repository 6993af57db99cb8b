// Package kernel holds the innermost loops over rows of samples.
//
// Each kernel has one plain reference, and versions in AVX2 and NEON that take over on processors that have them. The
// exported functions check all bounds and choose. The kernels that work sample by sample give the same bits on
// every processor; the sums in convolve.go may differ in rounding between processors, but never along a row.
package kernel

//go:generate go run -C generate . -out ../avx2_amd64.s -stubs ../avx2_amd64.go -pkg kernel
//go:generate go run -C generate ./neon -out ../neon_arm64

// lanes is the number of samples in a vector, which in NEON is a pair of registers.
const lanes = 8

// VectorPart returns how many of count samples the vector code takes. The reference does the rest.
func VectorPart(count int) int {
	if !useVectors {
		return 0
	}
	return count &^ (lanes - 1)
}

// Load8 converts len(dst) 8-bit samples to the range 0 to 1.
func Load8(dst []float32, src []byte) {
	n := VectorPart(len(dst))
	if n > 0 {
		load8Vector(dst[:n], src[:n])
	}
	load8(dst[n:], src[n:])
}

// Load16 converts len(dst) little-endian 16-bit samples to the range 0 to 1.
func Load16(dst []float32, src []byte) {
	n := VectorPart(len(dst))
	if n > 0 {
		load16Vector(dst[:n], src[:2*n])
	}
	load16(dst[n:], src[2*n:])
}

// Store8 clamps and rounds src to 8-bit samples. NaN becomes 0.
func Store8(dst []byte, src []float32) {
	n := VectorPart(len(src))
	if n > 0 {
		store8Vector(dst[:n], src[:n])
	}
	store8(dst[n:], src[n:])
}

// Store16 clamps and rounds src to little-endian 16-bit samples. NaN becomes 0.
func Store16(dst []byte, src []float32) {
	n := VectorPart(len(src))
	if n > 0 {
		store16Vector(dst[:2*n], src[:n])
	}
	store16(dst[2*n:], src[n:])
}

// Highest8 raises each 8-bit sample to its match in other, which may overlap dst if it starts later.
func Highest8(dst, other []byte) {
	n := 4 * VectorPart(len(dst)/4)
	if n > 0 {
		highest8Vector(dst[:n], other[:n])
	}
	highest8(dst[n:], other[n:])
}

// Highest16 is Highest8 for little-endian 16-bit samples.
func Highest16(dst, other []byte) {
	n := 4 * VectorPart(len(dst)/4)
	if n > 0 {
		highest16Vector(dst[:n], other[:n])
	}
	highest16(dst[n:], other[n:])
}

// Fill sets every sample to value.
func Fill(dst []float32, value float32) {
	n := VectorPart(len(dst))
	if n > 0 {
		fillVector(dst[:n], value)
	}
	fill(dst[n:], value)
}

// Multiply sets dst[i] to dst[i]*by[i].
func Multiply(dst, by []float32) {
	n := VectorPart(len(dst))
	if n > 0 {
		multiplyVector(dst[:n], by[:n])
	}
	multiply(dst[n:], by[n:])
}

// MultiplyAdd sets dst[i] to dst[i]*scale + offset.
func MultiplyAdd(dst []float32, scale, offset float32) {
	n := VectorPart(len(dst))
	if n > 0 {
		multiplyAddVector(dst[:n], scale, offset)
	}
	multiplyAdd(dst[n:], scale, offset)
}

// Lerp moves dst[i] towards to[i] by the fraction amount[i]. An amount of 0 or 1 is exact.
func Lerp(dst, to, amount []float32) {
	n := VectorPart(len(dst))
	if n > 0 {
		lerpVector(dst[:n], to[:n], amount[:n])
	}
	lerp(dst[n:], to[n:], amount[n:])
}

// Lookup replaces each sample, clamped to the range 0 to 1 with NaN as 0, by its value in table, whose entries
// are evenly spaced over that range and joined by straight lines. The table must not be empty.
func Lookup(dst, table []float32) {
	if n := VectorPart(len(dst)); n > 0 && len(table) > 1 {
		lookupVector(dst[:n], table)
		dst = dst[n:]
	}
	lookup(dst, table)
}

// faintest is the alpha below which dividing by it would only magnify rounding errors. It is stored as 0.
const faintest = 1.0 / (1 << 18)

// Unpremultiply divides color by alpha, and sets it to 0 where alpha is next to nothing. Alpha may be
// negative, where a filter rings.
func Unpremultiply(color, alpha []float32) {
	n := VectorPart(len(color))
	if n > 0 {
		unpremultiplyVector(color[:n], alpha[:n], faintest)
	}
	unpremultiply(color[n:], alpha[n:])
}

// Reverse sets dst to the first len(dst) samples of src, last first. The two must not overlap.
func Reverse(dst, src []float32) {
	n := VectorPart(len(dst))
	if n > 0 {
		reverseVector(dst[:n], src[len(dst)-n:len(dst)])
	}
	reverse(dst[n:], src)
}

// Transpose turns the rows of src, which is width by height, into the columns of dst. The two must not overlap.
func Transpose(dst, src []float32, width, height int) {
	left, top := VectorPart(width), VectorPart(height)
	if left > 0 && top > 0 {
		transposeVector(dst[:width*height], src[:width*height], width, height)
	}
	transpose(dst, src, width, height, left, top)
}
