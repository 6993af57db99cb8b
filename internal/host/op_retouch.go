package host

import (
	"github.com/easel/easel/internal/pixel"
	"github.com/easel/easel/internal/pixel/blend"
	"github.com/easel/easel/internal/pixel/icc"
)

// Operations that retouch. Package edit computes what to paint, the selection's effect included, so that only the
// patch travels and every host gets the same one.
type (
	// Paint lays an image, converted from Profile, on a pixel layer, which grows to hold it.
	Paint struct {
		Layer   LayerID
		Image   *pixel.Image
		Profile *icc.Profile
		Blend   blend.Mode
		// Atop leaves the layer's transparency as it is.
		Atop bool
	}
	// PaintMask lays a grey image, with or without alpha, on a layer's mask.
	PaintMask struct {
		Layer LayerID
		Image *pixel.Image
	}
	// InvertMask swaps what a mask shows and hides.
	InvertMask struct{ Layer LayerID }
	// RemoveMask deletes a mask. With Apply, which is for pixel layers, it first becomes the layer's transparency.
	RemoveMask struct {
		Layer LayerID
		Apply bool
	}
	// SaveChannel keeps the selection under a name that no channel has.
	SaveChannel struct{ Name string }
	// DeleteChannel removes a saved selection.
	DeleteChannel struct{ Name string }
)

func (Paint) op()         {}
func (PaintMask) op()     {}
func (InvertMask) op()    {}
func (RemoveMask) op()    {}
func (SaveChannel) op()   {}
func (DeleteChannel) op() {}
