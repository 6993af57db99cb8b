package vision_test

import (
	"fmt"
	"testing"

	"github.com/easel/easel/internal/gimp/gimptest"
)

// benchmarkIsolate times the whole call, with its commit, on the toy at so many pixels across.
func benchmarkIsolate(b *testing.B, s studio, width int) {
	s.openPhoto("toy")
	s.Call("document_resize", fmt.Sprintf(`{"width":%d}`, width))
	for b.Loop() {
		s.Call("isolate_subject", `{}`)
		b.StopTimer()
		s.Call("history", `{"action":"undo"}`)
		b.StartTimer()
	}
}

func BenchmarkIsolate(b *testing.B) {
	b.Run("2MP", func(b *testing.B) { benchmarkIsolate(b, newStudio(b), 1796) })
	b.Run("24MP", func(b *testing.B) { benchmarkIsolate(b, newStudio(b), 6221) })
	b.Run("100MP", func(b *testing.B) { benchmarkIsolate(b, newStudio(b), 12699) })
	b.Run("2MP_GIMP", func(b *testing.B) {
		s := newStudio(b, gimptest.Headless(b))
		s.host = "gimp_headless"
		benchmarkIsolate(b, s, 1796)
	})
}

func BenchmarkGraphCut(b *testing.B) {
	s := newStudio(b)
	s.openPhoto("van")
	for b.Loop() {
		s.Call("segment", `{"box":{"x":0,"y":170,"width":1760,"height":1170}}`)
	}
}
