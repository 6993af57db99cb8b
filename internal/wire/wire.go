// Package wire reads and writes the big-endian values that PSD files, ICC profiles and XCF files are made of.
package wire

import (
	"cmp"
	"encoding/binary"
	"image"
	"io"
	"math"
	"strings"
	"unicode/utf16"
)

// Reader takes values from the front of some bytes. After an error it yields only zeros, so a parser checks Err
// once, at its end, and in each loop whose count comes from the file.
type Reader struct {
	Rest []byte
	Err  error
}

// Fail drops the rest and records an error, unless there is one already.
func (r *Reader) Fail(err error) { r.Rest, r.Err = nil, cmp.Or(r.Err, err) }

// Bytes returns the next n bytes without copying them, or nil if there are fewer.
func (r *Reader) Bytes(n int) []byte {
	if n < 0 || n > len(r.Rest) {
		r.Fail(io.ErrUnexpectedEOF)
		return nil
	}
	data := r.Rest[:n:n]
	r.Rest = r.Rest[n:]
	return data
}

// Uint reads an unsigned number of the given size in bytes.
func (r *Reader) Uint(size int) int {
	value := 0
	for _, b := range r.Bytes(size) {
		value = value<<8 | int(b)
	}
	return value
}

// Int reads a signed number of the given size in bytes.
func (r *Reader) Int(size int) int { return r.Uint(size) << (64 - 8*size) >> (64 - 8*size) }

// Float reads a number of 8 bytes.
func (r *Reader) Float() float64 { return math.Float64frombits(uint64(r.Uint(8))) }

// Key reads a code of four letters.
func (r *Reader) Key() string { return string(r.Bytes(4)) }

// Sized reads bytes that follow their count.
func (r *Reader) Sized() []byte { return r.Bytes(r.Uint(4)) }

// Pascal reads text that follows its count in one byte, and is padded to a multiple of unit.
func (r *Reader) Pascal(unit int) string {
	text := r.Bytes(r.Uint(1))
	r.Bytes(min(Padding(1+len(text), unit), len(r.Rest)))
	return string(text)
}

// Unicode reads counted UTF-16, without the zero that may end it.
func (r *Reader) Unicode() string {
	data := r.Bytes(2 * r.Uint(4))
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = binary.BigEndian.Uint16(data[2*i:])
	}
	return strings.TrimSuffix(string(utf16.Decode(units)), "\x00")
}

// Rect reads top, left, bottom and right. It does not put them in order.
func (r *Reader) Rect() image.Rectangle {
	top, left, bottom, right := r.Int(4), r.Int(4), r.Int(4), r.Int(4)
	return image.Rectangle{image.Pt(left, top), image.Pt(right, bottom)}
}

// Padding is how many bytes bring a length to a multiple of unit.
func Padding(length, unit int) int { return (unit - length%unit) % unit }

// Writer appends what Reader reads.
type Writer []byte

// Bytes appends data as it is.
func (w *Writer) Bytes(data []byte) { *w = append(*w, data...) }

// Int appends numbers, signed or not, of the given size in bytes.
func (w *Writer) Int(size int, values ...int) {
	for _, value := range values {
		for i := size - 1; i >= 0; i-- {
			*w = append(*w, byte(value>>(8*i)))
		}
	}
}

// Ints returns what Int appends.
func Ints(size int, values ...int) []byte {
	var w Writer
	w.Int(size, values...)
	return w
}

// Bool appends 1 or 0 in the given size.
func (w *Writer) Bool(size int, value bool) {
	if w.Int(size, 0); value {
		(*w)[len(*w)-1] = 1
	}
}

// Float appends numbers of 8 bytes.
func (w *Writer) Float(values ...float64) {
	for _, value := range values {
		*w = binary.BigEndian.AppendUint64(*w, math.Float64bits(value))
	}
}

// Key appends a code as it is.
func (w *Writer) Key(key string) { *w = append(*w, key...) }

// Sized appends bytes after their count.
func (w *Writer) Sized(data []byte) {
	w.Int(4, len(data))
	w.Bytes(data)
}

// Pascal appends at most 255 bytes of text.
func (w *Writer) Pascal(text string, unit int) {
	text = text[:min(len(text), math.MaxUint8)]
	w.Int(1, len(text))
	w.Key(text)
	w.Bytes(make([]byte, Padding(1+len(text), unit)))
}

// Unicode appends counted UTF-16.
func (w *Writer) Unicode(text string) {
	units := utf16.Encode([]rune(text))
	w.Int(4, len(units))
	for _, unit := range units {
		w.Int(2, int(unit))
	}
}

// Rect appends top, left, bottom and right.
func (w *Writer) Rect(r image.Rectangle) { w.Int(4, r.Min.Y, r.Min.X, r.Max.Y, r.Max.X) }

// Pad appends zeros up to a multiple of unit.
func (w *Writer) Pad(unit int) { w.Bytes(make([]byte, Padding(len(*w), unit))) }
