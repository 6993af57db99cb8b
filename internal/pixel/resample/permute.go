package resample

import (
	"context"
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// permute applies an exact matrix.
func permute(ctx context.Context, src pixel.Source, m pixel.Matrix, dst image.Rectangle) (*pixel.Image, error) {
	reads := m.Inverse().Cover
	if m.A == 1 && m.D == 1 {
		unmoved, err := pixel.Render(ctx, src, reads(dst))
		if err != nil {
			return nil, err
		}
		return unmoved.Moved(image.Pt(int(m.X), int(m.Y))), nil
	}
	return pixel.Render(ctx, derived(src, src.Layout(), reads, func(dst *pixel.Block) {
		from := pixel.NewBlock(reads(dst.Rect), src.Layout())
		defer from.Release()
		src.Read(from)
		turned := pixel.NewBlock(dst.Rect, pixel.Layout{Gray: true})
		defer turned.Release()
		for c, plane := range from.Planes {
			if m.A == 0 {
				kernel.Transpose(turned.Planes[0], plane, from.Rect.Dx(), from.Rect.Dy())
				plane = turned.Planes[0]
			}
			mirror(dst.Planes[c], plane, dst.Rect.Size(), m.A+m.B < 0, m.C+m.D < 0)
		}
	}), dst)
}

func mirror(dst, src []float32, size image.Point, leftToRight, topToBottom bool) {
	for y := range size.Y {
		to, from := dst[y*size.X:][:size.X], src[y*size.X:]
		if topToBottom {
			from = src[(size.Y-1-y)*size.X:]
		}
		if leftToRight {
			kernel.Reverse(to, from)
		} else {
			copy(to, from)
		}
	}
}
