// Package health tells whether OpenToonz will find and load all that a scene needs, and where a lost file may be.
package health

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/toonz/tnz"
)

// Status says how a resource stands.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Missing Status = "missing"
	// Incomplete is a level that lacks some of the drawings that the scene exposes.
	Incomplete Status = "incomplete"
	Damaged    Status = "damaged"
	// External lies outside the workspace, so nothing is known of it.
	External Status = "external"
)

// The roles of files that no path names, because OpenToonz knows where to look.
const (
	// LevelPalette lies beside a Toonz raster level, under the same name.
	LevelPalette scene.Role = "palette"
	// RasterPalette is shared by a project's raster levels. It is listed only if it is there.
	RasterPalette scene.Role = "raster_palette"
)

// Resource is a file or sequence that a scene needs.
type Resource struct {
	// Path is as it is written, with aliases and forward slashes.
	Path string `json:"path"`
	// Resolved is where OpenToonz looks, if that is known.
	Resolved  string     `json:"resolved,omitempty"`
	Role      scene.Role `json:"role"`
	LevelName string     `json:"level,omitempty"`
	Status    Status     `json:"status"`
	Reason    string     `json:"reason,omitempty"`
	// Lacks lists the exposed drawings that are not there.
	Lacks string `json:"missing_drawings,omitempty"`
	// Unused is set if no cell shows it.
	Unused bool `json:"unused,omitempty"`
	// Matches and Backups are filled in by Checker.Suggest.
	Matches []string `json:"matches,omitempty"`
	Backups []string `json:"backups,omitempty"`

	// Value is where the path is written: in the scene, or else in the palette that is its Owner.
	Value tnz.Value    `json:"-"`
	Level *scene.Level `json:"-"`
	// Owner is the resource that needs this one, or nil for the scene itself.
	Owner *Resource `json:"-"`
	// Source holds the files. It is set even for a Missing resource whose name is only spelled otherwise.
	Source *disk.Level `json:"-"`
	// Misread says what kind of whole file this is, if OpenToonz draws that kind wrongly.
	Misread string `json:"-"`
	// Repaired is set if Source is not what Path leads to.
	Repaired bool `json:"-"`
	// Palette is the content of a palette's file.
	Palette *tnz.Document `json:"-"`
	// LevelPalette is a Toonz raster level's.
	LevelPalette *Resource `json:"-"`

	trail []string
}

// Drawn reports whether a render by Easel depends on the resource. A scan has made way for its cleaned-up level.
func (r *Resource) Drawn() bool {
	return !r.Unused && r.Role != scene.Scan && r.Role != scene.Clapperboard
}

// Lost reports whether the resource is a whole level that is not there, which OpenToonz leaves blank.
func (r *Resource) Lost() bool { return r.Status == Missing && r.Role == scene.Content }

// Files returns the absolute paths of the resource's files.
func (r *Resource) Files() []string {
	if r.Source == nil {
		return nil
	}
	paths := make([]string, len(r.Source.Files))
	for i, file := range r.Source.Files {
		paths[i] = filepath.Join(r.Source.Folder.Path, file.Name)
	}
	return paths
}

// Problem is anything wrong with a scene besides a resource's status.
type Problem struct {
	// Severity is error if OpenToonz cannot load the scene, and else warning.
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Hint     string `json:"hint,omitempty"`
}

// The severities.
const (
	Error   = "error"
	Warning = "warning"
)

// Failure turns an error into a problem.
func Failure(err error) Problem {
	e := fault.From(err)
	return Problem{Error, e.Message, e.Hint}
}

// Report is what a check finds.
type Report struct {
	Path  string
	Scene *scene.Scene
	// Project is nil if the scene has none, or if ProjectErr says why it cannot be read.
	Project    *project.Project
	ProjectErr error
	Resources  []*Resource
	Problems   []Problem
	// Library lists the files of OpenToonz's own library that the palettes of shown levels name.
	Library []string
}

// Naming returns the project's rule for numbered files.
func (r *Report) Naming() level.Naming { return r.Project.Naming() }

// Trim lets go of the scene and its text, and keeps what Checker.Suggest needs.
func (r *Report) Trim() {
	r.Scene = nil
	for _, resource := range r.Resources {
		exposed := &scene.Level{}
		if resource.Level != nil && resource.Status != OK {
			for _, cells := range resource.Level.Cells {
				cells.Level, cells.Drawing.Suffix = nil, strings.Clone(cells.Drawing.Suffix)
				exposed.Cells = append(exposed.Cells, cells)
			}
		}
		resource.Level, resource.LevelName, resource.Value = exposed, strings.Clone(resource.LevelName), tnz.Value{}
	}
}

func (r *Report) warn(hint, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{Warning, fmt.Sprintf(format, args...), hint})
}

// Refusal returns why a render would fail, hang, leave something out or read outside the workspace. If it would not,
// it tells of the faults that do not matter to it, and of the missing levels that skipMissing lets it do without.
func (r *Report) Refusal(skipMissing bool) (passedOver, skipped string, _ error) {
	if len(r.Scene.Flaws) > 0 {
		return "", "", fault.About(r.Path, tnz.Damaged("%s", r.Scene.Flaws[0]))
	}
	var faults, lost, idle []string
	for _, resource := range r.Resources {
		switch text := fmt.Sprintf("%s is %s", resource.Path, resource.Status); {
		case resource.Status == OK:
		case resource.Drawn() && resource.Lost():
			lost = append(lost, text+" ("+resource.Reason+")")
		case resource.Drawn() || resource.Status == External:
			faults = append(faults, text+" ("+resource.Reason+")")
		default:
			idle = append(idle, text)
		}
	}
	if faults == nil && (lost == nil || skipMissing) {
		return Few(idle), Few(lost), nil
	}
	err := fault.New(fault.MissingResources, "%s cannot be rendered whole: %s", r.Path, Few(append(faults, lost...)))
	if faults == nil {
		err = err.WithHint("Give skip_missing: true to render the rest. toonz_validate looks for matches, and toonz_collect relinks a copy to them.")
	}
	return "", "", err
}

// Few joins the first of some findings, and counts the rest.
func Few(findings []string) string { return fault.Few(findings, 5, "; ") }

// Relinked returns the text of the scene, or of a palette among its resources, with the paths that newPath gives.
// For a path that is to stay, newPath returns "". Further edits may be given.
func (r *Report) Relinked(palette *Resource, newPath func(*Resource) string, edits ...tnz.Edit) ([]byte, error) {
	doc := r.Scene.Doc
	if palette != nil {
		doc = palette.Palette
	}
	for _, resource := range r.Resources {
		if resource.Owner != palette || resource.Value.Raw == "" {
			continue
		}
		if path := newPath(resource); path != "" && path != resource.Path {
			quoted, err := tnz.Path(path)
			if err != nil {
				return nil, err
			}
			edits = append(edits, tnz.Edit{Old: resource.Value, New: quoted})
		}
	}
	return doc.Bytes(edits...), nil
}
