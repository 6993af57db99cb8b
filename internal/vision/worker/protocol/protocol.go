// Package protocol is what Easel and a vision worker say to each other: one JSON object a line, on the worker's
// standard input and output, each question followed by its answer. docs/vision-protocol.md describes it.
package protocol

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"

	"github.com/easel/easel/internal/fault"
)

// The protocol's version and bounds.
const (
	Version = 1
	// MaxSide is the longest side of a picture, and so of a mask. Models look at about 1024 pixels square, which
	// this leaves to both sides of a 3:2 photo.
	MaxSide       = 1536
	MaxCandidates = 24
	MaxPoints     = 64
	MaxPrompt     = 300
	MaxLine       = 32 << 20
)

// Kind is a way to say what is meant in a picture.
type Kind string

// The kinds. Subject is a request that says nothing.
const (
	Words   Kind = "words"
	Points  Kind = "points"
	Box     Kind = "box"
	Subject Kind = "subject"
)

// Kinds lists them all.
var Kinds = []Kind{Words, Points, Box, Subject}

// Question has an ID and one other field.
type Question struct {
	ID    int    `json:"id"`
	Hello *Hello `json:"hello,omitempty"`
	// Picture is an 8-bit RGB PNG, which the requests after it are about.
	Picture []byte   `json:"picture,omitempty"`
	Segment *Request `json:"segment,omitempty"`
}

// Auto leaves a device, a precision or offloading to the worker.
const Auto = "auto"

// Hello is the first question, and carries the user's settings.
type Hello struct {
	Protocol  int    `json:"protocol"`
	Device    string `json:"device"`
	Precision string `json:"precision"`
	Offload   string `json:"offload"`
	ReserveMB int    `json:"reserve_mb"`
}

// Request says what to find. Coordinates are continuous: the first pixel covers (0, 0) to (1, 1).
type Request struct {
	Prompt string  `json:"prompt,omitempty"`
	Points []Point `json:"points,omitempty"`
	// Box is left, top, right and bottom.
	Box          *[4]float64 `json:"box,omitempty"`
	Threshold    float64     `json:"threshold,omitempty"`
	Slope        float64     `json:"slope,omitempty"`
	MaxInstances int         `json:"max_instances"`
}

// Point lies on the thing that is meant, or else on something to exclude.
type Point struct {
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
	Exclude bool    `json:"exclude,omitempty"`
}

// Kinds lists what a worker must serve to answer the request.
func (r Request) Kinds() (kinds []Kind) {
	for i, used := range []bool{r.Prompt != "", len(r.Points) > 0, r.Box != nil} {
		if used {
			kinds = append(kinds, Kinds[i])
		}
	}
	if kinds == nil {
		return []Kind{Subject}
	}
	return kinds
}

// Answer has the ID of its question, and either an error or the fields that the question calls for.
type Answer struct {
	ID    int      `json:"id"`
	Error *Failure `json:"error,omitempty"`

	Protocol int    `json:"protocol,omitempty"`
	Serves   []Kind `json:"serves,omitempty"`

	Model      string     `json:"model,omitempty"`
	Candidates Candidates `json:"candidates,omitempty"`
	Placement  *Placement `json:"placement,omitempty"`
}

// Failure is an error after which the worker goes on.
type Failure struct {
	Code    fault.Code `json:"code"`
	Message string     `json:"message"`
	Hint    string     `json:"hint,omitempty"`
}

// Candidates are the things found.
type Candidates []Candidate

// Candidate is one thing found.
type Candidate struct {
	Score *float64 `json:"score"`
	// Mask is an 8-bit grey PNG of the picture's size.
	Mask []byte `json:"mask"`
}

// Placement says where a model ran, and why there.
type Placement struct {
	Device    string `json:"device"`
	Precision string `json:"precision"`
	Offloaded bool   `json:"offloaded,omitempty"`
	Reason    string `json:"reason"`
	PeakMB    int    `json:"peak_mb,omitempty"`
	PeakGPUMB int    `json:"peak_gpu_mb,omitempty"`
}

// Reader reads messages.
type Reader struct{ lines *bufio.Scanner }

// NewReader returns a reader that holds MaxLine bytes at most.
func NewReader(r io.Reader) Reader {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, MaxLine)
	return Reader{lines}
}

// Read decodes the next line. It returns io.EOF once the other side has gone.
func (r Reader) Read(message any) error {
	if !r.lines.Scan() {
		if errors.Is(r.lines.Err(), bufio.ErrTooLong) {
			return broken("a line of more than %d MB", MaxLine>>20)
		}
		return io.EOF
	}
	if err := json.Unmarshal(r.lines.Bytes(), message); err != nil {
		return broken("a line that is not a message, starting %.80q (%.200v)", r.lines.Bytes(), err)
	}
	return nil
}

func broken(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidOutput, "the vision worker sent "+format, args...).
		WithHint("It is started afresh for the next call. A worker prints only answers to stdout, and all else to stderr.")
}
