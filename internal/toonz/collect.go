package toonz

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/toonz/collect"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/health"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/toonz/tnz"
	"github.com/easel/easel/internal/workspace"
)

type relink struct {
	Path string       `json:"path" required:"true" doc:"As toonz_validate gives it."`
	To   command.Path `json:"to" required:"true"`
}

type collection struct {
	// File is the new scene.
	workspace.File
	Folder  string `json:"folder"`
	Project string `json:"project"`
	// Healthy and Missing come from checking the copy.
	Healthy bool `json:"healthy"`
	Counts  struct {
		Files    int   `json:"files"`
		Bytes    int64 `json:"bytes"`
		Relinked int   `json:"relinked"`
		Repaired int   `json:"repaired"`
		Missing  int   `json:"missing"`
	} `json:"counts"`
	Repaired []repair           `json:"repaired"`
	Missing  []*health.Resource `json:"missing"`
	Notes    []string           `json:"notes,omitempty"`
}

type repair struct {
	Path string `json:"path"`
	// Found is the file that was copied in its place.
	Found string `json:"found"`
}

func (t *Toolset) collectTool() *command.Tool {
	type args struct {
		Path   command.Path `json:"path" required:"true" doc:"A scene, or its .bak."`
		Output command.Path `json:"output" doc:"A new or empty folder. Left out, in easel-out."`
		Relink []relink     `json:"relink" doc:"Files to use for missing ones."`
	}
	return command.Define(command.Info{
		Name: "toonz_collect", Title: "Collect a scene", Level: config.External,
		Description: "Copy an OpenToonz scene and its assets into a new self-contained project, relinking missing files that have one clear match.",
	}, func(call *command.Call, a args) (any, error) {
		checker := t.checker(call)
		report, err := checkRepairing(checker, a.Path.String(), a.Relink)
		if err != nil {
			return nil, err
		}
		folder, err := collectFolder(call, checker, a.Output, report.Path)
		if err != nil {
			return nil, err
		}
		plan, err := collect.New(checker.View, report, folder)
		if err != nil {
			return nil, err
		}
		c := &collection{Folder: folder, Project: filepath.Join(folder, plan.Project)}
		if err := t.collectFiles(call, checker.View, plan, c); err != nil {
			return nil, err
		}
		copied, err := t.checker(call).Check(c.Path)
		if err != nil {
			return nil, err
		}
		c.describe(checker, report, copied, plan)
		return c, nil
	})
}

// checkRepairing checks a scene with the chosen files, and then the certain matches, in place of lost ones.
func checkRepairing(checker *health.Checker, path string, choices []relink) (*health.Report, error) {
	chosen := func(r *health.Resource) func(relink) bool {
		return func(choice relink) bool { return tnz.CleanPath(choice.Path) == r.Path || choice.Path == r.Resolved }
	}
	var mistake error
	checker.Repair = func(report *health.Report, r *health.Resource) *disk.Level {
		i := slices.IndexFunc(choices, chosen(r))
		if i < 0 {
			return checker.Certain(report, r)
		}
		to := choices[i].To.String()
		source := checker.Folder(filepath.Dir(to)).Level(filepath.Base(to), report.Naming())
		switch {
		case source == nil || source.Barred():
			mistake = fault.New(fault.FileNotFound, "relink: %s is no file or sequence in the workspace", to)
		case level.KindOf(to) != level.KindOf(r.Path):
			mistake = fault.New(fault.InvalidArgument, "relink: %s is another kind of level than %s", to, r.Path)
		default:
			return source
		}
		return nil
	}
	report, err := checker.Check(path)
	if err != nil {
		return nil, err
	}
	for _, choice := range choices {
		if mistake == nil && !slices.ContainsFunc(report.Resources, func(r *health.Resource) bool { return r.Repaired && chosen(r)(choice) }) {
			mistake = fault.New(fault.InvalidArgument, "relink: the scene has no missing or external file %q", choice.Path).
				WithHint("Give a path that toonz_validate lists under missing or external.")
		}
	}
	return report, mistake
}

// collectFolder refuses a folder with anything in it, since a stray file could join a sequence or replace the project.
func collectFolder(call *command.Call, checker *health.Checker, output command.Path, scenePath string) (string, error) {
	if output.IsZero() {
		folder, err := call.OutputPath(level.Stem(filepath.Base(health.Original(scenePath))), "")
		return folder.String(), err
	}
	place := checker.Find(output.String())
	if place.State == disk.Absent {
		return output.String(), nil
	}
	if !place.Dir || slices.ContainsFunc(checker.Folder(place.Path).Children, func(c workspace.Child) bool { return !disk.IsHidden(c.Name) }) {
		return "", fault.New(fault.FileExists, "%s exists, and is not an empty folder", output).WithHint("Give a new folder, or leave output out.")
	}
	return place.Path, nil
}

func (t *Toolset) collectFiles(call *command.Call, view *disk.View, plan *collect.Plan, c *collection) (err error) {
	// Resolving a new name reads its folder, so all are resolved while the folders are still empty.
	targets := make([]workspace.Path, len(plan.Files))
	for i, file := range plan.Files {
		if targets[i], err = t.Workspace.Resolve(filepath.Join(c.Folder, file.Name)); err != nil {
			return err
		}
	}
	for i, file := range plan.Files {
		job.Part(call, i, len(plan.Files), file.Name)
		written, err := collectFile(call, view, targets[i], file)
		if err != nil {
			return err
		}
		if c.Counts.Files, c.Counts.Bytes = i+1, c.Counts.Bytes+written.Bytes; file.Name == plan.Scene {
			c.File = written
		}
	}
	return nil
}

func collectFile(call *command.Call, view *disk.View, target workspace.Path, file collect.File) (workspace.File, error) {
	var content io.Reader = bytes.NewReader(file.Data)
	if file.Data == nil {
		original, _, err := view.Open(file.From)
		if err != nil {
			return workspace.File{}, err
		}
		defer original.Close()
		content = original
	}
	return call.WriteFile(command.Output{Path: target, Write: func(w io.Writer) error {
		_, err := io.Copy(w, content)
		return err
	}})
}

func (c *collection) describe(checker *health.Checker, original, copied *health.Report, plan *collect.Plan) {
	lost := map[string]*health.Resource{}
	for _, r := range original.Resources {
		newPath, collected := plan.Paths[r]
		switch {
		case !collected:
			lost[r.Path] = r
			continue
		case r.Repaired:
			c.Repaired = append(c.Repaired, repair{r.Path, r.Source.Path()})
		}
		if newPath != r.Path && r.Value.Raw != "" {
			c.Counts.Relinked++
		}
		if note := "Keyframes read from a file need an absolute path, which breaks if the folder moves."; r.Role == scene.Curve && !slices.Contains(c.Notes, note) {
			c.Notes = append(c.Notes, note)
		}
	}
	for _, r := range copied.Resources {
		// What was left behind is a fault even if the copy can still reach it.
		if was := lost[r.Path]; was != nil && was.Status == health.OK {
			r.Status, r.Reason = health.External, "it was not copied, because its path cannot be rewritten"
		} else if was != nil {
			r = was
		}
		if r.Status != health.OK {
			c.Missing = append(c.Missing, r)
		}
	}
	for _, problem := range copied.Problems {
		if problem.Severity == health.Error {
			c.Notes = append(c.Notes, "OpenToonz cannot load the scene: "+problem.Message)
		}
	}
	c.Counts.Repaired, c.Counts.Missing = len(c.Repaired), len(c.Missing)
	c.Healthy = len(c.Missing) == 0 && len(copied.Scene.Flaws) == 0
	if c.Missing != nil {
		c.Notes = append(c.Notes, "The copy is not whole. Ask the user for the files under missing, then collect again, with relink if they lie elsewhere.")
	}
	const most = 50
	c.Repaired, _ = command.Paginate(c.Repaired, command.Page{Limit: most})
	c.Missing, _ = command.Paginate(c.Missing, command.Page{Limit: most})
	for _, r := range c.Missing {
		if lost[r.Path] == r {
			checker.Suggest(original, r)
		}
	}
	if max(c.Counts.Repaired, c.Counts.Missing) > most {
		c.Notes = append(c.Notes, fmt.Sprintf("The lists stop at %d. toonz_validate on the copy lists all that is missing.", most))
	}
}
