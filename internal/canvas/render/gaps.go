package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// Gaps names what a layer has that cannot be drawn as Photoshop draws it.
func Gaps(l *scene.Layer) []string {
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
	return gaps
}

// Shown returns the layers, at any depth, that take part in the composite of a stack.
func (f Frame) Shown(layers []*scene.Layer) []*scene.Layer {
	layers, _ = f.exposed(layers)
	return appendShown(nil, layers)
}

func appendShown(all, layers []*scene.Layer) []*scene.Layer {
	for layer := range shown(layers) {
		all = append(appendShown(all, layer.Children), layer)
	}
	return all
}

// Unrendered returns those of the Shown layers that have Gaps.
func (f Frame) Unrendered(layers []*scene.Layer) []*scene.Layer {
	return slices.DeleteFunc(f.Shown(layers), func(l *scene.Layer) bool { return len(Gaps(l)) == 0 })
}

func (f Frame) check(layers []*scene.Layer) error {
	if f.Approximate {
		return nil
	}
	var causes, names []string
	for _, l := range slices.Backward(f.Unrendered(layers)) {
		causes, names = append(causes, fmt.Sprintf("%.100q has %s", l.Name, strings.Join(Gaps(l), ", "))), append(names, l.Name)
	}
	const most = 10
	if len(causes) == 0 {
		return nil
	} else if len(causes) > most {
		causes = append(causes[:most], fmt.Sprintf("and %d more layers, which document_info marks", len(causes)-most))
	}
	return fault.New(fault.Unsupported, "the canvas cannot draw this as Photoshop does: %s", strings.Join(causes, "; ")).WithCandidates(names).
		WithHint("Hide or delete those layers, or remove their effects. Or restore the checkpoint opened, stamp the file's own " +
			"picture with layer_add, and edit above that. Or pass approximate: true to document_export, or to document_save " +
			"to finish the work in Photoshop.")
}
