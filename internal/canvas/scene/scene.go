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
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/effect"
	"github.com/easel/easel/internal/pixel/tone"
	"github.com/easel/easel/internal/psd/setting"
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
	Channels []Channel
	// Stored is the picture that a PSD holds of its layers, for as long as they look as they did there.
	Stored Placed
	Kept   Kept
}

// Channel is a saved selection. It may reach past the canvas.
type Channel struct {
	Name   string
	Pixels Placed
	// ID and Display are as a PSD had them.
	ID      int
	Display string
}

// Kept is what a PSD holds beside its layers and channels.
type Kept struct{ Resources, Blocks, MaskTint *Blob }

// Layer is a node of the layer tree.
type Layer struct {
	Number int
	host.Properties
	Settings
	// Pixels belong to all but groups and adjustments. They may be grey in an RGB scene.
	Pixels Placed
	// Vector is a vector mask, drawn. Its path is in Record. A shape's own path is in its Pixels instead.
	Mask, Vector Mask
	Children     []*Layer
	// Record is the layer as a PSD had it, without pixels. The other fields override it.
	Record *Blob
}

// Settings are the parts of a layer that are plain data. Journals store them as JSON.
type Settings struct {
	// Fill fades the layer but not its style. Nil is 100.
	Fill *float64 `json:"fill,omitempty"`
	// Adjustment is nil in an adjustment layer of a kind that Easel lacks.
	Adjustment *tone.Adjustment  `json:"adjustment,omitempty"`
	Text       *host.Text        `json:"text,omitempty"`
	Style      *effect.Style     `json:"style,omitempty"`
	Blending   setting.Blending  `json:"blending,omitzero"`
	Artboard   *setting.Artboard `json:"artboard,omitempty"`
	// Words are what the layer said when it came as Photoshop's text.
	Words string `json:"words,omitempty"`
	// SeeThrough is true of a shape whose fill may not cover all of its path.
	SeeThrough bool `json:"see_through,omitempty"`
	// Outlined is true of a shape with a stroke of its own.
	Outlined bool `json:"outlined,omitempty"`
	// TextGamma is true of text that Photoshop mixes with its backdrop in a space of its own.
	TextGamma bool `json:"text_gamma,omitempty"`
	// Background is true of a layer that Photoshop had as such.
	Background bool `json:"background,omitempty"`
	Gaps       Gaps `json:"gaps,omitzero"`
}

// Gaps name what Photoshop draws of a layer and Easel does not, by the part of the layer that would have to change.
type Gaps struct {
	Style   []string `json:"style,omitempty"`
	Content []string `json:"content,omitempty"`
	Mode    []string `json:"mode,omitempty"`
	Other   []string `json:"other,omitempty"`
}

// Mask hides parts of a layer.
type Mask struct {
	Present, Enabled bool
	// Inverted makes Pixels say what is hidden rather than what is shown, so the mask is white beyond them.
	Inverted bool
	Pixels   Placed
	// Lift is what black counts as, out of 255, and Feather is a blur. Both act when the mask is used.
	Lift    uint8
	Feather float64
}

// NewLayer returns an empty layer that changes nothing of its content.
func NewLayer(number int, name string, kind host.LayerKind) *Layer {
	layer := &Layer{Number: number, Properties: host.Properties{Name: name, Kind: kind, Visible: true, Opacity: 100, Blend: blend.Normal}}
	if kind == host.GroupLayer {
		layer.Blend = blend.PassThrough
	}
	return layer
}

// FillOpacity is a percentage.
func (l *Layer) FillOpacity() float64 {
	if l.Fill == nil {
		return 100
	}
	return *l.Fill
}

// SetFillOpacity takes a percentage.
func (l *Layer) SetFillOpacity(percent float64) {
	if l.Fill = &percent; percent == 100 {
		l.Fill = nil
	}
}

// Rasters are the layer's own. Some may be nil.
func (l *Layer) Rasters() [3]*Raster {
	return [...]*Raster{l.Pixels.Raster, l.Mask.Pixels.Raster, l.Vector.Pixels.Raster}
}

// Bounds is the canvas.
func (s *Scene) Bounds() image.Rectangle { return image.Rectangle{Max: s.Size} }

// Layout is the scene's colours and depth, with alpha.
func (s *Scene) Layout() pixel.Layout { return pixel.Layout{Depth: s.Depth, Gray: s.Gray, Alpha: true} }

// IsBackground reports whether a layer came as Photoshop's Background, and can still be one.
func (s *Scene) IsBackground(l *Layer) bool {
	return l.Background && len(s.Layers) > 0 && l.Number == s.Layers[len(s.Layers)-1].Number && l.Kind == host.PixelLayer &&
		l.Pixels.Bounds() == s.Bounds() && !l.Pixels.Raster.Layout.Alpha &&
		l.Opacity == 100 && l.Fill == nil && l.Blend == blend.Normal && l.Style == nil && !l.Mask.Present
}

// SameLook compares what the picture depends on.
func (s *Scene) SameLook(other *Scene) bool { return s.sameLayers(other, false) }

// SamePicture compares everything but what is selected.
func (s *Scene) SamePicture(other *Scene) bool {
	return s.sameLayers(other, true) && slices.Equal(s.Channels, other.Channels) && s.Kept.Resources.same(other.Kept.Resources)
}

// Same compares everything.
func (s *Scene) Same(other *Scene) bool {
	return s.SamePicture(other) && s.Selection == other.Selection && slices.Equal(s.Selected, other.Selected)
}

func (s *Scene) sameLayers(other *Scene, names bool) bool {
	var same func(a, b *Layer) bool
	same = func(a, b *Layer) bool {
		properties := a.Properties
		if !names {
			properties.Name = b.Name
		}
		return a == b || a.Number == b.Number && properties == b.Properties && a.Pixels == b.Pixels && a.Mask == b.Mask && a.Vector == b.Vector &&
			a.Record.same(b.Record) && reflect.DeepEqual(a.Settings, b.Settings) && slices.EqualFunc(a.Children, b.Children, same)
	}
	return s.Size == other.Size && s.Depth == other.Depth && s.Gray == other.Gray && slices.EqualFunc(s.Layers, other.Layers, same)
}

// OwnRasters are those that belong to no layer. Some may be nil.
func (s *Scene) OwnRasters() []*Raster {
	rasters := []*Raster{s.Selection.Raster, s.Stored.Raster}
	for _, channel := range s.Channels {
		rasters = append(rasters, channel.Pixels.Raster)
	}
	return rasters
}

// Rasters yields the rasters of the scene. One that is used twice comes twice.
func (s *Scene) Rasters() iter.Seq[*Raster] {
	return func(yield func(*Raster) bool) {
		refused := func(r *Raster) bool { return r != nil && !yield(r) }
		if slices.ContainsFunc(s.OwnRasters(), refused) {
			return
		}
		for layer := range Walk(s.Layers) {
			if own := layer.Rasters(); slices.ContainsFunc(own[:], refused) {
				return
			}
		}
	}
}
