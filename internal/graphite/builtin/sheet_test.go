package builtin

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/graphite/graph"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/typeset"
)

// A sheet is a file of nodes in the compact form, in testdata. Each node whose name has a capital letter is drawn
// about the middle of a cell of its own, and is judged alone, so that a large sheet cannot hide one wrong node.
type sheet struct {
	name  string
	doc   *document.Document
	view  View
	cells map[string]image.Rectangle
}

// sheetSeconds is the moment that sheets show.
const sheetSeconds = 1.3

func isCell(name string) bool { return unicode.IsUpper(rune(name[0])) }

func (s sheet) reference() string { return filepath.Join("testdata", s.name+".png") }

// gauge shows a number or a pair as a colour that changes quickly with it.
const gauge = `{"type": "Fill", "content": {"type": "Rectangle", "width": 12, "height": 12}, "paint": {"type": "RgbaToColor",
	"red": {"type": "Math", "expression": "fract(A * 0.37 + 900.1)", "operand_a": {"type": "ExtractXy", "vector": %[1]s}},
	"green": {"type": "Math", "expression": "fract(A * 5.3 + 900.13)", "operand_a": {"type": "ExtractXy", "vector": %[1]s}},
	"blue": {"type": "Math", "expression": "fract(A * 1.7 + 900.17)", "operand_a": {"type": "ExtractXy", "vector": %[1]s, "axis": "Y"}}}}`

func sheets(t testing.TB) (all []sheet) {
	t.Helper()
	for _, path := range must(filepath.Glob("testdata/*.json")) {
		all = append(all, readSheet(t, strings.TrimSuffix(filepath.Base(path), ".json")))
	}
	return all
}

func readSheet(t testing.TB, name string) sheet {
	t.Helper()
	text := must(os.ReadFile(filepath.Join("testdata", name+".json")))
	var nodes map[string]json.RawMessage
	if err := json.Unmarshal(text, &nodes); err != nil {
		t.Fatal(name, err)
	}
	s, side := sheet{name: name, cells: map[string]image.Rectangle{}}, 32
	switch name {
	case "numbers":
		side = 12
	case "text":
		side = 80
	}
	var layers []string
	for _, cell := range slices.Sorted(maps.Keys(nodes)) {
		if !isCell(cell) {
			continue
		}
		content := fmt.Sprintf(`{"node": %q}`, cell)
		if name == "numbers" {
			content = fmt.Sprintf(gauge, `{"type": "Vec2Value", "vec2": `+content+`}`)
		}
		corner := image.Pt(len(layers)%(160/side), len(layers)/(160/side)).Mul(side)
		s.cells[cell] = image.Rect(0, 0, side, side).Add(corner)
		s.view.Width, s.view.Height = max(s.view.Width, corner.X+side), corner.Y+side
		layers = append(layers, fmt.Sprintf(`{"type": "Transform", "content": %s, "translation": [%d, %d]}`, content, corner.X+side/2, corner.Y+side/2))
	}
	s.doc = load(t, fmt.Sprintf(`{"nodes": %s, "layers": [%s], "artboard": {"width": %d, "height": %d, "background": "#e8e0d0"}}`,
		text, strings.Join(layers, ","), s.view.Width, s.view.Height))
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// load reads a document of either form.
func load(t testing.TB, text string) *document.Document {
	t.Helper()
	doc, _, err := graph.Load([]byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

var fonts = typeset.NewLibrary("", nil)

func compile(t testing.TB, doc *document.Document) *Program {
	t.Helper()
	program, err := Compile(doc, Options{Fonts: fonts})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func render(t testing.TB, program *Program, view View, seconds float64) *pixel.Image {
	t.Helper()
	picture, err := program.Render(t.Context(), view, seconds)
	if err != nil {
		t.Fatal(err)
	}
	return picture
}
