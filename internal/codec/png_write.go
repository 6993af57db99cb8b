package codec

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/encoding/charmap"

	"github.com/easel/easel/internal/codec/meta"
	"github.com/easel/easel/internal/pixel"
)

// pngBand is a band of rows as a chunk, with what the stream's checksum needs to know of it.
type pngBand struct {
	chunk  []byte
	adler  uint32
	length int
}

func (e *export) writePNG(ctx context.Context, w io.Writer) error {
	if err := writeAll(w, e.pngHead()); err != nil {
		return err
	}
	stride := 1 + e.size.X*e.layout.Channels()*e.layout.Depth.Bytes()
	height := min(bandRows(stride), e.size.Y)
	bands := ceilDiv(e.size.Y, height)
	workers := e.bandPool((height + 2) * stride)
	written := sync.Pool{New: func() any { return new(pngBand) }}
	adler := adler32.Checksum(nil)
	err := inOrder(ctx, bands, func(band int) (*pngBand, error) {
		work := workers.Get().(*bandWork)
		defer workers.Put(work)
		filtered := e.filterBand(work.rows, work.buffer, stride, band*height, min(height, e.size.Y-band*height))
		data, result := deflated.Get().(*[]byte), written.Get().(*pngBand)
		defer deflated.Put(data)
		if *data = (*data)[:0]; band == 0 {
			*data = append(*data, zlibHeader...)
		}
		*data = deflate(*data, filtered, band == bands-1)
		*result = pngBand{appendChunk(result.chunk[:0], "IDAT", *data), adler32.Checksum(filtered), len(filtered)}
		return result, nil
	}, func(band *pngBand) error {
		defer written.Put(band)
		adler = joinAdler(adler, band.adler, band.length)
		return writeAll(w, band.chunk)
	})
	if err != nil {
		return err
	}
	return writeAll(w, appendChunk(appendChunk(nil, "IDAT", binary.BigEndian.AppendUint32(nil, adler)), "IEND", nil))
}

// filterBand returns the filtered rows. buffer has room for two rows more: the one above the band, and one so
// that each filtered row can be written over a row that is no longer needed.
func (e *export) filterBand(rows rows, buffer []byte, stride, top, height int) []byte {
	raw := func(y int) []byte { return buffer[(y+2)*stride+1:][:stride-1] }
	step := e.layout.Channels() * e.layout.Depth.Bytes()
	clear(raw(-1))
	for y := -min(top, 1); y < height; y++ {
		planes := rows.read(top + y)
		if e.layout.Depth == pixel.Depth16 {
			swapBytes(planes)
		}
		interleave(raw(y), planes, step, e.layout.Depth)
	}
	const rowsPerChoice = 32
	var filter pngFilter
	for y := range height {
		out := buffer[y*stride:][:stride]
		if y%rowsPerChoice == 0 {
			sample := min(y+rowsPerChoice/2, height-1)
			filter = bestFilter(out[1:], raw(sample), raw(sample-1), step)
		}
		out[0] = byte(filter)
		filter.apply(out[1:], raw(y), raw(y-1), step)
	}
	return buffer[:height*stride]
}

func (e *export) pngHead() []byte {
	var colorType byte
	if !e.layout.Gray {
		colorType |= pngColor
	}
	if e.layout.Alpha {
		colorType |= pngAlpha
	}
	out := appendChunk([]byte(pngSignature), "IHDR", append(bigEndianPair(e.size.X, e.size.Y), byte(e.layout.Depth), colorType, 0, 0, 0))
	if e.profile != nil {
		out = appendChunk(out, "iCCP", appendZlib([]byte("ICC profile\x00\x00"), e.profile))
	}
	if r := e.Resolution; r.Known() {
		out = appendChunk(out, "pHYs", append(bigEndianPair(int(math.Round(r.X/metresPerInch)), int(math.Round(r.Y/metresPerInch))), 1))
	}
	if e.EXIF != nil {
		out = appendChunk(out, "eXIf", e.EXIF.Marshal())
	}
	if e.XMP != nil {
		out = appendText(out, meta.Text{Key: pngXMPKey, Value: string(e.XMP)})
	}
	if e.IPTC != nil {
		resource := meta.IPTCResource(e.IPTC)
		text := fmt.Appendf(nil, "\nIPTC profile\n%8d\n", len(resource))
		for line := range slices.Chunk(resource, 36) {
			text = fmt.Appendf(text, "%x\n", line)
		}
		out = appendChunk(out, "zTXt", appendZlib([]byte(pngRawPrefix+"iptc\x00\x00"), text))
	}
	for _, text := range e.Texts {
		out = appendText(out, text)
	}
	return out
}

// appendText uses the older chunk where it can, because more programs read it.
func appendText(out []byte, text meta.Text) []byte {
	const longestKey = 79
	key, err := charmap.ISO8859_1.NewEncoder().String(text.Key)
	if err != nil || key == "" || len(key) > longestKey {
		key, text.Value = meta.CommentKey, text.Key+": "+text.Value
	}
	ascii := !strings.ContainsFunc(text.Value, func(r rune) bool { return r > unicode.MaxASCII })
	if ascii && key != pngXMPKey && text.Language+text.LocalKey == "" {
		return appendChunk(out, "tEXt", []byte(key+"\x00"+text.Value))
	}
	return appendChunk(out, "iTXt", []byte(key+"\x00\x00\x00"+text.Language+"\x00"+text.LocalKey+"\x00"+text.Value))
}

func appendChunk(out []byte, name string, data []byte) []byte {
	out = binary.BigEndian.AppendUint32(slices.Grow(out, len(data)+pngChunkFrame), uint32(len(data)))
	start := len(out)
	out = append(append(out, name...), data...)
	return binary.BigEndian.AppendUint32(out, crc32.ChecksumIEEE(out[start:]))
}

func bigEndianPair(a, b int) []byte {
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(a)), uint32(b))
}
