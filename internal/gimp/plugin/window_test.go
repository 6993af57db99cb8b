package plugin_test

import (
	"testing"
	"time"

	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/pdb"
)

func TestMain(m *testing.M) { gimptest.Main(m) }

func run(t *testing.T, runner pdb.Runner, fill func(*pdb.Batch) pdb.Ref) pdb.Ref {
	t.Helper()
	var b pdb.Batch
	result := fill(&b)
	if err := runner.Run(t.Context(), &b); err != nil {
		t.Fatal(err)
	}
	return result
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never happened that " + what)
		}
	}
}

func TestWindow(t *testing.T) {
	t.Parallel()
	g := gimptest.Window(t)
	channel := g.Dial(t)
	if info := channel.Info(); !info.Window || !info.Actions {
		t.Fatalf("got %+v", info)
	}
	call := func(procedure string, args ...any) pdb.Ref {
		return run(t, channel, func(b *pdb.Batch) pdb.Ref { return b.Call(procedure, args...) })
	}
	active := func() pdb.Ref { return run(t, channel, (*pdb.Batch).ActiveImage) }
	for range 50 {
		if got := active().ID(); got != pdb.None {
			t.Fatalf("with nothing open, the active image is %d", got)
		}
	}

	const rgb, normal, foreground = 0, 28, 0
	var images, layers, displays [2]pdb.ID
	for i := range images {
		images[i] = call("gimp-image-new", 400, 300, rgb).ID()
		layers[i] = call("gimp-layer-new", images[i], "layer", 400, 300, rgb, 100, normal).ID()
		call("gimp-image-insert-layer", images[i], layers[i], pdb.None, 0)
		displays[i] = call("gimp-display-new", images[i]).ID()
		run(t, channel, func(b *pdb.Batch) pdb.Ref {
			b.Call("gimp-context-set-foreground", pdb.Color{R: 250, G: 10, B: 200, A: 255})
			b.Call("gimp-drawable-edit-fill", layers[i], foreground)
			return b.Call("gimp-displays-flush")
		})
	}
	painted := func(i int) bool { return call("gimp-drawable-get-pixel", layers[i], 0, 0).Color().R == 250 }

	for turn := range 50 {
		i := turn % 2
		call("gimp-display-present", displays[i])
		if got := active(); got.ID() != images[i] || got.At(1).ID() != displays[i] {
			t.Fatalf("the active image is %d on %d, want %d on %d", got.ID(), got.At(1).ID(), images[i], displays[i])
		}
	}
	call("gimp-display-present", displays[0])

	shows := func() bool {
		screen, found := g.Screenshot(t), 0
		for y := 0; y < screen.Bounds().Dy(); y += 10 {
			for x := 0; x < screen.Bounds().Dx(); x += 10 {
				if r, g, b, _ := screen.At(x, y).RGBA(); r>>8 == 250 && g>>8 == 10 && b>>8 == 200 {
					found++
				}
			}
		}
		return found > 100
	}
	eventually(t, "the window shows the paint", shows)
	g.Keys(t, "ctrl+z")
	eventually(t, "the user's undo removes it", func() bool { return !painted(0) && !shows() })
	if !painted(1) {
		t.Error("the undo reached the image behind")
	}
}
