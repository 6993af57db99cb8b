package layered_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/psd"
)

// exported returns false if the export is refused as unsupported.
func (s studio) exported() (picture, bool) {
	s.t.Helper()
	switch _, err := s.Try("document_export", `{"path":"look.png","overwrite":true}`); {
	case err == nil:
		return readPNG(s.Path("look.png")), true
	case fault.CodeOf(err) != fault.Unsupported:
		s.t.Fatal(err)
	}
	return picture{}, false
}

func (a answer) says(words string) bool { return strings.Contains(fmt.Sprint(a.Notes), words) }

func TestMovesThatCancelOutLeaveThePicture(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for _, name := range s.fetchCorpus(true) {
		s.open(name)
		s.recomposite()
		want, drawn := s.exported()
		for _, move := range []string{`{"degrees":180}`, `{"flip":"horizontal"}`} {
			s.do("document_rotate", "%s", move)
			s.do("document_rotate", "%s", move)
			switch got, ok := s.exported(); {
			case !ok && drawn:
				t.Logf("%s is refused", name)
			case ok && !drawn:
				t.Errorf("%s is no longer refused", name)
			case ok && !got.matches(want):
				t.Errorf("%s differs in %.1f%% after %s", name, 100*got.off(want, 3), move)
			}
		}
		s.do("document_close", `{"discard":true}`)
	}
}

func TestRasterizedShapesKeepTheirEffects(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	layers := s.open(s.fetch("effects/stroke-effects.psd")).Layers
	s.recomposite()
	want := s.export("")
	for layer := range host.Walk(layers) {
		if layer.Kind == host.ShapeLayer {
			s.do("layer_update", `{"layer":%q,"rasterize":true}`, layer.ID)
		}
	}
	s.saveAndReopen("flat shapes.psd")
	s.recomposite()
	if got := s.export(""); !got.matches(want) {
		t.Errorf("%.1f%% of it differs", 100*got.off(want, 3))
	}
}

func TestEffectsThatLoseTheirPathAndCannotBeBakedAreRefused(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for layer := range host.Walk(s.open(s.fetch("effects/stroke-effects.psd")).Layers) {
		if layer.Kind == host.ShapeLayer {
			s.do("layer_update", `{"layer":%q,"blend":"multiply"}`, layer.ID)
		}
	}
	if turned := s.do("document_rotate", `{"degrees":180}`); !turned.says("export will be refused") {
		t.Errorf("the notes are %q", turned.Notes)
	}
	s.do("document_save", `{"path":"turned.psd","approximate":true}`)
	s.do("document_close", `{}`)
	s.open("turned.psd")
	s.Refuse(fault.Unsupported, "document_export", `{}`)
}

func TestARefusalSurvivesASave(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	refused := 0
	for _, name := range s.fetchCorpus(true) {
		if s.open(name).says("cannot draw") {
			refused++
			for range 2 {
				s.recomposite()
				s.do("document_save", `{"path":"again.psb","overwrite":true,"approximate":true}`)
				s.do("document_close", `{}`)
				s.open("again.psb")
				if _, ok := s.exported(); ok {
					t.Errorf("%s is exported once it has been saved", name)
				}
			}
		}
		s.do("document_close", `{"discard":true}`)
	}
	if refused < 5 {
		t.Errorf("only %d files were tried", refused)
	}
}

func TestMovesSayWhatTheyCouldNotDo(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	for _, c := range []struct{ source, tool, args, note string }{
		{"layer_effects.psd", "document_resize", `{"width":400}`, "export will be refused"},
		{"text.psd", "document_resize", `{"width":700}`, "resampled"},
		{"placedLayer.psd", "document_resize", `{"width":700}`, "resampled"},
		{"fill_adjustments.psd", "document_rotate", `{"flip":"horizontal"}`, "not turned or mirrored"},
	} {
		s.open(s.fetch(c.source))
		if result := s.do(c.tool, "%s", c.args); !result.says(c.note) {
			t.Errorf("%s of %s notes %q", c.tool, c.source, result.Notes)
		}
		s.do("document_close", `{"discard":true}`)
	}
	text := s.open(s.fetch("layers/type-layer.psd")).Layers[0]
	s.Refuse(fault.Unsupported, "text", fmt.Sprintf(`{"layer":%q,"text":"new"}`, text.ID))
}

func TestTrimCutsMasksAndChannels(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.do("document_create", `{"width":100,"height":100,"background":"red"}`)
	s.do("select", `{"shape":"ellipse","x":5,"y":5,"width":90,"height":90}`)
	s.do("select", `{"shape":"save","name":"shape"}`)
	s.do("mask", `{"action":"create"}`)
	s.do("text", `{"text":"A long caption","size":30,"name":"caption"}`)
	if result := s.do("document_crop", `{"x":30,"y":30,"width":20,"height":20,"trim":true}`); !result.says(`"caption"`) {
		t.Errorf("the notes are %q", result.Notes)
	}
	s.do("document_crop", `{"x":-30,"y":-30,"width":100,"height":100}`)
	s.do("document_save", `{"path":"trimmed.psd"}`)
	s.rewrite("trimmed.psd", func(d *psd.Document) {
		if mask, channel := d.Layers[1].Mask.Pixels.Bounds(), d.Channels[0].Pixels.Occupied(); mask.Dx() != 20 || channel != mask {
			t.Errorf("the mask covers %v and the channel %v", mask, channel)
		}
	})
}
