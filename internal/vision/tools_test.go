package vision_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"os"
	"strings"
	"testing"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/config"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/gimp/gimptest"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/testenv"
	"github.com/easel/easel/internal/vision/onnx"
	"github.com/easel/easel/internal/vision/visiontest"
	"github.com/easel/easel/internal/vision/worker"
	"github.com/easel/easel/internal/vision/worker/workertest"
)

func TestOnEveryHost(t *testing.T) {
	for _, name := range []string{"canvas", "gimp_headless"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			model, _ := withModel(t, worker.Words)
			changes := []func(*config.Settings){model}
			if name != "canvas" {
				changes = append(changes, gimptest.Headless(t))
			}
			s := newStudio(t, changes...)
			s.host = name
			isolates(s)
			isolatesAtEveryDepth(s)
			separates(s)
			resamplingOpensNoSeam(s)
			correctingTheMaskShowsThePicture(s)
			correctingAMaskKeepsPaint(s)
			keepsWhatTheLayerHas(s)
			staysClipped(s)
		})
	}
}

func (s studio) checkCutOut(what string, scene visiontest.Scene) {
	s.t.Helper()
	cut := s.export("")
	if got := scene.IoU(func(x, y int) float64 { return float64(cut.NRGBAAt(x, y).A) / 255 }); got < 0.97 {
		s.t.Errorf("%s: IoU %.4f", what, got)
	}
}

func isolates(s studio) {
	scene := visiontest.Plain(s.t, 7, image.Pt(480, 360))
	s.open(scene.Picture)
	s.Call("select", `{"shape":"rectangle","width":9,"height":9}`)
	before := s.state()
	a := s.ask("isolate_subject", `{"preview":true}`)
	expect(s.t, "the strategy", a.Strategy, "background")
	expect(s.t, "previews", a.pictures, 1)
	expect(s.t, "the selection", a.Selection.Rectangle(), image.Rect(0, 0, 9, 9))
	s.checkCutOut(scene.Name, scene)
	cut := s.export("")
	var fringe, weight float64
	for i := 0; i < len(cut.Pix); i += 4 {
		if alpha := float64(cut.Pix[i+3]); alpha > 0 && alpha < 255 && scene.Truth.Pix[i+3] > 0 {
			fringe, weight = fringe+alpha*(float64(cut.Pix[i])-float64(scene.Truth.Pix[i])), weight+alpha
		}
	}
	if weight == 0 || fringe/weight > 15 {
		s.t.Errorf("the edge is %.1f tones nearer to the white background than it should be", fringe/weight)
	}
	expect(s.t, "the source is untouched", bytes.Equal(s.export(fmt.Sprintf(`,"layer":%q`, a.Source)).Pix, scene.Picture.Pix), true)
	s.Call("history", `{"action":"undo"}`)
	expect(s.t, "after one undo", s.state(), before)
}

func isolatesAtEveryDepth(s studio) {
	scene := visiontest.Plain(s.t, 0, image.Pt(320, 240))
	bounds := scene.Picture.Rect
	for want, m := range map[string]draw.Image{"8 gray": image.NewGray(bounds), "16 gray": image.NewGray16(bounds), "16 rgb": image.NewRGBA64(bounds)} {
		draw.Draw(m, bounds, scene.Picture, image.Point{}, draw.Src)
		s.open(m)
		s.Call("isolate_subject", `{}`)
		s.checkCutOut(want, scene)
		info := s.Call("document_info", `{}`).JSON
		expect(s.t, "the mode", fmt.Sprint(info["depth"], " ", info["mode"]), want)
	}
}

func separates(s studio) {
	s.open(blocks(white))
	s.Call("filter", `{"kind":"gaussian_blur","radius":0.7}`)
	s.Call("layer_add", `{"kind":"stamp"}`)
	s.Call("layer_delete", `{"layer":"`+s.Call("document_info", `{}`).JSON["layers"].([]any)[1].(map[string]any)["layer"].(string)+`"}`)
	before := s.state()
	a := s.ask("separate_layers", `{"prompts":["red","blue","blue again"]}`)
	var names []string
	union := make([]uint8, 200*150)
	for _, thing := range a.Things {
		names = append(names, thing.Name)
		mask := s.maskOf(thing.Layer)
		for i := range union {
			union[i] = max(union[i], mask.Pix[4*i])
		}
	}
	expect(s.t, "the layers", strings.Join(names, ","), "red,red 2,blue,blue again")
	if len(a.Overlaps) != 1 || a.Overlaps[0].Layers != [2]string{a.Things[2].Layer, a.Things[3].Layer} || a.Overlaps[0].Area != a.Things[2].Area {
		s.t.Errorf("the overlaps are %+v", a.Overlaps)
	}
	background, stack, partial := s.maskOf(a.Background), s.export(""), 0
	for i, covered := range union {
		if (background.Pix[4*i] == 0) != (covered == 255) || stack.Pix[4*i+3] != 255 {
			s.t.Fatalf("pixel %d has %d in the things, %d in the background and %d in all", i, covered, background.Pix[4*i], stack.Pix[4*i+3])
		}
		if covered%255 != 0 {
			partial++
		}
	}
	expect(s.t, "some pixels are partial", partial > 100, true)
	layers := s.Call("document_info", `{}`).JSON["layers"].([]any)
	expect(s.t, "layers in the group", len(layers[0].(map[string]any)["layers"].([]any)), 5)
	expect(s.t, "the source is visible", layers[1].(map[string]any)["visible"], any(false))
	s.Call("history", `{"action":"undo"}`)
	expect(s.t, "after one undo", s.state(), before)
}

func resamplingOpensNoSeam(s studio) {
	s.open(visiontest.Plain(s.t, 7, image.Pt(240, 180)).Picture)
	s.Call("select", `{"shape":"rectangle","width":9,"height":9}`)
	s.Call("separate_layers", `{}`)
	group := s.Call("document_info", `{}`).JSON["layers"].([]any)[0].(map[string]any)["layer"]
	for tool, args := range map[string]string{
		"document_resize": `{"width":111}`, "document_rotate": `{"degrees":4,"crop":true}`, "layer_transform": fmt.Sprintf(`{"layer":%q,"scale":1.7}`, group),
	} {
		before := s.state()
		s.Call(tool, args)
		expect(s.t, "opaque after "+tool, s.export("").Opaque(), true)
		s.Call("history", `{"action":"undo"}`)
		expect(s.t, "after one undo of "+tool, s.state(), before)
	}
	s.Call("layer_transform", `{"layer":"Subject","move":{"x":30}}`)
	expect(s.t, "opaque where the subject was", s.export("").Opaque(), false)
	s.Call("document_resize", `{"width":111}`)
	expect(s.t, "opaque there after a resize", s.export("").Opaque(), false)
}

func correctingTheMaskShowsThePicture(s studio) {
	scene := visiontest.Plain(s.t, 7, image.Pt(480, 360))
	const everywhere = `{"layer":"Subject","action":"dab","x":240,"y":180,"radius":400,"hardness":100,`
	for tool, first := range map[string]string{"isolate_subject": `"mode":"hide"}`, "separate_layers": `"strength":40}`} {
		s.open(scene.Picture)
		s.Call(tool, `{}`)
		s.Call("mask", everywhere+first)
		s.Call("mask", everywhere+`"mode":"reveal"}`)
		expect(s.t, tool+": all revealed is the picture", bytes.Equal(s.export("").Pix, scene.Picture.Pix), true)
	}
	s.open(scene.Picture)
	s.Call("isolate_subject", `{}`)
	s.Call("layer_add", `{"color":"blue","position":"down"}`)
	s.Call("document_crop", `{"x":7,"y":5}`)
	s.Call("mask", everywhere+`"mode":"reveal"}`)
	want := filled(image.Pt(473, 355), red, nil)
	draw.Draw(want, want.Rect, scene.Picture, image.Pt(7, 5), draw.Src)
	expect(s.t, "after a crop, and over a new background", bytes.Equal(s.export("").Pix, want.Pix), true)
}

// Paint that lies only where the mask is partial looks just like a rim.
func correctingAMaskKeepsPaint(s studio) {
	const reveal = `{"action":"dab","x":100,"y":75,"radius":200,"hardness":100}`
	for what, prepare := range map[string]string{
		"a cut-out":    `{"tool":"isolate_subject"}`,
		"a plain copy": `{"tool":"layer_update","args":{"visible":false}}, {"tool":"layer_duplicate"}, {"tool":"layer_update","args":{"name":"Subject","visible":true}}`,
	} {
		s.open(blocks(white))
		s.Call("batch", `{"steps":[`+prepare+`,
			{"tool":"mask","args":{"action":"dab","mode":"hide","x":50,"y":45,"radius":15,"strength":50}},
			{"tool":"paint","args":{"kind":"dab","layer":"Subject","color":"blue","x":50,"y":45,"radius":4,"strength":100,"hardness":100}}]}`)
		s.Call("mask", reveal)
		expect(s.t, "the paint on "+what, s.export("").NRGBAAt(50, 45), blue)
	}
}

func keepsWhatTheLayerHas(s studio) {
	for _, tool := range []string{"isolate_subject", "separate_layers"} {
		s.open(blocks(white))
		source := s.ask("layer_update", `{"name":"Photo"}`).Layer
		s.Call("select", `{"shape":"rectangle","height":90}`)
		s.Call("mask", `{"action":"create"}`)
		s.Call("select", `{"shape":"none"}`)
		s.Call("layer_add", `{"color":"lime"}`)
		s.Call("layer_update", `{"clipped":true}`)
		s.Call(tool, fmt.Sprintf(`{"layer":%q}`, source))
		m := s.export("")
		expect(s.t, tool+": the clipped layer shows", m.NRGBAAt(50, 50), color.NRGBA{0, 255, 0, 255})
		expect(s.t, tool+": what the mask hid", m.NRGBAAt(100, 115).A, 0)
		expect(s.t, tool+": the background shows", m.NRGBAAt(5, 5).A == 255, tool == "separate_layers")
	}
}

func staysClipped(s studio) {
	for tool, behind := range map[string]color.NRGBA{"isolate_subject": {0, 255, 0, 255}, "separate_layers": white} {
		s.open(blocks(white))
		source := s.ask("layer_update", `{"name":"Photo"}`).Layer
		s.Call("select", `{"shape":"rectangle","height":90}`)
		s.Call("layer_add", `{"position":"bottom"}`)
		s.Call("paint", `{"kind":"fill","color":"lime","layer":"Layer"}`)
		s.Call("layer_update", fmt.Sprintf(`{"layer":%q,"clipped":true}`, source))
		s.Call(tool, fmt.Sprintf(`{"layer":%q}`, source))
		m := s.export("")
		expect(s.t, tool+": the subject on the base", m.NRGBAAt(50, 50), red)
		expect(s.t, tool+": the background on the base", m.NRGBAAt(5, 5), behind)
		expect(s.t, tool+": the subject off the base", m.NRGBAAt(100, 115).A, 0)
	}
}

func TestAProfileDoesNotShiftTheRim(t *testing.T) {
	profile, err := os.ReadFile(testenv.File(t, "/usr/share/color/icc/colord/AdobeRGB1998.icc", "colord-data"))
	if err != nil {
		t.Fatal(err)
	}
	picture, s := visiontest.Plain(t, 2, image.Pt(240, 180)).Image(t, pixel.Layout{Depth: pixel.Depth8}), newStudio(t)
	var cut [2][]byte
	for i, tag := range [][]byte{nil, profile} {
		var file bytes.Buffer
		if _, err := codec.Encode(t.Context(), &file, picture, codec.Options{Format: codec.PNG, Profile: tag}); err != nil {
			t.Fatal(err)
		}
		s.openFile("in.png", file.Bytes())
		s.Call("isolate_subject", `{}`)
		cut[i] = s.export("").Pix
	}
	expect(t, "the same samples", bytes.Equal(cut[0], cut[1]), true)
}

func TestSegmentChangesNothing(t *testing.T) {
	model, log := withModel(t)
	s := newStudio(t, model)
	s.open(blocks(white))
	before := s.state()
	a := s.ask("segment", `{"prompt":"red"}`)
	expect(t, "the method", a.Strategy+" "+a.Model, "model "+workertest.Model)
	expect(t, "overlays", a.pictures, 1)
	areas := map[image.Rectangle]int{}
	for _, c := range a.Candidates {
		areas[c.Box.Rectangle()] = c.Area
	}
	expect(t, "the candidates", fmt.Sprint(areas), fmt.Sprint(map[image.Rectangle]int{block1: 3000, block2: 1600}))
	expect(t, "at a point", s.ask("segment", `{"points":[[100,110]]}`).Candidates[0].Box.Rectangle(), block3)
	expect(t, "the worker saw", strings.Join(log(), " "), "start picture segment segment")
	expect(t, "the document", s.state(), before)
	expect(t, "modified", s.Call("document_info", `{}`).JSON["modified"], any(false))
}

func TestIsolatingTakesAllInstances(t *testing.T) {
	model, _ := withModel(t)
	s := newStudio(t, model)
	s.open(blocks(white))
	a := s.ask("isolate_subject", `{"prompt":" red "}`)
	expect(t, "the layer", fmt.Sprint(a.Name, " ", a.Box.Rectangle(), a.Area), fmt.Sprint("red ", block1.Union(block2), 4600))
}

func TestPartialValuesStayOnlyWhereTheyAreMeant(t *testing.T) {
	for _, c := range []struct {
		args  string
		slope float64
		want  uint8
	}{{`{}`, 0, 128}, {`{"prompt":"yellow"}`, 0, 255}, {`{"prompt":"yellow"}`, 1, 128}, {`{"points":[[100,110]]}`, 1, 255}} {
		model, _ := withModel(t)
		s := newStudio(t, model, func(s *config.Settings) { s.Vision.Slope = c.slope })
		s.open(filled(image.Pt(200, 150), white, map[image.Rectangle]color.Color{block1: red, block3: color.NRGBA{255, 255, 0, 255}}))
		s.Call("isolate_subject", c.args)
		expect(t, fmt.Sprint(c.args, " at a slope of ", c.slope), s.export("").NRGBAAt(100, 115), color.NRGBA{255, 255, 0, c.want})
	}
}

func TestNotesTellOfSurprises(t *testing.T) {
	s := newStudio(t)
	for _, c := range []struct{ tool, args, want string }{
		{"layer_transform", `{"move":[10,0]}`, "on the canvas"},
		{"layer_style", `{"kind":"stroke","size":2,"color":"lime"}`, "its style"},
	} {
		s.open(blocks(white))
		s.Call(c.tool, c.args)
		if notes := s.ask("separate_layers", `{}`).Notes; len(notes) != 2 || !strings.Contains(notes[1], c.want) {
			t.Errorf("after %s, the notes are %q", c.tool, notes)
		}
	}
}

func TestAGroupCanBeTheSource(t *testing.T) {
	s := newStudio(t)
	s.open(blocks(white))
	s.Call("layer_add", `{"kind":"group","layers":["`+s.ask("layer_update", `{"name":"Photo"}`).Layer+`"]}`)
	s.Call("isolate_subject", `{}`)
	m := s.export("")
	expect(t, "on and off the subject", [2]uint8{m.NRGBAAt(50, 50).A, m.NRGBAAt(5, 5).A}, [2]uint8{255, 0})
	s.Call("layer_add", `{}`)
	s.Refuse(fault.SubjectNotFound, "isolate_subject", `{}`)
}

func TestChoosingAStrategy(t *testing.T) {
	const box = `"box":{"x":10,"y":10,"width":80,"height":70}`
	model, _ := withModel(t, worker.Box)
	s := newStudio(t, model)
	s.open(blocks(white))
	for args, want := range map[string]string{
		`{}`: "background", `{` + box + `}`: "model", `{"strategy":"background",` + box + `}`: "background",
		`{"strategy":"graph_cut",` + box + `}`: "graph_cut", `{"points":[[30,30]],` + box + `}`: "background",
	} {
		expect(t, args, s.ask("segment", args).Strategy, want)
	}
	s.Refuse(fault.ModelUnavailable, "segment", `{"strategy":"model"}`)

	unpermitted, log := withModel(t)
	s = newStudio(t, unpermitted, func(s *config.Settings) { s.Allow = []config.Level{config.Read, config.Edit} })
	s.open(blocks(white))
	s.Refuse(fault.PermissionDenied, "segment", `{"prompt":"red"}`)
	expect(t, "without external", s.ask("isolate_subject", `{}`).Strategy, "background")
	expect(t, "workers started", len(log()), 0)
}

func TestAPoorResultSaysWhyNoModelWasTried(t *testing.T) {
	if err := onnx.Supported(); err != nil {
		t.Skip(err)
	}
	s := newStudio(t)
	s.open(visiontest.Busy(t, 0, image.Pt(240, 180)).Picture)
	unpermitted := studio{s.Another(func(s *config.Settings) { s.Allow = []config.Level{config.Read} }), t, s.host}
	const box = `"box":{"x":40,"y":20,"width":160,"height":140}`
	for said, want := range map[string]string{
		s.Refuse(fault.SubjectNotFound, "segment", `{}`).Hint:           "is installed. Ask the user to run: easel models pull birefnet",
		s.ask("segment", `{`+box+`}`).Notes[0]:                          "is installed. Ask the user to run: easel models pull sam2",
		unpermitted.Refuse(fault.SubjectNotFound, "segment", `{}`).Hint: `needs the level "external"`,
	} {
		if !strings.Contains(said, want) {
			t.Errorf("%q lacks %q", said, want)
		}
	}
	expect(t, "talk of a model when none was wanted", strings.Contains(s.ask("segment", `{"strategy":"graph_cut",`+box+`}`).Notes[0], "model"), false)
}

func TestShouldersThatFillTheFrame(t *testing.T) {
	s, head, shoulders := newStudio(t), image.Rect(70, 20, 130, 80), image.Rect(0, 80, 200, 150)
	s.open(filled(image.Pt(200, 150), white, map[image.Rectangle]color.Color{head: red, shoulders: blue}))
	if hint := s.Refuse(fault.SubjectNotFound, "isolate_subject", `{}`).Hint; !strings.Contains(hint, "the strategy background") {
		t.Errorf("the hint is %q", hint)
	}
	expect(t, "the area", s.ask("isolate_subject", `{"strategy":"background"}`).Area, 60*60+200*70)
}

func TestSelectingAndCroppingAroundTheSubject(t *testing.T) {
	s := newStudio(t)
	for _, behind := range []color.Color{white, color.Transparent} {
		s.open(blocks(behind))
		expect(t, "the selection", s.ask("select", `{"shape":"subject"}`).Selection.Rectangle(), image.Rect(20, 20, 160, 130))
		a := s.ask("document_crop", `{"subject":true,"margin":20,"aspect":"1:1"}`)
		expect(t, "the crop", image.Pt(a.Width, a.Height), image.Pt(196, 196))
		expect(t, "the subject in it", a.Selection.Rectangle(), image.Rect(28, 43, 168, 153))
	}
	s.Refuse(fault.InvalidArgument, "document_crop", `{"margin":5}`)
	s.Refuse(fault.InvalidArgument, "document_crop", `{"subject":true,"width":5}`)
}

func TestACropToAnAspectAddsNoEmptySpaceToAPhotograph(t *testing.T) {
	s := newStudio(t)
	for _, c := range []struct {
		subject image.Rectangle
		behind  color.Color
		aspect  string
		want    image.Rectangle
		cuts    bool
	}{
		{image.Rect(90, 50, 130, 90), white, "1:1", image.Rect(35, 0, 185, 150), false},
		{image.Rect(10, 10, 50, 50), white, "2:1", image.Rect(0, 0, 200, 100), false},
		{image.Rect(150, 100, 190, 140), white, "1:1", image.Rect(50, 0, 200, 150), false},
		{image.Rect(80, 15, 120, 135), white, "2:1", image.Rect(0, 15, 200, 115), true},
		{image.Rect(80, 15, 120, 135), color.Transparent, "2:1", image.Rect(-20, 15, 220, 135), false},
	} {
		s.open(filled(image.Pt(200, 150), c.behind, map[image.Rectangle]color.Color{c.subject: red}))
		s.Call("select", `{"shape":"subject"}`)
		a := s.ask("document_crop", fmt.Sprintf(`{"subject":true,"aspect":%q}`, c.aspect))
		expect(t, fmt.Sprint("the size around ", c.subject), image.Pt(a.Width, a.Height), c.want.Size())
		expect(t, "the subject's corner", a.Selection.Rectangle().Min, c.subject.Min.Sub(c.want.Min))
		expect(t, "it tells of a cut", strings.Contains(fmt.Sprint(a.Notes), "cuts into"), c.cuts)
	}
}

func TestSeparatingByBoxesNeedsNoModel(t *testing.T) {
	s := newStudio(t)
	s.open(blocks(white))
	const first = `{"name":"fox","box":{"x":10,"y":10,"width":80,"height":70}}`
	failure := s.Refuse(fault.OutOfRange, "separate_layers", `{"things":[`+first+`,{"points":[[900,1]]}]}`)
	expect(t, "the failure names its thing", strings.HasPrefix(failure.Message, "thing 2: "), true)
	a := s.ask("separate_layers", `{"things":[`+first+`,{"box":{"x":50,"y":90,"width":120,"height":50}},
		{"name":"pair","box":{"x":10,"y":10,"width":150,"height":70}}]}`)
	var found []string
	for _, thing := range a.Things {
		found = append(found, fmt.Sprint(thing.Name, " ", thing.Area))
	}
	expect(t, "the things", strings.Join(found, ", "), "fox 3000, Subject 3000, pair 4600")
	expect(t, "the overlaps", fmt.Sprint(a.Overlaps), fmt.Sprintf("[{[%s %s] 3000}]", a.Things[0].Layer, a.Things[2].Layer))
	expect(t, "the picture is as it was", bytes.Equal(s.export("").Pix, blocks(white).Pix), true)
}

func TestTransparency(t *testing.T) {
	s := newStudio(t)
	cut := visiontest.Plain(t, 1, image.Pt(200, 150)).Truth
	s.open(cut)
	a := s.ask("isolate_subject", `{}`)
	expect(t, "a cut-out", a.Strategy, "transparency")
	expect(t, "it says that nothing was removed", strings.Contains(a.Notes[0], "already cut out"), true)
	for i, m := 3, s.export(""); i < len(m.Pix); i += 4 {
		if m.Pix[i] != cut.Pix[i] {
			t.Fatalf("an alpha of %d became %d", cut.Pix[i], m.Pix[i])
		}
	}
	s.open(blocks(white))
	s.Call("document_crop", `{"x":-50,"y":-40,"width":300,"height":230}`)
	expect(t, "a photograph on a larger canvas", s.ask("isolate_subject", `{}`).Box.Rectangle(), image.Rect(70, 60, 210, 170))
	s.open(filled(image.Pt(200, 150), color.Transparent, map[image.Rectangle]color.Color{block1: red}))
	expect(t, "a cut-out rectangle", s.ask("segment", `{}`).Candidates[0].Box.Rectangle(), block1)
	s.open(filled(image.Pt(50, 50), color.Transparent, nil))
	s.Refuse(fault.SubjectNotFound, "isolate_subject", `{}`)
}

func TestRefusalsChangeNothing(t *testing.T) {
	s := newStudio(t)
	s.open(visiontest.Busy(t, 0, image.Pt(240, 180)).Picture)
	before := s.state()
	if hint := s.Refuse(fault.SubjectNotFound, "isolate_subject", `{}`).Hint; !strings.Contains(hint, "box") {
		t.Errorf("the hint is %q", hint)
	}
	s.Refuse(fault.SubjectNotFound, "select", `{"shape":"subject"}`)
	s.Refuse(fault.ModelUnavailable, "isolate_subject", `{"prompt":"the fox"}`)
	if hint := s.Refuse(fault.ModelUnavailable, "separate_layers", `{"prompts":["the fox"]}`).Hint; !strings.Contains(hint, "box") {
		t.Errorf("with no model, the hint is %q", hint)
	}
	if hint := s.Refuse(fault.SubjectNotFound, "document_crop", `{"subject":true}`).Hint; !strings.Contains(hint, "x and y") {
		t.Errorf("for a crop, the hint is %q", hint)
	}
	s.Refuse(fault.InvalidArgument, "separate_layers", `{"things":[{"name":"the fox"}]}`)
	s.Refuse(fault.LimitExceeded, "separate_layers", `{"things":[`+strings.Repeat(`{"points":[[1,1]]},`, 23)+`{"points":[[1,1]]}]}`)
	s.Refuse(fault.InvalidArgument, "isolate_subject", `{"prompt":"the fox","strategy":"background"}`)
	s.Refuse(fault.InvalidArgument, "isolate_subject", `{"strategy":"graph_cut"}`)
	s.Refuse(fault.OutOfRange, "segment", `{"points":[[240,1]]}`)
	s.Refuse(fault.OutOfRange, "segment", `{"box":{"x":5,"y":5}}`)
	s.Refuse(fault.OutOfRange, "segment", `{"box":{"x":500,"y":5,"width":5,"height":5}}`)
	s.Refuse(fault.LimitExceeded, "segment", `{"points":[`+strings.Repeat(`[1,1],`, 64)+`[1,1]]}`)
	expect(t, "the document", s.state(), before)
}

func TestSeparatingFailsAsAWhole(t *testing.T) {
	model, _ := withModel(t)
	s := newStudio(t, model)
	dots := map[image.Rectangle]color.Color{}
	for n := range 24 {
		dots[image.Rect(8, 8, 24, 24).Add(image.Pt(n%6, n/6).Mul(30))] = []color.Color{red, blue}[n%2]
	}
	s.open(filled(image.Pt(200, 150), white, dots))
	before := s.state()
	s.Refuse(fault.LimitExceeded, "separate_layers", `{"prompts":["red","blue"]}`)
	s.Refuse(fault.LimitExceeded, "separate_layers", `{"prompts":["1","2","3","4","5","6","7","8","9"]}`)
	s.Refuse(fault.InvalidArgument, "separate_layers", `{"prompts":["red","Red "]}`)
	s.Refuse(fault.InvalidArgument, "separate_layers", `{"prompts":["red"," "]}`)
	s.Refuse(fault.SubjectNotFound, "separate_layers", `{"prompts":["red","lime"]}`)
	s.Refuse(fault.ProgramFailed, "separate_layers", `{"prompts":["red","`+workertest.Die+`"]}`)
	expect(t, "the document", s.state(), before)
	expect(t, "instances afterwards", len(s.ask("separate_layers", `{"prompts":["red"]}`).Things), 12)
}

func (s studio) openPhoto(name string) {
	s.t.Helper()
	data, err := os.ReadFile(testenv.Corpus(s.t, "photos/"+name+".jpg"))
	if err != nil {
		s.t.Fatal(err)
	}
	s.openFile(name+".jpg", data)
}

// The places were picked by eye: highlights and white wool on the subject, and shadows and gaps off it.
func TestPhotographs(t *testing.T) {
	for name, c := range map[string]struct {
		args    string
		on, off []image.Point
	}{
		"pepper": {`{}`, []image.Point{{240, 1050}, {555, 500}, {1205, 1560}, {780, 330}}, []image.Point{{720, 460}, {100, 1300}, {930, 1800}}},
		"toy": {
			`{}`, []image.Point{{520, 60}, {420, 140}, {340, 300}, {400, 490}, {620, 175}, {1080, 838}, {320, 835}, {462, 1070}},
			[]image.Point{{420, 580}, {410, 1115}, {850, 1150}, {640, 60}, {1250, 870}, {952, 970}},
		},
		"jetty": {`{"box":{"x":880,"y":590,"width":320,"height":380}}`, []image.Point{{1025, 660}, {1030, 850}, {950, 830}}, []image.Point{{920, 650}, {1160, 880}}},
		"van":   {}, "beach-hut": {}, "palms": {}, "bridge": {}, "tulips": {},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newStudio(t)
			if s.openPhoto(name); c.args != `{}` {
				s.Refuse(fault.SubjectNotFound, "isolate_subject", `{}`)
			}
			if c.args == "" {
				return
			}
			a := s.ask("isolate_subject", c.args)
			expect(t, "it asks for a look", strings.Contains(a.Notes[0], "look at it"), name != "pepper")
			mask := s.maskOf(a.Layer)
			for want, places := range map[uint8][]image.Point{255: c.on, 0: c.off} {
				for _, at := range places {
					expect(t, fmt.Sprint("the mask at ", at), mask.NRGBAAt(at.X, at.Y).R, want)
				}
			}
		})
	}
}

func TestASeparatedPhotographIsStillExportedAsAJPEG(t *testing.T) {
	s := newStudio(t)
	s.openPhoto("toy")
	s.Call("separate_layers", `{}`)
	expect(t, "the format", s.Call("document_export", `{}`).JSON["format"], "jpeg")
}

func TestSeparatedLayersLookAsThePictureDid(t *testing.T) {
	s := newStudio(t)
	s.openPhoto("pepper")
	before := s.export("")
	s.Call("separate_layers", `{}`)
	worst := 0
	for i, after := range s.export("").Pix {
		worst = max(worst, int(max(after, before.Pix[i])-min(after, before.Pix[i])))
	}
	if worst > 24 {
		t.Errorf("a soft edge is off by %d", worst)
	}
}
