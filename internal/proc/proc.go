// Package proc is the one way to start a program: no shell, no inherited stdio, and nothing left running.
package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/easel/easel/internal/fault"
)

// grace is how long a program has to end by itself once it has been asked to. A test lengthens it.
var grace = time.Second

// Command describes a program to start.
type Command struct {
	// Path is a file, or a name to look up on PATH.
	Path string
	// Args does not include the program's name.
	Args []string
	// Env holds NAME=value entries that add to Easel's environment, or override it.
	Env []string
	// Dir is the working directory; "" is Easel's own.
	Dir string
}

// Process is a running program with all that it starts. Call Stop when done with it, to release the pipes.
type Process struct {
	Stdin io.WriteCloser
	// Stdout is a pipe: the program waits while it is full, and its last output stays readable after Wait.
	Stdout io.ReadCloser

	name   string
	stderr Tail
	cancel context.CancelFunc
	done   chan struct{}
	err    error
}

// Start starts a program, which runs until it exits, ctx is done or Stop is called.
func Start(ctx context.Context, c Command) (*Process, error) {
	if err := ctx.Err(); err != nil {
		return nil, fault.From(err)
	}
	cmd, err := prepare(c)
	if err != nil {
		return nil, err
	}
	// The pipes of package exec would close at the exit, with output unread, or make Wait wait for a grandchild.
	inRead, inWrite, errIn := os.Pipe()
	outRead, outWrite, errOut := os.Pipe()
	logRead, logWrite, errLog := os.Pipe()
	defer closeAll(inRead, outWrite, logWrite)
	if err := errors.Join(errIn, errOut, errLog); err != nil {
		closeAll(inWrite, outRead, logRead)
		return nil, fault.From(err)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = inRead, outWrite, logWrite

	ctx, cancel := context.WithCancel(ctx)
	p := &Process{Stdin: inWrite, Stdout: outRead, name: filepath.Base(c.Path), cancel: cancel, done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends, so it is held until the program has.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		tree, err := startTree(cmd)
		if started <- err; err == nil {
			p.err = p.supervise(ctx, cmd, tree, logRead)
			close(p.done)
			// A process that left the tree may hold the pipe, and must not keep a reader past the deadline.
			context.AfterFunc(ctx, func() { outRead.Close() })
		}
	}()
	if err := <-started; err != nil {
		cancel()
		closeAll(inWrite, outRead, logRead)
		return nil, fault.New(fault.ProgramNotFound, "%s cannot be started: %w", c.Path, err)
	}
	return p, nil
}

func prepare(c Command) (*exec.Cmd, error) {
	path, err := exec.LookPath(c.Path)
	if err == nil {
		// A relative path would otherwise start at Dir.
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, fault.New(fault.ProgramNotFound, "%w", err)
	}
	// The system would report a missing Dir as a missing program.
	if _, err := os.Stat(c.Dir); c.Dir != "" && err != nil {
		return nil, fault.About("the working directory of "+c.Path, err)
	}
	cmd := exec.Command(path, c.Args...)
	cmd.Dir = c.Dir
	cmd.Env = append(cmd.Environ(), c.Env...)
	return cmd, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

// supervise returns how the program ended, once its whole tree has been killed.
func (p *Process) supervise(ctx context.Context, cmd *exec.Cmd, t tree, stderr *os.File) error {
	drained, exited := make(chan struct{}), make(chan struct{})
	var exitErr, interruption error
	go func() {
		_, _ = io.Copy(&p.stderr, stderr)
		close(drained)
	}()
	go func() {
		exitErr = cmd.Wait()
		close(exited)
	}()
	select {
	case <-exited:
		p.Stdin.Close()
	case <-ctx.Done():
		interruption = ctx.Err()
		p.Stdin.Close()
		t.interrupt()
		await(exited)
	}
	t.kill()
	<-exited
	await(drained)
	stderr.Close()

	switch {
	case errors.Is(interruption, context.DeadlineExceeded):
		return fault.New(fault.Timeout, "%s ran past its deadline and was ended%s", p.name, p.lastWords())
	case interruption != nil:
		return fault.New(fault.Cancelled, "%s was stopped: %w", p.name, interruption)
	case exitErr != nil:
		return fault.New(fault.ProgramFailed, "%s failed (%w)%s", p.name, exitErr, p.lastWords())
	}
	return nil
}

func await(event <-chan struct{}) {
	select {
	case <-event:
	case <-time.After(grace):
	}
}

func (p *Process) lastWords() string {
	if text := p.Stderr(); text != "" {
		return ": " + text
	}
	return ""
}

// Wait returns once the program and all that it started have been ended. It may be called many times.
func (p *Process) Wait() error {
	<-p.done
	return p.err
}

// Stop closes the program's input and asks it to end, kills its tree a second later at most, and closes Stdout.
func (p *Process) Stop() {
	p.cancel()
	<-p.done
	p.Stdout.Close()
}

// Stderr returns the last 4 KB that the program has written there so far.
func (p *Process) Stderr() string { return p.stderr.String() }

const tailBytes = 4 << 10

// Tail keeps the end of what is written to it, and may be read meanwhile.
type Tail struct {
	mu   sync.Mutex
	data []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, data...)
	t.data = append(t.data[:0], t.data[max(0, len(t.data)-tailBytes):]...)
	return len(data), nil
}

func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.data), "\uFFFD"))
}
