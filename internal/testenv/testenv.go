// Package testenv finds what a test needs from outside the repository. A test that lacks something skips and
// says why, except in CI, where everything is installed and a skip would hide a fault.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing ends a test that cannot run on this machine.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("EASEL_TEST_STRICT") != "" {
		t.Fatalf(format, args...)
	}
	t.Skipf(format, args...)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "needs the program %s", name)
	}
	return path
}

// File returns path if it exists. origin says where the file comes from, such as a package's name.
func File(t testing.TB, path, origin string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, "needs %s, from %s", path, origin)
	}
	return path
}

// Symlink makes a symbolic link, which needs a privilege on Windows.
func Symlink(t testing.TB, target, name string) {
	t.Helper()
	err := os.Symlink(target, name)
	if err == nil {
		// Wine reports success, and makes nothing.
		_, err = os.Lstat(name)
	}
	if err != nil {
		Missing(t, "needs symbolic links: %v", err)
	}
}

// Corpus returns a path in the test corpus, which lies beside the repository because it is other people's work.
// A CI that has no copy of it sets EASEL_TEST_NO_CORPUS.
func Corpus(t testing.TB, path string) string {
	t.Helper()
	if os.Getenv("EASEL_TEST_NO_CORPUS") != "" {
		t.Skip("needs the test corpus")
	}
	return File(t, filepath.Join(Root(t), "..", "shared", "corpus", filepath.FromSlash(path)), "the test corpus")
}

// Root returns the repository's top folder.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test is not running inside the repository")
	return ""
}
