package app

import (
	"github.com/easel/easel/internal/toonz"
	"github.com/easel/easel/internal/toonz/program"
)

func (a *App) addToonz() {
	programs := &program.Programs{Settings: a.Settings.Toonz, State: a.Settings.State}
	tools := &toonz.Toolset{Workspace: a.workspace, Limits: a.Settings.Limits, Fonts: a.fonts, Programs: programs}
	a.addTools(tools.Tools(), programs.Probe)
}
