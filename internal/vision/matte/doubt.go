package matte

import (
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
)

func errBusy() error {
	return fault.New(fault.SubjectNotFound, "the background is not plain enough to tell the subject from it")
}

// isLand reports whether what was found is more likely all that lies under a sky, or part of something larger.
func (s *studio) isLand(subject set) bool {
	var reach image.Rectangle
	frame := s.frame()
	for _, i := range frame {
		if subject[i] {
			reach = reach.Union(s.square(i))
		}
	}
	if subject.share(frame) > 0.35 || reach.Dx() == s.width && reach.Dy() > s.height/4 {
		return true
	}
	pastBox := slices.DeleteFunc(frame, func(i int) bool {
		return !s.place(i).Mul(s.factor).Add(s.region.Min).In(s.picture.Bounds.Inset(s.factor))
	})
	return subject.share(pastBox) > 0.04
}

// isCluttered reports whether the background has many edges of its own, or, beside a small subject, as many as that.
func (s *studio) isCluttered(subject set) bool {
	var size, background, own, others int
	for i, distance := range s.distances(subject) {
		edge := 0
		if s.edges[i] && s.changes[i].broad > 6 {
			edge = 1
		}
		if distance > 8 {
			background, others = background+1, others+edge
		} else {
			own += edge
		}
		if distance == 0 {
			size++
		}
	}
	return others*25 > background || size > 0 && size*50 < len(subject) && others*2 > own
}

// isOutlined reports whether there is a subject, and much of its outline lies along an edge in the picture.
func (s *studio) isOutlined(subject set) bool {
	var length, sharp int
	for i, distance := range s.distances(s.others(subject)) {
		if distance == 1 {
			if length++; s.boldest(i, 2, s.cells[i]).length() > 2*s.tolerance() && s.clearance[i] <= 2 {
				sharp++
			}
		}
	}
	return sharp*5 > length*3
}

// hasLeaked reports whether much of the backdrop has hues that its part on the frame does not lead one to expect.
func (s *studio) hasLeaked() bool {
	const stride = 97
	var sample []int
	for i := 0; i < len(s.cells); i += stride {
		if s.backdrop[i] {
			sample = append(sample, i)
		}
	}
	seeds := make(set, len(s.cells))
	seeds.put(s.seeds(), true)
	behind := s.field(seeds)
	return average(sample, func(i int) float32 {
		expected, _ := behind.at(i)
		return ramp(s.cells[i].minus(expected).tint(expected), 35, bold)
	}) > 0.15
}
