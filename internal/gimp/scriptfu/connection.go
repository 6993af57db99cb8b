package scriptfu

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/easel/easel/internal/gimp/pdb"
)

// A request is the magic byte, a 16-bit length and source. A reply has an error flag after the magic byte.
const (
	magic = 'G'
	// longestRequest leaves room for what evaluate puts around it.
	longestRequest = 60_000
	longestReply   = 64 << 20
)

var errStranger = errors.New("what answered is not a Script-Fu server")

type frame struct {
	failed bool
	text   string
}

// connection evaluates expressions of any length, with results of any length.
type connection struct {
	conn *net.TCPConn
	// client names this connection within the interpreter.
	client  string
	replies chan frame
	alive   context.Context
	lose    context.CancelCauseFunc

	// mu is held for the whole of an evaluation.
	mu    sync.Mutex
	asked int
}

func newConnection(conn *net.TCPConn) *connection {
	c := &connection{conn: conn, client: rand.Text(), replies: make(chan frame)}
	c.alive, c.lose = context.WithCancelCause(context.Background())
	context.AfterFunc(c.alive, func() { conn.Close() })
	go func() { c.lose(c.receive()) }()
	return c
}

func (c *connection) Close()       { c.lose(net.ErrClosed) }
func (c *connection) Closed() bool { return c.alive.Err() != nil }

// fail gives the connection up, since what would follow could not be trusted.
func (c *connection) fail(cause error) error {
	c.lose(cause)
	return pdb.Lost(context.Cause(c.alive))
}

func (c *connection) receive() error {
	socket, err := c.conn.SyscallConn()
	for err == nil {
		var header [4]byte
		if _, err := io.ReadFull(c.conn, header[:]); err != nil {
			return err
		}
		if header[0] != magic || header[1] > 1 {
			return errStranger
		}
		// The server holds the body back until its header is acknowledged, which the system would delay by 40 ms.
		_ = socket.Control(acknowledge)
		body := make([]byte, binary.BigEndian.Uint16(header[2:]))
		if _, err = io.ReadFull(c.conn, body); err == nil {
			select {
			case c.replies <- frame{header[1] == 1, string(body)}:
			case <-c.alive.Done():
			}
		}
	}
	return err
}

// exchange sends a request, and returns what it printed between two marks. The server can hand a new connection the
// reply to one that has gone, so a reply without the mark is dropped.
func (c *connection) exchange(request func(mark string) code) (string, error) {
	c.asked++
	mark := fmt.Sprintf("<%s %d>", c.client, c.asked)
	source := request(mark)
	if _, err := c.conn.Write(append(binary.BigEndian.AppendUint16([]byte{magic}, uint16(len(source))), source...)); err != nil {
		return "", c.fail(err)
	}
	for {
		select {
		case <-c.alive.Done():
			return "", c.fail(nil)
		case reply := <-c.replies:
			first, last := strings.Index(reply.text, mark), strings.LastIndex(reply.text, mark)
			switch {
			case reply.failed || reply.text == "":
				return "", c.fail(fmt.Errorf("its Script-Fu interpreter failed: %.200q", reply.text))
			case first < last:
				return reply.text[first+len(mark) : last], nil
			}
		}
	}
}

// evaluate returns the list that an expression gives. An error in it loses the connection: steps catch their own.
func (c *connection) evaluate(expression code) ([]any, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(expression) > longestRequest {
		for rest := string(expression); rest != ""; {
			// Quoting at most doubles source, which has no control characters.
			cut := min(len(rest), longestRequest/3)
			for cut < len(rest) && !utf8.RuneStart(rest[cut]) {
				cut--
			}
			if _, err := c.answer(form("easel-shelve", c.client, rest[:cut])); err != nil {
				return nil, err
			}
			rest = rest[cut:]
		}
		expression = form("eval", form("read", form("open-input-string", form("easel-unshelve", c.client))))
	}
	return c.answer(expression)
}

func (c *connection) answer(expression code) ([]any, error) {
	request := func(mark string) code { return form("easel-answer", c.client, mark, thunk(expression)) }
	var text strings.Builder
	for more := true; more; {
		part, err := c.exchange(request)
		if err != nil {
			return nil, err
		}
		if part == "" || text.Len() > longestReply {
			return nil, c.fail(errStranger)
		}
		more = part[0] == '+'
		text.WriteString(part[1:])
		request = func(mark string) code { return form("easel-send", c.client, mark, form("easel-unshelve", c.client)) }
	}
	value, err := parse(text.String())
	if err != nil {
		return nil, c.fail(err)
	}
	outcome := outcomeOf(value)
	if outcome.Failed {
		return nil, c.fail(errors.New(outcome.Reason))
	}
	return outcome.Values, nil
}

// outcomeOf reads what easel-try gave.
func outcomeOf(value any) pdb.Outcome {
	list, _ := value.([]any)
	if len(list) > 0 && list[0] == true {
		return pdb.Outcome{Values: list[1:]}
	}
	return pdb.Outcome{Failed: true, Reason: fmt.Sprint(list[min(1, len(list)):]...)}
}
