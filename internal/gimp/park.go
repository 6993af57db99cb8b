package gimp

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/statefile"
)

// A headless GIMP ends with the process that started it, or sooner, so its documents are whole on disk after every
// commit. The recovery file is the image in one state, the parked one, and each copy that is not of that state has a
// file of its own. So any state can be put together again, whichever operations led to it; see revive.

const (
	// autosaveAfter is how long the recovery file may lag behind. It is for people too, who have no use for the rest.
	autosaveAfter = 5 * time.Second
	// workPerWrite lengthens the wait, so that writing a large image takes a small share of the time.
	workPerWrite = 10
)

// keep writes what the disk lacks of a commit's pixels. The record, which follows, is what makes them count.
func (s *session) keep(ctx context.Context) (staged bool, err error) {
	if !s.headless {
		return false, nil
	}
	if s.rec.Parked == 0 {
		s.rec.Parked = s.rec.Present
		if err := s.writeImage(ctx, s.dir.recoveryPath()); err != nil {
			return false, err
		}
	}
	parked, err := s.state(s.rec.Parked)
	if err != nil {
		return false, err
	}
	before := byTattoo(parked.Layers)
	for n := range walk(fold(s.live.Layers)) {
		// How far a group's filters reach depends on what it holds when GIMP loads them, which a copy's file leaves out.
		if was := before[n.Tattoo]; n.Filters != nil && n.kind() == host.GroupLayer && (was == nil || was.Content != n.Content) {
			return true, s.stage(ctx)
		}
	}
	return false, s.storeBeside(ctx, s.rec.Parked)
}

// missingCopies returns the copies that would be nowhere on disk if the recovery file had that state.
func (s *session) missingCopies(parked int) (map[int]*layerCopy, error) {
	st, err := s.state(parked)
	if err != nil {
		return nil, err
	}
	missing := map[int]*layerCopy{}
	for number, c := range s.rec.Copies {
		if !c.Stored {
			missing[number] = c
		}
	}
	for n := range walk(st.Layers) {
		delete(missing, n.Content)
	}
	return missing, nil
}

// storeBeside stores the copies that a recovery file of that state needs beside it.
func (s *session) storeBeside(ctx context.Context, parked int) error {
	missing, err := s.missingCopies(parked)
	if err != nil {
		return err
	}
	// GIMP drops a group's mask if it works out other bounds for the group when it loads the image.
	for number, c := range s.rec.Copies {
		if !c.Mask.Empty() {
			missing[number] = c
		}
	}
	return s.storeCopies(ctx, missing)
}

// storeBefore comes before a step to a format. GIMP takes a copy to be in its image's present profile, so one that went
// to a file afterwards would be converted.
func (s *session) storeBefore(ctx context.Context, next format) error {
	if !s.headless || next == s.live.format {
		return nil
	}
	return s.storeCopies(ctx, s.rec.Copies)
}

func (s *session) storeCopies(ctx context.Context, copies map[int]*layerCopy) (err error) {
	for number, c := range copies {
		if c.Stored {
			continue
		}
		path := s.dir.copyPath(number)
		if c.FileBytes, err = writeAnew(path, func() error { return s.saveCopy(ctx, c, path, true) }); err != nil {
			return err
		}
		c.Stored = true
	}
	return nil
}

func (s *session) writeImage(ctx context.Context, path string) error {
	var b pdb.Batch
	writeXCF(&b, s.id, path)
	began := time.Now()
	_, err := writeAnew(path, func() error { return s.gimp.Run(ctx, &b) })
	s.timing.Lock()
	defer s.timing.Unlock()
	s.lastWrite = time.Since(began)
	return err
}

// writeAnew has GIMP write a file to which no record refers yet, and leaves no part of one.
func writeAnew(path string, write func() error) (size int64, err error) {
	_ = os.Remove(path) // It is from a call that was cut off, whose GIMP may even now be writing to it.
	if err := write(); err != nil {
		_ = os.Remove(path) // If it stays, it is collected with the history's files.
		if fault.CodeOf(err) == fault.HostRefused {
			return 0, fault.New(fault.IO, "the document cannot be kept in the state folder: %w", err)
		}
		return 0, err
	}
	file, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	return file.Size(), nil
}

// park brings the recovery file up to date.
func (s *session) park(ctx context.Context) error {
	if s.rec.Parked == s.rec.Present {
		return nil
	}
	if err := s.stage(ctx); err != nil {
		return err
	}
	if err := s.dir.write(s.rec); err != nil {
		return err
	}
	return s.promote()
}

// stage writes the next recovery file beside the last. It is the one that counts as soon as the record is written.
func (s *session) stage(ctx context.Context) error {
	if err := s.storeBeside(ctx, s.rec.Present); err != nil {
		return err
	}
	staged := s.dir.stagedPath(s.rec.Present)
	if err := s.writeImage(ctx, staged); err != nil {
		return err
	}
	s.rec.Parked = s.rec.Present
	return syncFile(staged)
}

// promote moves the staged file that the record means into its place, unless that has been done.
func (s *session) promote() error {
	if err := syncFile(s.dir.path(recordFile)); err != nil {
		return err
	}
	if err := statefile.Rename(s.dir.stagedPath(s.rec.Parked), s.dir.recoveryPath()); !errors.Is(err, fs.ErrNotExist) {
		return err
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

// parkAll parks the documents in this process's headless GIMP. If it is leaving, it also lets go of them.
func (a *Adapter) parkAll(leaving bool) {
	own := a.launcher.Started()
	if own == nil {
		return
	}
	ctx := context.Background()
	for _, handle := range a.handles(isHeadless) {
		if r, err := a.folder(handle).record(); err != nil || r.Run != own.Info().Run || !leaving && r.Parked == r.Present {
			continue
		}
		if err := a.parkOne(ctx, handle, leaving); err != nil && fault.CodeOf(err) != fault.DocumentNotFound {
			slog.Warn("a recovery file could not be brought up to date", "document", handle, "error", err)
		}
	}
}

func (a *Adapter) parkOne(ctx context.Context, handle string, leaving bool) error {
	s, err := a.acquireHeadless(ctx, handle)
	if err != nil {
		return err
	}
	defer s.Release()
	if s.damage != nil {
		return s.damage
	}
	if err := s.rejoin(ctx); err != nil {
		return err
	}
	if err := s.park(ctx); err != nil || !leaving {
		return err
	}
	s.rec.Run = ""
	return s.dir.write(s.rec)
}

func (a *Adapter) scheduleAutosave() {
	a.timing.Lock()
	defer a.timing.Unlock()
	if a.due == nil {
		a.due = time.AfterFunc(max(autosaveAfter, workPerWrite*a.lastWrite), a.autosave)
	}
}

func (a *Adapter) cancelAutosave() {
	a.timing.Lock()
	defer a.timing.Unlock()
	if a.due != nil {
		a.due.Stop()
		a.due = nil
	}
}

func (a *Adapter) autosave() {
	var err error
	defer fault.Recover(&err)
	a.parking.Lock()
	defer a.parking.Unlock()
	a.cancelAutosave()
	a.parkAll(false)
}

// Close parks the headless documents and ends the headless GIMP. No session may be open.
func (a *Adapter) Close() {
	a.cancelAutosave()
	a.parking.Lock()
	defer a.parking.Unlock()
	defer a.launcher.Close()
	a.parkAll(true)
}
