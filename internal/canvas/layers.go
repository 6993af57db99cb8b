package canvas

import (
	"cmp"
	"slices"

	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/tone"
)

func newLayer(number int, name string, kind host.LayerKind) *scene.Layer {
	layer := &scene.Layer{Number: number, Properties: host.Properties{Name: name, Kind: kind, Visible: true, Opacity: 100, Blend: blend.Normal}}
	if kind == host.GroupLayer {
		layer.Blend = blend.PassThrough
	}
	return layer
}

// siblings is locate for a handle or a placeholder.
func (e *editor) siblings(id host.LayerID) ([]*scene.Layer, int, error) {
	return e.locate(e.next, cmp.Or(e.outcome.Created[id], id))
}

func (e *editor) find(id host.LayerID) (*scene.Layer, error) {
	siblings, index, err := e.siblings(id)
	if err != nil {
		return nil, err
	}
	return siblings[index], nil
}

// change replaces a layer with a copy that edit has changed.
func (e *editor) change(id host.LayerID, edit func(*scene.Layer) error) error {
	layer, err := e.find(id)
	if err != nil {
		return err
	}
	layer = new(*layer)
	if err := edit(layer); err != nil {
		return err
	}
	e.next.Layers = scene.Splice(e.next.Layers, layer.Number, layer)
	return nil
}

func (e *editor) newNumber() int {
	e.lastLayer++
	return e.lastLayer
}

// add inserts a new layer, after fill has given it its content.
func (e *editor) add(added host.Added, kind host.LayerKind, fill func(*scene.Layer) error) error {
	layer := newLayer(e.newNumber(), added.Name, kind)
	if err := fill(layer); err != nil {
		return err
	}
	e.outcome.Created[added.As] = e.handle(layer.Number)
	return e.insert(layer, added.Place)
}

func (e *editor) insert(layer *scene.Layer, place host.Place) error {
	into := func(layers []*scene.Layer) []*scene.Layer {
		if place.Relation == host.Top || place.Relation == host.Above {
			return slices.Concat([]*scene.Layer{layer}, layers)
		}
		return slices.Concat(layers, []*scene.Layer{layer})
	}
	switch {
	case place.Layer == "":
		e.next.Layers = into(e.next.Layers)
		return nil
	case place.Relation == host.Top || place.Relation == host.Bottom:
		return e.change(place.Layer, func(group *scene.Layer) error { group.Children = into(group.Children); return nil })
	}
	anchor, err := e.find(place.Layer)
	if err != nil {
		return err
	}
	e.next.Layers = scene.Splice(e.next.Layers, anchor.Number, into([]*scene.Layer{anchor})...)
	return nil
}

func (e *editor) duplicate(op host.Duplicate) error {
	original, err := e.find(op.Layer)
	if err != nil {
		return err
	}
	return e.add(op.Added, original.Kind, func(l *scene.Layer) (err error) {
		number := l.Number
		*l = *original
		l.Number, l.Name = number, op.Name
		l.Children, err = scene.Map(l.Children, func(child *scene.Layer) error { child.Number = e.newNumber(); return nil })
		return err
	})
}

func (e *editor) delete(id host.LayerID) error {
	siblings, index, err := e.siblings(id)
	if err != nil {
		return err
	}
	number := siblings[index].Number
	if slices.Equal(e.next.Selected, []int{number}) && len(siblings) > 1 {
		neighbour := index + 1
		if neighbour == len(siblings) {
			neighbour = index - 1
		}
		e.next.Selected = []int{siblings[neighbour].Number}
	}
	e.next.Layers = scene.Splice(e.next.Layers, number)
	return nil
}

func (e *editor) reorder(op host.Reorder) error {
	layer, err := e.find(op.Layer)
	if err != nil {
		return err
	}
	e.next.Layers = scene.Splice(e.next.Layers, layer.Number)
	return e.insert(layer, op.Place)
}

func (e *editor) update(op host.Update) error {
	return e.change(op.Layer, func(l *scene.Layer) error {
		l.Name, l.Visible = *cmp.Or(op.Name, &l.Name), *cmp.Or(op.Visible, &l.Visible)
		l.Opacity, l.Blend = *cmp.Or(op.Opacity, &l.Opacity), *cmp.Or(op.Blend, &l.Blend)
		l.Clipped = *cmp.Or(op.Clipped, &l.Clipped)
		return nil
	})
}

func (e *editor) setAdjustment(layer *scene.Layer, adjustment tone.Adjustment) error {
	if adjustment.AddsColor() {
		e.allowColor()
	}
	layer.Adjustment = &adjustment
	return nil
}

func (e *editor) addMask(op host.AddMask) error {
	return e.change(op.Layer, func(l *scene.Layer) error {
		l.Mask = scene.Mask{Present: true, Enabled: true, Inverted: op.From == host.FromWhite}
		if op.From == host.FromSelection {
			l.Mask.Pixels = e.next.Selection
		}
		return nil
	})
}

func (e *editor) selectLayers(ids []host.LayerID) error {
	var numbers []int
	for _, id := range ids {
		layer, err := e.find(id)
		if err != nil {
			return err
		}
		numbers = append(numbers, layer.Number)
	}
	slices.Sort(numbers)
	e.next.Selected = numbers
	return nil
}
