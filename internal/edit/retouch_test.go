package edit_test

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

var opaqueWhite = color.NRGBA{255, 255, 255, 255}

func TestBadRetouchingIsRefused(t *testing.T) {
	s := blank(t)
	s.do("layer_add", `{"name":"empty"}`)
	s.do("mask", `{"action":"create"}`)
	s.do("mask", `{"action":"disable"}`)
	s.do("text", `{"text":"Hi","name":"words"}`)
	s.do("mask", `{"action":"create"}`)
	for code, calls := range map[fault.Code][]string{
		fault.InvalidArgument: {
			`select {"shape":"polygon","points":[[0,0],[9,9]]}`, `select {"shape":"polygon","points":[[0,5],[9,5],[20,5]]}`,
			`select {"shape":"color_range"}`, `select {"shape":"color_range","color":"red","tones":"shadows"}`,
			`select {"shape":"load","name":"absent"}`, `select {"shape":"expand","radius":2,"mode":"add"}`,
			`mask {"action":"dab","x":5,"radius":3}`, `mask {"action":"dab","x":5,"y":5}`, `mask {"action":"dab","x":5,"y":5,"radius":3,"mode":"replace"}`,
			`mask {"action":"gradient","start":[4,4],"end":[4,4]}`, `mask {"action":"apply","layer":"words"}`,
			`paint {"kind":"fill"}`, `paint {"kind":"fill","color":"red","radius":3}`, `paint {"kind":"gradient","colors":["red"]}`,
			`paint {"kind":"fill","color":"red","layer":"words"}`, `paint {"kind":"fill","color":"red","layer":"empty","name":"new"}`,
			`paint {"kind":"dodge","x":1,"y":1,"radius":4,"dabs":[{"x":2,"y":2}]}`, `paint {"kind":"heal","x":50,"y":30,"radius":300}`,
			`measure {"kind":"pixel"}`, `measure {"kind":"tilt","bins":4}`, `document_rotate {"flip":"vertical","crop":true}`,
			`preview {"after":1,"before":1}`, `preview {"before":1,"selection":true}`, `preview {"before":2,"after":1,"grid":true}`,
			`document_export {"mask":true,"srgb":true}`, `document_export {"mask":true,"selection":true}`,
		},
		fault.OutOfRange: {
			`select {"shape":"contiguous","x":100}`, `select {"shape":"polygon","points":[[200,0],[300,9],[200,9]]}`,
			`paint {"kind":"burn","radius":4,"dabs":[{"x":2,"y":2},{"x":1e300,"y":2}]}`, `paint {"kind":"heal","x":5,"y":5,"radius":401}`,
			`measure {"kind":"pixel","x":-1,"y":0}`, `measure {"region":[100,0,5,5]}`,
		},
		fault.InvalidState: {
			`select {"shape":"feather","radius":2}`, `select {"shape":"save","name":"a"}`, `select {"shape":"layer_alpha","layer":"empty"}`,
			`select {"shape":"rectangle","mode":"intersect"}`, `select {"shape":"color_range","tones":"shadows","layer":"Background"}`,
			`mask {"action":"invert","layer":"Background"}`, `mask {"action":"apply","layer":"empty"}`,
			`measure {"layer":"empty"}`, `document_export {"selection":true}`, `preview {"before":6}`,
		},
		fault.LimitExceeded: {`paint {"kind":"dodge","radius":1,"dabs":[` + strings.Repeat(`{"x":1,"y":1},`, 1000) + `{"x":1,"y":1}]}`},
	} {
		for _, call := range calls {
			tool, args, _ := strings.Cut(call, " ")
			s.refuse(code, tool, args)
		}
	}
}

func TestASelectionNeverVanishesByAccident(t *testing.T) {
	s := blank(t)
	s.do("select", `{"shape":"rectangle","x":10,"y":10,"width":6,"height":6}`)
	s.refuse(fault.InvalidState, "select", `{"shape":"contract","radius":3}`)
	s.refuse(fault.InvalidState, "select", `{"shape":"rectangle","mode":"subtract"}`)
	s.refuse(fault.InvalidState, "measure", `{"region":[50,50,5,5]}`)
	s.do("select", `{"shape":"all"}`)
	equal(t, "inverting all is noted", s.do("select", `{"shape":"invert"}`).noted("No pixel is selected"), true)
}

func TestPaintJoinsALayerOnlyIfItWouldShowInFull(t *testing.T) {
	s := blank(t)
	dab := func(more string) { s.do("paint", `{"kind":"dab","color":"red","x":9,"y":9,"radius":5%s}`, more) }
	dab("")
	s.do("layer_update", `{"opacity":50}`)
	dab("")
	dab("")
	dab(`,"name":"lips"`)
	dab(`,"name":"Lips"`)
	s.do("paint", `{"kind":"fill","color":"#0000ff20"}`)
	s.do("paint", `{"kind":"fill","color":"#0000ff20"}`)
	equal(t, "the layers", s.stack(), "Fill_2 Fill lips Paint_2 Paint Background")
}

func TestHealingGoesUnderWhatFinishesThePicture(t *testing.T) {
	s := blank(t)
	s.do("paint", `{"kind":"dab","color":"black","x":30,"y":30,"radius":4,"layer":"Background"}`)
	s.do("paint", `{"kind":"burn","x":30,"y":30,"radius":30}`)
	s.do("text", `{"text":"WWW","name":"words","size":30,"x":5,"y":10}`)
	s.do("paint", `{"kind":"heal","x":30,"y":30,"radius":4}`)
	equal(t, "the layers", s.stack(), "words Dodge_and_burn ^Healing Background")
	s.do("layer_add", `{"name":"mine","above":"Healing"}`)
	s.do("paint", `{"kind":"heal","x":30,"y":30,"radius":9,"layer":"mine"}`)
	s.do("paint", `{"kind":"heal","x":33,"y":30,"radius":12,"layer":"mine"}`)
	equal(t, "the text is visible", s.do("document_info", `{}`).Layers[0].Visible, true)
	for _, layer := range []string{"Healing", "mine"} {
		hasColor(t, layer, s.exported(`{"format":"png","layer":"`+layer+`"}`), 30, 30, opaqueWhite)
	}
}

func TestAnEmptyLayerBecomesOneForDodging(t *testing.T) {
	s := blank(t)
	s.do("layer_add", `{"name":"light"}`)
	equal(t, "the blend", s.do("paint", `{"kind":"dodge","x":9,"y":9,"radius":5,"layer":"light"}`).Blend, "overlay")
}

func TestAGradientOnABlackMaskReveals(t *testing.T) {
	s := blank(t)
	s.do("mask", `{"action":"create","from":"black"}`)
	s.do("mask", `{"action":"gradient"}`)
	hasColor(t, "the mask", s.exported(`{"mask":true}`), 50, 15, color.NRGBA{189, 189, 189, 255})
	s.do("select", `{"shape":"layer_mask"}`)
	hasColor(t, "the selection", s.exported(`{"selection":true}`), 50, 15, color.NRGBA{189, 189, 189, 255})
}

func TestRetouchingColoursAreSRGB(t *testing.T) {
	for _, gray := range []bool{false, true} {
		s := newStudio(t)
		var picture image.Image = filled(40, 40, linearGray)
		if gray {
			picture = &image.Gray{Pix: bytes.Repeat([]byte{linearGray.R}, 1600), Stride: 40, Rect: image.Rect(0, 0, 40, 40)}
		}
		s.putTagged("tagged.png", picture, linearProfile(t, gray))
		s.do("document_open", `{"path":"tagged.png"}`)
		s.do("paint", `{"kind":"dab","color":"#808080","x":9,"y":9,"radius":8}`)
		s.do("paint", `{"kind":"heal","x":30,"y":30,"radius":3}`)
		for _, at := range []int{9, 30} {
			got := s.Call("measure", fmt.Sprintf(`{"kind":"pixel","x":%d,"y":%[1]d}`, at)).JSON
			equal(t, "the colour and the sample", []any{got["color"], got["red"]}, []any{"#808080", 55.0})
		}
		s.do("select", `{"shape":"color_range","color":"#808080","fuzziness":0}`)
		equal(t, "the exported selection has a profile", bytes.Contains(s.read(s.do("document_export", `{"selection":true}`).Path), []byte("iCCP")), false)
		equal(t, "still grey", s.do("document_info", `{}`).Mode == "gray", gray)
		s.do("paint", `{"kind":"fill","color":"red","layer":"Background"}`)
		hasColor(t, "red on it", s.previewed(`{}`), 39, 0, red)
	}
}

func TestSixteenBitsAreKept(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":1000,"height":4,"depth":16}`)
	s.do("paint", `{"kind":"gradient","colors":["black","#0a0a0a"],"start":[0,0],"end":[1000,0],"layer":"Background"}`)
	if got := s.Call("measure", `{"kind":"pixel","x":333,"y":0}`).JSON["green"].(float64); got < 3.33 || got > 3.34 {
		t.Errorf("a third of the way to 10 is %v", got)
	}
}

func TestSmallEditsStoreLittle(t *testing.T) {
	s := newStudio(t)
	s.putPNG("large.png", noise(3000, 2000))
	s.do("document_open", `{"path":"large.png"}`)
	s.do("document_crop", `{"x":-400,"y":0}`)
	stored := func() (total int64) {
		err := filepath.Walk(s.Settings.State, func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				total += info.Size()
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return total
	}
	layer, random := stored(), rand.New(rand.NewPCG(1, 1))
	for i := range 20 {
		// The first of these make the layer grow to the left.
		s.do("paint", `{"kind":"dab","color":"red","layer":"Background","radius":8,"x":%d,"y":%d}`, max(390-100*i, 20), random.IntN(2000))
		s.do("mask", `{"action":"dab","mode":"hide","radius":8,"x":%d,"y":%d}`, random.IntN(3000), random.IntN(2000))
	}
	if added := stored() - layer; added > layer/2 {
		t.Errorf("40 dabs stored %d bytes, beside a layer of %d", added, layer)
	}
}

func TestTheSafeCropIsOpaqueAndTight(t *testing.T) {
	s := blank(t)
	for _, degrees := range []float64{0.2, -7, 45, 80, 90, -133, 359} {
		var safe host.Rect
		answer := s.Call("document_rotate", fmt.Sprintf(`{"degrees":%v,"flip":"vertical"}`, degrees)).JSON["safe_crop"].(map[string]any)
		safe.X, safe.Y, safe.Width, safe.Height = int(answer["x"].(float64)), int(answer["y"].(float64)), int(answer["width"].(float64)), int(answer["height"].(float64))
		m := s.exported(`{"format":"png"}`)
		opaque := func(r image.Rectangle) bool {
			return r.In(m.Bounds()) && m.(interface {
				SubImage(image.Rectangle) image.Image
			}).SubImage(r).(interface{ Opaque() bool }).Opaque()
		}
		if !opaque(safe.Rectangle()) || opaque(safe.Rectangle().Inset(-3)) {
			t.Errorf("after %v degrees, the safe crop is %+v", degrees, safe)
		}
		s.do("history", `{"action":"undo"}`)
	}
}

func TestWhatWasCroppedAwayNeverComesBackUnannounced(t *testing.T) {
	s := blank(t)
	s.do("document_crop", `{"x":30,"y":20,"width":40,"height":20}`)
	equal(t, "a wider crop names trim", s.do("document_crop", `{"x":-5}`).noted("trim"), true)
	equal(t, "a quarter turn deletes", s.do("document_rotate", `{"degrees":90}`).noted("deleted"), false)
	equal(t, "another turn deletes", s.do("document_rotate", `{"degrees":20}`).noted("deleted"), true)
	hasColor(t, "a corner", s.exported(`{"format":"png"}`), 0, 0, color.NRGBA{})
}

func TestStretchingIsNoted(t *testing.T) {
	s := blank(t)
	equal(t, "in proportion", s.do("document_resize", `{"width":50,"height":30}`).noted("fit"), false)
	equal(t, "stretched", s.do("document_resize", `{"width":50,"height":50}`).noted("fit"), true)
}

func TestGridLinesLieOnDocumentCoordinates(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":2000,"height":1000,"background":"black"}`)
	answer := s.Call("preview", `{"grid":true,"region":[130,70,800,400],"max_size":400}`)
	equal(t, "the step", answer.JSON["grid"], 100.0)
	m := s.decode(answer.Images[0].Data)
	lit := func(x, y int) bool { return color.GrayModel.Convert(m.At(x, y)).(color.Gray).Y > 100 }
	for at := 50; at < 200; at++ {
		equal(t, fmt.Sprint("column ", at), lit(at, 195), (130+2*at)%100 == 0)
		equal(t, fmt.Sprint("row ", at), lit(395, at), (70+2*at)%100 == 0)
	}
}

func TestBeforeCountsABatchAsAStepAndShowsAnOldCanvasWhole(t *testing.T) {
	s := blank(t)
	answer := s.Call("batch", `{"steps":[{"tool":"paint","args":{"kind":"fill","color":"red"}},
		{"tool":"document_crop","args":{"width":50}},{"tool":"preview","args":{"before":1}}]}`)
	m := s.decode(answer.Images[0].Data)
	equal(t, "the size", m.Bounds().Size(), image.Pt(108, 60))
	hasColor(t, "before", m, 49, 5, opaqueWhite)
	hasColor(t, "after", m, 58, 5, red)
}

func TestNoTiltIsAnAnswer(t *testing.T) {
	got := blank(t).Call("measure", `{"kind":"tilt"}`).JSON
	equal(t, "found, degrees and level", []any{got["found"], got["degrees"], got["level"]}, []any{false, nil, nil})
}

func TestTheHistogramIsAlsoAPicture(t *testing.T) {
	s := blank(t)
	s.do("paint", `{"kind":"fill","color":"#640000"}`)
	answer := s.Call("measure", `{"preview":true,"bins":4}`)
	equal(t, "the red bars", answer.JSON["channels"].(map[string]any)["red"].(map[string]any)["histogram"], any([]any{0.0, 6000.0, 0.0, 0.0}))
	m := s.decode(answer.Images[0].Data)
	hasColor(t, "the bar of 100", m, 8+2*100, 20, color.NRGBA{255, 89, 77, 255})
	hasColor(t, "the bar of 101", m, 8+2*101, 90, color.NRGBA{0, 0, 0, 255})
}

func TestHealingLeavesNoDiscWhenThePictureChanges(t *testing.T) {
	for name, c := range map[string]struct{ before, after []string }{
		"adjusted later": {nil, []string{"adjust", `{"kind":"invert","layer":"Background"}`}},
		"faded":          {[]string{"layer_update", `{"layer":"Background","opacity":50}`}, nil},
		"painted elsewhere, over an adjustment": {
			[]string{"adjust", `{"kind":"invert","name":"I"}`, "paint", `{"kind":"dab","color":"red","x":2,"y":2,"radius":2}`},
			[]string{"layer_update", `{"layer":"I","visible":false}`},
		},
	} {
		s := blank(t)
		s.do("paint", `{"kind":"dab","color":"black","x":30,"y":30,"radius":4,"layer":"Background"}`)
		for call := range slices.Chunk(slices.Concat(c.before, []string{"paint", `{"kind":"heal","x":30,"y":30,"radius":5}`}, c.after), 2) {
			s.do(call[0], "%s", call[1])
		}
		picture := s.exported(`{"format":"png"}`)
		equal(t, name, picture.At(30, 30), picture.At(55, 30))
	}
}

func TestToolsDoNotTakeRetouchingForThePicture(t *testing.T) {
	s := blank(t)
	s.do("paint", `{"kind":"gradient","colors":["transparent","#0008"]}`)
	equal(t, "the adjustment is clipped", s.do("adjust", `{"kind":"desaturate"}`).Clipped, false)
	s.do("paint", `{"kind":"burn","x":30,"y":30,"radius":9}`)
	s.refuse(fault.Ambiguous, "filter", `{"kind":"gaussian_blur","radius":2}`)
}
