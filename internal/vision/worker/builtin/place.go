package builtin

import (
	"fmt"
	"os"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// graph is an onnx.Session.
type graph interface {
	Inputs() map[string][]int64
	Run(inputs ...onnx.Tensor) ([]onnx.Tensor, error)
	Close()
}

// machine is what models are placed on.
type machine struct {
	open    func(path string, gpuMB int) (graph, error)
	freeGPU func() (megabytes int, err error)
}

// placed is a model and the device that it is on.
type placed struct {
	model   model.Model
	family  family
	machine machine
	hello   protocol.Hello

	graphs []graph
	// whyCPU is set once the model is on the CPU for good.
	whyCPU string
	// freeMB is what the GPU had free before the model, and peakMB the most that has been missing from it since.
	freeMB, peakMB int
}

// run does work on the GPU if it may and can. A GPU that is merely present proves nothing, so the proof is the work itself.
func (p *placed) run(work func([]graph) error) (protocol.Placement, error) {
	if p.hello.Device == "cpu" {
		p.whyCPU = "the settings choose the CPU"
	}
	if p.whyCPU == "" {
		err := p.runOnGPU(work)
		if err == nil {
			return protocol.Placement{Device: "cuda", Reason: "the model fits and ran there", PeakGPUMB: p.peakMB}, nil
		}
		// A bad request or a missing runtime is no fault of the GPU's.
		if code := fault.CodeOf(err); code == fault.InvalidArgument || code == fault.ModelUnavailable {
			return protocol.Placement{}, err
		}
		if p.close(); p.hello.Device == "cuda" {
			return protocol.Placement{}, fault.New(fault.ModelUnavailable, "%s cannot run on CUDA: %w", p.model.Name, err).
				WithHint("Ask the user to set vision_device to auto, or to free GPU memory and name a CUDA build in the setting onnxruntime.")
		}
		p.whyCPU = fmt.Sprintf("%.200v", err)
	}
	if err := p.open(0); err != nil {
		return protocol.Placement{}, err
	}
	return protocol.Placement{Device: "cpu", Reason: p.whyCPU}, work(p.graphs)
}

func (p *placed) runOnGPU(work func([]graph) error) (err error) {
	if p.graphs == nil {
		if p.freeMB, err = p.machine.freeGPU(); err != nil {
			return err
		}
		budget := p.freeMB - p.hello.ReserveMB
		if need := p.needMB(); need > budget {
			return fmt.Errorf("it needs about %d MB, and the GPU has %d MB free, of which %d are reserved", need, p.freeMB, p.hello.ReserveMB)
		}
		if err := p.open(budget); err != nil {
			return err
		}
	}
	if err := work(p.graphs); err != nil {
		return err
	}
	// The runtime keeps what it has taken, so what is missing now was the peak.
	left, err := p.machine.freeGPU()
	p.peakMB = max(p.peakMB, p.freeMB-left)
	return err
}

func (p *placed) needMB() int {
	files, need := p.family.graphs()
	for _, name := range files {
		for _, suffix := range []string{"", model.Weights} {
			if info, err := os.Stat(p.model.File(name + suffix)); err == nil {
				need += int(info.Size() >> 20)
			}
		}
	}
	return need
}

func (p *placed) open(gpuMB int) error {
	files, _ := p.family.graphs()
	for _, name := range files[len(p.graphs):] {
		g, err := p.machine.open(p.model.File(name), gpuMB)
		if err != nil {
			p.close()
			return err
		}
		p.graphs = append(p.graphs, g)
	}
	return nil
}

func (p *placed) close() {
	for _, g := range p.graphs {
		g.Close()
	}
	p.graphs = nil
}
