package pixel

import (
	"image"
	"math/bits"
	"sync"

	"github.com/easel/easel/internal/pixel/kernel"
)

// Block is a rectangle of working samples from 0 to 1. In each plane, the sample of (x, y) is at
// (y-Rect.Min.Y)*Rect.Dx() + (x-Rect.Min.X).
type Block struct {
	Rect image.Rectangle
	// Planes are the channels in order. Color and Alpha are views of them.
	Planes [][]float32
	Color  [][]float32
	// Alpha is nil in an opaque block.
	Alpha []float32

	planes  [4][]float32
	samples []float32
}

// blockPools[n] holds blocks with room for 1<<n samples.
var blockPools [bits.UintSize]sync.Pool

// NewBlock returns a block with the layout's channels and undefined samples. Release it after use.
func NewBlock(rect image.Rectangle, layout Layout) *Block {
	area := rect.Dx() * rect.Dy()
	class := bits.Len(uint(max(area*layout.Channels(), 1) - 1))
	b, _ := blockPools[class].Get().(*Block)
	if b == nil {
		b = &Block{samples: make([]float32, 1<<class)}
	}
	b.Rect, b.Planes = rect, b.planes[:layout.Channels()]
	for c := range b.Planes {
		b.Planes[c] = b.samples[c*area : (c+1)*area : (c+1)*area]
	}
	b.Color, b.Alpha = b.Planes[:layout.Colors()], nil
	if layout.Alpha {
		b.Alpha = b.Planes[layout.Colors()]
	}
	return b
}

// Release hands the block's memory on for reuse.
func (b *Block) Release() { blockPools[bits.Len(uint(len(b.samples)-1))].Put(b) }

// Span returns the samples of one channel from (x0, y) up to, but not including, (x1, y).
func (b *Block) Span(channel, x0, x1, y int) []float32 {
	start := (y-b.Rect.Min.Y)*b.Rect.Dx() + x0 - b.Rect.Min.X
	return b.Planes[channel][start : start+x1-x0]
}

// Row returns a whole row of one channel.
func (b *Block) Row(channel, y int) []float32 {
	return b.Span(channel, b.Rect.Min.X, b.Rect.Max.X, y)
}

// Clear makes the block transparent black.
func (b *Block) Clear() {
	for _, plane := range b.Planes {
		clear(plane)
	}
}

// Copy takes the samples of src, which has the same channels, where the two overlap.
func (b *Block) Copy(src *Block) {
	shared := b.Rect.Intersect(src.Rect)
	for c := range b.Planes {
		for y := shared.Min.Y; y < shared.Max.Y; y++ {
			copy(b.Span(c, shared.Min.X, shared.Max.X, y), src.Span(c, shared.Min.X, shared.Max.X, y))
		}
	}
}

// Part returns a new block with the samples of a rectangle.
func (b *Block) Part(rect image.Rectangle) *Block {
	part := NewBlock(rect, Layout{Gray: len(b.Color) == 1, Alpha: b.Alpha != nil})
	part.Copy(b)
	return part
}

// Premultiply multiplies colour by alpha, which is how pixels must be mixed.
func (b *Block) Premultiply() {
	if b.Alpha != nil {
		for _, plane := range b.Color {
			kernel.Multiply(plane, b.Alpha)
		}
	}
}

// Unpremultiply undoes Premultiply. Transparent pixels turn black.
func (b *Block) Unpremultiply() {
	if b.Alpha != nil {
		for _, plane := range b.Color {
			kernel.Unpremultiply(plane, b.Alpha)
		}
	}
}
