package heal

import (
	"image"
	"slices"
)

// relax gives the hole cells the smoothest values that meet the sound ones, and ignores the void ones. It solves a
// halved grid first, so that a few sweeps are enough however large the hole is.
func (g *grid) relax() {
	if max(g.rect.Dx(), g.rect.Dy()) > 2 {
		g.guess()
	}
	g.sweep(12)
}

// sweep spreads the values of the sound cells a few cells further into the hole.
func (g *grid) sweep(times int) {
	const overshoot = 1.4
	type cell struct {
		index, count int32
		around       [len(neighbours)]int32
	}
	cells := make([]cell, 0, len(g.states))
	for p := range points(g.rect) {
		if c := (cell{index: int32(g.index(p))}); g.states[c.index] == hole {
			for _, step := range neighbours {
				if g.state(p.Add(step)) != void {
					c.around[c.count] = int32(g.index(p.Add(step)))
					c.count++
				}
			}
			if c.count > 0 {
				cells = append(cells, c)
			}
		}
	}
	for range times {
		for _, c := range cells {
			var sum sample
			for _, i := range c.around[:c.count] {
				sum = sum.plus(g.samples[i])
			}
			g.samples[c.index] = sum.times(overshoot / float32(c.count)).plus(g.samples[c.index].times(1 - overshoot))
		}
	}
}

// guess fills the hole from the solution for a grid of half the size.
func (g *grid) guess() {
	coarse := newGrid(image.Rectangle{Max: g.rect.Size().Add(image.Pt(1, 1)).Div(2)})
	for p := range points(coarse.rect) {
		var sum sample
		count, least := float32(0), void
		for _, quarter := range quarters {
			q := g.rect.Min.Add(p.Mul(2)).Add(quarter)
			if least = min(least, g.state(q)); g.state(q) == sound {
				sum, count = sum.plus(g.at(q)), count+1
			}
		}
		coarse.set(p, sum.times(1/max(count, 1)), least)
	}
	coarse.relax()
	for p := range g.cells(g.rect, hole) {
		g.set(p, coarse.at(p.Sub(g.rect.Min).Div(2)), hole)
	}
}

// span is relax for a rim of mismatches, each with the roughness at its place. Where an edge crosses the rim, being
// a pixel out is a large mismatch that says nothing of the colour around it, so it is kept from spreading far.
func (g *grid) span() {
	var roughness []float32
	for p := range g.cells(g.rect, sound) {
		roughness = append(roughness, g.at(p).rough)
	}
	if roughness == nil {
		return
	}
	slices.Sort(roughness)
	edge := 3*roughness[len(roughness)/2] + 2*faintest
	var onEdges []int
	for p := range g.cells(g.rect, sound) {
		i := g.index(p)
		if g.samples[i].rough > edge {
			g.states[i], onEdges = void, append(onEdges, i)
		}
		g.samples[i].rough = 0
	}
	g.relax()
	for _, i := range onEdges {
		g.states[i] = sound
	}
	g.sweep(6)
}

// stretch is the energy of a relaxed grid at a cell.
func (g *grid) stretch(p image.Point) (energy float32) {
	for _, step := range neighbours {
		if q := p.Add(step); g.state(q) != void {
			energy += g.at(p).minus(g.at(q)).energy()
		}
	}
	return energy
}
