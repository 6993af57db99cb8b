package layered_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// edits are calls in which LAYER stands for a layer's handle.
var edits = []string{
	`layer_update {"layer":LAYER,"opacity":60,"fill":80}`,
	`layer_update {"layer":LAYER,"blend":"multiply"}`,
	`layer_update {"layer":LAYER,"clipped":true}`,
	`layer_update {"layer":LAYER,"visible":true,"position":"bottom"}`,
	`layer_update {"layer":LAYER,"rasterize":true}`,
	`layer_duplicate {"layer":LAYER}`,
	`layer_delete {"layer":LAYER}`,
	`layer_merge {"layer":LAYER}`,
	`layer_add {"kind":"group","layers":[LAYER]}`,
	`layer_transform {"layer":LAYER,"move":[7,-3]}`,
	`layer_transform {"layer":LAYER,"rotate":20,"scale":80}`,
	`layer_style {"layer":LAYER,"kind":"stroke","size":2,"color":"teal"}`,
	`layer_style {"layer":LAYER,"kind":"drop_shadow","size":3}`,
	`mask {"layer":LAYER,"action":"gradient"}`,
	`mask {"layer":LAYER,"action":"invert"}`,
	`mask {"layer":LAYER,"action":"disable"}`,
	`mask {"layer":LAYER,"action":"apply"}`,
	`mask {"layer":LAYER,"action":"delete"}`,
	`filter {"layer":LAYER,"kind":"gaussian_blur","radius":2}`,
	`adjust {"layer":LAYER,"kind":"hue_saturation","hue":40}`,
	`document_crop {"x":-4,"y":3,"width":40,"height":30}`,
	`document_resize {"width":90}`,
	`document_rotate {"degrees":90}`,
	`document_rotate {"degrees":10}`,
	`history {"action":"undo"}`,
}

func TestRandomEditsOfPhotoshopsFilesSurviveASave(t *testing.T) {
	t.Parallel()
	sources := []string{
		"vector-mask2.psd", "vector-mask3.psd", "layer_mask_data.psd", "mask-density-layervectormask.psd", "patterns.psd", "placedLayer.psd",
		"clip-adjustment.psd", "gradient-styles.psd", "passthrough_vector_mask.psd", "effects/double-stroke-effects.psd", "mask.psb",
		"colormodes/4x4_16bit_grayscale.psd", "transparency/fill-opacity.psd", "adjustments/adjustment_backdrop_test.psd",
	}
	s := newStudio(t)
	for seed := range 2 * len(sources) {
		random, source := rand.New(rand.NewPCG(uint64(seed), 0)), sources[seed%len(sources)]
		s.open(s.fetch(source))
		s.recomposite()
		var done []string
		for range 10 {
			layers := slices.Collect(host.Walk(s.do("document_info", `{}`).Layers))
			layer := layers[random.IntN(len(layers))]
			tool, args, _ := strings.Cut(edits[random.IntN(len(edits))], " ")
			switch _, err := s.Try(tool, strings.ReplaceAll(args, "LAYER", fmt.Sprintf("%q", layer.ID))); fault.CodeOf(err) {
			case "":
				done = append(done, tool+strings.ReplaceAll(args, "LAYER", layer.Name))
			case fault.Internal, fault.JournalDamaged:
				t.Fatalf("%s, after %q: %s %s: %v", source, done, tool, args, err)
			}
		}
		look := s.export(`,"approximate":true`)
		s.do("document_save", `{"path":"saved.psd","overwrite":true,"approximate":true}`)
		s.do("document_close", `{"discard":true}`)
		s.open("saved.psd")
		s.recomposite()
		if off := s.export(`,"approximate":true`).off(look, 3); off > 0.01 {
			t.Errorf("seed %d, %s: %.1f%% differs when it is read again after\n%s", seed, source, 100*off, strings.Join(done, "\n"))
		}
		s.do("document_close", `{"discard":true}`)
	}
}

func TestChangedBytesInPhotoshopsLayersAreRefusedOrDrawn(t *testing.T) {
	t.Parallel()
	s := newStudio(t, tightLimits)
	random := rand.New(rand.NewPCG(5, 6))
	for _, source := range []string{
		"effects/double-stroke-effects.psd", "colormodes/4x4_16bit_rgb.psd", "transparency/fill-opacity.psd", "passthrough_vector_mask.psd", "layers/gradient-map.psd",
	} {
		data := must(os.ReadFile(s.Path(s.fetch(source))))
		// The resources before the first layer are most of a small file.
		start := bytes.Index(data, []byte("8BIMnorm")) - 50
		for range 20 {
			changed := slices.Clone(data)
			for range 3 {
				changed[start+random.IntN(min(len(data)-start, 8000))] = []byte{0, 1, 0x7f, 0x80, 0xff, byte(random.Uint32())}[random.IntN(6)]
			}
			s.drawAndSave(changed)
		}
	}
}

func tightLimits(settings *config.Settings) {
	settings.Limits.Megapixels, settings.Limits.MemoryMB = 1, 64
}

// drawAndSave checks that any bytes are drawn and saved, or refused with a reason.
func (s studio) drawAndSave(file []byte) {
	s.Put("changed.psd", file)
	for _, call := range []string{
		`document_open {"path":"changed.psd"}`, `document_resize {"width":20,"preview":true}`,
		`document_save {"path":"saved.psd","overwrite":true,"approximate":true}`, `document_close {"discard":true}`,
	} {
		tool, args, _ := strings.Cut(call, " ")
		if _, err := s.Try(tool, args); fault.CodeOf(err) == fault.Internal {
			s.t.Errorf("%s: %v", tool, err)
		}
	}
}

func FuzzDrawing(f *testing.F) {
	s := newStudio(f)
	s.compose(8, "rgb", "white")
	s.embellish()
	s.do("document_resize", `{"width":12}`)
	s.do("document_save", `{"path":"seed.psd"}`)
	f.Add(must(os.ReadFile(s.Path("seed.psd"))))
	f.Fuzz(func(t *testing.T, file []byte) { newStudio(t, tightLimits).drawAndSave(file) })
}
