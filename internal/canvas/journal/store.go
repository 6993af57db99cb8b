// Package journal keeps the canvas's documents on disk, so that they outlive the process and several processes can
// share them. docs/journal.md describes the format.
package journal

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

// Format is the version that this code writes. A change needs a tested migration from every earlier version.
const Format = 1

const (
	// A document exists exactly while its header does: it is written last and removed first.
	headerFile   = "document.json"
	embeddedFile = "embedded.json"
	logFile      = "log.jsonl"
	lockFile     = "lock"
	counterFile  = "counter"

	privateFile = 0o600
	privateDir  = 0o700

	lockPatience = 2 * time.Minute
)

var handleForm = regexp.MustCompile(`^doc[1-9][0-9]{0,17}$`)

// IsHandle reports whether text has the form of a document's handle.
func IsHandle(text string) bool { return handleForm.MatchString(text) }

// Header is what never changes about a document.
type Header struct {
	Format int    `json:"format"`
	Name   string `json:"name"`
	// Path is the file that the document was opened from, if any.
	Path string `json:"path,omitempty"`
	// Content is what that file held, whatever its extension.
	Content codec.Format `json:"content,omitempty"`
	// Home is a path that a process must be allowed to reach if it is to see the document.
	Home string `json:"home"`
}

// Embedded is what came with the document's file.
type Embedded struct {
	Profile  []byte         `json:"profile,omitempty"`
	Metadata codec.Metadata `json:"metadata"`
}

// Store is the folder that holds a folder for each document.
type Store string

func (s Store) path(parts ...string) string { return filepath.Join(string(s), filepath.Join(parts...)) }

// Lock is the sole use of a document, among processes and within one.
type Lock struct {
	store  Store
	Handle string
	file   *flock.Flock
}

// Lock waits for a document. The error is fs.ErrNotExist if there is none.
func (s Store) Lock(ctx context.Context, handle string) (*Lock, error) {
	file, err := statefile.Lock(ctx, s.path(handle, lockFile), "the document", lockPatience)
	if err != nil {
		return nil, err
	}
	return &Lock{s, handle, file}, nil
}

// Release unlocks the document, and clears its folder away if it was closed or never came to be.
func (l *Lock) Release() {
	_, err := os.Stat(l.store.path(l.Handle, headerFile))
	// Windows cannot remove a file that is open, so the lock goes first. What is left over is swept later.
	_ = l.file.Unlock()
	if errors.Is(err, fs.ErrNotExist) {
		_ = os.RemoveAll(l.store.path(l.Handle))
	}
}

// Close ends the document.
func (l *Lock) Close() error {
	if err := statefile.Remove(l.store.path(l.Handle, headerFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Reserve locks a handle that has never been given out.
func (s Store) Reserve(ctx context.Context) (*Lock, error) {
	if err := os.MkdirAll(string(s), privateDir); err != nil {
		return nil, err
	}
	counter, err := statefile.Lock(ctx, s.path(lockFile), "the document", lockPatience)
	if err != nil {
		return nil, err
	}
	defer counter.Close()
	handles, err := s.Handles()
	if err != nil {
		return nil, err
	}
	var last int
	if err := readJSON(s.path(counterFile), &last); err != nil && fault.CodeOf(err) == fault.IO && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, handle := range handles {
		last = max(last, numberOf(handle))
		s.sweep(handle)
	}
	handle := "doc" + strconv.Itoa(last+1)
	if err := errors.Join(writeJSON(s.path(counterFile), last+1), os.Mkdir(s.path(handle), privateDir)); err != nil {
		return nil, err
	}
	return s.Lock(ctx, handle)
}

// sweep clears away what a killed process left of a document that it was opening or closing.
func (s Store) sweep(handle string) {
	if _, err := os.Stat(s.path(handle, headerFile)); errors.Is(err, fs.ErrNotExist) {
		file := flock.New(s.path(handle, lockFile))
		if locked, _ := file.TryLock(); locked {
			(&Lock{s, handle, file}).Release()
		}
	}
}

// Handles lists the documents' folders, oldest first. One without a header is not a document.
func (s Store) Handles() ([]string, error) {
	entries, err := os.ReadDir(string(s))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var handles []string
	for _, entry := range entries {
		if IsHandle(entry.Name()) {
			handles = append(handles, entry.Name())
		}
	}
	slices.SortFunc(handles, func(a, b string) int { return numberOf(a) - numberOf(b) })
	return handles, nil
}

func numberOf(handle string) int {
	number, _ := strconv.Atoi(handle[len("doc"):])
	return number
}

// Header needs no lock. The error is fs.ErrNotExist if there is no such document.
func (s Store) Header(handle string) (Header, error) {
	var header Header
	err := readJSON(s.path(handle, headerFile), &header)
	return header, err
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, value); err != nil {
		return damaged("%s: %w", filepath.Base(path), err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return statefile.ReplaceDurably(path, data)
}

func damaged(format string, args ...any) *fault.Error {
	return fault.New(fault.JournalDamaged, "the document's journal is damaged: "+format, args...)
}
