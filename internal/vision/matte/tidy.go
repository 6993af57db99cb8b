package matte

import (
	"slices"
	"sync"
)

// bold is a contrast that no shading, grain or echo has.
const bold = 50

// tidy fills pinholes, and drops dust, marks on the backdrop and whatever the guide does not mean.
func (s *studio) tidy(subject set) {
	for _, gap := range s.parts(s.others(subject)) {
		if s.backdrop.count(gap) == 0 {
			subject.put(gap, true)
		}
	}
	behind := s.field(s.backdrop)
	s.openCrevices(subject)
	s.openLace(subject, behind)
	marks := s.openLetters(subject, behind)
	subject.put(s.under(s.guide.Include), true)
	s.guide.choose(s.grid, subject, func(part []int) (weight float32) {
		stride := 1 + len(part)/64
		for n := 0; n < len(part); n += stride {
			expected, _ := behind.at(part[n])
			weight += min(s.cells[part[n]].minus(expected).length(), 60) * float32(stride)
		}
		return weight
	})
	if marks != nil && s.guide.Include == nil {
		box := s.guide.cells(s.grid)
		for _, mark := range marks {
			subject.put(mark, box.share(mark) > 0.5)
		}
	}
}

// openLace lets a coloured backdrop show through gaps that are too small to be pockets, as among leaves or hair. A
// white or grey one is too easily mistaken for a glint.
func (s *studio) openLace(subject set, behind *field) {
	const colourful, side = 8, 8
	if usual := behind.whole().mean(); usual.tint(color{255, 255, 255}) < colourful {
		return
	}
	for top := 0; top < s.height; top += side {
		for left := 0; left < s.width; left += side {
			middle := s.nearest(left+side/2, top+side/2)
			guess := sync.OnceValue(func() color { expected, _ := behind.at(middle); return expected })
			s.around(middle, side/2, func(i int) {
				if subject[i] && s.clearance[i] <= 2 && s.cells[i].minus(guess()).length() < 2*s.tolerance()+4 {
					// Where one of the subject's colours passes into another, it may pass through the backdrop's.
					change := s.boldest(i, 2, guess())
					subject[i] = change.length() < bold || s.boldest(i, 2, guess().plus(change)).length() > 1.3*change.length()
				}
			})
		}
	}
}

// openCrevices follows the backdrop's colour into slits that are too narrow to have a smooth cell.
func (s *studio) openCrevices(subject set) {
	type visit struct {
		cell     int
		expected color
	}
	var queue []visit
	for i, clearance := range s.clearance {
		if clearance == 2 && s.backdrop[i] && !subject[i] {
			queue = append(queue, visit{i, s.cells[i]})
		}
	}
	seen := slices.Clone(s.backdrop)
	for n := 0; n < len(queue); n++ {
		expected := queue[n].expected
		s.around(queue[n].cell, 1, func(i int) {
			if !seen[i] && s.cells[i].minus(expected).length() < s.doubt(i) && (!subject[i] || s.isInSlit(i)) {
				seen[i], subject[i], queue = true, false, append(queue, visit{i, expected})
			}
		})
	}
}

// isInSlit reports whether a cell has a bold colour close by on two opposite sides.
func (s *studio) isInSlit(i int) bool {
	const halfWidth = 4
	at, walled := s.place(i), [len(steps)]bool{}
	for k, step := range steps {
		for n := 1; n <= halfWidth && !walled[k]; n++ {
			walled[k] = s.cells[s.nearest(at.X+n*step.X, at.Y+n*step.Y)].minus(s.cells[i]).length() > bold
		}
		if walled[k] && walled[k^1] {
			return true
		}
	}
	return false
}
