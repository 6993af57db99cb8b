package graphite

import (
	"context"
	"fmt"
	"image"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/graphite/graph"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/look"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/workspace"
	"github.com/easel/easel/internal/workspace/userpath"
)

type renderArgs struct {
	subject
	target
	finish
	SaveDocument bool `json:"save_document" doc:"Also write a .graphite file."`
	Preview      bool `json:"preview" doc:"Also show it."`
}

// rendered describes a file. Its format, size and frames are read back from it.
type rendered struct {
	workspace.File
	Format  codec.Format `json:"format"`
	Width   int          `json:"width"`
	Height  int          `json:"height"`
	Frames  int          `json:"frames,omitempty"`
	Seconds float64      `json:"duration,omitempty"`
	provenance
	Template     string          `json:"template,omitempty"`
	Params       map[string]any  `json:"params,omitempty"`
	Milliseconds int64           `json:"render_ms"`
	Document     *workspace.File `json:"saved_document,omitempty"`
	Notes        []string        `json:"notes,omitempty"`
}

func (s *Toolset) renderTool() *command.Tool {
	return command.Define(command.Info{
		Name: "graphite_render", Title: "Render procedural art", Level: config.External, Worst: config.Destructive,
		Description: "Render procedural art to a file, from one of template, graph, source and path. The size is the " +
			"artboard's unless given. frames or duration make a GIF. layer_add takes the file.",
	}, func(call *command.Call, a renderArgs) (any, error) {
		r, err := s.settle(a.target, a.finish)
		if err != nil {
			return nil, err
		}
		d, err := s.load(a.subject)
		if err != nil {
			return nil, err
		}
		if a.SaveDocument && d.Finished() && !a.Path.IsZero() {
			return nil, invalid("Leave save_document out.", "save_document means nothing for a file that is a .graphite document already")
		}
		w, err := s.prepare(call, d, r, a.Params)
		if err != nil {
			return nil, err
		}
		if a.Preview {
			w.shows = mostShown
		}
		if err := w.write(call, call, d.name); err != nil {
			return nil, err
		}
		if a.SaveDocument {
			err = w.saveDocument(call)
		}
		if err == nil && a.Preview {
			err = w.show(call)
		}
		return w.result, err
	})
}

// mostShown is the number of a GIF's frames in its preview.
const mostShown = 12

// work carries out a plan.
type work struct {
	*Toolset
	*plan
	result rendered
	// shows is the most frames to keep for a preview: a still in picture, and several on sheet.
	shows   int
	picture *pixel.Image
	sheet   *look.Contact
	// varied and seeThrough say that some frame has more than one colour, or some transparency.
	varied, seeThrough atomic.Bool
}

// prepare refuses all that can be refused without drawing.
func (s *Toolset) prepare(ctx context.Context, d *design, r request, params map[string]any) (*work, error) {
	p, err := r.expand(d, params)
	if err != nil {
		return nil, err
	}
	problems := s.problems(ctx, p.doc, r.Engine)
	if err := graph.Refusal(problems); err != nil {
		return nil, err
	}
	const mostWarnings = 5
	// A file from the editor often has spare nodes and shapes, which are no news.
	problems = slices.DeleteFunc(problems, func(p graph.Problem) bool {
		return d.Finished() && (p.Code == graph.UnusedNode || p.Code == graph.Unpainted)
	})
	for _, warning := range problems[:min(len(problems), mostWarnings)] {
		p.notes.Add("%s", warning.Message)
	}
	if r.Transparent {
		p.doc.ClearArtboards()
	}
	if err := s.frame(p); err != nil {
		return nil, err
	}
	return &work{Toolset: s, plan: p, result: rendered{Template: d.template, Params: p.params}}, s.time(p)
}

// write makes the file, and names it after stem if no output was given. ctx is the call, or a part of it.
func (w *work) write(ctx context.Context, call *command.Call, stem string) (err error) {
	start, path := time.Now(), w.Output.Path
	w.result.provenance, err = w.onEngine(ctx, w.doc, w.Engine, func(engine program) (err error) {
		if path.IsZero() {
			if path, err = call.OutputPath(stem, w.Format.Extension()); err != nil {
				return err
			}
		}
		w.result.Notes = nil
		w.result.File, err = call.WriteFile(command.Output{
			Path: path, Overwrite: w.Overwrite, Validate: w.readBack,
			Write: func(file io.Writer) error { return w.encode(ctx, file, engine) },
		})
		w.result.Notes = slices.Concat(w.notes, w.result.Notes, engine.Notes())
		return err
	})
	w.result.Milliseconds = time.Since(start).Milliseconds()
	return err
}

func (w *work) encode(ctx context.Context, file io.Writer, engine program) (err error) {
	drawn := true
	switch w.Format {
	case codec.GIF:
		err = w.encodeGIF(ctx, file, engine)
	case svg:
		drawn, err = w.encodeSVG(ctx, file, engine)
	default:
		err = w.encodeStill(ctx, file, engine)
	}
	if drawn {
		w.result.Notes = append(w.result.Notes, w.surprises()...)
	}
	return err
}

// surprises are what a caller who does not look at the picture would not expect of it.
func (w *work) surprises() (notes []string) {
	if !w.varied.Load() && w.result.Template == "" {
		notes = append(notes, "The picture is blank or all one colour. Shapes need Fill or Stroke, and are centred on the top left corner until a Transform moves them.")
	}
	if w.Transparent && w.Background == nil && !w.seeThrough.Load() {
		notes = append(notes, "Nothing is transparent, since the art covers the whole picture.")
	}
	if w.Format == codec.GIF && w.seeThrough.Load() {
		notes = append(notes, "A GIF's pixels are either clear or opaque, so edges are hard. Give background for smooth ones.")
	}
	return notes
}

// observe takes note of a frame.
func (w *work) observe(m *pixel.Image) {
	if m.Layout().Alpha {
		w.seeThrough.Store(true)
	}
	if !w.varied.Load() && !m.Equal(pixel.Solid(m.Bounds(), m.Layout(), m.At(0, 0))) {
		w.varied.Store(true)
	}
}

// encodeSVG also draws it small, to be shown or, if that is quick, only to be checked.
func (w *work) encodeSVG(ctx context.Context, file io.Writer, engine program) (drawn bool, err error) {
	_, slow := engine.(external)
	if err = engine.SVG(ctx, w.view, w.Time, file); err != nil || w.shows == 0 && (slow || w.result.Template != "" && !w.Transparent) {
		return false, err
	}
	small, size := w.view, host.Fit(w.size(), image.Pt(look.Size, look.Size))
	small.Width, small.Height = size.X, size.Y
	small.Scale *= max(float64(size.X)/float64(w.view.Width), float64(size.Y)/float64(w.view.Height))
	if w.picture, err = engine.Render(ctx, small, w.Time); err == nil {
		w.observe(w.picture)
	} else if w.shows == 0 {
		// An SVG may hold more than can be drawn.
		return false, ctx.Err()
	}
	return err == nil, err
}

func (w *work) encodeStill(ctx context.Context, file io.Writer, engine program) error {
	m, err := w.draw(job.Part(ctx, 0, 2, "Rendering"), engine, 0)
	if err != nil {
		return err
	}
	report, err := codec.Encode(job.Part(ctx, 1, 2, "Encoding"), file, m, codec.Options{Format: w.Format, Quality: w.Quality})
	w.result.Notes = append(w.result.Notes, report.Notes...)
	if w.picture = m; err == nil && w.shows > 0 && w.Format == codec.JPEG {
		w.picture, err = matte(ctx, m, &host.Color{255, 255, 255, 255})
	}
	return err
}

func (w *work) secondsAt(frame int) float64 { return w.Time + float64(frame)/w.FPS }

func (w *work) draw(ctx context.Context, engine program, frame int) (*pixel.Image, error) {
	m, err := engine.Render(ctx, w.view, w.secondsAt(frame))
	if err == nil {
		m, err = matte(ctx, m, w.Background)
	}
	if err == nil {
		w.observe(m)
	}
	return m, err
}

func matte(ctx context.Context, m *pixel.Image, background *host.Color) (*pixel.Image, error) {
	if background == nil || !m.Layout().Alpha {
		return m, nil
	}
	return pixel.Render(ctx, look.Matted(m, background), m.Bounds())
}

func (w *work) encodeGIF(ctx context.Context, file io.Writer, engine program) error {
	shown := look.Spread(w.Frames, w.shows)
	if len(shown) > 1 {
		w.sheet = look.NewContact(len(shown), w.size())
	}
	still := sync.OnceValues(func() (*pixel.Image, error) { return w.draw(ctx, engine, 0) })
	var started atomic.Int64
	animation := codec.Animation{Size: w.size(), Frames: w.Frames, FPS: w.FPS}
	animation.Frame = func(ctx context.Context, frame int) (m *pixel.Image, err error) {
		if job.Part(ctx, int(started.Add(1))-1, w.Frames, "Rendering frames"); w.moves {
			m, err = w.draw(ctx, engine, frame)
		} else {
			m, err = still()
		}
		if err != nil {
			return nil, err
		}
		if cell := slices.Index(shown, frame); cell >= 0 && w.sheet != nil {
			err = w.sheet.Put(ctx, cell, m, fmt.Sprintf("%.2f s", w.secondsAt(frame)))
		} else if cell >= 0 {
			w.picture = m
		}
		return m, err
	}
	w.result.Seconds = animation.Seconds()
	return codec.EncodeGIF(ctx, file, animation)
}

func (w *work) readBack(file io.ReaderAt, bytes int64) (err error) {
	header := codec.Header{Format: svg}
	if w.Format == svg {
		var width, height float64
		width, height, err = codec.MeasureSVG(io.NewSectionReader(file, 0, bytes))
		header.Size = image.Pt(int(width), int(height))
	} else {
		header, err = codec.Probe(file, bytes)
	}
	if err == nil && header.Format == codec.GIF {
		w.result.Frames, err = codec.CountGIFFrames(file, bytes)
	}
	if err != nil || header.Format != w.Format || header.Size != w.size() || w.result.Frames != w.Frames {
		return fault.New(fault.Internal, "a %s of %v was written, but reads back as a %s of %v with %d frames (%v)", w.Format, w.size(), header.Format, header.Size, w.result.Frames, err)
	}
	w.result.Format, w.result.Width, w.result.Height = header.Format, header.Size.X, header.Size.Y
	return nil
}

func (w *work) saveDocument(call *command.Call) (err error) {
	const extension = ".graphite"
	var path workspace.Path
	if beside := w.result.Path; w.Output.IsZero() {
		path, err = call.OutputPath(userpath.Stem(beside), extension)
	} else {
		path, err = w.Workspace.Resolve(strings.TrimSuffix(beside, filepath.Ext(beside)) + extension)
	}
	if err != nil {
		return err
	}
	text, err := w.doc.Marshal()
	if err == nil {
		_, err = document.Parse(text)
	}
	if err != nil {
		return err
	}
	file, err := call.WriteFile(command.Output{Path: path, Overwrite: w.Overwrite, Write: func(file io.Writer) error {
		_, err := file.Write(text)
		return err
	}})
	w.result.Document = &file
	return err
}

func (w *work) show(call *command.Call) error {
	if w.sheet != nil {
		return w.sheet.Attach(call, w.Fonts)
	}
	_, err := look.Show(call, w.picture, look.Size)
	return err
}
