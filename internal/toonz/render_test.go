package toonz_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/job"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/toonz/program/programtest"
)

func TestMain(m *testing.M) {
	programtest.Main()
	os.Exit(m.Run())
}

// rig is Easel with OpenToonz's programs, or their stand-ins.
type rig struct {
	*apptest.Easel
	t testing.TB
}

func newRig(t testing.TB, programs config.Toonz, change ...func(*config.Settings)) rig {
	return rig{apptest.New(t, append(change, func(s *config.Settings) { s.Toonz = programs })...), t}
}

func (r rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// Put also makes the file's folder.
func (r rig) Put(name string, data []byte) {
	r.must(os.MkdirAll(filepath.Dir(r.Path(name)), 0o700))
	r.Easel.Put(name, data)
}

func (r rig) read(name string) []byte {
	r.t.Helper()
	data, err := os.ReadFile(r.Path(name))
	r.must(err)
	return data
}

// paint writes a transparent PNG with rectangles of colour, and returns it.
func (r rig) paint(name string, width, height int, marks map[image.Rectangle]color.NRGBA) *image.NRGBA {
	m := image.NewNRGBA(image.Rect(0, 0, width, height))
	for rect, c := range marks {
		draw.Draw(m, rect, image.NewUniform(c), image.Point{}, draw.Src)
	}
	var file bytes.Buffer
	r.must(png.Encode(&file, m))
	r.Put(name, file.Bytes())
	return m
}

func (r rig) picture(name string) *image.NRGBA {
	r.t.Helper()
	decoded, _, err := image.Decode(bytes.NewReader(r.read(name)))
	r.must(err)
	m := image.NewNRGBA(decoded.Bounds())
	draw.Draw(m, m.Rect, decoded, image.Point{}, draw.Src)
	return m
}

// scene composes s.tnz, of 64×48 and 6 frames, and adds to its output settings.
func (r rig) scene(settings string) {
	r.paint("still.png", 64, 48, map[image.Rectangle]color.NRGBA{image.Rect(0, 0, 32, 48): {200, 0, 0, 255}})
	r.Call("toonz_compose", `{"layers":[{"path":"still.png"}],"frames":6,"output":"s.tnz"}`)
	r.edit("s.tnz", "</fps>", "</fps>"+settings)
}

func (r rig) edit(name, old, with string) {
	r.t.Helper()
	if !bytes.Contains(r.read(name), []byte(old)) {
		r.t.Fatalf("%s lacks %s", name, old)
	}
	r.Put(name, bytes.Replace(r.read(name), []byte(old), []byte(with), 1))
}

func (r rig) copyCorpus() {
	r.must(os.CopyFS(r.Path("sample"), os.DirFS(testenv.Corpus(r.t, "opentoonz"))))
}

// files lists all below a folder, hidden names included.
func (r rig) files(dir string) string {
	var names []string
	_ = fs.WalkDir(os.DirFS(r.Path(dir)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return nil
	})
	return strings.Join(names, " ")
}

// refused expects a call to fail for a named cause, and to leave nothing behind.
func (r rig) refused(code fault.Code, cause, tool, args string) {
	r.t.Helper()
	before := r.files(".")
	if err := r.Refuse(code, tool, args); !strings.Contains(err.Message+" "+err.Hint, cause) {
		r.t.Errorf("%s: %q (%s) does not name %q", args, err.Message, err.Hint, cause)
	}
	r.leftNothing(before)
}

func (r rig) leftNothing(before string) {
	r.t.Helper()
	if stages, _ := os.ReadDir(filepath.Join(r.Settings.State, "scratch")); len(stages) > 0 || r.files(".") != before {
		r.t.Errorf("%d stages are left, and the files %s", len(stages), r.files("."))
	}
	if pid, err := strconv.Atoi(programtest.LastRun(r.Settings.Toonz).PID); err == nil {
		if process, err := os.FindProcess(pid); err == nil && process.Signal(syscall.Signal(0)) == nil {
			r.t.Errorf("process %d still runs", pid)
		}
	}
}

func (r rig) expect(answer apptest.Answer, want string) {
	r.t.Helper()
	var fields map[string]any
	r.must(json.Unmarshal([]byte(want), &fields))
	for name, value := range fields {
		if fmt.Sprint(answer.JSON[name]) != fmt.Sprint(value) {
			r.t.Errorf("%s is %v, not %v", name, answer.JSON[name], value)
		}
	}
}

func TestRenderWritesTheFramesAskedForUnderTheNameGiven(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		r := newRig(t, programs)
		r.scene("")
		odd := "-a b.v2/犬's shot_010.tnz"
		r.Call("toonz_compose", `{"layers":[{"path":"still.png"}],"frames":6,"output":"`+odd+`"}`)
		for i, c := range []struct{ output, files string }{
			{"x.png", "x.0002.png x.0005.png"}, {"x..PNG", "x.0002.PNG x.0005.PNG"}, {"x_.tif", "x_0002.tif x_0005.tif"},
			{"-shot_010.v2.png", "-shot_010.v2.0002.png -shot_010.v2.0005.png"}, {"", "犬's shot_010.0002.png 犬's shot_010.0005.png"},
		} {
			dir := "out" + strconv.Itoa(i)
			answer := r.Call("toonz_render", fmt.Sprintf(`{"path":%q,"output":"%s/%s","from":2,"step":3,"shrink":5}`, odd, dir, c.output))
			r.expect(answer, `{"frames":2,"from":2,"to":5,"width":13,"height":10,"fps":8}`)
			if got := r.files(dir); got != c.files {
				t.Fatalf("%q gave %s", c.output, got)
			}
			reported := answer.JSON["files"].([]any)[1].(map[string]any)
			last := dir + "/" + filepath.Base(reported["path"].(string))
			header, _ := codec.Probe(bytes.NewReader(r.read(last)), int64(len(r.read(last))))
			if reported["sha256"] != fmt.Sprintf("%x", sha256.Sum256(r.read(last))) || header.Size != image.Pt(13, 10) {
				t.Errorf("%s is not as reported: %v", last, reported)
			}
		}
		if got := r.files("-a b.v2"); got != "犬's shot_010-levels/01-still.png 犬's shot_010.tnz" {
			t.Errorf("beside the scene: %s", got)
		}
	})
}

func TestRenderFollowsTheScenesSettings(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		for _, c := range []struct{ settings, args, files, result string }{
			{"<range>1 4</range><step>2</step><shrink>2</shrink><multimedia>1</multimedia>", "", "x.0002.png x.0004.png", `{"width":32}`},
			{"<range>8 9</range><step>5</step>", "", "x.0001.png x.0006.png", `{"frames":2}`},
			{"<range>1 2</range>", `,"from":6`, "x.0006.png", `{"frames":1}`},
			{"<stereoscopic>1 0.05</stereoscopic>", `,"to":1`, "x_l.0001.png x_r.0001.png", `{"frames":1}`},
			{"<timestretch>25 50</timestretch>", `,"from":11`, "x.0011.png x.0012.png", `{"fps":48}`},
		} {
			r := newRig(t, programs)
			r.scene(c.settings)
			r.expect(r.Call("toonz_render", `{"path":"s.tnz","output":"out/x.png"`+c.args+`}`), c.result)
			if got := r.files("out"); got != c.files {
				t.Errorf("%s gave %s", c.settings, got)
			}
		}
	})
}

func TestRenderRefusesBeforeStartingTheProgram(t *testing.T) {
	r := newRig(t, programtest.StandIns(t, programtest.None), func(s *config.Settings) { s.Limits.GIFFrames = 5 })
	r.scene("")
	r.Put("old/X.0099.png", []byte("mine"))
	r.Put("old/x.gif", []byte("mine"))
	for _, c := range []struct {
		code        fault.Code
		cause, args string
	}{
		{fault.OutOfRange, "no frame 7", `"from":7`}, {fault.OutOfRange, "no frame 9", `"to":9`}, {fault.OutOfRange, "backwards", `"from":3,"to":2`},
		{fault.OutOfRange, "step", `"step":0`}, {fault.OutOfRange, "from", `"from":0`}, {fault.OutOfRange, "shrink", `"shrink":49`},
		{fault.Unsupported, ".psd", `"output":"x.psd"`}, {fault.OutsideWorkspace, "", `"output":"../x.png"`},
		{fault.FileExists, "frames 99", `"output":"old/x.png"`}, {fault.FileExists, "x.gif", `"output":"old/x.gif","to":2`},
		{fault.PermissionDenied, "x.gif", `"output":"old/x.gif","to":2,"overwrite":true`}, {fault.LimitExceeded, "GIF", `"output":"x.gif"`},
	} {
		r.refused(c.code, c.cause, "toonz_render", `{"path":"s.tnz",`+c.args+`}`)
	}
	r.refused(fault.OutOfRange, "1 to 6", "toonz_preview", `{"path":"s.tnz","frame":7}`)
	r.refused(fault.FileNotFound, "absent.tnz", "toonz_render", `{"path":"absent.tnz"}`)

	whole, still := r.read("s.tnz"), r.read("s-levels/01-still.png")
	r.Put("cut.png", still[:len(still)/2])
	for _, c := range []struct {
		code             fault.Code
		cause, old, with string
	}{
		{fault.InvalidState, "empty", `<cell>0 6 `, `<cell>0 0 `},
		{fault.MissingResources, "gone.png", "01-still.png", "gone.png"},
		{fault.MissingResources, "cut short", "s-levels/01-still.png", "cut.png"},
		{fault.MissingResources, "outside", "$scenefolder/s-levels", filepath.ToSlash(t.TempDir())},
		{fault.FileDamaged, "inf", "<bgColor>", "<hGuides>inf</hGuides><bgColor>"},
	} {
		r.Put("s.tnz", whole)
		r.edit("s.tnz", c.old, c.with)
		r.refused(c.code, c.cause, "toonz_render", `{"path":"s.tnz"}`)
		r.refused(c.code, c.cause, "toonz_preview", `{"path":"s.tnz"}`)
	}
	if programtest.LastRun(r.Settings.Toonz).PID != "" {
		t.Error("tcomposer was started")
	}
}

func TestRenderCatchesEachMishapAndLeavesNothing(t *testing.T) {
	for mishap, want := range map[programtest.Mishap]struct {
		code  fault.Code
		cause string
	}{
		programtest.Unwritten: {fault.InvalidOutput, "did not write frame 5"}, programtest.Truncated: {fault.InvalidOutput, "frame 5"},
		programtest.WrongSize: {fault.InvalidOutput, "65×48"}, programtest.Fails: {fault.ProgramFailed, "frame 5 failed"},
		programtest.Crashes: {fault.ProgramFailed, "Segmentation"}, programtest.Stalls: {fault.Timeout, "no frame"},
		programtest.Dialog: {fault.FileDamaged, "dialog"}, programtest.Babbles: {fault.ProgramFailed, "without end"},
	} {
		programs := programtest.StandIns(t, mishap)
		if mishap == programtest.Stalls {
			programs.Timeout = 300 * time.Millisecond
		}
		r := newRig(t, programs)
		r.scene("")
		r.refused(want.code, want.cause, "toonz_render", `{"path":"s.tnz","output":"out/x.png"}`)
	}
}

func TestACrashAfterTheLastFrameLosesNothing(t *testing.T) {
	r := newRig(t, programtest.StandIns(t, programtest.CrashesAtExit))
	r.scene("")
	r.expect(r.Call("toonz_render", `{"path":"s.tnz"}`), `{"frames":6}`)
}

func TestRenderReplacesOnlyWhatItIsAskedTo(t *testing.T) {
	r := newRig(t, programtest.StandIns(t, programtest.None))
	r.scene("")
	r.Call("toonz_render", `{"path":"s.tnz","output":"out/x.png","to":3}`)
	answer := r.Call("toonz_render", `{"path":"s.tnz","output":"out/x.png","from":3,"to":4,"shrink":2,"overwrite":true}`)
	if r.picture("out/x.0002.png").Rect.Dx() != 64 || r.picture("out/x.0003.png").Rect.Dx() != 32 || !strings.Contains(fmt.Sprint(answer.JSON["notes"]), "1-2") {
		t.Errorf("%s: %v", r.files("out"), answer.JSON)
	}
	if got := r.picture("out/x.0004.png").NRGBAAt(0, 0); got != programtest.Shade(4) {
		t.Errorf("frame 4 is %v", got)
	}
	r.Put("out/x.0002.png", []byte("retouched"))
	r.refused(fault.PermissionDenied, "x.0002.png", "toonz_render", `{"path":"s.tnz","output":"out/x.png","overwrite":true}`)
	r.Put("out/x.5.png", []byte("mine"))
	r.refused(fault.FileExists, "x.5.png", "toonz_render", `{"path":"s.tnz","output":"out/x.png","from":5,"overwrite":true}`)
}

func TestALongRenderHasAShortResult(t *testing.T) {
	r := newRig(t, programtest.StandIns(t, programtest.None))
	r.scene("")
	r.edit("s.tnz", "<cell>0 6 ", "<cell>0 30 ")
	answer := r.Call("toonz_render", `{"path":"s.tnz"}`)
	r.expect(answer, `{"frames":30,"unlisted":18}`)
	if files := answer.JSON["files"].([]any); !strings.Contains(fmt.Sprint(files[len(files)-1]), "s.0030.png") || strings.Count(r.files("easel-out/s"), ".png") != 30 {
		t.Errorf("%v", files)
	}
	if run := programtest.LastRun(r.Settings.Toonz); !strings.HasPrefix(run.Home, r.Settings.State) || strings.HasPrefix(run.Authority, r.Settings.State) {
		t.Errorf("it wants a private home and no display, and had %+v", run)
	}
}

func TestARenderReportsFramesAndCanBeCancelled(t *testing.T) {
	cancel := func(t *testing.T, programs config.Toonz) {
		r := newRig(t, programs)
		r.paint("still.png", 64, 48, nil)
		r.Call("toonz_compose", `{"layers":[{"path":"still.png"}],"frames":80,"width":1000,"height":1000,"output":"s.tnz"}`)
		before := r.files(".")
		ctx, stop := context.WithTimeout(t.Context(), time.Minute)
		defer stop()
		_, err := r.Execute(ctx, command.Request{Tool: "toonz_render", Arguments: []byte(`{"path":"s.tnz","output":"out/x.png"}`), Watch: func(p job.Progress) {
			if p.Message == "Rendered 1 of 80 frames" {
				stop()
			}
		}})
		if fault.CodeOf(err) != fault.Cancelled || !errors.Is(ctx.Err(), context.Canceled) {
			t.Errorf("got %v", err)
		}
		r.leftNothing(before)
	}
	t.Run("stand-in", func(t *testing.T) { cancel(t, programtest.StandIns(t, programtest.Stalls)) })
	t.Run("real", func(t *testing.T) { cancel(t, programtest.Real(t)) })
}

func TestASceneWhoseProjectIsLostStillRenders(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		r := newRig(t, programs)
		r.scene("")
		r.Call("toonz_render", `{"path":"s.tnz","output":"a.png","to":1}`)
		r.Put("scenes.xml", []byte(`<parentProject type="projectFolder">"gone"</parentProject>`))
		r.Call("toonz_render", `{"path":"s.tnz","output":"b.png","to":1}`)
		if !bytes.Equal(r.read("a.0001.png"), r.read("b.0001.png")) {
			t.Error("the picture changed")
		}
	})
}

func TestPreviewShowsFramesAndWritesNothing(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		r := newRig(t, programs)
		r.scene("")
		r.edit("s.tnz", "<cell>0 6 ", "<cell>0 25 ")
		before := r.files(".")
		one, sheet := r.Call("toonz_preview", `{"path":"s.tnz","frame":10}`), r.Call("toonz_preview", `{"path":"s.tnz"}`)
		r.expect(one, `{"shown":[10],"frames":25,"width":64}`)
		r.expect(sheet, `{"shown":[1,4,7,10,13,16,19,22,25]}`)
		m, _, err := image.Decode(bytes.NewReader(one.Images[0].Data))
		r.must(err)
		if red, _, _, _ := m.At(5, 5).RGBA(); red>>8 != 200 || m.Bounds().Dx() != 64 || len(sheet.Images) != 1 {
			t.Errorf("a picture of %v with %v", m.Bounds(), m.At(5, 5))
		}
		r.leftNothing(before)
	})
}

func TestAContactSheetEndsOnTheLastFrame(t *testing.T) {
	programtest.Both(t, func(t *testing.T, programs config.Toonz) {
		for length, want := range map[int]string{24: "1,4,7,10,13,16,19,22,24", 26: "1,4,7,10,13,16,19,22,26"} {
			r := newRig(t, programs)
			r.scene("")
			r.edit("s.tnz", "<cell>0 6 ", fmt.Sprintf("<cell>0 %d ", length))
			r.expect(r.Call("toonz_preview", `{"path":"s.tnz"}`), `{"shown":[`+want+`]}`)
		}
	})
}

func TestTheSampleRendersItsLineArt(t *testing.T) {
	r := newRig(t, programtest.Real(t))
	r.copyCorpus()
	before := r.files("sample")
	r.expect(r.Call("toonz_render", `{"path":"sample/tga_paint.tnz","output":"x.png","shrink":2}`), `{"frames":6,"width":960,"height":540}`)
	var seen [][]byte
	for frame := 1; frame <= 6; frame++ {
		m, inked := r.picture(fmt.Sprintf("x.%04d.png", frame)), 0
		for i := 3; i < len(m.Pix); i += 4 {
			inked += int(m.Pix[i] >> 7)
		}
		if inked < 3000 || inked > 30000 || slices.ContainsFunc(seen, func(pix []byte) bool { return bytes.Equal(pix, m.Pix) }) {
			t.Errorf("frame %d has %d inked pixels, or repeats another", frame, inked)
		}
		seen = append(seen, m.Pix)
	}
	if r.files("sample") != before {
		t.Errorf("the sample now has %s", r.files("sample"))
	}
}
