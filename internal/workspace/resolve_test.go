package workspace

import (
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestOpenRefusals(t *testing.T) {
	f := setUp(t)
	f.put("file", "")
	for dir, want := range map[string]string{"missing": "not an existing folder", "file": "not an existing folder", "../state/x": "own folder"} {
		_, err := Open([]string{f.path("."), f.path(dir)}, f.path("../state"))
		f.wantError(err, fault.InvalidSettings, want)
	}
}

func TestWorkspaceBehindALink(t *testing.T) {
	f := setUp(t)
	f.symlink("../door", "art")
	w, err := Open([]string{f.path("../door"), f.path(".")}, f.path("../state"))
	f.must(err)
	defer w.Close()
	f.w = w
	f.equal(w.Dirs(), []string{f.path(".")})
	f.must(f.write(f.path("../door/a"), "a", Nobody), f.write(f.path("b"), "b", Nobody))
	f.wantDisk(disk{"a": "a", "b": "b"})
	f.wantOwner("a", Easel)
}

func TestNoPathLeaves(t *testing.T) {
	f := setUp(t)
	f.put("../art-2/a.png", "neighbour")
	f.symlink("file", "../outside/secret.png")
	f.symlink("dir", f.path("../outside"))
	f.symlink("chain", "file")
	f.symlink("dangling", "../outside/new.png")
	for _, given := range []string{
		"..", "../outside/secret.png", "new/../../outside/x", `..\outside\secret.png`, f.path("../outside/missing"), "../art-2/a.png",
		"file", "FILE", "chain", "dangling", "dir/secret.png", "dir/new/x", "dir/../x", "missing/../dir/x", `"../outside/secret.png"`,
	} {
		_, err := f.w.Resolve(given)
		f.wantError(err, fault.OutsideWorkspace, f.path("."))
	}
	for name, want := range map[string]bool{".": true, "new/a": true, "../more/a": true, "file": false, "..": false, "conf/easel.toml": false} {
		f.equal(f.w.Contains(f.path(name)), want)
	}
	f.equal(f.w.Contains("relative"), false)
}

func TestLinksThatStayInsideWork(t *testing.T) {
	f := setUp(t)
	f.put("deep/er/a", "a")
	f.put("../more/b", "b")
	f.symlink("relative", "deep/er/a")
	f.symlink("absolute", f.path("deep/er"))
	f.symlink("other", "../more")
	for given, want := range map[string]string{"relative": "a", "absolute/a": "a", "absolute/../er/a": "a", "other/b": "b", "../more/b": "b"} {
		got, err := f.read(given)
		f.must(err)
		f.equal(got, want)
	}
	f.symlink("circle", "circle")
	_, err := f.w.Resolve("circle")
	f.wantError(err, fault.InvalidArgument, "circle")
}

func TestLinkSwappedInAfterTheCheck(t *testing.T) {
	for _, target := range []string{"../outside", "conf"} {
		f := setUp(t)
		f.put("dir/secret.png", "mine")
		f.put("conf/secret.png", "private")
		f.put("file", "mine")
		dir, inDir, file := f.resolve("dir"), f.resolve("dir/secret.png"), f.resolve("file")
		f.must(os.RemoveAll(f.path("dir")), os.Remove(f.path("file")))
		f.symlink("dir", target)
		f.symlink("file", target+"/secret.png")
		before := f.disk(".")
		for _, p := range []Path{inDir, file} {
			_, err := f.w.Read(p)
			f.wantError(err, fault.OutsideWorkspace, "replaced")
			_, _, err = f.w.Write(t.Context(), p, WriteOptions{Replace: User}, text("x"))
			f.wantError(err, fault.OutsideWorkspace, "replaced")
		}
		_, err := f.w.Delete(inDir, User)
		f.wantError(err, fault.OutsideWorkspace, "replaced")
		_, err = f.w.List(t.Context(), dir, ListOptions{})
		f.wantError(err, fault.OutsideWorkspace, "replaced")
		f.wantDisk(before)
	}
}

func TestStateAndSettingsAreOffLimits(t *testing.T) {
	f := setUp(t)
	w, err := Open([]string{f.path(".")}, f.path("state"), "", f.path("easel.toml"), f.path("absent.toml"))
	f.must(err)
	defer w.Close()
	f.w = w
	f.put("easel.toml", "allow = 'read'")
	f.must(f.write("state.png", "a", Nobody), os.Link(f.path("easel.toml"), f.path("twin")))
	f.symlink("door", "state")
	for _, given := range []string{"state", "state/ledger/x", "STATE/x", "door/x", "easel.toml", "Absent.toml", "twin", ".easel-1.backup"} {
		_, err := f.read(given)
		f.wantError(err, fault.OutsideWorkspace, "Easel's own")
		f.wantError(f.write(given, "x", User), fault.OutsideWorkspace, "Easel's own")
	}
	f.equal(f.list(".", ListOptions{Recursive: true}), []string{"state.png"})
}

func TestPathsAsPeopleTypeThem(t *testing.T) {
	f := setUp(t)
	t.Setenv("HOME", f.top)
	t.Setenv("USERPROFILE", f.top)
	const name = "My Scans/Cafe\u0301 9.41\u202fAM.JPG"
	f.put(name, "photo")
	link := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(f.path(name)), "/")}
	for _, given := range []string{
		name, "./" + name, " " + name + "\n", `"` + f.path(name) + `"`, "~/art/" + name, link.String(),
		strings.ReplaceAll(name, "/", `\`), strings.ReplaceAll(name, " ", `\ `), "my scans/caf\u00e9 9.41 am.jpg",
	} {
		if got, err := f.read(given); got != "photo" {
			t.Errorf("%q: got %q, %v", given, got, err)
		}
	}
	for _, given := range []string{"", " ", "a\x00b", strings.Repeat("a/", 3000)} {
		_, err := f.w.Resolve(given)
		f.wantError(err, fault.InvalidArgument, "path")
	}
}

func TestAGuessNeverDestroysAFile(t *testing.T) {
	f := setUp(t)
	f.needExactNames()
	f.put("Scans/Photo.png", "mine")
	for _, given := range []string{"Scans/photo.png", "scans/Photo.png"} {
		f.wantError(f.write(given, "x", User), fault.FileExists, "letter case")
		f.wantError(f.delete(given, User), fault.FileNotFound, "Photo.png")
	}
	f.must(f.write("scans/new.png", "new", Nobody))
	f.put("e\u0301.png", "old")
	f.must(f.write("\u00e9.png", "same name", User))
	f.wantDisk(disk{"Scans": "/", "Scans/Photo.png": "mine", "Scans/new.png": "new", "e\u0301.png": "same name"})

	f.put("Scans/PHOTO.png", "other")
	_, err := f.w.Resolve("Scans/photo.png")
	f.wantError(err, fault.Ambiguous, "photo.png")
	f.equal(fault.From(err).Candidates, []string{"PHOTO.png", "Photo.png"})
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	f := setUp(t)
	f.put("scans/portrait.jpg", "")
	for _, c := range []struct {
		given string
		code  fault.Code
		want  string
	}{
		{"scans/portriat.jpg", fault.FileNotFound, `Did you mean "portrait.jpg"?`},
		{"scans/portrait", fault.FileNotFound, `Did you mean "portrait.jpg"?`},
		{"scnas/deep/portrait.jpg", fault.FileNotFound, `Did you mean "scans"?`},
		{"scans", fault.InvalidArgument, "is a folder"},
		{".", fault.InvalidArgument, "is a folder"},
		{"scans/portrait.jpg/a", fault.InvalidArgument, "not a folder"},
	} {
		_, err := f.read(c.given)
		f.wantError(err, c.code, c.want)
	}
	_, err := f.w.Read(Path{})
	f.wantError(err, fault.InvalidArgument, "needed")
	_, _, err = f.w.Write(t.Context(), Path{}, WriteOptions{}, text(""))
	f.wantError(err, fault.InvalidArgument, "needed")
	_, err = f.w.Delete(Path{}, User)
	f.wantError(err, fault.InvalidArgument, "needed")
}

func maze(t testing.TB) *fixture {
	f := setUp(t)
	f.put("a/b/file", "inside")
	f.put("../more/file", "other")
	f.symlink("in", "a/b")
	f.symlink("a/up", "..")
	f.symlink("a/b/out", f.path("../outside"))
	return f
}

// checkConfined asks the system where the deepest existing part of an accepted path is.
func (f *fixture) checkConfined(t *testing.T, given string) {
	p, err := f.w.Resolve(given)
	if err != nil {
		if fault.CodeOf(err) == fault.Internal {
			t.Errorf("%q: %v", given, err)
		}
		return
	}
	path := p.String()
	for !exists(path) {
		path = filepath.Dir(path)
	}
	if actual, _ := filepath.EvalSymlinks(path); !within(f.path("."), actual) && !within(f.path("../more"), actual) {
		t.Errorf("%q was accepted, and leads to %q", given, actual)
	}
}

func TestResolveAgreesWithTheSystem(t *testing.T) {
	f := maze(t)
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"..", "..", ".", "a", "b", "in", "up", "out", "art", "more", "file", "secret.png"}
	for range 4000 {
		given := f.path(".")
		for range 1 + random.IntN(5) {
			given += separator + names[random.IntN(len(names))]
		}
		f.checkConfined(t, given)
		if actual, err := filepath.EvalSymlinks(given); err == nil && (within(f.path("."), actual) || within(f.path("../more"), actual)) {
			f.equal(f.resolve(given).target.path, actual)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, given := range []string{"in/../up/A/b/file", `'in\out\x'`, "../more/file", "a/up/.."} {
		f.Add(given)
	}
	f.Fuzz(maze(f).checkConfined)
}
