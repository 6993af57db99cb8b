package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
)

// small has an id that a float64 cannot hold, and an unknown field at every level.
const small = `{"future":[1.50,null],"network_interface":{"also":1,"network":{"more":true,
"exports":[{"Node":{"node_id":18446744073709551615,"output_index":0,"lambda":false}}],
"nodes":[[18446744073709551615,{"note":"<é>",
"implementation":{"ProtoNode":{"name":"a::CircleNode","since":2}},
"inputs":[{"Value":{"tagged_value":"None","exposed":false,"x":0}},{"Scope":"key"},{"Inline":{"expr":"1"}},
{"Value":{"tagged_value":{"Novel":{"id":9007199254740993}},"exposed":true}}]}]]},
"network_metadata":{"persistent_metadata":{"node_metadata":[[18446744073709551615,{"persistent_metadata":{"display_name":"Sun"}}]]}}}}`

var corpus = map[string]Vec2{
	"changing-seasons": {2000, 1000}, "isometric-fountain": {1270, 635}, "marbled-mandelbrot": {1000, 1000},
	"painted-dreams": {1536, 768}, "parametric-dunescape": {2000, 1000}, "procedural-string-lights": {1000, 1000},
	"red-dress": {1024, 1024}, "valley-of-spires": {1024, 768},
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readCorpus(t testing.TB, name string) []byte {
	return must(os.ReadFile(testenv.Corpus(t, "graphite/"+name+".graphite")))
}

func checkNothingLost(t *testing.T, text []byte) *Document {
	t.Helper()
	plain := func(text []byte) (tree any) {
		decoder := json.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&tree); err != nil {
			t.Fatal(err)
		}
		return tree
	}
	doc := must(Parse(text))
	if before, after := plain(text), plain(must(doc.Marshal())); !reflect.DeepEqual(before, after) {
		t.Errorf("writing changed the document:\n%s", cmp.Diff(before, after))
	}
	return doc
}

func TestUnknownPartsAndLargeIDsSurvive(t *testing.T) {
	node := checkNothingLost(t, []byte(small)).Network.Nodes[0]
	if node.ID != math.MaxUint64 || node.Name != "Sun" || node.Proto != "a::CircleNode" || node.Hidden {
		t.Errorf("read %+v", node)
	}
}

func TestCorpusSurvivesAndHasItsArtboards(t *testing.T) {
	for name, size := range corpus {
		t.Run(name, func(t *testing.T) {
			if boards := checkNothingLost(t, readCorpus(t, name)).Artboards(); len(boards) != 1 || boards[0].Size != size {
				t.Errorf("artboards %v, want one of %v", boards, size)
			}
		})
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	want := must(must(Parse([]byte(small))).Marshal())
	for name, text := range map[string]string{
		"BOM":    "\ufeff" + small,
		"CRLF":   strings.ReplaceAll(small, "\n", "\r\n") + "\r\n",
		"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(small)),
	} {
		if got := must(must(Parse([]byte(text))).Marshal()); !bytes.Equal(got, want) {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func TestErrorsSayWhere(t *testing.T) {
	changed := func(from, to string) string { return strings.Replace(small, from, to, 1) }
	for _, test := range []struct {
		text string
		code fault.Code
		want string
	}{
		{"", fault.InvalidGraph, "empty or cut short"},
		{small[:200], fault.InvalidGraph, "empty or cut short"},
		{small + "{}", fault.InvalidGraph, "more text follows"},
		{"{\n  \"a\": ]", fault.InvalidGraph, "line 2, column 8"},
		{"[]", fault.InvalidGraph, "an object at $,"},
		{changed(`"nodes"`, `"Nodes"`), fault.InvalidGraph, "a list at $.network_interface.network.nodes, but found nothing"},
		{changed(`"node_id":18446744073709551615`, `"node_id":18446744073709551616`), fault.InvalidGraph, "exports[0].Node.node_id"},
		{changed(`"None"`, `{"U32":1.5}`), fault.InvalidGraph, "nodes[0][1].inputs[0].Value.tagged_value.U32, but found 1.5"},
		{changed(`"None"`, `{"F64":1e999}`), fault.InvalidGraph, "a finite number"},
		{changed(`"None"`, `{"DVec2":[1]}`), fault.InvalidGraph, "a list of 2"},
		{changed(`{"Scope":"key"}`, `{"Scope":"key","Node":{}}`), fault.InvalidGraph, "one field"},
		{changed(`"nodes":[`, `"nodes":[[18446744073709551615,{"inputs":[],"implementation":"Extract"}],`), fault.InvalidGraph, "no other node"},
		{changed("null", strings.Repeat("[", 126)+strings.Repeat("]", 126)), fault.LimitExceeded, "127 levels"},
		{strings.Repeat("[", 1<<20), fault.InvalidGraph, "depth"},
	} {
		if _, err := Parse([]byte(test.text)); fault.CodeOf(err) != test.code || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %s with %q", err, test.code, test.want)
		}
	}
}

func TestValues(t *testing.T) {
	const (
		marked   = `{"red":0.5,"green":0,"blue":1,"alpha":0.5,"linear":true}`
		unmarked = `{"red":0.5,"green":0,"blue":1,"alpha":0.5}`
	)
	light, encoded := Color{0.5, 0, 1, 0.5}, Color{0.21404114, 0, 1, 0.5}
	placed, styled := NewRamp(light), NewRamp(light)
	placed.Positions = []float64{0.25}
	styled.Space, styled.Cyclic, styled.Midpoints = "OkLab", true, []float64{0.1}
	noPaint := Type{Item, GraphicType}
	for _, test := range []struct {
		text, tag string
		data      any
	}{
		{`"None"`, "None", nil},
		{`{"BrushCache":{}}`, "None", nil},
		{`{"U64":18446744073709551615}`, "U64", uint64(math.MaxUint64)},
		{`{"F32":0.1}`, "F32", float64(float32(0.1))},
		{`{"IVec2":[1,-2]}`, "DVec2", Vec2{1, -2}},
		{`{"Affine2":[1,2,3,4,5,6]}`, "DAffine2", Affine{1, 2, 3, 4, 5, 6}},
		{`{"F64Table":{"element":[1,2]}}`, "F64Array", []float64{1, 2}},
		{`{"DashPattern":[]}`, "DashPattern", []float64{}},
		{`{"LineCap":"Round"}`, "StrokeCap", Choice("Round")},
		{`{"Color":` + marked + `}`, "Color", light},
		{`{"Color":` + unmarked + `}`, "Color", encoded},
		{`{"ColorTable":{"instance":[` + unmarked + `]}}`, "Color", encoded},
		{`{"OptionalColor":null}`, "TypeDefault", noPaint},
		{`{"ColorTable":{"element":[]}}`, "TypeDefault", noPaint},
		{`{"FillChoice":"None"}`, "TypeDefault", noPaint},
		{`{"FillChoice":{"Solid":` + marked + `}}`, "Color", light},
		{`{"GradientStops":[[0.25,` + marked + `]]}`, "GradientRamp", placed},
		{`{"Gradient":{"color":[` + marked + `],"position":[0.25]}}`, "GradientRamp", placed},
		{`{"GradientTable":{"element":[]}}`, "GradientRamp", NewRamp()},
		{`{"GradientRamp":{"stops":{"color":[` + marked + `],"midpoint":[0.1]},"gradient_space":"OkLab","gradient_cyclic":true}}`, "GradientRamp", styled},
		{`{"Gradient":{"start":[0,0],"end":[1,1]}}`, "LegacyGradient", Opaque{}},
		{`{"GraphicGroup":{"element":[]}}`, "TypeDefault", Type{List, GraphicType}},
		{`{"VectorData":{"element":[]}}`, "TypeDefault", Type{List, VectorType}},
		{`{"Raster":{"element":[{"width":1}]}}`, "ImageData", Opaque{}},
		{`{"TypeDefault":{"name":"core_types::list::List<` + RasterType + `>"}}`, "TypeDefault", Type{List, RasterType}},
		{`{"VectorModification":{"points":{"add":[1],"remove":[2],"delta":[[1,[3,4]]]},"segments":{"add":[5],"remove":[],
			"start_point":[[5,1]],"end_point":[[5,2]],"handle_primary":[[5,null]],"handle_end":[[5,[6,7]]]}}}`, "VectorModification",
			&Modification{[]ID{1}, []ID{2}, map[ID]Vec2{1: {3, 4}}, []ID{5}, []ID{}, map[ID]ID{5: 1}, map[ID]ID{5: 2}, map[ID]*Vec2{5: nil}, map[ID]*Vec2{5: {6, 7}}}},
	} {
		texts := [][]byte{[]byte(test.text)}
		if test.data != (Opaque{}) {
			texts = append(texts, must(json.Marshal(Value{Tag: test.tag, Data: test.data})))
		}
		for _, text := range texts {
			got, err := ValueFromJSON(must(ReadJSON(text)))
			if err != nil || got.Tag != test.tag || !reflect.DeepEqual(got.Data, test.data) {
				t.Errorf("%s gives %s %+v, %v; want %s %+v", text, got.Tag, got.Data, err, test.tag, test.data)
			}
		}
	}
}

func from(id ID) Input         { return Input{Kind: Link, Node: id} }
func imported(index int) Input { return Input{Kind: Import, Index: index} }
func number(n float64) Input   { return Input{Value: Value{Tag: "F64", Data: n}} }

func exporting(export Input, nodes ...*Node) *Network {
	return &Network{Exports: []Input{export}, Nodes: nodes}
}

func TestBrokenWiring(t *testing.T) {
	for name, test := range map[string]struct {
		network *Network
		kind    WiringKind
		path    string
	}{
		"no export":      {&Network{}, ExportCount, ""},
		"absent node":    {exporting(from(1), &Node{ID: 1, Proto: "a", Inputs: []Input{from(2)}}), Dangling, "1"},
		"absent output":  {exporting(Input{Kind: Link, Node: 1, Index: 1}, &Node{ID: 1, Proto: "a"}), Dangling, "1"},
		"absent import":  {exporting(from(1), &Node{ID: 1, Network: exporting(from(7), &Node{ID: 7, Proto: "a", Inputs: []Input{imported(0)}})}), Dangling, "1/7"},
		"top import":     {exporting(imported(0)), Dangling, ""},
		"hidden source":  {exporting(from(1), &Node{ID: 1, Proto: "a", Hidden: true}), Dangling, "1"},
		"hidden loop":    {exporting(from(1), &Node{ID: 1, Proto: "a", Hidden: true, Inputs: []Input{from(1)}}), Cycle, "1"},
		"loop by import": {exporting(from(1), &Node{ID: 1, Inputs: []Input{from(1)}, Network: exporting(imported(0))}), Cycle, "1"},
	} {
		_, err := (&Document{Network: test.network}).Flatten()
		if wiring, ok := errors.AsType[*WiringError](err); !ok || wiring.Kind != test.kind || wiring.Path.String() != test.path {
			t.Errorf("%s: got %v, want %s at %q", name, err, test.kind, test.path)
		}
	}
}

// randomNetwork makes nodes that read only earlier nodes, imports and constants.
func randomNetwork(random *rand.Rand, imports, depth int) *Network {
	network := &Network{}
	input := func() Input {
		if choice := random.IntN(4); choice > 1 && len(network.Nodes) > 0 {
			return from(network.Nodes[random.IntN(len(network.Nodes))].ID)
		} else if choice == 1 && imports > 0 {
			return imported(random.IntN(imports))
		}
		return number(float64(random.IntN(100)))
	}
	for id := range ID(6) {
		node := &Node{ID: math.MaxUint64 - id, Proto: fmt.Sprint("n", random.IntN(9)), Hidden: random.IntN(5) == 0, Inputs: []Input{input(), input()}}
		if depth > 0 && random.IntN(3) == 0 {
			node.Proto, node.Network = "", randomNetwork(random, 2, depth-1)
		}
		network.Nodes = append(network.Nodes, node)
	}
	network.Exports = []Input{input()}
	return network
}

// spell is the plain reference for Flatten: it writes an input out as one expression.
func spell(network *Network, input Input, imports []string) string {
	switch input.Kind {
	case Constant:
		return fmt.Sprint(input.Value.Data)
	case Import:
		return imports[input.Index]
	}
	node := network.Nodes[math.MaxUint64-input.Node]
	arguments := []string{spell(network, node.Inputs[0], imports), spell(network, node.Inputs[1], imports)}
	if node.Hidden {
		return arguments[0]
	} else if node.Network != nil {
		return spell(node.Network, node.Network.Exports[0], arguments)
	}
	return fmt.Sprint(node.Proto, arguments)
}

func TestRandomDocumentsMeanTheSameWrittenReadAndFlattened(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		network := randomNetwork(random, 0, 2)
		flat := must(checkNothingLost(t, must((&Document{Network: network}).Marshal())).Flatten())
		spelled := map[*Step]string{}
		wire := func(w Wire) string {
			if w.Step == nil {
				return fmt.Sprint(w.Input.Value.Data)
			}
			return spelled[w.Step]
		}
		for _, step := range flat.Steps {
			spelled[step] = fmt.Sprint(step.Node.Proto, []string{wire(step.Inputs[0]), wire(step.Inputs[1])})
		}
		if got, want := wire(flat.Output), spell(network, network.Exports[0], nil); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestLongestChainOfDiamondsFlattens(t *testing.T) {
	network := exporting(from(MaxNodes-1), &Node{Proto: "a"})
	for id := ID(1); id < MaxNodes; id++ {
		network.Nodes = append(network.Nodes, &Node{ID: id, Proto: "a", Inputs: []Input{from(id - 1), from(id - 1)}})
	}
	if flat := must((&Document{Network: network}).Flatten()); len(flat.Steps) != MaxNodes {
		t.Errorf("%d steps", len(flat.Steps))
	}
}

func TestArtboards(t *testing.T) {
	pair := func(x, y float64) Input { return Input{Value: Value{Tag: "DVec2", Data: Vec2{x, y}}} }
	board := func(id ID, name string, location, size Input) *Node {
		return &Node{ID: id, Name: name, Inputs: []Input{from(id - 1), location, size}, Network: exporting(from(2),
			&Node{ID: 1, Proto: CreateArtboard, Inputs: []Input{number(0), imported(1), imported(2)}},
			&Node{ID: 2, Proto: "Extend", Inputs: []Input{imported(0), from(1)}})}
	}
	hidden := board(3, "hidden", pair(0, 0), pair(5, 5))
	hidden.Hidden = true
	doc := &Document{Network: exporting(from(4), &Node{Proto: "Start"},
		board(1, "backwards", pair(10, 20), pair(-30, 40)), board(2, "computed", pair(0, 0), from(0)), hidden,
		board(4, "square", number(1), number(64)), board(5, "unconnected", pair(0, 0), pair(5, 5)))}
	want := []Artboard{{"backwards", Vec2{-20, 20}, Vec2{30, 40}}, {"square", Vec2{1, 1}, Vec2{64, 64}}}
	if diff := cmp.Diff(want, doc.Artboards()); diff != "" {
		t.Error(diff)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(small))
	f.Add(must((&Document{Network: randomNetwork(rand.New(rand.NewPCG(3, 4)), 0, 1)}).Marshal()))
	f.Fuzz(func(t *testing.T, text []byte) {
		doc, err := Parse(text)
		if err != nil {
			if fault.CodeOf(err) == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		doc.Artboards()
		checkNothingLost(t, must(doc.Marshal()))
	})
}

func BenchmarkParse(b *testing.B) {
	text := readCorpus(b, "red-dress")
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		must(Parse(text))
	}
}
