package app

func (a *App) addPhotoshop() {}
