package filter

import (
	"context"
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/formula"
)

// detail is for the filters that compare a picture with its blur.
func (f Filter) detail(ctx context.Context, src pixel.Source, dst image.Rectangle) (*pixel.Image, error) {
	// Sharpening would magnify the rounding of an 8-bit blur.
	layout, deep, hints := src.Layout(), src.Layout(), pixel.HintsOf(src)
	deep.Depth = pixel.Depth16
	blurred, err := GaussianBlur(ctx, pixel.WithHints(pixel.Func(deep, src.Read), hints), f.Radius, dst)
	if err != nil {
		return nil, err
	}
	// Middle grey is a stored tone, so that rounding cannot speckle a flat area.
	middle := float32(layout.Depth.Max()/2+1) / float32(layout.Depth.Max())
	compared := pixel.Func(layout, func(block *pixel.Block) {
		soft := pixel.NewBlock(block.Rect, layout)
		defer soft.Release()
		src.Read(block)
		blurred.Read(soft)
		for c, plane := range block.Color {
			if f.Kind == HighPass {
				formula.HighPass(plane, plane, soft.Color[c], middle)
			} else {
				formula.UnsharpMask(plane, plane, soft.Color[c], float32(f.Amount/100), float32(f.Threshold/255))
			}
		}
		hide(block)
	})
	flat := func(rect image.Rectangle) bool { return hints.Flat(rect.Inset(-f.Reach())) }
	return pixel.Render(ctx, pixel.WithHints(compared, pixel.Hints{Core: pixel.Everywhere, Flat: flat}), dst)
}
