package edit_test

import (
	"image"
	"image/color"
	"testing"
)

func TestOpenAtASmallerSize(t *testing.T) {
	s := newStudio(t)
	s.do("document_create", `{"width":901,"height":600,"background":"#c03020"}`)
	s.do("layer_add", `{"color":"#2040c0"}`)
	s.do("layer_transform", `{"move":[450,0]}`)
	s.do("document_export", `{"path":"a.jpg","quality":100}`)
	s.do("document_export", `{"path":"a.png"}`)
	s.do("document_save", `{"path":"a.psd"}`)
	for _, name := range []string{"a.jpg", "a.png", "a.psd"} {
		r := s.do("document_open", `{"path":%q,"max_size":100}`, name)
		equal(t, name+"'s size", image.Pt(r.Width, r.Height), image.Pt(100, 67))
		equal(t, "whether the file's size is noted", r.noted("901 × 600"), true)
		m := s.exported(`{"format":"png","document":"` + r.Document + `"}`)
		hasColor(t, name, m, 44, 66, color.NRGBA{0xc0, 0x30, 0x20, 255})
		hasColor(t, name, m, 55, 0, color.NRGBA{0x20, 0x40, 0xc0, 255})

		r = s.do("document_open", `{"path":%q,"max_size":2000}`, name)
		equal(t, "the width when the picture is small enough", r.Width, 901)
		equal(t, "whether shrinking is noted then", r.noted("Shrunk"), false)
	}
}
