package pixel

import (
	"image"
	"math"
)

// Matrix maps the point (x, y) to (A*x + B*y + X, C*x + D*y + Y). Coordinates are continuous: the pixel (0, 0)
// covers the square from (0, 0) to (1, 1), and y grows downwards.
type Matrix struct{ A, B, C, D, X, Y float64 }

// Identity moves nothing.
var Identity = Matrix{A: 1, D: 1}

// Translation moves by (x, y).
func Translation(x, y float64) Matrix { return Matrix{A: 1, D: 1, X: x, Y: y} }

// Scaling scales about the origin; a negative factor mirrors.
func Scaling(x, y float64) Matrix { return Matrix{A: x, D: y} }

// Rotation turns clockwise about the origin. Multiples of 90 degrees are exact.
func Rotation(degrees float64) Matrix {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	if math.Mod(degrees, 90) == 0 {
		sin, cos = math.Round(sin), math.Round(cos)
	}
	return Matrix{A: cos, B: -sin, C: sin, D: cos}
}

// Then returns the matrix that applies m first and next second.
func (m Matrix) Then(next Matrix) Matrix {
	x, y := next.Apply(m.X, m.Y)
	return Matrix{
		A: next.A*m.A + next.B*m.C, B: next.A*m.B + next.B*m.D,
		C: next.C*m.A + next.D*m.C, D: next.C*m.B + next.D*m.D,
		X: x, Y: y,
	}
}

// Apply maps a point.
func (m Matrix) Apply(x, y float64) (float64, float64) {
	return m.A*x + m.B*y + m.X, m.C*x + m.D*y + m.Y
}

// Determinant is the factor by which areas grow; it is negative for a mirror image.
func (m Matrix) Determinant() float64 { return m.A*m.D - m.B*m.C }

// Inverse undoes m, which must not flatten the plane.
func (m Matrix) Inverse() Matrix {
	det := m.Determinant()
	inverse := Matrix{A: m.D / det, B: -m.B / det, C: -m.C / det, D: m.A / det}
	inverse.X, inverse.Y = inverse.Apply(-m.X, -m.Y)
	return inverse
}

// Upright reports whether m keeps the edges of rectangles horizontal and vertical.
func (m Matrix) Upright() bool { return m.B == 0 && m.C == 0 || m.A == 0 && m.D == 0 }

// Exact reports whether m only rearranges whole pixels: a move, a quarter turn or a mirror.
func (m Matrix) Exact() bool {
	return m.Upright() && math.Abs(m.A+m.B) == 1 && math.Abs(m.C+m.D) == 1 && m.X == math.Round(m.X) && m.Y == math.Round(m.Y)
}

// Extent returns the left, top, right and bottom of the mapped rectangle.
func (m Matrix) Extent(rect image.Rectangle) (left, top, right, bottom float64) {
	left, top, right, bottom = math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)
	for _, corner := range [...]image.Point{rect.Min, rect.Max, {rect.Min.X, rect.Max.Y}, {rect.Max.X, rect.Min.Y}} {
		x, y := m.Apply(float64(corner.X), float64(corner.Y))
		left, top, right, bottom = min(left, x), min(top, y), max(right, x), max(bottom, y)
	}
	return left, top, right, bottom
}

// Cover returns the pixels that the mapped rectangle touches.
func (m Matrix) Cover(rect image.Rectangle) image.Rectangle {
	// An edge that misses a whole number only by rounding must not gain a row of pixels.
	const slack = 1e-6
	left, top, right, bottom := m.Extent(rect)
	return Touched(left+slack, top+slack, right-slack, bottom-slack)
}

// Stretching maps one rectangle onto another.
func Stretching(from, to image.Rectangle) Matrix {
	return Translation(float64(-from.Min.X), float64(-from.Min.Y)).
		Then(Scaling(float64(to.Dx())/float64(from.Dx()), float64(to.Dy())/float64(from.Dy()))).
		Then(Translation(float64(to.Min.X), float64(to.Min.Y)))
}
