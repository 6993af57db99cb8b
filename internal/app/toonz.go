package app

func (a *App) addToonz() {}
