package canvas_test

import (
	"bytes"
	"fmt"
	"image"
	"runtime"
	"testing"

	"github.com/easel/easel/internal/app/apptest"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
)

func encoded(t testing.TB, d *psd.Document) []byte {
	t.Helper()
	var file bytes.Buffer
	e, err := psd.Encode(t.Context(), d)
	if err == nil {
		err = e.Write(&file, d.Large)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// faded is a photograph whose alpha is nowhere flat, so that no part of it can be skipped.
func faded(t testing.TB, size image.Point) *pixel.Image {
	ramp := pixeltest.Draw(t, image.Rectangle{Max: size}, pixel.MaskLayout(pixel.Depth8), func(_, x, y int) float64 { return float64((x+y)%200+20) / 255 })
	return pixeltest.Must(t)(pixel.Render(t.Context(), pixel.Masked(pixeltest.Photograph(t, size.X, size.Y), ramp), ramp.Bounds()))
}

// openComposition opens a PSD of 24 megapixels and 50 layers: a photograph, four more that are see-through, five
// curves, and forty pieces of 1.5 megapixels in four blend modes.
func openComposition(b *testing.B) *apptest.Easel {
	size := image.Pt(6000, 4000)
	photo, veil, piece := pixeltest.Photograph(b, size.X, size.Y), faded(b, size), faded(b, image.Pt(1500, 1000))
	d := &psd.Document{Header: psd.Header{Size: size, Depth: 8, Mode: psd.RGB}, Merged: photo}
	d.Resources = d.Resources.WithOrigin(psd.Origin{Writer: "a benchmark"})
	for i := range 50 {
		mode := []blend.Mode{blend.Normal, blend.Multiply, blend.Screen, blend.Overlay}[i%4]
		layer := &psd.Layer{Name: fmt.Sprint("L", i), Blend: setting.ModeCode(mode), Opacity: 255}
		switch {
		case i == 0:
			layer.Pixels = photo
		case i%10 == 0:
			layer.Pixels = veil
		case i%10 == 5:
			lift := tone.Adjustment{Kind: tone.Curves, Curves: map[tone.Channel][]tone.Point{tone.Composite: {{0, 0}, {128, 140}, {255, 255}}}}
			layer.Blend, layer.Blocks = setting.ModeCode(blend.Normal), setting.WithAdjustment(nil, lift, false)
		default:
			layer.Pixels = piece.Moved(image.Pt(i*733%4500, i*457%3000))
		}
		d.Layers = append([]*psd.Layer{layer}, d.Layers...)
	}
	easel := apptest.New(b)
	easel.Put("large.psd", encoded(b, d))
	easel.Call("document_open", `{"path":"large.psd"}`)
	return easel
}

func changeAndPreview(easel *apptest.Easel, layer string, round int) {
	easel.Call("layer_update", fmt.Sprintf(`{"layer":%q,"opacity":%d,"preview":true}`, layer, 30+round%60))
}

func BenchmarkLargePSD(b *testing.B) {
	easel, round := openComposition(b), 0
	b.Run("first change and preview", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			easel.Call("document_close", `{"discard":true}`)
			easel.Call("document_open", `{"path":"large.psd"}`)
			b.StartTimer()
			changeAndPreview(easel, "L1", 0)
		}
	})
	b.Run("change and preview", func(b *testing.B) {
		for b.Loop() {
			round++
			changeAndPreview(easel, fmt.Sprint("L", 1+round*7%49), round)
		}
	})
	b.Run("100 small edits", func(b *testing.B) {
		heap := func() float64 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.GC()
			runtime.ReadMemStats(&stats)
			return float64(stats.HeapAlloc)
		}
		var added float64
		for b.Loop() {
			before := heap()
			for i := range 100 {
				if round++; i%2 == 0 {
					easel.Call("paint", fmt.Sprintf(`{"kind":"dab","layer":"L0","x":%d,"y":%d,"radius":20,"color":"red"}`, round*577%6000, round*331%4000))
				} else {
					easel.Call("layer_transform", `{"layer":"L10","move":[1,0]}`)
				}
			}
			added = max(added, heap()-before)
		}
		b.ReportMetric(added/(6000*4000*4), "layers-of-memory")
	})
	b.Run("save", func(b *testing.B) {
		for b.Loop() {
			easel.Call("document_save", `{"path":"saved.psd","overwrite":true}`)
		}
	})
	b.Run("open", func(b *testing.B) {
		for b.Loop() {
			easel.Call("document_close", `{"discard":true}`)
			easel.Call("document_open", `{"path":"large.psd"}`)
		}
	})
}

// BenchmarkFiftyFullLayers is the worst case: every layer covers all 24 megapixels, and none hides another.
func BenchmarkFiftyFullLayers(b *testing.B) {
	veil := faded(b, image.Pt(6000, 4000))
	easel, round := apptest.New(b), 0
	easel.Put("veil.psd", encoded(b, &psd.Document{Header: psd.Header{Size: veil.Bounds().Size(), Depth: 8, Mode: psd.RGB}, Merged: veil}))
	easel.Call("document_open", `{"path":"veil.psd"}`)
	for i := 1; i < 50; i++ {
		easel.Call("layer_duplicate", fmt.Sprintf(`{"name":"L%d"}`, i))
	}
	changeAndPreview(easel, "L1", 0)
	for b.Loop() {
		round++
		changeAndPreview(easel, fmt.Sprint("L", 1+round*7%49), round)
	}
}
