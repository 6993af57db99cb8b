package bridge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/easel/easel/internal/fault"
)

var errClosed = errors.New("the bridge was closed")

// Conn is a connection to a paired plug-in. Any number of goroutines may use it.
type Conn struct {
	Info Info

	protocol int
	socket   *websocket.Conn
	waits    Waits
	life     context.Context
	end      context.CancelCauseFunc
	// sending keeps a message and its blobs together.
	sending sync.Mutex

	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]chan message
}

func newConn(socket *websocket.Conn, greeted greeting, waits Waits) *Conn {
	c := &Conn{Info: greeted.Info, protocol: greeted.Protocol, socket: socket, waits: waits, waiting: map[uint64]chan message{}}
	c.life, c.end = context.WithCancelCause(context.Background())
	return c
}

// Done is closed when the connection has ended.
func (c *Conn) Done() <-chan struct{} { return c.life.Done() }

// Call runs one of the plug-in's operations and decodes its result into result, unless that is nil. The plug-in runs one
// at a time, for all Easel processes. A context without a deadline is given two minutes. The blobs must not be changed
// afterwards, since a call that fails may still be sending them.
//
// Besides the operation's own errors, it fails with HOST_BUSY if the operation's turn did not come, CANCELLED or
// TIMEOUT if it stopped when told to, OUTCOME_UNKNOWN if it did not, and HOST_LOST if the connection ended. An
// operation that finishes although it was told to stop is a success.
func (c *Conn) Call(ctx context.Context, operation string, args any, blobs [][]byte, result any) ([][]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, fault.From(err)
	}
	deadline, ok := ctx.Deadline()
	if !ok {
		deadline = time.Now().Add(2 * time.Minute)
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	id, replied := c.expect()
	defer c.forget(id)
	expires := min(deadline.UnixMilli(), time.Now().Add(c.waits.Start).UnixMilli())
	text, err := encodeCommand(message{Type: "command", ID: id, Name: operation, Expires: expires}, args, blobs)
	if err != nil {
		return nil, err
	}
	var answered atomic.Bool
	// Sending goes on by itself, because a message that was cut short would cost every other call the connection.
	go func() {
		c.send(text, blobs)
		if <-ctx.Done(); !answered.Load() {
			c.send(fmt.Appendf(nil, `{"type":"cancel","id":%d}`, id), nil)
		}
	}()
	reply, err := c.await(ctx, operation, replied)
	if err != nil {
		return nil, err
	}
	answered.Store(true)
	switch {
	case reply.Error != nil && reply.Error.Code == fault.Cancelled && ctx.Err() != nil:
		return nil, fault.From(ctx.Err())
	case reply.Error != nil:
		return nil, reply.Error.fault()
	case result != nil && reply.Data != nil:
		if err := json.Unmarshal(reply.Data, result); err != nil {
			return nil, fault.New(fault.Internal, "the plug-in's answer to %s cannot be read: %w", operation, err)
		}
	}
	return reply.blobs, nil
}

func encodeCommand(command message, args any, blobs [][]byte) (text []byte, err error) {
	for _, blob := range blobs {
		command.Sizes = append(command.Sizes, len(blob))
	}
	if err := checkSizes(command.Sizes); err != nil {
		return nil, err
	}
	if command.Data, err = json.Marshal(args); err != nil {
		return nil, err
	}
	if text, err = json.Marshal(command); len(text) > mostTextBytes {
		return nil, fault.New(fault.LimitExceeded, "the arguments of %s are over the %d MB that Photoshop's plug-in takes", command.Name, mostTextBytes>>20).
			WithHint("Make fewer changes at a time.")
	}
	return text, err
}

func (c *Conn) await(ctx context.Context, operation string, replied <-chan message) (message, error) {
	cancelled := ctx.Done()
	var overdue <-chan time.Time
	for {
		select {
		case reply := <-replied:
			return reply, nil
		case <-cancelled:
			cancelled, overdue = nil, time.After(c.waits.Stop)
		case <-overdue:
			return message{}, fault.New(fault.OutcomeUnknown, "Photoshop did not finish %s, nor stop when told to; a dialog may be in the way", operation).
				WithHint("Ask the user to close any dialog in Photoshop, then check the document with document_info and preview.")
		case <-c.Done():
			if len(replied) > 0 {
				return <-replied, nil
			}
			slog.Info("lost Photoshop during a call", "operation", operation, "cause", context.Cause(c.life))
			return message{}, fault.New(fault.HostLost, "the connection to Photoshop ended during %s, which may or may not have taken effect", operation).
				WithHint("When Photoshop is running again, check the document with document_list and preview before repeating the call.")
		}
	}
}

func (c *Conn) expect() (id uint64, replied chan message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	c.waiting[c.lastID] = make(chan message, 1)
	return c.lastID, c.waiting[c.lastID]
}

// forget returns where the reply to a command was to go, or nil if nobody waits for it.
func (c *Conn) forget(id uint64) chan message {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer delete(c.waiting, id)
	return c.waiting[id]
}

func (c *Conn) send(text []byte, blobs [][]byte) {
	c.sending.Lock()
	defer c.sending.Unlock()
	err := c.socket.Write(c.life, websocket.MessageText, text)
	for _, blob := range blobs {
		for chunk := range slices.Chunk(blob, chunkBytes) {
			if err == nil {
				err = c.socket.Write(c.life, websocket.MessageBinary, chunk)
			}
		}
	}
	if err != nil {
		c.end(err)
	}
}

// receive hands out replies and notices until the connection fails, or the plug-in breaks the protocol.
func (c *Conn) receive(notified func(name string, data json.RawMessage)) (err error) {
	defer fault.Recover(&err)
	for {
		var replied chan message
		m, err := readMessage(c.nextFrame, func(m message) bool {
			if m.Type == "reply" {
				replied = c.forget(m.ID)
			}
			return replied != nil
		})
		switch {
		case err != nil:
			return err
		case replied != nil:
			replied <- m
		case m.Type == "notice" && notified != nil && c.protocol == Protocol:
			notified(m.Name, m.Data)
		}
	}
}

func (c *Conn) nextFrame(want websocket.MessageType, most int) (io.Reader, error) {
	c.socket.SetReadLimit(int64(most))
	kind, frame, err := c.socket.Reader(c.life)
	if err == nil && kind != want {
		err = fmt.Errorf("a frame is %v in place of %v", kind, want)
	}
	return frame, err
}
