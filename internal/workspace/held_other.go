//go:build !windows

package workspace

// awaitRelease has nothing to wait for where an open file can be replaced.
func awaitRelease(place) error { return nil }
