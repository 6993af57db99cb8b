package host

import (
	"context"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/kernel"
)

// What the operations do to pixels, for the hosts that compute them in Easel.

// WithinSelection fades from original to changed as far as the selection says. It shares the untouched tiles if it can.
func WithinSelection(ctx context.Context, original, changed *pixel.Image, layout pixel.Layout, selection *pixel.Image) (*pixel.Image, error) {
	faded := pixel.Func(layout, func(dst *pixel.Block) {
		to, amount := pixel.NewBlock(dst.Rect, layout), pixel.NewBlock(dst.Rect, selection.Layout())
		defer to.Release()
		defer amount.Release()
		original.Read(dst)
		changed.Read(to)
		selection.Read(amount)
		blend.Fade(dst, to, amount.Color[0])
	})
	if layout == original.Layout() && changed.Bounds().In(original.Bounds()) {
		return original.Patched(ctx, faded, changed.Bounds())
	}
	return pixel.Render(ctx, faded, original.Bounds().Union(changed.Bounds()))
}

// Overlaid views a source in a layout, with a patch combined into it.
func Overlaid(under pixel.Source, patch *pixel.Image, layout pixel.Layout, combine func(dst, src *pixel.Block)) pixel.Source {
	return pixel.Func(layout, func(dst *pixel.Block) {
		src := pixel.NewBlock(dst.Rect, pixel.Layout{Gray: layout.Gray, Alpha: true})
		defer src.Release()
		under.Read(dst)
		patch.Read(src)
		combine(dst, src)
	})
}

// AlphaOf views where a source has pixels, as a mask.
func AlphaOf(src pixel.Source) pixel.Source {
	return pixel.Func(pixel.MaskLayout(src.Layout().Depth), func(dst *pixel.Block) {
		if !src.Layout().Alpha {
			kernel.Fill(dst.Color[0], 1)
			return
		}
		whole := pixel.NewBlock(dst.Rect, src.Layout())
		defer whole.Release()
		src.Read(whole)
		copy(dst.Color[0], whole.Alpha)
	})
}

// InOwnColors views a picture in a document's profile and depth, and as grey if the document is.
func InOwnColors(m *pixel.Image, from, to *icc.Profile, document pixel.Layout, notes *Notes) (pixel.Source, error) {
	conversion, err := icc.NewTransform(from, to)
	if err != nil {
		return nil, err
	}
	layout := m.Layout()
	if layout.Depth > document.Depth {
		notes.Add("The 16-bit picture was reduced to the document's 8 bits.")
	}
	layout.Depth = document.Depth
	src := conversion.Source(m.As(layout))
	if document.Gray && !src.Layout().Gray {
		return firstColor(src), nil
	}
	return src, nil
}

// firstColor views a neutral RGB source as grey.
func firstColor(src pixel.Source) pixel.Source {
	layout := src.Layout()
	layout.Gray = true
	return pixel.Func(layout, func(dst *pixel.Block) {
		rgb := pixel.NewBlock(dst.Rect, src.Layout())
		defer rgb.Release()
		src.Read(rgb)
		copy(dst.Color[0], rgb.Color[0])
		copy(dst.Alpha, rgb.Alpha)
	})
}
