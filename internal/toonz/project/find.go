package project

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/workspace"
)

// suffixes end the names of project files, the preferred one first.
var suffixes = [...]string{"_otprj.xml", "_prj63ml.xml", "_prj6.xml", "_prj.xml"}

// TahomaName is the name of Tahoma2D's project file, which OpenToonz does not know.
const TahomaName = "tahomaproject.xml"

// File returns the path of the project file that counts in a folder, or "".
func File(folder *disk.Folder, preferTahoma bool) string {
	var best workspace.Child
	bestRank := 0
	for _, child := range folder.Children {
		rank := rankOf(child, filepath.Base(folder.Path), preferTahoma)
		if rank > bestRank || rank == bestRank && child.Modified.Before(best.Modified) {
			best, bestRank = child, rank
		}
	}
	if bestRank == 0 {
		return ""
	}
	return filepath.Join(folder.Path, best.Name)
}

// rankOf is 0 for what is no project file, and highest for the most preferred.
func rankOf(child workspace.Child, folder string, preferTahoma bool) int {
	switch {
	case child.Dir || disk.IsHidden(child.Name):
		return 0
	case child.Name == TahomaName && preferTahoma:
		return 2*len(suffixes) + 2
	case child.Name == TahomaName:
		return 1
	}
	for i, suffix := range suffixes {
		if name, found := strings.CutSuffix(child.Name, suffix); found && name == folder {
			return 2*(len(suffixes)-i) + 1
		} else if found {
			return 2 * (len(suffixes) - i)
		}
	}
	return 0
}

// Finder finds projects, and reads each once. It is safe for concurrent use.
type Finder struct {
	*disk.View
	found disk.Memo[search, outcome]
}

type search struct {
	dir    string
	tahoma bool
}

type outcome struct {
	project *Project
	err     error
}

// Load reads a project file.
func (f *Finder) Load(path string) (*Project, error) {
	doc, err := f.Parse(path)
	if err != nil {
		return nil, err
	}
	return Read(path, doc)
}

// Of returns the project of the scenes in a folder, which the nearest scenes.xml at or above it names. With no such
// file it returns nil and no error: OpenToonz then uses its own sandbox project.
func (f *Finder) Of(dir string, preferTahoma bool) (*Project, error) {
	o := f.found.Get(search{dir, preferTahoma}, func() (o outcome) {
		o.project, o.err = f.climb(dir, preferTahoma)
		return o
	})
	return o.project, o.err
}

func (f *Finder) climb(dir string, preferTahoma bool) (*Project, error) {
	marker := filepath.Join(dir, MarkerName)
	if _, err := os.Lstat(marker); err != nil {
		if parent := filepath.Dir(dir); parent != dir {
			return f.Of(parent, preferTahoma)
		}
		return nil, nil
	}
	if f.Find(marker).State == disk.Outside {
		return nil, outside(marker)
	}
	doc, err := f.Parse(marker)
	if err != nil {
		return nil, err
	}
	way, value := "..", doc.Root().Value(0)
	if doc.Root().Attribute("type") != "" {
		if way = value.Path(); value.Raw == ".." {
			return nil, fault.New(fault.FileDamaged, "%s has .. without quotes, which OpenToonz cannot read", marker).WithHint(`Write "..".`)
		}
	}
	if !IsAbsolute(way) {
		way = join(dir, way)
	}
	var path string
	if place := f.Find(way); place.State == disk.Outside && filepath.IsAbs(place.Path) {
		return nil, outside(filepath.Clean(place.Path))
	} else if place.Dir {
		path = File(f.Folder(place.Path), preferTahoma)
	}
	if path == "" {
		return nil, fault.New(fault.FileNotFound, "%s names the project folder %s, where there is no project file", marker, filepath.Clean(way)).
			WithHint("Restore the project's *_otprj.xml, or make a new project around the scene with toonz_collect.")
	}
	return f.Load(path)
}

func outside(path string) error {
	return fault.New(fault.OutsideWorkspace, "the scene's project is defined by %s, outside the workspace", path).
		WithHint("Ask the user to add the project's folder with --workspace.")
}
