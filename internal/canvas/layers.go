package canvas

import (
	"cmp"
	"context"
	"slices"

	"github.com/easel/easel/internal/canvas/layered"
	"github.com/easel/easel/internal/canvas/render"
	"github.com/easel/easel/internal/canvas/scene"
	"github.com/easel/easel/internal/fault"
	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/gradient"
	"github.com/easel/easel/internal/pixel/tone"
)

// resolve returns the number of the layer with a handle or a placeholder.
func (e *editor) resolve(id host.LayerID) (int, error) {
	if number := e.number(cmp.Or(e.outcome.Created[id], id)); e.tree.Has(number) {
		return number, nil
	}
	return 0, e.noLayer(id)
}

func (e *editor) find(id host.LayerID) (*scene.Layer, error) {
	number, err := e.resolve(id)
	if err != nil {
		return nil, err
	}
	return e.tree.Layer(number), nil
}

// change replaces a layer with a copy that edit has changed.
func (e *editor) change(id host.LayerID, edit func(*scene.Layer) error) error {
	layer, err := e.find(id)
	if err != nil {
		return err
	}
	changed := new(*layer)
	switch err := edit(changed); {
	case err != nil:
		return err
	case changed.Kind.Foreign() && changed.Pixels != layer.Pixels:
		return fault.New(fault.InvalidState, "%.100q is a %s layer, whose pixels Photoshop draws itself", layer.Name, layer.Kind).
			WithHint("Work on a layer above it, or make it a pixel layer with layer_update rasterize: true.")
	case changed.Kind == host.FillLayer && changed.Mask != layer.Mask:
		e.remasked = append(e.remasked, layer.Number)
	}
	e.tree.Replace(changed)
	return nil
}

func (e *editor) refit(ctx context.Context) error {
	for _, number := range e.remasked {
		layer := new(*e.tree.Layer(number))
		if err := e.work().Remasked(ctx, layer, e.next); err != nil {
			return err
		}
		e.tree.Replace(layer)
	}
	e.remasked = nil
	return nil
}

// present is a frame of the scene as the operations so far have left it.
func (e *editor) present() (render.Frame, error) {
	s := *e.next
	s.Layers = e.tree.Layers()
	return e.frame(&s, s.Bounds())
}

func (e *editor) rasterize(ctx context.Context, id host.LayerID) error {
	frame, err := e.present()
	if err != nil {
		return err
	}
	return e.change(id, func(l *scene.Layer) error { return e.work().Rasterize(ctx, frame, l) })
}

func (e *editor) setStyle(op host.SetStyle) error {
	if op.Style != nil && slices.ContainsFunc(op.Style.Effects, colored) {
		e.allowColor()
	}
	return e.change(op.Layer, func(l *scene.Layer) error { return layered.SetStyle(l, op.Style) })
}

// colored leaves out patterns, which only come with a file and so suit its colours.
func colored(e effect.Effect) bool {
	tinted := func(c [3]float32) bool { return c[0] != c[1] || c[1] != c[2] }
	return tinted(e.Color) || e.Gradient != nil && slices.ContainsFunc(e.Gradient.Gradient.Colors, func(stop gradient.ColorStop) bool { return tinted(stop.Color) })
}

func (e *editor) newNumber() int {
	e.lastLayer++
	return e.lastLayer
}

// add inserts a new layer, after fill has given it its content.
func (e *editor) add(added host.Added, kind host.LayerKind, fill func(*scene.Layer) error) error {
	layer := scene.NewLayer(e.newNumber(), added.Name, kind)
	if err := fill(layer); err != nil {
		return err
	}
	e.outcome.Created[added.As] = e.handle(layer.Number)
	return e.insert(layer, added.Place)
}

func (e *editor) insert(layer *scene.Layer, place host.Place) (err error) {
	var anchor int
	if place.Layer != "" {
		if anchor, err = e.resolve(place.Layer); err != nil {
			return err
		}
	}
	e.tree.Insert(layer, place.Relation, anchor)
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
	number, err := e.resolve(id)
	if err != nil {
		return err
	}
	if slices.Equal(e.next.Selected, []int{number}) {
		e.next.Selected = []int{e.tree.Neighbour(number)}
	}
	e.tree.Remove(number)
	return nil
}

func (e *editor) reorder(op host.Reorder) error {
	layer, err := e.find(op.Layer)
	if err != nil {
		return err
	}
	e.tree.Remove(layer.Number)
	return e.insert(layer, op.Place)
}

func (e *editor) update(op host.Update) error {
	return e.change(op.Layer, func(l *scene.Layer) error {
		if op.Blend != nil && *op.Blend != l.Blend {
			l.Gaps.Mode = nil
		}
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
	layer.Adjustment, layer.Gaps.Content = &adjustment, nil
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
		number, err := e.resolve(id)
		if err != nil {
			return err
		}
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	e.next.Selected = numbers
	return nil
}
