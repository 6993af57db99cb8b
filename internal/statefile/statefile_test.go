package statefile_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/easel/easel/internal/statefile"
)

func TestReplaceLeavesNothingElseBehind(t *testing.T) {
	for _, replace := range []func(string, []byte) error{statefile.Replace, statefile.ReplaceDurably, statefile.ReplaceUnlocked} {
		dir := t.TempDir()
		file, folder := filepath.Join(dir, "file"), filepath.Join(dir, "folder")
		for _, want := range []string{"the longer one", "short"} {
			err := replace(file, []byte(want))
			if got, _ := os.ReadFile(file); err != nil || string(got) != want {
				t.Errorf("got %q, %v, want %q", got, err, want)
			}
		}
		if err := os.Mkdir(folder, 0o700); err != nil {
			t.Fatal(err)
		}
		if replace(folder, nil) == nil {
			t.Error("a folder was replaced")
		}
		if left, _ := os.ReadDir(dir); len(left) != 2 {
			t.Errorf("the folder holds %v", left)
		}
	}
}

func TestReplaceOutwaitsAReader(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	written := statefile.Replace(file, []byte("old"))
	reader, err := os.Open(file)
	if err := errors.Join(written, err); err != nil {
		t.Fatal(err)
	}
	time.AfterFunc(100*time.Millisecond, func() { reader.Close() })
	err = statefile.Replace(file, []byte("new"))
	if got, _ := os.ReadFile(file); err != nil || string(got) != "new" {
		t.Errorf("got %q, %v", got, err)
	}
}
