package intact

import (
	"encoding/binary"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
)

// checkMovie goes by the content and not the extension, as does ffmpeg, which reads these files for OpenToonz.
func checkMovie(c *cursor) error {
	switch start := string(c.take(8)); {
	case strings.HasPrefix(start, "GIF8"):
		_, err := codec.CountGIFFrames(c.file, c.size)
		return err
	case start[4:] == "ftyp":
		c.seek(0)
		return checkMP4(c)
	case strings.HasPrefix(start, "#EXTM3U") || start == "ffconcat":
		return fault.New(fault.FileDamaged, "the file is a playlist that names other files, not a movie")
	}
	return c.err()
}

// checkMP4 walks the outermost boxes until it has passed the pictures and their index, in either order.
func checkMP4(c *cursor) error {
	const header, toTheEnd, wide = 8, 0, 1
	c.order = binary.BigEndian
	for pictures, index := false, false; !pictures || !index; {
		start := c.at
		length, kind := c.u32(), string(c.take(4))
		switch length {
		case toTheEnd:
			length = c.size - start
		case wide:
			length = c.u32()<<32 | c.u32()
		}
		if c.short || length < header || length > c.size-start {
			return cutShort()
		}
		pictures, index = pictures || kind == "mdat", index || kind == "moov"
		c.seek(start + length)
	}
	return nil
}
