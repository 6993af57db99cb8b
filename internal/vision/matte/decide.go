package matte

import "context"

// The outline is sought so many cells deep among the walls, and so far out from them, in case one is missing.
const depth, margin = 12, 10

// decide places the outline, by how unlike the backdrop each cell near the walls is.
func (s *studio) decide(ctx context.Context) (set, error) {
	away, room := s.distances(s.backdrop), s.distances(s.others(s.backdrop))
	fromOpen := s.distances(s.where(func(i int) bool { return room[i] > margin }))
	sure := s.where(func(i int) bool { return room[i] > margin || room[i] > 0 && fromOpen[i] > 2*margin })
	for _, i := range s.frame() {
		sure[i] = s.backdrop[i]
	}
	distant, near, leaning := s.field(sure), s.field(s.backdrop), make([]float32, len(s.cells))
	if err := s.inStrips(ctx, func(top, bottom int) {
		for i := top * s.width; i < bottom*s.width; i++ {
			switch {
			case sure[i]:
				leaning[i] = -certain
			case away[i] > depth:
				leaning[i] = certain
			case away[i] == 0:
				// No shadow is lighter than what is around it.
				expected, deviation := distant.at(i)
				leaning[i] = -0.2 + 0.4*ramp((s.cells[i].tone()-expected.tone())/(s.doubt(i)+deviation), 0.5, 2)
			default:
				leaning[i] = s.lean(i, near, float32(away[i]))
			}
		}
	}); err != nil {
		return nil, err
	}
	s.guide.insist(s.grid, leaning)
	return s.cut(ctx, leaning, outline{cost: 1.2, contrast: 0.75 * s.tolerance()})
}

// lean judges a cell among the walls, which is so far away from the backdrop.
func (s *studio) lean(i int, behind *field, away float32) float32 {
	expected, deviation := behind.at(i)
	change, doubt := s.cells[i].minus(expected), s.doubt(i)
	unlike, tint, threshold := change.length(), change.tint(expected), doubt+min(deviation, 10)
	// An edge lies where the difference is half of what it becomes, unless that is a step to yet another colour.
	threshold = higher(threshold, min(s.boldest(i, 1, expected).length()/2, 6*threshold))
	if away <= 5 && tint > 1 {
		bold := s.boldest(i, 4, expected)
		share := change.dot(bold) / bold.dot(bold)
		if share > 0 && share < 0.4 && change.minus(bold.times(share)).length() < tint/2 {
			// It is a pale form of the subject's colour: blur, a glow, or a rim that mirrors the backdrop.
			return -0.3
		}
	}
	leaning := clamp(unlike/threshold-1, -0.6, 1) + 0.7*ramp(away-s.noise.at(i%s.width, i/s.width).toneEcho, 1, 4.5)
	if change.tone() < 0 && tint < doubt-0.06*change.tone() && s.clearance[i] <= 2 {
		// It may be a shadow. This much holds it only if it has a sharp outline.
		return min(leaning, 0.1+ramp(unlike, 50, 130)+ramp(away, 4, 9))
	}
	if s.smooth[i] {
		return leaning + 2
	}
	return leaning
}

// boldest returns the greatest difference from a colour within a square.
func (g *grid) boldest(i, radius int, from color) (boldest color) {
	var most float32
	g.around(i, radius, func(j int) {
		if change := g.cells[j].minus(from); change.dot(change) > most {
			boldest, most = change, change.dot(change)
		}
	})
	return boldest
}
