// Package matte tells a subject from what lies behind it without a model, and turns a rough outline into partial
// alpha. It decides on a reduction of bounded size, and returns to full resolution only along the outline.
package matte

import (
	"cmp"
	"image"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// Picture is an opaque picture, in any encoding.
type Picture struct {
	pixel.Source
	Bounds image.Rectangle
}

// Guide is what the caller knows of the subject. It lies within the picture.
type Guide struct {
	// Box holds all of the subject, unless it is zero.
	Box image.Rectangle
	// Include are points on the subject, and Exclude points off it.
	Include, Exclude []image.Point
	// Plain vouches for the background, so that the subject may fill much of the frame, as shoulders do.
	Plain bool
}

// Matte is a subject's coverage.
type Matte struct {
	// Mask has the picture's depth.
	Mask *pixel.Image
	// Distinct is the share of the outline at which the colours on its two sides clearly differ.
	Distinct float64

	edge *edge
}

// surroundings returns the box with a margin, which is the sum of its sides over a divisor.
func (g Guide) surroundings(bounds image.Rectangle, divisor int) image.Rectangle {
	if g.Box.Empty() {
		return bounds
	}
	return g.Box.Inset(-8 - (g.Box.Dx()+g.Box.Dy())/divisor).Intersect(bounds)
}

// insist makes the points certain, and the patches of like colour around them likely.
func (g Guide) insist(on *grid, leaning []float32) {
	const alike, likely = 16, 4
	for n, point := range on.under(slices.Concat(g.Include, g.Exclude)) {
		side := float32(1)
		if n >= len(on.under(g.Include)) {
			side = -1
		}
		like := on.where(func(i int) bool { return on.cells[i].minus(on.cells[point]).length() < alike })
		for _, i := range on.flood(nil, like, []int{point}, max(on.width, on.height)/6) {
			if leaning[i] > -certain || side < 0 {
				leaning[i] = side * max(likely, side*leaning[i])
			}
		}
		leaning[point] = side * certain
	}
}

// choose keeps the parts of a subject that have a point on them or, without points, those that are not slight beside
// the weightiest. A part must lie mostly within the box.
func (g Guide) choose(on *grid, subject set, weigh func(part []int) float32) {
	// What the frame cuts off is more often a piece of the set than a second subject.
	const slight, slightAtFrame = 0.02, 0.25
	frame := make(set, len(subject))
	frame.put(on.frame(), true)
	marked, box := make(set, len(subject)), g.cells(on)
	marked.put(on.under(g.Include), true)
	parts := on.parts(subject)
	weights, most := make([]float32, len(parts)), float32(0)
	for n, part := range parts {
		if marked.count(part) > 0 || g.Include == nil && box.share(part) > 0.5 {
			weights[n] = weigh(part)
			most = max(most, weights[n])
		}
	}
	for n, part := range parts {
		subject.put(part, marked.count(part) > 0 || weights[n] > slightAtFrame*most || weights[n] > slight*most && frame.count(part) == 0)
	}
}

// cells returns those that the box touches, or all.
func (g Guide) cells(on *grid) set {
	box, s := on.toCells().Cover(cmp.Or(g.Box, on.region)).Intersect(on.bounds()), make(set, len(on.cells))
	for y := box.Min.Y; y < box.Max.Y; y++ {
		for x := box.Min.X; x < box.Max.X; x++ {
			s[y*on.width+x] = true
		}
	}
	return s
}
