package workspace

import (
	"os"
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

const leaseSuffix = ".lease"

// A lease is a file that a process keeps locked while it has unsettled changes. They share it, so that a call can
// write more files than a process may have open.
type lease struct {
	mu      sync.Mutex
	lock    *flock.Flock
	holders int
}

// join returns the name of the lease in force, which is made at path if there is none.
func (l *lease) join(path string) (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holders == 0 {
		l.lock = flock.New(path)
		if err := l.lock.Lock(); err != nil {
			return "", err
		}
	}
	l.holders++
	return filepath.Base(l.lock.Path()), nil
}

func (l *lease) leave() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.holders--; l.holders == 0 {
		l.lock.Close()
		_ = os.Remove(l.lock.Path())
	}
}

// lapsed reports whether no process holds a lease. It asks for a shared lock, so two sweeps do not mislead each other.
func lapsed(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return free || os.IsNotExist(err)
}
