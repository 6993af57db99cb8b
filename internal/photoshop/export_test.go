package photoshop

// Even the suite's small pictures then travel in several bands.
func init() { bandPixels = 2000 }
