package worker

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// session is one run of a worker. After an error it is of no more use.
type session struct {
	process *proc.Process
	answers protocol.Reader
	asked   int
	// picture is the one that the worker holds.
	picture *pixel.Image
	gone    chan struct{}
}

func newSession(ctx context.Context, command proc.Command) (*session, error) {
	process, err := proc.Start(ctx, command)
	if err != nil {
		return nil, err
	}
	s := &session{process: process, answers: protocol.NewReader(process.Stdout), gone: make(chan struct{})}
	go func() {
		_ = process.Wait() // Whoever was asking hears why.
		close(s.gone)
	}()
	return s, nil
}

func (s *session) ended() bool {
	select {
	case <-s.gone:
		return true
	default:
		return false
	}
}

func (s *session) ask(ctx context.Context, q protocol.Question, patience time.Duration) (protocol.Answer, error) {
	s.asked++
	q.ID = s.asked
	var answer protocol.Answer
	done := make(chan error, 1)
	go func() { done <- s.exchange(q, &answer) }()
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return protocol.Answer{}, fault.From(ctx.Err())
	case <-time.After(patience):
		return protocol.Answer{}, fault.New(fault.Timeout, "the vision worker did not answer in %v and was ended", patience).
			WithHint("It is started afresh for the next call. If the model is just slow here, ask the user to raise vision_timeout.")
	}
}

func (s *session) exchange(q protocol.Question, answer *protocol.Answer) error {
	// A worker that has gone cannot be written to, and reading then tells why.
	_ = json.NewEncoder(s.process.Stdin).Encode(q)
	err := s.answers.Read(answer)
	if err == nil {
		return answer.Check(q)
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	if err = s.process.Wait(); err == nil {
		err = fault.New(fault.ProgramFailed, "it ended without an answer. %s", s.process.Stderr())
	}
	return fault.About("the vision worker", err).WithHint("It is started afresh for the next call. If it was killed, memory may have run out.")
}
