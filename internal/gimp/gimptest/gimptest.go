// Package gimptest runs real GIMPs for tests. Each has a profile, and any port, display or bus, of its own, so a test
// never reaches a GIMP that it did not start.
package gimptest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/launch"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/plugin"
	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/testenv"
)

// Kind is a way for the user to run GIMP.
type Kind string

// The kinds.
const (
	WithPlugin   Kind = "plug-in"
	WithScriptFu Kind = "script-fu"
	WithWindow   Kind = "window"
)

// GIMP is a running GIMP that Easel takes for the user's.
type GIMP struct {
	settings config.GIMP
	// dir holds the profile and the screen.
	dir       string
	env       []string
	processes []*proc.Process
}

var shared struct {
	sync.Mutex
	byKind map[Kind]*GIMP
}

// Main runs a package's tests, then ends the GIMPs that they shared. Call it from TestMain.
func Main(m *testing.M) {
	shared.byKind = map[Kind]*GIMP{}
	m.Run()
	for _, g := range shared.byKind {
		g.Kill()
	}
}

// Plugin returns the package's GIMP that has the plug-in and no window.
func Plugin(t testing.TB) *GIMP { return Shared(t, WithPlugin) }

// ScriptFu returns the package's GIMP that has only a Script-Fu server.
func ScriptFu(t testing.TB) *GIMP { return Shared(t, WithScriptFu) }

// Window returns the package's GIMP that has the plug-in and a window.
func Window(t testing.TB) *GIMP { return Shared(t, WithWindow) }

// Shared returns the package's GIMP of a kind, which it starts if there is none or a test has killed it.
func Shared(t testing.TB, kind Kind) *GIMP {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if g := shared.byKind[kind]; g == nil || len(g.processes) == 0 {
		g = &GIMP{}
		shared.byKind[kind] = g
		g.start(t, kind)
	}
	return shared.byKind[kind]
}

// Kill ends GIMP at once, with whatever is open in it.
func (g *GIMP) Kill() {
	for len(g.processes) > 0 {
		g.processes[len(g.processes)-1].Stop()
		g.processes = g.processes[:len(g.processes)-1]
	}
	keepWarm(g.settings.Profile)
	_ = os.RemoveAll(g.dir)
}

// Configure points Easel's settings at this GIMP.
func (g *GIMP) Configure(settings *config.Settings) {
	settings.GIMP = g.settings
	warm(launch.PrivateProfile(settings.State), "")
}

// Headless returns what sets Easel up to start a headless GIMP, and to find no other.
func Headless(t testing.TB) func(*config.Settings) {
	t.Helper()
	return (&GIMP{settings: config.GIMP{Program: program(t, "gimp-console").Path, Profile: t.TempDir()}}).Configure
}

// Dial connects as another Easel process would.
func (g *GIMP) Dial(t testing.TB) pdb.Channel {
	t.Helper()
	launcher := launch.New(t.TempDir(), g.settings)
	t.Cleanup(launcher.Close)
	channel, err := launcher.Running(t.Context())
	if channel == nil {
		t.Fatalf("GIMP cannot be reached: %v\n%s", err, g.Log())
	}
	return channel
}

// Log is the end of what GIMP has written to stderr.
func (g *GIMP) Log() string {
	if len(g.processes) == 0 {
		return ""
	}
	return g.processes[len(g.processes)-1].Stderr()
}

func program(t testing.TB, name string) launch.Program {
	t.Helper()
	found, err := launch.New("", config.GIMP{Program: testenv.Program(t, name)}).Program(t.Context())
	if err != nil {
		testenv.Missing(t, "needs GIMP 3: %v", err)
	}
	return found
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (g *GIMP) start(t testing.TB, kind Kind) {
	t.Helper()
	ready := false
	defer func() {
		if !ready {
			g.Kill()
		}
	}()
	console := program(t, "gimp-console")
	g.settings.Program = console.Path
	g.dir = filepath.Join(os.TempDir(), "easel-gimp-"+rand.Text()[:8])
	g.settings.Profile = filepath.Join(g.dir, "profile")
	// A profile that names no version gets the welcome dialog.
	warm(g.settings.Profile, fmt.Sprintf("(show-welcome-dialog no)\n(config-version %q)\n", console.Version))
	g.env = []string{"GIMP3_DIRECTORY=" + g.settings.Profile, "LANGUAGE=en", "DISPLAY=", "WAYLAND_DISPLAY=", "DBUS_SESSION_BUS_ADDRESS=disabled:"}

	path, args := g.settings.Program, []string{"--no-interface"}
	switch kind {
	case WithScriptFu:
		args = append(args, g.serverArguments(t)...)
	case WithWindow:
		path, args = program(t, "gimp").Path, g.openDesktop(t)
		fallthrough
	case WithPlugin:
		must(t, plugin.Install(g.settings.Profile))
	}
	process := g.spawn(t, path, args...)
	go func() { _, _ = io.Copy(io.Discard, process.Stdout) }()
	must(t, g.await(t.Context(), kind))
	ready = true
}

func (g *GIMP) serverArguments(t testing.TB) []string {
	port := testenv.Ports(t, 1)[0]
	g.settings.ScriptFu = fmt.Sprint("127.0.0.1:", port)
	return []string{"--batch-interpreter=plug-in-script-fu-eval", "--batch", fmt.Sprintf(
		`(plug-in-script-fu-server #:run-mode RUN-NONINTERACTIVE #:ip "127.0.0.1" #:port %d #:logfile "")`, port)}
}

func (g *GIMP) spawn(t testing.TB, path string, args ...string) *proc.Process {
	t.Helper()
	process, err := proc.Start(context.WithoutCancel(t.Context()), proc.Command{Path: path, Args: args, Env: g.env})
	must(t, err)
	g.processes = append(g.processes, process)
	return process
}

func (g *GIMP) await(ctx context.Context, kind Kind) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	process := g.processes[len(g.processes)-1]
	go func() {
		_ = process.Wait()
		cancel()
	}()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		launcher := launch.New(g.dir, g.settings)
		channel, err := launcher.Running(ctx)
		launcher.Close()
		if err != nil && fault.CodeOf(err) != fault.Busy {
			return fmt.Errorf("%w\n%s", err, g.Log())
		}
		if channel != nil && (kind != WithWindow || channel.Info().Actions) {
			return nil
		}
	}
	return errors.New("GIMP did not come up:\n" + g.Log())
}
