package workspace

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
)

// An intent is a note in the state folder that a change is under way. Its process keeps it locked, so a note that
// is not locked marks the hidden files of a process that died, without a search or a guess from their age.
type intent struct {
	Target string `json:"target"`
	// Folders did not exist when the change began.
	Folders []string `json:"folders"`

	// id is the target's page in the ledger, a dash and a random word.
	id   string
	lock *flock.Flock
}

const stagingPrefix, stagedSuffix, backupSuffix = ".easel-", ".part", ".backup"

func (c *Change) stagedName() string { return stagingPrefix + c.intent.id + stagedSuffix }
func (c *Change) backupName() string { return stagingPrefix + c.intent.id + backupSuffix }

func isStaging(name string) bool {
	return strings.HasPrefix(name, stagingPrefix) && (strings.HasSuffix(name, stagedSuffix) || strings.HasSuffix(name, backupSuffix))
}

func (w *Workspace) intents() string { return filepath.Join(w.state, "intents") }

// begin notes the change before it touches the workspace.
func (c *Change) begin(ctx context.Context) error {
	// The page's lock keeps a sweep from finding the note before it is locked.
	pageName := pageOf(c.at.path)
	page, err := c.w.openPage(ctx, pageName)
	if err != nil {
		return err
	}
	defer page.close()
	note := intent{Target: c.at.path, id: pageName + "-" + rand.Text()}
	for at := c.at.parent(); at != at.parent() && !exists(at.path); at = at.parent() {
		note.Folders = append(note.Folders, at.path)
	}
	note.lock = flock.New(filepath.Join(c.w.intents(), note.id))
	data, err := json.Marshal(note)
	if err == nil {
		err = os.MkdirAll(c.w.intents(), 0o700)
	}
	if err == nil {
		err = os.WriteFile(note.lock.Path(), data, 0o600)
	}
	if err == nil {
		err = note.lock.Lock()
	}
	if err != nil {
		return stateError(err)
	}
	c.intent = note
	return nil
}

// end releases the note and returns err. After a failure the note stays, for a later sweep to try again.
func (c *Change) end(err error) error {
	c.intent.lock.Close()
	if err != nil {
		return fault.From(err)
	}
	// A note that stays behind points to nothing, and the next sweep removes it.
	_ = os.Remove(c.intent.lock.Path())
	return nil
}

// sweep removes the staged files of dead processes and brings their backups back into view.
func (w *Workspace) sweep() {
	notes, _ := os.ReadDir(w.intents())
	for _, note := range notes {
		if err := w.sweepOne(note.Name()); err != nil {
			slog.Debug("left an unfinished change for the next start", "intent", note.Name(), "error", err)
		}
	}
}

func (w *Workspace) sweepOne(id string) error {
	// A start does not wait for a process that is publishing a large file.
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Millisecond)
	defer cancel()
	pageName, _, _ := strings.Cut(id, "-")
	page, err := w.openPage(ctx, pageName)
	if err != nil {
		return err
	}
	defer page.close()
	note := intent{id: id, lock: flock.New(filepath.Join(w.intents(), id))}
	if dead, err := note.lock.TryLock(); !dead {
		return err
	}
	// Windows cannot read a locked file.
	note.lock.Close()
	data, err := os.ReadFile(note.lock.Path())
	if err != nil {
		return err
	}
	if json.Unmarshal(data, &note) != nil {
		return os.Remove(note.lock.Path())
	}
	// A change outside this workspace waits for a process that may go there.
	if at := w.place(note.Target); at.root != nil {
		for _, folder := range note.Folders {
			w.made[folder] = true
		}
		(&Change{w: w, at: at, intent: note, backedUp: true}).abandon()
	}
	return nil
}
