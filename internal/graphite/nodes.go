package graphite

import (
	"cmp"
	"context"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/cli"
)

type nodesArgs struct {
	Query      string `json:"query"`
	Category   string `json:"category"`
	Identifier string `json:"identifier" doc:"A type, such as Blur: gives its inputs."`
	command.Page
}

type nodeSummary struct {
	Type        string `json:"type,omitempty"`
	Identifier  string `json:"identifier"`
	Category    string `json:"category,omitempty"`
	Description string `json:"description"`
	Builtin     bool   `json:"builtin"`
}

type nodeList struct {
	Revision string        `json:"revision"`
	Nodes    []nodeSummary `json:"nodes"`
	command.Paging
	Categories []string `json:"categories,omitempty"`
	Note       string   `json:"note,omitempty"`
}

func (s *Toolset) nodesTool() *command.Tool {
	return command.Define(command.Info{
		Name: "graphite_nodes", Title: "Find nodes", Level: config.Read,
		Description: "List, search or describe Graphite's nodes, and whether each is built in.",
	}, func(call *command.Call, a nodesArgs) (any, error) {
		other := s.otherRevision(call)
		switch {
		case a.Identifier == "":
			return listNodes(a, other)
		case a != nodesArgs{Identifier: a.Identifier}:
			return nil, invalid("Either search, or describe one node.", "identifier cannot go with query, category, offset or limit")
		case other != nil && other.Has(a.Identifier) && catalog.Lookup(a.Identifier) == nil:
			return foreignNode(a.Identifier), nil
		}
		node, err := catalog.Resolve(a.Identifier)
		if err != nil {
			return nil, err
		}
		return struct {
			catalog.Details
			Builtin bool `json:"builtin"`
		}{node.Describe(), builtin.Supports(node.ID)}, nil
	})
}

// otherRevision returns the installed engine if its nodes are not the catalogue's. One that cannot be run is for
// status to report.
func (s *Toolset) otherRevision(ctx context.Context) *cli.Build {
	if build, err := s.build(ctx); err == nil && !build.Pinned {
		return &build
	}
	return nil
}

func listNodes(a nodesArgs, other *cli.Build) (nodeList, error) {
	list := nodeList{Revision: catalog.Revision}
	if a.Category != "" && len(catalog.Search("", a.Category)) == 0 {
		return list, fault.New(fault.NotFound, "there is no category %.100q", a.Category).
			WithHint("They are %s.", strings.Join(catalog.Categories(), ", ")).Suggest(a.Category, catalog.Categories())
	}
	var found []nodeSummary
	if other != nil {
		list.Note = other.Path + " is of another revision. The identifiers that only it has come first, and are for .graphite documents."
		for _, id := range other.Identifiers {
			if catalog.Lookup(id) == nil && a.Category == "" && strings.Contains(catalog.Fold(id), catalog.Fold(a.Query)) {
				found = append(found, foreignNode(id))
			}
		}
	}
	for _, node := range catalog.Search(a.Query, a.Category) {
		summary := nodeSummary{node.Type, node.ID, node.Category, node.Description, builtin.Supports(node.ID)}
		if other != nil && !other.Has(node.ID) {
			summary.Description += " The installed graphene-cli lacks it."
		}
		found = append(found, summary)
	}
	if list.Nodes, list.Paging = command.Paginate(found, a.Page); cmp.Or(a.Query, a.Category) == "" && a.Offset == 0 || len(found) == 0 {
		list.Categories = catalog.Categories()
	}
	return list, nil
}

func foreignNode(id string) nodeSummary {
	if namesake := cli.Namesake(id); namesake != nil {
		return nodeSummary{Identifier: id, Description: "Only in the installed graphene-cli. It is probably " + namesake.ID + ", but its inputs may differ."}
	}
	return nodeSummary{Identifier: id, Description: "Only in the installed graphene-cli, and refused, since Easel cannot tell whether it reaches the network or files."}
}
