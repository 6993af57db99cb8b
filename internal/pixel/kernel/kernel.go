// Package kernel holds the innermost loops over rows of samples.
package kernel

import "encoding/binary"

// Load8 converts len(dst) 8-bit samples to the range 0 to 1.
func Load8(dst []float32, src []byte) {
	for i, v := range src[:len(dst)] {
		dst[i] = float32(v) * (1.0 / 255)
	}
}

// Load16 converts len(dst) little-endian 16-bit samples to the range 0 to 1.
func Load16(dst []float32, src []byte) {
	for i := range dst {
		dst[i] = float32(binary.LittleEndian.Uint16(src[2*i:])) * (1.0 / 65535)
	}
}

// Store8 clamps and rounds src to 8-bit samples.
func Store8(dst []byte, src []float32) {
	for i, v := range src {
		dst[i] = byte(min(max(v, 0), 1)*255 + 0.5)
	}
}

// Store16 clamps and rounds src to little-endian 16-bit samples.
func Store16(dst []byte, src []float32) {
	for i, v := range src {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(min(max(v, 0), 1)*65535+0.5))
	}
}

// Fill sets every sample to value.
func Fill(dst []float32, value float32) {
	for i := range dst {
		dst[i] = value
	}
}

// Multiply sets dst[i] to dst[i]*by[i].
func Multiply(dst, by []float32) {
	for i, v := range by[:len(dst)] {
		dst[i] *= v
	}
}

// MultiplyAdd sets dst[i] to dst[i]*scale + offset.
func MultiplyAdd(dst []float32, scale, offset float32) {
	for i, v := range dst {
		dst[i] = v*scale + offset
	}
}

// Lerp moves dst[i] towards to[i] by the fraction amount[i]. An amount of 0 or 1 is exact.
func Lerp(dst, to, amount []float32) {
	for i, t := range amount[:len(dst)] {
		dst[i] = dst[i]*(1-t) + to[i]*t
	}
}

// Lookup replaces each sample, clamped to the range 0 to 1 with NaN as 0, by its value in table, whose entries
// are evenly spaced over that range and joined by straight lines. The table must not be empty.
func Lookup(dst, table []float32) {
	last := len(table) - 1
	for i, v := range dst {
		position := clamp(v) * float32(last)
		index := int(position)
		low, high := table[index], table[min(index+1, last)]
		dst[i] = low + (high-low)*(position-float32(index))
	}
}

// clamp limits v to the range 0 to 1. Unlike min and max, it turns NaN into 0.
func clamp(v float32) float32 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}

// faintest is the alpha below which dividing by it would only magnify rounding errors. It is stored as 0.
const faintest = 1.0 / (1 << 18)

// Unpremultiply divides color by alpha, and sets it to 0 where alpha is next to nothing.
func Unpremultiply(color, alpha []float32) {
	for i, a := range alpha[:len(color)] {
		if a > faintest {
			color[i] /= a
		} else {
			color[i] = 0
		}
	}
}

// Reverse sets dst to the first len(dst) samples of src, last first. The two must not overlap.
func Reverse(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[len(dst)-1-i] = v
	}
}

// Transpose turns the rows of src, which is width by height, into the columns of dst.
func Transpose(dst, src []float32, width, height int) {
	for y := range height {
		for x := range width {
			dst[x*height+y] = src[y*width+x]
		}
	}
}
