package workflow

import (
	"cmp"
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
		m.Workspace.Sweep()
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

func (m *manyFiles) outcome(ctx context.Context, call *command.Call, in *input, dry bool) Outcome {
	outcome := Outcome{File: in.path}
	err := in.err
	if err == nil {
		err = m.settle(ctx, call, in, dry, &outcome)
	}
	if in.err == nil && !dry && fault.CodeOf(err) == fault.FileExists {
		// What is in the way may be the work of a run that has only just been killed.
		m.Workspace.Sweep()
		err = m.settle(ctx, call, in, dry, &outcome)
	}
	if err != nil {
		return Outcome{File: in.path, State: Failed, Error: fault.From(err)}
	}
	return outcome
}

func (m *manyFiles) settle(ctx context.Context, call *command.Call, in *input, dry bool, outcome *Outcome) (err error) {
	defer fault.Recover(&err)
	done := m.records.read(in)
	current := done.Input == stamp(in)
	// The outputs of a file that has changed since cannot be made again, so they are not replaced unasked.
	var earlier []workspace.File
	if m.again || current {
		earlier = m.intact(done.Outputs)
	}
	hint := "Choose another folder for the outputs, or have the workflow overwrite them."
	if !current && !m.again && done.Input != "" {
		hint = "The file, or one that the steps use, has changed since that was made. To replace it, run with again."
	}
	switch made := m.origin(in.path); {
	case !m.again && current && len(earlier) == len(done.Outputs):
		outcome.State = Skipped
	case !m.again && made.Input == in.path && made.Params == m.records.params:
		outcome.State, done = Skipped, record{Outputs: []workspace.File{made.Output}, Notes: []string{changedInPlace}}
	case dry:
		var plan []planned
		plan, err = m.interpreter(in).plan(call)
		outcome.State, outcome.Plan, done, err = Planned, describe(plan), record{}, cmp.Or(err, obstacle(plan, earlier))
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
	if fault.CodeOf(err) == fault.FileExists {
		return fault.From(err).WithHint("%s", hint)
	}
	outcome.Outputs, outcome.Result, outcome.Notes = done.Outputs, done.Result, done.Notes
	return err
}

const changedInPlace = "The workflow has already changed this file in place, so it is not run again, even if its other outputs are missing."

func (m *manyFiles) budget() int64 { return m.Settings.Limits.MemoryBytes() }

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
	done.Input = stamp(in)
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
	if done.Notes, err = notesOf(steps.results), closeBegun(unit); err != nil || done.Outputs == nil {
		return done, err
	}
	if slices.ContainsFunc(done.Outputs, func(output workspace.File) bool { return output.Path == in.path }) {
		// A file that was changed in place must not be changed again on resuming.
		done.Input = stamp(in)
	}
	for _, output := range done.Outputs {
		if err := m.claim(in, output.Path); err != nil {
			return done, err
		}
	}
	return done, m.records.write(in, done)
}

func closeBegun(unit *command.Call) error {
	for _, document := range unit.Adopted() {
		closing, err := unit.Prepare("document_close", command.Arguments{"document": document, "discard": true}, nil)
		if err == nil {
			_, err = unit.Run(unit, closing)
		}
		if err != nil && fault.CodeOf(err) != fault.DocumentNotFound {
			return err
		}
	}
	return nil
}

// notesOf gathers the notes of the steps that did something.
func notesOf(results []command.Result) (notes []string) {
	for _, result := range results {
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
		}
	}
	return notes
}
