package gimp

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/statefile"
)

// A headless GIMP ends with the process that started it. Its documents are parked on disk first, with their history,
// and the next process that is asked for one brings it back under the same handle.

const (
	// autosaveAfter is how long an edit waits to be written, in case GIMP or Easel is killed. Its history, which costs
	// a file for each changed layer, waits until there has been no edit for that long.
	autosaveAfter = 5 * time.Second
	// workPerWrite lengthens the wait while edits go on, so that writing a large image takes a small share of the time.
	workPerWrite = 10
)

// thoroughness is how much of a document is parked.
type thoroughness int

const (
	imageOnly thoroughness = iota
	withHistory
	// leaving also lets go of the document.
	leaving
)

func (s *session) connectHeadless(ctx context.Context) error {
	if s.tx == nil {
		var channel pdb.Channel
		var err error
		if s.rec.Run != "" {
			if channel, err = s.launcher.Find(ctx, s.rec.Run); err != nil {
				return err
			}
		}
		if channel == nil {
			return s.revive(ctx)
		}
		if err := s.join(ctx, channel); err != nil {
			return err
		}
	}
	if s.id != 0 && s.rec.Run != s.info.Run {
		return fault.New(fault.HostLost, "%s could not be brought back", s.handle)
	}
	s.id = s.rec.Image
	var b pdb.Batch
	marker := b.Try("gimp-image-get-parasite", s.id, markerParasite)
	if err := s.gimp.Run(ctx, &b); err != nil {
		return err
	}
	whole := !marker.OK()
	if whole && s.memory.live != nil && s.memory.revision == s.rec.Revision {
		s.live, s.parasites, s.profiled = s.memory.live, s.memory.parasites, s.memory.live.format
		return nil
	}
	if err := s.surveyAfresh(ctx); err != nil || whole {
		return err
	}
	// A process died in the middle of an edit, so nothing in the image can be trusted.
	present, err := s.state(s.rec.Present)
	if err != nil {
		return err
	}
	s.before = present.clone()
	s.live.forget()
	if err := s.touch(ctx, everything); err != nil {
		return err
	}
	return s.rollBack(ctx)
}

// revive loads a parked document into this process's GIMP.
func (s *session) revive(ctx context.Context) error {
	r := s.rec
	if r.Parked == 0 {
		return fault.New(fault.HostLost, "the headless GIMP that held %s ended before the document could be kept", s.handle).
			WithHint("Close the document with discard: true, and open its file again.")
	}
	// The loss is reported by the call that brings the document back, so that must be the agent's.
	if !r.allParked() && job.IsPeek(ctx) {
		return fault.New(fault.HostLost, "the headless GIMP that held %s ended unexpectedly; the next tool to use the document brings it back", s.handle).
			WithHint("Call document_info.")
	}
	channel, err := s.launcher.Headless(ctx)
	if err != nil {
		return err
	}
	if err := s.join(ctx, channel); err != nil {
		return err
	}
	current, intact := r.Parked == r.Present, r.allParked()
	for _, c := range r.Copies {
		c.Item = 0
	}
	var b pdb.Batch
	image := readXCF(&b, s.dir.recoveryPath())
	b.Call("gimp-image-undo-disable", image)
	// Handles that were given out after the file was written are not given out again.
	b.Try("gimp-image-set-tattoo-state", image, r.LastTattoo+tattooMargin)
	if err := s.gimp.Run(context.WithoutCancel(ctx), &b); err != nil {
		return err
	}
	s.id, r.Run, r.Image = image.ID(), s.info.Run, image.ID()
	if !intact {
		r.forgetHistory()
	}
	if err := s.surveyAfresh(ctx); err != nil {
		return err
	}
	if !intact {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
		r.Saved, r.Parked = 0, r.Present
	}
	if err := s.write(); err != nil {
		return err
	}
	if s.unrecorded = nil; !intact {
		s.scheduleAutosave()
		if current {
			return fault.New(fault.HostLost, "the headless GIMP that held %s ended unexpectedly; the document is back with all its edits, but without its history", s.handle).
				WithHint("Call again.")
		}
		return fault.New(fault.HostLost, "the headless GIMP that held %s ended unexpectedly; the document is back as it was last kept, without its latest edits or its history", s.handle).
			WithHint("Call document_info to see it, and make those edits again.")
	}
	return nil
}

// tattooMargin clears the tattoos of masks, which no state lists. GIMP refuses a number that is below one in use.
const tattooMargin = 1000

// KeepWork writes a headless document's committed edits before a step that may be long, during which nothing can be
// written. It does nothing once the session has changes of its own.
func (s *session) KeepWork(ctx context.Context) error {
	if !s.headless || !s.rec.Modified || s.before != nil || s.draft || s.noted {
		return nil
	}
	return s.parkImage(ctx)
}

func (s *session) parkImage(ctx context.Context) error {
	if s.rec.Parked == s.rec.Present {
		return nil
	}
	staged, began := s.dir.path("staged.xcf"), time.Now()
	var b pdb.Batch
	writeXCF(&b, s.id, staged)
	if err := s.gimp.Run(ctx, &b); err != nil {
		return err
	}
	if err := errors.Join(syncFile(staged), statefile.Rename(staged, s.dir.recoveryPath())); err != nil {
		return err
	}
	s.timing.Lock()
	s.lastWrite = time.Since(began)
	s.timing.Unlock()
	s.rec.Parked = s.rec.Present
	return s.dir.write(s.rec)
}

// park writes whatever is not yet on disk.
func (s *session) park(ctx context.Context, how thoroughness) error {
	if err := s.parkImage(ctx); err != nil || how == imageOnly {
		return err
	}
	for number, c := range s.rec.Copies {
		if !c.Stored {
			if err := s.saveCopy(ctx, c, s.dir.copyPath(number)); err != nil {
				return err
			}
			c.Stored = true
		}
	}
	return nil
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

func (r *record) allParked() bool {
	for _, c := range r.Copies {
		if !c.Stored {
			return false
		}
	}
	return r.Parked == r.Present
}

// parkAll parks the documents in this process's headless GIMP.
func (a *Adapter) parkAll(how thoroughness) {
	own := a.launcher.Started()
	if own == nil {
		return
	}
	ctx := context.Background()
	for _, handle := range a.handles(isHeadless) {
		if r, err := a.folder(handle).record(); err != nil || r.Run != own.Info().Run || how != leaving && r.allParked() {
			continue
		}
		if err := a.parkOne(ctx, handle, how); err != nil && fault.CodeOf(err) != fault.DocumentNotFound {
			slog.Error("a document in the headless GIMP could not be kept", "document", handle, "error", err)
		}
	}
}

func (a *Adapter) parkOne(ctx context.Context, handle string, how thoroughness) error {
	s, err := a.acquireHeadless(ctx, handle)
	if err != nil {
		return err
	}
	defer s.Release()
	if err := s.connect(ctx); err != nil {
		return err
	}
	if err = s.park(ctx, how); how == leaving && err == nil {
		s.rec.Run = ""
	}
	return errors.Join(err, s.dir.write(s.rec), syncFile(s.dir.path(recordFile)))
}

func (a *Adapter) scheduleAutosave() {
	a.timing.Lock()
	defer a.timing.Unlock()
	if a.idle == nil {
		a.idle = time.AfterFunc(autosaveAfter, func() { a.autosave(withHistory) })
	}
	a.idle.Reset(autosaveAfter)
	if a.overdue == nil {
		a.overdue = time.AfterFunc(max(autosaveAfter, workPerWrite*a.lastWrite), func() { a.autosave(imageOnly) })
	}
}

func (a *Adapter) autosave(how thoroughness) {
	var err error
	defer fault.Recover(&err)
	a.parking.Lock()
	defer a.parking.Unlock()
	a.timing.Lock()
	if a.overdue != nil {
		a.overdue.Stop()
		a.overdue = nil
	}
	a.timing.Unlock()
	a.parkAll(how)
}

// Close parks the headless documents and ends the headless GIMP. No session may be open.
func (a *Adapter) Close() {
	a.timing.Lock()
	for _, timer := range []*time.Timer{a.idle, a.overdue} {
		if timer != nil {
			timer.Stop()
		}
	}
	a.timing.Unlock()
	a.parking.Lock()
	defer a.parking.Unlock()
	defer a.launcher.Close()
	a.parkAll(leaving)
}
