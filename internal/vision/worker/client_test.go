package worker_test

import (
	"context"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/vision/worker"
	"github.com/easel/easel/internal/vision/worker/workertest"
)

func TestMain(m *testing.M) {
	workertest.Main()
	os.Exit(m.Run())
}

func newClient(t testing.TB, vision config.Vision) *worker.Client {
	t.Helper()
	c := worker.New(config.Settings{State: t.TempDir(), Vision: vision})
	t.Cleanup(c.Close)
	return c
}

// redOnWhite returns a picture with red rectangles.
func redOnWhite(t testing.TB, bounds image.Rectangle, things ...image.Rectangle) *pixel.Image {
	t.Helper()
	m, err := pixel.FromRows(t.Context(), bounds, pixel.Layout{Depth: pixel.Depth8}, func(y int, rows [][]byte) {
		for i := range rows[0] {
			rows[0][i], rows[1][i], rows[2][i] = 255, 255, 255
			if slices.ContainsFunc(things, image.Pt(bounds.Min.X+i, y).In) {
				rows[1][i], rows[2][i] = 0, 0
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var small, thing = image.Rect(0, 0, 60, 40), image.Rect(10, 5, 30, 25)

func segment(t testing.TB, c *worker.Client, picture *pixel.Image, r worker.Request) []worker.Candidate {
	t.Helper()
	found, err := c.Segment(t.Context(), picture, r)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func wantError(t *testing.T, err error, code fault.Code, words string) {
	t.Helper()
	if fault.CodeOf(err) != code || !strings.Contains(fault.From(err).Message+fault.From(err).Hint, words) {
		t.Fatalf("got %s: %v; want %s with %q", fault.CodeOf(err), err, code, words)
	}
}

func wantLog(t *testing.T, log func() []string, want string) {
	t.Helper()
	if got := strings.Join(log(), " "); got != want {
		t.Fatalf("the worker saw %q, want %q", got, want)
	}
}

func TestMasksComeBackExactlyAndThePictureTravelsOnce(t *testing.T) {
	vision, log := workertest.StandIn(t)
	c, other := newClient(t, vision), image.Rect(40, 30, 50, 35)
	found := segment(t, c, redOnWhite(t, small, thing, other), worker.Request{Prompt: " red things "})
	if len(found) != 2 || found[0].Mask.Occupied() != thing || found[1].Mask.Occupied() != other || found[0].Model != workertest.Model {
		t.Fatalf("found %+v", found)
	}
	if found := segment(t, c, redOnWhite(t, small, thing, other), worker.Request{Prompt: "blue"}); found != nil {
		t.Fatalf("found %+v", found)
	}
	if found := segment(t, c, redOnWhite(t, small), worker.Request{}); found != nil {
		t.Fatalf("an empty mask is a candidate: %+v", found)
	}
	wantLog(t, log, "start picture segment segment picture segment")
}

func TestLargeAndMovedPicturesKeepTheirCoordinates(t *testing.T) {
	vision, _ := workertest.StandIn(t)
	c := newClient(t, vision)
	bounds, want := image.Rect(-700, 300, 3300, 700), image.Rect(2000, 400, 2400, 600)
	picture := redOnWhite(t, bounds, image.Rect(-500, 400, 0, 600), want)
	for _, r := range []worker.Request{{Points: []worker.Point{{X: 2100, Y: 500}}}, {Box: want.Inset(-150)}} {
		mask := segment(t, c, picture, r)[0].Mask
		if got := mask.Occupied(); mask.Bounds() != bounds || !got.In(want.Inset(-6)) || !want.Inset(6).In(got) {
			t.Errorf("%+v gave %v in %v", r, got, mask.Bounds())
		}
	}
}

func TestEveryLayoutIsSeenAsRGBOverGrey(t *testing.T) {
	vision, _ := workertest.StandIn(t)
	c := newClient(t, vision)
	for _, layout := range []pixel.Layout{{Depth: pixel.Depth8, Gray: true}, {Depth: pixel.Depth16}} {
		picture, err := pixel.Render(t.Context(), pixel.Solid(thing, layout, pixel.Color{R: 1, G: 1, B: 1, A: 1}).Transparent(), small)
		if err != nil {
			t.Fatal(err)
		}
		if got := segment(t, c, picture, worker.Request{Prompt: "white"})[0].Mask.Occupied(); got != thing {
			t.Errorf("%+v: found %v", layout, got)
		}
	}
}

func TestAFaultyWorkerIsReportedAndRestarted(t *testing.T) {
	for prompt, want := range map[string]struct {
		code  fault.Code
		words string
	}{
		workertest.Hang:      {fault.Timeout, "vision_timeout"},
		workertest.Die:       {fault.ProgramFailed, "the stand-in dies"},
		workertest.Flood:     {fault.InvalidOutput, "more than 32 MB"},
		workertest.Garbage:   {fault.InvalidOutput, "Loading weights"},
		workertest.WrongSize: {fault.InvalidOutput, "62×42 for a picture of 60×40"},
	} {
		t.Run(prompt, func(t *testing.T) {
			t.Parallel()
			vision, log := workertest.StandIn(t)
			c, picture := newClient(t, vision), redOnWhite(t, small, thing)
			segment(t, c, picture, worker.Request{Prompt: "red"})
			if prompt == workertest.Hang {
				c.SetTimeout(50 * time.Millisecond)
			}
			_, err := c.Segment(t.Context(), picture, worker.Request{Prompt: prompt})
			c.SetTimeout(0)
			wantError(t, err, want.code, want.words)
			if part := c.Probe(t.Context())[0]; part.Available || !strings.Contains(part.Detail, "failed") {
				t.Errorf("status says %+v", part)
			}
			if found := segment(t, c, picture, worker.Request{Prompt: "red"}); len(found) != 1 || !c.Probe(t.Context())[0].Available {
				t.Errorf("afterwards, found %+v", found)
			}
			// A worker that is too slow may be ended before it has noted the second question.
			wantLog(t, func() []string { return slices.Compact(log()) }, "start picture segment start picture segment")
		})
	}
}

func TestAWorkerThatRefusesStays(t *testing.T) {
	vision, log := workertest.StandIn(t, worker.Words)
	c, picture := newClient(t, vision), redOnWhite(t, small, thing)
	_, err := c.Segment(t.Context(), picture, worker.Request{Prompt: workertest.Refuse})
	wantError(t, err, fault.LimitExceeded, "out of memory")
	_, err = c.Segment(t.Context(), picture, worker.Request{Prompt: "red", Box: thing})
	wantError(t, err, fault.ModelUnavailable, "not box")
	if detail := c.Probe(t.Context())[0].Detail; !strings.Contains(detail, "out of memory") {
		t.Errorf("status blames words for the box: %s", detail)
	}
	segment(t, c, picture, worker.Request{Prompt: "red"})
	wantLog(t, log, "start picture segment segment")
}

func TestAnAbsentWorkerIsAnError(t *testing.T) {
	c := newClient(t, config.Vision{Worker: []string{filepath.Join(t.TempDir(), "gone")}})
	_, err := c.Capabilities(t.Context())
	wantError(t, err, fault.ProgramNotFound, "gone")
	_, err = c.Segment(t.Context(), redOnWhite(t, small), worker.Request{})
	wantError(t, err, fault.ProgramNotFound, "gone")
}

func TestCancellingAndClosingEndAHungCall(t *testing.T) {
	for _, closing := range []bool{false, true} {
		vision, log := workertest.StandIn(t)
		c := newClient(t, vision)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			for len(log()) < 3 {
				time.Sleep(5 * time.Millisecond)
			}
			if closing {
				c.Close()
			} else {
				cancel()
			}
		}()
		_, err := c.Segment(ctx, redOnWhite(t, small), worker.Request{Prompt: workertest.Hang})
		wantError(t, err, fault.Cancelled, "")
		cancel()
	}
}

func TestAnIdleWorkerEnds(t *testing.T) {
	vision, log := workertest.StandIn(t)
	vision.Idle = time.Millisecond
	c, picture := newClient(t, vision), redOnWhite(t, small, thing)
	segment(t, c, picture, worker.Request{})
	for range 100 {
		time.Sleep(20 * time.Millisecond)
		if segment(t, c, picture, worker.Request{}); slices.Contains(log()[1:], "start") {
			return
		}
	}
	t.Fatal("the first worker is still there")
}

func TestCallsTakeTurns(t *testing.T) {
	vision, _ := workertest.StandIn(t)
	c := newClient(t, vision)
	var calls sync.WaitGroup
	for i := range 12 {
		own := thing.Add(image.Pt(i, i))
		picture := redOnWhite(t, small, own)
		calls.Go(func() {
			if found, err := c.Segment(t.Context(), picture, worker.Request{}); err != nil || found[0].Mask.Occupied() != own {
				t.Errorf("call %d: %+v, %v", i, found, err)
			}
		})
	}
	calls.Wait()
}

func TestBadRequestsStartNothing(t *testing.T) {
	vision, log := workertest.StandIn(t)
	c := newClient(t, vision)
	for words, r := range map[string]worker.Request{
		"300 characters": {Prompt: strings.Repeat("é", 301)}, "65 points": {Points: make([]worker.Point, 65)},
		"(61, 2)": {Points: []worker.Point{{X: 61, Y: 2}}}, "NaN": {Points: []worker.Point{{X: math.NaN()}}},
		"(100,5)": {Box: thing.Add(image.Pt(90, 0))}, "(5,5)-(5,9)": {Box: image.Rect(5, 5, 5, 9)}, "25": {MaxInstances: 25},
	} {
		_, err := c.Segment(t.Context(), redOnWhite(t, small), r)
		wantError(t, err, fault.OutOfRange, words)
	}
	wantLog(t, log, "")
}

func TestWithNoModelWordsSayHowToGetOne(t *testing.T) {
	c := newClient(t, config.Vision{})
	if kinds, err := c.Capabilities(t.Context()); kinds != nil || err != nil {
		t.Fatalf("serves %v, %v", kinds, err)
	}
	_, err := c.Segment(t.Context(), redOnWhite(t, small), worker.Request{Prompt: "fox"})
	wantError(t, err, fault.ModelUnavailable, "easel models pull clipseg")

	_, err = newClient(t, config.Vision{Subject: t.TempDir()}).Capabilities(t.Context())
	wantError(t, err, fault.InvalidSettings, "holds no model.onnx")
}

// BenchmarkSegment is Easel's share of a prompt on 2 MP: the stand-in finds a small patch at once.
func BenchmarkSegment(b *testing.B) {
	photo := image.Rect(0, 0, 1732, 1155)
	pictures := []*pixel.Image{redOnWhite(b, photo, thing), redOnWhite(b, photo, thing.Inset(1))}
	for name, count := range map[string]int{"same picture": 1, "new picture": 2} {
		b.Run(name, func(b *testing.B) {
			vision, _ := workertest.StandIn(b)
			c := newClient(b, vision)
			segment(b, c, pictures[count-1], worker.Request{Box: thing})
			for i := 0; b.Loop(); i++ {
				segment(b, c, pictures[i%count], worker.Request{Box: thing})
			}
		})
	}
}

func TestStatusReportsTheLastCheckOfTheseSettings(t *testing.T) {
	vision, log := workertest.StandIn(t, worker.Words, worker.Box)
	settings := config.Settings{State: t.TempDir(), Vision: vision}
	ready := func() (names []string) {
		for _, part := range worker.New(settings).Probe(t.Context()) {
			if part.Available && strings.Contains(part.Detail, "on cpu in float32 (it has no model)") {
				names = append(names, part.Name)
			}
		}
		return names
	}
	if names := ready(); names != nil {
		t.Fatalf("before any check, %v are ready", names)
	}
	wantLog(t, log, "")
	c := worker.New(settings)
	defer c.Close()
	if err := c.Check(t.Context()); err != nil || !slices.Equal(ready(), []string{"words", "box"}) {
		t.Fatalf("%v are ready after %v", ready(), err)
	}
	if settings.Vision.Device = "cuda"; ready() != nil {
		t.Fatal("a check on the CPU counts for CUDA")
	}
}
