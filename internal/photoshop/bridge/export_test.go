package bridge

import (
	"cmp"
	"time"
)

const MostStrangers = mostStrangers

// Waits shortens what a test would otherwise sit out. A zero leaves one as it is.
type Waits struct{ Dial, Handshake, Start, Stop time.Duration }

func (b *Bridge) Hurry(w Waits) {
	b.waits = waits{
		dial: cmp.Or(w.Dial, b.waits.dial), handshake: cmp.Or(w.Handshake, b.waits.handshake),
		start: cmp.Or(w.Start, b.waits.start), stop: cmp.Or(w.Stop, b.waits.stop), call: b.waits.call,
	}
}

// Port is 0 while none is open.
func (b *Bridge) Port() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.port == nil {
		return 0
	}
	return b.port.number
}
