package matte

import "slices"

// set says which cells of a grid belong to something.
type set []bool

func (g *grid) where(belongs func(i int) bool) set {
	s := make(set, len(g.cells))
	for i := range s {
		s[i] = belongs(i)
	}
	return s
}

func (g *grid) others(s set) set { return g.where(func(i int) bool { return !s[i] }) }

func (s set) put(cells []int, belongs bool) {
	for _, i := range cells {
		s[i] = belongs
	}
}

func (s set) count(cells []int) (n int) {
	for _, i := range cells {
		if s[i] {
			n++
		}
	}
	return n
}

func (s set) share(cells []int) float32 { return float32(s.count(cells)) / float32(max(len(cells), 1)) }

// far is the distance from an empty set.
const far = 1 << 14

// distances returns how many steps, straight or diagonal, each cell is from a set.
func (g *grid) distances(s set) []int16 {
	d, w := make([]int16, len(s)), g.width
	for i, belongs := range s {
		if !belongs {
			d[i] = far
		}
	}
	sweep := func(row, before []int16) {
		for x := range before {
			row[x] = min(row[x], min(before[max(x-1, 0)], before[x], before[min(x+1, w-1)])+1)
		}
	}
	for y := range g.height {
		row := d[y*w:][:w]
		sweep(row, d[max(y-1, 0)*w:y*w])
		for x := 1; x < w; x++ {
			row[x] = min(row[x], row[x-1]+1)
		}
	}
	for y := g.height - 1; y >= 0; y-- {
		row := d[y*w:][:w]
		sweep(row, d[(y+1)*w:min(y+2, g.height)*w])
		for x := w - 2; x >= 0; x-- {
			row[x] = min(row[x], row[x+1]+1)
		}
	}
	return d
}

// flood takes the cells out of open that the seeds reach in so many straight steps, and appends them to a list.
func (g *grid) flood(reached []int, open set, seeds []int, steps int) []int {
	next := len(reached)
	for _, i := range seeds {
		if open[i] {
			open[i], reached = false, append(reached, i)
		}
	}
	for ; steps > 0 && next < len(reached); steps-- {
		for end := len(reached); next < end; next++ {
			i := reached[next]
			x := int(uint32(i) % uint32(g.width))
			if x > 0 && open[i-1] {
				open[i-1], reached = false, append(reached, i-1)
			}
			if x < g.width-1 && open[i+1] {
				open[i+1], reached = false, append(reached, i+1)
			}
			if j := i - g.width; j >= 0 && open[j] {
				open[j], reached = false, append(reached, j)
			}
			if j := i + g.width; j < len(open) && open[j] {
				open[j], reached = false, append(reached, j)
			}
		}
	}
	return reached
}

// parts returns the connected parts of a set.
func (g *grid) parts(s set) (parts [][]int) {
	open, size := slices.Clone(s), 0
	for _, belongs := range s {
		if belongs {
			size++
		}
	}
	all := make([]int, 0, size)
	for i := range open {
		if open[i] {
			start := len(all)
			all = g.flood(all, open, []int{i}, len(open))
			parts = append(parts, all[start:])
		}
	}
	return parts
}

func (s set) empty() bool { return !slices.Contains(s, true) }
