package clients

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/easel/easel/internal/statefile"
)

var errIrreplaceable = errors.New("a new file cannot stand for the old one")

// write replaces the file in one step, unless that would lose something that the user has set up.
func (c *Change) write() error {
	target := followLinks(c.File)
	if c.before == nil {
		return statefile.ReplaceWith(target, c.after, (*os.File).Sync)
	}
	err := statefile.ReplaceWith(target, c.after, func(staged *os.File) error {
		if !inherit(staged, target) {
			return errIrreplaceable
		}
		return staged.Sync()
	})
	// A file that is mounted by itself, as into a container, is busy, and its folder may be read-only.
	for _, obstacle := range []error{errIrreplaceable, fs.ErrPermission, syscall.EBUSY, syscall.EROFS} {
		if errors.Is(err, obstacle) {
			return c.writeInPlace()
		}
	}
	return err
}

// followLinks also follows a link to a file that does not exist yet. Plan has refused a loop.
func followLinks(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	next, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if folder, _ := filepath.Split(path); !filepath.IsAbs(next) {
		// Join would cancel a ".." against a folder that may itself be a link.
		next = folder + next
	}
	return followLinks(next)
}

func (c *Change) writeInPlace() error {
	file, err := os.OpenFile(c.File, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := overwrite(file, c.after); err != nil {
		return errors.Join(err, overwrite(file, c.before))
	}
	return nil
}

// overwrite shortens the file last, so that even on a full disk there is room to put the old text back.
func overwrite(file *os.File, text []byte) error {
	if _, err := file.WriteAt(text, 0); err != nil {
		return err
	}
	return errors.Join(file.Truncate(int64(len(text))), file.Sync())
}
