package edit

import (
	"context"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/host"
)

// held is a document that a call holds. The steps of a batch share it.
type held struct {
	host.Session
	events                  *event.Log
	client                  *command.Client
	handle                  string
	opened, changed, closed bool
}

func (h *held) Apply(ctx context.Context, ops ...host.Op) (host.Outcome, error) {
	outcome, err := h.Session.Apply(ctx, ops...)
	h.changed = h.changed || outcome.Changed
	return outcome, err
}

func (h *held) Travel(ctx context.Context, steps int) error {
	h.changed = true
	return h.Session.Travel(ctx, steps)
}

// Commit also keeps the set of used documents and the events, so that a call that failed leaves no trace there.
func (h *held) Commit(ctx context.Context, label string) error {
	if err := h.Session.Commit(ctx, label); err != nil {
		return err
	}
	h.client.Used.Store(h.handle, !h.closed)
	news := event.Event{Document: h.handle, Detail: label}
	switch {
	case h.closed && h.opened:
		return nil
	case h.closed:
		news.Kind = event.DocumentClosed
	case h.opened:
		news.Kind = event.DocumentOpened
	case h.changed:
		news.Kind = event.DocumentChanged
	default:
		return nil
	}
	h.events.Publish(news)
	return nil
}
