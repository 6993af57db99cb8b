package onnx_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/onnx/onnxtest"
)

func load(t *testing.T) *onnx.Runtime {
	t.Helper()
	r, err := onnx.Load(onnxtest.Library(t))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %q", err, words)
	}
}

func TestRun(t *testing.T) {
	var g onnxtest.Graph
	x, n := g.Input("x", onnxtest.Float, 2, -1), g.Input("n", onnxtest.Int, -1)
	g.Output("sum", onnxtest.Float, g.Op("Add", x, g.Sum(n)))
	g.Output("half", onnxtest.Float, g.Op("Mul", x, 0.5))
	s, err := load(t).Open(g.Save(t, t.TempDir(), "modèle 一.onnx"), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if diff := cmp.Diff(map[string][]int64{"x": {2, -1}, "n": {-1}}, s.Inputs()); diff != "" {
		t.Error(diff)
	}
	square := []int64{2, 2}
	floats := onnx.Tensor{Name: "x", Shape: square, Floats: []float32{1, 2, 3, 4}}
	for sum, ints := range map[float32][]int64{0: {}, 30: {10, 20}} {
		got, err := s.Run(onnx.Tensor{Name: "n", Shape: []int64{int64(len(ints))}, Ints: ints}, floats)
		if diff := cmp.Diff([]onnx.Tensor{
			{Name: "sum", Shape: square, Floats: []float32{sum + 1, sum + 2, sum + 3, sum + 4}}, {Name: "half", Shape: square, Floats: []float32{0.5, 1, 1.5, 2}},
		}, got); diff != "" || err != nil {
			t.Error(err, diff)
		}
	}
	_, err = s.Run(floats, onnx.Tensor{Name: "other", Shape: []int64{0}})
	wantError(t, err, "other")
	_, err = s.Run(onnx.Tensor{Name: "x", Shape: square})
	wantError(t, err, "0 samples")
}

func TestOtherOutputsAreRefused(t *testing.T) {
	var g onnxtest.Graph
	g.Output("same", onnxtest.Int, g.Input("n", onnxtest.Int, 1))
	s, err := load(t).Open(g.Save(t, t.TempDir(), "model.onnx"), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	_, err = s.Run(onnx.Tensor{Name: "n", Shape: []int64{1}, Ints: []int64{1}})
	wantError(t, err, "same is not of float32")
}

func TestADamagedModelIsAnError(t *testing.T) {
	_, err := load(t).Open("onnx.go", 0)
	wantError(t, err, "parsing failed")
}

func TestTheCPUBuildRefusesCUDA(t *testing.T) {
	_, err := load(t).Open(new(onnxtest.Graph).Save(t, t.TempDir(), "model.onnx"), 100)
	wantError(t, err, "CUDA")
}

func TestAnotherFileIsNoRuntime(t *testing.T) {
	path := t.TempDir() + "/libonnxruntime.so"
	if err := os.WriteFile(path, []byte("not a library"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := onnx.Load(path); fault.CodeOf(err) != fault.ModelUnavailable {
		t.Fatal(err)
	}
}
