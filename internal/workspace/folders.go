package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/easel/easel/internal/fault"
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
		if w.made[at.path] {
			_ = w.removeFolder(at) // One that is in use stays.
		}
	}
}

// removeFolder removes an empty folder. The caller holds w.mu.
func (w *Workspace) removeFolder(at place) error {
	// Opening it proves that it is still a folder, and not a file that took its name.
	err := w.inFolder(at, func(*os.Root) error { return nil })
	if err == nil {
		err = w.remove(at)
	}
	if err == nil {
		delete(w.made, at.path)
	}
	return err
}

// removeIfEmpty leaves a folder that was written to after its deletion, since the write would have made it again.
func (w *Workspace) removeIfEmpty(at place) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := ignoreMissing(w.removeFolder(at)); err != nil && !errors.Is(err, fs.ErrExist) {
		return fault.About("all else was done, but the emptied folder "+at.path+" stays", err)
	}
	return nil
}

// IsFolder reports whether p is a folder, and not a link to one.
func (w *Workspace) IsFolder(p Path) bool {
	dir, info, err := w.find(p.named)
	if err != nil {
		return false
	}
	dir.Close()
	return info.IsDir()
}

// DeleteFolder removes a folder that is empty once the earlier changes are kept, which must happen first.
func (w *Workspace) DeleteFolder(p Path, earlier []*Change) (*Change, error) {
	info, err := w.findToDelete(p)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(w.roots, func(r *root) bool { return os.SameFile(r.info, info) }) {
		return nil, fault.New(fault.InvalidArgument, "%s is a workspace, and is never deleted", p).WithHint("Give only what is in it.")
	}
	going := map[string]*Change{}
	for _, c := range earlier {
		if c.folder {
			going[c.at.path] = c
		} else if c.backedUp {
			going[c.at.parent().child(c.backupName()).path] = c
		}
	}
	if err := w.checkEmpty(p.named, going); err != nil {
		return nil, fault.From(err)
	}
	return &Change{w: w, at: p.named, folder: true}, nil
}

// In reports whether the change is to something directly in a folder.
func (c *Change) In(folder Path) bool { return c.at.parent().path == folder.named.path }

// checkEmpty refuses a folder that holds more than what some changes will remove, which are given by that path.
func (w *Workspace) checkEmpty(at place, going map[string]*Change) error {
	return w.inFolder(at, func(dir *os.Root) error {
		file, err := dir.Open(".")
		if err != nil {
			return err
		}
		defer file.Close()
		names, err := file.Readdirnames(len(going) + 1)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		for _, name := range names {
			if c := going[at.child(name).path]; c == nil {
				return fault.New(fault.InvalidArgument, "the folder %s is not empty: it holds %q", at.path, name).
					WithHint("Give the files in it as well. files_list with that path and outputs: true lists Easel's own.")
			} else if c.folder {
				if err := w.checkEmpty(c.at, going); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
