package journal

import (
	"errors"
	"maps"
	"slices"

	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/statefile"
)

// Step is a state in a document's history, with the label of the call that led to it.
type Step struct {
	Label string
	Scene *scene.Scene
}

// Save is a state that was written to a file. It need not be a step.
type Save struct {
	Path  string
	Scene *scene.Scene
}

// Journal is a document's history, in memory and on disk. Changing it takes the document's Lock. After an error from
// a method that changes it, the disk is as it was, but the Journal is not: load another.
type Journal struct {
	Header   Header
	Embedded Embedded
	// Steps start with a state that cannot be undone. Current indexes them.
	Steps       []Step
	Current     int
	Forgotten   bool
	Checkpoints map[string]*scene.Scene
	// Saved is zero before any save.
	Saved Save
	// LastLayer is the highest layer number ever given out.
	LastLayer int

	// Cache is not stored.
	Cache render.Cache

	dir Store
	log log
	// profiles are parsed once, for grey and for RGB.
	profiles map[bool]*icc.Profile
	// Each version of a layer, and each raster, is written once and then named by its serial number.
	layers     serials[scene.Layer]
	rasters    serials[scene.Raster]
	rasterInfo map[*scene.Raster]*storedRaster
	tiles      tileIndex
	// patterns are the blobs that styles have been read with.
	patterns map[string][]byte
}

// Limits bound a history. The oldest steps are forgotten first, and the last one never.
type Limits struct {
	Steps int
	Bytes int64
}

func newJournal(dir Store, header Header) *Journal {
	return &Journal{
		Header: header, Checkpoints: map[string]*scene.Scene{},
		dir: dir, profiles: map[bool]*icc.Profile{}, rasterInfo: map[*scene.Raster]*storedRaster{}, patterns: map[string][]byte{},
	}
}

// Draft returns the journal of a new document, of which nothing is on disk before Publish.
func (l *Lock) Draft(header Header, embedded Embedded, opened *scene.Scene) *Journal {
	header.Format = Format
	j := newJournal(Store(l.store.path(l.Handle)), header)
	j.Embedded, j.Steps, j.Checkpoints[host.Opened] = embedded, []Step{{host.Opened, opened}}, opened
	for layer := range scene.Walk(opened.Layers) {
		j.LastLayer = max(j.LastLayer, layer.Number)
	}
	return j
}

// Publish stores a draft, with whatever more adds to it. The document exists only if all of that succeeds.
func (j *Journal) Publish(more func() error) error {
	// The small files are synced first: syncing one while pixels wait to be written can mean waiting for those too.
	staged := j.dir.path(headerFile + ".draft")
	if err := errors.Join(writeJSON(j.dir.path(embeddedFile), j.Embedded), writeJSON(staged, j.Header), j.log.restart(j.dir, nil)); err != nil {
		return err
	}
	entries, err := j.snapshot()
	if err != nil {
		return err
	}
	if err := j.log.append(j.dir, entries...); err != nil {
		return err
	}
	if err := more(); err != nil {
		return err
	}
	return statefile.Rename(staged, j.dir.path(headerFile))
}

// Load reads a document's history, but none of its pixels. Without the lock it is a view that may be out of date.
func (s Store) Load(handle string, header Header) (*Journal, error) {
	if header.Format != Format {
		return nil, fault.New(fault.Unsupported, "%s is stored in format %d, and this Easel reads format %d", handle, header.Format, Format).
			WithHint("Use the newer Easel that opened the document.")
	}
	j := newJournal(Store(s.path(handle)), header)
	if err := readJSON(j.dir.path(embeddedFile), &j.Embedded); err != nil {
		return nil, missingIsDamage(err)
	}
	if _, err := j.CatchUp(); err != nil {
		return nil, err
	}
	if len(j.Steps) == 0 || j.Checkpoints[host.Opened] == nil {
		return nil, damaged("it has no first step")
	}
	return j, nil
}

// CatchUp takes in what other processes have added. If it reports false, the log was rewritten: load it again.
func (j *Journal) CatchUp() (bool, error) {
	ok, err := j.log.read(j.dir, func(e entry) error {
		s, err := j.decode(e)
		if err != nil {
			return err
		}
		return j.apply(e, s)
	})
	return ok, missingIsDamage(err)
}

// Scene is the present state.
func (j *Journal) Scene() *scene.Scene { return j.Steps[j.Current].Scene }

// AddStep records a new present state, in place of any that could have been redone.
func (j *Journal) AddStep(label string, s *scene.Scene, lastLayer int, limits Limits) error {
	e := entry{Step: label, LastLayer: lastLayer, Forget: max(j.Current+1-limits.Steps, 0)}
	if err := j.encode(&e, s); err != nil {
		return err
	}
	if e.Rasters != nil {
		e.Forget = max(e.Forget, j.stepsPast(limits.Bytes, s))
	}
	dropsSteps := e.Forget > 0 || j.Current < len(j.Steps)-1
	if err := j.record(e, s); err != nil {
		return err
	}
	if dropsSteps && e.Rasters != nil {
		j.removeUnusedPacks()
	}
	return nil
}

// Travel moves the present state along the steps.
func (j *Journal) Travel(steps int) error { return j.record(entry{Travel: steps}, nil) }

// AddCheckpoint names the present state.
func (j *Journal) AddCheckpoint(name string) error {
	e := entry{Checkpoint: name}
	if err := j.encode(&e, j.Scene()); err != nil {
		return err
	}
	return j.record(e, j.Scene())
}

// MarkSaved records the last save.
func (j *Journal) MarkSaved(save Save) error {
	e := entry{Saved: save.Path}
	if err := j.encode(&e, save.Scene); err != nil {
		return err
	}
	return j.record(e, save.Scene)
}

// Retire records that layer numbers were given out, by a call that left no step.
func (j *Journal) Retire(lastLayer int) error { return j.record(entry{LastLayer: lastLayer}, nil) }

func (j *Journal) record(e entry, s *scene.Scene) error {
	if err := j.apply(e, s); err != nil {
		return err
	}
	// Rewriting the log only when most of it is dead keeps the cost of a step constant on average.
	const slack = 64
	if j.log.entries < 2*(len(j.Steps)+len(j.Checkpoints))+slack {
		return j.log.append(j.dir, e)
	}
	entries, err := j.snapshot()
	if err != nil {
		return err
	}
	if err := j.log.restart(j.dir, entries); err != nil {
		return err
	}
	j.removeUnusedPacks()
	return nil
}

func (j *Journal) apply(e entry, s *scene.Scene) error {
	switch {
	case e.Step != "" && s != nil:
		j.Steps = append(j.Steps[:min(j.Current+1, len(j.Steps))], Step{e.Step, s})
		if e.Forget < 0 || e.Forget >= len(j.Steps) {
			return damaged("it forgets %d of %d steps", e.Forget, len(j.Steps))
		}
		j.Steps = slices.Delete(j.Steps, 0, e.Forget)
		j.Current = len(j.Steps) - 1
	case e.Checkpoint != "" && s != nil:
		j.Checkpoints[e.Checkpoint] = s
	case e.Saved != "" && s != nil:
		j.Saved = Save{e.Saved, s}
	default:
		if j.Current += e.Travel; j.Current < 0 || j.Current >= len(j.Steps) {
			return damaged("it goes to step %d of %d", j.Current, len(j.Steps))
		}
	}
	j.LastLayer, j.Forgotten = max(j.LastLayer, e.LastLayer), j.Forgotten || e.Forgotten || e.Forget > 0
	return nil
}

// snapshot returns a log that leads straight to the journal as it is.
func (j *Journal) snapshot() ([]entry, error) {
	j.layers.forget()
	j.rasters.forget()
	var entries []entry
	add := func(e entry, s *scene.Scene) error {
		err := j.encode(&e, s)
		entries = append(entries, e)
		return err
	}
	for _, step := range j.Steps {
		if err := add(entry{Step: step.Label}, step.Scene); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(j.Checkpoints)) {
		if err := add(entry{Checkpoint: name}, j.Checkpoints[name]); err != nil {
			return nil, err
		}
	}
	if j.Saved.Scene != nil {
		if err := add(entry{Saved: j.Saved.Path}, j.Saved.Scene); err != nil {
			return nil, err
		}
	}
	return append(entries, entry{Travel: j.Current + 1 - len(j.Steps), LastLayer: j.LastLayer, Forgotten: j.Forgotten}), nil
}

// Evict frees the pixels that are more than one undo or redo away, and returns the bytes that stay in memory.
func (j *Journal) Evict() (resident int64) {
	near := map[*scene.Raster]bool{}
	for _, step := range j.Steps[max(j.Current-1, 0):min(j.Current+2, len(j.Steps))] {
		for raster := range step.Scene.Rasters() {
			near[raster] = true
		}
	}
	for raster := range j.rasterInfo {
		if !near[raster] {
			raster.Evict()
		}
		resident += raster.Memory()
	}
	j.tiles = tileIndex{}
	return resident + j.Cache.Trim(j.Scene())
}
