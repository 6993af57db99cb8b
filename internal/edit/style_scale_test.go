package edit_test

import (
	"image/color"
	"math"
	"testing"
)

func TestAStrokeKeepsItsWidthOnAScaledCutOut(t *testing.T) {
	s := blank(t)
	card := filled(20, 20, red)
	for y := range 20 {
		clear(card.Pix[y*card.Stride:][:4*10])
	}
	s.putPNG("card.png", card)
	s.do("layer_add", `{"kind":"file","path":"card.png"}`)
	s.do("layer_transform", `{"scale":3}`)
	s.do("layer_style", `{"kind":"stroke","size":3}`)
	picture := s.exported(`{}`)
	hasColor(t, "the stroke", picture, 48, 30, color.NRGBA{A: 255})
	hasColor(t, "beside the stroke", picture, 44, 30, color.NRGBA{255, 255, 255, 255})
}

func TestAStrokeHasNoKnobsOnAnEnlargedAndTurnedDisc(t *testing.T) {
	s := blank(t)
	s.do("document_resize", `{"width":240,"height":240}`)
	s.do("select", `{"shape":"ellipse","x":80,"y":80,"width":80,"height":80}`)
	s.do("paint", `{"kind":"fill","color":"red"}`)
	s.do("layer_transform", `{"scale":2,"rotate":20}`)
	s.do("layer_style", `{"kind":"stroke","size":6}`)
	picture := s.exported(`{}`)
	for degrees := range 360 {
		sin, cos := math.Sincos(float64(degrees) * math.Pi / 180)
		hasColor(t, "beyond the stroke", picture, int(120+89.2*cos), int(120+89.2*sin), opaqueWhite)
	}
	if style := s.do("layer_style", `{"kind":"all","remove":true}`).Style; style != nil {
		t.Error(style)
	}
}
