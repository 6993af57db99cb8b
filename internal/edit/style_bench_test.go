package edit_test

import "testing"

// BenchmarkChangeAmong50StyledLayers previews 24 megapixels of large headlines after a change to one style.
func BenchmarkChangeAmong50StyledLayers(b *testing.B) {
	s := newStudio(b)
	s.do("document_create", `{"width":6000,"height":4000}`)
	for i := range 50 {
		s.do("text", `{"text":"Headline","size":400,"color":"gold","x":%d,"y":%d}`, i*733%4400, i*457%3500)
		s.do("layer_style", `{"kind":"stroke"}`)
		s.do("layer_style", `{"kind":"drop_shadow"}`)
	}
	s.do("preview", `{}`)
	round := 0
	for b.Loop() {
		round++
		s.do("layer_style", `{"kind":"drop_shadow","size":%d,"preview":true}`, 30+round%20)
	}
}
