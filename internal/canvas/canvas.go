// Package canvas is the built-in host: layered documents with no app installed.
package canvas

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/easel/easel/internal/canvas/journal"
	"github.com/easel/easel/internal/canvas/layered"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/typeset"
	"github.com/easel/easel/internal/workspace"
	"github.com/easel/easel/internal/workspace/userpath"
)

const hostName = "canvas"

// Canvas is a host.Host. Any number of them, in any number of processes, may share a state folder.
type Canvas struct {
	store     journal.Store
	workspace *workspace.Workspace
	fonts     *typeset.Library
	limits    config.Limits
	memory    memory
}

// New touches nothing on disk.
func New(state string, files *workspace.Workspace, fonts *typeset.Library, limits config.Limits) *Canvas {
	return &Canvas{
		store: journal.Store(filepath.Join(state, "documents")), workspace: files, fonts: fonts, limits: limits,
		memory: memory{limits: limits},
	}
}

// Name implements host.Host.
func (c *Canvas) Name() string { return hostName }

// Status implements host.Host.
func (c *Canvas) Status(context.Context) host.Status {
	status := host.Status{Host: hostName, Available: true, Detail: "built in; 8 and 16 bit, RGB and grey; opens and saves PSD"}
	// A store that cannot be read shows its error when it is used.
	handles, _ := c.store.Handles()
	elsewhere := slices.DeleteFunc(handles, func(handle string) bool {
		header, err := c.store.Header(handle)
		return err != nil || c.workspace.Contains(header.Home)
	})
	if len(elsewhere) > 0 {
		status.Hint = fmt.Sprintf("%d open documents, such as %s, belong to other workspaces or to folders that were moved. "+
			"Ask document_info about one to learn its folder.", len(elsewhere), elsewhere[len(elsewhere)-1])
	}
	return status
}

// Owns implements host.Host.
func (c *Canvas) Owns(document string) bool { return journal.IsHandle(document) }

// List implements host.Host.
func (c *Canvas) List(context.Context) ([]host.Summary, error) {
	handles, err := c.store.Handles()
	if err != nil {
		return nil, err
	}
	var summaries []host.Summary
	for _, handle := range handles {
		switch j, err := c.load(handle); {
		case err == nil:
			summaries = append(summaries, summarize(handle, j, j.Scene(), j.Saved))
		case fault.CodeOf(err) != fault.DocumentNotFound:
			summaries = append(summaries, host.Summary{ID: handle, Host: hostName, Problem: err.Error()})
		}
	}
	return summaries, nil
}

// load hides a document of another workspace, whose pixels this process must not reach.
func (c *Canvas) load(handle string) (*journal.Journal, error) {
	header, err := c.store.Header(handle)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, notFound(handle)
	case err != nil:
		return nil, err
	case !c.workspace.Contains(header.Home):
		folder := header.Home
		if header.Path != "" {
			folder = filepath.Dir(folder)
		}
		return nil, notFound(handle).WithHint("It belongs to another workspace: ask the user to add %s with --workspace, "+
			"under its old name if it was moved. document_list has the documents here.", folder)
	}
	return c.store.Load(handle, header)
}

func notFound(handle string) *fault.Error {
	return fault.New(fault.DocumentNotFound, "no document %s is open", handle)
}

// Acquire implements host.Host.
func (c *Canvas) Acquire(ctx context.Context, handle string) (host.Session, error) {
	if !c.Owns(handle) {
		return nil, notFound(handle)
	}
	lock, err := c.store.Lock(ctx, handle)
	if errors.Is(err, fs.ErrNotExist) {
		c.memory.take(handle)
		return nil, notFound(handle)
	} else if err != nil {
		return nil, err
	}
	j, current := c.memory.take(handle), false
	if j != nil {
		// Whatever is wrong here, loading finds again and reports.
		current, err = j.CatchUp()
	}
	if !current || err != nil {
		j, err = c.load(handle)
	}
	switch {
	case fault.CodeOf(err) == fault.JournalDamaged:
		return &damagedSession{lock: lock, err: err}, nil
	case err != nil:
		lock.Release()
		return nil, err
	}
	return newSession(c, lock, j), nil
}

// Open implements host.Host.
func (c *Canvas) Open(ctx context.Context, path workspace.Path) (host.Session, []string, error) {
	return c.OpenWithin(ctx, path, 0)
}

// OpenWithin implements host.Shrinker, for files without layers.
func (c *Canvas) OpenWithin(ctx context.Context, path workspace.Path, longest int) (host.Session, []string, error) {
	decoding := claim{memory: &c.memory}
	defer decoding.release()
	opened, picture, err := c.readLayers(ctx, path, &decoding)
	if err == nil && opened == nil {
		if picture, err = host.ReadPictureWithin(ctx, c.workspace, path, c.limits, decoding.add, longest); err == nil {
			opened = flat(picture.Image)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	header := journal.Header{Name: userpath.Stem(path.String()), Path: path.String(), Content: picture.Format, Home: path.String()}
	s, err := c.draft(ctx, header, journal.Embedded{Profile: picture.Profile, Metadata: picture.Metadata}, opened)
	if err != nil {
		return nil, nil, err
	}
	if err := s.prepareDrafts(ctx); err != nil {
		s.Release()
		return nil, nil, err
	}
	return s, picture.Notes, nil
}

// Create implements host.Host.
func (c *Canvas) Create(ctx context.Context, blank host.Blank) (host.Session, error) {
	if err := c.limits.CheckSize(blank.Size); err != nil {
		return nil, err
	}
	layout := pixel.Layout{Depth: blank.Depth, Gray: blank.Gray, Alpha: true}
	background := pixel.Solid(image.Rectangle{Max: blank.Size}, layout, blank.Background.Pixel())
	s, err := c.draft(ctx, journal.Header{Name: blank.Name, Home: c.workspace.Dirs()[0]}, journal.Embedded{}, flat(background))
	if err != nil {
		return nil, err
	}
	return s, nil
}

// flat is the scene of one picture.
func flat(background *pixel.Image) *scene.Scene {
	layer := scene.NewLayer(1, layered.Background, host.PixelLayer)
	layer.Pixels = scene.Place(background)
	return &scene.Scene{
		Size: background.Bounds().Size(), Depth: background.Layout().Depth, Gray: background.Layout().Gray,
		Layers: []*scene.Layer{layer}, Selected: []int{layer.Number},
	}
}

func (c *Canvas) draft(ctx context.Context, header journal.Header, embedded journal.Embedded, opened *scene.Scene) (*session, error) {
	lock, err := c.store.Reserve(ctx)
	if err != nil {
		return nil, err
	}
	s := newSession(c, lock, lock.Draft(header, embedded, opened))
	s.draft = true
	return s, nil
}

// summarize takes a save that the journal may not have yet.
func summarize(handle string, j *journal.Journal, s *scene.Scene, save journal.Save) host.Summary {
	save = cmp.Or(save, j.Saved, journal.Save{Path: j.Header.Path, Scene: j.Checkpoints[host.Opened]})
	return host.Summary{
		ID: handle, Host: hostName, Name: j.Header.Name, Path: save.Path, Width: s.Size.X, Height: s.Size.Y,
		Modified: !s.SamePicture(save.Scene),
	}
}
