package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/easel/easel/internal/fault"
)

// Entry is a file or a folder in a listing. A link is described by its target.
type Entry struct {
	// Path is absolute.
	Path     string    `json:"path"`
	Dir      bool      `json:"dir,omitempty"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// ListOptions narrows a listing.
type ListOptions struct {
	// Pattern is a glob on the name, in any letter case, with at most one {a,b} group. Empty matches all.
	Pattern   string
	Recursive bool
	// MaxScanned bounds the names that are looked at, matching or not. Zero means no bound.
	MaxScanned int
}

// List returns the files and folders in dir, or in the first workspace if dir is zero, sorted by path. It leaves
// out hidden and private names and links that lead outside, and enters no folder twice.
func (w *Workspace) List(ctx context.Context, dir Path, o ListOptions) ([]Entry, error) {
	if dir.IsZero() {
		dir.target = w.place(w.roots[0].dir)
	}
	globs, err := parsePattern(o.Pattern)
	if err != nil {
		return nil, err
	}
	l := lister{w: w, options: o, globs: globs, top: dir.target.path, private: w.privateFiles(), entered: map[string]bool{}}
	if err := l.list(ctx, dir.target, dir.String()); err != nil {
		return nil, fault.From(w.explain(dir.target, err))
	}
	slices.SortFunc(l.entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return l.entries, nil
}

func parsePattern(pattern string) ([]string, error) {
	if pattern == "" {
		return nil, nil
	}
	folded := Fold(pattern)
	globs := []string{folded}
	if before, rest, opened := strings.Cut(folded, "{"); opened {
		if group, after, closed := strings.Cut(rest, "}"); closed {
			for choice := range strings.SplitSeq(group, ",") {
				globs = append(globs, before+strings.TrimSpace(choice)+after)
			}
		}
	}
	if _, err := path.Match(folded, ""); err != nil || strings.Contains(pattern, "/") {
		return nil, fault.New(fault.InvalidArgument, "%q is not a pattern for a file's name", pattern).
			WithHint("Write it like *.png or *.{jpg,tif}, and give the folder and recursion separately.")
	}
	return globs, nil
}

type lister struct {
	w       *Workspace
	options ListOptions
	globs   []string
	top     string
	private identities
	entered map[string]bool
	scanned int
	entries []Entry
}

// list adds the content of a folder, which is shown under the path that led to it.
func (l *lister) list(ctx context.Context, at place, shown string) error {
	l.entered[at.path] = true
	var below []subfolder
	err := l.w.inFolder(at, func(dir *os.Root) error {
		names, err := l.scan(ctx, dir)
		for _, name := range slices.DeleteFunc(names, isHidden) {
			if err := ctx.Err(); err != nil {
				return err
			}
			matches := l.matches(name)
			if !matches && !l.options.Recursive {
				continue
			}
			target, info := l.describe(dir, at.child(name))
			if info == nil {
				continue
			}
			entry := Entry{Path: filepath.Join(shown, name), Dir: info.IsDir(), Modified: info.ModTime()}
			if !entry.Dir {
				entry.Bytes = info.Size()
			} else if l.options.Recursive && (target == at.child(name) || l.leadsElsewhere(target)) {
				below = append(below, subfolder{target, entry.Path})
			}
			if matches {
				l.entries = append(l.entries, entry)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, folder := range below {
		if l.entered[folder.at.path] {
			continue
		}
		// One folder that is locked, or has just gone, does not spoil the listing.
		if err := l.list(ctx, folder.at, folder.shown); ignoreMissing(err) != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}

type subfolder struct {
	at    place
	shown string
}

// leadsElsewhere reports whether a link's target is neither listed under its own name nor above the listing.
func (l *lister) leadsElsewhere(target place) bool {
	return !within(l.top, target.path) && !within(target.path, l.top)
}

// scan returns the names in a folder. It reads in portions, to refuse a vast folder early.
func (l *lister) scan(ctx context.Context, dir *os.Root) ([]string, error) {
	file, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var names []string
	for ctx.Err() == nil {
		portion, err := file.Readdirnames(1024)
		if errors.Is(err, io.EOF) {
			slices.Sort(names)
			return names, nil
		} else if err != nil {
			return nil, err
		}
		if l.scanned += len(portion); l.options.MaxScanned > 0 && l.scanned > l.options.MaxScanned {
			return nil, fault.New(fault.LimitExceeded, "%s holds more than %d files", l.top, l.options.MaxScanned).
				WithHint("List a smaller folder, or ask the user to raise limits.scanned_files in the settings.")
		}
		names = append(names, portion...)
	}
	return nil, ctx.Err()
}

func (l *lister) matches(name string) bool {
	if l.globs == nil {
		return true
	}
	name = Fold(name)
	return slices.ContainsFunc(l.globs, func(glob string) bool {
		matched, _ := path.Match(glob, name)
		// A name such as "scan [1].png" finds itself, though it does not match as a glob.
		return matched || glob == name
	})
}

// describe follows a link. It returns no info for what a listing leaves out.
func (l *lister) describe(dir *os.Root, at place) (place, fs.FileInfo) {
	info, err := dir.Lstat(at.base())
	if err != nil {
		return at, nil
	}
	if info.Mode()&linkModes != 0 {
		p, err := l.w.confine(at.path, false)
		if err != nil {
			return at, nil
		}
		at = p.target
		if dir, info, err = l.w.find(at); err != nil {
			return at, nil
		}
		dir.Close()
	}
	if l.private.has(info) || !info.IsDir() && checkRegular(at, info) != nil {
		return at, nil
	}
	return at, info
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }
