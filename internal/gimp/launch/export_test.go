package launch

// CutLifeline is all that a headless GIMP notices of Easel's death where no signal tells it.
func (l *Launcher) CutLifeline() error {
	own := l.own.Load()
	own.lifeline.Close()
	return own.process.Wait()
}
