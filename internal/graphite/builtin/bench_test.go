package builtin

import (
	"fmt"
	"testing"
)

const duotone = `{"layers": [{"type": "GradientMap", "gradient": ["#123", "#fda"], "image": {"type": "Levels", "shadows": 30,
	"image": {"type": "NoisePattern", "clip": false, "scale": 200, "noise_type": "OpenSimplex2", "fractal_type": "FBm", "fractal_octaves": 3}}}]}`

const wheel = `{"layers": [
	{"type": "Fill", "content": {"type": "Rectangle", "width": 1600, "height": 1000}, "paint": ["#123", "#a46"]},
	{"type": "Transform", "translation": [400, 250], "rotation": {"type": "AnimationTime", "rate": 45}, "content":
		{"type": "RepeatRadial", "count": 48, "radius": 0, "content":
			{"type": "Stroke", "content": {"type": "Line", "line_to": [0, 240]}, "weight": 4, "cap": "Round", "paint": "white"}}}]}`

// BenchmarkDuotone compiles afresh each time, since a program keeps its noise.
func BenchmarkDuotone(b *testing.B) {
	doc := load(b, duotone)
	for _, view := range []View{{Width: 1000, Height: 500}, {Width: 8000, Height: 8000}} {
		b.Run(fmt.Sprintf("%dx%d", view.Width, view.Height), func(b *testing.B) {
			for b.Loop() {
				render(b, compile(b, doc), view, 0)
			}
		})
	}
}

func BenchmarkWheel24Frames(b *testing.B) {
	doc := load(b, wheel)
	for b.Loop() {
		program := compile(b, doc)
		for frame := range 24 {
			render(b, program, View{Width: 800, Height: 500}, float64(frame)/12)
		}
	}
}

func BenchmarkArtwork(b *testing.B) {
	for _, name := range artworks {
		for _, scale := range []int{1, 4} {
			b.Run(fmt.Sprintf("%s/%dx", name, scale), func(b *testing.B) {
				doc, view := artwork(b, name)
				view.Width, view.Height, view.Scale = view.Width*scale, view.Height*scale, float64(scale)
				for b.Loop() {
					render(b, compile(b, doc), view, 0)
				}
			})
		}
	}
}
