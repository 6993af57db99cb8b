// Package launch finds GIMP, connects to the ones that are running, and starts one without a window.
package launch

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/plugin"
	"github.com/easel/easel/internal/gimp/scriptfu"
)

// Launcher is one Easel's way to every GIMP. It keeps its channels, and dials again when one has been lost, so ask
// it for each piece of work and do not close what it gives.
type Launcher struct {
	state    string
	settings config.GIMP
	// installed and greeting are fields so that tests can set them.
	installed func() []string
	greeting  time.Duration
	program   atomic.Pointer[Program]

	dialing sync.Mutex
	// channels are by the run for the plug-in, and by the address for Script-Fu.
	channels map[string]pdb.Channel

	// starting is full while the headless GIMP is being started.
	starting chan struct{}
	own      atomic.Pointer[headless]
}

// New does no work.
func New(state string, settings config.GIMP) *Launcher {
	return &Launcher{
		state: state, settings: settings, installed: installedPrograms, greeting: 10 * time.Second,
		channels: map[string]pdb.Channel{}, starting: make(chan struct{}, 1),
	}
}

// Running returns the user's GIMP, or nil if none can be reached. Of several it is the oldest with a window, and the
// plug-in comes before Script-Fu.
func (l *Launcher) Running(ctx context.Context) (pdb.Channel, error) {
	channels, err := l.viaPlugin(ctx, plugin.Endpoints(l.profiles()...))
	switch {
	case err != nil:
		return nil, err
	case len(channels) == 0:
		return l.viaScriptFu(ctx)
	}
	return channels[max(0, slices.IndexFunc(channels, func(c pdb.Channel) bool { return c.Info().Window }))], nil
}

// Find returns the GIMP whose Info.Run this is, whoever started it, or nil if it has ended.
func (l *Launcher) Find(ctx context.Context, run string) (pdb.Channel, error) {
	if known := l.connected(run); known != nil {
		return known, nil
	}
	channels, err := l.viaPlugin(ctx, slices.DeleteFunc(l.endpoints(), func(e plugin.Endpoint) bool { return e.Run != run }))
	if err != nil {
		return nil, err
	}
	if len(channels) > 0 {
		return channels[0], nil
	}
	if channel, err := l.viaScriptFu(ctx); channel == nil || channel.Info().Run == run {
		return channel, err
	}
	return nil, nil
}

// Close ends the headless GIMP, with whatever is open in it, and closes the channels.
func (l *Launcher) Close() {
	l.starting <- struct{}{}
	defer func() { <-l.starting }()
	if own := l.own.Swap(nil); own != nil {
		own.stop()
	}
	l.dialing.Lock()
	defer l.dialing.Unlock()
	for _, channel := range l.channels {
		channel.Close()
	}
}

func (l *Launcher) endpoints() []plugin.Endpoint {
	return plugin.Endpoints(append(l.profiles(), PrivateProfile(l.state))...)
}

func (l *Launcher) connected(run string) pdb.Channel {
	l.dialing.Lock()
	defer l.dialing.Unlock()
	for _, key := range []string{run, l.settings.ScriptFu} {
		if channel := l.channels[key]; channel != nil && !channel.Closed() && channel.Info().Run == run {
			return channel
		}
	}
	return nil
}

func (l *Launcher) viaPlugin(ctx context.Context, endpoints []plugin.Endpoint) (channels []pdb.Channel, err error) {
	for _, endpoint := range endpoints {
		channel, failure := l.dial(ctx, endpoint.Run, endpoint.Dial)
		if err = errors.Join(err, failure); channel != nil {
			channels = append(channels, channel)
		}
	}
	return channels, err
}

func (l *Launcher) viaScriptFu(ctx context.Context) (pdb.Channel, error) {
	if l.settings.ScriptFu == "" {
		return nil, nil
	}
	server := scriptfu.Server{Address: l.settings.ScriptFu, AllowRemote: l.settings.AllowRemote, Scratch: filepath.Join(l.state, "gimp", "pixels")}
	return l.dial(ctx, server.Address, server.Dial)
}

// dial returns nil if nothing is there. It holds no lock while it waits, so a GIMP that is busy delays no other.
func (l *Launcher) dial(ctx context.Context, key string, dial func(context.Context) (pdb.Link, error)) (pdb.Channel, error) {
	if channel := l.keep(key, nil); channel != nil {
		return channel, nil
	}
	wait, cancel := context.WithTimeout(ctx, l.greeting)
	defer cancel()
	link, err := dial(wait)
	switch {
	case err == nil:
		return l.keep(key, link), nil
	case errors.Is(err, pdb.ErrGone):
		return nil, nil
	case ctx.Err() == nil && wait.Err() != nil:
		return nil, fault.New(fault.Busy, "GIMP is running, but has not answered for %v", l.greeting).
			WithHint("Nothing was changed. Call again when it has finished what it is doing.")
	}
	return nil, fault.From(err)
}

// keep returns the one open channel under a key, which is made of link if there is none.
func (l *Launcher) keep(key string, link pdb.Link) pdb.Channel {
	l.dialing.Lock()
	defer l.dialing.Unlock()
	switch channel := l.channels[key]; {
	case channel != nil && !channel.Closed():
		if link != nil {
			link.Close()
		}
	case link != nil:
		l.channels[key] = pdb.NewChannel(link, pdb.Patience)
	default:
		delete(l.channels, key)
	}
	return l.channels[key]
}
