package graph

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

const dot = `{"nodes":{"dot":{"type":"Circle"},"a":{"type":"Fill","content":{"node":"dot"}}},"layers":["a"]}`

func filled(content string) string { return lone(`{"type":"Fill","content":` + content + `}`) }

func setRadius(input document.Input) func(*document.Document) {
	return func(doc *document.Document) { named(doc, "dot").Inputs[1] = input }
}

func addNode(node *document.Node) func(*document.Document) {
	node.ID = 99
	return func(doc *document.Document) { doc.Network.Nodes = append(doc.Network.Nodes, node) }
}

// everyNode has each node of the editor's menus, with its defaults, in a branch that is never taken:
// the engine checks the types and evaluates nothing.
func everyNode() string {
	sources := map[catalog.Type]object{
		"Vector": {"type": "Circle"}, "Graphic": {"layers": []any{}}, "Raster": {"type": "Mandelbrot"},
		"Bool": {"type": "BoolValue"}, "Any": {"type": "StringValue"},
	}
	var layers []any
	for _, definition := range catalog.All() {
		if definition.Category == "" || definition.Reaches != "" {
			continue
		}
		node := object{"type": definition.Type}
		given := make([]catalog.Type, len(definition.Inputs))
		for i, input := range definition.Inputs {
			given[i] = input.Types()[0]
			if source := sources[given[i].Element()]; source != nil {
				node[input.Name] = source
			} else if given[i] == "AttributeValueDyn" || i == 0 && needsContent(definition) {
				node[input.Name] = object{"type": "StringValue"}
			}
		}
		switch output, _ := definition.Infer(given); {
		case output.IsNumber() || slices.Contains([]catalog.Type{"Bool", "DVec2", "DAffine2", "GPURaster"}, output.Element()):
			layers = append(layers, object{"type": "Text", "text": object{"type": "ListLength", "content": node}})
		case output.IsDrawable() && output.Element() != "Artboard":
			layers = append(layers, node)
		}
	}
	unused := object{"type": "Switch", "if_true": object{"layers": layers}, "if_false": object{"layers": []any{}}}
	return string(must(json.Marshal(object{"output": object{"type": "Fill", "content": unused}})))
}

type verdict struct {
	name, graph string
	// spoil makes the mistakes that the compact form cannot.
	spoil func(*document.Document)
	// want is the severity, code, node and input of the first problem.
	want string
}

func (v verdict) document(t testing.TB) *document.Document {
	doc := load(t, v.graph, nil)
	if v.spoil != nil {
		v.spoil(doc)
	}
	return doc
}

// verdicts are also put to the real engine, which must render exactly those with no error.
var verdicts = []verdict{
	{"poster", poster, nil, ""},
	{"every node", everyNode(), nil, ""},
	{"empty artboard", `{"artboard":{"width":8,"height":8}}`, nil, ""},
	{"bare output", `{"output":{"type":"Fill","content":{"type":"Circle"},"paint":"none"}}`, nil, ""},
	{"image", lone(`{"type":"GradientMap","image":{"type":"NoisePattern","clip":false},"gradient":["red","blue"]}`), nil, ""},
	{"cast", filled(`{"type":"Circle","radius":{"type":"AsU32","value":9}}`), nil, ""},
	{"union", filled(`{"type":"BooleanOperation","content":{"layers":[{"type":"Circle"},{"type":"Star"}]}}`), nil, ""},
	{"mapped", filled(`{"type":"Circle","radius":{"type":"NumberSequence"}}`), nil, ""},
	{"switched lists", filled(`{"type":"Switch","if_true":{"layers":[{"type":"Star"}]},"if_false":{"layers":[]}}`), nil, ""},
	{"path", filled(`{"type":"PathModify","modification":{"points":[[0,0],[40,0,30,-9,50,9],[0,40]],"closed":true}}`), nil, ""},
	{"old tag", dot, func(doc *document.Document) {
		named(doc, "a").Inputs[1].Value = must(document.ValueFromJSON(object{"OptionalColor": nil}))
	}, ""},
	{"hidden", dot, func(doc *document.Document) { named(doc, "a").Hidden = true }, "warning unpainted dot "},
	{"one of two unpainted", `{"nodes":{"b":{"type":"Star"}},"layers":[{"type":"Fill","content":{"node":"b"}},{"type":"Repeat","content":{"node":"b"}}]}`, nil, "warning unpainted b "},
	{"guide", lone(`{"type":"CopyToPoints","points":{"type":"Star"},"content":{"type":"Fill","content":{"type":"Circle"}}}`), nil, ""},
	{"clamped", filled(`{"type":"Star","sides":1}`), nil, "warning out_of_range a.content sides"},
	{"unused", `{"nodes":{"b":{"type":"Circle","radius":{"type":"ColorValue"}}},"artboard":{"width":8,"height":8}}`, nil, "warning unused_node b "},
	{"too few", dot, func(doc *document.Document) { named(doc, "a").Inputs = named(doc, "a").Inputs[:2] }, "warning input_count a "},
	{"too many", dot, func(doc *document.Document) {
		named(doc, "dot").Inputs = append(named(doc, "dot").Inputs, constant("Bool", true))
	}, "warning input_count dot "},
	{"unused unknown", dot, addNode(&document.Node{Proto: "a::BNode"}), "warning unknown_node  "},

	{"too few for a strict node", filled(`{"type":"Circle","radius":{"type":"Add"}}`), func(doc *document.Document) {
		add := named(doc, "a.content.radius")
		add.Inputs = add.Inputs[:1]
	}, "error input_count a.content.radius "},
	{"renamed", dot, func(doc *document.Document) { named(doc, "dot").Proto = "graphene_core::CircleNode" }, "error unknown_node dot "},
	{"internal", filled(`{"type":"ItemToList","value":{"type":"Circle"}}`), nil, "error unknown_node a.content "},
	{"text filled", filled(`{"type":"Text"}`), nil, "error wrong_type a content"},
	{"shape blurred", lone(`{"type":"Blur","image_frame":{"type":"Circle"}}`), nil, "error wrong_type a image_frame"},
	{"no cast", filled(`{"type":"Circle","radius":{"type":"Add","augend":1,"addend":{"type":"AsU32"}}}`), nil, "error wrong_type a.content.radius addend"},
	{"list for an item", filled(`{"type":"Repeat","content":{"type":"Circle"},"count":{"type":"NumberSequence"}}`), nil, "error wrong_type a.content count"},
	{"list or item", filled(`{"type":"Switch","if_true":{"type":"Repeat","content":{"type":"Star"}},"if_false":{"type":"Circle"}}`), nil, "error wrong_type a.content if_false"},
	{"matrices as a layer", lone(`{"type":"Transform","content":[1,0,0,1,0,0],"rotation":{"type":"NumberSequence"}}`), nil, "error wrong_type a content"},
	{"no attribute", filled(`{"type":"WriteAttribute","content":{"type":"Circle"}}`), nil, "error wrong_type a.content value"},
	{"number exported", `{"output":{"type":"NumberValue"}}`, nil, "error wrong_type output "},
	{"number as a layer", lone(`{"type":"NumberValue"}`), nil, "error wrong_type a content"},
	{"wrong constant", dot, setRadius(constant("Bool", true)), "error wrong_type dot radius"},
	{"unknown tag", dot, setRadius(document.Input{Value: must(document.ValueFromJSON(object{"F128": true}))}), "error bad_value dot radius"},
	{"unknown member", dot, func(doc *document.Document) {
		*inputOf(named(doc, "a"), "gradient_form") = constant("GradientForm", document.Choice("Conic"))
	}, "error bad_value a gradient_form"},
	{"cycle", filled(`{"type":"Transform","content":{"node":"a"}}`), nil, "error cycle a "},
	{"dangling", dot, setRadius(link(77)), "error dangling_reference dot radius"},
	{"unused dangling", dot, addNode(proto("Fill", link(77))), "error dangling_reference  content"},
	{"absent output", dot, func(doc *document.Document) { named(doc, "a").Inputs[0].Index = 1 }, "error dangling_reference a content"},
	{"absent import", dot, setRadius(imported(0)), "error dangling_reference dot radius"},
	{"absent scope", dot, setRadius(document.Input{Kind: document.Scope, Key: "x"}), "error dangling_reference dot radius"},
	{"no export", dot, func(doc *document.Document) { doc.Network.Exports = nil }, "error export_count  "},
	{"unused resource", dot, addNode(proto("Image", constant("Resource", uint64(5)))), "error unresolved_resource  resource"},
}

func TestVerdicts(t *testing.T) {
	for _, test := range verdicts {
		problems, got := Validate(test.document(t)), ""
		if len(problems) > 0 {
			got = strings.Join([]string{string(problems[0].Severity), string(problems[0].Code), problems[0].Node, problems[0].Input}, " ")
		}
		refusal := Refusal(problems)
		if got != test.want || (refusal != nil) != strings.HasPrefix(test.want, "error") {
			t.Errorf("%s: got %v, want %s", test.name, problems, test.want)
		} else if refusal != nil && (len(Problems(refusal)) != 1 || fault.CodeOf(refusal) != fault.InvalidGraph) {
			t.Errorf("%s: one mistake gives %v", test.name, problems)
		}
	}
}

func TestARenamedNodeIsGivenItsIdentifier(t *testing.T) {
	doc := load(t, lone(`{"type":"GradientMap","image":{"type":"Mandelbrot"}}`), nil)
	named(doc, "a").Proto = "raster_nodes::adjustments::GradientMapNode"
	if hint := Validate(doc)[0].Hint; !strings.Contains(hint, "raster_nodes::gradient_map::GradientMapNode") {
		t.Error(hint)
	}
}

func TestForbiddenNodesAreRefusedWhereverTheyAre(t *testing.T) {
	forbidden := []*document.Node{{Proto: "graphene_core::ops::PassthroughNode", Inputs: []document.Input{{Kind: document.Inline}}}}
	for _, definition := range catalog.All() {
		if definition.Reaches != "" {
			forbidden = append(forbidden, proto(definition.ID))
		}
	}
	for _, node := range forbidden {
		node.Hidden = true
		nested := &document.Node{Hidden: true, Inputs: []document.Input{constant("F64", 1.0)}, Network: &document.Network{Nodes: []*document.Node{node}}}
		problems := check(must(verdict{graph: dot, spoil: addNode(nested)}.document(t).Marshal()))
		if first := problems[0]; first.Severity != Error || first.Code != ForbiddenNode || first.Path != "99/0" {
			t.Errorf("%s: %v", node.Proto, problems)
		}
	}
}

func TestCorpusHasNoProblems(t *testing.T) {
	for _, name := range corpus {
		if problems := check(readCorpus(t, name)); len(problems) > 0 {
			t.Errorf("%s: %v", name, problems)
		}
	}
}

func BenchmarkValidate(b *testing.B) {
	doc := must(document.Parse(readCorpus(b, "red-dress")))
	for b.Loop() {
		Validate(doc)
	}
}

// check returns the problems of a document in either form.
func check(text []byte) []Problem {
	doc, _, err := Load(text, nil)
	if err != nil {
		return Problems(err)
	}
	return Validate(doc)
}

// The real engine renders these as SVG, so they are not among the verdicts.
func TestWhatWouldDrawWronglyIsAnError(t *testing.T) {
	const star = `{"type":"Fill","content":{"type":"Star"}}`
	radius := func(formula string) string {
		return filled(`{"type":"Circle","radius":{"type":"Math","expression":"` + formula + `"}}`)
	}
	for graph, want := range map[string]string{
		radius("max(A, 30)"):    "no function max",
		radius("A +"):           "ends too soon",
		radius("abs(3 + 4i)"):   "",
		radius("if(A, 2pi, 3)"): "",
		lone(`{"type":"BlendMode","blend_mode":"LinearBurn","content":` + star + `}`):                               "LinearBurn",
		lone(`{"type":"BlendMode","blend_mode":"ColorBurn","content":` + star + `}`):                                "",
		lone(`{"type":"Mix","blend_mode":"LinearBurn","over":{"type":"Mandelbrot"},"under":{"type":"Mandelbrot"}}`): "",
		lone(`{"type":"Fill","content":{"type":"Star"},"backup_color":"red"}`):                                      "no such input",
	} {
		if err := Refusal(check([]byte(graph))); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", graph, err, want)
		}
	}
}

func TestAFormulaMayNameWhatGoReserves(t *testing.T) {
	doc := load(t, `{"params":{"range":{"type":"number","default":4}},"nodes":{"a":{"type":"Circle","radius":{"math":"range*2"}}},"layers":["a"]}`, nil)
	if radius, _ := inputOf(named(doc, "a"), "radius").Value.Number(); radius != 8 {
		t.Errorf("the radius is %v", radius)
	}
}

func TestAClippingMaskClips(t *testing.T) {
	doc := load(t, lone(`{"type":"ClippingMask","content":{"type":"Star"}}`), nil)
	if clip := inputOf(named(doc, "a"), "clip").Value.Data; clip != true {
		t.Errorf("clip is %v", clip)
	}
}
