package app

func (a *App) addVision() {}
