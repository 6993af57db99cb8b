package journal

import (
	"image"
	"os"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

var largeRect = image.Rect(0, 0, 2400, 2000)

// withLargeLayer returns a document whose layer is worth reducing, and its pixels.
func withLargeLayer(t *testing.T) (document, *pixel.Image) {
	m := pixeltest.Must(t)(pixel.FromRows(t.Context(), largeRect, layout, func(y int, rows [][]byte) {
		for x := range rows[0] {
			rows[0][x] = byte(x*y>>6 + x)
		}
	}))
	d := create(t)
	check(t, d.AddStep("large", sceneOf(m), 1, roomy))
	return d, m
}

func TestANewProcessReadsOnlyTheReductionThatItNeeds(t *testing.T) {
	d, m := withLargeLayer(t)
	sight := scene.Sight{Level: 2, Canvas: largeRect, Area: largeRect}
	// loads compares a new process's reduction with one that never met the disk, and reports whether it took the raster.
	loads := func(at image.Point) bool {
		t.Helper()
		placed := scene.Placed{Raster: d.reloaded(t).Scene().Layers[0].Pixels.Raster, At: at}
		if !pixeltest.Must(t)(placed.Reduced(t.Context(), sight)).Equal(pixeltest.Must(t)(scene.Place(m.Moved(at)).Reduced(t.Context(), sight))) {
			t.Errorf("the reduction at %v differs", at)
		}
		return placed.Raster.Resident() != nil
	}
	moved := image.Pt(-7, 1)
	if !loads(image.Point{}) || loads(image.Point{}) || !loads(moved) || loads(moved) {
		t.Error("the raster must be read once for each place, and only once")
	}
	stored, _ := filepath.Glob(d.dir.path("*.reduced"))
	for _, length := range []int64{100_000, 200, 20} {
		if check(t, os.Truncate(stored[0], length)); !loads(moved) {
			t.Errorf("a reduction of %d bytes was used", length)
		}
	}
	check(t, d.Travel(-1))
	check(t, d.AddStep("other", sceneOf(noise(t, 1)), 1, roomy))
	if _, err := os.Stat(stored[0]); err == nil {
		t.Error("the reduction outlived its raster")
	}
}

func TestADetailLoadsOnlyItsTiles(t *testing.T) {
	d, m := withLargeLayer(t)
	at, area := image.Pt(-30, 500), image.Rect(470, 1000, 490, 1020)
	placed := scene.Placed{Raster: d.reloaded(t).Scene().Layers[0].Pixels.Raster, At: at}
	part := pixeltest.Must(t)(placed.Reduced(t.Context(), scene.Sight{Canvas: largeRect, Area: area}))
	if part.Bytes() != 4*pixel.TileSize*pixel.TileSize {
		t.Errorf("%d bytes were loaded for the corner between four tiles", part.Bytes())
	}
	if !pixeltest.Must(t)(pixel.Render(t.Context(), part, area)).Equal(pixeltest.Must(t)(pixel.Render(t.Context(), m.Moved(at), area))) {
		t.Error("the detail differs")
	}
	if !pixeltest.Must(t)(placed.Image(t.Context())).Equal(m.Moved(at)) {
		t.Error("the whole differs after that")
	}
}
