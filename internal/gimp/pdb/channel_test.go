package pdb_test

import (
	"context"
	"fmt"
	"image"
	"log"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/pixel"
)

func TestMain(m *testing.M) {
	if len(os.Args) != 5 || os.Args[1] != "count" {
		gimptest.Main(m)
	} else if err := countAsChild(os.Args[2], os.Args[3], os.Args[4]); err != nil {
		log.Fatal(err)
	}
}

// Values of GIMP's enums.
const (
	rgb, gray        = 0, 1
	rgbaLayer        = 1
	u8, u16          = 150, 250
	normal, multiply = 28, 30
	replace          = 2
	whiteMask        = 0
	foreground       = 0
)

// bench is a real GIMP, and a transaction in it.
type bench struct {
	testing.TB
	gimp    *gimptest.GIMP
	channel pdb.Channel
	tx      pdb.Transaction
}

func newBench(t testing.TB, kind gimptest.Kind) *bench {
	g := gimptest.Shared(t, kind)
	b := &bench{TB: t, gimp: g, channel: g.Dial(t)}
	b.tx = begin(t, b.channel)
	return b
}

func begin(t testing.TB, channel pdb.Channel) pdb.Transaction {
	t.Helper()
	tx, err := channel.Begin(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tx.End)
	return tx
}

var bothChannels = []gimptest.Kind{gimptest.WithPlugin, gimptest.WithScriptFu}

func onBoth(t *testing.T, test func(g *bench)) {
	for _, kind := range bothChannels {
		t.Run(string(kind), func(t *testing.T) { test(newBench(t, kind)) })
	}
}

func (g *bench) run(b *pdb.Batch) {
	g.Helper()
	if err := g.tx.Run(g.Context(), b); err != nil {
		g.Fatalf("%v\n%s", err, g.gimp.Log())
	}
}

func (g *bench) call(procedure string, args ...any) pdb.Ref {
	g.Helper()
	var b pdb.Batch
	result := b.Call(procedure, args...)
	g.run(&b)
	return result
}

func (g *bench) read(drawable any, rect image.Rectangle, layout pixel.Layout) *pixel.Image {
	g.Helper()
	var b pdb.Batch
	result := b.ReadPixels(drawable, rect, layout)
	g.run(&b)
	return result.Pixels()
}

func (g *bench) equal(what string, got, want any) {
	g.Helper()
	if !reflect.DeepEqual(got, want) {
		g.Errorf("%s: got %.300v, want %.300v", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// document makes an image of 100×80 with one transparent layer.
func (g *bench) document() (img, layer pdb.ID) {
	g.Helper()
	var b pdb.Batch
	i := b.Call("gimp-image-new", 100, 80, rgb)
	l := b.Call("gimp-layer-new", i, "first", 100, 80, rgbaLayer, 100, normal)
	b.Call("gimp-image-insert-layer", i, l, pdb.None, 0)
	g.run(&b)
	return i.ID(), l.ID()
}

var (
	rgba8 = pixel.Layout{Depth: pixel.Depth8, Alpha: true}
	dot   = image.Rect(0, 0, 1, 1)
)

// noise has no transparent pixel, whose colour GIMP would be free to drop.
func noise(rect image.Rectangle, layout pixel.Layout, seed uint64) *pixel.Image {
	picture, _ := pixel.FromRows(context.Background(), rect, layout, func(y int, rows [][]byte) {
		random := rand.New(rand.NewPCG(seed, uint64(y)))
		for channel, row := range rows {
			for x := range row {
				if row[x] = byte(random.Uint32()); layout.Alpha && channel == len(rows)-1 {
					row[x] |= 1
				}
			}
		}
	})
	return picture
}

func TestInfo(t *testing.T) {
	onBoth(t, func(g *bench) {
		info := g.channel.Info()
		if !info.AtLeast(3, 0) || info.AtLeast(4, 0) || len(info.Run) != 8 || info.Window || info.Actions || info.Metadata != (info.Via == "plug-in") {
			g.Errorf("got %+v", info)
		}
		g.equal("what a second connection learns", g.gimp.Dial(g).Info(), info)
	})
	if gimptest.Plugin(t).Dial(t).Info().Run == gimptest.ScriptFu(t).Dial(t).Info().Run {
		t.Error("two GIMPs have one identity")
	}
}

func TestEveryKindOfValueComesBack(t *testing.T) {
	wide, wideFile := otherProfile(t)
	onBoth(t, func(g *bench) {
		img, layer := g.document()
		note := pdb.Parasite{Name: "note", Flags: 1, Data: "é \"🎨\"\n"}
		points := []float64{1.5, -2, 1.5, -2, 1e-7, 12345.678}
		var b pdb.Batch
		group := b.Call("gimp-group-layer-new", img, "group")
		b.Call("gimp-image-insert-layer", img, group, pdb.None, 0)
		b.Call("gimp-image-set-selected-layers", img, []any{layer, group})
		b.Call("gimp-layer-set-opacity", layer, 12.5)
		b.Call("gimp-layer-set-mode", layer, multiply)
		b.Call("gimp-layer-set-offsets", layer, -7, 9)
		b.Call("gimp-item-set-visible", layer, false)
		b.Call("gimp-item-attach-parasite", layer, note)
		b.Call("gimp-image-set-file", img, "/tmp/a b/é.xcf")
		untagged := b.Profile(img)
		b.Call("gimp-image-set-color-profile-from-file", img, wideFile)
		b.Call("gimp-context-set-foreground", pdb.Color{R: 128, G: 64, B: 255, A: 255})
		path := b.Call("gimp-path-new", img, "path")
		stroke := b.Call("gimp-path-stroke-new-from-points", path, 0, points, false)
		text := b.Call("gimp-text-layer-new", img, "Hi", b.Call("gimp-context-get-font"), 12, 0)

		offsets, missing := b.Call("gimp-drawable-get-offsets", layer), b.Try("gimp-item-get-parasite", layer, "none")
		layers, selected := b.Call("gimp-image-get-layers", img), b.Call("gimp-image-get-selected-layers", img)
		opacity, mode := b.Call("gimp-layer-get-opacity", layer), b.Call("gimp-layer-get-mode", layer)
		visible, isGroup := b.Call("gimp-item-get-visible", layer), b.Call("gimp-item-is-group", group)
		mask, children := b.Call("gimp-layer-get-mask", layer), b.Call("gimp-item-get-children", group)
		parasite, parasites := b.Call("gimp-item-get-parasite", layer, "note"), b.Call("gimp-item-get-parasite-list", layer)
		file, noFile := b.Call("gimp-image-get-file", img), b.Call("gimp-image-get-exported-file", img)
		color, shape := b.Call("gimp-context-get-foreground"), b.Call("gimp-path-stroke-get-points", path, stroke)
		profile, words := b.Profile(img), b.Call("gimp-text-layer-get-text", text)
		g.run(&b)

		g.equal("offsets", []int{offsets.Int(), offsets.At(1).Int()}, []int{-7, 9})
		g.equal("a failed try", missing.OK(), false)
		g.equal("layers", layers.IDs(), []pdb.ID{group.ID(), layer})
		g.equal("selected", len(selected.IDs()), 2)
		g.equal("opacity", opacity.Float(), 12.5)
		g.equal("mode", mode.Int(), multiply)
		g.equal("booleans", []bool{visible.Bool(), isGroup.Bool()}, []bool{false, true})
		g.equal("no mask", mask.ID(), pdb.None)
		g.equal("no children", len(children.IDs()), 0)
		g.equal("parasite", parasite.Parasite(), note)
		g.equal("parasites", parasites.Texts(), []string{"note"})
		g.equal("files", []string{file.Text(), noFile.Text()}, []string{"/tmp/a b/é.xcf", ""})
		g.equal("colour", color.Color(), pdb.Color{R: 128, G: 64, B: 255, A: 255})
		g.equal("points", shape.At(1).Floats(), points)
		g.equal("profile", profile.Bytes(), wide)
		g.equal("no profile", len(untagged.Bytes()), 0)
		g.equal("text", words.Text(), "Hi")
		g.equal("a result in a later batch", g.call("gimp-item-get-name", group).Text(), "group")
	})
}

func TestTextStaysText(t *testing.T) {
	names := []string{
		`"); (gimp-quit 1) ("`, `\`, `\"`, `\x41; \101 #\a |b|`, "tab\tline\nreturn\r bell\a \x7f", "%s %n ~a", "#f", "雪 🎨 \u200d\ufeff\uffff\U0010ffff",
		strings.Repeat(`a"🎨\é`, 1000), strings.Repeat("🎨", 40_000),
	}
	random := rand.New(rand.NewPCG(1, 2))
	alphabet := []rune("\"\\();'`,#|x0a \n\x01\x1fé雪🎨")
	for range 40 {
		name := make([]rune, random.IntN(1500))
		for i := range name {
			name[i] = alphabet[random.IntN(len(alphabet))]
		}
		names = append(names, "["+string(name)+"]")
	}
	onBoth(t, func(g *bench) {
		_, layer := g.document()
		for _, name := range names {
			g.call("gimp-item-set-name", layer, name)
			g.equal("name", g.call("gimp-item-get-name", layer).Text(), name)
		}
	})
}

func TestBatchStopsAtTheCallThatFails(t *testing.T) {
	onBoth(t, func(g *bench) {
		img, layer := g.document()
		for name, bad := range map[string][]any{
			"out of range":      {"gimp-layer-set-opacity", layer, 500},
			"unknown enum":      {"gimp-layer-set-mode", layer, 9999},
			"no such item":      {"gimp-item-set-name", 987654, "x"},
			"no such procedure": {"gimp-layer-set-flavour", layer},
			"wrong type":        {"gimp-layer-set-opacity", layer, "half"},
			"refused by GIMP":   {"gimp-image-insert-layer", img, layer, pdb.None, 0},
		} {
			var b pdb.Batch
			before := b.Call("gimp-layer-set-opacity", layer, 40)
			failing := b.Call(bad[0].(string), bad[1:]...)
			after := b.Call("gimp-layer-set-opacity", layer, 60)
			err := g.tx.Run(g.Context(), &b)
			if fault.CodeOf(err) != fault.HostRefused || !strings.Contains(err.Error(), bad[0].(string)) {
				g.Errorf("%s: got %v", name, err)
			}
			g.equal(name, []bool{before.OK(), failing.OK(), after.OK()}, []bool{true, false, false})
			g.equal(name+": opacity", g.call("gimp-layer-get-opacity", layer).Float(), 40.0)
		}
	})
}

func TestLongBatchKeepsItsReferences(t *testing.T) {
	onBoth(t, func(g *bench) {
		_, layer := g.document()
		var b pdb.Batch
		owner := b.Call("gimp-item-get-image", layer)
		var widths []pdb.Ref
		for range 2500 {
			widths = append(widths, b.Call("gimp-image-get-width", owner))
		}
		g.run(&b)
		g.equal("the first wrong width", slices.IndexFunc(widths, func(r pdb.Ref) bool { return r.Int() != 100 }), -1)
	})
}

func TestArrayTooLongForScriptFuLeavesItWorking(t *testing.T) {
	g := newBench(t, gimptest.WithScriptFu)
	img, _ := g.document()
	var b pdb.Batch
	b.Call("gimp-image-select-polygon", img, replace, make([]float64, 100_000))
	if err := g.tx.Run(t.Context(), &b); err == nil || !strings.Contains(err.Error(), "100000 values") {
		t.Errorf("got %v", err)
	}
	polygon := make([]float64, 10_000)
	for i := range polygon {
		polygon[i] = float64(i*i%79) + 0.5
	}
	g.call("gimp-image-select-polygon", img, replace, polygon)
	g.equal("nothing is selected", g.call("gimp-selection-is-empty", img).Bool(), false)
}

func TestContextIsLeftAsItWas(t *testing.T) {
	onBoth(t, func(g *bench) {
		_, layer := g.document()
		was := g.call("gimp-context-get-foreground").Color()
		var b pdb.Batch
		b.Call("gimp-context-set-foreground", pdb.Color{R: 128, G: 51, A: 255})
		b.Call("gimp-drawable-fill", layer, foreground)
		b.Call("gimp-layer-set-opacity", layer, 500)
		g.equal("code", fault.CodeOf(g.tx.Run(g.Context(), &b)), fault.HostRefused)
		g.equal("foreground", g.call("gimp-context-get-foreground").Color(), was)
		want := pixel.Solid(dot, rgba8, pixel.Color{R: 128.0 / 255, G: 0.2, A: 1})
		g.equal("the colour painted", g.read(layer, dot, rgba8).At(0, 0), want.At(0, 0))
	})
}
