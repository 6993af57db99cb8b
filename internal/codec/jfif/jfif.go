// Package jfif decodes and encodes the pixels of ordinary JPEG files: those of 8 bits, in grey or three channels,
// with one sequential scan. Markers, metadata and the meaning of the channels are the caller's.
//
// A scan can only be read from its start. So Index runs through it once, noting no more than where each block
// lies, which is quick. After that any rectangle can be decoded by itself, at any scale and on any core.
package jfif

import "image"

// Headers are the contents of the segments that describe a scan.
type Headers struct {
	Frame, Scan []byte
	// Quantizers and Codes have an element for each segment, in the file's order.
	Quantizers, Codes [][]byte
	// Interval is the number of units between restart markers, or 0.
	Interval int
}

// A block is side×side samples of a channel. A unit is the blocks of all channels that cover the same pixels.
const (
	side   = 8
	levels = side * side
)

// firstRestart is the first of the eight restart markers, which are used in turn.
const firstRestart = 0xd0

// zigzag gives the place in a kernel.Spectrum of each level, in the order of the file.
var zigzag = func() (order [levels]uint8) {
	next := order[:0]
	for diagonal := range 2*side - 1 {
		for i := range diagonal + 1 {
			across, down := i, diagonal-i
			if diagonal%2 == 1 {
				across, down = down, across
			}
			if across < side && down < side {
				next = append(next, uint8(across*side+down))
			}
		}
	}
	return order
}()

// cover returns how many cells it takes to cover a size.
func cover(size, cell image.Point) image.Point {
	return image.Pt((size.X+cell.X-1)/cell.X, (size.Y+cell.Y-1)/cell.Y)
}
