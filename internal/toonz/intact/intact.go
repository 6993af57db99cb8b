// Package intact tells whether a level's file is whole, from its structure and without decoding it. OpenToonz draws
// a damaged file as grey or as nothing and reports success, or stops at a dialog that nobody can answer.
package intact

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/level"
)

// Check refuses a file that OpenToonz would misread. Like OpenToonz, it goes by the extension of name. A kind of
// file that it does not know need only have some content.
func Check(r io.ReaderAt, size int64, name string) error {
	if size == 0 {
		return fault.New(fault.FileDamaged, "the file is empty")
	}
	const pointer = "version https://git-lfs"
	c := newCursor(r, size)
	if start, _ := c.buffer.Peek(len(pointer)); string(start) == pointer {
		return fault.New(fault.FileDamaged, "the file is a Git LFS pointer, not the content").WithHint("Run git lfs pull.")
	}
	switch level.Extension(name) {
	case "png":
		return checkPNG(c, io.Discard)
	case "jpg", "jpeg":
		_, err := walkJPEG(c, false)
		return err
	case "gif", "mp4", "mov", "3gp", "webm", "webp", "apng":
		return checkMovie(c)
	case "tif", "tiff":
		return checkTIFF(r, size)
	case "tga":
		return checkTGA(c)
	case "bmp":
		return checkBMP(c)
	case "psd":
		return checkPSD(r, size)
	case "tlv", "pli":
		_, err := Drawings(r, size, name)
		return err
	}
	return nil
}

func cutShort() error { return fault.New(fault.FileDamaged, "the file is cut short") }

func notA(kind string) error {
	return fault.New(fault.FileDamaged, "the content is not %s, as the extension says", kind).
		WithHint("OpenToonz goes by the extension alone. Save the file again in that format.")
}

// cursor reads forwards. Past the end it yields zeros and sets short, so that a parser checks once.
type cursor struct {
	file   io.ReaderAt
	size   int64
	at     int64
	buffer *bufio.Reader
	order  binary.ByteOrder
	short  bool
}

func newCursor(r io.ReaderAt, size int64) *cursor {
	c := &cursor{file: r, size: size, buffer: bufio.NewReaderSize(nil, 32<<10), order: binary.LittleEndian}
	c.seek(0)
	return c
}

func (c *cursor) seek(at int64) {
	if at > c.size {
		at, c.short = c.size, true
	}
	c.at = at
	c.buffer.Reset(io.NewSectionReader(c.file, at, c.size-at))
}

func (c *cursor) skip(n int64) {
	if n > int64(c.buffer.Buffered()) {
		c.seek(c.at + n)
		return
	}
	_, _ = c.buffer.Discard(int(n)) // They are buffered.
	c.at += n
}

// take returns n bytes, which last until the next read. n is at most the buffer's size.
func (c *cursor) take(n int) []byte {
	data, err := c.buffer.Peek(n)
	if err != nil {
		c.short = true
		return make([]byte, n)
	}
	c.skip(int64(n))
	return data
}

func (c *cursor) u8() int64  { return int64(c.take(1)[0]) }
func (c *cursor) u16() int64 { return int64(c.order.Uint16(c.take(2))) }
func (c *cursor) u32() int64 { return int64(c.order.Uint32(c.take(4))) }

func (c *cursor) err() error {
	if c.short {
		return cutShort()
	}
	return nil
}
