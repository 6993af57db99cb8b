package gimp

import (
	"cmp"
	"context"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/job"
)

const (
	// revivals is how often a document is tried whole, since GIMP may be killed meanwhile for reasons of its own.
	revivals = 3
	// tattooMargin clears the tattoos of masks, which no state lists. GIMP refuses a number that is below one in use.
	tattooMargin = 1000
)

// connectHeadless finds the document in its GIMP, or else brings it back from disk under the same handle.
func (s *session) connectHeadless(ctx context.Context) error {
	if err := s.rejoin(ctx); fault.CodeOf(err) != fault.HostLost {
		return err
	}
	if s.rec.Parked == 0 {
		return fault.New(fault.HostLost, "the headless GIMP that held %s ended before the document could be kept", s.handle).
			WithHint("Close the document with discard: true, and open its file again.")
	}
	missing, err := s.missingCopies(s.rec.Parked)
	if err != nil {
		return err
	}
	// Only an older Easel, which wrote nothing until some seconds after an edit, leaves these.
	if len(missing) > 0 {
		return s.salvage(ctx, s.startOver,
			fault.New(fault.HostLost, "the headless GIMP that held %s ended unexpectedly; the document is back as it was last kept, without its history", s.handle).
				WithHint("Call document_info to see it, and make any edits that it lacks again."))
	}
	for range revivals {
		if err = s.revive(ctx, s.rebuild); !slices.Contains([]fault.Code{fault.HostLost, fault.HostRefused, fault.JournalDamaged}, fault.CodeOf(err)) {
			return err
		}
	}
	return s.salvage(ctx, s.stepBack,
		fault.New(fault.HostLost, "the headless GIMP that held %s ended, and the latest edits could not be brought back (%v); the document is as it was before them", s.handle, err).
			WithHint("Call document_info to see it, and make those edits again. An undo tries once more to bring them back."))
}

// rejoin's error is HOST_LOST if the document's GIMP has ended.
func (s *session) rejoin(ctx context.Context) (err error) {
	defer func() {
		if err != nil {
			err = cmp.Or(s.disconnect(ctx), err)
		}
	}()
	var channel pdb.Channel
	if s.rec.Run != "" {
		channel, err = s.launcher.Find(ctx, s.rec.Run)
	}
	if channel == nil {
		return cmp.Or(err, pdb.Lost(pdb.ErrGone))
	}
	if err := s.join(ctx, channel); err != nil {
		return err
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

// disconnect returns the session to how it began, after a failure to connect.
func (s *session) disconnect(ctx context.Context) error {
	if s.tx == nil {
		return nil
	}
	s.tidyUp(context.WithoutCancel(ctx))
	s.tx.End()
	s.tx, s.before = nil, nil
	s.remote = remote{Adapter: s.Adapter, willChange: s.willChange, placed: map[pdb.ID]bool{}}
	stored, err := s.dir.record()
	s.rec = cmp.Or(stored, s.rec)
	return err
}

// revive loads the recovery file into this process's GIMP, and has settle make the image and the record agree. It
// changes nothing on disk but the record, at the very end, so it can be cut off anywhere.
func (s *session) revive(ctx context.Context, settle func(context.Context) error) (err error) {
	r := s.rec
	if err := s.promote(); err != nil {
		return err
	}
	channel, err := s.launcher.Headless(ctx)
	if err != nil {
		return err
	}
	if err := s.join(ctx, channel); err != nil {
		return err
	}
	var b pdb.Batch
	image := readXCF(&b, s.dir.recoveryPath())
	defer func() {
		if err != nil {
			s.tidyUp(context.WithoutCancel(ctx))
			s.discard(ctx, image)
			err = cmp.Or(s.disconnect(ctx), err)
		}
	}()
	b.Call("gimp-image-undo-disable", image)
	// Handles that were given out after the file was written are not given out again.
	b.Try("gimp-image-set-tattoo-state", image, r.LastTattoo+tattooMargin)
	if err := s.gimp.Run(context.WithoutCancel(ctx), &b); err != nil {
		return err
	}
	s.id, s.live, r.Run, r.Image = image.ID(), &state{}, s.info.Run, image.ID()
	for _, c := range r.Copies {
		c.Item = 0
	}
	if err := s.survey(ctx, everything); err != nil {
		return err
	}
	if err := settle(ctx); err != nil {
		return err
	}
	if err := s.write(); err != nil {
		return err
	}
	s.unrecorded = nil
	s.scheduleAutosave()
	return nil
}

// rebuild leads the image from the parked state to the present one, as an undo would.
func (s *session) rebuild(ctx context.Context) error {
	parked, errParked := s.state(s.rec.Parked)
	present, errPresent := s.state(s.rec.Present)
	if err := cmp.Or(errParked, errPresent); err != nil {
		return err
	}
	q, loaded := newRounds(), byTattoo(s.live.Layers)
	for was := range walk(parked.Layers) {
		n, c := loaded[was.Tattoo], s.rec.Copies[was.Content]
		if n == nil {
			return fault.New(fault.JournalDamaged, "the document's recovery file lacks the layer %q", was.Name)
		}
		if c.Stored && !sameBody(n, was) {
			continue
		}
		item := copyLayer(q, n)
		n.Content, s.unrecorded = was.Content, append(s.unrecorded, item)
		q.then(func() { c.Item = item.ID() })
	}
	s.live.inherit(parked.extras)
	if err := s.copying(ctx, q, hasFilters(s.live.Layers...)); err != nil {
		return err
	}
	s.before = present.clone()
	return s.rollBack(ctx)
}

// salvage revives a document with a loss, which is then its error.
func (s *session) salvage(ctx context.Context, settle func(context.Context) error, loss error) error {
	// The loss is reported only once, so that must be to the agent.
	if job.IsPeek(ctx) {
		return fault.New(fault.HostLost, "the headless GIMP that held %s ended unexpectedly; the next tool to use the document brings it back", s.handle).
			WithHint("Call document_info.")
	}
	if err := s.revive(ctx, settle); err != nil {
		return err
	}
	return cmp.Or(s.disconnect(ctx), loss)
}

// stepBack settles for the parked state. That is a step like any other, so what it gives up is still there.
func (s *session) stepBack(ctx context.Context) error {
	s.stepTo("recovery", s.rec.Present, s.rec.Parked)
	return s.rebuild(ctx)
}

// startOver takes the recovery file for all that there is.
func (s *session) startOver(ctx context.Context) error {
	s.rec.forgetHistory()
	err := s.catchUp(ctx)
	s.rec.Saved, s.rec.Parked = 0, s.rec.Present
	return err
}
