package intact

import (
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/level"
)

// Drawings lists, in order, the drawings of a file whose name ends in .tlv or .pli. It fails unless all are there.
func Drawings(r io.ReaderAt, size int64, name string) ([]level.Drawing, error) {
	read := readTLV
	if level.Extension(name) == "pli" {
		read = readPLI
	}
	c := newCursor(r, size)
	drawings, err := read(c)
	if err = cmp.Or(err, c.err()); err != nil {
		return nil, err
	}
	slices.SortFunc(drawings, level.Drawing.Compare)
	return slices.Compact(drawings), nil
}

// suffix reads what follows a drawing's number: text with its length, or in older files one letter.
func (c *cursor) suffix(counted bool) string {
	const longest = 255
	length := int64(1)
	if counted {
		length = c.u32()
	}
	text := strings.TrimRight(string(c.take(int(min(length, longest)))), "\x00")
	c.skip(max(length-longest, 0))
	return text
}

func readTLV(c *cursor) (drawings []level.Drawing, _ error) {
	digits, isTLV := strings.CutPrefix(string(c.take(8)[:5]), "TLV")
	version, _ := strconv.Atoi(digits)
	if !isTLV || version < 10 {
		return nil, notA("a Toonz raster level")
	}
	if version >= 14 {
		c.skip(40) // The program that wrote it.
	}
	c.skip(12) // The header's size, the width and the height.
	count, table, iconTable := c.u32(), c.u32(), c.u32()
	if version == 10 || table == 0 || iconTable == 0 {
		// With no table, the drawings are numbered from 1.
		if count > min(c.size, 1<<16) {
			return nil, cutShort()
		}
		for i := range int(count) {
			drawings = append(drawings, level.Drawing{Number: i + 1})
		}
		return drawings, nil
	}
	c.seek(table)
	for i := int64(0); i < count && !c.short; i++ {
		drawings = append(drawings, level.Drawing{Number: int(int32(c.u32())), Suffix: c.suffix(version >= 15)})
		end := c.u32()
		if version >= 12 {
			end += c.u32()
		}
		c.short = c.short || end > c.size
	}
	return drawings, nil
}

func readPLI(c *cursor) ([]level.Drawing, error) { return walkPLI(c, func(int64) {}) }

// walkPLI lists the drawings, and stops at each style for it to be read up to its end.
func walkPLI(c *cursor, style func(end int64)) (drawings []level.Drawing, _ error) {
	switch string(c.take(4)) {
	case "PLIM":
	case "MILP":
		c.order = binary.BigEndian
	default:
		return nil, notA("a Toonz vector level")
	}
	version := c.u8()<<8 | c.u8()
	if version < 6<<8|6 && !c.short {
		return nil, fault.New(fault.Unsupported, "it is a vector level of version %d.%d, from before OpenToonz", version>>8, version&0xff).
			WithHint("Open it in OpenToonz and save it again.")
	}
	c.skip(c.u16() + 4) // The program that wrote it, and a length that is not filled in.
	count := c.u16()
	c.skip(3) // The tolerance for closing gaps.
	// A drawing's strokes lie between the last two. A file need not end with the first.
	const endTag, styleTag, drawingTag, finishTag = 0, 20, 22, 16
	var finished int64
	for c.at < c.size && !c.short {
		tag, length := c.pliTag()
		if tag == endTag {
			break
		}
		next := c.at + length
		switch tag {
		case styleTag:
			style(next)
		case drawingTag:
			drawings = append(drawings, level.Drawing{Number: int(c.u16()), Suffix: c.suffix(version >= 150<<8)})
		}
		if c.skip(max(next-c.at, 0)); tag == finishTag && !c.short {
			finished++
		}
	}
	if finished < count {
		return nil, fault.New(fault.FileDamaged, "the file is cut short: it has %d of its %d drawings", finished, count)
	}
	return drawings, nil
}

// pliTag reads a tag, whose top two bits say how wide its length is.
func (c *cursor) pliTag() (tag, length int64) {
	tag, bits := c.u8(), 6
	if tag == 0xff {
		tag, bits = c.u16(), 14
	}
	switch tag >> bits {
	case 1:
		length = c.u8()
	case 2:
		length = c.u16()
	case 3:
		length = c.u32()
	}
	return tag & (1<<bits - 1), length
}
