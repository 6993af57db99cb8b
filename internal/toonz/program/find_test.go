package program

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/toonz/program/programtest"
)

func TestABrokenSettingIsNoFallback(t *testing.T) {
	working := programtest.StandIns(t, programtest.None)
	t.Setenv("PATH", filepath.Dir(working.Composer))
	if path, err := (&Programs{}).Find(Composer); path != working.Composer {
		t.Errorf("on PATH: %q, %v", path, err)
	}
	broken := &Programs{Settings: config.Toonz{Composer: filepath.Join(t.TempDir(), "tcomposer")}}
	if _, err := broken.Find(Composer); fault.CodeOf(err) != fault.ProgramNotFound || !strings.Contains(fault.From(err).Hint, "EASEL_TCOMPOSER") {
		t.Errorf("a missing program: %v", err)
	}
	broken.Settings.Stuff = t.TempDir()
	if _, err := broken.library(working.Composer); fault.CodeOf(err) != fault.InvalidSettings {
		t.Errorf("an empty stuff folder: %v", err)
	}
}

func TestProbeNamesTheVersionAndFindsTheSibling(t *testing.T) {
	programtest.Both(t, func(t *testing.T, settings config.Toonz) {
		settings.FFmpeg = "no-such-ffmpeg"
		parts := (&Programs{Settings: settings}).Probe(t.Context())
		for _, part := range parts[:2] {
			if !part.Available || !strings.HasPrefix(part.Detail, "OpenToonz 1.") {
				t.Errorf("%+v", part)
			}
		}
		if parts[2].Available || !strings.Contains(parts[2].Hint, "EASEL_FFMPEG") {
			t.Errorf("%+v", parts[2])
		}
	})
	other := (&Programs{Settings: config.Toonz{Composer: testenv.Program(t, "go")}}).Probe(t.Context())[0]
	if other.Available {
		t.Errorf("another program passes: %+v", other)
	}
}

func TestTheDisplayAdmitsOnlyItsStage(t *testing.T) {
	testenv.Program(t, "Xvfb")
	ffmpeg := testenv.Program(t, "ffmpeg")
	s := newStage(t, config.Toonz{})
	if err := s.needDisplay(t.Context()); err != nil {
		t.Fatal(err)
	}
	grab := func(env ...string) error {
		args := append(strings.Fields("-v error -f x11grab -i"), strings.TrimPrefix(s.display[0], "DISPLAY="), "-frames:v", "1", "-f", "null", "-")
		process, err := proc.Start(t.Context(), proc.Command{Path: ffmpeg, Args: args, Env: env})
		if err != nil {
			t.Fatal(err)
		}
		defer process.Stop()
		return process.Wait()
	}
	if err := grab(s.display...); err != nil {
		t.Errorf("with the secret: %v", err)
	}
	if grab("XAUTHORITY="+filepath.Join(s.dir, "none")) == nil {
		t.Error("a client without the secret was admitted")
	}
}
