package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host/hosttest"
)

func (h home) report(t *testing.T, name string, wanted ...string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(h.work, "easel-out", name))
	for _, want := range wanted {
		if !strings.Contains(string(text), want) {
			t.Errorf("the report lacks %q: %v\n%.1000s", want, err, text)
		}
	}
}

func TestSelftestReportsAndLeavesNothingElse(t *testing.T) {
	h, scratch := newHome(t), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	for _, name := range []string{"selftest-canvas.txt", "selftest-canvas-2.txt"} {
		if err := h.command(selftestCommand(), "--host", "Canvas", "--only", "create/", "--allow", "read", "--toolsets", "core").Execute(); err != nil {
			t.Fatal(err)
		}
		h.report(t, name, "Host canvas: ", "4 passed, 0 failed, 0 not run", "passed   create/gray")
	}
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Error("scratch files were left:", left)
	}
}

func TestSelftestCountsNothingThatDidNotRun(t *testing.T) {
	h := newHome(t)
	none := fmt.Sprintf("0 passed, 0 failed, %d not run", len(hosttest.Host{}.Cases()))
	if err := h.command(selftestCommand(), "--host", "gimp_headless", "--gimp", filepath.Join(h.state, "gimp")).Execute(); fault.CodeOf(err) != fault.ProgramNotFound {
		t.Error("without GIMP:", err)
	}
	h.report(t, "selftest-gimp_headless.txt", none, "Stopped early", "STATE", "style/stroke (only that it is refused)")
	if err := h.command(selftestCommand(), "--host", "photoshop").Execute(); fault.CodeOf(err) != fault.HostNotConnected {
		t.Error("without Photoshop:", err)
	}
	h.report(t, "selftest-photoshop.txt", none, "not been set up")

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if err := h.command(selftestCommand(), "--host", "canvas").ExecuteContext(interrupted); fault.CodeOf(err) != fault.Cancelled {
		t.Error("when interrupted:", err)
	}
	h.report(t, "selftest-canvas.txt", none)

	for _, args := range [][]string{{}, {"--host", "krita"}, {"--host", "canvas", "--only", "no such case"}} {
		if err := h.command(selftestCommand(), args...).Execute(); fault.CodeOf(err) != fault.InvalidArgument {
			t.Error(args, err)
		}
	}
}

func TestSelftestGivesReasons(t *testing.T) {
	client, err := newScratchClient(config.Settings{GIMP: config.GIMP{Profile: t.TempDir()}}, "canvas")
	if err != nil {
		t.Fatal(err)
	}
	defer client.close()
	report := newSelftestReport(hosttest.Host{
		Name: "canvas", Refuses: []hosttest.Capability{hosttest.Blend("color_burn")}, Approximates: []hosttest.Capability{hosttest.Blend("color_dodge")},
	}, "blend/color_")
	if err := report.run(t.Context(), client, io.Discard); err != nil || report.count(failed) == 0 || report.count(notRun) == 0 ||
		!strings.Contains(report.String(), "should have answered UNSUPPORTED") || !strings.Contains(report.String(), "only to come close") {
		t.Errorf("%v\n%s", err, report)
	}
}

func TestWithoutPaths(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	t.Setenv("USERPROFILE", "/home/me")
	got := withoutPaths(`C:\Users\Me\t\1.png {"path":"C:\\Users\\Me\\t\\2.png"} file:C:/Users/Me/t /home/me/state/x /home/me/y`, `C:\Users\Me\t`, "/home/me/state")
	if want := `SCRATCH\1.png {"path":"SCRATCH\\2.png"} file:SCRATCH STATE/x HOME/y`; got != want {
		t.Errorf("got %s", got)
	}
}
