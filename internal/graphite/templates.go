package graphite

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/graphite/graph"
	"github.com/easel/easel/internal/graphite/template"
)

var (
	//go:embed guide.txt
	guide string
	//go:embed example.json
	example []byte
)

type templatesArgs struct {
	Name string `json:"name" doc:"One to see in full, as a graph to copy."`
}

type templateSummary struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Defaults show each parameter's name and kind in little room.
	Defaults map[string]any `json:"params"`
}

func (s *Toolset) templatesTool() *command.Tool {
	return command.Define(command.Info{
		Name: "graphite_templates", Title: "List templates", Level: config.Read,
		Description: "List the templates (backgrounds, patterns, textures, titles, loops) with their params, and explain how to write a graph.",
	}, func(_ *command.Call, a templatesArgs) (any, error) {
		if a.Name != "" {
			name, text, err := template.Find(a.Name)
			return map[string]any{"name": name, "graph": json.RawMessage(text)}, err
		}
		var summaries []templateSummary
		for _, name := range template.Names() {
			d, err := s.load(subject{Template: name})
			if err != nil {
				return nil, err
			}
			summaries = append(summaries, summarise(name, d.Graph))
		}
		return struct {
			Templates []templateSummary `json:"templates"`
			Guide     []string          `json:"writing_a_graph"`
			Example   json.RawMessage   `json:"example"`
		}{summaries, strings.FieldsFunc(guide, func(r rune) bool { return r == '\n' || r == '\r' }), example}, nil
	})
}

func summarise(name string, g *graph.Graph) templateSummary {
	summary := templateSummary{name, g.Description, map[string]any{}}
	for _, param := range g.Params {
		summary.Defaults[param.Name] = param.Default
	}
	return summary
}
