package edit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
)

// A base and the layers clipped to it look like one layer, so the tools move, copy and delete them as one, and put
// nothing else between them.

// clipped returns the layers that are clipped to a base, top first.
func (t *target) clipped(base *host.Layer) []*host.Layer {
	if base.Clipped {
		return nil
	}
	s := t.spotOf(base)
	return s.siblings[aboveClipped(s.siblings, s.index):s.index]
}

// topOf returns the highest of the layers clipped to a layer, or else the layer itself.
func (t *target) topOf(layer *host.Layer) *host.Layer {
	if clipped := t.clipped(layer); len(clipped) > 0 {
		return clipped[0]
	}
	return layer
}

// aboveClipped moves a gap, the index of the layer below it, up past any clipped layers.
func aboveClipped(siblings []*host.Layer, gap int) int {
	for gap > 0 && siblings[gap-1].Clipped {
		gap--
	}
	return gap
}

// baseBelow returns the layer that one put in the gap would be clipped to, or nil.
func baseBelow(siblings []*host.Layer, gap int) *host.Layer {
	if i := slices.IndexFunc(siblings[gap:], func(l *host.Layer) bool { return !l.Clipped }); i >= 0 {
		return siblings[gap+i]
	}
	return nil
}

// wholes adds the layers clipped to the given ones, and leaves out those inside a given group. It is top first.
func (t *target) wholes(layers []*host.Layer) []*host.Layer {
	given := map[*host.Layer]bool{}
	for _, layer := range layers {
		given[layer] = true
		for _, clipped := range t.clipped(layer) {
			given[clipped] = true
		}
	}
	return t.where(func(l *host.Layer) bool {
		if given[l] {
			for inner := range host.Walk(l.Layers) {
				delete(given, inner)
			}
		}
		return given[l]
	})
}

// placing are the arguments that put layers somewhere in the stack.
type placing struct {
	Parent   string `json:"parent" doc:"A group, or root."`
	Position string `json:"position" doc:"top, bottom, up, down, or an index among siblings from the top."`
	Above    string `json:"above" doc:"Directly above this layer."`
	Below    string `json:"below" doc:"Directly below this layer."`
}

// destination returns the gap that the arguments mean, among siblings from which the moving layers are taken out.
// With no arguments, it is where the first of those is, or else the top of the document.
func (t *target) destination(a placing, moving []*host.Layer) (spot, error) {
	s, err := t.roughDestination(a, moving)
	if err != nil {
		return s, err
	}
	taken := setOf(slices.Collect(host.Walk(moving)))
	if taken[s.parent] {
		return s, fault.New(fault.InvalidArgument, "%s cannot go inside itself", describe(s.parent)).WithHint("Choose a place outside the layers that move.")
	}
	staying := func(layers []*host.Layer) []*host.Layer {
		return slices.DeleteFunc(slices.Clone(layers), func(l *host.Layer) bool { return taken[l] })
	}
	s.siblings, s.index = staying(s.siblings), len(staying(s.siblings[:s.index]))
	switch position := strings.ToLower(strings.TrimSpace(a.Position)); position {
	case "":
	case "top":
		s.index = 0
	case "bottom":
		s.index = len(s.siblings)
	case "up":
		s.index = max(s.index-1, 0)
	case "down":
		s.index = min(s.index+1, len(s.siblings))
		for len(moving) > 0 && !moving[len(moving)-1].Clipped && s.index > 0 && s.index < len(s.siblings) && s.siblings[s.index-1].Clipped {
			s.index++
		}
	default:
		if s.index, err = strconv.Atoi(position); err != nil {
			return s, fault.New(fault.InvalidArgument, "position cannot be %.40q", a.Position).WithHint("Use top, bottom, up, down, or an index with 0 at the top.")
		}
		if s.index < 0 || s.index > len(s.siblings) {
			return s, fault.New(fault.OutOfRange, "position is %d, but must be 0 to %d here", s.index, len(s.siblings))
		}
	}
	return s, nil
}

func (t *target) roughDestination(a placing, moving []*host.Layer) (spot, error) {
	switch anchor := a.Above + a.Below; {
	case a.Above != "" && a.Below != "", anchor != "" && a.Parent+a.Position != "":
		return spot{}, fault.New(fault.InvalidArgument, "above and below each give the whole place").WithHint("Give above, or below, or parent and position.")
	case anchor != "":
		layer, err := t.layer(anchor)
		if err != nil {
			return spot{}, err
		}
		s := t.spotOf(layer)
		if a.Below != "" {
			s.index++
		}
		return s, nil
	case a.Parent == "" && len(moving) > 0:
		return t.spotOf(moving[0]), nil
	case a.Parent == "":
		return spot{siblings: t.doc.Layers}, nil
	}
	parent, err := t.layer(a.Parent)
	switch {
	case (err != nil || parent.Kind != host.GroupLayer) && (sameName(a.Parent, "root") || a.Parent == t.doc.ID):
		return spot{siblings: t.doc.Layers}, nil
	case err != nil:
		return spot{}, err
	case parent.Kind != host.GroupLayer:
		return spot{}, fault.New(fault.InvalidArgument, "the parent, %s, is not a group", describe(parent)).WithHint("Make one with layer_add, kind group.")
	}
	return spot{parent, parent.Layers, 0}, nil
}

// unclippedPlace turns a gap into a place for layers that are not clipped.
func (t *target) unclippedPlace(gap spot) host.Place {
	if above := aboveClipped(gap.siblings, gap.index); above != gap.index {
		t.note("The place is above the layers clipped to %s, which stay with it.", describe(t.baseOf(gap.siblings[above])))
		gap.index = above
	}
	return gap.exactPlace()
}

func (s spot) exactPlace() host.Place {
	switch {
	case s.index > 0:
		return host.Place{Relation: host.Below, Layer: s.siblings[s.index-1].ID}
	case s.parent != nil:
		return host.Place{Relation: host.Top, Layer: s.parent.ID}
	}
	return host.Place{}
}

// reorder returns the operations that put wholes in a gap.
func (t *target) reorder(wholes []*host.Layer, gap spot) []host.Op {
	base := baseBelow(gap.siblings, gap.index)
	if !slices.ContainsFunc(wholes, func(l *host.Layer) bool { return !l.Clipped || t.baseOf(l) != base }) {
		return line(wholes, gap.exactPlace())
	}
	return t.moveAway(wholes, t.unclippedPlace(gap))
}

// moveAway is reorder to a place outside any clipping, where a layer that leaves its base is no longer clipped.
func (t *target) moveAway(wholes []*host.Layer, place host.Place) []host.Op {
	ops, moving := line(wholes, place), setOf(wholes)
	var freed []*host.Layer
	for _, layer := range wholes {
		if !moving[t.baseOf(layer)] {
			ops, freed = append(ops, host.Update{Layer: layer.ID, Clipped: new(false)}), append(freed, layer)
		}
	}
	if freed != nil {
		t.note("Layers that left their base are no longer clipped: %s.", listLayers(freed))
	}
	return ops
}

// line puts the first layer at the place, and each other one below the last.
func line(layers []*host.Layer, place host.Place) (ops []host.Op) {
	for _, layer := range layers {
		ops = append(ops, host.Reorder{Layer: layer.ID, Place: place})
		place = host.Place{Relation: host.Below, Layer: layer.ID}
	}
	return ops
}
