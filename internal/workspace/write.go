package workspace

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
)

// WriteOptions says what a write may replace and what it must produce.
type WriteOptions struct {
	// Replace is the most that may be replaced. The zero value replaces nothing.
	Replace Owner
	// Validate, if set, reads the staged file back before it is published.
	Validate func(r io.ReaderAt, size int64) error
}

// Write makes a file appear whole or not at all, along with any folders that it needs. A link is written through.
// The writer is buffered, and fails once ctx is done. After a success the caller must keep or revert the change.
func (w *Workspace) Write(ctx context.Context, p Path, o WriteOptions, write func(io.Writer) error) (File, *Change, error) {
	if p.folder {
		return File{}, nil, isFolder(p.target)
	}
	owner, existing, err := w.inspect(ctx, p.target, o.Replace == Easel)
	if err == nil {
		err = checkReplace(p, o.Replace, owner, existing)
	}
	if err != nil {
		return File{}, nil, err
	}

	c := &Change{w: w, at: p.target}
	published := false
	// Deferred, so that a panic in write leaves nothing behind either.
	defer func() {
		if !published {
			c.abandon()
		}
	}()
	staged, err := c.stage(ctx, existing)
	if err != nil {
		return File{}, nil, fault.About(p.String(), err)
	}
	defer staged.Close()
	if c.written, err = fill(ctx, staged, o.Validate, write); err != nil {
		return File{}, nil, fault.From(err)
	}
	c.written.Path = p.target.path
	if err := c.publish(ctx, p, o.Replace, staged); err != nil {
		return File{}, nil, fault.From(err)
	}
	published = true
	return File{Path: p.String(), Bytes: c.written.Bytes, SHA256: c.written.SHA256}, c, nil
}

func checkReplace(p Path, most, owner Owner, existing fs.FileInfo) error {
	if existing != nil {
		if err := checkRegular(p.target, existing); err != nil {
			return err
		}
	}
	if p.isLink() {
		owner = User
	}
	switch {
	case owner != Nobody && p.guessed:
		return fault.New(fault.FileExists, "%s exists, and differs from the given path only in letter case", p).
			WithHint("Choose another name or, to replace this file, spell its path exactly.")
	case owner <= most:
		return nil
	case most == Nobody:
		return fault.New(fault.FileExists, "%s already exists", p)
	}
	return fault.New(fault.FileExists, "%s exists, and Easel did not write it or it has changed since", p).
		WithHint("Choose another path. Replacing this file needs the level destructive.")
}

// stage creates the hidden file that will become the output.
func (c *Change) stage(ctx context.Context, existing fs.FileInfo) (*os.File, error) {
	mode := fs.FileMode(0o666)
	if existing != nil {
		// The new content of a private file is private from the start.
		mode = existing.Mode().Perm() | 0o600
	}
	if err := c.begin(ctx); err != nil {
		return nil, err
	}
	// A write that fails removes the folders that it made, which are empty until this file is in them.
	// The lock holds off this process's writes, and the attempts outlast those of others.
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	for attempt := 1; ; attempt++ {
		var staged *os.File
		dir, err := c.w.openFolder(c.at.parent(), true)
		if err == nil {
			staged, err = dir.OpenFile(c.stagedName(), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
			dir.Close()
		}
		if !errors.Is(err, fs.ErrNotExist) || attempt == attempts {
			return staged, err
		}
	}
}

func fill(ctx context.Context, staged *os.File, validate func(io.ReaderAt, int64) error, write func(io.Writer) error) (File, error) {
	hash := sha256.New()
	buffer := bufio.NewWriterSize(io.MultiWriter(staged, hash), 256<<10)
	if err := write(contextWriter{ctx, buffer}); err != nil {
		return File{}, err
	}
	if err := buffer.Flush(); err != nil {
		return File{}, err
	}
	// A caller that ignored a refused write must not get its short file validated or published.
	if err := ctx.Err(); err != nil {
		return File{}, err
	}
	size, err := staged.Seek(0, io.SeekCurrent)
	if err == nil && validate != nil {
		err = validate(staged, size)
	}
	if err == nil {
		err = staged.Sync()
	}
	return File{Bytes: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}

type contextWriter struct {
	ctx context.Context
	to  io.Writer
}

func (w contextWriter) Write(data []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.to.Write(data)
}

// publish gives the staged file its name, after checking again what is there.
func (c *Change) publish(ctx context.Context, p Path, most Owner, staged *os.File) error {
	return c.locked(ctx, func(dir *os.Root, page *page, existing fs.FileInfo) error {
		owner := Nobody
		if existing != nil {
			if owner = User; most == Easel {
				owner = page.owner(dir, c.at, existing)
			}
		}
		if err := checkReplace(p, most, owner, existing); err != nil {
			return err
		}
		if existing != nil {
			if err := awaitRelease(c.at); err != nil {
				return err
			}
			// File systems that have no permissions refuse this, and have none to keep.
			_ = staged.Chmod(existing.Mode().Perm())
			c.before = page.get(c.at.path)
		}
		if err := errors.Join(staged.Close(), ctx.Err()); err != nil {
			return err
		}
		// The receipt comes first, so that there is no moment at which a kill leaves a file that nobody accounts for.
		if err := c.writeReceipt(existing != nil); err != nil {
			return stateError(err)
		}
		if err := c.install(dir, existing); errors.Is(err, fs.ErrExist) {
			return fault.New(fault.FileExists, "%s appeared or changed while it was being written", p)
		} else if err != nil {
			return err
		}
		syncFolder(dir)
		if err := page.put(c.at.path, record{File: c.written}); err != nil {
			return errors.Join(err, c.undo(dir))
		}
		return nil
	})
}

// install moves the staged file to the target, and what was there to the backup.
func (c *Change) install(dir *os.Root, existing fs.FileInfo) error {
	name := c.at.base()
	if existing == nil {
		return c.w.moveToFreeName(dir, c.stagedName(), name)
	}
	// With a hard link as the backup, readers find the old file or the new one, and never neither.
	linked := c.w.link(dir, name, c.backupName()) == nil
	if !linked {
		if err := dir.Rename(name, c.backupName()); err != nil {
			return err
		}
	}
	if c.backedUp = true; !isAsChecked(dir, c.backupName(), existing) {
		return fs.ErrExist
	}
	if linked {
		return renameOnto(dir, c.stagedName(), name)
	}
	return c.w.moveToFreeName(dir, c.stagedName(), name)
}

// moveToFreeName renames a file, or fails with [fs.ErrExist] where a plain rename would replace another.
func (w *Workspace) moveToFreeName(dir *os.Root, from, to string) error {
	err := w.link(dir, from, to)
	if err == nil {
		// The file is in place, so a hidden second name that stays is no reason to fail.
		_ = dir.Remove(from)
		return nil
	}
	// FAT and many network shares have no hard links. There an empty file claims the name.
	claim, err := dir.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	claim.Close()
	if err = renameOnto(dir, from, to); err != nil && !errors.Is(err, fs.ErrExist) {
		return errors.Join(err, dir.Remove(to))
	}
	return err
}

// renameOnto replaces a file. On some disks Windows refuses that while anyone so much as looks at the file, so it
// waits, and fails with [fs.ErrExist] if the file is written meanwhile.
func renameOnto(dir *os.Root, from, to string) error {
	checked, missing := dir.Lstat(to)
	return statefile.Patiently(func() error {
		if missing == nil && !isAsChecked(dir, to, checked) {
			return fs.ErrExist
		}
		return dir.Rename(from, to)
	})
}

// syncFolder makes a new name survive a power cut, on the systems that can do so.
func syncFolder(dir *os.Root) {
	if file, err := dir.Open("."); err == nil {
		_ = file.Sync()
		file.Close()
	}
}
