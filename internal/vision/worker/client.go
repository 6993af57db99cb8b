// Package worker runs vision models in a process of their own, so that no model can take Easel down with it, and
// its memory is given back when it is idle.
package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/vision/model"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// Kind is a way to say what is meant in a picture.
type Kind = protocol.Kind

// The kinds. Subject is a request that says nothing.
const (
	Words   = protocol.Words
	Points  = protocol.Points
	Box     = protocol.Box
	Subject = protocol.Subject
)

// Command is the subcommand under which Easel is its own worker. Its one argument is a model.Store as JSON.
const Command = "vision-worker"

// Client starts a worker when one is first needed, and again after any fault. Calls take turns.
type Client struct {
	settings config.Vision
	store    model.Store
	runs     string

	life  context.Context
	close context.CancelFunc
	// turn is held to use any field below it.
	turn    chan struct{}
	session *session
	// serves outlasts the session that said it.
	serves []Kind
	idle   *time.Timer
	ending sync.WaitGroup
}

// New returns a client, and starts nothing. Close it.
func New(settings config.Settings) *Client {
	c := &Client{
		settings: settings.Vision, store: model.NewStore(settings), runs: filepath.Join(settings.State, "vision.json"),
		turn: make(chan struct{}, 1),
	}
	c.life, c.close = context.WithCancel(context.Background())
	return c
}

// Close ends the worker, and any call that is waiting for it.
func (c *Client) Close() {
	c.close()
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	c.dismiss()
	c.ending.Wait()
}

// Capabilities returns the kinds of request that can be served. With nothing set up that is none, and no error; what
// is set up but broken is an error. Only somebody else's worker has to be started to find out.
func (c *Client) Capabilities(ctx context.Context) (kinds []Kind, err error) {
	if c.settings.Worker != nil {
		err = c.inTurn(ctx, func() (err error) {
			if c.serves == nil {
				if err = c.start(ctx); err != nil {
					c.note(protocol.Kinds, protocol.Answer{}, err)
				}
			}
			kinds = slices.Clone(c.serves)
			return err
		})
		return kinds, err
	}
	for _, kind := range protocol.Kinds {
		if _, err := c.installed(kind); err == nil {
			kinds = append(kinds, kind)
		} else if fault.CodeOf(err) != fault.ModelUnavailable {
			return nil, err
		}
	}
	return kinds, nil
}

// installed returns the model with which Easel's own worker would serve a kind.
func (c *Client) installed(kind Kind) (model.Model, error) {
	if err := onnx.Supported(); err != nil {
		return model.Model{}, err
	}
	m, err := c.store.Find(kind)
	if err == nil {
		_, err = c.store.Runtime()
	}
	return m, err
}

// inTurn does work when no other call is using the worker, and then lets its idle time start.
func (c *Client) inTurn(ctx context.Context, work func() error) error {
	select {
	case c.turn <- struct{}{}:
	case <-ctx.Done():
		return fault.From(ctx.Err())
	}
	defer func() { <-c.turn }()
	err := work()
	if c.session != nil {
		c.dismissWhenIdle()
	}
	return err
}

func (c *Client) dismissWhenIdle() {
	if c.idle != nil {
		c.idle.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(cmp.Or(c.settings.Idle, 5*time.Minute), func() {
		c.turn <- struct{}{}
		defer func() { <-c.turn }()
		// A call that had the turn meanwhile has set another timer.
		if c.idle == timer {
			c.dismiss()
		}
	})
	c.idle = timer
}

// dismiss ends the worker without waiting, since one that is busy may take a second over it.
func (c *Client) dismiss() {
	if c.session != nil {
		c.ending.Go(c.session.process.Stop)
		c.session = nil
	}
}

// start leaves a worker running that has answered the greeting.
func (c *Client) start(ctx context.Context) error {
	if c.session != nil && !c.session.ended() {
		return nil
	}
	c.dismiss()
	// Two workers may not fit in memory.
	c.ending.Wait()
	command, err := c.command()
	if err != nil {
		return err
	}
	if c.session, err = newSession(c.life, command); err != nil {
		return fault.About("the vision worker", err)
	}
	answer, err := c.ask(ctx, protocol.Question{Hello: &protocol.Hello{
		Protocol: protocol.Version, Device: cmp.Or(c.settings.Device, protocol.Auto), Precision: cmp.Or(c.settings.Precision, protocol.Auto),
		Offload: cmp.Or(c.settings.Offload, protocol.Auto), ReserveMB: *cmp.Or(c.settings.ReserveMB, new(256)),
	}})
	if err != nil {
		c.dismiss()
		return err
	}
	c.serves = slices.DeleteFunc(slices.Clone(protocol.Kinds), func(kind Kind) bool { return !slices.Contains(answer.Serves, kind) })
	if c.settings.Worker != nil {
		c.note(c.serves, answer, nil)
	}
	return nil
}

func (c *Client) command() (proc.Command, error) {
	// The runtime's makers and the hub's libraries would otherwise report use, or fetch what a worker lacks.
	env := []string{"ORT_DISABLE_TELEMETRY=1", "HF_HUB_DISABLE_TELEMETRY=1", "HF_HUB_OFFLINE=1"}
	if words := c.settings.Worker; words != nil {
		return proc.Command{Path: words[0], Args: words[1:], Env: env}, nil
	}
	self, err := os.Executable()
	if err != nil {
		return proc.Command{}, fault.New(fault.ProgramNotFound, "Easel cannot find its own program to run models in: %w", err)
	}
	store, err := json.Marshal(c.store)
	return proc.Command{Path: self, Args: []string{Command, string(store)}, Env: env}, err
}

// ask dismisses a worker that does not answer properly. One that answers with an error stays.
func (c *Client) ask(ctx context.Context, q protocol.Question) (protocol.Answer, error) {
	answer, err := c.session.ask(ctx, q, cmp.Or(c.settings.Timeout, 5*time.Minute))
	if err != nil {
		c.dismiss()
	} else if answer.Error != nil {
		err = answer.Error.Fault()
	}
	return answer, err
}
