// Package psd reads and writes Photoshop's PSD and PSB files. It knows the container: the layer tree, pixels, masks
// and channels. All else is carried as bytes, to which package setting gives a meaning.
package psd

import (
	"image"
	"strconv"

	"github.com/easel/easel/internal/pixel"
)

// Signature starts every file.
const Signature = "8BPS"

// The most that the formats hold.
const (
	MaxSide      = 30_000
	MaxLargeSide = 300_000
	MaxFeather   = 1000
	maxChannels  = 56
)

// Mode is a file's colour mode.
type Mode int

// The modes.
const (
	Bitmap       Mode = 0
	Gray         Mode = 1
	Indexed      Mode = 2
	RGB          Mode = 3
	CMYK         Mode = 4
	Multichannel Mode = 7
	Duotone      Mode = 8
	Lab          Mode = 9
)

var modes = map[Mode]struct {
	name   string
	colors int
}{
	Bitmap: {"bitmap", 1}, Gray: {"grey", 1}, Indexed: {"indexed", 1}, RGB: {"RGB", 3},
	CMYK: {"CMYK", 4}, Multichannel: {"multichannel", 1}, Duotone: {"duotone", 1}, Lab: {"Lab", 3},
}

func (m Mode) String() string {
	if mode, ok := modes[m]; ok {
		return mode.name
	}
	return strconv.Itoa(int(m))
}

// Colors counts the channels that make a colour.
func (m Mode) Colors() int { return modes[m].colors }

// Header is what a file says of itself before any pixels.
type Header struct {
	// Large is true for PSB.
	Large bool
	Size  image.Point
	Depth int
	Mode  Mode
}

// Layered reports whether the file is of a kind that a Document holds.
func (h Header) Layered() bool {
	return (h.Mode == RGB || h.Mode == Gray) && (h.Depth == 8 || h.Depth == 16)
}

// Layout is that of a layered file's pixels, with alpha.
func (h Header) Layout() pixel.Layout {
	return pixel.Layout{Depth: pixel.Depth(h.Depth), Gray: h.Mode == Gray, Alpha: true}
}

// Document is all of an RGB or grey file.
type Document struct {
	Header
	// Resources leave out those that describe Channels and each layer's Link.
	Resources Resources
	// Layers are top first. A file that is only a background has none.
	Layers []*Layer
	// Blocks leave out those that hold Layers.
	Blocks Blocks
	// MaskTint is how Photoshop displays masks.
	MaskTint []byte
	// Merged is the stored picture, with straight alpha. Resources.Origin says whether it is a true one.
	Merged   *pixel.Image
	Channels []Channel
}

// Channel is a saved selection or a spot colour.
type Channel struct {
	Name string
	// ID is 0 and Display empty for a channel that Photoshop has not seen.
	ID      int
	Display []byte
	Pixels  *pixel.Image
}

// Layer is a layer, or a group with its contents.
type Layer struct {
	Name string
	// Blend is the mode's code.
	Blend   string
	Opacity uint8
	Clipped bool
	Flags   uint8
	// Background is true of a layer that has no transparency channel.
	Background bool
	// Surplus is true of a layer that had more channels than the file has colours, as the frames of an imported GIF
	// do. Those are not read.
	Surplus bool
	// Pixels is nil if there are none.
	Pixels *pixel.Image
	// Mask is the painted mask. Rendered is Photoshop's drawing of the vector mask, multiplied by Mask.
	Mask, Rendered         *Mask
	MaskEdges, VectorEdges Edges
	// Ranges are the Blend If sliders.
	Ranges []byte
	Blocks Blocks
	// Link is shared by layers that move together, and is 0 for the others.
	Link int
	// End is the hidden layer that closes a group, and is nil for all else.
	End *Layer
	// Children are top first.
	Children []*Layer

	// shortName is the name in the writer's own 8-bit encoding.
	shortName string
	bounds    image.Rectangle
	channels  []storedChannel
}

// Bits of Layer.Flags.
const (
	TransparencyLocked = 1 << 0
	Hidden             = 1 << 1
	// Modern is set by every Photoshop since version 5.
	Modern = 1 << 3
	// Derived says that the layer's look does not come from its stored pixels.
	Derived = 1 << 4
)

// Mask is a layer's mask.
type Mask struct {
	// Pixels is nil if there are none.
	Pixels *pixel.Image
	// White is the mask's value beyond Pixels.
	White, Disabled, Unlinked bool

	bounds image.Rectangle
}

// Edges weaken and soften a mask. The zero value does neither.
type Edges struct {
	// Lift is 255 less the mask's density.
	Lift    uint8
	Feather float64
}
