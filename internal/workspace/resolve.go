package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unicode/utf16"

	"golang.org/x/text/unicode/norm"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workspace/userpath"
)

// Path is a path that was found to lie in the workspace. The zero value is no path.
type Path struct {
	// named and target differ when the last name is a link.
	named, target place
	// guessed is set when a name was matched in spite of its letter case.
	guessed bool
	// folder is set when the path ended in a separator.
	folder bool
}

// String returns the absolute path. Links among its folders are followed; a link at its end is not.
func (p Path) String() string {
	if p.named.root == nil {
		return p.target.path
	}
	return p.named.path
}

// IsZero reports whether p is no path.
func (p Path) IsZero() bool { return p.target.root == nil }

func (p Path) isLink() bool { return p.named != p.target }

// place is an absolute path with no link among its folders. Its root is nil if it lies outside the workspace.
type place struct {
	root *root
	path string
}

func (w *Workspace) place(path string) place {
	for _, r := range w.roots {
		if within(r.dir, path) {
			return place{r, path}
		}
	}
	return place{path: path}
}

func (at place) base() string {
	if at.path == at.root.dir {
		return "."
	}
	return filepath.Base(at.path)
}

func (at place) parent() place {
	if at.path == at.root.dir {
		return at
	}
	return place{at.root, filepath.Dir(at.path)}
}

func (at place) child(name string) place { return place{at.root, filepath.Join(at.path, name)} }

// Resolve confines a path as a person or an agent typed it. The file need not exist.
//
// A name that does not exist stands for the one existing name that differs from it only in Unicode form or letter
// case. Another form is the same name. Another case is a guess: good enough to read a file or to find a folder,
// but Write and Delete never destroy a file on a guess.
func (w *Workspace) Resolve(given string) (Path, error) {
	const longestPath = 4096
	if len(given) > longestPath {
		return Path{}, fault.New(fault.InvalidArgument, "the path is %d bytes long, and the most is %d", len(given), longestPath)
	}
	expanded, err := userpath.Expand(given)
	spellings := []string{given}
	if err == nil {
		// Terminals put a backslash before each space of a dropped file.
		unescaped := strings.ReplaceAll(expanded, `\ `, " ")
		spellings = slices.Compact(append(spellings, expanded, unescaped, strings.ReplaceAll(unescaped, `\`, separator)))
	}
	for i, spelling := range spellings {
		p, failure := w.confine(spelling, true)
		if i == len(spellings)-1 && err == nil {
			return p, failure
		}
		if failure == nil && spelling != "" && exists(p.String()) {
			return p, nil
		}
	}
	return Path{}, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (w *Workspace) confine(path string, loose bool) (Path, error) {
	k := walker{w: w}
	named, target, err := k.walk(w.roots[0].dir, path, loose)
	if err != nil {
		return Path{}, err
	}
	p := Path{named: w.place(named), target: w.place(target), guessed: k.guessed, folder: strings.HasSuffix(filepath.FromSlash(path), separator)}
	switch {
	case p.IsZero():
		return Path{}, w.outside(path)
	case w.isPrivate(named) || w.isPrivate(target):
		return Path{}, offLimits(path)
	}
	return p, nil
}

// A walker follows a path name by name as the system would, and carries on past names that do not exist.
type walker struct {
	w *Workspace
	// trusted paths come from the settings.
	trusted bool
	links   int
	guessed bool
}

// walk returns where path leads from a folder, before and after following a link at its end.
func (k *walker) walk(from, path string, loose bool) (named, target string, err error) {
	path = filepath.FromSlash(path)
	volume := filepath.VolumeName(path)
	if !k.mayVisit(volume) {
		return "", "", k.w.outside(path)
	}
	if volume != "" || strings.HasPrefix(path, separator) {
		from = cmp.Or(volume, filepath.VolumeName(from)) + separator
	}
	named, target = from, from
	for name := range strings.SplitSeq(path[len(volume):], separator) {
		switch name {
		case "", ".":
		case "..":
			named = filepath.Dir(target)
			target = named
		default:
			if named, target, err = k.step(target, name, loose); err != nil {
				return "", "", err
			}
		}
	}
	return named, target, nil
}

// mayVisit keeps Windows from signing in to a server only because a path names it.
func (k *walker) mayVisit(volume string) bool {
	return k.trusted || !strings.HasPrefix(volume, separator) ||
		slices.ContainsFunc(k.w.roots, func(r *root) bool { return strings.EqualFold(filepath.VolumeName(r.dir), volume) })
}

func (k *walker) step(dir, name string, loose bool) (named, target string, err error) {
	windows := runtime.GOOS == "windows"
	// Windows reads these as devices, as streams of another file, as the name without its ending, or as patterns.
	if windows && (!filepath.IsLocal(name) || strings.TrimRight(name, ". ") != name || strings.ContainsAny(name, `<>"|?*`)) {
		return "", "", fault.New(fault.InvalidArgument, "Windows does not allow the name %q", name).
			WithHint(`A name there has none of <>:"|?*, does not end in a dot or a space, and is not a device's, such as NUL.`)
	}
	named = filepath.Join(dir, name)
	info, err := os.Lstat(named)
	if at := k.w.place(dir); at.root != nil && loose {
		// Windows has no error of its own for this.
		const longestOnWindows = 255
		if errors.Is(err, syscall.ENAMETOOLONG) || windows && len(utf16.Encode([]rune(name))) > longestOnWindows {
			return "", "", fault.New(fault.InvalidArgument, "the name %q is too long for the file system", name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			if name, err = k.match(at, name); err != nil {
				return "", "", err
			}
			return k.step(dir, name, false)
		}
	}
	if err != nil {
		// The operation on the path reports this, once the path is known to be confined.
		return named, named, nil
	}
	if destination, ok := readLink(named, info); ok {
		const mostLinks = 40
		if k.links++; k.links > mostLinks {
			return "", "", fault.New(fault.InvalidArgument, "the links at %q lead in a circle", name).WithHint("Give the path of the file itself.")
		}
		_, target, err = k.walk(dir, destination, false)
		return named, target, err
	}
	// Where the file system ignores case, a workspace has many spellings.
	if i := slices.IndexFunc(k.w.roots, func(r *root) bool { return os.SameFile(r.info, info) }); i >= 0 {
		named = k.w.roots[i].dir
	}
	return named, named, nil
}

// linkModes includes irregular files because that is what Windows junctions are.
const linkModes = fs.ModeSymlink | fs.ModeIrregular

func readLink(path string, info fs.FileInfo) (string, bool) {
	if info.Mode()&linkModes == 0 {
		return "", false
	}
	destination, err := os.Readlink(path)
	return destination, err == nil
}

// match returns the existing name that a missing one stands for, or else the missing one.
func (k *walker) match(dir place, name string) (string, error) {
	similar := k.w.spelledLike(dir, name)
	same := slices.DeleteFunc(slices.Clone(similar), func(existing string) bool { return norm.NFC.String(existing) != norm.NFC.String(name) })
	switch {
	case len(same) == 1:
		return same[0], nil
	case len(similar) == 1:
		k.guessed = true
		return similar[0], nil
	case len(similar) > 1:
		slices.Sort(similar)
		return "", fault.New(fault.Ambiguous, "%s has no %q, but several names that differ from it only in letter case or Unicode form", dir.path, name).
			WithCandidates(similar)
	}
	return name, nil
}

// Fold removes letter case and Unicode form, down to the narrow space in the names of macOS screenshots.
func Fold(name string) string {
	return strings.ToLower(strings.ToUpper(norm.NFKC.String(name)))
}
