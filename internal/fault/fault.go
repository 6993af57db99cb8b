// Package fault is the one error type that reaches callers: a stable code, the cause and the next step.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"
)

// Error is a failure as a caller sees it.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Candidates are the values that could have been meant.
	Candidates []string `json:"candidates,omitempty"`
	// Step is the failed step of a batch, counted from 1.
	Step int `json:"step,omitempty"`

	cause error
}

// New returns an error with the code's usual hint. The format accepts %w.
func New(code Code, format string, args ...any) *Error {
	cause := fmt.Errorf(format, args...)
	e := &Error{Code: code, Message: cause.Error(), cause: cause}
	if i := slices.IndexFunc(Catalog, func(entry Entry) bool { return entry.Code == code }); i >= 0 {
		e.Hint = Catalog[i].Hint
	}
	return e
}

// WithHint replaces the hint.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithCandidates lists what could have been meant.
func (e *Error) WithCandidates(candidates []string) *Error {
	const most = 20
	e.Candidates = candidates[:min(len(candidates), most)]
	return e
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.cause }

// From gives any error a code. One that nobody classified is a fault in Easel.
func From(err error) *Error {
	var (
		known   *Error
		pathErr *fs.PathError
		linkErr *os.LinkError
		errno   syscall.Errno
	)
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, context.Canceled):
		return New(Cancelled, "the call was cancelled")
	case errors.Is(err, context.DeadlineExceeded):
		return New(Timeout, "the call ran past its deadline")
	case errors.As(err, &pathErr), errors.As(err, &linkErr), errors.As(err, &errno):
		return New(IO, "%w", err)
	default:
		return New(Internal, "%w", err)
	}
}

// About returns a copy of err whose message starts with what it concerns, such as a file name.
func About(subject string, err error) *Error {
	e := *From(err)
	e.Message = subject + ": " + e.Message
	return &e
}

// CodeOf returns the code of err, or "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return From(err).Code
}
