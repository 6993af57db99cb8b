// Package catalog knows the nodes of the Graphite revision that Easel follows.
//
// The facts are in two text files. In enums.txt a line is an enumeration and its members.
// In nodes.txt a line is a node, and the indented lines after it are its inputs:
//
//	identifier | name | category | output types | flags | description
//		name | types | flags | default, as a document stores it
//
// Where a node lists several types, the nth type of each input and of the output belong together.
// A default is the engine's, except where that is missing, or is a list or a bare type in place of one item.
package catalog

import (
	_ "embed" // for the two files of facts
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/easel/easel/internal/graphite/document"
)

// Revision is the commit of GraphiteEditor/Graphite that the catalogue describes.
const Revision = "c8667edac"

var (
	//go:embed nodes.txt
	nodeFacts string
	//go:embed enums.txt
	enumFacts string
)

// A Node is one of the engine's nodes. Callers must not change it.
type Node struct {
	// ID is what documents call it, and Type what the compact form does: "CircleNode" without
	// its module or its last word.
	ID, Type string
	// Name and Category are the editor's. Its menus leave out nodes that have no category.
	Name, Category string
	Description    string
	Inputs         []Input
	// Extract and Inject are its context features, as documents spell them.
	Extract, Inject string
	// Reaches is "network", "files" or "clock" if the node depends on more than its document.
	Reaches string
	// Strict nodes need every input. The engine gives the others defaults for missing last inputs.
	Strict bool
	// Unusable nodes are listed by the engine, which then finds no implementation of them.
	Unusable bool

	outputs column
}

// An Input is a parameter of a node.
type Input struct {
	Name    string
	Default document.Value
	// Hard is the range to which the engine clamps numbers, and Soft that of the editor's slider.
	Hard, Soft Range
	Unit       string
	// Scope names what the engine supplies, for an input that takes no value.
	Scope string
	// Exposed inputs get a socket in the editor even when they are constant.
	Exposed bool

	types column
	// single holds the types of which the input refuses a list. A node is mapped over any other list.
	single []string
	// paired inputs take a list exactly when the input before them has one.
	paired bool
}

// A Range includes its ends, which are infinite where there is no bound.
type Range struct{ Min, Max float64 }

// String gives "0..1", "1.." or "..9", and nothing for no bounds.
func (r Range) String() string {
	end := func(bound float64) string {
		if math.IsInf(bound, 0) {
			return ""
		}
		return strconv.FormatFloat(bound, 'f', -1, 64)
	}
	if text := end(r.Min) + ".." + end(r.Max); text != ".." {
		return text
	}
	return ""
}

type index struct {
	nodes []*Node
	byID  map[string]*Node
	// byName holds folded types and names.
	byName map[string]*Node
	enums  map[string][]string
	scopes map[string]bool
}

var load = sync.OnceValue(func() *index {
	x := &index{byID: map[string]*Node{}, byName: map[string]*Node{}, enums: map[string][]string{}, scopes: map[string]bool{}}
	for line := range strings.Lines(enumFacts) {
		words := strings.Fields(line)
		x.enums[words[0]] = words[1:]
	}
	var node *Node
	for line := range strings.Lines(nodeFacts) {
		if line[0] == '\t' {
			input := parseInput(cells(line, 4))
			node.Inputs = append(node.Inputs, input)
			x.scopes[input.Scope] = input.Scope != ""
			continue
		}
		node = parseNode(cells(line, 6))
		x.nodes = append(x.nodes, node)
		x.byID[node.ID], x.byName[Fold(node.Name)], x.byName[Fold(node.Type)] = node, node, node
	}
	return x
})

func cells(line string, count int) []string {
	cells := strings.SplitN(line, "|", count)
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}

func parseFlags(cell string) map[string]string {
	flags := map[string]string{}
	for flag := range strings.FieldsSeq(cell) {
		name, value, valued := strings.Cut(flag, "=")
		if !valued {
			value = name
		}
		flags[name] = value
	}
	return flags
}

func parseNode(cells []string) *Node {
	flags := parseFlags(cells[4])
	return &Node{
		ID: cells[0], Type: shorten(cells[0]), Name: cells[1], Category: cells[2], outputs: strings.Fields(cells[3]), Description: cells[5],
		Extract: strings.ReplaceAll(flags["extract"], ",", " | "), Inject: strings.ReplaceAll(flags["inject"], ",", " | "),
		Reaches: flags["reaches"], Strict: flags["strict"] != "", Unusable: flags["unusable"] != "",
	}
}

func parseInput(cells []string) Input {
	flags, types := parseFlags(cells[2]), strings.Fields(cells[1])
	single := strings.Split(flags["single"], ",")
	if single[0] == "single" {
		single = types
	}
	return Input{
		Name: cells[0], types: types, Default: must(document.ValueFromJSON(must(document.ReadJSON([]byte(cells[3]))))),
		Hard: parseRange(flags["hard"]), Soft: parseRange(flags["soft"]), Unit: flags["unit"],
		Scope: flags["scope"], Exposed: flags["exposed"] != "", single: single, paired: flags["paired"] != "",
	}
}

func parseRange(text string) Range {
	bounds := Range{math.Inf(-1), math.Inf(1)}
	low, high, _ := strings.Cut(text, "..")
	if low != "" {
		bounds.Min = must(strconv.ParseFloat(low, 64))
	}
	if high != "" {
		bounds.Max = must(strconv.ParseFloat(high, 64))
	}
	return bounds
}

// must is for the embedded files, which every test reads in full.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("catalog: %w", err))
	}
	return value
}

func shorten(id string) string {
	return strings.TrimSuffix(id[strings.LastIndex(id, ":")+1:], "Node")
}

// All returns every node, in order of identifier.
func All() []*Node { return slices.Clone(load().nodes) }

// Lookup returns the node with exactly this identifier, or nil.
func Lookup(id string) *Node { return load().byID[id] }

// Members returns the members of an enumeration, or nil for any other type.
func Members(enumeration string) []string { return load().enums[enumeration] }

// IsMember reports whether a document may name this member, which may be an older name.
func IsMember(enumeration, member string) bool {
	members := Members(enumeration)
	return slices.Contains(members, member) || enumeration == "TextAlign" && slices.Contains(members, "Align"+member)
}

// IsScope reports whether the engine supplies something under this name.
func IsScope(key string) bool { return load().scopes[key] }

// Categories returns the categories in order.
func Categories() []string {
	var categories []string
	for _, node := range load().nodes {
		if node.Category != "" {
			categories = append(categories, node.Category)
		}
	}
	slices.Sort(categories)
	return slices.Compact(categories)
}

// EditorOnly reports whether the input only remembers something for the editor, and changes no picture.
func (in Input) EditorOnly() bool { return strings.HasPrefix(in.Name, "backup_") }
