package graph

import (
	"errors"
	"fmt"
	"slices"

	"github.com/easel/easel/internal/fault"
)

// A Problem is something wrong with a document.
type Problem struct {
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	// Node is the name of the node, and Path its id after those of the nodes around it.
	Node    string `json:"node,omitempty"`
	Path    string `json:"path,omitempty"`
	Input   string `json:"input,omitempty"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}

// Severity says whether a problem stops a render.
type Severity string

// A document with only warnings can be rendered.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Code names a kind of problem. Those of document.WiringKind are codes too.
type Code string

// The kinds of problem.
const (
	Malformed          Code = "malformed"
	BadParameter       Code = "bad_parameter"
	UnknownNode        Code = "unknown_node"
	UnknownInput       Code = "unknown_input"
	BadValue           Code = "bad_value"
	WrongType          Code = "wrong_type"
	InputCount         Code = "input_count"
	UnresolvedResource Code = "unresolved_resource"
	OutOfRange         Code = "out_of_range"
	ForbiddenNode      Code = "forbidden_node"
	UnusedNode         Code = "unused_node"
	Unpainted          Code = "unpainted"
)

// mostProblems bounds the errors, and separately the warnings, that are reported.
const mostProblems = 50

type problems struct{ errors, warnings []Problem }

func (p *problems) room(severity Severity) bool { return len(*p.of(severity)) < mostProblems }

func (p *problems) of(severity Severity) *[]Problem {
	if severity == Error {
		return &p.errors
	}
	return &p.warnings
}

func (p *problems) add(problem Problem) {
	if list := p.of(problem.Severity); p.room(problem.Severity) && !slices.Contains(*list, problem) {
		*list = append(*list, problem)
	}
}

// refusal carries all the errors of a document inside the fault that names the first.
type refusal []Problem

func (r refusal) Error() string {
	if len(r) == 1 {
		return r[0].Message
	}
	return fmt.Sprintf("%s That is the first of %d errors, which graphite_validate lists.", r[0].Message, len(r))
}

// Refusal returns an INVALID_GRAPH fault if any of the problems is an error, and otherwise nil.
func Refusal(found []Problem) error {
	failures := slices.DeleteFunc(slices.Clone(found), func(p Problem) bool { return p.Severity != Error })
	if len(failures) == 0 {
		return nil
	}
	return fault.New(fault.InvalidGraph, "%w", refusal(failures)).WithHint("%s", failures[0].Hint)
}

// Problems returns an error from Load, Parse or Expand as data.
func Problems(err error) []Problem {
	if failures, ok := errors.AsType[refusal](err); ok {
		return failures
	}
	cause, code := fault.From(err), Malformed
	if cause.Code == fault.InvalidArgument || cause.Code == fault.OutOfRange {
		code = BadParameter
	}
	return []Problem{{Severity: Error, Code: code, Message: cause.Message, Hint: cause.Hint}}
}
