package edit_test

import (
	"image"
	"image/color"
	"testing"
)

// withPatch has a red layer of 30 × 21 at 10, 8.
func withPatch(t *testing.T) studio {
	s := blank(t)
	s.putPNG("patch.png", filled(30, 21, red))
	s.do("layer_add", `{"kind":"file","path":"patch.png","x":10,"y":8}`)
	return s
}

func rect(x, y, width, height int) image.Rectangle { return image.Rect(x, y, x+width, y+height) }

func TestTransformArithmetic(t *testing.T) {
	s := withPatch(t)
	for args, want := range map[string]image.Rectangle{
		`{"move":[-3,4]}`:                                 rect(7, 12, 30, 21),
		`{"x":0}`:                                         rect(0, 8, 30, 21),
		`{"y":-5,"move":{"x":1,"y":1}}`:                   rect(11, -4, 30, 21),
		`{"scale":3}`:                                     rect(-20, -13, 90, 63),
		`{"width":10,"x":0,"y":0}`:                        rect(0, 0, 10, 7),
		`{"width":10,"height":41}`:                        rect(20, -2, 10, 41),
		`{"width":90,"height":7,"fit":true}`:              rect(20, 15, 10, 7),
		`{"align":"center"}`:                              rect(35, 19, 30, 21),
		`{"align":"right"}`:                               rect(70, 8, 30, 21),
		`{"align":"top","margin":2}`:                      rect(10, 2, 30, 21),
		`{"align":"bottom_center","margin":5}`:            rect(35, 34, 30, 21),
		`{"align":"center_left","move":[3,0]}`:            rect(3, 19, 30, 21),
		`{"rotate":90,"align":"top_left"}`:                rect(0, 0, 21, 30),
		`{"scale":2,"rotate":-90,"align":"bottom_right"}`: rect(58, 0, 42, 60),
		`{"rotate":45,"x":0,"y":0}`:                       rect(0, 0, 37, 37),
	} {
		equal(t, args, s.do("layer_transform", "%s", args).Bounds.Rectangle(), want)
		s.do("history", `{"action":"undo"}`)
	}
	equal(t, "a note for a layer out of sight", s.do("layer_transform", `{"x":100}`).noted("wholly outside"), true)
}

func TestQuarterTurnsDoNotDrift(t *testing.T) {
	for _, turns := range [][]int{{90, -90}, {90, 90, 90, 90}} {
		s := withPatch(t)
		var r result
		for _, degrees := range turns {
			r = s.do("layer_transform", `{"rotate":%d}`, degrees)
		}
		equal(t, "the bounds", r.Bounds.Rectangle(), rect(10, 8, 30, 21))
	}
}

func TestAPlacedFileIsAlreadyCentred(t *testing.T) {
	s := withPatch(t)
	s.do("layer_add", `{"kind":"file","path":"patch.png"}`)
	equal(t, "changed", s.do("layer_transform", `{"align":"center"}`).Changed, false)
}

func TestLayersAreTransformedTogether(t *testing.T) {
	s := withPatch(t)
	s.do("layer_add", `{"kind":"file","path":"patch.png","x":60,"y":30,"name":"other"}`)
	layers := s.do("layer_transform", `{"layers":["patch","other"],"flip":"horizontal"}`).Layers
	equal(t, "the upper", layers[0].Bounds.Rectangle(), rect(10, 30, 30, 21))
	equal(t, "the lower", layers[1].Bounds.Rectangle(), rect(60, 8, 30, 21))
}

func TestCropAndResizeArithmetic(t *testing.T) {
	s := blank(t)
	for args, want := range map[string]image.Rectangle{
		`{"x":10}`:                     rect(10, 0, 90, 60),
		`{"width":20}`:                 rect(0, 0, 20, 60),
		`{"aspect":"16:9"}`:            rect(0, 2, 100, 56),
		`{"aspect":"2 x 3"}`:           rect(30, 0, 40, 60),
		`{"aspect":1,"x":70}`:          rect(70, 15, 30, 30),
		`{"aspect":"2:1","height":10}`: rect(40, 25, 20, 10),
		`{"aspect":"1:1","width":100}`: rect(0, -20, 100, 100),
		`{"x":-5,"y":-5,"height":10}`:  rect(-5, -5, 105, 10),
	} {
		s.do("document_crop", "%s", args)
		r := s.do("document_info", `{}`)
		equal(t, args, rect(-r.Layers[0].Bounds.X, -r.Layers[0].Bounds.Y, r.Width, r.Height), want)
		s.do("history", `{"action":"undo"}`)
	}
	for args, want := range map[string]image.Point{
		`{"width":50}`: {50, 30}, `{"height":1}`: {2, 1}, `{"width":1}`: {1, 1}, `{"width":9,"height":9}`: {9, 9},
		`{"width":500,"height":30,"fit":true}`: {50, 30}, `{"width":50,"height":300,"fit":true}`: {50, 30},
	} {
		r := s.do("document_resize", "%s", args)
		equal(t, args, image.Pt(r.Width, r.Height), want)
		s.do("history", `{"action":"undo"}`)
	}
}

func TestBoundsHoldNoEmptyMargin(t *testing.T) {
	for _, c := range []struct{ tool, args string }{
		{"filter", `{"kind":"gaussian_blur","radius":4,"layer":"patch"}`},
		{"layer_add", `{"kind":"stamp"}`},
		{"layer_merge", `{"kind":"visible"}`},
	} {
		s := withPatch(t)
		s.do("document_crop", `{"x":-50,"y":-50,"width":200,"height":200}`)
		s.do("layer_add", `{"color":"transparent"}`)
		s.do("layer_delete", `{"layer":"Background"}`)
		bounds := s.do(c.tool, "%s", c.args).Bounds.Rectangle()
		var seen image.Rectangle
		m := s.exported(`{}`)
		for i := range 200 * 200 {
			if _, _, _, alpha := m.At(i%200, i/200).RGBA(); alpha > 0 {
				seen = seen.Union(rect(i%200, i/200, 1, 1))
			}
		}
		equal(t, "the bounds after "+c.tool, bounds, seen)
	}
}

func TestTinyTextDoesNotStopAResize(t *testing.T) {
	s := blank(t)
	s.do("text", `{"text":"fine print","size":2}`)
	equal(t, "a note", s.do("document_resize", `{"width":2}`).noted("resampled"), true)
}

func TestLayerAlphaIgnoresHowTheLayerIsBlended(t *testing.T) {
	s := blank(t)
	s.do("layer_add", `{"color":"#ff000080"}`)
	s.do("layer_update", `{"blend":"dissolve","opacity":10,"visible":false}`)
	s.do("select", `{"shape":"layer_alpha"}`)
	hasColor(t, "the selection", s.previewed(`{"selection":true}`), 5, 5, color.NRGBA{128, 128, 128, 255})
}
