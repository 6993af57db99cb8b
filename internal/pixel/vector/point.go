package vector

import (
	"math"

	"github.com/easel/easel/internal/pixel"
)

// Point is a position in the continuous coordinates of pixel.Matrix, or the way from one to another.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Heading is the way of length 1 at an angle, in radians clockwise from the right.
func Heading(angle float64) Point {
	sin, cos := math.Sincos(angle)
	return Point{cos, sin}
}

// Mapped returns the point as m maps it.
func (p Point) Mapped(m pixel.Matrix) Point {
	p.X, p.Y = m.Apply(p.X, p.Y)
	return p
}

// Towards returns the point that lies a share of the way to q.
func (p Point) Towards(q Point, share float64) Point { return p.Plus(q.Minus(p).Times(share)) }

// Plus adds.
func (p Point) Plus(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Minus subtracts.
func (p Point) Minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Times scales.
func (p Point) Times(factor float64) Point { return Point{p.X * factor, p.Y * factor} }

// Dot is the scalar product.
func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

// Cross is positive if q heads clockwise of p.
func (p Point) Cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }

// Length is the distance from the origin.
func (p Point) Length() float64 { return math.Sqrt(p.Dot(p)) }

// Turned returns p after a clockwise quarter turn.
func (p Point) Turned() Point { return Point{-p.Y, p.X} }

// Unit returns p with a length of 1, or zero if it has no direction.
func (p Point) Unit() Point {
	if length := p.Length(); length > 0 {
		return p.Times(1 / length)
	}
	return Point{}
}
