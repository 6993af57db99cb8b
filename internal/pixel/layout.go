// Package pixel holds pictures. They are stored as immutable planar tiles of 8 or 16 bits and computed on as
// blocks of float32, so each operation is written once for both depths, for grey and for colour.
//
// Alpha is straight, not premultiplied, and values stay in the picture's own encoding, not linear light.
// A mask is a grey image without alpha that is zero outside its bounds.
package pixel

import "image"

// Depth is the number of bits in a stored sample.
type Depth int

// The depths. Sixteen-bit samples are little-endian.
const (
	Depth8  Depth = 8
	Depth16 Depth = 16
)

// Bytes is the size of one sample.
func (d Depth) Bytes() int { return int(d) / 8 }

// Max is the sample that means 1.
func (d Depth) Max() uint16 { return uint16(1<<d - 1) }

// Layout says which channels a picture has and how they are stored. Alpha is the last channel.
type Layout struct {
	Depth Depth
	Gray  bool
	Alpha bool
}

// MaskLayout is the layout of masks and selections.
func MaskLayout(depth Depth) Layout { return Layout{Depth: depth, Gray: true} }

// Colors counts the channels other than alpha.
func (l Layout) Colors() int {
	if l.Gray {
		return 1
	}
	return 3
}

// Channels counts all channels.
func (l Layout) Channels() int {
	if l.Alpha {
		return l.Colors() + 1
	}
	return l.Colors()
}

// Bytes is the most that a picture of this size takes to store.
func (l Layout) Bytes(size image.Point) int64 {
	return int64(size.X) * int64(size.Y) * int64(l.Channels()*l.Depth.Bytes())
}

// Color is red, green, blue and straight alpha, each from 0 to 1.
type Color struct{ R, G, B, A float32 }

// Neutral reports whether the colour is a shade of grey.
func (c Color) Neutral() bool { return c.R == c.G && c.G == c.B }
