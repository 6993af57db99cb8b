// Package collect lays out a new project that holds one scene and all that it needs.
package collect

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/health"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/toonz/tnz"
	"github.com/easel/easel/internal/workspace"
)

// File is a file of the new project.
type File struct {
	// Name starts at the project's folder, and has forward slashes.
	Name string
	// From is the file to copy, if Data is nil.
	From string
	Data []byte
}

// Plan is a new project.
type Plan struct {
	Files []File
	// Scene and Project are the names of two of the files.
	Scene, Project string
	// Paths gives each collected resource's path in the copy, as the scene or its palette has it.
	Paths map[*health.Resource]string
}

const scenes = "scenes"

type planner struct {
	Plan
	view   *disk.View
	report *health.Report
	folder string
	// owners says what each file, level and folder of the copy comes from, by its folded name. Names that differ only
	// in letter case are one name on most file systems.
	owners map[string]string
	// spellings gives each folder's name by its folded name.
	spellings map[string]string
	// dirs gives the folder of each resource that is placed, and spare the last number tried for a clashing name.
	dirs    map[*health.Resource]string
	spare   map[string]int
	aliases []string
}

// New plans the copy of a checked scene in a folder. A path stays as it is wherever it can lead to the same place
// in the copy, so most scenes do not change at all.
func New(view *disk.View, report *health.Report, folder string) (*Plan, error) {
	name := filepath.Base(health.Original(report.Path))
	p := planner{
		Plan: Plan{Scene: scenes + "/" + name, Project: project.FileName(filepath.Base(folder)), Paths: map[*health.Resource]string{}},
		view: view, report: report, folder: folder,
		owners: map[string]string{}, spellings: map[string]string{}, dirs: map[*health.Resource]string{}, spare: map[string]int{},
	}
	marker := scenes + "/" + project.MarkerName
	for _, own := range []string{p.Scene, p.Project, marker} {
		p.owners[workspace.Fold(own)] = own
	}
	for _, usual := range project.Usual {
		p.claim(usual, nil)
	}
	// What stays lost keeps its place empty, so that no other file comes to stand in for it.
	for _, r := range report.Resources {
		if dir, _, ok := p.sameDir(r); ok && r.Source == nil {
			lost, _ := level.SplitLayer(path.Base(r.Path))
			lost, _ = report.Naming().Split(lost)
			p.owners[workspace.Fold(path.Join(dir, lost))] = r.Path
		}
	}
	for _, place := range []func(*health.Resource){p.keep, p.move} {
		for _, r := range report.Resources {
			if _, done := p.dirs[r]; !done && r.Source != nil && r.Role != health.LevelPalette {
				place(r)
			}
		}
	}
	if err := p.relinkPalettes(); err != nil {
		return nil, err
	}
	icon := scene.IconFolder + "/" + level.Stem(name) + " .png"
	if found := view.Find(filepath.Join(filepath.Dir(report.Path), icon)); found.State == disk.Present && !found.Dir {
		p.claim(scenes, []File{{Name: icon, From: found.Path}})
	}
	text, err := report.Relinked(nil, p.path)
	p.Files = append(p.Files, File{Name: p.Project, Data: project.Text(report.Project, p.aliases...)},
		File{Name: marker, Data: project.MarkerText("..")}, File{Name: p.Scene, Data: text})
	return &p.Plan, err
}

func (p *planner) path(r *health.Resource) string { return p.Paths[r] }

// sameDir returns the folder of the copy that a resource's present path leads to, if that is a fit one.
func (p *planner) sameDir(r *health.Resource) (dir, alias string, ok bool) {
	names := strings.Split(r.Path, "/")
	names = names[:len(names)-1]
	if project.IsAbsolute(r.Path) || r.Role == scene.Curve || len(names) == 0 {
		return "", "", false
	}
	if names[0] == project.SceneFolder {
		names[0] = scenes
	} else if name, isAlias := strings.CutPrefix(names[0], "+"); isAlias {
		names[0], alias = name, name
	}
	unfit := func(name string) bool {
		return name == "" || disk.IsHidden(name) || strings.TrimRight(name, ". ") != name || strings.ContainsAny(name, `:*?"<>|$`)
	}
	return path.Join(names...), alias, !slices.ContainsFunc(names, unfit)
}

// keep places a resource where its path already leads, if that place is free.
func (p *planner) keep(r *health.Resource) {
	if dir, alias, ok := p.sameDir(r); ok && p.place(r, dir, path.Dir(r.Path)) && alias != "" {
		p.aliases = append(p.aliases, alias)
	}
}

// move places a resource in a usual folder, or in a numbered one below it if another has its name.
func (p *planner) move(r *health.Resource) {
	top := "extras"
	if kind := level.KindOf(r.Source.Name); kind == level.Vector || kind == level.ToonzRaster || kind == level.Mesh {
		top = "drawings"
	}
	key := workspace.Fold(r.Source.Name)
	for ; ; p.spare[key]++ {
		dir := top
		if n := p.spare[key]; n > 0 {
			dir += "/" + strconv.Itoa(n+1)
		}
		written := "+" + dir
		if r.Role == scene.Curve {
			written = filepath.ToSlash(filepath.Join(p.folder, dir))
		}
		if p.newPath(r, written) == "" || p.place(r, dir, written) {
			return
		}
	}
}

// newPath returns a resource's path in a folder that is spelled as written. It returns "" for a name that no scene
// can hold, and for a change to a path inside a binary file.
func (p *planner) newPath(r *health.Resource, written string) string {
	name := r.Source.Name
	file, selector := level.SplitLayer(path.Base(r.Path))
	if same, _ := p.report.Naming().Split(file); same == name {
		name = path.Base(r.Path)
	} else if selector != "" && level.Extension(name) == "psd" {
		name = level.Stem(name) + selector + path.Ext(name)
	}
	newPath := written + "/" + name
	if _, err := tnz.Path(newPath); newPath != r.Path && (err != nil || r.Value.Raw == "") {
		return ""
	}
	return newPath
}

// place puts a resource and its companions in a folder, if their names are free there.
func (p *planner) place(r *health.Resource, dir, written string) bool {
	newPath := p.newPath(r, written)
	// The level's own name is claimed too, so that two sequences never merge.
	key := workspace.Fold(path.Join(dir, r.Source.Name))
	if newPath == "" || cmp.Or(p.owners[key], r.Source.Path()) != r.Source.Path() || !p.claim(dir, p.filesOf(r)) {
		return false
	}
	p.owners[key], p.dirs[r], p.Paths[r] = r.Source.Path(), dir, newPath
	if palette := r.LevelPalette; palette != nil && palette.Source != nil {
		p.dirs[palette], p.Paths[palette] = dir, level.Stem(newPath)+".tpl"
	}
	return true
}

// filesOf returns a resource's files and companions, named from their folder.
func (p *planner) filesOf(r *health.Resource) (files []File) {
	optional := func(folder *disk.Folder, below string, names ...string) {
		for _, name := range names {
			if child, found := folder.Child(name); found && !child.Dir && !child.Barred {
				files = append(files, File{Name: below + name, From: filepath.Join(folder.Path, child.Name)})
			}
		}
	}
	for _, from := range r.Files() {
		files = append(files, File{Name: filepath.Base(from), From: from})
	}
	folder, stem := r.Source.Folder, level.Stem(r.Source.Name)
	if r.Level == nil {
		return files
	}
	if palette := r.LevelPalette; palette != nil {
		// An absent palette has its name kept free, as a file from nowhere.
		files = append(files, File{Name: stem + ".tpl"})
		if palette.Source != nil {
			files[len(files)-1].From = palette.Source.Path()
		}
		if unpainted := p.view.Find(filepath.Join(folder.Path, "nopaint")); unpainted.Dir {
			optional(p.view.Folder(unpainted.Path), "nopaint/", stem+"_np.tlv", stem+"_np.tpl")
		}
	}
	optional(folder, "", append(r.Source.Hooks(), stem+".hst", stem+".cln")...)
	return files
}

// claim adds files to a folder, unless any name is taken by something else.
func (p *planner) claim(dir string, files []File) bool {
	dirs := []string{dir}
	for i := range files {
		files[i].Name = path.Join(dir, files[i].Name)
		key := workspace.Fold(files[i].Name)
		if owner, taken := p.owners[key]; taken && files[i].From != owner && (files[i].From != "" || filepath.IsAbs(owner)) || p.spellings[key] != "" {
			return false
		}
		dirs = append(dirs, path.Dir(files[i].Name))
	}
	spellings := map[string]string{}
	for _, dir := range slices.Compact(dirs) {
		for ; dir != "."; dir = path.Dir(dir) {
			key := workspace.Fold(dir)
			if _, isFile := p.owners[key]; isFile || cmp.Or(p.spellings[key], dir) != dir {
				return false
			}
			spellings[key] = dir
		}
	}
	maps.Copy(p.spellings, spellings)
	for _, file := range files {
		key := workspace.Fold(file.Name)
		if file.From != "" && p.owners[key] != file.From {
			p.Files = append(p.Files, file)
		}
		p.owners[key] = file.From
	}
	return true
}

// relinkPalettes gives the palettes whose textures have moved a new text.
func (p *planner) relinkPalettes() error {
	texts := map[string][]byte{}
	for _, r := range p.report.Resources {
		if palette := r.Owner; palette != nil && r.Value.Raw != "" && cmp.Or(p.Paths[r], r.Path) != r.Path && texts[palette.Source.Path()] == nil {
			text, err := p.report.Relinked(palette, p.path)
			if err != nil {
				return err
			}
			texts[palette.Source.Path()] = text
		}
	}
	for i, file := range p.Files {
		p.Files[i].Data = texts[file.From]
	}
	return nil
}
