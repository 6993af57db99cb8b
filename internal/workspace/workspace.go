// Package workspace is the only way to the user's files. It confines paths to the workspace folders, and makes
// each write or deletion whole and revertible.
//
// Confinement has two halves. Resolve follows every link and checks where the path ends up. Each operation then
// descends to that place from an [os.Root] and accepts no link at all, so one that is swapped in leads nowhere.
package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/easel/easel/internal/fault"
)

// Workspace is a set of folders. It is safe for concurrent use, also by several processes with one state folder.
type Workspace struct {
	roots   []*root
	state   string
	private []string
	// link makes a hard link. Tests replace it to stand for a file system that has none.
	link      func(dir *os.Root, from, to string) error
	spellings spellings
	lease     lease

	mu sync.Mutex
	// made holds the folders that were created for writes of which none is kept yet.
	made map[string]bool
}

type root struct {
	// dir has no link in it.
	dir    string
	handle *os.Root
	info   fs.FileInfo
}

// Open opens existing folders as the workspace, and clears up after any process that was killed while writing
// there. The state folder and the private paths are off limits, and need not exist.
func Open(dirs []string, state string, private ...string) (*Workspace, error) {
	if len(dirs) == 0 || state == "" {
		return nil, fault.New(fault.InvalidSettings, "a workspace folder and a state folder are needed")
	}
	w := &Workspace{link: (*os.Root).Link, made: map[string]bool{}}
	for i, path := range append([]string{state}, private...) {
		if path == "" {
			continue
		}
		names, err := w.namesOf(path)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			w.state = names[0]
		}
		w.private = append(w.private, names...)
	}
	for _, dir := range dirs {
		if err := w.addRoot(dir); err != nil {
			w.Close()
			return nil, err
		}
	}
	w.Sweep()
	return w, nil
}

// namesOf returns the absolute names that a path from the settings goes by, first the one with no link in it.
func (w *Workspace) namesOf(path string) ([]string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	named, target, err := (&walker{w: w, trusted: true}).walk("", absolute, false)
	return slices.Compact([]string{target, named, absolute}), err
}

func (w *Workspace) addRoot(given string) error {
	names, err := w.namesOf(given)
	if err != nil {
		return err
	}
	dir := names[0]
	if slices.Contains(w.Dirs(), dir) {
		return nil
	}
	if w.isPrivate(dir) {
		return fault.New(fault.InvalidSettings, "the workspace %s lies in Easel's own folder", given).
			WithHint("Choose another folder with --workspace, or move the state folder with --state.")
	}
	info, err := os.Stat(dir)
	if err != nil || !info.IsDir() {
		return fault.New(fault.InvalidSettings, "the workspace %s is not an existing folder", given).
			WithHint("Create the folder, or name another with --workspace.")
	}
	handle, err := os.OpenRoot(dir)
	if err != nil {
		return fault.New(fault.InvalidSettings, "the workspace cannot be opened: %w", err).
			WithHint("Check the folder's permissions, or name another with --workspace.")
	}
	w.roots = append(w.roots, &root{dir: dir, handle: handle, info: info})
	return nil
}

// State is the state folder.
func (w *Workspace) State() string { return w.state }

// Close releases the folders. Keep or revert every change first.
func (w *Workspace) Close() error {
	var err error
	for _, r := range w.roots {
		err = errors.Join(err, r.handle.Close())
	}
	return err
}

// Dirs returns the folders, absolute and with links followed. Relative paths start at the first.
func (w *Workspace) Dirs() []string {
	dirs := make([]string, len(w.roots))
	for i, r := range w.roots {
		dirs[i] = r.dir
	}
	return dirs
}

// Contains reports whether a path, with its links followed, lies in the workspace and is not off limits.
func (w *Workspace) Contains(absolute string) bool {
	if !filepath.IsAbs(absolute) {
		return false
	}
	_, err := w.confine(absolute, false)
	return err == nil
}

// isPrivate ignores letter case, as the file system may.
func (w *Workspace) isPrivate(path string) bool {
	folded := Fold(path)
	return isStaging(filepath.Base(folded)) ||
		slices.ContainsFunc(w.private, func(private string) bool { return within(Fold(private), folded) })
}

// identities recognises files under any name, such as a hard link or a Windows short name.
type identities []fs.FileInfo

func (w *Workspace) privateFiles() identities {
	var files identities
	for _, path := range w.private {
		if info, err := os.Stat(path); err == nil {
			files = append(files, info)
		}
	}
	return files
}

func (files identities) has(info fs.FileInfo) bool {
	return slices.ContainsFunc(files, func(file fs.FileInfo) bool { return os.SameFile(file, info) })
}

// within reports whether path is dir or lies below it. Both are clean and absolute.
func within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, separator)+separator)
}

const separator = string(filepath.Separator)

func (w *Workspace) outside(path string) error {
	return fault.New(fault.OutsideWorkspace, "%s leads outside the workspace (%s)", path, strings.Join(w.Dirs(), ", "))
}

func offLimits(path string) error {
	return fault.New(fault.OutsideWorkspace, "%s belongs to Easel's own settings, state or unfinished writes", path).
		WithHint("Use another path.")
}
