package hosttest

import (
	"strings"

	"github.com/easel/easel/internal/fault"
)

func layerCases() []Case {
	return []Case{
		check("layer/add", addLayers),
		check("layer/stamp", stamp),
		check("layer/visible and opacity", showAndFade),
		check("layer/reorder", reorder),
		check("layer/duplicate", duplicate),
		check("layer/delete", deleteLayers),
		check("layer/several selected", severalSelected),
		check("layer/stable handles", stableHandles),
		check("layer/odd names", names(`"quoted" \n 'and' (gimp-quit 1) %s $0 <b>&amp;`, "图层 🎨 طبقة", "two\nlines")),
		check("layer/long name", names(strings.Repeat("long ", 1000)+"end"), LongNames),
		check("merge/down", merge(args{"kind": "down"}, "hidden low base")),
		check("merge/layers", merge(args{"layers": []string{"low", "base", "high"}, "name": "all"}, "hidden all")),
		check("merge/visible", merge(args{"kind": "visible"}, "hidden base")),
		check("merge/flatten", merge(args{"kind": "flatten"}, "base")),
		check("clip/layer", clipLayer, Clipping),
	}
}

// three starts a document with the layers high, low and base.
func (t *trial) three() (base, low, high picture) {
	return t.open(waves(canvas, 0)), t.place("low", waves(patch, 1)), t.place("high", veil(corner, 2))
}

func addLayers(t *trial) {
	back := t.open(waves(canvas, 0))
	r := t.edit("layer_add", args{"name": "empty"})
	t.equal("the new layer", []any{r.Kind, r.Visible, r.Opacity, r.Blend, r.Selected}, []any{"pixel", true, 100.0, "normal", true})
	t.shows(back, exact)
	top := t.place("file", waves(corner, 1))
	t.equal("the bounds", t.info().Layers[0].Bounds.rect(), corner)
	t.shows(back.under(top), exact)
	t.edit("layer_add", args{"name": "tint", "color": "#ff000066", "below": "file"})
	t.hasStack("file tint empty base")
	t.shows(back.under(solid(canvas, rgba{1, 0, 0, 0.4}), top), rounded)
}

func stamp(t *trial) {
	back, top := t.open(veil(canvas, 0)), t.place("top", veil(corner, 1))
	copied := t.edit("layer_add", args{"kind": "stamp", "name": "stamp"})
	t.hasStack("stamp top base")
	t.alike(t.export(args{"layer": copied.Layer}), back.under(top), compounded)
}

func showAndFade(t *trial) {
	base, low, high := t.three()
	t.equal("visible", t.edit("layer_update", args{"layer": "low", "visible": false}).Visible, false)
	t.shows(base.under(high), rounded)
	t.equal("opacity", t.edit("layer_update", args{"layer": "low", "visible": true, "opacity": 40}).Opacity, 40.0)
	t.shows(base.under(low.masked(evenly(0.4)), high), compounded)
}

func reorder(t *trial) {
	base, low, high := t.three()
	t.edit("layer_update", args{"layer": "high", "position": "down"})
	t.hasStack("low high base")
	t.shows(base.under(high, low), rounded)
	t.edit("layer_update", args{"layer": "low", "position": "bottom"})
	t.hasStack("high base low")
	t.shows(base.under(high), rounded)
	t.edit("layer_update", args{"layers": []string{"base", "low"}, "above": "high"})
	t.hasStack("base low high")
	t.shows(base, exact)
}

func duplicate(t *trial) {
	base, low, high := t.three()
	t.edit("layer_update", args{"opacity": 50})
	t.edit("select", rectangle(patch, nil))
	t.edit("mask", args{"action": "create"})
	t.edit("select", args{"shape": "none"})
	r := t.edit("layer_duplicate", args{"name": "copy"})
	t.hasStack("copy high low base")
	t.edit("layer_transform", args{"layer": r.Layer, "move": args{"x": 15, "y": 10}})
	high = high.masked(evenly(0.5)).masked(inside(patch))
	t.shows(base.under(low, high, high.moved(15, 10)), compounded)
}

func deleteLayers(t *trial) {
	base, _, high := t.three()
	low := t.info().Layers[1].Layer
	t.equal("deleted", t.edit("layer_delete", args{"layer": low}).Deleted, []string{low})
	t.shows(base.under(high), rounded)
	t.refused(fault.LayerNotFound, "layer_update", args{"layer": low, "opacity": 50})
	t.refused(fault.InvalidState, "layer_delete", args{"layers": []string{"high", "base"}})
	t.edit("layer_delete", nil)
	t.equal("whether the last layer is selected", t.info().Layers[0].Selected, true)
	t.shows(base, exact)
}

func severalSelected(t *trial) {
	base, low, high := t.three()
	t.edit("layer_update", args{"layer": "low", "selected": true, "extend": true})
	t.refused(fault.Ambiguous, "mask", args{"action": "create"})
	t.equal("the number of layers changed", len(t.edit("layer_update", args{"opacity": 50}).Layers), 2)
	t.edit("layer_transform", args{"move": args{"x": -4, "y": 3}})
	low, high = low.masked(evenly(0.5)).moved(-4, 3), high.masked(evenly(0.5)).moved(-4, 3)
	t.shows(base.under(low, high), compounded)
	t.edit("layer_update", args{"layer": "high", "selected": false})
	t.edit("layer_delete", nil)
	t.shows(base.under(high), compounded)
}

func stableHandles(t *trial) {
	t.three()
	layers := t.info().Layers
	t.edit("layer_add", args{"kind": "group", "layers": []string{"low"}})
	t.edit("document_resize", args{"width": 30})
	t.edit("document_rotate", args{"degrees": 90})
	t.edit("layer_delete", args{"layer": "high"})
	t.edit("history", args{"action": "undo"})
	for _, layer := range layers {
		t.equal("the name of "+layer.Layer, t.edit("layer_update", args{"layer": layer.Layer, "opacity": 50}).Name, layer.Name)
	}
	undone := t.edit("layer_add", nil).Layer
	t.edit("history", args{"action": "undo"})
	t.require(t.edit("layer_add", nil).Layer != undone, "the handle %s was used again", undone)
}

func names(all ...string) func(*trial) {
	return func(t *trial) {
		t.open(waves(canvas, 0))
		for _, name := range all {
			added := t.edit("layer_add", args{"name": name})
			t.equal("the name", added.Name, name)
			t.equal("the layer with the name", t.edit("layer_update", args{"layer": name, "visible": false}).Layer, added.Layer)
		}
	}
}

func merge(given args, stack string) func(*trial) {
	return func(t *trial) {
		base, low, high := t.open(veil(canvas, 0)), t.place("low", veil(patch, 1)), t.place("high", waves(corner, 2))
		t.edit("layer_update", args{"opacity": 60})
		t.place("hidden", waves(canvas, 3))
		t.edit("layer_update", args{"visible": false})
		t.edit("layer_update", args{"layer": "high", "selected": true})
		t.equal("the kind", t.edit("layer_merge", given).Kind, "pixel")
		t.hasStack(stack)
		t.shows(base.under(low, high.masked(evenly(0.6))), compounded)
	}
}

func clipLayer(t *trial) {
	base, low, high := t.three()
	t.equal("clipped", t.edit("layer_update", args{"clipped": true}).Clipped, true)
	t.shows(base.under(low.under(high)), rounded)
	t.edit("layer_update", args{"layer": "low", "opacity": 50})
	t.edit("layer_transform", args{"layer": "low", "move": args{"x": 5}})
	t.shows(base.under(low.under(high).masked(evenly(0.5)).moved(5, 0)), compounded)
	t.edit("layer_update", args{"layer": "low", "visible": false})
	t.shows(base, exact)
}
