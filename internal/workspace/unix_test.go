//go:build unix

package workspace

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestFIFODoesNotHang(t *testing.T) {
	f := setUp(t)
	f.must(syscall.Mkfifo(f.path("pipe"), 0o600))
	_, err := f.read("pipe")
	f.wantError(err, fault.InvalidArgument, "pipe, socket or device")
	_, err = f.read("pipe/a")
	f.wantError(err, fault.InvalidArgument, "not a folder")
	f.wantError(f.write("pipe", "", User), fault.InvalidArgument, "pipe, socket or device")
	f.wantOwner("pipe", User)
	f.equal(f.list(".", ListOptions{}), []string(nil))
}

func TestReplacedFileKeepsItsPermissions(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		modeOf := func(path string) fs.FileMode {
			info, err := os.Stat(path)
			f.must(err)
			return info.Mode()
		}
		f.put("a", "")
		for _, mode := range []fs.FileMode{0o600, 0o666, 0o440} {
			f.must(os.Chmod(f.path("a"), mode))
			_, change, err := f.w.Write(f.Context(), f.resolve("a"), WriteOptions{Replace: User}, func(io.Writer) error {
				staged, err := filepath.Glob(f.path(".easel-*"))
				f.equal(modeOf(staged[0])&^mode&0o077, fs.FileMode(0))
				return err
			})
			f.must(err, change.Keep())
			f.equal(modeOf(f.path("a")), mode)
		}
	})
}

func TestExistingNameIsTakenLiterally(t *testing.T) {
	f := setUp(t)
	f.put("a/b", "decoy")
	for _, name := range []string{`a\b`, "'a'", "a ", `C:\a`, "~"} {
		f.put(name, name)
		got, err := f.read(name)
		f.must(err)
		f.equal(got, name)
	}
	_, err := f.w.Resolve(`C:\b`)
	f.wantError(err, fault.InvalidArgument, "Windows path")
}

func TestLongNames(t *testing.T) {
	f := setUp(t)
	longest := strings.Repeat("a", 255)
	f.must(f.write(longest, "one", Nobody), f.write(longest, "two", Easel))
	f.wantError(f.write(longest+"a", "", Nobody), fault.InvalidArgument, "too long")
	f.wantError(f.write("new/a"+longest, "", Nobody), fault.IO, "too long")
	f.wantDisk(disk{longest: "two"})
}

func TestMovedWorkspaceIsReported(t *testing.T) {
	f := setUp(t)
	f.must(os.Rename(f.path("."), f.path("../moved")), os.Mkdir(f.path("."), 0o777))
	f.wantError(f.write("a", "", Nobody), fault.IO, "restart")
	f.equal(f.disk("../moved"), disk{})
}

func TestUnsettledChangesKeepNoFileOpen(t *testing.T) {
	f := setUp(t)
	open := func() int {
		descriptors, err := os.ReadDir("/dev/fd")
		f.must(err)
		return len(descriptors)
	}
	changes := []*Change{f.change("first.png", "a")}
	before := open()
	for i := range 40 {
		changes = append(changes, f.change(strconv.Itoa(i)+".png", "a"))
	}
	if grown := open() - before; grown > 10 {
		t.Errorf("%d more files are open", grown)
	}
	for _, c := range changes {
		f.must(c.Revert())
	}
	f.equal(f.disk("../state/intents"), disk{})
}
