package matte

import (
	"cmp"
	"math"
	"slices"
)

// palette is a mixture of Gaussians.
type palette []cluster

type cluster struct {
	colors []color
	mean   color
	// rows are those of the covariance, and inverse those of its inverse.
	rows, inverse [3]color
	// rarity is the cost of the mean itself.
	rarity float32
}

func (c color) cross(d color) color {
	return color{c.g*d.b - c.b*d.g, c.b*d.r - c.r*d.b, c.r*d.g - c.g*d.r}
}

// through multiplies by a matrix.
func (c color) through(rows *[3]color) color {
	return rows[0].times(c.r).plus(rows[1].times(c.g)).plus(rows[2].times(c.b))
}

func newCluster(colors []color, total int) cluster {
	// A least variance keeps a flat colour from being infinitely likely.
	const floor = 12
	k, share := cluster{colors: colors, rows: [3]color{{r: floor}, {g: floor}, {b: floor}}}, 1/float32(len(colors))
	for _, c := range colors {
		k.mean = k.mean.plus(c.times(share))
	}
	for _, c := range colors {
		d := c.minus(k.mean)
		k.rows = [3]color{k.rows[0].plus(d.times(d.r * share)), k.rows[1].plus(d.times(d.g * share)), k.rows[2].plus(d.times(d.b * share))}
	}
	determinant := max(3*k.rows[0].dot(k.rows[1].cross(k.rows[2])), floor*floor*floor)
	for n := range 3 {
		k.inverse[n] = k.rows[(n+1)%3].cross(k.rows[(n+2)%3]).times(1 / determinant)
	}
	k.rarity = float32(math.Log(float64(sqrt(determinant) * share * float32(total))))
	return k
}

// spread is the cluster's whole variance, which a split lessens.
func (k *cluster) spread() float32 {
	return (k.rows[0].r + k.rows[1].g + k.rows[2].b) * sqrt(float32(len(k.colors)))
}

// palette learns the colours of some cells, by splitting the widest cluster across its longest axis again and again.
func (g *grid) palette(cells set) palette {
	const clusters, stride = 8, 7
	var colors []color
	for i, belongs := range cells {
		if belongs && (i%stride == 0 || len(colors) < 100) {
			colors = append(colors, g.cells[i])
		}
	}
	p := palette{newCluster(colors, len(colors))}
	for len(p) < clusters {
		slices.SortFunc(p, func(a, b cluster) int { return cmp.Compare(b.spread(), a.spread()) })
		widest, axis := p[0], color{1, 0.7, 0.4}
		for range 8 {
			axis = axis.through(&widest.rows)
			axis = axis.times(1 / axis.length())
		}
		var low, high []color
		for _, c := range widest.colors {
			if c.minus(widest.mean).dot(axis) < 0 {
				low = append(low, c)
			} else {
				high = append(high, c)
			}
		}
		if low == nil || high == nil {
			break
		}
		p[0] = newCluster(low, len(colors))
		p = append(p, newCluster(high, len(colors)))
	}
	return p.settled(colors).settled(colors)
}

// settled gives each colour to the cluster that it fits best.
func (p palette) settled(colors []color) (next palette) {
	members := make([][]color, len(p))
	for _, c := range colors {
		best, _ := p.fit(c)
		members[best] = append(members[best], c)
	}
	for _, m := range members {
		if m != nil {
			next = append(next, newCluster(m, len(colors)))
		}
	}
	return next
}

// fit returns the likeliest cluster, and the negative logarithm of its likelihood.
func (p palette) fit(c color) (best int, cost float32) {
	cost = math.MaxFloat32
	for n := range p {
		d := c.minus(p[n].mean)
		if own := p[n].rarity + 1.5*d.dot(d.through(&p[n].inverse)); own < cost {
			best, cost = n, own
		}
	}
	return best, cost
}

func (p palette) cost(c color) float32 {
	_, cost := p.fit(c)
	return cost
}
