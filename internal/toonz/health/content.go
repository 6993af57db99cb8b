package health

import (
	"cmp"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/intact"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/toonz/tnz"
	"github.com/easel/easel/internal/workspace"
)

// content is what a level's files hold.
type content struct {
	// drawings is nil if the files do not tell.
	drawings map[level.Drawing]bool
	// layers is nil unless a PSD file's were read.
	layers     []string
	palette    *tnz.Document
	references []scene.Reference
	// misread is as intact.Misread gives it, for any of the files.
	misread string
	err     error
}

func (c *Checker) content(source *disk.Level) content {
	return c.contents.Get(source, func() (found content) {
		if level.OnePerFile(source.Name) {
			found = c.checkPictures(source)
			found.drawings = setOf(source.Drawings)
			return found
		}
		return c.read(source.Path(), source.Name)
	})
}

func setOf(drawings []level.Drawing) map[level.Drawing]bool {
	set := make(map[level.Drawing]bool, len(drawings))
	for _, drawing := range drawings {
		set[drawing] = true
	}
	return set
}

func (c *Checker) checkPictures(source *disk.Level) content {
	read := func(i int) content {
		return c.read(filepath.Join(source.Folder.Path, source.Files[i].Name), source.Name)
	}
	if c.Quick {
		if empty := slices.IndexFunc(source.Files, func(file workspace.Child) bool { return file.Bytes == 0 }); empty >= 0 {
			return read(empty)
		}
		return content{}
	}
	errs, misread := make([]error, len(source.Files)), make([]string, len(source.Files))
	err := c.Each(len(errs), func(i int) {
		found := read(i)
		errs[i], misread[i] = found.err, found.misread
	})
	return content{misread: cmp.Or(misread...), err: cmp.Or(err, cmp.Or(errs...))}
}

// read opens one file, and takes its format from name, which for a backup is not its own.
func (c *Checker) read(path, name string) (found content) {
	extension := level.Extension(name)
	if extension == "tpl" {
		if found.palette, found.err = c.Parse(path); found.err == nil {
			found.references = scene.PaletteReferences(found.palette)
		}
		return found
	}
	file, size, err := c.Open(path)
	if err != nil {
		return content{err: err}
	}
	defer file.Close()
	if extension == "tlv" || extension == "pli" {
		found, err = readDrawings(file, size, name)
	} else if err = intact.Check(file, size, name); err == nil && extension == "psd" {
		// A file that Easel's reader does not follow may still suit OpenToonz's.
		if opened, err := psd.Open(file, size); err == nil {
			if names, err := opened.LayerNames(c.Limits); err == nil {
				found.layers = names
			}
		}
	}
	if err == nil {
		found.misread = intact.Misread(file, size, name)
	} else if fault.CodeOf(err) != fault.Unsupported {
		found.err = fault.About(path, err)
	}
	return found
}

func readDrawings(file io.ReaderAt, size int64, name string) (found content, _ error) {
	drawings, err := intact.Drawings(file, size, name)
	if err != nil {
		return found, err
	}
	if found.drawings = setOf(drawings); level.Extension(name) != "pli" {
		return found, nil
	}
	styles, err := intact.Styles(file, size)
	for _, style := range styles {
		if reference, ok := scene.StyleReference(style.Type, style.Text); ok {
			found.references = append(found.references, reference)
		}
	}
	return found, err
}

// examine looks into a resource whose files are there.
func (c *Checker) examine(r *Report, resource *Resource) {
	found := c.content(resource.Source)
	if found.err != nil {
		resource.Status, resource.Reason = Damaged, fault.From(found.err).Message
	} else if lacking := lacks(resource, found); len(lacking) > 0 {
		resource.Status, resource.Lacks = Incomplete, level.Ranges(lacking)
		resource.Reason = "the scene exposes drawings that the level lacks: " + resource.Lacks
		if lacking[0] == level.Unnumbered || found.drawings[level.Unnumbered] {
			resource.Reason += "; the cells and the file's name disagree on whether it is a still or a sequence"
		}
	} else if layer := lackedLayer(resource, found); layer != "" {
		resource.Status, resource.Reason = Incomplete, "the file has no layer named "+layer
	}
	if resource.Status == OK && resource.Role == scene.Content && resource.Level.Kind == level.Raster && found.misread != "" {
		resource.Misread = found.misread
		r.warn("Save it again as an ordinary PNG.", "%s is %s, which OpenToonz 1.8 draws wrongly or not at all", resource.Path, found.misread)
	}
	resource.Palette = found.palette
	// Palettes are the end of the chain, so that a file that names itself as a texture is no loop.
	if resource.Role == scene.Content || resource.Role == LevelPalette || resource.Role == RasterPalette {
		c.add(r, resource, found.references)
	}
	if resource.Role == scene.Content && level.Extension(resource.Source.Name) == "tlv" {
		c.add(r, resource, []scene.Reference{{Role: LevelPalette, Path: strings.TrimSuffix(resource.Path, path.Ext(resource.Path)) + ".tpl"}})
		resource.LevelPalette = r.Resources[len(r.Resources)-1]
	}
}

// lacks returns exposed drawings that are not in a level, up to a number that no real scene reaches.
func lacks(resource *Resource, found content) []level.Drawing {
	const most = 10_000
	// A PSD is one drawing, unless a selector makes drawings of its layers.
	if file, selector := level.SplitLayer(path.Base(resource.Path)); level.Extension(file) == "psd" && strings.Count(selector, "#") < 2 && selector != "#frames" {
		found.drawings = setOf([]level.Drawing{{Number: 1}})
	}
	if resource.Role != scene.Content || found.drawings == nil {
		return nil
	}
	var lacking []level.Drawing
	seen := map[scene.Cells]bool{}
	for _, cells := range resource.Level.Cells {
		if cells.Row = 0; cells.Increment == 0 {
			cells.Count = min(cells.Count, 1)
		}
		if cells.Blank || seen[cells] {
			continue
		}
		seen[cells] = true
		for drawing := cells.Drawing; cells.Count > 0 && len(lacking) < most; cells.Count-- {
			if !found.drawings[drawing] && drawing != level.Stop {
				lacking = append(lacking, drawing)
			}
			drawing = level.Drawing{Number: drawing.Number + cells.Increment}
		}
	}
	return lacking
}

// lackedLayer returns the PSD layer that a path selects, if the file surely lacks it.
func lackedLayer(resource *Resource, found content) string {
	_, selector := level.SplitLayer(path.Base(resource.Path))
	name, _, _ := strings.Cut(strings.TrimPrefix(selector, "#"), "#")
	// Names beyond ASCII depend on a preference, and what follows __ counts among layers of one name.
	unsure := name == "" || strings.Contains(selector+"#", "#frames#") || strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII })
	plain, _, _ := strings.Cut(name, "__")
	const shortened = 31
	if unsure || found.layers == nil || slices.ContainsFunc(found.layers, func(layer string) bool {
		return layer == name || layer == plain || len(plain) >= shortened && strings.HasPrefix(layer, plain)
	}) {
		return ""
	}
	return name
}
