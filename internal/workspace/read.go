package workspace

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/easel/easel/internal/fault"
)

// Read opens a regular file.
func (w *Workspace) Read(p Path) (*os.File, error) {
	dir, info, err := w.find(p.target)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return openRegular(dir, p.target, info)
}

// find opens the folder that holds something, and describes that thing without following a link.
func (w *Workspace) find(at place) (*os.Root, fs.FileInfo, error) {
	if at.root == nil {
		return nil, nil, errNoPath()
	}
	dir, err := w.openFolder(at.parent(), false)
	if err != nil {
		return nil, nil, w.explain(at, err)
	}
	info, err := w.lstat(dir, at)
	if err != nil {
		dir.Close()
		return nil, nil, w.explain(at, err)
	}
	return dir, info, nil
}

func (w *Workspace) lstat(dir *os.Root, at place) (fs.FileInfo, error) {
	info, err := dir.Lstat(at.base())
	if err == nil && w.privateFiles().has(info) {
		return nil, offLimits(at.path)
	}
	return info, err
}

// openFolder descends to a folder through real folders alone.
func (w *Workspace) openFolder(at place, create bool) (*os.Root, error) {
	if at.path == at.root.dir {
		// The handle follows a folder that moves, and the paths in the answers would not.
		if info, err := os.Stat(at.path); err != nil || !os.SameFile(info, at.root.info) {
			return nil, fault.New(fault.IO, "the workspace %s was moved, removed or replaced after Easel started", at.path).
				WithHint("Ask the user to restart Easel.")
		}
		return at.root.handle.OpenRoot(".")
	}
	parent, err := w.openFolder(at.parent(), create)
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	if create {
		if err := w.makeFolder(parent, at); err != nil {
			return nil, err
		}
	}
	return w.enter(parent, at)
}

// enter opens a folder in its parent. One that is removed and made again meanwhile is no link, so it looks again.
func (w *Workspace) enter(parent *os.Root, at place) (*os.Root, error) {
	for range attempts {
		info, err := w.lstat(parent, at)
		switch {
		case err != nil:
			return nil, err
		case info.Mode()&fs.ModeSymlink != 0:
			return nil, swapped(at)
		case !info.IsDir():
			return nil, fault.New(fault.InvalidArgument, "%s is a file, not a folder", at.path)
		}
		dir, err := parent.OpenRoot(at.base())
		if err != nil {
			return nil, err
		}
		if opened, err := dir.Stat("."); err == nil && os.SameFile(info, opened) {
			return dir, nil
		}
		dir.Close()
	}
	return nil, swapped(at)
}

// openRegular opens the file that info describes, or the one that an app has just saved in its place.
func openRegular(dir *os.Root, at place, info fs.FileInfo) (*os.File, error) {
	for range attempts {
		if err := checkRegular(at, info); err != nil {
			return nil, err
		}
		// Without O_NONBLOCK, a FIFO that took the file's place would wait for a writer.
		file, err := dir.OpenFile(at.base(), os.O_RDONLY|syscall.O_NONBLOCK, 0)
		if err != nil {
			return nil, fault.About(at.path, err)
		}
		if opened, err := file.Stat(); err == nil && os.SameFile(info, opened) && checkRegular(at, opened) == nil {
			return file, nil
		}
		file.Close()
		if info, err = dir.Lstat(at.base()); err != nil {
			return nil, fault.About(at.path, err)
		}
	}
	return nil, swapped(at)
}

// attempts bounds the repeats of a step that another process can undo.
const attempts = 20

func checkRegular(at place, info fs.FileInfo) error {
	switch mode := info.Mode(); {
	case mode&fs.ModeSymlink != 0:
		return swapped(at)
	case mode.IsDir():
		return isFolder(at)
	// Windows calls the placeholders of cloud drives irregular, but they read as files.
	case mode.Type()&^fs.ModeIrregular != 0:
		return fault.New(fault.InvalidArgument, "%s is a pipe, socket or device, not a file", at.path)
	}
	return nil
}

// explain turns a missing file into FILE_NOT_FOUND, with the nearest name to the first part that is missing.
func (w *Workspace) explain(at place, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	missing := at
	for missing != missing.parent() && !exists(missing.parent().path) {
		missing = missing.parent()
	}
	e := fault.New(fault.FileNotFound, "%s does not exist", at.path)
	if missing != at {
		e = fault.New(fault.FileNotFound, "%s does not exist, nor does the folder %s", at.path, missing.path)
	}
	names := slices.DeleteFunc(w.names(missing.parent()), isHidden)
	slices.Sort(names)
	if closest := fault.Closest(missing.base(), names); closest != "" && !w.isPrivate(missing.parent().child(closest).path) {
		e = e.Suggest(closest, []string{closest})
	}
	return e
}

// names returns the names in a folder, or none if it cannot be read. They only serve guesses, so a vast folder
// is cut short.
func (w *Workspace) names(at place) []string {
	const most = 200_000
	dir, err := w.openFolder(at, false)
	if err != nil {
		return nil
	}
	defer dir.Close()
	file, err := dir.Open(".")
	if err != nil {
		return nil
	}
	defer file.Close()
	names, _ := file.Readdirnames(most)
	return names
}

func errNoPath() error { return fault.New(fault.InvalidArgument, "a path is needed") }

func isFolder(at place) error {
	return fault.New(fault.InvalidArgument, "%s is a folder, not a file", at.path).WithHint("Give the path of a file.")
}

func swapped(at place) error {
	return fault.New(fault.OutsideWorkspace, "%s was replaced after its path was checked", at.path).WithHint("Call again.")
}
