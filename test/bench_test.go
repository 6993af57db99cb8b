//go:build linux

package test

import (
	"fmt"
	"image"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/easel/easel/internal/testenv"
)

var usualSize = image.Pt(6000, 4000)

// makePhoto has sharp put a JPEG together from parts of the corpus's photos. The seed chooses the parts.
func (u *user) makePhoto(path string, size image.Point, seed int) {
	u.prepare(sharpJob{"photo", testenv.Corpus(u.t, "photos"), path, size.X, size.Y, seed})
}

// prepare has sharp do some jobs that are not timed.
func (u *user) prepare(jobs ...sharpJob) {
	if o := finish(u.sharpOnce(jobs...)); o.status != 0 {
		u.t.Fatal(o.stderr)
	}
}

// clearOutputs leaves the folder out empty.
func (u *user) clearOutputs() {
	check(u.t, os.RemoveAll(u.path("out")))
	check(u.t, os.Mkdir(u.path("out"), 0o700))
}

// withState returns the same user within a part of the benchmark, with another state folder.
func (u *user) withState(b *testing.B, state string) *user {
	return &user{b, u.dir, append(slices.Clip(u.env), "EASEL_STATE="+state)}
}

const (
	openPhoto = `{"path": "photo.jpg"}`
	discard   = `{"discard": true}`
	undo      = `{"action": "undo"}`
	blur      = `{"kind": "gaussian_blur", "radius": 8}`
	// levels is the tone of client/sharp.js.
	levels = `"kind": "levels", "input_black": 10, "input_white": 245`
)

// develop is the steps that open a photo, resize it to 2048 px, change its tone and write a JPEG of quality 90.
func develop(from, to string) []string {
	return []string{
		step("document_open", fmt.Sprintf(`{"path": %q}`, from)), step("document_resize", `{"width": 2048}`),
		step("adjust", "{"+levels+"}"), step("document_export", fmt.Sprintf(`{"path": %q}`, to)),
	}
}

var (
	developSteps = append(develop("photo.jpg", "out/easel.jpg"), step("document_close", discard))
	developPhoto = batchOf(developSteps...)
	// developShrunk has one step in place of the first two.
	developShrunk = batchOf(append([]string{step("document_open", `{"path": "photo.jpg", "max_size": 2048}`)}, developSteps[2:]...)...)
)

// duel is one job, done by Easel and by sharp in turns.
type duel struct {
	*user
	b           *testing.B
	easel       easelServer
	sharp       sharpServer
	ours, peers cost
	// outputs are Easel's and sharp's.
	outputs [2]output
}

func (d *duel) fight(rounds int, easel, sharp func() cost) {
	for d.b.Loop() {
		for range rounds {
			d.clearOutputs()
			d.ours, d.peers = d.ours.better(easel()), d.peers.better(sharp())
		}
	}
}

func (d *duel) easelCalls(tool, args string) func() cost {
	return func() cost { _, c := d.easel.call(tool, args); return c }
}

func (d *duel) sharpDoes(job ...any) func() cost {
	return func() cost { _, c := d.sharp.do(job...); return c }
}

func (d *duel) judgeDeveloped(photo, ours, peers string) {
	d.sharp.do("open", photo)
	d.outputs = [2]output{d.sharp.judge(ours, "develop", 2048), d.sharp.judge(peers, "develop", 2048)}
}

func developDuel(batch string) func(*duel) {
	return func(d *duel) {
		d.fight(15, d.easelCalls("batch", batch), d.sharpDoes("develop", "photo.jpg", "out/sharp.jpg"))
		d.judgeDeveloped("photo.jpg", "out/easel.jpg", "out/sharp.jpg")
	}
}

func (d *duel) developByCommand() {
	d.fight(10, func() cost { return costOfProgram(d.b, d.command(binary, "call", "batch", developPhoto)) },
		func() cost { return costOfProgram(d.b, d.sharpOnce(sharpJob{"develop", "photo.jpg", "out/sharp.jpg"})) })
	d.judgeDeveloped("photo.jpg", "out/easel.jpg", "out/sharp.jpg")
}

func (d *duel) developMany() {
	const files, different, trial = 200, 4, 12
	check(d.b, os.MkdirAll(d.path("many"), 0o700))
	for i := range files {
		if name := fmt.Sprintf("many/%d.jpg", i); i < different {
			d.makePhoto(name, usualSize, 100+i)
		} else {
			check(d.b, os.WriteFile(d.path(name), readFile(d.b, d.path(fmt.Sprintf("many/%d.jpg", i%different))), 0o600))
		}
	}
	check(d.b, os.WriteFile(d.path("develop.json"), []byte(batchOf(develop("{{file.path}}", "out/easel-{{file.stem}}.jpg")...)), 0o600))
	var quickest time.Duration
	var threads, atOnce int
	for _, way := range [][2]int{{1, runtime.NumCPU()}, {1, 2 * runtime.NumCPU()}, {runtime.NumCPU(), 2}, {runtime.NumCPU(), 4}} {
		if _, c := d.sharp.do("developAll", "many", trial, way[0], way[1]); quickest == 0 || c.wall < quickest {
			quickest, threads, atOnce = c.wall, way[0], way[1]
		}
	}
	d.b.Logf("sharp is quickest with %d files at once, and %d threads for each", atOnce, threads)
	d.fight(1, func() cost { return costOfProgram(d.b, d.command(binary, "run", "develop.json", "many", "--again")) },
		d.sharpDoes("developAll", "many", files, threads, atOnce))
	d.judgeDeveloped("many/0.jpg", "out/easel-0.jpg", "out/0.jpg")
}

func (d *duel) changeTone() {
	d.easel.call("document_open", openPhoto)
	d.easel.call("adjust", `{"name": "Tone", `+levels+"}")
	var shown toolReply
	d.fight(15, func() (c cost) {
		d.easel.call("adjust", `{"layer": "Tone", "kind": "levels", "input_black": 30, "preview": true}`)
		shown, c = d.easel.call("adjust", `{"layer": "Tone", "preview": true, `+levels+"}")
		return c
	}, d.sharpDoes("preview", "photo.jpg", "develop"))
	check(d.b, os.WriteFile(d.path("out/easel.jpg"), shown.picture, 0o600))
	theirs, _ := d.sharp.do("preview", "photo.jpg", "develop")
	d.sharp.do("open", "photo.jpg")
	verdict, _ := d.sharp.do("judge", "", "develop", 1024)
	d.outputs = [2]output{d.sharp.judge("out/easel.jpg", "develop", 1024), {theirs.Size, verdict.SquaredError}}
}

// openInBoth gives both the same pixels, which two JPEG decoders would not.
func (d *duel) openInBoth() {
	d.easel.call("document_open", openPhoto)
	d.easel.call("document_export", `{"path": "out/decoded.png"}`)
	d.sharp.do("open", "out/decoded.png")
}

func (d *duel) exportPNG() {
	d.openInBoth()
	d.fight(3, d.easelCalls("document_export", `{"path": "out/easel.png"}`), d.sharpDoes("export", "out/sharp.png"))
	d.outputs = [2]output{d.sharp.judge("out/easel.png", "none"), d.sharp.judge("out/sharp.png", "none")}
}

// editDuel returns a duel over an edit of an open document, and names sharp's own edit and the reference.
func editDuel(tool, args, edit, reference string, argument int) func(*duel) {
	return func(d *duel) {
		d.openInBoth()
		d.fight(10, func() cost {
			defer d.easel.call("history", undo)
			return d.easelCalls(tool, args)()
		}, d.sharpDoes("edit", edit, argument))
		d.easel.call(tool, args)
		d.easel.call("document_export", `{"path": "out/easel.png"}`)
		verdict, _ := d.sharp.do("judge", "", reference, argument)
		d.outputs = [2]output{{0, d.sharp.judge("out/easel.png", reference, argument).squaredError}, {0, verdict.SquaredError}}
	}
}

// BenchmarkHeadline has the figures that Easel is held to, on a photo of 24 MP.
func BenchmarkHeadline(b *testing.B) {
	u := newUser(b)
	u.makePhoto("photo.jpg", usualSize, 1)
	times := table{{"Job", "Easel", "sharp", "Ratio", "Target", "Easel's output", "sharp's output"}}
	for _, job := range []struct {
		name, title string
		target      float64
		run         func(*duel)
	}{
		{"develop", "Open, resize to 2048, tone, JPEG q90", 1, developDuel(developPhoto)},
		{"max_size", "The same, opened with `max_size`", 1, developDuel(developShrunk)},
		{"command", "The first, each in a new process", 1, (*duel).developByCommand},
		{"many", "The first over 200 files, with `easel run`", 1, (*duel).developMany},
		{"tone", "Change a tone setting, get a 1024 px preview", 0.1, (*duel).changeTone},
		{"png", "PNG export", 0.5, (*duel).exportPNG},
		{"blur", "Blur σ8", 1.25, editDuel("filter", blur, "blur", "exactBlur", 8)},
		{"resize", "Resize to 2048", 1.25, editDuel("document_resize", `{"width": 2048}`, "resize", "exactResize", 2048)},
	} {
		b.Run(job.name, func(b *testing.B) {
			u := u.withState(b, b.TempDir())
			u.clearOutputs()
			d := &duel{user: u, b: b, easel: u.startEasel(), sharp: u.startSharp()}
			job.run(d)
			d.ours.report(b, "")
			d.peers.report(b, "sharp-")
			times.add(job.title, d.ours.String(), d.peers.String(), ratio(d.ours.wall, d.peers.wall, job.target), fmt.Sprint(job.target),
				d.outputs[0].String(), d.outputs[1].String())
		})
	}
	memory := table{{"From open to export, in a new process", "Peak, MB", "Times the raw pixels", "Target"}}
	b.Run("memory", func(b *testing.B) {
		const target = 3
		u, rawMB := u.withState(b, b.TempDir()), float64(3*usualSize.X*usualSize.Y)/(1<<20)
		tone := step("adjust", "{"+levels+"}")
		fullSize := func(edit, path string) string {
			return batchOf(step("document_open", openPhoto), edit, step("document_export", fmt.Sprintf(`{"path": %q}`, path)), step("document_close", discard))
		}
		for _, job := range [][2]string{
			{"Resize to 2048, tone, JPEG", developPhoto},
			{"Tone, JPEG at full size", fullSize(tone, "out/easel.jpg")},
			{"Tone, PNG at full size", fullSize(tone, "out/easel.png")},
			{"Blur σ8, tone, JPEG at full size", fullSize(step("filter", blur)+","+tone, "out/easel.jpg")},
		} {
			var c cost
			c.repeat(3, func() cost { u.clearOutputs(); return costOfProgram(b, u.command(binary, "call", "batch", job[1])) })
			memory.add(job[0], fmt.Sprintf("%.0f", c.peakMB), ratio(c.peakMB, rawMB, target), fmt.Sprint(target))
		}
	})
	launch := table{{"Starting", "Measured", "Target"}}
	b.Run("launch", func(b *testing.B) {
		var c cost
		for b.Loop() {
			c.repeat(5, u.withState(b, b.TempDir()).launch)
		}
		c.report(b, "")
		launch.add("Launch to the answer to `tools/list`", milliseconds(c.wall)+" ms", "100 ms")
		launch.add("Resident memory when idle after that", fmt.Sprintf("%.0f MB", c.peakMB), "30 MB")
	})
	times.publish(b, "headline")
	memory.publish(b, "memory")
	launch.publish(b, "launch")
	describeRun(b, u).publish(b, "run")
}

// launch has the idle memory for its peak.
func (u *user) launch() cost {
	start := time.Now()
	s := u.startEasel()
	defer s.stop()
	s.ask(`{"jsonrpc": "2.0", "id": 2, "method": "tools/list"}`)
	wall := time.Since(start)
	time.Sleep(100 * time.Millisecond)
	return cost{wall, s.process().cpu(), s.process().megabytes("VmRSS")}
}

func describeRun(b *testing.B, u *user) table {
	_, processor, _ := strings.Cut(string(readFile(b, "/proc/cpuinfo")), "model name\t: ")
	processor, _, _ = strings.Cut(processor, "\n")
	peer, _ := u.startSharp().do("version")
	return table{{"Processor", "Cores", "Load average", "Go", "Peer", "The 24 MP JPEG"}, {
		processor, fmt.Sprint(runtime.NumCPU()), strings.Fields(string(readFile(b, "/proc/loadavg")))[0], runtime.Version(), peer.Name,
		fmt.Sprintf("%.1f MB", float64(len(readFile(b, u.path("photo.jpg"))))/(1<<20)),
	}}
}
