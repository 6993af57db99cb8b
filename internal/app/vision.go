package app

import (
	"github.com/easel/easel/internal/vision"
	"github.com/easel/easel/internal/vision/worker"
)

func (a *App) addVision() {
	client := worker.New(a.Settings)
	a.editor.Vision = &vision.Finder{Worker: client}
	a.addTools(a.editor.VisionTools(), client.Probe)
	a.closers = append(a.closers, client.Close)
}
