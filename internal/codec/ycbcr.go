package codec

import (
	"image"

	"github.com/easel/easel/internal/pixel"
)

// component is an 8-bit channel that may have fewer samples than the picture has pixels.
type component struct {
	channel
	// scale is the pixels that a sample spans, across and down.
	scale image.Point
}

// rounding is what is added, in sixteenths, to the left and the right pixel of a sample.
type rounding [2]uint16

// libwebp rounds to the nearest. libjpeg rounds the two pixels differently, so as to add no bias.
var (
	webpRounding       = rounding{8, 8}
	jpegRounding       = rounding{8, 7}
	jpegRoundingAcross = rounding{4, 8} // where there is no interpolation down
)

func componentsOf(m *image.YCbCr) []component {
	scale := map[image.YCbCrSubsampleRatio]image.Point{
		image.YCbCrSubsampleRatio444: {1, 1}, image.YCbCrSubsampleRatio440: {1, 2},
		image.YCbCrSubsampleRatio422: {2, 1}, image.YCbCrSubsampleRatio420: {2, 2},
		image.YCbCrSubsampleRatio411: {4, 1}, image.YCbCrSubsampleRatio410: {4, 2},
	}[m.SubsampleRatio]
	return []component{fullSize(m.Y, m.YStride), {channel{m.Cb, m.CStride, 1}, scale}, {channel{m.Cr, m.CStride, 1}, scale}}
}

func fullSize(pix []byte, stride int) component {
	return component{channel{pix, stride, 1}, image.Pt(1, 1)}
}

// upsampled brings every component to the picture's size.
func upsampled(size image.Point, components []component, round rounding) raster {
	return func(rect image.Rectangle, planes [][]byte) {
		for c, plane := range planes[:len(components)] {
			components[c].upsample(plane, rect, size, round)
		}
	}
}

// upsample interpolates where samples span two pixels and repeats them where they span four, as libjpeg does.
func (c component) upsample(dst []byte, rect image.Rectangle, size image.Point, round rounding) {
	if c.scale == image.Pt(1, 1) {
		channels(pixel.Depth8, c.channel)(rect, [][]byte{dst})
		return
	}
	if c.scale.Y == 1 {
		round = jpegRoundingAcross
	}
	last := image.Pt(ceilDiv(size.X, c.scale.X)-1, ceilDiv(size.Y, c.scale.Y)-1)
	// sums holds the columns under rect and one more on each side, interpolated down and so four times too large.
	first := rect.Min.X/c.scale.X - 1
	sums := make([]uint16, (rect.Max.X-1)/c.scale.X+2-first)
	doubled := make([]byte, 2*len(sums))
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		near, far := y/c.scale.Y, y/c.scale.Y
		if c.scale.Y == 2 && c.scale.X <= 2 {
			far = min(max(near-1+2*(y%2), 0), last.Y)
		}
		c.blendRows(sums, first, last.X, near, far)
		row := dst[(y-rect.Min.Y)*rect.Dx():][:rect.Dx()]
		if c.scale.X == 2 {
			doubleRow(doubled, sums, round)
			copy(row, doubled[rect.Min.X%2:])
			continue
		}
		for i := range row {
			row[i] = byte((sums[(rect.Min.X+i)/c.scale.X-first] + 1 + uint16(y%2)) >> 2)
		}
	}
}

// blendRows weighs two rows 3 to 1, from column first on. Columns outside 0 to last repeat the edge.
func (c component) blendRows(sums []uint16, first, last, nearRow, farRow int) {
	near := c.pix[nearRow*c.stride:]
	far := c.pix[farRow*c.stride:][:last*c.step+1]
	at := func(column int) uint16 { return 3*uint16(near[column*c.step]) + uint16(far[column*c.step]) }
	for i := 1; i < len(sums)-1; i++ {
		sums[i] = at(first + i)
	}
	sums[0], sums[len(sums)-1] = at(max(first, 0)), at(min(first+len(sums)-1, last))
}

// doubleRow writes two pixels for each sum but the first and last.
func doubleRow(dst []byte, sums []uint16, round rounding) {
	leftBias, rightBias := round[0], round[1]
	before, here := sums[0], sums[1]
	for i, after := range sums[2:] {
		pair := dst[2*i:][:2]
		pair[0], pair[1] = byte((3*here+before+leftBias)>>4), byte((3*here+after+rightBias)>>4)
		before, here = here, after
	}
}

// ycbcrMatrix is BT.601 in 16-bit fixed point.
type ycbcrMatrix struct{ black, luma, redCr, greenCb, greenCr, blueCb int32 }

var (
	// fullRange is JPEG's.
	fullRange = ycbcrMatrix{0, 65536, 91881, 22554, 46802, 116130}
	// videoRange, with luma from 16 to 235, is WebP's.
	videoRange = ycbcrMatrix{16, 76309, 104597, 25675, 53279, 132201}
)

// toRGB converts the first three planes in place.
func (m ycbcrMatrix) toRGB(planes [][]byte) {
	red := planes[0]
	green, blue := planes[1][:len(red)], planes[2][:len(red)]
	offset := 1<<15 - m.black*m.luma
	for i, y := range red {
		luma, cb, cr := int32(y)*m.luma+offset, int32(green[i])-128, int32(blue[i])-128
		red[i] = clampFixed(luma + m.redCr*cr)
		green[i] = clampFixed(luma - m.greenCb*cb - m.greenCr*cr)
		blue[i] = clampFixed(luma + m.blueCb*cb)
	}
}

func clampFixed(v int32) byte {
	if uint32(v) >= 1<<24 {
		return byte(^(v >> 31))
	}
	return byte(v >> 16)
}
