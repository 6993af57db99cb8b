package gimp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/statefile"
)

// How a session ends: committed, or rolled back.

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
	staged, err := s.keep(ctx)
	if err != nil {
		return err
	}
	unneeded, keep, err := s.collect()
	if err != nil {
		return err
	}
	if err := s.write(); err != nil {
		return err
	}
	s.committed, s.unrecorded = true, nil
	if staged {
		_ = s.promote() // The commit stands, and revive does this if need be.
	}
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
		_ = s.gimp.Run(ctx, b) // The commit is on disk, and stands even if GIMP has just gone.
		return nil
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
