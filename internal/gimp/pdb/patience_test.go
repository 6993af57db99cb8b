package pdb_test

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
)

// sluggish is a GIMP that takes its time over everything, and cannot be interrupted.
type sluggish struct {
	beginning, running time.Duration
	closed             chan struct{}
	executed           int
}

func newSluggish(beginning, running time.Duration) (*sluggish, pdb.Channel) {
	s := &sluggish{beginning: beginning, running: running, closed: make(chan struct{})}
	return s, pdb.NewChannel(s, pdb.Patience)
}

func (s *sluggish) take(duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-s.closed:
		return pdb.Lost(pdb.ErrGone)
	}
}

func (s *sluggish) Info() pdb.Info                   { return pdb.Info{Version: "3.0.4"} }
func (s *sluggish) Begin(context.Context, int) error { return s.take(s.beginning) }
func (s *sluggish) End(int)                          {}
func (s *sluggish) Close()                           { close(s.closed) }
func (s *sluggish) Closed() bool                     { return s.take(time.Nanosecond) != nil }

func (s *sluggish) Execute(_ context.Context, _ int, steps []pdb.Step) ([]pdb.Outcome, error) {
	s.executed++
	return make([]pdb.Outcome, len(steps)), s.take(s.running)
}

func oneCall() *pdb.Batch {
	var b pdb.Batch
	b.Call("gimp-version")
	return &b
}

func TestBusyGIMP(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, channel := newSluggish(time.Hour, 0)
		if _, err := channel.Begin(t.Context()); fault.CodeOf(err) != fault.Busy {
			t.Errorf("beginning: got %v", err)
		}
		_, channel = newSluggish(0, time.Hour)
		if err := channel.Run(t.Context(), oneCall()); fault.CodeOf(err) != fault.Busy {
			t.Errorf("reading: got %v", err)
		}
	})
}

func TestEditThatOutlastsItsDeadlineIsNeverCalledFailed(t *testing.T) {
	for running, want := range map[time.Duration]fault.Code{pdb.Patience: "", time.Hour: fault.OutcomeUnknown} {
		synctest.Test(t, func(t *testing.T) {
			_, channel := newSluggish(0, running)
			err := begin(t, channel).Run(soon(t, time.Second), oneCall())
			if fault.CodeOf(err) != want || channel.Closed() != (want != "") {
				t.Errorf("after %v: got %v, closed %v", running, err, channel.Closed())
			}
		})
	}
}

func TestBadValuesAreRefusedBeforeAnythingIsSent(t *testing.T) {
	link, channel := newSluggish(0, 0)
	for _, c := range []struct {
		add  func(*pdb.Batch)
		want fault.Code
	}{
		{func(b *pdb.Batch) { b.Call("a", "cut\x00off") }, fault.InvalidArgument},
		{func(b *pdb.Batch) { b.Call("a", []string{"\xff"}) }, fault.InvalidArgument},
		{func(b *pdb.Batch) { b.Call("a", pdb.Parasite{Data: "\x00"}) }, fault.InvalidArgument},
		{func(b *pdb.Batch) { b.Call("a", []float64{math.NaN()}) }, fault.OutOfRange},
		{func(b *pdb.Batch) { b.Call("a) (b") }, fault.InvalidArgument},
		{func(b *pdb.Batch) { b.CallNamed("a", pdb.Named{"b c": 1}) }, fault.InvalidArgument},
		{func(b *pdb.Batch) { b.Call("a", new(pdb.Batch).Call("never-run")) }, fault.Internal},
		{func(b *pdb.Batch) { b.Describe("a") }, fault.Unsupported},
		{func(b *pdb.Batch) { b.ActiveImage() }, fault.Unsupported},
	} {
		b := oneCall()
		c.add(b)
		if err := channel.Run(t.Context(), b); fault.CodeOf(err) != c.want || link.executed > 0 {
			t.Errorf("got %v after %d batches, want %s", err, link.executed, c.want)
		}
	}
}

func TestCallsBehindAStalledReadAreBusyAndNotLost(t *testing.T) {
	for name, call := range map[string]func(context.Context, pdb.Channel) error{
		"edit": func(ctx context.Context, c pdb.Channel) error { _, err := c.Begin(ctx); return err },
		"read": func(ctx context.Context, c pdb.Channel) error { return c.Run(ctx, oneCall()) },
	} {
		synctest.Test(t, func(t *testing.T) {
			_, channel := newSluggish(time.Hour, time.Hour)
			go func() { _ = channel.Run(t.Context(), oneCall()) }()
			time.Sleep(5 * time.Second)
			if err := call(t.Context(), channel); fault.CodeOf(err) != fault.Busy {
				t.Errorf("%s: got %v", name, err)
			}
		})
	}
}
