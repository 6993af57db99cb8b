package statefile

import (
	"errors"
	"io/fs"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Rename is [os.Rename], done [Patiently].
func Rename(from, to string) error { return Patiently(func() error { return os.Rename(from, to) }) }

// Remove is [os.Remove], done [Patiently].
func Remove(path string) error { return Patiently(func() error { return os.Remove(path) }) }

// Patiently repeats a step on a file for up to two seconds, while Windows refuses it because the file is open
// elsewhere. Another Easel that is reading it, a virus scanner and an indexer all let go soon.
func Patiently(step func() error) error {
	const sharingViolation = syscall.Errno(32)
	for deadline := time.Now().Add(2 * time.Second); ; time.Sleep(5 * time.Millisecond) {
		err := step()
		// A rename onto an open file is refused as if access were denied.
		held := runtime.GOOS == "windows" && (errors.Is(err, sharingViolation) || errors.Is(err, fs.ErrPermission))
		if !held || time.Now().After(deadline) {
			return err
		}
	}
}
