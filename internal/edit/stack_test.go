package edit_test

import (
	"strings"
	"testing"

	"github.com/easel/easel/internal/fault"
)

// clippedStack has the layers top ^b ^a base group(inner) Background.
func clippedStack(t *testing.T) studio {
	s := blank(t)
	for _, name := range []string{"inner", "base", "a", "b", "top"} {
		s.do("layer_add", `{"name":%q}`, name)
	}
	s.do("layer_add", `{"kind":"group","name":"group","layers":["inner"]}`)
	s.do("layer_update", `{"layers":["a","b"],"clipped":true}`)
	return s
}

func TestClippedLayersStayWithTheirBase(t *testing.T) {
	s := clippedStack(t)
	for _, c := range []struct{ tool, args, want, note string }{
		{"layer_update", `{"layer":"base","position":"top"}`, "^b ^a base top group(inner)", ""},
		{"layer_update", `{"layer":"base","position":"down"}`, "top group(inner) ^b ^a base", ""},
		{"layer_update", `{"layer":"base","parent":"group"}`, "top group(^b ^a base inner)", ""},
		{"layer_update", `{"layer":"top","position":"down"}`, "^b ^a base top group(inner)", ""},
		{"layer_update", `{"layer":"group","position":"up"}`, "top group(inner) ^b ^a base", "stay with"},
		{"layer_update", `{"layer":"group","below":"b"}`, "top group(inner) ^b ^a base", "stay with"},
		{"layer_update", `{"layer":"top","below":"b","clipped":true}`, "^b ^top ^a base group(inner)", ""},
		{"layer_update", `{"layer":"a","position":"up"}`, "top ^a ^b base group(inner)", ""},
		{"layer_update", `{"layer":"a","position":"down"}`, "top ^b base a group(inner)", "no longer clipped"},
		{"layer_update", `{"layers":["a","b"],"position":0}`, "b a top base group(inner)", "no longer clipped"},
		{"layer_update", `{"layer":"a","above":"top","clipped":true}`, "^a top ^b base group(inner)", ""},
		{"layer_update", `{"layer":"inner","parent":"root","position":"top"}`, "inner top ^b ^a base group()", ""},
		{"layer_add", `{"name":"new","above":"base"}`, "top new ^b ^a base group(inner)", "stay with"},
		{"layer_add", `{"kind":"group","name":"new","layers":["base"]}`, "top new(^b ^a base) group(inner)", ""},
		{"layer_add", `{"kind":"group","name":"new","layers":["a"]}`, "top new(a) ^b base group(inner)", "no longer clipped"},
		{"layer_add", `{"kind":"group","name":"new","layers":["inner","group","top"]}`, "new(top group(inner)) ^b ^a base", ""},
		{"layer_duplicate", `{"layer":"base","name":"new"}`, "top ^b_copy ^a_copy new ^b ^a base group(inner)", ""},
		{"layer_duplicate", `{"layer":"a"}`, "top ^b ^a_copy ^a base group(inner)", ""},
		{"layer_delete", `{"layer":"base"}`, "top group(inner)", ""},
		{"layer_delete", `{"layer":"a"}`, "top ^b base group(inner)", ""},
		{"layer_merge", `{"layer":"base"}`, "top base group(inner)", ""},
		{"layer_merge", `{"layer":"top"}`, "base group(inner)", ""},
		{"layer_merge", `{"layer":"b"}`, "top ^a base group(inner)", ""},
		{"layer_merge", `{"layer":"a"}`, "top ^b base group(inner)", ""},
		{"layer_merge", `{"layer":"base","kind":"down"}`, "top group", ""},
		{"adjust", `{"kind":"desaturate","layer":"base","name":"new"}`, "top ^new ^b ^a base group(inner)", ""},
		{"adjust", `{"kind":"desaturate","layer":"a","name":"new"}`, "top ^b ^new ^a base group(inner)", "its base"},
	} {
		r := s.do(c.tool, "%s", c.args)
		equal(t, c.tool+" "+c.args, strings.TrimSuffix(s.stack(), " Background"), c.want)
		if !r.noted(c.note) || c.note == "" && r.Notes != nil {
			t.Errorf("%s %s: got the notes %q, want %q", c.tool, c.args, r.Notes, c.note)
		}
		s.do("history", `{"action":"undo"}`)
	}
}

func TestSeparatingAClippedLayerKeepsItClipped(t *testing.T) {
	s := blank(t)
	s.do("layer_transform", `{"move":{"x":50}}`)
	s.do("layer_add", `{"name":"clipped","color":"silver"}`)
	s.do("paint", `{"kind":"dab","layer":"clipped","color":"black","x":50,"y":30,"radius":15,"hardness":100}`)
	s.do("layer_update", `{"clipped":true}`)
	s.do("separate_layers", `{}`)
	equal(t, "the stack", s.stack(), "^clipped_separated(Subject Background_2) ^clipped Background")
	equal(t, "the alpha beside the base", s.Call("measure", `{"kind":"pixel","x":45,"y":30}`).JSON["alpha"], any(0.0))
	equal(t, "the colour on the base", s.Call("measure", `{"kind":"pixel","x":55,"y":30}`).JSON["color"], any("#000000"))
}

func TestImpossibleStacksAreRefused(t *testing.T) {
	s := clippedStack(t)
	s.refuse(fault.InvalidState, "layer_update", `{"layer":"inner","clipped":true}`)
	s.refuse(fault.InvalidState, "layer_update", `{"layer":"top","position":"bottom","clipped":true}`)
	s.refuse(fault.InvalidArgument, "layer_update", `{"layer":"group","below":"inner"}`)
	s.refuse(fault.InvalidArgument, "layer_update", `{"layer":"top","parent":"base"}`)
	s.refuse(fault.InvalidArgument, "layer_update", `{"layer":"top","above":"a","position":"top"}`)
	s.refuse(fault.InvalidArgument, "layer_update", `{"layer":"top","position":"middle"}`)
	s.refuse(fault.OutOfRange, "layer_update", `{"layer":"top","position":6}`)
	s.refuse(fault.InvalidArgument, "layer_merge", `{"layers":["top","inner"]}`)
	s.refuse(fault.InvalidState, "layer_merge", `{"layer":"inner"}`)
	// Either would clip a layer to something that it is not clipped to now.
	s.refuse(fault.InvalidArgument, "layer_merge", `{"layers":["a","group"]}`)
	s.refuse(fault.InvalidArgument, "layer_merge", `{"layers":["top","b"]}`)
	s.do("layer_update", `{"layer":"base","visible":false}`)
	s.refuse(fault.InvalidState, "layer_merge", `{"layer":"top"}`)
	s.refuse(fault.InvalidState, "layer_merge", `{"layers":["a","b"]}`)
}

func TestMergeSaysWhatItChanged(t *testing.T) {
	s := blank(t)
	s.do("layer_add", `{"name":"hidden"}`)
	s.do("layer_update", `{"visible":false}`)
	s.do("layer_add", `{"name":"empty"}`)
	s.do("layer_add", `{"color":"red"}`)
	s.do("layer_update", `{"blend":"difference"}`)
	equal(t, "a note for a lost blend mode", s.do("layer_merge", `{}`).noted("looks different"), true)
	equal(t, "a note for a discarded layer", s.do("layer_merge", `{"kind":"flatten"}`).noted("(hidden)"), true)
	s.do("adjust", `{"kind":"desaturate"}`)
	s.do("layer_add", `{}`)
	s.refuse(fault.InvalidState, "layer_merge", `{}`)
}
