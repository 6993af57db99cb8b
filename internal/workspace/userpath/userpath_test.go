package userpath

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
)

func TestExpand(t *testing.T) {
	t.Setenv("HOME", "/me")
	t.Setenv("USERPROFILE", "/me")
	for given, want := range map[string]string{
		" a.png\n": "a.png", `"a b.png"`: "a b.png", "“a.png”": "a.png", "'tis.png": "'tis.png", `"`: `"`,
		"~": "/me/", "'~/a.png'": "/me/a.png", `~\a.png`: "/me/a.png", "~draft.png": "~draft.png", "50%20.png": "50%20.png",
		"file:///a%20b/%C3%A9.png": "/a b/é.png", "FILE://localhost/a #1?.png": "/a #1?.png", "file:/100%.png": "/100%.png",
	} {
		if got, err := Expand(given); filepath.ToSlash(got) != want {
			t.Errorf("%q: got %q, %v, want %q", given, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for given, want := range map[string]string{
		"": "empty", `""`: "empty", "a\x00b": "control", "file:///a%00": "control",
		"https://example.invalid/a.png": "not a file on this machine", "file://server/a.png": "not a file on this machine",
	} {
		if _, err := Expand(given); fault.CodeOf(err) != fault.InvalidArgument || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", given, err, want)
		}
	}
}

func TestWindowsPaths(t *testing.T) {
	for given, want := range map[string]string{
		`C:\a.png`: `C:\a.png`, `"d:/a.png"`: "d:/a.png", `\\server\a`: `\\server\a`, "file:///C:/a.png": "C:/a.png", "file://C:/a.png": "C:/a.png",
	} {
		got, err := Expand(given)
		if runtime.GOOS == "windows" && got != want || runtime.GOOS != "windows" && (err == nil || !strings.HasPrefix(err.Error(), want+" is a Windows path")) {
			t.Errorf("%q: got %q, %v", given, got, err)
		}
	}
}
