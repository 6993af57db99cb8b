package photoshop

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"maps"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/pixel/icc"
)

const (
	// longestCommand leaves time for Camera Raw, a recorded action, or saving a large document.
	longestCommand = 10 * time.Minute
	// longestTurn is how long another Easel process's transaction is waited for.
	longestTurn = 30 * time.Second
	// stepPrefix marks Easel's steps and snapshots in the History panel.
	stepPrefix = "Easel: "
)

// renewal is well within the time after which the plug-in takes Easel for dead, and rolls back. Tests lower it.
var renewal = 8 * time.Second

// fields are the arguments of one of the plug-in's operations or steps.
type fields map[string]any

// session is a document that the plug-in holds within its modal scope.
type session struct {
	host *Host
	conn *bridge.Conn
	// stop ends the renewals, and is nil once the document is released.
	stop context.CancelFunc

	state   state
	profile *icc.Profile
	// profileName is the one that profile belongs to.
	profileName string
	doc         *host.Document
	nodes       map[host.LayerID]*node
	order       []*node

	record record
	// stored is the record that the plug-in has, and lasting what it is to have after the session.
	stored, lasting string
	// metadata came with the flat picture that this session opened.
	metadata string

	// steps wait to be sent together, with their blobs. queued counts all that there have been.
	steps  []fields
	blobs  [][]byte
	queued int

	// start is the document as the session found it.
	start about
	// scratch is true for a copy that is never committed.
	scratch bool
	// touched is true if there is anything to commit, and edited if that makes a history step.
	touched, edited bool
	saved, closing  bool
}

// described answers an operation that takes hold of a document or changes it.
type described struct {
	// Taken is true if Photoshop is amid another transaction.
	Taken  bool
	State  state
	Record string
}

// begin runs an operation that takes hold of a document, as soon as no other process has Photoshop.
func (h *Host) begin(ctx context.Context, conn *bridge.Conn, operation string, args fields, blobs [][]byte) (*session, error) {
	s := &session{host: h, conn: conn}
	for began, pause := time.Now(), 10*time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		var answer described
		if _, err := s.send(ctx, operation, args, blobs, &answer); err != nil {
			return nil, err
		}
		if !answer.Taken {
			s.state, s.start, s.stored, s.record = answer.State, answer.State.about, answer.Record, readRecord(answer.Record)
			break
		}
		if time.Since(began) > longestTurn {
			return nil, fault.New(fault.Busy, "another Easel process is still working in Photoshop")
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	var life context.Context
	life, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	go renew(life, conn, s.start.ID)
	s.build()
	return s, nil
}

func renew(life context.Context, conn *bridge.Conn, document int) {
	for {
		select {
		case <-life.Done():
			return
		case <-time.After(renewal):
			_, _ = conn.Call(life, "renew", fields{"document": document}, nil, nil) // The session's next command meets the same failure.
		}
	}
}

// admit checks a document that the session's caller is going to see, and notes how it was found.
func (s *session) admit(ctx context.Context) error {
	if problem := s.state.unusable(); problem != nil {
		return problem
	}
	s.record.ByHand = s.record.ByHand || s.record.Left != 0 && s.record.Left != s.state.Step
	s.record.First, s.record.Left = cmp.Or(s.record.First, s.state.Step), s.state.Step
	return cmp.Or(s.keepRecord(), s.adopt(ctx, s.state))
}

func (s *session) keepRecord() error {
	text, err := json.Marshal(s.record)
	s.lasting = string(text)
	return err
}

// adopt takes a state that was read back.
func (s *session) adopt(ctx context.Context, now state) (err error) {
	if s.state = now; !s.scratch && now.Profile != s.profileName {
		if s.profile, err = s.findProfile(ctx, now.Profile); err != nil {
			return err
		}
		s.profileName = now.Profile
	}
	s.build()
	return nil
}

func (s *session) send(ctx context.Context, operation string, args fields, blobs [][]byte, answer any) ([][]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, longestCommand)
	defer cancel()
	blobs, err := s.conn.Call(ctx, operation, args, blobs, answer)
	switch {
	case fault.CodeOf(err) != fault.HostLost:
		return blobs, err
	case operation == "commit":
		return nil, fault.New(fault.OutcomeUnknown, "the connection to Photoshop ended while it was committing the edit")
	}
	return nil, fault.New(fault.HostLost, "the connection to Photoshop ended in the middle of the call, so none of it was committed").
		WithHint("If Photoshop is still running, its plug-in has rolled back and will reconnect. Call document_list, then call again.")
}

// call runs an operation on the document.
func (s *session) call(ctx context.Context, operation string, args fields, blobs [][]byte, answer any) ([][]byte, error) {
	all := fields{"document": s.start.ID}
	maps.Copy(all, args)
	return s.send(ctx, operation, all, blobs, answer)
}

// change runs an operation that answers with the document's state.
func (s *session) change(ctx context.Context, operation string, args fields, blobs [][]byte) error {
	var answer described
	if _, err := s.call(ctx, operation, args, blobs, &answer); err != nil {
		return err
	}
	if operation != "travel" && operation != "restore" {
		s.forgetReusedIDs(answer.State)
		// Nothing says which state is in effect while the history is suspended.
		answer.State.Step = s.state.Step
	}
	return s.adopt(ctx, answer.State)
}

// forgetReusedIDs makes sure that a new layer gets a new handle, even if it has the id of one that was undone.
func (s *session) forgetReusedIDs(now state) {
	known := map[int]bool{}
	for _, l := range s.state.Layers {
		known[l.id()] = true
	}
	for _, l := range now.Layers {
		if !known[l.id()] {
			delete(s.record.Numbers, l.id())
		}
	}
}

// queue adds a step to those that the next sync sends.
func (s *session) queue(step string, args fields) {
	all := fields{"step": step}
	maps.Copy(all, args)
	s.steps, s.queued, s.edited = append(s.steps, all), s.queued+1, s.edited || step != "selectLayers"
}

// sync sends the steps that wait, and reads the state back.
func (s *session) sync(ctx context.Context) error { return s.flush(ctx, true) }

func (s *session) flush(ctx context.Context, inspect bool) error {
	if len(s.steps) == 0 {
		return nil
	}
	args, blobs := fields{"steps": s.steps, "inspect": inspect}, s.blobs
	s.steps, s.blobs = nil, nil
	if err := s.touch(ctx); err != nil {
		return err
	}
	if inspect {
		return s.change(ctx, "edit", args, blobs)
	}
	_, err := s.call(ctx, "edit", args, blobs, nil)
	return err
}

// do runs a step now.
func (s *session) do(ctx context.Context, step string, args fields) error {
	s.queue(step, args)
	return s.sync(ctx)
}

// touch comes before the session's first change.
func (s *session) touch(ctx context.Context) error {
	if s.state.QuickMask {
		return fault.New(fault.HostBusy, "the document is in Quick Mask mode, where edits would go to the selection").
			WithHint("Ask the user to leave Quick Mask mode, then call again.")
	}
	s.touched = true
	return s.keepOpened(ctx)
}

// copy holds a duplicate that goes away when it is released. Whatever has to change a document just to look at it
// does so there.
func (s *session) copy(ctx context.Context, merged bool) (*session, error) {
	c, err := s.host.begin(ctx, s.conn, "copy", fields{"document": s.start.ID, "merged": merged}, nil)
	if err == nil {
		c.scratch = true
	}
	return c, err
}

func (s *session) Inspect(context.Context) (*host.Document, error) {
	doc := *s.doc
	doc.Modified = (doc.Modified || s.edited) && !s.saved
	return &doc, nil
}

// EditedByHand reports whether closing would lose something that the user did.
func (s *session) EditedByHand(context.Context) (bool, error) { return s.record.ByHand, nil }

func (s *session) Close(context.Context) error {
	s.closing = true
	return nil
}

func (s *session) Commit(ctx context.Context, label string) error {
	if s.closing {
		return s.release(ctx, fields{"close": true})
	}
	step := s.state.Step
	if s.touched {
		if _, err := s.call(ctx, "commit", fields{"label": stepPrefix + label}, nil, &step); err != nil {
			return err
		}
	}
	s.recordStep(step)
	return s.keepRecord()
}

func (s *session) Release() {
	args := fields{}
	if s.lasting != s.stored {
		args["record"] = s.lasting
	}
	if s.metadata != "" {
		args["metadata"] = s.metadata
	}
	// Should this not get through, the plug-in rolls back when the renewals stop.
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := s.release(ctx, args); err != nil {
		slog.Info("could not release a document in Photoshop", "error", err)
	}
}

func (s *session) release(ctx context.Context, args fields) error {
	if s.stop == nil {
		return nil
	}
	s.stop()
	s.stop = nil
	_, err := s.call(ctx, "release", args, nil, nil)
	return err
}
