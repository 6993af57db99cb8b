// Package graph expands the compact form of a Graphite document, which is short enough to
// write by hand, and finds the problems in a document of either form.
package graph

import (
	"maps"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/document"
)

type object = map[string]any

// A Graph is a document in the compact form, or a whole one, which expands to itself. It may be expanded by several goroutines at once.
type Graph struct {
	Description string
	// Params are in order of name.
	Params []Param

	fields   object
	finished *document.Document
}

// Finished reports whether the text was a whole .graphite document.
func (g *Graph) Finished() bool { return g.finished != nil }

// Parse reads either form. It checks a graph's parameters, and leaves its nodes until it is expanded.
func Parse(text []byte) (*Graph, error) {
	tree, err := document.ReadJSON(text)
	if err != nil {
		return nil, err
	}
	if fields, _ := tree.(object); fields["network_interface"] != nil {
		doc, err := document.FromJSON(tree)
		return &Graph{finished: doc}, err
	}
	fields, err := objectWith(tree, "description", "params", "nodes", "layers", "artboard", "output")
	if err != nil {
		return nil, fault.About("The graph", err)
	}
	graph := &Graph{fields: fields}
	if graph.Description, err = optional[string](fields, "description", "text"); err != nil {
		return nil, fault.About("The graph", err)
	}
	params, err := optional[object](fields, "params", "an object of parameters by name")
	if err != nil {
		return nil, fault.About("The graph", err)
	}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		param, err := parseParam(name, params[name])
		if err != nil {
			return nil, fault.About("Parameter "+document.Quote(name), invalid("%w", err).WithHint("%s", fault.From(err).Hint))
		}
		graph.Params = append(graph.Params, param)
	}
	return graph, nil
}

// Load is Parse and then Expand.
func Load(text []byte, args map[string]any) (*document.Document, map[string]any, error) {
	graph, err := Parse(text)
	if err != nil {
		return nil, nil, err
	}
	return graph.Expand(args)
}

func invalid(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidGraph, format, args...).WithHint("Correct it; graphite_nodes describes each node's inputs.")
}

func expected(what string, found any) *fault.Error {
	return invalid("expected %s, but found %s.", what, document.Quote(found))
}

// objectWith refuses any field but the known ones, so that a slip never passes for a default.
func objectWith(tree any, known ...string) (object, error) {
	fields, ok := tree.(object)
	if !ok {
		return nil, expected("an object", tree)
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(known, key) {
			return nil, invalid("there is no field %s.", document.Quote(key)).WithHint("The fields are %q.", known).Suggest(key, known)
		}
	}
	return fields, nil
}

func optional[T any](fields object, key, what string) (T, error) {
	value, ok := fields[key].(T)
	if !ok && fields[key] != nil {
		return value, expected(what+" for "+key, fields[key])
	}
	return value, nil
}
