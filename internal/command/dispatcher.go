package command

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/workspace"
)

// CoreToolset is always enabled, since any call may need job_status.
const CoreToolset = "core"

// Dispatcher runs calls, from any number of goroutines.
type Dispatcher struct {
	tools     []*Tool
	disabled  []*Tool
	extended  atomic.Pointer[extensions]
	allow     []config.Level
	workspace *workspace.Workspace
	jobs      *job.Runner
	events    *event.Log
	locks     locks
	client    Client
}

// NewDispatcher offers those of the tools that are in the settings' toolsets.
func NewDispatcher(tools []*Tool, settings config.Settings, files *workspace.Workspace, jobs *job.Runner, events *event.Log) (*Dispatcher, error) {
	d := &Dispatcher{allow: settings.Allow, workspace: files, jobs: jobs, events: events, locks: locks{taken: map[string]chan struct{}{}}}
	var toolsets []string
	for _, tool := range tools {
		if !slices.Contains(toolsets, tool.Toolset) {
			toolsets = append(toolsets, tool.Toolset)
		}
		if len(settings.Toolsets) == 0 || tool.Toolset == CoreToolset || slices.Contains(settings.Toolsets, tool.Toolset) {
			d.tools = append(d.tools, tool)
		} else {
			d.disabled = append(d.disabled, tool)
		}
	}
	for _, name := range settings.Toolsets {
		if !slices.Contains(toolsets, name) {
			return nil, fault.New(fault.InvalidSettings, "there is no toolset %q", name).
				WithHint("The toolsets are: %s.", strings.Join(toolsets, ", ")).Suggest(name, toolsets)
		}
	}
	return d, nil
}

// Tools returns the enabled tools, in the order of their declaration, and then those of extensions.
func (d *Dispatcher) Tools() []*Tool {
	if extended := d.extended.Load(); extended != nil {
		return extended.tools
	}
	return d.tools
}

type extensions struct {
	tools    []*Tool
	withheld map[string]error
}

// Extend replaces the tools of extensions, and the reasons for which others of theirs, by name, are not offered.
// Calls that are running keep the tool that they started with.
func (d *Dispatcher) Extend(tools []*Tool, withheld map[string]error) {
	d.extended.Store(&extensions{slices.Concat(d.tools, tools), withheld})
}

// Find returns an enabled tool.
func (d *Dispatcher) Find(name string) (*Tool, error) {
	var known []string
	for _, tool := range d.Tools() {
		if tool.Name == name {
			return tool, nil
		}
		known = append(known, tool.Name)
	}
	if i := slices.IndexFunc(d.disabled, func(tool *Tool) bool { return tool.Name == name }); i >= 0 {
		return nil, fault.New(fault.UnknownTool, "%s is switched off", name).
			WithHint("Ask the user to add %s to --toolsets.", d.disabled[i].Toolset)
	}
	if extended := d.extended.Load(); extended != nil && extended.withheld[name] != nil {
		return nil, extended.withheld[name]
	}
	return nil, fault.New(fault.UnknownTool, "there is no tool %s", quoted(name)).Suggest(name, known)
}

// Request is a call from outside.
type Request struct {
	Tool string
	// Arguments is a JSON object, or empty.
	Arguments []byte
	// Patience is how long to wait before answering with a job. Zero waits to the end.
	Patience time.Duration
	// Watch, if set, hears of progress.
	Watch func(job.Progress)
	// Peek rolls the call back even if it succeeds, so that looking at a document does not count as using it.
	Peek bool
}

// Pending is the answer to a call that goes on as a job.
type Pending struct {
	Job      string       `json:"job"`
	State    job.State    `json:"state"`
	Progress job.Progress `json:"progress"`
	Hint     string       `json:"hint"`
}

// Execute runs a call. Any error is a *fault.Error, and means that nothing has changed.
func (d *Dispatcher) Execute(ctx context.Context, request Request) (Result, error) {
	log, start := slog.With("call", strings.ToLower(rand.Text()[:8]), "tool", request.Tool), time.Now()
	log.Debug("call started", "arguments", string(request.Arguments[:min(len(request.Arguments), 500)]))
	result, err := d.execute(ctx, request, log)
	if err != nil {
		failure := fault.From(err)
		log.Debug("call failed", "took", time.Since(start), "code", failure.Code, "message", failure.Message)
		return Result{}, failure
	}
	log.Debug("call answered", "took", time.Since(start))
	return result, nil
}

func (d *Dispatcher) execute(ctx context.Context, request Request, log *slog.Logger) (_ Result, err error) {
	defer fault.Recover(&err)
	tool, err := d.Find(request.Tool)
	if err != nil {
		return Result{}, err
	}
	args, err := ParseArguments(request.Arguments)
	if err != nil {
		return Result{}, err
	}
	step, err := d.prepare(tool, args, nil)
	if err != nil {
		return Result{}, err
	}
	if request.Peek {
		ctx = job.Peeking(ctx)
	}
	options := job.Options{Name: tool.Name, Patience: request.Patience, Watch: request.Watch}
	if tool.Control {
		options.Patience = 0
	}
	value, running, err := d.jobs.Run(ctx, options, func(ctx context.Context) (any, error) {
		var result Result
		ctx = job.Part(ctx, 0, 1, tool.Title)
		err := d.transact(ctx, step.Label(), request.Peek, func(u *unit) (err error) {
			result, err = step.run(&Call{Context: ctx, dispatcher: d, tool: tool, unit: u})
			return err
		})
		return result, err
	})
	if running != nil {
		log.Debug("call goes on as a job", "job", running.ID)
		go func() {
			running.Wait(context.WithoutCancel(ctx))
			d.events.Publish(event.Event{Kind: event.JobEnded, Job: running.ID, Detail: string(running.Status().State)})
		}()
		hint := "Call job_status with this job and wait: 30 for the result, or job_cancel to stop it."
		return Result{Value: Pending{running.ID, job.Running, running.Status().Progress, hint}}, nil
	}
	result, _ := value.(Result)
	return result, err
}

// transact does work as one unit. If the unit wants a lock that it cannot safely wait for, it is rolled back and
// run again with its locks taken beforehand, in order.
func (d *Dispatcher) transact(ctx context.Context, label string, peek bool, work func(*unit) error) error {
	var keys []string
	for {
		u := &unit{locks: &d.locks, events: d.events, written: map[string]workspace.File{}}
		err := u.attempt(ctx, keys, func() error {
			if err := work(u); err != nil || peek {
				return err
			}
			return u.commit(ctx, label)
		})
		if u.wanted == "" {
			return err
		}
		keys = slices.Sorted(slices.Values(append(u.locked, u.wanted)))
	}
}

func (u *unit) attempt(ctx context.Context, keys []string, work func() error) (err error) {
	defer func() {
		if undoErr := u.end(); undoErr != nil {
			u.wanted = ""
			err = fault.New(fault.IO, "the call failed, and a file could not be put back: %v", errors.Join(err, undoErr))
		}
	}()
	for _, key := range keys {
		if err := u.lock(ctx, key); err != nil {
			return err
		}
	}
	return work()
}
