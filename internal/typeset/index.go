package typeset

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/statefile"
)

// The index is our own because fontscan's keeps no display names or variable instances, is global to the
// process, and fails as a whole on one unreadable font or an unwritable cache.

// indexName changes whenever the records, or the way that they are read from a font, do.
const indexName = "fonts-1.gob"

// stamp tells one version of a file from another.
type stamp struct {
	Path           string
	Size, Modified int64
}

// fontFile is what the index remembers of a file. One that is damaged or not a font has no Fonts.
type fontFile struct {
	Stamp stamp
	Fonts []fontRecord

	embedded []byte
}

type index map[stamp]*fontFile

func indexOf(files []*fontFile) index {
	known := make(index, len(files))
	for _, file := range files {
		known[file.Stamp] = file
	}
	return known
}

// scan describes the files under dirs, opening only those that are not known.
func scan(ctx context.Context, dirs []string, known index) ([]*fontFile, error) {
	w := walker{visited: map[string]bool{}}
	for _, dir := range dirs {
		w.walk(ctx, dir)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	files := make([]*fontFile, len(w.found))
	err := pixel.Parallel(ctx, len(files), func(i int) error {
		if files[i] = known[w.found[i]]; files[i] != nil {
			return nil
		}
		file := &fontFile{Stamp: w.found[i]}
		err := file.describe()
		if err != nil {
			slog.Debug("not a usable font", "path", file.Stamp.Path, "error", err)
		}
		// A file that cannot be opened today may open tomorrow with the same stamp.
		if _, refused := errors.AsType[*fs.PathError](err); !refused {
			files[i] = file
		}
		return nil
	})
	return slices.DeleteFunc(files, func(file *fontFile) bool { return file == nil }), err
}

// walker lists regular files. It follows links, of which some systems' font folders consist.
type walker struct {
	visited map[string]bool
	found   []stamp
}

func (w *walker) walk(ctx context.Context, dir string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil || w.visited[dir] {
		return
	}
	w.visited[dir] = true
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if ctx.Err() != nil {
			return
		}
		path := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(path); {
		case err != nil, strings.HasPrefix(entry.Name(), "."):
		case info.IsDir():
			w.walk(ctx, path)
		case info.Mode().IsRegular():
			w.found = append(w.found, stamp{path, info.Size(), info.ModTime().UnixNano()})
		}
	}
}

// readIndex returns the stored index, or an empty one if there is none that can be read.
func readIndex(dir string) index {
	if dir == "" {
		return index{}
	}
	stored, err := os.Open(filepath.Join(dir, indexName))
	if err != nil {
		return index{}
	}
	defer stored.Close()
	var files []*fontFile
	if err := gob.NewDecoder(stored).Decode(&files); err != nil {
		return index{}
	}
	return indexOf(files)
}

// writeIndex replaces the stored index in one step, so that other processes read a whole one.
func writeIndex(dir string, files []*fontFile) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(files); err != nil {
		return err
	}
	return statefile.ReplaceUnlocked(filepath.Join(dir, indexName), encoded.Bytes())
}
