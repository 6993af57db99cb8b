package disk

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/workspace"
)

// Folder is a folder's content.
type Folder struct {
	Path string
	// Children are sorted by name.
	Children []workspace.Child
	// Err says why the folder could not be read.
	Err error

	spellings func() map[string][]int
	levels    Memo[level.Naming, map[string][]*Level]
}

// Folder reads a folder in the workspace.
func (v *View) Folder(path string) *Folder {
	return v.folders.Get(path, func() *Folder {
		f := &Folder{Path: path}
		f.spellings = sync.OnceValue(f.indexSpellings)
		var confined workspace.Path
		if confined, f.Err = v.workspace.Resolve(path); f.Err == nil {
			f.Children, f.Err = v.workspace.ReadDir(v.ctx, confined, v.Limits.ScannedFiles)
		}
		return f
	})
}

func (f *Folder) indexSpellings() map[string][]int {
	index := make(map[string][]int, len(f.Children))
	for i, child := range f.Children {
		folded := workspace.Fold(child.Name)
		index[folded] = append(index[folded], i)
	}
	return index
}

// Prefixed returns the children whose names start in a certain way.
func (f *Folder) Prefixed(prefix string) []workspace.Child {
	start, _ := slices.BinarySearchFunc(f.Children, prefix, func(c workspace.Child, name string) int { return strings.Compare(c.Name, name) })
	end := start
	for end < len(f.Children) && strings.HasPrefix(f.Children[end].Name, prefix) {
		end++
	}
	return f.Children[start:end:end]
}

// Child returns the child with a name, or else the only one that differs from it in letter case or Unicode form.
func (f *Folder) Child(name string) (workspace.Child, bool) {
	if exact := f.Prefixed(name); len(exact) > 0 && exact[0].Name == name {
		return exact[0], true
	}
	if similar := f.spellings()[workspace.Fold(name)]; len(similar) == 1 {
		return f.Children[similar[0]], true
	}
	return workspace.Child{}, false
}

// Level is one file, or the numbered files of a sequence.
type Level struct {
	Folder *Folder
	// Name has no number in it: a..png.
	Name  string
	Files []workspace.Child
	// Drawings says what the name of each file makes it.
	Drawings []level.Drawing
}

// Path returns the level's absolute path.
func (l *Level) Path() string { return filepath.Join(l.Folder.Path, l.Name) }

// Barred reports whether any of the level's files may not be read.
func (l *Level) Barred() bool {
	return slices.ContainsFunc(l.Files, func(file workspace.Child) bool { return file.Barred })
}

// Hooks returns the names of the files beside the level that hold its hooks.
func (l *Level) Hooks() (names []string) {
	for _, child := range l.Folder.Prefixed(level.Stem(l.Name) + "_hooks") {
		if level.Extension(child.Name) == "xml" && !child.Dir && !child.Barred {
			names = append(names, child.Name)
		}
	}
	return names
}

// Levels returns all files, with sequences folded, by their names as workspace.Fold gives them.
func (f *Folder) Levels(naming level.Naming) map[string][]*Level {
	return f.levels.Get(naming, func() map[string][]*Level {
		exact, folded := map[string]*Level{}, map[string][]*Level{}
		for _, child := range f.Children {
			if child.Dir {
				continue
			}
			name, drawing := naming.Split(child.Name)
			l := exact[name]
			if l == nil {
				l = &Level{Folder: f, Name: name}
				key := workspace.Fold(name)
				exact[name], folded[key] = l, append(folded[key], l)
			}
			l.Files, l.Drawings = append(l.Files, child), append(l.Drawings, drawing)
		}
		return folded
	})
}

// Level returns the level that a file's or a level's name means, with the tolerance of Child, or nil.
func (f *Folder) Level(name string, naming level.Naming) *Level {
	name, _ = naming.Split(name)
	similar := f.Levels(naming)[workspace.Fold(name)]
	for _, l := range similar {
		if l.Name == name || len(similar) == 1 {
			return l
		}
	}
	return nil
}

// Walk returns folders and all the visible ones below them, each once, sorted by path.
func (v *View) Walk(tops ...string) ([]*Folder, error) {
	var all []*Folder
	var scanned atomic.Int64
	seen, most := map[string]bool{}, int64(v.Limits.ScannedFiles)
	for next := tops; len(next) > 0; {
		next = slices.DeleteFunc(slices.Clone(next), func(path string) bool {
			again := seen[path]
			seen[path] = true
			return again
		})
		folders := make([]*Folder, len(next))
		err := v.Each(len(next), func(i int) {
			if scanned.Load() > most {
				return
			}
			folders[i] = v.Folder(next[i])
			if scanned.Add(int64(len(folders[i].Children))); fault.CodeOf(folders[i].Err) == fault.LimitExceeded {
				scanned.Add(most + 1)
			}
		})
		if err != nil {
			return nil, err
		} else if scanned.Load() > most {
			return nil, fault.New(fault.LimitExceeded, "%s holds more than %d files", strings.Join(tops, ", "), most).
				WithHint("Give a smaller folder, or ask the user to raise limits.scanned_files in the settings.")
		}
		all, next = append(all, folders...), nil
		for _, f := range folders {
			for _, child := range f.Children {
				// A link to a folder above would widen the walk to all that lies there.
				if !child.Dir || IsHidden(child.Name) || child.Target != "" && within(child.Target, f.Path) {
					continue
				}
				if child.Target != "" {
					next = append(next, child.Target)
				} else {
					next = append(next, filepath.Join(f.Path, child.Name))
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b *Folder) int { return strings.Compare(a.Path, b.Path) })
	return all, nil
}

// IsHidden reports whether listings leave a name out.
func IsHidden(name string) bool { return strings.HasPrefix(name, ".") }

// within reports whether a clean path is a folder or lies below it.
func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

// Each does n pieces of work on all cores, until the call is cancelled.
func (v *View) Each(n int, work func(i int)) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < n && v.Err() == nil; i++ {
		group.Go(func() (err error) {
			defer fault.Recover(&err)
			work(i)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return v.Err()
}
