package toonz

import (
	"context"
	"image"
	"io"
	"path/filepath"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/look"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/program"
)

func (t *Toolset) renderTools() []*command.Tool {
	return []*command.Tool{
		command.Define(command.Info{
			Name: "toonz_preview", Title: "Preview a scene", Level: config.External,
			Description: "Look at a frame of an OpenToonz scene or, without frame, a contact sheet. Writes no file.",
		}, t.preview),
		command.Define(command.Info{
			Name: "toonz_render", Title: "Render a scene", Level: config.External, Worst: config.Destructive,
			Description: "Render an OpenToonz scene to frames or a movie. Defaults are the scene's.",
		}, t.render),
		command.Define(command.Info{
			Name: "toonz_convert", Title: "Convert a level", Level: config.External, Worst: config.Destructive,
			Description: "Convert an OpenToonz level: .tlv, .pli, picture or sequence (a..png, a_.tga).",
		}, t.convert),
		command.Define(command.Info{
			Name: "toonz_compose", Title: "Compose a scene", Level: config.External, Worst: config.Destructive,
			Description: "Animate pictures as a new OpenToonz scene. Pixels from the top left, degrees clockwise, frames from 1. " +
				"A key's x,y place the centre of a layer (at rest: its top left at 0,0) or of the view; omitted values stay. Layers do not follow the camera.",
		}, t.compose),
	}
}

type renderArgs struct {
	Path        command.Path `json:"path" required:"true"`
	Output      command.Path `json:"output" doc:"x.png or x.tif (gives x.0001.png), x.mp4, x.gif. Default: PNGs."`
	From        int          `json:"from" range:"1,"`
	To          int          `json:"to" range:"1,"`
	Step        int          `json:"step" range:"1,"`
	Shrink      int          `json:"shrink" range:"1," doc:"Divides the size: 2 is half."`
	SkipMissing bool         `json:"skip_missing" doc:"Leave missing levels blank."`
	Overwrite   bool         `json:"overwrite"`
}

type renderResult struct {
	written
	Format string  `json:"format"`
	Width  int     `json:"width"`
	Height int     `json:"height"`
	Frames int     `json:"frames"`
	From   int     `json:"from"`
	To     int     `json:"to"`
	Step   int     `json:"step"`
	FPS    float64 `json:"fps"`
	Sound  bool    `json:"sound,omitempty"`
}

// rendering is one call of toonz_render.
type rendering struct {
	*publisher
	scene *renderable
	shot  program.Shot
	stage *program.Stage
}

func (t *Toolset) render(call *command.Call, a renderArgs) (any, error) {
	extension, err := outputExtension(a.Output, "png", "tif", "tiff", "mp4", "gif")
	if err != nil {
		return nil, err
	}
	r := rendering{publisher: t.publisher(call, a.Overwrite)}
	if r.scene, err = t.renderable(call, a.Path, a.SkipMissing, &r.Notes); err != nil {
		return nil, err
	}
	r.shot, r.Path = r.scene.shot(a), a.Output.String()
	if err := r.shot.Check(); err != nil {
		return nil, err
	}
	if err := t.Limits.CheckSize(r.shot.Size()); err != nil {
		return nil, err
	}
	if _, err := t.Programs.Find(program.Composer); err != nil {
		return nil, err
	}
	if extension == "" {
		if r.Path, err = r.inFolder(a.Output, a.Path.String(), ".png"); err != nil {
			return nil, err
		}
	}
	if r.stage, err = t.Programs.NewStage(); err != nil {
		return nil, err
	}
	defer r.stage.Close()

	size, sound := r.shot.Size(), false
	switch extension {
	case "mp4":
		var movie program.Movie
		if _, err = t.Programs.Find(program.FFmpeg); err == nil {
			movie, err = r.mp4()
		}
		size, sound = movie.EncodedSize(), movie.Clips != nil
	case "gif":
		err = r.gif()
	case "tif", "tiff":
		r.shot.Format = codec.TIFF
		r.Notes.Add("These are OpenToonz's own TIFFs, whose colours are multiplied by alpha though they do not say so.")
		err = r.sequence()
	default:
		err = r.sequence()
	}
	format := string(r.shot.Format)
	if extension == "mp4" || extension == "gif" {
		format = extension
	}
	last := r.shot.From + (r.shot.Count()-1)*r.shot.Step
	return renderResult{r.written, format, size.X, size.Y, r.shot.Count(), r.shot.From, last, r.shot.Step, r.fps(), sound}, err
}

// fps keeps the scene's pace when frames are skipped.
func (r *rendering) fps() float64 { return r.scene.fps / float64(r.shot.Step) }

func (r *rendering) frames() ([]program.Frame, error) {
	return r.scene.render(job.Span(r.call, 0, 0.9), r.stage, r.shot)
}

func (r *rendering) finishing() context.Context { return job.Span(r.call, 0.9, 1) }

func (r *rendering) sequence() error {
	r.Path = sequenceName(r.Path)
	eyes := []string{r.Path}
	if r.shot.Stereo {
		at := len(r.Path) - len(filepath.Ext(r.Path)) - 1
		eyes = []string{r.Path[:at] + "_l" + r.Path[at:], r.Path[:at] + "_r" + r.Path[at:]}
		r.Path = eyes[0]
		r.Notes.Add("The scene is stereoscopic. The right eye's frames are %s.", eyes[1])
	}
	drawings := make([]level.Drawing, r.shot.Count())
	for i := range drawings {
		drawings[i].Number = r.shot.From + i*r.shot.Step
	}
	for _, eye := range eyes {
		if err := r.claimSequence(eye, drawings); err != nil {
			return err
		}
	}
	frames, err := r.frames()
	if err != nil {
		return err
	}
	ctx := r.finishing()
	for i, frame := range frames {
		job.Part(ctx, i, len(frames), counted("Saving frame", i, len(frames)))
		for side, eye := range eyes {
			if err := r.copy(numbered(eye, drawings[i]), []string{frame.Path, frame.Right}[side]); err != nil {
				return err
			}
		}
	}
	return nil
}

// movieFrames renders for an output that is one file.
func (r *rendering) movieFrames() ([]program.Frame, error) {
	if err := r.claim(r.Path); err != nil {
		return nil, err
	}
	if r.shot.Stereo {
		r.Notes.Add("The scene is stereoscopic, and this is the left eye.")
	}
	return r.frames()
}

func (r *rendering) mp4() (movie program.Movie, err error) {
	movie = program.Movie{Size: r.shot.Size(), FPS: r.fps(), Matte: r.scene.background, Clips: r.scene.clips(r.shot.From)}
	if movie.EncodedSize() != movie.Size {
		r.Notes.Add("Players need even sides, so a line of the background was added to the picture's %d×%d.", movie.Size.X, movie.Size.Y)
	}
	if movie.Frames, err = r.movieFrames(); err != nil {
		return movie, err
	}
	staged, err := r.stage.Encode(r.finishing(), movie)
	if err != nil {
		return movie, err
	}
	return movie, r.copy(r.Path, staged)
}

func (r *rendering) gif() error {
	if count := r.shot.Count(); count > r.limits.GIFFrames {
		return fault.New(fault.LimitExceeded, "%d frames are over the limit of %d for a GIF", count, r.limits.GIFFrames).
			WithHint("Give a shorter range or a larger step, render an MP4, or ask the user to raise limits.gif_frames.")
	}
	if r.fps() > codec.GIFMaxFPS {
		return fault.New(fault.OutOfRange, "a GIF plays at most %d frames a second, not %g", codec.GIFMaxFPS, r.fps()).WithHint("Give a larger step, or render an MP4.")
	}
	frames, err := r.movieFrames()
	if err != nil {
		return err
	}
	if r.scene.clips(r.shot.From) != nil {
		r.Notes.Add("A GIF has no sound. An MP4 would have the scene's.")
	}
	matted := func(ctx context.Context, i int) (*pixel.Image, error) {
		m, err := program.Decode(ctx, frames[i].Path, r.limits.CheckSize)
		if err != nil {
			return nil, err
		}
		return pixel.Render(ctx, look.Matted(m, &r.scene.background), image.Rectangle{Max: r.shot.Size()})
	}
	return r.write(r.Path, command.Output{
		Write: func(w io.Writer) error {
			return codec.EncodeGIF(r.finishing(), w, codec.Animation{Size: r.shot.Size(), Frames: len(frames), FPS: r.fps(), Frame: matted})
		},
		Validate: func(file io.ReaderAt, size int64) error {
			count, err := codec.CountGIFFrames(file, size)
			if err == nil && count != len(frames) {
				err = fault.New(fault.Internal, "a GIF of %d frames was written, but reads back with %d", len(frames), count)
			}
			return err
		},
	})
}
