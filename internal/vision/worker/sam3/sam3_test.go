package sam3_test

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/vision/worker"
	"github.com/easel/easel/internal/vision/worker/sam3"
)

func start(t *testing.T, vision config.Vision, python string, args ...string) *worker.Client {
	t.Helper()
	vision.Worker = append([]string{python, "-B"}, args...)
	c := worker.New(config.Settings{State: t.TempDir(), Vision: vision})
	t.Cleanup(c.Close)
	return c
}

func picture(t *testing.T) *pixel.Image {
	t.Helper()
	square := pixel.Solid(image.Rect(10, 10, 40, 30), pixel.Layout{Depth: pixel.Depth8}, pixel.Color{R: 1, A: 1})
	m, err := pixel.Render(t.Context(), square.Transparent(), image.Rect(0, 0, 90, 50))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPlacement(t *testing.T) {
	python := testenv.Program(t, "python3")
	for name, c := range map[string]struct {
		vision config.Vision
		gpu    string
		code   fault.Code
		want   string
	}{
		"fits":             {gpu: "1256", want: "on cuda in float16, peak 7 MB (the model fits"},
		"reserve":          {gpu: "1255", want: "on cuda in float16, offloaded, peak 7 MB (cuda needs about 1000 MB, and 999 are"},
		"no reserve":       {config.Vision{ReserveMB: new(0)}, "1000", "", "(the model fits"},
		"too small":        {gpu: "300", want: "on cpu in float32"},
		"no kernels":       {gpu: "none", want: "on cpu in float32, peak 7 MB (CUDA does not work: no kernel image"},
		"runs out":         {gpu: "9000 cuda:segment", want: "offloaded, peak 7 MB (cuda failed: out of memory)"},
		"runs out twice":   {gpu: "9000 cuda:load offloading:segment", want: "on cpu in float32, peak 7 MB (cuda failed: out of memory; offloading failed"},
		"runs out for all": {config.Vision{}, "9000 cuda:segment offloading:segment cpu:segment", fault.LimitExceeded, "memory ran out"},
		"never offload":    {config.Vision{Offload: "none"}, "9000 cuda:segment", "", "on cpu"},
		"cpu":              {config.Vision{Device: "cpu", Precision: "bfloat16"}, "9000", "", "on cpu in bfloat16, peak 7 MB (the settings"},
		"cuda is absent":   {config.Vision{Device: "cuda"}, "none", fault.ModelUnavailable, "no kernel image"},
		"cuda runs out":    {config.Vision{Device: "cuda", Offload: "none"}, "9000 cuda:segment", fault.LimitExceeded, "memory ran out"},
		"offload fails":    {config.Vision{Offload: "sequential"}, "9000 offloading:load", fault.ModelUnavailable, "offloading failed"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			client := start(t, c.vision, python, strings.Fields("testdata/fake_model.py "+c.gpu)...)
			found, err := client.Segment(t.Context(), picture(t), worker.Request{Prompt: "рыжая лиса"})
			part := client.Probe(t.Context())[0]
			if fault.CodeOf(err) != c.code || !strings.Contains(part.Detail, c.want) || part.Available != (err == nil) {
				t.Fatalf("got %v and %+v, want %q", err, part, c.want)
			}
			if err == nil && (len(found) != 1 || found[0].Score != 0.75 || found[0].Mask.Occupied() != image.Rect(0, 0, 90, 1)) {
				t.Fatalf("found %+v", found)
			}
		})
	}
}

func TestItTriesAgainAfterEveryPlacementFailed(t *testing.T) {
	c := start(t, config.Vision{Offload: "none"}, testenv.Program(t, "python3"), "testdata/fake_model.py", "9000", "cuda:segment", "cpu:load")
	for range 2 {
		if _, err := c.Segment(t.Context(), picture(t), worker.Request{Prompt: "fox"}); fault.CodeOf(err) != fault.ModelUnavailable {
			t.Fatal(err)
		}
	}
}

func TestAnExceptionIsAnAnswer(t *testing.T) {
	c := start(t, config.Vision{}, testenv.Program(t, "python3"), "testdata/fake_model.py", "none")
	_, err := c.Segment(t.Context(), picture(t), worker.Request{Prompt: "wolf"})
	if fault.CodeOf(err) != fault.ProgramFailed || !strings.Contains(err.Error(), "says: ValueError: no such thing") {
		t.Fatal(err)
	}
}

func TestItSaysWhatItLacks(t *testing.T) {
	script := filepath.Join(t.TempDir(), "worker.py")
	if err := os.WriteFile(script, []byte(sam3.Script), 0o600); err != nil {
		t.Fatal(err)
	}
	for checkpoint, want := range map[string]string{"absent.pt": "absent.pt is not a file", script: "No module named 'torch'"} {
		// -S hides every installed package.
		_, err := start(t, config.Vision{}, testenv.Program(t, "python3"), "-I", "-S", script, checkpoint).Capabilities(t.Context())
		if fault.CodeOf(err) != fault.ModelUnavailable || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOnSAM3WithRandomWeights(t *testing.T) {
	python := os.Getenv("EASEL_TEST_SAM3_PYTHON")
	if python == "" {
		t.Skip("EASEL_TEST_SAM3_PYTHON does not name a Python that has PyTorch and sam3")
	}
	checkpoint, cpu := filepath.Join(t.TempDir(), "tiny.pt"), config.Vision{Device: "cpu", Threshold: 0.01, Slope: 0.25}
	find := func(c *worker.Client, r worker.Request) []worker.Candidate {
		t.Helper()
		r.MaxInstances = 3
		found, err := c.Segment(t.Context(), picture(t), r)
		if err != nil || len(found) == 0 {
			t.Fatalf("%+v found %v, %v", r, found, err)
		}
		return found
	}
	same := func(a, b []worker.Candidate) bool { return a[0].Score == b[0].Score && a[0].Mask.Equal(b[0].Mask) }
	words, box := worker.Request{Prompt: "red square"}, worker.Request{Box: image.Rect(0, 0, 70, 50)}

	whole := start(t, cpu, python, "testdata/tiny_sam3.py", checkpoint)
	byWords, byBox := find(whole, words), find(whole, box)
	if len(byWords) != 3 || same(byWords, byBox) || same(byWords, find(whole, worker.Request{Prompt: "fox"})) || !same(byWords, find(whole, words)) {
		t.Error("an answer does not depend on its own prompt alone")
	}
	offloaded := start(t, cpu, python, "testdata/tiny_sam3.py", checkpoint, "offload")
	if !same(byBox, find(offloaded, box)) || !same(byWords, find(offloaded, words)) {
		t.Error("offloading changes the answer")
	}
	find(start(t, config.Vision{Precision: "bfloat16", Threshold: cpu.Threshold, Slope: cpu.Slope}, python, "testdata/tiny_sam3.py", checkpoint), box)
	if _, err := start(t, cpu, python, "sam3_worker.py", "sam3.go").Capabilities(t.Context()); fault.CodeOf(err) != fault.ModelUnavailable ||
		!strings.Contains(err.Error(), "is not a checkpoint") {
		t.Errorf("a wrong checkpoint gives %v", err)
	}
}
