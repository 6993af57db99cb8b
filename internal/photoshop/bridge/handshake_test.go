package bridge_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/photoshop/bridge"
)

func TestEaselProvesItselfAndLearnsThePluginsVersions(t *testing.T) {
	e := newEasel(t, bridge.Waits{})
	p, conn := e.pair()
	if p.challenge["proof"] != p.proof(e.secret(), "easel", e.port) || conn.Info.Photoshop != "27.8.0" {
		t.Errorf("the challenge was %v, and the info %v", p.challenge, conn.Info)
	}
}

func TestStrangersAreTurnedAwayWithoutHarm(t *testing.T) {
	e := newEasel(t, bridge.Waits{})
	paired, conn := e.pair()
	for name, behave := range map[string]func(p *peer){
		"no hello":          func(p *peer) { p.send(object{"type": "reply", "id": 1}) },
		"no JSON":           func(p *peer) { _ = p.Write(p.ctx, websocket.MessageBinary, []byte{0xff}) },
		"no proof":          func(p *peer) { p.greet(nil).ready("") },
		"wrong secret":      func(p *peer) { p.greet(nil).ready(p.proof(strings.Repeat("A", 26), "plugin", e.port)) },
		"Easel's own proof": func(p *peer) { p.greet(nil).ready(p.challenge["proof"]) },
		"another port":      func(p *peer) { p.greet(nil).ready(p.proof(e.secret(), "plugin", e.port+1)) },
		"an earlier proof":  func(p *peer) { p.greet(paired.hello).ready(paired.proof(e.secret(), "plugin", e.port)) },
		"dialled before the port was open": func(p *peer) {
			p.hello["dialled"] = time.Now().Add(-time.Hour).UnixMilli()
			p.send(p.hello)
		},
		"oversized hello": func(p *peer) {
			p.hello["nonce"] = strings.Repeat("a", 1024)
			p.send(p.hello)
		},
		"another version, unproven": func(p *peer) { p.greet(object{"protocol": 99}).ready("") },
	} {
		t.Log(name)
		stranger := e.dial()
		behave(stranger)
		stranger.isDropped()
		if e.Status().Conn != conn {
			t.Fatal("the plug-in was displaced")
		}
		paired.answers(conn)
	}
}

func TestWebPagesAreRefusedBeforeTheHandshake(t *testing.T) {
	e := newEasel(t, bridge.Waits{})
	status := func(host, origin string) int {
		socket, response, err := websocket.Dial(t.Context(), "ws://"+e.address(), &websocket.DialOptions{Host: host, HTTPHeader: http.Header{"Origin": {origin}}})
		if err == nil {
			_ = socket.CloseNow()
		}
		return response.StatusCode
	}
	for _, origin := range []string{"https://example.com", "http://localhost:3000", "http://127.0.0.1", "HTTP://127.0.0.1:1", "null", "chrome-extension://a"} {
		if got := status("", origin); got != http.StatusForbidden {
			t.Errorf("%s got %d", origin, got)
		}
	}
	if got := status("rebound.example", ""); got != http.StatusForbidden {
		t.Errorf("another host name got %d", got)
	}
	for _, origin := range []string{"", "file://", "ws://" + e.address(), "http://" + e.address()} {
		if got := status("", origin); got != http.StatusSwitchingProtocols {
			t.Errorf("a native client with %q got %d", origin, got)
		}
	}
}

func TestIdleConnectionsCannotKeepThePluginOut(t *testing.T) {
	e := newEasel(t, bridge.Waits{})
	early, earlyConn := e.pair()
	var idle []net.Conn
	for range 2 * bridge.MostStrangers {
		raw, err := net.Dial("tcp4", e.address())
		must(t, err)
		defer raw.Close()
		idle = append(idle, raw)
	}
	late, lateConn := e.pair()
	late.answers(lateConn)
	early.answers(earlyConn)
	must(t, idle[0].SetDeadline(time.Now().Add(patience)))
	if _, err := idle[0].Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Error("the oldest stranger was kept:", err)
	}
	must(t, late.CloseNow())
	eventually(t, "the earlier connection to be used again", func() bool { return e.Status().Conn == earlyConn })
}

func TestEachWayOfNotConnectingHasItsMessage(t *testing.T) {
	e := newEasel(t, bridge.Waits{Dial: time.Millisecond})
	_, err := e.Connect(t.Context())
	fails(t, err, fault.HostNotConnected, "it is closed")

	e.dial().greet(object{"protocol": 99}).ready("").isDropped()
	fails(t, e.Status().Problem, fault.HostNotConnected, "pairing code")

	newer := e.dial().greet(object{"protocol": 99})
	newer.ready(newer.proof(e.secret(), "plugin", e.port))
	eventually(t, "the mismatch", func() bool { return fault.CodeOf(e.Status().Problem) == fault.VersionMismatch })
	_, err = e.Connect(t.Context())
	fails(t, err, fault.VersionMismatch, "protocol 99")

	paired, conn := e.pair()
	paired.answers(conn)
}
