package job

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/easel/easel/internal/fault"
)

const (
	// keptJobs bounds the finished jobs whose results are remembered.
	keptJobs = 100
	// announceAfter keeps quick work from announcing its start: a client that reads that together with the result
	// logs a connection error.
	announceAfter = 20 * time.Millisecond
)

// Runner owns the jobs of one process. Its zero value is ready.
type Runner struct {
	mu       sync.Mutex
	closed   bool
	running  map[*Job]bool
	detached []*Job
}

// Options say how a caller waits.
type Options struct {
	Name string
	// Patience is how long Run waits before it leaves the work running. Zero waits to the end.
	Patience time.Duration
	// Watch, if set, hears of progress until Run returns.
	Watch func(Progress)
}

// Run does the work and returns its result, or, once patience has run out, the job that goes on with it.
// Cancelling ctx while Run waits ends the work, and Run returns only when it has stopped.
func (r *Runner) Run(ctx context.Context, options Options, work func(context.Context) (any, error)) (any, *Job, error) {
	workCtx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	j := &Job{Name: options.Name, cancel: cancel, done: make(chan struct{}), watch: options.Watch}
	defer j.stopWatching()
	if ctx.Err() != nil || !r.admit(j) {
		cancel()
		return nil, nil, fault.From(context.Canceled)
	}
	go func() {
		defer r.finish(j)
		defer fault.Recover(&j.err)
		j.result, j.err = work(context.WithValue(workCtx, shareKey{}, share{job: j, size: 100}))
	}()

	defer time.AfterFunc(announceAfter, j.announce).Stop()
	var impatient <-chan time.Time
	if options.Patience > 0 {
		impatient = time.After(options.Patience)
	}
	select {
	case <-impatient:
		r.detach(j)
		return nil, j, nil
	case <-ctx.Done():
		cancel()
		<-j.done
	case <-j.done:
	}
	return j.result, nil, j.err
}

func (r *Runner) admit(j *Job) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running == nil {
		r.running = map[*Job]bool{}
	}
	if !r.closed {
		r.running[j] = true
	}
	return !r.closed
}

func (r *Runner) finish(j *Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.running, j)
	j.cancel()
	close(j.done)
}

func (r *Runner) detach(j *Job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A random handle cannot be mistaken for one that an earlier process gave out.
	j.ID = "job-" + strings.ToLower(rand.Text()[:8])
	surplus := len(r.detached) + 1 - keptJobs
	r.detached = append(slices.DeleteFunc(r.detached, func(old *Job) bool {
		if surplus <= 0 || r.running[old] {
			return false
		}
		surplus--
		return true
	}), j)
}

// List returns the jobs that outlasted their callers, oldest first.
func (r *Runner) List() []*Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.detached)
}

// Find returns a listed job.
func (r *Runner) Find(id string) (*Job, error) {
	var known []string
	for _, j := range r.List() {
		if j.ID == id {
			return j, nil
		}
		known = append(known, j.ID)
	}
	return nil, fault.New(fault.JobNotFound, "there is no job %q", id).Suggest(id, known).WithCandidates(known)
}

// Close cancels all work, waits until it has stopped, and refuses more.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	var stopping []*Job
	for j := range r.running {
		j.cancel()
		stopping = append(stopping, j)
	}
	r.mu.Unlock()
	for _, j := range stopping {
		<-j.done
	}
}
