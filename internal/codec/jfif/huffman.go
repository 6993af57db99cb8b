package jfif

import (
	"encoding/binary"
	"iter"
	"math/bits"
)

// A symbol has the number of levels of zero before a level in its upper four bits, and in the lower four the
// number of bits that follow its word and give that level. These two stand for zeros alone.
const (
	endOfBlock   = 0x00
	sixteenZeros = 0xf0
)

const longestWord = 16

// code is a Huffman code as a file states it: how many words there are of each length, and then their symbols.
type code []byte

// word is the bits that stand for a symbol.
type word struct {
	bits, length int
	symbol       byte
}

func (c code) words() iter.Seq[word] {
	return func(yield func(word) bool) {
		next, symbols := 0, c[longestWord:]
		for i, count := range c[:longestWord] {
			for _, symbol := range symbols[:count] {
				if !yield(word{next, i + 1, symbol}) {
					return
				}
				next++
			}
			next, symbols = next<<1, symbols[count:]
		}
	}
}

// The decoder's tables are indexed by this many of the next bits. More would not stay in the fastest cache.
const (
	tableBits = 11
	tableSize = 1 << tableBits
)

// peek returns at least 57 bits from a position, at the top.
func peek(data []byte, position uint) uint64 {
	return binary.BigEndian.Uint64(data[position/8:]) << (position % 8)
}

// match is a word that was found. Its length is 0 if there was none.
type match struct{ length, symbol uint8 }

// level returns the level that follows the word at the top of ahead.
func (m match) level(ahead uint64) int16 {
	size, rest := m.symbol&15, ahead<<(m.length&63)
	// A level that starts with a 0 is negative, and has its bits inverted.
	negative := uint64(int64(^rest) >> 63)
	return int16((rest^negative)>>1>>(63-size) ^ negative - negative)
}

// width counts the bits of the word and of its level.
func (m match) width() uint { return uint(m.length + m.symbol&15) }

// dictionary finds words.
type dictionary struct {
	short [tableSize]match
	// long is indexed by the next 16 bits, less firstLong.
	long      []match
	firstLong uint64
}

// newDictionary returns nil if the code has more words than their lengths allow. It leaves out the words whose
// symbols are not valid, so that they are found to be errors where they are used.
func newDictionary(c code, valid func(symbol byte) bool) *dictionary {
	d := new(dictionary)
	for w := range c.words() {
		if bits.Len(uint(w.bits)) > w.length {
			return nil
		}
		var m match
		if valid(w.symbol) {
			m = match{uint8(w.length), w.symbol}
		}
		if spare := tableBits - w.length; spare >= 0 {
			for i := range 1 << spare {
				d.short[w.bits<<spare+i] = m
			}
			continue
		}
		if d.long == nil {
			d.firstLong = uint64(w.bits << (longestWord - w.length))
		}
		for range 1 << (longestWord - w.length) {
			d.long = append(d.long, m)
		}
	}
	return d
}

func (d *dictionary) find(ahead uint64) match {
	m := d.short[ahead>>(64-tableBits)]
	if m.length == 0 {
		if i := ahead>>(64-longestWord) - d.firstLong; i < uint64(len(d.long)) {
			return d.long[i]
		}
	}
	return m
}

// A stride's distance has endsBlock added if its last symbol is endOfBlock. One that holds no symbol is unknown.
const (
	endsBlock = 128
	unknown   = 255
)

// stride passes over all the symbols whose words lie within a table's bits: so many bits, and so many levels.
type stride struct{ width, distance uint8 }

// pair is the next two levels, each at a distance from the last level before the pair. The two are the same if only
// one lies within a table's bits, and width is 0 if none does. The end of a block is a level past its last.
type pair struct {
	first, second                 int16
	firstDistance, secondDistance uint8
	width                         uint16
}

// levelCode reads the levels of a block other than its mean.
type levelCode struct {
	*dictionary
	strides [tableSize]stride
	pairs   [tableSize]pair
}

// distance is how far a symbol advances within its block.
func (m match) distance() uint8 {
	if m.symbol == endOfBlock {
		return endsBlock
	}
	return m.symbol>>4 + 1
}

func newLevelCode(c code) *levelCode {
	d := newDictionary(c, func(symbol byte) bool { return symbol&15 != 0 || symbol == endOfBlock || symbol == sixteenZeros })
	if d == nil {
		return nil
	}
	l := &levelCode{dictionary: d}
	for i := range uint64(tableSize) {
		s, p := &l.strides[i], &l.pairs[i]
		// Only the end of a block may lead as far as endsBlock, from whatever level.
		for count := 0; s.distance < endsBlock-levels-16; count++ {
			ahead := i << (64 - tableBits) << s.width
			m := d.short[ahead>>(64-tableBits)]
			if m.length == 0 || s.width+m.length > tableBits {
				break
			}
			s.width, s.distance = s.width+uint8(m.width()), s.distance+m.distance()
			if count < 2 && s.width <= tableBits {
				p.second, p.secondDistance, p.width = m.level(ahead), s.distance, uint16(s.width)
				if count == 0 {
					p.first, p.firstDistance = p.second, p.secondDistance
				}
			}
		}
		if s.width == 0 {
			s.distance = unknown
		}
	}
	return l
}

// skip returns the position after the levels that start at position, or false if they are not valid.
func (l *levelCode) skip(data []byte, position uint) (uint, bool) {
	const last = levels - 1
	ahead := peek(data, position)
	for k := uint(0); ; {
		// Each lookup waits only for the one before, and not for the load.
		fresh, s := peek(data, position), l.strides[ahead>>(64-tableBits)]
		width, reached := uint(s.width), k+uint(s.distance)
		if reached >= last {
			if reached-endsBlock < last {
				return position + width, true
			}
			// A block that is full has no symbol to end it, so the stride may reach into the next block.
			m := l.find(fresh)
			width, reached = m.width(), k+uint(m.distance())
			if reached >= last || m.length == 0 {
				return position + width, m.length != 0 && (reached == last || m.symbol == endOfBlock)
			}
		}
		ahead, position, k = fresh<<(width&63), position+width, reached
	}
}

// read puts the levels that skip has found valid at their places in a block, up to level last at least.
func (l *levelCode) read(block *[levels]int16, places *[256]uint8, last uint8, data []byte, position uint) {
	ahead := peek(data, position)
	for k := uint8(0); k < last; {
		fresh, p := peek(data, position), &l.pairs[ahead>>(64-tableBits)]
		width := uint(p.width)
		if width != 0 {
			block[places[k+p.firstDistance]%levels] = p.first
			k += p.secondDistance
			block[places[k]%levels] = p.second
		} else {
			m := l.find(fresh)
			width, k = m.width(), k+m.distance()
			block[places[k]%levels] = m.level(fresh)
		}
		ahead, position = fresh<<(width&63), position+width
	}
}
