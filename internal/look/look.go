// Package look makes the pictures that tools attach to their results: small, opaque, in sRGB, and within what every
// client accepts.
package look

import (
	"bytes"
	"context"
	"image"

	"github.com/easel/easel/internal/codec"
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/resample"
)

const (
	// Size is a preview's usual longest side.
	Size = 1024
	// mostBytes stays under the strictest client's 1 MB once it is in base64.
	mostBytes   = 600_000
	checkerSize = 8
)

// Show attaches an sRGB picture of any size and layout, shrunk to a longest side, and returns the size shown.
func Show(call *command.Call, m *pixel.Image, longest int) (image.Point, error) {
	m, err := Thumbnail(call, m, image.Pt(longest, longest))
	if err != nil {
		return image.Point{}, err
	}
	return m.Bounds().Size(), Attach(call, m)
}

// Thumbnail returns a picture that fits a box, at the origin, in 8 bits and on a checkerboard. It never enlarges.
func Thumbnail(ctx context.Context, m *pixel.Image, box image.Point) (_ *pixel.Image, err error) {
	m = m.Moved(image.Point{}.Sub(m.Bounds().Min))
	from := m.Bounds().Size()
	to := host.Fit(from, box)
	if to != from {
		scaling := pixel.Scaling(float64(to.X)/float64(from.X), float64(to.Y)/float64(from.Y))
		if m, err = resample.Transform(ctx, pixel.Extend(m, m.Bounds(), pixel.AllSides), scaling, image.Rectangle{Max: to}); err != nil {
			return nil, err
		}
	}
	layout := m.Layout()
	layout.Depth = pixel.Depth8
	return pixel.Render(ctx, Matted(m.As(layout), nil), m.Bounds())
}

// Attach sends a picture losslessly if that is sure to fit, and otherwise as the best JPEG that does.
func Attach(call *command.Call, m *pixel.Image) error {
	options := codec.Options{Format: codec.JPEG, Quality: 85}
	if m.Bytes() < mostBytes*9/10 {
		options = codec.Options{Format: codec.PNG}
	}
	for {
		var encoded bytes.Buffer
		if _, err := codec.Encode(call, &encoded, m, options); err != nil {
			return err
		}
		if encoded.Len() <= mostBytes || options.Quality == 1 {
			call.Attach(command.Image{MediaType: "image/" + string(options.Format), Data: encoded.Bytes()})
			return nil
		}
		if options.Format == codec.PNG {
			options = codec.Options{Format: codec.JPEG, Quality: 100}
		}
		options.Quality = max(options.Quality*3/4, 1)
	}
}

// Matted lays a picture on a checkerboard, or on a colour, since clients show transparency in unforeseeable ways.
func Matted(src pixel.Source, background *host.Color) pixel.Source {
	if !src.Layout().Alpha {
		return src
	}
	return pixel.Func(pixel.Layout{Depth: pixel.Depth8}, func(dst *pixel.Block) {
		drawChecker(dst)
		top := pixel.NewBlock(dst.Rect, pixel.Layout{Alpha: true})
		defer top.Release()
		if background != nil {
			pixel.Solid(dst.Rect, pixel.Layout{Depth: pixel.Depth8, Alpha: true}, background.Pixel()).Read(top)
			blend.Over(dst, top, blend.Normal)
		}
		own := pixel.NewBlock(dst.Rect, src.Layout())
		defer own.Release()
		src.Read(own)
		for c, plane := range top.Color {
			copy(plane, own.Color[c%len(own.Color)])
		}
		copy(top.Alpha, own.Alpha)
		blend.Over(dst, top, blend.Normal)
	})
}

func drawChecker(dst *pixel.Block) {
	for c := range dst.Color {
		for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
			for x := dst.Rect.Min.X; x < dst.Rect.Max.X; x += checkerSize {
				shade := [2]float32{1, 0.8}[(x/checkerSize+y/checkerSize)%2]
				kernel.Fill(dst.Span(c, x, min(x+checkerSize, dst.Rect.Max.X), y), shade)
			}
		}
	}
}
