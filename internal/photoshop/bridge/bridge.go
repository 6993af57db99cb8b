// Package bridge is the link to Easel's plug-in in Photoshop. A plug-in cannot listen, so Easel does, on loopback, and
// the plug-in dials in. docs/photoshop-bridge.md has the protocol and what it guards against.
package bridge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/easel/easel/internal/fault"
)

// Protocol is the version of the messages and of the operations that they carry. It is also in the plug-in's
// bridge_handshake.js and manifest.json; raise all three when an installed plug-in would no longer do.
const Protocol = 1

// Info is what a paired plug-in says of itself.
type Info struct {
	// Photoshop, UXP and Plugin are versions.
	Photoshop string `json:"photoshop"`
	UXP       string `json:"uxp"`
	Plugin    string `json:"plugin"`
	// Instance is random, and lasts as long as the plug-in stays loaded. Every Easel process sees the same.
	Instance string `json:"instance"`
}

// Hooks hear from the plug-in. Any may be nil. They hold up the connection, so they must be quick and make no call.
type Hooks struct {
	Connected, Disconnected func(*Conn)
	Notified                func(name string, data json.RawMessage)
}

// Waits are the bridge's lengths of time. A zero stands for the usual one.
type Waits struct {
	// Dial is how long a running plug-in may need to find an open port, and Handshake how long it has to prove itself.
	Dial, Handshake time.Duration
	// Start is how long a command may wait for its turn, and Stop how long a cancelled one has to answer.
	Start, Stop time.Duration
}

// Bridge accepts the plug-in's connections for one Easel process.
type Bridge struct {
	state string
	hooks Hooks
	waits Waits

	mu     sync.Mutex
	port   *port
	closed bool
	// conns have proved that they are paired. The newest one of this protocol is used.
	conns []*Conn
	// expected is the time by which a running plug-in will have dialled in.
	expected time.Time
	// unproven is when something last began a handshake and did not finish it.
	unproven time.Time
	// changed is closed and replaced whenever conns changes.
	changed chan struct{}
}

// New reads and opens nothing.
func New(state string, waits Waits, hooks Hooks) *Bridge {
	return &Bridge{state: state, hooks: hooks, changed: make(chan struct{}), waits: Waits{
		Dial: cmp.Or(waits.Dial, 2500*time.Millisecond), Handshake: cmp.Or(waits.Handshake, 3*time.Second),
		Start: cmp.Or(waits.Start, 20*time.Second), Stop: cmp.Or(waits.Stop, 3*time.Second),
	}}
}

// Listen opens a port, if Photoshop has been set up and none is open. It does not wait. If the pairing code has been
// renewed or removed, what was opened under the old one is closed.
func (b *Bridge) Listen() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed {
		return fault.New(fault.Cancelled, "Easel is closing")
	}
	paired, err := readPairing(b.state)
	if b.port != nil && b.port.pairing.code() == paired.code() {
		return nil
	}
	b.closePort()
	if err != nil {
		return err
	}
	b.port, err = openPort(paired, b.waits.Handshake, b.serve)
	b.expected = time.Now().Add(b.waits.Dial)
	return err
}

// Close ends the port and the connections for good.
func (b *Bridge) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.closed = true
	b.closePort()
}

func (b *Bridge) closePort() {
	if b.port != nil {
		b.port.close()
	}
	for _, conn := range b.conns {
		conn.end(errClosed)
	}
	b.port, b.conns, b.expected = nil, nil, time.Time{}
	b.announce()
}

func (b *Bridge) announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// Connect listens, and returns the connection to the plug-in. It waits only while the port is newly open or the plug-in
// has just left, and then under three seconds. It fails with HOST_NOT_CONNECTED or VERSION_MISMATCH, and the fix.
func (b *Bridge) Connect(ctx context.Context) (*Conn, error) {
	if err := b.Listen(); err != nil {
		return nil, err
	}
	for {
		b.mu.Lock()
		conn, err := b.current()
		changed, left := b.changed, time.Until(b.expected)
		b.mu.Unlock()
		if fault.CodeOf(err) != fault.HostNotConnected || left <= 0 {
			return conn, err
		}
		select {
		case <-changed:
		case <-time.After(left):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Status is how things stand.
type Status struct {
	// Conn is nil if Problem says why.
	Conn    *Conn
	Problem error
}

// Status opens nothing and does not wait.
func (b *Bridge) Status() Status {
	if _, err := readPairing(b.state); err != nil {
		return Status{Problem: err}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	conn, problem := b.current()
	return Status{conn, problem}
}

func (b *Bridge) current() (*Conn, error) {
	for _, conn := range slices.Backward(b.conns) {
		if conn.protocol == Protocol && conn.life.Err() == nil {
			return conn, nil
		}
	}
	if i := slices.IndexFunc(b.conns, func(conn *Conn) bool { return conn.protocol != Protocol }); i >= 0 {
		return nil, fault.New(fault.VersionMismatch, "the plug-in in Photoshop speaks protocol %d, and this Easel speaks %d", b.conns[i].protocol, Protocol).
			WithHint("Ask the user to run easel install photoshop with this Easel, and to restart Photoshop.")
	}
	const recently = 15 * time.Second
	if time.Since(b.unproven) < recently {
		return nil, fault.New(fault.HostNotConnected, "a plug-in dialled in, but it does not have this Easel's pairing code").
			WithHint("Ask the user to run easel install photoshop, and to enter the code that it prints in Photoshop's Easel panel.")
	}
	return nil, fault.New(fault.HostNotConnected, "Photoshop is not connected: it is closed, or Easel's plug-in is not installed or paired").
		WithHint("Ask the user to start Photoshop and look at Plugins > Easel. easel install photoshop installs the plug-in and prints its pairing code.")
}

// serve lasts as long as the connection.
func (b *Bridge) serve(v visitor) {
	greeted, err := v.handshake()
	conn := newConn(v.socket, greeted, b.waits)
	if !b.admit(v, conn, err) {
		return
	}
	usable := conn.protocol == Protocol
	if usable && b.hooks.Connected != nil {
		b.hooks.Connected(conn)
	}
	conn.end(conn.receive(b.hooks.Notified))

	b.mu.Lock()
	if i := slices.Index(b.conns, conn); i >= 0 {
		b.conns, b.expected = slices.Delete(b.conns, i, i+1), time.Now().Add(b.waits.Dial)
		b.announce()
	}
	b.mu.Unlock()
	if usable && b.hooks.Disconnected != nil {
		b.hooks.Disconnected(conn)
	}
}

func (b *Bridge) admit(v visitor, conn *Conn, failure error) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if errors.Is(failure, errUnproven) {
		b.unproven = time.Now()
	}
	if failure != nil || b.port != v.port || !v.port.dismiss(v.raw) {
		return false
	}
	b.conns, b.unproven = append(b.conns, conn), time.Time{}
	b.announce()
	return true
}
