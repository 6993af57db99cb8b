package resample

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// warp applies a matrix that is not upright. Interpolation cannot shrink without aliasing, so it is done onto a
// grid as fine as the source's, and the filter shrinks that to the result.
func (f Filter) warp(ctx context.Context, src pixel.Source, m pixel.Matrix, dst image.Rectangle) (*pixel.Image, error) {
	first := pixel.Scaling(scaleBefore(m.A, m.C), scaleBefore(m.B, m.D))
	m = first.Inverse().Then(m)
	inverse := m.Inverse()
	last := pixel.Scaling(scaleAfter(inverse.A, inverse.C), scaleAfter(inverse.B, inverse.D))
	w := warper{src: src, inverse: last.Then(inverse)}
	if first != pixel.Identity {
		fine := last.Inverse().Cover(dst.Inset(-int(f.Radius) - 1))
		var err error
		if w.src, err = f.Stage(ctx, src, first, w.reads(fine)); err != nil {
			return nil, err
		}
	}
	warped := derived(w.src, src.Layout(), w.reads, w.read)
	if last == pixel.Identity {
		return pixel.Render(ctx, warped, dst)
	}
	return f.Scale(ctx, warped, last, dst)
}

// scaleBefore returns what to scale an axis of the source by, given where one step along it goes in the result.
// This only saves time, and interpolation is poor near the limit of detail, so it stays four times too large.
func scaleBefore(x, y float64) float64 {
	if scale := 4 * math.Hypot(x, y); scale <= 0.5 {
		return scale
	}
	return 1
}

// scaleAfter returns what is left to scale an axis of the result by, given where one step along it goes in the
// source. A step only slightly longer than a pixel, as in a mild shear, is not worth another pass.
func scaleAfter(x, y float64) float64 {
	if step := math.Hypot(x, y); step > 1.05 {
		return 1 / step
	}
	return 1
}

// warper interpolates a source at the points that inverse maps the centres of pixels to.
type warper struct {
	src     pixel.Source
	inverse pixel.Matrix
}

func (w warper) reads(dst image.Rectangle) image.Rectangle {
	// Two pixels for the interpolation, and one for the rounding of positions.
	return w.inverse.Cover(dst).Inset(-3)
}

func (w warper) read(dst *pixel.Block) {
	w.readPart(dst, dst.Rect)
	dst.Unpremultiply()
}

func (w warper) readPart(dst *pixel.Block, part image.Rectangle) {
	// Halve a part whose source would not fit the cache, or is mostly the empty corners around a slanted strip.
	const cached, small = 1 << 15, 1 << 11
	from := w.reads(part)
	if area := from.Dx() * from.Dy(); area > cached || area > small+3*part.Dx()*part.Dy() {
		first, second := halves(part)
		w.readPart(dst, first)
		w.readPart(dst, second)
		return
	}
	block := readPremultiplied(w.src, from)
	defer block.Release()
	for c, plane := range block.Planes {
		for y := part.Min.Y; y < part.Max.Y; y++ {
			u, v := w.inverse.Apply(float64(part.Min.X)+0.5, float64(y)+0.5)
			kernel.Bicubic(dst.Span(c, part.Min.X, part.Max.X, y), plane, from.Dx(), kernel.Line{
				X: float32(u - 0.5 - float64(from.Min.X)), DX: float32(w.inverse.A),
				Y: float32(v - 0.5 - float64(from.Min.Y)), DY: float32(w.inverse.C),
			})
		}
	}
}

// halves cuts a rectangle across its longer side.
func halves(rect image.Rectangle) (first, second image.Rectangle) {
	first, second = rect, rect
	if rect.Dx() > rect.Dy() {
		first.Max.X -= rect.Dx() / 2
		second.Min.X = first.Max.X
	} else {
		first.Max.Y -= rect.Dy() / 2
		second.Min.Y = first.Max.Y
	}
	return first, second
}
