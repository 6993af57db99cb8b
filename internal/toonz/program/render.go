package program

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/toonz/project"
)

// Scene is what rendering has to know of a scene.
type Scene struct {
	// Path is absolute.
	Path string
	// Text, if set, is rendered in place of the file, in a project of which Project is the file.
	Text, Project []byte
	Frames        int
	Camera        image.Point
	Stereo        bool
	// StretchFrom and StretchTo make so many of the scene's frames last so many of the output's.
	StretchFrom, StretchTo float64
	// OpenGL is true if it has vectors, meshes or effects that need a display.
	OpenGL bool
	// Movies is true if it has levels that OpenToonz reads through ffmpeg.
	Movies bool
}

// Stretched reports whether the output's frames are not the scene's.
func (s Scene) Stretched() bool { return s.StretchFrom != s.StretchTo }

// Length is the number of frames in the output.
func (s Scene) Length() int {
	if s.Stretched() {
		return int(float64(s.Frames) / (s.StretchFrom / s.StretchTo))
	}
	return s.Frames
}

// Shot is a part of a scene to render. Frames count from 1.
type Shot struct {
	Scene
	From, To, Step, Shrink int
	// Format is PNG or TIFF.
	Format codec.Format
}

// Size is that of each frame, rounded up.
func (s Shot) Size() image.Point { return s.Camera.Add(image.Pt(s.Shrink-1, s.Shrink-1)).Div(s.Shrink) }

// Count is the number of frames.
func (s Shot) Count() int { return (s.To-s.From)/s.Step + 1 }

// Check refuses a shot on which tcomposer would wait for ever, or that it would quietly change.
func (s Shot) Check() error {
	switch length := s.Length(); {
	case length < 1:
		return fault.New(fault.InvalidState, "the scene is empty: no drawing is exposed in any frame").WithHint("Call toonz_inspect to see its columns.")
	case min(s.From, s.To) < 1 || max(s.From, s.To) > length:
		outside := s.To
		if s.From < 1 || s.From > length {
			outside = s.From
		}
		return fault.New(fault.OutOfRange, "the scene has no frame %d", outside).WithHint("Its frames are 1 to %d.", length)
	case s.From > s.To:
		return fault.New(fault.OutOfRange, "the range from %d to %d runs backwards", s.From, s.To).WithHint("Give a from that is not after to.")
	case s.Step < 1 || s.Shrink < 1:
		return fault.New(fault.OutOfRange, "the step is %d and the shrink %d", s.Step, s.Shrink).WithHint("Give 1 or more for both.")
	case s.Shrink > min(s.Camera.X, s.Camera.Y):
		return fault.New(fault.OutOfRange, "a shrink of %d leaves nothing of a camera of %d×%d", s.Shrink, s.Camera.X, s.Camera.Y)
	}
	return nil
}

// Frame is a rendered frame, verified and still on the stage.
type Frame struct {
	Number int
	Path   string
	// Right is the other eye's picture in a stereoscopic scene.
	Right string
}

// unconnected keeps tcomposer from reporting to whatever listens on the port of OpenToonz's window. Its option for
// another address is consumed before it is read, unless -range comes first, and the option comes last as its own
// value. The address is then invalid, and nothing is dialled.
var unconnected = []string{"-tmsg", "-tmsg"}

// Render returns all of a shot's frames, in order.
func (s *Stage) Render(ctx context.Context, shot Shot) ([]Frame, error) {
	if err := shot.Check(); err != nil {
		return nil, err
	}
	program, err := s.programs.Find(Composer)
	if err != nil {
		return nil, err
	}
	settings, err := s.prepare(ctx, program, shot.Scene)
	if err != nil {
		return nil, err
	}
	dir, err := s.Folder()
	if err == nil && shot.Text != nil {
		shot.Path, err = s.put("scene.tnz", string(shot.Text))
	}
	if err != nil {
		return nil, err
	}
	args := slices.Concat(shot.arguments(dir), settings, unconnected)
	frames := make([]Frame, shot.Count())
	done, announced := 0, regexp.MustCompile(`frame(?:_r)?[._](\d+)\.\w+ (computed|failed.*)$`)
	job.Part(ctx, 0, len(frames), "Loading the scene")
	// Frames are verified as they are announced, so that little is left to do when the last one is.
	err = s.run(ctx, s.toonzCommand(program, args...), 1, func(line string) (bool, error) {
		found := announced.FindStringSubmatch(line)
		if found == nil {
			return false, refusal(line)
		}
		number, _ := strconv.Atoi(found[1])
		if found[2] != "computed" {
			return false, fault.New(fault.ProgramFailed, "tcomposer reports that frame %d %s", number, found[2])
		}
		index := (number - shot.From) / shot.Step
		if number < shot.From || number > shot.To || (number-shot.From)%shot.Step != 0 || frames[index].Number != 0 {
			return true, nil
		}
		var err error
		frames[index], err = shot.collect(ctx, dir, number)
		done++
		job.Step(ctx, done, len(frames), fmt.Sprintf("Rendered %d of %d frames", done, len(frames)))
		if err == nil && done == len(frames) {
			// tcomposer now and then crashes while it tidies up, which is no reason to lose a render.
			return true, errFinished
		}
		return true, err
	})
	for i := 0; i < len(frames) && err == nil; i++ {
		if frames[i].Number == 0 {
			frames[i], err = shot.collect(ctx, dir, shot.From+i*shot.Step)
		}
	}
	return frames, err
}

// arguments name every value that the scene could otherwise supply.
func (s Shot) arguments(dir string) []string {
	if s.Stretched() {
		// A stretched range keeps its start but not its length, so only the whole comes out as numbered.
		s.From, s.To, s.Step = 1, s.Frames, 1
	}
	return []string{
		"-range", strconv.Itoa(s.From), strconv.Itoa(s.To), s.Path, "-o", filepath.Join(dir, "frame."+s.Format.Extension()),
		"-step", strconv.Itoa(s.Step), "-shrink", strconv.Itoa(s.Shrink), "-multimedia", "0", "-nthreads", "all",
	}
}

// refusal recognises the failures after which tcomposer goes on, or says too little.
func refusal(line string) error {
	if strings.HasPrefix(line, "There were problems loading the scene") {
		return fault.New(fault.ProgramFailed, "tcomposer could load only part of the scene").WithHint("Call toonz_validate to see what is wrong with it.")
	}
	if unknown := unknownPart(line); unknown != "" {
		return fault.New(fault.Unsupported, "the scene holds %q, which this OpenToonz does not know", unknown).
			WithHint("It is from a plug-in, a newer version or Tahoma2D, and has to be rendered there. For a shader, name the stuff folder with EASEL_TOONZ_STUFF.")
	}
	return nil
}

// unknownPart returns the effect or tag that a line blames for a scene that does not load.
func unknownPart(line string) string {
	for _, complaint := range []string{"unable to create a persistent ", "unexpected property tag: ", "unknown tag: "} {
		if _, name, found := strings.Cut(line, complaint); found {
			return strings.Trim(name, "' ")
		}
	}
	return ""
}

// prepare sets up what a scene needs, and returns the arguments that lead to it.
func (s *Stage) prepare(ctx context.Context, program string, scene Scene) ([]string, error) {
	if strings.Contains(s.dir, "+") {
		return nil, fault.New(fault.Unsupported, "OpenToonz cannot work in the state folder %s, as its path has a + in it", s.programs.State).
			WithHint("Ask the user to name another folder with --state.")
	}
	library, err := s.programs.library(program)
	if err != nil {
		return nil, err
	}
	// A scene in no project belongs to this one, which only OpenToonz's window would create.
	_, err = s.put("stuff/sandbox/sandbox_otprj.xml", cmp.Or(string(scene.Project), string(project.Text(nil))))
	if err == nil {
		// A scene on the stage must not fall into a project that lies around the state folder.
		_, err = s.put(project.MarkerName, string(project.MarkerText("stuff/sandbox")))
	}
	if err == nil && scene.Movies {
		err = s.nameFFmpeg()
	}
	if err == nil && scene.OpenGL {
		err = s.needDisplay(ctx)
	}
	args := []string{"-TOONZROOT", filepath.Join(s.dir, "stuff")}
	if library != "" {
		args = append(args, "-TOONZLIBRARY", library)
	}
	return args, err
}

// nameFFmpeg sets the preference without which OpenToonz draws a movie as nothing.
func (s *Stage) nameFFmpeg() error {
	ffmpeg, err := s.programs.Find(FFmpeg)
	dir := filepath.Dir(ffmpeg)
	for _, name := range []string{"ffmpeg", "ffprobe"} {
		if err == nil {
			_, err = locate(filepath.Join(dir, name))
		}
	}
	if err != nil {
		return fault.New(fault.ProgramNotFound, "the scene has a movie for a level, which OpenToonz reads with ffmpeg and ffprobe: %w", err).
			WithHint("Install both in one folder, and name ffmpeg with --ffmpeg or EASEL_FFMPEG if it is not on PATH.")
	}
	_, err = s.put("stuff/profiles/layouts/settings/preferences.ini", "[General]\nffmpegPath=\""+filepath.ToSlash(dir)+"\"\n")
	return err
}

func (s Shot) collect(ctx context.Context, dir string, number int) (frame Frame, err error) {
	frame.Number = number
	if !s.Stereo {
		frame.Path, err = s.verified(ctx, filepath.Join(dir, "frame"), number)
	} else if frame.Path, err = s.verified(ctx, filepath.Join(dir, "frame_l"), number); err == nil {
		frame.Right, err = s.verified(ctx, filepath.Join(dir, "frame_r"), number)
	}
	return frame, err
}

func (s Shot) verified(ctx context.Context, stem string, number int) (string, error) {
	// The scene chooses the separator and the padding.
	for _, digits := range []int{4, 0, 2, 3, 5, 6, 7, 8, 9} {
		for _, separator := range "._" {
			path := fmt.Sprintf("%s%c%0*d%s", stem, separator, digits, number, s.Format.Extension())
			if _, err := os.Stat(path); err != nil {
				continue
			}
			if err := verify(ctx, path, s.Size()); err != nil {
				return "", cmp.Or[error](ctx.Err(), fault.New(fault.InvalidOutput, "frame %d, as tcomposer wrote it, is unusable: %w", number, err))
			}
			return path, nil
		}
	}
	return "", fault.New(fault.InvalidOutput, "tcomposer reported no failure, but did not write frame %d", number).
		WithHint("Check the free disk space, and that OpenToonz itself can render the scene.")
}
