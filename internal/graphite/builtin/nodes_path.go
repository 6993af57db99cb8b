package builtin

import (
	"math"

	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/graphite/document"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/vector"
)

func pathNodes() map[string]definition {
	return map[string]definition{
		"PathModify":     {run: pathModify},
		"SamplePolyline": reshaping(samplePolyline),
		"JitterPoints":   reshaping(jitterPoints),
		"Spline":         reshaping(func(_ *call, m *mesh.Mesh, _ pixel.Matrix) *mesh.Mesh { return m.Splined() }),
		"ScatterPoints": reshaping(func(c *call, m *mesh.Mesh, _ pixel.Matrix) *mesh.Mesh {
			return mesh.Scatter{Separation: c.number("separation"), Roll: c.dice("seed").Roll, Spend: c.spend}.Over(m)
		}),
		"BoundingBox": reshaping(func(_ *call, m *mesh.Mesh, _ pixel.Matrix) *mesh.Mesh {
			if box := m.Bounds(pixel.Identity); !box.Empty() {
				return mesh.New(box.Outline())
			}
			return mesh.New()
		}),
		"Dimensions": {run: func(c *call) value {
			content := c.item("content")
			if box := c.path("content", &content).Bounds(content.transform); !box.Empty() {
				return single(box.Size())
			}
			return single(vector.Point{})
		}},
		"Centroid": {run: centroid},
	}
}

// reshaping is a node that changes each path of its content, in groups too.
func reshaping(change func(c *call, m *mesh.Mesh, transform pixel.Matrix) *mesh.Mesh) definition {
	var visit func(c *call, i *item, depth int) *item
	visit = func(c *call, i *item, depth int) *item {
		children, isGroup := i.element.(group)
		if isPath(i) || depth == 0 && !isGroup {
			i = i.with(c.made(change(c, c.path("content", i), i.transform)))
			i.lettering = nil
		} else if isGroup {
			changed := make(group, 0, len(children))
			for _, child := range children {
				if c.descend(depth) {
					changed = append(changed, visit(c, child, depth+1))
				}
			}
			i = i.with(changed)
		}
		return i
	}
	return definition{run: func(c *call) value {
		content := c.item("content")
		return visit(c, &content, 0).value()
	}}
}

func pathModify(c *call) value {
	content := c.item("vector")
	m, change := c.path("vector", &content), get[*document.Modification](c, "modification")
	if change == nil || !c.spend(float64(len(change.Deltas)+len(change.StartPoints))) {
		return value{}
	}
	m = c.made(m.Modified(change))
	if !c.spend(float64(len(m.Subpaths())) * float64(m.Size()) / 16) {
		return value{}
	}
	return content.with(m.Rewound()).value()
}

func samplePolyline(c *call, m *mesh.Mesh, transform pixel.Matrix) *mesh.Mesh {
	s := mesh.Sampling{Separation: c.number("separation"), Adaptive: c.flag("adaptive_spacing"), Start: c.number("start_offset"), Stop: c.number("stop_offset")}
	if c.choice("spacing") == "Quantity" {
		s.Quantity = c.count("quantity")
	}
	var sampled []vector.Subpath
	for _, subpath := range m.Subpaths() {
		if !c.spend(float64(len(subpath.Knots)) * mesh.SurveySteps / 16) {
			break
		}
		sampled = append(sampled, s.Along(subpath, transform))
		c.spend(float64(2 * len(sampled[len(sampled)-1].Knots)))
	}
	return mesh.New(sampled...)
}

func jitterPoints(c *call, m *mesh.Mesh, transform pixel.Matrix) *mesh.Mesh {
	if !invertible(transform) || m.Quadratic() {
		c.refuse("the jitter of a flattened path, or of a segment with one handle")
		return m
	}
	dice, distance, alongNormals := c.dice("seed"), c.number("max_distance"), c.flag("along_normals")
	moves, back := m.Tangents(), linear(transform).Inverse()
	for i, tangent := range moves {
		if alongNormals && tangent != (vector.Point{}) {
			moves[i] = tangent.Turned().Times(1 - 2*dice.Roll())
		} else {
			moves[i] = vector.Heading(2 * math.Pi * dice.Roll()).Times(dice.Roll())
		}
		moves[i] = moves[i].Mapped(back).Times(distance)
	}
	return m.Moved(moves)
}

func centroid(c *call) value {
	content := c.item("content")
	m, ofArea := c.path("content", &content), c.choice("centroid_type") == "Area"
	for _, subpath := range m.Subpaths() {
		if corners := float64(mesh.RoughSteps * len(subpath.Knots)); ofArea && !c.spend(corners*corners/128) {
			return value{}
		}
	}
	return single(m.Centroid(ofArea).Mapped(content.transform))
}
