package edit

import (
	"cmp"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/blend"
)

type blendMode blend.Mode

func (blendMode) Choices() (names []string) {
	for _, mode := range blend.Modes {
		names = append(names, string(mode))
	}
	return names
}

type layerUpdateArgs struct {
	someLayers
	Name      *string    `json:"name" range:"1,10000"`
	Visible   *bool      `json:"visible"`
	Opacity   *float64   `json:"opacity" range:"0,100" doc:"In percent."`
	Fill      *float64   `json:"fill" range:"0,100" doc:"Like opacity, but the layer's style stays as it is."`
	Blend     *blendMode `json:"blend" doc:"Blend mode; pass_through is for groups."`
	Clipped   *bool      `json:"clipped" doc:"Confine it to the layer below."`
	Rasterize bool       `json:"rasterize" doc:"Turn text, a shape, a fill or a smart object into plain pixels."`
	Selected  *bool      `json:"selected" doc:"Tools use the selected layers when given none."`
	Extend    bool       `json:"extend" doc:"With selected: true, keep the layers that were selected too."`
	placing
	editing
}

func (a layerUpdateArgs) layerRefs() []string {
	return append([]string{a.Parent, a.Above, a.Below}, a.someLayers.layerRefs()...)
}

func (e *Editor) layerUpdate() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "layer_update", Title: "Change layers",
		Description: "Rename, show, hide, fade, blend, clip, select or reorder layers, in one step. Layers clipped to one move with it.",
	}, func(t *target, a layerUpdateArgs) ([]host.LayerID, error) {
		layers, err := t.layers(a.someLayers.layerRefs())
		if err = cmp.Or(err, oneName(a.Name != nil, layers)); err != nil {
			return nil, err
		}
		var ops []host.Op
		if a.placing != (placing{}) {
			wholes := t.wholes(layers)
			gap, err := t.destination(a.placing, wholes)
			if err != nil {
				return nil, err
			}
			if a.Clipped != nil && *a.Clipped {
				ops = line(wholes, gap.exactPlace())
			} else {
				ops = t.reorder(wholes, gap)
			}
		}
		updates, err := a.updates(layers)
		if err != nil {
			return nil, err
		}
		selection, err := t.selectLayers(layers, a.Selected, a.Extend)
		if err != nil {
			return nil, err
		}
		if ops = slices.Concat(ops, updates, selection); len(ops) == 0 {
			return nil, fault.New(fault.InvalidArgument, "there is nothing to change").
				WithHint("Give name, visible, opacity, fill, blend, clipped, rasterize, selected, or a place.")
		}
		if _, err := t.apply(ops...); err != nil {
			return nil, err
		}
		if a.Opacity != nil && *a.Opacity > 0 && *a.Opacity <= 1 {
			t.note("Opacity runs from 0 to 100, so %v is almost invisible.", *a.Opacity)
		}
		return handles(layers...), t.checkBases()
	})
}

func (a layerUpdateArgs) updates(layers []*host.Layer) (ops []host.Op, err error) {
	update := host.Update{Name: a.Name, Visible: a.Visible, Opacity: a.Opacity, Blend: (*blend.Mode)(a.Blend), Clipped: a.Clipped}
	changes := update != host.Update{}
	for _, layer := range layers {
		switch {
		case a.Blend != nil && *update.Blend == blend.PassThrough && layer.Kind != host.GroupLayer:
			return nil, fault.New(fault.InvalidArgument, "pass_through is for groups, and %s is not one", describe(layer)).WithHint("Use normal.")
		case a.Rasterize && (layer.Kind == host.GroupLayer || layer.Kind == host.AdjustmentLayer):
			return nil, fault.New(fault.InvalidArgument, "%s has no pixels of its own to rasterize", describe(layer)).WithHint("Use layer_merge.")
		case a.Rasterize:
			ops = append(ops, host.Rasterize{Layer: layer.ID})
		}
		if update.Layer = layer.ID; changes {
			ops = append(ops, update)
		}
		if a.Fill != nil {
			ops = append(ops, host.SetFill{Layer: layer.ID, Fill: *a.Fill})
		}
	}
	return ops, nil
}

func (t *target) selectLayers(layers []*host.Layer, selected *bool, extend bool) ([]host.Op, error) {
	given := setOf(layers)
	switch {
	case extend && (selected == nil || !*selected):
		return nil, fault.New(fault.InvalidArgument, "extend means nothing without selected: true")
	case selected == nil:
		return nil, nil
	case extend:
		layers = t.where(func(l *host.Layer) bool { return l.Selected || given[l] })
	case !*selected:
		layers = t.where(func(l *host.Layer) bool { return l.Selected && !given[l] })
	}
	if layers == nil {
		return nil, fault.New(fault.InvalidState, "at least one layer stays selected").WithHint("Select another layer instead.")
	}
	return []host.Op{host.SelectLayers{Layers: handles(layers...)}}, nil
}

// checkBases refuses a stack in which a clipped layer has nothing below it.
func (t *target) checkBases() error {
	stacks := [][]*host.Layer{t.doc.Layers}
	for layer := range t.doc.All() {
		stacks = append(stacks, layer.Layers)
	}
	for _, stack := range stacks {
		if len(stack) > 0 && stack[len(stack)-1].Clipped {
			return fault.New(fault.InvalidState, "%s has no layer below it to be clipped to", describe(stack[len(stack)-1])).
				WithHint("Move it above the layer that should confine it.")
		}
	}
	return nil
}
