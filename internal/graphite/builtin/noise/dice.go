package noise

import "math/bits"

// Dice are the random numbers of Rust's rand crate: a ChaCha stream, keyed from a seed.
type Dice struct {
	key    [8]uint32
	rounds int
	// drawn counts the numbers so far. A block holds eight.
	drawn uint64
	block [16]uint32
	// loaded is one more than the number of the block.
	loaded uint64
}

// NewDice returns the numbers of the crate's standard generator.
func NewDice(seed uint64) *Dice { return newDice(seed, 12) }

// newDice stretches the seed to a key with PCG, as the crate does.
func newDice(seed uint64, rounds int) *Dice {
	d := &Dice{rounds: rounds}
	for i := range d.key {
		seed = seed*6364136223846793005 + 11634580027462260723
		d.key[i] = bits.RotateLeft32(uint32((seed>>18^seed)>>27), -int(seed>>59))
	}
	return d
}

// Roll returns the next number, from 0 up to 1.
func (d *Dice) Roll() float64 {
	if number := d.drawn / 8; d.loaded != number+1 {
		d.load(number)
	}
	pair := d.block[d.drawn%8*2:]
	d.drawn++
	return float64((uint64(pair[1])<<32|uint64(pair[0]))>>11) / (1 << 53)
}

func (d *Dice) load(number uint64) {
	start := [16]uint32{0x61707865, 0x3320646e, 0x79622d32, 0x6b206574, 12: uint32(number), uint32(number >> 32)}
	copy(start[4:], d.key[:])
	s := start
	for round := range d.rounds {
		// Odd rounds mix the diagonals, and even ones the columns.
		slant := round & 1
		for i := range 4 {
			a, b, c, e := &s[i], &s[4+(i+slant)&3], &s[8+(i+2*slant)&3], &s[12+(i+3*slant)&3]
			for _, turn := range [2][2]int{{16, 12}, {8, 7}} {
				*a += *b
				*e = bits.RotateLeft32(*e^*a, turn[0])
				*c += *e
				*b = bits.RotateLeft32(*b^*c, turn[1])
			}
		}
	}
	for i := range s {
		d.block[i] = s[i] + start[i]
	}
	d.loaded = number + 1
}

// White fills a run of white noise, from 0 to 1, that starts some way into the seed's stream.
func White(dst []float32, seed uint32, first int) {
	d := newDice(uint64(seed), 8)
	d.drawn = uint64(first)
	for i := range dst {
		dst[i] = float32(d.Roll())
	}
}
