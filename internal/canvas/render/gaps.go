package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/effect"
)

// Gaps names what one of some siblings has that cannot be drawn as Photoshop draws it.
func Gaps(siblings []*scene.Layer, index int) []string {
	l := siblings[index]
	gaps := slices.Concat(l.Gaps.Content, l.Gaps.Mode, l.Gaps.Style, l.Gaps.Other)
	if l.Style != nil {
		gaps = append(gaps, l.Style.Unsupported()...)
	}
	switch adjusts := l.Kind == host.AdjustmentLayer; {
	case l.Style != nil && adjusts:
		gaps = append(gaps, "effects on an adjustment")
	case l.Blending.Knockout != 0 && (l.Style != nil || l.Clipped || adjusts):
		gaps = append(gaps, "knockout on a layer that is styled, clipped or an adjustment")
	}
	// Photoshop draws a shape's outline last, and stores it only as one with the fill.
	if l.Outlined && (l.Style != nil && slices.ContainsFunc(l.Style.Effects, IsOverlay) || isBase(siblings, index)) {
		gaps = append(gaps, "an outline that lies above its overlays or the layers clipped to it")
	}
	return gaps
}

// IsOverlay reports whether an effect covers all of a layer.
func IsOverlay(e effect.Effect) bool {
	return e.Kind == effect.ColorOverlay || e.Kind == effect.GradientOverlay || e.Kind == effect.PatternOverlay
}

// IsBase reports whether visible layers are clipped to the numbered layer of a tree.
func IsBase(layers []*scene.Layer, number int) bool {
	for i, l := range layers {
		if l.Number == number && isBase(layers, i) || IsBase(l.Children, number) {
			return true
		}
	}
	return false
}

func isBase(siblings []*scene.Layer, index int) bool {
	for above := index - 1; above >= 0 && siblings[above].Clipped && !siblings[index].Clipped; above-- {
		if siblings[above].Visible {
			return true
		}
	}
	return false
}

// Part is a layer that takes part in a composite.
type Part struct {
	*scene.Layer
	// Unrendered is what Gaps says of it.
	Unrendered []string
}

// Parts returns the layers, at any depth and bottom first, that make the composite of a stack.
func (f Frame) Parts(layers []*scene.Layer) []Part {
	layers, _ = f.exposed(layers)
	return appendParts(nil, layers)
}

func appendParts(parts []Part, layers []*scene.Layer) []Part {
	for i := range shown(layers) {
		parts = append(appendParts(parts, layers[i].Children), Part{layers[i], Gaps(layers, i)})
	}
	return parts
}

// Unrendered returns those of the Parts that have Gaps.
func (f Frame) Unrendered(layers []*scene.Layer) []Part {
	return slices.DeleteFunc(f.Parts(layers), func(p Part) bool { return len(p.Unrendered) == 0 })
}

func (f Frame) check(layers []*scene.Layer) error {
	if f.Approximate {
		return nil
	}
	var causes, names []string
	for _, l := range slices.Backward(f.Unrendered(layers)) {
		causes, names = append(causes, fmt.Sprintf("%.100q has %s", l.Name, strings.Join(l.Unrendered, ", "))), append(names, l.Name)
	}
	const most = 10
	if len(causes) == 0 {
		return nil
	} else if len(causes) > most {
		causes = append(causes[:most], fmt.Sprintf("and %d more layers, which document_info marks", len(causes)-most))
	}
	return fault.New(fault.Unsupported, "the canvas cannot draw this as Photoshop does: %s", strings.Join(causes, "; ")).WithCandidates(names).
		WithHint("Hide or delete those layers, or remove their effects with layer_style kind: all, remove: true. If a resize caused " +
			"this, undo it and give width to document_export. Or restore the checkpoint opened, stamp the file's own " +
			"picture with layer_add, and edit above that. Or pass approximate: true to document_export, or to document_save " +
			"to finish the work in Photoshop.")
}
