package statefile

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/easel/easel/internal/fault"
)

func TestALockThatStaysHeldIsBusyUnlessTheCallerGaveUp(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	held, err := Lock(t.Context(), path, "the thing", time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	if _, err := Lock(t.Context(), path, "the thing", time.Millisecond); fault.CodeOf(err) != fault.Busy {
		t.Errorf("out of patience: %v", err)
	}
	hurried, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	if _, err := Lock(hurried, path, "the thing", time.Minute); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the caller's deadline: %v", err)
	}
}

func TestAFreeLockIsTakenLateButNotOnceCancelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	held, err := Lock(late, path, "the thing", 0)
	if err != nil || !held.Locked() {
		t.Fatal("past the deadline:", err)
	}
	held.Close()
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Lock(cancelled, path, "the thing", time.Minute); !errors.Is(err, context.Canceled) {
		t.Error("once cancelled:", err)
	}
}
