package layered_test

import (
	"fmt"
	"image"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd"
	"github.com/easel/easel/internal/psd/setting"
	"github.com/easel/easel/internal/testenv"
)

func TestMain(m *testing.M) { gimptest.Main(m) }

// compose makes a document of all that any program's PSD reader knows.
func (s studio) compose(depth int, mode, background string) {
	s.do("document_create", `{"width":120,"height":80,"depth":%d,"mode":%q,"background":%q}`, depth, mode, background)
	colors := map[string]string{"rgb": `["#c33","#28f"]`, "gray": `["#222","#ddd"]`}[mode]
	s.do("select", `{"shape":"rectangle","x":10,"y":10,"width":90,"height":50}`)
	s.do("paint", `{"kind":"gradient","colors":%s,"name":"空 🌤"}`, colors)
	s.do("select", `{"shape":"ellipse","x":30,"y":20,"width":70,"height":55}`)
	s.do("select", `{"shape":"save","name":"Глаз"}`)
	s.do("paint", `{"kind":"fill","color":"#888","name":"shade"}`)
	s.do("select", `{"shape":"none"}`)
	s.do("mask", `{"action":"gradient","layer":"shade","start":[30,0],"end":[100,0]}`)
	s.do("layer_update", `{"layer":"shade","blend":"multiply","opacity":80}`)
	s.do("layer_add", `{"kind":"group","name":"مجموعة","layers":["shade"]}`)
	s.do("paint", `{"kind":"dab","color":"black","x":5,"y":5,"radius":20,"name":"hidden"}`)
	s.do("layer_update", `{"layer":"hidden","visible":false}`)
}

// embellish adds what only Photoshop and Easel know.
func (s studio) embellish() {
	s.do("text", `{"text":"Hi","x":8,"y":8,"size":40,"color":"white","name":"title"}`)
	s.do("layer_style", `{"layer":"title","kind":"drop_shadow","size":3,"distance":2}`)
	s.do("layer_style", `{"layer":"title","kind":"stroke","size":2,"color":"#444"}`)
	s.do("layer_update", `{"layer":"title","fill":60}`)
	s.do("adjust", `{"kind":"curves","points":[[0,0],[100.5,130.25],[255,255]],"layer":"空 🌤","name":"lift"}`)
	s.do("adjust", `{"kind":"desaturate","method":"luminosity","layer":"root","name":"pale"}`)
	s.do("layer_update", `{"layer":"pale","opacity":40}`)
}

func outline(layers []layerFacts) (words []string) {
	for _, l := range layers {
		words = append(words, fmt.Sprint(l.Name, " ", l.Kind, " ", l.Blend, " ", l.Opacity, " ", l.Fill, " ", l.Visible, l.Clipped, l.Mask != nil, l.Effects, outline(l.Layers)))
	}
	return words
}

func TestOwnDocumentsReopenAsTheyWere(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		depth                  int
		mode, background, name string
	}{{8, "rgb", "white", "a.psd"}, {16, "rgb", "transparent", "b.PSB"}, {16, "gray", "white", "c.psd"}, {8, "gray", "transparent", "d.psb"}} {
		t.Run(c.name, func(t *testing.T) {
			s := newStudio(t)
			s.compose(c.depth, c.mode, c.background)
			s.embellish()
			before, look := s.do("document_info", `{}`), s.export("")
			after := s.saveAndReopen(c.name)
			if diff := cmp.Diff(before.Layers, after.Layers, cmpopts.IgnoreFields(host.Layer{}, "ID"), cmpopts.EquateApprox(0, 1e-6)); diff != "" || after.Modified {
				t.Errorf("modified: %t\n%s", after.Modified, diff)
			}
			s.recomposite()
			if off := s.export("").off(look, 1); off > 0 {
				t.Errorf("%.1f%% of the picture changed", 100*off)
			}
			s.do("select", `{"shape":"load","name":"Глаз"}`)
			s.do("text", `{"layer":"title","text":"Bye"}`)

			file := s.psdTools(c.name)[0]
			want := []string{
				"Background pixel NORMAL 255 255 true false false [] []",
				"空 🌤 pixel NORMAL 255 255 true false false [] []",
				"lift curves NORMAL 255 255 true true false [] []",
				"مجموعة group PASS_THROUGH 255 255 true false false [] [shade pixel MULTIPLY 204 255 true false true [] []]",
				"hidden pixel NORMAL 255 255 false false false [] []",
				"title pixel NORMAL 255 153 true false false [DropShadow Stroke] []",
				"pale channelmixer NORMAL 102 255 true false false [] []",
			}
			if diff := cmp.Diff(want, outline(file.Layers)); diff != "" {
				t.Errorf("in psd-tools:\n%s", diff)
			}
			if large := strings.EqualFold(c.name[1:], ".psb"); file.Depth != c.depth || (file.Version == 2) != large || file.merged().off(look, 1) > 0 {
				t.Errorf("psd-tools finds version %d of %d bits, and %.1f%% of another picture", file.Version, file.Depth, 100*file.merged().off(look, 1))
			}
		})
	}
}

func TestOwnDocumentsOpenInGIMP(t *testing.T) {
	t.Parallel()
	s := newStudio(t, gimptest.Headless(t))
	names := func(layers []*host.Layer) (all []string) {
		for l := range host.Walk(layers) {
			all = append(all, fmt.Sprint(l.Name, l.Visible, l.Mask != nil, int(l.Opacity+0.5), l.Bounds.Rectangle().Size().Div(10)))
		}
		return all
	}
	for name, depth := range map[string]int{"a.psd": 8, "b.psd": 16, "c.psb": 8} {
		s.compose(depth, "rgb", "white")
		want, look := s.do("document_info", `{}`), s.export("")
		s.do("document_save", `{"path":%q}`, name)
		s.do("document_close", `{}`)
		got := s.do("document_open", `{"path":%q,"host":"gimp_headless"}`, name)
		if diff := cmp.Diff(names(want.Layers), names(got.Layers)); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
		if off := s.export("").off(look, 3); off > 0.01 {
			t.Errorf("%s: GIMP shows %.1f%% of it differently", name, 100*off)
		}
		s.do("document_close", `{"discard":true}`)
	}
}

func TestASaveMakesTheFileTheDocumentsOwn(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.compose(8, "rgb", "white")
	document := s.do("document_save", `{"path":"work.psd"}`).ID
	other := studio{s.Another(), t}
	state := func() string {
		info := other.do("document_info", `{"document":%q}`, document)
		return fmt.Sprint(info.Modified, " ", info.Path == s.Path("work.psd"))
	}
	for _, step := range []struct{ tool, args, want string }{
		{"document_info", `{}`, "false true"},
		{"layer_update", `{"layer":"shade","opacity":10}`, "true true"},
		{"history", `{"action":"undo"}`, "false true"},
		{"history", `{"action":"undo"}`, "true true"},
		{"batch", `{"steps":[{"tool":"layer_add","args":{"kind":"pixel"}},{"tool":"document_save","args":{"overwrite":true}}]}`, "false true"},
	} {
		if s.Call(step.tool, step.args); state() != step.want {
			t.Errorf("after %s, modified and own file are %s", step.tool, state())
		}
	}
	s.Refuse(fault.FileExists, "document_save", `{"path":"work.psd"}`)
	s.Refuse(fault.Unsupported, "document_save", `{"path":"work.png"}`)
	s.Refuse(fault.Unsupported, "document_export", `{"path":"flat.psd"}`)
	s.do("document_close", `{}`)
}

func TestADocumentTooWideForPSDNeedsAPSB(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.do("document_create", `{"width":30001,"height":2}`)
	if refusal := s.Refuse(fault.Unsupported, "document_save", `{"path":"wide.psd"}`); !strings.Contains(refusal.Hint, ".psb") {
		t.Error(refusal.Hint)
	}
	if path := s.do("document_save", `{}`).Path; !strings.HasSuffix(path, ".psb") || s.open(path).Width != 30001 {
		t.Errorf("it was saved as %s", path)
	}
}

func TestChangesByAnotherProgramWin(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.compose(8, "rgb", "white")
	s.embellish()
	was := s.layer("title").Text
	s.saveAndReopen("own.psd")
	change := func(name string, edit func(*psd.Layer)) answer {
		s.do("document_close", `{}`)
		s.rewrite("own.psd", func(d *psd.Document) {
			edit(d.Layers[slices.IndexFunc(d.Layers, func(l *psd.Layer) bool { return l.Name == name })])
		})
		return s.open("own.psd")
	}
	change("title", func(l *psd.Layer) { l.Pixels = l.Pixels.Moved(image.Pt(7, -2)) })
	if text := s.layer("title").Text; text == nil || text.X != was.X+7 || text.Y != was.Y-2 {
		t.Errorf("moved text is %+v", text)
	}
	opened := change("title", func(l *psd.Layer) { l.Pixels = pixel.Solid(l.Pixels.Bounds(), l.Pixels.Layout(), pixel.Color{A: 0.5}) })
	if s.layer("title").Kind != host.PixelLayer || !strings.Contains(fmt.Sprint(opened.Notes), "another program") {
		t.Errorf("painted text is %s, with the notes %q", s.layer("title").Kind, opened.Notes)
	}
	change("pale", func(l *psd.Layer) {
		l.Blocks = setting.WithAdjustment(l.Blocks, tone.Adjustment{Kind: tone.Invert}, false)
	})
	if kind := s.layer("pale").Adjustment.Kind; kind != tone.Invert {
		t.Errorf("the changed adjustment is %s", kind)
	}
}

func TestMetadataAndProfileSurviveASave(t *testing.T) {
	t.Parallel()
	exiftool := func(args ...string) string {
		return string(must(exec.CommandContext(t.Context(), testenv.Program(t, "exiftool"), args...).Output()))
	}
	s := newStudio(t)
	s.compose(8, "rgb", "white")
	s.do("document_export", `{"path":"photo.jpg"}`)
	s.do("document_close", `{"discard":true}`)
	profile := testenv.File(t, "/usr/share/color/icc/colord/AdobeRGB1998.icc", "colord-data")
	exiftool("-overwrite_original", "-EXIF:Artist=Studio", "-XMP:Title=Fjörd", "-IPTC:City=Oslo", "-GPSLatitude=59",
		"-XResolution=300", "-YResolution=300", "-ResolutionUnit=inches", "-ICC_Profile<="+profile, s.Path("photo.jpg"))
	s.open("photo.jpg")
	location := func(args string) string {
		result := s.do("document_save", `{"path":"try.psd","overwrite":true%s}`, args)
		found := exiftool("-s3", "-n", "-GPSLatitude", "-City", s.Path("try.psd"))
		if slices.Contains(result.Kept, "location") != (found != "") || slices.Contains(result.Dropped, "location") != (found == "") {
			t.Errorf("the file has %q, and the result keeps %q and drops %q", found, result.Kept, result.Dropped)
		}
		return found
	}
	if found := location("") + location(""); found != "" {
		t.Errorf("a JPEG is saved with %q", found)
	}
	s.do("document_save", `{"path":"first.psd","metadata":"all"}`)
	s.do("document_close", `{}`)
	s.open("first.psd")
	if location("") == "" || location(`,"metadata":"safe"`) != "" {
		t.Error("a PSD does not keep its location until it is told otherwise")
	}
	s.recomposite()
	s.saveAndReopen("second.psd")
	s.do("document_export", `{"path":"last.jpg","metadata":"all"}`)
	tags := []string{"-s3", "-n", "-Artist", "-Title", "-City", "-GPSLatitude", "-ProfileDescription", "-XResolution"}
	want := exiftool(append(tags, s.Path("photo.jpg"))...)
	for _, name := range []string{"second.psd", "last.jpg"} {
		if got := exiftool(append(tags, s.Path(name))...); got != want || strings.Count(got, "\n") != 6 {
			t.Errorf("%s has\n%sand not\n%s", name, got, want)
		}
	}
}

func TestAPSDIsKnownByItsContent(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.compose(8, "rgb", "white")
	look := s.export("")
	s.do("document_save", `{"path":"layers.psd"}`)
	s.do("document_close", `{}`)
	data := must(os.ReadFile(s.Path("layers.psd")))
	s.Put("layers.jpg", data)
	if opened := s.open("layers.jpg"); len(opened.Layers) != 4 {
		t.Errorf("it has %d layers", len(opened.Layers))
	}
	s.do("layer_add", `{"kind":"file","path":"layers.psd"}`)
	if off := s.export("").off(look, 0); off > 0 {
		t.Errorf("placed, %.1f%% of it differs", 100*off)
	}
	if listed := fmt.Sprint(s.Call("files_list", `{}`).JSON); strings.Count(listed, "format:psd") != 2 {
		t.Error(listed)
	}
	s.Put("cut.psd", data[:len(data)/2])
	s.Refuse(fault.FileDamaged, "document_open", `{"path":"cut.psd"}`)
	strict := s.Another(func(settings *config.Settings) { settings.Limits.Layers = 3 })
	strict.Refuse(fault.LimitExceeded, "document_open", `{"path":"layers.psd"}`)
}
