// Package graphite is the toolset for procedural art. A template, a graph or a .graphite document is drawn by the
// built-in engine or by Graphite's own, and both feed the same writers, so a request means the same on either.
package graphite

import (
	"context"
	"fmt"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/cli"
	"github.com/easel/easel/internal/typeset"
	"github.com/easel/easel/internal/workspace"
)

// Toolset holds what the tools share.
type Toolset struct {
	Workspace *workspace.Workspace
	Fonts     *typeset.Library
	Limits    config.Limits
	CLI       *cli.Engine
	// MayRun says that the level external is allowed. Without it, the CLI is not even asked for its nodes.
	MayRun bool
}

func (s *Toolset) build(ctx context.Context) (cli.Build, error) {
	if !s.MayRun {
		return cli.Build{}, fault.New(fault.PermissionDenied, "running graphene-cli needs the level %q, which is not allowed", config.External)
	}
	return s.CLI.Build(ctx)
}

// Tools declares the tools.
func (s *Toolset) Tools() []*command.Tool {
	tools := []*command.Tool{s.renderTool(), s.variantsTool(), s.validateTool(), s.templatesTool(), s.nodesTool()}
	for _, tool := range tools {
		tool.Toolset = "graphite"
	}
	return tools
}

// Probe describes both engines.
func (s *Toolset) Probe(ctx context.Context) []command.Part {
	supported := 0
	for _, node := range catalog.All() {
		if builtin.Supports(node.ID) {
			supported++
		}
	}
	own := command.Part{
		Kind: "engine", Name: "graphite builtin", Available: true,
		Detail: fmt.Sprintf("draws %d of the %d nodes of Graphite %s", supported, len(catalog.All()), catalog.Revision),
	}
	external := command.Part{Kind: "engine", Name: "graphite cli"}
	switch build, err := s.build(ctx); {
	case err != nil:
		external.Detail, external.Hint = err.Error(), fault.From(err).Hint
	case build.Pinned:
		external.Available, external.Detail = true, fmt.Sprintf("%s, with the nodes of Graphite %s", build.Path, catalog.Revision)
	default:
		external.Available, external.Detail = true, fmt.Sprintf("%s, with %d nodes of another revision than %s", build.Path, len(build.Identifiers), catalog.Revision)
	}
	return []command.Part{own, external}
}
