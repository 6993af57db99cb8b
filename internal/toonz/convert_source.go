package toonz

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/toonz/compose"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/intact"
	"github.com/easel/easel/internal/toonz/level"
)

// source is a level that a caller named.
type source struct {
	view *disk.View
	path string
	// drawings are in order.
	drawings []drawingFile
}

// drawingFile is a drawing and the file that holds it, alone or with others.
type drawingFile struct {
	level.Drawing
	path string
}

// openSource lists a level's drawings. Unlike OpenToonz, it takes a file's own name, such as IMG_2041.jpg, to mean
// that file alone.
func (t *Toolset) openSource(call *command.Call, view *disk.View, given command.Path) (*source, error) {
	s := &source{view: view, path: given.String()}
	dir, name := filepath.Split(s.path)
	file, size, err := view.Open(s.path)
	if err == nil {
		defer file.Close()
		drawings := []level.Drawing{level.Unnumbered}
		if holdsMany(name) {
			if drawings, err = intact.Drawings(file, size, name); err != nil {
				return nil, fault.About(s.path, err)
			}
		}
		for _, drawing := range drawings {
			s.drawings = append(s.drawings, drawingFile{drawing, s.path})
		}
		if s.drawings == nil {
			return nil, fault.New(fault.InvalidState, "%s has no drawings", s.path).WithHint("Give a level that has been drawn in.")
		}
		return s, nil
	}
	if fault.CodeOf(err) != fault.FileNotFound {
		return nil, err
	}
	// The looser rule also finds walk.v2_0001.png for walk.v2_.png.
	folder, naming := view.Folder(filepath.Clean(dir)), level.Naming{Custom: true, Letters: 1}
	sequence := folder.Level(name, naming)
	if sequence == nil || !level.IsSequence(name) {
		for _, separator := range []string{".", "_"} {
			if meant := folder.Level(level.Stem(name)+separator+filepath.Ext(name), naming); meant != nil {
				return nil, fault.From(err).WithHint("Did you mean the sequence %s?", meant.Path())
			}
		}
		return nil, err
	}
	for i, drawing := range sequence.Drawings {
		s.drawings = append(s.drawings, drawingFile{drawing, filepath.Join(folder.Path, sequence.Files[i].Name)})
	}
	slices.SortStableFunc(s.drawings, func(a, b drawingFile) int { return a.Compare(b.Drawing) })
	for i, d := range s.drawings[1:] {
		if before := s.drawings[i]; before.Drawing == d.Drawing {
			return nil, fault.New(fault.Ambiguous, "%s and %s are the same drawing", before.path, d.path).WithHint("Rename or remove one of them.")
		}
	}
	return s, call.Err()
}

func holdsMany(name string) bool {
	extension := level.Extension(name)
	return extension == "tlv" || extension == "pli"
}

// needsToonz reports whether only OpenToonz reads the level.
func (s *source) needsToonz() bool {
	return slices.Contains([]string{"tlv", "pli", "svg", "tga", "exr", "sgi", "rgb"}, level.Extension(s.path))
}

func (s *source) ids() []level.Drawing {
	ids := make([]level.Drawing, len(s.drawings))
	for i, d := range s.drawings {
		ids[i] = d.Drawing
	}
	return ids
}

// stage checks the level's files and copies them to a folder, where nothing can misread their names or write beside
// the originals. It returns the level's name there.
func (s *source) stage(ctx context.Context, dir string) (string, error) {
	name := "level." + level.Extension(s.path)
	if holdsMany(name) || s.drawings[0].Drawing == level.Unnumbered {
		return name, stageIntact(s.view, s.drawings[0].path, filepath.Join(dir, name))
	}
	name = sequenceName(name)
	for _, d := range s.drawings {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		if err := stageIntact(s.view, d.path, filepath.Join(dir, numbered(name, d.Drawing))); err != nil {
			return "", err
		}
	}
	return name, nil
}

// stagePalette copies the palette without which a Toonz raster level comes out in the wrong colours.
func (s *source) stagePalette(dir string) error {
	path := palettePath(s.path)
	_, err := s.view.Parse(path)
	if fault.CodeOf(err) == fault.FileNotFound {
		return fault.New(fault.MissingResources, "the level's colours are in %s, which is missing", path).WithHint("Put the palette beside the level, under that name.")
	} else if err != nil {
		return err
	}
	return stageIntact(s.view, path, filepath.Join(dir, "level.tpl"))
}

// stageIntact copies a file in the workspace to the stage, unless it is damaged.
func stageIntact(view *disk.View, from, to string) error {
	return restage(view, from, to, func(w io.Writer, file *io.SectionReader) error {
		err := intact.Check(file, file.Size(), from)
		if err == nil {
			_, err = io.Copy(w, file)
		}
		return err
	})
}

// restage makes a file on the stage from one in the workspace.
func restage(view *disk.View, from, to string, write func(io.Writer, *io.SectionReader) error) error {
	file, size, err := view.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := create(to, func(w io.Writer) error { return write(w, io.NewSectionReader(file, 0, size)) }); err != nil {
		return fault.About(from, err)
	}
	return nil
}

// create writes a file on the stage.
func create(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := write(file); err != nil {
		return err
	}
	return file.Close()
}

// readPicture decodes a file in the workspace, upright and in sRGB.
func (t *Toolset) readPicture(ctx context.Context, view *disk.View, path string, notes *host.Notes) (*pixel.Image, error) {
	confined, err := t.Workspace.Resolve(path)
	if err != nil {
		return nil, err
	}
	picture, err := host.ReadPicture(ctx, t.Workspace, confined, t.Limits, t.Limits.CheckMemory)
	if err != nil {
		return nil, err
	}
	for _, note := range picture.Notes {
		notes.Add("%s", note)
	}
	if picture.Profile != nil {
		notes.Add("Colours were converted to sRGB, since OpenToonz ignores profiles.")
	}
	m := picture.Image
	if picture.Format == codec.TIFF && m.Layout().Alpha && undeclaredAlpha(view, path) {
		if m, err = compose.Straightened(ctx, m); err != nil {
			return nil, err
		}
	}
	return compose.InSRGB(ctx, m, picture.Profile)
}

func undeclaredAlpha(view *disk.View, path string) bool {
	file, size, err := view.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return intact.UndeclaredAlpha(file, size)
}
