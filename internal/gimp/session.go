package gimp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/statefile"
)

// session is a host.Session. It edits the image in place. Before a layer's content is changed it has a copy, so a
// rollback, an undo and a restore are all the same thing: making the image become an earlier state.
type session struct {
	remote
	handle string
	// headless is true in a GIMP that Easel started, where nobody else changes anything.
	headless bool
	dir      folder
	lock     *flock.Flock
	rec      *record
	// damage is why the record cannot be read. Such a document can only be closed.
	damage error
	memory *memory
	tx     pdb.Transaction

	// before is the state that the session found. It is nil until the session changes something.
	before *state
	// wasClean is true if the image had nothing unsaved then, and grouped while a step of GIMP's history is open.
	wasClean, grouped bool
	// edits counts the batches that changed the image.
	edits int
	// verified are the layers whose copy is known to be true, and owned those that the session has changed.
	verified, owned                     map[int]bool
	extrasVerified, ownsExtras, ownsAll bool
	// unwritten and unrecorded are the states and the copies that last only if the session commits.
	unwritten  map[int]*state
	unrecorded []pdb.Ref

	// destination is the state that Travel aimed for, and savedState the one that was written to savedTo.
	destination, savedState int
	savedTo                 string
	// draft is true until a new document is committed, and noted once the record has something else to keep.
	draft, noted, closing, committed bool
}

// memory is what a process knows of a document from one session to the next.
type memory struct {
	states map[int]*state
	// live and parasites are those of a headless image as it was at the revision.
	live      *state
	parasites []string
	revision  int
	// rec is the record that the last session committed, and file what its file was then.
	rec  *record
	file fs.FileInfo
}

// torn marks a headless image whose edit was neither committed nor rolled back.
var torn = pdb.Parasite{Name: markerParasite, Data: "torn"}

func (a *Adapter) newSession(handle string) *session {
	known, _ := a.memories.LoadOrStore(handle, &memory{states: map[int]*state{}})
	s := &session{
		remote: remote{Adapter: a, placed: map[pdb.ID]bool{}}, handle: handle, headless: isHeadless(handle), dir: a.folder(handle), memory: known.(*memory),
		verified: map[int]bool{}, owned: map[int]bool{}, unwritten: map[int]*state{},
	}
	s.willChange = func(ctx context.Context) error {
		s.edits++
		return s.begin(ctx)
	}
	return s
}

func (s *session) loadRecord() (err error) {
	s.rec, s.memory.rec = s.memory.rec, nil
	if s.rec != nil {
		now, err := os.Stat(s.dir.path(recordFile))
		if was := s.memory.file; err == nil && os.SameFile(now, was) && now.Size() == was.Size() && now.ModTime().Equal(was.ModTime()) {
			return nil
		}
	}
	s.rec, err = s.dir.record()
	return err
}

func (s *session) join(ctx context.Context, channel pdb.Channel) (err error) {
	if s.tx, err = channel.Begin(ctx); err == nil {
		s.gimp, s.info = s.tx, channel.Info()
	}
	return err
}

// connect reads the image when it is first needed, so that a document can be closed even if its GIMP cannot be had.
func (s *session) connect(ctx context.Context) (err error) {
	switch {
	case s.live != nil, s.damage != nil:
		return s.damage
	case s.headless:
		err = s.connectHeadless(ctx)
	default:
		err = s.connectShared(ctx)
	}
	if err != nil {
		s.live = nil
	}
	return err
}

func (s *session) connectShared(ctx context.Context) (err error) {
	if err = s.loadRecord(); errors.Is(err, fs.ErrNotExist) {
		s.rec = newRecord(s.info.Run, s.id)
	} else if err != nil {
		return err
	}
	if err = s.surveyAfresh(ctx); fault.CodeOf(err) == fault.HostRefused {
		if open, failure := isOpen(ctx, s.gimp, s.id); !open && failure == nil {
			return notFound(s.handle)
		}
	}
	if slices.Contains(s.parasites, scratchParasite) {
		return notFound(s.handle)
	}
	return err
}

func isOpen(ctx context.Context, gimp pdb.Runner, image pdb.ID) (bool, error) {
	var b pdb.Batch
	valid := b.Call("gimp-image-id-is-valid", image)
	err := gimp.Run(ctx, &b)
	return valid.Bool(), err
}

// surveyAfresh reads the whole image, and presumes that what looks as Easel left it still has the same content.
func (s *session) surveyAfresh(ctx context.Context) error {
	s.live = &state{}
	if err := s.survey(ctx, everything); err != nil || s.rec.Present == 0 {
		return err
	}
	if !s.headless {
		s.follow(s.marker)
	}
	present, err := s.state(s.rec.Present)
	if err == nil {
		s.live.presume(present)
	}
	return err
}

// begin comes before the session's first change.
func (s *session) begin(ctx context.Context) error {
	if s.before != nil {
		return nil
	}
	if s.live.Base == indexedBase {
		return fault.New(fault.Unsupported, "%s has indexed colours, which Easel can show and export but not edit", s.handle).
			WithHint("Ask the user to choose Image > Mode > RGB in GIMP.")
	}
	if s.floating {
		return fault.New(fault.InvalidState, "%s has a floating selection, so the user is in the middle of a paste", s.handle).
			WithHint("Ask the user to anchor it, or to make it a new layer.")
	}
	if err := s.catchUp(ctx); err != nil {
		return err
	}
	if s.before, s.wasClean = s.live.clone(), !s.dirty; s.wasClean {
		s.rec.SavedHandEdits = s.rec.HandEdits
	}
	var b pdb.Batch
	if s.headless {
		b.Defer("gimp-image-attach-parasite", s.id, torn)
	} else {
		b.Call("gimp-image-undo-group-start", s.id)
		b.Defer("gimp-image-undo-group-end", s.id)
		s.grouped = true
	}
	return s.gimp.Run(context.WithoutCancel(ctx), &b)
}

// end closes the step of GIMP's history that begin opened.
func (s *session) end(b *pdb.Batch) {
	if s.grouped {
		b.Call("gimp-image-undo-group-end", s.id)
		b.Settle()
		s.grouped = false
	}
}

func (s *session) Close(context.Context) error {
	s.closing = true
	return nil
}

func (s *session) Commit(ctx context.Context, label string) error {
	switch {
	case s.closing:
		return s.closeImage(ctx)
	case s.before == nil && !s.draft && !s.noted:
		return nil
	}
	var b pdb.Batch
	if s.before != nil {
		if err := s.recordChange(ctx, label); err != nil {
			return err
		}
	}
	if s.grouped {
		s.rec.Marker = s.rec.Present
		b.Call("gimp-image-attach-parasite", s.id, pdb.Parasite{Name: markerParasite, Flags: undoable, Data: strconv.Itoa(s.rec.Marker)})
	}
	if s.savedTo != "" {
		s.rec.Saved, s.rec.Path, s.rec.Name = s.savedState, s.savedTo, nameOf(s.savedTo)
	}
	unneeded, keep, err := s.collect()
	if err != nil {
		return err
	}
	if err := s.write(); err != nil {
		return err
	}
	s.committed, s.unrecorded = true, nil
	s.end(&b)
	for _, c := range unneeded {
		c.delete(&b)
	}
	if err := s.publish(ctx, &b); err != nil {
		return err
	}
	if keep != nil {
		s.dir.removeUnneeded(keep)
	}
	return nil
}

func (c *layerCopy) delete(b *pdb.Batch) {
	if c.Item != 0 {
		b.Try("gimp-item-delete", c.Item)
	}
}

func (s *session) write() (err error) {
	for number, st := range s.unwritten {
		data, err := json.Marshal(st)
		if err == nil {
			err = writeFile(s.dir.statePath(number), data)
		}
		if err != nil {
			return err
		}
	}
	if s.rec.Modified, err = s.modified(); err != nil {
		return err
	}
	s.rec.Size = s.live.Size
	if err := s.dir.write(s.rec); err != nil {
		return err
	}
	maps.Copy(s.memory.states, s.unwritten)
	return nil
}

// publish ends a commit's batch with all that the user is to see of it.
func (s *session) publish(ctx context.Context, b *pdb.Batch) error {
	if s.draft {
		b.Call("gimp-image-detach-parasite", s.id, scratchParasite)
	}
	if s.headless {
		s.scheduleAutosave()
		return s.gimp.Run(ctx, b)
	}
	if s.savedTo != "" {
		if b.Call("gimp-image-set-file", s.id, s.savedTo); s.savedState == s.rec.Present {
			b.Call("gimp-image-clean-all", s.id)
		}
	}
	if !s.info.Window {
		return s.gimp.Run(ctx, b)
	}
	if b.Call("gimp-displays-flush"); !s.draft {
		return s.gimp.Run(ctx, b)
	}
	display := b.Try("gimp-display-new", s.id)
	if err := s.gimp.Run(ctx, b); err != nil {
		return err
	}
	s.rec.Display = display.ID()
	return s.dir.write(s.rec)
}

func (s *session) closeImage(ctx context.Context) error {
	if s.live != nil {
		if err := s.deleteImage(ctx); err != nil {
			return err
		}
	}
	s.committed = true
	s.memories.Delete(s.handle)
	if err := statefile.Remove(s.dir.path(recordFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// deleteImage closes the image's window if it is known, since GIMP deletes no image that has one.
func (s *session) deleteImage(ctx context.Context) error {
	if s.before != nil {
		if err := s.rollBack(ctx); err != nil {
			return err
		}
	}
	display := s.rec.Display
	if display == pdb.None && s.info.Actions && !s.draft {
		var b pdb.Batch
		active := b.ActiveImage()
		if err := s.gimp.Run(ctx, &b); err != nil {
			return err
		}
		if active.ID() == s.id {
			display = active.At(1).ID()
		}
	}
	// GIMP uses an item's image when it frees the item, so deleting one after its image can crash it. An image that
	// is likely to stay open keeps its history instead.
	s.tidyUp(ctx)
	var b pdb.Batch
	likely := display != pdb.None || !s.info.Window
	if likely {
		for _, c := range s.rec.Copies {
			c.delete(&b)
		}
	}
	if display != pdb.None {
		b.Try("gimp-display-delete", display)
	} else {
		b.Try("gimp-image-delete", s.id)
	}
	if err := s.gimp.Run(ctx, &b); err != nil {
		return err
	}
	if remains, err := isOpen(ctx, s.gimp, s.id); err != nil || !remains {
		return err
	}
	refusal := fault.New(fault.Unsupported, "%s is shown in a window of GIMP's that Easel cannot close", s.handle).
		WithHint("Ask the user to close it there.")
	if !likely {
		return refusal
	}
	s.rec.forgetHistory()
	s.memories.Delete(s.handle)
	refusal.Message += "; the image is unchanged, but Easel's history of it is gone"
	return cmp.Or(s.dir.write(s.rec), error(refusal))
}

func (r *record) forgetHistory() {
	r.Steps, r.Applied, r.Present, r.Forgotten, r.Dropped = nil, 0, 0, true, r.Dropped+len(r.Steps)
	clear(r.Checkpoints)
	clear(r.Copies)
}

// rollBack takes back what the session did, and nothing that the user has done meanwhile.
func (s *session) rollBack(ctx context.Context) error {
	err := s.survey(ctx, everything)
	target := s.before.clone()
	if err == nil && !s.headless && !s.ownsAll {
		s.spare(target)
	}
	if err == nil {
		err = s.become(ctx, target)
	}
	var b pdb.Batch
	if s.end(&b); s.headless && err == nil {
		b.Call("gimp-image-detach-parasite", s.id, markerParasite)
	} else if s.headless {
		b.Call("gimp-image-attach-parasite", s.id, torn)
	}
	if s.wasClean && err == nil && target.same(s.before) {
		b.Call("gimp-image-clean-all", s.id)
	}
	if s.info.Window {
		b.Call("gimp-displays-flush")
	}
	s.before = nil
	return errors.Join(err, s.gimp.Run(ctx, &b))
}

// spare changes the state to roll back to, so that it has the layers that the session never touched as they are now.
func (s *session) spare(target *state) {
	before, foreign := byTattoo(target.Layers), []*node(nil)
	for n := range walk(s.live.Layers) {
		switch was := before[n.Tattoo]; {
		case s.owned[n.Tattoo] || n.Group && was != nil:
		case was != nil:
			*was = *n
		case !slices.ContainsFunc(s.made, func(item pdb.Ref) bool { return item.ID() == n.item }):
			foreign = append(foreign, new(*n))
			foreign[len(foreign)-1].Layers = nil
		}
	}
	if target.Layers = append(foreign, target.Layers...); !s.ownsExtras && s.live.Size == target.Size {
		target.extras = s.live.clone().extras
	}
}

func (s *session) Release() {
	ctx := context.Background()
	if s.committed && !s.closing {
		if file, err := os.Stat(s.dir.path(recordFile)); err == nil {
			s.memory.rec, s.memory.file = s.rec, file
		}
	}
	if s.tx != nil {
		if !s.committed && s.before != nil && !s.draft {
			if err := s.rollBack(ctx); err != nil {
				slog.Error("an edit in GIMP could not be rolled back", "document", s.handle, "error", err)
			}
			s.live = nil
		}
		s.tidyUp(ctx)
		s.tx.End()
	}
	if s.memory.live = nil; s.headless && s.live != nil && (s.committed || s.unrecorded == nil) {
		s.memory.live, s.memory.parasites, s.memory.revision = s.live, s.parasites, s.rec.Revision
	}
	if s.lock != nil {
		_ = s.lock.Unlock() // Closing the file unlocks it in any case.
	}
	if s.closing && s.committed || s.draft && !s.committed {
		s.memories.Delete(s.handle)
		_ = os.RemoveAll(string(s.dir)) // Without its record, what is left is never read.
	}
}

// tidyUp deletes what the session made and did not keep.
func (s *session) tidyUp(ctx context.Context) {
	var b pdb.Batch
	loose := slices.DeleteFunc(slices.Concat(s.made, s.unrecorded), func(item pdb.Ref) bool { return !item.OK() || s.placed[item.ID()] })
	if s.made, s.unrecorded = nil, nil; len(loose) > 0 {
		if open, _ := isOpen(ctx, s.gimp, s.id); !open {
			return
		}
	}
	for _, item := range loose {
		b.Try("gimp-item-delete", item)
	}
	if s.draft && !s.committed && s.id != 0 {
		s.end(&b)
		b.Try("gimp-image-delete", s.id)
	}
	_ = s.gimp.Run(ctx, &b) // This fails only if GIMP has gone, and all of it with it.
}

func (s *session) layerHandle(tattoo int) string { return fmt.Sprintf("%s.%d", s.handle, tattoo) }
