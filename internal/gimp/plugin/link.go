package plugin

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
)

// request and reply are the JSON of the messages that easel_server.py describes.
type request struct {
	ID          int        `json:"id"`
	Verb        string     `json:"verb"`
	Token       string     `json:"token,omitempty"`
	Transaction int        `json:"transaction"`
	Steps       []pdb.Step `json:"steps,omitempty"`
	Blobs       []int      `json:"blobs,omitempty"`
}

type reply struct {
	ID       int
	Proof    string
	Info     pdb.Info
	Granted  bool
	Outcomes []pdb.Outcome
	Blobs    []int

	data [][]byte
}

type link struct {
	conn    net.Conn
	info    pdb.Info
	asked   int
	replies chan reply
	writing sync.Mutex
	// open counts transactions, during which the link sends heartbeats.
	open atomic.Int32
	// asking is how many bytes of pixels the request in flight reads.
	asking atomic.Int64
	alive  context.Context
	lose   context.CancelCauseFunc
}

// Dial connects to the plug-in. It waits for a GIMP that is busy or still starting until ctx is done.
func (e Endpoint) Dial(ctx context.Context) (pdb.Link, error) { return e.dial(ctx, "hello") }

// Own is Dial for a link whose end also ends GIMP; see OwnerVariable.
func (e Endpoint) Own(ctx context.Context) (pdb.Link, error) { return e.dial(ctx, "own") }

func (e Endpoint) dial(ctx context.Context, verb string) (pdb.Link, error) {
	conn, err := new(net.Dialer).DialContext(ctx, e.Network, e.Address)
	switch {
	case ctx.Err() != nil && err != nil:
		return nil, ctx.Err()
	case err != nil:
		const refusedOnWindows = syscall.Errno(10061)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, refusedOnWindows) {
			e.Forget()
		}
		return nil, fmt.Errorf("%w: %w", pdb.ErrGone, err)
	case e.Protocol != protocol:
		conn.Close()
		return nil, fault.New(fault.ProgramTooOld, "the plug-in in the running GIMP is from another version of Easel").
			WithHint("Run easel install gimp, then restart GIMP.")
	}
	l := &link{conn: conn, replies: make(chan reply)}
	l.alive, l.lose = context.WithCancelCause(context.Background())
	context.AfterFunc(l.alive, func() { conn.Close() })
	go func() { l.lose(l.receive(e.Proof)) }()
	stop := context.AfterFunc(ctx, l.Close)
	greeting, err := l.ask(context.Background(), request{Verb: verb, Token: e.Token})
	switch {
	case !stop():
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("%w: %w", pdb.ErrGone, context.Cause(l.alive))
	}
	l.info = greeting.Info
	l.info.Via, l.info.Metadata = "plug-in", true
	go l.beat()
	return l, nil
}

func (l *link) Info() pdb.Info { return l.info }
func (l *link) Close()         { l.lose(net.ErrClosed) }
func (l *link) Closed() bool   { return l.alive.Err() != nil }

// receive reads until the connection breaks, so that a GIMP that ends between calls is noticed too.
func (l *link) receive(proof string) error {
	stream := bufio.NewReader(l.conn)
	greeting, err := readJSON(stream, 1<<10)
	if err == nil && greeting.Proof != proof {
		return errors.New("another program has its address")
	}
	for r := greeting; err == nil; r, err = l.readReply(stream) {
		select {
		case l.replies <- r:
		case <-l.alive.Done():
		}
	}
	return err
}

func readJSON(stream io.Reader, limit uint32) (r reply, err error) {
	var size uint32
	if err := binary.Read(stream, binary.BigEndian, &size); err != nil {
		return r, err
	}
	if size > limit {
		return r, fmt.Errorf("a reply claims to have %d bytes", size)
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(stream, text); err != nil {
		return r, err
	}
	return r, json.Unmarshal(text, &r)
}

func (l *link) readReply(stream io.Reader) (reply, error) {
	r, err := readJSON(stream, 1<<30)
	for i := 0; err == nil && i < len(r.Blobs); i++ {
		if size := int64(r.Blobs[i]); size < 0 || l.asking.Add(-size) < 0 {
			return r, fmt.Errorf("a reply claims to have %d bytes of pixels, which were not asked for", size)
		}
		r.data = append(r.data, make([]byte, r.Blobs[i]))
		_, err = io.ReadFull(stream, r.data[i])
	}
	return r, err
}

// send loses the link if it fails.
func (l *link) send(r request) {
	message := net.Buffers{nil, nil}
	for _, step := range r.Steps {
		if step.Raster != nil && step.Raster.Data != nil {
			r.Blobs, message = append(r.Blobs, len(step.Raster.Data)), append(message, step.Raster.Data)
		}
	}
	text, err := json.Marshal(r)
	if err == nil {
		message[0], message[1] = binary.BigEndian.AppendUint32(nil, uint32(len(text))), text
		l.writing.Lock()
		defer l.writing.Unlock()
		_, err = message.WriteTo(l.conn)
	}
	if err != nil {
		l.lose(err)
	}
}

// ask waits for the reply even when ctx is done, which only asks the plug-in to make it short.
func (l *link) ask(ctx context.Context, r request) (reply, error) {
	l.asked++
	r.ID = l.asked
	l.send(r)
	for cancelled := ctx.Done(); ; cancelled = nil {
		select {
		case <-cancelled:
			l.send(request{ID: r.ID, Verb: "cancel"})
		case answer := <-l.replies:
			if answer.ID == r.ID {
				return answer, nil
			}
			l.lose(fmt.Errorf("request %d got the reply to %d", r.ID, answer.ID))
		case <-l.alive.Done():
			return reply{}, pdb.Lost(context.Cause(l.alive))
		}
	}
}

func (l *link) beat() {
	for ticks := time.Tick(pdb.Heartbeat); !l.Closed(); <-ticks {
		if l.open.Load() > 0 {
			l.send(request{Verb: "beat"})
		}
	}
}

func (l *link) Begin(ctx context.Context, transaction int) error {
	l.open.Add(1)
	answer, err := l.ask(ctx, request{Verb: "begin", Transaction: transaction})
	if err == nil && !answer.Granted {
		l.open.Add(-1)
		return ctx.Err()
	}
	return err
}

// End needs no reply, since the plug-in takes a link's requests in order.
func (l *link) End(transaction int) {
	l.open.Add(-1)
	l.send(request{Verb: "end", Transaction: transaction})
}

func (l *link) Execute(ctx context.Context, transaction int, steps []pdb.Step) ([]pdb.Outcome, error) {
	l.asking.Store(0)
	for _, step := range steps {
		if step.Op == pdb.OpRead {
			l.asking.Add(int64(step.Raster.Size()))
		}
	}
	answer, err := l.ask(ctx, request{Verb: "run", Transaction: transaction, Steps: steps})
	for i := range min(len(answer.Outcomes), len(steps)) {
		if steps[i].Op == pdb.OpRead && len(answer.data) > 0 {
			answer.Outcomes[i].Data, answer.data = answer.data[0], answer.data[1:]
		}
	}
	return answer.Outcomes, err
}
