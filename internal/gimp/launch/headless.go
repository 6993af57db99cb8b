package launch

import (
	"bytes"
	"context"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/plugin"
	"github.com/easel/easel/internal/proc"
)

const (
	// A first start queries every plug-in and indexes every font.
	startLimit = 5 * time.Minute
	startPoll  = 20 * time.Millisecond
)

// headless is a GIMP that this process started. Each Easel has its own, so that one that exits takes nothing from
// another.
type headless struct {
	process  *proc.Process
	endpoint plugin.Endpoint
	// lifeline does nothing but stay open. GIMP quits when it closes.
	lifeline pdb.Link
}

func (h *headless) stop() {
	h.process.Stop()
	h.lifeline.Close()
	h.endpoint.Forget()
}

// Started returns this process's headless GIMP if it is running, and otherwise nil.
func (l *Launcher) Started() pdb.Channel {
	own := l.own.Load()
	if own == nil || own.lifeline.Closed() {
		return nil
	}
	channel, _ := l.dial(context.Background(), own.endpoint.Run, own.endpoint.Dial) // One that is stuck is of no more use than none.
	return channel
}

// Headless returns this process's headless GIMP, which it starts if need be and keeps until Close.
func (l *Launcher) Headless(ctx context.Context) (pdb.Channel, error) {
	select {
	case l.starting <- struct{}{}:
		defer func() { <-l.starting }()
	case <-ctx.Done():
		return nil, fault.From(ctx.Err())
	}
	if own := l.own.Load(); own != nil {
		// A GIMP that is quitting stops listening before it drops the lifeline.
		if !own.lifeline.Closed() {
			if channel, err := l.dial(ctx, own.endpoint.Run, own.endpoint.Dial); channel != nil || err != nil {
				return channel, err
			}
		}
		l.own.Swap(nil).stop()
	}
	own, err := l.start(ctx)
	if err != nil {
		return nil, fault.From(err)
	}
	l.own.Store(own)
	channel, err := l.dial(ctx, own.endpoint.Run, own.endpoint.Dial)
	if channel == nil && err == nil {
		err = pdb.Lost(pdb.ErrGone)
	}
	return channel, err
}

func (l *Launcher) start(ctx context.Context) (*headless, error) {
	program, err := l.Program(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	profile := PrivateProfile(l.state)
	if err := os.MkdirAll(profile, 0o700); err != nil {
		return nil, err
	}
	// GIMP writes its profile as it starts, so two must not start at once.
	lock := flock.New(profile + ".lock")
	if _, err := lock.TryLockContext(ctx, startPoll); err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := plugin.Install(profile); err != nil {
		return nil, err
	}
	preferences := filepath.Join(profile, "gimprc")
	if _, err := os.Stat(preferences); err != nil {
		if err := os.WriteFile(preferences, []byte("(check-updates no)\n"), 0o600); err != nil {
			return nil, err
		}
	}

	owner, began := rand.Text(), time.Now()
	process, err := proc.Start(context.WithoutCancel(ctx), proc.Command{
		Path: program.Path, Args: []string{"--no-interface", "--new-instance"}, Dir: profile,
		// GIMP's reasons reach the caller, so they are asked for in Easel's language.
		Env: []string{"GIMP3_DIRECTORY=" + profile, plugin.OwnerVariable + "=" + owner, "LANGUAGE=en"},
	})
	if err != nil {
		return nil, err
	}
	go func() { _, _ = io.Copy(io.Discard, process.Stdout) }()
	own := &headless{process: process}
	if own.endpoint, err = awaitEndpoint(ctx, process, profile, owner, began); err == nil {
		own.lifeline, err = own.endpoint.Own(ctx)
	}
	if err != nil {
		process.Stop()
		return nil, fault.About("starting GIMP "+program.Version, err)
	}
	awaitLanguage(ctx, preferences)
	return own, nil
}

// awaitLanguage lets a first start finish. Until GIMP has noted its language, a moment after the plug-in answers,
// every start queries all plug-ins again and takes ten times as long.
func awaitLanguage(ctx context.Context, preferences string) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(startPoll) {
		if text, _ := os.ReadFile(preferences); bytes.Contains(text, []byte("(prev-language ")) {
			return
		}
	}
}

func awaitEndpoint(ctx context.Context, process *proc.Process, profile, owner string, began time.Time) (plugin.Endpoint, error) {
	exited := make(chan error, 1)
	go func() { exited <- process.Wait() }()
	for {
		for _, endpoint := range plugin.Endpoints(profile) {
			if endpoint.Owner == owner {
				return endpoint, nil
			}
		}
		if pluginWasRejected(profile, began) {
			return plugin.Endpoint{}, fault.New(fault.ProgramFailed, "it cannot run Easel's Python plug-in: %s", process.Stderr()).
				WithHint("Install GIMP's Python support; on Debian and Ubuntu that is python3-gi and gir1.2-gimp-3.0.")
		}
		select {
		case err := <-exited:
			if err == nil {
				err = fault.New(fault.ProgramFailed, "it ended at once: %s", process.Stderr())
			}
			return plugin.Endpoint{}, err
		case <-ctx.Done():
			return plugin.Endpoint{}, ctx.Err()
		case <-time.After(startPoll):
		}
	}
}

// pluginWasRejected spares the user the whole startLimit: GIMP lists the plug-ins that worked as soon as it has
// tried them all, and then runs on without the others.
func pluginWasRejected(profile string, since time.Time) bool {
	path := filepath.Join(profile, "pluginrc")
	if info, err := os.Stat(path); err != nil || info.ModTime().Before(since) {
		return false
	}
	list, _ := os.ReadFile(path)
	return bytes.Contains(list, []byte("# end of pluginrc")) && !bytes.Contains(list, []byte("extension-easel"))
}
