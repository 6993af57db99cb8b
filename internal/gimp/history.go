package gimp

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// state returns a numbered state, which the caller must not change.
func (s *session) state(number int) (*state, error) {
	if known := cmp.Or(s.unwritten[number], s.memory.states[number]); known != nil {
		return known, nil
	}
	data, err := os.ReadFile(s.dir.statePath(number))
	if err != nil {
		return nil, fault.New(fault.JournalDamaged, "the document's history is damaged: %w", err)
	}
	var stored state
	if err := decodeJSON("state "+strconv.Itoa(number), data, &stored); err != nil {
		return nil, err
	}
	s.memory.states[number] = &stored
	return &stored, nil
}

// number returns the number of a state whose content has copies. It is that of one of the likely ones, or a new one.
func (s *session) number(of *state, likely ...int) int {
	for _, number := range likely {
		if known, err := s.state(number); number != 0 && err == nil && known.same(of) {
			return number
		}
	}
	stored := of.clone()
	for n := range walk(stored.Layers) {
		n.item = 0
	}
	s.rec.LastTattoo = max(s.rec.LastTattoo, stored.highestTattoo())
	s.rec.Last++
	s.unwritten[s.rec.Last] = stored
	return s.rec.Last
}

// catchUp secures the image as it is before the session changes it, and makes that the present state.
func (s *session) catchUp(ctx context.Context) error {
	if err := s.secure(ctx); err != nil {
		return err
	}
	if s.rec.Present == 0 {
		s.rec.Present = s.number(s.live)
		s.rec.Saved, s.rec.Checkpoints[host.Opened] = s.rec.Present, checkpoint{State: s.rec.Present, HandEdits: s.rec.HandEdits}
		return nil
	}
	present, err := s.state(s.rec.Present)
	if err == nil && (!present.samePicture(s.live) || present.Selection != s.live.Selection) {
		s.rec.HandEdits++
	}
	return err
}

// follow notices Edit > Undo and Redo in GIMP's window, which take the marker on the image along.
func (s *session) follow(marker string) {
	number, _ := strconv.Atoi(marker)
	if number == s.rec.Marker {
		return
	}
	s.rec.Marker, number = number, cmp.Or(number, s.rec.Checkpoints[host.Opened].State)
	if i := slices.IndexFunc(s.rec.Steps, func(st step) bool { return st.To == number }); i >= 0 {
		s.rec.Applied, s.rec.Present = i+1, number
	} else if i := slices.IndexFunc(s.rec.Steps, func(st step) bool { return st.From == number }); i >= 0 {
		s.rec.Applied, s.rec.Present = i, number
	}
}

func (s *session) History(ctx context.Context) (host.History, error) {
	if err := s.connect(ctx); err != nil {
		return host.History{}, err
	}
	history := host.History{Applied: s.rec.Applied, Forgotten: s.rec.Forgotten, Checkpoints: slices.Sorted(maps.Keys(s.rec.Checkpoints))}
	if history.Checkpoints == nil {
		history.Checkpoints = []string{host.Opened}
	}
	for _, st := range s.rec.Steps {
		history.Steps = append(history.Steps, st.Label)
	}
	return history, nil
}

func handWork(what string) error {
	return fault.New(fault.InvalidState, "that would remove work done in GIMP itself, on %s", what).
		WithHint("Ask the user to use Edit > Undo in GIMP, or reach the result with a new edit.")
}

// Travel takes back, or makes again, only what the steps changed, and leaves the rest as the user has made it since.
func (s *session) Travel(ctx context.Context, steps int) error {
	route := slices.Clone(s.rec.Steps[min(s.rec.Applied, s.rec.Applied+steps):max(s.rec.Applied, s.rec.Applied+steps)])
	if steps < 0 {
		slices.Reverse(route)
		for i, st := range route {
			route[i].From, route[i].To = st.To, st.From
		}
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	var legs [][2]*state
	for _, st := range route {
		from, err := s.state(st.From)
		if err != nil {
			return err
		}
		to, err := s.state(st.To)
		if err != nil {
			return err
		}
		if err := s.verifyDifferences(ctx, from, to); err != nil {
			return err
		}
		legs = append(legs, [2]*state{from, to})
	}
	target := s.live.clone()
	for _, leg := range legs {
		if err := target.carry(leg[0], leg[1]); err != nil {
			return err
		}
	}
	s.rec.Applied += steps
	s.destination = route[len(route)-1].To
	if err := s.begin(ctx); err != nil {
		return err
	}
	return s.returnTo(ctx, target)
}

func (s *session) returnTo(ctx context.Context, target *state) error {
	if err := s.storeBefore(ctx, target.format); err != nil {
		return err
	}
	return s.become(ctx, target)
}

// verifyDifferences verifies whatever going from one state to another replaces.
func (s *session) verifyDifferences(ctx context.Context, from, to *state) error {
	if from.Size != to.Size || !from.extras.same(to.extras) {
		if err := s.verifyExtras(ctx); err != nil {
			return err
		}
	}
	before, after := byTattoo(from.Layers), byTattoo(to.Layers)
	return s.verify(ctx, func(n *node) bool {
		return before[n.Tattoo] != nil && (after[n.Tattoo] == nil || after[n.Tattoo].Content != before[n.Tattoo].Content)
	})
}

// carry makes the change that leads from one state to another, unless something that it would replace is no longer
// as the first has it.
func (s *state) carry(from, to *state) error {
	restacks := !sameOutline(from.Layers, to.Layers)
	switch {
	case s.frame != from.frame:
		return handWork("the image's size or mode")
	case (restacks || from.frame != to.frame) && !sameOutline(s.Layers, from.Layers):
		return handWork("the stack of layers")
	}
	if s.frame = to.frame; from.Size != to.Size || !from.sameSaved(to.extras) {
		if !s.sameSaved(from.extras) {
			return handWork("channels, paths or guides")
		}
		s.Channels, s.Paths, s.Guides = to.Channels, to.Paths, to.Guides
	}
	if from.Size != to.Size || from.Selection != to.Selection {
		if s.Selection != from.Selection && !s.Selection.Bounds.Empty() {
			return handWork("the selection")
		}
		s.Selection = to.Selection
	}
	if !slices.Equal(from.Selected, to.Selected) {
		s.Selected = to.Selected
	}
	present, after := byTattoo(s.Layers), byTattoo(to.Layers)
	for was := range walk(from.Layers) {
		if !present[was.Tattoo].carry(was, after[was.Tattoo], from.format != to.format) {
			return handWork("the layer " + strconv.Quote(was.Name))
		}
	}
	if restacks {
		s.Layers = cloneTree(to.Layers)
		for n := range walk(s.Layers) {
			if kept := present[n.Tattoo]; kept != nil {
				kept.Layers = n.Layers
				*n = *kept
			}
		}
	}
	return nil
}

// carry is that of a state, for one layer. A layer is nil where it does not exist.
func (n *node) carry(from, to *node, converted bool) bool {
	replaced := to == nil || from.Content != to.Content || converted
	altered := to == nil || !sameProperties(from, to)
	switch {
	case !replaced && !altered:
		return true
	case n == nil, replaced && n.Content != from.Content, altered && !sameProperties(n, from):
		return false
	case to == nil:
		return true
	}
	corner := n.Bounds.Min
	if altered {
		n.properties, corner = to.properties, to.Bounds.Min
	}
	if replaced {
		n.Content, n.body, n.Filters, n.Bounds = to.Content, to.body, to.Filters, to.Bounds
	}
	if !n.Group {
		n.Bounds = n.Bounds.Add(corner.Sub(n.Bounds.Min))
	}
	return true
}

// verifyAll leaves no doubt that the copies are of the image as it is.
func (s *session) verifyAll(ctx context.Context) error {
	if s.before == nil {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
	}
	if err := s.verify(ctx, everything); err != nil {
		return err
	}
	return s.verifyExtras(ctx)
}

// EditedByHand reports whether the image may hold unsaved work that Easel did not do.
func (s *session) EditedByHand(ctx context.Context) (bool, error) {
	if s.headless || s.floating {
		return s.floating, nil
	}
	err := s.verifyAll(ctx)
	return s.rec.HandEdits != s.rec.SavedHandEdits, err
}

func (s *session) Checkpoint(ctx context.Context, name string) error {
	if err := s.verifyAll(ctx); err != nil {
		return err
	}
	s.rec.Present = s.number(s.live, s.rec.Present)
	s.rec.Checkpoints[name], s.noted = checkpoint{s.rec.Present, s.rec.HandEdits}, true
	return nil
}

func (s *session) restore(ctx context.Context, name string) error {
	if err := s.verifyAll(ctx); err != nil {
		return err
	}
	kept := s.rec.Checkpoints[name]
	target, err := s.state(kept.State)
	if err != nil {
		return err
	}
	if kept.HandEdits != s.rec.HandEdits && !target.samePicture(s.live) {
		return handWork("the image since the checkpoint " + strconv.Quote(name))
	}
	return s.returnTo(ctx, target)
}

// recordChange notes where the session's changes have led: along the steps, or to a new one.
func (s *session) recordChange(ctx context.Context, label string) error {
	if err := s.secure(ctx); err != nil {
		return err
	}
	r := s.rec
	if s.destination != 0 {
		r.Present, r.Dropped = s.number(s.live, s.destination), r.Dropped+1
		return nil
	}
	from := s.number(s.before, r.Present)
	s.stepTo(label, from, s.number(s.live, from, s.savedState))
	return nil
}

// stepTo makes a state the present one, by a new step if it is another.
func (s *session) stepTo(label string, from, to int) {
	r := s.rec
	if r.Present = to; to != from {
		r.Dropped += len(r.Steps) - r.Applied
		r.Steps = append(r.Steps[:r.Applied], step{label, from, to})
		r.Applied++
		s.forget(len(r.Steps) - s.limits.HistorySteps)
	}
}

func (s *session) forget(steps int) {
	if r := s.rec; steps > 0 {
		r.Steps, r.Applied, r.Dropped, r.Forgotten = r.Steps[steps:], r.Applied-steps, r.Dropped+steps, true
	}
}

// collect forgets the oldest steps if their copies take too much memory, and returns the copies and the files that
// nothing needs any more. It reads every state, so it waits until there is something to gain.
func (s *session) collect() (copies []*layerCopy, keep map[string]bool, err error) {
	const worthwhile = 32
	var bytes int64
	for _, c := range s.rec.Copies {
		bytes += c.Bytes
	}
	limit := s.limits.MemoryBytes()
	if copied := s.unrecorded != nil; s.rec.Dropped < worthwhile && (!copied || s.rec.Dropped == 0 && bytes <= limit) {
		return nil, nil, nil
	}
	bytes, keep = 0, map[string]bool{s.dir.stagedPath(s.rec.Parked): true}
	need := func(numbers ...int) {
		for _, number := range numbers {
			if number == 0 || keep[s.dir.statePath(number)] || err != nil {
				continue
			}
			var st *state
			if st, err = s.state(number); err == nil {
				bytes += s.need(number, st, keep)
			}
		}
	}
	need(s.rec.Present, s.rec.Saved, s.rec.Parked)
	for _, c := range s.rec.Checkpoints {
		need(c.State)
	}
	for i, st := range slices.Backward(s.rec.Steps) {
		if bytes > limit && i < s.rec.Applied-1 {
			s.forget(i + 1)
			break
		}
		need(st.From, st.To)
	}
	if err != nil {
		return nil, nil, err
	}
	for number, c := range s.rec.Copies {
		if !keep[s.dir.copyPath(number)] {
			copies = append(copies, c)
			delete(s.rec.Copies, number)
		}
	}
	maps.DeleteFunc(s.memory.states, func(number int, _ *state) bool { return !keep[s.dir.statePath(number)] })
	s.rec.Dropped = 0
	return copies, keep, nil
}

// need marks a state's files as needed, and returns the size of the copies among them that were not yet.
func (s *session) need(number int, st *state, keep map[string]bool) (bytes int64) {
	keep[s.dir.statePath(number)], keep[s.dir.blobPath(st.Selection.Blob)] = true, true
	for _, e := range slices.Concat(st.Channels, st.Paths) {
		keep[s.dir.blobPath(e.Blob)] = true
	}
	for n := range walk(st.Layers) {
		if path := s.dir.copyPath(n.Content); !keep[path] && s.rec.Copies[n.Content] != nil {
			keep[path], bytes = true, bytes+s.rec.Copies[n.Content].Bytes
		}
	}
	return bytes
}

// removeUnneeded leaves what it cannot remove for the next time.
func (f folder) removeUnneeded(keep map[string]bool) {
	entries, _ := os.ReadDir(string(f))
	for _, entry := range entries {
		if strings.Contains(entry.Name(), "-") && !keep[f.path(entry.Name())] {
			_ = os.Remove(f.path(entry.Name()))
		}
	}
}
