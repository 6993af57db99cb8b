package pdb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/easel/easel/internal/fault"
)

// Runner runs batches: a Channel, or a Transaction.
type Runner interface {
	// Run returns only when GIMP has stopped working on the batch, even if ctx is done sooner, so nothing is applied
	// after it has failed. Each Ref's OK then tells how far it got; rolling back is the caller's business. The
	// exceptions are HOST_LOST and OUTCOME_UNKNOWN, which close the channel and leave the deferred calls to GIMP.
	Run(ctx context.Context, batch *Batch) error
}

// Channel is a connection to one run of GIMP, for any number of goroutines. Their batches never overlap.
type Channel interface {
	// Runner runs a batch outside any transaction. It may see the middle of one, so it is for reading.
	Runner
	Info() Info
	// Begin waits until no other channel, in any process, has a transaction, or fails with BUSY. Transactions on the
	// same channel may overlap, since one call can hold two documents.
	Begin(ctx context.Context) (Transaction, error)
	// Closed reports whether the channel has been closed or lost. It is then of no more use.
	Closed() bool
	Close()
}

// Transaction keeps other Easel processes out of GIMP. It does not keep the user out, and it rolls nothing back.
type Transaction interface {
	Runner
	// End may be called more than once.
	End()
}

// Info is what is known of a GIMP and of the way to it.
type Info struct {
	// Via is "plug-in" or "script-fu".
	Via     string
	Version string
	// Run is eight lower-case letters and digits that differ between runs of GIMP, and are the same for all who
	// connect to one.
	Run    string
	Window bool
	// Metadata is whether procedures can be described.
	Metadata bool
	// Actions is whether the window can be asked, by way of its actions, for its active image.
	Actions bool
}

// AtLeast compares GIMP's version.
func (i Info) AtLeast(major, minor int) bool {
	have := make([]int, 2)
	_, _ = fmt.Sscanf(i.Version, "%d.%d", &have[0], &have[1]) // What is not a version counts as the oldest.
	return slices.Compare(have, []int{major, minor}) >= 0
}

// Patience is how long Easel waits for a GIMP that is busy, and for one to stop after a cancellation.
const Patience = 30 * time.Second

// NewChannel makes a channel of a link, which it closes in the end.
func NewChannel(link Link, patience time.Duration) Channel {
	return &channel{Link: link, patience: patience, turn: make(chan struct{}, 1)}
}

type channel struct {
	Link
	patience time.Duration
	// turn is full while the link is in use.
	turn         chan struct{}
	transactions atomic.Int64
	// open counts the transactions under way. The turn guards it.
	open int
	// stalled is true once the link has been closed because GIMP did not answer. Whoever was queued for it has then met
	// a busy GIMP, and not a lost one.
	stalled atomic.Bool
}

func (c *channel) busy(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return fault.From(err)
	}
	return fault.New(fault.Busy, "GIMP has been busy for %v with a long operation, or with another Easel's edit", c.patience).
		WithHint("Nothing was changed. Call again when that work has finished.")
}

func (c *channel) Begin(ctx context.Context) (Transaction, error) {
	wait, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-wait.Done():
		return nil, c.busy(ctx)
	}
	t := &transaction{channel: c, number: int(c.transactions.Add(1))}
	finished := c.watch(wait)
	err := c.Link.Begin(wait, t.number)
	finished()
	switch {
	case err == nil:
		c.open++
		return t, nil
	case wait.Err() != nil, c.stalled.Load():
		return nil, c.busy(ctx)
	}
	return nil, err
}

type transaction struct {
	channel *channel
	number  int
	once    sync.Once
}

func (t *transaction) Run(ctx context.Context, batch *Batch) error {
	return t.channel.run(ctx, t.number, batch)
}

func (t *transaction) End() {
	t.once.Do(func() {
		t.channel.turn <- struct{}{}
		defer func() { <-t.channel.turn }()
		defer time.AfterFunc(t.channel.patience, t.channel.Close).Stop()
		t.channel.open--
		t.channel.End(t.number)
	})
}

// Run gives up sooner than a transaction's does: a read that comes late harms nothing, so nobody need wait for it.
func (c *channel) Run(ctx context.Context, batch *Batch) error {
	wait, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	err := c.run(wait, 0, batch)
	if err != nil && (wait.Err() != nil || c.stalled.Load()) {
		return c.busy(ctx)
	}
	return err
}

func (c *channel) run(ctx context.Context, transaction int, batch *Batch) error {
	entries := batch.steps
	if len(entries) == 0 {
		return nil
	}
	var pushed Ref
	if slices.ContainsFunc(entries, func(e *entry) bool { return strings.HasPrefix(e.Name, "gimp-context-set-") }) {
		var around Batch
		pushed = around.Call("gimp-context-push")
		entries = slices.Concat(around.steps, entries, []*entry{{Step: popContext}})
	}
	steps, err := prepare(entries, c.Info())
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return fault.From(err)
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
	outcomes, err := c.execute(ctx, transaction, steps)
	if err != nil {
		return err
	}
	err = record(ctx, entries, outcomes)
	if pushed.OK() && len(outcomes) < len(entries) {
		_, lost := c.execute(context.WithoutCancel(ctx), transaction, []Step{popContext})
		err = errors.Join(lost, err)
	}
	return err
}

var popContext = Step{Op: OpCall, Name: "gimp-context-pop"}

// watch closes the link if its work goes on for too long after ctx is done.
func (c *channel) watch(ctx context.Context) (finished func() (inTime bool)) {
	// With no transaction to roll back, closing costs only a new connection.
	grace := min(time.Second, c.patience)
	if c.open > 0 {
		grace = c.patience
	}
	var settled atomic.Bool
	stop := context.AfterFunc(ctx, func() {
		time.AfterFunc(grace, func() {
			if !settled.Swap(true) {
				c.stalled.Store(true)
				c.Close()
			}
		})
	})
	return func() bool {
		stop()
		return !settled.Swap(true)
	}
}

func (c *channel) execute(ctx context.Context, transaction int, steps []Step) ([]Outcome, error) {
	finished := c.watch(ctx)
	outcomes, err := c.Execute(ctx, transaction, steps)
	if !finished() && err != nil {
		return nil, fault.New(fault.OutcomeUnknown, "GIMP was still working %v after it was told to stop, and may yet finish that step", c.patience)
	}
	return outcomes, err
}

// record hands the outcomes to the Refs, and says why the batch stopped early if it did.
func record(ctx context.Context, entries []*entry, outcomes []Outcome) error {
	outcomes = outcomes[:min(len(outcomes), len(entries))]
	for i := range outcomes {
		entries[i].outcome = &outcomes[i]
	}
	for i, outcome := range outcomes {
		switch e := entries[i]; {
		case outcome.Failed && !e.Optional:
			return fault.New(fault.HostRefused, "GIMP refused %s: %s", e.label(), strings.TrimSpace(outcome.Reason))
		case e.Op == OpRead:
			var err error
			if e.picture, err = e.Raster.picture(ctx, outcome.Data); err != nil {
				return fault.From(err)
			}
			outcomes[i].Data = nil
		}
	}
	switch {
	case len(outcomes) == len(entries):
		return nil
	case ctx.Err() != nil:
		return fault.From(ctx.Err())
	}
	return fmt.Errorf("GIMP stopped before %s for no reason", entries[len(outcomes)].label())
}
