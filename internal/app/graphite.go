package app

func (a *App) addGraphite() {}
