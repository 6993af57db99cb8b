//go:build linux

package test

import (
	"fmt"
	"image"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/testenv"
)

// fixture is a document to time the tools on.
type fixture struct {
	name   string
	size   image.Point
	layers int
	// everyPeer adds GIMP, and sharp in a new process. On the larger documents they would take most of the run.
	everyPeer bool
}

var (
	smallSize = image.Pt(866, 578)
	// The layers lie on the small photo, so that its share of the work does not hide how theirs grows.
	fixtures = []fixture{
		{"0.5MP", smallSize, 1, true}, {"10MP", image.Pt(3873, 2582), 1, false}, {"24MP", usualSize, 1, true}, {"100MP", image.Pt(12248, 8165), 1, false},
		{"100layers", smallSize, 100, false}, {"1000layers", smallSize, 1000, false},
	}
)

func (f fixture) suits(r row) bool {
	switch r.reach {
	case onSize:
		return f.layers == 1
	case onNothing, onGIMP:
		return f == fixtures[0]
	}
	return true
}

// figures are all that is measured of a row on a fixture.
type figures struct {
	mcp, command, sharp, sharpCommand, gimp cost
	// outputs are Easel's and sharp's.
	outputs [2]output
}

// studio is a server with a fixture open in one host.
type studio struct {
	easelServer
	host, document string
	// steps are those that built the document.
	steps int
}

func (u *user) openStudio(f fixture, host string) *studio {
	s := &studio{easelServer: u.startEasel(), host: host}
	opened, _ := s.call("document_open", fmt.Sprintf(`{"path": "photo.jpg", "host": %q}`, host))
	if s.document = opened.Document; f.layers > 1 {
		s.call("batch", batchOf(append(collage(f), step("layer_update", fmt.Sprintf(`{"layer": %q, "selected": true}`, opened.Layers[0].Layer)))...))
		s.steps = 1
	}
	return s
}

// collage adds layers: mostly round cuttings of 128 px, and a line of text for each tenth.
func collage(f fixture) (steps []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := 1; i < f.layers; i++ {
		place := fmt.Sprintf(`"name": "Piece %d", "x": %d, "y": %d`, i, random.IntN(f.size.X-128), random.IntN(f.size.Y-128))
		if i%10 == 0 {
			steps = append(steps, step("text", `{"text": "A label", "size": 24, `+place+"}"))
		} else {
			steps = append(steps, step("layer_add", `{"kind": "file", "path": "sticker.png", `+place+"}"))
		}
	}
	return steps
}

// round prepares for a row's call, has it made, and puts everything back.
func (s *studio) round(r row, run func(args string) cost) cost {
	s.clearOutputs()
	var last toolReply
	for _, c := range r.before {
		last, _ = s.call(c.tool, c.args)
	}
	defer s.restore()
	return run(strings.NewReplacer("$document", last.Document, "$host", s.host).Replace(r.args))
}

func (s *studio) restore() {
	open, _ := s.call("document_list", `{}`)
	for _, other := range open.Documents {
		if other.Document != s.document {
			s.call("document_close", fmt.Sprintf(`{"document": %q, "discard": true}`, other.Document))
		}
	}
	// Naming the document makes it the one in use again.
	if history, _ := s.call("history", fmt.Sprintf(`{"document": %q}`, s.document)); history.UndoCount > s.steps {
		s.call("history", fmt.Sprintf(`{"action": "undo", "steps": %d}`, history.UndoCount-s.steps))
	}
}

func (s *studio) throughMCP(r row) func() cost {
	return func() cost {
		return s.round(r, func(args string) cost { _, c := s.call(r.tool, args); return c })
	}
}

// trial times the rows on one fixture.
type trial struct {
	fixture
	*user
	// state is the folder with the canvas's document.
	state  string
	canvas *studio
	// gimp is nil if it is not installed, or not wanted.
	gimp *studio
}

func newTrial(b *testing.B, f fixture) *trial {
	u := newUser(b)
	u.makePhoto("photo.jpg", f.size, 2)
	check(b, os.CopyFS(u.path("toonz"), os.DirFS(testenv.Corpus(b, "opentoonz"))))
	settings := b.TempDir() + "/config.toml"
	check(b, os.WriteFile(settings, fmt.Appendf(nil, "processors.copy = {program = %q, args = ['{{input}}', '{{output}}']}", testenv.Program(b, "cp")), 0o600))
	u.env = append(u.env, "EASEL_CONFIG="+settings)
	if composer := os.Getenv("EASEL_TCOMPOSER"); composer != "" {
		u.env = append(u.env, "EASEL_TCOMPOSER="+composer)
	}
	// sharp's document has Easel's pixels, since two JPEG decoders differ a little.
	u.call("batch", batchOf(step("document_open", openPhoto), step("document_export", `{"path": "decoded.png"}`), step("document_close", discard)))
	u.prepare(sharpJob{"sticker", testenv.Corpus(b, "photos"), "sticker.png", 128}, sharpJob{"open", "decoded.png"}, sharpJob{"store", "photo.v"})
	t := &trial{fixture: f, user: u, state: b.TempDir()}
	t.canvas = u.withState(b, t.state).openStudio(f, "canvas")
	t.canvas.call("font_list", `{}`)
	t.canvas.stop()
	if _, err := exec.LookPath("gimp-console"); f.everyPeer && err == nil {
		settings := config.Settings{State: b.TempDir()}
		gimptest.Headless(b)(&settings)
		u.env = append(u.env, "EASEL_GIMP="+settings.GIMP.Program)
		t.gimp = u.withState(b, settings.State).openStudio(f, "gimp_headless")
		t.gimp.helpers = processesWith(b, "GIMP3_DIRECTORY="+settings.State)
	}
	return t
}

func (t *trial) time(b *testing.B, r row, got *figures) {
	// A server and a journal of its own have nothing left over from another row.
	state := b.TempDir()
	check(b, os.CopyFS(state, os.DirFS(t.state)))
	u := t.withState(b, state)
	if t.gimp != nil && (r.reach == onDocument || r.reach == onGIMP) {
		t.gimp.t = b
		got.gimp.repeat(1, t.gimp.throughMCP(r))
	}
	if r.reach == onGIMP {
		return
	}
	s := *t.canvas
	s.easelServer = u.startEasel()
	defer s.stop()
	// The first round loads the document, and the second still takes fresh memory from the system.
	got.mcp.repeat(3, s.throughMCP(r))
	got.command.repeat(1, func() cost {
		return s.round(r, func(args string) cost { return costOfProgram(b, u.command(binary, "call", r.tool, args)) })
	})
	if r.sharp == nil || t.layers > 1 {
		return
	}
	sharp := u.startSharp()
	defer sharp.stop()
	sharp.do("open", "photo.v")
	judge := func(who int) {
		if r.output != "" && t.everyPeer {
			got.outputs[who] = sharp.judge(r.output, "none")
		}
	}
	judge(0)
	got.sharp.repeat(2, func() cost { _, c := sharp.do(r.sharp...); return c })
	judge(1)
	if t.everyPeer {
		got.sharpCommand.repeat(1, func() cost { return costOfProgram(b, u.sharpOnce(sharpJob{"attach", "photo.v"}, r.sharp)) })
	}
}

// BenchmarkTools times every tool on every fixture that it depends on.
func BenchmarkTools(b *testing.B) {
	all, notRun := results{}, maps.Clone(untimed)
	for _, f := range fixtures {
		b.Run(f.name, func(b *testing.B) {
			t := newTrial(b, f)
			for _, r := range rows(f.size) {
				switch {
				case !f.suits(r):
				case r.needs != "" && os.Getenv(r.needs) == "":
					notRun[r.tool] = "Needs `" + r.needs + "`"
				case r.reach == onGIMP && t.gimp == nil:
					notRun[r.tool] = "Needs GIMP"
				default:
					b.Run(r.name(), func(b *testing.B) {
						var got figures
						for b.Loop() {
							t.time(b, r, &got)
						}
						all[[2]string{f.name, r.name()}] = got
						for prefix, c := range map[string]cost{"": got.mcp, "call-": got.command, "sharp-": got.sharp, "gimp-": got.gimp} {
							c.report(b, prefix)
						}
					})
				}
			}
		})
	}
	for _, f := range fixtures {
		all.of(f, func(r row) bool { return r.reach < onNothing }).publish(b, f.name)
	}
	all.of(fixtures[0], func(r row) bool { return r.reach >= onNothing }).publish(b, "others")
	all.outputs().publish(b, "outputs")
	all.growth().publish(b, "growth")
	all.losses().publish(b, "losses")
	reasons := table{{"Not run", "Why"}}
	for _, tool := range slices.Sorted(maps.Keys(notRun)) {
		reasons.add("`"+tool+"`", notRun[tool])
	}
	reasons.publish(b, "not run")
}

// results are by the names of a fixture and a row.
type results map[[2]string]figures

func (all results) get(fixture string, r row) figures { return all[[2]string{fixture, r.name()}] }

func (r row) title() string { return strings.TrimSpace("`" + r.tool + "` " + r.variant) }

func (all results) of(f fixture, wanted func(row) bool) table {
	t := table{{f.name, "MCP", "sharp", "Ratio", "`easel call`", "sharp, new process", "GIMP"}}
	for _, r := range rows(f.size) {
		if got := all.get(f.name, r); wanted(r) && got != (figures{}) {
			t.add(r.title(), got.mcp.String(), got.sharp.String(), ratio(got.mcp.wall, got.sharp.wall, 1), got.command.String(), got.sharpCommand.String(), got.gimp.String())
		}
	}
	return t.withoutEmptyColumns()
}

func (all results) outputs() table {
	t := table{{"24MP", "Easel", "sharp"}}
	for _, r := range rows(usualSize) {
		if got := all.get("24MP", r).outputs; got[0].bytes > 0 {
			t.add(r.title(), got[0].String(), got[1].String())
		}
	}
	return t
}

// growth marks what grows faster than its input, which is tenfold, by more than the figures' noise.
func (all results) growth() table {
	const limit = 12
	t := table{{"Through MCP", "10 MP", "100 MP", "CPU time", "Memory", "100 layers", "1,000 layers", "CPU time", "Memory"}}
	for _, r := range rows(usualSize) {
		cells := []string{r.title()}
		for _, pair := range [][2]string{{"10MP", "100MP"}, {"100layers", "1000layers"}} {
			small, large := all.get(pair[0], r).mcp, all.get(pair[1], r).mcp
			cells = append(cells, milliseconds(small.wall), milliseconds(large.wall), ratio(large.cpu, small.cpu, limit), ratio(large.peakMB, small.peakMB, limit))
		}
		if strings.Join(cells[1:], "") != "" {
			t.add(cells...)
		}
	}
	return t
}

func (all results) losses() table {
	t := table{{"Call", "Document", "Easel", "Peer", "Ratio"}}
	for _, r := range rows(usualSize) {
		for _, f := range fixtures {
			lost := func(peer string, ours, theirs cost) {
				if theirs.wall > 0 && ours.wall > theirs.wall {
					t.add(r.title(), f.name, milliseconds(ours.wall), peer+": "+milliseconds(theirs.wall), ratio(ours.wall, theirs.wall, 1))
				}
			}
			got := all.get(f.name, r)
			lost("sharp", got.mcp, got.sharp)
			lost("sharp, new process", got.command, got.sharpCommand)
			lost("GIMP", got.mcp, got.gimp)
		}
	}
	return t
}
