package matte

// pocket describes a smooth area that the backdrop does not freely reach. It may be a gap or a hole through which the
// backdrop shows, or a plain part of the subject, or a highlight.
type pocket struct {
	size int
	// alike is the share of it that has the backdrop's colour.
	alike float32
	// wall is the least distance from the backdrop, and radius that of the largest square inside.
	wall, radius int16
	// exposed is the share of its shore that has the backdrop just beyond.
	exposed float32
	// contrast is how much its surroundings differ from it, and sudden the share of that which comes at once.
	contrast, sudden float32
	// blank is true for a white or black backdrop, whose colour things often have themselves.
	blank bool
}

func (s *studio) pocket(cells []int, behind *field, distances []int16) pocket {
	const samples, beyond = 200, 7
	p := pocket{size: len(cells), wall: far}
	var shore []int
	for _, i := range cells {
		p.wall, p.radius = min(p.wall, distances[i]), max(p.radius, s.clearance[i])
		if s.clearance[i] == 2 {
			shore = append(shore, i)
		}
	}
	p.alike = average(cells, samples, func(i int) float32 {
		expected, deviation := behind.at(i)
		p.blank = expected.tone() > 235 || expected.tone() < 25
		return ramp(s.cells[i].minus(expected).length()/(s.tolerance()+deviation), 2, 1)
	})
	p.exposed = average(shore, samples, func(i int) float32 { return ramp(float32(distances[i]), beyond+2, beyond) })
	if p.alike > 0 {
		var steepest float32
		p.contrast = average(shore, samples, func(i int) (most float32) {
			var step float32
			s.around(i, 5, func(j int) {
				at := s.place(j)
				most = max(most, s.cells[j].minus(s.cells[i]).length())
				step = max(step, s.cells[j].minus(s.cells[s.nearest(at.X+2, at.Y)]).length(), s.cells[j].minus(s.cells[s.nearest(at.X, at.Y+2)]).length())
			})
			steepest += step
			p.sudden += most
			return most
		})
		p.sudden = steepest / max(p.sudden, 1)
	}
	return p
}

// average takes the mean of a measure over at most about so many of the cells.
func average(cells []int, samples int, measure func(i int) float32) float32 {
	var sum, count float32
	for n := 0; n < len(cells); n += 1 + len(cells)/samples {
		sum, count = sum+measure(cells[n]), count+1
	}
	return sum / max(count, 1)
}

func (p pocket) isBackdrop() bool {
	// Walls fainter than this are the outline of something that has the backdrop's colour.
	const faint = 35
	if p.wall <= 1 {
		leaked := p.radius > 5 && p.exposed > 0.4 && (p.alike < 0.5 || p.contrast < faint)
		return !leaked
	}
	// A highlight fades out, and lies deep in the subject. A hole has an edge, and what closes it is slim.
	return p.alike > 0.5 && p.contrast > faint && p.sudden > 0.6 && (!p.blank || p.wall < 6+2*p.radius)
}
