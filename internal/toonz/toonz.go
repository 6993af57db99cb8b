// Package toonz holds the tools for OpenToonz projects. Those that only read or copy files need no program.
package toonz

import (
	"context"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/health"
	"github.com/easel/easel/internal/toonz/program"
	"github.com/easel/easel/internal/typeset"
	"github.com/easel/easel/internal/workspace"
)

const toolset = "toonz"

// Toolset is what the tools work with.
type Toolset struct {
	Workspace *workspace.Workspace
	Limits    config.Limits
	Fonts     *typeset.Library
	Programs  *program.Programs
}

// Tools returns the toolset's tools.
func (t *Toolset) Tools() []*command.Tool {
	tools := append([]*command.Tool{t.listTool(), t.inspectTool(), t.validateTool(), t.collectTool()}, t.renderTools()...)
	for _, tool := range tools {
		tool.Toolset = toolset
	}
	return tools
}

// checker returns a fresh view of the workspace, for one call.
func (t *Toolset) checker(ctx context.Context) *health.Checker {
	return health.New(disk.New(ctx, t.Workspace, t.Limits))
}
