package edit_test

import (
	"image"
	"image/color"
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel/tone"
)

func TestNewAdjustmentsStartAsPhotoshopsDo(t *testing.T) {
	for args, want := range map[string]string{
		`"kind":"invert"`:                            `Invert {"kind":"invert"}`,
		`"kind":"threshold"`:                         `Threshold {"kind":"threshold","threshold":128}`,
		`"kind":"posterize"`:                         `Posterize {"kind":"posterize","steps":4}`,
		`"kind":"Color Balance","midtones":[9,0,-9]`: `Color Balance {"kind":"color_balance","midtones":[9,0,-9],"preserve_luminosity":true}`,
	} {
		r := blank(t).do("adjust", `{%s}`, args)
		equal(t, args, r.Name+" "+asJSON(t, r.Adjustment), want)
	}
}

func TestEditingAnAdjustmentKeepsTheSettingsLeftOut(t *testing.T) {
	s := blank(t)
	s.do("adjust", `{"kind":"hue_saturation","name":"shift","saturation":10}`)
	s.do("adjust", `{"kind":"hue_saturation","layer":"shift","hues":"blues","hue":20}`)
	s.do("adjust", `{"kind":"hue_saturation","layer":"shift","hues":"blues","lightness":-30}`)
	want := tone.Adjustment{Kind: tone.HueSaturation, Saturation: 10, Bands: map[tone.Family]tone.Band{
		tone.Blues: {Edges: [4]float64{195, 225, 255, 285}, Hue: 20, Lightness: -30},
	}}
	// Another process reads the journal.
	other := studio{s.Another(), t}
	equal(t, "the settings", *other.do("document_info", `{}`).Layers[0].Adjustment, want)
	s.do("history", `{"action":"undo"}`)
	equal(t, "the lightness after an undo", s.do("document_info", `{}`).Layers[0].Adjustment.Bands[tone.Blues].Lightness, 0)
}

func TestAnAdjustmentAfterADuplicateIsForTheCopy(t *testing.T) {
	for _, test := range []struct{ tool, args, layer, want string }{
		{"layer_duplicate", `{"name":"copy"}`, "", "^Invert copy Background"},
		{"layer_add", `{"kind":"stamp","name":"copy"}`, "", "^Invert copy Background"},
		{"layer_duplicate", `{"name":"copy"}`, "Root", "Invert copy Background"},
		{"layer_duplicate", `{"name":"root"}`, "root", "^Invert root Background"},
		{"layer_add", `{"name":"empty"}`, "", "Invert empty Background"},
		{"layer_update", `{"name":"alone"}`, "", "Invert alone"},
	} {
		s := blank(t)
		s.do(test.tool, "%s", test.args)
		r := s.do("adjust", `{"kind":"invert","layer":%q}`, test.layer)
		equal(t, "the layers after "+test.args, s.stack(), test.want)
		equal(t, "whether it says that it chose", r.noted("layer: root"), r.Clipped && test.layer == "")
	}
}

func TestBadAdjustmentsAndFiltersAreRefused(t *testing.T) {
	s := blank(t)
	for _, test := range []struct {
		code                 fault.Code
		tool, args, mentions string
	}{
		{fault.InvalidArgument, "adjust", `{"kind":"vibrance"}`, "without any setting"},
		{fault.InvalidArgument, "adjust", `{"kind":"hue_saturation","hues":"reds"}`, "without any setting"},
		{fault.InvalidArgument, "adjust", `{"kind":"hue_saturation","hues":"reds","colorize":true}`, "not only the reds"},
		{fault.InvalidArgument, "adjust", `{"kind":"invert","channel":"red"}`, "channel"},
		{fault.OutOfRange, "adjust", `{"kind":"color_balance","shadows":[0,101,0]}`, "shadows is 101"},
		{fault.InvalidArgument, "adjust", `{"kind":"color_balance","shadows":[0,10]}`, "3 numbers"},
		{fault.InvalidArgument, "adjust", `{"kind":"gradient_map","colors":"red"}`, "not 1"},
		{fault.InvalidArgument, "adjust", `{"kind":"gradient_map","colors":["red","transparent"]}`, "colors[1]"},
		{fault.OutOfRange, "adjust", `{"kind":"curves","points":[[0,0],[0.5,0.6],[1,1]]}`, "0 to 255"},
		{fault.OutOfRange, "filter", `{"kind":"minimum","radius":501}`, "radius is 501"},
		{fault.InvalidArgument, "filter", `{"kind":"high_pass","radius":2,"amount":50}`, "amount"},
	} {
		if failure := s.refuse(test.code, test.tool, test.args); !strings.Contains(failure.Message, test.mentions) {
			t.Errorf("%s: %q does not mention %q", test.args, failure.Message, test.mentions)
		}
	}
}

func TestAdjustmentsKnowTheDocumentsProfile(t *testing.T) {
	for gray, m := range map[bool]image.Image{false: filled(4, 4, linearGray), true: image.NewGray(rect(0, 0, 4, 4))} {
		s := newStudio(t)
		s.putTagged("linear.png", m, linearProfile(t, gray))
		s.do("document_open", `{"path":"linear.png"}`)
		s.do("adjust", `{"kind":"gradient_map","colors":["#808080","#808080"]}`)
		hasColor(t, "grey in linear light", s.exported(`{}`), 0, 0, linearGray)
		s.do("adjust", `{"kind":"exposure","exposure":1}`)
		hasColor(t, "a stop more", s.exported(`{}`), 0, 0, color.NRGBA{110, 110, 110, 255})
		s.do("layer_merge", `{"kind":"visible"}`)
		hasColor(t, "merged", s.exported(`{}`), 0, 0, color.NRGBA{110, 110, 110, 255})
		equal(t, "whether it is grey", s.do("document_info", `{}`).Mode == "gray", gray)
		s.do("adjust", `{"kind":"gradient_map","colors":["#e0a080","#e0a080"]}`)
		hasColor(t, "a colour", s.exported(`{"srgb":true}`), 0, 0, color.NRGBA{0xe0, 0xa0, 0x80, 255})
	}
}
