package extension

// Reload is what Watch does each second.
func (l *Loader) Reload() { l.reload() }
