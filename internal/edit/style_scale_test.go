package edit_test

import (
	"image/color"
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
