package toonz_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image/gif"
	"math"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/toonz/program/programtest"
	"github.com/easel/easel/internal/toonz/project"
)

// ask runs ffmpeg or ffprobe in the workspace.
func (r rig) ask(program, args string) []byte {
	r.t.Helper()
	command := exec.Command(testenv.Program(r.t, program), strings.Fields("-v error "+args)...)
	command.Dir = r.Path(".")
	output, err := command.Output()
	r.must(err)
	return output
}

func TestMoviesHaveTheScenesPaceAndColours(t *testing.T) {
	testenv.Program(t, "ffmpeg")
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		r := newRig(t, programs)
		r.scene("")
		r.edit("s.tnz", "255 255 255 0", "0 80 160 0")
		r.Call("toonz_render", `{"path":"s.tnz","output":"x.png","step":2,"shrink":3}`)
		r.expect(r.Call("toonz_render", `{"path":"s.tnz","output":"-100%.mp4","step":2,"shrink":3}`), `{"width":22,"height":16,"frames":3,"format":"mp4"}`)
		if got := r.ask("ffprobe", "-count_frames -show_entries stream=codec_name,width,height,r_frame_rate,nb_read_frames -of csv=p=0 ./-100%.mp4"); string(got) != "h264,22,16,12/1,3\n" {
			t.Errorf("ffprobe says %s", got)
		}
		r.Call("toonz_render", `{"path":"s.tnz","output":"x.gif","step":2,"shrink":3}`)
		if loop, err := gif.DecodeAll(bytes.NewReader(r.read("x.gif"))); err != nil || len(loop.Delay) != 3 || loop.Delay[0]+loop.Delay[1]+loop.Delay[2] != 25 {
			t.Errorf("the GIF: %+v, %v", loop, err)
		}
		for _, movie := range []string{"./-100%.mp4", "x.gif"} {
			pixels := r.ask("ffmpeg", "-i "+movie+" -vsync 0 -f rawvideo -pix_fmt rgb24 -")
			for frame := range 3 {
				for _, x := range []int{2, 19} {
					want := r.picture(fmt.Sprintf("x.%04d.png", 1+2*frame)).NRGBAAt(x, 8)
					if want.A == 0 {
						want.R, want.G, want.B = 0, 80, 160
					}
					got := pixels[3*((frame*16+8)*22+x):][:3]
					if math.Abs(float64(got[0])-float64(want.R)) > 8 || math.Abs(float64(got[1])-float64(want.G)) > 8 || math.Abs(float64(got[2])-float64(want.B)) > 8 {
						t.Errorf("%s, frame %d at x %d: %v, not %v", movie, frame, x, got, want)
					}
				}
			}
		}
	})
}

func TestAnMP4HasTheScenesSound(t *testing.T) {
	testenv.Program(t, "ffmpeg")
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		r := newRig(t, programs)
		r.scene("")
		r.edit("s.tnz", "<cell>0 6 ", "<cell>0 23 ")
		r.ask("ffmpeg", "-f lavfi -i sine=440:d=0.5 tone.wav")
		// The tone lasts 12 frames. It is placed at row 4 and cut by 2 and 3, so it sounds in the frames 7 to 13.
		r.edit("s.tnz", "</levels>", `<soundLevel id='90'>tone <type>96</type><path>"$scenefolder/tone.wav"</path></soundLevel></levels>`)
		r.edit("s.tnz", "</columns>", `<soundColumn id='91'>1 1 <SoundCells>2 3 4 <soundLevel id='90'/></SoundCells>0</soundColumn>
			<soundColumn id='92'>1 1 <SoundCells>0 0 10 <soundLevel id='90'/></SoundCells>2</soundColumn></columns>`)
		r.edit("s.tnz", `framecount="6"`, `framecount="30"`)
		if notes := r.Call("toonz_render", `{"path":"s.tnz","from":23}`).JSON["notes"]; !strings.Contains(fmt.Sprint(notes), "sound goes on to frame 30") {
			t.Errorf("the notes are %v", notes)
		}
		for from, want := range map[int]string{1: "......#######..........", 10: "####..........", 20: "...."} {
			r.expect(r.Call("toonz_render", fmt.Sprintf(`{"path":"s.tnz","output":"x.mp4","from":%d,"overwrite":true}`, from)), `{"sound":true}`)
			samples, heard := r.ask("ffmpeg", "-i x.mp4 -ac 1 -ar 24000 -f s16le -"), ""
			for ; len(samples) >= 2000; samples = samples[2000:] {
				var loudest int16
				for i := 500; i < 1500; i += 2 {
					loudest = max(loudest, int16(binary.LittleEndian.Uint16(samples[i:])))
				}
				heard += map[bool]string{true: "#", false: "."}[loudest > 1000]
			}
			if heard != want {
				t.Errorf("from frame %d: %s, not %s", from, heard, want)
			}
		}
	})
}

func TestASoundThatWasSkippedIsNotHeard(t *testing.T) {
	testenv.Program(t, "ffmpeg")
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		r := newRig(t, programs)
		r.scene("")
		r.ask("ffmpeg", "-f lavfi -i sine=440:d=0.1 Tone.wav")
		r.edit("s.tnz", "</levels>", `<soundLevel id='90'>tone <type>96</type><path>"$scenefolder/tone.wav"</path></soundLevel></levels>`)
		r.edit("s.tnz", "</columns>", `<soundColumn id='91'>1 1 <SoundCells>0 0 0 <soundLevel id='90'/></SoundCells>0</soundColumn></columns>`)
		// Whether the file system finds it under this spelling or not, the notes must agree with the movie.
		result := r.Call("toonz_render", `{"path":"s.tnz","output":"x.mp4","to":1,"skip_missing":true}`).JSON
		if skipped := strings.Contains(fmt.Sprint(result["notes"]), "Rendered without"); skipped == (result["sound"] == true) {
			t.Errorf("sound is %v, and the notes are %v", result["sound"], result["notes"])
		}
	})
}

func TestAMovieIsALevelOnlyWithFFmpeg(t *testing.T) {
	r := newRig(t, programtest.Real(t))
	r.scene("")
	r.ask("ffmpeg", "-f lavfi -i color=lime:64x48:d=0.25:r=24 clip.mp4")
	r.edit("s.tnz", "s-levels/01-still.png", "clip.mp4")
	r.edit("s.tnz", `"-" 0`, "0001 1")
	r.Call("toonz_render", `{"path":"s.tnz","output":"x.png","from":3,"to":3}`)
	if got := r.picture("x.0003.png").NRGBAAt(40, 20); got.G < 240 || got.A != 255 || r.files(".") != "clip.mp4 s-levels/01-still.png s.tnz still.png x.0003.png" {
		t.Errorf("%v, with the files %s", got, r.files("."))
	}
	without := rig{r.Another(func(s *config.Settings) { s.Toonz.FFmpeg = "no-such-ffmpeg" }), t}
	without.refused(fault.ProgramNotFound, "ffmpeg", "toonz_render", `{"path":"s.tnz"}`)
}

// BenchmarkRender reports what a whole call costs beyond bare tcomposer on all cores. They take turns, so that both
// meet the same load. The scene is the corpus's running dog, with a background in place of the one that it lacks.
func BenchmarkRender(b *testing.B) {
	programs := programtest.Real(b)
	r := newRig(b, programs)
	r.copyCorpus()
	r.Put("sample/BG/02_trees.tif", r.read("sample/BG/03_ground.tif"))
	r.Put("stuff/sandbox/sandbox_otprj.xml", project.Text(nil))
	for _, c := range []struct{ scene, last string }{{"dwanko_run", "12"}, {"tga_paint", "6"}} {
		b.Run(c.scene, func(b *testing.B) {
			var bare, whole time.Duration
			for b.Loop() {
				path, out := r.Path("sample/"+c.scene+".tnz"), b.TempDir()
				command := exec.Command(programs.Composer, "-range", "1", c.last, path, "-o", out+"/x.png", "-nthreads", "all", "-TOONZROOT", r.Path("stuff"), "-tmsg", "-tmsg")
				command.Env = append(os.Environ(), "QT_QPA_PLATFORM=offscreen", "HOME="+out)
				if c.scene == "dwanko_run" {
					command.Args = append([]string{"xvfb-run", "-a"}, command.Args...)
					command.Path = testenv.Program(b, "xvfb-run")
				}
				start := time.Now()
				r.must(command.Run())
				bare, start = bare+time.Since(start), time.Now()
				r.Call("toonz_render", fmt.Sprintf(`{"path":%q,"from":1,"to":%s}`, path, c.last))
				whole += time.Since(start)
			}
			b.ReportMetric(bare.Seconds()/float64(b.N), "bare-s")
			b.ReportMetric(100*(whole.Seconds()/bare.Seconds()-1), "%over")
		})
	}
}
