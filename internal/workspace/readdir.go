package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/easel/easel/internal/fault"
)

// Child is a name in a folder. A link is described by its target.
type Child struct {
	Name string
	// Target is where a link leads, and empty for anything else.
	Target string
	Dir    bool
	// Barred marks what may not be read: a link that leads outside, a private file, a pipe or a device.
	Barred   bool
	Bytes    int64
	Modified time.Time
}

// ReadDir returns all that another program would find in a folder, sorted by name, where List returns what a
// person should see. It refuses a folder with more than the given number of names.
func (w *Workspace) ReadDir(ctx context.Context, dir Path, most int) ([]Child, error) {
	l := lister{w: w, options: ListOptions{MaxScanned: most}, top: dir.target.path, private: w.privateFiles()}
	var children []Child
	err := w.inFolder(dir.target, func(folder *os.Root) error {
		names, err := l.scan(ctx, folder)
		children = make([]Child, 0, len(names))
		for _, name := range names {
			at := dir.target.child(name)
			target, info := l.describe(folder, at)
			if info == nil {
				if !w.leadsNowhere(at.path) {
					children = append(children, Child{Name: name, Barred: true})
				}
				continue
			}
			child := Child{Name: name, Dir: info.IsDir(), Bytes: info.Size(), Modified: info.ModTime()}
			if target != at {
				child.Target = target.path
			}
			children = append(children, child)
		}
		return err
	})
	if err != nil {
		return nil, fault.From(w.explain(dir.target, err))
	}
	return children, nil
}

func (w *Workspace) leadsNowhere(path string) bool {
	if !w.Contains(path) {
		return false
	}
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Follow returns where an absolute path leads, spelled as it is, and whether that is in the workspace.
func (w *Workspace) Follow(absolute string) (string, bool) {
	p, err := w.confine(absolute, false)
	return p.target.path, err == nil
}
