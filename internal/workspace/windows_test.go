//go:build windows

package workspace

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/fault"
)

func TestWindowsSpellingsOfOneFile(t *testing.T) {
	f := setUp(t)
	f.put("scans/a b.png", "picture")
	path := f.path("scans/a b.png")
	for _, given := range []string{
		`scans\a b.png`, `.\SCANS/A B.PNG`, path, strings.ToLower(path), strings.ToUpper(path), `"` + path + `"`,
		filepath.ToSlash(path), strings.ReplaceAll(path, `\`, `\\`), "file:///" + filepath.ToSlash(path), path[len("C:"):],
	} {
		if got, err := f.read(given); got != "picture" {
			t.Errorf("%s: got %q, %v", given, got, err)
		}
		f.wantError(f.write(given, "other", Easel), fault.FileExists, "exists")
	}
}

func TestWindowsNamesThatAreNoFileOfTheWorkspace(t *testing.T) {
	f := setUp(t)
	f.put("a.png", "picture")
	for _, given := range []string{"NUL", `scans\con`, "a.png:stream", "a.png.", "b.png ."} {
		f.wantError(f.write(given, "other", User), fault.InvalidArgument, "Windows does not allow")
	}
	for _, given := range []string{"what?.png", "a*.png", "<a>.png", "a|b.png", `a"b.png`} {
		f.wantError(f.write(given, "other", User), fault.InvalidArgument, "Windows does not allow")
	}
	f.wantError(f.write(strings.Repeat("a", 300), "other", User), fault.InvalidArgument, "too long")
	for _, given := range []string{`..\outside\secret.png`, strings.ToUpper(f.path("../outside/secret.png")), `CONF\EASEL.TOML`, f.path("../state/x")} {
		f.wantError(f.write(given, "other", User), fault.OutsideWorkspace, "")
	}
	f.wantDisk(disk{"a.png": "picture"})
}

func TestAFileThatAnotherProgramHoldsOpenIsBusy(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		f.put("a.png", "picture")
		held, err := os.Open(f.path("a.png"))
		f.must(err)
		defer held.Close()
		f.wantError(f.write("a.png", "other", User), fault.Busy, "a.png is open in another program")
		f.wantError(f.delete("a.png", User), fault.Busy, "a.png is open in another program")
		f.wantDisk(disk{"a.png": "picture"})
	})
}

func TestAChangeAndItsReversalOutwaitAReader(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		// A file that is opened through a root may be deleted meanwhile, but on some disks not replaced.
		throughRoot := func(path string) (*os.File, error) { return os.OpenInRoot(filepath.Split(path)) }
		for _, open := range []func(string) (*os.File, error){os.Open, throughRoot} {
			glance := func() {
				held, err := open(f.path("a.png"))
				f.must(err)
				time.AfterFunc(200*time.Millisecond, func() { held.Close() })
			}
			f.put("a.png", "picture")
			glance()
			change := f.change("a.png", "other")
			glance()
			f.must(change.Revert())
			f.wantDisk(disk{"a.png": "picture"})
		}
	})
}
