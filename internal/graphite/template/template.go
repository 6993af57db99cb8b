// Package template holds the ready-made graphs. Each lays itself out for its parameters width and height, and one that
// has the parameter period loops in that many seconds.
package template

import (
	"embed"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
)

//go:embed graphs
var graphs embed.FS

// Names are sorted.
func Names() []string {
	files, _ := graphs.ReadDir("graphs")
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = strings.TrimSuffix(file.Name(), ".json")
	}
	return names
}

// Find returns a template's own name and its graph, however the name is spaced or capitalised.
func Find(given string) (name string, text []byte, err error) {
	names := Names()
	i := slices.IndexFunc(names, func(name string) bool { return catalog.Fold(name) == catalog.Fold(given) })
	if i < 0 {
		return "", nil, fault.New(fault.NotFound, "there is no template %.100q", given).
			WithHint("Call graphite_templates to see them.").WithCandidates(names).Suggest(given, names)
	}
	text, err = graphs.ReadFile("graphs/" + names[i] + ".json")
	return names[i], text, err
}
