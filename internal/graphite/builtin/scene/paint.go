package scene

import (
	"math"

	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

func put(dst *[4][]float32, i int, c pixel.Color) {
	dst[0][i], dst[1][i], dst[2][i], dst[3][i] = c.R, c.G, c.B, c.A
}

func (s Solid) shade(dst [4][]float32, _, _ int) {
	c := rounded(pixel.Color(s))
	for i, value := range [...]float32{c.R, c.G, c.B, c.A} {
		kernel.Fill(dst[i], value)
	}
}

func (g Gradient) shade(dst [4][]float32, x, y int) {
	back := g.Matrix.Inverse()
	// Graphite takes a gradient's colour at the corner of a pixel, not its centre.
	along, across := back.Apply(float64(x), float64(y))
	place := func(i int) float64 {
		t, u := along+back.A*float64(i), across+back.C*float64(i)
		if g.Radial {
			return math.Sqrt(t*t + u*u)
		}
		return t
	}
	spread := g.Ramp.Spread
	for i := range dst[0] {
		t := place(i)
		if spread != ramp.Pad {
			t, _ = spread.Fold(t)
		}
		dst[0][i] = float32(t)
	}
	g.Ramp.Table().Apply(dst[:3], dst[3])
	kernel.MultiplyAdd(dst[3], g.Opacity, 0)
	for i := 0; spread == ramp.Clear && i < len(dst[3]); i++ {
		if _, shows := spread.Fold(place(i)); !shows {
			dst[3][i] = 0
		}
	}
}

func (m Image) shade(dst [4][]float32, x, y int) {
	p, back := m.Picture, m.Matrix.Inverse()
	var table []pixel.Color
	if p.Tabled() {
		table = p.table()
	}
	if p.Uniform() {
		Solid(table[0]).shade(dst, x, y)
		return
	}
	at := func(column, row int) pixel.Color {
		if table == nil {
			return shown(p.pixels.At(column, row))
		}
		return table[p.entry(column, row)]
	}
	u, v := back.Apply(float64(x)+0.5, float64(y)+0.5)
	last := float64(len(dst[0]) - 1)
	column, row := math.Floor(u), math.Floor(v)
	const slack = 1e-4
	aligned := max(math.Abs(u-column-0.5), math.Abs(v-row-0.5), math.Abs(back.A-1)*last, math.Abs(back.C)*last) < slack
	if aligned && column >= 0 && column+last < float64(p.Size.X) && row >= 0 && row < float64(p.Size.Y) {
		for i := range dst[0] {
			put(&dst, i, at(int(column)+i, int(row)))
		}
		return
	}
	for i := range dst[0] {
		left, right, across := neighbours(u+back.A*float64(i), p.Size.X)
		upper, lower, down := neighbours(v+back.C*float64(i), p.Size.Y)
		var sum pixel.Color
		add := func(column, row int, weight float32) {
			c := at(column, row)
			weight *= c.A
			sum = pixel.Color{R: sum.R + c.R*weight, G: sum.G + c.G*weight, B: sum.B + c.B*weight, A: sum.A + weight}
		}
		add(left, upper, (1-across)*(1-down))
		add(right, upper, across*(1-down))
		add(left, lower, (1-across)*down)
		add(right, lower, across*down)
		put(&dst, i, sum)
	}
	for _, plane := range dst[:3] {
		kernel.Unpremultiply(plane, dst[3])
	}
}

// neighbours returns the two pixels whose centres lie around a place, and how far it is from the first.
func neighbours(at float64, count int) (first, second int, share float32) {
	if at -= 0.5; !(at > 0) {
		return 0, 0, 0
	}
	if at >= float64(count-1) {
		return count - 1, count - 1, 0
	}
	first = int(at)
	return first, first + 1, float32(at - float64(first))
}
