package kernel

import "encoding/binary"

// A conversion to float32 around a product keeps the compiler from fusing it with an addition, which it does only
// on some processors.

func load8(dst []float32, src []byte) {
	for i, v := range src[:len(dst)] {
		dst[i] = float32(v) * (1.0 / 255)
	}
}

func load16(dst []float32, src []byte) {
	for i := range dst {
		dst[i] = float32(binary.LittleEndian.Uint16(src[2*i:])) * (1.0 / 65535)
	}
}

func store8(dst []byte, src []float32) {
	for i, v := range src {
		dst[i] = byte(float32(clamp(v)*255) + 0.5)
	}
}

func store16(dst []byte, src []float32) {
	for i, v := range src {
		binary.LittleEndian.PutUint16(dst[2*i:], uint16(float32(clamp(v)*65535)+0.5))
	}
}

// clamp limits v to the range 0 to 1. Unlike min and max, it turns NaN into 0.
func clamp(v float32) float32 {
	if v > 0 {
		return min(v, 1)
	}
	return 0
}

func highest8(dst, other []byte) {
	for i, v := range other[:len(dst)] {
		dst[i] = max(dst[i], v)
	}
}

func highest16(dst, other []byte) {
	order := binary.LittleEndian
	for i := 0; i+1 < len(dst); i += 2 {
		order.PutUint16(dst[i:], max(order.Uint16(dst[i:]), order.Uint16(other[i:])))
	}
}

func fill(dst []float32, value float32) {
	for i := range dst {
		dst[i] = value
	}
}

func multiply(dst, by []float32) {
	for i, v := range by[:len(dst)] {
		dst[i] *= v
	}
}

func multiplyAdd(dst []float32, scale, offset float32) {
	for i, v := range dst {
		dst[i] = float32(v*scale) + offset
	}
}

func lerp(dst, to, amount []float32) {
	for i, t := range amount[:len(dst)] {
		dst[i] = float32(dst[i]*(1-t)) + float32(to[i]*t)
	}
}

func lookup(dst, table []float32) {
	last := len(table) - 1
	for i, v := range dst {
		position := float32(clamp(v) * float32(last))
		index := int(position)
		low, high := table[index], table[min(index+1, last)]
		dst[i] = low + float32((high-low)*(position-float32(index)))
	}
}

func unpremultiply(color, alpha []float32) {
	for i, a := range alpha[:len(color)] {
		if a > faintest || a < -faintest {
			color[i] /= a
		} else {
			color[i] = 0
		}
	}
}

func reverse(dst, src []float32) {
	for i, v := range src[:len(dst)] {
		dst[len(dst)-1-i] = v
	}
}

// transpose skips the corner of src that lies above top and before left.
func transpose(dst, src []float32, width, height, left, top int) {
	for y := range height {
		if y == top {
			left = 0
		}
		for x := left; x < width; x++ {
			dst[x*height+y] = src[y*width+x]
		}
	}
}

// sumRows takes four rows at a time, since going over dst is most of its work.
func sumRows(dst []float32, rows [][]float32, weights []float32) {
	clear(dst)
	for ; len(weights) >= 4; rows, weights = rows[4:], weights[4:] {
		a, b, c, d := rows[0][:len(dst)], rows[1][:len(dst)], rows[2][:len(dst)], rows[3][:len(dst)]
		wa, wb, wc, wd := weights[0], weights[1], weights[2], weights[3]
		for i := range dst {
			dst[i] += a[i]*wa + b[i]*wb + c[i]*wc + d[i]*wd
		}
	}
	for r, weight := range weights {
		for i, v := range rows[r][:len(dst)] {
			dst[i] += v * weight
		}
	}
}

func (c *Convolution) convolve(dst, src []float32) {
	for i := range dst {
		var sum float32
		for tap := 0; tap < c.taps; tap += lanes {
			s, w := (*[lanes]float32)(src[int(c.starts[i])+tap:]), (*[lanes]float32)(c.weights[c.place(i, tap):])
			sum += s[0]*w[0] + s[1]*w[1] + s[2]*w[2] + s[3]*w[3] + (s[4]*w[4] + s[5]*w[5] + s[6]*w[6] + s[7]*w[7])
		}
		dst[i] = sum
	}
}

func bicubic(dst, src []float32, stride int, line Line) {
	for i := range dst {
		x, y := line.at(i)
		column, row := int(x), int(y)
		across := catmullRom(x - float32(column))
		var sum float32
		for r, weight := range catmullRom(y - float32(row)) {
			s := src[(row-1+r)*stride+column-1:][:4]
			sum += weight * (s[0]*across[0] + s[1]*across[1] + s[2]*across[2] + s[3]*across[3])
		}
		dst[i] = sum
	}
}

// catmullRom returns the weights of four samples for a point that lies t of the way from the second to the third.
func catmullRom(t float32) [4]float32 {
	u := 1 - t
	bend := -0.5 * t * u
	return [4]float32{bend * u, u + bend*(3*t-2), t + bend*(3*u-2), bend * t}
}
