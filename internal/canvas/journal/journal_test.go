package journal

import (
	"bytes"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

var (
	roomy      = Limits{Steps: 1000, Bytes: 1 << 40}
	layout     = pixel.Layout{Depth: pixel.Depth8, Gray: true}
	canvasRect = image.Rect(0, 0, 600, 300)
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noise(t testing.TB, seed int) *pixel.Image {
	return pixeltest.Draw(t, canvasRect, layout, func(_, x, y int) float64 { return pixeltest.Random(seed, x, y) })
}

func sceneOf(m *pixel.Image) *scene.Scene {
	layer := &scene.Layer{Number: 1, Pixels: scene.Place(m), Properties: host.Properties{Name: "a", Kind: host.PixelLayer, Blend: blend.Normal}}
	return &scene.Scene{Size: canvasRect.Size(), Depth: layout.Depth, Gray: true, Layers: []*scene.Layer{layer}, Selected: []int{1}}
}

func renamed(s *scene.Scene, name string) *scene.Scene {
	next := *s
	next.Layers = []*scene.Layer{new(*s.Layers[0])}
	next.Layers[0].Name = name
	return &next
}

// dabbed changes the pixels of one tile, and shares the others.
func dabbed(t testing.TB, s *scene.Scene, seed int) *scene.Scene {
	m := pixeltest.Must(t)(s.Layers[0].Pixels.Image(t.Context()))
	return sceneOf(pixeltest.Must(t)(m.Patched(t.Context(), noise(t, seed), image.Rect(0, 0, 1, 1).Add(image.Pt(seed%3*256, 0)))))
}

type document struct {
	*Journal
	store  Store
	handle string
}

func create(t testing.TB) document {
	store := Store(t.TempDir())
	lock, err := store.Reserve(t.Context())
	check(t, err)
	defer lock.Release()
	j := lock.Draft(Header{Name: "test"}, Embedded{}, sceneOf(noise(t, 0)))
	check(t, j.Publish(func() error { return nil }))
	return document{j, store, lock.Handle}
}

func (d document) load() (*Journal, error) {
	header, err := d.store.Header(d.handle)
	if err != nil {
		return nil, err
	}
	return d.store.Load(d.handle, header)
}

func (d document) reloaded(t testing.TB) *Journal {
	t.Helper()
	j, err := d.load()
	check(t, err)
	return j
}

func (d document) packBytes(t testing.TB) (total int64) {
	packs, _ := filepath.Glob(d.dir.path("*" + packSuffix))
	for _, pack := range packs {
		info, err := os.Stat(pack)
		check(t, err)
		total += info.Size()
	}
	return total
}

// fingerprint covers all that a journal holds, pixels included.
func fingerprint(t testing.TB, j *Journal) string {
	t.Helper()
	var text strings.Builder
	add := func(label string, s *scene.Scene) {
		m := pixeltest.Must(t)(s.Layers[0].Pixels.Image(t.Context()))
		fmt.Fprint(&text, label, " ", s.Layers[0].Name)
		for _, tile := range m.Tiles()[0] {
			fmt.Fprint(&text, " ", checksum(tile.Pix))
		}
		text.WriteString("\n")
	}
	for _, step := range j.Steps {
		add(step.Label, step.Scene)
	}
	for _, name := range []string{host.Opened, "kept"} {
		if s := j.Checkpoints[name]; s != nil {
			add(name, s)
		}
	}
	return fmt.Sprint(text.String(), j.Current, j.Forgotten, j.LastLayer)
}

// Two processes take turns at random, through undo, forgetting and rewrites of the log.
func TestEveryProcessSeesTheSameHistory(t *testing.T) {
	d, r := create(t), rand.New(rand.NewPCG(3, 4))
	journals, rewrites := []*Journal{d.Journal, d.reloaded(t)}, 0
	for i := range 400 {
		turn := r.IntN(2)
		if current, err := journals[turn].CatchUp(); err != nil {
			t.Fatal(err)
		} else if !current {
			journals[turn], rewrites = d.reloaded(t), rewrites+1
		}
		j, limits := journals[turn], Limits{Steps: 6, Bytes: 1 << 40}
		switch action := r.IntN(10); {
		case action < 4:
			check(t, j.AddStep(fmt.Sprint("rename ", i), renamed(j.Scene(), fmt.Sprint(i)), i, limits))
		case action < 6:
			check(t, j.AddStep(fmt.Sprint("dab ", i), dabbed(t, j.Scene(), i), i, limits))
		case action < 8:
			check(t, j.Travel(r.IntN(len(j.Steps))-j.Current))
		case action == 8 && j.Checkpoints["kept"] != nil:
			check(t, j.AddStep("restore", j.Checkpoints["kept"], i, limits))
		default:
			check(t, j.AddCheckpoint("kept"))
		}
		j.Evict()
		if got, want := fingerprint(t, d.reloaded(t)), fingerprint(t, j); got != want {
			t.Fatalf("after change %d, the disk has\n%s\nand memory has\n%s", i, got, want)
		}
	}
	if log, _ := os.ReadFile(d.dir.path(logFile)); rewrites == 0 || bytes.Count(log, []byte("\n")) > 100 {
		t.Errorf("%d rewrites left %d lines", rewrites, bytes.Count(log, []byte("\n")))
	}
	if stored := d.packBytes(t); stored > 10*layout.Bytes(canvasRect.Size()) {
		t.Errorf("%d bytes of packs are left", stored)
	}
}

func TestASmallEditStoresAndLoadsOnlyItsTiles(t *testing.T) {
	d := create(t)
	before := d.packBytes(t)
	check(t, d.AddStep("dab", dabbed(t, d.Scene(), 1), 1, roomy))
	if added := d.packBytes(t) - before; added > pixel.TileSize*pixel.TileSize+1000 {
		t.Errorf("one tile took %d bytes", added)
	}
	j := d.reloaded(t)
	tiles := func(step int) []pixel.Tile {
		return pixeltest.Must(t)(j.Steps[step].Scene.Layers[0].Pixels.Image(t.Context())).Tiles()[0]
	}
	if old, now := tiles(0), tiles(1); &old[0].Pix[0] != &now[0].Pix[0] || bytes.Equal(old[1].Pix, now[1].Pix) {
		t.Error("the steps should share the first tile and differ in the second")
	}
}

func TestHistoryStaysWithinItsBytes(t *testing.T) {
	d := create(t)
	opened := noise(t, 0)
	limits := Limits{Steps: 1000, Bytes: 4 * opened.Bytes()}
	for i := 1; i <= 10; i++ {
		check(t, d.AddStep("repaint", sceneOf(noise(t, i)), 1, limits))
	}
	j := d.reloaded(t)
	if len(j.Steps) != 3 || !j.Forgotten || d.packBytes(t) > limits.Bytes+1000 {
		t.Errorf("%d steps in %d bytes", len(j.Steps), d.packBytes(t))
	}
	if m := pixeltest.Must(t)(j.Checkpoints[host.Opened].Layers[0].Pixels.Image(t.Context())); !m.Equal(opened) {
		t.Error("the opened state was lost")
	}
}

func TestALogCutAnywhereInItsLastStepLosesOnlyThatStep(t *testing.T) {
	d := create(t)
	check(t, d.AddStep("kept", renamed(d.Scene(), "kept"), 1, roomy))
	acknowledged := d.log.offset
	check(t, d.AddStep("torn", dabbed(t, d.Scene(), 1), 1, roomy))
	whole, err := os.ReadFile(d.dir.path(logFile))
	check(t, err)
	for cut := int(acknowledged); cut < len(whole); cut += 7 {
		check(t, os.WriteFile(d.dir.path(logFile), whole[:cut], privateFile))
		j := d.reloaded(t)
		check(t, j.AddStep("next", renamed(j.Scene(), "n"), 1, roomy))
		var labels []string
		for _, step := range d.reloaded(t).Steps {
			labels = append(labels, step.Label)
		}
		if !slices.Equal(labels, []string{host.Opened, "kept", "next"}) {
			t.Fatalf("cut at %d: %v", cut, labels)
		}
	}
}

func TestDamagedPixelsAreNeverShown(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"cut short": func(b []byte) []byte { return b[:len(b)-1] },
		"table bit": func(b []byte) []byte { b[5] ^= 1; return b },
		"pixel bit": func(b []byte) []byte { b[len(b)/2] ^= 1; return b },
	} {
		d := create(t)
		pack, err := os.ReadFile(d.packPath(1))
		check(t, err)
		check(t, os.WriteFile(d.packPath(1), damage(pack), privateFile))
		if _, err := d.reloaded(t).Scene().Layers[0].Pixels.Image(t.Context()); fault.CodeOf(err) != fault.JournalDamaged {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestHandlesAreNeverReused(t *testing.T) {
	d := create(t)
	lock, err := d.store.Lock(t.Context(), d.handle)
	check(t, err)
	check(t, lock.Close())
	lock.Release()
	// A process that is killed while it opens a document leaves a folder without a header.
	check(t, os.MkdirAll(d.store.path("doc7"), privateDir))
	for _, want := range []string{"doc8", "doc9"} {
		lock, err := d.store.Reserve(t.Context())
		check(t, err)
		lock.Release()
		if left, _ := d.store.Handles(); lock.Handle != want || len(left) != 0 {
			t.Errorf("got %s, want %s; left %v", lock.Handle, want, left)
		}
	}
}

func TestALaterFormatIsRefusedAndLeftAlone(t *testing.T) {
	d := create(t)
	if _, err := d.store.Load(d.handle, Header{Format: Format + 1}); fault.CodeOf(err) != fault.Unsupported {
		t.Fatal(err)
	}
}

func FuzzLog(f *testing.F) {
	d := create(f)
	check(f, d.AddStep("dab", dabbed(f, d.Scene(), 1), 1, roomy))
	check(f, d.AddCheckpoint("kept"))
	check(f, d.Travel(-1))
	log, err := os.ReadFile(d.dir.path(logFile))
	check(f, err)
	f.Add(log)
	r := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		altered := slices.Clone(log)
		altered[r.IntN(len(altered))] = "0129-\n\"x"[r.IntN(8)]
		f.Add(altered)
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		check(t, os.WriteFile(d.dir.path(logFile), log, privateFile))
		j, err := d.load()
		if err == nil {
			for raster := range j.Scene().Rasters() {
				if _, err = raster.Disk.Load(t.Context(), image.Rectangle{Max: raster.Size}); err != nil {
					break
				}
			}
		}
		if code := fault.CodeOf(err); code != "" && code != fault.JournalDamaged {
			t.Fatal(code, err)
		}
	})
}
