package edit_test

import (
	"bytes"
	"image"
	"strings"
	"testing"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/resample"
)

// BenchmarkRetouching times whole calls, the journal included, on a photograph enlarged to 24 megapixels.
func BenchmarkRetouching(b *testing.B) {
	s, photo := newStudio(b), pixeltest.Photo(b, "jetty")
	large := pixeltest.Must(b)(resample.Transform(b.Context(), pixeltest.Extended(photo), pixel.Scaling(2.93, 2.93), image.Rect(0, 0, 6000, 4000)))
	var file bytes.Buffer
	if _, err := codec.Encode(b.Context(), &file, large, codec.Options{Format: codec.JPEG}); err != nil {
		b.Fatal(err)
	}
	s.Put("large.jpg", file.Bytes())
	s.do("document_open", `{"path":"large.jpg"}`)
	s.do("select", `{"shape":"ellipse","x":-1000,"y":-700,"width":8000,"height":5400}`)
	for _, call := range [][2]string{
		{"color_range", `select {"shape":"color_range","tones":"highlights"}`},
		{"contiguous", `select {"shape":"contiguous","x":3000,"y":3500,"tolerance":100}`},
		{"contract", `select {"shape":"contract","radius":50}`},
		{"smooth", `select {"shape":"smooth","radius":50}`},
		{"mask gradient", `mask {"action":"gradient"}`},
		{"mask dab", `mask {"action":"dab","mode":"hide","x":3000,"y":2000,"radius":100}`},
		{"fill", `paint {"kind":"fill","color":"red"}`},
		{"gradient", `paint {"kind":"gradient","colors":["red","blue"]}`},
		{"dodge", `paint {"kind":"dodge","x":3000,"y":2000,"radius":100,"layer":"Background"}`},
		{"heal sky", `paint {"kind":"heal","x":4500,"y":300,"radius":20}`},
		{"heal edge", `paint {"kind":"heal","x":1520,"y":3050,"radius":40}`},
		{"heal largest", `paint {"kind":"heal","x":3000,"y":480,"radius":400}`},
		{"statistics", `measure {}`},
		{"tilt", `measure {"kind":"tilt"}`},
		{"grid", `preview {"grid":true,"before":1}`},
	} {
		tool, args, _ := strings.Cut(call[1], " ")
		b.Run(call[0], func(b *testing.B) {
			for b.Loop() {
				if s.Call(tool, args).JSON["changed"] == true {
					b.StopTimer()
					s.Call("history", `{"action":"undo"}`)
					b.StartTimer()
				}
			}
		})
	}
}
