package builtin

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"image"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin/paritytest"
	"github.com/easel/easel/internal/graphite/builtin/scene"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/graphite/graph"
	"github.com/easel/easel/internal/pixel"
)

var small = View{Width: 64, Height: 48}

const dot = `{"type": "Fill", "content": {"type": "Circle", "radius": 9}}`

// drawing is a graph that shows one node, named culprit.
func drawing(node string) string {
	return `{"nodes": {"culprit": ` + node + `}, "layers": ["culprit"]}`
}

func filled(path string) string { return `{"type": "Fill", "content": ` + path + `}` }

// doubling is a graph in which each node uses the one before it twice.
func doubling(first, next string, levels int) string {
	nodes := `"n0": ` + first
	for level := range levels {
		nodes += fmt.Sprintf(`, "n%d": %s`, level+1, strings.ReplaceAll(next, "BEFORE", fmt.Sprintf(`{"node": "n%d"}`, level)))
	}
	return fmt.Sprintf(`{"nodes": {%s}, "layers": ["n%d"]}`, nodes, levels)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	for _, test := range []struct {
		graph string
		code  fault.Code
		want  string
	}{
		{drawing(`{"type": "Repeat", "count": 4000000000, "content": ` + dot + `}`), fault.LimitExceeded, `"culprit".*count is 4000000000`},
		{drawing(`{"type": "Repeat", "count": 9000, "content": {"type": "RepeatRadial", "count": 9000, "content": ` + dot + `}}`), fault.LimitExceeded, `"culprit".*items`},
		{drawing(filled(`{"type": "Star", "sides": 1e18}`)), fault.LimitExceeded, `"culprit.content".*points`},
		{drawing(filled(`{"type": "Grid", "rows": 4000000000, "columns": 4000000000}`)), fault.LimitExceeded, `"culprit.content".*points`},
		{drawing(filled(`{"type": "Spiral", "angular_resolution": 1e-9}`)), fault.LimitExceeded, `"culprit.content".*points`},
		{drawing(filled(`{"type": "Spiral", "angular_resolution": 0}`)), fault.InvalidGraph, `angular_resolution is 0`},
		{drawing(`{"type": "Stroke", "content": {"type": "Line", "line_to": [1e9, 0]}, "dash_pattern": [1e-20, 1e-20]}`), fault.LimitExceeded, `"culprit".*dashes`},
		{drawing(`{"type": "NoisePattern", "fractal_octaves": 1000000}`), fault.LimitExceeded, `"culprit".*fractal_octaves is 1000000`},
		{drawing(`{"type": "Transform", "scale": [1e6, 1], "rotation": 45, "skew": [89.99, 0], "content": {"type": "NoisePattern", "clip": false}}`), fault.LimitExceeded, `"culprit.content".*pixels`},
		{drawing(filled(`{"type": "Circle", "radius": {"type": "Math", "expression": "0 / A"}}`)), fault.InvalidGraph, `"culprit.content".*radius is NaN`},
		{drawing(filled(`{"type": "Circle", "radius": {"type": "Math", "expression": "min(A, B)"}}`)), fault.InvalidGraph, `"culprit.content.radius".*no function min`},
		{drawing(filled(`{"type": "Circle", "radius": {"type": "ColorValue"}}`)), fault.InvalidGraph, `radius is a colour, and must be a number`},
		{drawing(`{"type": "Transform", "scale": 1e200, "content": {"type": "Transform", "scale": 1e200, "content": ` + dot + `}}`), fault.InvalidGraph, `"culprit".*overflows`},
		{doubling(dot, `{"type": "Extend", "base": BEFORE, "new": BEFORE}`, 60), fault.LimitExceeded, `"n18".*items`},
		{doubling(`{"type": "IntoGroup", "content": `+dot+`}`, `{"type": "IntoGroup", "content": {"type": "Extend", "base": BEFORE, "new": BEFORE}}`, 60), fault.LimitExceeded, `"n[0-9]+".*items and groups`},
		{doubling(dot, `{"type": "IntoGroup", "content": BEFORE}`, 200), fault.LimitExceeded, `"n[0-9]+".*nested`},
		{drawing(`{"type": "ScatterPoints", "separation": 0.01, "content": {"type": "Circle", "radius": 500}}`), fault.LimitExceeded, `"culprit".*points`},
		{drawing(`{"type": "Blur", "radius": 2, "box_blur": true, "image_frame": {"type": "NoisePattern"}}`), fault.Unsupported, `"culprit".*box blur`},
		{drawing(`{"type": "Blur", "radius": 2, "image_frame": {"type": "GradientMap", "gradient": ["#0000", "red"], "image": {"type": "NoisePattern"}}}`), fault.Unsupported, `translucent`},
		{drawing(`{"type": "Mix", "over": {"type": "NoisePattern"}, "under": {"type": "Mandelbrot"}}`), fault.Unsupported, `"culprit".*two sizes`},
		{drawing(`{"type": "Mix", "over": "red", "under": "blue", "blend_mode": "Hue"}`), fault.Unsupported, `"culprit".*hue`},
		{drawing(`{"type": "Mix", "over": ["red", "blue"], "under": ["red", "blue"]}`), fault.Unsupported, `"culprit".*gradients`},
		{drawing(filled(`{"type": "Grid"}`)), fault.Unsupported, `"culprit".*branches`},
		{drawing(filled(`{"type": "Circle", "radius": {"type": "Math", "expression": "i * i"}}`)), fault.Unsupported, `complex`},
		{drawing(`{"type": "Transform", "content": ` + dot + `, "rotation": {"type": "Repeat", "content": {"type": "ReadIndex"}}}`), fault.Unsupported, `"culprit".*a list as rotation`},
	} {
		t.Run(test.want, func(t *testing.T) {
			_, err := compile(t, load(t, test.graph)).Render(t.Context(), small, 0)
			if fault.CodeOf(err) != test.code || !regexp.MustCompile(test.want).MatchString(err.Error()) {
				t.Errorf("got %s %v, want %s", fault.CodeOf(err), err, test.code)
			}
		})
	}
}

func TestUnsupportedNamesNodesAndOptions(t *testing.T) {
	doc := load(t, `{"nodes": {"idle": {"type": "QrCode"}}, "layers": [
		{"type": "MedianFilter", "image_frame": {"type": "Mandelbrot"}},
		{"type": "BlendMode", "blend_mode": "HardMix", "content": {"type": "Fill", "content": {"type": "Circle"},
			"paint": {"stops": ["red", "blue"], "space": "Lab"}}}]}`)
	for _, step := range must(doc.Flatten()).Steps {
		if strings.HasSuffix(step.Node.Proto, "::FillNode") {
			// The editor's backup gradient is never drawn.
			step.Node.Inputs[3].Value.Data = &document.Ramp{Space: "Hsl"}
		}
	}
	want := []string{"BlendMode HardMix", "GradientSpace Lab", "raster_nodes::filter::MedianFilterNode"}
	if got := Unsupported(doc); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if _, err := Compile(doc, Options{}); fault.CodeOf(err) != fault.Unsupported || !strings.Contains(err.Error(), want[2]) {
		t.Error(err)
	}
}

func TestBadViewsAreRefused(t *testing.T) {
	for _, view := range []View{{}, {Width: 1, Height: 1, Scale: -1}, {Width: 1, Height: 1, X: math.NaN()}} {
		if _, err := compile(t, load(t, drawing(dot))).Render(t.Context(), view, 0); fault.CodeOf(err) != fault.OutOfRange {
			t.Errorf("%+v: %v", view, err)
		}
	}
}

// moving is noise that stands still, under a dot that moves in steps and a noise that turns.
const moving = `{"nodes": {"t": {"type": "AnimationTime", "rate": 10}}, "layers": [
	{"type": "NoisePattern", "clip": false},
	{"type": "Transform", "content": ` + dot + `, "translation": {"type": "QuantizeAnimationTime", "value": {"node": "t"}, "quantum": 2}},
	{"type": "Transform", "content": {"type": "NoisePattern"}, "scale": 0.2, "rotation": {"node": "t"}}]}`

func TestFramesAreTheSameInAnyOrderAndAtOnce(t *testing.T) {
	doc, frames := load(t, moving), make([]*pixel.Image, 8)
	shared := compile(t, doc)
	err := pixel.Parallel(t.Context(), len(frames), func(i int) (err error) {
		frames[i], err = shared.Render(t.Context(), small, float64(len(frames)-i))
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range frames {
		if !got.Equal(render(t, compile(t, doc), small, float64(len(frames)-i))) {
			t.Errorf("frame %d differs from one rendered alone", i)
		}
		if i > 0 && got.Equal(frames[i-1]) {
			t.Errorf("frame %d did not move", i)
		}
	}
}

func TestWhatStandsStillIsComputedOnceForEachView(t *testing.T) {
	program := compile(t, load(t, moving))
	backdrop := func(view View, seconds float64) *scene.Picture {
		return must(program.arrange(t.Context(), view, seconds))[0].Paint.(scene.Image).Picture
	}
	if first := backdrop(small, 0); first != backdrop(small, 1) {
		t.Error("the noise was computed again")
	}
	if got := backdrop(View{Width: 9, Height: 7}, 1).Size; got != image.Pt(9, 7) {
		t.Errorf("another view got noise of size %v", got)
	}
}

func TestAViewShowsPartOfTheWhole(t *testing.T) {
	for _, name := range []string{"blending", "strokes", "gradients"} {
		program := compile(t, readSheet(t, name).doc)
		// The two views cut the picture into different tiles.
		whole := render(t, program, View{Width: 640, Height: 512, Scale: 4}, 0)
		part := render(t, program, View{X: 25, Y: 10, Width: 500, Height: 400, Scale: 4}, 0).Moved(image.Pt(100, 40))
		if mean := paritytest.MeanError(whole, part, part.Bounds()); mean > 0.01 {
			t.Errorf("%s is off by %.3f/255", name, mean)
		}
	}
}

func TestAlphaIsStraight(t *testing.T) {
	picture := render(t, compile(t, load(t, drawing(`{"type": "Fill", "content": {"type": "Circle", "radius": 9}, "paint": "#ff880080"}`))), small, 0)
	if got, want := picture.At(1, 1), (pixel.Color{R: 1, G: 0x88 / 255.0, A: 0x80 / 255.0}); math.Abs(float64(got.G-want.G))+math.Abs(float64(got.A-want.A)) > 1e-4 || got.R != 1 {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := picture.At(30, 30); got.A != 0 {
		t.Errorf("the empty part is %v", got)
	}
}

func TestCancellationEndsAFrameAndSpoilsNoLaterOne(t *testing.T) {
	for _, slow := range []string{
		`{"type": "NoisePattern", "clip": false, "noise_type": "Cellular", "fractal_type": "FBm", "fractal_octaves": 32}`,
		`{"type": "Repeat", "count": 1500, "content": {"type": "Fill", "content": {"type": "Circle", "radius": 5000}, "paint": ["#f008", "#00f8"]}}`,
	} {
		program := compile(t, load(t, drawing(slow)))
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		// Left to run, each would take minutes.
		if _, err := program.Render(ctx, View{Width: 4000, Height: 4000}, 0); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		cancel()
		if view := (View{Width: 8, Height: 8}); !render(t, program, view, 0).Equal(render(t, compile(t, load(t, drawing(slow))), view, 0)) {
			t.Error("the next frame is wrong")
		}
	}
}

func TestSVGKeepsTextAsTextAndRepeats(t *testing.T) {
	const words = `</title><script>"é" & Ω`
	doc := load(t, fmt.Sprintf(`{"layers": [{"type": "NoisePattern"}, %s]}`, filled(fmt.Sprintf(`{"type": "TextToVector", "string": {"type": "Text", "text": %q}}`, words))))
	var first, second bytes.Buffer
	program := compile(t, doc)
	if err := errors.Join(program.SVG(t.Context(), small, 0, &first), compile(t, doc).SVG(t.Context(), small, 0, &second)); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(first.Bytes(), second.Bytes()) {
		t.Error("the same request gave other bytes")
	}
	var svg struct {
		Title string `xml:"g>title"`
	}
	if err := xml.Unmarshal(first.Bytes(), &svg); err != nil || svg.Title != words {
		t.Errorf("the title is %q: %v", svg.Title, err)
	}
	if installed := must(fonts.Families(t.Context(), graphiteFont)); len(installed) == 0 && !strings.Contains(fmt.Sprint(program.Notes()), graphiteFont) {
		t.Errorf("the notes are %q", program.Notes())
	}
}

// survive renders a graph in both ways. It may be refused, but not by a panic or with a broken SVG.
func survive(t *testing.T, text []byte) {
	t.Helper()
	doc, _, err := graph.Load(text, nil)
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	var svg bytes.Buffer
	program, err := Compile(doc, Options{Fonts: fonts})
	if err == nil {
		_, err = program.Render(ctx, View{X: -16, Y: -16, Width: 32, Height: 32}, 1)
	}
	if err == nil {
		err = program.SVG(ctx, View{X: -16, Y: -16, Width: 32, Height: 32}, 1, &svg)
	}
	if fault.CodeOf(err) == fault.Internal {
		t.Fatalf("%v\n%.300s", err, text)
	}
	if err == nil && (bytes.Contains(svg.Bytes(), []byte(" NaN")) || bytes.Contains(svg.Bytes(), []byte("+Inf ")) || xml.Unmarshal(svg.Bytes(), new(struct{})) != nil) {
		t.Fatalf("%.300s\ngave %.1000s", text, svg.Bytes())
	}
}

// cellGraphs returns each cell of the sheets as a graph.
func cellGraphs() (graphs []string) {
	for _, path := range must(filepath.Glob("testdata/*.json")) {
		var nodes map[string]json.RawMessage
		if err := json.Unmarshal(must(os.ReadFile(path)), &nodes); err != nil {
			panic(err)
		}
		shared := maps.Clone(nodes)
		maps.DeleteFunc(shared, func(name string, _ json.RawMessage) bool { return isCell(name) })
		for _, name := range slices.Sorted(maps.Keys(nodes)) {
			if isCell(name) {
				graphs = append(graphs, fmt.Sprintf(`{"layers":[%s],"nodes":%s}`, nodes[name], must(json.Marshal(shared))))
			}
		}
	}
	return graphs
}

func TestExtremeNumbersBreakNothing(t *testing.T) {
	random, number := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`[ \[]-?[0-9.]+`)
	extremes := []string{"0", "0", "-1", "1", "1e-300", "1e-7", "1e300", "-1e300", "1e30", "4294967295", "90"}
	for _, cell := range cellGraphs() {
		for range 3 {
			survive(t, []byte(number.ReplaceAllStringFunc(cell, func(found string) string {
				if random.IntN(3) > 0 {
					return found
				}
				return found[:1] + extremes[random.IntN(len(extremes))]
			})))
		}
	}
}

func FuzzRender(f *testing.F) {
	for i, cell := range cellGraphs() {
		if i%5 == 0 {
			f.Add([]byte(cell))
		}
	}
	f.Fuzz(survive)
}
