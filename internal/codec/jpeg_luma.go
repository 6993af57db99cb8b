package codec

import (
	"encoding/binary"
	"image"
	"math"
	"math/bits"
	"slices"
)

// decodeLumaApart works around a fault in image/jpeg. In a scan of luma alone, as progressive files have, the
// restart interval counts blocks, and the decoder counts groups of them as large as a chroma block. It gets a
// grey file right, so those scans are decoded as one.
func (j *jpegReader) decodeLumaApart() (image.Image, error) {
	isFrame := func(s jpegSegment) bool { return s.marker >= markerBaseline && s.marker <= markerProgressive }
	hasLuma := func(s jpegSegment) bool { return s.marker == markerScan && s.data[1] == j.components[0].id }
	lumaOnly := func(s jpegSegment) bool { return hasLuma(s) && s.data[0] == 1 }
	decoded, err := j.decodeSegments(nil, func(s jpegSegment) bool { return !lumaOnly(s) })
	m, ok := decoded.(*image.YCbCr)
	if !ok {
		return nil, err
	}
	frame := j.segments[slices.IndexFunc(j.segments, isFrame)]
	head := appendSegment(nil, frame.marker, "", slices.Concat(frame.data[:5], []byte{1}, frame.data[6:9]))
	// The blocks' means usually share their scans with chroma, and have just been decoded with it.
	if slices.ContainsFunc(j.segments, func(s jpegSegment) bool { return hasLuma(s) && !lumaOnly(s) }) {
		hasMeans := func(s jpegSegment) bool { return lumaOnly(s) && s.data[3] == 0 }
		if frame.marker != markerProgressive || slices.ContainsFunc(j.segments, hasMeans) {
			return nil, unsupported("a JPEG with restart markers and this unusual order of scans")
		}
		head = appendMeansScan(head, m, j.components[0].id, j.meansStep(frame.data[8]))
	}
	decoded, err = j.decodeSegments(head, func(s jpegSegment) bool { return !isFrame(s) && (s.marker != markerScan || lumaOnly(s)) })
	luma, ok := decoded.(*image.Gray)
	if !ok {
		return nil, err
	}
	m.Y, m.YStride = luma.Pix, luma.Stride
	return m, nil
}

// meansStep returns the first entry of a table of quantizers.
func (j *jpegReader) meansStep(table byte) int {
	step := 1
	for _, s := range j.segments {
		for data := s.data; s.marker == markerQuantizers && len(data) > 64; {
			size, first := 1+64, int(data[1])
			if data[0]>>4 != 0 {
				size, first = 1+128, int(binary.BigEndian.Uint16(data[1:]))
			}
			if data[0]&15 == table {
				step = max(first, 1)
			}
			data = data[min(size, len(data)):]
		}
	}
	return step
}

// appendMeansScan codes the flat blocks of m's luma as a progressive file's first scan.
func appendMeansScan(out []byte, m *image.YCbCr, id byte, step int) []byte {
	// In this Huffman table, the word for a difference of n bits is n in four bits.
	const wordBits = 4
	table := append(make([]byte, 1+16), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)
	table[wordBits] = 12
	out = appendSegment(appendSegment(out, markerHuffman, "", table), markerScan, "", []byte{1, id, 0, 0, 0, 0})
	var pending, count, before int
	put := func(value, width int) {
		for pending, count = pending<<width|value&(1<<width-1), count+width; count >= 8; count -= 8 {
			if out = append(out, byte(pending>>(count-8))); out[len(out)-1] == 0xff {
				out = append(out, 0)
			}
		}
	}
	for y := 0; y < m.Rect.Dy(); y += 8 {
		for x := 0; x < m.Rect.Dx(); x += 8 {
			level := int(math.Round((float64(m.Y[m.YOffset(x, y)]) - 128) * 8 / float64(step)))
			difference := level - before
			width := bits.Len(uint(max(difference, -difference)))
			if difference < 0 {
				difference--
			}
			put(width, wordBits)
			put(difference, width)
			before = level
		}
	}
	put(-1, 7)
	return out
}
