package psd

import (
	"context"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// A merged image with transparency is stored as it looks over white, for readers that ignore its alpha.

func unmatte(ctx context.Context, colors [][]byte, alpha []byte, depth int) error {
	load, store, size := kernel.Load8, kernel.Store8, depth/8
	if depth == 16 {
		load, store = kernel.Load16, kernel.Store16
	}
	const run = 1 << 16
	return pixel.Parallel(ctx, (len(alpha)+run-1)/run, func(i int) error {
		count := min(run, len(alpha)-i*run) / size
		coverage, values := make([]float32, count), make([]float32, count)
		load(coverage, alpha[i*run:])
		for _, plane := range colors {
			load(values, plane[i*run:])
			kernel.MultiplyAdd(values, -1, 1)
			kernel.Unpremultiply(values, coverage)
			kernel.MultiplyAdd(values, -1, 1)
			store(plane[i*run:], values)
		}
		return nil
	})
}

// Matted returns a source whose colours are as they look over white. Its alpha stays.
func Matted(src pixel.Source) pixel.Source {
	if !src.Layout().Alpha {
		return src
	}
	return pixel.Func(src.Layout(), func(dst *pixel.Block) {
		src.Read(dst)
		for _, plane := range dst.Color {
			kernel.MultiplyAdd(plane, -1, 1)
			kernel.Multiply(plane, dst.Alpha)
			kernel.MultiplyAdd(plane, -1, 1)
		}
	})
}
