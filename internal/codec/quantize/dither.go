package quantize

import (
	"math"
	"slices"
)

// Skip is no colour. It stands for a pixel that is not to be drawn, whose entry is the one after the last.
const Skip Color = 1 << 24

// levels is the number of proportions in which two entries can be mixed.
const levels = 64

// mix shows a colour as two entries.
type mix struct {
	// key is one more than the colour, so that the zero value matches none.
	key       Color
	near, far uint8
	// share is far's, out of levels.
	share   uint8
	strange bool
}

const cacheBits = 17

type cache [1 << cacheBits]mix

// Dither gives each pixel of a picture its entry. It counts the pixels that the palette has nothing suitable for.
func (p *Palette) Dither(dst []byte, pixels []Color, width int) (strangers int) {
	known, ok := p.caches.Get().(*cache)
	if !ok {
		known = new(cache)
	}
	defer p.caches.Put(known)
	skipped := uint8(len(p.Colors))
	for y := range len(pixels) / width {
		var thresholds [8]uint8
		for x := range thresholds {
			thresholds[x] = bayer(x, y)
		}
		row := dst[y*width:][:width]
		for x, c := range pixels[y*width:][:width] {
			if c == Skip {
				row[x] = skipped
				continue
			}
			m := &known[c*0x9e3779b1>>(32-cacheBits)]
			if m.key != c+1 {
				*m = p.mixFor(c)
			}
			entry := m.near
			if far := m.far; thresholds[x&7] < m.share {
				entry = far
			}
			if row[x] = entry; m.strange {
				strangers++
			}
		}
	}
	return strangers
}

// bayer is the 8 × 8 ordered dither matrix.
func bayer(x, y int) (threshold uint8) {
	for bit := range 3 {
		threshold = threshold<<2 | uint8((x^y)>>bit&1<<1|y>>bit&1)
	}
	return threshold
}

func (p *Palette) mixFor(c Color) mix {
	near, miss := p.nearest(c.vector())
	m := mix{key: c + 1, near: uint8(near), strange: miss > p.reach}
	off, best := c.vector().minus(p.entries[near]), int64(0)
	for _, far := range p.neighbours[near] {
		step := p.entries[far].minus(p.entries[near])
		along, length := int64(dot(off, step)), int64(dot(step, step))
		if along <= 0 {
			continue
		}
		share := (along*levels + length/2) / length
		// What the mean colour gains, less a part of the grain that it costs.
		if gain := 2*levels*share*along - share*share*length - share*(levels-share)*length/16; gain > best {
			best, m.far, m.share = gain, far, uint8(share)
		}
	}
	return m
}

// nearest searches outwards from the colour's green, until green alone is too far off.
func (p *Palette) nearest(v vector) (entry int, miss int32) {
	start, _ := slices.BinarySearchFunc(p.entries, v[1], func(e vector, green int32) int { return int(e[1] - green) })
	miss = math.MaxInt32
	for step := -1; step <= 1; step += 2 {
		for i := start + min(step, 0); i >= 0 && i < len(p.entries); i += step {
			d := p.entries[i].minus(v)
			if weights[1]*d[1]*d[1] >= miss {
				break
			}
			if length := dot(d, d); length < miss {
				entry, miss = i, length
			}
		}
	}
	return entry, miss
}
