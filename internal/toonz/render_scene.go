package toonz

import (
	"cmp"
	"context"
	"image"
	"path/filepath"
	"slices"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/toonz/disk"
	"github.com/easel/easel/internal/toonz/health"
	"github.com/easel/easel/internal/toonz/level"
	"github.com/easel/easel/internal/toonz/program"
	"github.com/easel/easel/internal/toonz/project"
	"github.com/easel/easel/internal/toonz/scene"
	"github.com/easel/easel/internal/toonz/tnz"
)

// renderable is a scene that has all that it needs, but for the levels that the call does without.
type renderable struct {
	program.Scene
	tools  *Toolset
	view   *disk.View
	report *health.Report
	notes  *host.Notes
	holds  []tnz.Edit
	fps    float64
	// background is opaque: it is what a movie shows where the frames are transparent.
	background host.Color
}

func (t *Toolset) renderable(call *command.Call, path command.Path, skipMissing bool, notes *host.Notes) (*renderable, error) {
	checker := t.checker(call)
	report, err := checker.Check(path.String())
	if err != nil {
		return nil, err
	}
	passedOver, skipped, err := report.Refusal(skipMissing)
	if err != nil {
		return nil, err
	}
	if skipped != "" {
		notes.Add("Rendered without levels that the scene uses: %s.", skipped)
	}
	if passedOver != "" {
		notes.Add("No frame shows these, so nothing is lost without them: %s.", passedOver)
	}
	if plain := filepath.ToSlash(path.String()); tnz.CleanPath(plain) != plain || !scene.IsFile(plain) {
		return nil, fault.New(fault.Unsupported, "OpenToonz cannot open a scene at %s", path).
			WithHint("End its name in .tnz, and keep backslashes, and folders that end in a dot, out of its path.")
	}
	s := report.Scene
	r := &renderable{tools: t, view: checker.View, report: report, notes: notes, fps: s.Output.FPS, background: host.Color{255, 255, 255, 255}}
	r.Scene = program.Scene{Path: path.String(), Frames: s.Frames, Camera: image.Pt(s.Camera.Width, s.Camera.Height), Stereo: s.Output.Stereoscopic}
	if s.Tahoma() {
		r.holds = s.Holds()
		notes.Add("Tahoma2D saved the scene, and OpenToonz rendered it. As by Tahoma2D's default, each drawing is held until the next cell or stop.")
	}
	r.noteLibrary()
	properties := s.Doc.Root().Child("properties")
	if color := properties.Child("bgColor"); color.Exists() {
		r.background = host.Color{uint8(color.Value(0).Int()), uint8(color.Value(1).Int()), uint8(color.Value(2).Int()), 255}
	}
	for output := range properties.Child("outputs").Children() {
		if stretch := output.Child("timestretch"); output.Attribute("name") == "main" && s.Output.Stretch > 0 {
			r.StretchFrom, r.StretchTo = float64(stretch.Value(0).Int()), float64(stretch.Value(1).Int())
			r.fps *= s.Output.Stretch
		}
	}
	for _, l := range s.Levels {
		r.OpenGL = r.OpenGL || l.Shown && (l.Kind == level.Vector || l.Kind == level.Mesh)
		r.Movies = r.Movies || l.Shown && slices.Contains([]string{"gif", "mp4", "webm", "webp", "apng", "mov", "3gp"}, level.Extension(l.Path))
	}
	r.OpenGL = r.OpenGL || slices.ContainsFunc(s.Effects, func(e scene.Effect) bool {
		return strings.HasPrefix(e.Type, "SHADER_") || e.Type == "STD_iwa_FlowPaintBrushFx"
	})
	return r, nil
}

// noteLibrary tells of the styles that the installed library lacks. Whether a drawing uses them is not known.
func (r *renderable) noteLibrary() {
	if lacking := r.tools.Programs.NotInLibrary(r.report.Library); lacking != nil {
		r.notes.Add("Palettes name styles that were not found in OpenToonz's library, so whatever is drawn in them is plain or absent: %s. "+
			"EASEL_TOONZ_STUFF names OpenToonz's stuff folder.", health.Few(lacking))
	}
}

// render returns the frames of one shot after another.
func (r *renderable) render(ctx context.Context, stage *program.Stage, shots ...program.Shot) (frames []program.Frame, err error) {
	staged := r.Scene
	if why := r.whyCopied(); why != "" {
		staged.Project = project.Text(r.report.Project)
		if staged.Text, err = r.copy(job.Quiet(ctx), stage, why); err != nil {
			return nil, err
		}
	}
	for _, shot := range shots {
		shot.Scene = staged
		more, err := stage.Render(ctx, shot)
		if err != nil {
			return nil, err
		}
		// Progress that began again would run backwards.
		frames, ctx = append(frames, more...), job.Quiet(ctx)
	}
	for _, frame := range frames {
		if m, err := program.Decode(job.Quiet(ctx), frame.Path, r.tools.Limits.CheckSize); err != nil || !m.Layout().Alpha || !m.Occupied().Empty() {
			return frames, err
		}
	}
	r.notes.Add("Nothing shows in any of these frames. The columns may be empty here, hidden, out of the camera's view, or not linked to the output.")
	return frames, nil
}

// shot takes from the scene's own settings what the call leaves out, and says so if that is not everything.
func (r *renderable) shot(a renderArgs) program.Shot {
	own, notes := r.report.Scene.Output, r.notes
	shot := program.Shot{
		Scene: r.Scene, From: cmp.Or(a.From, 1), To: cmp.Or(a.To, r.Length()),
		Step: cmp.Or(a.Step, own.Step), Shrink: cmp.Or(a.Shrink, own.Shrink), Format: codec.PNG,
	}
	if a.From == 0 && a.To == 0 && own.First > r.Frames {
		notes.Add("The scene's output settings start at frame %d, after its last, so all its frames were rendered.", own.First)
	} else if a.From == 0 && a.To == 0 && own.First > 0 && !r.Stretched() {
		shot.From, shot.To = own.First, min(own.Last, r.Frames)
		if shot.From > 1 || shot.To < r.Frames {
			notes.Add("The scene has %d frames, and its output settings choose %d to %d.", r.Frames, shot.From, shot.To)
		}
	}
	if r.Stretched() {
		notes.Add("The scene stretches its %d frames to %d, and frames are numbered after that.", r.Frames, r.Length())
	}
	if s := r.report.Scene; a.To == 0 && s.SavedFrames() > r.Frames && r.clips(1) != nil {
		notes.Add("The pictures end at frame %d, and so does the render, though the scene's sound goes on to frame %d.", r.Frames, s.SavedFrames())
	}
	if own.Multimedia != 0 {
		notes.Add("The scene's settings ask for a file for each column. These are whole frames.")
	}
	if own.Clapperboard > 0 {
		notes.Add("The scene's clapperboard is left out.")
	}
	return shot
}

// clips returns the sounds of the main xsheet, which are those that OpenToonz plays, timed from a frame.
func (r *renderable) clips(from int) (clips []program.Clip) {
	files := map[*scene.Level]string{}
	for _, resource := range r.report.Resources {
		if resource.Role == scene.Content && resource.Status == health.OK {
			files[resource.Level] = resource.Source.Path()
		}
	}
	s := r.report.Scene
	for i, element := range slices.Collect(s.Doc.Root().Child("xsheet", "columns").Children()) {
		if s.Columns[i].Kind != "sound" || s.Columns[i].Hidden {
			continue
		}
		cells := s.Columns[i].Cells
		for clip := range element.Children() {
			if clip.Name() != "SoundCells" || len(cells) == 0 {
				continue
			}
			seconds := func(value int) float64 { return clip.Value(value).Float() / s.Output.FPS }
			if path := files[cells[0].Level]; path != "" {
				clips = append(clips, program.Clip{
					Path: path, CutHead: seconds(0), CutTail: seconds(1), Start: seconds(2) - float64(from-1)/r.fps, Volume: element.Value(0).Float(),
				})
			}
			cells = cells[1:]
		}
	}
	return clips
}
