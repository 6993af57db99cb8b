package gimp

import (
	"context"

	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
)

// Session is what the host.Session of a document in GIMP also is. Its methods are for use after Inspect.
type Session interface {
	Image() pdb.ID
	// Item returns the layer behind a handle. It is good until the session next changes something.
	Item(layer host.LayerID) (pdb.ID, error)
	// Handle returns "" for an item that is not one of the layers that callers see.
	Handle(item pdb.ID) host.LayerID
	// IsBackdrop reports whether an item covers the canvas, and has neither alpha nor filters.
	IsBackdrop(item pdb.ID) bool
	// Query runs a batch that changes nothing.
	Query(ctx context.Context, batch *pdb.Batch) error
	// Change runs a batch that may do anything to the image's layers, masks, selection, channels, paths, guides, size
	// or mode, as part of the session's one step. It reports whether any of these is different afterwards.
	Change(ctx context.Context, batch *pdb.Batch) (bool, error)
}

func (s *session) Image() pdb.ID { return s.id }

func (s *session) Item(layer host.LayerID) (pdb.ID, error) {
	n, err := s.findIn(fold(s.live.Layers), layer)
	if err != nil {
		return pdb.None, err
	}
	return n.item, nil
}

func (s *session) Handle(item pdb.ID) host.LayerID {
	if n := byItem(fold(s.live.Layers))[item]; n != nil {
		return host.LayerID(s.layerHandle(n.Tattoo))
	}
	return ""
}

func (s *session) IsBackdrop(item pdb.ID) bool {
	n := byItem(s.live.Layers)[item]
	return !n.Alpha && n.Filters == nil && s.live.bounds().In(n.Bounds)
}

func (s *session) Query(ctx context.Context, batch *pdb.Batch) error { return s.gimp.Run(ctx, batch) }

func (s *session) Change(ctx context.Context, batch *pdb.Batch) (bool, error) {
	if err := s.verifyAll(ctx); err != nil {
		return false, err
	}
	if err := s.secure(ctx); err != nil {
		return false, err
	}
	e := s.newEditor()
	before := e.since
	if err := s.touch(ctx, everything); err != nil {
		return false, err
	}
	s.live.forget()
	s.ownsAll = true
	if err := s.change(ctx, batch); err != nil {
		return false, err
	}
	if err := s.survey(ctx, everything); err != nil {
		return false, err
	}
	if err := s.anchor(ctx); err != nil {
		return false, err
	}
	was := byTattoo(before.Layers)
	for n := range walk(s.live.Layers) {
		if old := was[n.Tattoo]; old != nil && sameBody(old, n) && before.format == s.live.format {
			same, err := s.matchesCopy(ctx, n, old.Content)
			if err != nil {
				return false, err
			}
			if same {
				n.Content = old.Content
			}
		}
	}
	if err := s.storeExtras(ctx); err != nil || before.same(s.live) {
		return false, err
	}
	e.refold()
	for n := range walk(e.layers) {
		// Such a group's filters act on all that lies below it, but GIMP draws that again only within its bounds.
		if old := was[n.Tattoo]; old != nil && len(n.Filters) > len(old.Filters) && n.Blend.Mode == passThroughMode && n.extent == nil {
			n.extent = newExtent(s.live.bounds())
		}
	}
	if err := e.flush(ctx); err != nil {
		return false, err
	}
	return true, e.settle(ctx)
}

// anchor puts down what a transform within a selection leaves floating, which would block every later edit.
func (s *session) anchor(ctx context.Context) error {
	if !s.floating {
		return nil
	}
	var b pdb.Batch
	b.Call("gimp-floating-sel-anchor", b.Call("gimp-image-get-floating-sel", s.id))
	if err := s.change(ctx, &b); err != nil {
		return err
	}
	return s.survey(ctx, everything)
}
