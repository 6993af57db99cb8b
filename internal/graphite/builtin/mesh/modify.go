package mesh

import (
	"slices"

	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

func point(v document.Vec2) vector.Point { return vector.Point{X: v[0], Y: v[1]} }

func setOf(ids []document.ID) map[document.ID]bool {
	set := make(map[document.ID]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// Modified applies what was drawn in the editor. Like Graphite, it skips changes to things that are not there.
func (m *Mesh) Modified(change *document.Modification) *Mesh {
	deltas := make([]vector.Point, len(m.Points))
	for i, p := range m.Points {
		deltas[i] = point(change.Deltas[document.ID(p.id)])
	}
	m = m.Moved(deltas)

	e := editor{Mesh: &Mesh{}, change: change, indexes: map[document.ID]int{}, placed: map[document.ID]bool{}}
	removed := setOf(change.RemovePoints)
	for _, p := range m.Points {
		if !removed[document.ID(p.id)] {
			e.keep(p)
		}
	}
	survivors := len(e.Points)
	for _, id := range change.AddPoints {
		if at, given := change.Deltas[id]; given {
			e.keep(Point{uint64(id), point(at)})
		}
	}
	removed = setOf(change.RemoveSegments)
	for _, s := range m.segments {
		from, hasFrom := e.indexes[document.ID(m.Points[s.from].id)]
		to, hasTo := e.indexes[document.ID(m.Points[s.to].id)]
		if hasFrom && hasTo && max(from, to) < survivors && !removed[document.ID(s.id)] {
			e.reshape(segment{s.id, from, to, s.handles})
		}
	}
	for _, id := range change.AddSegments {
		e.draw(id)
	}
	return e.Mesh
}

type editor struct {
	*Mesh
	change *document.Modification
	// indexes finds points, and placed tells which segments there are.
	indexes map[document.ID]int
	placed  map[document.ID]bool
}

func (e *editor) keep(p Point) {
	if _, taken := e.indexes[document.ID(p.id)]; !taken {
		e.indexes[document.ID(p.id)] = len(e.Points)
		e.Points = append(e.Points, p)
	}
}

// end finds the point that a table gives for a segment.
func (e *editor) end(table map[document.ID]document.ID, segment document.ID) (int, bool) {
	id, given := table[segment]
	index, exists := e.indexes[id]
	return index, given && exists
}

func (e *editor) reshape(s segment) {
	id := document.ID(s.id)
	if from, found := e.end(e.change.StartPoints, id); found {
		s.from = from
	}
	if to, found := e.end(e.change.EndPoints, id); found {
		s.to = to
	}
	if first, given := e.change.PrimaryHandles[id]; given && first == nil {
		s.handles = nil
	} else if given {
		s.handles = append([]vector.Point{e.Points[s.from].Plus(point(*first))}, s.handles[min(len(s.handles), 1):]...)
	}
	if last, given := e.change.EndHandles[id]; given {
		if s.handles = s.handles[:min(len(s.handles), 1)]; last != nil {
			s.handles = append(s.handles, e.Points[s.to].Plus(point(*last)))
		}
	}
	e.segments, e.placed[id] = append(e.segments, s), true
}

func (e *editor) draw(id document.ID) {
	from, hasFrom := e.end(e.change.StartPoints, id)
	to, hasTo := e.end(e.change.EndPoints, id)
	first, hasFirst := e.change.PrimaryHandles[id]
	last, hasLast := e.change.EndHandles[id]
	if !hasFrom || !hasTo || !hasFirst || !hasLast || e.placed[id] {
		return
	}
	s := segment{id: uint64(id), from: from, to: to}
	for _, handle := range [...]*document.Vec2{first, last} {
		// A new segment's only handle is measured from its start, whichever end it was given for.
		if handle != nil {
			s.handles = append(s.handles, e.Points[[...]int{from, to}[len(s.handles)]].Plus(point(*handle)))
		}
	}
	e.segments, e.placed[id] = append(e.segments, s), true
}

// Rewound turns the segments of closed outlines clockwise, or the other way inside another outline. That decides
// which side their normals are on. The work grows with the number of outlines times the size of the mesh.
func (m *Mesh) Rewound() *Mesh {
	if m.Branching() {
		return m
	}
	polygons, boxes := make([][]vector.Point, len(m.routes)), make([]Box, len(m.routes))
	for i, subpath := range m.subpaths {
		if boxes[i] = NoBox(); !subpath.Open {
			polygons[i], boxes[i] = roughly(subpath), bounds(pixel.Identity, subpath)
		}
	}
	turned := map[uint64]segment{}
	for i, polygon := range polygons {
		if polygon == nil {
			continue
		}
		clockwise, sample := true, curveBetween(m.subpaths[i].Knots[0], m.subpaths[i].Knots[1%len(m.subpaths[i].Knots)], pixel.Identity).at(0.5)
		for j, other := range polygons {
			if j != i && !boxes[j].Intersect(Box{sample, sample}).Empty() && encloses(other, sample) {
				clockwise = !clockwise
			}
		}
		for _, s := range m.routes[i] {
			turned[s.id] = s
		}
		if area := area(polygon); area != 0 && area > 0 != clockwise {
			for _, s := range m.routes[i] {
				turned[s.id] = s.reversed()
			}
		}
	}
	result := &Mesh{Points: m.Points, segments: slices.Clone(m.segments)}
	for i, s := range result.segments {
		if s, found := turned[s.id]; found {
			result.segments[i] = s
		}
	}
	return result
}

// RoughSteps is the number of lines that stand for a curve where only its area matters.
const RoughSteps = 48

// roughly is a polygon near enough to an outline to tell what is inside it.
func roughly(s vector.Subpath) []vector.Point {
	var polygon []vector.Point
	for from, to := range s.Curves() {
		polygon = append(polygon, from.At)
		for step := 1.0; step < RoughSteps && !from.Straight(to); step++ {
			polygon = append(polygon, curveBetween(from, to, pixel.Identity).at(step/RoughSteps))
		}
	}
	return polygon
}

func area(polygon []vector.Point) (twice float64) {
	for i, p := range polygon {
		twice += p.Cross(polygon[(i+1)%len(polygon)])
	}
	return twice
}

func encloses(polygon []vector.Point, p vector.Point) bool {
	winding := 0
	for i, from := range polygon {
		to := polygon[(i+1)%len(polygon)]
		if side := to.Minus(from).Cross(p.Minus(from)); from.Y <= p.Y && to.Y > p.Y && side > 0 {
			winding++
		} else if from.Y > p.Y && to.Y <= p.Y && side < 0 {
			winding--
		}
	}
	return winding != 0
}
