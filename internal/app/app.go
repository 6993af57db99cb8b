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
	"github.com/easel/easel/internal/gimp"
	gimptools "github.com/easel/easel/internal/gimp/tools"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/typeset"
	"github.com/easel/easel/internal/workspace"
)

// App is a running Easel.
type App struct {
	*command.Dispatcher
	Settings config.Settings

	workspace *workspace.Workspace
	jobs      job.Runner
	gimp      *gimp.Adapter
}

// New does no slow work: fonts, documents and apps are reached when a call first needs them.
func New(settings config.Settings) (*App, error) {
	files, err := workspace.Open(settings.Workspaces, settings.State, settings.Private()...)
	if err != nil {
		return nil, err
	}
	a := &App{Settings: settings, workspace: files}
	fonts := typeset.NewLibrary(filepath.Join(settings.State, "fonts"), settings.Fonts)
	a.gimp = gimp.New(settings, files, fonts)
	hosts := append([]host.Host{canvas.New(settings.State, files, fonts, settings.Limits)}, a.gimp.Hosts()...)
	editor := &edit.Editor{Hosts: hosts, Workspace: files, Fonts: fonts, Limits: settings.Limits}
	tools := slices.Concat(
		(&core.Core{Version: Version(), Settings: settings, Workspace: files, Jobs: &a.jobs, Hosts: hosts}).Tools(),
		editor.Tools(),
		(&gimptools.Toolset{Editor: editor, Channel: a.gimp.Channel}).Tools(),
	)
	if a.Dispatcher, err = command.NewDispatcher(tools, settings, files, &a.jobs); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// Cancel ends all calls and jobs, waits until they have rolled back, and refuses more.
func (a *App) Cancel() { a.jobs.Close() }

// Close cancels everything, keeps what is open in a headless GIMP and ends it, and lets go of the workspace.
func (a *App) Close() {
	a.Cancel()
	a.gimp.Close()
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
