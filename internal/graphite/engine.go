package graphite

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/cli"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/graphite/graph"
	"github.com/easel/easel/internal/pixel"
)

type engineName string

const (
	builtinEngine engineName = "builtin"
	cliEngine     engineName = "cli"
)

// program is a document on one of the engines.
type program interface {
	Render(ctx context.Context, view builtin.View, seconds float64) (*pixel.Image, error)
	SVG(ctx context.Context, view builtin.View, seconds float64, w io.Writer) error
	Notes() []string
}

type external struct{ *cli.Program }

func (e external) Render(ctx context.Context, view builtin.View, seconds float64) (*pixel.Image, error) {
	return e.Program.Render(ctx, cli.View(view), seconds)
}

func (e external) SVG(ctx context.Context, view builtin.View, seconds float64, w io.Writer) error {
	return e.Program.SVG(ctx, cli.View(view), seconds, w)
}

// provenance says what drew a picture.
type provenance struct {
	Engine   engineName `json:"engine"`
	Revision string     `json:"revision"`
	// Quarantined is how graphene-cli crashed after it had written a valid file.
	Quarantined string `json:"quarantined,omitempty"`
}

// problems are those that count on the engine that will be used. The catalogue knows nothing of the inputs and types
// of another revision, so a document that needs one is left to that engine, apart from its wiring.
func (s *Toolset) problems(ctx context.Context, doc *document.Document, wanted engineName) []graph.Problem {
	problems := graph.Validate(doc)
	if wanted == builtinEngine || !slices.ContainsFunc(problems, func(p graph.Problem) bool { return p.Code == graph.UnknownNode }) {
		return problems
	}
	if build, err := s.build(ctx); err != nil || build.Pinned || !hasAll(build, doc) {
		return problems
	}
	return slices.DeleteFunc(problems, func(p graph.Problem) bool {
		return slices.Contains([]graph.Code{graph.UnknownNode, graph.InputCount, graph.WrongType, graph.BadValue, graph.OutOfRange}, p.Code)
	})
}

func hasAll(build cli.Build, doc *document.Document) bool {
	flat, err := doc.Flatten()
	return err == nil && !slices.ContainsFunc(flat.Steps, func(step *document.Step) bool {
		return catalog.Lookup(step.Node.Proto) == nil && !build.Has(step.Node.Proto)
	})
}

// onEngine calls use with the built-in engine, and again with the real one if that is needed. Some of what the first
// cannot do shows only as it draws.
func (s *Toolset) onEngine(ctx context.Context, doc *document.Document, wanted engineName, use func(program) error) (provenance, error) {
	var lacking error
	if wanted != cliEngine {
		own, err := builtin.Compile(doc, builtin.Options{Fonts: s.Fonts})
		if err == nil {
			err = use(own)
		}
		if fault.CodeOf(err) != fault.Unsupported || wanted == builtinEngine {
			return provenance{Engine: builtinEngine, Revision: catalog.Revision}, err
		}
		lacking = err
	}
	opened, err := s.CLI.Open(ctx, doc)
	if lacking != nil && fault.CodeOf(err) == fault.ProgramNotFound && !s.CLI.Configured() {
		err = fault.New(fault.Unsupported, "%s, and graphene-cli is not installed", strings.TrimSuffix(lacking.Error(), ".")).
			WithHint("Use the nodes that graphite_nodes marks builtin, or get the real engine. %s", fault.From(err).Hint)
	}
	if err != nil {
		return provenance{Engine: cliEngine}, err
	}
	err = use(external{opened})
	return provenance{cliEngine, opened.Revision(), opened.Crash()}, err
}
