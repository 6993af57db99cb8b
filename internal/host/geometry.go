package host

import (
	"context"
	"image"
	"math"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/resample"
)

// What the operations mean at the edges of a layer, for the hosts that compute pixels in Easel.

// Scaling maps a rectangle of one size onto one of another, both at the origin.
func Scaling(from, to image.Point) pixel.Matrix {
	return pixel.Scaling(float64(to.X)/float64(from.X), float64(to.Y)/float64(from.Y))
}

// Fit shrinks a size, if need be, until it lies within a box. It keeps the proportions.
func Fit(size, box image.Point) image.Point {
	scale := min(float64(box.X)/float64(size.X), float64(box.Y)/float64(size.Y), 1)
	return image.Pt(max(int(float64(size.X)*scale+0.5), 1), max(int(float64(size.Y)*scale+0.5), 1))
}

// Geometry returns how the flip maps a canvas of the given size.
func (f Flip) Geometry(size image.Point) pixel.Matrix {
	if f.Vertical {
		return pixel.Scaling(1, -1).Then(pixel.Translation(0, float64(size.Y)))
	}
	return pixel.Scaling(-1, 1).Then(pixel.Translation(float64(size.X), 0))
}

// Surround says what a filter finds past an image's edges: more of the same on the sides to repeat, and elsewhere
// nothing, which is transparent for a layer and zero for a mask.
func Surround(m *pixel.Image, repeat pixel.Sides, mask bool) pixel.Source {
	var src pixel.Source = m
	if !mask && repeat != pixel.AllSides {
		src = m.Transparent()
	}
	return pixel.Extend(src, m.Bounds(), repeat)
}

// Move maps pixels through a matrix.
type Move struct {
	Matrix pixel.Matrix
	// Before and After are the canvas. Whole is true when it moves too, so that what touched its edge must still touch it.
	Before, After image.Rectangle
	Whole         bool
}

// Edges decides which of a raster's edges stay crisp, and the area that it comes to cover. Without this, scaling
// would give every photo a half-transparent border.
func (m Move) Edges(bounds image.Rectangle, alpha bool) (pixel.Sides, image.Rectangle) {
	covered := m.Matrix.Cover(bounds)
	var repeat pixel.Sides
	switch {
	case !m.Matrix.Upright():
		return repeat, covered
	case !alpha || m.Matrix.Exact():
		repeat = pixel.AllSides
	case m.Whole:
		// Only a resize gets here, and it leaves each side where it was.
		repeat = pixel.SidesReaching(bounds, m.Before)
	}
	left, top, right, bottom := m.Matrix.Extent(bounds)
	rounded := image.Rect(int(math.Round(left)), int(math.Round(top)), int(math.Round(right)), int(math.Round(bottom)))
	if area := pickSides(repeat, rounded, covered); !area.Empty() {
		return repeat, area
	}
	return pixel.Sides{}, covered
}

// Resample returns an area of the moved pixels. Only an opaque picture that stays upright gets the sharper filter,
// whose ringing would leave a faint halo around a shape.
func (m Move) Resample(ctx context.Context, src pixel.Source, cutOut bool, area image.Rectangle) (*pixel.Image, error) {
	if cutOut || !m.Matrix.Upright() {
		return resample.TransformCutOut(ctx, src, m.Matrix, area)
	}
	return resample.Transform(ctx, src, m.Matrix, area)
}

// Affordable cuts an area down to the canvas, with a note for the user, when enlarging a small crop would blow up
// all that was cropped away.
func (m Move) Affordable(before, area image.Rectangle, note func(format string, args ...any)) image.Rectangle {
	const tolerated = 64e6
	size := func(r image.Rectangle) float64 { return float64(r.Dx()) * float64(r.Dy()) }
	if !m.Whole || size(area) <= max(tolerated, 4*size(m.After), 2*size(before)) {
		return area
	}
	note("Pixels outside the canvas were dropped rather than enlarged. Undo brings them back.")
	return area.Intersect(m.After)
}

// Spread returns the sides of a layer that repeat under the filter, and the area that the filtered layer covers.
func (f Filter) Spread(bounds, canvas image.Rectangle) (pixel.Sides, image.Rectangle) {
	repeat := pixel.SidesReaching(bounds, canvas)
	return repeat, pickSides(repeat, bounds, bounds.Inset(-f.Growth()))
}

// pickSides takes the chosen sides from one rectangle, and the others from another.
func pickSides(sides pixel.Sides, chosen, other image.Rectangle) image.Rectangle {
	if sides.Left {
		other.Min.X = chosen.Min.X
	}
	if sides.Top {
		other.Min.Y = chosen.Min.Y
	}
	if sides.Right {
		other.Max.X = chosen.Max.X
	}
	if sides.Bottom {
		other.Max.Y = chosen.Max.Y
	}
	return other
}
