package effect

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

// Subject is the layer that a style is drawn on.
type Subject struct {
	// Shape is a mask of what the effects follow, on the canvas halved Level times. It is the layer's alpha with
	// its masks applied; for a shape layer it is what the path covers, however see-through the fill.
	Shape pixel.Source
	// Box holds all of the shape and Canvas is the document, both at full size.
	Box, Canvas image.Rectangle
	// Path is that of a shape layer, at full size. Gradients span it exactly; without one, they span the pixels
	// that the shape more than half covers.
	Path *vector.Path
	// Area, at full size, is all that will be drawn. Empty means the canvas.
	Area   image.Rectangle
	Level  int
	Layout pixel.Layout
}

// Prepared is a style with the slow work done for one subject. It never changes, and many goroutines may draw it.
type Prepared struct {
	bounds          image.Rectangle
	shape           *pixel.Image
	coats           []coat
	interiorAsGroup bool
}

// coat is an effect, ready to draw.
type coat struct {
	Effect
	paint pixel.Source
	// outer and inner say how much of the effect there is beyond and within the shape's edge. An overlay has
	// neither, and a drop shadow's outer matte goes on under the shape.
	outer, inner *pixel.Image
}

// Bytes is the memory that the prepared style holds.
func (p *Prepared) Bytes() int64 {
	total := p.shape.Bytes()
	for _, c := range p.coats {
		for _, matte := range slices.Compact([]*pixel.Image{c.outer, c.inner}) {
			if matte != nil {
				total += matte.Bytes()
			}
		}
	}
	return total
}

// Prepare computes where each effect lies.
func (s Style) Prepare(ctx context.Context, subject Subject) (*Prepared, error) {
	subject.Area, subject.Layout.Alpha = cmp.Or(subject.Area, subject.Canvas), true
	seen := image.Rectangle{}
	for _, e := range s.Effects {
		if err := e.check(); err != nil {
			return nil, fault.New(fault.Unsupported, "the layer style has %w", err)
		}
		sight := subject.Area.Inset(-int(e.Size) - 4<<subject.Level)
		seen = seen.Union(sight.Sub(e.offset()))
		if e.Kind == Satin {
			seen = seen.Union(sight.Add(e.offset()))
		}
		if e.Gradient != nil && !e.Unaligned {
			seen = seen.Union(subject.Box)
		}
	}
	// The shape is stored once, as far out as any effect looks, since it may be a whole group to composite.
	shape, err := pixel.Render(ctx, subject.Shape, subject.reduced(seen.Union(subject.Area).Intersect(subject.Box)))
	if err != nil {
		return nil, err
	}
	// Blurs keep 16 bits, since slopes and glows magnify their steps.
	subject.Shape = shape.As(pixel.MaskLayout(pixel.Depth16))
	p := &Prepared{bounds: subject.around(float64(s.Reach()), image.Point{}), shape: shape, interiorAsGroup: s.InteriorAsGroup}
	for _, e := range slices.Backward(s.Effects) {
		coats, err := subject.coats(ctx, e)
		if err != nil {
			return nil, err
		}
		p.coats = append(p.coats, coats...)
	}
	slices.SortStableFunc(p.coats, func(a, b coat) int { return slices.Index(stacking, a.Kind) - slices.Index(stacking, b.Kind) })
	return p, nil
}

func (s Subject) scale() float64 { return math.Ldexp(1, -s.Level) }

func (s Subject) reduction() pixel.Matrix { return pixel.Scaling(s.scale(), s.scale()) }

func (s Subject) reduced(rect image.Rectangle) image.Rectangle { return s.reduction().Cover(rect) }

// around returns the part of the halved area that lies within a full-size distance of the moved box.
func (s Subject) around(distance float64, move image.Point) image.Rectangle {
	if s.Box.Empty() {
		return image.Rectangle{}
	}
	return s.reduced(s.Box.Add(move)).Inset(-int(math.Ceil(distance * s.scale()))).Intersect(s.reduced(s.Area))
}

func (s Subject) coats(ctx context.Context, e Effect) (_ []coat, err error) {
	c, surround := coat{Effect: e}, reshaped(s.Shape, invert)
	switch e.Kind {
	case Bevel:
		return s.bevel(ctx, e)
	case DropShadow, OuterGlow:
		c.outer, c.paint, err = s.fade(ctx, e, s.Shape, s.around(e.Size, e.offset()))
	case InnerShadow, InnerGlow:
		c.inner, c.paint, err = s.fade(ctx, e, surround, s.around(0, image.Point{}))
	case Satin:
		c.inner, err = s.satin(ctx, e)
	case Stroke:
		c.outer, c.inner, err = s.stroke(ctx, e)
	}
	if c.paint == nil && err == nil {
		c.paint, err = s.paint(ctx, e)
	}
	return []coat{c}, err
}

func (s Subject) stroke(ctx context.Context, e Effect) (outer, inner *pixel.Image, err error) {
	outside, inside := e.widths()
	outwards, inwards := grown(s.Shape, outside*s.scale()), grown(reshaped(s.Shape, invert), inside*s.scale())
	switch rect := s.around(outside, image.Point{}); {
	case outside > 0 && inside > 0:
		outer, err = pixel.Render(ctx, pixel.Joined(outwards, inwards, func(a, b float32) float32 { return min(a, b) }), rect)
		inner = outer
	case outside > 0:
		outer, err = pixel.Render(ctx, outwards, rect)
	case inside > 0:
		inner, err = pixel.Render(ctx, inwards, rect)
	}
	return outer, inner, err
}
