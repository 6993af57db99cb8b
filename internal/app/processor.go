package app

func (a *App) addProcessors() {}
