package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func (f *fixture) list(given string, o ListOptions) []string {
	f.Helper()
	entries, err := f.w.List(f.Context(), f.resolve(given), o)
	f.must(err)
	var names []string
	for _, entry := range entries {
		name, err := filepath.Rel(f.path("."), entry.Path)
		f.must(err)
		names = append(names, filepath.ToSlash(name))
	}
	return names
}

func TestList(t *testing.T) {
	f := setUp(t)
	for _, name := range []string{"b.PNG", "a [1].jpg", "sub/c.png", "sub/e\u0301.tif", ".hidden.png", ".git/d.png", "conf/easel.toml"} {
		f.put(name, "four")
	}
	f.equal(f.list(".", ListOptions{}), []string{"a [1].jpg", "b.PNG", "conf", "sub"})
	f.equal(f.list("conf", ListOptions{}), []string(nil))
	for pattern, want := range map[string][]string{
		"*.Png": {"b.PNG", "sub/c.png"}, "*.{jpg, tif}": {"a [1].jpg", "sub/e\u0301.tif"}, "a [1].jpg": {"a [1].jpg"}, "É.*": {"sub/e\u0301.tif"},
	} {
		f.equal(f.list(".", ListOptions{Pattern: pattern, Recursive: true}), want)
	}
	entries, err := f.w.List(t.Context(), Path{}, ListOptions{Pattern: "b*"})
	info, errStat := os.Stat(f.path("b.PNG"))
	f.must(err, errStat)
	f.equal(entries, []Entry{{Path: f.path("b.PNG"), Bytes: 4, Modified: info.ModTime()}})
}

func TestListFollowsLinksNeitherOutNorInCircles(t *testing.T) {
	f := maze(t)
	f.symlink("other", "../more")
	f.symlink("../more/back", "../art")
	f.symlink("../more/self", ".")
	f.symlink("broken", "missing")
	f.symlink("shortcut", "a/b/file")
	f.equal(f.list(".", ListOptions{Recursive: true}),
		[]string{"a", "a/b", "a/b/file", "a/up", "in", "other", "other/back", "other/file", "other/self", "shortcut"})
	f.equal(f.list("a", ListOptions{Recursive: true}), []string{"a/b", "a/b/file", "a/up"})
	f.equal(f.list("in", ListOptions{}), []string{"in/file"})
}

func TestListRefusals(t *testing.T) {
	f := setUp(t)
	for i := range 5 {
		f.put(fmt.Sprint("sub/", i), "")
	}
	list := func(ctx context.Context, given string, o ListOptions) error {
		_, err := f.w.List(ctx, f.resolve(given), o)
		return err
	}
	f.must(list(t.Context(), ".", ListOptions{Recursive: true, MaxScanned: 6}))
	f.wantError(list(t.Context(), ".", ListOptions{Recursive: true, MaxScanned: 5, Pattern: "none"}), fault.LimitExceeded, "limits.scanned_files")
	f.wantError(list(t.Context(), "sbu", ListOptions{}), fault.FileNotFound, "sbu")
	f.wantError(list(t.Context(), "sub/1", ListOptions{}), fault.InvalidArgument, "not a folder")
	f.wantError(list(t.Context(), ".", ListOptions{Pattern: "[a"}), fault.InvalidArgument, "pattern")
	f.wantError(list(t.Context(), ".", ListOptions{Pattern: "**/*.png"}), fault.InvalidArgument, "separately")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f.wantError(list(ctx, ".", ListOptions{}), fault.Cancelled, "")
}

func BenchmarkList(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			f := setUp(b)
			for i := range count {
				f.put(fmt.Sprintf("%d/%d.png", i/100, i), "")
			}
			for b.Loop() {
				_, err := f.w.List(b.Context(), Path{}, ListOptions{Recursive: true})
				f.must(err)
			}
		})
	}
}
