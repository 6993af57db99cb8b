package workspace

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/testenv"
)

// fixture is a folder with the workspaces "art" and "more", and "outside" and "state" beside them.
// Its methods take names relative to art, and reach the disk without the code under test.
type fixture struct {
	testing.TB
	w   *Workspace
	top string
}

func setUp(t testing.TB) *fixture {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	f := &fixture{TB: t, top: top}
	f.must(err)
	f.must(os.Mkdir(f.path("."), 0o777), os.Mkdir(f.path("../more"), 0o777))
	f.put("../outside/secret.png", "secret")
	f.w = f.open()
	return f
}

// onEveryFileSystem runs a test with hard links and without.
func onEveryFileSystem(t *testing.T, test func(f *fixture)) {
	t.Run("hard links", func(t *testing.T) { test(setUp(t)) })
	t.Run("no hard links", func(t *testing.T) {
		f := setUp(t)
		f.w.link = func(*os.Root, string, string) error { return errors.ErrUnsupported }
		test(f)
	})
}

// open stands for another process.
func (f *fixture) open() *Workspace {
	w, err := Open([]string{f.path("."), f.path("../more")}, f.path("../state"), f.path("conf/easel.toml"))
	f.must(err)
	f.Cleanup(func() { w.Close() })
	return w
}

func (f *fixture) must(errs ...error) {
	f.Helper()
	if err := errors.Join(errs...); err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.top, "art", name) }

func (f *fixture) put(name, content string) {
	f.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.path(name)), 0o777), os.WriteFile(f.path(name), []byte(content), 0o666))
}

func (f *fixture) symlink(name, target string) {
	f.Helper()
	testenv.Symlink(f, filepath.FromSlash(target), f.path(name))
}

func (f *fixture) needExactNames() {
	f.Helper()
	if exists(f.path("../ART")) {
		testenv.Missing(f, "needs a file system that tells letter case apart")
	}
}

func (f *fixture) resolve(given string) Path {
	f.Helper()
	p, err := f.w.Resolve(given)
	f.must(err)
	return p
}

func (f *fixture) read(given string) (string, error) {
	p, err := f.w.Resolve(given)
	if err != nil {
		return "", err
	}
	return readAll(f.w, p)
}

func readAll(w *Workspace, p Path) (string, error) {
	file, err := w.Read(p)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return string(data), err
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

// write keeps the change.
func (f *fixture) write(given, content string, most Owner) error {
	p, err := f.w.Resolve(given)
	if err != nil {
		return err
	}
	_, change, err := f.w.Write(f.Context(), p, WriteOptions{Replace: most}, text(content))
	return errors.Join(err, change.Keep())
}

// change leaves the change unsettled.
func (f *fixture) change(given, content string) *Change {
	f.Helper()
	_, change, err := f.w.Write(f.Context(), f.resolve(given), WriteOptions{Replace: User}, text(content))
	f.must(err)
	return change
}

func (f *fixture) delete(given string, most Owner) error {
	change, err := f.w.Delete(f.resolve(given), most)
	return errors.Join(err, change.Keep())
}

// disk maps each name to its content, "/" for a folder or "->" for a link.
type disk map[string]string

func (f *fixture) disk(name string) disk {
	found, tree := disk{}, os.DirFS(f.path(name))
	f.must(fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case entry.IsDir():
			found[path] = "/"
		case entry.Type() == fs.ModeSymlink:
			found[path] = "->"
		default:
			var data []byte
			data, err = fs.ReadFile(tree, path)
			found[path] = string(data)
		}
		return err
	}))
	return found
}

func (f *fixture) wantDisk(want disk) {
	f.Helper()
	f.equal(f.disk("."), want)
	f.equal(f.disk("../outside"), disk{"secret.png": "secret"})
}

func (f *fixture) equal(got, want any) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Error(diff)
	}
}

func (f *fixture) wantOwner(given string, want Owner) {
	f.Helper()
	got, err := f.w.Owner(f.resolve(given))
	f.must(err)
	f.equal(got, want)
}

func (f *fixture) wantError(err error, code fault.Code, part string) {
	f.Helper()
	if fault.CodeOf(err) != code {
		f.Fatalf("got %s (%v), want %s", fault.CodeOf(err), err, code)
	}
	if text := err.Error() + " " + fault.From(err).Hint; !strings.Contains(text, part) {
		f.Errorf("%q is missing from: %s", part, text)
	}
}
