// Package app puts Easel together from its settings.
package app

import (
	"cmp"
	"path/filepath"
	"runtime/debug"
	"slices"

	"github.com/easel/easel/internal/canvas"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/core"
	"github.com/easel/easel/internal/edit"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/extension"
	"github.com/easel/easel/internal/gimp"
	gimptools "github.com/easel/easel/internal/gimp/tools"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/typeset"
	"github.com/easel/easel/internal/workflow"
	"github.com/easel/easel/internal/workspace"
)

// App is a running Easel.
type App struct {
	*command.Dispatcher
	Settings   config.Settings
	Events     *event.Log
	Extensions *extension.Loader

	workspace *workspace.Workspace
	jobs      job.Runner
	fonts     *typeset.Library
	editor    *edit.Editor
	core      *core.Core
	tools     []*command.Tool
	closers   []func()
}

// New does no slow work: fonts, documents and apps are reached when a call first needs them.
func New(settings config.Settings) (*App, error) {
	files, err := workspace.Open(settings.Workspaces, settings.State, settings.Private()...)
	if err != nil {
		return nil, err
	}
	a := &App{Settings: settings, Events: &event.Log{}, workspace: files}
	a.fonts = typeset.NewLibrary(filepath.Join(settings.State, "fonts"), settings.Fonts)
	a.editor = &edit.Editor{Workspace: files, Fonts: a.fonts, Limits: settings.Limits, Events: a.Events}
	a.core = &core.Core{Version: Version(), Settings: settings, Workspace: files, Jobs: &a.jobs, Events: a.Events}
	a.addHosts(canvas.New(settings.State, files, a.fonts, settings.Limits))
	workflows := &workflow.Toolset{Settings: settings, Workspace: files}
	a.core.Workflows = workflows.Parts
	a.tools = slices.Concat(a.core.Tools(), workflows.Tools(), a.editor.Tools())
	a.addVision()
	a.addGIMP()
	a.addPhotoshop()
	a.addGraphite()
	a.addToonz()
	if err = a.addProcessors(); err == nil {
		a.Dispatcher, err = command.NewDispatcher(a.tools, settings, files, &a.jobs, a.Events)
	}
	if err != nil {
		a.Close()
		return nil, err
	}
	a.Extensions = &extension.Loader{Settings: settings, Events: a.Events}
	a.Extensions.Start(a.Dispatcher, a.tools)
	a.core.Extensions = a.Extensions.Parts
	return a, nil
}

func (a *App) addHosts(hosts ...host.Host) {
	a.editor.Hosts = append(a.editor.Hosts, hosts...)
	a.core.Hosts = a.editor.Hosts
}

// addTools also takes what status is to say of the programs and models behind them.
func (a *App) addTools(tools []*command.Tool, probes ...command.Probe) {
	a.tools = append(a.tools, tools...)
	a.core.Probes = append(a.core.Probes, probes...)
}

func (a *App) addGIMP() {
	adapter := gimp.New(a.Settings, a.workspace, a.fonts)
	a.addHosts(adapter.Hosts()...)
	a.addTools((&gimptools.Toolset{Editor: a.editor, Channel: adapter.Channel}).Tools())
	a.closers = append(a.closers, adapter.Close)
}

// Cancel ends all calls and jobs, waits until they have rolled back, and refuses more.
func (a *App) Cancel() { a.jobs.Close() }

// Close cancels everything, keeps what is open in a headless GIMP and ends it, and lets go of the workspace.
func (a *App) Close() {
	a.Cancel()
	for _, end := range a.closers {
		end()
	}
	_ = a.workspace.Close() // Only folders that were open for reading.
}

// Version is the module's version, as the Go toolchain recorded it.
func Version() string {
	var version string
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		version = info.Main.Version
	}
	return cmp.Or(version, "v0.0.0-dev")
}
