package edit

import (
	"cmp"
	"image"
	"slices"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/workspace/userpath"
)

// naming is embedded in the arguments of tools that make a layer.
type naming struct {
	Name string `json:"name" range:",10000"`
}

type layerAddArgs struct {
	Kind string `json:"kind" selects:"true" enum:"pixel,group,file,stamp" default:"pixel" doc:"file places an image; stamp copies all that is visible."`
	naming
	Path   command.Path `json:"path" for:"file" required:"true" doc:"The image, placed at its own size."`
	X      *int         `json:"x" for:"file" range:"-1000000,1000000" doc:"Left edge. Left out, centred."`
	Y      *int         `json:"y" for:"file" range:"-1000000,1000000" doc:"Top edge. Left out, centred."`
	Color  *host.Color  `json:"color" for:"pixel" doc:"Fill the canvas with this. Left out, the layer is empty."`
	Layers []string     `json:"layers" for:"group" doc:"Move these into the group, which takes their place."`
	placing
	editing
}

func (a layerAddArgs) layerRefs() []string {
	return append([]string{a.Parent, a.Above, a.Below}, a.Layers...)
}

func (e *Editor) layerAdd() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "layer_add", Title: "Add a layer",
		Description: "Add a layer or a group, at the top unless a place is given, and select it.",
	}, func(t *target, a layerAddArgs) ([]host.LayerID, error) {
		var members []*host.Layer
		if a.Layers != nil {
			named, err := t.layers(a.Layers)
			if err != nil {
				return nil, err
			}
			members = t.wholes(named)
		}
		gap, err := t.destination(a.placing, members)
		if err != nil {
			return nil, err
		}
		place := t.unclippedPlace(gap)
		added := func(stem string) host.Added {
			return host.Added{As: fresh, Name: t.name(a.Name, stem), Place: place}
		}
		switch a.Kind {
		case "group":
			return t.create(justFresh, append([]host.Op{host.AddGroup{Added: added("Group")}}, t.moveAway(members, host.Place{Layer: fresh})...)...)
		case "stamp":
			return t.create(justFresh, host.Stamp{Added: added("Stamp")})
		case "file":
			return t.placeFile(a, added(userpath.Stem(a.Path.String())))
		}
		op := host.AddPixels{Added: added("Layer")}
		if a.Color != nil {
			op.Image = pixel.Solid(t.doc.Bounds(), pixel.Layout{Depth: t.doc.Depth, Alpha: true}, a.Color.Pixel())
		}
		return t.create(justFresh, op)
	})
}

func (t *target) placeFile(a layerAddArgs, added host.Added) ([]host.LayerID, error) {
	picture, err := host.ReadPicture(t.call, t.Workspace, a.Path.Path, t.Limits, t.Limits.CheckMemory)
	if err != nil {
		return nil, err
	}
	centred := t.doc.Bounds().Size().Sub(picture.Image.Bounds().Size()).Div(2)
	op := host.AddPixels{Added: added, Image: picture.Image.Moved(image.Pt(*cmp.Or(a.X, &centred.X), *cmp.Or(a.Y, &centred.Y)))}
	if picture.Profile != nil {
		if op.Profile, err = icc.Parse(picture.Profile); err != nil {
			return nil, err
		}
	}
	t.notes = append(t.notes, picture.Notes...)
	t.noteIfOutside(op.Image.Bounds())
	return t.create(justFresh, op)
}

func (t *target) noteIfOutside(bounds image.Rectangle) {
	switch {
	case bounds.In(t.doc.Bounds()):
	case bounds.Overlaps(t.doc.Bounds()):
		t.note("Part of the layer lies outside the canvas.")
	default:
		t.note("The layer lies wholly outside the canvas, so it cannot be seen.")
	}
}

func (e *Editor) layerDuplicate() *command.Tool {
	type args struct {
		someLayers
		naming
		editing
	}
	return defineEdit(e, command.Info{
		Name: "layer_duplicate", Title: "Duplicate layers",
		Description: "Copy layers or groups, with their masks and the layers clipped to them. Each copy goes above its original, and is selected.",
	}, func(t *target, a args) ([]host.LayerID, error) {
		named, err := t.layers(a.layerRefs())
		if err = cmp.Or(err, oneName(a.Name != "", named)); err != nil {
			return nil, err
		}
		var ops []host.Op
		var copies []host.LayerID
		var above host.LayerID
		wholes := t.wholes(named)
		isNamed, isCopied := setOf(named), setOf(wholes)
		for i, layer := range slices.Backward(wholes) {
			if base := t.baseOf(layer); base == layer || !isCopied[base] {
				above = t.topOf(layer).ID
			}
			added := host.Added{As: host.New(i), Name: t.name("", layer.Name+" copy"), Place: host.Place{Relation: host.Above, Layer: above}}
			if isNamed[layer] {
				added.Name, copies = cmp.Or(a.Name, added.Name), append(copies, added.As)
			}
			ops, above = append(ops, host.Duplicate{Added: added, Layer: layer.ID}), added.As
		}
		return t.create(copies, ops...)
	})
}

func oneName(named bool, layers []*host.Layer) error {
	if named && len(layers) > 1 {
		return fault.New(fault.InvalidArgument, "%d layers cannot all take one name", len(layers)).WithHint("Leave name out, or pass one layer.")
	}
	return nil
}

func (e *Editor) layerDelete() *command.Tool {
	type args struct {
		someLayers
		editing
	}
	return defineEdit(e, command.Info{
		Name: "layer_delete", Title: "Delete layers",
		Description: "Delete layers or groups, with their contents and the layers clipped to them.",
	}, func(t *target, a args) ([]host.LayerID, error) {
		named, err := t.layers(a.layerRefs())
		if err != nil {
			return nil, err
		}
		wholes := t.wholes(named)
		if slices.Equal(wholes, t.doc.Layers) {
			return nil, fault.New(fault.InvalidState, "that would leave the document without a layer").WithHint("Add another layer first, or close the document.")
		}
		t.deleted = handles(slices.Collect(host.Walk(wholes))...)
		return t.applyTo(nil, deletions(wholes)...)
	})
}

func deletions(layers []*host.Layer) (ops []host.Op) {
	for _, layer := range layers {
		ops = append(ops, host.Delete{Layer: layer.ID})
	}
	return ops
}
