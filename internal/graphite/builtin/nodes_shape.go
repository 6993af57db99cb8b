package builtin

import (
	"math"

	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/pixel/vector"
)

// shape is a node that makes a mesh. size says how many points that takes, before they are made.
func shape(build func(c *call) (size float64, finish func() *mesh.Mesh)) definition {
	return definition{run: func(c *call) value {
		size, finish := build(c)
		if !c.spend(2 * size) {
			return value{}
		}
		return single(c.made(finish()))
	}}
}

// smallShape is a node that makes a mesh of a few points.
func smallShape(build func(c *call) *mesh.Mesh) definition {
	return shape(func(c *call) (float64, func() *mesh.Mesh) { return 4, func() *mesh.Mesh { return build(c) } })
}

func shapeNodes() map[string]definition {
	return map[string]definition{
		"Rectangle": smallShape(rectangle),
		"Line":      smallShape(func(c *call) *mesh.Mesh { return mesh.Line(c.point("line_to")) }),
		"Circle": smallShape(func(c *call) *mesh.Mesh {
			radius := math.Abs(c.number("radius"))
			return mesh.Ellipse(vector.Point{X: radius, Y: radius})
		}),
		"Ellipse": smallShape(func(c *call) *mesh.Mesh {
			return mesh.Ellipse(vector.Point{X: c.number("radius_x"), Y: c.number("radius_y")})
		}),
		"Arc": smallShape(func(c *call) *mesh.Mesh {
			form := c.choice("arc_type")
			return mesh.Arc(c.number("radius"), c.radians("start_angle"), c.number("sweep_angle")/360*2*math.Pi, form == "Open", form == "PieSlice")
		}),
		"Arrow": smallShape(func(c *call) *mesh.Mesh {
			return mesh.Arrow(c.point("arrow_to"), c.number("shaft_width"), c.number("head_width"), c.number("head_length"))
		}),
		"RegularPolygon": shape(func(c *call) (float64, func() *mesh.Mesh) {
			corners := c.count("sides")
			return float64(corners), func() *mesh.Mesh { return mesh.Star(corners, c.number("radius")) }
		}),
		"Star": shape(func(c *call) (float64, func() *mesh.Mesh) {
			corners := 2 * c.count("sides")
			return float64(corners), func() *mesh.Mesh { return mesh.Star(corners, c.number("radius_1"), c.number("radius_2")) }
		}),
		"Spiral": shape(spiral),
		"Grid":   shape(grid),
		"BoxCorners": {lists: []string{"values"}, run: func(c *call) value {
			return single(c.numbers("values"))
		}},
	}
}

func rectangle(c *call) *mesh.Mesh {
	size := vector.Point{X: c.number("width"), Y: c.number("height")}
	// Radii that are left out are filled in as in CSS.
	given := c.lengths("corner_radius")
	if len(given) == 0 {
		given = []float64{0}
	}
	for len(given) < 4 {
		given = append(given, given[max(len(given)-2, 0)])
	}
	radii := [4]float64(given)
	if c.flag("clamped") {
		shrink := 1.0
		for i, side := range [...]float64{size.X, size.Y, size.X, size.Y} {
			if both := max(radii[i], 0) + max(radii[(i+1)%4], 0); side < both {
				shrink = min(shrink, max(side/both, 0))
			}
		}
		for i, radius := range radii {
			radii[i] = max(radius, 0) * shrink
		}
	}
	return mesh.Rectangle(size, radii)
}

func spiral(c *call) (float64, func() *mesh.Mesh) {
	s := mesh.Spiral{
		Logarithmic: c.choice("spiral_type") == "Logarithmic", Inner: c.number("inner_radius"), Outer: c.number("outer_radius"),
		Start: c.radians("start_angle"), Sweep: max(c.number("turns"), 0) * 2 * math.Pi, Step: c.radians("angular_resolution"),
	}
	if s.Step <= 0 {
		c.invalid("angular_resolution is %g, and must be above 0", c.number("angular_resolution"))
	}
	return s.Sweep / s.Step, s.Mesh
}

func grid(c *call) (float64, func() *mesh.Mesh) {
	angles := c.point("angles")
	g := mesh.Grid{
		Columns: c.count("columns"), Rows: c.count("rows"), Spacing: c.point("spacing"),
		Isometric: c.choice("grid_type") == "Isometric", Slopes: vector.Point{X: tangent(angles.X), Y: tangent(angles.Y)},
	}
	size := 4 * float64(g.Columns) * float64(g.Rows)
	if c.flag("connect_cells") {
		return size, g.Net
	}
	return size, g.Cells
}
