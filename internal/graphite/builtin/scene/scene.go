// Package scene is what a graph comes to: shapes, paints and groups, which it draws as pixels or writes as SVG.
// Coordinates are those of the result. Colours are sRGB with straight alpha, and are mixed as they are.
package scene

import (
	"fmt"

	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/vector"
)

// A Mark is one thing drawn: its Paint, or else its Children.
type Mark struct {
	// Shape limits the mark. Nil is everywhere.
	Shape *Shape
	Paint Paint
	// Children are drawn first to last.
	Children []Mark
	// Layer, if set, draws the children apart, and then lays them on what is beneath.
	Layer *Layer
	// Text is what the mark spells, if anything.
	Text string
}

// A Layer says how a group meets what is beneath it.
type Layer struct {
	Opacity float32
	Blend   blend.Mode
	// Mask, unless nil, shows the group only as far as it is opaque itself.
	Mask []Mark
	// Hole, unless nil, is cut out of the group.
	Hole *Shape
}

// A Shape is the inside of outlines by the non-zero rule, or else a stroke along them, as Matrix then maps it.
type Shape struct {
	Subpaths []vector.Subpath
	Stroke   *vector.Stroke
	Matrix   pixel.Matrix
	// Origin, unless nil, is named if the shape takes the picture past a limit.
	Origin fmt.Stringer
}

// A Paint colours the plane. It is a Solid, a Gradient or an Image.
type Paint interface {
	// shade sets the red, green, blue and alpha of a run of pixels.
	shade(dst [4][]float32, x, y int)
}

// Solid is one colour.
type Solid pixel.Color

// A Gradient runs from the origin to x = 1, or to a radius of 1, as Matrix then maps it.
type Gradient struct {
	Ramp    *ramp.Ramp
	Radial  bool
	Opacity float32
	Matrix  pixel.Matrix
}

// An Image is a picture whose pixels Matrix maps.
type Image struct {
	Picture *Picture
	Matrix  pixel.Matrix
}
