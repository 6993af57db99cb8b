//go:build unix

package launch

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/plugin"
	"github.com/easel/easel/internal/testenv"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// pretend is a program that tells a version, and otherwise runs a script.
func pretend(t *testing.T, version, script string) string {
	return write(t, filepath.Join(t.TempDir(), "gimp"), "#!/bin/sh\n[ \"$1\" != --version ] || { echo '"+version+"'; exit; }\n"+script+"\n")
}

func launcherWith(t *testing.T, setting string, installed ...string) *Launcher {
	l := New(t.TempDir(), config.GIMP{Program: setting, Profile: t.TempDir()})
	l.installed = func() []string { return installed }
	t.Cleanup(l.Close)
	return l
}

func expect(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if fault.CodeOf(err) != code || !strings.Contains(err.Error()+fault.From(err).Hint, words) {
		t.Errorf("got %s: %v; want %s that says %q", fault.CodeOf(err), err, code, words)
	}
}

const banner = "GNU Image Manipulation Program version "

func TestFindingTheProgram(t *testing.T) {
	old, current, other := pretend(t, banner+"2.10.38", ""), pretend(t, banner+"3.2.0-RC1", ""), pretend(t, "tar 1.34.0", "")
	if got, err := launcherWith(t, "", other, old, current).Program(t.Context()); got != (Program{current, "3.2.0"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, c := range []struct {
		launcher *Launcher
		code     fault.Code
		words    string
	}{
		{launcherWith(t, ""), fault.ProgramNotFound, "Install GIMP 3"},
		{launcherWith(t, "", old, other), fault.ProgramTooOld, "2.10.38"},
		{launcherWith(t, old, current), fault.ProgramTooOld, "EASEL_GIMP"},
		{launcherWith(t, other, current), fault.ProgramNotFound, "is not GIMP"},
		{launcherWith(t, current+"-absent", current), fault.ProgramNotFound, "gimp-absent"},
		{launcherWith(t, t.TempDir(), current), fault.ProgramNotFound, "EASEL_GIMP"},
		{launcherWith(t, pretend(t, banner+"3.0.4", "echo no libgegl >&2; exit 1")), fault.ProgramFailed, "no libgegl"},
		{launcherWith(t, pretend(t, banner+"3.0.4", "exit 0")), fault.ProgramFailed, "ended at once"},
		{launcherWith(t, pretend(t, banner+"3.0.4", "sleep 0.1; echo '# end of pluginrc' >pluginrc; exec sleep 60")), fault.ProgramFailed, "Python"},
	} {
		_, err := c.launcher.Headless(t.Context())
		expect(t, err, c.code, c.words)
	}
}

func TestCancellingAStart(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	_, err := launcherWith(t, pretend(t, banner+"3.0.4", "exec sleep 60")).Headless(ctx)
	expect(t, err, fault.Timeout, "")
}

func TestUsualPlaces(t *testing.T) {
	getenv := func(name string) string { return "/" + name }
	for system, programs := range map[string][]string{
		"windows": {"/ProgramFiles/GIMP 3/bin/gimp-console-3.0.exe", "/LocalAppData/Programs/GIMP 3/bin/gimp-console-3.2.exe", "/ProgramFiles/GIMP 2/bin/gimp-console-2.10.exe"},
		"darwin":  {"/Applications/GIMP.app/Contents/MacOS/gimp-console", "/home/Applications/GIMP-2.10.app/Contents/MacOS/gimp"},
		"linux":   {"/var/lib/flatpak/exports/bin/org.gimp.GIMP", "/home/.local/share/flatpak/exports/bin/org.gimp.GIMP"},
	} {
		for _, program := range programs {
			if !slices.ContainsFunc(usualPlaces(system, "/home", getenv), func(pattern string) bool {
				matches, _ := filepath.Match(pattern, program)
				return matches
			}) {
				t.Errorf("%s would not be found on %s", program, system)
			}
		}
	}
}

func TestProfiles(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	t.Setenv("GIMP3_DIRECTORY", "")
	l := launcherWith(t, pretend(t, banner+"3.0.4", ""))
	l.settings.Profile = ""
	_, err := l.UsedProfiles(t.Context())
	expect(t, err, fault.FileNotFound, "Start GIMP once")

	root := filepath.Join(home, map[string]string{"linux": ".config", "darwin": "Library/Application Support"}[runtime.GOOS], "GIMP")
	for _, version := range []string{"2.10", "3.0", "3.0 backup", "3.2"} {
		write(t, filepath.Join(root, version, "gimprc"), "")
	}
	if got, err := l.UsedProfiles(t.Context()); !slices.Equal(got, []string{filepath.Join(root, "3.0"), filepath.Join(root, "3.2")}) {
		t.Errorf("got %q, %v", got, err)
	}
	t.Setenv("GIMP3_DIRECTORY", "elsewhere")
	_, err = l.UsedProfiles(t.Context())
	expect(t, err, fault.FileNotFound, filepath.Join(home, "elsewhere"))
}

func TestAGIMPThatIsBusyOrGone(t *testing.T) {
	silent, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", testenv.Ports(t, 1)[0]))
	if err != nil {
		t.Fatal(err)
	}
	l := launcherWith(t, "")
	l.greeting = 100 * time.Millisecond
	announcement, _ := json.Marshal(plugin.Endpoint{Protocol: 1, Network: "tcp", Address: silent.Addr().String()})
	write(t, filepath.Join(l.settings.Profile, "easel", "0123abcd.json"), string(announcement))
	_, err = l.Running(t.Context())
	expect(t, err, fault.Busy, "has not answered")

	silent.Close()
	l.greeting = time.Minute
	if channel, err := l.Running(t.Context()); channel != nil || err != nil || len(l.endpoints()) > 0 {
		t.Errorf("got %v, %v, and %d endpoints are left", channel, err, len(l.endpoints()))
	}
}
