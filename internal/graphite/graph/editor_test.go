package graph

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/testenv"
)

// These tests stand in for the editor, in which no expanded document has been opened.

var corpus = []string{
	"changing-seasons", "isometric-fountain", "marbled-mandelbrot", "painted-dreams",
	"parametric-dunescape", "procedural-string-lights", "red-dress", "valley-of-spires",
}

func readCorpus(t testing.TB, name string) []byte {
	return must(os.ReadFile(testenv.Corpus(t, "graphite/"+name+".graphite")))
}

func inner(tree any) object { return tree.(object)["persistent_metadata"].(object) }

// eachDescribed visits every node with its metadata, and checks what the editor requires of the two.
func eachDescribed(t *testing.T, network *document.Network, metadata any, visit func(*document.Node, object)) {
	t.Helper()
	described := map[string]object{}
	for _, entry := range inner(metadata)["node_metadata"].([]any) {
		described[fmt.Sprint(entry.([]any)[0])] = inner(entry.([]any)[1])
	}
	if len(described) != len(network.Nodes) {
		t.Fatalf("%d nodes have %d descriptions", len(network.Nodes), len(described))
	}
	for _, node := range network.Nodes {
		fields := described[fmt.Sprint(node.ID)]
		if len(fields["input_metadata"].([]any)) != len(node.Inputs) || (fields["network_metadata"] != nil) != (node.Network != nil) {
			t.Fatalf("node %d is described as %v", node.ID, fields)
		}
		visit(node, fields)
		if node.Network != nil {
			if len(fields["output_names"].([]any)) != len(node.Network.Exports) {
				t.Fatalf("node %d has outputs %v", node.ID, fields["output_names"])
			}
			eachDescribed(t, node.Network, fields["network_metadata"], visit)
		}
	}
}

func TestMetadataMirrorsTheGraph(t *testing.T) {
	doc := must(document.Parse(must(load(t, poster, nil).Marshal())))
	var layers []string
	eachDescribed(t, doc.Network, doc.Metadata, func(node *document.Node, fields object) {
		if fields["node_type_metadata"].(object)["Layer"] != nil {
			layers = append(layers, node.Name)
		}
	})
	if want := []string{"sky", "risen", "words", "layers[1]", "Artboard"}; !slices.Equal(layers, want) {
		t.Errorf("layers %q, want %q", layers, want)
	}
}

// shapes collects the set of keys of each object in a tree, under the key that holds it.
func shapes(into map[string]bool, key string, tree any) {
	switch tree := tree.(type) {
	case object:
		var keys []string
		for key, child := range tree {
			keys = append(keys, fmt.Sprintf("%s %T", key, child))
			if key != "tagged_value" {
				shapes(into, key, child)
			}
		}
		slices.Sort(keys)
		into[key+": "+strings.Join(keys, ", ")] = true
	case []any:
		for _, child := range tree {
			shapes(into, key, child)
		}
	}
}

func TestExpandedDocumentsAreShapedLikeTheEditors(t *testing.T) {
	theirText, ourText := readCorpus(t, "marbled-mandelbrot"), must(load(t, poster, nil).Marshal())
	var found [2]map[string]bool
	var wrappers [2]map[any][]string
	for side, text := range [][]byte{theirText, ourText} {
		found[side], wrappers[side] = map[string]bool{}, map[any][]string{}
		shapes(found[side], "", must(document.ReadJSON(text)).(object)["network_interface"])
		doc := must(document.Parse(text))
		eachDescribed(t, doc.Network, doc.Metadata, func(node *document.Node, fields object) {
			if fields["node_type_metadata"].(object)["Layer"] == nil {
				return
			}
			var wiring []string
			for _, part := range node.Network.Nodes {
				wiring = append(wiring, fmt.Sprint(part.ID, part.Proto, part.Unshared))
				for _, in := range part.Inputs {
					wiring = append(wiring, fmt.Sprint(in.Kind, in.Node, in.Index, in.Value.Data))
				}
			}
			wrappers[side][inner(fields["network_metadata"])["reference"]] = wiring
		})
	}
	for shape := range found[1] {
		if !found[0][shape] {
			t.Errorf("the editor writes nothing like {%s}", shape)
		}
	}
	if diff := cmp.Diff(wrappers[0], wrappers[1]); diff != "" {
		t.Errorf("layers are not wired as the editor's are:\n%s", diff)
	}
}
