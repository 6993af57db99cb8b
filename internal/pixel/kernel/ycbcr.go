package kernel

// wordPart is VectorPart for the kernels that compute in 16 bits.
func wordPart(count int) int { return 2 * VectorPart(count/2) }

// InterpolateDown weighs two rows 3 to 1, and adds bias in quarters, up to 3.
func InterpolateDown(dst, near, far []byte, bias uint16) {
	n := wordPart(len(dst))
	if n > 0 {
		interpolateDownVector(dst[:n], near[:n], far[:n], bias)
	}
	interpolateDown(dst[n:], near[n:], far[n:], bias)
}

func interpolateDown(dst, near, far []byte, bias uint16) {
	for i := range dst {
		dst[i] = byte((3*uint16(near[i]) + uint16(far[i]) + bias) >> 2)
	}
}

// InterpolateBoth weighs two rows 3 to 1, and then their columns, to give two samples for each column but the
// first and the last. The biases are in sixteenths, up to 15.
func InterpolateBoth(dst, near, far []byte, leftBias, rightBias uint16) {
	n := wordPart(len(dst) / 2)
	if n > 0 {
		interpolateBothVector(dst[:2*n], near[:n+2], far[:n+2], leftBias, rightBias)
	}
	interpolateBoth(dst[2*n:], near[n:], far[n:], leftBias, rightBias)
}

func interpolateBoth(dst, near, far []byte, leftBias, rightBias uint16) {
	column := func(i int) uint16 { return 3*uint16(near[i]) + uint16(far[i]) }
	before, here := column(0), column(1)
	for i := range len(dst) / 2 {
		after, pair := column(i+2), dst[2*i:][:2]
		pair[0], pair[1] = byte((3*here+before+leftBias)>>4), byte((3*here+after+rightBias)>>4)
		before, here = here, after
	}
}

// YCbCr is a matrix that leads to RGB. Black is the luma of black, and the weights have 16 bits after the point.
type YCbCr struct{ Black, Luma, RedCr, GreenCb, GreenCr, BlueCb int32 }

// ToRGB converts the first three planes in place.
func (m YCbCr) ToRGB(planes [][]byte) {
	red, green, blue := planes[0], planes[1], planes[2]
	n := wordPart(len(red))
	if n > 0 {
		toRGBVector(red[:n], green[:n], blue[:n], m.offset(), m.Luma, m.RedCr, m.GreenCb, m.GreenCr, m.BlueCb)
	}
	m.toRGB(red[n:], green[n:], blue[n:])
}

func (m YCbCr) offset() int32 { return 1<<15 - m.Black*m.Luma }

func (m YCbCr) toRGB(red, green, blue []byte) {
	green, blue = green[:len(red)], blue[:len(red)]
	offset := m.offset()
	for i, y := range red {
		luma, cb, cr := int32(y)*m.Luma+offset, int32(green[i])-128, int32(blue[i])-128
		red[i] = clampByte(int64(luma+m.RedCr*cr) >> 16)
		green[i] = clampByte(int64(luma-m.GreenCb*cb-m.GreenCr*cr) >> 16)
		blue[i] = clampByte(int64(luma+m.BlueCb*cb) >> 16)
	}
}

func clampByte(v int64) byte {
	if uint64(v) > 255 {
		return byte(^(v >> 63))
	}
	return byte(v)
}

// ToLuma fills dst with JPEG's luma of three planes.
func ToLuma(dst []byte, rgb [][]byte) {
	n := wordPart(len(dst))
	if n > 0 {
		toLumaVector(dst[:n], rgb[0][:n], rgb[1][:n], rgb[2][:n])
	}
	toLuma(dst, rgb, n)
}

func toLuma(dst []byte, rgb [][]byte, first int) {
	red, green, blue := rgb[0][:len(dst)], rgb[1][:len(dst)], rgb[2][:len(dst)]
	for i := first; i < len(dst); i++ {
		dst[i] = byte((9798*int32(red[i]) + 19235*int32(green[i]) + 3735*int32(blue[i]) + 1<<14) >> 15)
	}
}

// ToChroma writes JPEG's chroma for each square of four pixels in two rows of three planes. An odd last column
// counts twice.
func ToChroma(cb, cr []byte, top, bottom [][]byte) {
	n := wordPart(len(top[0]) / 2)
	if w := 2 * n; n > 0 {
		toChromaVector(cb[:n], cr[:n], top[0][:w], top[1][:w], top[2][:w], bottom[0][:w], bottom[1][:w], bottom[2][:w])
	}
	toChroma(cb, cr, top, bottom, n)
}

func toChroma(cb, cr []byte, top, bottom [][]byte, first int) {
	const offset = 128<<17 + 1<<16 - 1
	last := len(top[0]) - 1
	for i := first; 2*i <= last; i++ {
		left, right := 2*i, min(2*i+1, last)
		sum := func(a, b []byte) int32 { return int32(a[left]) + int32(a[right]) + int32(b[left]) + int32(b[right]) }
		red, green, blue := sum(top[0], bottom[0]), sum(top[1], bottom[1]), sum(top[2], bottom[2])
		cb[i] = byte((offset - 5529*red - 10855*green + 16384*blue) >> 17)
		cr[i] = byte((offset + 16384*red - 13720*green - 2664*blue) >> 17)
	}
}
