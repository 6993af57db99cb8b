// Package resample moves, scales, turns and shears pictures.
//
// Colour is mixed premultiplied, so transparent pixels lend none of theirs. Results have the
// source's layout, less an alpha channel that turns out to be opaque.
package resample

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
)

// Transform returns the part dst of src as m maps it. An exact matrix loses nothing, an upright one uses
// Lanczos 3, and any other is bicubic, with Lanczos 3 to remove the detail that shrinking has no room for.
func Transform(ctx context.Context, src pixel.Source, m pixel.Matrix, dst image.Rectangle) (*pixel.Image, error) {
	return lanczos.transform(ctx, src, m, dst)
}

// TransformCutOut is Transform, but bicubic throughout, for a mask or a layer with alpha. Lanczos would leave a
// faint ring around each edge, which a stroke takes for part of the shape.
func TransformCutOut(ctx context.Context, src pixel.Source, m pixel.Matrix, dst image.Rectangle) (*pixel.Image, error) {
	return cubic.transform(ctx, src, m, dst)
}

func (f Filter) transform(ctx context.Context, src pixel.Source, m pixel.Matrix, dst image.Rectangle) (*pixel.Image, error) {
	if err := checkMatrix(m, dst); err != nil {
		return nil, err
	}
	switch {
	case dst.Empty():
		return pixel.Render(ctx, src, dst)
	case m.Exact():
		return permute(ctx, src, m, dst)
	case !m.Upright():
		return f.warp(ctx, src, m, dst)
	}
	turn := pixel.Matrix{A: sign(m.A), B: sign(m.B), C: sign(m.C), D: sign(m.D)}
	back := turn.Inverse()
	scaled, err := f.Scale(ctx, src, m.Then(back), back.Cover(dst))
	if err != nil {
		return nil, err
	}
	return permute(ctx, scaled, turn, dst)
}

// Reduce returns the part dst of src at 1/2^level of its size. Each pixel is the mean of a square of pixels,
// and the corner of one square is at the origin.
func Reduce(ctx context.Context, src pixel.Source, level int, dst image.Rectangle) (*pixel.Image, error) {
	const deepest = 16
	if level < 1 || level > deepest {
		return nil, fault.New(fault.OutOfRange, "the level of reduction is %d, not 1 to %d", level, deepest)
	}
	scale := math.Ldexp(1, -level)
	return box.Scale(ctx, src, pixel.Scaling(scale, scale), dst)
}

// checkMatrix refuses a matrix that would read from where coordinates are no longer exact. One that flattens
// the plane, or is not finite, has no finite inverse and fails the same test.
func checkMatrix(m pixel.Matrix, dst image.Rectangle) error {
	left, top, right, bottom := m.Inverse().Extent(dst.Inset(-1))
	if max(-left, -top, right, bottom) < float64(pixel.Everywhere.Max.X) && !math.IsInf(m.Determinant(), 0) {
		return nil
	}
	return fault.New(fault.OutOfRange, "the transform %v flattens the picture or moves it out of reach", m).
		WithHint("Use a finite offset and a scale further from zero.")
}

func sign(v float64) float64 {
	if v == 0 {
		return 0
	}
	return math.Copysign(1, v)
}
