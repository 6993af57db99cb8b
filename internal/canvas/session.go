package canvas

import (
	"context"
	"image"
	"maps"
	"slices"

	"github.com/easel/easel/internal/canvas/journal"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
)

// session is a host.Session. It changes only its own fields until it commits, so rolling back is forgetting them.
type session struct {
	canvas  *Canvas
	lock    *journal.Lock
	journal *journal.Journal
	claim   claim

	scene      *scene.Scene
	lastLayer  int
	travel     int
	checkpoint string
	saved      journal.Save
	closing    bool
	// draft is true until a new document is on disk.
	draft bool
	// sceneBytes is the memory of the rasters of weighed.
	weighed    *scene.Scene
	sceneBytes int64
}

func newSession(c *Canvas, lock *journal.Lock, j *journal.Journal) *session {
	return &session{canvas: c, lock: lock, journal: j, claim: claim{memory: &c.memory}, scene: j.Scene(), lastLayer: j.LastLayer}
}

func (s *session) Metadata(context.Context) (codec.Metadata, error) {
	return s.journal.Embedded.Metadata, nil
}

func (s *session) History(context.Context) (host.History, error) {
	j := s.journal
	history := host.History{Applied: j.Current + s.travel, Forgotten: j.Forgotten, Checkpoints: slices.Collect(maps.Keys(j.Checkpoints))}
	for _, step := range j.Steps[1:] {
		history.Steps = append(history.Steps, step.Label)
	}
	if s.checkpoint != "" {
		history.Checkpoints = append(history.Checkpoints, s.checkpoint)
	}
	slices.Sort(history.Checkpoints)
	return history, nil
}

func (s *session) Travel(_ context.Context, steps int) error {
	s.travel += steps
	s.scene = s.journal.Steps[s.journal.Current+s.travel].Scene
	return nil
}

func (s *session) Checkpoint(_ context.Context, name string) error {
	s.checkpoint = name
	return nil
}

func (s *session) Close(context.Context) error {
	s.closing = true
	return nil
}

func (s *session) Commit(_ context.Context, label string) error {
	// The journal is worth keeping in memory only if all goes well and the document stays open.
	j := s.journal
	s.journal = nil
	var err error
	switch {
	case s.closing:
		return s.lock.Close()
	case s.draft:
		err = j.Publish(func() error { return s.record(j, label) })
	default:
		err = s.record(j, label)
	}
	if err == nil {
		s.journal, s.draft, s.travel, s.checkpoint, s.saved = j, false, 0, "", journal.Save{}
	}
	return err
}

func (s *session) record(j *journal.Journal, label string) error {
	if s.saved.Scene != nil {
		// The file is written whether or not the rest can be recorded.
		if err := j.MarkSaved(s.saved); err != nil {
			return err
		}
	}
	switch {
	case s.travel != 0:
		return j.Travel(s.travel)
	case s.checkpoint != "":
		return j.AddCheckpoint(s.checkpoint)
	case s.scene.Same(j.Scene()) && s.lastLayer > j.LastLayer:
		return j.Retire(s.lastLayer)
	case s.scene.Same(j.Scene()):
		return nil
	}
	limits := s.canvas.limits
	return j.AddStep(label, s.scene, s.lastLayer, journal.Limits{Steps: limits.HistorySteps, Bytes: limits.MemoryBytes()})
}

func (s *session) Release() {
	s.claim.release()
	if s.journal != nil && !s.draft {
		s.canvas.memory.put(s.lock.Handle, s.journal)
	}
	s.lock.Release()
}

// makeRoom is called before pixels are read or made. It claims memory for all of the scene's rasters, for so many
// bytes besides, and for a new image of the given size, which is zero if there is none.
func (s *session) makeRoom(besides int64, size image.Point, layout pixel.Layout) error {
	if size != (image.Point{}) {
		if err := s.canvas.limits.CheckSize(size); err != nil {
			return err
		}
	}
	return s.claim.set(s.weigh() + besides + layout.Bytes(size))
}

// weigh returns the memory of the scene's rasters.
func (s *session) weigh() int64 {
	if s.weighed != s.scene {
		s.weighed, s.sceneBytes = s.scene, 0
		counted := map[*scene.Raster]bool{}
		for raster := range s.scene.Rasters() {
			if !counted[raster] {
				s.sceneBytes, counted[raster] = s.sceneBytes+raster.Bytes, true
			}
		}
	}
	return s.sceneBytes
}
