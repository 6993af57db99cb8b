package extension

import (
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/workflow"
)

//go:embed bundled
var bundled embed.FS

const manifestName = "extension.json"

// manifest is an enabled extension's text, or the reason that there is none.
type manifest struct {
	name, file string
	text       []byte
	err        error
}

func bundledNames() (names []string) {
	folders, _ := bundled.ReadDir("bundled")
	for _, folder := range folders {
		names = append(names, folder.Name())
	}
	return names
}

// findManifests takes the names of bundled extensions, their folders, and folders of such folders.
func findManifests(enabled []string) (all []manifest) {
	for _, given := range enabled {
		if !filepath.IsAbs(given) {
			all = append(all, findBundled(strings.ToLower(given)))
			continue
		}
		found := inFolder(given)
		if found == nil {
			entries, _ := os.ReadDir(given)
			for _, entry := range entries {
				found = append(found, inFolder(filepath.Join(given, entry.Name()))...)
			}
		}
		if found == nil {
			found = []manifest{{name: filepath.Base(given), file: given, err: fault.New(fault.FileNotFound,
				"there is no %s in %s, or in a folder inside it", manifestName, given).WithHint("Put one there, or correct extensions in the settings.")}}
		}
		all = append(all, found...)
	}
	// One that is enabled twice is not its own rival.
	seen := map[string]bool{}
	return slices.DeleteFunc(all, func(m manifest) (again bool) {
		again, seen[m.file] = seen[m.file], true
		return again
	})
}

func findBundled(name string) manifest {
	m := manifest{name: name, file: name + "/" + manifestName}
	var err error
	if m.text, err = bundled.ReadFile("bundled/" + m.file); err != nil {
		m.err = fault.New(fault.NotFound, "no extension %q comes with Easel", name).
			WithHint("Those that do are %s. Write a folder's path with a slash, as in ./%s.", strings.Join(bundledNames(), ", "), name).Suggest(name, bundledNames())
	}
	return m
}

// inFolder returns the folder's manifest, whatever the letter case of its name, or nothing.
func inFolder(dir string) []manifest {
	entries, _ := os.ReadDir(dir)
	i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), manifestName) })
	if i < 0 {
		return nil
	}
	m := manifest{name: filepath.Base(dir), file: filepath.Join(dir, entries[i].Name())}
	if err := m.load(); err != nil {
		m.err = fault.New(fault.IO, "%s cannot be read: %w", m.file, err)
	}
	return []manifest{m}
}

func (m *manifest) load() error {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(m.file); err != nil || !info.Mode().IsRegular() {
		return errors.Join(err, errors.New("it is not a file"))
	}
	file, err := os.Open(m.file)
	if err != nil {
		return err
	}
	defer file.Close()
	m.text, err = io.ReadAll(io.LimitReader(file, workflow.LargestFile+1))
	return err
}
