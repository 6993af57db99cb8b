// Package workflow runs lists of steps: a batch, a workflow on one or many files, or an extension's tool.
package workflow

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/easel/easel/internal/fault"
)

// LargestFile is the most bytes that Parse takes.
const LargestFile = 256 << 10

// Node is a value in a workflow or a manifest, which knows where it stands. The zero Node is an absent member.
type Node struct {
	file  string
	text  []byte
	field string
	value *hujson.Value
}

// Parse reads JSON that may have comments and trailing commas. file is for messages.
func Parse(file string, r io.Reader) (Node, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), LargestFile+1))
	if err != nil {
		return Node{}, fault.New(fault.IO, "%s: %w", file, err)
	}
	if len(text) > LargestFile {
		return Node{}, fault.New(fault.LimitExceeded, "%s is larger than %d KB", file, LargestFile>>10).WithHint("Use each to repeat a step.")
	}
	// A comment must end in a line break, which an editor may not have added.
	value, err := hujson.Parse(append(text, '\n'))
	if err != nil {
		return Node{}, fault.New(fault.InvalidWorkflow, "%s, %s", file, strings.TrimPrefix(err.Error(), "hujson: ")).
			WithHint(`The file is JSON: straight double quotes, commas between items, and / or \\ in paths.`)
	}
	value.Standardize()
	return Node{file: file, text: text, value: &value}, nil
}

// absent reports whether the node is a member that was left out.
func (n Node) absent() bool { return n.value == nil }

// Mistake returns an error that names the file, the line and the field.
func (n Node) Mistake(format string, args ...any) *fault.Error {
	return n.locate(fault.New(fault.InvalidWorkflow, format, args...))
}

// blame makes an error a mistake at this node, and keeps its hint.
func (n Node) blame(err error) *fault.Error {
	located := n.locate(err)
	located.Code = fault.InvalidWorkflow
	return located
}

func (n Node) locate(err error) *fault.Error {
	if n.absent() {
		return fault.From(err)
	}
	place := fmt.Sprintf("%s, line %d", n.file, 1+bytes.Count(n.text[:n.value.StartOffset], []byte("\n")))
	if n.field != "" {
		place += ", " + n.field
	}
	return fault.About(place, err)
}

// Member is a named node.
type Member struct {
	Name string
	Node
}

// Members returns an object's members in order. An absent node has none.
func (n Node) Members() ([]Member, error) {
	if n.absent() {
		return nil, nil
	}
	object, ok := n.value.Value.(*hujson.Object)
	if !ok {
		return nil, n.Mistake("this must be an object, in braces")
	}
	members, seen := make([]Member, len(object.Members)), map[string]bool{}
	for i := range object.Members {
		name := object.Members[i].Name.Value.(hujson.Literal).String()
		members[i] = Member{name, Node{n.file, n.text, strings.TrimPrefix(n.field+"."+name, "."), &object.Members[i].Value}}
		if seen[name] {
			return nil, members[i].Mistake("it is given twice").WithHint("Remove one of them.")
		}
		seen[name] = true
	}
	return members, nil
}

// items returns a list's items. An absent node has none.
func (n Node) items() ([]Node, error) {
	if n.absent() {
		return nil, nil
	}
	array, ok := n.value.Value.(*hujson.Array)
	if !ok {
		return nil, n.Mistake("this must be a list, in square brackets")
	}
	items := make([]Node, len(array.Elements))
	for i := range items {
		items[i] = Node{n.file, n.text, fmt.Sprintf("%s[%d]", n.field, i), &array.Elements[i]}
	}
	return items, nil
}

// Fields says where each of an object's members goes: to a *Node, or to what JSON can be decoded into.
type Fields map[string]any

// Read fills the fields from an object that has the required members, and none that is unknown.
func (n Node) Read(fields Fields, required ...string) error {
	members, err := n.Members()
	if err != nil {
		return err
	}
	for _, member := range members {
		switch target := fields[member.Name].(type) {
		case nil:
			known := sortedKeys(fields)
			return member.Mistake("there is no such field").WithHint("The fields are: %s.", strings.Join(known, ", ")).Suggest(member.Name, known)
		case *Node:
			*target = member.Node
		default:
			if err := member.Decode(target); err != nil {
				return err
			}
		}
	}
	for _, name := range required {
		if !slices.ContainsFunc(members, func(m Member) bool { return m.Name == name }) {
			return n.Mistake("%s is missing", name).WithHint("Add it.")
		}
	}
	return nil
}

// Decode is json.Unmarshal with an error that says where.
func (n Node) Decode(target any) error {
	err := json.Unmarshal(n.value.Pack(), target)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := strings.NewReplacer("float64", "number", "int", "whole number", "bool", "true or false", "[]string", "list of strings")
		return n.Mistake("this is a JSON %s, and must be a %s", wrong.Value, wanted.Replace(wrong.Type.String()))
	} else if err != nil {
		return n.Mistake("%w", err)
	}
	return nil
}

// member returns the node itself if it has no such member, as the nearest place to point to.
func (n Node) member(name string) Node {
	members, _ := n.Members()
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return members[i].Node
	}
	return n
}
