package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/easel/easel/internal/command"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
)

type layerMergeArgs struct {
	Kind   string   `json:"kind" selects:"true" enum:"layers,down,visible,flatten" default:"layers" doc:"layers joins several, collapses a group, or merges a lone layer down. flatten is visible, and deletes hidden layers."`
	Layer  string   `json:"layer" for:"layers,down" doc:"Left out, the selected layers."`
	Layers []string `json:"layers" for:"layers" doc:"Layers of one group."`
	naming
	editing
}

func (a layerMergeArgs) layerRefs() []string { return someLayers{a.Layer, a.Layers}.layerRefs() }

func (e *Editor) layerMerge() *command.Tool {
	return defineEdit(e, command.Info{
		Name: "layer_merge", Title: "Merge layers",
		Description: "Bake layers, with their masks and adjustments, into one new pixel layer. Transparency is kept. It can be " +
			"undone, and says so if the picture looks different afterwards.",
	}, func(t *target, a layerMergeArgs) ([]host.LayerID, error) {
		layers, err := t.mergeable(a)
		if err != nil {
			return nil, err
		}
		merged := slices.DeleteFunc(slices.Clone(layers), t.unseen)
		if len(merged) == 0 {
			return nil, fault.New(fault.InvalidState, "no layer is visible").WithHint("Show the layers to merge with layer_update.")
		}
		gone := slices.Collect(host.Walk(layers))
		if hidden := slices.DeleteFunc(slices.Clone(gone), func(l *host.Layer) bool { return !t.unseen(l) }); len(hidden) > 0 {
			t.note("Hidden layers were discarded: %s.", listLayers(hidden))
		}
		t.deleted = handles(gone...)
		ops := deletions(slices.DeleteFunc(slices.Clone(layers), func(l *host.Layer) bool { return !t.unseen(l) }))
		ops = append(ops, host.Merge{As: fresh, Name: cmp.Or(a.Name, merged[len(merged)-1].Name), Layers: handles(merged...)})
		if a.Kind == "visible" || a.Kind == "flatten" {
			return t.create(justFresh, append(ops, host.Update{Layer: fresh, Blend: new(blend.Normal)})...)
		}
		return t.mergeWatching(ops)
	})
}

// unseen reports whether a layer is hidden, or clipped to one that is.
func (t *target) unseen(layer *host.Layer) bool {
	return !layer.Visible || !t.baseOf(layer).Visible
}

// keptSource reports whether a layer is the hidden copy that a host leaves below one whose filter it had to bake.
func keptSource(layer *host.Layer) bool {
	return !layer.Visible && strings.HasSuffix(layer.Name, " (unfiltered)")
}

// mergeable returns the siblings that the merge consumes, top first.
func (t *target) mergeable(a layerMergeArgs) ([]*host.Layer, error) {
	switch a.Kind {
	case "flatten":
		return t.doc.Layers, nil
	case "visible":
		return t.wholes(slices.DeleteFunc(slices.Clone(t.doc.Layers), t.unseen)), nil
	}
	named, err := t.layers(a.layerRefs())
	if err == nil && a.Kind == "down" {
		_, err = one(named, "are selected")
	}
	if err != nil {
		return nil, err
	}
	layers := t.wholes(named)
	s := t.spotOf(layers[len(layers)-1])
	if a.Kind == "down" || len(layers) == 1 && layers[0].Kind != host.GroupLayer {
		lower := s.siblings[s.index+1:]
		next := slices.IndexFunc(lower, func(l *host.Layer) bool { return !keptSource(l) })
		if next < 0 {
			return nil, fault.New(fault.InvalidState, "%s has no layer below it to merge with", describe(s.siblings[s.index])).
				WithHint("Name several layers, or use kind visible or flatten.")
		}
		below := lower[next : next+1]
		if !layers[len(layers)-1].Clipped {
			below = t.wholes([]*host.Layer{t.baseOf(below[0])})
		}
		layers, named = slices.Concat(layers, below), append(named, below[len(below)-1])
	}
	lowest := layers[len(layers)-1]
	if i := slices.IndexFunc(named, t.unseen); i >= 0 {
		return nil, fault.New(fault.InvalidState, "%s is hidden, so merging would lose it", describe(named[i])).WithHint("Show it or delete it first.")
	}
	if i := slices.IndexFunc(layers, func(l *host.Layer) bool { return t.spotOf(l).parent != s.parent }); i >= 0 {
		return nil, fault.New(fault.InvalidArgument, "%s and %s are in different groups", describe(layers[i]), describe(lowest)).
			WithHint("Move them into one group with layer_update first.")
	}
	merging := setOf(layers)
	if i := slices.IndexFunc(layers, func(l *host.Layer) bool { return !merging[t.baseOf(l)] }); i >= 0 && t.baseOf(layers[0]) != t.baseOf(lowest) {
		return nil, fault.New(fault.InvalidArgument, "%s is clipped to %s, which is not in the merge", describe(layers[i]), describe(t.baseOf(layers[i]))).
			WithHint("Include the base, or merge only layers that are clipped to it.")
	}
	if lowest.Kind == host.AdjustmentLayer {
		return nil, fault.New(fault.InvalidState, "%s is an adjustment with no pixels below it in the merge, so it would be lost", describe(lowest)).
			WithHint("Include the layer that it adjusts, or use kind visible.")
	}
	return layers, nil
}

// mergeWatching compares the picture before and after, since blend modes and adjustments that reached layers outside
// the merge no longer do.
func (t *target) mergeWatching(ops []host.Op) ([]host.LayerID, error) {
	view := host.View{Region: t.doc.Bounds(), Size: shrunk(t.doc.Bounds().Size(), 256), Draft: true}
	before, err := t.session.Read(t.call, view)
	if err != nil {
		return nil, err
	}
	layers, err := t.create(justFresh, ops...)
	if err != nil {
		return nil, err
	}
	after, err := t.session.Read(t.call, view)
	if err == nil && looksDifferent(before, after) {
		t.note("The picture looks different now, because the merged layers acted on, or lay on both sides of, layers outside the merge. Undo reverts it.")
	}
	return layers, err
}

// looksDifferent allows for drafts, which differ a little at edges when layers are shrunk apart or together.
func looksDifferent(a, b *pixel.Image) bool {
	const visible, share = 4.0 / 255, 0.01
	first, second := pixel.NewBlock(a.Bounds(), pixel.Layout{Alpha: true}), pixel.NewBlock(a.Bounds(), pixel.Layout{Alpha: true})
	defer first.Release()
	defer second.Release()
	a.Read(first)
	b.Read(second)
	differing := 0
	for i := range first.Alpha {
		for c := range first.Color {
			if d := first.Color[c][i]*first.Alpha[i] - second.Color[c][i]*second.Alpha[i]; d > visible || d < -visible {
				differing++
				break
			}
		}
	}
	return float64(differing) > share*float64(len(first.Alpha))
}
