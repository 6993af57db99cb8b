// Package filter computes each pixel from its neighbours.
package filter

import (
	"cmp"
	"context"
	"image"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/check"
)

// Kind names a filter.
type Kind string

// The kinds, with Photoshop's meaning.
const (
	// Blur is GaussianBlur.
	Blur Kind = "gaussian_blur"
	// HighPass keeps what a blur would remove, about middle grey. It leaves alpha alone.
	HighPass Kind = "high_pass"
	// Sharpen is the unsharp mask. It leaves alpha alone.
	Sharpen Kind = "sharpen"
	// Minimum spreads what is dark, in each channel, and what is opaque.
	Minimum Kind = "minimum"
	// Maximum spreads what is light, in each channel, and what is transparent.
	Maximum Kind = "maximum"
)

// Shape is the neighbourhood of Minimum and Maximum.
type Shape string

// The shapes.
const (
	// Square is the default.
	Square Shape = "square"
	// Round holds the pixels whose centres lie within the radius and a half. A large one may lack a few on its rim.
	Round Shape = "round"
)

// Filter is a kind and its settings. Settings of other kinds are ignored.
type Filter struct {
	Kind Kind `json:"kind"`
	// Radius is in pixels: a standard deviation from 0.1 to 1000 or, for Minimum and Maximum, a distance from 1 to
	// 500 that is rounded to a whole number.
	Radius float64 `json:"radius"`
	Shape  Shape   `json:"shape,omitempty"`
	// Amount, from 1 to 500 percent, is how much detail Sharpen adds. Threshold, from 0 to 255, is taken off each change.
	Amount    float64 `json:"amount,omitempty"`
	Threshold float64 `json:"threshold,omitempty"`
}

// Validate returns a fault.Error if the settings of the filter's kind are out of range.
func (f Filter) Validate() error {
	switch f.Kind {
	case Blur, HighPass:
		return check.Within("radius", f.Radius, smallestSigma, largestSigma)
	case Sharpen:
		return cmp.Or(check.Within("radius", f.Radius, smallestSigma, largestSigma),
			check.Within("amount", f.Amount, 1, 500), check.Within("threshold", f.Threshold, 0, 255))
	case Minimum, Maximum:
		return cmp.Or(check.Within("radius", f.Radius, 1, 500), check.OneOf("shape", cmp.Or(f.Shape, Square), Square, Round))
	}
	return check.OneOf("kind", f.Kind, Blur, HighPass, Sharpen, Minimum, Maximum)
}

// Reach is the distance beyond which a pixel has no effect on another.
func (f Filter) Reach() int {
	if f.Kind == Minimum || f.Kind == Maximum {
		return int(f.Radius + 0.5)
	}
	return Reach(f.Radius)
}

// Growth is how far a layer can spread into the transparency around it.
func (f Filter) Growth() int {
	if f.Kind == Blur || f.Kind == Minimum {
		return f.Reach()
	}
	return 0
}

// Apply returns the part dst of src, filtered. The colour of a transparent pixel never shows, and a pixel's value
// does not depend on dst.
func (f Filter) Apply(ctx context.Context, src pixel.Source, dst image.Rectangle) (*pixel.Image, error) {
	if err := f.Validate(); err != nil {
		return nil, err
	}
	switch f.Kind {
	case Blur:
		return GaussianBlur(ctx, src, f.Radius, dst)
	case Minimum, Maximum:
		return f.extreme(ctx, src, dst)
	}
	return f.detail(ctx, src, dst)
}
