package host

import (
	"image"
	"math"
	"strconv"

	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
	"github.com/easel/easel/internal/pixel/tone"
)

// Op is a primitive operation. Package edit has checked its values, and that it suits the layers that it names.
// Adding colour to a grey document makes the document RGB, with a note.
type Op interface{ op() }

// New returns a placeholder. An operation makes a layer under it, and later ones in the same Apply may name it.
func New(number int) LayerID { return LayerID("$" + strconv.Itoa(number)) }

// Relation says where a Place is.
type Relation int

// Top and Bottom are inside a group, or in the document if no layer is named. Above and Below are beside a layer.
const (
	Top Relation = iota
	Bottom
	Above
	Below
)

// Place is a position in the stack. Its zero value is the top of the document.
type Place struct {
	Relation Relation
	Layer    LayerID
}

// Added is what the operations that make a layer share.
type Added struct {
	// As is a placeholder from New.
	As    LayerID
	Name  string
	Place Place
}

// Operations that make and remove layers.
type (
	// AddPixels adds a layer with the image's bounds, converted from Profile. A nil image is an empty layer.
	AddPixels struct {
		Added
		Image   *pixel.Image
		Profile *icc.Profile
	}
	// AddGroup adds an empty pass-through group.
	AddGroup struct{ Added }
	// AddAdjustment adds a live adjustment of all that lies below it.
	AddAdjustment struct {
		Added
		Adjustment tone.Adjustment
	}
	// AddText adds editable text.
	AddText struct {
		Added
		Text Text
	}
	// Stamp adds a copy of the composite.
	Stamp struct{ Added }
	// Duplicate adds a copy of a layer and its contents.
	Duplicate struct {
		Added
		Layer LayerID
	}
	// Merge replaces visible siblings, given top first, with one pixel layer at the lowest one's place, and with
	// its blend mode and clipping.
	Merge struct {
		As     LayerID
		Name   string
		Layers []LayerID
	}
	// Delete removes a layer and its contents.
	Delete struct{ Layer LayerID }
)

// Operations on a layer.
type (
	// Update sets the properties that are not nil.
	Update struct {
		Layer   LayerID
		Name    *string
		Visible *bool
		Opacity *float64
		Blend   *blend.Mode
		Clipped *bool
	}
	// Reorder moves a layer within the stack.
	Reorder struct {
		Layer LayerID
		Place Place
	}
	// Transform moves the pixels of a layer, its contents and their masks. Text stays editable.
	Transform struct {
		Layer  LayerID
		Matrix pixel.Matrix
	}
	// SetAdjustment changes an adjustment layer.
	SetAdjustment struct {
		Layer      LayerID
		Adjustment tone.Adjustment
	}
	// SetText changes a text layer.
	SetText struct {
		Layer LayerID
		Text  Text
	}
	// Rasterize turns a layer of text, or of a Foreign kind, into a pixel layer.
	Rasterize struct{ Layer LayerID }
	// AddMask gives a mask to a layer that has none.
	AddMask struct {
		Layer LayerID
		From  MaskSource
	}
	// EnableMask switches a mask on or off.
	EnableMask struct {
		Layer   LayerID
		Enabled bool
	}
)

// MaskSource is what a new mask starts as.
type MaskSource string

// The sources.
const (
	FromSelection MaskSource = "selection"
	FromWhite     MaskSource = "white"
	FromBlack     MaskSource = "black"
)

// Operations on the document.
type (
	// SelectLayers makes these the selected layers.
	SelectLayers struct{ Layers []LayerID }
	// SelectPixels replaces the selection with a mask that lies within the canvas. Nil selects nothing.
	SelectPixels struct{ Mask *pixel.Image }
	// Crop makes a rectangle, which may reach outside, the canvas. Pixels beyond it are kept unless Trim is set.
	Crop struct {
		Rect image.Rectangle
		Trim bool
	}
	// Resize scales the document.
	Resize struct{ Size image.Point }
	// Rotate turns the document clockwise, and fits the canvas around it.
	Rotate struct{ Degrees float64 }
	// Flip mirrors the document left to right, or top to bottom.
	Flip struct{ Vertical bool }
	// Restore returns to a checkpoint, as a step that can itself be undone.
	Restore struct{ Checkpoint string }
)

// Geometry returns how the rotation maps a canvas of the given size, and the size of the new one.
func (r Rotate) Geometry(size image.Point) (pixel.Matrix, image.Point) {
	turn := pixel.Translation(-float64(size.X)/2, -float64(size.Y)/2).Then(pixel.Rotation(r.Degrees))
	left, top, right, bottom := turn.Extent(image.Rectangle{Max: size})
	const slack = 1e-6
	turned := image.Pt(int(math.Ceil(right-left-slack)), int(math.Ceil(bottom-top-slack)))
	return turn.Then(pixel.Translation(float64(turned.X)/2, float64(turned.Y)/2)), turned
}

func (AddPixels) op()     {}
func (AddGroup) op()      {}
func (AddAdjustment) op() {}
func (AddText) op()       {}
func (Stamp) op()         {}
func (Duplicate) op()     {}
func (Merge) op()         {}
func (Delete) op()        {}
func (Update) op()        {}
func (Reorder) op()       {}
func (Transform) op()     {}
func (SetAdjustment) op() {}
func (SetText) op()       {}
func (Rasterize) op()     {}
func (AddMask) op()       {}
func (EnableMask) op()    {}
func (SelectLayers) op()  {}
func (SelectPixels) op()  {}
func (Crop) op()          {}
func (Resize) op()        {}
func (Rotate) op()        {}
func (Flip) op()          {}
func (Restore) op()       {}
