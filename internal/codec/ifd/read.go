package ifd

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// maxValueBytes bounds the values read from one file. Fields may overlap, so the file's size is no bound.
const maxValueBytes = 128 << 20

// File is an open TIFF or BigTIFF structure.
type File struct {
	// First is the offset of the first directory.
	First int64

	r      io.ReaderAt
	size   int64
	order  Order
	word   int // the bytes in an offset
	budget int64
}

// Open reads the header.
func Open(r io.ReaderAt, size int64) (*File, error) {
	f := &File{r: r, size: size, order: binary.LittleEndian, word: 4, budget: min(4*size, maxValueBytes)}
	header, err := f.read(0, 4)
	if err != nil {
		return nil, err
	}
	if header[0] == 'M' {
		f.order = binary.BigEndian
	}
	switch string(header) {
	case "II*\x00", "MM\x00*":
	case "II+\x00", "MM\x00+":
		f.word = 8
	default:
		return nil, errors.New("the TIFF header is missing")
	}
	first, err := f.read(int64(f.word), int64(f.word))
	if err != nil {
		return nil, err
	}
	f.First = number(f.order, first)
	return f, nil
}

// Parse reads the first directory of a structure in memory.
func Parse(data []byte) (*Dir, error) {
	f, err := Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	return f.Dir(f.First)
}

// Dir reads the directory at offset, with the EXIF directories nested in it.
func (f *File) Dir(offset int64) (*Dir, error) { return f.dir(offset, Exif, GPS) }

func (f *File) dir(offset int64, nested ...Tag) (*Dir, error) {
	countSize, entrySize := int64(2), 4+2*f.word
	if f.word == 8 {
		countSize = 8
	}
	count, err := f.read(offset, countSize)
	if err != nil {
		return nil, err
	}
	tableSize := min(number(f.order, count), 1<<16) * int64(entrySize)
	table, err := f.read(offset+countSize, tableSize)
	if err != nil {
		return nil, err
	}
	d := New(f.order)
	// Some writers end an EXIF block right after its last entry.
	next, err := f.read(offset+countSize+tableSize, int64(f.word))
	if d.Incomplete = err != nil; err == nil {
		d.Next = number(f.order, next)
	}
	for entry := range slices.Chunk(table, entrySize) {
		if err := f.readField(d, entry); err != nil {
			d.Incomplete = true
		}
	}
	for _, tag := range nested {
		f.readNested(d, tag)
	}
	return d, nil
}

func (f *File) readField(d *Dir, entry []byte) (err error) {
	tag, field := Tag(f.order.Uint16(entry)), Field{Type: Type(f.order.Uint16(entry[2:]))}
	length, value := min(number(f.order, entry[4:][:f.word]), 1<<40)*int64(field.Type.size()), entry[4+f.word:]
	switch {
	case field.Type.size() == 0:
		return nil
	case tag == PhotoshopLayers: // As large as the picture, and only its presence matters.
	case length <= int64(f.word):
		field.Data = value[:length]
	default:
		field.Offset = number(f.order, value)
		if field.Data, err = f.read(field.Offset, length); err != nil {
			return err
		}
	}
	d.Fields[tag] = field
	return nil
}

func (f *File) readNested(d *Dir, tag Tag) {
	offset := int64(d.Int(tag, 0))
	delete(d.Fields, tag)
	if offset == 0 {
		return
	}
	var nested []Tag
	if tag == Exif {
		nested = append(nested, Interop)
	}
	sub, err := f.dir(offset, nested...)
	if err == nil {
		d.Fields[tag] = Field{Dir: sub}
	}
	d.IncompleteBelow = d.IncompleteBelow || err != nil || sub.Incomplete || sub.IncompleteBelow
}

func (f *File) read(offset, length int64) ([]byte, error) {
	if offset+length > f.size {
		return nil, io.ErrUnexpectedEOF
	}
	if length > f.budget {
		return nil, errors.New("the fields are too large")
	}
	f.budget -= length
	data := make([]byte, length)
	_, err := io.ReadFull(io.NewSectionReader(f.r, offset, length), data)
	return data, err
}
