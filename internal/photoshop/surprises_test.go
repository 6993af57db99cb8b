package photoshop_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
)

func TestHandlesOutlastPhotoshopsIDs(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.usersDocument()
	handle := answered("layers", 0, "layer")(s, s.script(`document_info {}`))
	ids := map[int]bool{s.front().Layers[0].ID: true}
	for _, call := range []string{`mask {"action":"create"}`, `photoshop_smart_object {}`, `history {"action":"undo","steps":2}`, `history {"action":"redo","steps":2}`} {
		s.script(call)
		ids[s.front().Layers[0].ID] = true
		equal(t, "the handle after "+call, answered("layers", 0, "layer")(s, s.script(`document_info {}`)), handle)
		equal(t, "the name after "+call, outline(s.front().Layers), "Background")
	}
	equal(t, "the number of ids that Photoshop used", len(ids), 3)
	live := s.script(`photoshop_camera_raw {"clarity":10}` + "\n" + `filter {"kind":"sharpen","radius":1}`)
	equal(t, "the second smart filter", answered("filters", 1, "operation")(s, live), any("unsharpMask"))
}

func TestLookingLeavesNoTrace(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	looked := s.usersDocument()
	untouched := s.snapshot()
	s.script(`preview {}` + "\n" + `history {}` + "\n" + `document_export {}`)
	equal(t, "a document that was only looked at", s.snapshot(), untouched)

	s.script(redInBox + `layer_add {"kind":"group","name":"g","layers":["red"]}` + "\n" + selectBox + addEmpty + `history {"action":"undo"}`)
	s.usersDocument()
	before := s.snapshot()
	for _, call := range [][2]string{
		{"preview", `"layer":"g"`}, {"preview", `"layer":"red","mask":true`}, {"preview", `"before":2`}, {"preview", `"selection":true`},
		{"measure", `"layer":"red"`}, {"document_export", `"layer":"red"`}, {"document_save", `"path":"copy.psd"`},
	} {
		s.Call(call[0], fmt.Sprintf(`{"document":%q,%s}`, looked, call[1]))
		equal(t, fmt.Sprint("Photoshop after ", call), s.snapshot(), before)
	}
}

func TestOneBatchEditsTwoDocuments(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	first, second := s.usersDocument(), s.usersDocument()
	front := s.front().ID
	steps := fmt.Sprintf(`{"tool":"layer_add","args":{"document":%q,"name":"b"}},{"tool":"adjust","args":{"document":%q,"kind":"invert"}}`, second, first)
	layers := func() string {
		return outline(s.inside().Documents[0].Layers) + ", " + outline(s.inside().Documents[1].Layers)
	}
	s.Refuse(fault.LayerNotFound, "batch", `{"steps":[`+steps+`,{"tool":"document_create","args":{"width":4,"height":4,"host":"photoshop"}},{"tool":"layer_delete","args":{"layer":"none"}}]}`)
	equal(t, "after a failure", fmt.Sprint(layers(), len(s.inside().Documents)), "Background, Background2")
	s.Call("batch", `{"steps":[`+steps+`]}`)
	equal(t, "after a success", layers(), "Invert Background, b Background")
	equal(t, "the document in front", s.front().ID, front)
}

func TestAdjustmentsReadBackAsTheCanvasHasThem(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	inPhotoshop, onCanvas := s.usersDocument(), s.Call("document_create", `{"width":4,"height":4}`).JSON["document"]
	for _, settings := range [][]string{
		{`"kind":"curves","points":[[0,10],[90,120],[255,250]]`, `"kind":"curves","channel":"green","points":[[0,0],[255,200]]`},
		{`"kind":"levels","input_black":10,"gamma":1.5`, `"kind":"levels","channel":"blue","output_white":200`},
		{`"kind":"brightness_contrast","brightness":10`, `"kind":"brightness_contrast","contrast":20`},
		{`"kind":"exposure","exposure":20,"gamma":1.2`, `"kind":"exposure","exposure":-1,"offset":0.1`},
		{`"kind":"hue_saturation","hue":-40`, `"kind":"hue_saturation","hues":"blues","saturation":9`, `"kind":"hue_saturation","colorize":true`},
		{`"kind":"vibrance","vibrance":10`, `"kind":"vibrance","saturation":-5`},
		{`"kind":"color_balance","shadows":[1,2,3]`, `"kind":"color_balance","highlights":[4,5,6],"preserve_luminosity":false`},
		{`"kind":"desaturate"`, `"kind":"desaturate","method":"luminosity"`},
		{`"kind":"invert"`}, {`"kind":"threshold","threshold":90`}, {`"kind":"posterize"`, `"kind":"posterize","steps":7`},
		{`"kind":"gradient_map","colors":["blue","red","white"]`},
	} {
		layers := map[any]any{inPhotoshop: "root", onCanvas: "root"}
		for _, given := range settings {
			got := map[any]string{}
			for document, layer := range layers {
				a := s.Call("adjust", fmt.Sprintf(`{"document":%q,"layer":%q,%s}`, document, layer, given)).JSON
				if layers[document] = a["layer"]; layer != "root" {
					equal(t, "the handle", a["layer"], layer)
				}
				got[document] = string(command.JSON([]any{a["adjustment"], a["mask"], a["name"]}))
			}
			equal(t, given, got[inPhotoshop], got[onCanvas])
		}
	}
}

func TestTextReadsBackAtAnyResolution(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.user(nil, "create", `"name":"Print","width":90,"height":70,"resolution":300`)
	a := s.script(`text {"text":"a\nb","x":7,"y":9,"size":20,"font":"DejaVuSans-Bold","color":"teal","line_height":1.5,"letter_spacing":2,"align":"right"}`)
	want := `{"align":"right","bold":true,"color":"#008080","face":"DejaVuSans-Bold","font":"DejaVu Sans","letter_spacing":2,"line_height":1.5,"size":20,"text":"a\nb","x":7,"y":9}`
	equal(t, "the text", string(command.JSON(a.JSON["text"])), want)
	equal(t, "changed", s.script(fmt.Sprintf(`text {"layer":%q,"size":20,"color":"teal"}`, a.JSON["layer"])).JSON["changed"], any(false))
	equal(t, "the face", answered("text", "face")(s, s.script(fmt.Sprintf(`text {"layer":%q,"bold":false}`, a.JSON["layer"]))), any("DejaVuSans"))
}

func TestARestoreLosesNothing(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.usersDocument()
	after := s.script(addRed + `history {"action":"restore","name":"opened"}` + "\n" + addEmpty + `history {"action":"undo"}`)
	equal(t, "after undoing the edit that followed", fmt.Sprint(outline(s.front().Layers), after.JSON["redo"]), "Background[layer_add pixel]")
	s.script(`history {"action":"restore","name":"before restore 1"}`)
	equal(t, "the layers", outline(s.front().Layers), "red Background")
}

func TestAProfileAndMetadataSurvive(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	linear, err := icc.FromPrimaries(icc.SRGBPrimaries(), 1)
	must(t, err)
	var file bytes.Buffer
	m := pixel.Solid(image.Rect(0, 0, 4, 4), pixel.Layout{Depth: pixel.Depth8}, pixel.Color{A: 1})
	_, err = codec.Encode(t.Context(), &file, m, codec.Options{Format: codec.PNG, Profile: linear.Bytes(), Metadata: codec.Metadata{Resolution: codec.Resolution{X: 300, Y: 300}}})
	must(t, err)
	s.Put("linear.png", file.Bytes())
	equal(t, "the profile", s.Call("document_open", `{"path":"linear.png","host":"photoshop"}`).JSON["profile"], any(linear.Description()))
	s.script(`layer_add {"color":"#808080"}` + "\n" + `document_export {"path":"out.png"}`)
	equal(t, "sRGB's middle grey in linear light", s.pixel(0, 0), color.NRGBA{55, 55, 55, 255})
	data := s.file("out.png")
	out, err := codec.Decode(t.Context(), bytes.NewReader(data), int64(len(data)), func(codec.Header) error { return nil })
	must(t, err)
	equal(t, "whether the export has the profile", bytes.Equal(out.Profile, linear.Bytes()), true)
	equal(t, "its resolution", int(out.Metadata.Resolution.X+0.5), 300)
}

func TestASmallPreviewOfPartOfTheCanvas(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.Call("document_create", `{"width":256,"height":128,"background":"transparent","depth":16,"host":"photoshop"}`)
	a := s.script(`select {"shape":"rectangle","x":128,"y":64}
		paint {"kind":"fill","color":"red"}
		preview {"max_size":32,"background":"blue"}`)
	m, err := png.Decode(bytes.NewReader(a.Images[0].Data))
	must(t, err)
	for at, want := range map[image.Point]string{{31, 15}: red, {20, 12}: red, {12, 12}: "{0 0 255 255}", {31, 3}: "{0 0 255 255}"} {
		equal(t, fmt.Sprint("the pixel at ", at), fmt.Sprint(color.NRGBAModel.Convert(m.At(at.X, at.Y))), want)
	}
}

func TestTheRoundTripsDoNotGrowWithTheLayers(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	s.usersDocument()
	trips := func() int {
		var calls []string
		s.user(nil, "calls", "")
		s.Call("document_info", `{}`)
		s.user(&calls, "calls", "")
		// The plug-in dials its other ports on a timer, whatever else it is doing.
		return len(slices.DeleteFunc(calls, func(call string) bool {
			return strings.HasPrefix(call, "WebSocket.") || strings.HasPrefix(call, "crypto.")
		}))
	}
	s.script(addEmpty)
	few := trips()
	id := s.front().ID
	for range 200 {
		s.user(nil, "edit", `"document":%d`, id)
	}
	equal(t, "calls into Photoshop for 202 layers", trips(), few)
}
