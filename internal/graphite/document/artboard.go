package document

import (
	"cmp"
	"math"
)

// CreateArtboard is the identifier of the node that makes an artboard.
const CreateArtboard = "graphic_nodes::artboard::CreateArtboardNode"

// An Artboard is a page of the document.
type Artboard struct {
	Name string
	// Location is its top left corner, and Size is at least 1 each way.
	Location, Size Vec2
}

// Artboards lists the visible artboards, bottom first. It leaves out those that nodes place or size,
// since only a render can measure them, and finds none in a document that cannot be flattened.
func (d *Document) Artboards() []Artboard {
	flat, err := d.Flatten()
	if err != nil {
		return nil
	}
	var boards []Artboard
	for _, step := range flat.Steps {
		if step.Node.Proto != CreateArtboard || len(step.Inputs) < 3 {
			continue
		}
		location, placed := step.Inputs[1].vec2()
		size, sized := step.Inputs[2].vec2()
		if !placed || !sized {
			continue
		}
		for axis, extent := range size {
			location[axis] += min(extent, 0)
			size[axis] = max(math.Abs(extent), 1)
		}
		boards = append(boards, Artboard{step.Name, location, size})
	}
	return boards
}

// vec2 reads a constant as the engine does, which spreads one number over both axes.
func (w Wire) vec2() (Vec2, bool) {
	if w.Input == nil {
		return Vec2{}, false
	}
	if number, ok := w.Input.Value.Number(); ok {
		return Vec2{number, number}, true
	}
	pair, ok := w.Input.Value.Data.(Vec2)
	return pair, ok
}

// ClearArtboards takes the background from every visible artboard.
func (d *Document) ClearArtboards() {
	const background = 3
	flat, err := d.Flatten()
	if err != nil {
		return
	}
	for _, step := range flat.Steps {
		if step.Node.Proto == CreateArtboard && len(step.Inputs) > background {
			// A constant is changed where it is, which is outside the layer's own network.
			*cmp.Or(step.Inputs[background].Input, &step.Node.Inputs[background]) = Input{Value: Value{Tag: "Color", Data: Color{}}}
		}
	}
}
