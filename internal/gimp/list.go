package gimp

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/workspace/userpath"
)

// glanceFor is how long a call that is not about GIMP waits for it.
const glanceFor = time.Second

// glance leaves work that takes too long to finish on its own: cancelling it would close a channel that a session may
// be using.
func glance[T any](ctx context.Context, work func(context.Context) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	done := make(chan result, 1)
	go func() {
		var r result
		defer func() { done <- r }()
		defer fault.Recover(&r.err)
		r.value, r.err = work(context.WithoutCancel(ctx))
	}()
	var none T
	select {
	case r := <-done:
		return r.value, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	case <-time.After(glanceFor):
		return none, fault.New(fault.Busy, "GIMP is running, but is too busy to answer").WithHint("Call again when it has finished what it is doing.")
	}
}

func nameOf(path string) string {
	if path == "" {
		return "Untitled"
	}
	return userpath.Stem(path)
}

// summarize describes an image in the user's GIMP. Its file there counts for more than the one that Easel opened,
// unless it is only the name that Easel suggested for saving.
func summarize(handle string, r *record, file string) host.Summary {
	if file == r.Suggested {
		file = ""
	}
	summary := host.Summary{ID: handle, Host: sharedHost, Name: nameOf(file), Path: cmp.Or(file, r.Path), OpenedByUser: r.Opened.IsZero()}
	if file == "" && r.Name != "" {
		summary.Name = r.Name
	}
	return summary
}

func (h shared) List(ctx context.Context) ([]host.Summary, error) {
	return glance(ctx, func(ctx context.Context) ([]host.Summary, error) {
		running, err := h.launcher.Running(ctx)
		if err != nil {
			return nil, err
		}
		defer h.sweep(ctx)
		if running == nil {
			return nil, nil
		}
		return h.listImages(ctx, running)
	})
}

func (a *Adapter) listImages(ctx context.Context, channel pdb.Channel) (summaries []host.Summary, err error) {
	q, info := newRounds(), channel.Info()
	images := q.Call("gimp-get-images")
	var active pdb.Ref
	if info.Actions {
		active = q.ActiveImage()
	}
	q.then(func() {
		for _, id := range slices.Sorted(slices.Values(images.IDs())) {
			// The user may close an image at any moment.
			ask := func(what string) pdb.Ref { return q.Try("gimp-image-"+what, id) }
			width, height, file, dirty, parasites := ask("get-width"), ask("get-height"), ask("get-file"), ask("is-dirty"), ask("get-parasite-list")
			q.then(func() {
				if !parasites.OK() || slices.Contains(parasites.Texts(), scratchParasite) {
					return
				}
				handle := sharedHandle(info.Run, id)
				r, _ := a.folder(handle).record() // Without one, the image is the user's.
				summary := summarize(handle, cmp.Or(r, &record{}), file.Text())
				summary.Width, summary.Height, summary.Modified = width.Int(), height.Int(), dirty.Bool()
				summary.Active = info.Actions && active.ID() == id
				summaries = append(summaries, summary)
			})
		}
	})
	return summaries, q.finish(ctx, channel.Run)
}

// sweep removes from disk the history of images that the user has closed. Their copies stay in GIMP until it ends,
// since deleting an item whose image is gone can crash it.
func (a *Adapter) sweep(ctx context.Context) {
	for _, handle := range a.handles(isShared) {
		run, image, _ := parseShared(handle)
		channel, err := a.launcher.Find(ctx, run)
		if err != nil {
			continue
		}
		if channel != nil {
			if open, err := isOpen(ctx, channel, image); open || err != nil {
				continue
			}
		}
		a.memories.Delete(handle)
		_ = os.RemoveAll(string(a.folder(handle))) // What is left is swept the next time.
	}
}

// List reads only the records, so it starts no GIMP and waits for none.
func (h headless) List(context.Context) ([]host.Summary, error) {
	var summaries []host.Summary
	opened := map[string]time.Time{}
	for _, handle := range h.handles(isHeadless) {
		switch r, err := h.folder(handle).record(); {
		case errors.Is(err, fs.ErrNotExist):
			h.folder(handle).sweep()
		case err != nil:
			summaries = append(summaries, host.Summary{ID: handle, Host: HeadlessHost, Problem: err.Error()})
		case h.files.Contains(r.Home):
			summary := host.Summary{ID: handle, Host: HeadlessHost, Name: r.Name, Path: r.Path, Width: r.Size.X, Height: r.Size.Y, Modified: r.Modified}
			if r.Modified && r.Parked != 0 {
				summary.Recovery = h.folder(handle).recoveryPath()
			}
			summaries, opened[handle] = append(summaries, summary), r.Opened
		}
	}
	slices.SortFunc(summaries, func(a, b host.Summary) int { return opened[a.ID].Compare(opened[b.ID]) })
	return summaries, nil
}
