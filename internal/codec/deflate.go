package codec

import (
	"bytes"
	"encoding/binary"
	"hash/adler32"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

const (
	// bandBytes is about how much of a picture is compressed as one piece.
	bandBytes  = 512 << 10
	zlibHeader = "\x78\x9c"
)

// bandRows is the height of the pieces, given the bytes in a row.
func bandRows(rowBytes int) int { return max(bandBytes/rowBytes, 1) }

// A compressor's tables take up to a megabyte, so they are reused.
type compressor struct {
	level   int
	writers sync.Pool
}

var (
	entropyOnly = compressor{level: flate.HuffmanOnly}
	quickSearch = compressor{level: 2}
	briefSearch = compressor{level: 3}
	usualSearch = compressor{level: 6}
	fullSearch  = compressor{level: 8}
)

// deflated holds buffers for pieces that are then copied to their place.
var deflated = sync.Pool{New: func() any { return new([]byte) }}

// deflate appends a piece of a stream that any further piece can follow, unless it is the last.
//
// Searching for repeats gains little on the noise in a photograph, and is quick only where they are long, as in
// flat art. So a sample decides how hard to search.
func deflate(out, data []byte, last bool) []byte {
	const sampleBytes = 32 << 10
	sample := data[max(len(data)-sampleBytes, 0)/2:][:min(len(data), sampleBytes)]
	// The trials are written where the result will be.
	out = slices.Grow(out, len(data)/2)
	trial := func(c *compressor) int { return len(c.run(out[len(out):], sample, true)) }
	switch searched := trial(&quickSearch); {
	case len(data) <= sampleBytes, searched < len(sample)/16:
		return fullSearch.run(out, data, last)
	case searched >= trial(&entropyOnly)*97/100:
		return entropyOnly.run(out, data, last)
	case searched > len(sample)*2/5:
		return briefSearch.run(out, data, last)
	}
	return usualSearch.run(out, data, last)
}

// run has no error to return: the levels are valid, and writing to memory cannot fail.
func (c *compressor) run(out, data []byte, last bool) []byte {
	buffer := bytes.NewBuffer(out)
	w, reused := c.writers.Get().(*flate.Writer)
	if reused {
		w.Reset(buffer)
	} else {
		w, _ = flate.NewWriter(buffer, c.level)
	}
	defer c.writers.Put(w)
	_, _ = w.Write(data)
	if last {
		_ = w.Close()
	} else {
		_ = w.Flush()
	}
	return buffer.Bytes()
}

// appendZlib appends data as a whole zlib stream.
func appendZlib(out, data []byte) []byte {
	return binary.BigEndian.AppendUint32(deflate(append(out, zlibHeader...), data, true), adler32.Checksum(data))
}

// joinAdler returns the Adler-32 of two pieces, from the sum of each and the length of the second.
func joinAdler(first, second uint32, length int) uint32 {
	const modulus = 65521
	carried := uint64(first&0xffff) + modulus - 1 // Each sum of bytes starts at 1, which must count once.
	low := (carried + uint64(second&0xffff)) % modulus
	high := (uint64(first>>16) + uint64(second>>16) + carried*uint64(length)) % modulus
	return uint32(high<<16 | low)
}
