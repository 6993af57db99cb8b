package matte

import "math"

// moments sum up some colours.
type moments struct {
	sum            color
	square, weight float32
}

func (m *moments) add(c color) {
	m.sum, m.square, m.weight = m.sum.plus(c), m.square+c.dot(c), m.weight+1
}

func (m *moments) join(other *moments, weight float32) {
	m.sum, m.square, m.weight = m.sum.plus(other.sum.times(weight)), m.square+other.square*weight, m.weight+other.weight*weight
}

func (m *moments) mean() color { return m.sum.times(1 / max(m.weight, 1e-20)) }

func (m *moments) deviation() float32 {
	mean := m.mean()
	return sqrt(max(m.square/max(m.weight, 1e-20)-mean.dot(mean), 0))
}

// field guesses, for any cell, the colour that some known cells would have if they went on to there.
type field struct {
	*grid
	known set
	// levels sum the known cells in squares with sides of 2, 4, 8 and so on.
	levels []level
}

type level struct {
	width, height int
	sums          []moments
}

func (g *grid) field(known set) *field {
	halved := func(width, height int) level {
		width, height = (width+1)/2, (height+1)/2
		return level{width, height, make([]moments, width*height)}
	}
	last := halved(g.width, g.height)
	for y := range g.height {
		sums := last.sums[y/2*last.width:]
		for x, belongs := range known[y*g.width:][:g.width] {
			if belongs {
				sums[x/2].add(g.cells[y*g.width+x])
			}
		}
	}
	f := &field{g, known, []level{last}}
	for len(last.sums) > 1 || len(f.levels) < 2 {
		next := halved(last.width, last.height)
		for y := range last.height {
			for x := range last.width {
				next.sums[y/2*next.width+x/2].join(&last.sums[y*last.width+x], 1)
			}
		}
		f.levels, last = append(f.levels, next), next
	}
	return f
}

// at returns the colour of the nearest known cells, and how much those in a wider circle vary.
func (f *field) at(i int) (mean color, deviation float32) {
	// Each level counts for so much less than the one before that it matters only where that has nothing.
	const fading, enough = 1.0 / 24, 3
	var near, wide moments
	f.around(i, 1, func(j int) {
		if f.known[j] {
			near.add(f.cells[j])
		}
	})
	p, weight := f.place(i), float32(1)
	for n, l := range f.levels {
		side := float32(int(2) << n)
		m := l.between((float32(p.X)+0.5)/side-0.5, (float32(p.Y)+0.5)/side-0.5)
		weight *= fading
		near.join(&m, weight)
		if n > 0 {
			if wide.join(&m, weight); m.weight >= enough*side/4 {
				break
			}
		}
	}
	return near.mean(), wide.deviation()
}

func (l *level) between(x, y float32) (m moments) {
	x, y = clamp(x, 0, float32(l.width-1)), clamp(y, 0, float32(l.height-1))
	left, top := int(x), int(y)
	right, bottom := min(left+1, l.width-1), min(top+1, l.height-1)
	x, y = x-float32(left), y-float32(top)
	m.join(&l.sums[top*l.width+left], (1-x)*(1-y))
	m.join(&l.sums[top*l.width+right], x*(1-y))
	m.join(&l.sums[bottom*l.width+left], (1-x)*y)
	m.join(&l.sums[bottom*l.width+right], x*y)
	return m
}

func (f *field) whole() *moments { return &f.levels[len(f.levels)-1].sums[0] }

// surprise grows with how unlike the known cells near it a cell is.
func (f *field) surprise(i int) float32 {
	mean, deviation := f.at(i)
	return float32(math.Log(float64(f.cells[i].minus(mean).length()/(1+deviation/16) + 3 + deviation/2)))
}
