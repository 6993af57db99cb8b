package matte

import "slices"

// mixed returns the cells in which subject and background may both have a share: those beside the outline, and
// further from it where it is blurred.
func (g *grid) mixed(subject set) set {
	// reaches say how far the blur goes on, on their own side, from the cells beside the outline.
	reaches, beside := slices.Repeat([]int8{none}, len(subject)), []int(nil)
	mark := func(i, reach int) {
		if reaches[i] == none {
			reaches[i], beside = int8(reach), append(beside, i)
		}
		reaches[i] = min(reaches[i], int8(reach))
	}
	across := func(x, y, dx, dy int) {
		before, after := g.blur(x, y, dx, dy)
		mark(g.nearest(x, y), before)
		mark(g.nearest(x+dx, y+dy), after)
	}
	for y := range g.height {
		for x, i := 0, y*g.width; x < g.width; x, i = x+1, i+1 {
			if x+1 < g.width && subject[i] != subject[i+1] {
				across(x, y, 1, 0)
			}
			if y+1 < g.height && subject[i] != subject[i+g.width] {
				across(x, y, 0, 1)
			}
		}
	}
	// One line across an edge is a noisy measure, so each takes the mean of those near it.
	mixed := make(set, len(subject))
	for _, i := range beside {
		var sum, count int
		g.around(i, 4, func(j int) {
			if reaches[j] != none && subject[j] == subject[i] {
				sum, count = sum+int(reaches[j]), count+1
			}
		})
		g.around(i, (sum+count/2)/count, func(j int) { mixed[j] = mixed[j] || subject[j] == subject[i] })
	}
	return mixed
}

// blur returns for how many more cells, each way, the edge between a cell and the next one goes on.
func (g *grid) blur(x, y, dx, dy int) (before, after int) {
	const widest = 10
	cell := func(k int) color { return g.cells[g.nearest(x+k*dx, y+k*dy)] }
	direction := cell(2).minus(cell(-1))
	slope := func(k int) float32 { return cell(k + 1).minus(cell(k)).dot(direction) }
	first, last := 0, 0
	steepest := max(slope(0), 6*direction.length())
	goesOn := func(k int, share float32) bool { return -widest <= k && k <= widest && slope(k) > share*steepest }
	for ; goesOn(first-1, 0.55); first-- {
		steepest = max(steepest, slope(first-1))
	}
	for ; goesOn(last+1, 0.55); last++ {
		steepest = max(steepest, slope(last+1))
	}
	// Blur fades out both ways. A gentle slope on one side only is shading, or a shadow.
	for goesOn(first-1, 0.15) && goesOn(last+1, 0.15) {
		first, last = first-1, last+1
	}
	return -first, last
}
