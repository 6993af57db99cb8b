// Package programtest stands in for tcomposer and tconverter, which few machines have. The stand-ins are the test
// binary under those names. They replay what the real programs were measured to do, hangs and silences included, and
// package program's tests hold both to the same expectations.
package programtest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
)

// Mishap is something that goes wrong at the second frame or drawing, however good the arguments were.
type Mishap string

// The mishaps.
const (
	None Mishap = ""
	// Unwritten announces a picture and writes nothing.
	Unwritten Mishap = "unwritten"
	Truncated Mishap = "truncated"
	WrongSize Mishap = "wrong size"
	// Fails reports the failure, and goes on.
	Fails   Mishap = "fails"
	Crashes Mishap = "crashes"
	Stalls  Mishap = "stalls"
	Dialog  Mishap = "dialog"
	Babbles Mishap = "babbles"
	Prompts Mishap = "prompts"
	// CrashesAtExit happens once all the work is done.
	CrashesAtExit Mishap = "crashes at exit"
)

// Main acts as a stand-in if the binary was started as one, and otherwise returns. Call it first in TestMain.
func Main() {
	act := map[string]func([]string) int{"tcomposer": composer, "tconverter": converter}[strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")]
	if act == nil {
		return
	}
	note := fmt.Sprintf("%d\n%s\n%s\n", os.Getpid(), os.Getenv("HOME"), os.Getenv("XAUTHORITY"))
	must(os.WriteFile(beside("ran"), []byte(note), 0o600))
	if slices.Contains(os.Args, "-version") {
		fmt.Println("OpenToonz  v1.8.0")
		os.Exit(1)
	}
	status := act(os.Args[1:])
	if planned() == CrashesAtExit {
		panic("free(): invalid pointer")
	}
	os.Exit(status)
}

func planned() Mishap {
	text, _ := os.ReadFile(beside("mishap"))
	return Mishap(text)
}

func beside(name string) string { return filepath.Join(filepath.Dir(os.Args[0]), name) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// StandIns returns the settings for a new pair of stand-ins.
func StandIns(t testing.TB, mishap Mishap) config.Toonz {
	t.Helper()
	dir := t.TempDir()
	self, err := os.Executable()
	must(err)
	must(os.WriteFile(filepath.Join(dir, "mishap"), []byte(mishap), 0o600))
	alias(self, filepath.Join(dir, "tconverter"))
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	return config.Toonz{Composer: alias(self, filepath.Join(dir, "tcomposer"))}
}

// alias gives a program a second name, and returns its path. On Windows, where links need a privilege, it is a copy.
func alias(program, name string) string {
	if runtime.GOOS != "windows" {
		must(os.Symlink(program, name))
		return name
	}
	data, err := os.ReadFile(program)
	must(err)
	must(os.WriteFile(name+".exe", data, 0o700))
	return name + ".exe"
}

// Run is what a stand-in noted of itself.
type Run struct{ PID, Home, Authority string }

// LastRun tells of the last time that either stand-in was started. It is zero if neither was.
func LastRun(standIns config.Toonz) Run {
	note, _ := os.ReadFile(filepath.Join(filepath.Dir(standIns.Composer), "ran"))
	lines := append(strings.Split(string(note), "\n"), "", "")
	return Run{lines[0], lines[1], lines[2]}
}

// Real returns the settings for the real programs, or skips the test.
func Real(t testing.TB) config.Toonz {
	t.Helper()
	settings := config.Toonz{Composer: os.Getenv("EASEL_TCOMPOSER"), Converter: os.Getenv("EASEL_TCONVERTER")}
	if settings.Composer == "" {
		t.Skip("set EASEL_TCOMPOSER to run this with OpenToonz")
	}
	return settings
}

// Both runs a test with the stand-ins, and with the real programs where they are named.
func Both(t *testing.T, test func(*testing.T, config.Toonz)) {
	t.Run("stand-in", func(t *testing.T) { test(t, StandIns(t, None)) })
	t.Run("real", func(t *testing.T) { test(t, Real(t)) })
}

func hang() int {
	time.Sleep(time.Hour)
	return 0
}
