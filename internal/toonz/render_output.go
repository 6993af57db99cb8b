package toonz

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/workspace"
)

// written is the part of a result that lists new files.
type written struct {
	// Path names a sequence as OpenToonz does, with no number: shot..png.
	Path  string           `json:"path"`
	Files []workspace.File `json:"files"`
	// Unlisted counts the files before the last that a long list leaves out.
	Unlisted int        `json:"unlisted,omitempty"`
	Notes    host.Notes `json:"notes,omitempty"`
}

// publisher writes a call's files.
type publisher struct {
	written
	call      *command.Call
	workspace *workspace.Workspace
	limits    config.Limits
	overwrite bool
}

func (t *Toolset) publisher(call *command.Call, overwrite bool) *publisher {
	return &publisher{call: call, workspace: t.Workspace, limits: t.Limits, overwrite: overwrite}
}

// outputExtension returns an output's extension without the dot, or "" for one that is left out or is a folder.
func outputExtension(output command.Path, allowed ...string) (string, error) {
	extension := level.Extension(filepath.Base(output.String()))
	if info, err := os.Stat(output.String()); output.IsZero() || extension == "" || err == nil && info.IsDir() {
		return "", nil
	}
	if !slices.Contains(allowed, extension) {
		return "", fault.New(fault.Unsupported, "the output cannot be a .%s file", extension).WithHint("End its name in .%s.", strings.Join(allowed, ", ."))
	}
	return extension, nil
}

// inFolder names an output after its source, in the given folder or else in a new one.
func (p *publisher) inFolder(folder command.Path, source, extension string) (string, error) {
	stem := cmp.Or(strings.Trim(level.Stem(filepath.Base(source)), " ._"), "untitled")
	dir := folder.Path
	if dir.IsZero() {
		var err error
		if dir, err = p.call.OutputPath(stem, ""); err != nil {
			return "", err
		}
	}
	return filepath.Join(dir.String(), stem+extension), nil
}

// sequenceName returns the name of the sequence that an output means. A number in it is kept as a part of the name.
func sequenceName(path string) string {
	extension := filepath.Ext(path)
	stem := strings.TrimSuffix(path, extension)
	// An underscore sets off the number only in a name that has no other dot.
	if strings.HasSuffix(stem, ".") || strings.HasSuffix(stem, "_") && !strings.Contains(filepath.Base(stem), ".") {
		return path
	}
	return stem + "." + extension
}

// numbered returns the path of one file of a sequence.
func numbered(sequence string, drawing level.Drawing) string {
	if drawing == level.Unnumbered {
		return sequence
	}
	extension := filepath.Ext(sequence)
	return strings.TrimSuffix(sequence, extension) + drawing.String() + extension
}

// claim refuses, before any work is done, a file that may not be written.
func (p *publisher) claim(path string) error {
	confined, err := p.workspace.Resolve(path)
	if err != nil {
		return err
	}
	switch owner, err := p.workspace.Owner(confined); {
	case err != nil, owner == workspace.Nobody:
		return err
	case !p.overwrite:
		return fault.New(fault.FileExists, "%s already exists", confined)
	case owner == workspace.User:
		return p.call.Require(config.Destructive, "replacing "+confined.String()+", which is not Easel's own unchanged output,")
	}
	return nil
}

// claimSequence looks at the whole sequence, since new files would join any that are there.
func (p *publisher) claimSequence(sequence string, drawings []level.Drawing) error {
	wanted := make(map[level.Drawing]bool, len(drawings))
	for _, drawing := range drawings {
		wanted[drawing] = true
	}
	view := disk.New(p.call, p.workspace, p.limits)
	name, _ := level.Naming{}.Split(filepath.Base(numbered(sequence, level.Drawing{})))
	var kept []level.Drawing
	for _, old := range view.Folder(filepath.Dir(sequence)).Levels(level.Naming{})[workspace.Fold(name)] {
		if !p.overwrite {
			return fault.New(fault.FileExists, "the sequence %s already exists, with the frames %s", old.Path(), level.Ranges(old.Drawings))
		}
		for i, drawing := range old.Drawings {
			path := filepath.Join(old.Folder.Path, old.Files[i].Name)
			if !wanted[drawing] {
				kept = append(kept, drawing)
			} else if own := numbered(sequence, drawing); workspace.Fold(path) != workspace.Fold(own) {
				return fault.New(fault.FileExists, "%s is the same frame as %s would be", path, filepath.Base(own)).WithHint("Choose another output.")
			} else if err := p.claim(path); err != nil {
				return err
			}
		}
	}
	if kept != nil {
		p.Notes.Add("The frames %s of %s were there before, and are left as they were.", level.Ranges(kept), filepath.Base(sequence))
	}
	return view.Err()
}

func (p *publisher) write(path string, out command.Output) (err error) {
	if out.Path, err = p.workspace.Resolve(path); err != nil {
		return err
	}
	out.Overwrite = p.overwrite
	file, err := p.call.WriteFile(out)
	const mostListed = 12
	if len(p.Files) == mostListed {
		p.Files, p.Unlisted = p.Files[:mostListed-1], p.Unlisted+1
	}
	p.Files = append(p.Files, file)
	return err
}

// copy publishes a file that was verified on the stage.
func (p *publisher) copy(path, staged string) error {
	return p.write(path, command.Output{Write: func(w io.Writer) error {
		file, err := os.Open(staged)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, file)
		return err
	}})
}

func counted(verb string, index, count int) string {
	return fmt.Sprintf("%s %d of %d", verb, index+1, count)
}
