package workflow

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/workspace"
)

// manyFiles is a run of a workflow over files, each of which is a unit of work of its own.
type manyFiles struct {
	*Toolset
	definition *Definition
	params     command.Arguments
	again      bool
	records    records

	memory *semaphore.Weighted
	// writers maps each output to the input that it was made from.
	writers sync.Map
}

func (m *manyFiles) run(call *command.Call, a runArgs) (Report, error) {
	inputs, notes, err := m.inputs(call, a.Files, m.definition.accepts)
	if err != nil {
		return Report{}, err
	}
	found := len(inputs)
	if inputs, err = m.check(call, inputs); err != nil {
		return Report{}, err
	}
	if len(inputs) < found {
		notes = append(notes, fmt.Sprintf("%d files were left out, because they are the workflow's own outputs or materials.", found-len(inputs)))
	}
	if inputs = a.Shard.of(inputs); !a.DryRun {
		m.records.prune()
	}
	m.memory = semaphore.NewWeighted(m.budget())
	outcomes := make([]Outcome, len(inputs))
	var finished atomic.Int64
	var group errgroup.Group
	// One more than the cores, since each waits for the disk now and then.
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for i := 0; i < len(inputs) && call.Err() == nil; i++ {
		group.Go(func() error {
			ctx := context.Context(call)
			if len(inputs) > 1 {
				ctx = job.Quiet(call)
			}
			outcomes[i] = m.outcome(ctx, call, inputs[i], a.DryRun)
			if outcomes[i].Error == nil || outcomes[i].Error.Code != fault.Cancelled {
				count := int(finished.Add(1))
				job.Part(call, count, len(inputs), fmt.Sprintf("%d of %d files", count, len(inputs)))
			}
			return nil
		})
	}
	_ = group.Wait() // Each failure is in its outcome.
	if call.Err() != nil {
		return Report{}, fault.New(fault.Cancelled, "the run was stopped after %d of %d files, whose outputs are kept", finished.Load(), len(inputs)).
			WithHint("Run it again to do the rest.")
	}
	return newReport(outcomes, notes), nil
}

func (m *manyFiles) interpreter(in *input) *interpreter {
	return m.definition.interpreter(m.params, in, m.Settings.Limits.BatchSteps)
}

// check plans every file's steps. A mistake that all of them share is the workflow's. It leaves out what a folder
// holds only for the workflow's sake, or running it again would make outputs of its outputs.
func (m *manyFiles) check(call *command.Call, inputs []*input) ([]*input, error) {
	var first error
	sound, named := false, map[string]bool{}
	for _, in := range inputs {
		if err := call.Err(); err != nil {
			return nil, err
		} else if in.err != nil {
			continue
		}
		plan, err := m.interpreter(in).plan(call)
		if in.err, sound = err, sound || err == nil; first == nil {
			first = err
		}
		for _, p := range plan {
			for _, prepared := range p.calls {
				for _, path := range prepared.Paths() {
					named[path.String()] = named[path.String()] || path.String() != in.path
				}
			}
		}
	}
	if !sound && first != nil {
		return nil, first
	}
	return slices.DeleteFunc(inputs, func(in *input) bool { return in.matched && named[in.path] }), nil
}

func (m *manyFiles) outcome(ctx context.Context, call *command.Call, in *input, dry bool) Outcome {
	outcome := Outcome{File: in.path}
	err := in.err
	if err == nil {
		err = m.settle(ctx, call, in, dry, &outcome)
	}
	if err != nil {
		return Outcome{File: in.path, State: Failed, Error: fault.From(err)}
	}
	return outcome
}

func (m *manyFiles) settle(ctx context.Context, call *command.Call, in *input, dry bool, outcome *Outcome) (err error) {
	defer fault.Recover(&err)
	done, now := m.records.read(in), stamp(m.definition, m.params, in)
	stale := done.Input != now && done.Input != "" && !m.again
	// The outputs of a file that has changed since cannot be made again, so they are not replaced unasked.
	var earlier []workspace.File
	if m.again || done.Input == now {
		earlier = m.intact(done.Outputs)
	}
	switch {
	case !m.again && done.Input == now && len(earlier) == len(done.Outputs):
		outcome.State, err = Skipped, m.claim(in, earlier)
	case dry:
		plan, err := m.interpreter(in).plan(call)
		outcome.State, outcome.Plan = Planned, describe(plan)
		return err
	default:
		work := func(unit *command.Call) (err error) {
			done, err = m.work(unit, in, earlier)
			return err
		}
		outcome.State, err = Done, m.within(ctx, call, m.weigh(in), work)
		if fault.CodeOf(err) == fault.Busy {
			// The estimate was too low, or an app has its hands full with the other files.
			err = m.within(ctx, call, m.budget(), work)
		}
	}
	if fault.CodeOf(err) == fault.FileExists && stale {
		err = fault.From(err).WithHint("The file has changed since that was made from it. To replace it, run with again.")
	}
	outcome.Outputs, outcome.Result, outcome.Notes = done.Outputs, done.Result, done.Notes
	return err
}

func (m *manyFiles) budget() int64 { return m.Settings.Limits.MemoryMB << 20 }

// weigh estimates the memory that a file's steps need.
func (m *manyFiles) weigh(in *input) int64 {
	const copies = 4
	header := host.ProbePicture(m.Workspace, in.path)
	return min(header.Layout.Bytes(header.Size)*copies, m.budget())
}

func (m *manyFiles) within(ctx context.Context, call *command.Call, bytes int64, work func(*command.Call) error) error {
	if err := m.memory.Acquire(ctx, bytes); err != nil {
		return err
	}
	defer m.memory.Release(bytes)
	return call.Apart(ctx, "workflow_run", work)
}

// work replaces the outputs that an earlier run made of the same file, and nothing else.
func (m *manyFiles) work(unit *command.Call, in *input, earlier []workspace.File) (done record, err error) {
	done.Input = stamp(m.definition, m.params, in)
	for _, output := range earlier {
		path, err := m.Workspace.Resolve(output.Path)
		if err == nil && output.Path != in.path {
			err = unit.DeleteFile(path)
		}
		if err != nil {
			return done, err
		}
	}
	steps := m.interpreter(in)
	if err := steps.run(unit); err != nil {
		return done, err
	}
	if done.Outputs = unit.Written(); m.definition.result != nil || done.Outputs == nil {
		if done.Result, err = m.definition.answer(steps); err != nil {
			return done, err
		}
	}
	if done.Notes, err = finish(unit, steps); err != nil || done.Outputs == nil {
		return done, err
	}
	if slices.ContainsFunc(done.Outputs, func(output workspace.File) bool { return output.Path == in.path }) {
		// A file that was changed in place must not be changed again on resuming.
		done.Input = stamp(m.definition, m.params, in)
	}
	if err := m.claim(in, done.Outputs); err != nil {
		return done, err
	}
	return done, m.records.write(in, done)
}

// claim keeps one file's outputs from replacing another's.
func (m *manyFiles) claim(in *input, outputs []workspace.File) error {
	for _, output := range outputs {
		if other, _ := m.writers.LoadOrStore(output.Path, in.path); other != in.path {
			return fault.New(fault.FileExists, "%s is also the output for %s", output.Path, other).WithHint("Put {{file.stem}} in its path.")
		}
	}
	return nil
}

// finish closes the documents that the steps began, and returns the steps' notes.
func finish(unit *command.Call, steps *interpreter) (notes []string, _ error) {
	for i, result := range steps.results {
		values, isList := result.Value.([]any)
		if !isList {
			values = []any{result.Value}
		}
		for _, value := range values {
			members, _ := asJSON(value).(map[string]any)
			said, _ := members["notes"].([]any)
			for _, note := range said {
				if text := fmt.Sprint(note); !slices.Contains(notes, text) && members["changed"] != false {
					notes = append(notes, text)
				}
			}
			began := steps.steps[i].tool == "document_open" || steps.steps[i].tool == "document_create"
			if !began || members == nil || members["opened_by_user"] == true {
				continue
			}
			closing, err := unit.Prepare("document_close", command.Arguments{"document": members["document"], "discard": true}, nil)
			if err == nil {
				_, err = unit.Run(unit, closing)
			}
			if err != nil && fault.CodeOf(err) != fault.DocumentNotFound {
				return nil, err
			}
		}
	}
	return notes, nil
}
