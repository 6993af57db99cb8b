package gimp

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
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
	if err != nil || s.rec.Present != 0 {
		return err
	}
	return s.untangleTattoos(ctx)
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

func (s *session) layerHandle(tattoo int) string { return fmt.Sprintf("%s.%d", s.handle, tattoo) }
