package noise

import (
	"math"
	"sync"
)

// A lattice gives each point of the whole-number grid its own random values.
type lattice struct {
	seed   int32
	slopes *[128]pair
	drifts *[256]pair
}

type pair struct{ x, y float32 }

func (p pair) dot(x, y float32) float32 { return p.x*x + p.y*y }

// slopes are five turns of a 24-point compass, then one of an 8-point one, each starting half a step from south.
var slopes = sync.OnceValue(func() *[128]pair {
	var table [128]pair
	for i := range table {
		steps := 24.0
		if i >= 120 {
			steps = 8
		}
		sin, cos := math.Sincos((float64(i) + 0.5) * 2 * math.Pi / steps)
		table[i] = pair{float32(sin), float32(cos)}
	}
	return &table
})

func (l lattice) hash(i, j int32) int32 { return (l.seed ^ i*501125321 ^ j*1136930381) * 0x27d4eb2d }

// height is the point's value, from -1 to 1.
func (l lattice) height(i, j int32) float32 {
	h := l.hash(i, j)
	h *= h
	return float32(h^h<<19) / (1 << 31)
}

// slope is the direction in which the noise rises at the point.
func (l lattice) slope(i, j int32) pair {
	h := l.hash(i, j)
	return l.slopes[(h^h>>15)>>1&127]
}

// cell splits a coordinate into the lattice line before it and the way from there.
func cell(v float32) (int32, float32) {
	i := int32(v)
	if v < 0 {
		i--
	}
	return i, v - float32(i)
}

func mix(a, b, share float32) float32 { return a + share*(b-a) }

func ease(t float32) float32 { return t * t * (3 - 2*t) }

func perlin(l lattice, x, y float32) float32 {
	i, u := cell(x)
	j, v := cell(y)
	across, down := u*u*u*(u*(u*6-15)+10), v*v*v*(v*(v*6-15)+10)
	return 1.4247691 * mix(
		mix(l.slope(i, j).dot(u, v), l.slope(i+1, j).dot(u-1, v), across),
		mix(l.slope(i, j+1).dot(u, v-1), l.slope(i+1, j+1).dot(u-1, v-1), across), down)
}

func value(l lattice, x, y float32) float32 {
	i, u := cell(x)
	j, v := cell(y)
	return mix(mix(l.height(i, j), l.height(i+1, j), ease(u)), mix(l.height(i, j+1), l.height(i+1, j+1), ease(u)), ease(v))
}

func valueCubic(l lattice, x, y float32) float32 {
	through := func(p [4]float32, t float32) float32 {
		bend := p[3] - p[2] - p[0] + p[1]
		return ((bend*t+p[0]-p[1]-bend)*t+p[2]-p[0])*t + p[1]
	}
	i, u := cell(x)
	j, v := cell(y)
	var rows [4]float32
	for r := range int32(4) {
		row := j + r - 1
		rows[r] = through([4]float32{l.height(i-1, row), l.height(i, row), l.height(i+1, row), l.height(i+2, row)}, u)
	}
	return through(rows, v) / 2.25
}

// Shearing by skew makes a lattice of equilateral triangles square, and unskew takes that back.
const (
	skew   = 0.36602540378443865 // (√3 - 1) / 2
	unskew = 0.21132486540518712 // (3 - √3) / 6
)

// A spot is a place on the lattice of triangles: a lattice point, and the true way from there.
type spot struct {
	i, j int32
	x, y float32
}

func locate(x, y float32) spot {
	shear := (x + y) * skew
	i, u := cell(x + shear)
	j, v := cell(y + shear)
	back := (u + v) * unskew
	return spot{i, j, u - back, v - back}
}

// from returns the same place as seen from a nearby lattice point.
func (s spot) from(di, dj int32) spot {
	back := float32(di+dj) * unskew
	return spot{s.i + di, s.j + dj, s.x - float32(di) + back, s.y - float32(dj) + back}
}

// middle is the place as seen from the third corner of its triangle. The others are s and s.from(1, 1).
func (s spot) middle() spot {
	var right int32
	if s.x >= s.y {
		right = 1
	}
	return s.from(right, 1-right)
}

// weight fades to nothing where the squared distance is reach.
func (s spot) weight(reach float32) float32 {
	w := reach - s.x*s.x - s.y*s.y
	// Clearing a negative number by its sign bit spares a branch that cannot be predicted.
	b := math.Float32bits(w)
	w = math.Float32frombits(b &^ uint32(int32(b)>>31))
	return w * w * (w * w)
}

func simplex(l lattice, x, y float32) float32 {
	a := locate(x, y)
	b, c := a.middle(), a.from(1, 1)
	return 99.836854 * (a.weight(0.5)*l.slope(a.i, a.j).dot(a.x, a.y) +
		b.weight(0.5)*l.slope(b.i, b.j).dot(b.x, b.y) +
		c.weight(0.5)*l.slope(c.i, c.j).dot(c.x, c.y))
}

// smoothSimplex lets each lattice point reach as far as the next, and so beyond its own triangles.
func smoothSimplex(l lattice, x, y float32) (sum float32) {
	origin := locate(x, y)
	for _, step := range [...][2]int32{{0, 0}, {1, 1}, {1, 0}, {0, 1}, {2, 1}, {1, 2}, {-1, 0}, {0, -1}} {
		s := origin.from(step[0], step[1])
		sum += s.weight(2.0/3) * l.slope(s.i, s.j).dot(s.x, s.y)
	}
	return 18.241962 * sum
}
