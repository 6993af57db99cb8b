package gimptest

import (
	"bufio"
	"bytes"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/proc"
	"github.com/easel/easel/internal/testenv"
)

// openDesktop starts a display and a session bus, and returns GIMP's arguments for them.
func (g *GIMP) openDesktop(t testing.TB) []string {
	t.Helper()
	firstLine := func(p *proc.Process) string {
		line, err := bufio.NewReader(p.Stdout).ReadString('\n')
		if err != nil {
			t.Fatalf("%v: %s", err, p.Stderr())
		}
		return strings.TrimSpace(line)
	}
	display := g.spawn(t, testenv.Program(t, "Xvfb"), "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset", "-fbdir", g.dir)
	bus := g.spawn(t, testenv.Program(t, "dbus-daemon"), "--config-file", g.busConfiguration(t), "--nofork", "--print-address")
	g.env = append(g.env, "DISPLAY=:"+firstLine(display), "DBUS_SESSION_BUS_ADDRESS="+firstLine(bus), "NO_AT_BRIDGE=1", "GDK_BACKEND=x11")
	// With freed and unused memory scribbled over, a call that would crash a user's GIMP at times always crashes this one.
	g.env = append(g.env, "MALLOC_PERTURB_=165", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0")
	return []string{"--no-splash"}
}

// busConfiguration describes a bus that starts none of the machine's services.
func (g *GIMP) busConfiguration(t testing.TB) string {
	path := filepath.Join(g.dir, "bus.conf")
	must(t, os.WriteFile(path, []byte(`<busconfig><type>session</type><listen>unix:path=`+filepath.Join(g.dir, "bus")+`</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>`), 0o600))
	return path
}

func (g *GIMP) output(t testing.TB, name string, args ...string) []byte {
	t.Helper()
	process, err := proc.Start(t.Context(), proc.Command{Path: testenv.Program(t, name), Args: args, Env: g.env})
	must(t, err)
	defer process.Stop()
	output, _ := io.ReadAll(process.Stdout)
	must(t, process.Wait())
	return output
}

// Keys types into the window as the user would, such as "ctrl+z". GIMP acts on them a moment later.
func (g *GIMP) Keys(t testing.TB, keys ...string) {
	t.Helper()
	// With no window manager, keys go to the window under the pointer.
	g.output(t, "xdotool", append([]string{"mousemove", "400", "300", "sleep", "0.2", "key"}, keys...)...)
}

// Screenshot returns the whole screen.
func (g *GIMP) Screenshot(t testing.TB) image.Image {
	t.Helper()
	screen, err := png.Decode(bytes.NewReader(g.output(t, "convert", "xwd:"+filepath.Join(g.dir, "Xvfb_screen0"), "png24:-")))
	must(t, err)
	return screen
}
