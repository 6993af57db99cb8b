// Package quantize chooses a few colours for a picture, and dithers it with them.
//
// The dither is ordered, so a pixel's entry depends only on its colour and its place. What stands still in an
// animation therefore does not shimmer, and a colour that the palette has stays flat.
package quantize

import (
	"cmp"
	"slices"
	"sync"
)

// Color is 0xRRGGBB.
type Color uint32

type vector [3]int32

func (c Color) vector() vector { return vector{int32(c >> 16), int32(c >> 8 & 255), int32(c & 255)} }

func (v vector) minus(w vector) vector { return vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }

// weights favour green, in which the eye sees the most detail.
var weights = vector{3, 4, 2}

func dot(v, w vector) int32 {
	return weights[0]*v[0]*w[0] + weights[1]*v[1]*w[1] + weights[2]*v[2]*w[2]
}

func distance(v, w vector) int32 { return dot(v.minus(w), v.minus(w)) }

// Palette is safe for concurrent use.
type Palette struct {
	// Colors are in order of green.
	Colors  []Color
	entries []vector
	// neighbours are the entries that each may be dithered with.
	neighbours [][]uint8
	// reach is the distance from its nearest entry past which a colour is unlike any that the palette was made for.
	reach  int32
	caches sync.Pool
}

// New returns at most size colours, which are exact if the samples have no more. It reorders the samples.
func New(samples []Color, size int) *Palette {
	const leastReach = 9 * 6 * 6
	p := &Palette{reach: leastReach}
	for _, b := range partition(tally(samples), size) {
		c := b.representative()
		p.Colors = append(p.Colors, c)
		for _, s := range b.shades {
			p.reach = max(p.reach, distance(s.vector, c.vector()))
		}
	}
	slices.SortFunc(p.Colors, func(a, b Color) int { return cmp.Or(cmp.Compare(a&0xff00, b&0xff00), cmp.Compare(a, b)) })
	for _, c := range p.Colors {
		p.entries = append(p.entries, c.vector())
	}
	p.findNeighbours()
	return p
}

func (p *Palette) findNeighbours() {
	const most = 12
	ranks := make([]int32, len(p.entries))
	for _, from := range p.entries {
		for i, to := range p.entries {
			ranks[i] = distance(from, to)<<8 | int32(i)
		}
		slices.Sort(ranks)
		var near []uint8
		for _, rank := range ranks[1:min(len(ranks), most+1)] {
			near = append(near, uint8(rank))
		}
		p.neighbours = append(p.neighbours, near)
	}
}

type shade struct {
	vector
	count int64
}

func tally(samples []Color) []shade {
	if len(samples) == 0 {
		return []shade{{count: 1}}
	}
	slices.Sort(samples)
	var shades []shade
	for i, c := range samples {
		if i == 0 || c != samples[i-1] {
			shades = append(shades, shade{vector: c.vector()})
		}
		shades[len(shades)-1].count++
	}
	return shades
}

// box is the shades that one entry stands for. Its arithmetic is in integers, which give the same on every processor.
type box struct {
	shades []shade
	count  int64
	sum    [3]int64
	// spread is the squared error along the axis that has the most.
	spread int64
	axis   int
}

func newBox(shades []shade) box {
	b := box{shades: shades}
	for _, s := range shades {
		b.count += s.count
		for axis, v := range s.vector {
			b.sum[axis] += s.count * int64(v)
		}
	}
	mean := b.mean()
	var spreads [3]int64
	for _, s := range shades {
		for axis, d := range s.minus(mean) {
			spreads[axis] += s.count * int64(weights[axis]*d*d)
		}
	}
	b.spread = slices.Max(spreads[:])
	b.axis = slices.Index(spreads[:], b.spread)
	return b
}

func (b box) mean() (v vector) {
	for axis, sum := range b.sum {
		v[axis] = int32((sum + b.count/2) / b.count)
	}
	return v
}

// representative is the mean, unless one shade is most of the box: that is a flat area, which must not be dithered.
func (b box) representative() Color {
	v := b.mean()
	for _, s := range b.shades {
		if 2*s.count > b.count {
			v = s.vector
		}
	}
	return Color(v[0]<<16 | v[1]<<8 | v[2])
}

// partition keeps cutting the box with the most error at its mean.
func partition(shades []shade, size int) []box {
	boxes := []box{newBox(shades)}
	for len(boxes) < size {
		worst := &boxes[0]
		for i := range boxes {
			if boxes[i].spread > worst.spread {
				worst = &boxes[i]
			}
		}
		if worst.spread == 0 {
			break
		}
		all, below := worst.shades, 0
		for i, s := range all {
			if int64(s.vector[worst.axis])*worst.count < worst.sum[worst.axis] {
				all[i], all[below] = all[below], s
				below++
			}
		}
		*worst = newBox(all[:below])
		boxes = append(boxes, newBox(all[below:]))
	}
	return boxes
}
