package app

import (
	"github.com/easel/easel/internal/photoshop"
	photoshoptools "github.com/easel/easel/internal/photoshop/tools"
	"github.com/easel/easel/internal/photoshop/window"
)

func (a *App) addPhotoshop() {
	h := photoshop.New(a.Settings, a.workspace, a.Events)
	a.addHosts(h)
	a.addTools((&photoshoptools.Toolset{Editor: a.editor, Host: h, Capture: window.Capture}).Tools())
	a.closers = append(a.closers, h.Close)
}
