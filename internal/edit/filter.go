package edit

import (
	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/filter"
)

// oneLayer is embedded in the arguments of tools that work on a single layer.
type oneLayer struct {
	Layer string `json:"layer" doc:"Left out, the selected layer."`
}

func (a oneLayer) layerRefs() []string { return []string{a.Layer} }

func (e *Editor) filter() *command.Tool {
	type args struct {
		Kind      filter.Kind  `json:"kind" selects:"true" required:"true" enum:"gaussian_blur,high_pass,sharpen,minimum,maximum" doc:"As in Photoshop. high_pass keeps only detail, on middle grey. sharpen is the unsharp mask. minimum spreads dark and opaque areas; maximum spreads light and transparent ones."`
		Radius    float64      `json:"radius" required:"true" range:"0.1,1000" doc:"Pixels: a standard deviation, but for minimum and maximum a whole distance up to 500."`
		Amount    float64      `json:"amount" for:"sharpen" range:"1,500" default:"100" doc:"Percent."`
		Threshold float64      `json:"threshold" for:"sharpen" range:"0,255" doc:"Spare changes of fewer tones, such as noise."`
		Shape     filter.Shape `json:"shape" for:"minimum,maximum" enum:"square,round" default:"square" doc:"The neighbourhood."`
		oneLayer
		editing
	}
	return defineEdit(e, command.Info{
		Name: "filter", Title: "Filter a layer",
		Description: "Filter a layer's pixels, within the selection if there is one. It can be undone but not edited; " +
			"duplicate the layer first to keep the original. Text, shapes and, outside Photoshop, smart objects are filtered on a copy.",
	}, func(t *target, a args) ([]host.LayerID, error) {
		settings := filter.Filter{Kind: a.Kind, Radius: a.Radius, Shape: a.Shape, Amount: a.Amount, Threshold: a.Threshold}
		if err := settings.Validate(); err != nil {
			return nil, err
		}
		layer, err := t.drawnLayer(a.Layer)
		if err != nil {
			return nil, err
		}
		if a.Layer == "" && (isOwn(layer, "heal") || isOwn(layer, "dodge")) {
			return nil, fault.New(fault.Ambiguous, "the selected layer, %s, holds only retouching", describe(layer)).
				WithHint("Pass layer. To filter the retouched picture, first call layer_add with kind stamp.")
		}
		if t.doc.Selection != nil {
			t.note("Only the selection was filtered.")
		}
		if a.Kind == filter.Blur && isMasked(layer) && t.isSeparated(layer) {
			t.note("What the mask hides was blurred too, and shows as a halo. For none: undo, apply the mask, blur, and show the source again.")
		}
		_, smart := t.session.Session.(host.SmartFilterer)
		switch {
		case smart && layer.Kind == host.SmartObjectLayer:
		case layer.Kind == host.GroupLayer:
			return nil, fault.New(fault.InvalidArgument, "%s is a group, and has no pixels of its own", describe(layer)).
				WithHint("Filter a layer inside it, or collapse it with layer_merge first.")
		case layer.Kind == host.TextLayer, layer.Kind.Foreign():
			t.note("The filter is on a copy. The original, %s, is hidden and still editable.", describe(layer))
			added := host.Added{As: fresh, Name: t.name("", layer.Name+" filtered"), Place: host.Place{Relation: host.Above, Layer: layer.ID}}
			return t.create(justFresh,
				host.Duplicate{Added: added, Layer: layer.ID}, host.Update{Layer: layer.ID, Visible: new(false)},
				host.Rasterize{Layer: fresh}, host.Filter{Layer: fresh, Filter: settings})
		}
		return t.applyTo(handles(layer), host.Filter{Layer: layer.ID, Filter: settings})
	})
}
