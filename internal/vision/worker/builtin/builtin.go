// Package builtin is Easel's own vision worker, which runs ONNX models. It loads each when it is first needed.
package builtin

import (
	"cmp"
	"context"
	"image"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// family is what is particular to one kind of model. It keeps what it can reuse for the last picture.
type family interface {
	// graphs names the model's files, and estimates the megabytes that a run needs besides their weights.
	graphs() (files []string, workspaceMB int)
	find(ctx context.Context, graphs []graph, picture *pixel.Image, r protocol.Request) ([]finding, error)
}

type finding struct {
	score float64
	mask  *image.Gray
}

// Worker is a protocol.Worker.
type Worker struct {
	store   model.Store
	hello   protocol.Hello
	machine machine
	loaded  map[protocol.Kind]*placed
}

// New returns a worker for the models in a store.
func New(store model.Store) *Worker {
	var runtime *onnx.Runtime
	open := func(path string, gpuMB int) (graph, error) {
		if runtime == nil {
			library, err := store.Runtime()
			if err != nil {
				return nil, err
			}
			if runtime, err = onnx.Load(library); err != nil {
				return nil, err
			}
		}
		return runtime.Open(path, gpuMB)
	}
	return &Worker{store: store, machine: machine{open: open, freeGPU: onnx.FreeGPUMemory}, loaded: map[protocol.Kind]*placed{}}
}

// Greet refuses settings that only another worker can follow.
func (w *Worker) Greet(hello protocol.Hello) ([]protocol.Kind, error) {
	if w.hello = hello; hello.Precision == "bfloat16" || hello.Offload == "sequential" {
		return nil, fault.New(fault.ModelUnavailable, "Easel's own worker has neither bfloat16 nor sequential offload").
			WithHint("Ask the user to set vision_precision and vision_offload to auto.")
	}
	return slices.DeleteFunc(slices.Clone(protocol.Kinds), func(kind protocol.Kind) bool {
		_, err := w.store.Find(kind)
		return err != nil
	}), nil
}

// Segment uses the model for words if there are any, and otherwise the one for points and boxes, or for subjects.
func (w *Worker) Segment(ctx context.Context, picture *pixel.Image, r protocol.Request) (protocol.Answer, error) {
	if r.Prompt != "" && len(r.Points) > 0 {
		return protocol.Answer{}, fault.New(fault.Unsupported, "no model here takes both words and points").WithHint("Give either, perhaps with a box.")
	}
	p, err := w.load(r.Kinds()[0])
	if err != nil {
		return protocol.Answer{}, err
	}
	var found []finding
	placement, err := p.run(func(graphs []graph) (err error) {
		found, err = p.family.find(ctx, graphs, picture, r)
		return err
	})
	if fault.CodeOf(err) == fault.ProgramFailed {
		err = fault.New(fault.ModelUnavailable, "%s cannot be run: %w", p.model.Name, err).
			WithHint("Ask the user to pull the model again, or to check that their own is an export of the same kind.")
	}
	if err != nil {
		return protocol.Answer{}, err
	}
	placement.Precision, placement.PeakMB = w.store.Precision(), peakMB()
	answer := protocol.Answer{Model: p.model.Name, Placement: &placement}
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.score, a.score) })
	for _, f := range found[:min(len(found), max(r.MaxInstances, 1))] {
		candidate, err := protocol.NewCandidate(min(max(f.score, 0), 1), f.mask)
		if err != nil {
			return protocol.Answer{}, err
		}
		answer.Candidates = append(answer.Candidates, candidate)
	}
	return answer, nil
}

func (w *Worker) load(kind protocol.Kind) (*placed, error) {
	if kind == protocol.Box {
		kind = protocol.Points
	}
	if w.loaded[kind] == nil {
		m, err := w.store.Find(kind)
		if err != nil {
			return nil, err
		}
		families := map[protocol.Kind]family{protocol.Words: &clipSeg{model: m}, protocol.Points: &sam2{}, protocol.Subject: &salient{}}
		w.loaded[kind] = &placed{model: m, family: families[kind], machine: w.machine, hello: w.hello}
	}
	return w.loaded[kind], nil
}
