package codec

import (
	"encoding/binary"
	"image"
	"image/color"
	"slices"
	"sync"

	"github.com/easel/easel/internal/pixel"
)

// raster yields any rectangle of a decoded picture, from many goroutines at once. It fills one plane for each
// channel, row by row and without gaps. Sixteen-bit samples are little-endian.
type raster func(rect image.Rectangle, planes [][]byte)

// channel locates samples in a decoder's buffer. Both distances are in bytes.
type channel struct {
	pix          []byte
	stride, step int
}

func channels(depth pixel.Depth, all ...channel) raster {
	return func(rect image.Rectangle, planes [][]byte) {
		width := rect.Dx() * depth.Bytes()
		for c, plane := range planes {
			for y := range rect.Dy() {
				start := (rect.Min.Y+y)*all[c].stride + rect.Min.X*all[c].step
				gather(plane[y*width:][:width], all[c].pix, start, all[c].step, depth)
			}
		}
	}
}

// interleaved picks channels, by their byte offsets, out of pixels that are step bytes long.
func interleaved(depth pixel.Depth, pix []byte, stride, step int, offsets ...int) raster {
	all := make([]channel, len(offsets))
	for c, offset := range offsets {
		all[c] = channel{pix[offset:], stride, step}
	}
	return channels(depth, all...)
}

// then runs a change over each rectangle that r yields.
func (r raster) then(change func(planes [][]byte)) raster {
	return func(rect image.Rectangle, planes [][]byte) {
		r(rect, planes)
		change(planes)
	}
}

// palette holds red, green, blue and alpha for each index.
type palette [4][256]byte

func paletteOf(colors color.Palette) *palette {
	var p palette
	for i, c := range colors {
		straight := color.NRGBAModel.Convert(c).(color.NRGBA)
		p[0][i], p[1][i], p[2][i], p[3][i] = straight.R, straight.G, straight.B, straight.A
	}
	return &p
}

// lookUp replaces the indexes in the first plane by colours in all of them.
func (p *palette) lookUp(planes [][]byte) {
	for c, plane := range slices.Backward(planes) {
		for i, index := range planes[0] {
			plane[i] = p[c][index]
		}
	}
}

// indexed turns a raster of one plane into colours.
func (p *palette) indexed(indexes raster) raster {
	return func(rect image.Rectangle, planes [][]byte) {
		indexes(rect, planes[:1])
		p.lookUp(planes)
	}
}

func paletted(m *image.Paletted) raster {
	return paletteOf(m.Palette).indexed(interleaved(pixel.Depth8, m.Pix, m.Stride, 1, 0))
}

// placed puts an 8-bit frame of an animation on its transparent canvas.
func (r raster) placed(frame image.Rectangle) raster {
	return func(rect image.Rectangle, planes [][]byte) {
		inside := rect.Intersect(frame)
		if inside == rect {
			r(rect.Sub(frame.Min), planes)
			return
		}
		part := newPlanes(len(planes), area(inside))
		if !inside.Empty() {
			r(inside.Sub(frame.Min), part)
		}
		for c, plane := range planes {
			clear(plane)
			paste(plane, rect, part[c], inside)
		}
	}
}

// paste copies an 8-bit plane into one whose rectangle contains it.
func paste(dst []byte, dstRect image.Rectangle, src []byte, srcRect image.Rectangle) {
	at := srcRect.Min.Sub(dstRect.Min)
	for y := range srcRect.Dy() {
		copy(dst[(at.Y+y)*dstRect.Dx()+at.X:], src[y*srcRect.Dx():][:srcRect.Dx()])
	}
}

// gather fills dst with the samples of src at start, start+step and so on. step may be negative.
func gather(dst, src []byte, start, step int, depth pixel.Depth) {
	switch {
	case step == depth.Bytes():
		copy(dst, src[start:])
	case depth == pixel.Depth8:
		for i := range dst {
			dst[i] = src[start]
			start += step
		}
	default:
		for i := 0; i < len(dst); i += 2 {
			binary.LittleEndian.PutUint16(dst[i:], binary.LittleEndian.Uint16(src[start:]))
			start += step
		}
	}
}

// unpack spreads samples of 1, 2 or 4 bits, the highest first, to a byte each.
func unpack(dst, src []byte, bits int) {
	for i := range dst {
		dst[i] = src[i*bits/8] << (i * bits % 8) >> (8 - bits)
	}
}

func swapBytes(planes [][]byte) {
	for _, plane := range planes {
		pixel.SwapBytes(plane)
	}
}

func invert(planes [][]byte) {
	for _, plane := range planes {
		for i, v := range plane {
			plane[i] = ^v
		}
	}
}

func fill(plane []byte, value byte) {
	for i := range plane {
		plane[i] = value
	}
}

func newPlanes(count, size int) [][]byte {
	planes := make([][]byte, count)
	for c := range planes {
		planes[c] = make([]byte, size)
	}
	return planes
}

// borrowed is planes with undefined samples, for use within one rectangle of a raster.
type borrowed struct {
	planes [][]byte
	pix    []byte
}

var lender = sync.Pool{New: func() any { return new(borrowed) }}

func borrowPlanes(count, size int) *borrowed {
	b := lender.Get().(*borrowed)
	b.pix = slices.Grow(b.pix[:0], count*size)[:count*size]
	b.planes = slices.AppendSeq(b.planes[:0], slices.Chunk(b.pix, size))
	return b
}

func (b *borrowed) release() { lender.Put(b) }

// cut returns the same span of each plane.
func cut(planes [][]byte, start, length int) [][]byte {
	parts := make([][]byte, len(planes))
	for c, plane := range planes {
		parts[c] = plane[start:][:length]
	}
	return parts
}

func area(rect image.Rectangle) int { return rect.Dx() * rect.Dy() }

func ceilDiv(a, b int) int { return (a + b - 1) / b }
