package codec

import (
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// component is an 8-bit channel that may have fewer samples than the picture has pixels.
type component struct {
	samples raster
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
	cb, cr := fullSize(m.Cb, m.CStride), fullSize(m.Cr, m.CStride)
	cb.scale, cr.scale = scale, scale
	return []component{fullSize(m.Y, m.YStride), cb, cr}
}

func fullSize(pix []byte, stride int) component {
	return component{interleaved(pixel.Depth8, pix, stride, 1, 0), image.Pt(1, 1)}
}

// upsampled brings every component to the picture's size.
func upsampled(size image.Point, components []component, round rounding) raster {
	return func(rect image.Rectangle, planes [][]byte) {
		for c, component := range components {
			if component.scale == image.Pt(1, 1) {
				component.samples(rect, planes[c:c+1])
			} else {
				component.upsample(planes[c], rect, size, round)
			}
		}
	}
}

// under gives the samples that a rectangle of pixels lies on.
func (c component) under(r image.Rectangle) image.Rectangle {
	return image.Rect(r.Min.X/c.scale.X, r.Min.Y/c.scale.Y, ceilDiv(r.Max.X, c.scale.X), ceilDiv(r.Max.Y, c.scale.Y))
}

// upsample interpolates where samples span two pixels and repeats them where they span four, as libjpeg does.
func (c component) upsample(dst []byte, rect image.Rectangle, size image.Point, round rounding) {
	around := c.under(rect).Inset(-1)
	if c.scale.Y == 1 {
		round, around.Min.Y, around.Max.Y = jpegRoundingAcross, rect.Min.Y, rect.Max.Y
	}
	room := borrowPlanes(2, area(around))
	defer room.release()
	samples := c.samples.extended(room.planes, around, c.under(image.Rectangle{Max: size}))
	row := func(y int) []byte { return samples[(y-around.Min.Y)*around.Dx():][:around.Dx()] }
	doubled := make([]byte, 2*(around.Dx()-2))
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		near := row(y / c.scale.Y)
		far := near
		if c.scale.Y == 2 && c.scale.X <= 2 {
			far = row(y/2 - 1 + 2*(y%2))
		}
		switch out := dst[(y-rect.Min.Y)*rect.Dx():][:rect.Dx()]; {
		case c.scale.X == 1:
			kernel.InterpolateDown(out, near[1:], far[1:], uint16(1+y%2))
		case c.scale.X == 2 && len(out) == len(doubled):
			kernel.InterpolateBoth(out, near, far, round[0], round[1])
		case c.scale.X == 2:
			kernel.InterpolateBoth(doubled, near, far, round[0], round[1])
			copy(out, doubled[rect.Min.X%2:])
		default:
			for i := range out {
				out[i] = near[(rect.Min.X+i)/c.scale.X-around.Min.X]
			}
		}
	}
}

// extended returns a rectangle of an 8-bit raster of one plane, in one of two planes of room. The rectangle may
// reach one sample past bounds, where the edge is repeated.
func (r raster) extended(room [][]byte, rect, bounds image.Rectangle) []byte {
	inside := rect.Intersect(bounds)
	r(inside, cut(room[:1], 0, area(inside)))
	if inside == rect {
		return room[0]
	}
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		from := room[0][min(max(y-inside.Min.Y, 0), inside.Dy()-1)*inside.Dx():][:inside.Dx()]
		to := room[1][(y-rect.Min.Y)*rect.Dx():][:rect.Dx()]
		to[0], to[len(to)-1] = from[0], from[len(from)-1]
		copy(to[inside.Min.X-rect.Min.X:], from)
	}
	return room[1]
}

// The matrices are BT.601's.
var (
	// fullRange is JPEG's.
	fullRange = kernel.YCbCr{Luma: 65536, RedCr: 91881, GreenCb: 22554, GreenCr: 46802, BlueCb: 116130}
	// videoRange, with luma from 16 to 235, is WebP's.
	videoRange = kernel.YCbCr{Black: 16, Luma: 76309, RedCr: 104597, GreenCb: 25675, GreenCr: 53279, BlueCb: 132201}
)
