package statefile

import (
	"context"
	"errors"
	"time"

	"github.com/gofrs/flock"

	"github.com/easel/easel/internal/fault"
)

// Lock waits its turn among processes for a lock file. When its patience ends, it fails with BUSY and names what
// the lock guards. Patience and deadlines bound only the waiting: a free lock is taken however late it has become.
func Lock(ctx context.Context, path, guarded string, patience time.Duration) (*flock.Flock, error) {
	const poll = 2 * time.Millisecond
	lock := flock.New(path)
	if !errors.Is(ctx.Err(), context.Canceled) {
		if locked, err := lock.TryLock(); locked || err != nil {
			return lock, err
		}
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := lock.TryLockContext(waiting, poll)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, fault.New(fault.Busy, "another Easel process has held %s for %v", guarded, patience)
	}
	return lock, err
}
