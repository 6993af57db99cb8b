package graph

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// poster uses every part of the compact form.
const poster = `{
 "description": "A sun and a title",
 "params": {
  "size": {"type": "integer", "default": 64, "min": 16, "max": 512},
  "title": {"type": "string", "default": "Hi", "max": 30},
  "ink": {"type": "color", "default": "navy"},
  "sky": {"type": "gradient", "default": ["#fa0", "#05f"]},
  "cap": {"type": "choice", "values": ["Round", "Butt"], "default": "Round"},
  "clip": {"type": "boolean", "default": true}},
 "nodes": {
  "t": {"type": "AnimationTime"},
  "sky": {"type": "Fill", "content": {"type": "Rectangle", "width": 400, "height": 400, "corner_radius": 2},
   "paint": {"stops": {"param": "sky"}, "space": "oklab"}, "transform": {"from": [0, 0], "to": [0, {"param": "size"}]}},
  "sun": {"type": "Stroke", "content": {"type": "Star", "sides": 7, "radius_1": {"math": "size / 4"}, "radius_2": 8},
   "paint": {"param": "ink"}, "cap": {"param": "cap"}, "dash_pattern": [4, 1]},
  "risen": {"type": "Transform", "content": {"node": "sun"}, "translation": [{"math": "min(size/2 + sin(t*tau), size)"}, 40]},
  "words": {"type": "Fill", "content": {"type": "Text to Vector", "string": {"type": "text", "text": {"param": "title"}, "maxWidth": 60}}}},
 "layers": ["sky", {"layers": ["risen", {"node": "words"}]}],
 "artboard": {"width": {"param": "size"}, "height": 64, "background": "white", "clip": {"param": "clip"}}}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t testing.TB, text string, args object) *document.Document {
	t.Helper()
	doc, _, err := Load([]byte(text), args)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func named(doc *document.Document, name string) *document.Node {
	for _, node := range doc.Network.Nodes {
		if node.Name == name {
			return node
		}
	}
	return nil
}

func inputOf(node *document.Node, name string) *document.Input {
	for i, input := range catalog.Lookup(node.Proto).Inputs {
		if input.Name == name {
			return &node.Inputs[i]
		}
	}
	return nil
}

func TestPosterExpands(t *testing.T) {
	doc, used, err := must(Parse([]byte(poster))).Expand(object{"size": 100, "cap": "butt", "title": `{"node":"t"}`, "ink": nil})
	if err != nil {
		t.Fatal(err)
	}
	want := object{"size": 100.0, "title": `{"node":"t"}`, "ink": "navy", "sky": []any{"#fa0", "#05f"}, "cap": "Butt", "clip": true}
	if diff := cmp.Diff(want, used); diff != "" {
		t.Error(diff)
	}
	text := must(doc.Marshal())
	doc = must(document.Parse(text))
	if problems := Validate(doc); len(problems) > 0 {
		t.Error(problems)
	}
	if boards := doc.Artboards(); len(boards) != 1 || boards[0].Size != (document.Vec2{100, 64}) {
		t.Errorf("artboards %v", boards)
	}
	for _, test := range []struct {
		node, input string
		want        any
	}{
		{"sky", "has_transform", true},
		{"sky", "transform", document.Affine{0, 100, -100, 0, 0, 0}},
		{"sun", "paint", document.Color{B: 0.2158605, A: 1}},
		{"sun", "cap", document.Choice("Butt")},
		{"sun", "miter_limit", 4.0},
		{"sun.content", "radius_1", 25.0},
		{"words.content.string", "text", `{"node":"t"}`},
		{"words.content.string", "has_max_width", true},
		{"words.content.string", "has_max_height", false},
	} {
		if got := inputOf(named(doc, test.node), test.input).Value.Data; !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s.%s is %v, want %v", test.node, test.input, got, test.want)
		}
	}
	for range 5 {
		if again := must(load(t, "\ufeff"+poster, used).Marshal()); !bytes.Equal(again, text) {
			t.Fatal("the parameters used give another document")
		}
	}
}

func TestPathsKeepHandlesRelativeToTheirPoints(t *testing.T) {
	doc := load(t, lone(`{"type":"PathModify","modification":{"points":[[1,2],[10,0,8,1,13,0],[5,5]],"closed":true}}`), nil)
	want := &document.Modification{
		AddPoints: []document.ID{0, 1, 2}, Deltas: map[document.ID]document.Vec2{0: {1, 2}, 1: {10, 0}, 2: {5, 5}},
		AddSegments: []document.ID{0, 1, 2}, StartPoints: map[document.ID]document.ID{0: 0, 1: 1, 2: 2}, EndPoints: map[document.ID]document.ID{0: 1, 1: 2, 2: 0},
		PrimaryHandles: map[document.ID]*document.Vec2{0: {}, 1: {3, 0}, 2: nil}, EndHandles: map[document.ID]*document.Vec2{0: {-2, 1}, 1: {}, 2: nil},
	}
	if diff := cmp.Diff(want, named(doc, "a").Inputs[1].Value.Data); diff != "" {
		t.Error(diff)
	}
}

func TestBadArgumentsAreNamed(t *testing.T) {
	for _, test := range []struct {
		name  string
		value any
		code  fault.Code
	}{
		{"sise", 1, fault.InvalidArgument},
		{"size", 15, fault.OutOfRange},
		{"size", 20.5, fault.InvalidArgument},
		{"size", "20", fault.InvalidArgument},
		{"size", math.NaN(), fault.InvalidArgument},
		{"size", object{"node": "t"}, fault.InvalidArgument},
		{"title", object{"type": "RealTime"}, fault.InvalidArgument},
		{"title", strings.Repeat("é", 31), fault.OutOfRange},
		{"ink", "#12", fault.InvalidArgument},
		{"sky", []any{"red", object{"node": "t"}}, fault.InvalidArgument},
		{"sky", []string{"red"}, fault.InvalidArgument},
		{"cap", "Square", fault.InvalidArgument},
		{"clip", 1, fault.InvalidArgument},
	} {
		_, _, err := Load([]byte(poster), object{test.name: test.value})
		if fault.CodeOf(err) != test.code || !strings.Contains(err.Error(), strconv.Quote(test.name)) || Problems(err)[0].Code != BadParameter {
			t.Errorf("%s = %v: got %v, want %s", test.name, test.value, err, test.code)
		}
	}
}

// lone returns a graph that draws one node, named a.
func lone(definition string) string { return `{"nodes":{"a":` + definition + `},"layers":["a"]}` }

func TestMistakesInAGraph(t *testing.T) {
	radius := func(value string) string { return lone(`{"type":"Circle","radius":` + value + `}`) }
	paint := func(value string) string {
		return lone(`{"type":"Fill","content":{"type":"Circle"},"paint":` + value + `}`)
	}
	for _, test := range []struct {
		text string
		code Code
		want string
	}{
		{`[]`, Malformed, "expected an object"},
		{`{"layer":[]}`, Malformed, `Did you mean "layers"`},
		{`{"nodes":[]}`, Malformed, "nodes by name"},
		{`{"params":{"p":{"type":"float"}}}`, Malformed, `Parameter "p": there is no type`},
		{`{"params":{"p":{"type":"number","min":"1"}}}`, Malformed, `min cannot be "1"`},
		{`{"params":{"p":{"type":"number","min":2,"default":1}}}`, Malformed, "outside the range 2.."},
		{`{"params":{"p":{"type":"number"}},"layers":[]}`, BadParameter, `"p": expected a number, but found nothing`},
		{`{"nodes":{}}`, "export_count", "either layers or output"},
		{`{"layers":[],"artboard":{"width":8}}`, BadValue, "artboard width and height"},
		{`{"artboard":{"width":8,"height":0}}`, BadValue, "at least 1"},
		{`{"layers":["b"]}`, "dangling_reference", `layers[0]: there is no node named "b"`},
		{lone(`"Circle"`), Malformed, "an object with a type"},
		{lone(`{"type":"Cirle"}`), UnknownNode, `Did you mean "Circle"`},
		{lone(`{"type":"Circle","radios":1}`), UnknownInput, `Did you mean "radius"`},
		{lone(`{"type":"Circle","radius":1,"Radius":2}`), Malformed, "twice"},
		{lone(`{"type":"Fill"}`), InputCount, "input content: it is missing"},
		{lone(`{"type":"Transform","content":"a"}`), BadValue, `write {"node": "a"}`},
		{lone(`{"type":"Switch","if_true":"red"}`), BadValue, "ColorValue"},
		{lone(`{"type":"NoisePattern","seed":-1}`), BadValue, "whole number"},
		{lone(`{"type":"NoisePattern","noise_type":"Perlim"}`), BadValue, `Did you mean "Perlin"`},
		{lone(`{"type":"Line","line_to":[1,2,3]}`), BadValue, "expected [x, y]"},
		{radius(`"40"`), BadValue, `Node "a", input radius: expected a number`},
		{radius(`1e999`), BadValue, "finite"},
		{radius(`{"node":"b"}`), "dangling_reference", `no node named "b"`},
		{radius(`{"param":"b"}`), "dangling_reference", `no parameter named "b"`},
		{radius(`{"node":"a","param":"b"}`), BadValue, "has one field"},
		{radius(`{"math":"b+1"}`), "dangling_reference", `no parameter or node named "b"`},
		{radius(`{"math":"1/0"}`), BadValue, "no finite number"},
		{radius(`{"math":"2^3"}`), BadValue, "pow(x, y)"},
		{radius(`{"math":"6//2"}`), BadValue, "cannot be read"},
		{radius(`{"math":"min(1)"}`), BadValue, "takes 2"},
		{radius(`{"math":"alpha(1)"}`), BadValue, "a colour or a gradient"},
		{radius(`{"math":"a.b"}`), BadValue, "other than arithmetic"},
		{lone(`{"type":"PathModify","modification":{"points":[[0,0],[1,2,3]]}}`), BadValue, "but found [1,2,3]"},
		{paint(`"sun"`), BadValue, "a colour such as"},
		{paint(`["red"]`), BadValue, "two or more"},
		{paint(`["red",{"node":"a"}]`), BadValue, "depends on no node"},
		{paint(`{"stops":["red","blue"],"positions":[0,50]}`), BadValue, "from 0 to 1"},
	} {
		problems := check([]byte(test.text))
		if len(problems) != 1 || problems[0].Code != test.code || !strings.Contains(problems[0].Message+problems[0].Hint, test.want) {
			t.Errorf("%s\ngot %v\nwant %s with %q", test.text, problems, test.code, test.want)
		}
	}
}

func randomFormula(random *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"x", "y", "z", "2", "1e-1", "pi"}[random.IntN(6)]
	}
	forms := []string{"%s+%s", "%s--%s", "%s*%s", "(%s<-%s)", "min(%s,%s)", "max(%s,%s)", "clamp(%s,-1,%s)", "hypot(%s,sin(%s))"}
	return fmt.Sprintf(forms[random.IntN(len(forms))], randomFormula(random, depth-1), randomFormula(random, random.IntN(depth)))
}

func folded(t *testing.T, formula string, values object) float64 {
	params := object{}
	for name, value := range values {
		params[name] = object{"type": "number", "default": value}
	}
	text := must(json.Marshal(object{"params": params, "output": object{"type": "Circle", "radius": object{"math": formula}}}))
	return named(load(t, string(text), nil), "output").Inputs[1].Value.Data.(float64)
}

func TestFormulas(t *testing.T) {
	for formula, want := range map[string]float64{
		"1 + 2 * 3": 7, "-w % 4": -2, "w--1": 11, "1e-1*w\n+ 1": 2, "pow(2, w) / 4": 256, "(w > 9) + (w<-1)": 1,
		"clamp(w, 0, 3)": 3, "cos(tau)": 1, "fract(-1.25)": -0.25, "round(2.5)": 3,
	} {
		if got := folded(t, formula, object{"w": 10}); got != want {
			t.Errorf("%s = %v, want %v", formula, got, want)
		}
	}
}

func TestFormulasOfNodesEqualFormulasOfParameters(t *testing.T) {
	var evaluate func(document.Wire) float64
	evaluate = func(wire document.Wire) float64 {
		if wire.Step == nil {
			return wire.Input.Value.Data.(float64)
		}
		in := wire.Step.Inputs
		switch catalog.Lookup(wire.Step.Node.Proto).Type {
		case "Min":
			return min(evaluate(in[0]), evaluate(in[1]))
		case "Max":
			return max(evaluate(in[0]), evaluate(in[1]))
		case "Math":
			return folded(t, in[1].Input.Value.Data.(string), object{"A": evaluate(in[0]), "B": evaluate(in[2])})
		}
		return evaluate(in[1])
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 200 {
		formula, values, nodes := randomFormula(random, 4), object{}, object{}
		for _, name := range []string{"x", "y", "z"} {
			values[name] = random.NormFloat64()
			nodes[name] = object{"type": "NumberValue", "number": values[name]}
		}
		text := must(json.Marshal(object{"nodes": nodes, "output": object{"type": "Circle", "radius": object{"math": formula}}}))
		flat := must(load(t, string(text), nil).Flatten())
		if got, want := evaluate(flat.Output.Step.Inputs[1]), folded(t, formula, values); got != want {
			t.Fatalf("%s gives %v from nodes and %v from parameters", formula, got, want)
		}
	}
}

func chain(length int, link string) string {
	nodes := object{"n0": object{"type": "NumberValue"}}
	for i := 1; i < length; i++ {
		before := object{"node": link + strconv.Itoa(i-1)}
		nodes["n"+strconv.Itoa(i)] = object{"type": "Add", "augend": before, "addend": before}
	}
	last := object{"node": "n" + strconv.Itoa(length-1)}
	return string(must(json.Marshal(object{"nodes": nodes, "output": object{"type": "Text", "text": last}})))
}

func TestLargeGraphs(t *testing.T) {
	if problems := check([]byte(chain(mostNodes-2, "n"))); len(problems) > 0 {
		t.Errorf("a chain of diamonds: %v", problems)
	}
	if problems := check([]byte(chain(mostNodes-2, "lost"))); len(problems) != mostProblems {
		t.Errorf("%d problems", len(problems))
	}
	wide := `{"nodes":{"a":{"type":"Circle"}},"layers":["a"` + strings.Repeat(`,"a"`, 100_000) + `]}`
	wordy := `{"params":{"p":{"type":"string","default":"` + strings.Repeat("x", 1<<20) + `"}},"layers":[` + strings.Repeat(`{"type":"Text","text":{"param":"p"}},`, 40) + `{"layers":[]}]}`
	for _, text := range []string{wide, wordy} {
		if _, _, err := Load([]byte(text), nil); fault.CodeOf(err) != fault.LimitExceeded {
			t.Errorf("%.40s: %v", text, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add([]byte(poster))
	f.Add([]byte(chain(3, "n")))
	for _, test := range verdicts {
		if len(test.graph) < len(poster) {
			f.Add([]byte(test.graph))
		}
	}
	f.Add(must(load(f, lone(`{"type":"Mandelbrot"}`), nil).Marshal()))
	f.Fuzz(func(t *testing.T, text []byte) {
		doc, _, err := Load(text, nil)
		if err != nil {
			if fault.CodeOf(err) == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		if diff := cmp.Diff(Validate(doc), check(must(doc.Marshal()))); diff != "" {
			t.Errorf("the saved document has other problems:\n%s", diff)
		}
	})
}

func BenchmarkExpand(b *testing.B) {
	graph := must(Parse([]byte(poster)))
	for b.Loop() {
		if _, _, err := graph.Expand(nil); err != nil {
			b.Fatal(err)
		}
	}
}

func TestAMemberIsChosenAsPeopleWriteIt(t *testing.T) {
	for given, want := range map[string]string{"center": "AlignCenter", "align left": "AlignLeft", "justify_all": "JustifyAll", "all": "", "": ""} {
		if got, _ := chooseMember(given, catalog.Members("TextAlign")); got != want {
			t.Errorf("%q chooses %q", given, got)
		}
	}
	if got, _ := choose("X", []string{"align x", "x"}); got != "x" {
		t.Errorf("among a parameter's own choices, X chooses %q", got)
	}
}
