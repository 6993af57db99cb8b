package vector

import (
	"cmp"
	"math"
	"slices"

	"github.com/easel/easel/internal/pixel"
)

// Cap is the form of a stroke's ends. The zero value acts as ButtCap.
type Cap string

// The caps, named as in SVG.
const (
	ButtCap   Cap = "butt"
	RoundCap  Cap = "round"
	SquareCap Cap = "square"
)

// Join is the form of a stroke's corners. The zero value acts as BevelJoin.
type Join string

// The joins, named as in SVG.
const (
	MiterJoin Join = "miter"
	RoundJoin Join = "round"
	BevelJoin Join = "bevel"
)

// Stroke is a pen that is drawn along outlines.
type Stroke struct {
	Width float64
	Cap   Cap
	Join  Join
	// MiterLimit is the most that a mitre may measure, in widths, before it is bevelled.
	MiterLimit float64
	// Dashes are the lengths, none negative, for which the pen is down and up in turn.
	Dashes     []float64
	DashOffset float64
}

// Area returns what the pen covers, as m then maps it, to within a tolerance in pixels. It reports false if that
// takes more than mostCorners.
func (s Stroke) Area(subpaths []Subpath, m pixel.Matrix, tolerance float64, mostCorners int) (Path, bool) {
	p := pen{Stroke: s, m: m, radius: s.Width / 2, room: mostCorners}
	p.tolerance = tolerance / max(math.Hypot(m.A, m.C), math.Hypot(m.B, m.D))
	p.arcStep = max(2*math.Acos(max(1-p.tolerance/p.radius, 0.5)), 0.005)
	if len(s.Dashes) > 0 {
		// Cut corners would shorten the line, and move every later dash.
		p.tolerance /= 16
	}
	for _, subpath := range subpaths {
		for line := range p.dashes(p.flatten(subpath)) {
			if p.draw(line); p.room < 0 {
				break
			}
		}
		if p.room < 0 {
			return Path{}, false
		}
	}
	return Path{Figures: []Figure{{Rule: NonZero, Subpaths: p.outlines}}}, true
}

// polyline is an outline made straight. No two neighbouring corners are the same.
type polyline struct {
	corners []corner
	closed  bool
}

type corner struct {
	Point
	// smooth marks a corner that only stands for part of a curve.
	smooth bool
	// outward is the curve's own direction at a loose end, or zero for that of the last line.
	outward Point
}

func (l *polyline) add(c corner) {
	if last := len(l.corners) - 1; last >= 0 && l.corners[last].near(c.Point) {
		l.corners[last].smooth = l.corners[last].smooth && c.smooth
		return
	}
	l.corners = append(l.corners, c)
}

func (p Point) near(q Point) bool { return math.Abs(p.X-q.X)+math.Abs(p.Y-q.Y) < 1e-9 }

type pen struct {
	Stroke
	m                          pixel.Matrix
	radius, tolerance, arcStep float64
	room                       int
	outlines                   []Subpath
}

func (p *pen) flatten(s Subpath) polyline {
	line := polyline{closed: !s.Open}
	for from, to := range s.Curves() {
		line.add(corner{Point: from.At})
		if !from.Straight(to) {
			for point := range Curve(p.tolerance, from.At, from.After, to.Before, to.At) {
				line.add(corner{Point: point, smooth: true})
			}
		}
		if line.add(corner{Point: to.At}); len(line.corners) > p.room {
			p.room = -1
			return polyline{}
		}
	}
	if line.closed && len(line.corners) > 1 {
		line.corners = line.corners[:len(line.corners)-1]
	} else if len(line.corners) > 1 {
		first, last := s.Knots[0], s.Knots[len(s.Knots)-1]
		line.corners[0].outward, line.corners[len(line.corners)-1].outward = first.At.Minus(first.After), last.At.Minus(last.Before)
	}
	return line
}

// draw goes along one side of the line and back along the other. Every part of that winds the same way, so
// the parts cannot cancel where they overlap.
func (p *pen) draw(line polyline) {
	if p.room--; len(line.corners) < 2 {
		return
	}
	for side := range 2 {
		if side == 0 || line.closed {
			p.outlines = append(p.outlines, Subpath{})
		}
		corners, count := line.corners, len(line.corners)
		for i := 0; i < count && p.room >= 0; i++ {
			before, after := corners[(i+count-1)%count].Point, corners[(i+1)%count].Point
			if line.closed || i > 0 && i < count-1 {
				p.join(corners[i].Minus(before), corners[i], after.Minus(corners[i].Point))
			} else if i > 0 {
				p.end(corners[i].Point, cmp.Or(corners[i].outward, corners[i].Minus(before)).Unit())
			}
		}
		slices.Reverse(corners)
	}
}

func (p *pen) mark(at Point) {
	p.room--
	p.outlines[len(p.outlines)-1].Extend(at.Mapped(p.m))
}

func (p *pen) join(in Point, at corner, out Point) {
	arriving, leaving := in.Unit(), out.Unit()
	from, to := arriving.Turned().Times(-p.radius), leaving.Turned().Times(-p.radius)
	sin, cos := arriving.Cross(leaving), arriving.Dot(leaving)
	mitre := at.Plus(from.Plus(to).Times(1 / (1 + cos)))
	inner := sin < 0
	switch {
	case inner && 2*p.radius*-sin < (1+cos)*min(in.Length(), out.Length()) && cos > 0:
		p.mark(mitre)
	case inner:
		p.mark(at.Plus(from))
		p.mark(at.Point)
		p.mark(at.Plus(to))
	case at.smooth && cos > math.Cos(p.arcStep), !at.smooth && p.Join == MiterJoin && (1+cos)*p.MiterLimit*p.MiterLimit > 2:
		p.mark(mitre)
	case at.smooth || p.Join == RoundJoin:
		p.arc(at.Point, from, math.Atan2(math.Abs(sin), cos))
	default:
		p.mark(at.Plus(from))
		p.mark(at.Plus(to))
	}
}

func (p *pen) end(at, heading Point) {
	side := heading.Turned().Times(-p.radius)
	switch p.Cap {
	case RoundCap:
		p.arc(at, side, math.Pi)
		return
	case SquareCap:
		at = at.Plus(heading.Times(p.radius))
	}
	p.mark(at.Plus(side))
	p.mark(at.Minus(side))
}

// arc swings an arm clockwise about a centre.
func (p *pen) arc(centre, arm Point, angle float64) {
	steps := max(math.Ceil(angle/p.arcStep), 1)
	for step := 0.0; step <= steps; step++ {
		turn := Heading(angle * step / steps)
		p.mark(centre.Plus(arm.Times(turn.X)).Plus(arm.Turned().Times(turn.Y)))
	}
}
