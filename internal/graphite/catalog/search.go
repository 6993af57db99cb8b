package catalog

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/easel/easel/internal/fault"
)

// Fold makes names equal that differ only in letter case, spacing or punctuation.
func Fold(name string) string { return strings.Join(words(name), "") }

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Resolve finds a node by its identifier, its type or its name in the editor, however they are
// spaced or capitalised. An identifier from another revision is refused, with the likely successor.
func Resolve(name string) (*Node, error) {
	name = strings.TrimSpace(name)
	if node := Lookup(name); node != nil {
		return node, nil
	}
	short := shorten(name)
	node := load().byName[Fold(short)]
	if node != nil && !strings.Contains(name, "::") {
		return node, nil
	}
	err := fault.New(fault.NotFound, "Graphite %s has no node %.200q.", Revision, name).WithHint("Call graphite_nodes to search the nodes.")
	if node != nil {
		return nil, err.WithCandidates([]string{node.ID}).WithHint("It is probably %s from another revision of Graphite, whose inputs may differ too; graphite_nodes describes them.", node.ID)
	}
	var types, related []string
	for _, node := range load().nodes {
		types = append(types, node.Type)
	}
	found := Search(short, "")
	for _, node := range found[:min(len(found), 5)] {
		related = append(related, node.Type)
	}
	return nil, err.WithCandidates(related).Suggest(short, types)
}

// Search returns the nodes that match most words of the query, best first. A category,
// or the start of one such as "Math", narrows the search. Either may be empty.
func Search(query, category string) []*Node {
	const mostWords = 16
	wanted := words(spelling.Replace(strings.ToLower(query)))
	wanted = wanted[:min(len(wanted), mostWords)]
	whole, category := Fold(shorten(query)), Fold(category)
	type match struct {
		node         *Node
		words, score int
	}
	var matches []match
	most := min(len(wanted), 1)
	for _, node := range load().nodes {
		if !strings.HasPrefix(Fold(node.Category), category) {
			continue
		}
		m := match{node: node}
		for _, word := range wanted {
			if score := node.score(word); score > 0 {
				m.words, m.score = m.words+1, m.score+score
			}
		}
		if load().byName[whole] == node {
			m.words, m.score = len(wanted), m.score+1000
		}
		most = max(most, m.words)
		matches = append(matches, m)
	}
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.words < most })
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(b.score-a.score, strings.Compare(a.node.Type, b.node.Type)) })
	nodes := make([]*Node, len(matches))
	for i, m := range matches {
		nodes[i] = m.node
	}
	return nodes
}

// Graphite's names are American and the descriptions are British.
var spelling = strings.NewReplacer("colour", "color", "grey", "gray", "centre", "center")

func (n *Node) score(word string) int {
	var inputs []string
	for _, input := range n.Inputs {
		inputs = append(inputs, input.Name)
	}
	score := 0
	for _, field := range []struct {
		text   string
		weight int
	}{{n.Name, 8}, {n.Type, 8}, {n.Description, 3}, {n.Category, 2}, {strings.Join(inputs, " "), 1}, {n.ID, 1}} {
		for _, have := range words(spelling.Replace(strings.ToLower(field.text))) {
			if have == word || have+"s" == word {
				score = max(score, 2*field.weight)
			} else if strings.HasPrefix(have, word) {
				score = max(score, field.weight)
			}
		}
	}
	return score
}
