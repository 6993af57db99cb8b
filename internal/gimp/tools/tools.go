// Package tools is the gimp toolset: finding, reading about and running those of GIMP's procedures and GEGL's
// operations that package policy allows.
package tools

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/edit"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/policy"
)

// Toolset holds what the tools share.
type Toolset struct {
	Editor *edit.Editor
	// Channel returns the GIMP to ask when a call is about no document.
	Channel func(context.Context) (pdb.Channel, error)

	catalog atomic.Pointer[catalog]
}

// Tools declares the toolset.
func (s *Toolset) Tools() []*command.Tool {
	return []*command.Tool{s.search(), s.describe(), s.invoke()}
}

// catalog is what one run of GIMP has of the reviewed list.
type catalog struct {
	run     string
	entries []*pdb.Description
}

var offered = []policy.Class{policy.Read, policy.Edit, policy.Filter, policy.Context}

func (s *Toolset) entries(ctx context.Context, channel pdb.Channel) ([]*pdb.Description, error) {
	if known := s.catalog.Load(); known != nil && known.run == channel.Info().Run {
		return known.entries, nil
	}
	var b pdb.Batch
	var described []pdb.Ref
	for _, name := range policy.Names(offered...) {
		described = append(described, b.Describe(name))
	}
	if err := channel.Run(ctx, &b); err != nil {
		return nil, err
	}
	fresh := &catalog{run: channel.Info().Run}
	for _, ref := range described {
		if d := ref.Description(); d != nil && policy.Check(d) == nil {
			fresh.entries = append(fresh.entries, d)
		}
	}
	s.catalog.Store(fresh)
	return fresh.entries, nil
}

type match struct {
	Name    string       `json:"name"`
	Kind    policy.Class `json:"kind"`
	Summary string       `json:"summary,omitempty"`
	// distance is less the more of the query is in the name.
	distance int
}

func (s *Toolset) search() *command.Tool {
	type args struct {
		Query string `json:"query" range:",200" doc:"Words that must all appear in the name or the help. Left out, everything."`
		command.Page
	}
	type result struct {
		Matches []match `json:"matches"`
		command.Paging
		Metadata string `json:"metadata,omitempty"`
	}
	return command.Define(command.Info{
		Name: "gimp_search", Toolset: "gimp", Title: "Search GIMP's procedures", Level: config.Read,
		Description: "Find GIMP procedures and GEGL filters that gimp_invoke can run. Prefer the edit tools where they do the job.",
	}, func(call *command.Call, a args) (any, error) {
		channel, err := s.Channel(call)
		if err != nil {
			return nil, err
		}
		var r result
		var entries []*pdb.Description
		if channel.Info().Metadata {
			entries, err = s.entries(call, channel)
		} else {
			r.Metadata = "unavailable: the Script-Fu server describes nothing, so these are only names from Easel's list. " +
				"gimp_describe and gimp_invoke need the plug-in (easel install gimp) or the host gimp_headless."
			for _, name := range policy.Names(offered...) {
				entries = append(entries, &pdb.Description{Name: name})
			}
		}
		r.Matches, r.Paging = command.Paginate(matching(entries, a.Query), a.Page)
		return r, err
	})
}

func matching(entries []*pdb.Description, query string) (matches []match) {
	words := strings.Fields(strings.NewReplacer("-", " ", "_", " ").Replace(strings.ToLower(query)))
	lacks := func(text string) (count int) {
		for _, word := range words {
			if !strings.Contains(strings.ToLower(text), word) {
				count++
			}
		}
		return count
	}
	for _, d := range entries {
		if lacks(strings.Join(append([]string{d.Name, d.Summary, d.Help}, d.Categories...), " ")) == 0 {
			matches = append(matches, match{d.Name, policy.ClassOf(d.Name), d.Summary, lacks(d.Name) + lacks(d.Name+" "+d.Summary)})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.distance, b.distance) })
	return matches
}

// spelled is a name as GIMP spells it. Its C and Python interfaces have underscores for the hyphens.
func spelled(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "_", "-")
}

// reviewed returns the name on the list that the caller means.
func reviewed(given string, classes ...policy.Class) (string, error) {
	for _, name := range []string{spelled(given), "gegl:" + spelled(given)} {
		if slices.Contains(classes, policy.ClassOf(name)) {
			return name, nil
		}
	}
	hint := "Only reviewed ones can run, and no setting allows more. Call gimp_search to find them."
	if policy.ClassOf(spelled(given)) == policy.Context {
		hint = "A setting lasts for one call, so pass it in context: " + strings.TrimPrefix(spelled(given), contextPrefix) + "."
	}
	return "", fault.New(fault.PermissionDenied, "%.200q is not among the GIMP procedures and filters that Easel runs", given).
		WithHint("%s", hint).Suggest(spelled(given), policy.Names(classes...))
}

// lookUp asks the GIMP that would run it, since another may be of another version.
func lookUp(ctx context.Context, run func(context.Context, *pdb.Batch) error, name string) (*pdb.Description, error) {
	var b pdb.Batch
	described := b.Describe(name)
	if err := run(ctx, &b); err != nil {
		return nil, err
	}
	d := described.Description()
	if d == nil {
		return nil, fault.New(fault.Unsupported, "this GIMP has no %s", name).WithHint("Call gimp_search to see what it has.")
	}
	amend(d)
	return d, policy.Check(d)
}

func (s *Toolset) describe() *command.Tool {
	type args struct {
		Name string `json:"name" required:"true" doc:"A name from gimp_search."`
	}
	type argument struct {
		pdb.Parameter
		Required bool `json:"required,omitempty"`
	}
	type result struct {
		*pdb.Description
		Kind      policy.Class `json:"kind"`
		Arguments []argument   `json:"arguments"`
	}
	return command.Define(command.Info{
		Name: "gimp_describe", Toolset: "gimp", Title: "Describe a GIMP procedure", Level: config.Read,
		Description: "The names, types, defaults, ranges and choices of a procedure's or GEGL filter's arguments, as GIMP gives them.",
	}, func(call *command.Call, a args) (any, error) {
		name, err := reviewed(a.Name, offered...)
		if err != nil {
			return nil, err
		}
		channel, err := s.Channel(call)
		if err != nil {
			return nil, err
		}
		d, err := lookUp(call, channel.Run, name)
		if err != nil {
			return nil, err
		}
		r := result{Description: d, Kind: policy.ClassOf(name), Arguments: []argument{}}
		for _, p := range d.Arguments {
			shown := argument{forCallers(p), isRequired(d, p)}
			if shown.Required {
				shown.Default = nil
			}
			if p.Name != runMode {
				r.Arguments = append(r.Arguments, shown)
			}
		}
		for i, p := range d.Results {
			d.Results[i] = forCallers(p)
			d.Results[i].Default, d.Results[i].Minimum, d.Results[i].Maximum = nil, nil, nil
		}
		return r, nil
	})
}
