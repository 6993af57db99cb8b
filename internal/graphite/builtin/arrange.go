package builtin

import (
	"cmp"
	"math"
	"slices"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/graphite/builtin/mesh"
	"github.com/easel/easel/internal/graphite/builtin/ramp"
	"github.com/easel/easel/internal/graphite/builtin/scene"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/vector"
)

// mostNesting is the depth to which groups may lie in groups.
const mostNesting = 128

// An arranger turns items into the marks of a scene.
type arranger struct {
	*frame
	toView pixel.Matrix
	count  int
}

// heritage is what items take from the groups around them.
type heritage struct {
	matrix     pixel.Matrix
	appearance *appearance
	// masking is set for a copy that is drawn only to clip others.
	masking bool
	// faded is set within a group that has an opacity or a blend mode.
	faded bool
	depth int
	// origin is the node that made the innermost group, if one did.
	origin *step
}

func (h heritage) opacity(i *item) float32 {
	if h.masking {
		return min(max(i.opacity, 0), 1)
	}
	return min(max(i.opacity*i.fillOpacity, 0), 1)
}

func (a *arranger) list(items []*item, h heritage) (marks []scene.Mark) {
	if h.depth++; h.depth > mostNesting {
		a.exceed(h.origin, "groups are nested more than %d deep", mostNesting)
	}
	var base *item
	for n, i := range items {
		if a.count++; a.count > 2*mostItems {
			a.exceed(h.origin, "the graph draws more than %d items and groups", 2*mostItems)
		}
		if !a.spend(h.origin, 1) {
			return nil
		}
		layer := scene.Layer{Opacity: h.opacity(i), Blend: i.blend}
		if n == 0 || !clips(i) {
			base = i
		} else {
			layer.Mask = a.mask(*base, h)
		}
		marks = append(marks, layered(a.item(i, h), layer)...)
	}
	return marks
}

// clips reports whether an item shows only on the last one before it that does not clip.
func clips(i *item) bool {
	switch element := i.element.(type) {
	case group:
		return len(element) > 0 && !slices.ContainsFunc(element, func(child *item) bool { return !child.clipped })
	case *mesh.Mesh:
		return i.clipped
	}
	return false
}

func (a *arranger) mask(base item, h heritage) []scene.Mark {
	h.masking = true
	if _, is := base.element.(group); is {
		base.opacity = 1
	}
	return append([]scene.Mark{}, a.list([]*item{&base}, h)...)
}

func layered(marks []scene.Mark, layer scene.Layer) []scene.Mark {
	if layer.Blend == blend.Normal && layer.Mask == nil {
		if layer.Opacity == 1 {
			return marks
		}
		if len(marks) == 1 {
			if color, solid := marks[0].Paint.(scene.Solid); solid {
				color.A *= layer.Opacity
				return []scene.Mark{{Shape: marks[0].Shape, Paint: color}}
			}
		}
	}
	return []scene.Mark{{Children: marks, Layer: &layer}}
}

func (a *arranger) item(i *item, h heritage) []scene.Mark {
	outer := h.matrix
	if h.matrix = i.transform.Then(outer); !finiteMatrix(h.matrix) {
		a.blame(h.origin, fault.New(fault.InvalidGraph, "the transforms of nested groups overflow").WithHint("Use smaller scales."))
		return nil
	}
	switch element := i.element.(type) {
	case *artboard:
		page := &scene.Shape{Subpaths: []vector.Subpath{element.box.Outline()}, Matrix: outer}
		h.matrix = pixel.Translation(element.box.Low.X, element.box.Low.Y).Then(outer)
		content := scene.Mark{Children: a.list(element.content, h)}
		if element.clip {
			content.Shape = page
		}
		return []scene.Mark{{Shape: page, Paint: solid(element.background, 1)}, content}
	case group:
		h.origin = cmp.Or(i.origin, h.origin)
		h.faded = h.faded || h.opacity(i) < 1 || i.blend != blend.Normal
		if i.appearance != nil {
			h.appearance = i.appearance
		}
		return a.list(element, h)
	case *mesh.Mesh:
		return titled(a.path(i, element, h), i.lettering)
	case string:
		letters := a.outline(h.origin, element, i.lettering)
		shape := &scene.Shape{Subpaths: joined(letters), Matrix: h.matrix}
		return titled([]scene.Mark{{Shape: shape, Paint: scene.Solid{A: 1}}}, &lettering{words: element})
	case *scene.Picture:
		size := element.Size
		if toView := pixel.Scaling(1/float64(size.X), 1/float64(size.Y)).Then(h.matrix); invertible(toView) {
			shape := &scene.Shape{Subpaths: []vector.Subpath{square(1).Outline()}, Matrix: h.matrix}
			return []scene.Mark{{Shape: shape, Paint: scene.Image{Picture: element, Matrix: toView}}}
		}
	case pixel.Color, *ramp.Ramp:
		if h.faded {
			// Graphite ignores the opacity and blend mode of a group that has no bounds.
			a.blame(h.origin, unsupported("opacity or a blend mode on a group that holds a bare colour or gradient"))
		}
		return a.flood(nil, i, 1, outer)
	}
	return nil
}

func square(side float64) mesh.Box { return mesh.Box{High: vector.Point{X: side, Y: side}} }

func titled(marks []scene.Mark, l *lettering) []scene.Mark {
	if l == nil {
		return marks
	}
	return []scene.Mark{{Children: marks, Text: l.words}}
}

// solid rounds alpha down, as Graphite does.
func solid(color pixel.Color, opacity float32) scene.Solid {
	color.A = float32(math.Floor(float64(color.A*opacity*255))) / 255
	return scene.Solid(color)
}

// flood paints a shape with a colour or gradient.
func (a *arranger) flood(shape *scene.Shape, paint *item, opacity float32, toView pixel.Matrix) []scene.Mark {
	r, isGradient := paint.element.(*ramp.Ramp)
	if !isGradient {
		return []scene.Mark{{Shape: shape, Paint: solid(paint.element.(pixel.Color), opacity)}}
	}
	m := paint.transform.Then(toView)
	if !invertible(m) && paint.form != "Radial" {
		m.B, m.D = -m.C, m.A
	}
	if !invertible(m) {
		return nil
	}
	return []scene.Mark{{Shape: shape, Paint: scene.Gradient{Ramp: r, Radial: paint.form == "Radial", Opacity: opacity, Matrix: m}}}
}

func (a *arranger) painted(shape *scene.Shape, paint *item, h heritage) []scene.Mark {
	if paint.origin != nil {
		shape.Origin = paint.origin
	}
	switch paint.element.(type) {
	case pixel.Color, *ramp.Ramp:
		return a.flood(shape, paint, h.opacity(paint), h.matrix)
	}
	h.appearance, h.faded = nil, false
	return []scene.Mark{{Shape: shape, Children: a.list([]*item{paint}, h)}}
}

func (a *arranger) path(i *item, m *mesh.Mesh, h heritage) []scene.Mark {
	look := h.appearance
	if i.appearance != nil {
		look = i.appearance
	}
	if look == nil || !a.spend(h.origin, float64(m.Size())/2) || len(m.Subpaths()) == 0 {
		return nil
	}
	inside := &scene.Shape{Subpaths: m.Subpaths(), Matrix: h.matrix}
	var fill, stroke []scene.Mark
	if look.fill != nil && invertible(h.matrix) {
		if m.Branching() {
			a.blame(look.fill.origin, unsupported("the fill of a path that branches, such as a grid with connected cells"))
		}
		fill = a.painted(inside, look.fill, h)
	}
	if look.stroke != nil && look.pen.Width > 0 {
		penSpace := i.transform
		if i.appearance != nil {
			penSpace = look.penSpace
		}
		stroke = a.stroke(inside, look, penSpace, h)
	}
	if look.strokeBelow {
		return append(stroke, fill...)
	}
	return append(fill, stroke...)
}

// stroke draws with a pen that is round in the space that the path was in when it got its stroke.
func (a *arranger) stroke(inside *scene.Shape, look *appearance, penSpace pixel.Matrix, h heritage) []scene.Mark {
	if !invertible(penSpace) {
		penSpace = h.matrix.Then(a.toView.Inverse())
	}
	pen := look.pen
	shape := &scene.Shape{Subpaths: inside.Subpaths, Stroke: &pen, Matrix: a.toView}
	if invertible(penSpace) {
		shape.Matrix = penSpace.Inverse().Then(h.matrix)
	}
	if !invertible(shape.Matrix) {
		return nil
	}
	if penSpace != pixel.Identity {
		shape.Subpaths = mapped(inside.Subpaths, penSpace)
	}
	marks := a.painted(shape, look.stroke, h)
	if look.align == "Center" || slices.ContainsFunc(inside.Subpaths, func(s vector.Subpath) bool { return s.Open }) {
		return marks
	}
	pen.Width *= 2
	if look.align == "Inside" {
		return []scene.Mark{{Shape: inside, Children: marks}}
	}
	return []scene.Mark{{Children: marks, Layer: &scene.Layer{Opacity: 1, Blend: blend.Normal, Hole: inside}}}
}

func mapped(subpaths []vector.Subpath, m pixel.Matrix) []vector.Subpath {
	return vector.Path{Figures: []vector.Figure{{Subpaths: subpaths}}}.Mapped(m).Figures[0].Subpaths
}
