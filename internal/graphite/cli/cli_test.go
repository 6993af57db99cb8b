package cli_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/cli"
	"github.com/easel/easel/internal/graphite/cli/clitest"
	"github.com/easel/easel/internal/graphite/document"
)

func TestMain(m *testing.M) { clitest.Main(m) }

const circle = "vector_nodes::generator_nodes::CircleNode"

var view = cli.View{Width: 40, Height: 30, Scale: 2}

func documentOf(node *document.Node, others ...*document.Node) *document.Document {
	return &document.Document{Network: &document.Network{
		Exports: []document.Input{{Kind: document.Link, Node: node.ID}}, Nodes: append(others, node),
	}}
}

func open(t *testing.T, settings config.Graphite, doc *document.Document) *cli.Program {
	t.Helper()
	program, err := cli.New(settings, t.TempDir()).Open(t.Context(), doc)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func openCircle(t *testing.T, settings config.Graphite) *cli.Program {
	t.Helper()
	return open(t, settings, documentOf(&document.Node{Proto: circle}))
}

func wantFault(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if fault.CodeOf(err) != code || !strings.Contains(err.Error()+fault.From(err).Hint, words) {
		t.Errorf("got %s: %v\nwant %s with %q", fault.CodeOf(err), err, code, words)
	}
}

func TestOnlyACrashAfterAValidFileSucceeds(t *testing.T) {
	for _, act := range []clitest.Act{clitest.Works, clitest.CrashesAfter} {
		settings, log := clitest.StandIn(t, act)
		program := openCircle(t, settings)
		m, err := program.Render(t.Context(), view, 0)
		if err != nil || m.Bounds().Dx() != 40 || m.At(39, 29).G != 128.0/255 {
			t.Fatalf("%s: %v", act, err)
		}
		if crashed := program.Crash() != ""; crashed != (act == clitest.CrashesAfter) || !program.Pinned {
			t.Errorf("%s: crash %q, pinned %v", act, program.Crash(), program.Pinned)
		}
		if _, err := os.Stat(strings.TrimPrefix(log()[0], "start ")); !os.IsNotExist(err) {
			t.Errorf("%s: the staging folder is left: %v", act, err)
		}
	}
}

func TestFailuresAreNamed(t *testing.T) {
	for act, want := range map[clitest.Act]struct {
		code  fault.Code
		words string
	}{
		clitest.CrashesBefore: {fault.ProgramFailed, "wrote nothing"},
		clitest.CrashesDuring: {fault.InvalidOutput, "not valid"},
		clitest.Garbage:       {fault.InvalidOutput, "not valid"},
		clitest.OnePixel:      {fault.InvalidOutput, "1 × 1"},
		clitest.Idles:         {fault.InvalidOutput, "claimed success"},
		clitest.NoAdapter:     {fault.ProgramFailed, "lavapipe"},
		clitest.Refuses:       {fault.InvalidGraph, "NoImplementations\"\n[ERROR]executor it is logged"},
		clitest.Hangs:         {fault.Timeout, "graphite_timeout"},
	} {
		t.Run(string(act), func(t *testing.T) {
			settings, _ := clitest.StandIn(t, act)
			if act == clitest.Hangs {
				settings.Timeout = 100 * time.Millisecond
			}
			program := openCircle(t, settings)
			_, err := program.Render(t.Context(), view, 0)
			wantFault(t, err, want.code, want.words)
			wantFault(t, program.SVG(t.Context(), view, 0, io.Discard), want.code, want.words)
		})
	}
}

func TestCancellingEndsTheChild(t *testing.T) {
	settings, log := clitest.StandIn(t, clitest.Hangs)
	program := openCircle(t, settings)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for len(log()) == 0 && ctx.Err() == nil {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	_, err := program.Render(ctx, view, 0)
	wantFault(t, err, fault.Cancelled, "")
}

func TestOneChildAtATime(t *testing.T) {
	settings, log := clitest.StandIn(t, clitest.Works)
	program := openCircle(t, settings)
	var renders sync.WaitGroup
	for i := range 4 {
		renders.Go(func() {
			if _, err := program.Render(t.Context(), cli.View{Width: 400, Height: 400}, float64(i)); err != nil {
				t.Error(err)
			}
		})
	}
	renders.Wait()
	lines := log()
	for i, line := range lines {
		if (line == "end") != (i%2 == 1) || len(lines) != 8 {
			t.Fatalf("the children overlap: %q", lines)
		}
	}
}

func TestAPictureThatTheGPULeftBlankIsRefused(t *testing.T) {
	settings, _ := clitest.StandIn(t, clitest.Overflows)
	_, err := openCircle(t, settings).Render(t.Context(), view, 0)
	wantFault(t, err, fault.LimitExceeded, "blank")
}

func TestCopiesThatWouldExhaustMemoryAreRefused(t *testing.T) {
	repeat := func(id document.ID) *document.Node {
		return &document.Node{ID: id, Proto: "repeat_nodes::repeat_nodes::RepeatNode", Inputs: []document.Input{
			{Kind: document.Link, Node: id - 1}, {Value: document.Value{Tag: "U32", Data: uint64(1000)}},
		}}
	}
	settings, _ := clitest.StandIn(t, clitest.Works)
	open(t, settings, documentOf(repeat(1), &document.Node{Proto: circle}))
	_, err := cli.New(settings, t.TempDir()).Open(t.Context(), documentOf(repeat(2), repeat(1), &document.Node{Proto: circle}))
	wantFault(t, err, fault.LimitExceeded, "node 2 makes 1000000 copies")
}

func TestNodesThatReachOutAreRefusedBeforeItStarts(t *testing.T) {
	settings, log := clitest.StandIn(t, clitest.Works)
	refused := 0
	for _, known := range catalog.All() {
		if known.Reaches == "" {
			continue
		}
		refused++
		for _, id := range []string{known.ID, "moved" + known.ID[strings.LastIndex(known.ID, "::"):]} {
			nested := documentOf(&document.Node{ID: 7, Name: "Fetch", Proto: id, Hidden: true}).Network
			_, err := cli.New(settings, t.TempDir()).Open(t.Context(), documentOf(&document.Node{Proto: circle}, &document.Node{ID: 1, Network: nested}))
			wantFault(t, err, fault.InvalidGraph, fmt.Sprintf("%q is %s", "Fetch", id))
		}
	}
	_, err := cli.New(settings, t.TempDir()).Open(t.Context(), documentOf(&document.Node{Proto: "later_nodes::UploadNode"}))
	if wantFault(t, err, fault.Unsupported, "UploadNode"); refused < 3 || len(log()) > 0 {
		t.Errorf("%d nodes are refused, and the engine logged %q", refused, log())
	}
}

func TestAnotherRevisionIsNoticed(t *testing.T) {
	settings, _ := clitest.StandIn(t, clitest.OtherRevision)
	if program := open(t, settings, documentOf(&document.Node{Proto: clitest.MovedNode})); program.Revision() != "other" {
		t.Errorf("its revision is %s", program.Revision())
	}
	_, err := cli.New(settings, t.TempDir()).Open(t.Context(), documentOf(&document.Node{Proto: clitest.PinnedNode}))
	wantFault(t, err, fault.VersionMismatch, clitest.PinnedNode)
}

func TestABrokenSettingIsNeverPassedOver(t *testing.T) {
	settings, _ := clitest.StandIn(t, clitest.Impostor)
	_, err := cli.New(settings, t.TempDir()).Build(t.Context())
	wantFault(t, err, fault.ProgramFailed, "lists no nodes")

	folder := t.TempDir()
	t.Setenv("PATH", folder)
	t.Setenv("CARGO_HOME", folder)
	_, err = cli.New(config.Graphite{}, t.TempDir()).Build(t.Context())
	wantFault(t, err, fault.ProgramNotFound, filepath.Join(folder, "bin"))
	for _, path := range []string{filepath.Join(folder, "absent"), folder} {
		_, err = cli.New(config.Graphite{CLI: path}, t.TempDir()).Build(t.Context())
		wantFault(t, err, fault.ProgramNotFound, "graphite_cli")
	}
}
