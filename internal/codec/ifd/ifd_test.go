package ifd

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

func sample(order Order, noteOffset int64) *Dir {
	dir, exif, interop := New(order), New(order), New(order)
	dir.SetInts(Width, Long, 70000)
	dir.SetInts(BitsPerSample, Short, 8, 8, 16)
	dir.SetRatio(XResolution, 71.125)
	interop.Fields[InteropIndex] = Field{Type: ASCII, Data: []byte("R98\x00")}
	exif.Fields[MakerNote] = Field{Type: Undefined, Data: []byte("seven b"), Offset: noteOffset}
	exif.Fields[Interop], dir.Fields[Exif] = Field{Dir: interop}, Field{Dir: exif}
	dir.Fields[GPS] = Field{Dir: New(order)}
	return dir
}

func TestReadsBytesWrittenByHand(t *testing.T) {
	for name, data := range map[string]string{
		"classic": "MM\x00*\x00\x00\x00\x08" + "\x00\x01" + "\x01\x00\x00\x03\x00\x00\x00\x02\x01\x02\x00\x07" + "\x00\x00\x00\x63",
		"big": "II+\x00\x08\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00" + "\x01\x00\x00\x00\x00\x00\x00\x00" +
			"\x00\x01\x04\x00\x02\x00\x00\x00\x00\x00\x00\x00\x02\x01\x00\x00\x07\x00\x00\x00" + "\x63\x00\x00\x00\x00\x00\x00\x00",
	} {
		dir, err := Parse([]byte(data))
		if err != nil || !slices.Equal(dir.Ints(Width), []int64{258, 7}) || dir.Next != 99 || dir.Incomplete {
			t.Errorf("%s: got %+v, %v", name, dir, err)
		}
	}
}

func TestMakerNoteStaysInPlaceWhereverThatIs(t *testing.T) {
	for _, order := range []Order{binary.LittleEndian, binary.BigEndian} {
		for offset := int64(8); offset < 200; offset++ {
			dir, err := Parse(sample(order, offset).Marshal())
			if err != nil {
				t.Fatal(err)
			}
			if note := dir.Sub(Exif).Fields[MakerNote]; note.Offset != offset || string(note.Data) != "seven b" {
				t.Fatalf("a note at %d became %+v", offset, note)
			}
			if dir.Int(Width, 0) != 70000 || !slices.Equal(dir.Ints(BitsPerSample), []int64{8, 8, 16}) ||
				dir.Ratio(XResolution) != 71.125 || dir.Sub(Exif).Sub(Interop).Text(InteropIndex) != "R98" || dir.Has(GPS) {
				t.Fatalf("with a note at %d, got %+v", offset, dir)
			}
		}
	}
}

func TestEveryTruncationIsNoticed(t *testing.T) {
	data := sample(binary.BigEndian, 0).Marshal()
	for length := range data {
		if dir, err := Parse(data[:length]); err == nil && !dir.Incomplete && !dir.IncompleteBelow {
			t.Errorf("%d of %d bytes passed as whole", length, len(data))
		}
	}
}

// FuzzRewrite checks that whatever can be read is written in a form that reads back to itself.
func FuzzRewrite(f *testing.F) {
	f.Add(sample(binary.BigEndian, 0).Marshal())
	f.Add(sample(binary.LittleEndian, 40).Marshal())
	f.Add([]byte("MM\x00*\x00\x00\x00\x08\x00\x01\x87\x69\x00\x04\x00\x00\x00\x01\x00\x00\x00\x1a\x00\x00\x00\x00" +
		"\x00\x01\x92\x7c\x00\x07\x00\x00\x00\x06\x00\x00\x00\x2c\x00\x00\x00\x00a note")) // right after its directory
	f.Fuzz(func(t *testing.T, data []byte) {
		dir, err := Parse(data)
		if err != nil {
			return
		}
		written := dir.Marshal()
		if again, err := Parse(written); err != nil || !bytes.Equal(again.Marshal(), written) {
			t.Errorf("%x changed when rewritten: %v", written, err)
		}
	})
}
