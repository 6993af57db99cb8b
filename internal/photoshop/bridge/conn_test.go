package bridge_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/photoshop/bridge"
)

func TestRepliesFindTheirCallsInAnyOrder(t *testing.T) {
	p, conn := newEasel(t, bridge.Waits{}).pair()
	calls := map[string]<-chan ended{"a": begin(p.ctx, conn, "a", nil), "b": begin(p.ctx, conn, "b", nil)}
	for _, command := range slices.Backward([]object{p.receive(), p.receive()}) {
		p.send(object{"type": "reply", "id": command["id"], "data": command["name"]})
	}
	for name, call := range calls {
		if got := <-call; got.result != name {
			t.Errorf("%s got %v", name, got)
		}
	}
}

func TestALateReplyIsDropped(t *testing.T) {
	p, conn := newEasel(t, bridge.Waits{Stop: time.Millisecond}).pair()
	ctx, cancel := context.WithCancel(p.ctx)
	call := begin(ctx, conn, "slow", nil)
	id := p.receive()["id"]
	cancel()
	if told := p.receive(); told["type"] != "cancel" || told["id"] != id {
		t.Fatal("the plug-in was told", told)
	}
	fails(t, (<-call).err, fault.OutcomeUnknown, "dialog")
	p.send(object{"type": "reply", "id": id, "data": "late", "sizes": []int{3}})
	must(t, p.Write(p.ctx, websocket.MessageBinary, []byte("abc")))
	p.answers(conn)
}

func TestWhatFinishesDespiteACancelIsASuccess(t *testing.T) {
	p, conn := newEasel(t, bridge.Waits{}).pair()
	ctx, cancel := context.WithCancel(p.ctx)
	call := begin(ctx, conn, "edit", nil)
	p.receive()
	cancel()
	p.send(object{"type": "reply", "id": p.receive()["id"], "data": "done"})
	if got := <-call; got.err != nil || got.result != "done" {
		t.Error("got", got)
	}
}

func TestAPluginThatBreaksTheProtocolLosesOnlyItsConnection(t *testing.T) {
	e := newEasel(t, bridge.Waits{})
	chunk := func(kind websocket.MessageType, size int) func(*peer) {
		return func(p *peer) {
			p.send(object{"type": "reply", "id": 1, "sizes": []int{4}})
			_ = p.Write(p.ctx, kind, make([]byte, size))
		}
	}
	for name, behave := range map[string]func(*peer){
		"gone": func(p *peer) { _ = p.CloseNow() },
		"oversized frame": func(p *peer) {
			_ = p.Write(p.ctx, websocket.MessageText, []byte(`{"type":"reply","id":1}`+strings.Repeat(" ", 16<<20)))
		},
		"too many pixels":  func(p *peer) { p.send(object{"type": "reply", "id": 1, "sizes": []int{bridge.MostBlobBytes, 1}}) },
		"negative size":    func(p *peer) { p.send(object{"type": "reply", "id": 1, "sizes": []int{-1}}) },
		"unannounced blob": func(p *peer) { _ = p.Write(p.ctx, websocket.MessageBinary, []byte("{}")) },
		"long chunk":       chunk(websocket.MessageBinary, 5),
		"short chunk":      chunk(websocket.MessageBinary, 3),
		"text for a chunk": chunk(websocket.MessageText, 4),
	} {
		t.Log(name)
		p, conn := e.pair()
		call := begin(p.ctx, conn, "edit", nil)
		p.receive()
		behave(p)
		fails(t, (<-call).err, fault.HostLost, "during edit")
		<-conn.Done()
	}
	p, conn := e.pair()
	p.answers(conn)
}

func TestAnOversizedCommandIsRefusedUnsent(t *testing.T) {
	p, conn := newEasel(t, bridge.Waits{}).pair()
	fails(t, (<-begin(p.ctx, conn, "put", strings.Repeat("a", 16<<20))).err, fault.LimitExceeded, "16 MB")
	fails(t, (<-begin(p.ctx, conn, "put", nil, slices.Repeat([][]byte{make([]byte, 1<<20)}, 1025)...)).err, fault.LimitExceeded, "1024 MB")
	p.answers(conn)
}
