package workflow

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/statefile"
	"github.com/easel/easel/internal/workspace"
)

// record is what a run made of one file. It is written just before that work commits, and believed only as far as
// the outputs bear it out, so a kill at any moment leaves nothing that resuming cannot account for.
type record struct {
	// Input is the file's size and time.
	Input   string           `json:"input"`
	Outputs []workspace.File `json:"outputs"`
	Result  any              `json:"result,omitempty"`
	Notes   []string         `json:"notes,omitempty"`
}

// origin is what one output was made from. It is found by the output's path, however the run named its input.
type origin struct {
	Output workspace.File `json:"output"`
	Input  string         `json:"input"`
	Params string         `json:"params"`
}

// records are those of one workflow. params is a digest of the present run's.
type records struct{ folder, params string }

const recordLife = 90 * 24 * time.Hour

func (t *Toolset) records(d *Definition, params command.Arguments) records {
	return records{filepath.Join(t.Settings.State, "runs", digest(d.digest)), digest(params)}
}

func digest(values ...any) string {
	sum := sha256.Sum256(command.JSON(values))
	return hex.EncodeToString(sum[:16])
}

// stamp changes when the file does, or one that its steps use, such as a logo.
func stamp(in *input) string {
	var stamps []string
	for _, path := range append([]string{in.path}, in.materials...) {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			stamps = append(stamps, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return digest(stamps)
}

func (r records) path(key ...any) string { return filepath.Join(r.folder, digest(key...)+".json") }

// readRecord returns an empty one if there is no sound one, since the work can always be done again.
func readRecord[T any](path string) T {
	var read, none T
	if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &read) != nil {
		return none
	}
	return read
}

func (r records) read(in *input) record {
	return readRecord[record](r.path(r.params, in.path, in.stem))
}

func (r records) write(in *input, done record) error {
	err := os.MkdirAll(r.folder, 0o700)
	for _, output := range done.Outputs {
		err = cmp.Or(err, statefile.ReplaceUnlocked(r.path(output.Path), command.JSON(origin{output, in.path, r.params})))
	}
	if err = cmp.Or(err, statefile.ReplaceUnlocked(r.path(r.params, in.path, in.stem), command.JSON(done))); err != nil {
		return fault.New(fault.IO, "the run cannot be recorded in the state folder: %w", err)
	}
	return nil
}

// origin is empty unless the workflow wrote the file, and it is unchanged.
func (m *manyFiles) origin(path string) origin {
	made := readRecord[origin](m.records.path(path))
	if made.Input == "" || len(m.intact([]workspace.File{made.Output})) == 0 {
		return origin{}
	}
	return made
}

// prune marks this workflow as in use, and forgets those that have long not been.
func (r records) prune() {
	_ = os.Chtimes(r.folder, time.Time{}, time.Now())
	statefile.Sweep(filepath.Dir(r.folder), recordLife)
}

// intact returns those of the outputs that are still as they were written.
func (t *Toolset) intact(outputs []workspace.File) []workspace.File {
	return slices.DeleteFunc(slices.Clone(outputs), func(output workspace.File) bool {
		path, err := t.Workspace.Resolve(output.Path)
		if err != nil {
			return true
		}
		file, err := t.Workspace.Read(path)
		if err != nil {
			return true
		}
		defer file.Close()
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		return err != nil || hex.EncodeToString(hash.Sum(nil)) != output.SHA256
	})
}
