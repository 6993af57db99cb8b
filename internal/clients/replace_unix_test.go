//go:build unix

package clients_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestALinkedDotfileKeepsItsLinkOwnerModeAndAttributes(t *testing.T) {
	dir := t.TempDir()
	file, target := filepath.Join(dir, "config", "mcp.json"), filepath.Join(dir, "dotfiles", "cursor.json")
	// The link is relative, lies in a linked folder, and leads nowhere yet.
	must(t, errors.Join(os.MkdirAll(filepath.Join(dir, "dotfiles", "config"), 0o700), os.Symlink("dotfiles/config", filepath.Dir(file)), os.Symlink("../cursor.json", file)))
	save(t, file, launch)
	// Only root can give a file away, and not every file system has attributes.
	_ = os.Chown(target, 1234, 5678)
	tagged := unix.Setxattr(target, "user.tag", []byte("mine"), 0) == nil
	must(t, os.Chmod(target, 0o664))
	before, err := os.Stat(target)
	must(t, err)

	save(t, file, nil)
	after, err := os.Stat(target)
	must(t, err)
	was, is := before.Sys().(*syscall.Stat_t), after.Sys().(*syscall.Stat_t)
	if os.SameFile(before, after) || after.Mode() != 0o664 || is.Uid != was.Uid || is.Gid != was.Gid {
		t.Errorf("%+v became %+v", was, is)
	}
	tag := make([]byte, 4)
	if _, err := unix.Getxattr(target, "user.tag", tag); tagged && string(tag) != "mine" {
		t.Error("the attribute is lost:", err)
	}
	text, _ := os.ReadFile(target)
	if link, _ := os.Readlink(file); link != "../cursor.json" || strings.Contains(string(text), "easel") {
		t.Errorf("the link is %q, and the text %s", link, text)
	}
}

func TestAFailedChangeLeavesNoBackup(t *testing.T) {
	// The name leaves no room for that of a new file beside it.
	file, target := filepath.Join(t.TempDir(), "mcp.json"), filepath.Join(t.TempDir(), strings.Repeat("n", 250))
	must(t, errors.Join(os.WriteFile(target, []byte("{}"), 0o600), os.Symlink(target, file)))
	change, err := client("cursor").Plan(file, launch)
	must(t, err)
	_, err = change.Save()
	if left, _ := os.ReadDir(filepath.Dir(file)); err == nil || len(left) != 1 {
		t.Error(left, err)
	}
}
