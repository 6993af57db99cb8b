// Package gimp makes GIMP 3 a host: the one that the user has running, or a headless one that Easel starts.
//
// The PDB cannot undo, and its operations differ from Easel's, so the adapter keeps a model of each image (a state),
// edits a folded view of it that has clipping and adjustment layers, and has GIMP arrange its layers to match.
// docs/gimp.md says what the user sees of this.
package gimp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/launch"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/typeset"
	"github.com/easel/easel/internal/workspace"
)

const (
	sharedHost = "gimp"
	// HeadlessHost is the name of the host whose GIMP Easel starts.
	HeadlessHost = "gimp_headless"

	// A handle is gimp-RUN-IMAGE in the user's GIMP, where any process can work it out and it dies with the run. It
	// is headless-TOKEN in one of Easel's, since that document outlives its GIMP.
	sharedPrefix   = "gimp-"
	headlessPrefix = "headless-"
	tokenLength    = 8
)

// Adapter is one process's way to documents in GIMP.
type Adapter struct {
	launcher *launch.Launcher
	root     string
	files    *workspace.Workspace
	fonts    *typeset.Library
	limits   config.Limits

	// memories are by handle, profiles by digest, and faces by run.
	memories, profiles, faces sync.Map

	// timing guards the timer of the next autosave, and lastWrite, which is how long the last recovery file took.
	timing    sync.Mutex
	due       *time.Timer
	lastWrite time.Duration
	parking   sync.Mutex
}

// New touches nothing on disk, and looks for no GIMP.
func New(settings config.Settings, files *workspace.Workspace, fonts *typeset.Library) *Adapter {
	return &Adapter{
		launcher: launch.New(settings.State, settings.GIMP), root: filepath.Join(settings.State, "gimp"),
		files: files, fonts: fonts, limits: settings.Limits,
	}
}

// Hosts returns gimp and gimp_headless.
func (a *Adapter) Hosts() []host.Host { return []host.Host{shared{a}, headless{a}} }

// Channel returns the user's GIMP if there is one, and otherwise the headless one, which it starts if need be.
func (a *Adapter) Channel(ctx context.Context) (pdb.Channel, error) {
	if running, err := a.launcher.Running(ctx); running != nil || err != nil {
		return running, err
	}
	return a.launcher.Headless(ctx)
}

func token() string { return strings.ToLower(rand.Text()[:tokenLength]) }

func isToken(text string) bool {
	return len(text) == tokenLength && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
}

func isHeadless(handle string) bool {
	rest, ok := strings.CutPrefix(handle, headlessPrefix)
	return ok && isToken(rest)
}

func sharedHandle(run string, image pdb.ID) string {
	return fmt.Sprintf("%s%s-%d", sharedPrefix, run, image)
}

func parseShared(handle string) (run string, image pdb.ID, ok bool) {
	run, number, _ := strings.Cut(strings.TrimPrefix(handle, sharedPrefix), "-")
	id, _ := strconv.ParseInt(number, 10, 32)
	return run, pdb.ID(id), id > 0 && isToken(run) && sharedHandle(run, pdb.ID(id)) == handle
}

func isShared(handle string) bool {
	_, _, ok := parseShared(handle)
	return ok
}

func notFound(handle string) *fault.Error {
	return fault.New(fault.DocumentNotFound, "no document %s is open", handle)
}

// handles lists the documents of one kind that have a folder.
func (a *Adapter) handles(kind func(string) bool) (handles []string) {
	entries, _ := os.ReadDir(string(a.folder(""))) // There is no folder until there is a document.
	for _, entry := range entries {
		if kind(entry.Name()) {
			handles = append(handles, entry.Name())
		}
	}
	return handles
}

// shared is the host gimp. It owns the documents in the user's GIMP, and leaves new ones to headless if there is none.
type shared struct{ *Adapter }

func (shared) Name() string { return sharedHost }

func (shared) Owns(document string) bool { return isShared(document) }

func (h shared) Status(ctx context.Context) host.Status {
	running, err := glance(ctx, h.launcher.Running)
	switch {
	case err != nil:
		return unavailable(sharedHost, err)
	case running == nil:
		status := headless(h).Status(ctx)
		if status.Host = sharedHost; status.Available {
			status.Detail = "no running GIMP can be reached, so new documents go to a headless one"
			status.Hint = "To work in GIMP's window, run easel install gimp and start GIMP, or give the setting gimp_script_fu."
		}
		return status
	}
	info := running.Info()
	status := host.Status{Host: sharedHost, Available: true, Detail: fmt.Sprintf("GIMP %s is running, reached by %s", info.Version, info.Via)}
	if info.Window && !info.Actions {
		status.Detail += "; which image is in front cannot be known"
	}
	return status
}

func unavailable(name string, err error) host.Status {
	failure := fault.From(err)
	return host.Status{Host: name, Detail: failure.Message, Hint: failure.Hint}
}

func (h shared) Open(ctx context.Context, file workspace.Path) (host.Session, []string, error) {
	return h.open(ctx, h.Channel, file)
}

func (h shared) Create(ctx context.Context, blank host.Blank) (host.Session, error) {
	return h.create(ctx, h.Channel, blank)
}

func (h shared) Acquire(ctx context.Context, handle string) (host.Session, error) {
	run, image, ok := parseShared(handle)
	if !ok {
		return nil, notFound(handle)
	}
	channel, err := h.launcher.Find(ctx, run)
	if err != nil {
		return nil, err
	}
	if channel == nil || channel == h.launcher.Started() {
		return nil, notFound(handle).WithHint("The GIMP that held it has ended. Call document_list for what is open now.")
	}
	s := h.newSession(handle)
	s.id = image
	if err := s.join(ctx, channel); err != nil {
		return nil, err
	}
	if err := s.connect(ctx); err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

// headless is the host gimp_headless.
type headless struct{ *Adapter }

func (headless) Name() string { return HeadlessHost }

func (headless) Owns(document string) bool { return isHeadless(document) }

func (h headless) Status(ctx context.Context) host.Status {
	program, err := h.launcher.Program(ctx)
	if err != nil {
		return unavailable(HeadlessHost, err)
	}
	return host.Status{Host: HeadlessHost, Available: true, Detail: fmt.Sprintf("GIMP %s, started when first needed: %s", program.Version, program.Path)}
}

func (h headless) Open(ctx context.Context, file workspace.Path) (host.Session, []string, error) {
	return h.open(ctx, h.launcher.Headless, file)
}

func (h headless) Create(ctx context.Context, blank host.Blank) (host.Session, error) {
	return h.create(ctx, h.launcher.Headless, blank)
}

func (h headless) Acquire(ctx context.Context, handle string) (host.Session, error) {
	if !isHeadless(handle) {
		return nil, notFound(handle)
	}
	s, err := h.acquireHeadless(ctx, handle)
	if err != nil {
		return nil, err
	}
	if s.damage == nil && !h.files.Contains(s.rec.Home) {
		s.Release()
		return nil, notFound(handle).WithHint("It belongs to another workspace. Start Easel there, or call document_list for the documents here.")
	}
	return s, nil
}

func (a *Adapter) acquireHeadless(ctx context.Context, handle string) (*session, error) {
	lock, err := a.folder(handle).lock(ctx)
	if err == nil {
		s := a.newSession(handle)
		s.lock = lock
		if err = s.loadRecord(); err == nil || fault.CodeOf(err) == fault.JournalDamaged {
			s.damage = err
			return s, nil
		}
		s.Release()
	}
	if errors.Is(err, fs.ErrNotExist) {
		a.memories.Delete(handle)
		return nil, notFound(handle)
	}
	return nil, err
}
