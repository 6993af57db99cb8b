package photoshop

import "time"

func init() {
	// Even the suite's small pictures then travel in several bands.
	bandPixels = 2000
	renewal = 100 * time.Millisecond
}
