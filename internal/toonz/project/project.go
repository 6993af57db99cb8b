// Package project finds the project that a scene belongs to, and turns the scene's paths into real ones, both by
// OpenToonz's rules.
package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/tnz"
)

// Project is a project file.
type Project struct {
	Path    string
	Folders []Folder
	naming  level.Naming
	// namingSource is naming as the file has it.
	namingSource string
}

// Folder defines the alias +Name.
type Folder struct {
	Name string `json:"name"`
	// Path starts at the project's folder unless it is absolute, and may hold $scenepath.
	Path         string `json:"path"`
	UseScenePath bool   `json:"use_scene_path,omitempty"`
}

// Read interprets a parsed project file.
func Read(path string, doc *tnz.Document) (*Project, error) {
	root := doc.Root()
	if root.Name() != "project" {
		return nil, tnz.Damaged("%s holds <%.40s>, not a project", path, root.Name())
	}
	p := &Project{Path: path}
	for e := range root.Child("folders").Children() {
		p.Folders = append(p.Folders, Folder{e.Attribute("name"), tnz.CleanPath(e.Attribute("path")), e.Attribute("useScenePath") == "yes"})
	}
	naming := root.Child("filePathProperties")
	if standard := naming.Child("useStandard"); standard.Exists() && standard.Value(0).Int() != 1 {
		p.naming = level.Naming{Custom: true, AnyScript: naming.Child("acceptNonAlphabetSuffix").Value(0).Int() == 1, Letters: 1}
		if letters := naming.Child("letterCountForSuffix"); letters.Exists() {
			p.naming.Letters = letters.Value(0).Int()
		}
		p.namingSource = naming.Source()
	}
	return p, nil
}

// Naming returns the rule for numbered files, which for a nil project is the standard one.
func (p *Project) Naming() level.Naming {
	if p == nil {
		return level.Naming{}
	}
	return p.naming
}

// Dir returns the project's folder.
func (p *Project) Dir() string { return filepath.Dir(p.Path) }

func (p *Project) folder(name string) string {
	for _, f := range slices.Backward(p.Folders) {
		if f.Name == name {
			return f.Path
		}
	}
	return ""
}

// SceneFolder is the alias for the folder that holds the scene.
const SceneFolder = "$scenefolder"

// IsAbsolute reports whether a clean path is absolute on some system.
func IsAbsolute(path string) bool { return strings.HasPrefix(path, "/") || tnz.HasDrive(path) }

// Decode returns the absolute path, with forward slashes, that a clean path in a scene stands for. It may be another
// system's, and may hold "..". A nil project is an unknown one, and gives "" for a path that depends on it.
func (p *Project) Decode(scene, path string) string {
	head, tail, _ := strings.Cut(path, "/")
	dir := filepath.Dir(scene)
	alias, isAlias := strings.CutPrefix(head, "+")
	switch {
	case IsAbsolute(path):
		return path
	case head == SceneFolder:
		return join(dir, tail)
	case p == nil || path == "":
		return ""
	case isAlias && len(p.Folders) == 0 && filepath.Base(dir) == "scenes":
		return join(join(filepath.Dir(dir), alias), tail)
	case isAlias && len(p.Folders) == 0:
		return join(dir, tail)
	case isAlias && p.folder(alias) != "":
		own := p.scenePath(scene)
		path = join(tnz.CleanPath(strings.NewReplacer("$scenepath", own, "$scenename", own).Replace(p.folder(alias))), tail)
	}
	return p.Absolute(path)
}

// Absolute starts a path at the project's folder, unless it is absolute.
func (p *Project) Absolute(path string) string {
	if IsAbsolute(path) {
		return path
	}
	return join(p.Dir(), path)
}

// scenePath returns the scene's path below +scenes, or its whole path if it lies elsewhere, without the extension.
func (p *Project) scenePath(scene string) string {
	scene = filepath.ToSlash(strings.TrimSuffix(scene, filepath.Ext(scene)))
	top := p.Absolute(p.folder("scenes")) + "/"
	if p.folder("scenes") != "" && len(scene) > len(top) && strings.EqualFold(scene[:len(top)], top) {
		return scene[len(top):]
	}
	return scene
}

// join leaves ".." in, because only the file system knows where that leads.
func join(dir, tail string) string {
	if dir = filepath.ToSlash(dir); tail == "" {
		return dir
	}
	return strings.TrimSuffix(dir, "/") + "/" + tail
}

// FileName returns the name of the project file in a folder with the given name.
func FileName(folder string) string { return folder + suffixes[0] }

// Usual lists the aliases that every new project has.
var Usual = []string{"inputs", "drawings", "scenes", "extras", "outputs", "palettes", "scripts"}

// Text returns a project file in which each usual alias, and each given one, is a folder of its own name. Numbered
// files are named as in another project, which may be nil.
func Text(like *Project, aliases ...string) []byte {
	text := []byte("<project>\n  <version>\n    70 1\n  </version>\n  <folders>\n")
	names := slices.Concat(Usual, aliases)
	for i, name := range names {
		if slices.Index(names, name) == i {
			text = fmt.Appendf(text, "    <folder name=%[1]s path=%[1]s/>\n", tnz.Quote(name))
		}
	}
	text = append(text, "  </folders>\n"...)
	if like != nil && like.namingSource != "" {
		text = fmt.Appendf(text, "  %s\n", like.namingSource)
	}
	return append(text, "</project>\n"...)
}

// MarkerName is the file that ties the scenes beside and below it to a project.
const MarkerName = "scenes.xml"

// MarkerText returns such a file, given the way from its folder to the project's: "." or "..".
func MarkerText(way string) []byte {
	return fmt.Appendf(nil, "<parentProject type=\"projectFolder\">\n  %s\n</parentProject>\n", tnz.Quote(way))
}
