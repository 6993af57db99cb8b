package health

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/scene"
)

// Checker checks scenes, and reads what they share only once. It is safe for concurrent use.
type Checker struct {
	project.Finder
	// Quick leaves pictures unopened, so that of the damaged ones only those that are empty are found.
	Quick bool
	// Repair, if set, may give other files for a resource that is Missing or External. They are checked in its place.
	Repair func(*Report, *Resource) *disk.Level

	contents disk.Memo[*disk.Level, content]
	indexes  disk.Memo[level.Naming, index]
}

// New returns a checker for one call.
func New(view *disk.View) *Checker { return &Checker{Finder: project.Finder{View: view}} }

// Scene reads a scene, without looking for its resources.
func (c *Checker) Scene(path string) (*scene.Scene, error) {
	doc, err := c.Parse(path)
	if err != nil {
		return nil, err
	}
	s, err := scene.Read(doc, c.Limits.Nesting)
	if err != nil {
		return nil, fault.About(path, err)
	}
	return s, nil
}

// Check reads a scene and looks at all that it needs. It fails only if the scene itself cannot be read.
func (c *Checker) Check(path string) (*Report, error) {
	s, err := c.Scene(path)
	if err != nil {
		return nil, err
	}
	r := &Report{Path: path, Scene: s}
	for _, flaw := range s.Flaws {
		r.Problems = append(r.Problems, Problem{Error, flaw, "Restore a backup, or correct that line in a copy of the file."})
	}
	if r.Project, r.ProjectErr = c.Of(filepath.Dir(path), s.Tahoma()); r.ProjectErr != nil {
		r.Problems = append(r.Problems, Failure(r.ProjectErr))
	}
	if s.Tahoma() {
		r.warn("", "%s saved the scene, and OpenToonz may refuse it or show it otherwise", s.Generator)
	}
	if s.Frames == 0 {
		r.warn("", "the scene has no cells, so there is nothing to render")
	}
	c.add(r, nil, s.References)
	c.addRasterPalette(r)
	if r.Project == nil && r.ProjectErr == nil && slices.ContainsFunc(r.Resources, func(r *Resource) bool { return r.Resolved == "" }) {
		c.warnOfUnlinkedProject(r)
	}
	// Examining a resource may add the ones that it needs in turn.
	for i := 0; i < len(r.Resources) && c.Err() == nil; i++ {
		resource := r.Resources[i]
		if c.Repair != nil && resource.Role != scene.Library && (resource.Status == Missing || resource.Status == External) {
			if source := c.Repair(r, resource); source != nil {
				resource.Source, resource.Repaired, resource.Status, resource.Reason = source, true, OK, ""
			}
		}
		if resource.Status == OK {
			c.examine(r, resource)
		}
	}
	return r, c.Err()
}

// warnOfUnlinkedProject covers a scene that lies in a project, which to OpenToonz is not enough to belong to it.
func (c *Checker) warnOfUnlinkedProject(r *Report) {
	for dir := filepath.Dir(r.Path); c.Find(dir).Dir && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if file := project.File(c.Folder(dir), r.Scene.Tahoma()); file != "" {
			r.warn("Move the scene to the project's scenes folder, restore that folder's scenes.xml, or call toonz_collect.",
				"%s lies at or above the scene, but no scenes.xml ties the scene to it", file)
			return
		}
	}
}

func (c *Checker) add(r *Report, owner *Resource, references []scene.Reference) {
	for _, reference := range references {
		resource := &Resource{Path: reference.Path, Role: reference.Role, Value: reference.Value, Level: reference.Level, Owner: owner}
		if owner != nil {
			resource.LevelName, resource.Unused = owner.LevelName, owner.Unused || owner.Role == RasterPalette
		} else if l := reference.Level; l != nil {
			resource.LevelName, resource.Unused = l.Name, !l.Shown
		}
		switch {
		case reference.Role == scene.Library:
			r.addLibrary(resource)
			continue
		case reference.Role == LevelPalette:
			resource.Resolved = filepath.Join(owner.Source.Folder.Path, level.Stem(owner.Source.Name)+".tpl")
		case reference.Role != scene.Curve && reference.Role != scene.ColorModel, project.IsAbsolute(reference.Path):
			resource.Resolved = r.Project.Decode(Original(r.Path), reference.Path)
		}
		c.locate(r, resource)
		switch aid := reference.Role == scene.ColorModel || reference.Role == scene.Brush; {
		case aid && resource.Status != OK:
			r.warn("", "a palette's %s, %s, is not at its path in the workspace; no render needs it", reference.Role, path.Base(resource.Path))
		case reference.Role != scene.ColorModel:
			r.Resources = append(r.Resources, resource)
		}
	}
}

// addLibrary notes a style that comes with OpenToonz, unless its name would lead out of the library.
func (r *Report) addLibrary(style *Resource) {
	if slices.Contains(strings.Split(style.Path, "/"), "..") {
		style.Status, style.Reason = External, "a style's name leads out of OpenToonz's library"
		r.Resources = append(r.Resources, style)
	} else if !style.Unused && !slices.Contains(r.Library, style.Path) {
		r.Library = append(r.Library, style.Path)
	}
}

func (c *Checker) addRasterPalette(r *Report) {
	if !slices.ContainsFunc(r.Scene.Levels, func(l *scene.Level) bool { return l.Kind == level.Raster }) {
		return
	}
	for _, path := range []string{"+palettes/Raster_Drawing_Palette.tpl", "+palettes/fullcolorPalette.tpl"} {
		resource := &Resource{Path: path, Role: RasterPalette, Resolved: r.Project.Decode(Original(r.Path), path)}
		if c.locate(r, resource); resource.Status == OK {
			r.Resources = append(r.Resources, resource)
			return
		}
	}
}

// locate finds the files at the resolved path, or says why there are none.
func (c *Checker) locate(r *Report, resource *Resource) {
	resource.Status = Missing
	written := filepath.FromSlash(resource.Resolved)
	switch {
	case written == "":
		resource.Status, resource.Reason = unresolved(r, resource)
		return
	case !filepath.IsAbs(written) || runtime.GOOS != "windows" && strings.HasPrefix(written, "//"):
		resource.Reason = "the path is from another machine"
		return
	}
	resource.Resolved = filepath.Clean(written)
	dir, name := filepath.Split(written)
	name, _ = level.SplitLayer(name)
	place := c.Find(dir)
	var source *disk.Level
	if place.State == disk.Present && place.Dir {
		folder := c.Folder(place.Path)
		source, place.Err = folder.Level(name, r.Naming()), folder.Err
	}
	switch {
	case place.State == disk.Outside:
		// Cleaned, a path that leaves through a link and then has .. would seem to stay inside.
		resource.Status, resource.Reason, resource.Resolved = External, "it is outside the workspace", written
	case place.Err != nil:
		resource.Reason = fault.From(place.Err).Message
	case source == nil && strings.Contains(resource.Path, "/'"):
		resource.Reason = "OpenToonz on Linux saved a backslash before the apostrophe, and reads it as a folder's end"
	case source == nil && place.State == disk.Absent:
		resource.Reason = "its folder does not exist"
	case source == nil:
		resource.Reason = "the file does not exist"
	case source.Barred():
		resource.Status, resource.Reason = External, "it is a link that leads outside the workspace, or no ordinary file"
	default:
		resource.Status, resource.Source = OK, source
		if wanted, _ := r.Naming().Split(name); place.Respelled || wanted != source.Name {
			respelled(r, resource, dir, wanted)
		}
	}
}

func unresolved(r *Report, resource *Resource) (Status, string) {
	switch {
	case resource.Role == scene.Curve:
		return Missing, "OpenToonz needs an absolute path here"
	case fault.CodeOf(r.ProjectErr) == fault.OutsideWorkspace:
		return External, "the path starts at the scene's project, which is outside the workspace"
	case r.ProjectErr != nil:
		return Missing, "the path starts at the scene's project, which cannot be read"
	}
	return Missing, "no scenes.xml at or above the scene names a project, so OpenToonz looks in its own sandbox"
}

// respelled judges a resource that was found under another spelling, which only some file systems accept.
func respelled(r *Report, resource *Resource, dir, name string) {
	actual, difference := resource.Source.Path(), "letter case"
	if written := filepath.Join(dir, name); norm.NFC.String(written) == norm.NFC.String(actual) {
		difference = "Unicode form"
	}
	if !level.IsSequence(name) {
		dir += name
	}
	// OpenToonz compares the names in a sequence itself, and ignores case only on Windows.
	if _, err := os.Lstat(dir); err == nil && (name == resource.Source.Name || !level.IsSequence(name) || runtime.GOOS == "windows") {
		r.warn("toonz_collect repairs a copy.", "%s differs in %s from %s, so it will be missing on Linux", resource.Path, difference, actual)
		return
	}
	resource.Status, resource.Reason = Missing, "the path differs in "+difference+" from "+actual
}
