package matte

import (
	"image"
	"slices"
)

// pocket is a smooth area that the backdrop does not freely reach. It may be a gap or a hole through which the
// backdrop shows, or a plain part of the subject, or a highlight.
type pocket struct {
	*pockets
	cells, shore []int
	// wall is the least distance from the backdrop, and radius that of the largest square inside.
	wall, radius int16
	// mouth counts the cells that touch the backdrop.
	mouth int
}

// pockets is what they are judged by.
type pockets struct {
	*studio
	behind *field
	away   []int16
	// darkest is about the tone of the deepest shadow around the subject.
	darkest float32
	// softly is what the backdrop soon reaches if only the firm walls stop it.
	softly set
	// unvisited is all true between uses.
	unvisited set
}

// faint is the contrast below which walls may be the mere outline of something that has the backdrop's colour.
const faint = 30

func (s *studio) pockets() *pockets {
	p := &pockets{studio: s, behind: s.field(slices.Clone(s.backdrop)), away: s.distances(s.backdrop), unvisited: slices.Repeat(set{true}, len(s.cells))}
	tones, shore := []float32{255}, []int(nil)
	for i, clearance := range s.clearance {
		if clearance == 2 && s.backdrop[i] {
			tones, shore = append(tones, s.cells[i].tone()), append(shore, i)
		}
	}
	p.darkest, p.softly = quantile(tones, 0.03), make(set, len(s.cells))
	fromFirm := s.distances(s.firm)
	p.softly.put(s.flood(nil, s.where(func(i int) bool { return fromFirm[i] > 2 }), shore, 10), true)
	return p
}

func (ps *pockets) isBackdrop(cells []int) bool {
	p := pocket{pockets: ps, cells: cells, wall: far}
	for _, i := range cells {
		p.wall, p.radius = min(p.wall, p.away[i]), max(p.radius, p.clearance[i])
		if p.clearance[i] == 2 {
			p.shore = append(p.shore, i)
		}
		if p.away[i] == 1 {
			p.mouth++
		}
	}
	if p.mouth > 0 {
		return !p.isLeak()
	}
	return p.isAjar() || p.isHole()
}

// exposed is the share of the shore that has the backdrop just beyond it.
func (p pocket) exposed() float32 {
	const beyond = 9
	return average(p.shore, func(i int) float32 { return ramp(float32(p.away[i]), beyond+1, beyond) })
}

// isAjar reports whether a pocket is a gap that only a soft edge in the backdrop shuts off.
func (p pocket) isAjar() bool {
	if p.radius < 4 || p.softly.count(p.cells) == 0 || p.lighter() > 0.5 {
		return false
	}
	// The inside of something grey with a soft outline has the backdrop on all sides.
	_, shaded := p.likeness()
	return shaded > 0.7 && p.exposed() < 0.7 && p.isCalm(2)
}

// lighter is the share of the pocket that is lighter than the backdrop. A gap lies in the subject's shadow, if in any.
func (p pocket) lighter() float32 {
	return average(p.cells, func(i int) float32 {
		expected, deviation := p.behind.at(i)
		return ramp((p.grid.cells[i].tone()-expected.tone())/(p.doubt(i)+deviation), 0.5, 1.5)
	})
}

// isLeak reports whether an open pocket is the inside of something whose outline has a gap.
func (p pocket) isLeak() bool {
	if p.radius <= 5 || p.mouth*8 > len(p.shore) || p.exposed() < 0.4 {
		return false
	}
	alike, _ := p.likeness()
	framed, _ := p.framing()
	return alike < 0.5 || framed < 0.5
}

// isHole goes by this: a highlight fades out, and lies deep in the subject, whereas a hole has an edge all round,
// and what closes it is slim.
func (p pocket) isHole() bool {
	const leastCells = 6
	if len(p.cells) < leastCells || !p.isCalm(1) {
		return false
	}
	alike, shaded := p.likeness()
	if shaded < 0.7 {
		return false
	}
	framed, sudden := p.framing()
	if framed < 0.75 || sudden < 0.45 {
		return false
	}
	// Things are often white or black themselves, but seldom just the colour of any other backdrop.
	expected, _ := p.behind.at(p.cells[0])
	slim, telling := p.isSlim() && !p.hasIslands(), expected.tone() > 25 && expected.tone() < 220
	return (slim || telling && alike > 0.8 && sudden > 0.6) && (alike > 0.8 && p.radius > 4 || p.isSealed())
}

// isSlim reports whether what closes the pocket is like a handle or, being as thick all round, like a ring.
func (p pocket) isSlim() bool {
	var deepest int16
	for _, i := range p.shore {
		deepest = max(deepest, p.away[i])
	}
	return p.wall < 7+p.radius || p.wall < 8+3*p.radius && deepest-p.wall < p.radius*5/4
}

// hasIslands reports whether things lie within the pocket, as print does on a label.
func (p pocket) hasIslands() bool {
	const leastCells = 100
	var box image.Rectangle
	for _, i := range p.cells {
		box = box.Union(p.square(i))
	}
	box = box.Inset(-1)
	local := grid{width: box.Dx(), height: box.Dy()}
	land := slices.Repeat(set{true}, box.Dx()*box.Dy())
	for _, i := range p.cells {
		at := p.place(i).Sub(box.Min)
		land[local.nearest(at.X, at.Y)] = false
	}
	return len(land)-len(p.cells)-len(local.flood(nil, land, []int{0}, len(land))) > leastCells+len(p.cells)/50
}

// isCalm reports whether the pocket has at most about so many times the backdrop's texture.
func (p pocket) isCalm(times float32) bool {
	return average(p.cells, func(i int) float32 {
		c, n := p.changes[i], p.noise.at(i%p.width, i/p.width)
		return min(min(c.grain, hypot(c.x, c.y))/(0.8+1.2*n.grain+n.toneEcho/3), 2*times)
	}) < times
}

// likeness returns the share of the pocket that has the backdrop's colour, and the share that has it or a shade of it.
func (p pocket) likeness() (alike, shaded float32) {
	alike = average(p.cells, func(i int) float32 {
		expected, deviation := p.behind.at(i)
		return ramp(p.grid.cells[i].minus(expected).length()/(p.doubt(i)+min(deviation, faint)), 2, 1)
	})
	return alike, average(p.cells, func(i int) float32 {
		expected, deviation := p.behind.at(i)
		c := p.grid.cells[i]
		beyond := max(c.tone()-expected.tone()-min(2*deviation, 40), min(0.85*p.darkest, expected.tone())-c.tone(), c.minus(expected).tint(expected))
		return ramp(beyond/p.doubt(i), 2, 1)
	})
}

// framing returns the share of the shore that has something quite different beyond it, and how much of that
// difference comes at once.
func (p pocket) framing() (framed, sudden float32) {
	var steps, contrasts float32
	framed = average(p.shore, func(i int) float32 {
		var contrast, step float32
		cells := p.grid.cells
		p.around(i, 7, func(j int) {
			at := p.place(j)
			contrast = max(contrast, cells[j].minus(cells[i]).length())
			for _, k := range [...]int{p.nearest(at.X+2, at.Y), p.nearest(at.X, at.Y+2)} {
				// Only a step from about the pocket's own colour counts.
				if own := cells[j].minus(cells[k]).length(); own > step && own > 2*min(cells[j].minus(cells[i]).length(), cells[k].minus(cells[i]).length()) {
					step = own
				}
			}
		})
		steps, contrasts = steps+step, contrasts+contrast
		return ramp(contrast, faint-5, faint+5)
	})
	return framed, steps / max(contrasts, 1)
}

// isSealed reports whether every way from the pocket to the backdrop passes through quite another colour.
func (p pocket) isSealed() bool {
	var own moments
	for _, i := range p.shore {
		own.add(p.grid.cells[i])
	}
	reached := slices.Clone(p.cells)
	p.unvisited.put(reached, false)
	sealed, mean, near := true, own.mean(), faint+own.deviation()/2
	for n := 0; n < len(reached) && sealed; n++ {
		sealed = p.away[reached[n]] > 2
		p.around(reached[n], 1, func(j int) {
			if p.unvisited[j] && p.grid.cells[j].minus(mean).length() < near {
				p.unvisited[j], reached = false, append(reached, j)
			}
		})
	}
	p.unvisited.put(reached, true)
	return sealed
}

// average takes the mean of a measure over a sample of the cells.
func average(cells []int, measure func(i int) float32) float32 {
	const samples = 48
	var sum, count float32
	for n := 0; n < len(cells); n += 1 + len(cells)/samples {
		sum, count = sum+measure(cells[n]), count+1
	}
	return sum / max(count, 1)
}
