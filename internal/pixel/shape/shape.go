// Package shape draws geometric masks.
package shape

import (
	"image"
	"math"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
)

// Rectangle returns a mask that is 1 inside rect and 0 elsewhere.
func Rectangle(rect image.Rectangle, depth pixel.Depth) pixel.Source {
	read := func(dst *pixel.Block) {
		dst.Clear()
		inside := dst.Rect.Intersect(rect)
		for y := inside.Min.Y; y < inside.Max.Y; y++ {
			kernel.Fill(dst.Span(0, inside.Min.X, inside.Max.X, y), 1)
		}
	}
	return mask(rect, depth, read, func(part image.Rectangle) bool { return part.In(rect) || !part.Overlaps(rect) })
}

// Ellipse returns a mask of the ellipse inscribed in rect. Each pixel is the exact share of it that is covered.
func Ellipse(rect image.Rectangle, depth pixel.Depth) pixel.Source {
	if rect.Empty() {
		return Rectangle(image.Rectangle{}, depth)
	}
	radiusX, radiusY := float64(rect.Dx())/2, float64(rect.Dy())/2
	e := ellipse{float64(rect.Min.X) + radiusX, float64(rect.Min.Y) + radiusY, radiusX, radiusY}
	return mask(rect, depth, e.read, e.flat)
}

func mask(bounds image.Rectangle, depth pixel.Depth, read func(*pixel.Block), flat func(image.Rectangle) bool) pixel.Source {
	return pixel.WithHints(pixel.Func(pixel.MaskLayout(depth), read), pixel.Hints{Core: bounds.Canon().Inset(-1), Flat: flat})
}

type ellipse struct{ centreX, centreY, radiusX, radiusY float64 }

func (e ellipse) read(dst *pixel.Block) {
	dst.Clear()
	for y := dst.Rect.Min.Y; y < dst.Rect.Max.Y; y++ {
		touched, covered := e.columns(y, y+1)
		x, end := max(touched.from, dst.Rect.Min.X), min(touched.to, dst.Rect.Max.X)
		for x < end {
			next, value := min(covered.to, end), float32(1)
			if x < covered.from || x >= covered.to {
				next, value = x+1, e.coverage(x, y)
			}
			kernel.Fill(dst.Span(0, x, next, y), value)
			x = next
		}
	}
}

func (e ellipse) flat(part image.Rectangle) bool {
	touched, covered := e.columns(part.Min.Y, part.Max.Y)
	outside := max(touched.from, part.Min.X) >= min(touched.to, part.Max.X)
	return outside || covered.from <= part.Min.X && part.Max.X <= covered.to
}

type span struct{ from, to int }

// columns returns those that the ellipse touches between two heights, and those that it covers all the way.
func (e ellipse) columns(top, bottom int) (touched, covered span) {
	above, below := (e.centreY-float64(top))/e.radiusY, (float64(bottom)-e.centreY)/e.radiusY
	if widest := e.radiusX * halfChord(min(above, below, 0)); widest > 0 {
		touched = span{int(math.Floor(e.centreX - widest)), int(math.Ceil(e.centreX + widest))}
	}
	narrowest := e.radiusX * halfChord(max(above, below))
	return touched, span{int(math.Ceil(e.centreX - narrowest)), int(math.Floor(e.centreX + narrowest))}
}

// coverage measures a pixel in the space where the ellipse is the unit circle.
func (e ellipse) coverage(x, y int) float32 {
	left, right := (float64(x)-e.centreX)/e.radiusX, (float64(x+1)-e.centreX)/e.radiusX
	top, bottom := (float64(y)-e.centreY)/e.radiusY, (float64(y+1)-e.centreY)/e.radiusY
	area := cornerArea(right, bottom) - cornerArea(left, bottom) - cornerArea(right, top) + cornerArea(left, top)
	return float32(min(max(area*e.radiusX*e.radiusY, 0), 1))
}

// cornerArea is the signed area of the unit circle within the rectangle from its centre to (x, y).
func cornerArea(x, y float64) float64 {
	width, height := min(math.Abs(x), 1), min(math.Abs(y), 1)
	area := width * height
	if crossing := halfChord(height); crossing < width {
		area = crossing*height + areaUnderArc(width) - areaUnderArc(crossing)
	}
	return math.Copysign(area, x*y)
}

// areaUnderArc is the area of a quarter of the unit circle that lies within x of its upright side.
func areaUnderArc(x float64) float64 {
	y := halfChord(x)
	return (x*y + math.Atan2(x, y)) / 2
}

// halfChord is half the width of the unit circle at a distance from its centre.
func halfChord(distance float64) float64 { return math.Sqrt(max((1-distance)*(1+distance), 0)) }
