package layered_test

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/psd"
)

// withUnknownAdjustment opens a file whose top layer, "odd", is a colour lookup, and returns its stored picture.
func (s studio) withUnknownAdjustment() picture {
	s.compose(8, "rgb", "white")
	look := s.export("")
	s.do("document_save", `{"path":"odd.psd"}`)
	s.do("document_close", `{}`)
	s.rewrite("odd.psd", func(d *psd.Document) {
		odd := &psd.Layer{Name: "odd", Blend: "norm", Opacity: 255, Blocks: psd.Blocks{}.With("clrL", []byte("a table"))}
		d.Layers = append([]*psd.Layer{odd}, d.Layers...)
	})
	s.open("odd.psd")
	return look
}

func TestWhatCannotBeDrawnIsRefusedOnceEdited(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	look := s.withUnknownAdjustment()
	warns := func() bool { return s.Call("preview", `{}`).JSON["approximate"] != nil }
	s.do("layer_update", `{"layer":"shade","name":"renamed"}`)
	if s.export("").off(look, 0) > 0 || warns() || !slices.Equal(s.layer("odd").Unrendered, []string{"Color Lookup"}) {
		t.Errorf("a renamed file does not show its own picture, or marks %q", s.layer("odd").Unrendered)
	}
	s.do("layer_update", `{"layer":"renamed","opacity":10}`)
	for tool, args := range map[string]string{
		"document_export": `{"path":"no.png"}`, "document_save": `{"path":"no.psd"}`, "layer_add": `{"kind":"stamp"}`,
		"layer_merge": `{"kind":"flatten"}`, "measure": `{"kind":"statistics"}`,
	} {
		if refusal := s.Refuse(fault.Unsupported, tool, args); !strings.Contains(refusal.Message, `"odd" has Color Lookup`) {
			t.Errorf("%s: %s", tool, refusal.Message)
		}
	}
	if !warns() || s.do("document_export", `{"approximate":true}`).Notes == nil {
		t.Error("an approximate picture does not say so")
	}
	s.do("document_export", `{"layer":"renamed"}`)

	s.do("document_save", `{"path":"unfinished.psd","approximate":true}`)
	s.Refuse(fault.Unsupported, "layer_add", `{"kind":"file","path":"unfinished.psd"}`)
	s.do("layer_update", `{"layer":"odd","visible":false}`)
	s.export("")
	s.do("history", `{"action":"restore","name":"opened"}`)
	s.do("layer_add", `{"kind":"stamp"}`)
	if s.export("").off(look, 0) > 0 {
		t.Error("a stamp of the unedited file is not its own picture")
	}
	s.do("document_close", `{"discard":true}`)
	s.open("unfinished.psd")
	s.Refuse(fault.Unsupported, "document_export", `{}`)
}

func TestAPictureThatOurLayersDoNotMakeIsCaught(t *testing.T) {
	t.Parallel()
	for writer, refused := range map[string]bool{psd.Photoshop: true, "another program": false} {
		s := newStudio(t)
		s.compose(8, "rgb", "white")
		s.do("document_save", `{"path":"odd.psd"}`)
		s.do("document_close", `{}`)
		s.rewrite("odd.psd", func(d *psd.Document) {
			// Some feature that nobody listed has left a small mark, within the multiplied layer.
			mark := image.Rect(50, 40, 56, 46)
			d.Resources = d.Resources.WithOrigin(psd.Origin{Writer: writer})
			stored := d.Merged
			d.Merged = pixeltest.Draw(t, stored.Bounds(), stored.Layout(), func(c, x, y int) float64 {
				if image.Pt(x, y).In(mark) {
					return 1
				}
				at := stored.At(x, y)
				return float64([]float32{at.R, at.G, at.B}[c])
			})
		})
		opened := s.open("odd.psd")
		s.recomposite()
		if _, err := s.Try("document_export", `{}`); (err != nil) != refused || opened.Notes == nil {
			t.Fatalf("from %s: %v, with the notes %q", writer, err, opened.Notes)
		}
		if refused {
			s.do("layer_update", `{"layer":"shade","visible":false}`)
			s.saveAndReopen("again.psd")
			s.do("layer_update", `{"layer":"shade","visible":true}`)
			s.Refuse(fault.Unsupported, "document_export", `{}`)
		}
	}
}

func flatten(layers []layerFacts) (all []layerFacts) {
	for _, l := range layers {
		all = append(append(all, l), flatten(l.Layers)...)
	}
	return all
}

func TestGeometryKeepsWhatPhotoshopDrawsFromInPlace(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	type trial struct {
		source, saved string
		matrix        pixel.Matrix
		notes         []string
	}
	var trials []trial
	for _, source := range []string{"text.psd", "placedLayer.psd", "mask.psd", "stroke.psd", "vector-mask2.psd", "layer_mask_data.psd", "patterns.psd"} {
		for i := range 3 {
			size := s.open(s.fetch(source))
			s.recomposite()
			move := []struct {
				tool, args string
				matrix     pixel.Matrix
			}{
				{"document_crop", fmt.Sprintf(`{"x":3,"y":-5,"width":%d,"height":%d}`, size.Width-8, size.Height+9), pixel.Translation(-3, 5)},
				{"document_resize", fmt.Sprintf(`{"width":%d}`, 2*size.Width), pixel.Scaling(2, 2)},
				{"document_rotate", `{"degrees":90}`, pixel.Rotation(90).Then(pixel.Translation(float64(size.Height), 0))},
			}[i]
			notes := s.do(move.tool, "%s", move.args).Notes
			look, saved := s.export(""), fmt.Sprint(move.tool, " ", source)
			s.saveAndReopen(saved)
			s.recomposite()
			if off := s.export("").off(look, 3); off > 0.01 {
				t.Errorf("%s: %.1f%% of it differs when it is read again", saved, 100*off)
			}
			s.do("document_close", `{"discard":true}`)
			trials = append(trials, trial{source, saved, move.matrix, notes})
		}
	}
	var names []string
	for _, c := range trials {
		names = append(names, c.source, c.saved)
	}
	files, kept := s.psdTools(names...), 0
	for i, c := range trials {
		after := flatten(files[2*i+1].Layers)
		for j, before := range flatten(files[2*i].Layers) {
			switch got := after[j]; {
			case got.Kind != before.Kind && (got.Kind != "pixel" || !strings.Contains(fmt.Sprint(c.notes), "became pixel layers")):
				t.Errorf("%s: %s was a %s and is a %s, with the notes %q", c.saved, before.Name, before.Kind, got.Kind, c.notes)
			case got.Kind != before.Kind:
			case !samePlaces(before.Places, got.Places, c.matrix):
				t.Errorf("%s: %s went from %.1f to %.1f", c.saved, before.Name, before.Places, got.Places)
			case before.Places != nil:
				kept++
			}
		}
	}
	if kept < 40 {
		t.Errorf("only %d layers stayed what they were", kept)
	}
}

// samePlaces compares the boxes around some points.
func samePlaces(before, after []float64, m pixel.Matrix) bool {
	box := func(points []float64, m pixel.Matrix) [4]float64 {
		box := [4]float64{math.MaxInt32, math.MaxInt32, math.MinInt32, math.MinInt32}
		for point := range slices.Chunk(points, 2) {
			x, y := m.Apply(point[0], point[1])
			box = [4]float64{min(box[0], x), min(box[1], y), max(box[2], x), max(box[3], y)}
		}
		return box
	}
	want, got := box(before, m), box(after, pixel.Identity)
	return slices.EqualFunc(want[:], got[:], func(a, b float64) bool { return math.Abs(a-b) < 0.01 })
}

func TestAColorFillCoversAnyCanvas(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.open(s.fetch("layers/solid-color-fill.psd"))
	want := s.export("")
	s.do("document_crop", `{"x":-20,"y":0,"width":32,"height":32}`)
	if layer := s.layer("Color Fill 1"); layer.Kind != host.FillLayer || s.export("").off(want, 1) > 0 {
		t.Errorf("it is a %s at %v", layer.Kind, layer.Bounds)
	}
}

func TestPhotoshopsTextTellsItsWordsUntilItIsPixels(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.open(s.fetch("layers/type-layer.psd"))
	s.do("layer_duplicate", `{"name":"copy"}`)
	s.do("layer_update", `{"layer":"copy","rasterize":true}`)
	if words := s.layer("copy").Words; words != "" {
		t.Errorf("pixels say %q", words)
	}
	if words := s.saveAndReopen("saved.psd").Layers[1].Words; words != "A" {
		t.Errorf("the text says %q", words)
	}
}

func TestPhotoshopsOwnPixelsChangeOnlyWhenRasterized(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for source, kind := range map[string]host.LayerKind{
		"layers/smartobject-layer.psd": host.SmartObjectLayer, "layers/type-layer.psd": host.PhotoshopTextLayer,
		"layers/shape-layer.psd": host.ShapeLayer, "layers/gradient-fill.psd": host.FillLayer,
	} {
		original := s.open(s.fetch(source)).Layers[0]
		s.do("layer_duplicate", `{"name":"copy"}`)
		dab := `{"kind":"dab","layer":"copy","x":9,"y":9,"radius":5,"color":"red"}`
		if _, err := s.Try("paint", dab); original.Kind != kind || err == nil || !strings.Contains(fault.From(err).Hint, "rasterize") {
			t.Errorf("painting on a %s: %+v", original.Kind, fault.From(err))
		}
		s.do("filter", `{"kind":"gaussian_blur","layer":"copy","radius":1}`)
		s.do("layer_update", `{"layer":"copy","rasterize":true}`)
		s.do("paint", "%s", dab)
		var kinds []host.LayerKind
		for _, layer := range s.saveAndReopen("saved.psd").Layers {
			if kinds = append(kinds, layer.Kind); layer.Unrendered != nil || layer.VectorMask != nil {
				t.Errorf("%s: %+v", source, layer)
			}
		}
		if !slices.Equal(kinds, []host.LayerKind{host.PixelLayer, host.PixelLayer, kind}) {
			t.Errorf("%s has %v", source, kinds)
		}
		s.do("document_close", `{}`)
	}
}

func TestAFileOutlivesItsProcess(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for _, source := range []string{"patterns.psd", "layer_mask_data.psd", "placedLayer.psd", "colormodes/4x4_8bit_rgba.psd", "artboard.psd"} {
		document := s.open(s.fetch(source)).ID
		s.recomposite()
		sums := func(s studio) (sums []any) {
			for tool, path := range map[string]string{"document_export": "look.png", "document_save": "saved.psd"} {
				sums = append(sums, s.Call(tool, fmt.Sprintf(`{"document":%q,"path":%q,"overwrite":true}`, document, path)).JSON["sha256"])
			}
			return sums
		}
		first, second := sums(s), sums(studio{s.Another(), t})
		if !slices.Contains(second, first[0]) || !slices.Contains(second, first[1]) {
			t.Errorf("%s: another process writes other files", source)
		}
		s.do("document_close", `{}`)
	}
}
