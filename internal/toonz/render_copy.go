package toonz

import (
	"context"
	"io"
	"path"
	"path/filepath"
	"slices"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/health"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/program"
	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/toonz/tnz"
)

// whyCopied says why tcomposer cannot be given the scene's own file, or returns "".
func (r *renderable) whyCopied() string {
	report := r.report
	// tcomposer stops at a project that it cannot read, even if no path depends on it.
	if report.ProjectErr != nil || report.Project != nil && filepath.Base(report.Project.Path) == project.TahomaName {
		return "OpenToonz cannot read its project"
	}
	if r.holds != nil {
		return "OpenToonz lacks Tahoma2D's implicit holds"
	}
	for _, resource := range report.Resources {
		// tcomposer opens even the levels that it does not draw, and only an absent one is sure to do no harm.
		harmless := resource.Status == health.Missing && filepath.IsAbs(resource.Resolved) && r.tools.Workspace.Contains(resource.Resolved)
		if resource.Status != health.OK && !harmless || resource.Misread != "" && !resource.Unused {
			return "OpenToonz cannot read " + resource.Path
		}
	}
	return ""
}

// copy returns the scene with absolute paths, which lead nowhere for what is not drawn, and to plain pictures on the
// stage for those that OpenToonz misreads.
func (r *renderable) copy(ctx context.Context, stage *program.Stage, why string) ([]byte, error) {
	paths := map[*health.Resource]string{}
	for _, resource := range r.report.Resources {
		switch {
		case !resource.Drawn() || resource.Lost():
			paths[resource] = project.SceneFolder + "/absent" + path.Ext(resource.Path)
		case resource.Role == scene.Texture && resource.Owner != nil && !project.IsAbsolute(resource.Path):
			return nil, fault.New(fault.Unsupported, "%s has to be rendered from a copy, as %s, but a copy cannot find the texture %s", r.Path, why, resource.Path).
				WithHint("Put that cause right in OpenToonz. If it is the project, render a copy that toonz_collect makes.")
		case resource.Misread != "":
			plain, err := r.plain(ctx, stage, resource)
			if err != nil {
				return nil, err
			}
			paths[resource] = plain
		default:
			paths[resource] = resource.Resolved
		}
	}
	return r.report.Relinked(nil, func(resource *health.Resource) string { return tnz.CleanPath(paths[resource]) }, r.holds...)
}

// plain writes a level to the stage as ordinary PNGs with the same resolution and hooks, and returns its path.
func (r *renderable) plain(ctx context.Context, stage *program.Stage, resource *health.Resource) (string, error) {
	source := resource.Source
	if !slices.Contains([]string{"png", "jpg", "jpeg", "bmp", "tif", "tiff"}, level.Extension(source.Name)) {
		return "", fault.New(fault.Unsupported, "%s is %s, which OpenToonz draws wrongly or not at all", resource.Path, resource.Misread).
			WithHint("Save it as an 8-bit RGB file of a kind that OpenToonz reads, such as PNG, and use that in the scene.")
	}
	r.notes.Add("OpenToonz 1.8 misreads %s, %s, so it was given a plain PNG of it.", resource.Path, resource.Misread)
	dir, err := stage.Folder()
	if err != nil {
		return "", err
	}
	name := filepath.Join(dir, "level.png")
	if source.Drawings[0] != level.Unnumbered {
		name = sequenceName(name)
	}
	for i, from := range resource.Files() {
		if err := restage(r.view, from, numbered(name, source.Drawings[i]), func(w io.Writer, file *io.SectionReader) error {
			picture, err := codec.Decode(ctx, file, file.Size(), func(h codec.Header) error { return r.tools.Limits.CheckSize(h.Size) })
			if err == nil {
				_, err = codec.Encode(ctx, w, picture.Image, codec.Options{Format: codec.PNG, Metadata: picture.Metadata})
			}
			return err
		}); err != nil {
			return "", err
		}
	}
	for _, hooks := range source.Hooks() {
		to := filepath.Join(dir, "level"+hooks[len(level.Stem(source.Name)):])
		if err := stageIntact(r.view, filepath.Join(source.Folder.Path, hooks), to); err != nil {
			return "", err
		}
	}
	return name, nil
}
