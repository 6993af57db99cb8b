package photoshop

import (
	"context"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// The history is Photoshop's own, the user's steps included, and checkpoints are its snapshots.

// timeRecord is the part of the record that is about history states, which it names by id.
type timeRecord struct {
	// First is the state in which Easel first saw the document, Left the one in which it last left it, and Clean the
	// one that its file holds.
	First, Left, Clean int
	HasOpened          bool
	// Kept is the state that was made a checkpoint when the user's steps were last undone, if that was since saving.
	Kept int
	// Restored leads from a state to the snapshot that was restored there. Resumed leads from a snapshot to the edit
	// that followed it. Photoshop lists neither as a step.
	Restored, Resumed link
	// Sizes holds the canvas's size in each state after which Easel changed it.
	Sizes map[int]image.Point
}

type link struct{ From, To int }

type historyState struct {
	ID       int
	Name     string
	Snapshot bool
}

// timeline is the states that undo and redo move through.
type timeline struct {
	states      []historyState
	present     int
	checkpoints []string
}

func indexOf(states []historyState, id int) int {
	return slices.IndexFunc(states, func(state historyState) bool { return state.ID == id })
}

func (s *session) timeline(ctx context.Context) (t timeline, err error) {
	var all []historyState
	if _, err := s.call(ctx, "history", nil, nil, &all); err != nil {
		return t, err
	}
	for _, state := range all {
		if !state.Snapshot {
			t.states = append(t.states, state)
		} else if name, ours := strings.CutPrefix(state.Name, stepPrefix); ours {
			t.checkpoints = append(t.checkpoints, name)
		}
	}
	now, restored, resumed := s.state.Step, s.record.Restored, s.record.Resumed
	if indexOf(t.states, resumed.To) == 0 && indexOf(all, resumed.From) >= 0 {
		t.states = slices.Insert(t.states, 0, historyState{ID: resumed.From})
	}
	if from := indexOf(t.states, restored.From); now == restored.To && from >= 0 {
		t.states = append(t.states[:from+1], historyState{ID: now, Name: stepPrefix + "history restore"})
		t.present = from + 1
	} else if t.present = indexOf(t.states, now); t.present < 0 {
		t.states, t.present = []historyState{{ID: now}}, 0
	}
	return t, nil
}

func (s *session) History(ctx context.Context) (host.History, error) {
	t, err := s.timeline(ctx)
	if err != nil {
		return host.History{}, err
	}
	history := host.History{
		Applied: t.present, Forgotten: indexOf(t.states, s.record.First) < 0,
		Checkpoints: append([]string{host.Opened}, slices.DeleteFunc(t.checkpoints, func(name string) bool { return name == host.Opened })...),
	}
	for _, state := range t.states[1:] {
		history.Steps = append(history.Steps, strings.TrimPrefix(state.Name, stepPrefix))
	}
	return history, nil
}

func (s *session) Travel(ctx context.Context, steps int) error {
	t, err := s.timeline(ctx)
	if err != nil {
		return err
	}
	if err := s.touch(ctx); err != nil {
		return err
	}
	// The next edit would drop the user's undone steps for good.
	undone := t.states[min(t.present+steps, t.present)+1 : t.present+1]
	byHand := func(state historyState) bool { return !strings.HasPrefix(state.Name, stepPrefix) }
	if slices.ContainsFunc(undone, byHand) && indexOf(t.states, s.record.Kept) < t.present {
		if _, err := s.keepPresent(ctx, "before undo "); err != nil {
			return err
		}
		s.record.Kept = s.state.Step
	}
	s.record.Restored = link{}
	to := t.states[t.present+steps].ID
	if err := s.change(ctx, "travel", fields{"step": to}, nil); err != nil || s.state.Step == to {
		return err
	}
	return didNot("move through its history")
}

// keepPresent makes a checkpoint with the first number that is free, and returns its name.
func (s *session) keepPresent(ctx context.Context, prefix string) (name string, err error) {
	t, err := s.timeline(ctx)
	if err != nil {
		return "", err
	}
	for n := 1; name == "" || slices.Contains(t.checkpoints, name); n++ {
		name = prefix + strconv.Itoa(n)
	}
	return name, s.snapshot(ctx, name)
}

func (s *session) Checkpoint(ctx context.Context, name string) error {
	if err := s.touch(ctx); err != nil {
		return err
	}
	return s.snapshot(ctx, name)
}

func (s *session) snapshot(ctx context.Context, name string) error {
	if _, err := s.call(ctx, "snapshot", fields{"name": stepPrefix + name}, nil, nil); err != nil {
		return err
	}
	if t, err := s.timeline(ctx); err != nil || slices.Contains(t.checkpoints, name) {
		return err
	}
	return didNot("make the snapshot %q", name)
}

// keepOpened makes the checkpoint that every document has. That waits for the first change, so that looking leaves no trace.
func (s *session) keepOpened(ctx context.Context) error {
	if s.scratch || s.record.HasOpened {
		return nil
	}
	t, err := s.timeline(ctx)
	if err == nil && !slices.Contains(t.checkpoints, host.Opened) {
		err = s.snapshot(ctx, host.Opened)
	}
	s.record.HasOpened = err == nil
	return err
}

func (e *editor) restore(ctx context.Context, checkpoint string) error {
	if e.edited {
		return fault.New(fault.Unsupported, "in Photoshop, restore cannot follow an edit in the same batch").WithHint("Make it the batch's first step.")
	}
	if err := e.touch(ctx); err != nil {
		return err
	}
	kept, err := e.keepPresent(ctx, "before restore ")
	if err != nil {
		return err
	}
	from := e.state.Step
	if err := e.change(ctx, "restore", fields{"name": stepPrefix + checkpoint}, nil); err != nil {
		return err
	}
	e.outcome.Notes.Add("Photoshop drops the earlier steps at the next edit, so the state before this one is kept as the checkpoint %q.", kept)
	e.record.Restored, e.outcome.Changed = link{from, e.state.Step}, true
	e.expectPresent()
	return nil
}

// recordStep notes the state in which a commit has left the document.
func (s *session) recordStep(step int) {
	r := &s.record
	if size := s.start.size(); size != s.state.size() && (s.edited || r.Restored.From == s.start.Step) {
		if r.Sizes == nil {
			r.Sizes = map[int]image.Point{}
		}
		r.Sizes[s.start.Step] = size
	} else if s.edited {
		delete(r.Sizes, s.start.Step)
	}
	if s.edited && step != s.state.Step && s.state.Step == r.Restored.To {
		r.Resumed, r.Restored = link{r.Restored.To, step}, link{}
	}
	if r.Left = step; s.saved {
		r.Clean, r.Kept = step, 0
	}
}

// past returns the history state of some steps ago, and the canvas's size in it.
func (s *session) past(ctx context.Context, steps int) (id int, size image.Point, err error) {
	t, err := s.timeline(ctx)
	if err != nil {
		return 0, size, err
	}
	available, size := t.present, s.state.size()
	if s.edited {
		available, size = available+1, s.start.size()
	}
	if steps > available {
		return 0, size, fault.New(fault.InvalidState, "cannot look %d steps back: the history has %d", steps, available).
			WithHint("Call history to see the steps.")
	}
	for _, state := range slices.Backward(t.states[available-steps : t.present]) {
		if then, changed := s.record.Sizes[state.ID]; changed {
			size = then
		}
	}
	return t.states[available-steps].ID, size, nil
}
