package intact

import "io"

// Style is the start of a style in a vector level's palette.
type Style struct {
	Type int
	// Text is the style's first datum, which is where a texture or a brush has its path.
	Text string
}

// Styles lists those styles of a .pli file that start with a text.
func Styles(r io.ReaderAt, size int64) (styles []Style, _ error) {
	c := newCursor(r, size)
	_, err := walkPLI(c, func(end int64) {
		if style, ok := c.style(end); ok {
			styles = append(styles, style)
		}
	})
	return styles, err
}

// style reads typed values: some names, then the style's type, then its data.
func (c *cursor) style(end int64) (style Style, ok bool) {
	const integer, text, longest = 2, 6, 4096
	c.skip(4) // Its number and its page.
	for typed := false; c.at < end && !c.short; {
		switch kind := c.u8(); {
		case kind == integer && !typed:
			style.Type, typed = int(c.u16()), true
			c.skip(2) // A fraction.
		case kind == text && typed:
			style.Text = string(c.take(int(min(c.u16(), longest))))
			return style, true
		case kind == text:
			c.skip(c.u16())
		default:
			return style, false
		}
	}
	return style, false
}
