package pdb_test

import (
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/pdb"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/pixeltest"
)

var (
	canvas = image.Rect(0, 0, 100, 80)
	patch  = image.Rect(30, 10, 97, 75)
)

func (g *bench) samePixels(what string, got, want *pixel.Image, rect image.Rectangle) {
	g.Helper()
	for y := rect.Min.Y; y < rect.Max.Y; y++ {
		for x := rect.Min.X; x < rect.Max.X; x++ {
			if got.At(x, y) != want.At(x, y) {
				g.Errorf("%s: at %d,%d got %v, want %v", what, x, y, got.At(x, y), want.At(x, y))
				return
			}
		}
	}
}

func (g *bench) emptyImage(layout pixel.Layout) pdb.ID {
	return g.call("gimp-image-new-with-precision", canvas.Dx(), canvas.Dy(),
		map[bool]int{false: rgb, true: gray}[layout.Gray], map[pixel.Depth]int{pixel.Depth8: u8, pixel.Depth16: u16}[layout.Depth]).ID()
}

// otherProfile is not sRGB, so that a conversion shows.
func otherProfile(t *testing.T) (content []byte, path string) {
	path = filepath.Join(t.TempDir(), "other.icc")
	profile, err := icc.FromPrimaries(icc.SRGBPrimaries(), 1.8)
	if err == nil {
		err = os.WriteFile(path, profile.Bytes(), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return profile.Bytes(), path
}

func TestLayerPixelsAreExact(t *testing.T) {
	_, profile := otherProfile(t)
	onBoth(t, func(g *bench) {
		for _, layout := range pixeltest.Layouts() {
			img, what := g.emptyImage(layout), fmt.Sprintf("%+v", layout)
			if !layout.Gray && layout.Alpha {
				g.call("gimp-image-set-color-profile-from-file", img, profile)
			}
			first, second := noise(canvas, layout, 1), noise(patch, layout, 2)
			var b pdb.Batch
			layer := b.NewLayer(img, "noise", first.Moved(image.Pt(-50, 7)))
			detached := b.ReadPixels(layer, patch, layout)
			b.Call("gimp-image-insert-layer", img, layer, pdb.None, 0)
			b.Call("gimp-image-select-rectangle", img, replace, 1, 2, 3, 4)
			b.WritePixels(layer, second)
			whole := b.ReadPixels(layer, canvas, layout)
			selection, offsets := b.Call("gimp-selection-bounds", img), b.Call("gimp-drawable-get-offsets", layer)
			selected, layers := b.Call("gimp-image-get-selected-layers", img), b.Call("gimp-image-get-layers", img)
			channels := b.Call("gimp-image-get-channels", img)
			g.run(&b)

			g.equal("bounds", detached.Pixels().Bounds(), patch)
			g.samePixels(what+" new", detached.Pixels(), first, patch)
			g.samePixels(what+" written", whole.Pixels(), second, patch)
			g.samePixels(what+" beside the written", whole.Pixels(), first, image.Rect(0, 0, patch.Min.X, canvas.Max.Y))
			g.equal("offsets", image.Pt(offsets.Int(), offsets.At(1).Int()), image.Pt(-50, 7))
			g.equal("the selection's corner", image.Pt(selection.At(3).Int(), selection.At(4).Int()), image.Pt(4, 6))
			g.equal("layers", [][]pdb.ID{selected.IDs(), layers.IDs(), channels.IDs()}, [][]pdb.ID{{layer.ID()}, {layer.ID()}, nil})
			// GIMP's own account of a pixel is in sRGB, so it must differ just where there is another profile.
			stored, told := second.At(50, 50), g.call("gimp-drawable-get-pixel", layer, 50, 50).Color()
			g.equal(what+" converted", math.Abs(float64(stored.R)*255-float64(told.R)) > 0.51, !layout.Gray && layout.Alpha)
			g.call("gimp-image-delete", img)
		}
	})
}

// A round trip would hide a conversion that is made both ways, so GIMP's own PNG export is the judge here.
func TestMaskBecomesExactlyThatAlpha(t *testing.T) {
	onBoth(t, func(g *bench) {
		for _, depth := range []pixel.Depth{pixel.Depth8, pixel.Depth16} {
			layout, maskLayout := pixel.Layout{Depth: depth}, pixel.MaskLayout(depth)
			colors, mask := noise(canvas, layout, 3), noise(canvas, maskLayout, 4)
			img, path := g.emptyImage(layout), filepath.Join(g.TempDir(), "out é.png")
			var b pdb.Batch
			layer := b.NewLayer(img, "colours", colors)
			b.Call("gimp-image-insert-layer", img, layer, pdb.None, 0)
			b.Call("gimp-layer-add-alpha", layer)
			channel := b.Call("gimp-channel-new", img, "channel", canvas.Dx(), canvas.Dy(), 50, pdb.Color{A: 255})
			b.Call("gimp-image-insert-channel", img, channel, pdb.None, 0)
			b.WritePixels(channel, mask)
			b.Call("gimp-image-select-item", img, replace, channel)
			layerMask := b.Call("gimp-layer-create-mask", layer, whiteMask)
			b.Call("gimp-layer-add-mask", layer, layerMask)
			b.WritePixels(layerMask, mask)
			reads := map[string]pdb.Ref{
				"channel":   b.ReadPixels(channel, patch, maskLayout),
				"selection": b.ReadPixels(b.Call("gimp-image-get-selection", img), patch, maskLayout),
				"mask":      b.ReadPixels(layerMask, patch, maskLayout),
			}
			unmasked := b.ReadPixels(layer, patch, layout)
			b.Call("gimp-image-remove-channel", img, channel)
			b.CallNamed("file-png-export", pdb.Named{"image": img, "file": path, "compression": 0})
			g.run(&b)

			for name, read := range reads {
				g.samePixels(fmt.Sprint(name, depth), read.Pixels(), mask, patch)
			}
			g.samePixels("the layer under its mask", unmasked.Pixels(), colors, patch)
			file, err := os.Open(path)
			if err != nil {
				g.Fatal(err)
			}
			exported, err := png.Decode(file)
			file.Close()
			if err != nil {
				g.Fatal(err)
			}
			for x := range canvas.Dx() {
				r, _, _, a := exported.At(x, 5).RGBA()
				alpha := float64(mask.At(x, 5).R)
				if red := float64(colors.At(x, 5).R) * alpha; a != uint32(alpha*65535+0.5) || float64(r) < red*65535-2 || float64(r) > red*65535+2 {
					g.Fatalf("%d bits, at %d: GIMP exported red %d and alpha %d for %.0f and %.0f", depth, x, r, a, red*65535, alpha*65535)
				}
			}
		}
	})
}

func TestPixelsOutsideTheDrawableAreRefused(t *testing.T) {
	onBoth(t, func(g *bench) {
		_, layer := g.document()
		var reading, writing pdb.Batch
		reading.ReadPixels(layer, canvas.Add(image.Pt(1, 0)), rgba8)
		writing.WritePixels(layer, noise(dot.Add(image.Pt(0, -1)), rgba8, 1))
		g.equal("reading", fault.CodeOf(g.tx.Run(g.Context(), &reading)), fault.HostRefused)
		g.equal("writing", fault.CodeOf(g.tx.Run(g.Context(), &writing)), fault.HostRefused)
	})
}

func TestFilters(t *testing.T) {
	onBoth(t, func(g *bench) {
		img, layer := g.document()
		picture := noise(canvas, rgba8, 5)
		composite := func() *pixel.Image {
			return g.read(g.call("gimp-layer-new-from-visible", img, img, "composite"), canvas, rgba8)
		}
		var b pdb.Batch
		b.WritePixels(layer, picture)
		blur := b.AppendFilter(layer, "gegl:gaussian-blur", "Soft", pdb.Named{"std-dev-x": 4, "std-dev-y": 2.5, "filter": "fir"})
		listed, operation := b.Call("gimp-drawable-get-filters", layer), b.Call("gimp-drawable-filter-get-operation-name", blur)
		g.run(&b)
		g.equal("filters", listed.IDs(), []pdb.ID{blur.ID()})
		g.equal("operation", operation.Text(), "gegl:gaussian-blur")
		g.samePixels("under a live filter", g.read(layer, canvas, rgba8), picture, canvas)
		g.equal("the filter shows", composite().Equal(picture), false)

		b = pdb.Batch{}
		b.Call("gimp-drawable-filter-delete", blur)
		b.MergeFilter(layer, "gegl:color-overlay", pdb.Named{"value": pdb.Color{R: 255, G: 51, A: 255}})
		g.run(&b)
		g.samePixels("merged", g.read(layer, dot, rgba8), pixel.Solid(dot, rgba8, pixel.Color{R: 1, G: 0.2, A: picture.At(0, 0).A}), dot)

		for code, add := range map[fault.Code][]func(*pdb.Batch){
			fault.Unsupported: {func(b *pdb.Batch) { b.AppendFilter(layer, "gimp:curves", "", nil) }},
			fault.HostRefused: {
				func(b *pdb.Batch) { b.AppendFilter(layer, "gegl:nothing", "", nil) },
				func(b *pdb.Batch) { b.AppendFilter(layer, "gegl:gaussian-blur", "", pdb.Named{"std-dev-x": -1}) },
				func(b *pdb.Batch) { b.AppendFilter(layer, "gegl:gaussian-blur", "", pdb.Named{"radius": 1}) },
			},
		} {
			for _, bad := range add {
				b = pdb.Batch{}
				bad(&b)
				g.equal("code", fault.CodeOf(g.tx.Run(g.Context(), &b)), code)
			}
		}
		g.equal("filters left", len(g.call("gimp-drawable-get-filters", layer).IDs()), 0)
	})
}

func BenchmarkReadPixels(b *testing.B) {
	for _, kind := range bothChannels {
		b.Run(string(kind), func(b *testing.B) {
			g, rect := newBench(b, kind), image.Rect(0, 0, 3000, 2000)
			var batch pdb.Batch
			layer := batch.NewLayer(g.emptyImage(rgba8), "six megapixels", noise(rect, rgba8, 1))
			g.run(&batch)
			for b.Loop() {
				g.read(layer, rect, rgba8)
			}
		})
	}
}
