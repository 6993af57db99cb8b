package model

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/vision/worker/protocol"
)

// Store is the models on this machine. Looking at it starts nothing and reads no model.
type Store struct {
	// Pulled has a folder for each package. The other fields are as in config.Vision.
	Pulled, Words, Points, Subject, Library string
	// Half chooses the float16 exports of models.
	Half bool
}

// NewStore returns the store that the settings describe.
func NewStore(s config.Settings) Store {
	v := s.Vision
	return Store{
		Pulled: cmp.Or(v.Models, filepath.Join(s.State, "models")), Words: v.Words, Points: v.Points, Subject: v.Subject,
		Library: v.Runtime, Half: v.Precision == "float16",
	}
}

// Precision is that of the store's models.
func (s Store) Precision() string {
	if s.Half {
		return "float16"
	}
	return "float32"
}

// spelled returns the name that a file has in the store's precision.
func (s Store) spelled(name string) string {
	if s.Half {
		return strings.Replace(name, ".onnx", "_fp16.onnx", 1)
	}
	return name
}

// Folder returns where a package is pulled to.
func (s Store) Folder(p Package) string {
	if s.Half && p.Name != RuntimeName {
		return filepath.Join(s.Pulled, p.Name+"-float16")
	}
	return filepath.Join(s.Pulled, p.Name)
}

// Model is a folder with all of a model's files.
type Model struct {
	Name, Folder string
	store        Store
}

// File returns the path of a file, which may lie in an onnx folder as it does on the hub, or "" if it is absent.
func (m Model) File(name string) string {
	for _, folder := range []string{m.Folder, filepath.Join(m.Folder, "onnx")} {
		if path := filepath.Join(folder, m.store.spelled(name)); isFile(path) {
			return path
		}
	}
	return ""
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// Find returns the model for a kind of request. It is MODEL_UNAVAILABLE if there is none, and INVALID_SETTINGS if the
// user's own folder does not hold one.
func (s Store) Find(kind protocol.Kind) (Model, error) {
	catalog := Catalog()
	p := catalog[slices.IndexFunc(catalog, func(p Package) bool { return slices.Contains(p.Serves, kind) })]
	own := map[protocol.Kind]string{protocol.Words: s.Words, protocol.Points: s.Points, protocol.Subject: s.Subject}[p.Serves[0]]
	folder := cmp.Or(own, s.Folder(p))
	m := Model{Name: filepath.Base(folder), Folder: folder, store: s}
	for _, f := range p.files {
		switch name := path.Base(f); {
		case m.File(name) != "", own != "" && strings.HasSuffix(name, Weights):
		case own != "":
			return Model{}, fault.New(fault.InvalidSettings, "vision_%s names %s, which holds no %s", p.Serves[0], own, s.spelled(name)).
				WithHint("Name a folder with the files of https://huggingface.co/%s, or leave the setting out.", p.repository)
		default:
			return Model{}, fault.New(fault.ModelUnavailable, "no model that %s is installed", p.Purpose).
				WithHint("Ask the user to run: easel models pull %s (%d MB, %s).", p.Name, p.MB, p.License)
		}
	}
	return m, nil
}

// Locate returns where a package, or what takes its place, is installed.
func (s Store) Locate(p Package) (string, error) {
	if p.Name == RuntimeName {
		return s.Runtime()
	}
	m, err := s.Find(p.Serves[0])
	return m.Folder, err
}

// Runtime returns the path of ONNX Runtime's library: the one in the settings, the pulled one, or the system's.
func (s Store) Runtime() (string, error) {
	if s.Library != "" {
		if !isFile(s.Library) {
			return "", fault.New(fault.InvalidSettings, "onnxruntime names %s, which is not a file", s.Library).
				WithHint("Name the library itself, such as %s, or leave the setting out.", libraryName())
		}
		return s.Library, nil
	}
	for _, folder := range append([]string{filepath.Join(s.Pulled, RuntimeName)}, systemFolders()...) {
		// Without its development files, a system has only the versioned name.
		for _, name := range []string{libraryName(), libraryName() + ".1"} {
			if path := filepath.Join(folder, name); isFile(path) {
				return path, nil
			}
		}
	}
	return "", fault.New(fault.ModelUnavailable, "ONNX Runtime, which runs the models, is not installed").
		WithHint("Ask the user to run: easel models pull %s.", RuntimeName)
}

func libraryName() string {
	return cmp.Or(map[string]string{"windows": "onnxruntime.dll", "darwin": "libonnxruntime.dylib"}[runtime.GOOS], "libonnxruntime.so")
}

// systemFolders leaves out Windows, whose own copy of the library is too old for the models.
func systemFolders() []string {
	switch runtime.GOOS {
	case "windows":
		return nil
	case "darwin":
		return []string{"/opt/homebrew/lib", "/usr/local/lib"}
	}
	machine := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	return []string{"/usr/local/lib", "/usr/lib/" + machine + "-linux-gnu", "/usr/lib64", "/usr/lib"}
}
