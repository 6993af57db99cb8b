package intact

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/psd"
)

// checkPNG passes the compressed pixels on to a writer that cannot fail.
func checkPNG(c *cursor, pixels io.Writer) error {
	if string(c.take(8)) != "\x89PNG\r\n\x1a\n" {
		return notA("a PNG")
	}
	c.order = binary.BigEndian
	for !c.short {
		length := c.u32()
		kind := string(c.take(4))
		sum := crc32.ChecksumIEEE([]byte(kind))
		for ; length > 0 && !c.short; length -= 4096 {
			data := c.take(int(min(length, 4096)))
			if sum = crc32.Update(sum, crc32.IEEETable, data); kind == "IDAT" {
				_, _ = pixels.Write(data)
			}
		}
		// Readers pass over a damaged chunk whose name starts in lower case.
		switch stored := c.u32(); {
		case c.short:
		case stored != int64(sum) && kind[0] < 'a':
			return fault.New(fault.FileDamaged, "the checksum of its %q chunk is wrong", kind)
		case kind == "IEND":
			return nil
		}
	}
	return cutShort()
}

// InflatePNG does all that decoding a PNG can fail at: it checks every chunk, and inflates every row. It leaves out
// undoing the rows' filters, which takes most of the time. The file has no interlacing and no palette.
func InflatePNG(r io.ReaderAt, size int64) error {
	c := newCursor(r, size)
	var packed bytes.Buffer
	if err := checkPNG(c, &packed); err != nil {
		return err
	}
	c.seek(16)
	width, height, bits, kind := c.u32(), c.u32(), c.u8(), c.u8()
	channels := map[int64]int64{0: 1, 2: 3, 4: 2, 6: 4}[kind]
	const zlibHeader, lastFilter = 2, 4
	packed.Next(zlibHeader)
	rows := bufio.NewReaderSize(flate.NewReader(&packed), 64<<10)
	for y := range height {
		filter, err := rows.ReadByte()
		if err == nil {
			_, err = rows.Discard(int((width*channels*bits + 7) / 8))
		}
		if err != nil || filter > lastFilter || channels == 0 {
			return fault.New(fault.FileDamaged, "row %d of its pixels cannot be read", y)
		}
	}
	return nil
}

// walkJPEG steps over segments, since a thumbnail in one has an end marker of its own. It goes to the picture's end, or
// only as far as its header, which gives the number of channels.
func walkJPEG(c *cursor, toHeader bool) (channels int64, _ error) {
	const start, end, firstRestart, baseline, progressive = 0xd8, 0xd9, 0xd0, 0xc0, 0xc2
	if c.order = binary.BigEndian; c.u16() != 0xff00|start {
		return 0, notA("a JPEG")
	}
	for !c.short {
		if c.u8() != 0xff {
			continue
		}
		marker := c.u8()
		for marker == 0xff {
			marker = c.u8()
		}
		switch {
		case marker == end:
			return 0, nil
		case toHeader && baseline <= marker && marker <= progressive:
			c.skip(7)
			return c.u8(), nil
		case marker > 1 && (marker < firstRestart || marker > end):
			c.skip(max(c.u16()-2, 0))
		}
	}
	return 0, cutShort()
}

func firstDirectory(r io.ReaderAt, size int64) (*ifd.Dir, error) {
	file, err := ifd.Open(r, size)
	if err != nil {
		return nil, notA("a TIFF")
	}
	dir, err := file.Dir(file.First)
	if err != nil {
		return nil, cutShort()
	}
	return dir, nil
}

// UndeclaredAlpha reports whether a TIFF leaves open if its colours are multiplied by alpha, as OpenToonz's own do.
func UndeclaredAlpha(r io.ReaderAt, size int64) bool {
	dir, err := firstDirectory(r, size)
	return err == nil && dir.Int(ifd.ExtraSamples, 0) == 0
}

func checkTIFF(r io.ReaderAt, size int64) error {
	dir, err := firstDirectory(r, size)
	if err != nil {
		return err
	}
	offsets := slices.Concat(dir.Ints(ifd.StripOffsets), dir.Ints(ifd.TileOffsets))
	lengths := slices.Concat(dir.Ints(ifd.StripByteCounts), dir.Ints(ifd.TileByteCounts))
	if len(offsets) == 0 || dir.Incomplete && len(lengths) == 0 {
		return cutShort()
	}
	for i := range min(len(offsets), len(lengths)) {
		if lengths[i] > size-offsets[i] {
			return cutShort()
		}
	}
	return checkChannels(dir.Int(ifd.SamplesPerPixel, 1))
}

func checkChannels(count int) error {
	if count > 4 {
		return fault.New(fault.FileDamaged, "it has %d channels, and OpenToonz reads at most 4", count).
			WithHint("Save it again without its extra alpha channels.")
	}
	return nil
}

func checkPSD(r io.ReaderAt, size int64) error {
	if _, err := psd.Open(r, size); err != nil {
		return err
	}
	c := newCursor(r, size)
	c.order = binary.BigEndian
	c.skip(12)
	return checkChannels(int(c.u16()))
}

func checkTGA(c *cursor) error {
	const runLength = 8
	note, _, kind := c.u8(), c.u8(), c.u8()
	c.skip(2)
	palette := c.u16() * ((c.u8() + 7) / 8)
	c.skip(4)
	pixels, each := c.u16()*c.u16(), (c.u8()+7)/8
	if basic := kind &^ runLength; !c.short && (basic < 1 || basic > 3 || each < 1 || each > 4) {
		return notA("a TGA")
	}
	c.skip(1 + note + palette)
	if kind&runLength == 0 {
		c.skip(pixels * each)
		return c.err()
	}
	for pixels > 0 && !c.short {
		packet := c.u8()
		count := packet&0x7f + 1
		if pixels -= count; packet&0x80 != 0 {
			count = 1
		}
		c.skip(count * each)
	}
	return c.err()
}

func checkBMP(c *cursor) error {
	if string(c.take(2)) != "BM" {
		return notA("a BMP")
	}
	c.skip(8)
	start := c.u32()
	const oldestHeader, uncompressed = 12, 0
	if c.u32() == oldestHeader {
		return c.err()
	}
	width, height := c.u32(), int64(int32(c.u32()))
	c.skip(2)
	bits, compression, length := c.u16(), c.u32(), float64(c.u32())
	if compression == uncompressed {
		length = float64((width*bits+31)/32*4) * float64(max(height, -height))
	}
	if length > float64(c.size-start) {
		return cutShort()
	}
	return c.err()
}
