package command

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/easel/easel/internal/event"
	"github.com/easel/easel/internal/workspace"
)

// Resource is something that a call has sole use of until it ends, such as a document.
type Resource interface {
	Commit(ctx context.Context, label string) error
	// Release rolls back whatever was not committed.
	Release()
}

// unit is all that one top-level call, with the calls nested in it, has locked and changed.
type unit struct {
	locks  *locks
	events *event.Log
	// locked is sorted, and locks are awaited only in that order, so two units never wait for each other.
	locked []string
	// held is in order of last use.
	held    []holding
	files   []*workspace.Change
	written map[string]workspace.File
	adopted []string
	// forgo gives back the names that were chosen for outputs.
	forgo []func()
	// news is published if the unit commits.
	news []event.Event
	// wanted is a lock that could not be awaited in order. The unit must be run again with it taken first.
	wanted string
}

type holding struct {
	key      string
	resource Resource
}

var errLockOrder = errors.New("a lock was wanted out of order")

// Hold returns the resource with the key, acquiring it if the call does not have it yet. Other calls wait for it
// until this one has committed or rolled back.
func Hold[R Resource](call *Call, key string, acquire func() (R, error)) (R, error) {
	u := call.unit
	if i := slices.IndexFunc(u.held, func(h holding) bool { return h.key == key }); i >= 0 {
		used := u.held[i]
		u.held = append(slices.Delete(u.held, i, i+1), used)
		return used.resource.(R), nil
	}
	if err := u.lock(call, key); err != nil {
		var none R
		return none, err
	}
	resource, err := acquire()
	if err == nil {
		u.held = append(u.held, holding{key, resource})
	}
	return resource, err
}

// Adopt holds a resource that the call has just made, and that nobody else can have locked.
func (c *Call) Adopt(key string, resource Resource) {
	c.unit.held, c.unit.adopted = append(c.unit.held, holding{key, resource}), append(c.unit.adopted, key)
}

// Adopted returns the keys of the resources that the call's unit of work has made.
func (c *Call) Adopted() []string { return c.unit.adopted }

// Held returns the keys of the resources that the call holds, the last used last.
func (c *Call) Held() []string {
	var keys []string
	for _, h := range c.unit.held {
		keys = append(keys, h.key)
	}
	return keys
}

func (u *unit) lock(ctx context.Context, key string) error {
	position, mine := slices.BinarySearch(u.locked, key)
	if mine {
		return nil
	}
	for released := u.locks.take(key); released != nil; released = u.locks.take(key) {
		if position < len(u.locked) {
			u.wanted = key
			return errLockOrder
		}
		select {
		case <-released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	u.locked = slices.Insert(u.locked, position, key)
	return nil
}

// commit is the point of no return: a cancellation that comes later is too late to be honoured.
func (u *unit) commit(ctx context.Context, label string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, h := range u.held {
		if err := h.resource.Commit(context.WithoutCancel(ctx), label); err != nil {
			return err
		}
	}
	var errs []error
	for _, change := range u.files {
		errs = append(errs, change.Keep())
	}
	u.files, u.forgo = nil, nil
	for _, e := range u.news {
		u.events.Publish(e)
	}
	return errors.Join(errs...)
}

// end rolls back what was not committed, and unlocks.
func (u *unit) end() error {
	var errs []error
	for _, change := range slices.Backward(u.files) {
		errs = append(errs, change.Revert())
	}
	for _, forgo := range u.forgo {
		forgo()
	}
	for _, h := range u.held {
		h.resource.Release()
	}
	for _, key := range u.locked {
		u.locks.release(key)
	}
	return errors.Join(errs...)
}

// locks are named locks that can be awaited together with a context.
type locks struct {
	mu    sync.Mutex
	taken map[string]chan struct{}
}

// take returns nil if it took the lock, and otherwise a channel that closes when it is worth trying again.
func (l *locks) take(key string) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if released, ok := l.taken[key]; ok {
		return released
	}
	l.taken[key] = make(chan struct{})
	return nil
}

func (l *locks) release(key string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.taken[key])
	delete(l.taken, key)
}
