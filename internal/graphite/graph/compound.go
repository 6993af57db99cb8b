package graph

import (
	"math"
	"slices"

	"github.com/easel/easel/internal/graphite/catalog"
	"github.com/easel/easel/internal/graphite/document"
)

// span returns the matrix that lays a gradient from one point to another.
func (e *expander) span(fields object) (document.Input, error) {
	if _, err := objectWith(fields, "from", "to"); err != nil {
		return document.Input{}, err
	}
	ends, err := fixedList[document.Vec2](e, []any{fields["from"], fields["to"]}, "DVec2")
	if err != nil {
		return document.Input{}, err
	}
	dx, dy := ends[1][0]-ends[0][0], ends[1][1]-ends[0][1]
	if length := math.Hypot(dx, dy); length == 0 || math.IsInf(length, 0) {
		return document.Input{}, expected("two points some way apart", ends)
	}
	return constant("DAffine2", document.Affine{dx, dy, -dy, dx, ends[0][0], ends[0][1]}), nil
}

func (e *expander) gradient(fields object) (document.Input, error) {
	_, err := objectWith(fields, "stops", "positions", "midpoints", "space", "spread", "hue_direction", "interpolation", "cyclic")
	ramp := document.NewRamp()
	// Each step is skipped once one has failed.
	given := func(key string) bool { return err == nil && fields[key] != nil }
	if given("stops") {
		if ramp.Colors, err = fixedList[document.Color](e, fields["stops"], "Color"); err == nil && len(ramp.Colors) < 2 {
			err = expected("two or more colours", fields["stops"])
		}
	}
	fractions := func(key string, into *[]float64) {
		if !given(key) {
			return
		}
		if *into, err = e.numbers(fields[key]); err == nil && (len(*into) != len(ramp.Colors) || slices.Min(*into) < 0 || slices.Max(*into) > 1) {
			err = expected(key+" from 0 to 1, one for each stop", *into)
		}
	}
	choice := func(key string, into *document.Choice, kind catalog.Type) {
		if given(key) {
			*into, err = fixed[document.Choice](e, fields[key], kind)
		}
	}
	fractions("positions", &ramp.Positions)
	fractions("midpoints", &ramp.Midpoints)
	choice("space", &ramp.Space, "GradientSpace")
	choice("spread", &ramp.Spread, "GradientSpread")
	choice("hue_direction", &ramp.HueDirection, "GradientHueDirection")
	choice("interpolation", &ramp.Interpolation, "GradientInterpolation")
	if given("cyclic") {
		ramp.Cyclic, err = fixed[bool](e, fields["cyclic"], "Bool")
	}
	return constant("GradientRamp", ramp), err
}

// path returns what PathModify needs to draw through points. A point is x and y, and may go on
// with the x and y of the control points before and after it.
func (e *expander) path(fields object) (document.Input, error) {
	_, err := objectWith(fields, "points", "closed")
	closed := false
	if err == nil && fields["closed"] != nil {
		closed, err = fixed[bool](e, fields["closed"], "Bool")
	}
	if err != nil {
		return document.Input{}, err
	}
	points, err := fixedList[[]float64](e, fields["points"], "F64[]")
	if err != nil {
		return document.Input{}, err
	}
	path := &document.Modification{
		Deltas: map[document.ID]document.Vec2{}, StartPoints: map[document.ID]document.ID{}, EndPoints: map[document.ID]document.ID{},
		PrimaryHandles: map[document.ID]*document.Vec2{}, EndHandles: map[document.ID]*document.Vec2{},
	}
	handles := make([]struct{ before, after document.Vec2 }, len(points))
	for i, p := range points {
		if len(p) != 2 && len(p) != 6 || max(slices.Max(p), -slices.Min(p)) > math.MaxFloat32 {
			return document.Input{}, expected("a point as [x, y], or with its control points as [x, y, before x, before y, after x, after y]", p)
		} else if len(p) == 6 {
			handles[i].before, handles[i].after = document.Vec2{p[2] - p[0], p[3] - p[1]}, document.Vec2{p[4] - p[0], p[5] - p[1]}
		}
		path.AddPoints, path.Deltas[document.ID(i)] = append(path.AddPoints, document.ID(i)), document.Vec2(p)
	}
	for _, start := range path.AddPoints {
		end := (start + 1) % document.ID(len(points))
		if end == 0 && !closed {
			break
		}
		path.AddSegments, path.StartPoints[start], path.EndPoints[start] = append(path.AddSegments, start), start, end
		path.PrimaryHandles[start], path.EndHandles[start] = nil, nil
		if len(points[start]) == 6 || len(points[end]) == 6 {
			path.PrimaryHandles[start], path.EndHandles[start] = &handles[start].after, &handles[end].before
		}
	}
	return constant("VectorModification", path), nil
}
