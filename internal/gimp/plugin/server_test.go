package plugin_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/gimp/plugin"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func endpointOf(t *testing.T, g *gimptest.GIMP) (endpoint plugin.Endpoint, profile string) {
	settings := config.Settings{State: t.TempDir()}
	g.Configure(&settings)
	return plugin.Endpoints(settings.GIMP.Profile)[0], settings.GIMP.Profile
}

func framed(messages ...string) (stream []byte) {
	for _, message := range messages {
		stream = append(binary.BigEndian.AppendUint32(stream, uint32(len(message))), message...)
	}
	return stream
}

// say connects, sends bytes and then does nothing more.
func say(t *testing.T, endpoint plugin.Endpoint, stream []byte) net.Conn {
	conn, err := net.Dial(endpoint.Network, endpoint.Address)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = conn.Write(stream)
	must(t, err)
	return conn
}

func TestOnlyItsUserCanReachThePlugin(t *testing.T) {
	endpoint, profile := endpointOf(t, gimptest.Plugin(t))
	for _, path := range []string{"easel", filepath.Join("easel", endpoint.Run+".json")} {
		info, err := os.Stat(filepath.Join(profile, path))
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
	}
	for _, stream := range [][]byte{
		framed(`{"id": 1, "verb": "hello", "token": "wrong é"}`),
		framed(`{"id": 1, "verb": "run", "transaction": 0, "steps": [{"op": "call", "name": "gimp-version"}]}`),
		framed(`[]`), framed(`{`), []byte("GET / HTTP/1.1\r\n\r\n"),
	} {
		if answer, err := io.ReadAll(say(t, endpoint, stream)); len(answer) > 0 || errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("%q got %q, %v; want to be hung up on", stream, answer, err)
		}
	}
}

func TestAnotherProgramIsNotTakenForThePlugin(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			_, _ = conn.Write(framed(`{"id": 1, "proof": "a guess", "info": {"version": "3.0.4"}}`))
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	endpoint := plugin.Endpoint{Protocol: 1, Network: "tcp", Address: listener.Addr().String(), Proof: "secret"}
	if _, err := endpoint.Dial(t.Context()); !errors.Is(err, pdb.ErrGone) {
		t.Errorf("got %v", err)
	}
	endpoint.Protocol++
	if _, err := endpoint.Dial(t.Context()); fault.CodeOf(err) != fault.ProgramTooOld {
		t.Errorf("with another protocol: got %v", err)
	}
}

func TestStalledClientsHoldUpNobody(t *testing.T) {
	t.Parallel()
	g := gimptest.Plugin(t)
	endpoint, _ := endpointOf(t, g)
	channel := g.Dial(t)
	img := run(t, channel, func(b *pdb.Batch) pdb.Ref { return b.Call("gimp-image-new", 10, 10, 0) }).ID()
	hello := fmt.Sprintf(`{"id": 1, "verb": "hello", "token": %q}`, endpoint.Token)
	describe := `{"op": "describe", "name": "gimp-layer-set-mode"}`

	say(t, endpoint, nil)
	say(t, endpoint, append(framed(hello), 0, 0, 1, 0, '{'))
	// This one is frozen in a transaction, with more replies than its socket holds.
	say(t, endpoint, framed(hello, `{"id": 2, "verb": "begin", "transaction": 1}`, fmt.Sprintf(`{"id": 3, "verb": "run", "transaction": 1, "steps": [
		{"op": "call", "name": "gimp-image-resize", "args": [%d, 20, 10, 0, 0]}, {"op": "defer", "name": "gimp-image-resize", "args": [%[1]d, 30, 10, 0, 0]}, %s]}`,
		img, strings.Join(slices.Repeat([]string{describe}, 1000), ","))))

	width := func() int {
		return run(t, channel, func(b *pdb.Batch) pdb.Ref { return b.Call("gimp-image-get-width", img) }).Int()
	}
	eventually(t, "the frozen client's batch has run", func() bool { return width() == 20 })
	tx, err := channel.Begin(t.Context())
	must(t, err)
	defer tx.End()
	if got := width(); got != 30 {
		t.Errorf("the width is %d: the frozen client's deferred call has not run", got)
	}
}

func TestDescriptions(t *testing.T) {
	channel := gimptest.Plugin(t).Dial(t)
	describe := func(name string) *pdb.Description {
		return run(t, channel, func(b *pdb.Batch) pdb.Ref { return b.Describe(name) }).Description()
	}
	argument := func(name string, index int) string {
		a := describe(name).Arguments[index]
		text := fmt.Sprint(a.Name, " ", a.Type, " ", a.Default, " ", a.Choices, " ", a.Numbers)
		if a.Minimum != nil {
			text += fmt.Sprint(" ", *a.Minimum, " to ", *a.Maximum)
		}
		return text
	}
	for got, want := range map[string]string{
		argument("gimp-layer-set-opacity", 1):         "opacity number 0 [] [] 0 to 100",
		argument("gimp-image-new", 2):                 "type enum rgb [rgb gray indexed] [0 1 2]",
		argument("gimp-image-set-selected-layers", 1): "layers []GimpLayer <nil> [] []",
		argument("plug-in-blinds", 5):                 "orientation choice horizontal [horizontal vertical] []",
		argument("gegl:gaussian-blur", 0):             "std-dev-x number 1.5 [] [] 0 to 1500",
		argument("gegl:gaussian-blur", 2):             "filter enum auto [auto fir iir] [0 1 2]",
		argument("gegl:vignette", 1):                  "color color #000000ff [] []",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if describe("gimp-nothing") != nil || describe("gegl:nothing") != nil {
		t.Error("something that does not exist was described")
	}
}

func TestInstallRewritesOnlyWhatChanged(t *testing.T) {
	profile := t.TempDir()
	must(t, plugin.Install(profile))
	main, other := filepath.Join(plugin.Folder(profile), "easel.py"), filepath.Join(plugin.Folder(profile), "easel_steps.py")
	before, err := os.Stat(main)
	must(t, err)
	must(t, os.WriteFile(other, []byte("older"), 0o600))
	if plugin.Installed(profile) {
		t.Error("an older plug-in counts as installed")
	}
	must(t, plugin.Install(profile))
	if after, _ := os.Stat(main); !plugin.Installed(profile) || !os.SameFile(before, after) {
		t.Error("installing again did not replace just the older file")
	}
}
