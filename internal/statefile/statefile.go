// Package statefile keeps files in the state folder, which processes share. It replaces them in one step, so that none
// reads half of one, locks them, and clears old ones away.
package statefile

import (
	"crypto/rand"
	"errors"
	"os"
)

// Replace leaves either the old content or the new, even if the process is killed. The caller holds a lock on the file.
func Replace(path string, data []byte) error { return replace(path, path+".new", data, nil) }

// ReplaceDurably is Replace that also outlasts a power cut, and waits for the disk.
func ReplaceDurably(path string, data []byte) error {
	return replace(path, path+".new", data, (*os.File).Sync)
}

// ReplaceUnlocked is Replace for a file that several may write at once.
func ReplaceUnlocked(path string, data []byte) error { return ReplaceWith(path, data, nil) }

// ReplaceWith is ReplaceUnlocked with a last step on the new file, which is private until then. If that fails, the
// old one stays.
func ReplaceWith(path string, data []byte, finish func(*os.File) error) error {
	return replace(path, path+"."+rand.Text()+".new", data, finish)
}

func replace(path, staged string, data []byte, finish func(*os.File) error) error {
	const private = 0o600
	file, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, private)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && finish != nil {
		err = finish(file)
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = Rename(staged, path)
	}
	if err != nil {
		_ = os.Remove(staged) // The first failure is the one to tell of.
	}
	return err
}
