//go:build linux

package test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	_ "image/gif"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	_ "golang.org/x/image/tiff"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/gimp/gimptest"
)

var (
	soakCalls = flag.Int("soak", shortSoak, "how many random calls the soak makes")
	soakSeed  = flag.Uint64("soak-seed", 1, "what the soak's choices start from")
)

const (
	shortSoak   = 800
	soakClients = 8
	// gimpClients of them work in a headless GIMP, in some rounds.
	gimpClients = 2
	roomyDisk   = 1 << 30
)

// soak is a server with eight busy clients and bad luck. The seed fixes each client's choices, but not how they interleave.
type soak struct {
	*user
	random  *rand.Rand
	disk    string
	mounted bool
	clients []*soaker
	// shared is a document on which all clients work at once.
	shared string
	inputs map[string][32]byte

	server *exec.Cmd
	log    string
	// alive ends when the server has been killed.
	alive                    context.Context
	end                      context.CancelFunc
	killed, gimpKilled, full atomic.Bool
	// These are the present server's, after each round. The heap is what the last collection left.
	heap, resident, descriptors []float64

	mu     sync.Mutex
	counts map[string]int
}

// round is a stretch of calls, and what goes wrong in the middle of it.
type round struct{ kill, fill, useGIMP, killGIMP bool }

// TestSoak is short unless it is told otherwise: go test ./test -run 'TestSoak$' -v -timeout 0 -soak 50000
func TestSoak(t *testing.T) {
	t.Parallel()
	s := newSoak(t)
	turns := min(*soakCalls/soakClients/6, 80)
	mishaps := []round{{kill: true}, {fill: true}, {kill: true, fill: true}, {kill: true}}
	for i := 0; s.counts["random calls"] < *soakCalls; i++ {
		r := mishaps[i%len(mishaps)]
		// One process serves the last part, so that its memory has time to grow.
		r.kill = r.kill && s.counts["random calls"] < *soakCalls*6/10
		r.useGIMP = *soakCalls > shortSoak && i%3 == 2
		r.killGIMP = r.useGIMP && !r.kill
		s.play(r, turns)
	}
	s.wantSteady("megabytes of live heap", s.heap, 8)
	s.wantSteady("resident megabytes", s.resident, 64)
	s.wantSteady("open files", s.descriptors, 2*soakClients)
	s.play(round{useGIMP: true, killGIMP: true}, turns)
	s.play(round{useGIMP: true, kill: true}, turns)
	check(t, s.server.Process.Signal(syscall.SIGTERM))
	check(t, s.server.Wait())
	s.wantNothingLeft()
	for _, name := range slices.Sorted(maps.Keys(s.counts)) {
		t.Logf("%7d %s", s.counts[name], name)
	}
}

func newSoak(t *testing.T) *soak {
	s := &soak{user: newUser(t), random: rand.New(rand.NewPCG(*soakSeed, 0)), log: filepath.Join(t.TempDir(), "log"), counts: map[string]int{}}
	s.disk, s.dir = s.dir, s.path("work")
	if err := syscall.Mount("tmpfs", s.disk, "tmpfs", 0, fmt.Sprint("size=", roomyDisk)); err != nil {
		t.Log("the disk will not fill up, since a small one cannot be mounted:", err)
	} else {
		s.mounted = true
		t.Cleanup(func() { check(t, syscall.Unmount(s.disk, syscall.MNT_DETACH)) })
	}
	settings := config.Settings{State: filepath.Join(s.disk, "state")}
	gimptest.Headless(t)(&settings)
	s.env = append(s.env, "EASEL_STATE="+settings.State, "EASEL_GIMP="+settings.GIMP.Program, "EASEL_GIMP_PROFILE="+settings.GIMP.Profile)

	check(t, os.MkdirAll(s.path("in"), 0o700))
	logo := filled(40, 40, color.White)
	draw.Draw(logo, image.Rect(10, 12, 30, 28), image.Black, image.Point{}, draw.Src)
	writePNG(t, s.path("in/logo.png"), logo)
	writePNG(t, s.path("in/photo.png"), noise(48, 32, 1))
	writePNG(t, s.path("in/tiles.png"), noise(270, 260, 2))
	check(t, os.WriteFile(s.path("in/cut.png"), readFile(t, s.path("in/photo.png"))[:900], 0o600))
	// With another state folder, these are the user's files, which the server must never change.
	s.run(binary, "call", "--state", t.TempDir(), "batch", batchOf(step("document_open", `{"path": "in/photo.png"}`), step("text", `{"text": "A"}`),
		step("document_save", `{"path": "in/layers.psd"}`), step("toonz_compose", `{"layers": [{"path": "in/logo.png"}], "output": "in/scene.tnz"}`)))
	s.inputs = s.digests("in")

	for i := range uint64(soakClients) {
		s.clients = append(s.clients, &soaker{soak: s, host: "canvas", improviser: improviser{Rand: rand.New(rand.NewPCG(*soakSeed, i+1)), folder: fmt.Sprint("client", i)}})
	}
	s.startServer()
	return s
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

// fault reports the first few of each kind.
func (s *soak) fault(what, tool string, args object, details ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	kind := fmt.Sprintf("FAULT %s in %s", what, tool)
	if s.counts[kind]++; s.counts[kind] <= 3 {
		text, _ := json.Marshal(args)
		s.t.Errorf("%s %.900s\n%.3000s", kind, text, fmt.Sprintln(details...))
	}
}

func (s *soak) startServer() {
	log, err := os.Create(s.log)
	check(s.t, err)
	defer log.Close()
	// Low limits keep the pictures small, and little patience turns some calls into jobs.
	server := exec.CommandContext(s.t.Context(), binary, "serve", "--http", "0", "--job-after", "0.5", "--limits-side", "300", "--limits-memory-mb", "256", "--limits-gif-frames", "8")
	server.Dir, server.Env, server.Stderr = s.dir, append(slices.Clip(s.env), "GODEBUG=gctrace=1"), log
	check(s.t, server.Start())
	s.t.Cleanup(func() { _ = server.Wait() })
	s.server, s.heap, s.resident, s.descriptors = server, nil, nil, nil
	s.alive, s.end = context.WithCancel(s.t.Context())
	s.killed.Store(false)

	var found [][]byte
	await(s.t, "the server", func() bool {
		found = regexp.MustCompile(`Serving MCP at (\S+); .* is in (.+)\n`).FindSubmatch(readFile(s.t, s.log))
		return found != nil
	})
	address := site{t: s.t, mcp: string(found[1]), token: strings.TrimSpace(string(readFile(s.t, string(found[2]))))}
	for i, c := range s.clients {
		// A client must not try again, since a killed server's port may be another's by then.
		transport := &mcp.StreamableClientTransport{Endpoint: address.mcp, HTTPClient: &http.Client{Transport: address}, MaxRetries: -1, DisableStandaloneSSE: true}
		revision := []string{"2025-11-25", "2026-07-28"}[i%2]
		c.session, err = mcp.NewClient(&mcp.Implementation{Name: "soak"}, nil).Connect(s.alive, transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
		check(s.t, err)
	}
}

// toolsFor leaves out what would start a GIMP, unless that is the host.
func (s *soak) toolsFor(host string) []offeredTool {
	list, err := s.clients[0].session.ListTools(s.alive, nil)
	check(s.t, err)
	text, err := json.Marshal(list.Tools)
	check(s.t, err)
	return slices.DeleteFunc(parse[[]offeredTool](s.t, string(text)), func(tool offeredTool) bool {
		return host == "canvas" && strings.HasPrefix(tool.Name, "gimp_")
	})
}

func (s *soak) play(r round, turns int) {
	first, tools := s.clients[0], s.toolsFor("canvas")
	for _, c := range s.clients {
		c.tools = tools
	}
	if shared, ok := first.must("document_open", object{"path": "in/layers.psd"}); ok {
		s.shared = shared.Document
	}
	if r.useGIMP {
		for _, c := range s.clients[:gimpClients] {
			c.host, c.modelled, c.scratch, c.tools = "gimp_headless", "", "", s.toolsFor("gimp")
		}
	}
	when, delay := turns/4+s.random.IntN(turns/2), time.Duration(s.random.IntN(5000))*time.Microsecond
	var working sync.WaitGroup
	for _, c := range s.clients {
		working.Go(func() {
			for i := 0; i < turns && !s.killed.Load(); i++ {
				if c == first && i == when {
					working.Go(func() { time.Sleep(delay); s.strike(r) })
				}
				c.turn()
				s.count("random calls")
			}
		})
	}
	working.Wait()
	if s.killed.Load() {
		if err := s.server.Wait(); !r.kill || s.server.ProcessState.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL {
			s.t.Errorf("the server ended with %v: %.20000s", err, s.readLog())
		}
		s.wantNoStrays()
		s.startServer()
	}
	if s.full.Load() {
		check(s.t, s.resizeDisk(roomyDisk))
		s.full.Store(false)
	}
	s.gimpKilled.Store(false)
	s.audit()
}

func (s *soak) resizeDisk(size uint64) error {
	return syscall.Mount("", s.disk, "", syscall.MS_REMOUNT, fmt.Sprint("size=", size))
}

func (s *soak) strike(r round) {
	if r.fill && s.mounted {
		s.full.Store(true)
		// With a little room left, a write can fail at any of its stages.
		room := s.random.Uint64N(24)
		// The size is refused if more has been written since it was measured.
		for disk := new(syscall.Statfs_t); syscall.Statfs(s.disk, disk) == nil && s.resizeDisk((disk.Blocks-disk.Bfree+room)*uint64(disk.Bsize)) != nil; {
			time.Sleep(time.Millisecond)
		}
		s.count("full disks")
		time.Sleep(50 * time.Millisecond)
	}
	if r.killGIMP {
		s.killGIMP()
	}
	if r.kill {
		s.killed.Store(true)
		_ = s.server.Process.Kill()
		s.end()
		s.count("kills of Easel")
	}
}

func (s *soak) killGIMP() {
	s.gimpKilled.Store(true)
	for _, p := range processesWith(s.t, "GIMP3_DIRECTORY="+s.disk) {
		if name, _ := os.ReadFile(p.file("comm")); bytes.HasPrefix(name, []byte("gimp-console")) && syscall.Kill(int(p), syscall.SIGKILL) == nil {
			s.count("kills of GIMP")
		}
	}
}

// audit checks the documents and the files while all is quiet, and clears away what is no longer needed.
func (s *soak) audit() {
	first := s.clients[0]
	var kept []string
	for _, c := range s.clients {
		if c.exported.Path != "" {
			c.wantAsReported("the audit", c.exported)
		}
		if c.modelled != "" {
			c.compareWithModel()
		}
		if c.host != "canvas" {
			c.wantWholeHistory()
			c.host, c.modelled, c.scratch, c.cutOff = "canvas", "", "", nil
		}
		c.exported = reply{}
		kept = append(kept, c.modelled, c.scratch)
	}
	for more := true; more; {
		more = false
		for _, open := range first.call("document_list", nil).Documents {
			if !slices.Contains(kept, open.Document) {
				first.must("document_close", object{"document": open.Document, "discard": true})
				more, kept = true, append(kept, open.Document)
			}
		}
	}
	s.wantWholeFiles()
	server := process(s.server.Process.Pid)
	open, err := os.ReadDir(server.file("fd"))
	check(s.t, err)
	if collections := regexp.MustCompile(`->(\d+) MB`).FindAllSubmatch(readFile(s.t, s.log), -1); collections != nil {
		s.heap = append(s.heap, parse[float64](s.t, string(collections[len(collections)-1][1])))
	}
	s.resident, s.descriptors = append(s.resident, server.megabytes("RssAnon")), append(s.descriptors, float64(len(open)))
}

func (s *soak) wantWholeFiles() {
	if !maps.Equal(s.inputs, s.digests("in")) {
		s.t.Fatal("the user's files have changed:", s.files())
	}
	for _, name := range slices.Backward(s.files()) {
		if strings.Contains(name, ".easel-") || strings.HasSuffix(name, "/never.png") {
			s.fault("a file left behind", "the workspace", nil, name)
		} else if strings.HasPrefix(name+"/", "in/") {
			continue
		} else if data, err := os.ReadFile(s.path(name)); err == nil && slices.Contains([]string{".png", ".jpg", ".gif", ".tif", ".webp"}, filepath.Ext(name)) {
			if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
				s.fault("a partial picture", "the workspace", nil, name, err)
			}
			s.count("pictures decoded")
		}
		check(s.t, os.Remove(s.path(name)))
	}
}

// wantSteady compares the lowest figures of two halves, since garbage comes and goes. The first rounds fill caches,
// so the short soak has too few to judge by.
func (s *soak) wantSteady(what string, figures []float64, slack float64) {
	s.t.Logf("%s of the last server, round by round: %.0f", what, figures)
	figures = figures[min(3, len(figures)):]
	if half := len(figures) / 2; half > 1 && slices.Min(figures[half:]) > slices.Min(figures[:half])+slack {
		s.t.Errorf("the server's %s keep growing", what)
	}
}

// readLog leaves out the reports of garbage collections.
func (s *soak) readLog() string {
	return regexp.MustCompile(`(?m)^gc \d.*\n`).ReplaceAllString(string(readFile(s.t, s.log)), "")
}

func (s *soak) wantNoStrays() {
	await(s.t, "the server's programs to end", func() bool { return len(processesWith(s.t, s.disk)) == 0 })
	if log := s.readLog(); strings.Contains(log, "panic") || strings.Contains(log, "fatal error") {
		s.t.Errorf("the server's log: %.4000s", log)
	}
}

// wantNothingLeft closes the last documents, after which the state folder must have none.
func (s *soak) wantNothingLeft() {
	s.wantNoStrays()
	for _, open := range s.call("document_list", "{}").Documents {
		s.call("document_close", fmt.Sprintf(`{"document": %q, "discard": true}`, open.Document))
	}
	onCanvas, _ := filepath.Glob(filepath.Join(s.disk, "state", "documents", "doc*"))
	inGIMP, _ := filepath.Glob(filepath.Join(s.disk, "state", "gimp", "documents", "*", "record.jsonl"))
	if left := slices.Concat(onCanvas, inGIMP); len(left) > 0 {
		s.t.Error("with every document closed, the state folder still has", left)
	}
}
