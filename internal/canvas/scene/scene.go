// Package scene is the canvas's model of a document at one moment. A scene is never changed: an edit copies the
// path to the layer that it touches and shares the rest, so a history step and a rollback cost next to nothing.
package scene

import (
	"image"
	"iter"
	"reflect"
	"slices"

	"github.com/easel/easel/internal/host"
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/tone"
)

// Scene is a document's state.
type Scene struct {
	Size  image.Point
	Depth pixel.Depth
	Gray  bool
	// Layers are top first.
	Layers []*Layer
	// Selection lies within the canvas, and has no empty margin.
	Selection Placed
	// Selected are the numbers of the selected layers, in rising order.
	Selected []int
}

// Layer is a node of the layer tree.
type Layer struct {
	Number int
	host.Properties
	// Pixels belong to pixel and text layers. They may be grey in an RGB scene.
	Pixels     Placed
	Mask       Mask
	Adjustment *tone.Adjustment
	Text       *host.Text
	Children   []*Layer
}

// Mask hides parts of a layer.
type Mask struct {
	Present, Enabled bool
	// Inverted makes Pixels say what is hidden rather than what is shown, so the mask is white beyond them.
	Inverted bool
	Pixels   Placed
}

// Bounds is the canvas.
func (s *Scene) Bounds() image.Rectangle { return image.Rectangle{Max: s.Size} }

// Layout is the scene's colours and depth, with alpha.
func (s *Scene) Layout() pixel.Layout { return pixel.Layout{Depth: s.Depth, Gray: s.Gray, Alpha: true} }

// SamePicture compares everything but what is selected.
func (s *Scene) SamePicture(other *Scene) bool {
	return s.Size == other.Size && s.Depth == other.Depth && s.Gray == other.Gray && slices.EqualFunc(s.Layers, other.Layers, sameLayer)
}

// Same compares everything.
func (s *Scene) Same(other *Scene) bool {
	return s.SamePicture(other) && s.Selection == other.Selection && slices.Equal(s.Selected, other.Selected)
}

func sameLayer(a, b *Layer) bool {
	return a == b || a.Number == b.Number && a.Properties == b.Properties && a.Pixels == b.Pixels && a.Mask == b.Mask &&
		reflect.DeepEqual(a.Adjustment, b.Adjustment) && reflect.DeepEqual(a.Text, b.Text) &&
		slices.EqualFunc(a.Children, b.Children, sameLayer)
}

// Rasters yields the rasters of the scene. One that is used twice comes twice.
func (s *Scene) Rasters() iter.Seq[*Raster] {
	return func(yield func(*Raster) bool) {
		offer := func(p Placed) bool { return p.Raster == nil || yield(p.Raster) }
		if !offer(s.Selection) {
			return
		}
		for layer := range Walk(s.Layers) {
			if !offer(layer.Pixels) || !offer(layer.Mask.Pixels) {
				return
			}
		}
	}
}
