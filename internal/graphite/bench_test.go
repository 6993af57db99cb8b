package graphite_test

import (
	"testing"

	"github.com/easel/easel/internal/graphite/cli/clitest"
)

// Each call goes through the tool, as far as a checked file on disk.

func BenchmarkDuotone(b *testing.B) {
	const args = `{"template": "duotone-image", "width": 1000, "height": 500, "output": "a.png", "overwrite": true, "engine": %q}`
	var builtin float64
	each := func(b *testing.B, s studio, engine string) float64 {
		s.render(args, engine) // The real engine compiles its shaders the first time.
		for b.Loop() {
			s.render(args, engine)
		}
		return b.Elapsed().Seconds() / float64(b.N)
	}
	b.Run("builtin", func(b *testing.B) { builtin = each(b, newStudio(b), "builtin") })
	b.Run("cli", func(b *testing.B) {
		if seconds := each(b, studioWith(b, clitest.Real(b)), "cli"); builtin > 0 {
			b.ReportMetric(seconds/builtin, "×builtin")
		}
	})
}

func BenchmarkGIF(b *testing.B) {
	for _, name := range []string{"sunburst-loop", "ripple-loop", "spinner-loop"} {
		b.Run(name, func(b *testing.B) {
			s := newStudio(b)
			for b.Loop() {
				s.render(`{"template": %q, "width": 800, "height": 500, "frames": 24, "fps": 12, "output": "a.gif", "overwrite": true}`, name)
			}
		})
	}
}
