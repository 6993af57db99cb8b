package builtin

import (
	"context"
	"image"
	"slices"
	"sync"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin/expression"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// The limits of one frame.
const (
	mostItems = 250_000
	// mostWork is in units of about one node run on one item, or one point or segment made.
	mostWork = 6_000_000
	// Rasters may take sparePixels, and viewsOfPixels times the size of the view.
	sparePixels   = 64 << 20
	viewsOfPixels = 8
)

// A setting is what a value may depend on besides its inputs.
type setting struct {
	time      float64
	footprint footprint
	loop      *loop
}

// A footprint is the view as seen from a node, which lets it compute just the pixels that show.
type footprint struct {
	toView pixel.Matrix
	size   image.Point
}

// A loop is one turn of a node that repeats.
type loop struct {
	outer *loop
	index int
	// position is nil unless the loop goes over points.
	position *vector.Point
}

// only drops what a step does not depend on, so that settings are equal if its values are.
func (s setting) only(n needs) (kept setting) {
	if n.time {
		kept.time = s.time
	}
	if n.footprint {
		kept.footprint = s.footprint
	}
	if n.loops > 0 {
		kept.loop = s.loop
	}
	return kept
}

// A memo is a step's last value.
type memo struct {
	sync.Mutex
	known   bool
	setting setting
	value   value
}

// A frame is one evaluation. After its first error every value is empty, and all loops end.
type frame struct {
	ctx          context.Context
	program      *Program
	memos        map[*step]*memo
	formulas     map[string]expression.Formula
	work, pixels int
	err          error
}

func newFrame(ctx context.Context, p *Program, size image.Point) *frame {
	return &frame{
		ctx: ctx, program: p, memos: map[*step]*memo{}, formulas: map[string]expression.Formula{},
		pixels: sparePixels + viewsOfPixels*size.X*size.Y,
	}
}

func (f *frame) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// spend reports whether the frame may go on to do so much work. s is the step to blame, if there is one.
func (f *frame) spend(s *step, work float64) bool {
	if !(work <= float64(mostWork-f.work)) {
		f.exceed(s, "the graph takes more than %d steps and points for one frame", mostWork)
	} else {
		f.work += int(max(work, 0))
	}
	if f.err == nil {
		f.err = f.ctx.Err()
	}
	return f.err == nil
}

func (f *frame) exceed(s *step, format string, args ...any) {
	if f.err != nil {
		return
	}
	f.blame(s, fault.New(fault.LimitExceeded, format, args...).WithHint("Use fewer copies, points or pixels."))
}

// blame fails the frame in the name of a step, if there is one.
func (f *frame) blame(s *step, err error) {
	if s != nil && f.ctx.Err() == nil {
		err = fault.About(s.String(), err)
	}
	f.fail(err)
}

func (f *frame) evaluate(s *step, in setting) value {
	if f.err != nil {
		return listOf(nil)
	}
	if s.run == nil {
		return s.value
	}
	if s.kept == nil {
		return f.compute(s, in)
	}
	m := s.kept
	if s.needs.time || s.needs.loops > 0 {
		if m = f.memos[s]; m == nil {
			m = &memo{}
			f.memos[s] = m
		}
	}
	// Other frames wait here for the value. Locks are taken from the output towards the inputs, so none waits for ever.
	m.Lock()
	defer m.Unlock()
	if key := in.only(s.needs); !m.known || m.setting != key {
		m.value = f.compute(s, in)
		m.setting, m.known = key, f.err == nil
	}
	return m.value
}

// compute runs a step once or, if it is given lists where it takes items, once for each. A short list repeats its
// last item.
func (f *frame) compute(s *step, in setting) value {
	c := &call{frame: f, step: s, setting: in, arguments: make([]value, len(s.inputs))}
	mapped, turns, empty := false, 0, false
	for i, input := range s.inputs {
		if s.isLazy(i) {
			continue
		}
		c.arguments[i] = f.evaluate(input, in)
		if given := c.arguments[i]; given.list && !slices.Contains(s.lists, s.node.Inputs[i].Name) {
			mapped, turns, empty = true, max(turns, len(given.items)), empty || len(given.items) == 0
			if len(s.lazy) > 0 {
				c.refuse("a list as " + s.node.Inputs[i].Name)
			}
		}
	}
	result := value{list: true}
	switch {
	case !c.spend(1) || empty:
	case !mapped:
		result = s.run(c)
	default:
		for ; c.turn < turns && c.spend(1); c.turn++ {
			result.items = c.gather(result.items, s.run(c).items...)
		}
	}
	if f.err != nil {
		return value{list: true}
	}
	return result
}
