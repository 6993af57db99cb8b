package graphite

import (
	"io"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/graphite/graph"
)

type validateArgs struct {
	subject
	Engine engineName `json:"engine" enum:"builtin,cli" doc:"Also have it evaluate the document."`
}

type artboard struct {
	Name   string  `json:"name"`
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

type verdict struct {
	Valid     bool            `json:"valid"`
	Problems  []graph.Problem `json:"problems"`
	Artboards []artboard      `json:"artboards,omitempty"`
	// NeedsCLI is what the built-in engine cannot draw.
	NeedsCLI []string `json:"needs_cli,omitempty"`
	// Checked is the engine that evaluated it, which happens only if there was no other error.
	Checked *provenance `json:"engine_check,omitempty"`
}

func (s *Toolset) validateTool() *command.Tool {
	return command.Define(command.Info{
		Name: "graphite_validate", Title: "Check a graph", Level: config.Read, Worst: config.External,
		Description: "List the problems and artboards of what graphite_render would draw.",
	}, func(call *command.Call, a validateArgs) (any, error) {
		if a.Engine == cliEngine {
			if err := call.Require(config.External, "running graphene-cli"); err != nil {
				return nil, err
			}
		}
		_, text, err := s.read(a.subject)
		if err != nil {
			return nil, err
		}
		doc, _, err := graph.Load(text, a.Params)
		if err != nil {
			return verdict{Problems: graph.Problems(err)}, nil
		}
		return s.validate(call, doc, a.Engine)
	})
}

func (s *Toolset) validate(call *command.Call, doc *document.Document, wanted engineName) (verdict, error) {
	v := verdict{Problems: append([]graph.Problem{}, s.problems(call, doc, wanted)...)}
	if v.Valid = graph.Refusal(v.Problems) == nil; !v.Valid {
		return v, nil
	}
	v.NeedsCLI = builtin.Unsupported(doc)
	for _, board := range doc.Artboards() {
		v.Artboards = append(v.Artboards, artboard{board.Name, board.Location[0], board.Location[1], board.Size[0], board.Size[1]})
	}
	if wanted == "" {
		return v, nil
	}
	// graphene-cli's own compile command lets unknown nodes and wrong types pass, so the check is a small export.
	checked, err := s.onEngine(call, doc, wanted, func(engine program) error {
		return engine.SVG(call, builtin.View{Width: 16, Height: 16}, 0, io.Discard)
	})
	switch v.Checked = &checked; fault.CodeOf(err) {
	case fault.InvalidGraph, fault.Unsupported, fault.LimitExceeded, fault.VersionMismatch, fault.FontNotFound:
		cause := fault.From(err)
		v.Valid, v.Problems = false, append([]graph.Problem{{Severity: graph.Error, Code: "engine", Message: cause.Message, Hint: cause.Hint}}, v.Problems...)
		return v, nil
	}
	return v, err
}
