package scene

import (
	"context"
	"image"
	"iter"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/kernel"
	"github.com/easel/easel/internal/pixel/vector"
)

var layout = pixel.Layout{Depth: pixel.Depth8, Alpha: true}

// A painter draws one tile, in blocks whose colour is multiplied by alpha.
type painter struct {
	ctx context.Context
	// colors is room for one row of paint.
	colors [4][]float32
	// ones is a row that never changes, and shares one that may.
	ones, shares []float32
}

func newPainter(ctx context.Context, width int) *painter {
	p := &painter{ctx: ctx, ones: make([]float32, width), shares: make([]float32, width)}
	for c := range p.colors {
		p.colors[c] = make([]float32, width)
	}
	kernel.Fill(p.ones, 1)
	return p
}

func (p *painter) draw(dst *pixel.Block, steps []step, within image.Rectangle) {
	for i := range steps {
		s := &steps[i]
		switch rect := s.bounds.Intersect(within); {
		case rect.Empty():
		case s.Paint != nil:
			p.paint(dst, s, rect)
		case s.Layer != nil:
			p.layer(dst, s, rect)
		case s.coverage != nil:
			p.clip(dst, s, rect)
		default:
			p.draw(dst, s.children, rect)
		}
	}
}

// spans is Coverage.Spans, with nil covering everything. It ends early on cancellation.
func (p *painter) spans(coverage *vector.Coverage, rect image.Rectangle) iter.Seq2[image.Point, []float32] {
	return func(yield func(image.Point, []float32) bool) {
		if p.ctx.Err() != nil {
			return
		}
		if coverage != nil {
			coverage.Spans(rect)(func(at image.Point, shares []float32) bool { return p.ctx.Err() == nil && yield(at, shares) })
			return
		}
		for y := rect.Min.Y; y < rect.Max.Y; y++ {
			if !yield(image.Pt(rect.Min.X, y), p.shares[:copy(p.shares, p.ones[:rect.Dx()])]) {
				return
			}
		}
	}
}

func (p *painter) row(length int) (row [4][]float32) {
	for c := range row {
		row[c] = p.colors[c][:length]
	}
	return row
}

func (p *painter) paint(dst *pixel.Block, s *step, rect image.Rectangle) {
	_, solid := s.Paint.(Solid)
	if solid {
		s.Paint.shade(p.row(rect.Dx()), 0, 0)
	}
	for at, shares := range p.spans(s.coverage, rect) {
		row := p.row(len(shares))
		if !solid {
			s.Paint.shade(row, at.X, at.Y)
		}
		kernel.Multiply(shares, row[3])
		row[3] = p.ones[:len(shares)]
		for c, plane := range row {
			kernel.Lerp(dst.Span(c, at.X, at.X+len(shares), at.Y), plane, shares)
		}
	}
}

// clip draws the children on a copy of what is beneath, so that their blend modes still see it.
func (p *painter) clip(dst *pixel.Block, s *step, rect image.Rectangle) {
	drawn := pixel.NewBlock(rect, layout)
	defer drawn.Release()
	drawn.Copy(dst)
	p.draw(drawn, s.children, rect)
	for at, shares := range p.spans(s.coverage, rect) {
		for c := range dst.Planes {
			kernel.Lerp(dst.Span(c, at.X, at.X+len(shares), at.Y), drawn.Span(c, at.X, at.X+len(shares), at.Y), shares)
		}
	}
}

// apart draws steps on nothing.
func (p *painter) apart(steps []step, rect image.Rectangle) *pixel.Block {
	block := pixel.NewBlock(rect, layout)
	block.Clear()
	p.draw(block, steps, rect)
	return block
}

func (p *painter) layer(dst *pixel.Block, s *step, rect image.Rectangle) {
	top := p.apart(s.children, rect)
	defer top.Release()
	top.Unpremultiply()
	kernel.MultiplyAdd(top.Alpha, s.Layer.Opacity, 0)
	if s.Layer.Mask != nil {
		mask := p.apart(s.mask, rect)
		kernel.Multiply(top.Alpha, mask.Alpha)
		mask.Release()
	}
	if s.hole != nil {
		for at, shares := range p.spans(s.hole, rect) {
			kernel.MultiplyAdd(shares, -1, 1)
			kernel.Multiply(top.Span(3, at.X, at.X+len(shares), at.Y), shares)
		}
	}
	under := pixel.NewBlock(rect, layout)
	defer under.Release()
	under.Copy(dst)
	under.Unpremultiply()
	blend.Over(under, top, s.Layer.Blend)
	under.Premultiply()
	dst.Copy(under)
}
