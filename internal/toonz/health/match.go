package health

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/workspace"
)

// index knows the whole workspace by folded names.
type index struct {
	levels map[string][]*disk.Level
	// scenes holds the names of scenes, without extensions.
	scenes map[string]bool
	// projects holds the folders that have a project file.
	projects map[string]bool
	err      error
}

func (c *Checker) index(naming level.Naming) index {
	return c.indexes.Get(naming, func() index {
		folders, err := c.Walk(c.Roots()...)
		x := index{map[string][]*disk.Level{}, map[string]bool{}, map[string]bool{}, err}
		for _, folder := range folders {
			if project.File(folder, false) != "" {
				x.projects[folder.Path] = true
			}
			for name, levels := range folder.Levels(naming) {
				x.levels[name] = append(x.levels[name], levels...)
				if scene.IsFile(name) {
					x.scenes[level.Stem(name)] = true
				}
			}
		}
		return x
	})
}

// projectOf returns the folder of the innermost project that holds a path, or "".
func (x index) projectOf(path string) string {
	for ; !x.projects[path]; path = filepath.Dir(path) {
		if path == filepath.Dir(path) {
			return ""
		}
	}
	return path
}

// match is a level that has a lost resource's name.
type match struct {
	*disk.Level
	// likeness counts the folders at the end of its path that the lost one's has too.
	likeness int
	// foreign is set if it seems to belong to another project, scene or level.
	foreign bool
}

// trail returns the folded names in a resource's path, the level's own first.
func trail(r *Report, resource *Resource) []string {
	if resource.trail != nil {
		return resource.trail
	}
	whole := path.Clean(filepath.ToSlash(cmp.Or(resource.Resolved, strings.TrimPrefix(resource.Path, "+"))))
	dir, name := path.Split(strings.ReplaceAll(whole, "/'", "'"))
	name, _ = level.SplitLayer(name)
	name, _ = r.Naming().Split(name)
	resource.trail = strings.Split(workspace.Fold(dir+name), "/")
	slices.Reverse(resource.trail)
	return resource.trail
}

func likeness(trail []string, dir string) int {
	n := 0
	for ; n+1 < len(trail) && trail[n+1] == workspace.Fold(filepath.Base(dir)); dir = filepath.Dir(dir) {
		n++
	}
	return n
}

// matches returns the levels in the workspace with a resource's name, the likeliest first.
func (c *Checker) matches(r *Report, resource *Resource) ([]match, error) {
	x, wanted := c.index(r.Naming()), trail(r, resource)
	home := []string{"", x.projectOf(r.Path)}
	if r.Project != nil {
		home = append(home, r.Project.Dir())
	}
	own := workspace.Fold(level.Stem(filepath.Base(Original(r.Path))))
	var found []match
	for _, l := range x.levels[wanted[0]] {
		if l.Barred() || l == resource.Source {
			continue
		}
		// Projects give each scene a folder of its name, in which levels called A and B are the rule.
		folder := workspace.Fold(filepath.Base(l.Folder.Path))
		foreign := !slices.Contains(home, x.projectOf(l.Folder.Path)) || x.scenes[folder] && folder != own && !slices.Contains(wanted, folder) ||
			resource.Role == LevelPalette && l.Folder.Level(level.Stem(l.Name)+".tlv", r.Naming()) != nil
		found = append(found, match{l, likeness(wanted, l.Folder.Path), foreign})
	}
	slices.SortFunc(found, func(a, b match) int {
		if a.foreign && !b.foreign {
			return 1
		} else if b.foreign && !a.foreign {
			return -1
		}
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), strings.Compare(a.Folder.Path, b.Folder.Path), strings.Compare(a.Name, b.Name))
	})
	return found, x.err
}

// Suggest fills in the likely matches and the usable backups of a resource that is not OK.
func (c *Checker) Suggest(r *Report, resource *Resource) {
	const most = 5
	resource.Backups = c.levelBackups(resource)
	if resource.Status == Missing && resource.Source != nil {
		resource.Matches = []string{resource.Source.Path()}
		return
	}
	found, err := c.matches(r, resource)
	if err != nil {
		resource.Reason += "; no match was looked for, as " + fault.From(err).Message
	}
	for _, m := range found[:min(len(found), most)] {
		resource.Matches = append(resource.Matches, m.Path())
	}
}

// Certain returns the one level that a lost resource must be, or nil if there is none or any doubt.
func (c *Checker) Certain(r *Report, resource *Resource) *disk.Level {
	if resource.Source != nil {
		return resource.Source
	}
	// A search that could not be made leaves the resource lost, and Suggest says why.
	found, _ := c.matches(r, resource)
	if len(found) == 0 || found[0].foreign || len(found) > 1 && !found[1].foreign && found[1].likeness == found[0].likeness {
		return nil
	}
	best, wanted := found[0], trail(r, resource)
	if content := c.content(best.Level); content.err != nil || len(lacks(resource, content)) > 0 || lackedLayer(resource, content) != "" {
		return nil
	}
	for _, other := range r.Resources {
		if other.Source != nil && other.Source != best.Level {
			continue
		}
		if rival := trail(r, other); rival[0] == wanted[0] && !slices.Equal(rival, wanted) && likeness(rival, best.Folder.Path) >= best.likeness {
			return nil
		}
	}
	return best.Level
}
