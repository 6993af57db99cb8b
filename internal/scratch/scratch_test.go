package scratch

import (
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAnAbandonedFolderIsSwept(t *testing.T) {
	state := t.TempDir()
	fill := func() *Folder {
		folder, err := New(state)
		if err == nil {
			err = os.WriteFile(filepath.Join(folder.Path, "large.tif"), nil, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		return folder
	}
	inUse, abandoned := fill(), fill()
	// The system does this when a process dies.
	abandoned.lock.Close()
	fill().Remove()
	if left, _ := filepath.Glob(filepath.Join(state, "scratch", "*", "files", "*")); len(left) != 1 || filepath.Dir(left[0]) != inUse.Path {
		t.Error(left)
	}
	inUse.Remove()
	if left, _ := os.ReadDir(filepath.Join(state, "scratch")); len(left) != 0 {
		t.Error(left)
	}
}
