// Package job runs work that may outlast its caller's patience, reports its progress and cancels it.
package job

import (
	"context"
	"sync"

	"github.com/easel/easel/internal/fault"
)

// State is how far a job has come.
type State string

// The states. A job that failed or was cancelled has changed nothing.
const (
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Progress is the last report of a job's work.
type Progress struct {
	// Percent never falls.
	Percent float64 `json:"percent"`
	Message string  `json:"message"`
}

// Job is one piece of work.
type Job struct {
	ID   string
	Name string

	cancel context.CancelFunc
	done   chan struct{}
	result any
	err    error

	mu       sync.Mutex
	progress Progress
	watch    func(Progress)
}

// Status is a job at one moment.
type Status struct {
	State    State
	Progress Progress
	Result   any
	Err      error
}

// Status does not wait.
func (j *Job) Status() Status {
	j.mu.Lock()
	status := Status{State: Running, Progress: j.progress}
	j.mu.Unlock()
	select {
	case <-j.done:
	default:
		return status
	}
	status.Result, status.Err = j.result, j.err
	switch fault.CodeOf(j.err) {
	case "":
		status.State = Done
	case fault.Cancelled:
		status.State = Cancelled
	default:
		status.State = Failed
	}
	return status
}

// Wait returns when the job or ctx ends.
func (j *Job) Wait(ctx context.Context) {
	select {
	case <-j.done:
	case <-ctx.Done():
	}
}

// Cancel asks the work to stop. It may still finish, so read the status after waiting.
func (j *Job) Cancel() { j.cancel() }

func (j *Job) report(progress Progress) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.progress.Message != "" && progress.Percent <= j.progress.Percent {
		return
	}
	j.progress = progress
	if j.watch != nil && progress.Percent > 0 {
		j.watch(progress)
	}
}

// announce tells of work that has reported only its start.
func (j *Job) announce() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.watch != nil && j.progress.Percent == 0 && j.progress.Message != "" {
		j.watch(j.progress)
	}
}

func (j *Job) stopWatching() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.watch = nil
}
