// Package vp8 encodes the two bitstreams of WebP: VP8 (RFC 6386) and the lossless VP8L (RFC 9649).
//
// It exists because the Go encoders that could replace it either load a system library at start-up, so that
// the output depends on the machine, or are lossless only and work on one core. It uses a subset of each
// format's tools, and gives the same bytes for any number of cores.
package vp8

import "image"

// Picture is 8-bit RGB of at most 16383 pixels a side.
type Picture struct {
	Size  image.Point
	Alpha bool
	// NewReader returns a function for one goroutine. That returns the red, green, blue and any alpha of a row,
	// which last until its next call.
	NewReader func() func(y int) [][]byte
}

func clampByte(v int32) byte { return byte(min(max(v, 0), 255)) }
