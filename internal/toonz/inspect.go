package toonz

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/health"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/scene"
)

func (t *Toolset) inspectTool() *command.Tool {
	type args struct {
		Path   command.Path `json:"path" required:"true" doc:"A scene, or a project's file or folder."`
		Offset int          `json:"offset" range:"0," doc:"A next_offset."`
	}
	return command.Define(command.Info{
		Name: "toonz_inspect", Title: "Inspect a scene", Level: config.Read,
		Description: "Describe an OpenToonz scene (camera, frames, levels, columns, sub-xsheets, effects) or project.",
	}, func(call *command.Call, a args) (any, error) {
		checker, path := t.checker(call), a.Path.String()
		if place := checker.Find(path); place.Dir {
			if path = project.File(checker.Folder(place.Path), false); path == "" {
				return nil, fault.New(fault.FileNotFound, "the folder %s has no project file", place.Path).
					WithHint("Call toonz_list to find projects and scenes.")
			}
		}
		if level.Extension(path) == "xml" {
			return inspectProject(checker, path)
		}
		s, err := checker.Scene(path)
		if err != nil {
			return nil, err
		}
		return inspectScene(checker, path, s, a.Offset), nil
	})
}

func inspectProject(checker *health.Checker, path string) (any, error) {
	type folder struct {
		project.Folder
		Resolved string `json:"resolved"`
		// Status is left out for a folder that differs from scene to scene.
		Status health.Status `json:"status,omitempty"`
	}
	p, err := checker.Load(path)
	if err != nil {
		return nil, err
	}
	folders := []folder{}
	for _, f := range p.Folders {
		described := folder{Folder: f, Resolved: filepath.Clean(p.Absolute(f.Path))}
		switch place := checker.Find(p.Absolute(f.Path)); {
		case strings.Contains(f.Path, "$scene"):
		case place.Dir:
			described.Status = health.OK
		case place.State == disk.Outside && filepath.IsAbs(place.Path):
			described.Status = health.External
		default:
			described.Status = health.Missing
		}
		folders = append(folders, described)
	}
	return struct {
		Path    string   `json:"path"`
		Kind    string   `json:"kind"`
		Folder  string   `json:"folder"`
		Folders []folder `json:"folders"`
	}{path, "project", p.Dir(), folders}, nil
}

type describedScene struct {
	Path       string `json:"path"`
	Kind       string `json:"kind"`
	Version    string `json:"version"`
	Generator  string `json:"generator,omitempty"`
	Compressed bool   `json:"compressed,omitempty"`
	Project    string `json:"project,omitempty"`
	Frames     int    `json:"frames"`
	// HeaderFrames is given where it differs, as it does when a sound outlasts the pictures.
	HeaderFrames int          `json:"header_frames,omitempty"`
	Camera       scene.Camera `json:"camera"`
	Output       scene.Output `json:"output"`
	// Counts are of the whole scene, of which the lists may be one page.
	Counts struct {
		Cameras    int `json:"cameras"`
		Levels     int `json:"levels"`
		Columns    int `json:"columns"`
		SubXsheets int `json:"sub_xsheets"`
		Effects    int `json:"effects"`
	} `json:"counts"`
	Flaws      []string          `json:"flaws,omitempty"`
	Levels     []describedLevel  `json:"levels"`
	Columns    []describedColumn `json:"columns"`
	SubXsheets []describedXsheet `json:"sub_xsheets"`
	Effects    []scene.Effect    `json:"effects"`
	NextOffset int               `json:"next_offset,omitempty"`
}

type describedLevel struct {
	Name   string     `json:"name"`
	Kind   level.Kind `json:"kind"`
	Path   string     `json:"path,omitempty"`
	Unused bool       `json:"unused,omitempty"`
}

type describedColumn struct {
	// Xsheet names the sub-xsheet that holds the column.
	Xsheet string `json:"xsheet,omitempty"`
	// Column counts from 1, and higher ones are drawn on top.
	Column int      `json:"column"`
	Name   string   `json:"name,omitempty"`
	Kind   string   `json:"kind"`
	Hidden bool     `json:"hidden,omitempty"`
	Effect string   `json:"effect,omitempty"`
	First  int      `json:"first,omitempty"`
	Last   int      `json:"last,omitempty"`
	Levels []string `json:"levels,omitempty"`
}

type describedXsheet struct {
	Name    string `json:"name"`
	Frames  int    `json:"frames"`
	Columns int    `json:"columns"`
}

func inspectScene(checker *health.Checker, path string, s *scene.Scene, offset int) describedScene {
	d := describedScene{
		Path: path, Kind: "scene", Version: s.Version, Generator: s.Generator, Compressed: s.Doc.Compressed(),
		Frames: s.Frames, Camera: s.Camera, Output: s.Output, Flaws: s.Flaws,
	}
	if saved := s.SavedFrames(); saved != s.Frames {
		d.HeaderFrames = saved
	}
	if p, _ := checker.Of(filepath.Dir(path), s.Tahoma()); p != nil {
		d.Project = p.Path
	}
	var items, nested []any
	items = appendColumns(items, "", s.Columns)
	for _, l := range s.Levels {
		items = append(items, describedLevel{l.Name, l.Kind, l.Path, !l.Shown})
		if x := l.Xsheet; x != nil {
			nested = appendColumns(append(nested, describedXsheet{l.Name, x.Frames, len(x.Columns)}), cmp.Or(l.Name, "unnamed"), x.Columns)
			d.Counts.SubXsheets++
		}
	}
	for _, effect := range s.Effects {
		items = append(items, effect)
	}
	d.Counts.Cameras, d.Counts.Levels, d.Counts.Columns, d.Counts.Effects = len(s.Cameras), len(s.Levels), len(s.Columns), len(s.Effects)
	page, paging := command.Paginate(append(items, nested...), command.Page{Offset: offset})
	d.Levels, d.Columns, d.NextOffset = only[describedLevel](page), only[describedColumn](page), paging.NextOffset
	d.SubXsheets, d.Effects = only[describedXsheet](page), only[scene.Effect](page)
	return d
}

func appendColumns(items []any, xsheet string, columns []scene.Column) []any {
	const mostNames = 8
	for i, c := range columns {
		d := describedColumn{Xsheet: xsheet, Column: i + 1, Name: c.Name, Kind: c.Kind, Hidden: c.Hidden, Effect: c.Effect}
		for _, cells := range c.Cells {
			if d.First == 0 || cells.Row < d.First {
				d.First = cells.Row + 1
			}
			if cells.Count > 0 {
				d.Last = max(d.Last, cells.Row+cells.Count)
			}
			switch {
			case cells.Level == nil || len(d.Levels) > mostNames || slices.Contains(d.Levels, cells.Level.Name):
			case len(d.Levels) == mostNames:
				d.Levels = append(d.Levels, "and more")
			default:
				d.Levels = append(d.Levels, cells.Level.Name)
			}
		}
		items = append(items, d)
	}
	return items
}

// only picks one list out of a page that runs across several. It is never nil.
func only[T any](page []any) []T {
	picked := []T{}
	for _, item := range page {
		if item, ok := item.(T); ok {
			picked = append(picked, item)
		}
	}
	return picked
}
