package bridge

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/easel/easel/internal/fault"
)

// mostStrangers bounds the connections that have yet to prove themselves. The oldest gives way to a new one, so idle
// ones cannot keep the plug-in out.
const mostStrangers = 64

// port is an open port, with the connections to it that are still strangers.
type port struct {
	pairing  pairing
	number   int
	opened   time.Time
	listener net.Listener

	mu        sync.Mutex
	strangers []net.Conn
}

// visitor is a WebSocket that has yet to prove itself.
type visitor struct {
	port   *port
	raw    net.Conn
	socket *websocket.Conn
}

type rawKey struct{}

// openPort takes the first free one of the paired ports.
func openPort(paired pairing, patience time.Duration, serve func(visitor)) (*port, error) {
	var err error
	for _, number := range paired.ports {
		p := &port{pairing: paired, number: number}
		if p.listener, err = net.Listen("tcp4", p.address()); err != nil {
			continue
		}
		p.opened = time.Now()
		server := &http.Server{
			Handler:        http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { p.upgrade(w, r, serve) }),
			MaxHeaderBytes: 4096,
			ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug),
			ConnContext: func(ctx context.Context, raw net.Conn) context.Context {
				p.watch(raw, patience)
				return context.WithValue(ctx, rawKey{}, raw)
			},
		}
		go server.Serve(p.listener) //nolint:errcheck // It fails when the port is closed.
		return p, nil
	}
	return nil, fault.New(fault.HostNotConnected, "none of the ports %s is free for Photoshop's plug-in to dial: %v", paired.ports, err).
		WithHint("Ask the user to end other Easel processes, or to run easel install photoshop with other --photoshop-ports.")
}

func (p *port) address() string { return "127.0.0.1:" + strconv.Itoa(p.number) }

// watch closes a new connection unless it is dismissed in time.
func (p *port) watch(raw net.Conn, patience time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.strangers) == mostStrangers {
		p.strangers[0].Close()
		p.strangers = p.strangers[1:]
	}
	p.strangers = append(p.strangers, raw)
	time.AfterFunc(patience, func() {
		if p.dismiss(raw) {
			raw.Close()
		}
	})
}

// dismiss stops watching a connection, and reports whether it was still watched.
func (p *port) dismiss(raw net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.strangers, raw)
	if i >= 0 {
		p.strangers = slices.Delete(p.strangers, i, i+1)
	}
	return i >= 0
}

func (p *port) close() {
	p.listener.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, raw := range p.strangers {
		raw.Close()
	}
	p.strangers = nil
}

func (p *port) upgrade(w http.ResponseWriter, r *http.Request, serve func(visitor)) {
	// Some clients leave the port out of Host. Another name is a page that has pointed its own at loopback.
	if host, _, _ := strings.Cut(r.Host, ":"); host != "127.0.0.1" || isWebOrigin(r.Header.Get("Origin"), p.address()) {
		slog.Info("turned a web page away from the Photoshop bridge", "host", r.Host, "origin", r.Header.Get("Origin"))
		http.Error(w, "This port is for Easel's Photoshop plug-in.", http.StatusForbidden)
		return
	}
	// The library's own check of Origin would refuse file://.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	defer socket.CloseNow() //nolint:errcheck // It may be closed already.
	serve(visitor{p, r.Context().Value(rawKey{}).(net.Conn), socket})
}

// isWebOrigin reports whether an Origin header is that of a site, a sandboxed page or a browser's extension. Adobe does
// not say what UXP sends, and native clients send none, file:// or the address that they dial, where no page is served.
// Whatever gets past this still has to prove that it is paired.
func isWebOrigin(origin, own string) bool {
	scheme, address, _ := strings.Cut(strings.ToLower(origin), "://")
	return address != own && (scheme == "http" || scheme == "https" || scheme == "null" || strings.HasSuffix(scheme, "-extension"))
}
