package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestWriteValidatesThenPublishes(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		seen := ""
		validate := func(r io.ReaderAt, size int64) error {
			f.equal(exists(f.path("new/deep/a.png")), false)
			data, err := io.ReadAll(io.NewSectionReader(r, 0, size))
			seen = string(data)
			return err
		}
		file, change, err := f.w.Write(f.Context(), f.resolve("new/deep/a.png"), WriteOptions{Validate: validate}, text("abc"))
		f.must(err, change.Keep(), change.Revert())
		f.equal(seen, "abc")
		// The hash is the example in FIPS 180.
		f.equal(file, File{f.path("new/deep/a.png"), 3, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"})
		f.wantDisk(disk{"new": "/", "new/deep": "/", "new/deep/a.png": "abc"})
		f.equal(f.disk("../state/intents"), disk{})
	})
}

func TestWhoMayReplaceAndDeleteWhat(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		f.put("theirs", "user")
		f.must(f.write("ours", "one", Nobody))
		for name, most := range map[string]Owner{"ours": Nobody, "theirs": Easel} {
			_, _, err := f.w.Write(f.Context(), f.resolve(name), WriteOptions{Replace: most}, func(io.Writer) error {
				f.Error("work was done for a write that had to fail")
				return nil
			})
			f.wantError(err, fault.FileExists, name)
			f.wantError(f.delete(name, most), fault.PermissionDenied, name)
		}
		f.wantDisk(disk{"ours": "one", "theirs": "user"})
		f.must(f.write("ours", "two", Easel), f.write("theirs", "three", User))
		f.wantDisk(disk{"ours": "two", "theirs": "three"})
		f.must(f.delete("ours", Easel), f.delete("theirs", Easel))
		f.wantDisk(disk{})
		f.wantError(f.delete("ours", User), fault.FileNotFound, "ours")

		f.put("dir/a", "")
		for _, err := range []error{f.write("dir", "", User), f.write("new/", "", User), f.delete("dir", User), f.delete(".", User)} {
			f.wantError(err, fault.InvalidArgument, "is a folder")
		}
	})
}

func TestOwner(t *testing.T) {
	f := setUp(t)
	f.wantOwner("no/such", Nobody)
	for _, name := range []string{"kept", "edited", "moved", "protected"} {
		f.must(f.write(name, "one", Nobody))
	}
	info, err := os.Stat(f.path("edited"))
	f.must(err)
	f.put("edited", "two")
	f.must(os.Chtimes(f.path("edited"), info.ModTime(), info.ModTime()), os.Rename(f.path("moved"), f.path("elsewhere")), os.Chmod(f.path("protected"), 0o444))
	f.w = f.open()
	for name, want := range map[string]Owner{"kept": Easel, "edited": User, "moved": Nobody, "elsewhere": User, "protected": User, ".": User} {
		f.wantOwner(name, want)
	}
	f.put("../state/ledger/"+pageOf(f.path("kept"))+".json", "{cut short")
	f.wantOwner("kept", User)
}

func TestLedgerForgetsItsOldestRecords(t *testing.T) {
	f := setUp(t)
	page, err := f.w.openPage(t.Context(), "00")
	f.must(err)
	defer page.close()
	for i := range recordsPerPage + 10 {
		f.must(page.put(strconv.Itoa(i), record{File: File{Path: strconv.Itoa(i)}}))
	}
	f.equal([]any{len(page.records), page.get("9").Path, page.get("10").Path}, []any{recordsPerPage, "", "10"})
}

func TestFailureLeavesTheDiskAsItWas(t *testing.T) {
	f := setUp(t)
	f.put("old", "user")
	f.must(os.Mkdir(f.path("empty"), 0o777))
	damaged := fault.New(fault.FileDamaged, "bad")
	for _, name := range []string{"old", "empty/new/deep/a"} {
		attempt := func(ctx context.Context, validate func() error, write func(io.Writer) error) (err error) {
			defer func() {
				if recover() != nil {
					err = damaged
				}
				f.wantDisk(disk{"old": "user", "empty": "/"})
			}()
			o := WriteOptions{Replace: User, Validate: func(io.ReaderAt, int64) error { return validate() }}
			_, _, err = f.w.Write(ctx, f.resolve(name), o, write)
			return err
		}
		fine := func() error { return nil }
		f.wantError(attempt(t.Context(), fine, func(io.Writer) error { return damaged }), fault.FileDamaged, "bad")
		f.wantError(attempt(t.Context(), fine, func(io.Writer) error { panic("encoder") }), fault.FileDamaged, "bad")
		f.wantError(attempt(t.Context(), func() error { return damaged }, text("x")), fault.FileDamaged, "bad")

		ctx, cancel := context.WithCancel(t.Context())
		f.wantError(attempt(ctx, func() error { cancel(); return nil }, text("x")), fault.Cancelled, "")
		f.wantError(attempt(ctx, fine, text("x")), fault.Cancelled, "")
		ctx, cancel = context.WithCancel(t.Context())
		f.wantError(attempt(ctx, fine, func(w io.Writer) error {
			cancel()
			f.equal(errors.Is(text("x")(w), context.Canceled), true)
			return nil
		}), fault.Cancelled, "")
	}
	f.equal(f.disk("../state/intents"), disk{})
}

func TestChangeThatCannotBeRecordedIsTakenBack(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		f.put("old", "user")
		for _, name := range []string{"old", "new/a"} {
			f.put("../state/ledger/"+pageOf(f.path(name))+".json.new/in the way", "")
			f.wantError(f.write(name, "x", User), fault.IO, "state folder")
		}
		f.wantError(f.delete("old", User), fault.IO, "state folder")
		f.wantDisk(disk{"old": "user"})
	})
}

func TestFileThatAppearsOrChangesMeanwhileSurvives(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		f.must(f.write("ours", "easy", Nobody))
		for name, most := range map[string]Owner{"dir/new": Nobody, "ours": Easel} {
			_, _, err := f.w.Write(f.Context(), f.resolve(name), WriteOptions{Replace: most}, func(io.Writer) error {
				f.put(name, "user")
				return nil
			})
			f.wantError(err, fault.FileExists, "exists")
		}
		f.wantDisk(disk{"dir": "/", "dir/new": "user", "ours": "user"})
	})
}

func TestSaveAtTheLastMomentSurvives(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		f.must(f.write("ours", "easel", Nobody))
		link := f.w.link
		for _, name := range []string{"new", "ours"} {
			var once sync.Once
			f.w.link = func(dir *os.Root, from, to string) error {
				once.Do(func() { f.put(name, "user") })
				return link(dir, from, to)
			}
			f.wantError(f.write(name, "x", Easel), fault.FileExists, "appeared or changed")
		}
		f.wantDisk(disk{"new": "user", "ours": "user"})
	})
}

func TestOneOfManyWritersWins(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		var group sync.WaitGroup
		var winner atomic.Pointer[string]
		p := f.resolve("dir/a")
		for i := range 12 {
			w, content := []*Workspace{f.w, f.open()}[i%2], strconv.Itoa(i)
			group.Go(func() {
				_, change, err := w.Write(f.Context(), p, WriteOptions{}, text(content))
				if err = errors.Join(err, change.Keep()); fault.CodeOf(err) != fault.FileExists && (err != nil || winner.Swap(&content) != nil) {
					f.Errorf("writer %d: %v", i, err)
				}
			})
		}
		group.Wait()
		f.wantDisk(disk{"dir": "/", "dir/a": *winner.Load()})
		f.wantOwner("dir/a", Easel)
	})
}

func TestWritesThatAllFailLeaveNoFolder(t *testing.T) {
	f := setUp(t)
	var group sync.WaitGroup
	for i := range 30 {
		p := f.resolve(fmt.Sprintf("new/%d/%d", i%2, i))
		group.Go(func() {
			_, _, err := f.w.Write(t.Context(), p, WriteOptions{}, func(io.Writer) error { return io.ErrShortWrite })
			if !errors.Is(err, io.ErrShortWrite) {
				t.Errorf("another write's failure caused: %v", err)
			}
		})
	}
	group.Wait()
	f.wantDisk(disk{})
}

func TestLinksAreWrittenThroughAndDeletedAlone(t *testing.T) {
	f := setUp(t)
	f.must(f.write("target", "one", Nobody))
	f.symlink("link", "target")
	f.symlink("../door", "art/target")
	f.wantOwner("link", User)
	f.wantError(f.write("link", "two", Easel), fault.FileExists, "link")
	f.wantError(f.delete("link", Easel), fault.PermissionDenied, "link")
	f.wantError(f.delete("../door", User), fault.OutsideWorkspace, "door")
	f.must(f.write("link", "two", User))
	change, err := f.w.Delete(f.resolve("link"), User)
	f.must(err, change.Revert())
	f.wantDisk(disk{"link": "->", "target": "two"})
	f.must(f.delete("link", User))
	f.wantDisk(disk{"target": "two"})
}

func TestAFolderThatStaysSaysThatTheRestIsDone(t *testing.T) {
	f := setUp(t)
	f.must(os.Mkdir(f.path("dir"), 0o700))
	change, err := f.w.DeleteFolder(f.resolve("dir"), nil)
	f.must(err, os.Remove(f.path("dir")))
	f.put("dir", "a file took its name")
	if err := change.Keep(); err == nil || !strings.Contains(err.Error(), "all else was done") {
		t.Error(err)
	}
	f.wantDisk(disk{"dir": "a file took its name"})
}

func TestAnyBatchRevertsToWhereItBegan(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		f.put("theirs", "user")
		f.must(f.write("dir/ours", "easel", Nobody))
		before := f.disk(".")
		names := []string{"theirs", "dir/ours", "new/a", "new/deep/b"}
		random := rand.New(rand.NewPCG(1, 2))
		for range 10 {
			var changes []*Change
			for step := range 8 {
				name := names[random.IntN(len(names))]
				if random.IntN(3) > 0 || !exists(f.path(name)) {
					changes = append(changes, f.change(name, strconv.Itoa(step)))
					continue
				}
				change, err := f.w.Delete(f.resolve(name), User)
				f.must(err)
				changes = append(changes, change)
			}
			for _, change := range slices.Backward(changes) {
				f.must(change.Revert())
			}
			f.wantDisk(before)
			f.wantOwner("theirs", User)
			f.wantOwner("dir/ours", Easel)
		}
	})
}

func TestRevertSparesWhatTheUserSavedMeanwhile(t *testing.T) {
	onEveryFileSystem(t, func(f *fixture) {
		f.put("old.png", "original")
		created, replaced := f.change("new.png", "easel"), f.change("old.png", "easel")
		f.put("new.png", "saved")
		f.put("old.png", "saved")
		f.wantError(replaced.Revert(), fault.FileExists, "old-recovered.png")
		f.wantError(created.Revert(), fault.FileExists, "left as it is")
		f.wantDisk(disk{"new.png": "saved", "old.png": "saved", "old-recovered.png": "original"})
	})
}

func TestRevertSaysWhenItCannot(t *testing.T) {
	f := setUp(t)
	f.put("dir/a", "user")
	change := f.change("dir/a", "easel")
	f.must(os.Rename(f.path("dir"), f.path("moved")))
	f.wantError(change.Revert(), fault.IO, "cannot be put back")
}

func TestOutputNames(t *testing.T) {
	f := setUp(t)
	f.put("easel-out/Taken.png", "")
	for _, c := range [][2]string{
		{"My café", "My café.png"}, {"My cafe\u0301", "My café-2.png"}, {"taken", "taken-2.png"}, {"../../a/b", "a-b.png"}, {"", "untitled.png"},
		{" .\n", "untitled-2.png"}, {`16:9 "wide"?`, "16-9 -wide.png"}, {"nul", "_nul.png"}, {"COM1.x", "_COM1.x.png"}, {"-rf\xff", "rf.png"},
		{"x" + strings.Repeat("画", 200), "x" + strings.Repeat("画", 39) + ".png"},
	} {
		p, err := f.w.Output(c[0], ".png")
		f.must(err)
		f.equal(p.String(), f.path("easel-out/"+c[1]))
	}
	f.wantDisk(disk{"easel-out": "/", "easel-out/Taken.png": ""})
}

func TestParallelOutputsDiffer(t *testing.T) {
	f := setUp(t)
	var group sync.WaitGroup
	for _, w := range []*Workspace{f.w, f.w, f.open(), f.open()} {
		group.Go(func() {
			for range 5 {
				var change *Change
				p, err := w.Output("a", "png")
				if err == nil {
					_, change, err = w.Write(t.Context(), p, WriteOptions{}, text(""))
				}
				if err := errors.Join(err, change.Keep()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	f.equal(len(f.disk("easel-out")), 20)
}

func TestOutputFolderCannotLeadOutside(t *testing.T) {
	f := setUp(t)
	f.symlink("easel-out", "../outside")
	_, err := f.w.Output("a", "png")
	f.wantError(err, fault.OutsideWorkspace, "easel-out")
}

func BenchmarkWriteSmallFile(b *testing.B) {
	f := setUp(b)
	for b.Loop() {
		f.must(f.write("dir/a.png", "content", Easel))
	}
}
