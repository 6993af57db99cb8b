package typeset

import (
	"image"
	"image/draw"
	"slices"
	"sync"

	"golang.org/x/image/vector"
)

// rasterizer finds how much of each pixel of a small rectangle some shapes cover together.
//
// The vector package adds up coverage, so an edge that two contours share would come out twice as dark. Sampling
// on a finer grid confines that to a fraction of a pixel.
type rasterizer struct {
	vector vector.Rasterizer
	fine   image.Alpha
	sums   []uint16

	rect    image.Rectangle
	samples int
}

var rasterizers = sync.Pool{New: func() any { return new(rasterizer) }}

// reset starts on rect, with samples × samples to a pixel.
func (r *rasterizer) reset(rect image.Rectangle, samples int) {
	// Up to a width of 512 the vector package computes in fixed point, in which long slanted edges drift.
	const narrowest = 516
	r.rect, r.samples = rect, samples
	r.vector.Reset(max(rect.Dx()*samples, narrowest), rect.Dy()*samples)
	r.vector.DrawOp = draw.Src
}

// add takes in a shape, moved by offset.
func (r *rasterizer) add(shape polygons, offset point) {
	offset = offset.minus(point{float64(r.rect.Min.X), float64(r.rect.Min.Y)})
	for _, contour := range shape {
		from := contour[len(contour)-1].plus(offset)
		for _, to := range contour {
			to = to.plus(offset)
			r.addEdge(from, to)
			from = to
		}
	}
}

// addEdge cuts an edge to the rectangle's rows, since the vector package would walk all of it for every tile.
func (r *rasterizer) addEdge(from, to point) {
	width, height := float64(r.rect.Dx()), float64(r.rect.Dy())
	a, b := point{y: min(max(from.y, 0), height)}, point{y: min(max(to.y, 0), height)}
	if a.y == b.y {
		return
	}
	slope := (to.x - from.x) / (to.y - from.y)
	a.x, b.x = from.x+(a.y-from.y)*slope, from.x+(b.y-from.y)*slope
	if max(a.x, b.x) <= 0 {
		a.x, b.x = 0, 0
	} else if min(a.x, b.x) >= width {
		a.x, b.x = width, width
	}
	a, b = a.times(float64(r.samples)), b.times(float64(r.samples))
	r.vector.MoveTo(float32(a.x), float32(a.y))
	r.vector.LineTo(float32(b.x), float32(b.y))
}

// finish writes the coverage, from 0 to 1, into the row that is given for each y of the rectangle.
func (r *rasterizer) finish(row func(y int) []float32) {
	size := r.vector.Size()
	r.fine = image.Alpha{Pix: slices.Grow(r.fine.Pix[:0], size.X*size.Y)[:size.X*size.Y], Stride: size.X, Rect: r.vector.Bounds()}
	r.vector.Draw(&r.fine, r.fine.Rect, image.Opaque, image.Point{})
	r.sums = slices.Grow(r.sums[:0], size.X)[:r.rect.Dx()*r.samples]
	full := float32(255 * r.samples * r.samples)
	for y := range r.rect.Dy() {
		clear(r.sums)
		for line := range r.samples {
			for x, value := range r.fine.Pix[(y*r.samples+line)*size.X:][:len(r.sums)] {
				r.sums[x] += uint16(value)
			}
		}
		coverage := row(r.rect.Min.Y + y)
		for x := range coverage {
			sum := uint16(0)
			for _, value := range r.sums[x*r.samples:][:r.samples] {
				sum += value
			}
			coverage[x] = float32(sum) / full
		}
	}
}
