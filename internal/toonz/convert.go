package toonz

import (
	"cmp"
	"context"
	"image"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/intact"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/program"
)

type convertArgs struct {
	Path      command.Path `json:"path" required:"true"`
	Output    command.Path `json:"output" doc:".png, .tif, .jpg, .tga or .tlv. Default: PNGs."`
	From      *int         `json:"from" doc:"First drawing."`
	To        *int         `json:"to"`
	Width     int          `json:"width" range:"1,"`
	Overwrite bool         `json:"overwrite"`
}

type convertResult struct {
	written
	// The size is the first drawing's.
	Width    int    `json:"width"`
	Height   int    `json:"height"`
	Frames   int    `json:"frames"`
	Drawings string `json:"drawings"`
}

// conversion is one call of toonz_convert. OpenToonz reads and writes the formats that only it knows, and Easel does
// the rest, since tconverter's scaling misses the width and its copies lose depth.
type conversion struct {
	*publisher
	tools  *Toolset
	source *source
	stage  *program.Stage
	width  int
	size   image.Point
}

// reader yields a level's drawings by index.
type reader func(ctx context.Context, index int) (*pixel.Image, error)

func (t *Toolset) convert(call *command.Call, a convertArgs) (any, error) {
	extension, err := outputExtension(a.Output, "png", "tif", "tiff", "jpg", "jpeg", "tga", "tlv")
	if err != nil {
		return nil, err
	}
	c := conversion{publisher: t.publisher(call, a.Overwrite), tools: t, width: a.Width}
	if c.source, err = t.openSource(call, disk.New(call, t.Workspace, t.Limits), a.Path); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.source.keep(a.From, a.To), t.Limits.CheckSize(image.Pt(a.Width, 1))); err != nil {
		return nil, err
	}
	if c.Path = a.Output.String(); extension == "" {
		if c.Path, err = c.inFolder(a.Output, a.Path.String(), ".png"); err != nil {
			return nil, err
		}
	}
	if err := c.claimOutput(); err != nil {
		return nil, err
	}
	if c.stage, err = t.Programs.NewStage(); err != nil {
		return nil, err
	}
	defer c.stage.Close()
	read, err := c.reader(job.Span(call, 0, 0.5))
	if err != nil {
		return nil, err
	}
	if ctx := job.Span(call, 0.5, 1); extension == "tga" || extension == "tlv" {
		err = c.writeWithToonz(ctx, read)
	} else {
		err = c.writePictures(ctx, read)
	}
	return convertResult{c.written, c.size.X, c.size.Y, len(c.source.drawings), level.Ranges(c.source.ids())}, err
}

// keep narrows the level to a range of drawings.
func (s *source) keep(from, to *int) error {
	all := level.Ranges(s.ids())
	s.drawings = slices.DeleteFunc(s.drawings, func(d drawingFile) bool {
		number := d.Number
		if d.Drawing == level.Unnumbered {
			number = 1
		}
		return from != nil && number < *from || to != nil && number > *to
	})
	if len(s.drawings) == 0 {
		return fault.New(fault.OutOfRange, "%s has no drawing between from and to", s.path).WithHint("Its drawings are: %s.", all)
	}
	return nil
}

func palettePath(tlv string) string { return strings.TrimSuffix(tlv, filepath.Ext(tlv)) + ".tpl" }

func (c *conversion) claimOutput() error {
	still := c.source.drawings[0].Drawing == level.Unnumbered
	switch {
	case level.Extension(c.Path) == "tlv" && level.Extension(c.source.path) == "tlv":
		return fault.New(fault.Unsupported, "converting a Toonz raster level to another would lose its paint").WithHint("Convert it to PNG, or copy it with toonz_collect.")
	case level.Extension(c.Path) == "tlv":
		return cmp.Or(c.claim(c.Path), c.claim(palettePath(c.Path)))
	case still && !level.IsSequence(filepath.Base(c.Path)):
		return c.claim(c.Path)
	case still:
		return fault.New(fault.InvalidArgument, "%s is one picture, but the output names a sequence", c.source.path).WithHint("Leave out the dot or underscore before the extension.")
	}
	c.Path = sequenceName(c.Path)
	return c.claimSequence(c.Path, c.source.ids())
}

func (c *conversion) reader(ctx context.Context) (reader, error) {
	if !c.source.needsToonz() {
		return func(ctx context.Context, i int) (*pixel.Image, error) {
			return c.tools.readPicture(ctx, c.source.view, c.source.drawings[i].path, &c.Notes)
		}, nil
	}
	dir, err := c.stage.Folder()
	if err != nil {
		return nil, err
	}
	name, err := c.source.stage(ctx, dir)
	if err == nil && level.KindOf(name) == level.ToonzRaster {
		err = c.source.stagePalette(dir)
	}
	if err != nil {
		return nil, err
	}
	if level.KindOf(name) == level.Vector {
		return c.drawVectors(ctx, dir, name)
	}
	output, ids := "drawing..png", c.source.ids()
	if ids[0] == level.Unnumbered {
		output = "drawing.png"
	}
	job.Part(ctx, 0, 1, "Reading the level")
	if dir, err = c.stage.Convert(ctx, filepath.Join(dir, name), output, ids); err != nil {
		return nil, err
	}
	return func(ctx context.Context, i int) (*pixel.Image, error) {
		m, err := program.Decode(ctx, filepath.Join(dir, numbered(output, ids[i])), c.limits.CheckSize)
		return m, unusable(ids[i], err)
	}, nil
}

// unusable blames tconverter for a file that it should have written.
func unusable(drawing level.Drawing, err error) error {
	if code := fault.CodeOf(err); err == nil || code == fault.Cancelled || code == fault.LimitExceeded {
		return err
	}
	return fault.New(fault.InvalidOutput, "tconverter reported no failure, but left no usable drawing %s: %w", drawing, err).
		WithHint("Check that OpenToonz itself can open the level.")
}

// sized reads a drawing at the width that was asked for.
func (c *conversion) sized(ctx context.Context, read reader, i int) (*pixel.Image, error) {
	ctx = job.Part(ctx, i, len(c.source.drawings), counted("Converting drawing", i, len(c.source.drawings)))
	m, err := read(ctx, i)
	if err != nil {
		return nil, err
	}
	size := m.Bounds().Size()
	if c.width != 0 && c.width != size.X {
		size = image.Pt(c.width, max(int(math.Round(float64(size.Y)*float64(c.width)/float64(size.X))), 1))
		if err := c.limits.CheckPicture(size, m.Layout()); err != nil {
			return nil, err
		}
		m, err = resample.Transform(ctx, pixel.Extend(m, m.Bounds(), pixel.AllSides), host.Scaling(m.Bounds().Size(), size), image.Rectangle{Max: size})
	}
	c.size = cmp.Or(c.size, size)
	return m, err
}

func (c *conversion) writePictures(ctx context.Context, read reader) error {
	format, err := codec.ExportFormat(c.Path)
	for i := 0; i < len(c.source.drawings) && err == nil; i++ {
		var m *pixel.Image
		if m, err = c.sized(ctx, read, i); err == nil {
			err = c.picture(numbered(c.Path, c.source.drawings[i].Drawing), m, format)
		}
	}
	return err
}

// picture publishes an image.
func (p *publisher) picture(path string, m *pixel.Image, format codec.Format) error {
	if format == codec.TIFF && m.Layout().Alpha {
		p.Notes.Add("The TIFF's alpha is straight. In OpenToonz, set Premultiply in its level's settings.")
	}
	return p.write(path, command.Output{
		Write: func(w io.Writer) error {
			// The encoder's own progress would bury that of the drawings.
			report, err := codec.Encode(job.Span(p.call, 0, 0), w, m, codec.Options{Format: format})
			for _, note := range report.Notes {
				p.Notes.Add("%s", note)
			}
			return err
		},
		Validate: func(r io.ReaderAt, size int64) error {
			if header, err := codec.Probe(r, size); err != nil || header.Size != m.Bounds().Size() {
				return fault.New(fault.Internal, "a picture of %v was written, but reads back as %v (%v)", m.Bounds().Size(), header.Size, err)
			}
			return nil
		},
	})
}

func (c *conversion) writeWithToonz(ctx context.Context, read reader) error {
	dir, err := c.stage.Folder()
	if err != nil {
		return err
	}
	ids, input := c.source.ids(), filepath.Join(dir, "drawing..png")
	if ids[0] == level.Unnumbered {
		ids[0] = level.Drawing{Number: 1}
	}
	toTLV := level.Extension(c.Path) == "tlv"
	for i, id := range ids {
		m, err := c.sized(ctx, read, i)
		if err != nil {
			return err
		}
		if size := m.Bounds().Size(); toTLV && size != c.size {
			return fault.New(fault.Unsupported, "drawing %s is %v and the first is %v, but a Toonz raster level has one size", id, size, c.size).
				WithHint("Convert a range of drawings that have one size.")
		}
		if err := create(numbered(input, id), func(w io.Writer) error {
			_, err := codec.Encode(ctx, w, m, codec.Options{Format: codec.PNG})
			return err
		}); err != nil {
			return err
		}
	}
	if toTLV {
		return c.writeTLV(ctx, input, ids)
	}
	const output = "result..tga"
	dir, err = c.stage.Convert(ctx, input, output, ids)
	for i := 0; i < len(ids) && err == nil; i++ {
		staged := filepath.Join(dir, numbered(output, ids[i]))
		if err = unusable(ids[i], program.Inspect(staged, intact.Check)); err == nil {
			err = c.copy(numbered(c.Path, c.source.drawings[i].Drawing), staged)
		}
	}
	return err
}

func (c *conversion) writeTLV(ctx context.Context, input string, ids []level.Drawing) error {
	dir, err := c.stage.Convert(ctx, input, "result.tlv", ids)
	if err != nil {
		return err
	}
	staged := filepath.Join(dir, "result.tlv")
	err = program.Inspect(staged, func(r io.ReaderAt, size int64, name string) error {
		found, err := intact.Drawings(r, size, name)
		if err == nil && !slices.Equal(found, ids) {
			err = fault.New(fault.InvalidOutput, "the level has the drawings %s, not %s", level.Ranges(found), level.Ranges(ids))
		}
		return err
	})
	if err := unusable(ids[0], cmp.Or(err, program.Inspect(palettePath(staged), intact.Check))); err != nil {
		return err
	}
	c.Notes.Add("tconverter turns darkness into black ink, ready for painting. Colours are not kept.")
	if err := c.copy(c.Path, staged); err != nil {
		return err
	}
	return c.copy(palettePath(c.Path), palettePath(staged))
}
