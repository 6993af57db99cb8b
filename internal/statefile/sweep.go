package statefile

import (
	"os"
	"path/filepath"
	"time"
)

// Sweep removes whatever in a folder has not changed for some time. What it cannot remove waits for the next sweep.
func Sweep(dir string, life time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > life {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
