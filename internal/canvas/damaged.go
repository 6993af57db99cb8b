package canvas

import (
	"context"

	"github.com/easel/easel/internal/canvas/journal"
	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// damagedSession holds a document whose journal cannot be read. All that it can do is close it.
type damagedSession struct {
	lock    *journal.Lock
	err     error
	closing bool
}

func (s *damagedSession) Inspect(context.Context) (*host.Document, error) { return nil, s.err }

func (s *damagedSession) Read(context.Context, host.View) (*pixel.Image, error) { return nil, s.err }

func (s *damagedSession) Metadata(context.Context) (codec.Metadata, error) {
	return codec.Metadata{}, s.err
}

func (s *damagedSession) Apply(context.Context, ...host.Op) (host.Outcome, error) {
	return host.Outcome{}, s.err
}

func (s *damagedSession) History(context.Context) (host.History, error) { return host.History{}, s.err }

func (s *damagedSession) Travel(context.Context, int) error { return s.err }

func (s *damagedSession) Checkpoint(context.Context, string) error { return s.err }

func (s *damagedSession) Close(context.Context) error {
	s.closing = true
	return nil
}

func (s *damagedSession) Commit(context.Context, string) error {
	if !s.closing {
		return s.err
	}
	return s.lock.Close()
}

func (s *damagedSession) Release() { s.lock.Release() }
