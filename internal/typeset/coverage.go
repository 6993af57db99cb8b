package typeset

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"sort"
	"unicode"

	"github.com/go-text/typesetting/font"
	ot "github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/font/opentype/tables"
)

// coverage is the set of characters in a font, as ascending pages: a page's number in two bytes, then a bit for
// each of its 256 characters. Being flat, it costs nothing to read from the index.
type coverage []byte

const pageBytes = 2 + 256/8

func readCoverage(loader *ot.Loader) (coverage, error) {
	parsed, _, err := tables.ParseCmap(table(loader, "cmap"))
	if err != nil {
		return nil, err
	}
	characters, _, err := font.ProcessCmap(parsed, tables.FPNone)
	if err != nil {
		return nil, err
	}
	pages := map[uint16][]byte{}
	// A damaged table can claim billions of characters.
	for iterator, left := characters.Iter(), unicode.MaxRune; left > 0 && iterator.Next(); left-- {
		r, glyph := iterator.Char()
		if glyph == 0 {
			continue
		}
		number := uint16(r >> 8)
		bits := pages[number]
		if bits == nil {
			bits = make([]byte, pageBytes-2)
			pages[number] = bits
		}
		bits[byte(r)/8] |= 1 << (byte(r) % 8)
	}
	var set coverage
	for _, number := range slices.Sorted(maps.Keys(pages)) {
		set = append(binary.BigEndian.AppendUint16(set, number), pages[number]...)
	}
	return set, nil
}

func (c coverage) has(r rune) bool {
	page, found := sort.Find(len(c)/pageBytes, func(i int) int {
		return cmp.Compare(uint16(r>>8), binary.BigEndian.Uint16(c[i*pageBytes:]))
	})
	return found && c[page*pageBytes+2+int(byte(r)/8)]&(1<<(byte(r)%8)) != 0
}
