package effect

import (
	"fmt"
	"image"
	"testing"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/pixeltest"
	"github.com/easel/easel/internal/pixel/shape"
)

// cutOut is an ellipse of 4800×3200 on an opaque canvas of 24 megapixels, halved level times.
func cutOut(b *testing.B, level int) scene {
	s := scene{how: plainly, color: white, backdrop: pixel.Color{R: 0.5, A: 1}}
	s.Subject = Subject{Box: image.Rect(600, 400, 5400, 3600), Canvas: image.Rect(0, 0, 6000, 4000), Level: level, Layout: pixel.Layout{Depth: pixel.Depth8}}
	s.Shape = pixeltest.Must(b)(pixel.Render(b.Context(), shape.Ellipse(s.reduced(s.Box), pixel.Depth8), s.reduced(s.Box)))
	return s
}

func BenchmarkPrepare24MP(b *testing.B) {
	for _, level := range []int{0, 2} {
		s := cutOut(b, level)
		for _, e := range []Effect{shadow(120, 20, 20, 0), shadow(120, 20, MaxSize, 0), stroke(10, Outside), stroke(MaxSize, Outside), bevel(InnerBevel, 30)} {
			b.Run(fmt.Sprintf("level %d/%s %g", level, e.Kind, e.Size), func(b *testing.B) {
				for b.Loop() {
					if _, err := styleOf(e).Prepare(b.Context(), s.Subject); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

func BenchmarkDraw24MP(b *testing.B) {
	for _, level := range []int{0, 2} {
		s := cutOut(b, level)
		prepared, err := styleOf(shadow(120, 20, 20, 0), stroke(10, Outside), overlay(green, 50)).Prepare(b.Context(), s.Subject)
		if err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint("level ", level), func(b *testing.B) {
			for b.Loop() {
				s.drawPrepared(b, prepared)
			}
			b.ReportMetric(float64(prepared.Bytes())/1e6, "MB-held")
		})
	}
}
