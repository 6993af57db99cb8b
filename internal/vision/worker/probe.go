package worker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/statefile"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// runs is how each kind of request last went. It is kept in the state folder, so that any process can report it at once.
type runs struct {
	// Settings tells whose runs these are.
	Settings string
	Last     map[Kind]run
}

type run struct{ Detail, Hint string }

func (r run) failed() bool { return r.Hint != "" }

func (c *Client) lastRuns() runs {
	v := c.settings
	chosen, _ := json.Marshal([]any{v.Worker, c.store, v.Device, v.Precision, v.Offload, v.ReserveMB})
	settings := fmt.Sprintf("%x", sha256.Sum256(chosen))
	var r runs
	if data, err := os.ReadFile(c.runs); err != nil || json.Unmarshal(data, &r) != nil || r.Settings != settings || r.Last == nil {
		return runs{Settings: settings, Last: map[Kind]run{}}
	}
	return r
}

// note records a run, unless it failed for a reason that says nothing about the model.
func (c *Client) note(kinds []Kind, answer protocol.Answer, err error) {
	if slices.Contains([]fault.Code{fault.Cancelled, fault.InvalidArgument, fault.Unsupported}, fault.CodeOf(err)) {
		return
	}
	when := time.Now().Format("2006-01-02 15:04")
	last := run{Detail: fmt.Sprintf("%s ran at %s%s", cmp.Or(answer.Model, "the worker"), when, describe(answer.Placement))}
	if err != nil {
		e := fault.From(err)
		last = run{Detail: fmt.Sprintf("failed at %s: %s", when, e.Message), Hint: e.Hint + " easel models check tries again."}
	}
	last.Detail = protocol.Shorten(last.Detail)
	r := c.lastRuns()
	// Whatever a worker that has answered does not serve is no longer a failure of its start.
	if answer.Protocol != 0 {
		clear(r.Last)
	}
	for _, kind := range kinds {
		r.Last[kind] = last
	}
	if err = os.MkdirAll(filepath.Dir(c.runs), 0o700); err == nil {
		err = statefile.ReplaceUnlocked(c.runs, command.JSON(r))
	}
	if err != nil {
		slog.Warn("the vision worker's run cannot be recorded", "error", err)
	}
}

func describe(p *protocol.Placement) string {
	if p == nil {
		return ""
	}
	text := fmt.Sprintf(" on %s in %s", p.Device, p.Precision)
	if p.Offloaded {
		text += ", offloaded"
	}
	if p.PeakMB > 0 {
		text += fmt.Sprintf(", peak %d MB", p.PeakMB)
	}
	if p.PeakGPUMB > 0 {
		text += fmt.Sprintf(", %d MB on the GPU", p.PeakGPUMB)
	}
	return text + " (" + p.Reason + ")"
}

// Probe is a command.Probe. It starts nothing, and reports each kind's last run with these settings.
func (c *Client) Probe(context.Context) (parts []command.Part) {
	runs := c.lastRuns()
	for _, kind := range protocol.Kinds {
		part := command.Part{Kind: "vision", Name: string(kind)}
		last, ran := runs.Last[kind]
		m, err := c.installed(kind)
		switch own := c.settings.Worker == nil; {
		case own && err != nil:
			part.Detail, part.Hint = fault.From(err).Message, fault.From(err).Hint
		case ran:
			part.Available, part.Detail, part.Hint = !last.failed(), last.Detail, last.Hint
		case own:
			part.Available, part.Detail = true, m.Name+" is installed and has not run yet; easel models check tries it"
		default:
			part.Detail, part.Hint = filepath.Base(c.settings.Worker[0])+" has not been seen to serve this", "Run easel models check."
		}
		parts = append(parts, part)
	}
	return parts
}

// Check runs every kind of request that can be served on a small picture, so that Probe has something to report.
// It returns the first error.
func (c *Client) Check(ctx context.Context) error {
	kinds, first := c.Capabilities(ctx)
	thing := image.Rect(16, 16, 48, 48)
	square := pixel.Solid(thing, pixel.Layout{Depth: pixel.Depth8}, pixel.Color{R: 1, A: 1})
	picture, err := pixel.Render(ctx, square.Transparent(), thing.Inset(-16))
	if err != nil {
		return err
	}
	requests := map[Kind]Request{Words: {Prompt: "red square"}, Points: {Points: []Point{{X: 32, Y: 32}}}, Box: {Box: thing}}
	for _, kind := range kinds {
		if _, err := c.Segment(ctx, picture, requests[kind]); first == nil {
			first = err
		}
	}
	return first
}
