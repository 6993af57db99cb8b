package jfif

import "encoding/binary"

// window starts at the byte in which a block does, and is longer than any block. Its fixed size, and table entries
// that are integers rather than structs, let the compiler keep the two loops here short.
type window [256 + 8]byte

// windowAt also returns the position within the window.
func windowAt(data []byte, position uint) (*window, uint) {
	return (*window)(data[position/8:]), position % 8
}

// peek returns at least 57 bits from a position, at the top.
func (w *window) peek(position uint) uint64 {
	i := position / 8 % 256
	return binary.BigEndian.Uint64(w[i:i+8]) << (position % 8)
}

// endsBlock is the distance of endOfBlock. No other symbols lead as far, from whatever level.
const endsBlock = 128

// distance is how far a symbol advances within its block.
func (m match) distance() uint {
	if m.symbol == endOfBlock {
		return endsBlock
	}
	return uint(m.symbol>>4) + 1
}

// levelCode reads the levels of a block other than its mean.
type levelCode struct {
	// pairs hold the next two levels, each with its distance from the level before the two. From the lowest byte
	// they have the width, the distances, a gap and the levels. The two are the same if only one lies within a
	// table's bits, and the width is 0 if none does.
	pairs [tableSize]uint64
	// strides pass over all the symbols whose words lie within a table's bits. They have the width and, above it, the
	// distance, which is 255 if there are none.
	strides [tableSize]uint16
	*dictionary
}

func newLevelCode(c code) *levelCode {
	d := newDictionary(c, func(symbol byte) bool { return symbol&15 != 0 || symbol == endOfBlock || symbol == sixteenZeros })
	if d == nil {
		return nil
	}
	l := &levelCode{dictionary: d}
	for i := range uint64(tableSize) {
		var width, distance uint
		var first uint64
		l.strides[i] = 255 << 8
		for count := 0; distance < endsBlock-levels-16; count++ {
			ahead := i << (64 - tableBits) << width
			m := d.short[ahead>>(64-tableBits)]
			if m.length == 0 || width+uint(m.length) > tableBits {
				break
			}
			width, distance = width+m.width(), distance+m.distance()
			l.strides[i] = uint16(distance<<8 | width)
			if count < 2 && width <= tableBits {
				level := uint64(uint16(m.level(ahead)))
				if count == 0 {
					first = level<<32 | uint64(distance)<<8
				}
				l.pairs[i] = level<<48 | uint64(distance<<16|width) | first
			}
		}
	}
	return l
}

// skip returns the position after the levels that start at position, or false if they are not valid. Ahead is
// what lies there.
func (l *levelCode) skip(w *window, position uint, ahead uint64) (uint, bool) {
	const last = levels - 1
	for k := uint(0); ; {
		// Each lookup waits only for the one before, and not for this load.
		fresh, stride := w.peek(position), uint(l.strides[ahead>>(64-tableBits)])
		if k += stride >> 8; k < last {
			ahead, position = fresh<<(stride&63), position+stride&63
			continue
		}
		if k-endsBlock < last {
			return position + stride&63, true
		}
		// A block that is full has no symbol to end it, so the stride may reach into the next block.
		m := l.find(fresh)
		ahead, position, k = fresh<<(m.width()&63), position+m.width(), k-stride>>8+m.distance()
		if k >= last || m.length == 0 {
			return position, m.length != 0 && (k == last || m.symbol == endOfBlock)
		}
	}
}

// read puts the levels that skip has found valid at their places in a block, up to level last at least. It also
// writes to the places of levels past the 64th.
func (l *levelCode) read(block *[levels]int16, places *[256]uint8, last uint8, w *window, position uint) {
	fresh := w.peek(position)
	next := l.pairs[fresh>>(64-tableBits)]
	for k := uint8(0); k < last; {
		pair := next
		if uint8(pair) == 0 {
			m := l.find(fresh)
			pair = uint64(uint16(m.level(fresh)))*(1<<48|1<<32) | uint64(m.distance()*(1<<16|1<<8)|m.width())
		}
		// The next loads come before the stores, for which they might otherwise wait.
		position += uint(pair & 63)
		next, fresh = l.pairs[fresh<<(pair&63)>>(64-tableBits)], w.peek(position)
		first, second := places[k+uint8(pair>>8)], places[k+uint8(pair>>16)]
		block[first%levels] = int16(pair >> 32)
		block[second%levels] = int16(pair >> 48)
		k += uint8(pair >> 16)
	}
}
