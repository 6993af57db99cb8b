package app

import "github.com/easel/easel/internal/processor"

func (a *App) addProcessors() error {
	processors, err := processor.New(a.Settings, a.editor)
	a.addTools(processors.Tools(), processors.Parts)
	return err
}
