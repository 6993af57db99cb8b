package toonz

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/health"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/scene"
)

// listed is a project, a scene or a level.
type listed struct {
	Path string     `json:"path"`
	Kind level.Kind `json:"kind,omitempty"`
	// Files and Drawings describe a sequence.
	Files    int    `json:"files,omitempty"`
	Drawings string `json:"drawings,omitempty"`
	Bytes    int64  `json:"bytes,omitempty"`
	// Project is a scene's project file.
	Project string           `json:"project,omitempty"`
	Folders []project.Folder `json:"folders,omitempty"`
	Error   string           `json:"error,omitempty"`
}

func (t *Toolset) listTool() *command.Tool {
	type args struct {
		Kind string       `json:"kind" enum:"projects,scenes,levels" doc:"Left out: counts and available programs."`
		Path command.Path `json:"path" doc:"Only in this folder."`
		command.Page
	}
	type result struct {
		Projects []listed `json:"projects,omitzero"`
		Scenes   []listed `json:"scenes,omitzero"`
		Levels   []listed `json:"levels,omitzero"`
		command.Paging
	}
	return command.Define(command.Info{
		Name: "toonz_list", Title: "List OpenToonz files", Level: config.Read,
		Description: "Find OpenToonz projects, scenes or levels. A sequence is one level: a..png.",
	}, func(call *command.Call, a args) (any, error) {
		checker := t.checker(call)
		folders, err := listFolders(checker, a.Path)
		if err != nil {
			return nil, err
		}
		var r result
		switch a.Kind {
		case "projects":
			r.Projects, r.Paging = command.Paginate(listProjects(checker, folders), a.Page)
		case "scenes":
			r.Scenes, r.Paging = command.Paginate(listScenes(checker, folders), a.Page)
		case "levels":
			r.Levels, r.Paging = command.Paginate(listLevels(checker, folders), a.Page)
		default:
			return t.manifest(call, checker, folders), nil
		}
		return r, nil
	})
}

func (t *Toolset) manifest(ctx context.Context, checker *health.Checker, folders []*disk.Folder) any {
	type counts struct {
		Projects int `json:"projects"`
		Scenes   int `json:"scenes"`
		Levels   int `json:"levels"`
	}
	return struct {
		Roots    []string       `json:"roots"`
		Counts   counts         `json:"counts"`
		Programs []command.Part `json:"programs"`
	}{
		checker.Roots(),
		counts{len(listProjects(checker, folders)), len(listScenes(checker, folders)), len(listLevels(checker, folders))},
		t.Programs.Probe(ctx),
	}
}

// listFolders returns a folder and those below it, or with no path every folder in the workspace.
func listFolders(checker *health.Checker, path command.Path) ([]*disk.Folder, error) {
	if path.IsZero() {
		return checker.Walk(checker.Roots()...)
	}
	top := checker.Folder(checker.Find(path.String()).Path)
	if top.Err != nil {
		return nil, top.Err
	}
	return checker.Walk(top.Path)
}

func listProjects(checker *health.Checker, folders []*disk.Folder) (projects []listed) {
	for _, folder := range folders {
		item := listed{Path: project.File(folder, false)}
		if item.Path == "" {
			continue
		}
		if p, err := checker.Load(item.Path); err != nil {
			item.Error = health.Failure(err).Message
		} else {
			item.Folders = p.Folders
		}
		projects = append(projects, item)
	}
	return projects
}

func listScenes(checker *health.Checker, folders []*disk.Folder) (scenes []listed) {
	for _, folder := range folders {
		for _, child := range folder.Children {
			if !scene.IsFile(child.Name) || child.Dir || child.Barred || disk.IsHidden(child.Name) {
				continue
			}
			item := listed{Path: filepath.Join(folder.Path, child.Name), Bytes: child.Bytes}
			// Why a project cannot be read is for toonz_validate to say.
			if p, _ := checker.Of(folder.Path, false); p != nil {
				item.Project = p.Path
			}
			scenes = append(scenes, item)
		}
	}
	return scenes
}

func listLevels(checker *health.Checker, folders []*disk.Folder) (levels []listed) {
	for _, folder := range folders {
		if filepath.Base(folder.Path) == scene.IconFolder {
			continue
		}
		p, _ := checker.Of(folder.Path, false)
		for _, similar := range folder.Levels(p.Naming()) {
			for _, l := range similar {
				item := listed{Path: l.Path(), Kind: level.KindOf(l.Name)}
				isCompanion := item.Kind == level.Palette && folder.Level(level.Stem(l.Name)+".tlv", p.Naming()) != nil
				if item.Kind == "" || isCompanion || disk.IsHidden(l.Name) || l.Barred() {
					continue
				}
				for _, file := range l.Files {
					item.Bytes += file.Bytes
				}
				if level.IsSequence(l.Name) {
					item.Files, item.Drawings = len(l.Files), level.Ranges(l.Drawings)
				}
				levels = append(levels, item)
			}
		}
	}
	slices.SortFunc(levels, func(a, b listed) int { return strings.Compare(a.Path, b.Path) })
	return levels
}
