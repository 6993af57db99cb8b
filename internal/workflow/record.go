package workflow

import (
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

// records is the folder for the runs of one workflow with one set of parameters.
type records string

const recordLife = 90 * 24 * time.Hour

func (t *Toolset) records(d *Definition, params command.Arguments) records {
	return records(filepath.Join(t.Settings.State, "runs", digest(d.digest, params)))
}

func digest(values ...any) string {
	sum := sha256.Sum256(command.JSON(values))
	return hex.EncodeToString(sum[:16])
}

// stamp changes when the file does, or one that a parameter names, such as a logo.
func stamp(d *Definition, params command.Arguments, in *input) string {
	paths := []any{in.path}
	for _, p := range d.Params {
		if list, ok := params[p.Name].([]any); ok && p.Type == "path" {
			paths = append(paths, list...)
		} else if params[p.Name] != nil && p.Type == "path" {
			paths = append(paths, params[p.Name])
		}
	}
	var stamps []string
	for _, path := range paths {
		if info, err := os.Stat(path.(string)); err == nil && !info.IsDir() {
			stamps = append(stamps, fmt.Sprint(info.Size(), info.ModTime().UnixNano()))
		}
	}
	return digest(stamps)
}

func (r records) path(in *input) string {
	return filepath.Join(string(r), digest(in.path, in.stem)+".json")
}

// read returns an empty record if there is no sound one, since the work can always be done again.
func (r records) read(in *input) (last record) {
	if data, err := os.ReadFile(r.path(in)); err != nil || json.Unmarshal(data, &last) != nil {
		return record{}
	}
	return last
}

func (r records) write(in *input, done record) error {
	err := os.MkdirAll(string(r), 0o700)
	if err == nil {
		err = statefile.ReplaceUnlocked(r.path(in), command.JSON(done))
	}
	if err != nil {
		return fault.New(fault.IO, "the run cannot be recorded in the state folder: %w", err)
	}
	return nil
}

// prune marks this run as in use, and forgets those that have long not been.
func (r records) prune() {
	_ = os.Chtimes(string(r), time.Time{}, time.Now())
	all := filepath.Dir(string(r))
	runs, _ := os.ReadDir(all)
	for _, run := range runs {
		if info, err := run.Info(); err == nil && time.Since(info.ModTime()) > recordLife {
			_ = os.RemoveAll(filepath.Join(all, run.Name()))
		}
	}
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
