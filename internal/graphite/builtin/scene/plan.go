package scene

import (
	"context"
	"fmt"
	"image"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

const (
	// mostEdges bounds the memory that a picture's outlines take.
	mostEdges = 4_000_000
	// mostEffort bounds the time, in painted pixels, beyond what layersAllowed full layers take.
	mostEffort    = 1 << 35
	layersAllowed = 64
	// meetingEffort is the cost of one edge in one row.
	meetingEffort = 256
)

// tolerance cuts curves into as many lines as Graphite does. Finer ones would make small shapes heavier than its own.
const tolerance = 0.28

// A step is a mark that is ready to be drawn.
type step struct {
	*Mark
	// bounds holds all that the mark changes.
	bounds image.Rectangle
	// coverage is nil if the mark's shape is just its bounds.
	coverage       *vector.Coverage
	hole           *vector.Coverage
	children, mask []step
}

type planner struct {
	ctx           context.Context
	edges, effort int
	// origin is that of the last shape.
	origin fmt.Stringer
	err    error
}

// plan leaves out what does not show within view, and returns the bounds of the rest.
func (p *planner) plan(marks []Mark, view image.Rectangle) (steps []step, bounds image.Rectangle) {
	for i := range marks {
		if p.err == nil {
			p.err = p.ctx.Err()
		}
		if p.err != nil {
			break
		}
		if s := p.step(&marks[i], view); !s.bounds.Empty() {
			steps, bounds = append(steps, s), bounds.Union(s.bounds)
			p.spend(0, s.bounds.Dx()*s.bounds.Dy())
		}
	}
	return steps, bounds
}

func (p *planner) step(m *Mark, view image.Rectangle) step {
	s := step{Mark: m, bounds: view}
	if m.Shape != nil {
		s.coverage = p.cover(m.Shape, view)
		if s.bounds = view.Intersect(s.coverage.Bounds); s.coverage.Rectangular() {
			s.coverage = nil
		}
	}
	if m.Paint != nil || s.bounds.Empty() {
		return s
	}
	s.children, s.bounds = p.plan(m.Children, s.bounds)
	if m.Layer != nil && m.Layer.Mask != nil {
		s.mask, s.bounds = p.plan(m.Layer.Mask, s.bounds)
	}
	if m.Layer != nil && m.Layer.Hole != nil {
		s.hole = p.cover(m.Layer.Hole, s.bounds)
	}
	return s
}

func (p *planner) cover(s *Shape, view image.Rectangle) *vector.Coverage {
	p.origin = s.Origin
	var path vector.Path
	fits := true
	if s.Stroke != nil {
		path, fits = s.Stroke.Area(s.Subpaths, s.Matrix, tolerance, p.edges)
	} else {
		path = vector.Path{Figures: []vector.Figure{{Rule: vector.NonZero, Subpaths: s.Subpaths}}, Tolerance: tolerance}.Mapped(s.Matrix)
	}
	if !fits || path.Corners(p.edges) > p.edges {
		path = vector.Path{}
		p.spend(mostEdges+1, 0)
	}
	coverage := path.Coverage()
	edges, meetings := coverage.Cost(view)
	p.spend(edges, meetings*meetingEffort)
	return coverage
}

func (p *planner) spend(edges, effort int) {
	p.edges, p.effort = p.edges-edges, p.effort-effort
	switch {
	case p.err != nil:
	case p.edges < 0:
		p.exceed(fmt.Sprintf("the picture's outlines and dashes have more than %d edges", mostEdges))
	case p.effort < 0:
		p.exceed("the picture's shapes overlap too often to be drawn in reasonable time")
	}
}

func (p *planner) exceed(limit string) {
	p.err = fault.New(fault.LimitExceeded, "%s", limit).WithHint("Use fewer copies, points or dashes, or a smaller picture.")
	if p.origin != nil {
		p.err = fault.About(p.origin.String(), p.err)
	}
}

// Draw returns the marks as pixels of 8 bits, on all cores.
func Draw(ctx context.Context, marks []Mark, size image.Point) (*pixel.Image, error) {
	view := image.Rectangle{Max: size}
	p := planner{ctx: ctx, edges: mostEdges, effort: mostEffort + layersAllowed*size.X*size.Y}
	steps, _ := p.plan(marks, view)
	if p.err != nil {
		return nil, p.err
	}
	picture, err := pixel.Render(ctx, pixel.Func(layout, func(dst *pixel.Block) {
		dst.Clear()
		newPainter(ctx, dst.Rect.Dx()).draw(dst, steps, dst.Rect)
		dst.Unpremultiply()
	}), view)
	// A tile that was being drawn at a cancellation is unfinished.
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return picture, err
}
