package edit_test

import (
	"image/color"
	"testing"
)

func TestAReducedPreviewHasNoSeamWhereLayersMeet(t *testing.T) {
	for _, depth := range []int{8, 16} {
		s := newStudio(t)
		s.do("document_create", `{"width":403,"height":301,"background":"transparent","depth":%d}`, depth)
		s.do("layer_add", `{"kind":"group","name":"both"}`)
		s.do("select", `{"shape":"rectangle","x":0,"y":0,"width":202,"height":301}`)
		for _, name := range []string{"left", "right"} {
			s.do("layer_add", `{"name":%q,"parent":"both","color":"black"}`, name)
			s.do("mask", `{"action":"create","from":"selection"}`)
			s.do("select", `{"shape":"invert"}`)
		}
		for _, args := range []string{`{"max_size":100}`, `{"max_size":100,"layer":"both"}`, `{"max_size":30,"region":{"x":77,"y":9,"width":250,"height":99}}`} {
			equal(t, "the transparency of "+args, s.do("preview", "%s", args).Transparent, false)
		}

		s.do("document_crop", `{"x":0,"y":0,"width":400,"height":400}`)
		equal(t, "true transparency", s.do("preview", `{"max_size":100}`).Transparent, true)
		hasColor(t, "the joint beside it", s.previewed(`{"max_size":100,"background":"white"}`), 50, 20, color.NRGBA{0, 0, 0, 255})
	}
}

func TestAReducedPreviewKeepsOverlappingLayersTranslucent(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":400,"height":400,"background":"transparent"}`)
	for range 2 {
		s.do("layer_add", `{"color":"#00000099"}`)
	}
	hasColor(t, "two layers of 60% on white", s.previewed(`{"max_size":100,"background":"white"}`), 50, 50, color.NRGBA{41, 41, 41, 255})
}
