package bridge_test

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/photoshop/bridge/bridgetest"
)

// patience is for what should happen at once, on a machine that may be very busy.
const patience = time.Minute

type object = map[string]any

// easel is a listening bridge.
type easel struct {
	*bridge.Bridge
	t           *testing.T
	state, code string
	port        int
}

// listen makes each wait that is left at zero too long to run out.
func listen(t *testing.T, state, code string, waits bridge.Waits, hooks bridge.Hooks) *easel {
	t.Helper()
	for _, wait := range []*time.Duration{&waits.Dial, &waits.Handshake, &waits.Start, &waits.Stop} {
		*wait = cmp.Or(*wait, 2*patience)
	}
	e := &easel{Bridge: bridge.New(state, waits, hooks), t: t, state: state, code: code}
	t.Cleanup(e.Close)
	// A program that another test is starting holds on to a closed port for a moment.
	eventually(t, "a free port", func() bool { return e.Listen() == nil })
	e.port = e.Port()
	time.Sleep(2 * time.Millisecond) // A hello's time is rounded down to milliseconds.
	return e
}

func newEasel(t *testing.T, waits bridge.Waits) *easel {
	t.Helper()
	state := t.TempDir()
	return listen(t, state, bridgetest.Pair(t, state, 2), waits, bridge.Hooks{})
}

func (e *easel) secret() string { return e.code[strings.Index(e.code, "/")+1:] }

func (e *easel) address() string { return fmt.Sprint("127.0.0.1:", e.port) }

func (e *easel) connected() (conn *bridge.Conn) {
	e.t.Helper()
	eventually(e.t, "a connection", func() bool { conn = e.Status().Conn; return conn != nil })
	return conn
}

// peer plays the plug-in by docs/photoshop-bridge.md, sharing no code with either side.
type peer struct {
	*websocket.Conn
	t                *testing.T
	ctx              context.Context
	hello, challenge object
}

func (e *easel) dial() *peer {
	e.t.Helper()
	ctx, cancel := context.WithTimeout(e.t.Context(), patience)
	e.t.Cleanup(cancel)
	p := &peer{t: e.t, ctx: ctx, hello: object{"type": "hello", "protocol": bridge.Protocol, "nonce": "abc", "dialled": time.Now().UnixMilli()}}
	var err error
	p.Conn, _, err = websocket.Dial(ctx, "ws://"+e.address(), nil)
	must(e.t, err)
	p.SetReadLimit(-1)
	e.t.Cleanup(func() { _ = p.CloseNow() })
	return p
}

func (p *peer) greet(changes object) *peer {
	p.t.Helper()
	maps.Copy(p.hello, changes)
	p.send(p.hello)
	p.challenge = p.receive()
	return p
}

func (p *peer) proof(secret, role string, port int) string {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprint(mac, strings.TrimSpace(fmt.Sprintln("easel-photoshop", role, port, p.hello["dialled"], p.hello["protocol"],
		p.challenge["protocol"], p.challenge["nonce"], p.hello["nonce"])))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func (p *peer) ready(proof any) *peer {
	p.send(object{"type": "ready", "proof": proof, "info": object{"photoshop": "27.8.0"}})
	return p
}

func (e *easel) pair() (*peer, *bridge.Conn) {
	e.t.Helper()
	before := e.Status().Conn
	p := e.dial().greet(nil)
	p.ready(p.proof(e.secret(), "plugin", e.port))
	eventually(e.t, "a new connection", func() bool { return e.Status().Conn != before })
	return p, e.connected()
}

func (p *peer) send(message object) {
	p.t.Helper()
	must(p.t, wsjson.Write(p.ctx, p.Conn, message))
}

func (p *peer) receive() (message object) {
	p.t.Helper()
	must(p.t, wsjson.Read(p.ctx, p.Conn, &message))
	return message
}

func (p *peer) isDropped() {
	p.t.Helper()
	if _, frame, err := p.Read(p.ctx); err == nil || p.ctx.Err() != nil {
		p.t.Fatalf("the peer was not dropped: got %q, %v", frame, err)
	}
}

// answers checks that a connection still carries a call.
func (p *peer) answers(conn *bridge.Conn) {
	p.t.Helper()
	call := begin(p.ctx, conn, "ping", nil)
	p.send(object{"type": "reply", "id": p.receive()["id"], "data": "pong"})
	if got := <-call; got.err != nil || got.result != "pong" {
		p.t.Fatalf("ping gave %v, %v", got.result, got.err)
	}
}

type ended struct {
	result any
	blobs  [][]byte
	err    error
}

func begin(ctx context.Context, conn *bridge.Conn, operation string, args any, blobs ...[]byte) <-chan ended {
	done := make(chan ended, 1)
	go func() {
		var e ended
		e.blobs, e.err = conn.Call(ctx, operation, args, blobs, &e.result)
		done <- e
	}()
	return done
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if fault.CodeOf(err) != code || !strings.Contains(err.Error(), words) || fault.From(err).Hint == "" {
		t.Fatalf("got %s %v, want %s with %q and a hint", fault.CodeOf(err), err, code, words)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("waited in vain for " + what)
		}
	}
}
