// Package ifd reads and writes image file directories, the tagged structure that TIFF and EXIF share.
package ifd

import (
	"bytes"
	"encoding/binary"
	"maps"
	"math"
)

// Order is a byte order.
type Order interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// Tag names a field.
type Tag uint16

// Type says how a field's values are stored.
type Type uint16

// The types that have a name here. typeSizes has them all.
const (
	Byte      Type = 1
	ASCII     Type = 2
	Short     Type = 3
	Long      Type = 4
	Rational  Type = 5
	Undefined Type = 7
	Pointer   Type = 13
	Long8     Type = 16
	Pointer8  Type = 18
)

var typeSizes = [...]int{1: 1, 2: 1, 3: 2, 4: 4, 5: 8, 6: 1, 7: 1, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}

// size is 0 for a type that does not exist.
func (t Type) size() int {
	if int(t) >= len(typeSizes) {
		return 0
	}
	return typeSizes[t]
}

// Field is the values of one tag, in the directory's byte order, or a directory of its own.
type Field struct {
	Type Type
	Data []byte
	Dir  *Dir
	// Offset is where Data was read from.
	Offset int64
}

// Dir is one directory.
type Dir struct {
	Order  Order
	Fields map[Tag]Field
	// Next is the offset of the directory that followed this one, or 0. It is never written.
	Next int64
	// Incomplete says that a field could not be read and was left out. IncompleteBelow says so of a nested directory.
	Incomplete, IncompleteBelow bool
}

// New returns an empty directory.
func New(order Order) *Dir { return &Dir{Order: order, Fields: map[Tag]Field{}} }

// Only returns a directory with those fields for which keep is true.
func (d *Dir) Only(keep func(Tag) bool) *Dir {
	kept := &Dir{Order: d.Order, Fields: maps.Clone(d.Fields)}
	maps.DeleteFunc(kept.Fields, func(tag Tag, _ Field) bool { return !keep(tag) })
	return kept
}

// Has reports whether the field is there.
func (d *Dir) Has(tag Tag) bool {
	_, ok := d.Fields[tag]
	return ok
}

// Sub returns a nested directory, or a detached empty one if there is none.
func (d *Dir) Sub(tag Tag) *Dir {
	if sub := d.Fields[tag].Dir; sub != nil {
		return sub
	}
	return New(d.Order)
}

// Ints returns the values of a field of whole numbers. None is negative.
func (d *Dir) Ints(tag Tag) []int64 {
	field := d.Fields[tag]
	switch field.Type {
	case Byte, Short, Long, Pointer, Long8, Pointer8:
		size := field.Type.size()
		values := make([]int64, len(field.Data)/size)
		for i := range values {
			values[i] = number(d.Order, field.Data[i*size:][:size])
		}
		return values
	}
	return nil
}

// Int returns the first value of a field of whole numbers, or fallback.
func (d *Dir) Int(tag Tag, fallback int) int {
	if values := d.Ints(tag); len(values) > 0 {
		return int(values[0])
	}
	return fallback
}

// Ratio returns the first value of a rational field, or 0.
func (d *Dir) Ratio(tag Tag) float64 {
	field := d.Fields[tag]
	if field.Type != Rational || len(field.Data) < 8 || d.Order.Uint32(field.Data[4:]) == 0 {
		return 0
	}
	return float64(d.Order.Uint32(field.Data)) / float64(d.Order.Uint32(field.Data[4:]))
}

// Text returns a field's bytes up to the first zero.
func (d *Dir) Text(tag Tag) string {
	text, _, _ := bytes.Cut(d.Fields[tag].Data, []byte{0})
	return string(text)
}

// SetInts stores whole numbers as Short or Long.
func (d *Dir) SetInts(tag Tag, kind Type, values ...int) {
	var data []byte
	for _, value := range values {
		if kind == Short {
			data = d.Order.AppendUint16(data, uint16(value))
		} else {
			data = d.Order.AppendUint32(data, uint32(value))
		}
	}
	d.Fields[tag] = Field{Type: kind, Data: data}
}

// SetRatio stores a number below four million to three decimal places.
func (d *Dir) SetRatio(tag Tag, value float64) {
	denominator := 1000.0
	if value == math.Round(value) {
		denominator = 1
	}
	data := d.Order.AppendUint32(nil, uint32(math.Round(value*denominator)))
	d.Fields[tag] = Field{Type: Rational, Data: d.Order.AppendUint32(data, uint32(denominator))}
}

// number reads an unsigned number of any width, capped so that adding two of them cannot overflow.
func number(order Order, data []byte) int64 {
	switch len(data) {
	case 1:
		return int64(data[0])
	case 2:
		return int64(order.Uint16(data))
	case 4:
		return int64(order.Uint32(data))
	}
	return int64(min(order.Uint64(data), 1<<60))
}
