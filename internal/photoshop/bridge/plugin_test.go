package bridge_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/photoshop/bridge"
	"github.com/easel/easel/internal/photoshop/bridge/bridgetest"
	"github.com/easel/easel/internal/testenv"
)

// heard is an Easel whose hooks say what they hear.
type heard struct {
	*easel
	events chan string
}

func overhear(t *testing.T, state, code string, waits bridge.Waits) heard {
	t.Helper()
	events := make(chan string, 100)
	return heard{listen(t, state, code, waits, bridge.Hooks{
		Connected:    func(*bridge.Conn) { events <- "connected" },
		Disconnected: func(*bridge.Conn) { events <- "disconnected" },
		Notified:     func(name string, data json.RawMessage) { events <- name + " " + string(data) },
	}), events}
}

func (h heard) next() (event string) {
	h.t.Helper()
	select {
	case event = <-h.events:
	case <-time.After(patience):
		h.t.Fatal("heard nothing")
	}
	return event
}

func (h heard) hears(wanted ...string) {
	h.t.Helper()
	for _, want := range wanted {
		if got := h.next(); got != want {
			h.t.Fatalf("heard %q, want %q", got, want)
		}
	}
}

// withPlugin starts Easel, and then a paired plug-in.
func withPlugin(t *testing.T, waits bridge.Waits) (heard, *photoshop) {
	t.Helper()
	t.Parallel()
	state := t.TempDir()
	e := overhear(t, state, bridgetest.Pair(t, state, 2), waits)
	p := launch(t, unpack(t), pairedWith(e.code))
	e.hears("connected")
	return e, p
}

func (e *easel) call(operation string, args any) ended {
	return <-begin(e.t.Context(), e.connected(), operation, args)
}

func (e *easel) gives(operation string, args any, want string) {
	e.t.Helper()
	if got := e.call(operation, args); got.err != nil || fmt.Sprint(got.result) != want {
		e.t.Fatalf("%s gave %v, %v; want %s", operation, got.result, got.err, want)
	}
}

func TestPluginCarriesTextBlobsErrorsAndNotices(t *testing.T) {
	e, _ := withPlugin(t, bridge.Waits{})
	if info := e.connected().Info; info.Photoshop == "" || info.UXP == "" || info.Plugin == "" || len(info.Instance) != 32 {
		t.Errorf("the info is %+v", info)
	}
	const text = "레이어 😀 \"\\\u2028"
	var blobs [][]byte
	for _, size := range []int{1, 0, 1 << 20, 5<<20 + 7} {
		blob := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(blob)
		blobs = append(blobs, blob)
	}
	first, second := begin(t.Context(), e.connected(), "echo", text, blobs...), begin(t.Context(), e.connected(), "echo", text, blobs...)
	for _, got := range []ended{<-first, <-second} {
		if got.err != nil || got.result != text || !slices.EqualFunc(got.blobs, blobs, bytes.Equal) {
			t.Errorf("the echo is %q, %v, with %d blobs", got.result, got.err, len(got.blobs))
		}
	}
	if err := e.call("fail", object{"code": "LAYER_NOT_FOUND", "message": "100%s", "hint": "Look."}).err; fault.From(err).Hint != "Look." {
		t.Error("the hint was lost from", err)
	} else {
		fails(t, err, fault.LayerNotFound, "100%s")
	}
	fails(t, e.call("fail", object{"code": "ENOENT", "message": "gone"}).err, fault.HostRefused, "gone")
	fails(t, e.call("fail", "a bare string").err, fault.HostRefused, "a bare string")
	fails(t, e.call("huge", nil).err, fault.LimitExceeded, "too large")
	e.call("notify", 7)
	e.hears("told 7")
}

func TestPluginServesTwoEaselsOneCommandAtATime(t *testing.T) {
	first, p := withPlugin(t, bridge.Waits{})
	second := overhear(t, first.state, first.code, bridge.Waits{})
	second.hears("connected")
	p.shows("connection", "2 Easel processes")

	ctx, cancel := context.WithCancel(t.Context())
	hanging := begin(ctx, first.connected(), "hang", nil)
	first.hears("hanging null")
	second.hears("hanging null")
	second.connected().ExpireAfter(100 * time.Millisecond)
	fails(t, second.call("echo", "expires").err, fault.HostBusy, "dropped before it started")
	second.connected().ExpireAfter(patience)
	brief, stop := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, stop)
	fails(t, (<-begin(brief, first.connected(), "echo", "is cancelled")).err, fault.Cancelled, "")
	cancel()
	fails(t, (<-hanging).err, fault.Cancelled, "")
	first.gives("started", nil, "hang started")

	hanging = begin(t.Context(), second.connected(), "hang", nil)
	first.hears("hanging null")
	second.Close()
	fails(t, (<-hanging).err, fault.HostLost, "hang")
	// The two Easels have a socket each, so the first could be heard before the second is missed.
	p.shows("connection", "Connected to Easel.")
	first.gives("started", nil, "hang started hang leave started")
}

func TestPluginDropsWhatExpiredWhileItWasFrozen(t *testing.T) {
	e, _ := withPlugin(t, bridge.Waits{})
	expiry := time.Now().Add(400 * time.Millisecond)
	begin(t.Context(), e.connected(), "freeze", expiry.UnixMilli())
	e.hears("freezing null")
	ctx, cancel := context.WithDeadline(t.Context(), expiry)
	defer cancel()
	if err := (<-begin(ctx, e.connected(), "echo", nil)).err; fault.CodeOf(err) != fault.HostBusy && fault.CodeOf(err) != fault.Timeout {
		t.Error("got", err)
	}
	e.gives("started", nil, "freeze started")
}

// The plug-in plays the paired side, since it dials again if it was too slow itself.
func TestOnlyStrangersHaveADeadline(t *testing.T) {
	e, _ := withPlugin(t, bridge.Waits{Handshake: 500 * time.Millisecond})
	conn := e.connected()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	stranger := &peer{t: t, ctx: ctx}
	eventually(t, "a stranger to get in", func() bool {
		stranger.Conn, _, _ = websocket.Dial(ctx, "ws://"+e.address(), nil)
		return stranger.Conn != nil
	})
	stranger.isDropped()
	if got := <-begin(ctx, conn, "echo", "still here"); got.result != "still here" {
		t.Error("the plug-in answered", got)
	}
}

func TestPluginDialsTwiceWhileEaselWaitsForIt(t *testing.T) {
	source, err := os.ReadFile("../plugin/bridge_links.js")
	must(t, err)
	pause, err := time.ParseDuration(string(regexp.MustCompile(`vacant: (\d+)`).FindSubmatch(source)[1]) + "ms")
	if wait := bridge.New("", bridge.Waits{}, bridge.Hooks{}).Waits().Dial; err != nil || 2*pause > wait {
		t.Errorf("it pauses for %v, and Easel waits for %v: %v", pause, wait, err)
	}
}

func TestPluginFindsEachNewEaselAndComesBack(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	code := bridgetest.Pair(t, state, 1)
	p := launch(t, unpack(t), pairedWith(code))
	p.shows("connection", "Waiting")
	for range 2 {
		e := overhear(t, state, code, bridge.Waits{})
		conn, err := e.Connect(t.Context())
		must(t, err)
		e.hears("connected")
		p.do("drop", object{})
		<-conn.Done()
		again, err := e.Connect(t.Context())
		if err != nil || again == conn || again.Info != conn.Info {
			t.Fatal("after a drop:", err)
		}
		e.gives("echo", 1, "1")
		// Each connection speaks for itself, so the new one may be heard before the old one is missed.
		if got := []string{e.next(), e.next()}; !slices.Contains(got, "disconnected") || !slices.Contains(got, "connected") {
			t.Fatal("after a drop, heard", got)
		}
		e.Close()
	}
}

func TestPluginTurnsAwayAnEaselWithAnotherSecret(t *testing.T) {
	t.Parallel()
	e := newEasel(t, bridge.Waits{})
	p := launch(t, unpack(t), pairedWith(strings.Replace(e.code, e.secret(), strings.Repeat("A", 26), 1)))
	p.shows("connection", "turned away")
	eventually(t, "Easel to suspect the code", func() bool { return strings.Contains(e.Status().Problem.Error(), "pairing code") })
	p.click("unpair")
	p.do("type", object{"element": "code", "text": e.code})
	p.click("pair")
	e.gives("started", nil, "started")
}

func TestPluginTurnsAwayARelayOnAnotherPort(t *testing.T) {
	t.Parallel()
	state, ports := t.TempDir(), testenv.Ports(t, 2)
	code, err := bridge.Pair(state, ports, false)
	must(t, err)
	var relay net.Listener
	eventually(t, "a free port", func() bool {
		relay, err = net.Listen("tcp4", fmt.Sprint("127.0.0.1:", ports[0]))
		return err == nil
	})
	e := overhear(t, state, code, bridge.Waits{})
	// It passes on every attempt, since the panel tells only of the latest.
	server := &http.Server{Handler: httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: e.address()})}
	defer server.Close()
	go func() { _ = server.Serve(relay) }()
	p := launch(t, unpack(t), pairedWith(code))
	p.shows("connection", "Connected to Easel. A program without this pairing code was turned away")
	e.call("notify", 1)
	e.hears("connected", "told 1")
}

func TestPluginOfAnotherVersionSaysSoOnBothSides(t *testing.T) {
	t.Parallel()
	e, folder := newEasel(t, bridge.Waits{}), unpack(t)
	path := filepath.Join(folder, "bridge_handshake.js")
	source, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, bytes.Replace(source, []byte("const protocol = "), []byte("const protocol = 100 + "), 1), 0o600))
	p := launch(t, folder, pairedWith(e.code))
	_, err = e.Connect(t.Context())
	fails(t, err, fault.VersionMismatch, fmt.Sprint("protocol ", 100+bridge.Protocol))
	p.shows("connection", "another version")
}

func TestPanelPairsAndGrants(t *testing.T) {
	t.Parallel()
	state := t.TempDir()
	e := overhear(t, state, bridgetest.Pair(t, state, 2), bridge.Waits{})
	const markup = `<img src="x"> & 동작`
	p := launch(t, unpack(t), object{"actionSets": []object{
		{"name": "Mine", "actions": []object{{"name": "Plain"}, {"name": markup}}},
		{"name": "Theirs", "actions": []object{{"name": "Plain"}}},
	}})
	p.shows("pairing", "Not paired")
	for _, typed := range []string{"", e.secret(), e.code[:len(e.code)-1], "1024-9999/" + e.secret()} {
		p.do("type", object{"element": "code", "text": typed})
		p.click("pair")
		p.shows("problem", "not a whole pairing code")
	}
	p.do("type", object{"element": "code", "text": "  " + strings.ToLower(e.code) + "\r\n"})
	p.click("pair")
	p.shows("connection", "Connected to Easel.")
	if panel := p.do("panel", object{}); bytes.Contains(bytes.ToUpper(panel), []byte(e.secret())) {
		t.Error("the secret is still shown")
	}
	e.gives("grants", nil, "[ []]")

	folder := t.TempDir()
	p.do("click", object{"element": "choose-folder", "folder": folder})
	p.click("choose-folder") // The user cancels this picker.
	p.shows("folder", folder)
	p.click("list-actions", "set-0", "action-0", "action-1", "action-0", "set-1", "action-0")
	p.shows("allowed", "Mine: "+markup)
	e.gives("grants", nil, "["+folder+" [map[action:"+markup+" set:Mine] map[action:Plain set:Theirs]]]")
	p.click("remove-0", "forget-folder")
	e.gives("grants", nil, "[ [map[action:Plain set:Theirs]]]")

	p.click("unpair")
	p.shows("pairing", "Not paired")
	e.hears("connected", "disconnected")
}
