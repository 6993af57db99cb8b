package ifd

import (
	"encoding/binary"
	"maps"
	"slices"
)

// Marshal writes a header, the directory and those nested in it. Only what the fields hold is written, so a
// deleted field leaves no bytes behind.
//
// A maker note stays at the offset that it was read from, since many hold offsets of their own that count
// from the header.
func (d *Dir) Marshal() []byte {
	w := writer{order: d.Order, out: []byte("MM\x00*\x00\x00\x00\x00")}
	if d.Order == binary.LittleEndian {
		copy(w.out, "II*\x00")
	}
	if note := d.Sub(Exif).Fields[MakerNote]; note.Offset >= int64(len(w.out)) {
		w.pinned = note
	}
	first := w.dir(d)
	w.flushPinned()
	d.Order.PutUint32(w.out[4:], uint32(first))
	return w.out
}

type writer struct {
	order  Order
	out    []byte
	pinned Field
	passed bool // whether out holds the pinned field
}

// place appends data at an even offset that is clear of the pinned field.
func (w *writer) place(data []byte) int {
	if int64(len(w.out)+len(w.out)%2+len(data)) > w.pinned.Offset {
		w.flushPinned()
	}
	w.out = append(w.out, make([]byte, len(w.out)%2)...)
	w.out = append(w.out, data...)
	return len(w.out) - len(data)
}

func (w *writer) flushPinned() {
	if w.pinned.Offset > 0 && !w.passed {
		w.out = append(w.out, make([]byte, int(w.pinned.Offset)-len(w.out))...)
		w.out, w.passed = append(w.out, w.pinned.Data...), true
	}
}

func (w *writer) dir(d *Dir) int {
	const entrySize = 12
	d = d.Only(func(tag Tag) bool { return !d.Fields[tag].emptyDir() }) // libtiff refuses a file that has one.
	start := w.place(make([]byte, 2+entrySize*len(d.Fields)+4))
	table := w.order.AppendUint16(nil, uint16(len(d.Fields)))
	for _, tag := range slices.Sorted(maps.Keys(d.Fields)) {
		field := d.Fields[tag]
		if field.Dir != nil {
			field = Field{Type: Long, Data: w.order.AppendUint32(nil, uint32(w.dir(field.Dir)))}
		}
		var value [4]byte
		switch {
		case len(field.Data) <= len(value):
			copy(value[:], field.Data)
		case tag == MakerNote && w.pinned.Offset > 0 && field.Offset == w.pinned.Offset:
			w.order.PutUint32(value[:], uint32(field.Offset))
		default:
			w.order.PutUint32(value[:], uint32(w.place(field.Data)))
		}
		table = w.order.AppendUint16(w.order.AppendUint16(table, uint16(tag)), uint16(field.Type))
		table = append(w.order.AppendUint32(table, uint32(len(field.Data)/field.Type.size())), value[:]...)
	}
	copy(w.out[start:], table)
	return start
}

func (f Field) emptyDir() bool {
	if f.Dir == nil {
		return false
	}
	for _, field := range f.Dir.Fields {
		if !field.emptyDir() {
			return false
		}
	}
	return true
}
