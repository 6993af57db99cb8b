// Package scratch makes the private folders in which other programs work. One that a killed Easel left behind is
// removed when the next is made.
package scratch

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
)

// Folder is an empty folder in the state folder. It is in use for as long as its process holds a lock beside it.
type Folder struct {
	Path string
	lock *flock.Flock
}

// New makes a folder. Remove it after use.
func New(state string) (_ *Folder, err error) {
	defer func() {
		if err != nil {
			err = fault.New(fault.IO, "no scratch folder can be made in the state folder: %w", err)
		}
	}()
	all := filepath.Join(state, "scratch")
	if err := os.MkdirAll(all, 0o700); err != nil {
		return nil, err
	}
	// This keeps a sweep from finding a folder before it is locked.
	turn := flock.New(all + ".lock")
	if err := turn.Lock(); err != nil {
		return nil, err
	}
	defer turn.Close()
	entries, _ := os.ReadDir(all)
	for _, entry := range entries {
		left := at(filepath.Join(all, entry.Name()))
		if dead, _ := left.lock.TryLock(); dead {
			left.Remove()
		}
	}
	dir, err := os.MkdirTemp(all, "")
	if err != nil {
		return nil, err
	}
	folder := at(dir)
	if err := errors.Join(folder.lock.Lock(), os.Mkdir(folder.Path, 0o700)); err != nil {
		folder.Remove()
		return nil, err
	}
	return folder, nil
}

func at(dir string) *Folder {
	return &Folder{filepath.Join(dir, "files"), flock.New(filepath.Join(dir, "lock"))}
}

// Remove deletes the folder with all that is in it. What cannot be deleted now is left for the next sweep.
func (f *Folder) Remove() {
	_ = os.RemoveAll(f.Path)
	f.lock.Close()
	_ = os.RemoveAll(filepath.Dir(f.Path))
}
