package workspace

import (
	"errors"
	"io/fs"
	"os"
)

func (w *Workspace) inFolder(at place, do func(dir *os.Root) error) error {
	dir, err := w.openFolder(at, false)
	if err != nil {
		return err
	}
	defer dir.Close()
	return do(dir)
}

// remove removes a file or an empty folder, if it is there.
func (w *Workspace) remove(at place) error {
	return ignoreMissing(w.inFolder(at.parent(), func(dir *os.Root) error { return dir.Remove(at.base()) }))
}

// makeFolder notes a new folder in the workspace rather than in the change, so that whichever of several writes
// into it fails last can remove it. The caller holds w.mu.
func (w *Workspace) makeFolder(parent *os.Root, at place) error {
	err := parent.Mkdir(at.base(), 0o777)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err == nil {
		w.made[at.path] = true
	}
	return err
}

// keepFolders makes a folder and those above it permanent.
func (w *Workspace) keepFolders(at place) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; at != at.parent(); at = at.parent() {
		delete(w.made, at.path)
	}
}

// dropFolders removes a folder and those above it, as far as they were made for writes and are empty.
func (w *Workspace) dropFolders(at place) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for ; at != at.parent(); at = at.parent() {
		// Opening it proves that it is still a folder, and not a file that took its name.
		if w.made[at.path] && w.inFolder(at, func(*os.Root) error { return nil }) == nil && w.remove(at) == nil {
			delete(w.made, at.path)
		}
	}
}
