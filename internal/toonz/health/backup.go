package health

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/easel/easel/internal/workspace"
)

// Backup is an earlier save of a scene that loads.
type Backup struct {
	Path     string    `json:"path"`
	Modified time.Time `json:"modified"`
	Frames   int       `json:"frames"`
}

// Original returns the path of the file that a .bak or .bakN is the backup of. Any other path is returned as it is.
func Original(path string) string {
	if original, found := strings.CutSuffix(strings.TrimRight(path, "0123456789"), ".bak"); found {
		return original
	}
	return path
}

// backupsOf returns a file's backups, the newest first.
func (c *Checker) backupsOf(path string) (dir string, backups []workspace.Child) {
	place, name := c.Find(filepath.Dir(path)), filepath.Base(path)
	if !place.Dir {
		return "", nil
	}
	backups = slices.DeleteFunc(slices.Clone(c.Folder(place.Path).Prefixed(name+".bak")), func(b workspace.Child) bool { return Original(b.Name) != name })
	slices.SortStableFunc(backups, func(a, b workspace.Child) int { return b.Modified.Compare(a.Modified) })
	return place.Path, backups
}

// Backups returns a scene's usable backups, the newest first.
func (c *Checker) Backups(path string) (usable []Backup) {
	dir, backups := c.backupsOf(path)
	for _, backup := range backups {
		path := filepath.Join(dir, backup.Name)
		if s, err := c.Scene(path); err == nil && len(s.Flaws) == 0 {
			usable = append(usable, Backup{path, backup.Modified, s.Frames})
		}
	}
	return usable
}

// levelBackups returns the backups of a resource that would serve in its place.
func (c *Checker) levelBackups(resource *Resource) (usable []string) {
	if resource.Status == External || !filepath.IsAbs(resource.Resolved) {
		return nil
	}
	dir, backups := c.backupsOf(resource.Resolved)
	for _, backup := range backups {
		path := filepath.Join(dir, backup.Name)
		if found := c.read(path, resource.Resolved); found.err == nil && len(lacks(resource, found)) == 0 {
			usable = append(usable, path)
		}
	}
	return usable
}
