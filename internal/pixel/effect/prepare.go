package effect

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/tone"
)

// Subject is the layer that a style is drawn on.
type Subject struct {
	// Shape is a mask of what the effects follow, on the canvas halved Level times. It is the layer's alpha with
	// its masks applied; for a shape layer it is what the path covers, however see-through the fill.
	Shape pixel.Source
	// Box is the bounds of the layer's content and Canvas those of the document, both at full size. Gradients
	// span one of them. Shape is zero outside Box, unless it fills the plane.
	Box, Canvas image.Rectangle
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

// Bounds holds all that Draw changes, on the halved canvas.
func (p *Prepared) Bounds() image.Rectangle { return p.bounds }

// Bytes is the memory that the prepared style holds.
func (p *Prepared) Bytes() int64 {
	total := p.shape.Bytes()
	for _, c := range p.coats {
		for _, matte := range []*pixel.Image{c.outer, c.inner} {
			if matte != nil {
				total += matte.Bytes()
			}
		}
	}
	return total
}

// Prepare computes where each effect lies.
func (s Style) Prepare(ctx context.Context, subject Subject) (*Prepared, error) {
	if subject.Area.Empty() {
		subject.Area = subject.Canvas
	}
	subject.Layout.Alpha = true
	p := &Prepared{bounds: subject.around(float64(s.Reach()), image.Point{}), interiorAsGroup: s.InteriorAsGroup}
	// The shape is stored once, as far out as any effect looks, since it may be a whole group to composite.
	var sight float64
	for _, e := range s.Effects {
		if err := e.check(); err != nil {
			return nil, fault.New(fault.Unsupported, "the layer style has %w", err)
		}
		sight = max(sight, e.Size+e.Distance)
	}
	seen := subject.reduction().Cover(subject.Area.Inset(-int(sight) - 2<<subject.Level))
	shape, err := pixel.Render(ctx, subject.Shape, seen.Intersect(subject.reduction().Cover(subject.Box)))
	if err != nil {
		return nil, err
	}
	p.shape, subject.Shape = shape, shape.As(pixel.MaskLayout(subject.Layout.Depth))
	for _, e := range slices.Backward(s.Effects) {
		c := coat{Effect: e, paint: subject.paint(e)}
		if c.outer, c.inner, err = subject.mattes(ctx, e); err != nil {
			return nil, err
		}
		p.coats = append(p.coats, c)
	}
	slices.SortStableFunc(p.coats, func(a, b coat) int { return slices.Index(stacking, a.Kind) - slices.Index(stacking, b.Kind) })
	return p, nil
}

func (s Subject) scale() float64 { return math.Ldexp(1, -s.Level) }

func (s Subject) reduction() pixel.Matrix { return pixel.Scaling(s.scale(), s.scale()) }

// around returns the part of the halved area that lies within a full-size distance of the moved box.
func (s Subject) around(distance float64, move image.Point) image.Rectangle {
	if s.Box.Empty() {
		return image.Rectangle{}
	}
	m := s.reduction()
	return m.Cover(s.Box.Add(move)).Inset(-int(math.Ceil(distance * s.scale()))).Intersect(m.Cover(s.Area))
}

func (s Subject) mattes(ctx context.Context, e Effect) (outer, inner *pixel.Image, err error) {
	surround := reshaped(s.Shape, invert)
	switch {
	case e.below():
		outer, err = s.fade(ctx, e, s.Shape, s.around(e.Size, e.offset()))
	case e.soft():
		inner, err = s.fade(ctx, e, surround, s.around(0, image.Point{}))
	case e.Kind == Stroke:
		outside, inside := e.widths()
		if outside > 0 {
			outer, err = pixel.Render(ctx, grown(s.Shape, outside*s.scale()), s.around(outside, image.Point{}))
		}
		if inside > 0 && err == nil {
			inner, err = pixel.Render(ctx, grown(surround, inside*s.scale()), s.around(0, image.Point{}))
		}
	}
	return outer, inner, err
}

// fade returns the matte of a shadow or glow that spreads from a mask.
func (s Subject) fade(ctx context.Context, e Effect, from pixel.Source, rect image.Rectangle) (*pixel.Image, error) {
	solid, offset := min(math.Round(e.Size*e.Spread/100), e.Size), e.offset()
	radius, move := (e.Size-solid)*s.scale(), pixel.Translation(float64(offset.X)*s.scale(), float64(offset.Y)*s.scale())
	if solid > 0 && !rect.Empty() {
		needed := move.Inverse().Cover(rect).Inset(-int(radius*1.25) - 2)
		spread, err := pixel.Render(ctx, grown(from, solid*s.scale()), needed)
		if err != nil {
			return nil, err
		}
		from = spread
	}
	matte, err := blurred(ctx, from, radius, move, rect)
	glow := e.Kind == OuterGlow || e.Kind == InnerGlow
	if err != nil || !glow && e.Contour == nil {
		return matte, err
	}
	contour, err := e.contour().Compile(tone.Encoding{})
	if err != nil {
		return nil, err
	}
	return pixel.Render(ctx, reshaped(matte, func(samples []float32) {
		if glow {
			kernel.MultiplyAdd(samples, float32(100/cmp.Or(e.Range, 50)), 0)
		}
		contour([][]float32{samples})
		if e.Kind == InnerGlow && e.FromCenter {
			invert(samples)
		}
	}), rect)
}

// paint returns an effect's colour and alpha, before its matte and opacity.
func (s Subject) paint(e Effect) pixel.Source {
	switch {
	case e.Gradient != nil:
		box := s.Box
		if e.Unaligned {
			box = s.Canvas
		} else if e.Kind == Stroke {
			outer, _ := e.widths()
			box = box.Inset(-int(outer))
		}
		return e.Gradient.In(box).Mapped(s.reduction()).Source(s.Layout)
	case e.Pattern != nil:
		return e.Pattern.Mapped(s.reduction()).Source(s.Layout)
	}
	return pixel.Func(s.Layout, func(dst *pixel.Block) {
		for c, plane := range dst.Color {
			kernel.Fill(plane, e.Color[c])
		}
		kernel.Fill(dst.Alpha, 1)
	})
}
