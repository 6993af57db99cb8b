package catalog

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/fault"
)

func TestEveryNodeIsWholeAndCanBeNamed(t *testing.T) {
	for _, node := range All() {
		for _, name := range []string{node.ID, node.Type, node.Name, strings.ToUpper(node.Type), node.Type + "Node"} {
			if found, err := Resolve(name); found != node {
				t.Errorf("%q does not resolve to %s: %v", name, node.ID, err)
			}
		}
		if !strings.HasSuffix(node.Description, ".") || len(node.Outputs()) == 0 {
			t.Errorf("%s lacks a description or an output", node.ID)
		}
		variants, names := len(node.outputs), map[string]bool{"type": true}
		for _, input := range node.Inputs {
			if names[Fold(input.Name)] {
				t.Errorf("%s: the name %s is taken", node.ID, input.Name)
			}
			names[Fold(input.Name)] = true
			if count := len(input.types); count > 1 && variants > 1 && count != variants {
				t.Errorf("%s: %s has %d types for %d variants", node.ID, input.Name, count, variants)
			}
			variants = max(variants, len(input.types))
			if input.Default.Tag != "None" && !input.takes(TypeOf(input.Default), 0) {
				t.Errorf("%s: %s does not take its own default, a %s", node.ID, input.Name, TypeOf(input.Default))
			}
		}
		if _, err := json.Marshal(node.Describe()); err != nil {
			t.Errorf("%s: %v", node.ID, err)
		}
	}
}

func TestNodesThatReachOutside(t *testing.T) {
	got := map[string]string{}
	for _, node := range All() {
		if node.Reaches != "" {
			got[node.Type] = node.Reaches
		}
	}
	want := map[string]string{
		"GetRequest": "network", "PostRequest": "network", "LoadResource": "network",
		"Resource": "files", "RealTime": "clock", "QuantizeRealTime": "clock",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestResolveSuggests(t *testing.T) {
	for name, want := range map[string]string{
		"Cricle":  `"Circle"`,
		"Polygon": `"RegularPolygon"`,
		"raster_nodes::adjustments::GradientMapNode": "raster_nodes::gradient_map::GradientMapNode",
		"": "graphite_nodes",
	} {
		if _, err := Resolve(name); fault.CodeOf(err) != fault.NotFound || !strings.Contains(fault.From(err).Hint, want) {
			t.Errorf("%q: got %+v, want a hint with %s", name, fault.From(err), want)
		}
	}
}

func TestSearchRanksTheObviousNodeFirst(t *testing.T) {
	for query, want := range map[string]string{
		"circle": "Circle", "gradient map": "GradientMap", "perlin noise": "NoisePattern", "duotone": "GradientMap",
		"hexagon": "RegularPolygon", "hex to colour": "HexToColor", "grayscale color": "Luminance", "union of shapes": "BooleanOperation",
		"graphene_core::vector::FillNode": "Fill", "rect": "Rectangle",
	} {
		if found := Search(query, ""); len(found) == 0 || found[0].Type != want {
			t.Errorf("%q does not find %s first", query, want)
		}
	}
	if found := Search("zzzz", ""); len(found) > 0 {
		t.Errorf("nonsense finds %s", found[0].ID)
	}
	if got := len(Search("", "")); got != len(All()) {
		t.Errorf("no query finds %d of %d", got, len(All()))
	}
	shapes := Search("", "vector: shape")
	if len(shapes) != 12 || !slices.Contains(Categories(), shapes[0].Category) {
		t.Errorf("found %d shapes", len(shapes))
	}
}

func TestInfer(t *testing.T) {
	for _, test := range []struct {
		node  string
		given []Type
		want  Type
		bad   int
	}{
		{"Circle", []Type{"None", "U32"}, "Vector", -1},
		{"Circle", []Type{"None", "Color"}, Any, 1},
		{"Multiply", []Type{"F64", "DVec2"}, "DVec2", -1},
		{"Add", []Type{"F64", "U32"}, Any, 1},
		{"Add", []Type{Any, Any}, Any, -1},
		{"Transform", []Type{"Raster[]", "F64"}, "Raster[]", -1},
		{"Fill", []Type{"Vector", "Gradient"}, "Vector", -1},
		{"Fill", []Type{"String"}, Any, 0},
		{"Monitor", []Type{"Graphic[]"}, "Graphic[]", -1},
	} {
		got, mismatch := must(Resolve(test.node)).Infer(test.given)
		if got != test.want || (mismatch == nil) != (test.bad < 0) || mismatch != nil && mismatch.Input != test.bad {
			t.Errorf("%s%v gives %s, %v", test.node, test.given, got, mismatch)
		}
	}
}

func TestDescribeWritesDefaultsInTheCompactForm(t *testing.T) {
	text := string(must(json.Marshal([]Details{must(Resolve("Stroke")).Describe(), must(Resolve("Star")).Describe()})))
	for _, want := range []string{
		`{"name":"paint","types":["Graphic"],"default":"#000000"}`,
		`{"name":"cap","types":["StrokeCap"],"default":"Butt","values":["Butt","Square","Round"]}`,
		`"default":5,"range":"2.."`, `"default":50,"unit":"px"`,
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %s in %s", want, text)
		}
	}
}
