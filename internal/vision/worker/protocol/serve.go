package protocol

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"image"
	"image/png"
	"io"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// Worker is the side that answers.
type Worker interface {
	// Greet takes the settings, and returns what the worker serves.
	Greet(hello Hello) ([]Kind, error)
	// Segment is given the same picture, by address, for as long as that has not changed.
	Segment(ctx context.Context, picture *pixel.Image, r Request) (Answer, error)
}

// Serve answers questions until the input ends.
func Serve(ctx context.Context, w Worker, in io.Reader, out io.Writer) error {
	s := server{worker: w}
	for reader := NewReader(in); ; {
		var q Question
		if err := reader.Read(&q); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fault.New(fault.InvalidArgument, "the input is not a question of protocol %d", Version).WithHint("Easel starts the worker itself.")
		}
		answer, err := s.answer(ctx, q)
		if err != nil {
			e := fault.From(err)
			answer = Answer{Error: &Failure{Code: e.Code, Message: e.Message, Hint: e.Hint}}
		}
		answer.ID = q.ID
		if err := json.NewEncoder(out).Encode(answer); err != nil {
			return err
		}
	}
}

type server struct {
	worker  Worker
	picture *pixel.Image
}

func (s *server) answer(ctx context.Context, q Question) (Answer, error) {
	switch {
	case q.Hello != nil:
		serves, err := s.worker.Greet(*q.Hello)
		return Answer{Protocol: Version, Serves: serves}, err
	case q.Picture != nil:
		s.picture = nil
		decoded, err := codec.Decode(ctx, bytes.NewReader(q.Picture), int64(len(q.Picture)), func(h codec.Header) error {
			if max(h.Size.X, h.Size.Y) > MaxSide {
				return fault.New(fault.LimitExceeded, "the picture has a side of more than %d pixels", MaxSide)
			}
			return nil
		})
		if err == nil {
			s.picture = decoded.Image
		}
		return Answer{}, err
	case q.Segment != nil && s.picture != nil:
		return s.worker.Segment(ctx, s.picture, *q.Segment)
	}
	return Answer{}, fault.New(fault.InvalidArgument, "question %d is of no known kind, or came before a picture", q.ID)
}

// NewCandidate encodes a mask.
func NewCandidate(score float64, mask *image.Gray) (Candidate, error) {
	var encoded bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&encoded, mask)
	return Candidate{Score: &score, Mask: encoded.Bytes()}, err
}
