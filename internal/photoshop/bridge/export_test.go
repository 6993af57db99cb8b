package bridge

import "time"

const MostStrangers = mostStrangers

func (b *Bridge) Waits() Waits { return b.waits }

// ExpireAfter sets how long the commands that follow may wait for their turn.
func (c *Conn) ExpireAfter(wait time.Duration) { c.waits.Start = wait }

// Port is 0 while none is open.
func (b *Bridge) Port() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.port == nil {
		return 0
	}
	return b.port.number
}
