package photoshop_test

import (
	"image/color"
	"testing"
)

func TestCuttingOutAndSeparating(t *testing.T) {
	s := newStudio(t)
	for tool, want := range map[string]struct {
		layers string
		behind color.NRGBA
	}{
		"isolate_subject": {"Subject Background", color.NRGBA{}},
		"separate_layers": {"Background separated(Subject Background 2) Background", color.NRGBA{200, 100, 50, 255}},
	} {
		s.startAfresh()
		s.script(`document_resize {"width":160,"height":120}
			select {"shape":"ellipse","x":40,"y":30,"width":80,"height":60}
			paint {"kind":"fill","color":"blue","layer":"Background"}
			select {"shape":"rectangle","width":9,"height":9}`)
		edge := map[int]color.NRGBA{}
		for x := 60; x < 66; x++ {
			edge[x] = s.pixel(x, 33)
		}
		before := s.snapshot()
		s.script(`segment {}`)
		equal(t, "Photoshop after segment", s.snapshot(), before)
		steps := s.front().Step
		s.script(tool + ` {}`)
		equal(t, tool+": the layers", outline(s.front().Layers), want.layers)
		equal(t, tool+": the subject", s.pixel(80, 60), color.NRGBA{0, 0, 255, 255})
		equal(t, tool+": the background", s.pixel(5, 5), want.behind)
		equal(t, tool+": the selection", *s.front().Selection, sides{0, 0, 9, 9})
		equal(t, tool+": undo steps", s.front().Step-steps, 1)
		s.script(`select {"shape":"none"}
			mask {"layer":"Subject","action":"dab","x":80,"y":60,"radius":100,"hardness":100}`)
		for x := 60; x < 66; x++ {
			equal(t, tool+": the revealed edge", s.pixel(x, 33), edge[x])
		}
	}
}
