// Package plugin holds the Python plug-in that runs inside GIMP, and its client.
package plugin

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/easel/easel/internal/statefile"
)

//go:embed easel/*.py
var embedded embed.FS

// Folder is where the plug-in lies in a profile. GIMP wants it named after its main file.
func Folder(profile string) string { return filepath.Join(profile, "plug-ins", "easel") }

// Installed reports whether a profile has just this version of the plug-in.
func Installed(profile string) bool {
	return eachOutdated(profile, func(string, []byte) error { return fs.ErrNotExist }) == nil
}

// Install puts the plug-in into a profile. It leaves files that are up to date alone, since GIMP queries a plug-in
// again whenever its time stamp changes.
func Install(profile string) error {
	if err := os.MkdirAll(Folder(profile), 0o755); err != nil {
		return err
	}
	return eachOutdated(profile, func(path string, content []byte) error {
		mode := fs.FileMode(0o644)
		if filepath.Base(path) == "easel.py" {
			mode = 0o755
		}
		return statefile.ReplaceWith(path, content, func(file *os.File) error { return errors.Join(file.Chmod(mode), file.Sync()) })
	})
}

func eachOutdated(profile string, do func(path string, content []byte) error) error {
	return fs.WalkDir(embedded, "easel", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() {
			return err
		}
		content, _ := embedded.ReadFile(name)
		path := filepath.Join(Folder(profile), file.Name())
		if present, err := os.ReadFile(path); err == nil && bytes.Equal(present, content) {
			return nil
		}
		return do(path, content)
	})
}
