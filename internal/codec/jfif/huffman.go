package jfif

import (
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
