package builtin

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// fakeGPU is a machine, and the one graph that is loaded on it. It logs what is done to it.
type fakeGPU struct {
	freeMB int
	// failsAt is the step, counted from 1, at which its memory runs out.
	failsAt int
	log     []string
}

func (f *fakeGPU) step(what string) error {
	if f.log = append(f.log, what); len(f.log) == f.failsAt {
		return fault.New(fault.ProgramFailed, "out of memory")
	}
	return nil
}

func (f *fakeGPU) free() (int, error) {
	if f.freeMB == 0 {
		return 0, errors.New("there is no CUDA driver")
	}
	return f.freeMB, nil
}

func (f *fakeGPU) open(_ string, gpuMB int) (graph, error) {
	f.freeMB -= min(gpuMB, 700)
	return f, f.step(fmt.Sprint("open:", gpuMB))
}

func (f *fakeGPU) Inputs() map[string][]int64 { return map[string][]int64{"x": {1, 3, 2, 2}} }
func (f *fakeGPU) Close()                     { f.log = append(f.log, "close") }

func (f *fakeGPU) Run(...onnx.Tensor) ([]onnx.Tensor, error) {
	return []onnx.Tensor{{Shape: []int64{1, 1}, Floats: []float32{9}}}, f.step("run")
}

func TestPlacement(t *testing.T) {
	// With its workspace, the model needs 4002 MB.
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, model.Graph), make([]byte, 2<<20), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		device    string
		gpu       fakeGPU
		log, want string
	}{
		{"auto", fakeGPU{freeMB: 4102}, "open:4002 run run", "cuda 700 the model fits"},
		{"auto", fakeGPU{freeMB: 4101}, "open:0 run run", "cpu 0 it needs about 4002 MB"},
		{"auto", fakeGPU{}, "open:0 run run", "cpu 0 there is no CUDA driver"},
		{"auto", fakeGPU{freeMB: 9100, failsAt: 1}, "open:9000 open:0 run run", "cpu 0 out of memory"},
		{"auto", fakeGPU{freeMB: 9100, failsAt: 2}, "open:9000 run close open:0 run run", "cpu 0 out of memory"},
		{"auto", fakeGPU{freeMB: 9100, failsAt: 3}, "open:9000 run run close open:0 run", "cpu 0 out of memory"},
		{"cpu", fakeGPU{freeMB: 9100}, "open:0 run run", "cpu 0 the settings"},
		{"cuda", fakeGPU{freeMB: 9100}, "open:9000 run run", "cuda 700"},
		{"cuda", fakeGPU{}, "", "cannot run on CUDA: there is no CUDA driver"},
		{"cuda", fakeGPU{freeMB: 4101}, "", "cannot run on CUDA: it needs"},
		{"cuda", fakeGPU{freeMB: 9100, failsAt: 3}, "open:9000 run run close", "cannot run on CUDA: out of memory"},
	} {
		w := New(model.Store{Subject: folder})
		w.machine = machine{open: c.gpu.open, freeGPU: c.gpu.free}
		if _, err := w.Greet(protocol.Hello{Device: c.device, ReserveMB: 100}); err != nil {
			t.Fatal(err)
		}
		var got string
		for range 2 {
			answer, err := w.Segment(t.Context(), redOnWhite(t, thing), protocol.Request{})
			if got = fmt.Sprint(err); err == nil {
				got = fmt.Sprintln(answer.Placement.Device, answer.Placement.PeakGPUMB, answer.Placement.Reason)
			}
		}
		if log := strings.Join(c.gpu.log, " "); log != c.log || !strings.Contains(got, c.want) {
			t.Errorf("%s: did %q and said %q; want %q and %q", c.device, log, got, c.log, c.want)
		}
	}
}

func TestChoicesThatItCannotFollowFail(t *testing.T) {
	for _, hello := range []protocol.Hello{{Precision: "bfloat16"}, {Offload: "sequential"}} {
		if _, err := New(model.Store{}).Greet(hello); fault.CodeOf(err) != fault.ModelUnavailable {
			t.Errorf("%+v: %v", hello, err)
		}
	}
}
