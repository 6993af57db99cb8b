// Package matte tells a subject from what lies behind it without a model, and turns a rough outline into partial
// alpha. It decides on a reduction of bounded size, and returns to full resolution only along the outline.
package matte

import (
	"cmp"
	"image"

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
}

// Matte is a subject's coverage.
type Matte struct {
	// Mask has the picture's depth.
	Mask *pixel.Image
	// Distinct is the share of the outline at which the colours on its two sides clearly differ.
	Distinct float64

	edge *edge
}

// surroundings returns the box with enough around it to learn the background from.
func (g Guide) surroundings(bounds image.Rectangle) image.Rectangle {
	if g.Box.Empty() {
		return bounds
	}
	return g.Box.Inset(-8 - (g.Box.Dx()+g.Box.Dy())/16).Intersect(bounds)
}

// insist makes the points certain.
func (g Guide) insist(on *grid, leaning []float32) {
	for _, i := range on.under(g.Include) {
		leaning[i] = certain
	}
	for _, i := range on.under(g.Exclude) {
		leaning[i] = -certain
	}
}

// choose keeps the parts of a subject that have a point on them or, without points, those that are not slight beside
// the weightiest. A part must lie mostly within the box.
func (g Guide) choose(on *grid, subject set, weigh func(part []int) float32) {
	const slight = 0.02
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
		subject.put(part, marked.count(part) > 0 || weights[n] > slight*most)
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
