package app

import (
	"slices"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/graphite"
	"github.com/easel/easel/internal/graphite/cli"
)

func (a *App) addGraphite() {
	toolset := &graphite.Toolset{
		Workspace: a.workspace, Fonts: a.fonts, Limits: a.Settings.Limits,
		CLI: cli.New(a.Settings.Graphite, a.Settings.State), MayRun: slices.Contains(a.Settings.Allow, config.External),
	}
	a.addTools(toolset.Tools(), toolset.Probe)
}
