package builtin

import (
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/onnx/onnxtest"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// The models see 60×20, so the picture is squashed by 2 one way and by 4 the other.
var bounds, thing = image.Rect(0, 0, 120, 80), image.Rect(20, 16, 60, 48)

func redOnWhite(t testing.TB, red image.Rectangle) *pixel.Image {
	t.Helper()
	m, err := pixel.FromRows(t.Context(), bounds, pixel.Layout{Depth: pixel.Depth8}, func(y int, rows [][]byte) {
		for x := range rows[0] {
			if rows[0][x], rows[1][x], rows[2][x] = 255, 255, 255; image.Pt(x, y).In(red) {
				rows[1][x], rows[2][x] = 0, 0
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// counted tells how often each graph has run.
type counted struct {
	graph
	runs map[string]int
	name string
}

func (c counted) Run(inputs ...onnx.Tensor) ([]onnx.Tensor, error) {
	c.runs[c.name]++
	return c.graph.Run(inputs...)
}

func newWorker(t *testing.T, store model.Store) (*Worker, map[string]int) {
	t.Helper()
	store.Library = onnxtest.Library(t)
	w, runs := New(store), map[string]int{}
	open := w.machine.open
	w.machine.open = func(path string, gpuMB int) (graph, error) {
		g, err := open(path, gpuMB)
		return counted{g, runs, filepath.Base(path)}, err
	}
	if _, err := w.Greet(protocol.Hello{Device: "cpu"}); err != nil {
		t.Fatal(err)
	}
	return w, runs
}

func find(t *testing.T, w *Worker, picture *pixel.Image, r protocol.Request) (found []finding) {
	t.Helper()
	answer, err := w.Segment(t.Context(), picture, r)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range answer.Candidates {
		mask, err := c.Decode(bounds.Size())
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, finding{*c.Score, mask})
	}
	return found
}

// covered returns the extent of what is more than half covered.
func covered(mask *image.Gray) (extent image.Rectangle) {
	for i, value := range mask.Pix {
		if x, y := i%mask.Stride, i/mask.Stride; value > 128 {
			extent = extent.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return extent
}

func wantRefusal(t *testing.T, w *Worker, r protocol.Request, code fault.Code, words string) {
	t.Helper()
	if _, err := w.Segment(t.Context(), redOnWhite(t, thing), r); fault.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("got %s: %v; want %s with %q", fault.CodeOf(err), err, code, words)
	}
}

func TestSubject(t *testing.T) {
	for _, last := range []string{"Identity", "Sigmoid"} {
		var g onnxtest.Graph
		g.Output("mask", onnxtest.Float, g.Op(last, g.Redness("picture", 60, 20)))
		w, runs := newWorker(t, model.Store{Subject: filepath.Dir(g.Save(t, t.TempDir(), "model_fp16.onnx")), Half: true})
		picture := redOnWhite(t, thing)
		for range 2 {
			found := find(t, w, picture, protocol.Request{})
			if mask := found[0].mask; covered(mask) != thing || mask.GrayAt(40, 30).Y != 255 || mask.GrayAt(100, 60).Y != 0 || found[0].score < 0.95 {
				t.Errorf("%s: found %v, scored %g", last, covered(mask), found[0].score)
			}
		}
		if found := find(t, w, redOnWhite(t, image.Rectangle{}), protocol.Request{}); found != nil || runs["model_fp16.onnx"] != 2 {
			t.Errorf("%s: %d subjects in a blank picture, after %v", last, len(found), runs)
		}
	}
}

func TestWords(t *testing.T) {
	// It finds red only if the tokens add up to those of "red": 1 + 7 + 2.
	var g onnxtest.Graph
	tokens := g.Op("Mul", g.Input("input_ids", onnxtest.Int, 1, -1), g.Input("attention_mask", onnxtest.Int, 1, -1))
	wrong := g.Op("Mul", g.Op("Abs", g.Op("Sub", g.Sum(tokens), 10.0)), 100.0)
	g.Output("logits", onnxtest.Float, g.Op("Sub", g.Op("Mul", g.Redness("pixel_values", 60, 20), 0.25), wrong))
	folder := filepath.Dir(g.Save(t, t.TempDir(), model.Graph))
	for name, content := range map[string]string{
		model.Vocabulary: `{"<|startoftext|>": 1, "<|endoftext|>": 2, "d</w>": 3, "red</w>": 7}`, model.Merges: "#version: 0.2\nr e\nre d</w>\n",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w, _ := newWorker(t, model.Store{Words: folder})
	picture := redOnWhite(t, thing)
	// By ImageNet's statistics, red is (1-0.485)/0.229 + 0.456/0.224 - 2 = 2.285, a probability of 0.908.
	for _, c := range []struct {
		threshold, slope float64
		inside           uint8
	}{{0.5, 1, 231}, {0.5, 0.25, 163}, {0.8, 1, 181}, {0, 0, 255}} {
		found := find(t, w, picture, protocol.Request{Prompt: "Red", Threshold: c.threshold, Slope: c.slope})
		if got := found[0].mask.GrayAt(40, 30).Y; got != c.inside || math.Abs(found[0].score-0.908) > 0.001 {
			t.Errorf("%+v: covered by %d, scored %g", c, got, found[0].score)
		}
	}
	if found := find(t, w, picture, protocol.Request{Prompt: "red", Threshold: 0.5, Box: &[4]float64{30, 0, 120, 80}}); covered(found[0].mask) != image.Rect(30, 16, 60, 48) {
		t.Errorf("in a box, found %v", covered(found[0].mask))
	}
	for _, r := range []protocol.Request{{Prompt: "d"}, {Prompt: "red", Threshold: 0.95}, {Prompt: "red", Box: &[4]float64{80, 0, 120, 80}}} {
		if find(t, w, picture, r) != nil {
			t.Errorf("%+v found something", r)
		}
	}
	wantRefusal(t, w, protocol.Request{Prompt: strings.Repeat("d ", 76)}, fault.InvalidArgument, "78 tokens")
	wantRefusal(t, w, protocol.Request{Prompt: "x"}, fault.ModelUnavailable, "not CLIP's")
	wantRefusal(t, w, protocol.Request{Prompt: "red", Points: []protocol.Point{{}}}, fault.Unsupported, "both")
}

func TestPointsAndBoxes(t *testing.T) {
	// Its masks are all but red, red, and nothing. Red's score is 0.5 and a thousandth of the prompt's numbers.
	var encoder, g onnxtest.Graph
	encoder.Output("image_embeddings.0", onnxtest.Float, encoder.Redness("pixel_values", 60, 20))
	red := g.Input("image_embeddings.0", onnxtest.Float, 1, 1, 20, 60)
	sum := g.Op("Sum", g.Sum(g.Input("input_points", onnxtest.Float, 1, 1, -1, 2)), g.Sum(g.Input("input_labels", onnxtest.Int, 1, 1, -1)),
		g.Sum(g.Input("input_boxes", onnxtest.Float, 1, -1, 4)))
	g.Output("iou_scores", onnxtest.Float, g.Op("Concat", -0.1, g.Op("Add", g.Op("Mul", sum, 0.001), 0.5), 0.9, onnxtest.Attribute{Name: "axis"}))
	g.Output("pred_masks", onnxtest.Float, g.Op("Concat", g.Op("Neg", red), red, g.Op("Sub", red, 50.0), onnxtest.Attribute{Name: "axis", Value: 1}))
	folder := t.TempDir()
	encoder.Save(t, folder, model.Encoder)
	g.Save(t, folder, model.Decoder)
	w, runs := newWorker(t, model.Store{Points: folder})
	picture := redOnWhite(t, thing)
	for want, r := range map[float64]protocol.Request{
		19.5 + 7.5 + 1:             {Points: []protocol.Point{{X: 40, Y: 32}}},
		19.5 + 7.5 + 1 + 49.5 + .5: {Points: []protocol.Point{{X: 40, Y: 32}, {X: 100, Y: 4, Exclude: true}}},
		9.5 + 3.5 + 29.5 + 11.5:    {Box: &[4]float64{20, 16, 60, 48}},
	} {
		r.MaxInstances = 5
		found := find(t, w, picture, r)
		if len(found) != 2 || covered(found[0].mask) != thing || math.Abs((found[0].score-0.5)*1000-want) > 0.01 || found[1].score != 0 {
			t.Errorf("%+v: %d found, the first at %v and scored %g", r, len(found), covered(found[0].mask), found[0].score)
		}
	}
	moved := thing.Add(image.Pt(20, 8))
	found := find(t, w, redOnWhite(t, moved), protocol.Request{Points: []protocol.Point{{}}, MaxInstances: 1})
	if len(found) != 1 || covered(found[0].mask) != moved || runs[model.Encoder] != 2 || runs[model.Decoder] != 4 {
		t.Errorf("in another picture, found %v after %v", covered(found[0].mask), runs)
	}
}

func TestAWrongModelIsNamed(t *testing.T) {
	for words, build := range map[string]func(g *onnxtest.Graph) string{
		"[1 3 8 8]":   func(g *onnxtest.Graph) string { return g.Input("x", onnxtest.Float, 1, 3, 8, 8) },
		"not numbers": func(g *onnxtest.Graph) string { return g.Op("Sqrt", g.Redness("x", 8, 8)) },
		"rank":        func(g *onnxtest.Graph) string { return g.Input("x", onnxtest.Float, 5) },
		"NoSuchOp":    func(g *onnxtest.Graph) string { return g.Op("NoSuchOp", 1.0) },
	} {
		var g onnxtest.Graph
		g.Output("mask", onnxtest.Float, build(&g))
		w, _ := newWorker(t, model.Store{Subject: filepath.Dir(g.Save(t, t.TempDir(), model.Graph))})
		wantRefusal(t, w, protocol.Request{}, fault.ModelUnavailable, words)
	}
}

func BenchmarkMask(b *testing.B) {
	g, photo := grid{256, 256, make([]float32, 256*256)}, image.Rect(0, 0, 1536, 1024)
	for i := range g.logits {
		g.logits[i] = 80 - float32(math.Hypot(float64(i%256-128), float64(i/256-128)))
	}
	for b.Loop() {
		g.mask(photo, photo, 0, 4)
	}
}
