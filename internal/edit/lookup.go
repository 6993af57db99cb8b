package edit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// folded drops what people do not see or do not mind in a name: Unicode form, letter case and outer spaces.
func folded(name string) string { return cases.Fold().String(norm.NFC.String(strings.TrimSpace(name))) }

func sameName(a, b string) bool { return folded(a) == folded(b) }

func (t *target) where(matches func(*host.Layer) bool) (layers []*host.Layer) {
	for layer := range t.doc.All() {
		if matches(layer) {
			layers = append(layers, layer)
		}
	}
	return layers
}

func (t *target) selected() []*host.Layer {
	return t.where(func(l *host.Layer) bool { return l.Selected })
}

// layer finds a layer by handle or name. With neither, it is the selected one.
func (t *target) layer(ref string) (*host.Layer, error) {
	if ref == "" {
		return one(t.selected(), "are selected")
	}
	if layer := t.index().byHandle[host.LayerID(ref)]; layer != nil {
		return layer, nil
	}
	if layers := t.called(ref); layers != nil {
		return one(layers, fmt.Sprintf("are called %.200q", ref))
	}
	all, names := slices.Collect(t.doc.All()), []string(nil)
	for _, layer := range all {
		names = append(names, layer.Name)
	}
	return nil, fault.New(fault.LayerNotFound, "%s has no layer %.200q", t.doc.ID, ref).Suggest(ref, names).WithCandidates(describeLayers(all))
}

func one(layers []*host.Layer, which string) (*host.Layer, error) {
	if len(layers) == 1 {
		return layers[0], nil
	}
	return nil, fault.New(fault.Ambiguous, "%d layers %s", len(layers), which).
		WithHint("Pass layer with the handle of the one that you mean.").WithCandidates(describeLayers(layers))
}

// layers finds several layers, top first and each once. With none named, they are the selected ones.
func (t *target) layers(refs []string) ([]*host.Layer, error) {
	if slices.Contains(refs, "") {
		return nil, fault.New(fault.InvalidArgument, "layers has an empty item").WithHint("Give a handle or a name in each.")
	}
	if len(refs) == 0 {
		if selected := t.selected(); selected != nil {
			return selected, nil
		}
		return nil, fault.New(fault.InvalidState, "no layer is selected").WithHint("Pass layer or layers.")
	}
	named := map[*host.Layer]bool{}
	for _, ref := range refs {
		layer, err := t.layer(ref)
		if err != nil {
			return nil, err
		}
		named[layer] = true
	}
	return t.where(func(l *host.Layer) bool { return named[l] }), nil
}

// drawnLayer is layer for tools that need pixels. Right after an adjustment, which has none and is selected, the
// caller means the layer that it is clipped to, or else the picture's only pixel layer.
func (t *target) drawnLayer(ref string) (*host.Layer, error) {
	layer, err := t.layer(ref)
	switch {
	case err != nil || layer.Kind != host.AdjustmentLayer:
		return layer, err
	case ref != "":
		return nil, fault.New(fault.InvalidArgument, "%s is an adjustment, and has no pixels", describe(layer)).
			WithHint("Name a layer that has pixels.")
	case layer.Clipped:
		return t.drawnLayer(string(t.baseOf(layer).ID))
	}
	return one(t.where(func(l *host.Layer) bool { return l.Kind == host.PixelLayer }), "have pixels, and the selected one is an adjustment")
}

func describe(layer *host.Layer) string { return fmt.Sprintf("%s (%.80s)", layer.ID, layer.Name) }

func describeLayers(layers []*host.Layer) (described []string) {
	for _, layer := range layers {
		described = append(described, describe(layer))
	}
	return described
}

// listLayers is for notes, which must stay short however many layers there are.
func listLayers(layers []*host.Layer) string { return fault.Few(describeLayers(layers), 10, ", ") }

func handles(layers ...*host.Layer) (ids []host.LayerID) {
	for _, layer := range layers {
		ids = append(ids, layer.ID)
	}
	return ids
}

// name returns the name that the caller gave, or else the stem, numbered if need be so that it works as a handle.
func (t *target) name(given, stem string) string {
	if given != "" {
		return given
	}
	x, name := t.index(), stem
	for x.byName[name] != nil || x.coined[name] {
		x.numbered[stem] = max(x.numbered[stem], 1) + 1
		name = stem + " " + strconv.Itoa(x.numbered[stem])
	}
	x.coined[name] = true
	return name
}
