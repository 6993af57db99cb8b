package intact

import "encoding/binary"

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
			return notA("a whole movie")
		}
		pictures, index = pictures || kind == "mdat", index || kind == "moov"
		c.seek(start + length)
	}
	return nil
}
