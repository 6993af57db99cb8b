package statefile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestSweepRemovesOnlyWhatIsOld(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "old")
	err := errors.Join(os.MkdirAll(filepath.Join(old, "inner"), 0o700), os.WriteFile(filepath.Join(dir, "new"), nil, 0o600),
		os.Chtimes(old, time.Time{}, time.Now().Add(-2*time.Hour)))
	if err != nil {
		t.Fatal(err)
	}
	Sweep(dir, time.Hour)
	if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "new" {
		t.Errorf("left are %v", left)
	}
}
