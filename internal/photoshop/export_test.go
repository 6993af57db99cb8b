package photoshop

import (
	"time"

	"github.com/easel/easel/internal/photoshop/bridge"
)

func init() {
	// Even the suite's small pictures then travel in several bands.
	bandPixels = 2000
	renewal = 100 * time.Millisecond
	waits, listPatience = bridge.Waits{Dial: time.Minute, Handshake: time.Minute, Stop: time.Minute}, time.Minute
}
