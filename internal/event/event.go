// Package event keeps a short, numbered record of what has happened, for callers that poll and for subscribers.
package event

import (
	"slices"
	"sync"
	"time"
)

// Kept is how many events a log holds.
const Kept = 1000

// Event is one thing that happened.
type Event struct {
	// Sequence counts from 1 in each process. Publish sets it, and Time.
	Sequence uint64    `json:"sequence"`
	Time     time.Time `json:"time"`
	Kind     Kind      `json:"kind"`
	Document string    `json:"document,omitempty"`
	Path     string    `json:"path,omitempty"`
	Job      string    `json:"job,omitempty"`
	// Detail is a step's label, a job's state, or an app's own name for the event.
	Detail string `json:"detail,omitempty"`
}

// Kind is a kind of event.
type Kind string

// The kinds.
const (
	DocumentOpened  Kind = "document_opened"
	DocumentChanged Kind = "document_changed"
	DocumentClosed  Kind = "document_closed"
	FileWritten     Kind = "file_written"
	FileDeleted     Kind = "file_deleted"
	JobEnded        Kind = "job_ended"
	// HostChanged says that an app has connected or gone.
	HostChanged Kind = "host_changed"
	// AppNotified passes on an app's own notification, which it may never send.
	AppNotified       Kind = "app_notified"
	ExtensionsChanged Kind = "extensions_changed"
)

// Log may be used from any goroutine. Its zero value is ready, and a nil one discards what is published.
type Log struct {
	mu     sync.Mutex
	events []Event
	last   uint64
	// next closes when there is another event.
	next chan struct{}
}

// Publish numbers an event and records it. It never waits for a reader.
func (l *Log) Publish(e Event) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.last++
	e.Sequence, e.Time = l.last, time.Now().UTC().Truncate(time.Millisecond)
	l.events = append(l.events[max(len(l.events)-Kept+1, 0):], e)
	if l.next != nil {
		close(l.next)
		l.next = nil
	}
}

// After returns the events that are still kept of those after a sequence number, and the latest number.
func (l *Log) After(sequence uint64) (events []Event, latest uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	count := min(l.last-min(sequence, l.last), uint64(len(l.events)))
	return slices.Clone(l.events[len(l.events)-int(count):]), l.last
}

// Next returns a channel that closes at the next event.
func (l *Log) Next() <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.next == nil {
		l.next = make(chan struct{})
	}
	return l.next
}
