// Package disk shows the workspace as OpenToonz would see it during one call. It reads each folder once, however
// many scenes ask about it, and opens nothing outside the workspace.
package disk

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/tnz"
	"github.com/easel/easel/internal/workspace"
)

// View is the workspace for the length of a call. It is safe for concurrent use.
type View struct {
	Limits config.Limits

	ctx       context.Context
	workspace *workspace.Workspace
	places    Memo[string, Place]
	folders   Memo[string, *Folder]
}

// New returns a view that has read nothing yet.
func New(ctx context.Context, files *workspace.Workspace, limits config.Limits) *View {
	return &View{Limits: limits, ctx: ctx, workspace: files}
}

// Err returns an error once the call is cancelled. Folders look empty from then on, so check it before trusting that
// something is absent.
func (v *View) Err() error { return v.ctx.Err() }

// Roots returns the workspace's folders.
func (v *View) Roots() []string { return v.workspace.Dirs() }

// Memo computes each key's value once. The zero value is ready, and safe for concurrent use.
type Memo[K comparable, V any] struct{ values sync.Map }

// Get returns the key's value, computing it if this is the first time.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	value, found := m.values.Load(key)
	if !found {
		value, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return value.(func() V)()
}

// State says what a path leads to.
type State int

// The states.
const (
	Absent State = iota
	Present
	Outside
)

// Place is where a path leads.
type Place struct {
	State State
	// Path is spelled as on the disk, as far as it exists. A folder's has no link in it.
	Path string
	Dir  bool
	// Respelled is set if a name was found only in another letter case or Unicode form.
	Respelled bool
	// Err is set if a folder on the way could not be read.
	Err error
}

const separator = string(filepath.Separator)

// Find follows an absolute path name by name, as the system would, so that ".." after a link cannot hide where it
// leads.
func (v *View) Find(path string) Place {
	const longestPath = 4096
	path = filepath.FromSlash(path)
	if len(path) > longestPath {
		return Place{Path: path}
	}
	return v.places.Get(path, func() Place { return v.find(path) })
}

func (v *View) find(path string) Place {
	if slices.Contains(v.Roots(), path) {
		return Place{State: Present, Path: path, Dir: true}
	}
	dir, name := filepath.Split(path)
	if name == "" && len(dir) <= len(filepath.VolumeName(dir))+1 {
		return Place{State: Outside, Path: path}
	}
	if len(dir) > len(filepath.VolumeName(dir))+1 {
		dir = strings.TrimSuffix(dir, separator)
	}
	parent := v.Find(dir)
	switch {
	case parent.State == Outside:
		if target, inside := v.workspace.Follow(path); inside && target != path {
			return v.Find(target)
		}
		return Place{State: Outside, Path: path}
	case parent.State == Absent || !parent.Dir:
		return Place{Path: filepath.Join(parent.Path, name), Err: parent.Err}
	case name == "" || name == "." || name == "..":
		place := v.Find(filepath.Join(parent.Path, name))
		place.Respelled = parent.Respelled
		return place
	}
	folder := v.Folder(parent.Path)
	child, found := folder.Child(name)
	if !found {
		return Place{Path: filepath.Join(parent.Path, name), Err: folder.Err}
	}
	place := Place{State: Present, Path: filepath.Join(parent.Path, child.Name), Dir: child.Dir, Respelled: parent.Respelled || child.Name != name}
	if child.Barred {
		place.State = Outside
	} else if child.Dir && child.Target != "" {
		place.Path = child.Target
	}
	return place
}

// Open opens a file in the workspace, and returns its size.
func (v *View) Open(path string) (*os.File, int64, error) {
	confined, err := v.workspace.Resolve(path)
	if err != nil {
		return nil, 0, err
	}
	file, err := v.workspace.Read(confined)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

// Parse reads a scene, project file or palette.
func (v *View) Parse(path string) (*tnz.Document, error) {
	file, size, err := v.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := tnz.CheckSize(size, v.Limits.SceneMB); err != nil {
		return nil, fault.About(path, err)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fault.New(fault.IO, "%s could not be read: %w", path, err)
	}
	doc, err := tnz.Parse(data, v.Limits.SceneMB)
	if err != nil {
		return nil, fault.About(path, err)
	}
	return doc, nil
}
