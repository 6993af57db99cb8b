package workspace

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/easel/easel/internal/fault"
)

// Change is a write or a deletion that can still be taken back. The first call of Keep or Revert settles it;
// later calls, and calls on nil, do nothing.
type Change struct {
	w  *Workspace
	at place
	// written is zero for a deletion.
	written File
	// before is the ledger's record of the file that was there.
	before record
	// backedUp is set while the file that was there waits under a hidden name.
	backedUp bool
	intent   intent
	// swept is set for the change of a dead process.
	swept bool
	// folder is set for the deletion of a folder, which waits for Keep, since the backups of its files lie in it.
	folder  bool
	settled bool
}

// Delete removes a file, or a link without its target, if its owner is at most the given one.
// After a success the caller must keep or revert the change.
func (w *Workspace) Delete(p Path, most Owner) (*Change, error) {
	_, err := w.findToDelete(p)
	if err != nil {
		return nil, err
	}
	ctx, c := context.Background(), &Change{w: w, at: p.named}
	if err = c.begin(ctx); err == nil {
		err = c.locked(ctx, func(dir *os.Root, page *page, existing fs.FileInfo) error {
			return c.setAside(dir, page, existing, most)
		})
	}
	if err != nil {
		c.abandon()
		return nil, fault.From(err)
	}
	return c, nil
}

func (w *Workspace) findToDelete(p Path) (fs.FileInfo, error) {
	if !p.IsZero() && p.named.root == nil {
		return nil, w.outside(p.named.path)
	}
	dir, info, err := w.find(p.named)
	if err != nil {
		return nil, err
	}
	dir.Close()
	if p.guessed {
		return nil, fault.New(fault.FileNotFound, "no file has exactly the given path").
			WithHint("Did you mean %q? To delete it, spell its path exactly.", p.String())
	}
	return info, nil
}

func (c *Change) setAside(dir *os.Root, page *page, existing fs.FileInfo, most Owner) error {
	switch {
	case existing == nil:
		return c.w.explain(c.at, fs.ErrNotExist)
	case existing.IsDir():
		return isFolder(c.at)
	case most == Nobody:
		return fault.New(fault.PermissionDenied, "%s may not be deleted", c.at.path)
	case most == Easel && page.owner(dir, c.at, existing) == User:
		return fault.New(fault.PermissionDenied, "Easel did not write %s, or it has changed since", c.at.path).
			WithHint("Deleting it needs the level destructive. Ask the user to add that to --allow.")
	}
	if err := awaitRelease(c.at); err != nil {
		return err
	}
	if err := dir.Rename(c.at.base(), c.backupName()); err != nil {
		return err
	}
	if c.backedUp, c.before = true, page.get(c.at.path); !isAsChecked(dir, c.backupName(), existing) {
		return fault.New(fault.Busy, "%s changed while it was being deleted", c.at.path)
	}
	return page.put(c.at.path, record{})
}

// isAsChecked catches a save that came meanwhile, as while a file's owner was being worked out, which is slow for a large file.
func isAsChecked(dir *os.Root, name string, checked fs.FileInfo) bool {
	saved, err := dir.Lstat(name)
	return err == nil && saved.Mode() == checked.Mode() && saved.Size() == checked.Size() && saved.ModTime().Equal(checked.ModTime())
}

// Keep makes the change final.
func (c *Change) Keep() error {
	if c == nil || c.settled {
		return nil
	}
	if c.settled = true; c.folder {
		return c.w.removeIfEmpty(c.at)
	}
	c.w.keepFolders(c.at.parent())
	err := c.dropReceipt()
	if err == nil && c.backedUp {
		err = c.w.remove(c.at.parent().child(c.backupName()))
	}
	return c.end(err)
}

// Revert puts back what was there. Revert several changes in reverse order. If someone has changed the file
// meanwhile, Revert leaves it, puts the earlier one beside it, and says so in an error.
func (c *Change) Revert() error {
	if c == nil || c.settled {
		return nil
	}
	if c.settled = true; c.folder {
		return nil
	}
	err := c.locked(context.Background(), func(dir *os.Root, page *page, existing fs.FileInfo) error {
		if existing != nil && !holds(dir, c.at, existing, c.written) {
			return c.yield(dir)
		}
		if err := c.undo(dir); err != nil {
			return err
		}
		return page.put(c.at.path, c.before)
	})
	if errors.Is(err, fs.ErrNotExist) && c.backedUp {
		err = fault.New(fault.IO, "%s cannot be put back, because its folder or its backup %s has gone", c.at.path, c.backupName())
	}
	c.w.dropFolders(c.at.parent())
	return c.end(ignoreMissing(err))
}

// undo removes the written file, and brings back the earlier one.
func (c *Change) undo(dir *os.Root) error {
	if err := awaitRelease(c.at); err != nil {
		return err
	}
	if !c.backedUp {
		return ignoreMissing(dir.Remove(c.at.base()))
	}
	if err := renameOnto(dir, c.backupName(), c.at.base()); err != nil {
		return err
	}
	c.backedUp = false
	return nil
}

// yield leaves the name to a file that someone else put there.
func (c *Change) yield(dir *os.Root) error {
	e := fault.New(fault.FileExists, "%s was changed by someone else meanwhile, and is left as it is", c.at.path)
	if !c.backedUp {
		return e.WithHint("Delete it if it is not wanted.")
	}
	name, err := c.rescue(dir)
	if err != nil {
		return err
	}
	return e.WithHint("The earlier file is beside it, as %q.", name)
}

// rescue gives the backup a visible name without replacing anything: its own, if that is free.
func (c *Change) rescue(dir *os.Root) (string, error) {
	name := c.at.base()
	backup, err := dir.Lstat(c.backupName())
	if err != nil {
		return "", err
	}
	if current, err := dir.Lstat(name); err == nil && os.SameFile(backup, current) {
		return name, dir.Remove(c.backupName())
	}
	extension := filepath.Ext(name)
	stem := shorten(strings.TrimSuffix(name, extension)) + "-recovered"
	for n := 1; ; n++ {
		if err := c.w.moveToFreeName(dir, c.backupName(), name); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
		name = numbered(stem, n, extension)
	}
}

// abandon clears up after a change that did not complete.
func (c *Change) abandon() {
	if c.intent.id == "" {
		return
	}
	err := c.w.remove(c.at.parent().child(c.stagedName()))
	if c.backedUp {
		err = errors.Join(err, c.w.inFolder(c.at.parent(), func(dir *os.Root) error {
			name, err := c.rescue(dir)
			if err == nil {
				slog.Warn("put back a file after an unfinished change", "path", c.at.parent().child(name).path)
			}
			return ignoreMissing(err)
		}))
	}
	c.w.dropFolders(c.at.parent())
	if err := c.end(ignoreMissing(err)); err != nil {
		slog.Warn("could not clear up after an unfinished change", "path", c.at.path, "error", err)
	}
}

// locked runs do while no other Easel call can change the file. existing is nil if there is none.
func (c *Change) locked(ctx context.Context, do func(dir *os.Root, page *page, existing fs.FileInfo) error) error {
	page, err := c.w.openPage(ctx, pageOf(c.at.path))
	if err != nil {
		return err
	}
	defer page.close()
	return c.w.inFolder(c.at.parent(), func(dir *os.Root) error {
		existing, err := c.w.lstat(dir, c.at)
		if ignoreMissing(err) != nil {
			return err
		}
		return do(dir, page, existing)
	})
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
