package matte

import (
	"context"
	"slices"

	"github.com/easel/easel/internal/fault"
)

const (
	// fineCells is the most cells in which a backdrop is sought, or an outline refined.
	fineCells = 360_000
	// leastSide is the fewest cells across in which anything can be told.
	leastSide = 8
)

// studio is a picture of a subject before a backdrop. The backdrop is whatever can be reached from the frame without
// crossing a sharp edge, a texture or a change of hue, so it may have gradients, a vignette and soft shadows.
type studio struct {
	*grid
	guide Guide
	grain float32
	// clearance is each cell's distance from the walls, and smooth is the cells that have some.
	clearance []int16
	smooth    set
	backdrop  set
}

// Backdrop finds what stands before a plain background. If that is not plain, or empty, it is SUBJECT_NOT_FOUND.
func Backdrop(ctx context.Context, p Picture, guide Guide) (*Matte, error) {
	// A background with more grain than this has things in it.
	const mostGrain = 5
	region := guide.surroundings(p.Bounds)
	g, err := reduce(ctx, p, region, factorFor(region, fineCells))
	if err != nil {
		return nil, err
	}
	if min(g.width, g.height) < leastSide {
		return nil, fault.New(fault.SubjectNotFound, "%d × %d pixels are too few to find a subject in", region.Dx(), region.Dy())
	}
	walls, grain, err := g.walls(ctx)
	if err != nil {
		return nil, err
	}
	s := &studio{grid: g, guide: guide, grain: grain}
	s.survey(walls)
	seeds := s.seeds()
	if grain > mostGrain || len(seeds) < len(g.frame())*2/5 {
		return nil, errBusy()
	}
	s.reach(seeds)
	subject, err := s.decide(ctx)
	if err != nil {
		return nil, err
	}
	s.tidy(subject)
	if err := s.check(subject); err != nil {
		return nil, err
	}
	return g.refine(ctx, subject)
}

func errBusy() error {
	return fault.New(fault.SubjectNotFound, "the background is not plain enough to tell the subject from it")
}

// survey forgets walls that are mere specks, and measures the room between the others.
func (s *studio) survey(walls set) {
	const speck = 12
	for _, part := range s.parts(walls) {
		if len(part) < speck {
			walls.put(part, false)
		}
	}
	s.clearance = s.distances(walls)
	s.smooth = s.where(func(i int) bool { return s.clearance[i] > 1 })
}

// tolerance is how far a cell of the backdrop may be from what its neighbours lead one to expect.
func (s *studio) tolerance() float32 { return 2.5 + 2*s.grain }

// seeds returns the cells on the frame that are backdrop, and not a subject that the frame cuts off.
func (s *studio) seeds() (seeds []int) {
	// stretch is a smooth part of the frame.
	type stretch struct {
		cells          []int
		corner, chosen bool
	}
	var stretches []*stretch
	frame := s.frame()
	// Starting at a wall keeps a stretch that goes round the first corner in one piece.
	start := max(slices.IndexFunc(frame, func(i int) bool { return !s.smooth[i] }), 0)
	var last *stretch
	for _, i := range slices.Concat(frame[start:], frame[:start]) {
		if !s.smooth[i] {
			last = nil
			continue
		}
		if last == nil {
			last = &stretch{}
			stretches = append(stretches, last)
		}
		at := s.place(i)
		last.cells, last.corner = append(last.cells, i), last.corner || at.X%(s.width-1) == 0 && at.Y%(s.height-1) == 0
	}
	if stretches == nil {
		return nil
	}
	longest := slices.MaxFunc(stretches, func(a, b *stretch) int { return len(a.cells) - len(b.cells) })
	longest.chosen = true
	first := slices.Index(stretches, longest)
	for _, way := range []int{1, -1} {
		ends := func(t *stretch) (near, beyond color) {
			near, beyond = s.cells[t.cells[0]], s.cells[t.cells[len(t.cells)-1]]
			if way < 0 {
				return beyond, near
			}
			return near, beyond
		}
		_, expected := ends(longest)
		for n := 1; n < len(stretches); n++ {
			t := stretches[(first+way*n+len(stretches))%len(stretches)]
			near, beyond := ends(t)
			change := near.minus(expected)
			// A subject seldom fills a corner, so there a wall or a floor in other light is the likelier reading.
			if change.length() < 3*s.tolerance() || t.corner && change.tint(expected) < 10 && change.length() < 0.25*max(near.tone(), expected.tone()) {
				t.chosen, expected = true, beyond
			}
		}
	}
	for _, t := range stretches {
		if t.chosen {
			seeds = append(seeds, t.cells...)
		}
	}
	return seeds
}

// reach finds the backdrop. It goes at first only where there is plenty of room, so that it does not leak into the
// subject where that has the backdrop's tone for a short way, and then judges each pocket that is left.
func (s *studio) reach(seeds []int) {
	neck := int16(2 + max(s.width, s.height)/80)
	seeds = append(seeds, s.under(s.guide.Exclude)...)
	roomy := s.where(func(i int) bool { return s.clearance[i] > neck })
	roomy.put(seeds, true)
	cells := s.flood(make([]int, 0, len(s.cells)), roomy, seeds, len(roomy))
	s.backdrop = make(set, len(s.cells))
	s.backdrop.put(cells, true)
	left := slices.Clone(s.smooth)
	shore := slices.DeleteFunc(cells, func(i int) bool {
		left[i] = s.clearance[i] <= neck+1
		return !left[i]
	})
	s.backdrop.put(s.flood(nil, left, shore, int(neck)*3/2), true)

	behind, distances := s.field(slices.Clone(s.backdrop)), s.distances(s.backdrop)
	include := s.under(s.guide.Include)
	for _, cells := range s.parts(left) {
		if !slices.ContainsFunc(include, func(i int) bool { return slices.Contains(cells, i) }) && s.pocket(cells, behind, distances).isBackdrop() {
			s.backdrop.put(cells, true)
		}
	}
}

// decide places the outline among the walls, by how unlike the backdrop each cell there is.
func (s *studio) decide(ctx context.Context) (set, error) {
	// Deeper than this among the walls, only what is plainly backdrop is in doubt.
	const depth = 12
	behind, distances := s.field(s.backdrop), s.distances(s.backdrop)
	unlike, doubt := make([]float32, len(s.cells)), make([]float32, len(s.cells))
	if err := s.inStrips(ctx, func(top, bottom int) {
		for i := top * s.width; i < bottom*s.width; i++ {
			if distances[i] > 0 && distances[i] <= depth+1 {
				expected, deviation := behind.at(i)
				unlike[i], doubt[i] = s.cells[i].minus(expected).length(), s.tolerance()+deviation
			}
		}
	}); err != nil {
		return nil, err
	}
	leaning := make([]float32, len(s.cells))
	for i, distance := range distances {
		switch {
		case distance == 0:
			leaning[i] = -certain
		case distance > depth:
			leaning[i] = certain
		default:
			// An edge lies where the difference is half of what it becomes.
			threshold := doubt[i]
			s.around(i, 1, func(j int) { threshold = max(threshold, min(unlike[j]/2, 6*doubt[i])) })
			leaning[i] = clamp(unlike[i]/threshold-1, -1, 1) + 0.6*ramp(float32(distance), 3, 7)
			if s.smooth[i] {
				leaning[i] += 2
			}
		}
	}
	s.guide.insist(s.grid, leaning)
	return s.cut(ctx, leaning, outline{cost: 1.5, contrast: 1.5 * s.tolerance()})
}

// tidy fills pinholes, and drops dust, marks on the backdrop and whatever the guide does not mean.
func (s *studio) tidy(subject set) {
	for _, gap := range s.parts(s.others(subject)) {
		if s.backdrop.count(gap) == 0 {
			subject.put(gap, true)
		}
	}
	behind := s.field(s.backdrop)
	s.guide.choose(s.grid, subject, func(part []int) (weight float32) {
		stride := 1 + len(part)/64
		for n := 0; n < len(part); n += stride {
			expected, _ := behind.at(part[n])
			weight += min(s.cells[part[n]].minus(expected).length(), 60) * float32(stride)
		}
		return weight
	})
}

// check refuses what is more likely a landscape's land than a subject.
func (s *studio) check(subject set) error {
	if subject.empty() {
		return fault.New(fault.SubjectNotFound, "nothing stands out from the background")
	}
	frame := s.frame()
	if subject.share(frame) > 0.35 {
		return errBusy()
	}
	// What goes on past the box is not the subject, or else is joined to it.
	inner := slices.DeleteFunc(frame, func(i int) bool {
		return !s.place(i).Mul(s.factor).Add(s.region.Min).In(s.picture.Bounds.Inset(s.factor))
	})
	if subject.count(inner) > 0 {
		return errBusy()
	}
	return nil
}
