package icc

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"

	"github.com/easel/easel/internal/wire"
)

// reader takes values from a tag. No count in a file can make it allocate for data that is not there.
type reader struct{ wire.Reader }

// at returns a reader that starts at an offset in data.
func at(data []byte, offset int) *reader {
	r := &reader{wire.Reader{Rest: data}}
	r.Bytes(offset)
	return r
}

func (r *reader) uint32() int { return r.Uint(4) }

// kind reads the signature and the reserved bytes that start every tag.
func (r *reader) kind() string {
	kind := r.Key()
	r.Bytes(4)
	return kind
}

// fixed reads a number with 16 bits on each side of the point.
func (r *reader) fixed() float64 { return float64(int32(r.uint32())) / 0x10000 }

func (r *reader) vector() vector { return vector{r.fixed(), r.fixed(), r.fixed()} }

func (r *reader) matrix() matrix { return matrix{r.vector(), r.vector(), r.vector()} }

// samples reads values of one or two bytes, as numbers from 0 to 1.
func (r *reader) samples(count, size int) []float32 {
	raw := r.Bytes(count * size)
	samples := make([]float32, len(raw)/size)
	for i := range samples {
		if size == 1 {
			samples[i] = float32(raw[i]) / 0xff
		} else {
			samples[i] = float32(binary.BigEndian.Uint16(raw[2*i:])) / 0xffff
		}
	}
	return samples
}

// readText returns the text of a tag of either version, in English if there is a choice.
func readText(tag []byte) string {
	var text string
	switch r := at(tag, 0); r.kind() {
	case "text":
		text = string(r.Rest)
	case "desc":
		text = string(r.Bytes(r.uint32()))
	case "mluc":
		text = readTranslations(tag, r)
	}
	text, _, _ = strings.Cut(text, "\x00")
	return strings.TrimSpace(strings.ToValidUTF8(text, "\ufffd"))
}

func readTranslations(tag []byte, r *reader) string {
	var chosen []byte
	count, recordSize := r.uint32(), r.uint32()
	for range count {
		record := at(r.Bytes(recordSize), 0)
		locale, size, offset := record.Key(), record.uint32(), record.uint32()
		if record.Err != nil {
			break
		}
		english := strings.HasPrefix(locale, "en")
		if chosen == nil || english {
			chosen = at(tag, offset).Bytes(size)
		}
		if english {
			break
		}
	}
	units := make([]uint16, len(chosen)/2)
	for i := range units {
		units[i] = binary.BigEndian.Uint16(chosen[2*i:])
	}
	return string(utf16.Decode(units))
}
