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
	guide   Guide
	changes []change
	noise   *noise
	// edges are the walls that are more than a bend.
	edges set
	// firm are the walls that are more than a soft change of tone, as at a corner of the set or a hard shadow.
	firm set
	// clearance is each cell's distance from the walls, and smooth is the cells that have some.
	clearance []int16
	smooth    set
	backdrop  set
}

// Backdrop finds what stands before a plain background. If that is not plain, or empty, it is SUBJECT_NOT_FOUND.
func Backdrop(ctx context.Context, p Picture, guide Guide) (*Matte, error) {
	region := guide.surroundings(p.Bounds, 16)
	// A subject that is out of focus has sharp edges only when it is seen smaller.
	for _, factor := range [...]int{finerFactor(p, region), 3 * finerFactor(p, region)} {
		g, err := reduce(ctx, p, region, factor)
		if err != nil {
			return nil, err
		}
		if min(g.width, g.height) < leastSide {
			break
		}
		s := &studio{grid: g, guide: guide}
		subject, err := s.find(ctx)
		if err != nil {
			return nil, err
		}
		if s.isOutlined(subject) && !s.hasLeaked() {
			return g.refine(ctx, subject, nil)
		}
	}
	return nil, fault.New(fault.SubjectNotFound, "nothing stands out from the background")
}

func (s *studio) find(ctx context.Context) (set, error) {
	// A background with more grain than this has things in it.
	const mostGrain = 5
	if err := s.survey(ctx); err != nil {
		return nil, err
	}
	seeds := s.seeds()
	least := len(s.frame()) * 2 / 5
	if s.guide.Plain {
		least /= 2
	}
	if s.noise.grain > mostGrain || len(seeds) < least {
		return nil, errBusy()
	}
	s.reach(seeds)
	subject, err := s.decide(ctx)
	if err != nil {
		return nil, err
	}
	if s.tidy(subject); s.isCluttered(subject) {
		return nil, errBusy()
	}
	if !s.guide.Plain && s.isLand(subject) {
		return nil, fault.New(fault.SubjectNotFound, "what stands before the plain background runs out of the picture or the box, and may be scenery")
	}
	for i, inside := range s.guide.cells(s.grid) {
		subject[i] = subject[i] && inside
	}
	return subject, nil
}

// tolerance is how far a cell of the backdrop may be from what its neighbours lead one to expect.
func (s *studio) tolerance() float32 { return 2.5 + 2*s.noise.grain }

// doubt is the tolerance at one cell.
func (s *studio) doubt(i int) float32 {
	n := s.noise.at(i%s.width, i/s.width)
	return 2.5 + 2*n.grain + n.toneEcho/2 + n.tintEcho/3
}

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

	pockets, include := s.pockets(), s.under(s.guide.Include)
	for _, cells := range s.parts(left) {
		if !slices.ContainsFunc(include, func(i int) bool { return slices.Contains(cells, i) }) && pockets.isBackdrop(cells) {
			s.backdrop.put(cells, true)
		}
	}
	// The walls stand a little way off the subject.
	shore = shore[:0]
	for i, clearance := range s.clearance {
		if left[i] = !s.edges[i] && clearance <= 2; left[i] && s.backdrop[i] {
			shore = append(shore, i)
		}
	}
	s.backdrop.put(s.flood(nil, left, shore, 1), true)
}
