package workspace

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
)

// An intent is a note in the state folder that a change is under way. A note whose lease has lapsed
// marks the hidden files of a process that died, without a search or a guess from their age.
type intent struct {
	Target string `json:"target"`
	// Folders did not exist when the change began.
	Folders []string `json:"folders"`
	// Lease is the name of a file beside the note. A note that names none is its own lease.
	Lease string `json:"lease"`

	// id is the target's page in the ledger, a dash, the time and a random word, so a file's changes sort in order.
	id string
}

const stagingPrefix, stagedSuffix, backupSuffix = ".easel-", ".part", ".backup"

func (c *Change) stagedName() string { return stagingPrefix + c.intent.id + stagedSuffix }
func (c *Change) backupName() string { return stagingPrefix + c.intent.id + backupSuffix }

func isStaging(name string) bool {
	return strings.HasPrefix(name, stagingPrefix) && (strings.HasSuffix(name, stagedSuffix) || strings.HasSuffix(name, backupSuffix))
}

func (w *Workspace) intents() string { return filepath.Join(w.state, "intents") }

// A receipt lies beside an intent from just before its file is published until it is kept or reverted.
type receipt struct {
	Written  File   `json:"written"`
	Before   record `json:"before"`
	Replaced bool   `json:"replaced"`
}

const receiptSuffix = ".receipt"

func (c *Change) notePath() string    { return filepath.Join(c.w.intents(), c.intent.id) }
func (c *Change) receiptPath() string { return c.notePath() + receiptSuffix }

func (c *Change) writeReceipt(replacing bool) error {
	data, err := json.Marshal(receipt{c.written, c.before, replacing})
	if err != nil {
		return err
	}
	return os.WriteFile(c.receiptPath(), data, 0o600)
}

// dropReceipt syncs, since a receipt that came back after a power cut would revert a file that was acknowledged.
func (c *Change) dropReceipt() error {
	if err := os.Remove(c.receiptPath()); err != nil {
		return ignoreMissing(err)
	}
	if dir, err := os.OpenRoot(c.w.intents()); err == nil {
		syncFolder(dir)
		dir.Close()
	}
	return nil
}

// begin notes the change before it touches the workspace.
func (c *Change) begin(ctx context.Context) error {
	// The page's lock keeps a sweep from finding the note before it is whole, or a new lease before it is locked.
	pageName := pageOf(c.at.path)
	page, err := c.w.openPage(ctx, pageName)
	if err != nil {
		return err
	}
	defer page.close()
	note := intent{Target: c.at.path, id: fmt.Sprintf("%s-%016x%s", pageName, time.Now().UnixNano(), rand.Text()[:16])}
	for at := c.at.parent(); at != at.parent() && !exists(at.path); at = at.parent() {
		note.Folders = append(note.Folders, at.path)
	}
	path := filepath.Join(c.w.intents(), note.id)
	if err = os.MkdirAll(c.w.intents(), 0o700); err == nil {
		note.Lease, err = c.w.lease.join(path + leaseSuffix)
	}
	if err != nil {
		return stateError(err)
	}
	data, err := json.Marshal(note)
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		c.w.lease.leave()
		return stateError(err)
	}
	c.intent = note
	return nil
}

// end releases the note and returns err. After a failure the note stays, for a later sweep to try again.
func (c *Change) end(err error) error {
	if !c.swept {
		defer c.w.lease.leave()
	}
	if err != nil {
		return fault.From(err)
	}
	// A note that stays behind points to nothing, and the next sweep removes it.
	_ = os.Remove(c.receiptPath())
	_ = os.Remove(c.notePath())
	return nil
}

// Sweep reverts the unsettled changes of dead processes, the last first. Open does it too, but misses a process that
// dies later, or that was killed a moment before and still holds its locks.
func (w *Workspace) Sweep() {
	notes, _ := os.ReadDir(w.intents())
	for _, note := range slices.Backward(notes) {
		if strings.HasSuffix(note.Name(), receiptSuffix) {
			continue
		}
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
	note, path := intent{id: id}, filepath.Join(w.intents(), id)
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	isNote := json.Unmarshal(data, &note) == nil
	if !lapsed(filepath.Join(w.intents(), cmp.Or(note.Lease, id))) {
		return nil
	}
	if !isNote {
		// It is a lease, or was cut short.
		return os.Remove(path)
	}
	// A change outside this workspace waits for a process that may go there.
	if at := w.place(note.Target); at.root != nil {
		w.mu.Lock()
		for _, folder := range note.Folders {
			w.made[folder] = true
		}
		w.mu.Unlock()
		c := &Change{w: w, at: at, intent: note, backedUp: true, swept: true}
		if err := ignoreMissing(c.withdraw(page)); err != nil {
			return err
		}
		c.abandon()
	}
	return nil
}

// withdraw undoes a dead process's published write, unless somebody has changed the file since.
func (c *Change) withdraw(page *page) error {
	var r receipt
	if data, err := os.ReadFile(c.receiptPath()); err != nil || json.Unmarshal(data, &r) != nil {
		return err
	}
	return c.w.inFolder(c.at.parent(), func(dir *os.Root) error {
		existing, err := c.w.lstat(dir, c.at)
		if err != nil || !holds(dir, c.at, existing, r.Written) {
			return err
		}
		c.backedUp = r.Replaced
		if err := c.undo(dir); err != nil {
			return err
		}
		return page.put(c.at.path, r.Before)
	})
}
