package program

import (
	"context"
	"encoding/binary"
	"image"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/codec/ifd"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/toonz/compose"
	"github.com/easel/easel/internal/toonz/program/programtest"
)

func TestMain(m *testing.M) {
	programtest.Main()
	os.Exit(m.Run())
}

func newStage(t testing.TB, settings config.Toonz) *Stage {
	t.Helper()
	stage, err := (&Programs{Settings: settings, State: t.TempDir()}).NewStage()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stage.Close)
	return stage
}

// bare runs a program with none of Easel's guards, and returns how it ended and the start of its output.
func bare(t *testing.T, s *Stage, name Name, patience time.Duration, args ...string) (ending, output string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	path, err := s.programs.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	command := s.toonzCommand(path, args...)
	command.Env = append(command.Env, "DISPLAY=")
	process, err := proc.Start(ctx, command)
	if err != nil {
		t.Fatal(err)
	}
	defer process.Stop()
	process.Stdin.Close()
	const flood = 1 << 20
	said, _ := io.ReadAll(io.LimitReader(process.Stdout, flood))
	if len(said) == flood {
		return "floods", string(said[:1000])
	}
	switch err := process.Wait(); {
	case err == nil:
		return "succeeds", string(said)
	case fault.CodeOf(err) == fault.Timeout:
		return "hangs", string(said)
	default:
		return err.Error(), string(said)
	}
}

func names(dir string) string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, " ")
}

// The level of this scene is absent, which tcomposer passes over.
func sceneText(frames int, file, settings string) string {
	scene := compose.Scene{Size: image.Pt(64, 48), Inches: 16, FPS: 24, Columns: []compose.Column{{Name: "a", File: file, Cells: slices.Repeat([]string{"0001"}, frames)}}}
	return strings.Replace(string(scene.Marshal()), "<fps>", settings+"<fps>", 1)
}

func TestTcomposerBehavesAsMeasured(t *testing.T) {
	vectors, err := os.ReadFile(testenv.Corpus(t, "opentoonz/other_materials/shadow.pli"))
	if err != nil {
		t.Fatal(err)
	}
	plain := sceneText(4, "absent..png", "")
	type behaviour struct{ name, scene, args, ending, files string }
	cases := []behaviour{
		{"a missing level is no failure", plain, "1 4 -step 2", "succeeds", "x.0001.png x.0003.png"},
		{"an end past the scene is clamped", plain, "4 9", "succeeds", "x.0004.png"},
		{"a start past the scene", plain, "5 9", "hangs", ""},
		{"a reversed range", plain, "3 2", "hangs", ""},
		{"an empty scene", sceneText(0, "absent..png", ""), "1 1", "hangs", ""},
		{"an absent scene", "", "1 1", "exit status 254", ""},
		{"stereo", sceneText(4, "absent..png", "<stereoscopic>1 0.05</stereoscopic>"), "2 2", "succeeds", "x_l.0002.png x_r.0002.png"},
		{"stretched time", sceneText(4, "absent..png", "<timestretch>25 50</timestretch>"), "3 3", "succeeds", "x.0003.png x.0004.png"},
	}
	if usesX11 {
		cases = append(cases, behaviour{"vectors with no display", sceneText(1, "v.pli", ""), "1 1", "tcomposer failed", ""})
	}
	programtest.Both(t, func(t *testing.T, settings config.Toonz) {
		for _, c := range cases {
			s := newStage(t, settings)
			stuff, err := s.prepare(t.Context(), settings.Composer, Scene{})
			if err != nil {
				t.Fatal(err)
			}
			for name, content := range map[string]string{"s.tnz": c.scene, "v.pli": string(vectors)} {
				if content != "" {
					_, _ = s.put(name, content)
				}
			}
			patience, out := time.Minute, filepath.Join(s.dir, "out")
			if c.ending == "hangs" {
				patience = 500 * time.Millisecond
			}
			args := slices.Concat(strings.Fields("-range "+c.args), []string{filepath.Join(s.dir, "s.tnz"), "-o", filepath.Join(out, "x..png")}, stuff, unconnected)
			ending, output := bare(t, s, Composer, patience, args...)
			if !strings.Contains(ending, c.ending) || names(out) != c.files || c.files != "" && !strings.Contains(output, ".png computed\n") {
				t.Errorf("%s: it %s and leaves %q, having said %q", c.name, ending, names(out), output)
			}
		}
	})
}

func TestTconverterBehavesAsMeasured(t *testing.T) {
	source := testenv.Corpus(t, "opentoonz/dwanko/A_colormodel.tlv")
	programtest.Both(t, func(t *testing.T, settings config.Toonz) {
		s := newStage(t, settings)
		dir, _ := s.Folder()
		for _, c := range []struct{ name, source, output, ending, says string }{
			{"a missing folder", source, "absent/x..png", "succeeds", "conversion failed!"},
			{"a missing source", source + ".tlv", "x..png", "exit status 1", "doesn't exist"},
			{"a range past the level", source, "x..png", "succeeds", "Conversion terminated!"},
			{"an existing sequence", source, "x..png", "floods", "already exists:\n"},
		} {
			ending, output := bare(t, s, Converter, time.Minute, c.source, filepath.Join(dir, c.output), "-range", "50", "60")
			if !strings.Contains(ending, c.ending) || !strings.Contains(output, c.says) {
				t.Errorf("%s: it %s, having said %q", c.name, ending, output)
			}
		}
		if got := names(dir); strings.Count(got, ".png") != 6 {
			t.Errorf("it left %q", got)
		}
	})
}

func TestADialogIsNoticed(t *testing.T) {
	s := newStage(t, programtest.Real(t))
	five := ifd.New(binary.LittleEndian)
	for tag, value := range map[ifd.Tag]int{
		ifd.Width: 2, ifd.Height: 2, ifd.BitsPerSample: 8, ifd.Photometric: 2, ifd.SamplesPerPixel: 5, ifd.StripOffsets: 8, ifd.StripByteCounts: 20,
	} {
		five.SetInts(tag, ifd.Short, value)
	}
	_, _ = s.put("five.0001.tif", string(five.Marshal()))
	scene := Scene{Text: []byte(sceneText(1, "five..tif", "")), Frames: 1, Camera: image.Pt(64, 48)}
	_, err := s.Render(t.Context(), Shot{Scene: scene, From: 1, To: 1, Step: 1, Shrink: 1, Format: "png"})
	if fault.CodeOf(err) != fault.FileDamaged {
		t.Errorf("got %v", err)
	}
}
