package matte

import (
	"image"
	"slices"
)

// openLetters lets the backdrop show through lettering, whose holes would be taken for highlights one by one. If there
// is lettering, it returns all the bold marks, since small print and punctuation would be taken for dust.
func (s *studio) openLetters(subject set, behind *field) (marks [][]int) {
	const leastLetters = 3
	parts := s.parts(subject)
	if len(parts) < leastLetters {
		return nil
	}
	paper := s.others(subject)
	for _, part := range parts {
		expected, _ := behind.at(part[0])
		var boldest float32
		for _, i := range part {
			contrast := s.cells[i].minus(expected).length()
			paper[i], boldest = contrast < 2*s.tolerance()+4, higher(boldest, contrast)
		}
		if boldest > bold {
			marks = append(marks, part)
		}
	}
	depths := s.distances(paper)
	letters := slices.DeleteFunc(slices.Clone(marks), func(part []int) bool { return paper.share(part) > 0.5 || !s.isStroke(part, depths) })
	if len(letters) < leastLetters {
		return nil
	}
	for _, i := range slices.Concat(letters...) {
		subject[i] = !paper[i]
	}
	for n, part := range marks {
		marks[n] = slices.DeleteFunc(part, func(i int) bool { return !subject[i] })
	}
	return marks
}

// isStroke reports whether a part is no speck, is thin for its size, and has one flat colour away from its edges.
func (s *studio) isStroke(part []int, depths []int16) bool {
	var box image.Rectangle
	var ink moments
	var deepest int16
	for _, i := range part {
		if box, deepest = box.Union(s.square(i)), max(deepest, depths[i]); depths[i] > 2 {
			ink.add(s.cells[i])
		}
	}
	return max(4*int(deepest-1), leastSide) <= max(box.Dx(), box.Dy()) && ink.deviation() < s.tolerance()
}
