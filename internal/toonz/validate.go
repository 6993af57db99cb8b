package toonz

import (
	"cmp"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/toonz/health"
	"github.com/easel/easel/internal/toonz/scene"
)

type validation struct {
	Path    string `json:"path"`
	Project string `json:"project,omitempty"`
	// Healthy means that OpenToonz can load every scene and all that it needs.
	Healthy bool `json:"healthy"`
	// Counts are of all that was found, of which the lists may be one page.
	Counts struct {
		Scenes    int `json:"scenes"`
		Unhealthy int `json:"unhealthy"`
		Resources int `json:"resources"`
		Missing   int `json:"missing"`
		External  int `json:"external"`
		Problems  int `json:"problems"`
	} `json:"counts"`
	Problems []sceneProblem     `json:"problems"`
	Missing  []missingResource  `json:"missing"`
	External []externalResource `json:"external"`
	// Resources lists all of one scene's, whatever their status.
	Resources  []briefResource `json:"resources,omitzero"`
	Backups    []health.Backup `json:"backups,omitempty"`
	Note       string          `json:"note,omitempty"`
	NextOffset int             `json:"next_offset,omitempty"`
}

type sceneProblem struct {
	Scene string `json:"scene,omitempty"`
	health.Problem
	Backups []health.Backup `json:"backups,omitempty"`
}

type missingResource struct {
	Scene string `json:"scene,omitempty"`
	*health.Resource
	report *health.Report
}

type externalResource missingResource

type briefResource struct {
	Path     string        `json:"path"`
	Resolved string        `json:"resolved,omitempty"`
	Role     string        `json:"role"`
	Status   health.Status `json:"status"`
}

func (t *Toolset) validateTool() *command.Tool {
	type args struct {
		Path   command.Path `json:"path" required:"true" doc:"A scene, or a folder for all scenes in it."`
		Offset int          `json:"offset" range:"0," doc:"A next_offset."`
	}
	return command.Define(command.Info{
		Name: "toonz_validate", Title: "Check a scene", Level: config.Read,
		Description: "Check OpenToonz scenes for corruption and missing or external files; suggests matches and backups.",
	}, func(call *command.Call, a args) (any, error) {
		checker := t.checker(call)
		scenes := []listed{{Path: a.Path.String()}}
		// Opening every picture of every scene would take minutes.
		if checker.Quick = checker.Find(a.Path.String()).Dir; checker.Quick {
			folders, err := listFolders(checker, a.Path)
			if err != nil {
				return nil, err
			}
			if scenes = listScenes(checker, folders); len(scenes) == 0 {
				return nil, fault.New(fault.FileNotFound, "%s holds no .tnz or .tab scene", a.Path).WithHint("Call toonz_list to find scenes.")
			}
		}
		v, items, err := validateScenes(checker, scenes)
		if err != nil {
			return nil, err
		}
		v.Path = a.Path.String()
		if checker.Quick {
			v.Note = "For a folder, pictures are not opened. Check one scene to find those that are cut short."
		}
		v.fill(checker, items, a.Offset)
		return v, checker.Err()
	})
}

// validateScenes returns the totals, and the items of all lists with the most urgent first.
func validateScenes(checker *health.Checker, scenes []listed) (*validation, []any, error) {
	reports, errs := make([]*health.Report, len(scenes)), make([]error, len(scenes))
	err := checker.Each(len(scenes), func(i int) {
		if reports[i], errs[i] = checker.Check(scenes[i].Path); errs[i] == nil {
			reports[i].Trim()
		}
	})
	single := !checker.Quick
	// That a scene is corrupt is a finding, where a wrong path is a mistake in the call.
	if corrupt := fault.CodeOf(errs[0]) == fault.FileDamaged && scene.IsFile(health.Original(scenes[0].Path)); single && !corrupt {
		err = cmp.Or(err, errs[0])
	}
	if err != nil {
		return nil, nil, err
	}
	v := &validation{}
	var failures, warnings, missing, external, all []any
	for i, report := range reports {
		if errs[i] != nil {
			report = &health.Report{Problems: []health.Problem{health.Failure(errs[i])}}
		}
		name, before := scenes[i].Path, len(failures)+len(missing)+len(external)
		if single {
			name, v.Backups = "", checker.Backups(name)
			if v.Resources = []briefResource{}; report.Project != nil {
				v.Project = report.Project.Path
			}
		}
		for j, problem := range report.Problems {
			switch item := (sceneProblem{Scene: name, Problem: problem}); {
			case problem.Severity == health.Warning:
				warnings = append(warnings, item)
			case j == 0 && !single:
				item.Backups = checker.Backups(name)
				fallthrough
			default:
				failures = append(failures, item)
			}
		}
		for _, r := range report.Resources {
			if r.Status == health.External {
				external = append(external, externalResource{name, r, report})
			} else if r.Status != health.OK {
				missing = append(missing, missingResource{name, r, report})
			}
			if single {
				all = append(all, briefResource{r.Path, r.Resolved, string(r.Role), r.Status})
			}
		}
		if v.Counts.Resources += len(report.Resources); len(failures)+len(missing)+len(external) > before {
			v.Counts.Unhealthy++
		}
	}
	v.Counts.Scenes, v.Counts.Problems = len(scenes), len(failures)+len(warnings)
	v.Counts.Missing, v.Counts.External, v.Healthy = len(missing), len(external), v.Counts.Unhealthy == 0
	return v, slices.Concat(failures, missing, external, warnings, all), nil
}

// fill puts in one page. Matches are costly, so they are found only for what may be on it.
func (v *validation) fill(checker *health.Checker, items []any, offset int) {
	page, _ := command.Paginate(items, command.Page{Offset: offset})
	for _, item := range page {
		switch item := item.(type) {
		case missingResource:
			checker.Suggest(item.report, item.Resource)
		case externalResource:
			checker.Suggest(item.report, item.Resource)
		}
	}
	page, paging := command.Paginate(items, command.Page{Offset: offset})
	v.Problems, v.Missing, v.External = only[sceneProblem](page), only[missingResource](page), only[externalResource](page)
	v.Resources, v.NextOffset = append(v.Resources, only[briefResource](page)...), paging.NextOffset
}
