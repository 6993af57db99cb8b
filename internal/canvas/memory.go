package canvas

import (
	"slices"
	"sync"

	"github.com/easel/easel/internal/canvas/journal"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
)

// memory keeps pixels within the limit. Running calls claim what they need before they allocate it. Documents that
// no call is using stay loaded while there is room, and are otherwise read from their journals again.
type memory struct {
	limits config.Limits

	mu      sync.Mutex
	claimed int64
	// idle is in order of last use.
	idle []idleDocument
}

type idleDocument struct {
	handle  string
	journal *journal.Journal
	bytes   int64
}

// take returns a document that is still loaded, or nil.
func (m *memory) take(handle string) *journal.Journal {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.idle, func(d idleDocument) bool { return d.handle == handle })
	if i < 0 {
		return nil
	}
	j := m.idle[i].journal
	m.idle = slices.Delete(m.idle, i, i+1)
	return j
}

func (m *memory) put(handle string, j *journal.Journal) {
	resident := j.Evict()
	m.mu.Lock()
	defer m.mu.Unlock()
	// Documents that are not being worked on are not worth more than this: loading one again is a plain read.
	const spareDocuments, spareBytes = 16, 512 << 20
	m.idle = slices.Delete(m.idle, 0, max(len(m.idle)-spareDocuments, 0))
	m.shrinkTo(spareBytes)
	m.idle = append(m.idle, idleDocument{handle, j, resident})
	m.shrinkTo(m.limits.MemoryBytes() - m.claimed)
}

func (m *memory) shrinkTo(room int64) {
	for i, d := range slices.Backward(m.idle) {
		if room -= d.bytes; room < 0 {
			m.idle = slices.Delete(m.idle, 0, i+1)
			return
		}
	}
}

// claim is the memory that one call holds.
type claim struct {
	memory *memory
	bytes  int64
}

func (c *claim) add(bytes int64) error { return c.set(c.bytes + bytes) }

func (c *claim) set(bytes int64) error {
	m := c.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.limits.CheckMemory(bytes); err != nil {
		return err
	}
	if m.claimed-c.bytes+bytes > m.limits.MemoryBytes() {
		return fault.New(fault.Busy, "the call needs %d MB for pixels, and other calls are using %d of the %d MB allowed", bytes>>20, (m.claimed-c.bytes)>>20, m.limits.MemoryMB)
	}
	m.claimed, c.bytes = m.claimed-c.bytes+bytes, bytes
	m.shrinkTo(m.limits.MemoryBytes() - m.claimed)
	return nil
}

// release cannot fail, since a claim may always shrink.
func (c *claim) release() { _ = c.set(0) }
